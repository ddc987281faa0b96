"""The bootstrap: draw clusters, then subjects within each, and refit everything."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from analysis.sfem.likelihood import Block, Points, joined
from analysis.sfem.printing import some_of
from analysis.sfem.profile import reach
from analysis.sfem.results import GroupFit, Part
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
    named = [
        (f"{g.group} ({c.units})", c.units.count) for g, c in zip(groups, clusters, strict=True)
    ]
    if single := [label for label, count in named if count == 1]:
        warn(
            f"Too few independent units in {some_of(single)}: with one, only its subjects can be "
            "redrawn, and the errors leave out whatever they have in common."
        )
    if few := [label for label, count in named if 1 < count < FEW_UNITS]:
        warn(f"Few independent units in {some_of(few)}: the intervals may be too narrow.")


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
    edges = _at_edges(part, block, group)
    for name, (least, most) in [*edges.items(), *_on_ridges(group, intervals)]:
        if name in intervals:
            low, high = intervals[name]
            intervals[name] = low, high = min(low, least), max(high, most)
            implied = (high - low) / (_NORMAL if name in edges else 2 * _NORMAL)
            errors[name] = max(errors[name], implied)
    zero = [name for name in edges if (group.shares | group.families)[name] == 0]
    bounds = {name: edges[name][1] for name in zero if name in intervals}
    return replace(group, standard_errors=errors, intervals=intervals, upper_bounds=bounds)


def _at_edges(part: Part, block: Block, group: GroupFit) -> dict[str, tuple[float, float]]:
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
