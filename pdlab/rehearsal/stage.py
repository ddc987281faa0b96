"""What the scripted subjects of a rehearsal share: the server, and the notes taken on it."""

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from pdlab.rehearsal.server import Server

_SETTLING_SECONDS = 2.5


class Reply(NamedTuple):
    """The time from pressing a choice to the view that confirms it.

    `number` counts the subject's choices.
    """

    subject: int
    number: int
    ms: float


class Stage:
    """What the scripted subjects of a rehearsal share, with the times that they measure.

    `moved` is when a subject last got a step further. `faults` counts those injected.
    """

    def __init__(self, server: Server) -> None:
        self.server = server
        self.replies: list[Reply] = []
        self.page_ms: list[float] = []
        self.errors: list[str] = []
        self.faults: Counter[str] = Counter()
        self.choices = 0
        self.moved = time.perf_counter()
        self.calm_since = 0.0
        server.take_faults()  # Those of earlier lab sessions.

    def is_calm(self, since: float) -> bool:
        """Whether no outage of the rehearsal's own making can be felt since then."""
        return since >= self.calm_since

    def complain(self, since: float, error: str) -> None:
        if self.is_calm(since):
            self.errors.append(error)

    def ask_for_faults(self) -> None:
        """Count each fault that the server reports as an error."""
        self.errors += [f"The server reports: {fault}" for fault in self.server.take_faults()]

    @contextmanager
    def outage(self) -> Iterator[None]:
        self.ask_for_faults()
        self.calm_since = float("inf")
        try:
            yield
        finally:
            self.moved = time.perf_counter()
            self.calm_since = self.moved + _SETTLING_SECONDS  # Browsers take this long to retry.
            self.server.take_faults()
