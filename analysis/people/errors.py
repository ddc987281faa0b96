"""Standard errors and tests that allow for dependence inside an independent unit.

Both use the jackknife, which leaves out one unit at a time. Unlike the usual clustered sandwich, it
isn't too small when units are few or differ in size.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from analysis.people.search import Space
from analysis.units import Codes, Mask
from pd_people.model import Floats


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """How uncertain a model's estimated parameters are.

    Attributes:
        covariance: (parameters, parameters) Their covariance matrix.
        at_bound: The parameters that lie on a bound. Their rows and columns of it are zero.
        undetermined: Those that the data leave open, so that their variance is mostly the prior's.
    """

    covariance: Floats
    at_bound: Mask
    undetermined: Mask


def clustered_uncertainty(
    values: Floats, space: Space, slopes: Floats, residuals: Floats, units: Codes
) -> Uncertainty:
    """The jackknife covariance, with each refit replaced by one Newton step.

    `slopes` (parameters, observations) and `residuals` are divided by each observation's standard
    deviation, as in a weighted regression.
    """
    free = (values > space.low + 1e-9) & (values < space.high - 1e-9)
    slopes, prior = slopes[free], space.precision[free][:, free]
    information = slopes @ slopes.T + prior
    order = np.argsort(units, kind="stable")
    moves = []
    for rows in np.split(order, np.flatnonzero(np.diff(units[order])) + 1):
        own = slopes[:, rows]
        moves.append(np.linalg.solve(information - own @ own.T, own @ residuals[rows]))
    steps = np.reshape(moves, (len(moves), -1))
    inverse = np.linalg.inv(information)
    from_prior = inverse @ prior @ inverse
    covariance = np.zeros((len(values), len(values)))
    covariance[np.ix_(free, free)] = steps.T @ steps * (1 - 1 / len(steps)) + from_prior
    undetermined = np.zeros(len(values), bool)
    undetermined[free] = np.diag(from_prior) > 0.5 * np.diag(inverse)
    return Uncertainty(covariance, ~free, undetermined)


@dataclass(frozen=True)
class MeanTest:
    """A mean with its 95% interval, and the two-sided p of its being 0."""

    mean: float
    standard_error: float
    low: float
    high: float
    p: float


def clustered_mean(values: Floats, units: Codes, independent: bool = True) -> MeanTest:
    """The mean of `values`, with Student's t.

    Its degrees of freedom are one fewer than the effective number of units, (Σ size)² / Σ size².
    Units that aren't known to be `independent` give the mean alone.
    """
    sizes = np.bincount(units)
    sums, sizes = np.bincount(units, values)[sizes > 0], sizes[sizes > 0]
    mean, count = float(values.mean()), len(sizes)
    if count < 2 or not independent:
        return MeanTest(mean, np.nan, np.nan, np.nan, np.nan)
    without_one = (sums.sum() - sums) / (sizes.sum() - sizes)
    error = float(np.sqrt((1 - 1 / count) * ((without_one - mean) ** 2).sum()))
    freedom = max(sizes.sum() ** 2 / (sizes**2).sum() - 1, 1)
    margin = float(stdtrit(freedom, 0.975)) * error
    p = float(2 * stdtr(freedom, -abs(mean) / error)) if error > 0 else np.nan
    return MeanTest(mean, error, mean - margin, mean + margin, p)
