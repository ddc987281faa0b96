"""The test between two groups, which takes one rate from each independent unit.

A rank test asks whether two samples have one distribution. The mean of a matching group of ten and
the rate of a single subject never do, however alike the people are. So a rank test is used only
where the units are alike, and a t test of equal means everywhere else.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from analysis.statistics.contrasts import TTest, UnitRates, contrast
from analysis.statistics.ranks import LEVEL, RankTest, mann_whitney, signed_rank

MANN_WHITNEY, WELCH = "Mann-Whitney", "Welch's t"
SIGNED_RANK, PAIRED_T = "Wilcoxon signed-rank", "paired t"

UNITS_NEEDED = {
    MANN_WHITNEY: "4 independent units in each group, or 3 and 5",
    SIGNED_RANK: "6 independent units whose two rates differ",
    WELCH: "2 independent units in each group",
    PAIRED_T: "2 independent units",
}
"""The fewest units with which each test can give p below 0.05."""

_LARGE_UNIT = 8
"""From this many subjects, the shape of a unit's rate hardly depends on its exact size."""
_LARGE_RATIO = 1.5
_CHOICES_RATIO = 1.1


@dataclass(frozen=True)
class Difference:
    """The result of the test between two groups. A rank test has `u`, a t test `t` and `df`.

    `least_p` is the smallest p that this many units could give. If it is above 0.05, p is missing.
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


def compare(
    first: UnitRates, second: UnitRates, *, paired: bool = False, ranks: bool | None = None
) -> Difference:
    """Test whether two groups differ, by the test that suits their units.

    Args:
        first: The units of one group.
        second: Those of the other.
        paired: Whether both hold the same units, in the same order.
        ranks: Whether to use a rank test. By default, if the units are `alike`.

    Returns:
        The test's name and its two-sided p, which is missing if there are too few units.

    Example:
        >>> groups = UnitRates([0.6, 0.7, 0.8], subjects=10)
        >>> compare(groups, UnitRates([0.1, 0.2, 0.3], subjects=10)).test
        'Mann-Whitney'
        >>> compare(groups, UnitRates([0, 1, 1, 0, 1])).test
        "Welch's t"
    """
    if ranks is None:
        ranks = alike(first, second)
    if paired:
        differences = np.subtract(np.asarray(first.rates), np.asarray(second.rates))
        if ranks:
            return _of_ranks(SIGNED_RANK, signed_rank(differences))
        return _of_means(PAIRED_T, paired_t(differences))
    if ranks:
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
    """The t test of equal means in two independent groups; see `contrast`."""
    return contrast([first, second], (1, -1))


def paired_t(differences: ArrayLike) -> TTest:
    """The t test of a mean of zero, for (units,) or (experiments, units) differences."""
    return contrast([UnitRates(differences)], (1,))


def _ratio(first: ArrayLike, second: ArrayLike) -> float:
    """The larger of the two means over the smaller."""
    smaller, larger = sorted(float(np.asarray(values).mean()) for values in (first, second))
    return larger / smaller


def _of_ranks(name: str, test: RankTest) -> Difference:
    return Difference(name, np.nan if test.too_few else test.p, test.least_p, test.exact, u=test.u)


def _of_means(name: str, test: TTest) -> Difference:
    least_p = 1.0 if np.isnan(test.p) else 0.0
    return Difference(name, float(test.p), least_p, t=float(test.t), df=float(test.df))
