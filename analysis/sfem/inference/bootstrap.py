"""The bootstrap: draw clusters, then subjects within each, and refit everything."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from analysis.sfem.fitting.likelihood import Block, Points, joined
from analysis.sfem.inference.clusters import Clusters, batches, pattern_weights, resample
from analysis.sfem.inference.intervals import Interval, adjusted
from analysis.sfem.inference.profile import DROP, reach
from analysis.sfem.models.model import TREMBLE
from analysis.sfem.printing import on_units
from analysis.sfem.results import GroupFit, JointFit, gamma_of
from pd_game.errors import warn
from pd_game.seeds import derive_seed

FEW_UNITS = 10

_NORMAL = 1.96


def bootstrap(
    joints: Sequence[JointFit],
    groups: Sequence[GroupFit],
    clusters: Sequence[Clusters],
    method: str,
    draws: int,
    seed: int,
    progress: Callable[[float, float], None] | None,
) -> tuple[GroupFit, ...]:
    """The groups with standard errors and intervals. The method changes only the intervals.

    A group gets no intervals if its independent units are unknown, or if it has only one.
    """
    _warn_of_few(groups, clusters, method)
    done: list[GroupFit] = []
    for joint in joints:
        own = slice(len(done), len(done) + len(joint.maximum.problem.blocks))
        generator = np.random.default_rng(derive_seed(seed, "bootstrap", groups[own][0].group))

        def advance(part: float, own: slice = own) -> None:
            if progress:
                progress(own.start + part * (own.stop - own.start), len(groups))

        done += _of_joint_fit(joint, groups[own], clusters[own], method, draws, generator, advance)
    return tuple(
        group
        if own.units.are_known and own.units.count > 1
        else replace(group, intervals={}, upper_bounds={})
        for group, own in zip(done, clusters, strict=True)
    )


def _of_joint_fit(
    joint: JointFit,
    groups: Sequence[GroupFit],
    clusters: Sequence[Clusters],
    method: str,
    draws: int,
    generator: np.random.Generator,
    advance: Callable[[float], None],
) -> list[GroupFit]:
    """`bootstrap` for groups that were estimated together. `advance` gets the part that is done."""
    blocks = joint.maximum.problem.blocks
    edges = [
        _shares_at_edges(joint, block, group) | _chances_at_edges(joint, block, group)
        for block, group in zip(blocks, groups, strict=True)
    ]
    # The standard errors come from drawing units and then subjects. Adjusted intervals start from
    # a second bootstrap of subjects alone, unless each subject is a unit anyway.
    ways = [[drawn.units.codes for drawn in clusters]]
    if method == "adjusted" and any(drawn.units.count < len(drawn.codes) for drawn in clusters):
        ways.append([np.arange(len(drawn.codes)) for drawn in clusters])
    fits = []
    for number, codes in enumerate(ways):
        found = []
        for size in batches(draws, int(joint.maximum.problem.weights.sum())):
            found.append(_refit_draws(joint, codes, size, generator))
            advance((number + sum(map(len, found)) / draws) / len(ways))
        points = joined(found)
        if failed := int((~points.converged).sum()):
            warn(f"{failed:,} of the bootstrap's refits didn't converge. They count as they stood.")
        fits.append(
            [
                _with_errors(joint, block, group, own_edges, points)
                for block, group, own_edges in zip(blocks, groups, edges, strict=True)
            ]
        )
    in_stages, by_subject = fits[0], fits[-1]
    if method == "adjusted":
        in_stages = list(map(_with_intervals, in_stages, adjusted(joint, by_subject, clusters)))
    return [
        replace(group, units=str(drawn.units))
        for group, drawn in zip(in_stages, clusters, strict=True)
    ]


def _with_intervals(group: GroupFit, intervals: dict[str, Interval]) -> GroupFit:
    intervals = group.intervals | intervals
    bounds = {name: intervals[name][1] for name in group.upper_bounds}
    return replace(group, intervals=intervals, upper_bounds=bounds)


def _warn_of_few(groups: Sequence[GroupFit], clusters: Sequence[Clusters], method: str) -> None:
    def having(least: int, most: int) -> str:
        pairs = zip(groups, (drawn.units for drawn in clusters), strict=True)
        some = [(g.group, str(u)) for g, u in pairs if least <= u.count <= most]
        return on_units(some, len(groups))

    if single := having(1, 1):
        warn(f"Too few independent units for intervals: {single}. At least 2 are needed.")
    if few := having(2, FEW_UNITS - 1):
        advice = {
            "adjusted": "Report the 95% intervals, as ±2 standard errors would be too narrow.",
            "classic": "The intervals may be too narrow.",
        }
        warn(f"Few independent units: {few}. {advice[method]}")


def _refit_draws(
    joint: JointFit, clusters: Sequence[np.ndarray], draws: int, generator: np.random.Generator
) -> Points:
    """The estimates of some draws. `clusters` has each subject's cluster, for each group."""
    problem = joint.maximum.problem
    weights = np.zeros((draws, len(problem.weights)))
    for block, codes in zip(problem.blocks, clusters, strict=True):
        draw, subject = resample(codes, draws, generator)
        weights += pattern_weights(draw, block.pattern[subject], (draws, weights.shape[1]))
    return joint.maximum.refit(weights)


def _with_errors(
    joint: JointFit, block: Block, group: GroupFit, edges: dict[str, Interval], points: Points
) -> GroupFit:
    """The group with standard errors and percentile intervals from the draws in `points`.

    Draws understate the spread of an estimate at 0 or 1, and of an unidentified share. Their
    intervals are widened to `edges` and to `_on_ridges`, and their errors raised to match.
    """
    errors, intervals = {}, {}
    for kind, named in joint.estimates(block, points).items():
        for name, values in named.items():
            values = values[~np.isnan(values)]
            given = name in (*group.fixed, *group.dropped) or np.isnan(group.estimates[kind][name])
            if len(values) > 1 and not given:
                low, high = np.quantile(values, [0.025, 0.975], method="inverted_cdf")
                errors[name] = float(values.std(ddof=1)) if np.isfinite(values).all() else np.inf
                intervals[name] = (float(low), float(high))
    for name, (least, most) in [*edges.items(), *_on_ridges(group, intervals)]:
        if name in intervals:
            low, high = intervals[name]
            low, high = min(low, least), max(high, most)
            intervals[name] = (low, high)
            # An interval at an edge reaches out to one side only.
            implied = (high - low) / (_NORMAL if name in edges else 2 * _NORMAL)
            errors[name] = max(errors[name], implied)
    zero = [name for name in edges if (group.shares | group.families).get(name) == 0]
    bounds = {name: edges[name][1] for name in zero if name in intervals}
    return replace(group, standard_errors=errors, intervals=intervals, upper_bounds=bounds)


def _shares_at_edges(joint: JointFit, block: Block, group: GroupFit) -> dict[str, Interval]:
    """The likelihood intervals of shares and families that have nobody, or everybody."""
    shares = np.array(list(group.shares.values()))
    free = np.isnan(joint.maximum.problem.held[block.mixture])
    if free.sum() < 2 or not shares[free].any():
        return {}
    edge = np.flatnonzero(free & ((shares == 0) | (np.count_nonzero(shares[free]) == 1)))
    alone = np.where(np.eye(len(shares), dtype=bool), 1.0, np.nan)
    moves = reach(joint.maximum, block.mixture, alone[edge], shares[edge] > 0)
    found = {}
    for number, move in zip(edge, moves, strict=True):
        name, share = joint.model.names[number], float(shares[number])
        found[name] = (float(max(share - move, 0)), share) if share else (0.0, float(move))
    bounds = np.zeros(len(shares))
    bounds[edge] = moves * (shares[edge] == 0)
    return found | _families_at_edges(joint, block, group, bounds)


def _families_at_edges(
    joint: JointFit, block: Block, group: GroupFit, bounds: np.ndarray
) -> dict[str, Interval]:
    """The likelihood intervals of families that have nobody, or everybody.

    `bounds` are those of the shares of zero. Their sum is far too wide, as each uses up all the
    log-likelihood that may be lost. A sum reaches as far as one member alone does, or all together
    in proportion to their bounds.
    """
    empty = {}  # The bounds of the strategies that have nobody: the members, or all the others.
    for family, total in group.families.items():
        if total == 0 or total > 1 - 1e-9:
            inside = np.isin(joint.model.names, group.members[family])
            empty[family] = np.where(inside == (total == 0), bounds, 0)
    moves = {family: float(own.max()) for family, own in empty.items()}
    if several := [family for family, own in empty.items() if np.count_nonzero(own) > 1]:
        mixes = np.array([np.where(own := empty[f], own / own.sum(), np.nan) for f in several])
        together = reach(joint.maximum, block.mixture, mixes, np.zeros(len(several), bool))
        moves |= {f: max(moves[f], float(x)) for f, x in zip(several, together, strict=True)}
    return {
        family: (1 - move, 1.0) if group.families[family] else (0.0, move)
        for family, move in moves.items()
    }


def _chances_at_edges(joint: JointFit, block: Block, group: GroupFit) -> dict[str, Interval]:
    """The binomial likelihood intervals of chances of 0 and 1, on the choices that they govern."""
    values = group.parameters | {TREMBLE: group.tremble}
    exposure = joint.maximum.point.exposure[0, block.parameters]
    choices = {p.name: n for p, n in zip(joint.model.parameters, exposure, strict=True)}
    choices[TREMBLE] = exposure[[p.is_tremble for p in joint.model.parameters]].sum()
    found = {}
    for name, value in values.items():
        if value in (0, 1) and choices[name] > 0:
            move = -math.expm1(-DROP / choices[name])
            most = joint.model.most_tremble if TREMBLE in name else 1.0
            found[name] = (1 - move, 1.0) if value else (0.0, min(move, most))
    if TREMBLE in found:
        most = found[TREMBLE][1]
        found |= {
            "sigma": (1 - most, 1.0),
            "gamma": (0.0, float(gamma_of(np.array(most), group.actions))),
        }
    return found


def _on_ridges(group: GroupFit, intervals: dict[str, Interval]) -> list[tuple[str, Interval]]:
    """The interval that each unidentified share must at least have.

    It is the share's range, with the upper end raised in step with that of the identified sum.
    """
    found = []
    for members, total in group.identified_sums.items():
        highest = min(sum(intervals[name][1] for name in members), 1)
        for name in members:
            least, most = group.ranges[name]
            found.append((name, (least, max(most, highest * most / max(total, most)))))
    return found
