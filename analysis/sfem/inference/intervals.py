"""Intervals that hold their level with few independent units.

A bootstrap of subjects tells how well the choices pin a share down, if subjects are independent.
What it leaves out is their correlation ρ within a unit. Leaving out one unit at a time shows ρ,
but with three units only roughly, so tail chances are averaged over the ρ that remain plausible.
That is Student's argument for t, with the further knowledge that ρ lies between 0 and 1.
docs/methods/sfem.md has the formulas and the simulation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.sfem.fitting.likelihood import Block, Points
from analysis.sfem.inference.clusters import Clusters, pattern_weights
from analysis.sfem.inference.profile import DROP
from analysis.sfem.models.model import TREMBLE
from analysis.sfem.results import GroupFit, JointFit, gamma_of

Interval = tuple[float, float]

_NORMAL = 1.959964
"""The 97.5% point of the normal distribution."""

_MOST_LEFT_OUT = 50
"""More units than this are left out in as many batches."""

_MOST_EXACT = 100
"""With more followers and more others than this, their number is taken to be normal."""

_GRID = (np.arange(40) + 0.5) / 40
_CORRELATIONS = _GRID**2
_LOG_PRIOR = 0.4 * np.log(_GRID) + np.log1p(-_CORRELATIONS)
"""Beta(0.7, 2) on that grid, which has a mean of 0.26."""

_FEW_FOLLOWERS = 3.0
"""A share with about so many followers takes half of the other shares' evidence on ρ."""


@dataclass(frozen=True)
class _Layout:
    """How the subjects who have the same shares are divided into units."""

    subjects: int
    pairs: float
    """The chance that two subjects, drawn with replacement, are different people of one unit."""
    freedom: float
    """The jackknife's degrees of freedom: one less than the units, or fewer if sizes differ."""
    refits: Points | None
    """The estimates with each unit left out; none if there is only one unit."""


def adjusted(
    joint: JointFit, by_subject: Sequence[GroupFit], clusters: Sequence[Clusters]
) -> list[dict[str, Interval]]:
    """Each group's 95% intervals, from its fit with the intervals of a bootstrap of subjects."""
    blocks = joint.maximum.problem.blocks
    layouts = {
        mixture: _layout(joint, clusters, mixture) for mixture in {b.mixture for b in blocks}
    }
    found = []
    for block, group in zip(blocks, by_subject, strict=True):
        layout = layouts[block.mixture]
        variances = _jackknife_variances(joint, block, list(layouts.values()))
        shares = _of_shares(group, layout, variances)
        found.append(group.intervals | shares | _of_other_estimates(group, layout, variances))
    return found


def _layout(joint: JointFit, clusters: Sequence[Clusters], mixture: int) -> _Layout:
    problem = joint.maximum.problem
    own = [n for n, block in enumerate(problem.blocks) if block.mixture == mixture]
    pattern = np.concatenate([problem.blocks[n].pattern for n in own])
    _, unit = np.unique(np.concatenate([clusters[n].codes for n in own]), return_inverse=True)
    sizes, batch = np.bincount(unit), unit % _MOST_LEFT_OUT
    batches, subjects = np.bincount(batch), len(unit)
    pairs = float(sizes @ (sizes - 1) / subjects**2)
    refits = None
    if len(batches) > 1 and pairs > 0:
        left_out = pattern_weights(batch, pattern, (len(batches), len(problem.weights)))
        refits = joint.maximum.refit(problem.weights - left_out)
    return _Layout(subjects, pairs, float(subjects**2 / (batches @ batches) - 1), refits)


def _jackknife_variances(
    joint: JointFit, block: Block, layouts: Sequence[_Layout]
) -> dict[str, float]:
    """Each estimate's variance, from leaving out one unit at a time."""
    found: dict[str, float] = {}
    for refits in (layout.refits for layout in layouts if layout.refits is not None):
        for named in joint.estimates(block, refits).values():
            for name, values in named.items():
                values = values[np.isfinite(values)]
                if len(values) > 1:
                    found[name] = found.get(name, 0) + (len(values) - 1) * float(values.var())
    return found


def _of_shares(
    group: GroupFit, layout: _Layout, variances: dict[str, float]
) -> dict[str, Interval]:
    """The intervals of shares and of families' sums."""
    estimates = {
        name: value
        for name, value in (group.shares | group.families).items()
        if name in group.intervals and np.ptp(group.intervals[name]) > 1e-9
    }
    evidence = {
        name: _evidence(value, group.standard_errors[name] ** 2, variances.get(name), layout)
        for name, value in estimates.items()
    }
    shares = [name for name in estimates if name in group.shares]
    information = sum(_information(estimates[name]) for name in shares)
    of_all_shares = sum(evidence[name] for name in shares) / max(information, 1)
    found = {}
    for name, value in estimates.items():
        borrowed = _FEW_FOLLOWERS / (_FEW_FOLLOWERS + layout.subjects * value * (1 - value))
        weights = _posterior(evidence[name] + borrowed * of_all_shares)
        low, high = group.intervals[name]
        least, most = group.ranges.get(name, (value, value))
        floor, ceiling = _possible(group, name)
        found[name] = (
            max(least - _margin(least, low, 0.975, weights, layout), floor),
            min(most + _margin(most, high, 0.025, weights, layout), ceiling),
        )
    return found


def _possible(group: GroupFit, name: str) -> Interval:
    """The least and the most that the fixed shares leave to a share or a family."""
    members = group.members.get(name, (name,))
    fixed = {one: share for one, share in group.shares.items() if one in group.fixed}
    inside = math.fsum(share for one, share in fixed.items() if one in members)
    return inside, 1 - (math.fsum(fixed.values()) - inside)


def _information(share: float) -> float:
    """How much a share says about ρ: all at ½, and nothing at 0 or 1."""
    return 4 * share * (1 - share)


def _evidence(
    share: float, by_subject: float, by_unit: float | None, layout: _Layout
) -> np.ndarray:
    """The log-likelihood of each ρ, from a share's variance by subjects and by units."""
    spread = share * (1 - share)
    if by_unit is None or spread < 1e-9:
        return np.zeros(len(_CORRELATIONS))
    from_classifying = max(by_subject - spread / layout.subjects, 0)
    relative = _relative_variances(layout)
    # The estimate's own p(1 − p) is too small, on average by the factor 1 − relative.
    expected = from_classifying + spread * relative / (1 - relative)
    return -0.5 * layout.freedom * _information(share) * (np.log(expected) + by_unit / expected)


def _relative_variances(layout: _Layout) -> np.ndarray:
    """For each ρ, the variance of a proportion p divided by p(1 − p)."""
    return 1 / layout.subjects + layout.pairs * _CORRELATIONS


def _posterior(evidence: np.ndarray) -> np.ndarray:
    """The weight of each ρ, given its log-likelihood."""
    weights = np.exp(_LOG_PRIOR + evidence - (_LOG_PRIOR + evidence).max())
    return weights / weights.sum()


def _margin(
    share: float, by_subject: float, tail: float, weights: np.ndarray, layout: _Layout
) -> float:
    """The distance from a share to one end of its interval.

    It has two sources, which add as squares: who happened to take part, and uncertainty about who
    follows which strategy. The second is what the limit `by_subject` has beyond a binomial one.
    """
    subjects = layout.subjects
    binomial = max(_NORMAL**2 * share * (1 - share) / subjects, (DROP / subjects) ** 2)
    from_classifying = max((share - by_subject) ** 2 - binomial, 0)
    from_sampling = (share - _limit(share, tail, weights, layout)) ** 2
    return max(math.sqrt(from_sampling + from_classifying), abs(share - by_subject))


def _limit(share: float, tail: float, weights: np.ndarray, layout: _Layout) -> float:
    """The true share under which a smaller one than `share` is seen with the chance `tail`."""
    from scipy.optimize import brentq

    if share > 0.5:
        return 1 - _limit(1 - share, 1 - tail, weights, layout)

    def excess(truth: float) -> float:
        return float(weights @ _chances_of_less(share, truth, layout)) - tail

    if excess(1e-9) <= 0:
        return 0.0
    return float(brentq(excess, 1e-9, 1 - 1e-9, xtol=1e-7))


def _chances_of_less(share: float, truth: float, layout: _Layout) -> np.ndarray:
    """For each ρ, the chance of fewer followers than `share` implies, with half that of as many.

    Their number is beta-binomial, with the variance that ρ gives it.
    """
    from scipy.special import betaln, ndtr

    subjects, followers = layout.subjects, share * layout.subjects
    if followers > _MOST_EXACT:
        return ndtr((share - truth) / np.sqrt(truth * (1 - truth) * _relative_variances(layout)))
    of_any_pair = np.maximum(layout.pairs * _CORRELATIONS * subjects / max(subjects - 1, 1), 1e-9)
    size = 1 / of_any_pair - 1
    a, b = truth * size, (1 - truth) * size
    counts = np.arange(int(followers) + 1)[:, None]
    steps = (subjects - counts) * (a + counts) / ((counts + 1) * (b + subjects - counts - 1))
    of_none = betaln(a, b + subjects) - betaln(a, b)
    chances = np.exp(np.vstack([of_none, np.log(steps)]).cumsum(axis=0))
    below, above = (chances.cumsum(axis=0) - chances / 2)[-2:]
    return np.asarray(below + (followers % 1) * (above - below))


def _of_other_estimates(
    group: GroupFit, layout: _Layout, variances: dict[str, float]
) -> dict[str, Interval]:
    """For trembles, chances and coefficients: the interval by subjects, stretched for ρ."""
    estimates = {TREMBLE: group.tremble} | group.parameters | group.coefficients
    found = {}
    for name in estimates.keys() & group.intervals.keys():
        value, ends = estimates[name], np.array(group.intervals[name])
        stretch = _stretch(group.standard_errors[name] ** 2, variances.get(name), layout)
        if name in group.coefficients:
            low, high = value + stretch * (ends - value)
        else:
            # On the scale arcsin √x, a rate's variance doesn't depend on its size.
            middle = math.asin(math.sqrt(value))
            angles = middle + stretch * (np.arcsin(np.sqrt(ends)) - middle)
            most = 1 - 1 / group.actions if TREMBLE in name else 1.0
            low, high = np.minimum(np.sin(angles.clip(0, math.pi / 2)) ** 2, most)
        found[name] = (float(low), float(high))
    if TREMBLE in found:
        low, high = found[TREMBLE]
        gammas = gamma_of(np.array([low, high]), group.actions)
        found |= {"sigma": (1 - high, 1 - low), "gamma": (float(gammas[0]), float(gammas[1]))}
    return found


def _stretch(by_subject: float, by_unit: float | None, layout: _Layout) -> float:
    """How many times wider an interval must be, given the variances by subjects and by units."""
    from scipy.special import ndtr

    effects = layout.subjects * _relative_variances(layout)
    evidence = np.zeros(len(effects))
    if by_unit is not None and 0 < by_subject < math.inf:
        evidence = -0.5 * layout.freedom * (np.log(effects) + by_unit / (by_subject * effects))
    stretches = np.sqrt(np.geomspace(effects[-1], 1, 64))
    tails = _posterior(evidence) @ (2 * ndtr(-_NORMAL * stretches / np.sqrt(effects[:, None])))
    return float(np.interp(0.05, tails, stretches))
