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
ALONE = 1e-9
"""A leverage this near to 1 marks a direction that one cluster fits by itself."""


@dataclass(frozen=True, eq=False)
class Shares:
    """What each cluster adds to the CR2 variance of one contrast.

    Attributes:
        errors: (clusters,) Each a_g'u_g.
        expected: (clusters,) Each P_gg, the mean of its square if all observations are independent.
        pulled: (clusters, columns) Each B_g·a_g.
        adjusted: (clusters, columns) Each a_g.
    """

    errors: Matrix
    expected: Matrix
    pulled: Matrix
    adjusted: Matrix

    @property
    def squares(self) -> Matrix:
        return self.errors**2

    def freedom(self, clusters: Codes | slice = slice(None)) -> float:
        """Satterthwaite's degrees of freedom of the sum of some clusters' `squares`."""
        expected, pulled = self.expected[clusters], self.pulled[clusters]
        off_diagonal = ((pulled.T @ pulled) ** 2).sum() - ((pulled**2).sum(axis=1) ** 2).sum()
        return float(expected.sum() ** 2 / ((expected**2).sum() + off_diagonal))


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
        variances, freedom = np.full((2, contrasts.shape[1]), np.nan)
        for place in np.flatnonzero(~self.rests_on_one(contrasts) & contrasts.any(axis=0)):
            shares = self.shares(contrasts[:, place])
            variances[place], freedom[place] = shares.squares.sum(), shares.freedom()
        return variances, freedom

    def shares(self, contrast: Matrix) -> Shares:
        """Each cluster's part in the CR2 variance of a contrast of the shape (columns,)."""
        values, vectors = self._eigen
        free = 1 - values > ALONE
        stretch = free / np.sqrt(np.where(free, 1 - values, 1))
        on_axes = stretch * (self.directions(contrast) @ vectors)  # a_g, on the axes of B_g.
        adjusted, pulled = (
            np.einsum("gij,gj->gi", vectors, x) for x in (on_axes, values * on_axes)
        )
        expected = (values * on_axes**2).sum(axis=1) - (pulled**2).sum(axis=1)
        return Shares((adjusted * self.scores).sum(axis=1), expected, pulled, adjusted)

    def joint_cr2(self, contrasts: Matrix, estimates: Matrix) -> tuple[float, float]:
        """The F statistic of independent contrasts being zero together, and its second df.

        This is Pustejovsky and Tipton's approximation by Hotelling's T², clubSandwich's HTZ.
        """
        # In a basis where the contrasts' variance is the identity if observations are independent.
        directions = self.directions(contrasts)
        values, axes = np.linalg.eigh(directions @ directions.T)
        basis, count = axes / np.sqrt(values), len(estimates)
        shares = [self.shares(contrast) for contrast in (contrasts @ basis).T]
        errors = np.array([own.errors for own in shares])
        wald = estimates @ basis @ np.linalg.pinv(errors @ errors.T) @ (estimates @ basis)

        def trace(s: Shares, t: Shares, u: Shares, v: Shares) -> float:
            """Σ_gh P_gh of the contrasts s and t, times P_gh of u and v."""
            own = [(a.adjusted * b.pulled).sum(axis=1) for a, b in ((s, t), (u, v))]
            overlap = [(a.pulled * b.pulled).sum(axis=1) for a, b in ((s, t), (u, v))]
            crossed = ((s.pulled.T @ u.pulled) * (t.pulled.T @ v.pulled)).sum()
            return float(own[0] @ own[1] - own[0] @ overlap[1] - own[1] @ overlap[0] + crossed)

        spread = sum(trace(s, t, t, s) + trace(s, s, t, t) for s in shares for t in shares)
        hotelling = count * (count + 1) / spread
        freedom = hotelling - count + 1
        return float(wald * freedom / (hotelling * count)), freedom

    def rests_on_one(self, contrasts: Matrix) -> NDArray[np.bool_]:
        """Whether a contrast depends on something that one cluster fits by itself.

        The residuals then say nothing of its error, as in a treatment with one matching group.
        """
        values, vectors = self._eigen
        alone = vectors.transpose(0, 2, 1)[1 - values <= ALONE]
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
