"""Other stage games."""

from pd_game.games.description import game, game_theory
from pd_game.games.ordinal import ordinal_games
from pd_game.rules.rounds import Observation

__all__ = ["Observation", "game", "game_theory", "ordinal_games"]
