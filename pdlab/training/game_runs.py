"""A cell's file in a sweep of any game: a row for each run, with its measures and its policies."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from bots.qlearning.any_game.measures import gain_with_strangers, measures
from bots.qlearning.any_game.runs import GameRuns
from bots.qlearning.any_game.settings import GameCell

RUN_COLUMNS = ("policies", "state", "last_change", "converged")
"""The columns that `stored_runs` needs."""


def measured(cell: GameCell, runs: GameRuns) -> pa.Table:
    """The rows of a batch of runs."""
    settings: dict[str, Any] = {"cell": cell.label, "memory": cell.memory}
    for name in ("delta", "alpha", "beta"):
        settings |= {f"{name}_{n}": value for n, value in enumerate(getattr(cell, name), 1)}
    settings["synchronous"] = cell.synchronous
    columns = {
        **{name: [value] * len(runs.numbers) for name, value in settings.items()},
        "run": list(runs.numbers),
        "converged": runs.converged,
        "last_change": runs.last_change,
        **{name: list(v) if np.ndim(v) > 1 else v for name, v in measures(cell, runs).items()},
        "state": runs.state,
        "policies": [greedy.tobytes() for greedy in runs.greedy],
    }
    return pa.table(columns)


def with_strangers(cell: GameCell, batches: Iterable[pa.Table]) -> Iterator[pa.Table]:
    """All batches as one table, with the measure that needs other runs."""
    table = pa.concat_tables(batches)
    runs = stored_runs(cell, table, range(1, len(table) + 1))
    gains = gain_with_strangers(cell, runs.greedy, runs.state, runs.converged)
    after = table.column_names.index("profit_gain") + 1
    yield table.add_column(after, "profit_gain_strangers", pa.array(gains))


def stored_runs(cell: GameCell, table: pa.Table, numbers: range) -> GameRuns:
    """The runs in some rows of a cell's file."""
    policies, *others = (table[name].to_numpy() for name in RUN_COLUMNS)
    greedy = np.frombuffer(b"".join(policies), np.uint8)
    return GameRuns(numbers, greedy.reshape(len(table), -1, cell.stage.players), *others)
