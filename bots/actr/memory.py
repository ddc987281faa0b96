"""ACT-R's declarative memory.

A chunk's activation is its base level ln(Σ t^−d), summed exactly over the times t since each of
its presentations, plus logistic noise of scale s, drawn anew at each retrieval. The most active
matching chunk is retrieved, and that is a presentation too.

Time is counted in rounds, and a round has two moments: its start, when chunks are retrieved, and
the feedback, when they are stored. Counting presentations by moment makes the sums one product.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from math import inf, log

import numpy as np
from numpy.typing import NDArray

from bots.actr.parameters import Parameters

Retrieval = tuple[str, float, float]
"""The chunk, its base level, and its activation with the noise."""


class Memory:
    """`start` has every chunk that can occur, with the number of presentations that it starts
    with. One that has none isn't in memory yet. `draw` gives uniform numbers from [0, 1)."""

    def __init__(
        self, start: Mapping[str, int], parameters: Parameters, draw: Callable[[], float]
    ) -> None:
        self._chunks = {chunk: (place, n) for place, (chunk, n) in enumerate(start.items())}
        self._decay, self._noise = parameters.decay, parameters.noise
        self._age, self._feedback = parameters.age, parameters.feedback
        self._draw = draw
        self._round = -1
        self._counts = np.zeros((0, len(start)))  # By moment and chunk.
        self.next_round()

    def next_round(self) -> None:
        """Let time pass until the next round's start."""
        self._round += 1
        self._moment = past = 2 * self._round
        if past == len(self._counts):
            self._make_room()
        self._sums = self._weights[len(self._weights) - past :].dot(self._counts[:past]).tolist()
        self._start_weight = (self._round + self._age) ** -self._decay

    def store(self, chunk: str) -> None:
        """Create or strengthen the chunk at this round's feedback."""
        self._counts[self._moment + 1, self._chunks[chunk][0]] += 1

    def retrieve(self, matching: Iterable[str]) -> Retrieval | None:
        """The most active of the `matching` chunks that are in memory, if any is."""
        best, most, luck = None, -inf, 0.0
        for chunk in matching:
            place, start = self._chunks[chunk]
            if total := self._sums[place] + start * self._start_weight:
                base_level, draw = log(total), self._draw() or 0.5
                activation = base_level + self._noise * log(draw / (1 - draw))
                if activation > most or (activation == most and draw > luck):
                    best, most, luck = (chunk, base_level, activation), activation, draw
        if best:
            self._counts[self._moment, self._chunks[best[0]][0]] += 1
        return best

    def _make_room(self) -> None:
        moments, chunks = self._counts.shape
        self._counts = np.concatenate([self._counts, np.zeros((max(moments, 256), chunks))])
        self._weights = _weights(len(self._counts) // 2, self._decay, self._feedback)


@lru_cache(maxsize=64)
def _weights(rounds: int, decay: float, feedback: float) -> NDArray[np.float64]:
    """t^−d for each moment of the last `rounds` rounds, the oldest first."""
    ages = np.arange(rounds, 0, -1.0)
    return np.column_stack([ages, ages - feedback]).ravel() ** -decay
