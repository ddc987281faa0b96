"""A cell of any game, as policy files and sweeps store it."""

from typing import Any

from pydantic import BaseModel

from bots.qlearning.any_game.settings import GameCell
from pd_game.rules.stage import StageGame


class StoredLearners(BaseModel, extra="forbid", allow_inf_nan=False):
    """A `GameCell` without its game."""

    memory: int
    delta: list[float]
    alpha: list[float]
    beta: list[float]
    synchronous: bool

    def cell(self, stage: StageGame) -> GameCell:
        learners = self.delta, self.memory, self.alpha, None, self.beta, self.synchronous
        return GameCell.of(stage, *learners)


def stored_learners(cell: GameCell) -> dict[str, Any]:
    """The JSON that `StoredLearners` reads."""
    return {name: getattr(cell, name) for name in StoredLearners.model_fields}
