"""What a tournament measures in each round, which depends on its games."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from pd_game.dilemma.game import OUTCOMES, Dilemma
from pd_game.dilemma.outcomes import count_outcomes
from pd_game.errors import PdlabError
from pd_game.games.tables import Table
from pd_game.games.theory import cooperative_action, replies, theory_of
from pd_game.rules.round_arrays import Rounds
from pd_game.rules.stage import StageGame

RATES = ("cooperation", "joint_cooperation")


@dataclass(frozen=True)
class Measures:
    """The measures of a tournament over these stage games.

    `score` is points. Over several games it is their share of the most that the role can get.
    The dilemma has its four outcomes, and any other game its `efficiency`. There is `cooperation`
    if each game has an action that counts as that.
    """

    stages: Sequence[StageGame]

    def __post_init__(self) -> None:
        for stage in self.stages if self.is_relative else ():
            if stage.players != self.stages[0].players:
                raise PdlabError("The games of one tournament need the same number of players.")
            if min(_most_points(stage)) <= 0:
                raise PdlabError(
                    f"In {stage.name} a role can't get more than 0 points, so its score can't be "
                    "given as a share of the most. Play this game by itself."
                )

    @property
    def is_relative(self) -> bool:
        """Whether scores are shares, so that they can be added up over different games."""
        return len(self.stages) > 1

    @property
    def has_outcomes(self) -> bool:
        return all(isinstance(stage, Dilemma) for stage in self.stages)

    @property
    def names(self) -> tuple[str, ...]:
        rates = RATES if all(map(cooperative_action, self.stages)) else ()
        return ("score", *rates, *(OUTCOMES if self.has_outcomes else ("efficiency",)))

    def of(self, rounds: Rounds) -> dict[str, np.ndarray]:
        """Each measure, for each player in each of these rounds."""
        stage = rounds.stage
        found: dict[str, Any] = {}
        if self.is_relative:
            found["score"] = rounds.points / _most_points(stage)
        if best := cooperative_action(stage):
            cooperates = rounds.actions == [known[best] for known in stage.ids]
            together = np.broadcast_to(cooperates.all(axis=1, keepdims=True), cooperates.shape)
            found |= {"cooperation": cooperates, "joint_cooperation": together}
        else:
            found |= dict.fromkeys(RATES, np.zeros(rounds.actions.shape, bool))
        if self.has_outcomes:
            return found | count_outcomes(rounds)
        return found | {"efficiency": theory_of(stage).efficiency(rounds.points)}


@cache
def _most_points(stage: StageGame) -> tuple[float, ...]:
    """The most that each role can get. In a game with a formula, the others then choose alike."""
    if isinstance(stage, Table):
        return tuple(own.max() for own in stage.array)
    alike = [np.arange(len(stage.actions[0]))] * stage.players
    return (replies(stage, 0, alike).max(),) * stage.players
