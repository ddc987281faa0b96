"""A paper's first table: cooperation in the first, the last and all supergames."""

import pandas as pd

from analysis.measures import COOPERATION, Measure
from analysis.statistics.between import MANN_WHITNEY, PAIRED_T, SIGNED_RANK, WELCH
from analysis.statistics.printing import in_units, p_value

FIRST, LAST, ALL = STAGES = ("first", "last", "all")
MARKS = {MANN_WHITNEY: "M", WELCH: "W", SIGNED_RANK: "S", PAIRED_T: "T"}
"""The letter after a p, where a table has more than one kind of test."""


def in_stage(rows: pd.DataFrame, stage: str) -> pd.DataFrame:
    """The rows of each subject's first or last supergame in each group."""
    keys = rows[["group", "subject", "supergame"]]
    starts = (keys != keys.shift()).any(axis=1).to_numpy()
    # Decide for the first row of each supergame, and then pass that on to its other rows.
    supergames = keys[starts].groupby(["group", "subject"])["supergame"]
    wanted = supergames.transform("min" if stage == FIRST else "max") == keys["supergame"][starts]
    return rows[wanted.to_numpy()[starts.cumsum() - 1]]


def as_printed(rates: pd.DataFrame, tests: pd.DataFrame, of: Measure = COOPERATION) -> pd.DataFrame:
    """A row for each group's rates, then one for each pair's p, and a column for each measure.

    Both tables have the columns `rounds` and `supergames`, which name the measure. A pair without
    any p gets no row.
    """
    tests = tests[tests["p"].notna().groupby([tests["first"], tests["second"]]).transform("any")]
    p = tests["p"].map(p_value).astype(str)
    if tests["test"].nunique() > 1:
        p = (p + " " + tests["test"].map(MARKS)).where(p != "", "")
    number = {group: f"({n})" for n, group in enumerate(rates["group"].cat.categories, 1)}
    pairs = zip(tests["first"], tests["second"], strict=True)
    parts = [
        rates.assign(
            row=[f"{number[group]} {group}" for group in rates["group"]],
            cell=in_units(of, rates[of.name], rates["standard_error"]),
        ).sort_values("group", kind="stable"),
        tests.assign(
            row=[f"p: {number[first]} vs {number[second]}" for first, second in pairs],
            cell=p,
        ),
    ]
    cells = pd.concat([part[["row", "rounds", "supergames", "cell"]] for part in parts])
    cells["column"] = [_title(*measure) for measure in cells[["rounds", "supergames"]].to_numpy()]
    titles = [_title(rounds, stage) for rounds in (FIRST, ALL) for stage in STAGES]
    wide = cells.pivot(index="row", columns="column", values="cell")
    wide = wide.reindex(index=cells["row"].unique(), columns=titles).dropna(axis=1, how="all")
    return wide.fillna("").rename_axis(columns=None).reset_index(names="Group")


def _title(rounds: str, stage: str) -> str:
    """Such as "Round 1: last", for the first round of the last supergame."""
    return f"Round 1: {stage}" if rounds == FIRST else f"All rounds: {stage}"
