"""Finding a table's header among titles, and its rows among blank lines and footnotes."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from pd_game.errors import warn
from pd_game.files.sheets.cells import is_number, trimmed
from pd_game.files.sheets.expected import Expected
from pd_game.files.sheets.sheet import Sheet, plain

TITLE_ROWS = 200
_TOTALS = ("total", "totals", "sum", "summe", "gesamt", "mean", "average")


def find_header(rows: Sequence[Sequence[str]], expected: Expected) -> tuple[int, tuple[int, int]]:
    """The number of rows above the header, and a score to compare with another way to split them.

    The header names most expected columns. If no row names two, it is the first fullest.
    """
    scores = []
    for row in rows:
        words = [cell for cell in row if cell.strip() and not cell.strip()[0].isdigit()]
        known = expected.likeness(words) if len(words) > 1 else 0
        scores.append((known, 0) if known > 1 else (0, sum(bool(cell.strip()) for cell in row)))
    best = max(scores, default=(0, 0))
    return scores.index(best) if scores else 0, best


def distinct_names(header: Iterable[object]) -> list[str]:
    """A name for each column. A repeated one gains an underscore, and so still means the same."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = str(cell).strip() or f"column {number}"
        while name in names:
            name += "_"
        names[name] = None
    return list(names)


def trimmed_table(
    table: pd.DataFrame, header: Iterable[object], expected: Expected, semicolons: bool = False
) -> pd.DataFrame:
    """The table with its text trimmed, under distinct names. A config's text keeps its commas."""
    names = distinct_names(header)
    texts = expected.text_columns(names)
    columns = {
        name: trimmed(column, semicolons, is_text=name in texts)
        for name, (_, column) in zip(names, table.items(), strict=True)
    }
    return pd.DataFrame(columns, copy=False)


def with_header(
    body: pd.DataFrame,
    header: Sequence[str],
    source: tuple[str, str],
    expected: Expected,
    semicolons: bool = False,
) -> Sheet:
    """The rows of `body` that hold data, trimmed, under the names in `header`.

    Empty rows and repeats of the header are dropped. Footnotes and a last row of totals are
    dropped with a warning.
    """
    cells = [cell.strip() for cell in header]
    spare = [""] * (body.shape[1] - len(cells))
    sheet = Sheet(trimmed_table(body, cells + spare, expected, semicolons), [source])
    filled, repeated = _count_cells(sheet.table, cells + spare)
    is_header = (repeated == filled) & (filled > 1)
    _refuse_second_table(sheet, filled, is_header, expected)
    _drop_spare_columns(sheet, list(sheet.table.columns[len(cells) :]))
    is_data = (filled > 0) & ~is_header
    if len(cells) > 2:
        is_data[_end_of_data(sheet, filled) :] = False
    if not is_data.all():
        sheet.table = sheet.table[is_data]
    return sheet


def _refuse_second_table(
    sheet: Sheet, filled: np.ndarray, is_header: np.ndarray, expected: Expected
) -> None:
    """Refuse another table's header, which follows an empty line or a title."""
    after_gap = (filled[1:] > 1) & (filled[:-1] <= 1) & ~is_header[1:]
    for row in np.flatnonzero(after_gap)[:TITLE_ROWS] + 1:
        words = [str(cell) for cell in sheet.table.iloc[row].dropna()]
        if not any(word[0].isdigit() for word in words) and expected.likeness(words) > 1:
            raise sheet.fault(
                row,
                "the file holds several tables, and another begins here. Save the one with the "
                f"{expected.content} as a file of its own.",
            )


def _drop_spare_columns(sheet: Sheet, names: list[str]) -> None:
    """Drop the columns past the header's end, which must be blank."""
    for name in names:
        if (extra := sheet.table[name].notna()).any():
            raise sheet.fault(
                sheet.first(extra),
                "there are more cells than the header has names. A cell that holds the "
                "separator, such as a decimal comma, needs quotation marks, and R's write.table "
                "needs row.names = FALSE.",
            )
        del sheet.table[name]


def _count_cells(table: pd.DataFrame, header: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each row, how many cells are filled, and how many of those repeat the header."""
    filled, repeated = np.zeros((2, len(table)), np.int16)
    for (_, column), name in zip(table.items(), header, strict=False):
        filled += column.notna().to_numpy()
        if not is_number(column) and name in column.cat.categories:
            repeated += (column == name).to_numpy()
    return filled, repeated


def _end_of_data(sheet: Sheet, filled: np.ndarray) -> int:
    """The row at which totals or footnotes begin. A footnote is a row of a single cell."""
    rows = np.flatnonzero(filled > 1)
    if not rows.size or (filled[: rows[-1]] == 1).any():  # Such rows are part of a log of trials.
        return len(filled)
    end = int(rows[-1]) + 1
    if filled[end - 1] < filled[rows].max() and plain(_first_cell(sheet, end - 1)) in _TOTALS:
        end -= 1
    for row in end + np.flatnonzero(filled[end:])[:3]:
        warn(f"{sheet.place(row)}: took {_first_cell(sheet, row)} for a footnote and left it out.")
    return end


def _first_cell(sheet: Sheet, row: int) -> str:
    return sheet.cell(row, sheet.table.iloc[row].first_valid_index())
