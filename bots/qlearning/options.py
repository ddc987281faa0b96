"""The options in the names of the players ``q`` and ``q:FILE``."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, BeforeValidator, Field, model_validator

from bots.qlearning.settings import BASELINE_ALPHA, Cell
from bots.source import Learning, Seat

_LOWER = BeforeValidator(str.lower)


class GameOptions(BaseModel, extra="forbid", allow_inf_nan=False):
    """The options of ``q:FILE`` in any game. docs/reference/q-learning.md explains each."""

    opening: str | None = None
    pair: Annotated[Literal["strangers", "trained"], _LOWER] = "strangers"

    def seed(self, seat: Seat) -> int:
        """The seed of a seat's policy and openings. A trained pair shares it, to open in step."""
        return seat.pair_seed if self.pair == "trained" else seat.seed


class PolicyOptions(GameOptions):
    """The options of ``q:FILE`` in the prisoner's dilemma, where it can go on learning."""

    learn: bool = False
    alpha: float | None = Field(default=None, ge=0.0001, le=1)
    epsilon: float | None = Field(default=None, ge=0, le=1)
    decay: float | None = Field(default=None, ge=0, le=10)
    across: bool = True

    @model_validator(mode="after")
    def _learns_if_told_how(self) -> Self:
        given = self.model_fields_set & self._only_for_learning()
        if given and not self.learn:
            raise ValueError(f"{min(given)} is for a player that goes on learning: add learn=true.")
        return self

    def _only_for_learning(self) -> set[str]:
        return {"alpha", "epsilon", "decay", "across"}

    def learning(self, cell: Cell, trained: bool = True) -> Learning | None:
        """How a player of this cell learns during play, if it does.

        Unless told otherwise it explores as in training: from ε = 1 down if it starts from
        nothing, and no more if it is trained.
        """
        if not self.learn:
            return None
        if self.epsilon is not None:
            epsilon, decay = self.epsilon, self.decay or 0.0
        elif self.decay is not None:
            epsilon, decay = 1.0, self.decay
        elif trained:
            epsilon, decay = 0.0, 0.0
        else:
            epsilon, decay = 1.0, cell.beta
        return Learning(trained, self.alpha or cell.alpha, epsilon, decay, self.across)


class TrainingOptions(PolicyOptions):
    """The options of ``q``, which also say how its policies are trained."""

    memory: int = 1
    alpha: float = Field(default=BASELINE_ALPHA, ge=0.0001, le=1)
    nu: float | None = None
    beta: float | None = None
    start: Annotated[Literal["trained", "nothing"], _LOWER] = "trained"

    def _only_for_learning(self) -> set[str]:
        return {"epsilon", "decay", "across", "start"}

    @model_validator(mode="after")
    def _is_trained_if_paired(self) -> Self:
        if (self.start, self.pair) == ("nothing", "trained"):
            raise ValueError("players that start from nothing are no trained pair.")
        return self
