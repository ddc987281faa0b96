"""Games written as moves: this player, against these moves, plays those."""

from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.player import Rules

RULES = Rules(Game())


def seated(name, seed=1, rules=RULES):
    player = prepare(name, rules).create(Seat(seed))
    player.begin(rules)
    return player


def answers(player, moves):
    played = ""
    for move in moves:
        played += (action := player.choose())
        player.observe(action, action, move)
    return played
