"""R's .rds and .rda files, in which stratEst's users keep their data. No R code is run."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from analysis.readers.names import Given
from analysis.readers.value_labels import ValueLabels, with_value_labels
from pd_game.errors import PdlabError


@dataclass
class _Labelled:
    """A column with value labels, as R's package haven makes of Stata's and SPSS's."""

    values: np.ndarray
    labels: ValueLabels


def read_frames(path: Path, given: Given) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The data frames in a file by their names in R, and the columns that had to be left out.

    Factors become their labels. A column that is itself a list or a matrix can't be read.
    """
    import rdata

    left_out: list[str] = []
    classes: dict[str | bytes, Any] = {
        **rdata.conversion.DEFAULT_CLASS_MAP,
        "data.frame": partial(_frame, given=given, left_out=left_out),
        "haven_labelled": _labelled,
        "labelled": _labelled,
        "Date": _dates,
        "integer64": _integer64,
        "factor": _factor,
        "ordered": _factor,
    }
    try:
        parsed = rdata.parser.parse_file(path)
    except (ValueError, NotImplementedError) as error:
        if "RObjectType" not in str(error):
            raise
        raise PdlabError(
            f"{path} also holds something that pdlab can't read, such as a function. In R, save "
            'the table alone: saveRDS(TABLE, "choices.rds").'
        ) from None
    frames = {}
    for name, stored in _objects(parsed.object, path.stem):
        if _is_data_frame(stored):  # A workspace may also hold what the library can't convert.
            _tell_names_apart(stored)
            frames[name] = rdata.conversion.convert(replace(parsed, object=stored), classes)
    return frames, left_out


def _objects(content: Any, name: str) -> Iterator[tuple[str, Any]]:
    """The named objects in one of R's linked lists. Anything else is one object, called `name`."""
    import rdata

    if content.info.type is not rdata.parser.RObjectType.LIST:
        yield name, content
    while content.info.type is rdata.parser.RObjectType.LIST:
        symbol = content.tag.referenced_object or content.tag
        yield rdata.conversion.convert(symbol, default_encoding="utf-8"), content.value[0]
        content = content.value[1]


def _is_data_frame(stored: Any) -> bool:
    return stored.attributes is not None and "row.names" in dict(_objects(stored.attributes, ""))


def _tell_names_apart(frame: Any) -> None:
    """Add an underscore to a repeated name, of which the library would keep the last column."""
    names = dict(_objects(frame.attributes, "")).get("names")
    seen = set()
    for name in names.value if names else ():
        while name.value in seen:
            name.value = (name.value or b"") + b"_"
        seen.add(name.value)


def _dates(days: np.ndarray, _: Mapping[str, Any]) -> Any:
    dates = pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D")
    return dates.strftime("%Y-%m-%d").array


def _integer64(stored: np.ndarray, _: Mapping[str, Any]) -> Any:
    """The package bit64 keeps an integer's bits in a double, and the least integer for NA."""
    values = np.ascontiguousarray(stored, float).view(np.int64)
    is_missing = values == np.iinfo(np.int64).min
    if (np.abs(values[~is_missing]) > 2**53).any():  # Codes, of which a double would lose digits.
        return pd.Series(values).astype("str").mask(is_missing).array
    return np.ma.masked_array(values, is_missing)


def _factor(codes: np.ndarray, attributes: Mapping[str, Any]) -> Any:
    """A factor's labels. R's addNA makes NA one of them, which the library refuses."""
    levels = pd.array([None, *attributes["levels"]], dtype="str")
    return levels.take(np.ma.filled(codes, 0))


def _labelled(values: np.ndarray, attributes: Mapping[str, Any]) -> Any:
    named: Any = attributes.get("labels")
    if not hasattr(named, "coords"):
        return values
    texts = named.coords[named.dims[0]].to_numpy().tolist()
    pairs = zip(named.to_numpy().tolist(), texts, strict=True)
    return _Labelled(values, {code: text for code, text in pairs if pd.notna(code)})


def _frame(
    columns: Mapping[str, Any], _: Mapping[str, Any], given: Given, left_out: list[str]
) -> pd.DataFrame:
    arrays, labels = {}, {}
    for key, column in dict(columns).items():
        name = str(key)
        if isinstance(column, _Labelled):
            labels[name], column = column.labels, column.values
        if getattr(column, "ndim", None) != 1:
            left_out.append(name)
        elif isinstance(column, np.ma.MaskedArray):  # R's NA among whole numbers or logicals.
            arrays[name] = np.ma.filled(column.astype(float), np.nan)
        elif column.dtype == bool:
            arrays[name] = column.astype(float)
        else:
            arrays[name] = column
    return with_value_labels(pd.DataFrame(arrays), labels, given)
