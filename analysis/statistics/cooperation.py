"""Tables of rates of cooperation, and of the means of other measures."""

from collections.abc import Sequence

import pandas as pd

from analysis.measures import COOPERATION, Measure
from analysis.statistics import stages
from analysis.statistics.choices import PREVIOUS, Choices, tally
from analysis.statistics.comparisons import compare_measures
from analysis.statistics.means import rates_of_counts

MOST_IN_FIRST_TABLE = 6
"""The most groups of which the first table tests every pair."""

WHO = ("unit", "subject")


def rates(counts: pd.DataFrame, by: Sequence[str], measure: Measure = COOPERATION) -> pd.DataFrame:
    """The mean in each group of a `tally` by unit and subject, with its 95% interval."""
    table = rates_of_counts(counts, by, measure.is_rate)
    return table.rename(columns={"mean": measure.name, "se": "standard_error", "n": "choices"})


def path(choices: Choices, rows: pd.DataFrame, along: str) -> pd.DataFrame:
    """The `rates` of some of the choices' rows, in each group and supergame or round."""
    counts = tally(rows, ["group", along, *WHO], choices.measure.column)
    return rates(counts, ["group", along], choices.measure)


def first_and_all_rounds(counts: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """The `rates` of first rounds above those of all rounds. The column `rounds` says which."""
    first = rates(in_rounds(counts, only_first=True), by).assign(rounds="First rounds")
    return pd.concat([first, rates(counts, by).assign(rounds="All rounds")])


def by_stage(choices: Choices) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The rates and the tests of the first table; `rounds` and `supergames` name each measure."""
    measures, tallies = [], []
    for stage in reversed(stages.STAGES):
        counts = stage_counts(choices, stage)
        for rounds in (stages.ALL, stages.FIRST):
            measures.append({"rounds": rounds, "supergames": stage})
            tallies.append(in_rounds(counts, only_first=rounds == stages.FIRST))

    def stacked_up(tables: list[pd.DataFrame]) -> pd.DataFrame:
        named = (table.assign(**names) for table, names in zip(tables, measures, strict=True))
        return pd.concat(named, ignore_index=True)

    tests = compare_measures(tallies, choices.groups, MOST_IN_FIRST_TABLE)
    found = [rates(counts, ["group"], choices.measure) for counts in tallies]
    return stacked_up(found), stacked_up(tests)


def overview(choices: Choices) -> pd.DataFrame:
    """A row per group with its size, its rate and, as first_round..., that of its first rounds."""
    overall = rates(choices.counts, ["group"]).drop(columns="units")
    first = rates(in_rounds(choices.counts, only_first=True), ["group"])
    first = first[["group", "cooperation", "standard_error"]].set_axis(
        ["group", "first_round", "first_round_standard_error"], axis=1
    )
    table = choices.groups[["subjects", "units"]].reset_index()
    table["group"] = table["group"].astype("str")
    for part in (overall, first):
        table = table.merge(part.astype({"group": "str"}), on="group", how="left")
    return table


def stage_counts(choices: Choices, stage: str) -> pd.DataFrame:
    """The `tally` of each subject's first, last or all supergames."""
    if stage == stages.ALL:
        return choices.counts
    rows = choices.rows
    if choices.groups["role"].notna().any():  # A subject's first supergame is so in one role only.
        designs = [str(by | {"role": None}) for by in choices.groups["by"]]
        rows = rows.assign(group=pd.factorize(pd.Series(designs))[0][rows["group"].cat.codes])
    rows = stages.in_stage(rows, stage).assign(
        group=lambda some: choices.rows["group"].loc[some.index]
    )
    return tally(rows, ["group", *WHO, "previous"], choices.measure.column)


def in_rounds(rows: pd.DataFrame, only_first: bool) -> pd.DataFrame:
    """The rows of first rounds, or all."""
    return rows[rows["previous"] == PREVIOUS[0]] if only_first else rows
