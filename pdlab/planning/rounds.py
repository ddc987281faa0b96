"""A round in many pairs at once. Tests hold this to `resolve_round`, which resolves one."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import cast

import numpy as np

from pd_game.dilemma.game import Action
from pd_game.player import Rules
from pd_game.supergame import Round


@dataclass(frozen=True)
class RoundInPairs:
    """The fields of `Round`, as arrays (pairs, 2). An action is true where it is D."""

    intended: np.ndarray
    actions: np.ndarray
    signals: np.ndarray
    points: np.ndarray
    outcomes: np.ndarray
    """The own action with the signal, as 0 to 3 for CC, CD, DC and DD."""

    def of_pair(self, pair: int) -> Round:
        def letters(defects: np.ndarray) -> tuple[Action, Action]:
            return cast(tuple[Action, Action], tuple("CD"[d] for d in defects[pair].tolist()))

        points = tuple(self.points[pair].tolist())
        return Round(letters(self.intended), letters(self.actions), letters(self.signals), points)


def resolve_rounds(
    rules: Rules, intended: np.ndarray, draw: Callable[[str], np.ndarray]
) -> RoundInPairs:
    """The outcomes of intended actions. `draw` gives uniform draws for "noise" or "signal"."""
    actions = intended
    if rules.noise:
        actions = intended ^ (draw("noise") < rules.noise)
    signals = actions[:, ::-1]
    if rules.signal_error:
        signals = signals ^ (draw("signal") < rules.signal_error)
    outcomes = 2 * actions + signals
    return RoundInPairs(
        intended, actions, signals, np.array(rules.game.payoffs)[outcomes], outcomes
    )
