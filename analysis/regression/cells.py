"""The observations of one model, gathered into cells.

A cell is the observations of one cluster that agree in every variable. All estimates depend only on
each cell's size and its sum of outcomes, and a million choices often make a few thousand cells.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.labels import counted
from analysis.regression.expressions import Expression, find_category
from analysis.regression.formulas import Formula
from analysis.regression.variables import Variables
from analysis.statistics.contrasts import UnitRates
from analysis.units import Codes, Mask, combined_codes
from pd_game.errors import PdlabError

_NO_UNITS = UnitRates(())


@dataclass(frozen=True, eq=False)
class Cells:
    """A model's data, with an entry for each cell. Cells come sorted by cluster.

    Attributes:
        formula: The model.
        cluster: The cell's cluster, counted from 0.
        size: Its number of observations.
        mean: Their mean outcome.
        spread: The sum of their squared deviations from that mean.
        row: A row of the decision table that lies in the cell.
        steps: The factors that take a few values: categories and conditions.
        numbers: The variables from which the other factors are worked out.
        effects: The cell's group in each of the fixed effects.
        units: Each cluster's subjects, and the mean and spread of their outcomes.
        notes: What was left out.
    """

    formula: Formula
    cluster: Codes
    size: NDArray[np.float64]
    mean: NDArray[np.float64]
    spread: NDArray[np.float64]
    row: Codes
    steps: pd.DataFrame
    numbers: pd.DataFrame
    effects: pd.DataFrame
    units: UnitRates = _NO_UNITS
    notes: tuple[str, ...] = ()

    def factors(self, changed: Mapping[str, object] | None = None) -> pd.DataFrame:
        """A column for each factor, as if the variables in `changed` had other values."""
        numbers = self.numbers.assign(**changed) if changed else self.numbers
        smooth = {
            name: factor.evaluate(numbers.__getitem__, len(numbers))
            for name, factor in self.formula.factors.items()
            if name not in self.steps
        }
        return self.steps.assign(**smooth)

    def without(self, dropped: Mask, why: str) -> "Cells":
        """The other cells, with a note on those that were `dropped`."""
        if not dropped.any():
            return self
        if dropped.all():
            raise PdlabError(f'"{self.formula.text}" has no observations left: all are {why}.')
        kept = ~dropped
        note = f"Left out: {counted(int(self.size[dropped].sum()), 'observation')} {why}."
        return replace(
            self,
            cluster=pd.factorize(self.cluster[kept])[0],
            size=self.size[kept],
            mean=self.mean[kept],
            spread=self.spread[kept],
            row=self.row[kept],
            steps=_some(self.steps, kept),
            numbers=_some(self.numbers, kept),
            effects=_some(self.effects, kept),
            units=self.units.take(np.unique(self.cluster[kept])),
            notes=(*self.notes, note),
        )


def gather(
    formula: Formula, variables: Variables, rows: Codes, clusters: Codes, means_by: Codes | None
) -> Cells:
    """The cells of a model.

    Args:
        formula: The model.
        variables: Its variables.
        rows: The rows of the decision table to use. Those with a missing value are left out.
        clusters: The cluster of each row of the table.
        means_by: A code for each row of the table, such as its subject's. If given, the rows with
            one code become one observation of their means, except where categories set them apart.
    """

    def lookup(name: str) -> pd.Series:
        return variables[name].take(rows).reset_index(drop=True)

    def value(factor: Expression) -> pd.Series:
        identities = variables.identities(factor.column) if factor.column else None
        if identities is None:
            return factor.evaluate(lookup, len(rows))
        return identities.take(rows).reset_index(drop=True)

    outcome = variables.outcome(formula.outcome).take(rows).reset_index(drop=True)
    if outcome.dtype == "category" or formula.outcome.is_category:
        raise PdlabError(
            f'The outcome of "{formula.text}" must be a number. For C and D, use cooperate. A '
            "condition is 1 where it holds, as in I(action == 'NAME') for the share of an action."
        )
    steps: dict[str, pd.Series] = {}
    numbers: dict[str, pd.Series] = {}
    for name, factor in formula.factors.items():
        values = value(factor)
        if factor.is_category or values.dtype == "category":
            steps[name] = _as_categories(values, factor)
        elif factor.is_condition:
            steps[name] = values
        else:
            numbers |= {used: _as_numbers(used, lookup(used), factor) for used in factor.names}
    effects = {
        name: _crossed([value(factor) for factor in factors])
        for name, factors in formula.fixed_effects.items()
    }
    blank = {formula.outcome.text.strip("`"): outcome, **steps, **numbers, **effects}
    complete, notes = _complete(blank, formula)

    index = pd.RangeIndex(len(rows))
    frames = [_some(pd.DataFrame(part, index), complete) for part in (steps, numbers, effects)]
    rows, values = rows[complete], outcome.to_numpy()[complete]
    if means_by is None:
        cells = _of_choices(formula, values, rows, clusters[rows], frames)
    else:
        cells = _of_means(formula, values, rows, clusters[rows], frames, means_by[rows])
    cells = replace(
        cells, units=_units(values, clusters[rows], variables.subjects[rows]), notes=notes
    )
    undefined = cells.factors().isna()
    names = ", ".join(undefined.columns[undefined.any()])
    return cells.without(undefined.any(axis=1).to_numpy(bool), f"in which {names} is undefined")


def _of_choices(
    formula: Formula, outcome: np.ndarray, rows: Codes, clusters: Codes, frames: list[pd.DataFrame]
) -> Cells:
    codes, member = _cell_codes(clusters, frames)
    size = np.bincount(codes).astype(float)
    mean = np.bincount(codes, outcome) / size
    spread = np.bincount(codes, (outcome - mean[codes]) ** 2).astype(float)
    steps, numbers, effects = (_some(frame, member) for frame in frames)
    cluster = pd.factorize(clusters[member])[0]
    return Cells(formula, cluster, size, mean, spread, rows[member], steps, numbers, effects)


def _of_means(
    formula: Formula,
    outcome: np.ndarray,
    rows: Codes,
    clusters: Codes,
    frames: list[pd.DataFrame],
    owners: Codes,
) -> Cells:
    """The cells of a model of means: each is one observation, the mean of an owner's rows."""
    steps, numbers, effects = frames
    texts = numbers.select_dtypes("category")
    codes, member = _cell_codes(clusters, [pd.DataFrame(owners), steps, texts, effects])
    averaged = _some(texts, member).join(numbers.drop(columns=texts.columns).groupby(codes).mean())
    return Cells(
        formula,
        cluster=pd.factorize(clusters[member])[0],
        size=np.ones(len(member)),
        mean=np.bincount(codes, outcome) / np.bincount(codes),
        spread=np.zeros(len(member)),
        row=rows[member],
        steps=_some(steps, member),
        numbers=averaged,
        effects=_some(effects, member),
    )


def _units(outcome: np.ndarray, clusters: Codes, subjects: Codes) -> UnitRates:
    """The subjects' mean outcomes, summed up for each cluster."""
    codes, member = _cell_codes(clusters, [pd.DataFrame(subjects)])
    means = pd.Series(np.bincount(codes, outcome) / np.bincount(codes)).groupby(clusters[member])
    return UnitRates(means.mean().values, means.size().values, spread=means.var(ddof=0).values)


def _cell_codes(clusters: Codes, frames: list[pd.DataFrame]) -> tuple[Codes, Codes]:
    """Each row's cell, and one row of each cell."""
    keys = pd.concat([pd.Series(clusters), *frames], axis=1, ignore_index=True)
    codes = combined_codes(keys, keys.columns)
    member = np.empty(codes.max() + 1, np.int64)
    member[codes] = np.arange(len(codes))
    return codes, member


def _complete(columns: dict[str, pd.Series], formula: Formula) -> tuple[Mask, tuple[str, ...]]:
    """The rows in which nothing is missing, and a note on the others."""
    blanks = {name: column.isna().to_numpy() for name, column in columns.items() if column.hasnans}
    if not blanks:
        return np.ones(len(next(iter(columns.values()))), bool), ()
    lacking = np.logical_or.reduce(list(blanks.values()))
    names = " or ".join(blanks)
    if lacking.all():
        raise PdlabError(f'"{formula.text}" has no observations: every choice lacks {names}.')
    return ~lacking, (f"Left out: {counted(int(lacking.sum()), 'choice')} without {names}.",)


def _as_numbers(name: str, values: pd.Series, factor: Expression) -> pd.Series:
    """A variable of a smooth factor. One that a condition tests may stay categorical."""
    if values.dtype != "category" or name in factor.tested:
        return values
    return values.astype(float)


def _as_categories(values: pd.Series, factor: Expression) -> pd.Series:
    """The values as categories, with the base first."""
    categories = values.astype("category").cat.remove_unused_categories()
    if values.dtype != "category":
        categories = categories.cat.rename_categories(lambda number: f"{number:.15g}")
    if factor.base is None:
        return categories
    order = list(categories.cat.categories)
    base = order.pop(find_category(categories.array, factor.base, f"base in {factor.text}:"))
    return categories.cat.reorder_categories([base, *order])


def _crossed(columns: list[pd.Series]) -> pd.Series:
    """A category for each combination of values; missing where any is."""
    keys = pd.concat(columns, axis=1, ignore_index=True)
    codes = pd.Series(combined_codes(keys, keys.columns))
    return codes.where(keys.notna().all(axis=1)).astype("category")


def _some(frame: pd.DataFrame, rows: Mask | Codes) -> pd.DataFrame:
    """Some rows, numbered from 0, with only the categories that they have."""
    frame = frame.iloc[rows].reset_index(drop=True)
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame
