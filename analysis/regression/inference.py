"""One model from its cells to its estimates, standard errors and p-values."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import chdtrc, fdtrc, stdtr, stdtrit

from analysis.labels import some_of
from analysis.regression.cells import Cells
from analysis.regression.effects import marginal_effects
from analysis.regression.fitting import (
    LINEAR,
    Solution,
    coefficients_of_ones,
    fit_binary,
    fit_linear,
    has_rates,
    without_constant_groups,
)
from analysis.regression.labels import Pieces, label, split_terms
from analysis.regression.randomisation import randomisation_p
from analysis.regression.restrictions import Restrictions, read_restrictions
from analysis.regression.results import CLASSICAL, CR1, CR2, FittedModel, Method
from analysis.regression.sizes import cr2_by_class, size_classes
from analysis.regression.terms import Terms
from analysis.regression.variables import Variables
from analysis.regression.wild import FEWEST_FOR_WILD, wild_p
from analysis.statistics.means import korn_graubard
from analysis.statistics.sandwich import Matrix
from analysis.units import Mask, Units
from pd_game.errors import PdlabError
from pd_game.seeds import derive_seed

_FEW_PER_EFFECT = 20


@dataclass(frozen=True, eq=False)
class Fit:
    """A solution with what it was fitted to, which together can test any contrast."""

    terms: Terms
    solution: Solution
    method: Method

    def test(self, names: list[str], estimates: Matrix, contrasts: Matrix) -> pd.DataFrame:
        """A row for each estimate. `contrasts` (columns, estimates) are their gradients."""
        variances, freedom = self._variances(contrasts)
        errors = np.where(self.solution.perfect | (variances <= 0), np.nan, np.sqrt(variances))
        low, high = self._intervals(estimates, errors, freedom, contrasts)
        columns = {
            "estimate": estimates,
            "standard_error": errors,
            "df": freedom,
            "p": 2 * stdtr(freedom, -np.abs(estimates) / errors),
            "low": low,
            "high": high,
            "p_wild": np.nan,
            "p_randomisation": np.nan,
        }
        table = pd.DataFrame(columns, pd.Index(names, name="term"))
        if self.method.wild and (known := np.isfinite(errors) & self.wild_holds(contrasts)).any():
            seed = derive_seed(self.method.seed or 0, "wild")
            table.loc[known, "p_wild"] = wild_p(
                self.solution.sandwich,
                contrasts[:, known],
                estimates[known],
                self.method.wild,
                seed,
            )
        return table

    def joint_test(self, claims: Restrictions) -> dict[str, float]:
        """The F test of some restrictions together. Redundant ones count once."""
        contrasts = self.terms.contrasts() @ claims.weights.T
        estimates = self.solution.coefficients @ contrasts - claims.values
        ranks = [np.linalg.matrix_rank(contrasts[:, : n + 1]) for n in range(len(estimates))]
        new = np.diff(ranks, prepend=0) > 0
        contrasts, estimates, count = contrasts[:, new], estimates[new], int(new.sum())
        found = {"f": np.nan, "restrictions": count, "df": np.nan, "p": np.nan}
        sandwich = self.solution.sandwich
        variances, each_freedom = self._variances(contrasts)
        if self.solution.perfect or not (variances > 0).all() or count >= len(sandwich.scores):
            return found
        if self.method.errors == CR1:
            errors = sandwich.scores @ sandwich.directions(contrasts).T
            covariance = errors.T @ errors * variances[0] / (errors[:, 0] ** 2).sum()
            f = float(estimates @ np.linalg.pinv(covariance) @ estimates / count)
            freedom = float(each_freedom[0])
        else:
            f, freedom = sandwich.joint_cr2(contrasts, estimates)
        if freedom <= 0:
            return found
        p = fdtrc(count, freedom, f) if np.isfinite(freedom) else chdtrc(count, count * f)
        if self.compares_sizes(contrasts).any():
            # F ignores the sizes, so it must agree with the single tests by Bonferroni's rule.
            each = 2 * stdtr(each_freedom, -np.abs(estimates) / np.sqrt(variances))
            p = max(p, min(count * each.min(), 1))
        return found | {"f": f, "df": freedom, "p": p}

    def compares_sizes(self, contrasts: Matrix) -> Mask:
        """Whether each contrast compares large clusters with small ones, and so is adjusted."""
        classes = size_classes(self.solution.sandwich, self.terms.cells, contrasts)
        return np.asarray(classes.any(axis=1) & (self.method.errors != CR1))

    def wild_holds(self, contrasts: Matrix) -> Mask:
        """Whether the wild bootstrap holds its level for each contrast."""
        return ~self.compares_sizes(contrasts) & (self.terms.cells.units.count >= FEWEST_FOR_WILD)

    def _intervals(
        self, estimates: Matrix, errors: Matrix, freedom: Matrix, contrasts: Matrix
    ) -> tuple[Matrix, Matrix]:
        """Student's 95% intervals. A rate's, as the intercept's, also holds Korn and Graubard's."""
        margins, cells = stdtrit(freedom, 0.975) * errors, self.terms.cells
        low, high = estimates - margins, estimates + margins
        if (self.method.model, self.method.errors) == (LINEAR, CR2) and has_rates(cells):
            rates = np.isclose(coefficients_of_ones(self.terms) @ contrasts, 1)
            rates &= (estimates >= 0) & (estimates <= 1) & (errors > 0)
            # The subjects who bear on a rate: the inverse of its variance if each had one of 1.
            per_subject = np.bincount(cells.cluster, cells.size) / np.asarray(cells.units.subjects)
            shares = map(self.solution.sandwich.shares, contrasts.T[rates])
            subjects = np.array([1 / (own.expected @ per_subject) for own in shares])
            least, most = korn_graubard(
                estimates[rates], errors[rates] ** 2, freedom[rates], subjects
            )
            low[rates], high[rates] = np.minimum(low[rates], least), np.maximum(high[rates], most)
        return low, high

    def _variances(self, contrasts: Matrix) -> tuple[Matrix, Matrix]:
        """Each contrast's variance and its degrees of freedom."""
        sandwich = self.solution.sandwich
        cells, (clusters, columns) = self.terms.cells, sandwich.scores.shape
        observations = cells.size.sum()
        if self.method.errors == CLASSICAL:
            lengths = (sandwich.directions(contrasts) ** 2).sum(axis=1)
            left = observations - columns or np.nan
            return self.solution.residual_variance * lengths, np.full(len(lengths), left)
        if self.method.errors != CR1:
            variances, dfs = sandwich.cr2(contrasts)
            classes = size_classes(sandwich, cells, contrasts)
            for n in np.flatnonzero(classes.any(axis=1) & np.isfinite(variances)):
                variances[n], df = cr2_by_class(sandwich, cells, contrasts[:, n], classes[n])
                dfs[n] = min(df, dfs[n])
            return variances, dfs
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
    if clusters.count < 2 and method.errors != CLASSICAL:
        message = f'"{cells.formula.text}" has only {clusters}, and clustered errors need several.'
        if clusters.name != "subject":
            message += " --cluster subject gives errors, but ignores that the subjects interact."
        raise PdlabError(message)
    terms = Terms.of(cells, linear)
    solution = (
        fit_linear(terms) if linear else fit_binary(terms, method.model, method.errors == CR1)
    )
    fit = Fit(terms, solution, method)
    contrasts = terms.contrasts()
    table = fit.test(terms.names, solution.coefficients @ contrasts, contrasts)
    effects = None
    if not linear:
        effects = fit.test(*marginal_effects(terms, solution.coefficients, method.model))
    if method.randomise:
        found = _randomise(terms, method, variables, clusters)
        table["p_randomisation"] = pd.Series(found, dtype=float)
    pieces = split_terms(cells, terms.names)
    combinations, joint_tests = _combinations(fit, pieces), _joint_tests(fit, pieces)
    others = [] if effects is None else effects.index
    pieces = split_terms(cells, [*terms.names, *terms.dropped, *others])
    labels = {term: label(term, own, {}) for term, own in pieces.items()}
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
        notes=(*cells.notes, *_cautions(fit, table, labels), *_untested(joint_tests)),
        combinations=combinations,
        joint_tests=joint_tests,
        labels=labels,
        pieces=pieces,
    )


def _combinations(fit: Fit, terms: Pieces) -> pd.DataFrame | None:
    """The tests of those linear combinations that are of this model's terms."""
    read = {text: read_restrictions(text, terms) for text in fit.method.combine}
    own = {text: one for text, one in read.items() if one and len(one.values) == 1}
    if not own:
        return None
    contrasts = fit.terms.contrasts() @ np.vstack([one.weights for one in own.values()]).T
    values = np.concatenate([one.values for one in own.values()])
    return fit.test(list(own), fit.solution.coefficients @ contrasts - values, contrasts)


def _joint_tests(fit: Fit, terms: Pieces) -> pd.DataFrame | None:
    """The joint tests that are of this model's terms."""
    read = {text: read_restrictions(text, terms) for text in fit.method.joint}
    found = {text: fit.joint_test(claims) for text, claims in read.items() if claims}
    return pd.DataFrame.from_dict(found, "index").rename_axis("term") if found else None


def _untested(joint_tests: pd.DataFrame | None) -> list[str]:
    if joint_tests is None or not (lacking := list(joint_tests.index[joint_tests["p"].isna()])):
        return []
    return [f"Too few clusters for a joint test of {some_of(lacking)}."]


def _randomise(
    terms: Terms, method: Method, variables: Variables, clusters: Units
) -> dict[str, float]:
    """Each term's p by randomisation inference, if whole clusters got the treatment."""
    name = str(method.randomise)
    cells = terms.cells
    assigned = variables[name].take(cells.row)
    if assigned.hasnans or assigned.groupby(cells.cluster).nunique().max() > 1:
        raise PdlabError(
            f"Randomisation inference reassigns {name} to whole clusters, so it needs one value in "
            f"each {clusters.name}."
        )
    seed = derive_seed(method.seed or 0, "randomisation")
    return randomisation_p(terms, name, assigned, method.deals, seed)


def _cautions(fit: Fit, table: pd.DataFrame, labels: dict[str, str]) -> list[str]:
    """Notes on terms that were dropped, and on those whose errors or p differ from the others'."""
    cells, found = fit.terms.cells, []

    def some(terms: Iterable[str]) -> str:
        return some_of([labels[term] for term in terms])

    if dropped := fit.terms.dropped:
        found.append(f"Dropped, as constant or implied by other terms: {some(dropped)}.")
    unknown = table["standard_error"].isna()
    if fit.solution.perfect:
        found.append("No standard errors: the clusters don't differ from the model at all.")
    elif unknown.any():
        alone = some(table.index[unknown])
        found.append(f"No standard error, as one cluster alone bears on it: {alone}.")
    if (adjusted := fit.compares_sizes(fit.terms.contrasts()) & ~unknown).any():
        wild = ", and there is no wild p" if fit.method.wild else ""
        found.append(
            f"Where large clusters are compared with small ones, CR2 is adjusted for their sizes"
            f"{wild}: {some(table.index[adjusted])}."
        )
    if fit.method.wild and cells.units.count < FEWEST_FOR_WILD:
        found.append(f"No wild p is given, as it needs {FEWEST_FOR_WILD} clusters.")
    if fit.method.model != LINEAR:
        for name, groups in cells.effects.items():
            if cells.size.sum() < _FEW_PER_EFFECT * groups.nunique():
                found.append(
                    f"With so few observations for each {name}, a {fit.method.model} model's "
                    "coefficients are biased; the linear model's aren't."
                )
    return found
