"""The bootstrap: draw clusters, then subjects within each, and refit everything."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.sfem.likelihood import Block, Points, joined
from analysis.sfem.model import TREMBLE
from analysis.sfem.printing import on_units
from analysis.sfem.profile import DROP, reach
from analysis.sfem.results import GroupFit, Part, gamma_of
from analysis.sfem.samples import Sample, per_subject
from analysis.units import Units, independent_units
from pd_game.catalogue import FAMILIES
from pd_game.errors import warn
from pd_game.seeds import derive_seed

MOST_DRAWS = 100_000
FEW_UNITS = 10

_NORMAL = 1.96
_CELLS = 1_000_000
"""Draws times subjects at once."""


@dataclass(frozen=True)
class Clusters:
    """The independent units of one group."""

    codes: np.ndarray
    """(subjects,) Each subject's unit, with the same code in all groups."""
    units: Units


def clusters_of(
    table: pd.DataFrame, samples: Sequence[Sample], column: str | None
) -> list[Clusters]:
    units = independent_units(table, column)
    what = f"The {column or units.name}"
    return [Clusters(per_subject(units.codes, s, what), units[s.first_rows]) for s in samples]


def batches(draws: int, subjects: int) -> list[int]:
    """The numbers of draws to take at a time."""
    size = max(1, _CELLS // subjects)
    return [min(size, draws - done) for done in range(0, draws, size)]


def pattern_weights(draw: np.ndarray, pattern: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(draws, patterns) How often each pair of a draw and a pattern occurs."""
    place = draw * shape[1] + pattern
    return np.bincount(place, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def bootstrap(
    parts: Sequence[Part],
    groups: Sequence[GroupFit],
    clusters: Sequence[Clusters],
    draws: int,
    seed: int,
    progress: Callable[[float, float], None] | None,
) -> tuple[GroupFit, ...]:
    _warn_of_few(groups, clusters)
    done: list[GroupFit] = []
    failed = 0
    for part in parts:
        blocks = part.maximum.problem.blocks
        own = slice(len(done), len(done) + len(blocks))
        generator = np.random.default_rng(derive_seed(seed, "bootstrap", groups[own][0].group))
        found = []
        for points in _refits(part, clusters[own], draws, generator):
            found.append(points)
            if progress:
                progress(len(done) + len(blocks) * sum(map(len, found)) / draws, len(groups))
        points = joined(found)
        failed += int((~points.converged).sum())
        for block, group, drawn in zip(blocks, groups[own], clusters[own], strict=True):
            done.append(replace(_with_errors(part, block, group, points), units=str(drawn.units)))
    if failed:
        warn(f"{failed:,} of the bootstrap's refits didn't converge. They count as they stood.")
    return tuple(done)


def _warn_of_few(groups: Sequence[GroupFit], clusters: Sequence[Clusters]) -> None:
    def having(least: int, most: int) -> str:
        pairs = zip(groups, (drawn.units for drawn in clusters), strict=True)
        return on_units([(g.group, str(u)) for g, u in pairs if least <= u.count <= most])

    if single := having(1, 1):
        warn(
            f"Too few independent units: {single}. Only its subjects can be redrawn, so the "
            "errors leave out whatever they have in common."
        )
    if few := having(2, FEW_UNITS - 1):
        warn(f"Few independent units: {few}. The intervals may be too narrow.")


def _refits(
    part: Part, clusters: Sequence[Clusters], draws: int, generator: np.random.Generator
) -> Iterator[Points]:
    problem = part.maximum.problem
    for size in batches(draws, int(problem.weights.sum())):
        weights = np.zeros((size, len(problem.weights)))
        for block, drawn in zip(problem.blocks, clusters, strict=True):
            draw, subject = resample(drawn.units.codes, size, generator)
            weights += pattern_weights(draw, block.pattern[subject], (size, weights.shape[1]))
        yield part.maximum.refit(weights)


def resample(
    cluster: np.ndarray, draws: int, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The draw and the subject of each pick, given each subject's cluster, counted from 0."""
    sizes = np.bincount(cluster)
    chosen = generator.integers(len(sizes), size=draws * len(sizes))
    draw = np.repeat(np.arange(len(chosen)) // len(sizes), sizes[chosen])
    chosen = np.repeat(chosen, sizes[chosen])
    places = (np.cumsum(sizes) - sizes)[chosen] + generator.integers(sizes[chosen])
    return draw, np.argsort(cluster, kind="stable")[places]


def _with_errors(part: Part, block: Block, group: GroupFit, points: Points) -> GroupFit:
    errors, intervals = {}, {}
    for kind, named in part.estimates(block, points).items():
        for name, values in named.items():
            values = values[~np.isnan(values)]
            given = name in (*group.fixed, *group.dropped) or np.isnan(group.estimates[kind][name])
            if len(values) > 1 and not given:
                low, high = np.quantile(values, [0.025, 0.975], method="inverted_cdf")
                errors[name] = float(values.std(ddof=1)) if np.isfinite(values).all() else np.inf
                intervals[name] = (float(low), float(high))
    edges = _shares_at_edges(part, block, group) | _chances_at_edges(part, block, group)
    for name, (least, most) in [*edges.items(), *_on_ridges(group, intervals)]:
        if name in intervals:
            low, high = intervals[name]
            intervals[name] = low, high = min(low, least), max(high, most)
            implied = (high - low) / (_NORMAL if name in edges else 2 * _NORMAL)
            errors[name] = max(errors[name], implied)
    zero = [name for name in edges if (group.shares | group.families).get(name) == 0]
    bounds = {name: edges[name][1] for name in zero if name in intervals}
    return replace(group, standard_errors=errors, intervals=intervals, upper_bounds=bounds)


def _shares_at_edges(part: Part, block: Block, group: GroupFit) -> dict[str, tuple[float, float]]:
    """The likelihood intervals of shares and families that have nobody, or everybody."""
    shares = np.array(list(group.shares.values()))
    free = np.isnan(part.maximum.problem.held[block.mixture])
    if free.sum() < 2 or not shares[free].any():
        return {}
    edge = np.flatnonzero(free & ((shares == 0) | (np.count_nonzero(shares[free]) == 1)))
    moves = reach(part.maximum, block.mixture, edge, shares[edge] > 0)
    found = {
        part.model.names[n]: (float(max(shares[n] - move, 0)), float(shares[n] or move))
        for n, move in zip(edge, moves, strict=True)
    }
    highs = {name: most for name, (_, most) in found.items()}
    for family, total in group.families.items():
        # Each share that is zero stays under its own bound, so their sum under the bounds' sum.
        zeros = sum(
            most for name, most in highs.items() if (name in FAMILIES[family]) != bool(total)
        )
        if total == 0:
            found[family] = (0.0, min(zeros, 1.0))
        elif total > 1 - 1e-9:
            found[family] = (max(1 - zeros, 0.0), 1.0)
    return found


def _chances_at_edges(part: Part, block: Block, group: GroupFit) -> dict[str, tuple[float, float]]:
    """The binomial likelihood intervals of chances of 0 and 1, on the choices that they govern."""
    values = group.parameters | {TREMBLE: group.tremble}
    exposure = part.maximum.point.exposure[0, block.parameters]
    choices = {p.name: n for p, n in zip(part.model.parameters, exposure, strict=True)}
    choices[TREMBLE] = exposure[[p.is_tremble for p in part.model.parameters]].sum()
    found = {}
    for name, value in values.items():
        if value in (0, 1) and choices[name] > 0:
            move = -math.expm1(-DROP / choices[name])
            most = 0.5 if TREMBLE in name else 1.0
            found[name] = (1 - move, 1.0) if value else (0.0, min(move, most))
    if TREMBLE in found:
        most = found[TREMBLE][1]
        found |= {"sigma": (1 - most, 1.0), "gamma": (0.0, float(gamma_of(np.array(most))))}
    return found


def _on_ridges(
    group: GroupFit, intervals: dict[str, tuple[float, float]]
) -> list[tuple[str, tuple[float, float]]]:
    """Intervals that let an unidentified share take its part of each drawn sum."""
    found = []
    for members, total in group.identified_sums.items():
        highest = min(sum(intervals[name][1] for name in members), 1)
        for name in members:
            least, most = group.ranges[name]
            found.append((name, (least, max(most, highest * most / max(total, most)))))
    return found
