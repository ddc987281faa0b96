"""Limits on requests at once and per minute."""

import functools
import threading
import time


class Limits:
    """`slots` is held while a request is under way. Requests start evenly spaced."""

    def __init__(self, at_once: int, per_minute: float | None) -> None:
        self.slots = threading.BoundedSemaphore(at_once)
        self._gap = 60 / per_minute if per_minute else 0.0
        self._next = 0.0
        self._lock = threading.Lock()

    def take_turn(self, now: float | None = None) -> float:
        """Book the next start, and give the seconds until then."""
        with self._lock:
            now = time.monotonic() if now is None else now
            start = max(now, self._next)
            self._next = start + self._gap
        return start - now


@functools.cache
def limits_for(url: str, at_once: int, per_minute: float | None) -> Limits:
    """Players who state the same limits for the same server share them."""
    return Limits(at_once, per_minute)
