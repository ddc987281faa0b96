"""Average marginal effects of a probit or logit model.

An effect belongs to a variable, not to a term, so it runs through all interactions and powers. For
a category, a condition or a variable of 0 and 1 it is the change from the base; else a derivative.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.regression.fitting import chance, log_slope
from analysis.regression.terms import Terms
from analysis.statistics.sandwich import Matrix

_STEP = 1e-5
_MOST_CATEGORIES = 50


def marginal_effects(
    terms: Terms, coefficients: Matrix, model: str
) -> tuple[list[str], Matrix, Matrix]:
    """The effects' names, their values and (columns, effects) their gradients."""
    weights = terms.cells.size / terms.cells.size.sum()
    names, values, gradients = [], [], []
    for name, low, high, distance in _changes(terms):
        value, gradient = 0.0, np.zeros(len(coefficients))
        for factors, sign in ((high, 1), (low, -1)):
            matrix = terms.matrix_if(factors)
            index = matrix @ coefficients
            share = sign * weights / distance
            value += share @ chance(index, model)
            gradient += (share * np.exp(log_slope(index, model))) @ matrix
        if np.isfinite(value):
            names.append(name)
            values.append(value)
            gradients.append(gradient)
    return names, np.array(values), np.reshape(gradients, (-1, len(coefficients))).T


def _changes(terms: Terms) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, Matrix | float]]:
    """Each effect's name, the factors before and after its change, and the size of that change."""
    cells = terms.cells
    factors = cells.factors()
    smooth = [factor for name, factor in cells.formula.factors.items() if name not in cells.steps]
    done = {name for factor in smooth for name in factor.tested}  # A step has no derivative.
    for name, factor in cells.formula.factors.items():
        if name in cells.steps:
            yield from _steps(name, factors, terms.dropped)
            continue
        for variable in (used for used in factor.names if used not in done):
            done.add(variable)
            values = cells.numbers[variable].to_numpy()
            if variable in terms.dropped or values.min() == values.max():
                continue
            if np.isin(values, (0, 1)).all():
                yield variable, cells.factors({variable: 0.0}), cells.factors({variable: 1.0}), 1.0
            else:
                step = _STEP * values.std()
                low, high = (cells.factors({variable: values + move}) for move in (-step, step))
                yield variable, low, high, 2 * step


def _steps(
    name: str, factors: pd.DataFrame, dropped: list[str]
) -> Iterator[tuple[str, pd.DataFrame, pd.DataFrame, float]]:
    """The changes from a category's base to each other value, or from false to true.

    There is none to a value whose term was dropped, as the data say nothing of it.
    """
    column = factors[name]

    def all_at(value: object) -> pd.DataFrame:
        return factors.assign(**{name: pd.Series(value, factors.index, column.dtype)})

    if column.dtype != "category":
        if name not in dropped:
            yield name, all_at(0.0), all_at(1.0), 1.0
    elif len(column.cat.categories) <= _MOST_CATEGORIES:
        base, *others = column.cat.categories
        for other in others:
            if (label := f"{name}[T.{other}]") not in dropped:
                yield label, all_at(base), all_at(other), 1.0
