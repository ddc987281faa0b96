"""`regress`: from a decision table and formulas to a table of fitted models."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from analysis.labels import counted
from analysis.regression.cells import gather
from analysis.regression.expressions import Expression
from analysis.regression.fitting import MODELS
from analysis.regression.formulas import Formula
from analysis.regression.inference import estimate
from analysis.regression.labels import Labels, Piece, label, read_labels, replace_names
from analysis.regression.notes import method_notes, model_notes
from analysis.regression.results import ERRORS, FittedModel, Method, RegressionTable
from analysis.regression.variables import Variables
from analysis.sample import Data, Sample, SampleOptions, prepare
from analysis.sample.naming import Names, name_groups
from analysis.sample.selection import OF_RUNS
from analysis.units import UNKNOWN_UNITS, Codes, Mask, Roster, Units, anywhere_in, combined_codes
from pd_game.errors import PdlabError, check_range, pick
from pd_game.seeds import fresh_seed

MOST_DRAWS = 1_000_000
MOST_MODELS = 100


def regress(
    decisions: Data,
    formulas: str | Sequence[str],
    *,
    model: str = "linear",
    where: str | None = None,
    means_by: str | None = None,
    errors: str = "CR2",
    wild: int = 0,
    randomise: str | None = None,
    deals: int = 9999,
    seed: int | None = None,
    combine: str | Sequence[str] = (),
    joint: str | Sequence[str] = (),
    labels: Labels | None = None,
    **options: Unpack[SampleOptions],
) -> RegressionTable:
    """Fit regressions by formula, with errors clustered on the independent units.

    Args:
        decisions: A decision table, or files that hold one.
        formulas: One or more, such as "cooperate ~ treatment * supergame". Fixed effects follow
            a |. Beside the table's columns they can use cooperate, partner_cooperate,
            own_previous, partner_previous, last_partner_first, last_length, first_choice,
            part_supergame, delta_minus_delta_rd, size_bad and the game's other measures. Any
            game has efficiency, and prices or contributions make action a number.
        model: "linear", "probit" or "logit". The last two come with average marginal effects.
        where: A condition on the choices to use, such as "round == 1 and supergame > 5".
        means_by: "subject" or "unit", to fit the model to their means instead of to choices.
            A linear model of a sweep's limit cycles has one observation for each run anyway.
        errors: "CR2", with Satterthwaite's degrees of freedom, or Stata's "CR1".
        wild: The number of draws of the wild cluster bootstrap, such as 9999; 0 for none.
        randomise: The variable that was assigned to whole clusters, such as "treatment", to get
            randomisation inference for the terms that depend on it.
        deals: The most permutations that randomisation inference tries.
        seed: The seed of the draws and the permutations.
        combine: Linear combinations of terms to estimate, such as "round + round:treatment[T.B]".
        joint: Joint tests, each of restrictions such as "a = b, c = 0". A variable or an
            interaction by itself, such as "treatment", stands for all its terms being zero.
        labels: New labels for rows or for their parts, such as `{"supergame": "Experience"}`.
        **options: Which rows, groups and units to use: see `SampleOptions`. All groups
            are fitted together unless `by` names some. Without it, `names` orders and renames
            the treatments, of which the first is the base.

    Returns:
        The models side by side. The result prints as a table, and `save` writes it to a file.

    Example:
        >>> from pdlab import regress, simulate_subjects
        >>> decisions = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=20, seed=1)
        >>> result = regress(decisions, "cooperate ~ partner_previous")
        >>> list(result[0].terms.index)
        ['Intercept', 'partner_previous']
    """
    parsed = [Formula.parse(text) for text in _several(formulas)]
    condition = None if where is None else Expression(where)
    of_runs = all(set(formula.outcome.names) <= set(OF_RUNS) for formula in parsed)
    if means_by is None and of_runs and model == "linear":
        means_by = "subject"
    check_range("The number of wild draws", wild, 0, MOST_DRAWS)
    check_range("The number of permutations", deals, 1, MOST_DRAWS)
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
        combine=_several(combine),
        joint=_several(joint),
    )

    sample = prepare(decisions, **options)
    roster, units, options = sample.roster, sample.units, sample.options
    variables = Variables.of(sample)
    if (names := options.get("names")) and not options.get("by"):
        _name_treatments(variables, names)
    used, notes = sample.scored, list(sample.notes)
    if condition:
        used, note = _where(condition, variables, used)
        notes.append(note)
    if (programs := _unasked_programs(sample, used, parsed, variables)).any():
        used = used & ~programs
        notes.append(
            f"Only people are fitted; {counted(int(programs.sum()), 'choice')} by programs left "
            "out. Put player_type in each formula or in --by to compare them, or pool them with "
            "--by none."
        )
    groups: Mapping[Any, Codes] = {None: np.flatnonzero(used)}
    if options.get("by"):
        groups = sample.rows_by_group(used)
    check_range("The number of models", len(parsed) * len(groups), 1, MOST_MODELS)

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
            f"No term compares values of {randomise}, so there is nothing to reassign."
        )
    _check_restrictions(models, method)
    models = _labelled(models, labels, method)
    if not units[used].are_known:
        models = [fit.estimates_only() for fit in models]
        notes.append(UNKNOWN_UNITS)
    notes = [*method_notes(models, method), *notes, *variables.notes, *model_notes(models)]
    return RegressionTable(tuple(models), method, tuple(notes))


def _where(condition: Expression, variables: Variables, scored: Mask) -> tuple[Mask, str]:
    """The scored rows in which the condition is true, and a note that says so."""
    used = scored & variables.holds(condition)
    if not used.any():
        raise PdlabError(f'No scored choice meets the condition "{condition.text}".')
    return used, f"Only where {condition.text} ({used.sum():,} of {scored.sum():,} choices)."


def _name_treatments(variables: Variables, names: Names) -> None:
    treatments = variables["treatment"].astype("category").cat.rename_categories(str)
    named = name_groups(list(treatments.cat.categories), names)
    ordered = treatments.cat.reorder_categories(list(named))
    variables["treatment"] = ordered.cat.rename_categories(named)


def _unasked_programs(
    sample: Sample, used: Mask, formulas: Sequence[Formula], variables: Variables
) -> Mask:
    """The rows of programs, if they would be pooled with people's though nobody asked for that."""
    people = sample.roster.people
    programs, nobody = used & ~people, np.zeros(len(used), bool)
    asked = sample.options.get("by") is not None or sample.options.get("with_bots")
    if asked or not programs.any() or not (used & people).any():
        return nobody
    telling = {"player_type"}
    treatments = combined_codes(sample.table, ["treatment"])
    if not (anywhere_in(treatments, used & people) & programs).any():
        telling.add("treatment")
    for formula in formulas:
        if telling.isdisjoint(map(variables.resolve, formula.names)):
            return programs
    return nobody


def _several(texts: str | Sequence[str]) -> tuple[str, ...]:
    return (texts,) if isinstance(texts, str) else tuple(texts)


def _check_restrictions(models: Sequence[FittedModel], method: Method) -> None:
    """Refuse a linear combination or a joint test that is of no model's terms."""
    terms = ", ".join(list(dict.fromkeys(t for fit in models for t in fit.terms.index))[:60])
    for texts, tables, example in (
        (method.combine, [fit.combinations for fit in models], 'combination such as "a + 2*b"'),
        (method.joint, [fit.joint_tests for fit in models], 'joint test such as "a = b, c = 0"'),
    ):
        for text in texts:
            if not any(table is not None and text in table.index for table in tables):
                raise PdlabError(f'"{text}" is no {example} of one model\'s terms: {terms}.')


def _labelled(
    models: Sequence[FittedModel], labels: Labels | None, method: Method
) -> list[FittedModel]:
    """The models with the user's labels, and with labels for the combinations and joint tests."""
    terms = {term: pieces for fit in models for term, pieces in fit.pieces.items()}
    texts = (*method.combine, *method.joint)
    own = read_labels(labels, {text: [Piece(text, text, text)] for text in texts} | terms)
    of_terms = {term: label(term, pieces, own) for term, pieces in terms.items()}
    wholes = {  # A variable or an interaction, as a joint test names all its terms.
        ":".join(p.factor for p in pieces): " × ".join(p.variable_label(own) for p in pieces)
        for pieces in terms.values()
    }
    of_texts = {text: own.get(text, replace_names(text, wholes | of_terms)) for text in texts}
    return [
        replace(fit, labels=of_texts | {term: of_terms[term] for term in fit.pieces})
        for fit in models
    ]


def _owners(roster: Roster, units: Units, means_by: str | None) -> Codes | None:
    """A code for the rows that are averaged together. Parts stay apart, as they may differ in δ."""
    if means_by is None:
        return None
    owners = roster.subjects if means_by == "subject" else units.codes
    return combined_codes(roster.table.filter(["part"]).assign(owner=owners), ["owner", "part"])
