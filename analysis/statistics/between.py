"""The test between two groups, which takes one rate from each independent unit.

A rank test asks whether two samples have one distribution. The mean of a matching group of ten and
the rate of a single subject never do, however alike the people are. So a rank test is used only
where the units are alike, and a t test of equal means everywhere else.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.special import stdtr

from analysis.statistics.ranks import LEVEL, RankTest, mann_whitney, signed_rank

MANN_WHITNEY, WELCH = "Mann-Whitney", "Welch's t"
SIGNED_RANK, PAIRED_T = "Wilcoxon signed-rank", "paired t"

_LARGE_UNIT = 8
"""From this many subjects, the shape of a unit's rate hardly depends on its exact size."""
_LARGE_RATIO = 1.5
_CHOICES_RATIO = 1.1
_FEW_SMALL_UNITS = 30
_BORROWED_UNITS = 5
_NO_SPREAD = 1e-20

_Numbers = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class UnitRates:
    """The independent units of one group.

    Attributes:
        rates: (units,) Each unit's rate. `welch` also takes (experiments, units).
        subjects: The subjects in each unit, or one number for all.
        choices: The choices behind each unit's rate, or one number for all.
        kind: What the units are, such as "matching group of people".
        spread: The variance of single subjects' rates in this group, if it is known.
    """

    rates: ArrayLike
    subjects: ArrayLike = 1
    choices: ArrayLike = 1
    kind: str = ""
    spread: ArrayLike = 0.0

    @classmethod
    def of(cls, units: pd.DataFrame, kind: str = "") -> "UnitRates":
        """The units in a table with the columns rate, subjects, choices and spread."""
        spread = float(units["spread"].iloc[0])
        return cls(units["rate"], units["subjects"], units["choices"], kind, spread)


@dataclass(frozen=True, eq=False)
class TTest:
    """A t statistic with its degrees of freedom and two-sided p, one for each experiment."""

    t: _Numbers
    df: _Numbers
    p: _Numbers


@dataclass(frozen=True)
class Difference:
    """The result of the test between two groups. A rank test has `u`, a t test `t` and `df`.

    `least_p` is the smallest p that this many units could give.
    """

    test: str
    p: float
    least_p: float
    exact: bool = False
    u: float = np.nan
    t: float = np.nan
    df: float = np.nan

    @property
    def too_few(self) -> bool:
        """Whether no result with this many units could be significant at 5%."""
        return self.least_p > LEVEL


def compare(first: UnitRates, second: UnitRates, *, paired: bool = False) -> Difference:
    """Test whether two groups differ, by the test that suits their units.

    Args:
        first: The units of one group.
        second: Those of the other.
        paired: Whether both hold the same units, in the same order.

    Returns:
        The test's name and its two-sided p, which is missing if a t test has a single unit.

    Example:
        >>> groups = UnitRates([0.6, 0.7, 0.8], subjects=10)
        >>> compare(groups, UnitRates([0.1, 0.2, 0.3], subjects=10)).test
        'Mann-Whitney'
        >>> compare(groups, UnitRates([0, 1, 1, 0, 1])).test
        "Welch's t"
    """
    if paired:
        differences = np.subtract(np.asarray(first.rates), np.asarray(second.rates))
        if alike(first, second):
            return _of_ranks(SIGNED_RANK, signed_rank(differences))
        return _of_means(PAIRED_T, paired_t(differences))
    if alike(first, second):
        return _of_ranks(MANN_WHITNEY, mann_whitney(first.rates, second.rates))
    return _of_means(WELCH, welch(first, second))


def alike(first: UnitRates, second: UnitRates) -> bool:
    """Whether two groups' units are of one kind and size, so that a rank test holds.

    Units of eight or more subjects may differ by half in their mean number of subjects. Smaller
    ones need equal numbers of subjects, and mean numbers of choices within a tenth of each other.
    The rates themselves play no part.
    """
    if first.kind != second.kind:
        return False
    subjects = np.append(first.subjects, second.subjects)
    if subjects.min() >= _LARGE_UNIT:
        return _ratio(first.subjects, second.subjects) <= _LARGE_RATIO
    equal = bool(subjects.min() == subjects.max())
    return equal and _ratio(first.choices, second.choices) <= _CHOICES_RATIO


def welch(first: UnitRates, second: UnitRates) -> TTest:
    """Welch's test of equal means, for one experiment or for many at once.

    A few units that happen to agree would get Welch's formula to lend them the other group's
    degrees of freedom. So in that formula the group with fewer units has at least the share of the
    variance that it would have if all subjects were independent. `_variance` guards a few single
    subjects that happen to agree.

    Args:
        first: One group, with rates of the shape (units,) or (experiments, units).
        second: The other group, with as many experiments.

    Returns:
        t, the degrees of freedom and p for each experiment; missing if a group has one unit.
    """
    a, b = np.asarray(first.rates, dtype=float), np.asarray(second.rates, dtype=float)
    n, m = a.shape[-1], b.shape[-1]
    difference = a.mean(axis=-1) - b.mean(axis=-1)
    if min(n, m) < 2:
        return TTest(*np.full((3, *difference.shape), np.nan))
    own, other = _variance(first, second) / n, _variance(second, first) / m
    share = own / np.maximum(own + other, _NO_SPREAD)
    own_by_size = np.mean(1 / np.asarray(first.subjects)) / n
    other_by_size = np.mean(1 / np.asarray(second.subjects)) / m
    share_by_size = own_by_size / (own_by_size + other_by_size)
    if n < m:
        share = np.maximum(share, share_by_size)
    elif m < n:
        share = np.minimum(share, share_by_size)
    df = 1 / (share**2 / (n - 1) + (1 - share) ** 2 / (m - 1))
    # If no rate varies within either group, t is undefined. p is then the chance of so clean a
    # split among all ways to deal the units.
    split = mann_whitney(np.zeros(n), np.zeros(m)).least_p
    return _t_test(difference, own + other, df, split)


def paired_t(differences: ArrayLike) -> TTest:
    """The t test of a mean of zero, for (units,) or (experiments, units) differences."""
    values = np.asarray(differences, dtype=float)
    n, mean = values.shape[-1], values.mean(axis=-1)
    if n < 2:
        return TTest(*np.full((3, *mean.shape), np.nan))
    variance = values.var(axis=-1, ddof=1) / n
    return _t_test(mean, variance, np.full(mean.shape, n - 1.0), 2 * 0.5**n)


def _variance(own: UnitRates, other: UnitRates) -> _Numbers:
    """The variance of a group's rates, raised if its units are few and small and vary too little.

    Most subjects cooperate nearly always or nearly never, so six of them may well all be of one
    sort. The other group's many subjects show how far subjects differ, and count as five units.
    """
    rates = np.asarray(own.rates, dtype=float)
    variance, count = rates.var(axis=-1, ddof=1), rates.shape[-1]
    size, other_size = (np.asarray(group.subjects).mean() for group in (own, other))
    if count >= _FEW_SMALL_UNITS or 2 * size > other_size:
        return np.asarray(variance)
    shortfall = np.maximum(np.asarray(other.spread) / size - variance, 0)
    return np.asarray(variance + shortfall * _BORROWED_UNITS / (count - 1 + _BORROWED_UNITS))


def _t_test(difference: _Numbers, variance: _Numbers, df: _Numbers, p_if_flat: float) -> TTest:
    """The two-sided t test of a difference with this variance.

    `p_if_flat` is the p of a difference between units that don't vary, where t is undefined.
    """
    flat = variance <= _NO_SPREAD
    t = difference / np.sqrt(np.where(flat, np.nan, variance))
    flat_p = np.where(difference**2 <= _NO_SPREAD, 1.0, p_if_flat)
    return TTest(t, df, np.where(flat, flat_p, 2 * stdtr(df, -np.abs(t))))


def _ratio(first: ArrayLike, second: ArrayLike) -> float:
    """The larger of the two means over the smaller."""
    smaller, larger = sorted(float(np.asarray(values).mean()) for values in (first, second))
    return larger / smaller


def _of_ranks(name: str, test: RankTest) -> Difference:
    return Difference(name, test.p, test.least_p, test.exact, u=test.u)


def _of_means(name: str, test: TTest) -> Difference:
    least_p = 1.0 if np.isnan(test.p) else 0.0
    return Difference(name, float(test.p), least_p, t=float(test.t), df=float(test.df))
