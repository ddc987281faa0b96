"""Opening a file by what it holds, whatever its name ends in."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from analysis.readers import r_data, ztree
from analysis.readers.cells import is_number, labels
from analysis.readers.decimals import drop_thousands_separators
from analysis.readers.headers import TITLE_ROWS, find_header, trimmed_table, with_header
from analysis.readers.names import Given, likeness
from analysis.readers.sheet import MOST_BYTES, Sheet, check_size
from analysis.readers.stata import read_stata
from analysis.readers.text import read_delimited
from pd_game.errors import PdlabError

_MOST_WORKBOOK_BYTES = 2 * 10**8
_LEAST_KNOWN = 3
"""A table of choices has at least a round and two actions, or an action and a way to pair it."""
_ZTREE = (1000, 0)
"""A score above that of any header."""


@dataclass(eq=False)
class _Worksheet:
    title: str
    score: tuple[int, int]
    """How much its header looks like that of a table of choices, as `find_header` gives it."""
    read: Callable[[], Sheet]


def open_file(path: Path, given: Given) -> list[Sheet]:
    """The table in a file, or each table of choices in a workbook."""
    if path.is_dir():
        raise PdlabError(f"{path} is a folder. Name the files in it, as in {path / '*.csv'}.")
    try:
        with path.open("rb") as file:
            start = file.read(16)
        is_workbook = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))
        if path.stat().st_size > (most := _MOST_WORKBOOK_BYTES if is_workbook else MOST_BYTES):
            raise PdlabError(f"{path} is larger than the limit of {most // 10**6:,} MB.")
        if is_workbook:
            return _read_workbook(path, given)
        if start.startswith(b"PAR1"):
            return [from_frame(_read_parquet(path), str(path))]
        if start.startswith(b"<stata_dta>") or path.suffix.lower() == ".dta":
            with _reading(path, "a Stata file"):
                frame = read_stata(path, given)
            return [from_frame(frame, str(path))]
        if path.suffix.lower() in r_data.ENDINGS:
            return _read_r(path, given)
        return [read_delimited(path, given)]
    except OSError as error:
        raise PdlabError(f"Can't read {path}: {error.strerror or error}.") from None


def from_frame(frame: pd.DataFrame, name: str) -> Sheet:
    """A table whose columns have names and types. Its rows are counted from 1."""
    check_size(name, *frame.shape)
    if levels := [level for level in frame.index.names if level and level not in frame]:
        frame = frame.reset_index(levels)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    frame.attrs = {}
    table = trimmed_table(frame, frame.columns)
    if not table.empty and all(column.hasnans for _, column in table.items()):
        table = table.dropna(how="all")
    return Sheet(table, [(name, "row")])


@contextmanager
def _reading(path: Path, kind: str) -> Iterator[None]:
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

    with _reading(path, "a Parquet file"), pyarrow.parquet.ParquetFile(path) as file:
        names = file.schema_arrow.names
        check_size(str(path), file.metadata.num_rows, len(names))
        columns = {}
        for name in names:  # One at a time, as text takes far less room once it is categorical.
            column = file.read([name]).column(0).to_pandas(strings_to_categorical=True)
            columns[name] = column if is_number(column) else labels(column)
        return pd.DataFrame(columns, copy=False)


def _read_r(path: Path, given: Given) -> list[Sheet]:
    """Of the data frames in an R file, those that look most like a table of choices."""
    with _reading(path, "an R file"):
        frames, nested = r_data.read_frames(path, given)
    if not frames:
        raise PdlabError(f"{path} holds no data frame. Save one, with saveRDS or save.")
    scores = {name: likeness(frame.columns, given) for name, frame in frames.items()}
    chosen = [name for name in frames if scores[name] == max(scores.values())]
    sheets = [
        from_frame(frames[name], f"{path}, {name}" if len(frames) > 1 else str(path))
        for name in chosen
    ]
    if nested:
        sheets[0].note(f"left out columns that are lists or matrices: {', '.join(nested)}.")
    if others := [name for name in frames if name not in chosen]:
        sheets[0].note(f"left out {', '.join(others)}, whose columns are fewer or other ones.")
    return sheets


def _read_workbook(path: Path, given: Given) -> list[Sheet]:
    """The visible worksheets whose headers look most like a table of choices."""
    with _reading(path, "an Excel workbook"), path.open("rb") as file:
        book = pd.ExcelFile(file)
        hidden = _hidden_sheets(book)
        grids = book.parse(sheet_name=None, header=None, dtype=object, na_filter=False)
    tables = []
    for title, grid in grids.items():
        source = (f"{path}, sheet {title}" if len(grids) > 1 else str(path), "row")
        rows = [[str(cell) for cell in row] for row in grid.head(TITLE_ROWS).to_numpy()]
        if ztree.is_ztree(rows):
            read = partial(ztree.read_ztree, grid.astype(str).to_numpy().tolist(), source, given)
            tables.append(_Worksheet(title, _ZTREE, read))
        elif rows:
            above, score = find_header(rows, given)
            body = grid.set_axis(grid.index + 1).iloc[above + 1 :]
            tables.append(_Worksheet(title, score, partial(_read_grid, body, rows[above], source)))
    if not tables:
        raise PdlabError(f"{path} is empty.")
    # A hidden sheet is often an old copy. It is read only if no visible one has the choices.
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


def _read_grid(body: pd.DataFrame, header: list[str], source: tuple[str, str]) -> Sheet:
    """A worksheet's rows under its header. Numbers that were pasted in as text are read too."""
    for number, column in body.items():
        if pd.api.types.infer_dtype(column) == "string":
            body[number] = labels(column)
    drop_thousands_separators(body, header, source[0], either_mark=True)
    return with_header(body, header, source)


def _hidden_sheets(book: pd.ExcelFile) -> set[str]:
    if book.engine == "xlrd":
        return {sheet.name for sheet in book.book.sheets() if sheet.visibility}
    return {sheet.title for sheet in book.book.worksheets if sheet.sheet_state != "visible"}
