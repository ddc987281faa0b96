"""Shares that the data can't identify: those that can move at no cost in likelihood.

Equal error counts are only the plainest case. Any direction in which the likelihood has neither
slope nor curvature counts, as far as the shares stay positive along it.
"""

from dataclasses import dataclass

import numpy as np

from analysis.sfem.fitting.maximum import Maximum
from analysis.sfem.fitting.newton import simplex_gradient, slopes_at

_FLAT = 0.05
"""A slope or curvature below this is none: moving a share by 0.02 costs under 0.001."""
_LOSS = 1e-4
"""The log-likelihood that may be lost to the slope, and to the curvature in each direction."""
_NARROW = 0.002
"""A share that can move by less than this counts as identified."""
_SAME_LIKELIHOOD = 1e-6


@dataclass(frozen=True)
class Ridge:
    """Strategies of which only the sum is identified, and each one's range."""

    members: np.ndarray
    least: np.ndarray
    most: np.ndarray


def ridges(maximum: Maximum) -> list[list[Ridge]]:
    """The ridges of each of the problem's vectors of shares."""
    maximum = maximum.plain or maximum
    problem, point, visited = maximum.problem, maximum.point, maximum.visited
    slopes = slopes_at(problem, problem.weights[None], point.shares, point.chances)
    free = np.isnan(problem.held) & (point.shares[0] > 0)
    gradient, _ = simplex_gradient(slopes.followers, point.shares, free[None])
    equals = visited.shares[visited.log_likelihood > point.log_likelihood[0] - _SAME_LIKELIHOOD]
    found = []
    for mixture, shares in enumerate(point.shares[0]):
        near = np.flatnonzero(free[mixture] & (gradient[0, mixture] > -_FLAT * shares))
        own = shares[near]
        curvature = slopes.curvature[0, mixture][np.ix_(near, near)] / np.outer(own, own)
        flat = _flat_ridges(near, own, gradient[0, mixture, near] / own, curvature)
        found.append(_with_equals(flat, np.vstack([shares, equals[:, mixture]])))
    return found


def _flat_ridges(
    strategies: np.ndarray, shares: np.ndarray, slope: np.ndarray, curvature: np.ndarray
) -> list[Ridge]:
    """The sets of `strategies` whose shares can be traded without bending the likelihood."""
    if len(shares) < 2:
        return []
    centring = np.eye(len(shares)) - 1 / len(shares)
    bends, directions = np.linalg.eigh(centring @ curvature @ centring + 1)
    flat = directions[:, bends < _FLAT]
    found = []
    for members in _linked(np.abs(flat @ flat.T) > 0.01):
        part = curvature[np.ix_(members, members)]
        least, most = _ranges(shares[members], slope[members], part)
        wide = most - least > _NARROW
        if wide.sum() > 1:
            found.append(Ridge(strategies[members][wide], least[wide], most[wide]))
    return found


def _linked(links: np.ndarray) -> list[np.ndarray]:
    """The sets of two or more that chains of links join."""
    for _ in range(len(links).bit_length()):
        links = links | (links @ links)
    return [np.flatnonzero(row) for row in np.unique(links, axis=0)[::-1] if row.sum() > 1]


def _ranges(
    shares: np.ndarray, slope: np.ndarray, curvature: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How low and how high each share can go while their sum and the likelihood stay."""
    total, size = shares.sum(), len(shares)
    moves = total * np.eye(size) - shares
    losses = np.vecdot(moves @ curvature, moves) / 2 - moves @ slope
    if total < _NARROW or losses.max() < _LOSS:
        return np.zeros(size), np.full(size, total)
    from scipy.optimize import linprog

    centring = np.eye(size) - 1 / size
    bends, directions = np.linalg.eigh(centring @ curvature @ centring)
    # A flat direction may cost _LOSS. In the others the shares stay, but for rounding.
    room = np.where(bends < _FLAT, np.sqrt(2 * _LOSS / np.maximum(bends, _LOSS)), 1e-5)
    rows = np.vstack([directions.T, -directions.T, -slope])
    limits = np.concatenate([room, room, [_LOSS]])
    bounds = [(-share, None) for share in shares]
    reach = [
        linprog(aim, rows, limits, np.ones((1, size)), [0], bounds).fun
        for aim in (*np.eye(size), *-np.eye(size))
    ]
    return np.maximum(shares + reach[:size], 0), np.minimum(shares - reach[size:], total)


def _with_equals(found: list[Ridge], equals: np.ndarray) -> list[Ridge]:
    """The ridges, with one more for the shares that differ between equally good maxima.

    `equals` has the shares at each of those maxima, whose chances may differ.
    """
    least, most = equals.min(axis=0), equals.max(axis=0)
    moving = most - least > 5 * _NARROW
    apart = [r for r in found if np.ptp(equals[:, r.members].sum(axis=1)) <= 5 * _NARROW]
    for ridge in found:
        moving[ridge.members] = not any(ridge is other for other in apart)
        least[ridge.members] = np.minimum(least[ridge.members], ridge.least)
        most[ridge.members] = np.maximum(most[ridge.members], ridge.most)
    if moving.sum() < 2:
        return found
    return [*apart, Ridge(np.flatnonzero(moving), least[moving], most[moving])]
