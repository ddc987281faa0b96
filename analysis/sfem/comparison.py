"""Whether two groups differ: a likelihood ratio, judged by reassigning independent units.

Shares lie on the boundary and subjects of a unit are alike, so the ratio isn't χ². If the groups
don't differ, any assignment of units to them was as likely as the real one, which gives an exact
test. A unit that has subjects in both groups has its two sides swapped or not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice, product

import numpy as np
import pandas as pd

from analysis.sfem.bootstrap import Clusters, batches, pattern_weights
from analysis.sfem.counts import Counts
from analysis.sfem.covariates import Design
from analysis.sfem.likelihood import make_problem
from analysis.sfem.maximum import CONVERGED, Maximum, maximise
from analysis.sfem.model import Model
from analysis.sfem.printing import some_of
from analysis.sfem.samples import Sample, traits
from pd_game.errors import warn
from pd_game.seeds import derive_seed

MOST_PAIRS = 300

Side = tuple[Sample, Clusters]


def compare(
    model: Model,
    table: pd.DataFrame,
    covariates: list[str],
    pairs: Sequence[tuple[Side, Side]],
    draws: int,
    seed: int,
) -> pd.DataFrame:
    rows = []
    for (first, ours), (second, theirs) in pairs:
        design = [Design.of(traits(table, [first, second], covariates))[1]] if covariates else None
        together = maximise(make_problem(model, [_both(first.counts, second.counts)], design))
        units = f"{ours.units} and {theirs.units}"
        for test, maximum in {"shares": _shares_only(together), "all parameters": together}.items():
            generator = np.random.default_rng(derive_seed(seed, first.label, second.label))
            result = _test(maximum, ours.codes, theirs.codes, draws, generator)
            rows.append((first.label, second.label, test, *result, units))
    columns = ["first", "second", "test", "statistic", "p", "least_p", "units"]
    found = pd.DataFrame(rows, columns=columns)
    if hopeless := [f"{row[0]} and {row[1]}" for row in rows[::2] if row[5] > 0.05]:
        warn(f"Too few independent units or draws for any p below 0.05: {some_of(hopeless)}.")
    found.attrs["seed"] = seed
    return found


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
) -> tuple[float, float, float]:
    """The statistic, p and the least p, given the unit of each subject of the two groups."""
    units, unit = np.unique(np.concatenate([first, second]), return_inverse=True)
    in_first, in_second = np.isin(units, first), np.isin(units, second)
    shared, single = np.flatnonzero(in_first & in_second), np.flatnonzero(in_first != in_second)
    home = in_first[single]
    is_first = np.arange(len(unit)) < len(first)

    def sides(swaps: np.ndarray, firsts: np.ndarray) -> np.ndarray:
        moved = np.zeros(len(units), bool)
        moved[shared], moved[single] = swaps, firsts != home
        return is_first ^ moved[unit]

    ways = math.comb(len(single), int(home.sum())) << len(shared)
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
        return observed, reached / ways, least
    return observed, (reached + 1) / (draws + 1), max(least, 1 / (draws + 1))


def _every_way(shared: int, home: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    for firsts in combinations(range(len(home)), int(home.sum())):
        for swaps in product([False, True], repeat=shared):
            yield np.array(swaps, bool), np.isin(np.arange(len(home)), firsts)


def _any_way(
    shared: int, home: np.ndarray, generator: np.random.Generator
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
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
