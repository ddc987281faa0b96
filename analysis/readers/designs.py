"""The columns of special designs: parts, delegation, advice, plans, chat and monitoring.

Their names are common words, and another researcher's `signal` or `practice` may mean something
else. So a column whose values don't fit is kept without its special meaning. Only a few wrong
values in a table that pdlab wrote are an error.
"""

from collections.abc import Callable, Sequence

import pandas as pd

from analysis.columns import plain
from analysis.readers.actions import ACTION_TYPE, WORDS
from analysis.readers.names import DESIGN_COLUMNS, MOVES, OF_DESIGNS, Given
from analysis.readers.sheet import Sheet
from analysis.units import subject_codes
from pd_game.errors import warn
from pd_game.files.sheets import cells
from pd_game.files.sheets.sheet import listed


def read_design_columns(sheet: Sheet, given: Given, coded: Sequence[str] = ()) -> set[str]:
    """Give each column of a design its type, and return the names of those that now have one.

    A move that the user named in `given`, or that is `coded` already, is left as it is.
    """
    typed = set()
    for name in sheet.table.columns.intersection(DESIGN_COLUMNS):
        column, kind = sheet.table[name], OF_DESIGNS[name].kind
        if name in MOVES and (name in given or name in coded):
            continue
        if kind in ("name", "text"):
            # Another researcher's numbers may be wanted as numbers, say for a regression.
            is_text = not (cells.is_number(column) if sheet.read_before else _is_numeric(column))
            if sheet.is_ours or name in given or is_text:
                sheet.table[name] = _as_names(column, name)
                typed.add(name)
            continue
        values, expected = _converted(column, name)
        wrong = values.isna() & column.notna()
        if not wrong.any():
            sheet.table[name] = values
            typed.add(name)
            continue
        row = sheet.first(wrong)
        problem = f"{sheet.header(name)} is {sheet.cell(row, name)}; expected {expected}"
        is_a_slip = sheet.is_ours and wrong.sum() < values.notna().sum()
        if is_a_slip or name in given:
            raise sheet.fault(row, f"{problem}.")
        if name == "practice" and column.groupby(subject_codes(sheet.table)).nunique().max() > 1:
            remedy = "If the column doesn't mark practice rounds, give --columns practice=."
            raise sheet.fault(row, f"{problem}. {remedy}")
        if kind in ("action", "flag"):
            _set_aside(sheet, name, f"{sheet.place(row)}: {problem}")
    return typed


def _is_numeric(column: pd.Series) -> bool:
    return cells.is_number(column) or cells.looks_numeric(cells.labels(column))


def _as_names(column: pd.Series, name: str) -> pd.Series:
    def tidy(texts: pd.Series) -> pd.Series:
        if name == "plan":
            return texts.mask(texts.str.fullmatch("[CDcd]{5}"), texts.str.upper())
        return texts

    return cells.in_natural_order(cells.relabel(column, tidy))


def _converted(column: pd.Series, name: str) -> tuple[pd.Series, str]:
    """The column in its type, blank where a value doesn't fit, and words for what would fit."""
    kind, valid = OF_DESIGNS[name].kind, OF_DESIGNS[name].values
    if kind == "action":
        moves = _mapped(column, WORDS, str.lower)
        return moves.cat.set_categories(ACTION_TYPE.categories), "C or D"
    if kind == "flag":
        return cells.flags(column), "0 or 1"
    if kind == "choice":
        return _mapped(column, {value: value for value in valid}, plain), f"one of {listed(valid)}"
    values = cells.numbers(column)
    if kind == "number":
        return values, "a number"
    if kind == "chance":
        return values.where(values.between(0, 1)), "a chance from 0 to 1"
    return values.where(values % 1 == 0), "a whole number"


def _mapped(column: pd.Series, values: dict[str, str], spelling: Callable[[str], str]) -> pd.Series:
    return cells.relabel(column, lambda texts: texts.map(spelling).map(values))


def _set_aside(sheet: Sheet, name: str, problem: str) -> None:
    """Rename a column, so that no analysis takes it for ours. `--by` still finds it."""
    header, aside = sheet.header(name), f"{name} (unused)"
    sheet.table = sheet.table.rename(columns={name: aside})
    sheet.original_names[header] = aside
    remedy = f" If it is coded as the actions are, give --columns {name}={header}."
    warn(f"{problem}, so it isn't taken for pdlab's {name}.{remedy if name in MOVES else ''}")
