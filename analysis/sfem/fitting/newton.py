"""Climbing to a maximum from many points at once.

Each round moves the shares by a Newton step with a logarithmic barrier, and the chances by an EM
step. The barrier shrinks with the gap. It keeps each share above zero, so that any can come back,
and the step crosses the flat ridges on which EM crawls.
"""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from analysis.sfem.fitting.leaps import FIRST_ROUND, Leaps
from analysis.sfem.fitting.likelihood import (
    Points,
    Problem,
    expected_events,
    joined,
    log_of,
    posterior,
    starting_at,
)

MOST_ROUNDS = 2000

_BARRIER = 0.01
"""The barrier's weight: the part of the gap that a step aims to leave."""

_SMALL = 9_000
"""With fewer cells than this, BLAS keeps to one thread by itself."""

_REACH = 0.99
"""How much of the way to zero a share may go in one step."""

_CELLS = 250_000
"""Points times strategies times patterns in one batch: about what a core's cache holds."""


@dataclass(frozen=True)
class Slopes:
    """The log-likelihood and its derivatives, by relative changes of the shares."""

    log_likelihood: np.ndarray
    followers: np.ndarray
    """(points, mixtures, strategies) The sum of the posteriors, which is the gradient."""
    curvature: np.ndarray
    """(points, mixtures, strategies, strategies)"""
    events: np.ndarray
    """(points, parameters, 2)"""


def climb(
    problem: Problem,
    start: Points,
    tolerance: float,
    *,
    weights: np.ndarray | None = None,
    held: np.ndarray | None = None,
    rival: float | None = None,
    patience: float = np.inf,
) -> Points:
    """The maximum above each start, to within `tolerance`.

    `weights` (points, patterns) and `held` (points, mixtures, strategies) replace the problem's.
    With a `rival` log-likelihood the chances stay as they are, and a point stops as soon as it is
    sure to stay well below the rival. With `patience` it gives up after so many rounds.
    """
    shape = (len(start), len(problem.weights))
    weights = np.broadcast_to(problem.weights if weights is None else weights, shape)
    held = np.broadcast_to(problem.held if held is None else held, start.shares.shape)
    mixtures, strategies = problem.held.shape
    size = max(1, _CELLS // (strategies * max(len(problem.weights), mixtures * strategies)))
    batches = [slice(first, first + size) for first in range(0, len(start), size)]
    rounds = int(min(patience, MOST_ROUNDS))
    with _one_thread(len(start) * strategies * max(len(problem.weights), strategies)):
        found = [
            _climb(problem, start[b], weights[b], held[b], tolerance, rival, rounds)
            for b in batches
        ]
    return joined(found)


def _one_thread(cells: int) -> AbstractContextManager[Any]:
    """A context in which BLAS uses one thread, unless the problem is too small to matter.

    On thin matrices BLAS's threads gain nothing, and on a busy machine they only wait.
    """
    return nullcontext() if cells < _SMALL else _thread_pools().limit(limits=1, user_api="blas")


@cache
def _thread_pools() -> Any:
    """The controller of BLAS's threads.

    Finding the loaded libraries takes as long as a small fit, so it is done when needed.
    """
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _climb(
    problem: Problem,
    start: Points,
    weights: np.ndarray,
    held: np.ndarray,
    tolerance: float,
    rival: float | None,
    most_rounds: int,
) -> Points:
    """`climb` for one batch. `live` numbers the points that haven't converged yet."""
    given = np.nan_to_num(held)
    mass = 1 - given.sum(axis=2, keepdims=True)  # What the given shares leave to the free ones.
    free = np.isnan(held) & (mass > 1e-12)
    shares = rescaled(start.shares + 0.02 / held.shape[2], free, mass, given)
    chances = np.clip(start.chances, problem.least, problem.most)
    found = starting_at(shares.copy(), chances.copy())
    live = np.arange(len(start))
    last_gain = np.full(len(start), np.inf)
    leaps = Leaps(shares, chances)
    for rounds in range(most_rounds):
        slopes = slopes_at(problem, weights[live], shares, chances)
        gradient, gaps = simplex_gradient(slopes.followers, shares, free[live])
        gap = gaps.sum(axis=1)
        found.shares[live], found.chances[live] = shares, chances
        found.log_likelihood[live], found.gap[live] = slopes.log_likelihood, gap
        found.exposure[live] = slopes.events.sum(axis=2)
        if rival is None:
            chances, gain = _em_step(problem, slopes.events, chances)
            # EM's gains shrink by a steady ratio, which tells how much is still to come.
            # Leaps upset the ratio, so from the first of them on it is taken to be the slowest.
            slowing = (1 - np.sqrt(gain / last_gain)) * (rounds <= FIRST_ROUND)
            ahead, last_gain = gain / np.clip(slowing, 0.03, 1) ** 2, gain + 1e-300
            done = gap + ahead <= tolerance
            done &= slopes.log_likelihood >= leaps.to_beat[live] - tolerance
        else:
            gain = np.zeros(len(live))
            done = gap <= np.maximum(tolerance, 0.1 * (rival - slopes.log_likelihood))
        found.converged[live] = done
        if done.all():
            break
        go = ~done  # Only these points take another step.
        live, chances, last_gain = live[go], chances[go], last_gain[go]
        slack = np.maximum(gaps + gain[:, None], 0.1 * tolerance / gaps.shape[1])[go]
        step = _newton_step(slopes, go, gradient[go], free[live], shares[go], slack)
        shares = shares[go] * (1 + step)
        if rival is None:
            left = np.where(ahead > tolerance / 2, gain, 0)[go]
            shares, chances = leaps.after(
                rounds, live, shares, chances, slopes.log_likelihood[go], left
            )
            chances = np.clip(chances, problem.least, problem.most)
        shares = rescaled(shares, free[live], mass[live], given[live])
    return found


def rescaled(
    shares: np.ndarray, free: np.ndarray, mass: np.ndarray, given: np.ndarray
) -> np.ndarray:
    """The `free` shares scaled to sum to `mass`, beside the `given` ones."""
    own = shares * free
    return given + own * (mass / np.maximum(own.sum(axis=2, keepdims=True), 1e-300))


def slopes_at(
    problem: Problem, weights: np.ndarray, shares: np.ndarray, chances: np.ndarray
) -> Slopes:
    """The log-likelihood and its derivatives at each point, summed over the problem's groups."""
    total, followers = np.zeros(len(shares)), np.zeros(shares.shape)
    curvature = np.zeros((*shares.shape, shares.shape[2]))
    events = np.zeros((*chances.shape, 2))
    for block in problem.blocks:
        weight = weights[:, block.patterns]
        belief, logs = posterior(block, chances, log_of(shares[:, block.mixture].T[:, :, None]))
        weighted = belief * weight
        total += np.vecdot(logs, weight)
        followers[:, block.mixture] += np.vecdot(belief, weight).T
        curvature[:, block.mixture] += weighted.transpose(1, 0, 2) @ belief.transpose(1, 2, 0)
        events += expected_events(block, weighted, chances.shape[1])
    return Slopes(total, followers, curvature, events)


def simplex_gradient(
    followers: np.ndarray, shares: np.ndarray, free: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The gradient along the simplex, and the bound that concavity puts on each mixture's gap."""
    own, followers = shares * free, followers * free
    mass = own.sum(axis=2, keepdims=True)
    gradient = followers - own * (followers.sum(axis=2, keepdims=True) / np.maximum(mass, 1e-300))
    steepest = (gradient / np.maximum(own, 1e-300)).max(axis=2)
    return gradient, np.maximum(steepest, 0) * mass[:, :, 0]


def _em_step(
    problem: Problem, events: np.ndarray, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The new chances, and the log-likelihood that they are sure to gain."""
    hits, misses = events[:, :, 0], events[:, :, 1]
    new = np.divide(hits, hits + misses, out=chances.copy(), where=hits + misses > 1e-30)
    new = np.clip(new, problem.least, problem.most)
    gain = hits * np.log(new / chances) + misses * (np.log1p(-new) - np.log1p(-chances))
    return new, np.maximum(gain.sum(axis=1), 0)


def _newton_step(
    slopes: Slopes,
    go: np.ndarray,
    gradient: np.ndarray,
    free: np.ndarray,
    shares: np.ndarray,
    slack: np.ndarray,
) -> np.ndarray:
    """The relative change of each share. `slack` is what is left to gain, and sets the barrier."""
    strategies = shares.shape[2]
    subjects = slopes.followers[go].sum(axis=2) + 1e-9
    barrier = (_BARRIER * np.minimum(slack, subjects) / strategies)[:, :, None]
    matrix = slopes.curvature[go]
    if not free.all():
        matrix *= free[:, :, :, None] & free[:, :, None, :]
    diagonal = np.einsum("...ii->...i", matrix)
    diagonal += np.maximum(-gradient, barrier) + 1e-14 * diagonal
    # A Lagrange multiplier takes out of the step whatever would change the sum of the shares.
    own = shares * free
    solved = np.linalg.solve(matrix, np.stack([(gradient + barrier) * free, own], axis=3))
    ascent, outward = solved[..., 0], solved[..., 1]
    multiplier = np.vecdot(own, ascent) / np.maximum(np.vecdot(own, outward), 1e-300)
    step = ascent - multiplier[:, :, None] * outward
    largest_fall = -step.min(axis=2, keepdims=True)
    return step * (_REACH / np.maximum(largest_fall, _REACH))
