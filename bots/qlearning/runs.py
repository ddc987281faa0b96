"""Train runs of one cell, and see what the pairs do afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bots.qlearning import kernel
from bots.qlearning.lockstep import FIRST, SECOND
from bots.qlearning.settings import Cell, Stopping
from bots.qlearning.states import mirror
from pd_game.seeds import derive_seed


@dataclass(frozen=True)
class Runs:
    """Trained pairs. Each array has an entry per run.

    `q` is (runs, player, state, action), with C before D, and each player's states as it sees
    them. `state` is where the run stopped, as the first player sees it. `last_change` counts the
    rounds up to the last change of a greedy action.
    """

    numbers: Sequence[int]
    q: np.ndarray
    state: np.ndarray
    last_change: np.ndarray
    converged: np.ndarray

    @property
    def defects(self) -> np.ndarray:
        """(runs, player, state): whether D is greedy."""
        return self.q[..., 1] > self.q[..., 0]


def cell_key(cell: Cell, seed: int) -> int:
    """The key from which all draws of a cell's runs follow."""
    # Adding 0 turns −0.0 into 0.0, which would otherwise give another key.
    settings = (value + 0 for name, value in cell.values().items() if name != "nu")
    return derive_seed(seed, "q-learning", *settings)


def train_runs(
    cell: Cell,
    numbers: Sequence[int],
    seed: int,
    stopping: Stopping,
    halt: np.ndarray | None = None,
) -> Runs:
    """The runs with these numbers. Each depends only on `seed`, `cell` and its own number."""
    reward, sucker, temptation, punishment = map(float, cell.game.payoffs)
    task = kernel.Task(
        payoffs=(reward, sucker, temptation, punishment),
        alpha=cell.alpha,
        delta=float(cell.game.delta),
        beta=cell.beta,
        states=cell.states,
        window=int(stopping.window),
        max_rounds=int(stopping.max_rounds),
        skip=not stopping.literal,
    )
    halt = np.zeros(1, bool) if halt is None else halt
    done = kernel.run_lockstep(task, cell_key(cell, seed), numbers, halt)
    q = np.stack([done.q[:, :, FIRST::2], done.q[:, mirror(cell.memory), SECOND::2]], axis=1)
    return Runs(numbers, q, done.state, done.last_change, done.converged)
