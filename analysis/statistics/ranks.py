"""Two-sided rank tests, exact in small samples even with ties."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import mannwhitneyu, rankdata, wilcoxon

from pd_game.errors import PdlabError

LEVEL = 0.05
MOST_EXACT = 60
"""The largest number of units, in both samples together, for which p is exact."""


@dataclass(frozen=True)
class RankTest:
    """`u` counts the pairs in which the first sample is higher, and ties as halves. In a paired
    test it sums the ranks of the differences in which the first is higher.

    `least_p` is what samples of these sizes would give if they didn't overlap at all.
    """

    u: float
    p: float
    least_p: float
    exact: bool

    @property
    def too_few(self) -> bool:
        """Whether no result with this many units could be significant at 5%."""
        return self.least_p > LEVEL


def mann_whitney(first: ArrayLike, second: ArrayLike) -> RankTest:
    """Test whether two samples, with one value per independent unit, have one distribution."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    both = np.concatenate([a, b])
    if not (a.size and b.size) or np.isnan(both).any():
        raise PdlabError("A Mann-Whitney test needs values in both samples, and none missing.")
    ranks = rankdata(both)
    u = float(ranks[: a.size].sum()) - a.size * (a.size + 1) / 2
    splits = math.comb(both.size, min(a.size, b.size, MOST_EXACT))
    exact = both.size <= MOST_EXACT
    if both.min() == both.max():
        p = 1.0
    elif exact:
        p = _exact_p(ranks, a.size)
    else:
        p = float(mannwhitneyu(a, b, method="asymptotic").pvalue)
    least_p = min(1.0, 2 / splits)
    return RankTest(u, max(p, least_p), least_p, exact)


def signed_rank(differences: ArrayLike) -> RankTest:
    """Wilcoxon's paired test, with one difference per independent unit. Zeros are left out."""
    values = np.round(np.asarray(differences, dtype=float), 12)  # Or rounding would break ties.
    least_p, exact = min(1.0, 2 * 0.5**values.size), values.size <= MOST_EXACT
    values = values[values != 0]
    ranks = rankdata(np.abs(values))
    u = float(ranks[values > 0].sum())
    if exact or not values.size:
        ways = np.zeros(round(2 * ranks.sum()) + 1)  # By twice the sum of the positive ranks.
        ways[0] = 1
        for rank in np.rint(2 * ranks).astype(int):
            ways[rank:] += ways[:-rank].copy()
        p = _two_tails(ways, round(2 * u))
    else:
        p = float(wilcoxon(values, correction=True, method="approx").pvalue)
    return RankTest(u, max(p, least_p), least_p, exact)


def _exact_p(ranks: NDArray[np.float64], size: int) -> float:
    """Twice the smaller tail of the sum of the first `size` ranks, over all ways to deal them.

    scipy's exact method ignores ties, which rates of 0 and 1 make common.
    """
    doubled = np.rint(2 * ranks).astype(int)
    ways = np.zeros((size + 1, doubled.sum() + 1))  # By how many ranks are taken, and their sum.
    ways[0, 0] = 1
    for rank in doubled:
        ways[1:, rank:] += ways[:-1, :-rank].copy()
    return _two_tails(ways[size], doubled[:size].sum())


def _two_tails(ways: NDArray[np.float64], seen: int) -> float:
    return min(1.0, float(2 * min(ways[: seen + 1].sum(), ways[seen:].sum()) / ways.sum()))
