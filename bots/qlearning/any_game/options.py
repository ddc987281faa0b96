"""The options in the name of the player ``q``, in any game."""

from bots.qlearning.any_game.settings import GameCell
from bots.qlearning.options import GameOptions
from bots.qlearning.settings import BASELINE_ALPHA
from pd_game.player import Rules


class GameTrainingOptions(GameOptions):
    """The options of ``q`` in other games than the prisoner's dilemma."""

    memory: int = 1
    alpha: float = BASELINE_ALPHA
    nu: float | None = None
    beta: float | None = None
    synchronous: bool = False

    def cell(self, rules: Rules) -> GameCell:
        """How policies are trained for these rules."""
        learners = self.memory, self.alpha, self.nu, self.beta, self.synchronous
        return GameCell.of(rules.stage, rules.game.delta, *learners)
