"""Checking a Q-learner's name without training anything, or loading the trainer."""

from bots.names import PlayerName
from bots.qlearning.any_game.options import GameTrainingOptions
from bots.qlearning.options import TrainingOptions
from bots.qlearning.settings import Cell
from bots.source import PlayerSource
from pd_game.dilemma.game import Game
from pd_game.player import Player, Rules


def preview(name: PlayerName, rules: Rules) -> PlayerSource:
    """A source that says what the players are like. Those of a bare ``q`` can't play."""
    if ":" in name.text.partition("?")[0]:
        from bots.qlearning.player import prepare

        return prepare(name, rules)
    learning = None
    if isinstance(rules.game, Game):
        options = name.read_options(TrainingOptions)
        cell = Cell.of(rules.game, options.memory, options.alpha, options.nu, options.beta)
        learning = options.learning(cell, trained=options.start == "trained")
    else:
        name.read_options(GameTrainingOptions).cell(rules)
    return PlayerSource(name.spelled(""), lambda seat: Player(seat.seed), learning=learning)
