"""Whether two groups differ, by a score test on the means of independent units.

If both groups have the same shares, a subject's posterior under the common fit has the same mean
in both, whatever the units' sizes and the groups' trembles. The difference between the groups'
mean posteriors is judged against its variance between units, by Box's approximation with Welch's
degrees of freedom.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.sfem.fitting.likelihood import (
    Block,
    Points,
    log_shares_at,
    make_problem,
    posterior_at,
)
from analysis.sfem.fitting.maximum import maximise
from analysis.sfem.models.counts import Counts
from analysis.sfem.models.model import Model
from analysis.statistics.contrasts import MANY_UNITS

_WORKING_CORRELATION = 0.3
"""The correlation within units from which the degrees of freedom are bounded."""
_NO_VARIANCE = 1e-6


@dataclass(frozen=True)
class Significance:
    """A test's result. `least_p` is the smallest p that the units allow."""

    statistic: float
    p: float
    least_p: float = 0.0


def score_tests(
    model: Model,
    counts: Sequence[Counts],
    covariates: Sequence[np.ndarray] | None,
    units: Sequence[np.ndarray],
) -> dict[str, Significance]:
    """The tests of the shares and of all parameters. Each sequence has an entry for either group.

    The test of all parameters joins that of the shares with one of the trembles and chances by
    Simes' rule, and has the statistic of the one with the smaller p.
    """
    fit = maximise(make_problem(model, counts, covariates, ["shares"]))
    shares = difference_test([_share_scores(b, fit.point) for b in fit.problem.blocks], units)
    if not fit.problem.free.any() or math.isnan(shares.p):
        return {"shares": shares, "all parameters": shares}
    everything = ["shares", *(parameter.name for parameter in model.parameters)]
    fit = maximise(make_problem(model, counts, covariates, everything))
    scores = [_chance_scores(b, fit.point)[:, fit.problem.free] for b in fit.problem.blocks]
    spread = np.vstack(scores).std(axis=0)
    chances = difference_test([own / np.maximum(spread, 0.01) for own in scores], units)
    stronger, weaker = sorted([shares, chances], key=lambda outcome: outcome.p)
    both = Significance(stronger.statistic, min(2 * stronger.p, weaker.p))
    return {"shares": shares, "all parameters": both}


def _share_scores(block: Block, point: Points) -> np.ndarray:
    """Each subject's posterior less their prior, as an array (subjects, strategies)."""
    prior = np.exp(log_shares_at(block, point)[:, 0].T)
    if block.covariates is not None:
        prior = prior[block.pattern - block.patterns.start]
    return posterior_at(block, point)[0] - prior


def _chance_scores(block: Block, point: Points) -> np.ndarray:
    """Each subject's errors, or Cs by chance, less those expected: (subjects, parameters)."""
    chances, belief = point.chances[0], posterior_at(block, point)[0]
    events = block.events[:, :, block.pattern - block.patterns.start]
    counted = np.zeros((2 * len(chances), len(belief)))
    np.add.at(counted, block.cells, events * belief.T[:, None, :])
    hits, misses = counted[0::2].T, counted[1::2].T
    return hits - chances * (hits + misses)


def difference_test(scores: Sequence[np.ndarray], units: Sequence[np.ndarray]) -> Significance:
    """Whether two groups' `scores` (subjects, components) have the same mean.

    `units` has each subject's unit. A unit may have subjects in both groups. There is no test if
    a group has only one unit.
    """
    from scipy.special import fdtrc

    codes, numbers = np.unique(np.concatenate(units), return_inverse=True)
    unit = np.split(numbers, [len(units[0])])
    sizes = np.array([np.bincount(own, minlength=len(codes)) for own in unit])
    if np.count_nonzero(sizes, axis=1).min() < 2:
        return Significance(math.nan, math.nan, 1.0)
    if_independent = np.vstack(scores).var(axis=0).sum()
    if if_independent < _NO_VARIANCE:
        return Significance(0.0, 1.0)

    first, second = (_influences(*side) for side in zip(scores, unit, sizes, strict=True))
    if not (sizes > 0).all(axis=0).any():
        first, second = first * _stretch(scores, sizes, 0), second * _stretch(scores, sizes, 1)
    influence = first - second
    covariance = influence.T @ influence
    variance = float(np.trace(covariance))
    if variance < 1e-3 * if_independent / len(numbers):
        return _without_variation(scores, sizes)
    statistic = float(((scores[0].mean(axis=0) - scores[1].mean(axis=0)) ** 2).sum()) / variance
    freedom = _freedom(sizes, (influence**2).sum(axis=1))
    dimensions = _dimensions(covariance, freedom, np.vstack(scores))
    return Significance(statistic, float(fdtrc(dimensions, dimensions * freedom, statistic)))


def _influences(scores: np.ndarray, unit: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """What each unit adds to the error of a group's mean, with the bias of few units removed."""
    sums = np.zeros((len(sizes), scores.shape[1]))
    np.add.at(sums, unit, scores - scores.mean(axis=0))
    return sums / len(scores) / np.sqrt(1 - sizes / len(scores))[:, None]


def _stretch(scores: Sequence[np.ndarray], sizes: np.ndarray, side: int) -> float:
    """The factor on a group's errors, above 1 if its subjects vary less than those of both groups.

    A few units that happen to have one strategy also happen to agree, as in `contrasts`.
    """
    own = [float(group.var(axis=0, ddof=1).sum()) for group in scores]
    pooled = np.average(own, weights=[len(group) - 1 for group in scores])
    few = np.count_nonzero(sizes[side]) < MANY_UNITS
    return math.sqrt(max(pooled / max(own[side], _NO_VARIANCE), 1)) if few else 1.0


def _without_variation(scores: Sequence[np.ndarray], sizes: np.ndarray) -> Significance:
    """The test where all units of a group agree: p is the chance of so neat a split of them."""
    if np.allclose(scores[0].mean(axis=0), scores[1].mean(axis=0), atol=1e-3):
        return Significance(0.0, 1.0)
    in_first, in_second = sizes > 0
    only_first, only_second = (in_first & ~in_second).sum(), (in_second & ~in_first).sum()
    in_both = int((in_first & in_second).sum())  # Each of these could swap its two sides.
    ways = math.comb(only_first + only_second, only_first) * 2**in_both
    p = (2 if only_first == only_second else 1) / ways
    return Significance(math.inf, p, p)


def _freedom(sizes: np.ndarray, variances: np.ndarray) -> float:
    """Welch's degrees of freedom, from each unit's variance, but no more than the sizes imply.

    Units of the first group, of the second and of both are three strata. Without the bound, a few
    large units that happen to agree would leave the judgement to many small ones.
    """
    weights = sizes / sizes.sum(axis=1, keepdims=True)
    within = _WORKING_CORRELATION + (1 - _WORKING_CORRELATION) / np.maximum(sizes, 1)
    implied = (weights**2 * within).sum(axis=0)
    stratum = (sizes[0] > 0) + 2 * (sizes[1] > 0)
    strata = [stratum == kind for kind in np.unique(stratum)]
    own = np.array([_of_stratum(weights.max(axis=0)[rows]) for rows in strata])

    def welch(by_unit: np.ndarray) -> float:
        sums = np.array([by_unit[rows].sum() for rows in strata])
        return float(sums.sum() ** 2 / (sums**2 / own).sum())

    return min(welch(variances), welch(implied))


def _of_stratum(weights: np.ndarray) -> float:
    """The degrees of freedom of some units: one less than their effective number."""
    return max(float(weights.sum() ** 2 / (weights @ weights)) - 1, 1.0)


def _dimensions(covariance: np.ndarray, freedom: float, scores: np.ndarray) -> float:
    """In how many directions the difference varies, in effect.

    Greenhouse and Geisser's estimate is too low with few units and Huynh and Feldt's too high, so
    this is their mean.
    """
    plain = float(np.trace(covariance) ** 2 / (covariance**2).sum())
    most = np.linalg.matrix_rank(np.atleast_2d(np.cov(scores.T)), tol=_NO_VARIANCE)
    corrected = ((freedom + 1) * plain - 2) / max(freedom - plain, 1e-9)
    return (plain + max(min(corrected, int(most)), plain)) / 2
