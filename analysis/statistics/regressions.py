"""The regressions of Kasberger et al. (2023): least squares on δ, R and the theory's measures.

Users' own regressions are in `analysis.regression`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from analysis.sample.games import with_theory
from analysis.tables import to_html, to_text
from pd_game.errors import PdlabError, unknown

MODELS = {
    "1": ("delta", "R"),
    "2": ("grim_is_equilibrium", "grim_is_risk_dominant"),
    "3": ("size_bad",),
    "4": ("delta_minus_delta_rd",),
}
"""The four models of Kasberger et al. (2023)."""

LABELS = {
    "delta": "δ",
    "alpha": "α",
    "nu": "ν",
    "grim_is_equilibrium": "Grim is an equilibrium",
    "grim_is_risk_dominant": "Grim is risk dominant",
    "size_bad": "sizeBAD",
    "delta_minus_delta_rd": "δ − δ_RD",
    "constant": "Constant",
}


@dataclass(frozen=True, eq=False, repr=False)
class LeastSquares:
    """A fitted model. `coefficients` has term, coefficient, standard_error and p.

    `dropped` names the terms that don't vary, or follow from those before them.
    """

    coefficients: pd.DataFrame
    n: int
    clusters: int | None
    r_squared: float
    dropped: tuple[str, ...]

    def __repr__(self) -> str:
        return to_text(side_by_side({"1": self}))

    def _repr_html_(self) -> str:
        return to_html(side_by_side({"1": self}))


def least_squares(
    table: pd.DataFrame,
    outcome: str,
    terms: Sequence[str],
    *,
    dummies: Sequence[str] = (),
    cluster: str | None = None,
) -> LeastSquares:
    """Least squares with a constant, on the rows where nothing is missing.

    Each column in `dummies` adds an indicator for each value but its lowest. Standard errors are
    classical, or clustered by the column `cluster`.
    """
    used = list(dict.fromkeys([outcome, *terms, *dummies, *([cluster] if cluster else [])]))
    for name in used:
        if name not in table:
            raise unknown("column", name, map(str, table.columns))
    rows = table[used].dropna()
    if rows.empty:
        raise PdlabError(f"No row has all of {', '.join(used)}, so there is nothing to regress.")
    design = rows[list(terms)].astype(float)
    for name in dummies:
        for value in rows[name].drop_duplicates().sort_values().iloc[1:]:
            design[f"{name}={value}"] = (rows[name] == value).astype(float)
    kept = _independent(design)
    dropped = tuple(name for name in design if name not in kept)
    design = design[kept].assign(constant=1.0)

    model = OLS(rows[outcome].astype(float), design)
    groups = pd.factorize(rows[cluster])[0] if cluster else np.arange(len(rows))
    units = int(groups.max()) + 1
    has_errors = units > design.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        if cluster and has_errors:
            fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups}, use_t=True)
        else:
            fit = model.fit()
        varies = rows[outcome].nunique() > 1
        coefficients = pd.DataFrame(
            {
                "coefficient": fit.params,
                "standard_error": fit.bse if has_errors else np.nan,
                "p": fit.pvalues if has_errors and varies else np.nan,
            }
        ).reset_index(names="term")
        r_squared = float(fit.rsquared) if varies else np.nan
    return LeastSquares(coefficients, len(rows), units if cluster else None, r_squared, dropped)


def _independent(design: pd.DataFrame) -> list[str]:
    """The columns that add something to a constant and the columns before them."""
    varying = design.loc[:, design.max() > design.min()]
    correlations = varying.corr()
    kept: list[str] = []
    for name in varying:
        trial = [*kept, name]
        if np.linalg.matrix_rank(correlations.loc[trial, trial], tol=1e-9) == len(trial):
            kept = trial
    return kept


def theory_regressions(
    table: pd.DataFrame,
    outcome: str,
    *,
    controls: Sequence[str] = (),
    dummies: Sequence[str] = (),
    cluster: str | None = None,
) -> dict[str, LeastSquares]:
    """The four `MODELS` of `outcome`, each with the same controls and dummies."""
    table = with_theory(table)
    return {
        name: least_squares(table, outcome, [*terms, *controls], dummies=dummies, cluster=cluster)
        for name, terms in MODELS.items()
    }


def stacked(models: Mapping[str, LeastSquares]) -> pd.DataFrame:
    """A row per model and term, as numbers."""
    parts = {
        name: fit.coefficients.assign(n=fit.n, r_squared=fit.r_squared)
        for name, fit in models.items()
    }
    return pd.concat(parts, names=["model"]).reset_index(level="model").reset_index(drop=True)


def side_by_side(models: Mapping[str, LeastSquares], digits: int = 2) -> pd.DataFrame:
    """A column per model as journals print it, with standard errors in parentheses."""
    long = stacked(models)
    in_all = long.groupby("term", sort=False).size() == len(models)
    terms = sorted(in_all.index, key=lambda term: (term == "constant", in_all[term]))
    columns = {"": [*(LABELS.get(term, term) for term in terms), "Observations", "Clusters", "R²"]}
    for name, fit in models.items():
        cells = {
            row.term: f"{row.coefficient:z.{digits}f}"
            + ("" if np.isnan(row.standard_error) else f" ({row.standard_error:.{digits}f})")
            for row in fit.coefficients.itertuples()
        }
        columns[f"({name})" if name.isdigit() else name] = [
            *(cells.get(term, "") for term in terms),
            f"{fit.n:,}",
            f"{fit.clusters:,}" if fit.clusters else "",
            "" if np.isnan(fit.r_squared) else f"{fit.r_squared:z.3f}",
        ]
    table = pd.DataFrame(columns)
    clustered = any(fit.clusters for fit in models.values())
    return table if clustered else table[table[""] != "Clusters"].reset_index(drop=True)
