"""Cells as labels and numbers. The work is done once for each distinct value, not each row."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

MISSING = ("", "NA", "N/A", "n/a", "NULL", "#N/A", "NaN", "nan", "<NA>", ".")
_NUMBER = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?"
_UNTIDY = re.compile(r"^$|^[\s']|\s$|,|[^ -~]")
_TRUTHS = {"true": "1", "wahr": "1", "yes": "1", "false": "0", "falsch": "0", "no": "0"}
_FEW, _MANY = 500, 20_000


def labels(column: pd.Series) -> pd.Series:
    """The column as a categorical of text, with the number 3.0 as "3"."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.array.categories
        if isinstance(values.dtype, pd.StringDtype):
            return column
    else:
        if column.dtype == object and pd.api.types.infer_dtype(column) != "string":
            column = column.map(_text, na_action="ignore")
        codes, values = pd.factorize(column)
    if values.inferred_type == "string":
        texts = pd.Categorical.from_codes(codes, values.astype("str"), validate=False)
        return pd.Series(texts, index=column.index, copy=False)
    values = pd.Index([_text(value) for value in values.to_numpy()], dtype="str")
    return _categorical(codes, values, column.index)


def _text(value: object) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float | np.floating) else str(value)


def _categorical(codes: np.ndarray, values: pd.Index | pd.Series, index: pd.Index) -> pd.Series:
    """Like `Categorical.from_codes`, but `values` may repeat or be missing."""
    merged, distinct = pd.factorize(values.astype("str"))
    merged = np.append(merged, -1).astype(np.min_scalar_type(-len(merged) - 2))
    return pd.Series(pd.Categorical.from_codes(merged[codes], distinct), index=index, copy=False)


def used(column: pd.Series) -> pd.Series:
    """The distinct labels that occur in a categorical, indexed by their codes."""
    texts = pd.Series(column.array.categories, dtype="str")
    occurs = np.zeros(len(texts) + 1, bool)
    occurs[column.array.codes] = True
    return texts if occurs[:-1].all() else texts[occurs[:-1]]


def relabel(column: pd.Series, change: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """The labels after `change`, which gets the distinct ones and may merge or blank some."""
    column = labels(column)
    old = used(column)
    new, count = change(old), len(column.array.categories)
    if len(old) == count and new.equals(old):
        return column
    new = new.astype("str").reindex(range(count))
    return _categorical(column.array.codes, new, column.index)


def trimmed(column: pd.Series, semicolons: bool = False, is_text: bool = False) -> pd.Series:
    """Text without what spreadsheets add: spaces, guarding apostrophes and decimal commas.

    A column that `is_text` keeps its commas and no-break spaces.
    """

    def trim(texts: pd.Series) -> pd.Series:
        texts = texts.str.strip().str.replace(r"^'(\s*[=+@-])", r"\1", regex=True)
        texts = texts.mask(texts == "").str.normalize("NFC")
        if is_text:
            return texts
        texts = texts.str.replace("[\xa0\u202f]", " ", regex=True)  # No-break spaces.
        commas = texts[texts.str.fullmatch(r"[+-]?\d*,\d+(?:[eE][+-]?\d+)?")]
        # Without semicolons, 1,234 may be over a thousand, unless a neighbour such as 0,5 tells.
        if semicolons or not commas.str.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}").all():
            if len(commas):  # Beside a decimal comma, 1.050 is over a thousand.
                points = texts[texts.str.fullmatch(r"[+-]?[1-9]\d{0,2}\.\d{3}")]
                texts[points.index] = points.str.replace(".", "")
            texts[commas.index] = commas.str.replace(",", ".")
        return texts

    if is_number(column):
        return column
    column = labels(column)
    # A wide export has thousands of short columns, nearly all of which need nothing.
    if len(texts := column.cat.categories) < _FEW and not any(map(_UNTIDY.search, texts.tolist())):
        return column
    return relabel(column, trim)


def without_missing(column: pd.Series) -> pd.Series:
    """Blanks for the ways R, Stata and Excel write a missing value."""
    column = labels(column)
    if len(texts := column.array.categories) < _FEW and not set(MISSING) & set(texts.tolist()):
        return column
    return relabel(column, lambda texts: texts.mask(texts.isin(MISSING)))


def numbers(column: pd.Series) -> pd.Series:
    """The column as numbers, NaN where it holds something else. 3/4 and 75% are 0.75."""
    if is_number(column) and column.dtype != np.float32:
        return column
    column = labels(column)
    texts = (
        used(column).str.replace("−", "-").str.replace(r"(?i)\s*(%|points?)$", r"\1", regex=True)
    )
    texts = texts.str.replace(r"(?i)points?$", "", regex=True).str.replace("%", "/100")
    values = _floats(texts)
    if len(fractions := texts[texts.str.fullmatch(rf"{_NUMBER}/[1-9]\d*")]):
        parts = fractions.str.partition("/")
        values[fractions.index] = _floats(parts[0]) / _floats(parts[2])
    by_code = values.reindex(range(len(column.cat.categories) + 1)).to_numpy()
    whole = not column.hasnans and ((values % 1 == 0) & (values.abs() < 2**31)).all()
    if whole:
        by_code = np.nan_to_num(by_code).astype(np.int32)
    return pd.Series(by_code[column.array.codes], index=column.index, copy=False)


def _floats(texts: pd.Series) -> pd.Series:
    return texts.where(texts.str.fullmatch(_NUMBER)).astype(float)


def flags(column: pd.Series) -> pd.Series:
    """The column as 1 and 0, also from TRUE or no. Any other value becomes NaN."""
    if not is_number(column):
        column = relabel(column, lambda texts: texts.str.lower().replace(_TRUTHS))
    values = numbers(column)
    fits = values.isin([0, 1])
    return values.astype("int8") if fits.all() else values.where(fits)


def is_number(column: pd.Series) -> bool:
    """Whether the column's type is one of numbers, as opposed to labels that look like them."""
    return isinstance(column.dtype, np.dtype) and column.dtype.kind in "iuf"


def looks_numeric(column: pd.Series) -> bool:
    """Whether labels are all numbers, and not codes such as 007 or 4000123412341234."""
    texts = used(column)
    codes = texts.str.fullmatch(r"0\d+|\d{16,}")
    return bool((texts.str.fullmatch(_NUMBER) & ~codes).all())


def compacted(column: pd.Series, semicolons: bool) -> pd.Series:
    """Labels that are all numbers as numbers, which take far less room if they hardly repeat."""
    tidy = without_missing(trimmed(column, semicolons))
    # Whether 1.050 is over a thousand is settled later, from the whole file.
    ambiguous = semicolons and used(tidy).str.fullmatch(r"[+-]?(\d+|[1-9]\d{0,2}\.\d{3})").all()
    ambiguous = ambiguous and used(column).str.contains(".", regex=False).any()
    return numbers(tidy) if looks_numeric(tidy) and not ambiguous else column


def in_natural_order(column: pd.Series) -> pd.Series:
    """The labels sorted as people would: D5 before D10."""

    def key(text: str) -> tuple[str, str]:
        return re.sub(r"(?<![\d.])\d+", lambda run: run[0].zfill(24), text.casefold()), text

    names = column.cat.categories
    if len(names) > _MANY:  # Nobody reads so many, and Python would be slow to sort them.
        padded = names.str.pad(int(names.str.len().max()))
        return column.cat.reorder_categories(names[padded.argsort()])
    if (ordered := sorted(names.tolist(), key=key)) == names.tolist():
        return column
    return column.cat.reorder_categories(ordered)


def stacked(parts: Sequence[pd.Series]) -> pd.Series:
    """The parts end to end: numbers if all of them are, otherwise labels."""
    if any(map(is_number, parts)) and all(is_number(part) or part.isna().all() for part in parts):
        parts = [part if is_number(part) else pd.Series(np.nan, part.index) for part in parts]
        return pd.concat(parts, ignore_index=True)
    parts = [labels(part) for part in parts]
    names = pd.concat([pd.Series(part.cat.categories, dtype="str") for part in parts])
    codes, start = [], 0
    for part in parts:
        own = part.array.codes.astype(np.int32)
        codes.append(np.where(own < 0, -1, own + start))
        start += len(part.cat.categories)
    joined = np.concatenate(codes)
    return _categorical(joined, names, pd.RangeIndex(len(joined)))


def stacked_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The tables end to end, blank where one lacks a column. They are emptied to save memory."""
    index = tables[0].index.append([table.index for table in tables[1:]])
    columns = {}
    for name in dict.fromkeys(name for table in tables for name in table):
        parts = [t.pop(name) if name in t else pd.Series(np.nan, t.index) for t in tables]
        columns[name] = stacked(parts).array
    return pd.DataFrame(columns, index=index, copy=False)


def filled(column: pd.Series, text: str, rows: np.ndarray | bool = True) -> pd.Series:
    """The labels with `text` in the blanks among `rows`."""
    column = labels(column)
    codes = np.where(
        column.isna().to_numpy() & rows, len(column.cat.categories), column.array.codes
    )
    return _categorical(codes, column.cat.categories.append(pd.Index([text])), column.index)
