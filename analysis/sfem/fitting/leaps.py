"""Leaps along a ridge on which the climb crawls.

Where shares and chances can make up for each other, as when choices are close to coin flips, each
pair of rounds nearly repeats the last pair's move. (Single rounds zigzag.) A leap makes that move
many times at once. It is taken back if, a few rounds later, the likelihood is lower than before.
"""

import numpy as np

from analysis.sfem.fitting.likelihood import logit

FIRST_ROUND = 24
_EVERY = 6
_GROWTH = 3.0
_FARTHEST = 1.0
"""The most that a leap adds to a chance's logit or a share's logarithm."""


class Leaps:
    """The leaps of a batch of points. `live` numbers those that are still climbing."""

    def __init__(self, shares: np.ndarray, chances: np.ndarray) -> None:
        self.to_beat = np.full(len(shares), -np.inf)
        """The log-likelihood before the last leap."""
        self._stride = np.full(len(shares), _GROWTH)
        self._gain = np.zeros(len(shares))
        self._shares, self._chances = shares.copy(), chances.copy()
        self._safe_shares, self._safe_chances = shares.copy(), chances.copy()

    def after(
        self,
        rounds: int,
        live: np.ndarray,
        shares: np.ndarray,
        chances: np.ndarray,
        log_likelihood: np.ndarray,
        gain: np.ndarray,
    ) -> tuple[np.ndarray, np.ndarray]:
        """The shares and chances from which the next round starts.

        They are the given ones, except in every sixth round from FIRST_ROUND on. Then a point
        whose last leap failed goes back to where it leapt from, and any other leaps unless it has
        no `gain` left.
        """
        if (rounds + 2) % _EVERY == 0:  # Two rounds before a leap, note where the points are.
            self._shares[live], self._chances[live], self._gain[live] = shares, chances, gain
        if rounds < FIRST_ROUND or rounds % _EVERY:
            return shares, chances
        back = log_likelihood < self.to_beat[live]
        on = live[~back]
        self._safe_shares[on], self._safe_chances[on] = shares[~back], chances[~back]
        slowing = 1 - np.sqrt(gain / (self._gain[live] + 1e-30))
        stride = np.minimum(self._stride[live], 1 / np.maximum(slowing, 1e-9))
        self._stride[live] = np.maximum(stride * np.where(back, _GROWTH**-2, _GROWTH), 1)
        leaps = ~back & (gain > 0)
        self.to_beat[live] = np.where(leaps, log_likelihood, -np.inf)
        times = (stride * leaps)[:, None]
        rise = np.log((shares + 1e-300) / (self._shares[live] + 1e-300)) * times[:, :, None]
        move = (logit(chances) - logit(self._chances[live])) * times
        odds = np.exp(logit(self._safe_chances[live]) + move.clip(-_FARTHEST, _FARTHEST))
        return self._safe_shares[live] * np.exp(rise.clip(-_FARTHEST, _FARTHEST)), odds / (1 + odds)
