"""ACT-R's declarative memory.

A chunk's activation is its base level ln(Σ t^−d), summed exactly over the times t since each of
its presentations, plus logistic noise of scale s, drawn anew at each retrieval. The most active
matching chunk is retrieved, and that is a presentation too.
"""

import math
from collections.abc import Callable, Iterable

import numpy as np

Retrieval = tuple[str, float, float]
"""The chunk, its base level, and its activation with the noise."""


class Memory:
    """`draw` gives uniform numbers from [0, 1)."""

    def __init__(self, decay: float, noise: float, draw: Callable[[], float]) -> None:
        self._decay, self._noise, self._draw = decay, noise, draw
        self._numbers: dict[str, int] = {}
        self._times, self._chunks = np.empty(512), np.empty(512, np.intp)
        self._count = 0
        self._now = 0.0
        self._sums: list[float] = []

    def present(self, chunk: str, time: float) -> None:
        """Create the chunk or strengthen it. That counts from the next `move_to`."""
        count = self._count
        if count == len(self._times):
            self._times, self._chunks = np.tile(self._times, 2), np.tile(self._chunks, 2)
        self._times[count] = time
        self._chunks[count] = self._numbers.setdefault(chunk, len(self._numbers))
        self._count = count + 1

    def move_to(self, time: float) -> None:
        """Set the clock to a time after every presentation."""
        self._now, count = time, self._count
        strengths = (time - self._times[:count]) ** -self._decay
        self._sums = np.bincount(self._chunks[:count], strengths).tolist()

    def retrieve(self, matching: Iterable[str]) -> Retrieval | None:
        """The most active of the `matching` chunks that are in memory, if any is."""
        best, most, luck = None, -math.inf, 0.0
        for chunk in matching:
            if chunk in self._numbers:
                base_level = math.log(self._sums[self._numbers[chunk]])
                draw = self._draw() or 0.5
                activation = base_level + self._noise * math.log(draw / (1 - draw))
                if activation > most or (activation == most and draw > luck):
                    best, most, luck = (chunk, base_level, activation), activation, draw
        if best:
            self.present(best[0], self._now)
        return best
