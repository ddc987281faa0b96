"""The first section: how much each group of the dilemma cooperates."""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures.charts import bars
from analysis.labels import counted, some_of
from analysis.report import games
from analysis.report.layout import add_figures, add_table, named_for
from analysis.report.material import Material
from analysis.statistics import stages
from analysis.statistics.choices import Choices
from analysis.statistics.comparisons import too_few_units
from analysis.statistics.cooperation import (
    MOST_IN_FIRST_TABLE,
    by_stage,
    first_and_all_rounds,
    overview,
)
from analysis.statistics.printing import as_percentages
from analysis.units import SUBJECT_KEY, UNKNOWN_UNITS, is_human


def add(page: Document, material: Material) -> None:
    choices = material.choices
    if not choices.is_dilemma:
        return
    table = overview(choices)
    page.heading("Cooperation")
    page.paragraph(" ".join([_in_brief(choices, table), *choices.notes]))
    caption = "The share of choices that are C."
    if choices.has_errors:
        caption += f" In parentheses, standard errors clustered by {choices.unit_name}."
        caption += " The interval is that of all rounds."
    add_table(page, "cooperation", table, caption, as_percentages(table))
    for caution in cautions(choices):
        page.note(caution)
    add_first_table(page, choices)
    if games.figure_shows_all(choices):
        games.add_figure(page, choices)
    elif len(table) > 1:
        add_figures(
            page,
            "cooperation",
            first_and_all_rounds(choices.counts, ["group"]),
            "group",
            lambda part: bars(part, "group", "cooperation", "rounds", "Cooperation (%)"),
            f"Cooperation in each group{', with 95% intervals' * choices.has_errors}.",
            most=36,
        )
    material.methods.append(_method(choices))


def add_first_table(page: Document, choices: Choices) -> None:
    """Add the table of the choices' measure early and late, above the tests between groups."""
    measure, (rates, tests) = choices.measure, by_stage(choices)
    caption = (
        f"{measure.title}{' in percent' * measure.in_percent}"
        f"{', with clustered standard errors' * choices.has_errors}. The columns are for each "
        "subject's first supergame, their last, and all supergames."
    )
    names = list(tests.dropna(subset="p")["test"].unique())
    if len(names) == 1:
        caption += f" p is from two-sided {names[0]} tests on the independent units."
    elif names:
        key = ", ".join(f"{stages.MARKS[name]} for {name}" for name in names)
        caption += f" p is from two-sided tests on the independent units: {key}."
    if names and len(choices.groups) > MOST_IN_FIRST_TABLE:
        caption += (
            " Each group is compared with the first that has the same game, and with the first "
            "that has the same kind of player."
        )
    caption = f"{caption} {page.once(too_few_units(tests))}".strip()
    numbers = pd.concat(
        [rates, tests.filter(["first", "second", "rounds", "supergames", "test", "p"])]
    )
    shown = stages.as_printed(rates, tests, measure)
    add_table(page, named_for("first-table", measure), numbers, caption, shown)


def _method(choices: Choices) -> str:
    """The paragraph on how rates and their errors are worked out."""
    text = (
        "A rate of cooperation is the share of C among the scored choices, so that longer "
        "supergames weigh more."
    )
    if choices.has_errors:
        text += (
            f" Standard errors are clustered by {choices.unit_name}, with the factor G/(G − 1) for "
            "G units. The 95% intervals are Korn and Graubard's: those of Clopper and Pearson at "
            "the effective number of subjects, widened for few units."
        )
    if "intended_action" in choices.decisions:
        text += (
            " Where actions were carried out with noise, the intended action is scored, and the "
            "previous outcome is the one that was carried out."
        )
    if "signal" in choices.decisions:
        text += " Under imperfect monitoring, the previous outcome is the one that the player saw."
    return text


def _in_brief(choices: Choices, table: pd.DataFrame) -> str:
    """The opening sentences: the size of the data, and the range of cooperation."""
    subjects = counted(choices.counts["subject"].nunique(), "subject")
    text = f"The report covers {counted(len(choices.rows), 'choice')} by {subjects}"
    if len(table) == 1:
        return f"{text}; cooperation is {table['cooperation'].iloc[0]:.1%}."
    low, high = (table.loc[place] for place in table["cooperation"].agg(["idxmin", "idxmax"]))
    if low.cooperation == high.cooperation:
        return f"{text} in {len(table)} groups. Cooperation is {low.cooperation:.1%} in each."
    return (
        f"{text} in {len(table)} groups. Cooperation ranges from {low.cooperation:.1%} "
        f"({low.group}) to {high.cooperation:.1%} ({high.group})."
    )


def cautions(choices: Choices) -> list[str]:
    """A warning for each reason why the standard errors are missing or may mislead."""
    units = choices.rows.groupby("group")["unit"].nunique()
    found = []

    def which(chosen: pd.Series | np.ndarray) -> str:
        if not chosen.all():
            return some_of(list(units.index[chosen]))
        return "every group" if len(units) > 1 else "these data"

    if (alone := units == 1).any():
        found.append(
            f"There is only one independent unit, so no standard error, in {which(alone)}."
        )
        if (choices.groups["subjects"][alone.to_numpy()] > 1).any():
            found[-1] += " Clustering by subject gives one, but ignores that the subjects interact."
    if not choices.groups["independent"].all():
        found.append(UNKNOWN_UNITS)
    if len(units) > 1 and _ids_recur(choices):
        found.append(
            "The same ids of lab sessions and subjects occur in several treatments, and are taken "
            "for different people. If they are the same, the tests don't hold: give the column of "
            "treatments the name part, as in --columns part=treatment."
        )
    return found


def _ids_recur(choices: Choices) -> bool:
    """Whether a person's ids of lab session and subject occur in more than one treatment."""
    table = choices.decisions.loc[choices.rows["subject"].drop_duplicates().index]
    if "session" not in table or "treatment" not in table:
        return False
    people = table.loc[is_human(table), list(SUBJECT_KEY)].drop_duplicates().dropna()
    return bool(people.duplicated(["session", "subject"]).any())
