"""Two-sided rank tests whose p-values allow for ties at any number of units."""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import binom, mannwhitneyu, rankdata, wilcoxon

from pd_game.errors import PdlabError

LEVEL = 0.05
PERMUTATIONS = 19_999
"""How many random permutations stand in for all of them where those are too many to count."""

_MOST_STEPS = 60_000_000
"""The additions that counting may take, about a tenth of a second. Any 100 units stay below."""
_NORMAL_FROM = 30
_DIGITS = 12
"""Rates are rounded to these digits, or the error of a division would break their ties."""

_Whole = NDArray[np.int64]


@dataclass(frozen=True)
class RankTest:
    """The result of a rank test.

    Attributes:
        u: The pairs of units in which the first sample is higher, with ties as halves. In a
            paired test, the sum of the ranks of the differences in which the first is higher.
        p: Twice the smaller tail.
        least_p: What samples of these sizes would give if they didn't overlap at all.
        exact: Whether p counts every permutation of the units, or of the differences' signs.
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
    """Test whether two samples have one distribution.

    p counts all permutations of the units between the samples. Where that would take too long, it
    comes from random ones, or from the normal curve if both samples are large with few ties.

    Args:
        first: One value for each independent unit.
        second: The same for the other sample.

    Returns:
        U and its p-value.

    Example:
        >>> round(mann_whitney([1, 2, 3], [4, 5, 6]).p, 3)
        0.1
    """
    a, b = (np.round(np.asarray(sample, dtype=float), _DIGITS) for sample in (first, second))
    both = np.concatenate([a, b])
    if not (a.size and b.size) or np.isnan(both).any():
        raise PdlabError("A Mann-Whitney test needs values in both samples, and none missing.")
    ranks = rankdata(both)
    u = float(ranks[: a.size].sum()) - a.size * (a.size + 1) / 2
    size = min(a.size, b.size)
    least_p = min(1.0, 2 / math.comb(both.size, min(size, 60)))
    if both.min() == both.max():
        return RankTest(u, 1.0, least_p, exact=True)

    scores = _whole_scores(ranks)
    seen = int(scores[: a.size].sum() if a.size == size else scores[a.size :].sum())
    values, ties = np.unique(scores, return_counts=True)
    p = _counted_p(values, ties, size, seen)
    exact = p is not None
    if p is None and size >= _NORMAL_FROM and 4 * ties.max() <= both.size:
        p = float(mannwhitneyu(a, b, method="asymptotic").pvalue)
    elif p is None:
        p = _sampled_p(values, ties, size, seen)
    return RankTest(u, max(p, least_p), least_p, exact)


def signed_rank(differences: ArrayLike) -> RankTest:
    """Wilcoxon's test of whether paired differences are symmetric about zero.

    Zeros are left out and don't count as units. p counts all ways to sign the other differences.
    That takes too long only with several hundred distinct ones, which get the normal curve.

    Args:
        differences: One difference for each independent unit.

    Returns:
        The sum of the positive differences' ranks, and its p-value.

    Example:
        >>> signed_rank([1, 2, 3, 0, 0, 0]).least_p
        0.25
    """
    values = np.round(np.asarray(differences, dtype=float), _DIGITS)
    values = values[values != 0]
    if not values.size:
        return RankTest(0.0, 1.0, 1.0, exact=True)
    ranks = rankdata(np.abs(values))
    scores = np.rint(2 * ranks).astype(np.int64)
    scores //= np.gcd.reduce(scores)
    exact = values.size * int(scores.sum()) <= 4 * _MOST_STEPS
    if exact:
        chances = np.zeros(scores.sum() + 1)  # By the sum of the positive differences' scores.
        chances[0], reach = 1, 1
        for score in np.sort(scores):
            chances[:reach] /= 2
            chances[score : score + reach] += chances[:reach].copy()
            reach += score
        p = _two_tails(chances, np.arange(len(chances)), scores[values > 0].sum())
    else:
        p = float(wilcoxon(values, correction=True, method="approx").pvalue)
    least_p = min(1.0, 2 * 0.5**values.size)
    return RankTest(float(ranks[values > 0].sum()), max(p, least_p), least_p, exact)


def _whole_scores(ranks: NDArray[np.float64]) -> _Whole:
    """The ranks, moved and scaled to the smallest whole numbers from 0. The test is the same."""
    scores = np.rint(2 * (ranks - ranks.min())).astype(np.int64)
    return scores // np.gcd.reduce(scores)


def _counted_p(values: _Whole, ties: _Whole, size: int, seen: int) -> float | None:
    """The exact p of the sum of `size` scores, or None if counting would take too long.

    Each unit joins the sample by the toss of a coin, and the outcomes with `size` units are kept.
    The commonest score fills what the others leave, so a large tie costs nothing. scipy's exact
    method ignores ties, which rates of 0 and 1 make common.
    """
    coin, commonest = size / ties.sum(), ties.argmax()
    others, counts = np.delete(values, commonest), np.delete(ties, commonest)
    lowest = others.min()
    step = max(1, int(np.gcd.reduce(others - lowest)))
    others = (others - lowest) // step
    most = min(size, int(counts.sum()))
    width = int(np.repeat(others, counts)[-most:].sum()) + 1
    if int(np.minimum(counts, most).sum()) * (most + 1) * width > _MOST_STEPS:
        return None

    chances = np.ones((1, 1))  # By how many of the other units are taken, and their sum.
    for score, count in zip(others.tolist(), counts.tolist(), strict=True):
        top = min(count, most)
        rows, columns = chances.shape
        grown = np.zeros((min(rows + top, most + 1), min(columns + top * score, width)))
        for taken, chance in enumerate(_tosses(count, coin)[: top + 1]):
            place = grown[taken : taken + rows, taken * score : taken * score + columns]
            place += chance * chances[: place.shape[0], : place.shape[1]]
        chances = grown
    number = np.arange(len(chances))[:, None]
    chances *= binom.pmf(size - number, ties[commonest], coin)
    sums = step * np.arange(width) + number * lowest + (size - number) * values[commonest]
    return _two_tails(chances, sums, seen)


@lru_cache(maxsize=256)
def _tosses(count: int, coin: float) -> NDArray[np.float64]:
    """The chances of 0 to `count` heads. scipy's call is slow, and a plan repeats it often."""
    if count == 1:
        return np.array([1 - coin, coin])
    return np.asarray(binom.pmf(np.arange(count + 1), count, coin))


def _sampled_p(values: _Whole, ties: _Whole, size: int, seen: int) -> float:
    """p from random permutations. The seed is fixed, so the same data give the same p."""
    generator = np.random.default_rng(0)
    method: Literal["count", "marginals"] = "count" if size < len(ties) else "marginals"
    batch = max(1, 2_000_000 // len(ties))
    sums = [np.array([seen])]
    for done in range(0, PERMUTATIONS, batch):
        draws = min(batch, PERMUTATIONS - done)
        sums.append(generator.multivariate_hypergeometric(ties, size, draws, method) @ values)
    return _two_tails(np.ones(PERMUTATIONS + 1), np.concatenate(sums), seen)


def _two_tails(chances: NDArray[np.float64], sums: _Whole, seen: int) -> float:
    smaller = min(chances[sums <= seen].sum(), chances[sums >= seen].sum())
    return min(1.0, float(2 * smaller / chances.sum()))
