"""Whether two groups differ: a likelihood ratio, judged by reassigning independent units.

Shares lie on the boundary and subjects of a unit are alike, so the ratio isn't χ². If the groups
don't differ at all, and their units are of one size and kind, any assignment of units to them was
as likely as the real one, which gives an exact test. A unit that has subjects in both groups has
its two sides swapped or not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np

from analysis.sfem.fitting.likelihood import make_problem
from analysis.sfem.fitting.maximum import CONVERGED, Maximum, maximise
from analysis.sfem.inference.clusters import batches, pattern_weights
from analysis.sfem.inference.score_test import Significance
from analysis.sfem.models.counts import Counts
from analysis.sfem.models.model import Model


def permutation_tests(
    model: Model,
    counts: Sequence[Counts],
    covariates: np.ndarray | None,
    units: Sequence[np.ndarray],
    draws: int,
    seed: int,
) -> dict[str, Significance]:
    """The tests of the shares and of all parameters, with arguments as for `score_tests`."""
    matrices = None if covariates is None else [covariates]
    together = maximise(make_problem(model, [_both(*counts)], matrices))
    fits = {"shares": _shares_only(together), "all parameters": together}
    return {
        test: _test(maximum, units[0], units[1], draws, np.random.default_rng(seed))
        for test, maximum in fits.items()
    }


def _shares_only(together: Maximum) -> Maximum:
    """The problem with trembles and chances of C kept at their common estimate."""
    chances = together.point.chances[0]
    problem = replace(together.problem, least=chances, most=chances)
    return replace(together, problem=problem, starts=together.point)


def _both(first: Counts, second: Counts) -> Counts:
    events = np.concatenate([first.events, second.events])
    if first.known is None or second.known is None:
        return Counts(events)
    return Counts(events, np.concatenate([first.known, second.known]))


def _test(
    together: Maximum,
    first: np.ndarray,
    second: np.ndarray,
    draws: int,
    generator: np.random.Generator,
) -> Significance:
    """One test, given the unit of each subject of the two groups."""
    units, unit = np.unique(np.concatenate([first, second]), return_inverse=True)
    in_first, in_second = np.isin(units, first), np.isin(units, second)
    shared, single = np.flatnonzero(in_first & in_second), np.flatnonzero(in_first != in_second)
    home = in_first[single]  # For each unit in only one group, whether that is the first.
    is_first = np.arange(len(unit)) < len(first)

    def sides(swaps: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        """Whether each subject is in the first group under an assignment."""
        moved = np.zeros(len(units), bool)
        moved[shared], moved[single] = swaps, firsts != home
        return is_first ^ moved[unit]

    ways = math.comb(len(single), int(home.sum())) * 2 ** len(shared)
    exact = ways <= draws
    options = _every_way(len(shared), home) if exact else _any_way(len(shared), home, generator)
    observed = _ratios(together, is_first[None])[0]
    reached = 0
    for size in batches(ways if exact else draws, len(unit)):
        ratios = _ratios(together, np.array([sides(*way) for way in islice(options, size)]))
        reached += int((ratios > observed - CONVERGED).sum())
    # With as many units on each side, each assignment has a mirror image with the same ratio.
    least = (2 if 2 * home.sum() == len(home) else 1) / ways
    if exact:
        return Significance(observed, reached / ways, least)
    return Significance(observed, (reached + 1) / (draws + 1), max(least, 1 / (draws + 1)))


def _every_way(shared: int, home: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each assignment: which shared units swap sides, and which others are in the first group."""
    for firsts in combinations(range(len(home)), int(home.sum())):
        for swaps in product([False, True], repeat=shared):
            yield np.array(swaps, bool), np.isin(np.arange(len(home)), firsts)


def _any_way(
    shared: int, home: np.ndarray, generator: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Random assignments, in the form of `_every_way`."""
    while True:
        yield generator.random(shared) < 0.5, generator.permutation(home)


def _ratios(together: Maximum, is_first: np.ndarray) -> np.ndarray:
    """Twice the gain from fitting the groups apart, for each row of (assignments, subjects)."""
    problem = together.problem
    draw, subject = np.nonzero(is_first)
    shape = (len(is_first), len(problem.weights))
    weights = pattern_weights(draw, problem.blocks[0].pattern[subject], shape)
    apart = together.refit(np.vstack([weights, problem.weights - weights])).log_likelihood
    return np.maximum(2 * (apart.reshape(2, -1).sum(axis=0) - together.point.log_likelihood), 0)
