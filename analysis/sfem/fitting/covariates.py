"""Shares that depend on subjects' traits x by a multinomial logit: φ_il ∝ exp(x_i · β_l)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from analysis.sfem.fitting.likelihood import (
    Points,
    Problem,
    expected_events,
    joined,
    log_softmax,
    posterior,
)
from pd_game.errors import PdlabError

MOST_TERMS = 30

_LARGEST = 30.0
"""The bound of standardised coefficients, which would grow without end under separation."""
_LEVEL = 1e-3
"""A fit has converged if no slope is above this times the square root of the subjects."""


@dataclass(frozen=True)
class CovariateTerms:
    """The covariates' terms, with a dummy for each value of a text but the first."""

    names: tuple[str, ...]
    centre: np.ndarray
    scale: np.ndarray

    @classmethod
    def of(cls, traits: pd.DataFrame) -> tuple[Self, np.ndarray]:
        """The terms of subjects' traits, and their standardised matrix with a constant first."""
        texts = [name for name in traits if not pd.api.types.is_numeric_dtype(traits[name])]
        for name in traits:
            if traits[name].nunique() < 2:
                raise PdlabError(f"The covariate {name} is the same for all subjects of a group.")
        if sum(traits[name].nunique() - 1 if name in texts else 1 for name in traits) > MOST_TERMS:
            raise PdlabError(f"The covariates make more than {MOST_TERMS} terms. Use fewer.")
        plain = traits.astype(dict.fromkeys(texts, str))
        terms = pd.get_dummies(plain, columns=texts, prefix_sep="=", drop_first=True).astype(float)
        values = terms.to_numpy()
        if not np.isfinite(values).all():
            raise PdlabError("A covariate is infinite for some subject.")
        centre, scale = values.mean(axis=0), values.std(axis=0)
        matrix = np.column_stack([np.ones(len(values)), (values - centre) / scale])
        if np.linalg.matrix_rank(matrix) < matrix.shape[1]:
            raise PdlabError(f"The covariates {', '.join(terms)} are collinear. Leave one out.")
        return cls(("constant", *terms), centre, scale), matrix

    def in_own_units(self, coefficients: np.ndarray) -> np.ndarray:
        """Coefficients of the standardised terms, as coefficients of the user's columns."""
        slopes = coefficients[..., 1:] / self.scale
        constant = coefficients[..., 0] - slopes @ self.centre
        return np.concatenate([constant[..., None], slopes], axis=-1)


def climb_logit(
    problem: Problem,
    start: Points,
    tolerance: float,
    *,
    weights: np.ndarray | None = None,
    held: np.ndarray | None = None,
) -> Points:
    """`newton.climb` for a problem with covariates, in which a share can be held only at zero."""
    shape = (len(start), len(problem.weights))
    weights = np.broadcast_to(problem.weights if weights is None else weights, shape)
    held = np.broadcast_to(problem.held if held is None else held, start.shares.shape)
    return joined(
        [_climb(problem, start[[n]], weights[n], held[n] == 0, tolerance) for n in range(shape[0])]
    )


def _climb(
    problem: Problem, start: Points, weights: np.ndarray, absent: np.ndarray, tolerance: float
) -> Points:
    """The local maximum above one start, by L-BFGS. `absent` marks strategies held at zero."""
    from scipy.optimize import Bounds, minimize
    from scipy.special import expit, logit

    coefficients = _first_coefficients(start, problem.terms)
    count = len(problem.most)

    def at(vector: np.ndarray) -> tuple[Points, np.ndarray]:
        betas = vector[count:].reshape(coefficients.shape)
        return _evaluate(problem, weights, absent, expit(vector[:count]), betas)

    def loss(vector: np.ndarray) -> tuple[float, np.ndarray]:
        point, gradient = at(vector)
        return -point.log_likelihood[0], -gradient

    edge = np.full(coefficients.size, _LARGEST)
    low, high = np.append(logit(problem.least), -edge), np.append(logit(problem.most), edge)
    vector = np.clip(
        np.append(logit(np.clip(start.chances, 1e-4, 1 - 1e-4)), coefficients), low, high
    )
    options = {"ftol": 1e-15, "gtol": np.sqrt(tolerance) / 10, "maxcor": 30, "maxiter": 5000}
    vector = minimize(
        loss, vector, jac=True, method="L-BFGS-B", bounds=Bounds(low, high), options=options
    ).x
    point, gradient = at(vector)
    steepest = np.abs(np.clip(vector + gradient, low, high) - vector).max()
    point.converged[0] = steepest < _LEVEL * np.sqrt(weights.sum())
    return point


def _first_coefficients(start: Points, terms: int) -> np.ndarray:
    """The coefficients to start from. A strategy without followers gets a small share again."""
    fresh = np.zeros((*start.shares[0].shape, terms))
    fresh[:, :, 0] = np.log(np.maximum(start.shares[0], 0.005))
    if not start.coefficients.size:
        return fresh
    return np.where(start.shares[0, :, :, None] < 1e-3, fresh, start.coefficients[0])


def _evaluate(
    problem: Problem,
    weights: np.ndarray,
    absent: np.ndarray,
    chances: np.ndarray,
    betas: np.ndarray,
) -> tuple[Points, np.ndarray]:
    """The point, and its gradient by the chances' logits and the coefficients."""
    total, events = 0.0, np.zeros((len(chances), 2))
    shares, gradient = np.zeros(absent.shape), np.zeros(betas.shape)
    betas = betas.copy()
    betas[absent, 0] = -1e6
    for block in problem.blocks:
        weight, traits = weights[block.patterns], np.asarray(block.covariates)
        log_shares = log_softmax(betas[block.mixture] @ traits.T)
        belief, logs = posterior(block, chances[None], log_shares[:, None])
        prior, belief = np.exp(log_shares) * weight, belief * weight
        total += logs[0] @ weight
        shares[block.mixture] += prior.sum(axis=1)
        gradient[block.mixture] += (belief[:, 0] - prior) @ traits
        events += expected_events(block, belief, len(chances))[0]
    exposure = events.sum(axis=1)
    point = Points(
        shares=(shares / shares.sum(axis=1, keepdims=True))[None],
        chances=chances[None],
        exposure=exposure[None],
        coefficients=betas[None],
        log_likelihood=np.array([total]),
        gap=np.array([np.nan]),
        converged=np.array([False]),
    )
    return point, np.append(events[:, 0] - chances * exposure, gradient)
