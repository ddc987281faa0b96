"""Delimited text: CSV, TSV and the like."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import compacted, is_number, labels, stacked_tables
from pd_game.files.sheets.decimals import drop_thousands_separators
from pd_game.files.sheets.expected import Expected
from pd_game.files.sheets.headers import TITLE_ROWS, find_header, with_header
from pd_game.files.sheets.sheet import MOST_BYTES, Sheet, check_size
from pd_game.files.text_files import open_text

_SPACES = " "
_SEPARATORS = ",;\t|" + _SPACES
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{])')
_CHUNK_CELLS = 3_000_000
_JOINED_CHUNKS = 10


def read_delimited(path: Path, expected: Expected) -> Sheet:
    """The table in a text file, whose separator and header are found from its first lines."""
    try:
        with open_text(path, MOST_BYTES) as file:
            return _read(file, str(path), expected)
    except csv.Error as error:
        raise PdlabError(f"{path} can't be read as a table: {error}.") from None


def _read(file: io.TextIOBase, name: str, expected: Expected) -> Sheet:
    """The table in an open file: in a program's own format if it looks so, or else delimited."""
    lines = [line.lstrip("\ufeff") for line in islice(file, TITLE_ROWS)]
    if not lines:
        raise PdlabError(f"{name} is empty.")
    if _JSON.match("".join(lines)):
        raise PdlabError(f"{name} is JSON. Save it as CSV, with a row for each {expected.row}.")
    file.seek(0)
    splits = {mark: [_split(line, mark) for line in lines] for mark in _SEPARATORS}
    for mark, rows in splits.items():
        if expected.has_own_format(rows):
            return expected.read_own_format(_rows_as_typed(file, mark), (name, "line"))
    mark, above = _find_separator(splits, expected)
    for _ in range(above + 1):
        file.readline()
    header, first_line = splits[mark][above], above + 2
    widths = [len(row) for row in splits[mark][above + 1 :]]
    if mark == _SPACES:  # Names that hold a space are set apart by wider gaps.
        names = re.split(r"\s{2,}|\t", lines[above].strip())
        header = names if len(names) == max(widths, default=0) else header
    width = max([len(header), *widths])
    check_size(name, 0, width)
    measures = [number for number, cell in enumerate(header) if not expected.may_be_id(cell)]
    # A spare column shows where a row is too long; pandas would cut it short without a word.
    body = _gathered(_chunks(file, mark, width + 1, name, first_line), measures, mark)
    body.index = _lines(body, first_line)
    _refuse_swallowed_rows(body, name, mark)
    drop_thousands_separators(body, header, name, expected, either_mark=mark == ";")
    sheet = with_header(body, header, (name, "line"), expected, semicolons=mark == ";")
    if mark == _SPACES and header and (short := sheet.table.iloc[:, -1].isna()).any():
        raise sheet.fault(
            sheet.first(short),
            "there are fewer cells than the header has names. Between spaces, a blank cell can't "
            "be seen: write NA or . in it.",
        )
    return sheet


def _find_separator(splits: dict[str, list[list[str]]], expected: Expected) -> tuple[str, int]:
    """The separator that gives the best header, and the number of lines above that header."""
    found = {mark: find_header(rows, expected) for mark, rows in splits.items()}
    above_spaces, _ = found.pop(_SPACES)

    def score(mark: str) -> tuple[int, int, int]:
        """Cells that list moves hold commas, but only the real separator splits all rows alike."""
        above, (known_names, cells) = found[mark]
        width = len(splits[mark][above])
        alike = sum(len(row) == width for row in splits[mark]) if width > 1 else 0
        return known_names, alike, cells

    mark = max(found, key=score)
    above, (known_names, _) = found[mark]
    # Any title has spaces in it, so they are taken only where no other sign separates cells.
    widths = [len(row) for row in splits[mark] if row]
    if not known_names and widths and np.median(widths) == 1:
        return _SPACES, above_spaces
    return mark, above


def _split(line: str, mark: str) -> list[str]:
    line = line.replace("\t", " ").strip() if mark == _SPACES else line.rstrip("\n")
    return next(csv.reader([line], delimiter=mark, skipinitialspace=True), [])


def _rows_as_typed(file: io.TextIOBase, mark: str) -> Iterator[list[str]]:
    """The cells of each line of a program's own format, such as z-Tree's.

    z-Tree writes text as it was typed, so a quotation mark in it neither opens nor closes.
    """
    for line in file:
        if mark == "\t":
            yield [cell.strip().strip('"') for cell in line.split(mark)]
        else:  # Excel has saved it again, with proper quoting.
            yield _split(line, mark)


def _chunks(
    file: io.TextIOBase, mark: str, width: int, name: str, first_line: int
) -> Iterator[pd.DataFrame]:
    """The rows under the header, some at a time, as categoricals of the text as it stands."""
    try:
        for chunk in pd.read_csv(
            file,
            sep=r"\s+" if mark == _SPACES else mark,
            names=range(width),
            index_col=False,
            dtype=object,  # With "category", pandas would turn the code 007 into 7.
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=_CHUNK_CELLS // width,
        ):
            check_size(name, chunk.index.stop if len(chunk) else 0, 0)
            yield pd.DataFrame({number: labels(cells) for number, cells in chunk.items()})
    except pd.errors.ParserError as error:
        raise _unreadable(str(error), name, first_line) from None


def _gathered(chunks: Iterator[pd.DataFrame], measures: list[int], mark: str) -> pd.DataFrame:
    """The chunks as one. Measurements that hardly repeat in the first are kept as numbers."""
    kept: list[pd.DataFrame] = []
    for count, chunk in enumerate(chunks, 1):
        if not kept:
            least = max(0.9 * len(chunk), 10_000)
            measures = [n for n in measures if len(chunk[n].cat.categories) > least]
        for number in measures:
            chunk[number] = compacted(chunk[number], semicolons=mark == ";")
        kept.append(chunk)
        if count % _JOINED_CHUNKS == 0:  # Many small arrays would leave the heap full of holes.
            kept[-_JOINED_CHUNKS:] = [stacked_tables(kept[-_JOINED_CHUNKS:])]
    return stacked_tables(kept) if len(kept) > 1 else kept[0]


def _lines(body: pd.DataFrame, first_line: int) -> pd.Index:
    """The line on which each row starts, since a quoted cell may span several."""
    lines = pd.RangeIndex(first_line, first_line + len(body))
    for _, column in body.items():
        if not is_number(column) and "\n" in "".join((texts := column.cat.categories).tolist()):
            breaks = np.append(texts.str.count("\n"), 0)[column.array.codes]
            lines = pd.Index(lines.to_numpy() + np.cumsum(breaks) - breaks)
    return lines


def _refuse_swallowed_rows(body: pd.DataFrame, name: str, mark: str) -> None:
    """Refuse a quoted cell that holds whole rows, as two stray quotation marks make one.

    Unlike prose, such lines have a number wherever all other rows have one.
    """
    if isinstance(body.index, pd.RangeIndex) or mark == _SPACES:  # No cell spans lines.
        return
    texts = {n: column.cat.categories for n, column in body.items() if not is_number(column)}
    counts = [n for n, found in texts.items() if len(found) and found.str.isdigit().all()]

    def is_row(line: str, quoted: int) -> bool:
        cells = [cell.strip() for cell in line.split(mark)]
        numbers = [cells[n].isdigit() for n in counts if n < len(cells)]
        return len(cells) > quoted and bool(numbers) and all(numbers)

    for number, found in texts.items():
        for text in found[found.str.contains("\n")]:
            lines = [line for line in text.split("\n")[1:] if line.strip()]
            # The last line ends at the quotation mark, which may stand before any number.
            whole = lines[:-1] or lines
            if whole and all(is_row(line, number) for line in whole):
                line = body.index[(body[number] == text).to_numpy()][0]
                raise PdlabError(
                    f"{name}, line {line}: a quotation mark opens a cell that holds the next "
                    "rows. Delete that mark, or close it on the same line."
                )


def _unreadable(reason: str, name: str, first_line: int) -> PdlabError:
    """pandas' complaint about a file, with the line counted from the file's top."""
    if match := re.search(r"in line (\d+)", reason):
        line = first_line + int(match[1]) - 1
        return PdlabError(f"{name}, line {line}: there are more cells than the header has names.")
    if match := re.search(r"starting at row (\d+)", reason):
        line = first_line + int(match[1])
        return PdlabError(f"{name}, line {line}: a quotation mark is never closed.")
    return PdlabError(f"{name} can't be read as a table: {reason.strip()}")
