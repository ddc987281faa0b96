"""The opponent that switches strategy."""

import pytest

from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_game.supergame import play_supergame

RULES = Rules(Game())


def supergames(name, against, count=3):
    first, second = (prepare(one, RULES).create(Seat(0)) for one in (name, against))
    played = (play_supergame([first, second], RULES, 4) for _ in range(count))
    return ["".join(one.actions[0] for one in rounds) for rounds in played]


def test_a_round_alone_switches_in_each_supergame():
    assert supergames("switch:allc+alld?round=3", "AllC") == ["CCDD"] * 3


def test_a_supergame_switches_once():
    assert supergames("switch:AllC+AllD?supergame=2", "AllC") == ["CCCC", "DDDD", "DDDD"]
    assert supergames("switch:AllC+AllD?supergame=2&round=4", "AllC") == ["CCCC", "CCCD", "DDDD"]


def test_the_second_strategy_starts_afresh():
    assert supergames("switch:AllD+Grim?round=3", "AllC", 1) == ["DDCC"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("switch:TFT?round=3", "Name two strategies"),
        ("switch:TFT+AllD", "when the second takes over"),
        ("switch:TFT+AllD?round=0", "round is '0'"),
        ("switch:TFT+SemiGrim?round=2", "can't play"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(PdlabError, match=message):
        prepare(name, RULES)
