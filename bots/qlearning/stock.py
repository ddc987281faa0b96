"""The runs that ``q`` players draw their policies from, trained together where that is possible."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Generic, TypeVar

import numpy as np

ANY_RUN = 10**9
"""A seat's seed chooses one of so many runs."""

TRAINING_SEED = 0

Trained = TypeVar("Trained")


class Stock(Generic[Trained]):
    """Runs by their numbers. A run is the same whether it is ordered with others or got alone.

    `train` takes up to `batch` numbers, and the keyword `halt`. If players draw from a small `pool`
    of runs, all that were trained are kept. Otherwise only the latest order is.
    """

    def __init__(self, train: Callable[..., Trained], batch: int, pool: int = 0) -> None:
        self._train, self._batch, self._pool = train, batch, pool
        self._held: dict[int, Trained] = {}

    def get(self, number: int) -> Trained:
        """Some runs that include this one."""
        runs = self._held.get(number) or self._train([number])
        if self._pool:
            self._held[number] = runs
        return runs

    def order(self, numbers: Sequence[int], jobs: int | None) -> None:
        """Train these runs now, in `jobs` threads. Half of a pool brings the rest with it."""
        wanted = set(
            range(1, self._pool + 1) if 0 < self._pool < 2 * len(set(numbers)) else numbers
        )
        held = {n: runs for n, runs in self._held.items() if self._pool or n in wanted}
        missing = sorted(wanted - held.keys())
        batches = [missing[at : at + self._batch] for at in range(0, len(missing), self._batch)]
        halt = np.zeros(1, bool)
        with ThreadPoolExecutor(jobs or os.cpu_count()) as threads:
            try:
                trained = threads.map(lambda batch: self._train(batch, halt=halt), batches)
                for batch, runs in zip(batches, trained, strict=True):
                    held |= dict.fromkeys(batch, runs)
            finally:
                halt[0] = True
        self._held = held
