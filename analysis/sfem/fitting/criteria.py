"""Selecting strategies by AIC, BIC or ICL. Each is smaller for the better model."""

from dataclasses import replace

import numpy as np

from analysis.sfem.fitting.likelihood import Points, Problem, posterior_at
from analysis.sfem.fitting.maximum import Maximum, maximise

CRITERIA = ("aic", "bic", "icl")


def free_parameters(problem: Problem, held: np.ndarray) -> int:
    """Free shares or coefficients, and the free chances of strategies that aren't held at zero."""
    shares = np.maximum(np.isnan(held).sum(axis=1) - 1, 0).sum()
    used = np.zeros(len(problem.free), bool)
    for block in problem.blocks:
        governs = (held[block.mixture] != 0)[:, None] & block.events.any(axis=2)
        used[block.cells[governs] // 2] = True
    return int(shares * max(problem.terms, 1) + (used & problem.free).sum())


def criteria(problem: Problem, point: Points, held: np.ndarray) -> dict[str, float]:
    """AIC, BIC and ICL at one point. `held` has the shares that weren't estimated."""
    parameters, deviance = free_parameters(problem, held), -2 * float(point.log_likelihood[0])
    beliefs = np.vstack([posterior_at(block, point)[0] for block in problem.blocks])
    bic = deviance + parameters * float(np.log(problem.weights.sum()))
    entropy = -float(np.vdot(beliefs, np.log(beliefs)))
    return {"aic": deviance + 2 * parameters, "bic": bic, "icl": bic + 2 * entropy}


def select(maximum: Maximum, criterion: str) -> Maximum:
    """The fit with the set of strategies that the criterion prefers, found by a local search.

    It drops strategies while that helps, then tries putting one back or swapping one, and repeats.
    """
    given = maximum.problem.held
    open_to_choice = np.isnan(given[0])
    kept = open_to_choice
    score = criteria(maximum.problem, maximum.point, given)[criterion]
    while True:
        for options in _neighbours(kept, open_to_choice, maximum):
            held = np.where((open_to_choice & ~options)[:, None, :], 0, given)
            points = maximum.refit(held=held)
            scores = [
                criteria(maximum.problem, points[[n]], held[n])[criterion] for n in range(len(held))
            ]
            # Among strategies that do equally well, those named first stay.
            best = np.flatnonzero(np.array(scores) < min(scores) + 1e-3)[-1]
            if scores[best] < score - 1e-3:
                kept, score = options[best], scores[best]
                break
        else:
            held = np.where(open_to_choice & ~kept, 0, given)
            return maximise(replace(maximum.problem, held=held))


def _neighbours(kept: np.ndarray, open_to_choice: np.ndarray, full: Maximum) -> list[np.ndarray]:
    """The sets of strategies to try next, in batches of rows that are true for those kept.

    The batches are: only the strategies with followers; each set with one fewer; and each set with
    one more or with one swapped.
    """
    single = np.eye(len(kept), dtype=bool)
    smaller, absent = kept & ~single[kept], single[open_to_choice & ~kept]
    swapped = (smaller[:, None] | absent).reshape(-1, len(kept))
    followed = kept & (full.point.shares[0].max(axis=0) > 1e-6)
    batches = [followed[None], smaller, np.vstack([kept | absent, swapped])]
    batches = [sets[sets.any(axis=1) & (sets != kept).any(axis=1)] for sets in batches]
    return [sets for sets in batches if len(sets)]
