"""The rules."""

from pd_game.dilemma.catalogue import FAMILIES, STRATEGIES, strategy, strategy_set
from pd_game.dilemma.game import Action, Game
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Chat, Player, PlayerFailure, Rules

__all__ = [
    "FAMILIES",
    "STRATEGIES",
    "Action",
    "Chat",
    "Game",
    "PdlabError",
    "PdlabWarning",
    "Player",
    "PlayerFailure",
    "Rules",
    "State",
    "Strategy",
    "strategy",
    "strategy_set",
]
