"""The results of training in other games than the prisoner's dilemma."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from bots.qlearning.any_game.measures import RESPONSES
from bots.qlearning.any_game.policy import GameOrigin, game_policy_from
from pd_game.errors import PdlabError, check_range
from pdlab.training.folder import cell_columns, read_cell
from pdlab.training.game_runs import RUN_COLUMNS, stored_runs
from pdlab.training.sweep import Sweep


@dataclass(frozen=True, repr=False)
class GameSweep(Sweep):
    """A `Sweep` of another game than the prisoner's dilemma, with that game's measures.

    Attributes:
        folder: Where the runs are stored.
        settings: All that the results depend on.

    Example:
        >>> from pdlab import game, train
        >>> sweep = train(game("bertrand", 0.95), beta=1e-4, runs=3, seed=1)
        >>> list(sweep.responses())
        ['cell', 'round', 'deviator', 'rival', 'deviator_points', 'rival_points']
    """

    measures = (
        *("profit_gain", "profit_gain_strangers", "mean_action", "cycle_length"),
        *("no_one_round_deviation", "best_reply", "best_reply_gain", "deviation_loses"),
    )
    shown = ("profit_gain", "profit_gain_se")

    def runs(self, cell: str | None = None) -> pd.DataFrame:
        """A row per run, with its cell's settings and its measures."""
        cells = self.select(cell, rows_per_run=1)
        left_out = {*RESPONSES, "state", "policies"}
        columns = [name for name in cell_columns(self.folder, cells[0]) if name not in left_out]
        return pd.concat((self.read(one, *columns) for one in cells), ignore_index=True)

    def policies(self, cell: str | None = None, strategy: str | None = None) -> pd.DataFrame:
        """The converged runs, with what one would choose a policy by."""
        if strategy:
            raise PdlabError("Only policies of the prisoner's dilemma have a nearest strategy.")
        runs = self.runs(cell)
        columns = ["cell", "run", "profit_gain", "no_one_round_deviation", "best_reply"]
        return runs.loc[runs["converged"], [*columns, "cycle"]].reset_index(drop=True)

    def policy(self, run: int, player: int = 1, cell: str | None = None) -> Any:
        """One learner's `GamePolicy`.

        Args:
            run: The run's number, from 1.
            player: Its role in training, from 1.
            cell: The cell, if the sweep has several.
        """
        check_range("run", run, 1, self.settings.runs)
        chosen = self.only(cell)
        row = read_cell(self.folder, chosen, list(RUN_COLUMNS), run)
        seed, window = self.settings.seed, self.settings.stopping.window
        origin = GameOrigin(chosen, seed, int(run), int(player), window)
        return game_policy_from(stored_runs(chosen, row, range(run, run + 1)), origin)

    def responses(self, cell: str | None = None, run: int | None = None) -> pd.DataFrame:
        """The mean response to a static best reply that one learner is forced to in round 1.

        Args:
            cell: By default all cells.
            run: One run, in place of all converged ones.
        """
        check_range("run", 1 if run is None else run, 1, self.settings.runs)
        tables = []
        for one in self.select(cell):
            runs = read_cell(self.folder, one, ["converged", *RESPONSES], run).to_pandas()
            if len(runs := runs[runs["converged"]]):
                means = pd.DataFrame({name: np.mean(list(runs[name]), 0) for name in RESPONSES})
                tables.append(pd.DataFrame({"cell": one.label, "round": means.index}).join(means))
        if not tables:
            raise PdlabError("Only converged runs have a response, and these didn't converge.")
        return pd.concat(tables, ignore_index=True).dropna(axis="columns", how="all")

    def summary(self) -> pd.DataFrame:
        """The main columns of `cells`. A single cell has a row for each of its measures."""
        if len(cells := self.cells()) > 1 or cells["not_converged"].any():
            return super().summary()
        cell = cells.iloc[0]
        rows = [(name, cell[name], cell[f"{name}_se"]) for name in self.measures]
        return pd.DataFrame(rows, columns=[cell["cell"], "mean", "se"]).dropna(subset="mean")

    @staticmethod
    def _parts(label: str) -> set[str]:
        return set(label.lower().replace(",", "-").replace(" ", "").split("-")) - {""}
