"""Files with a row per player and supergame, whose cells list the moves, as in [1, 0, 0] or CDD."""

import re

import numpy as np
import pandas as pd

from analysis.readers.actions import ACTIONS
from analysis.readers.sheet import Sheet
from analysis.units import subject_codes
from pd_game.files.sheets import cells
from pd_game.files.sheets.sheet import check_size

_BRACKETED = re.compile(r"(?:c|array)?\(?[\[({](.*?)[\])}]\)?", re.DOTALL)
_SEPARATORS = re.compile(r"[\s,;|]+")


def unfold_lists(sheet: Sheet, of_pairs: bool) -> None:
    """If there is no column of rounds and the actions are lists, give each round a row."""
    table = sheet.table
    if "round" in table or "action" not in table or not _holds_lists(table["action"]):
        return
    lengths, _ = _unfolded(table["action"])
    if (lengths == 0).any():
        raise sheet.fault(sheet.first(lengths == 0), "the list of actions is empty.")
    check_size(sheet.name, int(lengths.sum()), table.shape[1])
    if "supergame" not in table and not of_pairs:
        table["supergame"] = _count_supergames(table)
        sheet.note("counted each subject's supergames in the order of the file.")
    long = table.iloc[np.repeat(np.arange(len(table)), lengths)]
    for name in table:
        if name in ACTIONS or _is_bracketed(table[name]):
            own_lengths, items = _unfolded(table[name])
            if (own_lengths == lengths).all():
                long[name] = items
            elif name in ACTIONS:
                row = sheet.first(own_lengths != lengths)
                raise sheet.fault(
                    row,
                    f"{sheet.header('action')} lists {lengths[row]} moves, "
                    f"but {sheet.header(name)} lists {own_lengths[row]}.",
                )
    long["round"] = np.arange(len(long)) - np.repeat(np.cumsum(lengths) - lengths, lengths) + 1
    if of_pairs:  # The two rows of each round stand together.
        long = long.iloc[np.lexsort([long["round"], long.index])]
    sheet.table = long
    sheet.note("a row lists a supergame's moves; gave each round a row.")


def _holds_lists(column: pd.Series) -> bool:
    return any(len(_items(text)) > 1 for text in cells.used(cells.labels(column)))


def _is_bracketed(column: pd.Series) -> bool:
    if cells.is_number(column):
        return False
    return all(_BRACKETED.fullmatch(text) for text in cells.used(cells.labels(column)))


def _items(text: str) -> list[str]:
    """The moves in a cell, as Python, R or a person would write them."""
    if match := _BRACKETED.fullmatch(text):
        text = match[1]
    elif re.fullmatch("[CDcd]+", text):
        return list(text)
    elif re.fullmatch(r"-?\d\.\d", text):  # The list 1,0 was taken for a number with a comma.
        return text.split(".")
    return [item.strip("'\"") for item in _SEPARATORS.split(text) if item]


def _unfolded(column: pd.Series) -> tuple[np.ndarray, pd.Categorical]:
    """The length of each row's list, and the items of all lists end to end."""
    column = cells.labels(column)
    lists = [*map(_items, column.cat.categories), []]  # The last is for blanks, whose code is -1.
    sizes = np.array([len(items) for items in lists])
    distinct = cells.labels(pd.Series([item for items in lists for item in items], dtype="str"))
    codes = column.array.codes
    lengths = sizes[codes]
    shifts = (np.cumsum(sizes) - sizes)[codes] - (np.cumsum(lengths) - lengths)
    return lengths, distinct.array.take(np.arange(lengths.sum()) + np.repeat(shifts, lengths))


def _count_supergames(table: pd.DataFrame) -> np.ndarray:
    return table.groupby(subject_codes(table)).cumcount().to_numpy() + 1
