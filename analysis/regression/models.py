"""`regress`: from a decision table and formulas to a table of fitted models."""

from collections.abc import Sequence

import numpy as np

from analysis.readers import Source, read_roster
from analysis.regression.cells import gather
from analysis.regression.expressions import Expression
from analysis.regression.fitting import MODELS
from analysis.regression.formulas import Formula
from analysis.regression.inference import estimate
from analysis.regression.notes import method_notes, model_notes
from analysis.regression.results import ERRORS, Method, RegressionTable
from analysis.regression.variables import Variables
from analysis.sample.groups import find_groups
from analysis.sample.naming import Names, name_groups
from analysis.sample.selection import Scoring, is_practice, scored_rows
from analysis.units import Codes, Mask, Roster, Units, combined_codes
from pd_game.errors import PdlabError, check_range, pick
from pd_game.seeds import fresh_seed

MOST_DRAWS = 1_000_000
MOST_MODELS = 100


def regress(
    decisions: Source,
    formulas: str | Sequence[str],
    *,
    model: str = "linear",
    where: str | None = None,
    by: str | Sequence[str] | None = None,
    names: Names | None = None,
    means_by: str | None = None,
    window: str | None = None,
    cluster: str | None = None,
    errors: str = "CR2",
    wild: int = 0,
    randomise: str | None = None,
    deals: int = 9999,
    seed: int | None = None,
    with_bots: bool = False,
    with_stand_ins: bool = False,
    with_practice: bool = False,
    with_delegated: bool = False,
) -> RegressionTable:
    """Fit regressions by formula, with errors clustered on the independent units.

    Args:
        decisions: A decision table, or files that hold one.
        formulas: One or more, such as "cooperate ~ treatment * supergame". Fixed effects follow
            a |. Beside the table's columns they can use cooperate, partner_cooperate,
            own_previous, partner_previous, last_partner_first, last_length, first_choice,
            part_supergame, delta_minus_delta_rd, size_bad and the game's other measures.
        model: "linear", "probit" or "logit". The last two come with average marginal effects.
        where: A condition on the choices to use, such as "round == 1 and supergame > 5".
        by: Columns whose groups each get their own model. By default all are fitted together.
        names: The order and new names of those groups or, without `by`, of the treatments. The
            first treatment is the base.
        means_by: "subject" or "unit", to fit the model to their means instead of to choices.
        window: The supergames or rounds to use, such as "last:5".
        cluster: The column of independent units. By default the highest ones in the data.
        errors: "CR2", with Satterthwaite's degrees of freedom, or Stata's "CR1".
        wild: The number of draws of the wild cluster bootstrap, such as 9999; 0 for none.
        randomise: The variable that was assigned to whole clusters, such as "treatment", to get
            randomisation inference for the terms that depend on it.
        deals: The most assignments that randomisation inference tries.
        seed: The seed of the draws and the deals.
        with_bots: Also use the choices of bots that people played.
        with_stand_ins: Also use choices made against a stand-in.
        with_practice: Also use the parts that were practice.
        with_delegated: Also use choices that a delegate or a binding plan made for a subject.

    Returns:
        The models side by side. The result prints as a table, and `save` writes it to a file.

    Example:
        >>> from pdlab import regress, simulate_subjects
        >>> decisions = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=20, seed=1)
        >>> result = regress(decisions, "cooperate ~ partner_previous")
        >>> list(result[0].terms.index)
        ['Intercept', 'partner_previous']
    """
    parsed = [
        Formula.parse(text) for text in ([formulas] if isinstance(formulas, str) else formulas)
    ]
    condition = None if where is None else Expression(where)
    check_range("The number of wild draws", wild, 0, MOST_DRAWS)
    check_range("The number of deals", deals, 1, MOST_DRAWS)
    if seed is None and (wild or randomise):
        seed = fresh_seed()
    method = Method(
        model=pick("model", model, MODELS),
        errors=pick("kind of errors", errors, ERRORS),
        means_by=means_by and pick("level of means", means_by, ("subject", "unit")),
        wild=wild,
        randomise=randomise,
        deals=deals,
        seed=seed,
    )
    scoring = Scoring(window, with_bots, with_stand_ins, with_practice, with_delegated)

    roster = read_roster(decisions)
    scored = scored_rows(roster.table, scoring)
    variables = Variables(roster, scored.without_window, with_practice | ~is_practice(roster.table))
    if names and not by:
        _name_treatments(variables, names)
    used, notes = scored.mask, list(scored.notes)
    if condition:
        used, note = _where(condition, variables, used)
        notes.append(note)
    groups = _groups(roster, used, by, names)
    check_range("The number of models", len(parsed) * len(groups), 1, MOST_MODELS)

    units = roster.units(cluster)
    owners = _owners(roster, units, method.means_by)
    models = []
    for formula in parsed:
        for group, rows in groups.items():
            try:
                cells = gather(formula, variables, rows, units.codes, owners)
                models.append(estimate(cells, method, variables, units, group))
            except PdlabError as error:
                raise PdlabError(f"In {group}: {error}" if group else str(error)) from None
    if randomise and all(fit.terms["p_randomisation"].isna().all() for fit in models):
        raise PdlabError(
            f"No term compares values of {randomise}, so there is nothing to deal anew."
        )
    if cluster is None and units[used].name == "subject" and roster.people_met[used].any():
        notes.append(
            "Subjects count as independent. If they played each other they aren't, and errors may "
            "be too small. A column session or matching_group gives the right unit."
        )
    notes = [*method_notes(models, method), *notes, *variables.notes, *model_notes(models)]
    return RegressionTable(tuple(models), method, tuple(notes))


def _where(condition: Expression, variables: Variables, scored: Mask) -> tuple[Mask, str]:
    """The scored rows in which the condition is true, and a note that says so."""
    values = condition.evaluate(variables.__getitem__, len(scored))
    if values.dtype == "category" or not values.dropna().isin([0, 1]).all():
        raise PdlabError(f'"{condition.text}" is no condition. Write one such as "round == 1".')
    used = scored & (values == 1).to_numpy()
    if not used.any():
        raise PdlabError(f'No scored choice meets the condition "{condition.text}".')
    return used, f"Only where {condition.text} ({used.sum():,} of {scored.sum():,} choices)."


def _name_treatments(variables: Variables, names: Names) -> None:
    treatments = variables["treatment"].astype("category").cat.rename_categories(str)
    named = name_groups(list(treatments.cat.categories), names)
    ordered = treatments.cat.reorder_categories(list(named))
    variables["treatment"] = ordered.cat.rename_categories(named)


def _groups(
    roster: Roster, used: Mask, by: str | Sequence[str] | None, names: Names | None
) -> dict[str | None, Codes]:
    """The rows that each model is fitted to, by the name of their group."""
    rows = np.flatnonzero(used)
    if not by:
        return {None: rows}
    codes, groups = find_groups(roster.table[used], by)
    labels = list(groups["group"])
    return {
        new: rows[codes == labels.index(old)] for old, new in name_groups(labels, names).items()
    }


def _owners(roster: Roster, units: Units, means_by: str | None) -> Codes | None:
    """A code for the rows that are averaged together. Parts stay apart, as they may differ in δ."""
    if means_by is None:
        return None
    owners = roster.subjects if means_by == "subject" else units.codes
    return combined_codes(roster.table.filter(["part"]).assign(owner=owners), ["owner", "part"])
