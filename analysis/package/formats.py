"""A table as a CSV file, and as Stata and R files with labels on its variables and values."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.package.codebook import Meanings, label_of, variable_names
from analysis.readers.settings import text_settings
from analysis.tables import write_decisions
from pd_game.dilemma.game import ACTIONS, COOPERATE, DEFECT
from pd_game.files.sheets import cells
from pd_lab.output.columns import ALL

_WORDS = {DEFECT: "Defect", COOPERATE: "Cooperate"}
_MOST_LABEL_BYTES = 30_000
"""pandas writes at most 32,000 bytes of value labels for a variable."""
_UNICODE_STATA = 118
"""The format of Stata 14 and later, the first with letters such as δ."""
_MOST_EXACT = 2**53
"""Above it, the numbers of Stata and R skip some whole numbers."""
_R_NA = np.uint64(0x7FF00000000007A2).view(np.float64)
"""The one NaN that R shows as NA."""


@dataclass
class _RVariable:
    column: pd.Series
    label: str


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Save a .csv file, in which a column of whole numbers has no ".0", even beside blanks."""
    whole = [
        name
        for name, column in table.select_dtypes("floating").items()
        if ((column % 1 == 0) & (column.abs() <= _MOST_EXACT) | column.isna()).all()
    ]
    write_decisions(table.astype(dict.fromkeys(whole, "Int64")), path)


def write_stata(table: pd.DataFrame, path: Path, meanings: Meanings = None) -> None:
    """Save a .dta file. C is 1 and D is 0 if those are all the actions, so a mean is a rate."""
    frame, labels = _prepared(table, meanings)
    for name, column in frame.items():
        if not cells.is_number(column):
            size = sum(len(text.encode()) + 1 for text in column.cat.categories)
            # As a value label, the text "1" would hide the number 0.
            is_digits = cells.used(column).str.isdecimal().all()
            if size > _MOST_LABEL_BYTES or is_digits:
                frame[name] = column.astype("str").fillna("").astype(object)
    frame.to_stata(path, write_index=False, version=_UNICODE_STATA, variable_labels=labels)


def write_r(table: pd.DataFrame, path: Path, meanings: Meanings = None) -> None:
    """Save an .rds file. Text becomes factors, and each column has the attribute `label`."""
    import rdata
    from rdata.conversion.to_r import DEFAULT_CLASS_MAP, build_r_object
    from rdata.parser import RObjectType

    def labelled(variable: _RVariable, converter: Any) -> Any:
        column = variable.column
        attributes: dict[str, Any] = {"label": variable.label}
        if cells.is_number(column):
            kind = RObjectType.REAL if column.dtype.kind == "f" else RObjectType.INT
            values = np.where(column.isna(), _R_NA, column) if column.hasnans else column.to_numpy()
        else:
            kind = RObjectType.INT
            values = np.ma.masked_equal(column.array.codes.astype(np.int32) + 1, 0)
            attributes |= {"levels": np.array(column.cat.categories, str), "class": "factor"}
        return build_r_object(
            kind,
            value=values,
            is_object="class" in attributes,
            attributes=converter.convert_to_r_attributes(attributes),
        )

    def data_frame(frame: pd.DataFrame, converter: Any) -> Any:
        variables = [_RVariable(column, labels[name]) for name, column in frame.items()]
        columns = [converter.convert_to_r_object(variable) for variable in variables]
        row_names = np.ma.masked_equal(np.array([0, -len(frame)], np.int32), 0)  # R's "1 to n".
        attributes = {
            "names": np.array(frame.columns, str),
            "class": "data.frame",
            "row.names": row_names,
        }
        return build_r_object(
            RObjectType.VEC,
            value=columns,
            is_object=True,
            attributes=converter.convert_to_r_attributes(attributes),
        )

    prepared, labels = _prepared(table, meanings)
    classes = {**DEFAULT_CLASS_MAP, pd.DataFrame: data_frame, _RVariable: labelled}
    rdata.write_rds(path, prepared, constructor_dict=classes)


def _prepared(table: pd.DataFrame, meanings: Meanings) -> tuple[pd.DataFrame, dict[str, str]]:
    """The table under names that both programs accept, and each variable's label."""
    variables = variable_names(table.columns)
    texts = text_settings(table.columns)
    columns = {variables[name]: _variable(table[name], name in texts) for name in table}
    labels = {variables[name]: label_of(name, meanings) for name in table}
    return pd.DataFrame(columns), labels


def _variable(column: pd.Series, is_text: bool) -> pd.Series:
    """A column as numbers or as labels. One that `is_text` never becomes numbers."""
    if is_text or (column.dtype.kind in "iu" and column.abs().max() > _MOST_EXACT):
        return cells.labels(column).cat.remove_unused_categories()
    if cells.is_number(column):
        fits = column.dtype.kind in "iu" and column.abs().max() < 2**31 - 100
        return column.astype(np.int32 if fits else float)
    if list(column.cat.categories) == list(ACTIONS):
        return column.cat.reorder_categories(list(_WORDS)).cat.rename_categories(_WORDS)
    is_action = column.name in ALL and ALL[str(column.name)].kind == "action"
    if is_action and cells.numbers(cells.used(column)).notna().all():  # Prices or contributions.
        return cells.numbers(column)
    if cells.used(column).str.fullmatch(r"0|[1-9]\d{0,8}").all():  # Ids, wanted as numbers.
        return cells.numbers(column)
    return column.cat.remove_unused_categories()
