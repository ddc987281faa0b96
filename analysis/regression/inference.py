"""One model from its cells to its estimates, standard errors and p-values."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from analysis.labels import some_of
from analysis.regression.cells import Cells
from analysis.regression.effects import marginal_effects
from analysis.regression.fitting import (
    LINEAR,
    Solution,
    fit_binary,
    fit_linear,
    without_constant_groups,
)
from analysis.regression.randomisation import randomisation_p
from analysis.regression.results import CR1, FittedModel, Method
from analysis.regression.terms import Terms
from analysis.regression.variables import Variables
from analysis.regression.wild import wild_p
from analysis.statistics.sandwich import Matrix
from analysis.units import Units
from pd_game.errors import PdlabError
from pd_game.seeds import derive_seed

_FEW_DF = 2
_FEW_PER_EFFECT = 20


@dataclass(frozen=True, eq=False)
class _Fit:
    """A solution with what it was fitted to, which together can test any contrast."""

    terms: Terms
    solution: Solution
    method: Method

    def test(self, names: list[str], estimates: Matrix, contrasts: Matrix) -> pd.DataFrame:
        """A row for each estimate. `contrasts` (columns, estimates) are their gradients."""
        variances, freedom = self._variances(contrasts)
        errors = np.where(self.solution.perfect | (variances <= 0), np.nan, np.sqrt(variances))
        margins = stdtrit(freedom, 0.975) * errors
        columns = {
            "estimate": estimates,
            "standard_error": errors,
            "df": freedom,
            "p": 2 * stdtr(freedom, -np.abs(estimates) / errors),
            "low": estimates - margins,
            "high": estimates + margins,
            "p_wild": np.nan,
            "p_randomisation": np.nan,
        }
        table = pd.DataFrame(columns, pd.Index(names, name="term"))
        if self.method.wild and (known := np.isfinite(errors)).any():
            seed = derive_seed(self.method.seed or 0, "wild")
            table.loc[known, "p_wild"] = wild_p(
                self.solution.sandwich,
                contrasts[:, known],
                estimates[known],
                self.method.wild,
                seed,
            )
        return table

    def _variances(self, contrasts: Matrix) -> tuple[Matrix, Matrix]:
        """Each contrast's variance and its degrees of freedom."""
        sandwich = self.solution.sandwich
        if self.method.errors != CR1:
            return sandwich.cr2(contrasts)
        clusters, columns = sandwich.scores.shape
        observations = self.terms.cells.size.sum()
        columns += self.terms.absorbed is not None  # Stata's xtreg counts only their constant.
        factor, freedom = clusters / (clusters - 1), np.inf
        if self.method.model == LINEAR:
            factor *= (observations - 1) / max(observations - columns, 1)
            freedom = clusters - 1
        variances = factor * sandwich.cr0(contrasts)
        variances[sandwich.rests_on_one(contrasts)] = np.nan
        return variances, np.full(len(variances), float(freedom))


def estimate(
    cells: Cells, method: Method, variables: Variables, units: Units, group: str | None
) -> FittedModel:
    """Fit one model to its cells, and test each term in the ways that `method` asks for."""
    linear = method.model == LINEAR
    if not linear:
        cells = without_constant_groups(cells, method.model)
    clusters = units[cells.row]
    if clusters.count < 2:
        message = f'"{cells.formula.text}" has only {clusters}, and clustered errors need several.'
        if clusters.name != "subject":
            message += " --cluster subject gives errors, but ignores that the subjects interact."
        raise PdlabError(message)
    terms = Terms.of(cells, linear)
    solution = (
        fit_linear(terms) if linear else fit_binary(terms, method.model, method.errors == CR1)
    )
    fit = _Fit(terms, solution, method)
    contrasts = terms.contrasts()
    table = fit.test(terms.names, solution.coefficients @ contrasts, contrasts)
    effects = None
    if not linear:
        effects = fit.test(*marginal_effects(terms, solution.coefficients, method.model))
    if method.randomise:
        found = _randomise(terms, method, variables, clusters)
        table["p_randomisation"] = pd.Series(found, dtype=float)
    return FittedModel(
        formula=cells.formula.text,
        outcome=cells.formula.outcome.text.strip("`"),
        group=group,
        observations=int(cells.size.sum()),
        clusters=clusters.count,
        unit=clusters.name,
        terms=table,
        marginal_effects=effects,
        fixed_effects=tuple(cells.effects.columns),
        dropped=tuple(terms.dropped),
        r_squared=solution.r_squared,
        log_likelihood=solution.log_likelihood,
        notes=(*cells.notes, *_cautions(fit, table)),
    )


def _randomise(
    terms: Terms, method: Method, variables: Variables, clusters: Units
) -> dict[str, float]:
    """Each term's p by randomisation inference, if whole clusters got the treatment."""
    name = str(method.randomise)
    cells = terms.cells
    assigned = variables[name].take(cells.row)
    if assigned.hasnans or assigned.groupby(cells.cluster).nunique().max() > 1:
        raise PdlabError(
            f"Randomisation inference deals {name} to whole clusters, so it needs one value in "
            f"each {clusters.name}."
        )
    seed = derive_seed(method.seed or 0, "randomisation")
    return randomisation_p(terms, name, assigned, method.deals, seed)


def _cautions(fit: _Fit, table: pd.DataFrame) -> list[str]:
    """Notes on terms that were dropped, and on errors and estimates that can't be trusted."""
    cells, found = fit.terms.cells, []
    if dropped := fit.terms.dropped:
        found.append(f"Dropped, as constant or implied by other terms: {some_of(dropped)}.")
    if fit.solution.perfect:
        found.append("No standard errors: the clusters don't differ from the model at all.")
    elif unknown := list(table.index[table["standard_error"].isna()]):
        found.append(f"No standard error, as one cluster alone bears on it: {some_of(unknown)}.")
    if rough := list(table.index[table["df"] < _FEW_DF]):
        found.append(f"Fewer than {_FEW_DF} degrees of freedom, so p is rough: {some_of(rough)}.")
    if fit.method.model != LINEAR:
        for name, groups in cells.effects.items():
            if cells.size.sum() < _FEW_PER_EFFECT * groups.nunique():
                found.append(
                    f"With so few observations for each {name}, a {fit.method.model} model's "
                    "coefficients are biased; the linear model's aren't."
                )
    return found
