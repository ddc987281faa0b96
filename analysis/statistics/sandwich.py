"""Cluster-robust standard errors: CR2 with Satterthwaite's degrees of freedom, and Stata's CR1.

With the information X'WX = R'R, the columns of Z = √W·X·R⁻¹ are orthonormal. All that is needed of
cluster g is then its leverage B_g = Z_g'Z_g and its score u_g, which don't grow with its rows.
For a contrast c and w = R⁻ᵀc, with a_g = (I − B_g)^(−1/2)·w,

    CR2 = Σ_g (a_g'u_g)²,   df = (tr P)² / Σ_gh P_gh²,
    P_gh = [g = h]·a_g'B_g·a_g − a_g'B_g·B_h·a_h.

This is Bell and McCaffrey's estimator, with the generalised inverse of Pustejovsky and Tipton.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_triangular

from analysis.units import Codes

Matrix = NDArray[np.float64]

_BLOCK = 4096
_ALONE = 1e-9
"""A leverage this near to 1 marks a direction that one cluster fits by itself."""


@dataclass(frozen=True, eq=False)
class Sandwich:
    """What each cluster adds to a fit.

    Attributes:
        root: (columns, columns) R.
        leverages: (clusters, columns, columns) Each B_g. They sum to the identity.
        scores: (clusters, columns) Each u_g. They sum to zero.
    """

    root: Matrix
    leverages: Matrix
    scores: Matrix

    @classmethod
    def of(cls, matrix: Matrix, weights: Matrix, scores: Matrix, cluster: Codes) -> "Sandwich":
        """From each cell's terms, weight in the information, score and (sorted) cluster."""
        root = information_root(matrix, weights)
        whitened = matrix @ solve_triangular(root, np.eye(len(root)))
        return cls(root, *cluster_sums(whitened, weights, scores, cluster))

    def directions(self, contrasts: Matrix) -> Matrix:
        """(contrasts, columns) Each w, from contrasts of the shape (columns, contrasts)."""
        return np.asarray(solve_triangular(self.root, contrasts, trans="T").T)

    def cr0(self, contrasts: Matrix) -> Matrix:
        """Each contrast's variance without any correction for few clusters."""
        return np.asarray(((self.scores @ self.directions(contrasts).T) ** 2).sum(axis=0))

    def cr2(self, contrasts: Matrix) -> tuple[Matrix, Matrix]:
        """Each contrast's variance and degrees of freedom; missing where `rests_on_one`."""
        values, vectors = self._eigen
        free = 1 - values > _ALONE
        stretch = free / np.sqrt(np.where(free, 1 - values, 1))
        scores = np.einsum("gij,gi->gj", vectors, self.scores)
        directions = self.directions(contrasts)
        variances, freedom = np.full((2, len(directions)), np.nan)
        for place in np.flatnonzero(~self.rests_on_one(contrasts) & directions.any(axis=1)):
            adjusted = stretch * (directions[place] @ vectors)  # a_g, on the axes of B_g.
            variances[place] = ((adjusted * scores).sum(axis=1) ** 2).sum()
            pulled = np.einsum("gij,gj->gi", vectors, values * adjusted)  # B_g·a_g
            overlap = (pulled**2).sum(axis=1)
            diagonal = (values * adjusted**2).sum(axis=1) - overlap
            off_diagonal = ((pulled.T @ pulled) ** 2).sum() - (overlap**2).sum()
            freedom[place] = diagonal.sum() ** 2 / ((diagonal**2).sum() + off_diagonal)
        return variances, freedom

    def rests_on_one(self, contrasts: Matrix) -> NDArray[np.bool_]:
        """Whether a contrast depends on something that one cluster fits by itself.

        The residuals then say nothing of its error, as in a treatment with one matching group.
        """
        values, vectors = self._eigen
        alone = vectors.transpose(0, 2, 1)[1 - values <= _ALONE]
        directions = self.directions(contrasts)
        parts = ((directions @ alone.T) ** 2).sum(axis=1)
        return np.asarray(parts > 1e-7 * (directions**2).sum(axis=1))

    @cached_property
    def _eigen(self) -> tuple[Matrix, Matrix]:
        values, vectors = np.linalg.eigh(self.leverages)
        return values, vectors


def information_root(matrix: Matrix, weights: Matrix) -> Matrix:
    """The upper triangle R with R'R = X'WX, from blocks of rows that fit the processor's cache."""
    root, scale = matrix[:0], np.sqrt(weights)[:, None]
    for start in range(0, len(matrix), _BLOCK):
        block = slice(start, start + _BLOCK)
        root = np.asarray(np.linalg.qr(np.vstack([root, matrix[block] * scale[block]]), mode="r"))
    return root


def cluster_sums(
    matrix: Matrix, weights: Matrix, values: Matrix, cluster: Codes
) -> tuple[Matrix, Matrix]:
    """X'WX and X'·values within each cluster. The rows are sorted by cluster."""
    starts = np.flatnonzero(np.diff(cluster, prepend=-1))
    squares = np.empty((len(starts), matrix.shape[1], matrix.shape[1]))
    products = np.empty(squares.shape[:2])
    for place, (start, end) in enumerate(pairwise([*starts.tolist(), len(matrix)])):
        part = matrix[start:end]
        squares[place] = part.T * weights[start:end] @ part
        products[place] = values[start:end] @ part
    return squares, products
