"""Likelihood intervals for shares of 0 and 1, where a bootstrap sees no spread."""

import numpy as np

from analysis.sfem.fitting.maximum import Maximum

DROP = 1.9207
"""Half the 95% point of χ² with one degree of freedom."""
_FARTHEST = np.log(20.0)


def reach(maximum: Maximum, mixture: int, mixes: np.ndarray, down: np.ndarray) -> np.ndarray:
    """How far each sum of shares can go up from 0, or `down` from the top, before a test rejects.

    `mixes` (sums, strategies) has each member's part of its sum, and NaN for the other strategies,
    which are refitted with all else. The search is over x = ln(−ln(1 − move)), in which the
    logarithm of the loss is nearly a line with a slope from 1 to 2.
    """
    maximum = maximum.plain or maximum
    problem, count = maximum.problem, len(mixes)
    mass = 1 - np.nansum(problem.held[mixture])
    subjects = sum(len(block.pattern) for block in problem.blocks if block.mixture == mixture)
    # A secant search for each sum, which bisects when it would leave its bracket.
    x = np.full(count, np.log(1.5 * DROP / subjects))
    below, above = np.full(count, -np.inf), np.full(count, np.inf)
    last_x, last_miss = np.full((2, count), np.nan)
    live = np.arange(count)
    for _ in range(40):
        if not len(live):
            break
        at, held = x[live], np.tile(problem.held, (len(live), 1, 1))
        share = np.where(down[live], 1 - _move(at), _move(at))
        parts = mass * share[:, None] * mixes[live]
        held[:, mixture] = np.where(np.isnan(parts), held[:, mixture], parts)
        loss = maximum.point.log_likelihood - maximum.refit(held=held).log_likelihood
        miss = np.log(np.maximum(loss, 1e-3) / DROP)
        below[live], above[live] = np.where(miss < 0, [at, above[live]], [below[live], at])
        slope = np.nan_to_num((miss - last_miss[live]) / (at - last_x[live]), nan=1.3)
        guess = np.minimum(at - miss / np.maximum(slope, 0.5), _FARTHEST)
        inside = (below[live] <= guess) & (guess <= above[live])
        last_x[live], last_miss[live] = at, miss
        x[live] = np.where(inside, guess, (below[live] + above[live]) / 2)
        live = live[(np.abs(miss) > 0.005) & (x[live] != at)]
    return mass * _move(x).round(8)


def _move(x: np.ndarray) -> np.ndarray:
    """The move of a share, from the scale of the search."""
    return -np.expm1(-np.exp(x))
