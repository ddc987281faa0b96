"""The global maximum over the shares and one chance θ, with a proof.

The likelihood isn't concave in both. But let u = logit θ, and let M count the choices that θ
can govern. For any shares, the log-likelihood plus M ln(1 + e^u) is convex in u, and so is its
maximum G(u) over the shares. Between two values of u, G lies below its chord, which bounds the
log-likelihood there. Intervals are split until no bound is above the best point found.
"""

from dataclasses import replace

import numpy as np

from analysis.sfem.fitting.likelihood import FLOOR, Points, Problem, joined, logit
from analysis.sfem.fitting.newton import climb

_MOST_NODES = 4000
"""A node is a value of θ at which the shares were maximised."""
_MOST_CELLS = 50_000_000
_PATIENCE = 60


def certify(problem: Problem, start: Points, tolerance: float) -> tuple[Points, float, Points]:
    """The best point, a bound that no point's log-likelihood exceeds, and the nodes tried."""
    free = int(problem.free.argmax())
    choices = _choices(problem, free)
    affordable = _MOST_CELLS // (problem.held.shape[1] * len(problem.weights))
    best = _improved(problem, start, tolerance)
    nodes, new = best, np.array([problem.least[free], problem.most[free]])
    while len(new):
        start = best[[0] * len(new)]
        start.chances[:, free] = new
        tried = climb(problem, start, tolerance, rival=best.log_likelihood[0])
        if tried.log_likelihood.max() > best.log_likelihood[0] + tolerance:
            tried = joined([tried, _improved(problem, tried.best(), tolerance)])
            best = tried.best()
        nodes = joined([nodes, tried])
        nodes = nodes[np.unique(logit(nodes.chances[:, free]), return_index=True)[1]]
        bounds, splits = _bounds(nodes, free, choices)
        excess = bounds - best.log_likelihood[0]
        new = splits[excess > max(50 * tolerance, excess.max() / 16)]
        if len(nodes) + len(new) > np.clip(affordable, 200, _MOST_NODES):
            break
    return replace(best, converged=np.array([True])), bounds.max() + choices * FLOOR, nodes


def _improved(problem: Problem, start: Points, tolerance: float) -> Points:
    """The local maximum above `start`.

    On a long ridge the climb stops early, since splitting intervals gets there sooner.
    """
    point = climb(problem, start, tolerance, patience=_PATIENCE)
    return point if point.converged[0] else climb(problem, point, tolerance, rival=-np.inf)


def _choices(problem: Problem, free: int) -> float:
    """M: the most choices that the free chance can govern, whatever the subjects' strategies."""
    total = 0.0
    for block in problem.blocks:
        governed = np.einsum("ks,ksn->kn", block.cells // 2 == free, block.events)
        total += governed.max(axis=0) @ problem.weights[block.patterns]
    return max(total, 1)


def _bounds(nodes: Points, free: int, choices: float) -> tuple[np.ndarray, np.ndarray]:
    """For each interval between nodes, its bound and the chance at which to split it."""
    u = logit(nodes.chances[:, free])
    convex = nodes.log_likelihood + nodes.gap + choices * np.logaddexp(0, u)
    width = np.diff(u)
    slope = np.diff(convex) / width
    peak = np.clip(logit(np.clip(slope / choices, FLOOR, 1 - FLOOR)), u[:-1], u[1:])
    bounds = convex[:-1] + slope * (peak - u[:-1]) - choices * np.logaddexp(0, peak)
    split = np.clip(peak, u[:-1] + 0.02 * width, u[1:] - 0.02 * width)
    return bounds, 1 / (1 + np.exp(-split))
