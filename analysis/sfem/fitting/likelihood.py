"""The likelihood, in log space and for many points at once.

Subject i follows strategy l with chance φ_l, and then makes their choices with chance
f_il = Π_p θ_p^a_ilp (1 − θ_p)^b_ilp, where θ_p is a tremble or a mixed state's chance of C and a
and b are counts. The log-likelihood is Σ_i w_i ln Σ_l φ_l f_il. A bootstrap draw is only other
weights w, so each array here has an axis of points, and numpy's overhead is paid once for all.

The arrays' shapes, here and in the modules that build on this one, use these words:

- A point is one value of all parameters, such as one start of a search or one bootstrap draw.
- A chance, or parameter, is one θ. Its event is an error if it is a tremble, and else a C.
- A slot is a parameter's place among those that one strategy uses. In the plain model each
  strategy has one slot, which holds the common tremble.
- A pattern stands for all subjects of a group who have the same counts. Its weight is their number.
- A mixture is one vector of shares φ. Each group has its own, unless shares are pooled.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from typing import Self

import numpy as np

from analysis.sfem.models.counts import Counts
from analysis.sfem.models.model import Model

FLOOR = 1e-13
"""No chance comes nearer to 0 or 1, so that its logarithm is finite."""

_LEAST_EXPONENT = -150.0
"""Smaller likelihood ratios count for nothing, and their squares would be slow subnormals."""


@dataclass(frozen=True)
class Block:
    """One group's data. Subjects with the same counts share a pattern."""

    events: np.ndarray
    """(strategies, 2 * slots, patterns) The counts a and b of each slot."""
    known: np.ndarray | None
    """(strategies, 1, patterns) The log-likelihood of the choices in states with a given chance."""
    covariates: np.ndarray | None
    """(patterns, covariates)"""
    pattern: np.ndarray
    """(subjects,) Each subject's pattern, counted through all blocks of the problem."""
    patterns: slice
    """Where this group's patterns lie among the problem's."""
    parameters: np.ndarray
    """The number in the problem of each of the model's parameters. Groups share a pooled one."""
    cells: np.ndarray
    """(strategies, 2 * slots) The place of each count's chance in θ_0, 1 − θ_0, θ_1, ..."""
    mixture: int
    """Which of the problem's vectors of shares is this group's."""


@dataclass(frozen=True)
class Problem:
    """Groups that are estimated together."""

    blocks: tuple[Block, ...]
    weights: np.ndarray
    """(patterns,) How many subjects have each pattern."""
    held: np.ndarray
    """(mixtures, strategies) The given shares; NaN for the others."""
    least: np.ndarray
    most: np.ndarray
    """(parameters,) The bounds of θ, which are equal where it is given."""

    @property
    def free(self) -> np.ndarray:
        """Whether each chance is estimated, rather than given."""
        return self.least < self.most

    @property
    def terms(self) -> int:
        """The number of covariates with the constant; 0 without covariates."""
        covariates = self.blocks[0].covariates
        return 0 if covariates is None else int(covariates.shape[1])

    def without_covariates(self) -> Self:
        return replace(self, blocks=tuple(replace(b, covariates=None) for b in self.blocks))


@dataclass(frozen=True)
class Points:
    """Values of all parameters. The first axis of each array counts the points."""

    shares: np.ndarray
    """(points, mixtures, strategies)"""
    chances: np.ndarray
    """(points, parameters)"""
    exposure: np.ndarray
    """(points, parameters) How many choices each is expected to have governed."""
    coefficients: np.ndarray
    """(points, mixtures, strategies, covariates), with the constant; empty without covariates."""
    log_likelihood: np.ndarray
    gap: np.ndarray
    """A bound on what other shares could still gain at these chances."""
    converged: np.ndarray

    def __getitem__(self, points: slice | np.ndarray | list[int]) -> Self:
        return type(self)(*(getattr(self, f.name)[points] for f in fields(self)))

    def __len__(self) -> int:
        return len(self.shares)

    def best(self) -> Self:
        return self[[int(np.argmax(self.log_likelihood))]]


def starting_at(shares: np.ndarray, chances: np.ndarray) -> Points:
    """Points with these values, whose likelihood isn't known yet."""
    unknown = np.full(len(shares), np.inf)
    coefficients = np.empty((*shares.shape, 0))
    exposure, converged = np.zeros(chances.shape), np.zeros(len(shares), bool)
    return Points(shares, chances, exposure, coefficients, -unknown, unknown, converged)


def joined(parts: Sequence[Points]) -> Points:
    """Several batches of points as one."""
    return Points(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(Points)))


def make_problem(
    model: Model,
    counts: Sequence[Counts],
    covariates: Sequence[np.ndarray] | None = None,
    pooled: Collection[str] = (),
) -> Problem:
    """The problem of groups that have in common the `pooled` parameters, or "shares"."""
    numbers: dict[tuple[int, int], int] = {}
    blocks: list[Block] = []
    for group, data in enumerate(counts):
        # A pooled parameter has the same key, and so the same number, in every group.
        keys = [(n, -1 if p.name in pooled else group) for n, p in enumerate(model.parameters)]
        parameters = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        traits = covariates[group] if covariates else None
        mixture = 0 if "shares" in pooled else group
        blocks.append(_block(model, data, traits, parameters, mixture, blocks))
    kinds = [model.parameters[n] for n, _ in numbers]
    # With no parameter at all, one that is given and governs nothing keeps the arrays whole.
    least = [model.fixed.get(p.name, 0) for p in kinds] or [0.5]
    most = [model.fixed.get(p.name, model.most_tremble if p.is_tremble else 1) for p in kinds] or [
        0.5
    ]
    held = [model.fixed.get(name, np.nan) for name in model.names]
    return Problem(
        blocks=tuple(blocks),
        weights=_weights(blocks),
        held=np.tile(held, (blocks[-1].mixture + 1, 1)),
        least=np.clip(least, FLOOR, 1 - FLOOR),
        most=np.clip(most, FLOOR, 1 - FLOOR),
    )


def with_counts(model: Model, problem: Problem, counts: Sequence[Counts]) -> Problem:
    """The same problem, had its subjects made other choices."""
    blocks: list[Block] = []
    for old, data in zip(problem.blocks, counts, strict=True):
        own = old.pattern - old.patterns.start
        traits = None if old.covariates is None else old.covariates[own]
        blocks.append(_block(model, data, traits, old.parameters, old.mixture, blocks))
    return replace(problem, blocks=tuple(blocks), weights=_weights(blocks))


def _weights(blocks: Sequence[Block]) -> np.ndarray:
    return np.bincount(np.concatenate([block.pattern for block in blocks])).astype(float)


def _block(
    model: Model,
    counts: Counts,
    covariates: np.ndarray | None,
    parameters: np.ndarray,
    mixture: int,
    earlier: Sequence[Block],
) -> Block:
    """One group's block, whose patterns are numbered on from the `earlier` blocks'."""
    start = earlier[-1].patterns.stop if earlier else 0
    parts = [part for part in (counts.events, counts.known, covariates) if part is not None]
    # Each subject's data as one string of bytes, so that equal subjects can be merged.
    rows = np.hstack([np.ascontiguousarray(p.reshape(len(p), -1)).view(np.uint8) for p in parts])
    strings = rows.view(f"V{rows.shape[1]}").ravel()
    _, first, pattern = np.unique(strings, return_index=True, return_inverse=True)
    distinct = counts[first]
    strategies = len(model.strategies)
    slots = np.append(parameters, 0)[model.automata.slots]
    events = distinct.events.reshape(len(first), strategies, -1).transpose(1, 2, 0)
    return Block(
        events=np.ascontiguousarray(events, float),
        known=None if distinct.known is None else distinct.known.T[:, None, :].copy(),
        covariates=None if covariates is None else covariates[first],
        pattern=pattern + start,
        patterns=slice(start, start + len(first)),
        parameters=parameters,
        cells=(2 * slots[:, :, None] + [0, 1]).reshape(strategies, -1),
        mixture=mixture,
    )


def posterior(
    block: Block, chances: np.ndarray, log_shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each pattern's posterior (strategies, points, patterns) and log-likelihood.

    The posterior is the chance that a subject follows a strategy, given their choices.
    `log_shares` is (strategies, points, 1), or has the posterior's shape under covariates.
    """
    logs = np.stack([np.log(chances), np.log1p(-chances)], axis=2).reshape(len(chances), -1)
    joint = np.ascontiguousarray(logs[:, block.cells].transpose(1, 0, 2)) @ block.events
    joint += log_shares
    if block.known is not None:
        joint += block.known
    # `joint` is now ln(φ f). Its largest value is taken out, so that exp doesn't underflow.
    top = joint.max(axis=0)
    joint -= top
    np.exp(np.maximum(joint, _LEAST_EXPONENT, out=joint), out=joint)
    total = joint.sum(axis=0)
    joint *= 1 / total
    return joint, top + np.log(total)


def expected_events(block: Block, weighted: np.ndarray, parameters: int) -> np.ndarray:
    """How often each parameter's event is expected to have come about, and how often not.

    `weighted` is the posterior times the patterns' weights. The result is (points, parameters, 2).
    """
    by_cell = (weighted @ block.events.transpose(0, 2, 1)).transpose(1, 0, 2)
    points = len(by_cell)
    place = block.cells + 2 * parameters * np.arange(points)[:, None, None]
    sums = np.bincount(place.ravel(), by_cell.ravel(), 2 * parameters * points)
    return sums.reshape(points, parameters, 2)


def log_of(shares: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore"):
        return np.log(shares)


def logit(chance: np.ndarray) -> np.ndarray:
    return np.log(chance) - np.log1p(-chance)


def log_shares_at(block: Block, points: Points) -> np.ndarray:
    """The group's log shares, in the shape that `posterior` takes."""
    if block.covariates is None:
        return log_of(points.shares[:, block.mixture].T[:, :, None])
    return log_softmax(
        points.coefficients[:, block.mixture].transpose(1, 0, 2) @ block.covariates.T
    )


def log_softmax(index: np.ndarray) -> np.ndarray:
    index = index - index.max(axis=0)
    return index - np.log(np.exp(index).sum(axis=0))


def posterior_at(block: Block, point: Points) -> tuple[np.ndarray, np.ndarray]:
    """Each subject's posterior (subjects, strategies) and log-likelihood at one point."""
    belief, logs = posterior(block, point.chances, log_shares_at(block, point))
    pattern = block.pattern - block.patterns.start
    return belief[:, 0].T[pattern], logs[0, pattern]
