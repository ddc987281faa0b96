"""Opening a file of choices by what it holds, whatever its name ends in."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from analysis.readers import names, r_data, ztree
from analysis.readers.names import Given
from analysis.readers.settings import text_settings
from analysis.readers.sheet import Sheet
from analysis.readers.stata import read_stata
from pd_game.errors import PdlabError
from pd_game.files.sheets import opening
from pd_game.files.sheets.expected import Expected


@dataclass(frozen=True)
class _Choices(Expected):
    """A table of choices, some of whose columns the user may have named."""

    content, row = "choices", "player and round"
    given: Given

    def likeness(self, cells: Iterable[str]) -> int:
        return names.likeness(cells, self.given)

    def is_id(self, header: str) -> bool:
        return (names.meaning(header) or [""])[0] in names.IDS

    def is_points(self, header: str) -> bool:
        return (names.meaning(header) or [""])[0] in ("payoff", "R", "S", "T", "P")

    def may_be_id(self, header: str) -> bool:
        return names.may_be_id(header, self.given)

    def text_columns(self, headers: Iterable[object]) -> set[str]:
        return text_settings(headers)

    def has_own_format(self, rows: Sequence[Sequence[str]]) -> bool:
        return ztree.is_ztree(rows)

    def read_own_format(self, rows: Iterable[Sequence[str]], source: tuple[str, str]) -> Sheet:
        return ztree.read_ztree(rows, source, self.given)


def open_file(path: Path, given: Given) -> list[Sheet]:
    """The table in a file, or each table of choices in a workbook."""
    if path.is_dir():
        raise PdlabError(f"{path} is a folder. Name the files in it, as in {path / '*.csv'}.")
    kind = opening.kind_of(path)
    if kind == "Stata":
        with opening.reading(path, "a Stata file"):
            frame = read_stata(path, given)
        return [from_frame(frame, str(path))]
    if kind == "R":
        return _read_r(path, given)
    return [Sheet(**vars(sheet)) for sheet in opening.open_sheets(path, _Choices(given))]


def from_frame(frame: pd.DataFrame, name: str) -> Sheet:
    """A table whose columns have names and types. Its rows are counted from 1."""
    return Sheet(**vars(opening.from_frame(frame, name, _Choices({}))))


def _read_r(path: Path, given: Given) -> list[Sheet]:
    """Of the data frames in an R file, those that look most like a table of choices."""
    with opening.reading(path, "an R file"):
        frames, nested = r_data.read_frames(path, given)
    if not frames:
        raise PdlabError(f"{path} holds no data frame. Save one, with saveRDS or save.")
    scores = {name: names.likeness(frame.columns, given) for name, frame in frames.items()}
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
