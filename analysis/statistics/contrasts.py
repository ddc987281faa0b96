"""The t test and interval of a weighted sum of cells' means, such as a difference of differences.

Each independent unit gives one mean in each cell that it is in. Cells without units in common get
Welch's test, and cells with the same units the paired t test. Welch's own formulas reject too often
with few matching groups, because rates are skewed: groups that happen to lie near 0 or 1 also
happen to agree. So the degrees of freedom come from the design alone, and a cell's variance is
raised where its subjects vary less than those of all cells. docs/methods/statistics.md has the
formulas and the simulation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy.sparse.csgraph import connected_components
from scipy.special import ndtri, stdtr, stdtrit

WORKING_CORRELATION = 0.2
"""The correlation between subjects of one unit at which degrees of freedom are worked out."""
MANY_UNITS = 30
"""From this many units, a cell's own variance is reliable."""

_OF_CHANGES = 0.1
"""The working correlation of subjects' changes between two cells."""
_NO_SPREAD = 1e-20

Numbers = NDArray[np.float64]
_Places = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class UnitRates:
    """The independent units of one cell, such as a treatment.

    `rates`, `subjects` and `spread` may also have the shape (experiments, units).

    Attributes:
        rates: (units,) Each unit's mean outcome.
        subjects: The subjects in each unit, or one number for all.
        choices: The choices behind each unit's rate, or one number for all.
        kind: What the units are, such as "matching group of people".
        spread: The mean squared deviation of subjects' rates within each unit.
        ids: (units,) Tells which units are also in another cell. Without them none is.
    """

    rates: ArrayLike
    subjects: ArrayLike = 1
    choices: ArrayLike = 1
    kind: str = ""
    spread: ArrayLike = 0.0
    ids: ArrayLike | None = None

    @classmethod
    def of(cls, units: pd.DataFrame, kind: str = "") -> "UnitRates":
        """The units in a table with the columns rate, subjects, choices and spread."""
        rates, subjects, choices, spread = units[["rate", "subjects", "choices", "spread"]].T.values
        return cls(rates, subjects, choices, kind, spread)

    @property
    def count(self) -> int:
        return int(np.shape(self.rates)[-1])

    def take(self, places: ArrayLike, ids: ArrayLike | None = None) -> "UnitRates":
        """The units at some `places`, of the shape (units,) or (experiments, units)."""
        rates, subjects, choices, spread = (
            np.broadcast_to(values, self.count)[np.asarray(places)]
            for values in (self.rates, self.subjects, self.choices, self.spread)
        )
        return replace(
            self, rates=rates, subjects=subjects, choices=choices, spread=spread, ids=ids
        )

    def variance_of_subjects(self) -> tuple[Numbers, Numbers]:
        """The variance of single subjects' rates, and its degrees of freedom."""
        rates, subjects, spread = np.broadcast_arrays(self.rates, self.subjects, self.spread)
        mean = np.average(rates, axis=-1, weights=subjects, keepdims=True)
        freedom = np.maximum(subjects.sum(axis=-1) - 1.0, 1.0)
        return (subjects * (spread + (rates - mean) ** 2)).sum(axis=-1) / freedom, freedom

    def design_variances(self, correlation: float = WORKING_CORRELATION) -> Numbers:
        """Each unit's variance at this correlation, where one subject's is 1."""
        subjects = np.broadcast_to(np.asarray(self.subjects, float), np.shape(self.rates))
        return np.asarray(correlation + (1 - correlation) / subjects)


@dataclass(frozen=True, eq=False)
class TTest:
    """An estimate with its two-sided t test and 95% interval, one for each experiment.

    All but the estimate are missing if a cell has a single unit.
    """

    estimate: Numbers
    standard_error: Numbers
    df: Numbers
    p: Numbers
    low: Numbers
    high: Numbers

    @property
    def t(self) -> Numbers:
        return self.estimate / self.standard_error


@dataclass(frozen=True, eq=False)
class _Part:
    """Cells that share units, and what they add to an estimate's variance.

    `by_design` is what they would add if subjects had a variance of 1 and the working correlation.
    """

    cells: list[UnitRates]
    variance: Numbers
    by_design: Numbers

    @classmethod
    def of(cls, cells: list[UnitRates], weights: list[float], places: list[_Places]) -> "_Part":
        units = np.unique(np.concatenate(places))
        experiments = np.shape(cells[0].rates)[:-1]
        # What each unit adds to the estimate's error, through all the cells that it is in.
        errors, by_design = np.zeros((*experiments, len(units))), np.zeros(experiments)
        for cell, weight, own in zip(cells, weights, places, strict=True):
            rates, n = np.asarray(cell.rates, float), cell.count
            deviations = rates - rates.mean(axis=-1, keepdims=True)
            errors[..., units.searchsorted(own)] += weight * deviations / math.sqrt(n * (n - 1))
            by_design += weight**2 * cell.design_variances().mean(axis=-1) / n
        return cls(cells, (errors**2).sum(axis=-1), by_design)

    @property
    def units(self) -> int:
        return min(cell.count for cell in self.cells)


def contrast(cells: Sequence[UnitRates], weights: Sequence[float]) -> TTest:
    """Estimate and test a weighted sum of the cells' means, in one experiment or many at once.

    Args:
        cells: The cells. Those with `ids` in common are compared within those units.
        weights: One for each cell: (1, -1) for a difference, (1, -1, -1, 1) for one of differences.

    Example:
        >>> test = contrast([UnitRates([0.6, 0.7, 0.8]), UnitRates([0.1, 0.2, 0.3])], (1, -1))
        >>> f"{test.estimate:.2f}, from {test.low:.2f} to {test.high:.2f}"
        '0.50, from 0.27 to 0.73'
    """
    means = [np.asarray(cell.rates, float).mean(axis=-1) for cell in cells]
    estimate = np.asarray(np.tensordot(weights, means, 1))
    if min(cell.count for cell in cells) < 2:
        return TTest(estimate, *np.full((5, *estimate.shape), np.nan))

    places = _places(cells)
    parts = [
        _Part.of([cells[k] for k in own], [weights[k] for k in own], [places[k] for k in own])
        for own in _linked(places)
    ]
    variance = np.sum([_variance(part, parts) for part in parts], axis=0)
    df = satterthwaite([part.by_design for part in parts], [part.units - 1 for part in parts])
    error = np.sqrt(np.where(variance > _NO_SPREAD, variance, np.nan))
    if_flat = np.where(estimate**2 <= _NO_SPREAD, 1.0, _chance_of_split(cells, len(parts)))
    p = np.where(np.isnan(error), if_flat, 2 * stdtr(df, -np.abs(estimate) / error))
    low, high = (estimate + stdtrit(df, tail) * error for tail in (0.025, 0.975))
    if len(parts) == 1 and len(cells) == 2 and parts[0].units < MANY_UNITS and _are_rates(cells):
        # A few units may all lack the subjects who change much, and then agree too well.
        effective = parts[0].units / cells[0].design_variances(_OF_CHANGES).mean(axis=-1)
        low, high = -_widened(-low, -estimate, effective), _widened(high, estimate, effective)
    return TTest(estimate, error, df, p, low, high)


def _variance(part: _Part, parts: Sequence[_Part]) -> Numbers:
    """The variance that a part adds, raised if its units are few and vary less than the others."""
    if part.units >= MANY_UNITS:
        return part.variance
    if len(part.cells) == 1:
        pooled = pooled_variance([cell for other in parts for cell in other.cells])
        return raised(part.variance, part.by_design, part.cells[0], pooled)
    paired = [other for other in parts if len(other.cells) > 1]
    relative = [other.variance / other.by_design for other in paired]
    subjects = [other.cells[0].variance_of_subjects()[1] for other in paired]
    pooled = np.average(relative, axis=0, weights=subjects)
    return np.asarray(np.maximum(part.variance, pooled * part.by_design))


def _are_rates(cells: Sequence[UnitRates]) -> bool:
    rates = np.concatenate([np.ravel(cell.rates) for cell in cells])
    return bool(rates.min() >= 0 and rates.max() <= 1)


def _widened(high: Numbers, change: Numbers, subjects: Numbers) -> Numbers:
    """The upper limit of a `change` in a rate, raised to Wilson's limit for a share of `subjects`.

    That is the limit if the change is the share of them who switch. It never crosses zero.
    """
    share, pull = np.where(high < 0, -change, np.maximum(change, 0)), ndtri(0.975) ** 2 / subjects
    margin = np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return np.asarray(np.maximum(high, (np.sign(high) * (share + pull / 2) + margin) / (1 + pull)))


def pooled_variance(cells: Sequence[UnitRates]) -> Numbers:
    """The variance of single subjects' rates within cells."""
    found = [cell.variance_of_subjects() for cell in cells]
    return np.asarray(sum(v * df for v, df in found) / sum(df for _, df in found))


def raised(variance: Numbers, by_design: Numbers, cell: UnitRates, pooled: Numbers) -> Numbers:
    """The `variance` that a cell adds, as if its subjects had at least `pooled`.

    `by_design` is what it would add if they had a variance of 1. It stands in where none varies.
    """
    own, _ = cell.variance_of_subjects()
    varies = own > _NO_SPREAD
    relative = np.where(varies, variance / np.where(varies, own, 1), by_design)
    return np.asarray(relative * np.maximum(own, pooled))


def satterthwaite(variances: Sequence[ArrayLike], freedom: Sequence[float]) -> Numbers:
    """The degrees of freedom of a sum of independent `variances`."""
    shares = np.asarray(variances) / np.asarray(variances).sum(axis=0)
    return np.asarray(1 / sum(share**2 / df for share, df in zip(shares, freedom, strict=True)))


def _places(cells: Sequence[UnitRates]) -> list[_Places]:
    """A number for each unit of each cell, which is the same wherever the unit recurs."""
    numbers: dict[object, int] = {}
    places = []
    for k, cell in enumerate(cells):
        ids = [(k, n) for n in range(cell.count)] if cell.ids is None else np.ravel(cell.ids)
        places.append(np.array([numbers.setdefault(one, len(numbers)) for one in ids]))
    return places


def _linked(places: Sequence[_Places]) -> list[_Places]:
    """The sets of cells that share units. Different sets are independent."""
    shares = np.array([[np.isin(a, b).any() for b in places] for a in places])
    count, labels = connected_components(shares)
    return [np.flatnonzero(labels == label) for label in range(count)]


def _chance_of_split(cells: Sequence[UnitRates], independent: int) -> float:
    """The p of cells whose units don't vary, where t is undefined: the chance of so clean a split.

    It counts the permutations of two independent cells' units, and otherwise changes of sign.
    """
    counts = [cell.count for cell in cells]
    if independent == len(cells) == 2:
        return 2 / math.comb(sum(counts), min(*counts, 60))
    return 2 * 0.5 ** min(counts)
