"""A model's matrix of terms: fixed effects added or absorbed, and redundant columns left out."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.regression.cells import Cells
from analysis.regression.formulas import INTERCEPT
from analysis.statistics.sandwich import Matrix, information_root
from analysis.units import Codes
from pd_game.errors import PdlabError

MOST_COLUMNS = 1000
MOST_NUMBERS = 60_000_000
"""The limit on cells times columns, and on clusters times columns squared."""

_TOLERANCE = 1e-8


@dataclass(frozen=True, eq=False)
class Terms:
    """The columns of a model: first the indicators of fixed effects, then the named terms.

    Attributes:
        cells: The data.
        names: The named terms that are estimated.
        dropped: Those that don't vary, or follow from the columns before them.
        matrix: (cells, columns) The columns, less the absorbed means.
        absorbed: Each cell's group in the fixed effect that is taken out by subtracting means.
    """

    cells: Cells
    names: list[str]
    dropped: list[str]
    matrix: Matrix
    absorbed: Codes | None

    @classmethod
    def of(cls, cells: Cells, linear: bool) -> "Terms":
        """The terms of a model. A `linear` one absorbs its largest fixed effect within clusters.

        That leaves the other coefficients and their CR2 errors as they are with indicators.
        """
        groups = {name: column.cat.codes.to_numpy() for name, column in cells.effects.items()}
        nested = [name for name, codes in groups.items() if _is_nested(codes, cells.cluster)]
        absorbed = None
        if linear and nested:
            absorbed = groups.pop(max(nested, key=lambda name: groups[name].max()))
        factors = cells.factors()
        levels = sum(int(codes.max()) + 1 for codes in groups.values())
        _check_size(cells, levels + cells.formula.most_columns(factors))

        named = cells.formula.matrix(factors)
        if len(cells.effects.columns):
            named = named.drop(columns=INTERCEPT, errors="ignore")
        columns = [codes[:, None] == np.arange(int(codes.max()) + 1) for codes in groups.values()]
        whole = np.hstack([*columns, named.to_numpy()]) if columns else named.to_numpy()
        lengths = np.sqrt(np.einsum("i,ij,ij->j", cells.size, whole, whole))
        within = _less_means(whole, absorbed, cells.size)
        kept = _independent(information_root(within, cells.size), lengths)
        names, dropped = list(named.columns[kept[levels:]]), list(named.columns[~kept[levels:]])
        if not names:
            raise PdlabError(
                f'"{cells.formula.text}" has no term that varies within its fixed effects.'
            )
        return cls(cells, names, dropped, within if kept.all() else within[:, kept], absorbed)

    @property
    def indicators(self) -> int:
        """The number of columns that belong to fixed effects."""
        return self.matrix.shape[1] - len(self.names)

    def matrix_if(self, factors: pd.DataFrame) -> Matrix:
        """The `matrix` that the cells would have with other factors."""
        named = self.within(self.cells.formula.matrix(factors)[self.names].to_numpy())
        return np.hstack([self.matrix[:, : self.indicators], named]) if self.indicators else named

    def within(self, columns: Matrix) -> Matrix:
        """(cells, any) `columns` less their means in the groups of the absorbed fixed effect."""
        return _less_means(columns, self.absorbed, self.cells.size)

    def contrasts(self) -> Matrix:
        """(columns, named terms) Picks each named term's coefficient out of all."""
        return np.eye(self.matrix.shape[1])[:, self.indicators :]


def _is_nested(groups: Codes, clusters: Codes) -> bool:
    """Whether each group lies in one cluster."""
    home = np.empty(int(groups.max()) + 1, clusters.dtype)
    home[groups] = clusters
    return bool((home[groups] == clusters).all())


def _less_means(columns: Matrix, groups: Codes | None, size: Matrix) -> Matrix:
    if groups is None:
        return columns
    totals = np.column_stack([np.bincount(groups, size * column) for column in columns.T])
    return columns - (totals / np.bincount(groups, size)[:, None])[groups]


def _independent(root: Matrix, lengths: Matrix) -> NDArray[np.bool_]:
    """Whether each column adds to those before it more than a rounding error of its length.

    The columns of the `root` are short, and lie at the same angles as those of the whole matrix.
    """
    columns = root.T
    basis = np.zeros((0, columns.shape[1]))
    kept = np.zeros(len(columns), bool)
    for place, column in enumerate(columns):
        for _ in range(2):  # A second pass removes the rounding error of the first.
            column = column - (basis @ column) @ basis
        if (length := np.linalg.norm(column)) > _TOLERANCE * lengths[place]:
            basis = np.vstack([basis, column / length])
            kept[place] = True
    return kept


def _check_size(cells: Cells, columns: int) -> None:
    clusters = int(cells.cluster.max()) + 1
    most = min(MOST_COLUMNS, MOST_NUMBERS // len(cells.size), int((MOST_NUMBERS / clusters) ** 0.5))
    if columns > most:
        raise PdlabError(
            f'"{cells.formula.text}" has about {columns:,} terms; with these data the limit is '
            f"{most:,}. A linear model takes any number of fixed effects that lie within clusters "
            'if they follow a |, as in "cooperate ~ supergame | subject".'
        )
