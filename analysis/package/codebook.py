"""The codebook of a package's tables, and their variables' names and labels."""

import re
from collections.abc import Mapping

import pandas as pd
from pandas.io.stata import StataParser

from pd_game.dilemma.game import ACTIONS
from pd_game.files.sheets.cells import used
from pd_lab.output.columns import ALL

_MOST_VALUES = 12
_STATA_NAME_LENGTH = 32
_LABEL_LENGTH = 80

Meanings = Mapping[str, str] | None
"""What further columns hold, such as the design's factors."""


def meaning_of(column: str, further: Meanings = None) -> str:
    """What a column holds, or nothing if it is the researcher's own."""
    if further and column in further:
        return further[column]
    if column.startswith("config_"):
        return f"The session config's {column.removeprefix('config_')}."
    return ALL[column].meaning if column in ALL else ""


def label_of(column: str, further: Meanings = None) -> str:
    """A short label for Stata and R: the first sentence of the meaning, or the column's name."""
    first = meaning_of(column, further).partition(". ")[0].removesuffix(".")
    return (first or column)[:_LABEL_LENGTH]


def variable_names(columns: pd.Index) -> dict[str, str]:
    """For each column, a distinct name that both Stata and R accept."""
    reserved = StataParser().RESERVED_WORDS
    names: dict[str, str] = {}
    for column in columns:
        stem = re.sub(r"\W+", "_", column, flags=re.ASCII).strip("_")
        if not stem[:1].isalpha() or stem in reserved:
            stem = f"v_{stem}"
        name, copies = stem[:_STATA_NAME_LENGTH], 1
        while name in names.values():
            copies += 1
            ending = f"_{copies}"
            name = stem[: _STATA_NAME_LENGTH - len(ending)] + ending
        names[column] = name
    return names


def codebook(tables: Mapping[str, pd.DataFrame], further: Meanings = None) -> pd.DataFrame:
    """A row for each column of each table, with its meaning, its values and its blanks."""
    rows = []
    for title, table in tables.items():
        variables = variable_names(table.columns)
        for name, column in table.items():
            is_number = pd.api.types.is_numeric_dtype(column)
            rows.append(
                {
                    "table": title,
                    "column": name,
                    "in_stata_and_r": variables[name],
                    "meaning": meaning_of(name, further),
                    "type": "number" if is_number else "text",
                    "values": _range(column) if is_number else _values(column),
                    "blank": int(column.isna().sum()),
                }
            )
    return pd.DataFrame(rows)


def _range(column: pd.Series) -> str:
    ends = column.min(), column.max()
    least, most = (str(int(end)) if end % 1 == 0 else f"{end:.10g}" for end in ends)
    return f"always {least}" if least == most else f"from {least} to {most}"


def _values(column: pd.Series) -> str:
    if list(column.cat.categories) == list(ACTIONS):
        return "C = cooperate (1 in Stata); D = defect (0 in Stata)"
    values = used(column)
    if str(column.name) == "others_actions":
        return f"such as {values.iloc[0]}"
    return "; ".join(values) if len(values) <= _MOST_VALUES else f"{len(values):,} different ones"
