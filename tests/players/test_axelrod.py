"""The library is slow to import, so one test uses it, and one process pays for that."""

import math
from importlib.util import find_spec
from itertools import product

import pytest

from bots import axelrod_library
from bots.registry import players, prepare
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from tests.players.games import RULES, answers, seated
from tests.support import need

SAME = {
    "AllC": "Cooperator",
    "AllD": "Defector",
    "TFT": "TitForTat",
    "DTFT": "SuspiciousTitForTat",
    "TF2T": "TitFor2Tats",
    "2TFT": "TwoTitsForTat",
    "TF3T": "NTitsForMTats?n=1&m=3",
    "2TF2T": "NTitsForMTats?n=2&m=2",
    "Grim": "Grudger",
    "WSLS": "WinStayLoseShift",
    "DCAlt": "CyclerDC",
}


@pytest.mark.slow
def test_the_library(subtests):
    need(find_spec("axelrod"), "the axelrod extra isn't installed")
    for check in same_strategies, same_as_a_match, rebuilt_from_its_seed, names:
        with subtests.test(check.__name__):
            check()


def same_strategies():
    """Against every sequence of eight moves."""
    for ours, theirs in SAME.items():
        one, other = seated(ours), seated(f"axelrod:{theirs}")
        for moves in product("CD", repeat=8):
            one.begin(RULES)
            other.begin(RULES)
            assert answers(one, moves) == answers(other, moves), (ours, moves)


def same_as_a_match():
    axelrod = axelrod_library.library()
    moves = "CCDCDDCDCCCCDDDCCDCC"
    attributes = {"length": math.inf, "game": axelrod.Game(40, 12, 50, 25), "noise": 0}
    for name in "Gradual", "BackStabber", "Adaptive", "EvolvedFSM16", "ContriteTitForTat", "Prober":
        both = getattr(axelrod, name)(), axelrod.Cycler(moves)
        played = axelrod.Match(both, len(moves), match_attributes=attributes).play()
        assert answers(seated(f"axelrod:{name}"), moves) == "".join(str(a) for a, _ in played)


def rebuilt_from_its_seed():
    first, rebuilt, other = (seated("axelrod:Random", seed) for seed in (1, 1, 2))
    for action in answers(first, "C" * 20):
        rebuilt.recall(action, "")
        rebuilt.observe(action, action, "C")
    assert answers(first, "C" * 40) == answers(rebuilt, "C" * 40) != answers(other, "C" * 40)
    cycler = seated("axelrod:CyclerCCD")
    cycler.observe("D", "D", "C")  # A stand-in's move.
    assert answers(cycler, "CCC") == "CDC"


def names():
    assert prepare("axelrod:tit for tat", RULES).name == "axelrod:TitForTat"
    assert len(players("axelrod")) > 240
    assert prepare("axelrod:ZDExtort2", Rules(Game(3, 0.9, 0, 5, 1))).name == "axelrod:ZDExtort2"
    for name, message in {
        "TitForTatt": "Did you mean TitForTat",
        "ZDExtort2": "can't play with the payoffs R,S,T,P = 40,12,50,25",
        "Darwin": "outside its own game",
        "GTFT?q=1": "Valid choices: p",
    }.items():
        with pytest.raises(PdlabError, match=message):
            prepare(f"axelrod:{name}", RULES)


def test_without_the_extra_the_message_has_the_command(monkeypatch):
    monkeypatch.setattr(axelrod_library, "find_spec", lambda name: None)
    with pytest.raises(PdlabError, match=r'pip install "\.\[axelrod\]"'):
        axelrod_library.library.__wrapped__()
