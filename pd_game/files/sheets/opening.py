"""Opening a file by what it holds, whatever its name ends in."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import is_number, labels
from pd_game.files.sheets.decimals import drop_thousands_separators
from pd_game.files.sheets.expected import Expected
from pd_game.files.sheets.headers import TITLE_ROWS, find_header, trimmed_table, with_header
from pd_game.files.sheets.sheet import MOST_BYTES, Sheet, check_size
from pd_game.files.sheets.text import read_delimited

_MOST_WORKBOOK_BYTES = 2 * 10**8
_R_ENDINGS = (".rds", ".rdata", ".rda")
_LEAST_KNOWN = 3
"""A table of choices or of points has at least so many columns that we know."""
_OWN_FORMAT = (1000, 0)
"""A score above that of any header."""


@dataclass(eq=False)
class _Worksheet:
    title: str
    score: tuple[int, int]
    """How much its header looks like the expected one, as `find_header` gives it."""
    read: Callable[[], Sheet]


def kind_of(path: Path, most_bytes: int = MOST_BYTES) -> str:
    """Which of "Excel", "Parquet", "Stata", "R" and "text" a file is. Refuses one too large."""
    with _opening(path), path.open("rb") as file:
        start = file.read(16)
    is_workbook = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
    most = min(most_bytes, _MOST_WORKBOOK_BYTES if is_workbook else MOST_BYTES)
    if path.stat().st_size > most:
        raise PdlabError(f"{path} is larger than the limit of {most // 10**6:,} MB.")
    if is_workbook or start.startswith(b"PAR1"):
        return "Excel" if is_workbook else "Parquet"
    if start.startswith(b"<stata_dta>") or path.suffix.lower() == ".dta":
        return "Stata"
    return "R" if path.suffix.lower() in _R_ENDINGS else "text"


def open_sheets(path: Path, expected: Expected, most_bytes: int = MOST_BYTES) -> list[Sheet]:
    """The table in a text or Parquet file, or each of the expected kind in a workbook."""
    kind = kind_of(path, most_bytes)
    with _opening(path):
        if kind == "Excel":
            return _read_workbook(path, expected)
        if kind == "Parquet":
            return [from_frame(_read_parquet(path), str(path), expected)]
        if kind == "text":
            return [read_delimited(path, expected)]
    raise PdlabError(f"{path} is a file of {kind}. Save it as CSV.")


@contextmanager
def _opening(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise PdlabError(f"Can't read {path}: {error.strerror or error}.") from None


def from_frame(frame: pd.DataFrame, name: str, expected: Expected) -> Sheet:
    """A table whose columns have names and types. Its rows are counted from 1."""
    check_size(name, *frame.shape)
    if levels := [level for level in frame.index.names if level and level not in frame]:
        frame = frame.reset_index(levels)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    frame.attrs = {}
    table = trimmed_table(frame, frame.columns, expected)
    if not table.empty and all(column.hasnans for _, column in table.items()):
        table = table.dropna(how="all")
    return Sheet(table, [(name, "row")])


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises for a damaged file into one message."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except PdlabError:
        raise
    except Exception as error:
        reason = " ".join(str(error).split())[:200] or type(error).__name__
        raise PdlabError(f"{path} can't be read as {kind} ({reason}). Save it as CSV.") from None


def _read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet

    with reading(path, "a Parquet file"), pyarrow.parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        check_size(str(path), file.metadata.num_rows, len(names))
        columns = {}
        for name in names:  # One at a time, as text takes far less room once it is categorical.
            column = file.read([name]).column(0).to_pandas(strings_to_categorical=True)
            columns[name] = column if is_number(column) else labels(column)
        return pd.DataFrame(columns, copy=False)


def _read_workbook(path: Path, expected: Expected) -> list[Sheet]:
    """The visible worksheets whose headers look most like the expected one."""
    with reading(path, "an Excel workbook"), path.open("rb") as file:
        book = pd.ExcelFile(file)
        hidden = _hidden_sheets(book)
        grids = book.parse(sheet_name=None, header=None, dtype=object, na_filter=False)
    tables = []
    for title, grid in grids.items():
        source = (f"{path}, sheet {title}" if len(grids) > 1 else str(path), "row")
        rows = [[str(cell) for cell in row] for row in grid.head(TITLE_ROWS).to_numpy()]
        if expected.has_own_format(rows):
            read = partial(expected.read_own_format, grid.astype(str).to_numpy().tolist(), source)
            tables.append(_Worksheet(title, _OWN_FORMAT, read))
        elif rows:
            above, score = find_header(rows, expected)
            body = grid.set_axis(grid.index + 1).iloc[above + 1 :]
            read = partial(_read_grid, body, rows[above], source, expected)
            tables.append(_Worksheet(title, score, read))
    if not tables:
        raise PdlabError(f"{path} is empty.")
    # A hidden sheet is often an old copy. It is read only if no visible one has the table.
    visible = [table for table in tables if table.title not in hidden]
    if not any(table.score[0] >= _LEAST_KNOWN for table in visible):
        visible = tables
    best = max(table.score for table in visible)
    sheets = [table.read() for table in visible if table.score == best]
    if others := [f"sheet {table.title}" for table in visible if table.score != best]:
        sheets[0].note(f"left out {', '.join(others)}, whose columns are fewer or other ones.")
    if unseen := [table.title for table in tables if table not in visible]:
        sheets[0].note(f"left out what is hidden in the workbook: sheet {', '.join(unseen)}.")
    return sheets


def _read_grid(
    body: pd.DataFrame, header: list[str], source: tuple[str, str], expected: Expected
) -> Sheet:
    """A worksheet's rows under its header. Numbers that were pasted in as text are read too."""
    for number, column in body.items():
        if pd.api.types.infer_dtype(column) == "string":
            body[number] = labels(column)
    drop_thousands_separators(body, header, source[0], expected, either_mark=True)
    return with_header(body, header, source, expected)


def _hidden_sheets(book: pd.ExcelFile) -> set[str]:
    if book.engine == "xlrd":
        return {sheet.name for sheet in book.book.sheets() if sheet.visibility}
    return {sheet.title for sheet in book.book.worksheets if sheet.sheet_state != "visible"}
