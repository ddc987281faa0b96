"""The regressions of Kasberger et al. (2023): least squares on δ, R and the theory's measures.

They are fitted like those of `regress`, but to a table with a row for each subject or run.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from analysis.regression.cells import gather
from analysis.regression.formulas import INTERCEPT, Formula
from analysis.regression.inference import estimate
from analysis.regression.results import CLASSICAL, CR2, FittedModel, Method
from analysis.regression.variables import Variables
from analysis.sample.games import ERRORS, GAME, has_theory, with_theory
from analysis.statistics.choices import PREVIOUS, Choices
from analysis.statistics.printing import estimates
from analysis.units import Roster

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


def least_squares(
    table: pd.DataFrame,
    outcome: str,
    terms: Sequence[str],
    *,
    dummies: Sequence[str] = (),
    cluster: str | None = None,
) -> FittedModel:
    """Least squares with a constant, on the rows where nothing is missing.

    Each column in `dummies` adds an indicator for each value but its lowest. Standard errors are
    CR2, clustered by the column `cluster`. Without one they are classical, for independent runs.
    """
    formula = Formula.parse(f"{outcome} ~ {' + '.join([*terms, *(f'C({d})' for d in dummies)])}")
    table = table.reset_index(drop=True).assign(
        subject=table["subject"].array if cluster and "subject" in table else 0,
        matching_group=table[cluster].array if cluster else 0,
    )
    roster = Roster(table.drop(columns=["treatment", "session"], errors="ignore"))
    everything, units = np.ones(len(table), bool), roster.clustered_by("matching_group").units()
    variables = Variables(roster, everything, everything)
    cells = gather(formula, variables, np.flatnonzero(everything), units.codes, None)
    return estimate(cells, Method(errors=CR2 if cluster else CLASSICAL), variables, units, None)


def theory_regressions(
    table: pd.DataFrame,
    outcome: str,
    *,
    controls: Sequence[str] = (),
    dummies: Sequence[str] = (),
    cluster: str | None = None,
) -> dict[str, FittedModel]:
    """The four `MODELS` of `outcome`, each with the same controls and dummies."""
    table = with_theory(table)
    return {
        name: least_squares(table, outcome, [*terms, *controls], dummies=dummies, cluster=cluster)
        for name, terms in MODELS.items()
    }


def _has_every_measure(table: pd.DataFrame) -> bool:
    """Whether theory gives a number for each term. Errors can leave a threshold without one."""
    terms = list({term for terms in MODELS.values() for term in terms})
    return bool(np.isfinite(with_theory(table)[terms].astype(float)).all(axis=None))


def game_regressions(choices: Choices, first_rounds: bool) -> dict[str, dict[str, FittedModel]]:
    """The models of subjects' rates, for each kind of player that was seen in several games.

    A kind whose cooperation never varies, or that has a single independent unit, gets none.
    """
    counts = choices.counts
    if first_rounds:
        counts = counts[counts["previous"] == PREVIOUS[0]]
    sums = counts.groupby(["group", "unit", "subject"])[["total", "choices"]].sum()
    subjects = (100 * sums["total"] / sums["choices"]).rename("cooperates")
    described = choices.groups[["players", "independent", "standard", *GAME, *ERRORS]]
    described = described[choices.groups["game"].isna()]
    table = subjects.reset_index().join(described, on="group")
    found = {}
    for players, part in table.dropna(subset=["delta", "R"]).groupby("players", sort=False):
        if (
            len(part[GAME].drop_duplicates()) < 2
            or part[["cooperates", "unit"]].nunique().min() < 2
        ):
            continue
        if has_theory(part).all() and _has_every_measure(part):
            models = theory_regressions(part, "cooperates", cluster="unit")
        else:
            models = {"1": least_squares(part, "cooperates", MODELS["1"], cluster="unit")}
        known = part["independent"].all()
        found[players] = {
            name: fit if known else fit.estimates_only() for name, fit in models.items()
        }
    return found


def coefficients(fit: FittedModel) -> pd.DataFrame:
    """A row for each term, with the constant last: term, coefficient, standard_error and p."""
    table = fit.terms[["estimate", "standard_error", "p"]].rename(
        columns={"estimate": "coefficient"}
    )
    table = table.loc[sorted(table.index, key=lambda term: term == INTERCEPT)]
    names = {term: fit.labels[term].replace(" = ", "=") for term in table.index}
    return table.rename(names | {INTERCEPT: "constant"}).reset_index()


def stacked(models: Mapping[str, FittedModel]) -> pd.DataFrame:
    """A row per model and term, as numbers."""
    parts = {
        name: coefficients(fit).assign(n=fit.observations, r_squared=fit.r_squared)
        for name, fit in models.items()
    }
    return pd.concat(parts, names=["model"]).reset_index(level="model").reset_index(drop=True)


def side_by_side(models: Mapping[str, FittedModel], digits: int = 2) -> pd.DataFrame:
    """A column per model and a line per term, with standard errors in parentheses."""
    long = stacked(models)
    long["cell"] = estimates(long["coefficient"], long["standard_error"], scale=1, digits=digits)
    in_all = long.groupby("term", sort=False).size() == len(models)
    terms = sorted(in_all.index, key=lambda term: (term == "constant", in_all[term]))
    table = long.pivot(index="term", columns="model", values="cell").loc[terms, list(models)]
    table = table.rename(index=LABELS).fillna("")
    fits = models.values()
    table.loc["Observations"] = [f"{fit.observations:,}" for fit in fits]
    if any(fit.clusters > 1 for fit in fits):
        table.loc["Clusters"] = [f"{fit.clusters:,}" for fit in fits]
    table.loc["R²"] = ["" if np.isnan(fit.r_squared) else f"{fit.r_squared:z.3f}" for fit in fits]
    table.columns = [f"({name})" if name.isdigit() else name for name in models]
    return table.reset_index(names="")
