"""A sweep's folder: its settings, and a Parquet file for each finished cell.

docs/reference/q-learning.md describes the files. Each appears whole or not at all.
"""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from filelock import FileLock, Timeout
from pydantic import BaseModel, Field

from bots.qlearning.any_game.settings import GameCell
from bots.qlearning.any_game.stored import StoredLearners, stored_learners
from bots.qlearning.runs import Runs
from bots.qlearning.settings import Cell, Stopping
from bots.qlearning.states import cycle_outcomes, final_cycles, state_names
from bots.qlearning.stored import StoredCell, read_stored
from pd_game.errors import PdlabError
from pd_game.files.output_files import replacing
from pd_game.games import kinds

SETTINGS, CELLS, TIMES = "sweep.json", "cells", "cpu_seconds.csv"
_LOCK = ".lock"


@dataclass(frozen=True)
class SweepSettings:
    """All that a sweep's results depend on. Its cells are all `Cell`s, or all `GameCell`s."""

    cells: tuple[Any, ...]
    runs: int
    seed: int
    stopping: Stopping

    @property
    def is_dilemma(self) -> bool:
        return isinstance(self.cells[0], Cell)


class _SweepFile(BaseModel, extra="forbid"):
    format: Literal["pdlab-q-sweep"]
    seed: int
    runs: int
    window: int
    max_rounds: int
    literal: bool


class _DilemmaFile(_SweepFile):
    version: Literal[1]
    cells: list[StoredCell] = Field(min_length=1)

    def read_cells(self) -> tuple[Cell, ...]:
        return tuple(cell.cell() for cell in self.cells)


class _GameFile(_SweepFile):
    version: Literal[2]
    game: dict[str, Any]
    cells: list[StoredLearners] = Field(min_length=1)

    def read_cells(self) -> tuple[GameCell, ...]:
        stage = kinds.read_stored(self.game)
        return tuple(cell.cell(stage) for cell in self.cells)


def read_settings(folder: Path) -> SweepSettings:
    """The settings of the sweep in a folder."""
    if not (folder / SETTINGS).is_file():
        raise PdlabError(f"{folder} holds no sweep: it has no {SETTINGS}. `pdlab train` makes one.")
    file = read_stored([_DilemmaFile, _GameFile], folder / SETTINGS, "pdlab-q-sweep")
    stopping = Stopping(file.window, file.max_rounds, file.literal)
    return SweepSettings(file.read_cells(), file.runs, file.seed, stopping)


@contextmanager
def claimed(folder: Path, settings: SweepSettings) -> Iterator[None]:
    """Hold a folder that is new or has these very settings, keeping other sweeps out."""
    if folder.is_file():
        raise PdlabError(f"{folder} is a file. A sweep needs a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / _LOCK, blocking=False).acquire()
    except Timeout:
        raise PdlabError(f"Another sweep is writing to {folder}. Wait for it, or end it.") from None
    with lock:
        if (folder / SETTINGS).exists():
            _check_same(folder, read_settings(folder), settings)
        elif any((folder / CELLS).glob("[!.]*.parquet")):  # A hidden one is an unfinished draft.
            raise PdlabError(f"{folder} has results but no {SETTINGS}. Choose another folder.")
        else:
            with replacing(folder / SETTINGS) as file:
                file.write(json.dumps(_content(settings), indent=1).encode())
        (folder / CELLS).mkdir(exist_ok=True)
        yield


def _content(settings: SweepSettings) -> dict[str, object]:
    cells = settings.cells
    head = {"format": "pdlab-q-sweep", "version": 1, **_common(settings)}
    if settings.is_dilemma:
        return head | {"cells": [cell.values() for cell in cells]}
    game = cells[0].stage.stored()
    return head | {"version": 2, "game": game, "cells": list(map(stored_learners, cells))}


def _common(settings: SweepSettings) -> dict[str, object]:
    return {"seed": settings.seed, "runs": settings.runs, **asdict(settings.stopping)}


def _check_same(folder: Path, found: SweepSettings, wanted: SweepSettings) -> None:
    if found == wanted:
        return
    old, new = _summary(found), _summary(wanted)
    names = ["game"] if old["game"] != new["game"] else [n for n in old if old[n] != new[n]]
    changes = [f"{name} was {old[name]}, not {new[name]}" for name in names]
    raise PdlabError(
        f"{folder} was made with other settings: {'; '.join(changes) or 'its cells differ'}. "
        "Repeat its settings to resume it, or choose another folder."
    )


def _summary(settings: SweepSettings) -> dict[str, object]:
    summary = {"game": "the prisoner's dilemma", **_common(settings)}
    cells = [cell.values() for cell in settings.cells]
    for name in cells[0]:
        values = sorted({cell[name] for cell in cells}, key=lambda v: (isinstance(v, str), v))
        summary[name] = ",".join(f"{v:.12g}" if isinstance(v, float) else str(v) for v in values)
    return summary


def cell_path(folder: Path, cell: Cell | GameCell) -> Path:
    """The file that a cell has once it is finished."""
    return folder / CELLS / f"{cell.label}.parquet"


def write_cell(folder: Path, cell: Cell | GameCell, tables: Iterator[pa.Table]) -> None:
    """Store a cell from the rows of its batches."""
    first = next(tables)
    with replacing(cell_path(folder, cell)) as file, pq.ParquetWriter(file, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def write_time(folder: Path, cell: Cell | GameCell, seconds: float) -> None:
    """Note the CPU seconds that a cell took."""
    with (folder / TIMES).open("a", encoding="utf-8") as times:
        header = "" if times.tell() else "cell,cpu_seconds\n"
        times.write(f"{header}{cell.label},{seconds:.4f}\n")


_SCHEMA = pa.schema(
    {
        **dict.fromkeys(("delta", "reward", "sucker", "temptation", "punishment"), pa.float64()),
        "memory": pa.int64(),
        **dict.fromkeys(("alpha", "nu", "beta"), pa.float64()),
        "run": pa.int64(),
        "converged": pa.bool_(),
        "last_change": pa.int64(),
        "cooperation": pa.float64(),
        "cycle_length": pa.int64(),
        "same_action": pa.float64(),
        **dict.fromkeys(("state", "policy_1", "policy_2"), pa.string()),
        "q_values": pa.list_(pa.float64()),
    }
)


def dilemma_rows(cell: Cell, runs: Runs) -> pa.Table:
    """The rows of a batch of runs in the prisoner's dilemma."""
    count, defects = len(runs.numbers), runs.defects
    policies = np.ascontiguousarray(np.where(defects, b"D", b"C")).view(f"S{cell.states}")[..., 0]
    columns = {
        **{name: np.full(count, value) for name, value in cell.values().items()},
        "run": np.array(runs.numbers),
        "converged": runs.converged,
        "last_change": runs.last_change,
        **cycle_outcomes(final_cycles(defects, runs.state, cell.memory)),
        "state": np.array(state_names(cell.memory))[runs.state],
        "policy_1": policies[:, 0].astype(str),
        "policy_2": policies[:, 1].astype(str),
        "q_values": pa.FixedSizeListArray.from_arrays(runs.q.ravel(), 4 * cell.states),
    }
    return pa.table(columns).cast(_SCHEMA)


def read_cell(
    folder: Path, cell: Cell | GameCell, columns: list[str], run: int | None = None
) -> pa.Table:
    """These columns of a cell's file: of all its runs, or of one."""
    with _reading(path := cell_path(folder, cell)):
        if run is not None:
            return pq.read_table(path, columns=columns, filters=[("run", "=", run)])
        with pq.ParquetFile(path) as file:
            return file.read(columns, use_threads=False).select(columns)


def cell_columns(folder: Path, cell: Cell | GameCell) -> list[str]:
    """The names of the columns in a cell's file."""
    with _reading(path := cell_path(folder, cell)):
        return list(pq.read_schema(path).names)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, KeyError):
        raise PdlabError(
            f"{path} is missing or damaged. Delete it and repeat the command that made the sweep, "
            "which trains only that cell again."
        ) from None
