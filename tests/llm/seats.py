"""One player, ready for its first move."""

from bots.llm.player import prepare_for_study
from bots.names import PlayerName
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.player import Rules

RULES = Rules(Game())
QUICK = "llm:mock?control_questions=false"
SEAT = Seat(1)


def prepared(name, rules=RULES):
    return prepare_for_study(PlayerName.parse(name), rules)


def seated(name=QUICK, rules=RULES, seat=SEAT):
    player = prepared(name, rules).create(seat)
    player.begin(rules)
    return player


def last_prompt(server):
    return server.requests[-1]["messages"][-1]["content"]
