"""Telling a file's decimal mark from its thousands separator.

1.050 is a little over one or over a thousand. Other numbers tell which: first those in its own
column, then those in the rest of the file.
"""

import re

import pandas as pd

from pd_game.errors import PdlabError, warn
from pd_game.files.sheets import cells
from pd_game.files.sheets.expected import Expected

_WRITTEN_WITH = {
    ",": re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d*)(?:,\d+)?(?:[eE][+-]?\d+)? ?%?"),
    ".": re.compile(r"[+-]?(?:[1-9]\d{0,2}(?:,\d{3})+|\d*)(?:\.\d+)?(?:[eE][+-]?\d+)? ?%?"),
}
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?:[ \xa0\u202f'’]\d{3})+(?:[.,]\d+)?")
"""Thousands set apart by spaces or apostrophes, which can't be taken for anything else."""
_OTHER = {",": ".", ".": ","}


def drop_thousands_separators(
    body: pd.DataFrame, header: list[str], source: str, expected: Expected, either_mark: bool
) -> None:
    """Rewrite 1.050 as 1050 among decimal commas, and 1,050 among decimal points.

    The columns of `body` are numbered, and only categoricals of text are looked at. Where
    `either_mark` is common, as between semicolons, a 1.050 that nothing explains is questioned.
    """
    possible, texts = {}, expected.text_columns(header)
    for number, name in enumerate(header[: body.shape[1]]):
        is_id = expected.is_id(name)
        if is_id or name in texts or not isinstance(body[number].dtype, pd.CategoricalDtype):
            continue
        if _has_spaced_thousands(body[number]):
            body[number] = cells.relabel(
                body[number], lambda texts: texts.str.replace("[ \xa0\u202f'’]", "", regex=True)
            )
        if marks := _possible_marks(body[number]):
            possible[number] = marks
    certain = {marks for marks in possible.values() if len(marks) == 1}
    for number, marks in possible.items():
        mark = next(iter(certain)) if len(marks) > 1 and len(certain) == 1 else marks
        if len(mark) == 1:
            body[number] = _without(body[number], _OTHER[mark])
        elif either_mark or certain:
            _question_points(body[number], header[number], source, expected)


def _has_spaced_thousands(column: pd.Series) -> bool:
    """Whether all cells are numbers, and some are written as 1 050 or 1'050."""
    found = False
    for cell in column.cat.categories.tolist():
        text = cell.strip()
        if text.isdigit() or text in cells.MISSING:
            continue
        if _GROUPED.fullmatch(text):
            found = True
        elif not any(pattern.fullmatch(text) for pattern in _WRITTEN_WITH.values()):
            return False
    return found


def _possible_marks(column: pd.Series) -> str:
    """The decimal marks with which all cells are numbers; none if no cell has either sign."""
    marks, has_sign = ",.", False
    for cell in column.cat.categories.tolist():
        if (text := cell.strip()) in cells.MISSING or text.isdigit():
            continue
        marks = "".join(mark for mark in marks if _WRITTEN_WITH[mark].fullmatch(text))
        if not marks:
            break
        has_sign = has_sign or "." in text or "," in text
    return marks if has_sign else ""


def _without(column: pd.Series, sign: str) -> pd.Series:
    if not column.cat.categories.str.contains(sign, regex=False).any():
        return column
    return cells.relabel(column, lambda texts: texts.str.replace(sign, "", regex=False))


def _question_points(column: pd.Series, header: str, source: str, expected: Expected) -> None:
    """Refuse a 1.050 that nothing explains among the points, and warn of it in other columns."""
    points = [text.strip() for text in column.cat.categories if "." in text.strip(" .")]
    if not points:
        return
    cell = f"{points[0]} (column {header.strip()})"
    if expected.is_points(header.strip()):
        raise PdlabError(
            f"{source}: the point in {cell} may mark decimals or thousands. Save the file with "
            "decimal commas, and without thousands separators."
        )
    warn(
        f"{source}: took the point in {cell} for a decimal point. If it marks thousands, save the "
        "file without thousands separators."
    )
