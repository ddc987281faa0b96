"""What the designs' sections share: their rows, and tables of shares with clustered errors."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Unpack

import pandas as pd

from analysis.document import Document
from analysis.measures import COOPERATION
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.sample import SampleOptions, prepare
from analysis.statistics.choices import Choices, tally
from analysis.statistics.cooperation import rates
from analysis.statistics.printing import estimates
from pd_game.dilemma.game import ACTIONS, COOPERATE

_MOST_ACTIONS = 3
_IN_PERCENT = "In percent, with standard errors clustered by independent unit in parentheses."


def has(material: Material, column: str) -> bool:
    """Whether some row of the decision table has a value in `column`."""
    table = material.choices.decisions
    return column in table and bool(table[column].notna().any())


def with_columns(
    material: Material, rows: pd.DataFrame, needed: str, others: Sequence[str] = ()
) -> pd.DataFrame:
    """Those of some `Choices.rows` that have a value in `needed`, with that column and `others`.

    A column that the decision table lacks is blank.
    """
    table = material.choices.decisions
    rows = rows[table[needed].notna().loc[rows.index]]
    return rows.join(table.filter([needed, *others]).loc[rows.index]).reindex(
        columns=[*rows.columns, needed, *others]
    )


def widened(material: Material, **switches: Unpack[SampleOptions]) -> Choices:
    """The report's choices with more rows, such as `with_delegated=True`, under the same names.

    A group that the rest of the report doesn't have gets a name of its own, and comes last.
    """
    usual = material.choices
    if switches.items() <= usual.sample.options.items():
        return usual
    wider = Choices.of(prepare(usual.sample, **switches | {"names": None}))
    # A wider group takes the name of a usual one if their rows match one to one.
    pairs = pd.DataFrame({"usual": usual.all_rows["group"], "wider": wider.all_rows["group"]})
    pairs = pairs.dropna().drop_duplicates().sort_values("usual").astype(str)
    pairs = pairs[~pairs["usual"].duplicated(keep=False) & ~pairs["wider"].duplicated(keep=False)]
    names = dict(zip(pairs["wider"], pairs["usual"], strict=True))
    taken = set(wider.groups.index) - names.keys()
    names = {old: new for old, new in names.items() if new not in taken}
    return Choices.of(prepare(wider.sample, names=names))


def share_table(
    rows: pd.DataFrame, keys: Sequence[str], measures: Mapping[str, pd.Series]
) -> pd.DataFrame:
    """The mean of each measure for each combination of `keys`, with its clustered error.

    A measure has a fraction for each of `rows`, or a blank where it doesn't apply.
    """
    tables = []
    for name, values in measures.items():
        counts = tally(rows.assign(value=values.astype(float)), [*keys, "unit", "subject"], "value")
        if len(counts):
            table = rates(counts, keys, replace(COOPERATION, is_rate="Efficiency" not in name))
            table.insert(len(keys), "measure", name)
            tables.append(table.rename(columns={"cooperation": "share", "choices": "observations"}))
    return pd.concat(tables, ignore_index=True) if tables else pd.DataFrame()


def as_text(table: pd.DataFrame) -> pd.Series:
    """Each share in percent with its error. There is no error where all units agree."""
    return estimates(table["share"], table["standard_error"].where(table["standard_error"] > 1e-12))


def add_shares(
    page: Document,
    name: str,
    rows: pd.DataFrame,
    keys: Mapping[str, str],
    measures: Mapping[str, pd.Series],
    caption: str,
) -> None:
    """Add a `share_table` with a column for each measure. `keys` maps columns to their titles."""
    keys = {"group": "Group", **keys}
    table = share_table(rows, list(keys), measures)
    if table.empty:
        return
    cells = table.assign(cell=as_text(table))
    shown = cells.pivot(index=list(keys), columns="measure", values="cell").sort_index()
    shown = shown[list(table["measure"].unique())].fillna("")
    shown["N"] = rows.groupby(list(keys)).size().map("{:,}".format)
    shown = shown.rename_axis(list(keys.values())).reset_index(allow_duplicates=True)
    add_table(page, name, table, f"{caption} {_IN_PERCENT}", shown)


def outcome_of(rows: pd.DataFrame) -> tuple[str, pd.Series]:
    """The name and the values of what a design is judged by: C, or else efficiency."""
    if "action" not in rows:
        return COOPERATE, rows["cooperates"]
    tells_little = rows["cooperates"].isna().any() or rows["number"].notna().any()
    if tells_little and rows["efficiency"].notna().any():
        return "Efficiency", rows["efficiency"]
    return "Cooperation", rows["cooperates"]


def cooperation_in(rows: pd.DataFrame) -> dict[str, pd.Series]:
    """The `outcome_of` the rows in first rounds and in all rounds."""
    name, values = outcome_of(rows)
    return {
        f"{name} in first rounds": values.where(rows["round"] == 1),
        f"{name} in all rounds": values,
    }


def chose(rows: pd.DataFrame, column: str) -> pd.Series:
    """1 where the choice is the action in `column`, else 0. It is blank where `column` is blank."""
    if "action" in rows:
        agrees = rows[column].astype("str") == rows["action"].astype("str")
    else:
        agrees = (rows[column] == COOPERATE) == (rows["cooperates"] == 1)
    return agrees.astype(float).where(rows[column].notna())


def few_actions(rows: pd.DataFrame, column: str) -> Sequence[str]:
    """The actions in `column`, if they are few enough for a table to have a column for each."""
    if "action" not in rows:
        return ACTIONS
    actions = sorted(rows[column].dropna().astype("str").unique())
    return actions if len(actions) <= _MOST_ACTIONS else ()


def in_words(column: pd.Series, blank: str = "") -> pd.Series:
    """A column as text, so that its blanks count as a value of their own."""
    return column.astype("str").fillna(blank)
