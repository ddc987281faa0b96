"""Where batches of runs are trained: in threads here, or on a Dask cluster."""

import os
import time
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import CancelledError, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from bots.qlearning.any_game.runs import train_game_runs
from bots.qlearning.any_game.settings import GameCell
from bots.qlearning.runs import train_runs
from bots.qlearning.settings import Cell, Stopping
from pd_game.errors import PdlabError, missing_extra, warn
from pdlab.training.folder import dilemma_rows
from pdlab.training.game_runs import measured

Results = Generator[tuple[pa.Table, float], None, None]

_AHEAD = 8  # Batches under way for each thread. It bounds the results that wait in memory.
_POLL_SECONDS = 0.5  # On Windows, Ctrl-C can't interrupt a wait without a time limit.


@dataclass(frozen=True)
class Batch:
    cell: Cell | GameCell
    numbers: range
    seed: int
    stopping: Stopping

    def train(self, halt: np.ndarray | None = None) -> tuple[pa.Table, float]:
        """The runs' rows, and the CPU seconds they took."""
        start, task = time.thread_time(), (self.numbers, self.seed, self.stopping, halt)
        if isinstance(self.cell, Cell):
            rows = dilemma_rows(self.cell, train_runs(self.cell, *task))
        else:
            rows = measured(self.cell, train_game_runs(self.cell, *task))
        return rows, time.thread_time() - start


def in_threads(batches: Iterable[Batch], jobs: int | None) -> Results:
    """Each batch's result, in order. Closing the iterator stops the work at once."""
    threads = jobs or os.cpu_count() or 1
    halt = np.zeros(1, bool)
    pending: deque[Any] = deque()
    with ThreadPoolExecutor(threads) as pool:
        try:
            for batch in batches:
                pending.append(pool.submit(batch.train, halt))
                if len(pending) > _AHEAD * threads:
                    yield _result(pending.popleft())
            while pending:
                yield _result(pending.popleft())
        finally:
            halt[0] = True
            pool.shutdown(cancel_futures=True)


def _result(future: Any) -> tuple[pa.Table, float]:
    while True:
        try:
            return future.result(_POLL_SECONDS)
        except TimeoutError:
            if future.done():
                return future.result()


def on_dask(batches: Iterable[Batch], address: str) -> Results:
    """Each batch's result, in order. Dask trains again whatever a lost worker held."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise missing_extra("Training on a cluster", "dask") from None
    try:
        client = Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise PdlabError(f"No Dask scheduler answers at {address}: {error}") from None
    pending: deque[Any] = deque()
    with client:
        try:
            if not client.nthreads():
                warn(f"The scheduler at {address} has no workers yet. Waiting for some.")
            for batch in batches:
                pending.append(client.submit(Batch.train, batch, pure=False))
                while len(pending) > _AHEAD * max(1, sum(client.nthreads().values())):
                    yield pending.popleft().result()
            while pending:
                yield pending.popleft().result()
        except (KilledWorker, CancelledError, ImportError, OSError) as error:
            raise PdlabError(
                f"The cluster at {address} failed ({type(error).__name__}: {error}). Every worker "
                "needs this version of pdlab. Finished cells are kept: run again to resume."
            ) from None
