"""Train runs of one cell, in any game."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from bots.qlearning.any_game import kernel
from bots.qlearning.any_game.rows import CHUNK
from bots.qlearning.any_game.settings import GameCell
from bots.qlearning.settings import Stopping
from bots.qlearning.vectors import aligned
from pd_game.seeds import derive_seed


@dataclass(frozen=True)
class GameRuns:
    """Trained groups of learners. Each array has an entry per run.

    `greedy` is (runs, states, roles), with the id of each action. `state` is where the run stopped,
    and `last_change` counts the rounds up to the last change of a greedy action.
    """

    numbers: Sequence[int]
    greedy: np.ndarray
    state: np.ndarray
    last_change: np.ndarray
    converged: np.ndarray


class Trainer:
    """Trains one run after another in the same tables."""

    def __init__(self, cell: GameCell, stopping: Stopping) -> None:
        self._cell, states = cell, cell.states
        chunks = math.ceil(max(states.sizes) / CHUNK)
        self._start = _starting_values(cell, CHUNK * chunks)
        alpha, rows = np.array(cell.alpha), states.count * cell.stage.players
        self._task = kernel.Task(
            actions=tuple(map(np.uint64, states.sizes)),
            keep=tuple(1 - alpha),
            ahead=tuple(alpha * cell.delta),
            beta=cell.beta,
            chunks=(0,) * chunks,
            reward=(alpha * states.points).ravel(),
            shifted=states.after(np.arange(states.count), 0).astype(np.uint32),
            mask=np.uint64(2**64 - 1 if cell.memory else 0),
            growth=np.exp(np.outer(cell.beta, range(kernel.BLOCK))).ravel(),
            window=int(stopping.window),
            max_rounds=int(stopping.max_rounds),
        )
        self._tables = kernel.Tables(
            q=aligned(states.count * self._start.size, np.float64),
            greedy=np.zeros(rows, np.uint32),
            value=np.zeros(rows),
            bound=np.zeros(rows),
            profile=np.zeros(states.count, np.uint32),
            picks=np.zeros(kernel.BLOCK, np.uint32),
        )
        self.q = self._tables.q.reshape(states.count, *self._start.shape)
        """(states, roles, actions): the latest run's Q-values, with −∞ past a role's actions."""
        self.greedy = self._tables.greedy.reshape(states.count, -1)
        """(states, roles): its greedy actions."""

    def run(self, key: int, halt: np.ndarray) -> tuple[int, int, int]:
        """Train the run with this key, and give its last state, its last change and its rounds."""
        self.q[:], self.greedy[:] = self._start, self._start.argmax(axis=1)
        self._tables.value.reshape(self.greedy.shape)[:] = self._start.max(axis=1)
        state = derive_seed(key, "state") % self._cell.states.count
        train = kernel.train_synchronously if self._cell.synchronous else kernel.train
        ended: tuple[int, int, int]
        ended = train(self._task, self._tables, np.uint64(key), np.uint64(state), halt)
        return ended


def _starting_values(cell: GameCell, width: int) -> np.ndarray:
    """(roles, width): each action's discounted points against others who choose uniformly."""
    states = cell.states
    start = np.full((cell.stage.players, width), -np.inf)
    for role, size in enumerate(states.sizes):
        totals = np.bincount(states.actions[:, role], states.points[:, role])
        start[role, :size] = totals / (states.profiles // size) / (1 - cell.delta[role])
    return start


def run_key(cell: GameCell, seed: int, number: int) -> int:
    """The key from which all draws of a run follow."""
    return derive_seed(seed, "q-learning", cell.label, number)


def train_game_runs(
    cell: GameCell,
    numbers: Sequence[int],
    seed: int,
    stopping: Stopping,
    halt: np.ndarray | None = None,
) -> GameRuns:
    """The runs with these numbers. Another thread may set `halt[0]` to give up."""
    trainer, halt = Trainer(cell, stopping), np.zeros(1, bool) if halt is None else halt
    greedy = np.zeros((len(numbers), *trainer.greedy.shape), np.uint8)
    ends = np.zeros((len(numbers), 3), np.int64)
    for place, number in enumerate(numbers):
        ends[place] = trainer.run(run_key(cell, seed, number), halt)
        greedy[place] = trainer.greedy
    state, last_change, rounds = ends.T
    return GameRuns(numbers, greedy, state, last_change, rounds == last_change + stopping.window)
