"""The search for a problem's maximum, and for the maxima of its reweighted copies."""

from dataclasses import dataclass, replace

import numpy as np

from analysis.sfem.fitting.certificate import certify
from analysis.sfem.fitting.covariates import climb_logit
from analysis.sfem.fitting.likelihood import Points, Problem, joined, starting_at
from analysis.sfem.fitting.newton import climb

CONVERGED = 1e-3
"""The largest gap of a fit that counts as converged."""

_STARTS = 60
_MOST_CELLS = 10_000_000
_REFIT_TOLERANCE = 1e-5
_REFIT_STARTS = 4
_FEW_NODES = 16
"""A certificate needs more nodes than this only where the likelihood is flat or rugged in θ."""
_NEAR_CHANCE = 0.3
"""At a tremble of ½ all strategies are alike, which traps a refit that starts near it."""


@dataclass(frozen=True)
class Maximum:
    """The best point of a problem, with what it takes to judge it and to refit other data."""

    problem: Problem
    point: Points
    gap: float
    """The most log-likelihood that another point could still gain."""
    certified: bool
    """Whether `gap` holds against all points, and not only against other shares."""
    visited: Points
    """Other points met on the way."""
    starts: Points
    """Where a refit sets out."""
    plain: "Maximum | None" = None
    """Under covariates, the maximum without them."""

    @property
    def converged(self) -> bool:
        has_gap = self.gap > CONVERGED  # False for the NaN of a fit with covariates.
        return bool(self.point.converged[0]) and not has_gap

    def refit(self, weights: np.ndarray | None = None, held: np.ndarray | None = None) -> Points:
        """The maxima of some variants of the problem, a point for each.

        A variant has other `weights` (variants, patterns), as a bootstrap draw has, or other `held`
        shares (variants, mixtures, strategies). Each is climbed from all `starts`.
        """
        count = next(len(rows) for rows in (weights, held) if rows is not None)
        ascend = climb_logit if self.problem.terms else climb
        ends = []
        for number in range(len(self.starts)):
            start = self.starts[[number] * count]  # The same start for each variant.
            ends.append(ascend(self.problem, start, _REFIT_TOLERANCE, weights=weights, held=held))
        tried = joined(ends)
        best = tried.log_likelihood.reshape(-1, count).argmax(axis=0)  # Each variant's best start.
        return tried[best * count + np.arange(count)]


def maximise(problem: Problem) -> Maximum:
    """The maximum likelihood estimate. It is certified if at most one chance is free."""
    tolerance = 1e-8 * max(1, problem.weights.sum() / 1000)
    if problem.terms:
        plain = maximise(problem.without_covariates())
        point = climb_logit(problem, plain.point, tolerance)
        return Maximum(problem, point, np.nan, False, point, _loosened(point), plain)
    if problem.free.sum() > 1:
        return _best_of_many(problem, tolerance)
    start = _spread(problem, [0.1])
    if not problem.free.any():
        point = climb(problem, start, tolerance)
        return Maximum(problem, point, float(point.gap[0]), True, point, point)
    point, bound, nodes = certify(problem, start, tolerance)
    starts = _loosened(point)
    if len(nodes) > _FEW_NODES or point.chances[0, problem.free] > _NEAR_CHANCE:
        starts = joined([starts, _spread(problem, [0.002, 0.2, 0.6, 0.95])])
    gap = max(float(bound - point.log_likelihood[0]), 0)
    return Maximum(problem, point, gap, True, nodes, starts)


def _best_of_many(problem: Problem, tolerance: float) -> Maximum:
    """The best of the local maxima above many starts."""
    affordable = _MOST_CELLS // (problem.held.shape[1] * len(problem.weights))
    count = int(np.clip(affordable, 4, _STARTS))
    generator = np.random.default_rng(0)  # The starts are part of the method, and never vary.
    shares = generator.dirichlet(np.ones(problem.held.shape[1]), (count, len(problem.held)))
    places = generator.beta(0.7, 0.7, (count, len(problem.most)))
    chances = problem.least + (problem.most - problem.least) * np.clip(places, 0.01, 0.99)
    starts = joined([_spread(problem, [0.02, 0.1, 0.4]), starting_at(shares, chances)])
    ends = climb(problem, starts, tolerance)
    ends = ends[np.argsort(-ends.log_likelihood, kind="stable")]
    # Refits start from the best ends that differ in height, and from one point of equal shares.
    peaks = ends[np.append(True, np.diff(ends.log_likelihood) < -CONVERGED)]
    again = joined([_loosened(peaks[:_REFIT_STARTS]), starts[[1]]])
    return Maximum(problem, ends[[0]], float(ends.gap[0]), False, ends, again)


def _spread(problem: Problem, places: list[float]) -> Points:
    """Equal shares, with all chances at each of these places in their range."""
    shares = np.full((len(places), *problem.held.shape), 1 / problem.held.shape[1])
    return starting_at(shares, problem.least + np.outer(places, problem.most - problem.least))


def _loosened(points: Points) -> Points:
    """The points with their chances off 0 and 1, which EM is slow to leave."""
    return replace(points, chances=np.clip(points.chances, 0.002, 0.998))
