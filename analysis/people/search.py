"""The search for the parameters under which the choices made are most likely.

It is Fisher's scoring within bounds, with BFGS corrections to the curvature. The slope of each
chance in each parameter is a finite difference, so a model needs to give nothing but its chances.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.optimize import lsq_linear

from analysis.units import Mask
from pd_people.model import LEAST_CHANCE, Floats, PeopleModel

Chances = Callable[[Floats], Floats]
"""Gives the chance of C at each scored choice, from the values of the parameters."""

TOLERANCE = 1e-4
"""The search ends when the next step promises less than this gain in log-likelihood."""

_MOST_STEPS = 200
_SHORTEST_STEP = 1e-6
_NUDGE = 1e-7


@dataclass(frozen=True, eq=False)
class Space:
    """The parameters' bounds, and their normal prior around `start` with a `precision` matrix."""

    start: Floats
    low: Floats
    high: Floats
    precision: Floats

    @classmethod
    def of(cls, model: PeopleModel) -> "Space":
        rows = [(one.start, one.low, one.high, one.spread) for one in model.parameters.values()]
        start, low, high, spread = np.array(rows, float).reshape(-1, 4).T
        # Only the ratios of shares matter to a model, so the prior holds their sum at 1.
        is_share = np.array([name in model.shares for name in model.parameters], float)
        return cls(start, low, high, np.diag(spread**-2) + 1e4 * np.outer(is_share, is_share))

    def log_prior(self, values: Floats) -> float:
        return float(-0.5 * (values - self.start) @ self.precision @ (values - self.start))

    def step(self, values: Floats, gradient: Floats, curvature: Floats) -> Floats:
        """The step to the top of a quadratic, as far as the bounds allow."""
        scale = np.sqrt(np.diag(curvature))
        root = cholesky(curvature / np.outer(scale, scale) + 1e-10 * np.eye(len(scale)))
        target = solve_triangular(root, gradient / scale, trans="T")
        bounds = (self.low - values) * scale, (self.high - values) * scale
        return np.asarray(lsq_linear(root, target, bounds, method="bvls").x / scale)


@dataclass(frozen=True, eq=False)
class Point:
    """Values of the parameters, with the chances (choices,) and slopes (parameters, choices)."""

    values: Floats
    chances: Floats
    slopes: Floats


@dataclass(frozen=True, eq=False)
class Likelihood:
    """The log-likelihood of the choices `fitted`, plus the log of the prior."""

    predict: Chances
    cooperated: Mask
    fitted: Mask
    space: Space

    def at(self, values: Floats, chances: Floats | None = None) -> Point:
        chances = self.predict(values) if chances is None else chances
        slopes = np.empty((len(values), len(chances)))
        for place, value in enumerate(values):
            nudge = _NUDGE * max(abs(value), 0.1)
            if value + nudge > self.space.high[place]:
                nudge = -nudge
            nudged = values.copy()
            nudged[place] += nudge
            slopes[place] = (self.predict(nudged) - chances) / nudge
        return Point(values, chances, slopes)

    def height(self, values: Floats, chances: Floats) -> float:
        losses = log_losses(chances, self.cooperated)
        return self.space.log_prior(values) - float(losses @ self.fitted)

    def residuals(self, point: Point) -> Floats:
        """The slope of each choice's log-likelihood in its chance; 0 if it isn't fitted."""
        made = np.where(self.cooperated, point.chances, 1 - point.chances)
        counts = self.fitted & (made > LEAST_CHANCE / 2)
        return np.where(self.cooperated, 1, -1) * counts / np.maximum(made, LEAST_CHANCE)

    def gradient(self, point: Point) -> Floats:
        pull = self.space.precision @ (self.space.start - point.values)
        return np.asarray(point.slopes @ self.residuals(point) + pull)

    def information(self, point: Point) -> Floats:
        """The expected curvature, (parameters, parameters)."""
        variances = np.maximum(point.chances * (1 - point.chances), LEAST_CHANCE)
        weighted = point.slopes * (self.fitted / variances)
        return np.asarray(weighted @ point.slopes.T + self.space.precision)


@dataclass(frozen=True, eq=False)
class SearchResult:
    """Where a search ended. `point` is the last place at which it worked out the slopes."""

    values: Floats
    chances: Floats
    point: Point
    curvature: Floats
    converged: bool


def log_losses(chances: Floats, cooperated: Mask) -> Floats:
    """−ln of the chance given to each choice that was made."""
    return -np.log(np.maximum(np.where(cooperated, chances, 1 - chances), LEAST_CHANCE))


def maximise(
    likelihood: Likelihood,
    point: Point,
    curvature: Floats | None = None,
    tolerance: float = TOLERANCE,
) -> SearchResult:
    """Climb from `point`. A `curvature` from a similar search saves steps."""
    space = likelihood.space
    height = likelihood.height(point.values, point.chances)
    gradient = likelihood.gradient(point)
    near_top = curvature is not None
    curvature = likelihood.information(point) if curvature is None else curvature
    if not len(point.values):
        return SearchResult(point.values, point.chances, point, curvature, True)
    for _ in range(_MOST_STEPS):
        step = space.step(point.values, gradient, curvature)
        promised = float(gradient @ step - 0.5 * step @ curvature @ step)
        # Shorten the step until it gains a fair part of what the quadratic promised.
        length = 1.0
        while True:
            values = np.clip(point.values + length * step, space.low, space.high)
            chances = likelihood.predict(values)
            gained = likelihood.height(values, chances) - height
            if gained > 0.1 * length * promised or promised < tolerance or length < _SHORTEST_STEP:
                break
            length /= 3
        if not gained > 0:
            return SearchResult(point.values, point.chances, point, curvature, promised < 0.01)
        if promised < tolerance:
            return SearchResult(values, chances, point, curvature, True)
        moved, old_gradient = values - point.values, gradient
        point, height = likelihood.at(values, chances), height + gained
        gradient = likelihood.gradient(point)
        # Near the top, BFGS refines the curvature. Further off, it is worked out afresh.
        near_top = gained < 2 or (near_top and length == 1)
        if near_top:
            curvature = _corrected(curvature, moved, old_gradient - gradient)
        else:
            curvature = likelihood.information(point)
    return SearchResult(point.values, point.chances, point, curvature, False)


def _corrected(curvature: Floats, step: Floats, fall: Floats) -> Floats:
    """The BFGS update for a `step` over which the gradient fell by `fall`.

    Powell's damping keeps the curvature positive where the likelihood isn't concave.
    """
    expected = curvature @ step
    along, seen = step @ expected, step @ fall
    if seen < 0.2 * along:
        weight = 0.8 * along / (along - seen)
        fall = weight * fall + (1 - weight) * expected
    return np.asarray(
        curvature - np.outer(expected, expected) / along + np.outer(fall, fall) / (step @ fall)
    )
