"""A table of cells, which remembers where each row came from."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PureWindowsPath

import numpy as np
import pandas as pd

from pd_game.errors import PdlabError

MOST_BYTES = 10**10
MOST_ROWS = 50_000_000
MOST_COLUMNS = 20_000
LINES_PER_FILE = 2**32


@dataclass
class Sheet:
    """Rows from one source, or from several put together.

    The table's index is the row's line, plus `LINES_PER_FILE` for each source before its own.
    """

    table: pd.DataFrame
    sources: list[tuple[str, str]]
    """The name of each source, and whether it has a "line" or a "row"."""
    notes: list[str] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.sources[0][0]

    @property
    def short_name(self) -> str:
        """The name without its folders, for what goes into a table, a report or a package."""
        return PureWindowsPath(self.name).name  # This splits at either kind of slash.

    def note(self, sentence: str) -> None:
        """Record something that was assumed or left out, for the user to see."""
        self.notes.append(f"{self.short_name}: {sentence}")

    def place(self, row: int, *, beside: int | None = None) -> str:
        """Such as "choices.csv, line 12"; only "line 12" if the row `beside` has named the file."""
        source, line = divmod(int(self.table.index[row]), LINES_PER_FILE)
        name, unit = self.sources[source]
        named = beside is not None and self.table.index[beside] // LINES_PER_FILE == source
        return f"{unit} {line}" if named else f"{name}, {unit} {line}"

    def first(self, rows: np.ndarray | pd.Series) -> int:
        """Of the marked rows, the one that stands first in the file."""
        marked = np.flatnonzero(rows)
        return int(marked[self.table.index[marked].argmin()])

    def fault(self, row: int, message: str) -> PdlabError:
        """An error that names the file and the line of `row`."""
        return PdlabError(f"{self.place(row)}: {message}")

    def cell(self, row: int, column: str) -> str:
        """A cell as messages show it: in quotation marks, or the word blank."""
        value = self.table[column].iloc[row]
        if pd.isna(value):
            return "blank"
        return quoted(str(value).removesuffix(".0") if isinstance(value, float) else value)


def plain(name: object) -> str:
    """`name` without letter case, spaces or punctuation."""
    return re.sub(r"[\W_]+", "", str(name).casefold())


def quoted(value: object) -> str:
    """A user's value in quotation marks, shortened and made printable."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(value)[:61])
    return f'"{text[:60]}…"' if len(text) > 60 else f'"{text}"'


def listed(values: Iterable[object], most: int = 30) -> str:
    """The first `most` values with commas between, and how many more there are."""
    names = [quoted(value)[1:-1] for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if names[most:] else "")


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuse a table with more rows or columns than the limits."""
    for count, most, what in ((rows, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")):
        if count > most:
            raise PdlabError(f"{name} has more than the limit of {most:,} {what}.")
