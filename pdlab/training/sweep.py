"""The results of training, read from their folder a cell at a time."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from analysis.tables import to_html, to_text
from bots.qlearning.nearest import nearest_strategies
from bots.qlearning.policy import Origin, Policy, policy_from
from bots.qlearning.runs import Runs
from bots.qlearning.settings import Cell
from bots.qlearning.states import final_cycles, mirror, state_names
from pd_game.dilemma.catalogue import strategy as named_strategy
from pd_game.errors import PdlabError, check_range, unknown
from pdlab.training.folder import SweepSettings, cell_path, read_cell

MEASURES = ("cooperation", "cycle_length", "same_action")
_MOST_ROWS = 20_000_000


@dataclass(frozen=True, repr=False)
class Sweep:
    """Trained runs of Q-learners, as `train` and `read_sweep` give them.

    Where a method takes `cell`, that is a cell's label, such as ``D9R40-k1-a0.15-nu20``, or some
    of its parts, such as ``R40`` or ``k2-nu20``.

    Attributes:
        folder: Where the runs are stored.
        settings: All that the results depend on.

    Example:
        >>> from pdlab import Game, train
        >>> train(Game(reward=48, delta=0.9), runs=3, seed=1).policy(run=2).name
        'D9R48-k1-a0.15-nu20-seed1-run2-p1'
    """

    folder: Path
    settings: SweepSettings

    measures: ClassVar[tuple[str, ...]] = MEASURES
    shown: ClassVar[tuple[str, ...]] = ("cooperation", "cooperation_se", *MEASURES[1:])

    def cells(self) -> pd.DataFrame:
        """A row per cell: the means over its converged runs, and their Monte Carlo errors."""
        rows = []
        for cell in self.select():
            runs = self.read(cell, "converged", *self.measures)
            converged = runs[runs.pop("converged")].astype(float)
            counts = {"runs": len(runs), "not_converged": len(runs) - len(converged)}
            errors = converged.sem().add_suffix("_se")
            rows.append(
                {"cell": cell.label, **cell.values(), **counts, **converged.mean(), **errors}
            )
        return pd.DataFrame(rows)

    def runs(self, cell: str | None = None) -> pd.DataFrame:
        """A row per run, with its cell's settings and its outcomes."""
        cells = self.select(cell, rows_per_run=1)
        columns = *cells[0].values(), "run", "converged", "last_change", *MEASURES, "state"
        return pd.concat((self.read(one, *columns) for one in cells), ignore_index=True)

    def policies(self, cell: str | None = None, strategy: str | None = None) -> pd.DataFrame:
        """Both policies of each converged run; with `strategy`, those nearest to it."""
        wanted = named_strategy(strategy).name if strategy else None
        tables = (self._policies(one) for one in self.select(cell, rows_per_run=2))
        kept = (table[table["strategy"] == wanted] if wanted else table for table in tables)
        return pd.concat(kept, ignore_index=True)

    def policy(self, run: int, player: int = 1, cell: str | None = None) -> Policy:
        """One policy, with its Q-values.

        Args:
            run: The run's number, from 1.
            player: Which of the pair, 1 or 2.
            cell: The cell, if the sweep has several.
        """
        check_range("run", run, 1, self.settings.runs)
        check_range("player", player, 1, 2)
        chosen = self.only(cell)
        columns = ["q_values", "state", "last_change", "converged"]
        (row,) = read_cell(self.folder, chosen, columns, run).to_pylist()
        row["state"] = state_names(chosen.memory).index(row["state"])
        q, *rest = (np.array([row[name]]) for name in columns)
        runs = Runs(range(run, run + 1), q.reshape(1, 2, -1, 2), *rest)
        seed, window = self.settings.seed, self.settings.stopping.window
        return policy_from(runs, Origin(chosen, seed, int(run), int(player), window))

    def only(self, cell: str | None) -> Any:
        """The one finished cell that `cell` names."""
        chosen, *others = self.select(cell)
        if others:
            raise PdlabError(f"{len(others) + 1} cells fit. Name one, such as {chosen.label}.")
        return chosen

    def select(self, cell: str | None = None, rows_per_run: int = 0) -> list[Any]:
        """The finished cells that `cell` names; by default all of them.

        It is an error if a table with `rows_per_run` rows for each of their runs would be too long.
        """
        finished = [one for one in self.settings.cells if cell_path(self.folder, one).exists()]
        wanted = self._parts(cell or "")
        cells = [one for one in finished if wanted <= self._parts(one.label)]
        if exact := [one for one in cells if wanted == self._parts(one.label)]:
            cells = exact  # A whole label doesn't also name the cells that add payoffs to it.
        if not cells:
            raise unknown("cell", cell or "", (one.label for one in finished))
        if (rows := rows_per_run * self.settings.runs * len(cells)) > _MOST_ROWS:
            raise PdlabError(
                f"That is a table of {rows:,} rows; the limit is {_MOST_ROWS:,}. Name fewer cells."
            )
        return cells

    def read(self, cell: Cell, *columns: str) -> pd.DataFrame:
        """These columns of a cell's file, with a row per run."""
        return read_cell(self.folder, cell, list(columns)).to_pandas()

    def _policies(self, cell: Cell) -> pd.DataFrame:
        runs = self.read(cell, "converged", "run", *MEASURES, "state", "policy_1", "policy_2")
        runs = runs[runs.pop("converged")]
        defects, state = trained_pairs(runs, cell)
        on_cycle = final_cycles(defects, state, cell.memory)
        tables = []
        for side, cycle in enumerate((on_cycle, on_cycle[:, mirror(cell.memory)])):
            names, agreement = nearest_strategies(defects[:, side], cycle, cell.memory)
            named = {"player": side + 1, "strategy": names, "agreement": agreement}
            tables.append(runs.assign(cell=cell.label, **named, actions=runs[f"policy_{side + 1}"]))
        table = pd.concat(tables).sort_values(["run", "player"])
        return table[["cell", "run", "player", "strategy", "agreement", *MEASURES, "actions"]]

    @staticmethod
    def _parts(label: str) -> set[str]:
        """A label's settings: ``D9R40-k1`` has d9, r40 and k1."""
        return set(re.split(r"(?<![a-z])[-, ]*(?=[a-z])", label.strip().lower())) - {""}

    def summary(self) -> pd.DataFrame:
        """The columns of `cells` that fit on a screen."""
        return self.cells()[["cell", "runs", "not_converged", *self.shown]]

    def __repr__(self) -> str:
        return to_text(self.summary())

    def _repr_html_(self) -> str:
        return to_html(self.summary())


def with_profit_gain(cells: pd.DataFrame) -> pd.DataFrame:
    """`Sweep.cells` with the profit gain, which in the dilemma follows from the other means."""
    if "profit_gain" in cells:
        return cells
    apart, between = 1 - cells["same_action"], (cells["sucker"] + cells["temptation"]) / 2
    reward, between = (points - cells["punishment"] for points in (cells["reward"], between))
    gain = (cells["cooperation"] - apart / 2) * reward + apart * between
    return cells.assign(profit_gain=gain / np.maximum(reward, between))


def trained_pairs(runs: pd.DataFrame, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """From stored runs: whether D is played, as (runs, player, state), and the stopping states."""
    letters = np.frombuffer("".join(runs["policy_1"] + runs["policy_2"]).encode(), "S1")
    state = pd.Index(state_names(cell.memory)).get_indexer(runs["state"])
    return letters.reshape(-1, 2, cell.states) == b"D", state
