"""What the lab is told of a player."""

import pytest

from bots.facts import facts_of
from bots.kinds import KINDS, Kind
from bots.registry import prepare
from bots.source import PlayerSource
from pd_game.dilemma.game import Game
from pd_game.player import Player, Rules


@pytest.mark.parametrize(
    ("name", "text"),
    [("tft", "program_strategy"), ("actr:modeler", "program_actr")],
)
def test_a_player_gets_the_text_of_its_kind(name, text):
    assert facts_of(name, prepare(name, Rules(Game()))).program == text


@pytest.mark.parametrize("name", ["coin", "coin?bias=0.3", "coin:fair"])
def test_a_new_kind_is_not_said_to_follow_a_fixed_rule(name, monkeypatch):
    source = PlayerSource(name, lambda seat: Player(seat.seed))
    monkeypatch.setitem(KINDS, "coin", Kind(lambda name, rules: source, {}))
    assert facts_of(name, source).program == "program_coin"
