"""The rule of a round for many groups of players at once. A test holds it to `resolve_round`.

Arrays have the shape (groups, players), and hold the ids of actions. With two actions they may be
booleans.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from pd_game.rules.rounds import Round, outcome
from pd_game.rules.stage import StageGame


@dataclass(frozen=True, eq=False)
class Rounds:
    """One round in each of many groups. The fields are those of `Round`."""

    stage: StageGame
    intended: np.ndarray
    actions: np.ndarray
    signals: np.ndarray

    @cached_property
    def points(self) -> np.ndarray:
        """Each player's points, by their own action and the signals of the others'."""
        actions, signals = self.actions.T.astype(np.intp), self.signals.T.astype(np.intp)
        points = np.empty(self.actions.shape)
        for role in range(self.stage.players):
            seen = [*signals[:role], actions[role], *signals[role + 1 :]]
            points[:, role] = self.stage.payoff(role, seen)
        return points

    def of_group(self, group: int, public: bool) -> Round:
        """One group's round. If signals are `public`, each player has seen their own."""
        profiles = (
            tuple(
                names[i] for names, i in zip(self.stage.actions, ids[group].tolist(), strict=True)
            )
            for ids in (self.intended, self.actions, self.signals)
        )
        return outcome(self.stage, public, *profiles)


def resolve_rounds(
    stage: StageGame,
    intended: np.ndarray,
    draw: Callable[[str], np.ndarray],
    noise: ArrayLike = 0.0,
    signal_error: ArrayLike = 0.0,
) -> Rounds:
    """The outcomes of the intended actions.

    Args:
        stage: The game.
        intended: The actions that were chosen.
        draw: Gives uniform draws for "noise" or "signal". It is called only for chances above 0.
        noise: One chance, or one for each player.
        signal_error: The same.
    """
    counts = np.array([len(names) for names in stage.actions])
    actions = intended
    if np.any(noise):
        actions = _perturbed(intended, counts, np.asarray(noise), draw("noise"))
    signals = actions
    if np.any(signal_error):
        draws = np.roll(draw("signal"), -1, axis=1)
        signals = _perturbed(actions, counts, np.asarray(signal_error), draws)
    return Rounds(stage, intended, actions, signals)


def as_pairs(partners: np.ndarray) -> np.ndarray:
    """(pairs, 2) The places of both players of each pair, from the place of each one's partner."""
    firsts = np.flatnonzero(np.arange(len(partners)) < partners)
    return np.column_stack([firsts, partners[firsts]])


def _perturbed(
    ids: np.ndarray, counts: np.ndarray, chance: np.ndarray, draws: np.ndarray
) -> np.ndarray:
    errs = draws < chance
    if ids.dtype == bool:
        return ids ^ errs
    share = np.divide(draws, chance, out=np.zeros(ids.shape), where=errs)
    return ((ids + errs * (1 + (share * (counts - 1)).astype(int))) % counts).astype(ids.dtype)
