"""Running games in processes or in threads. Both yield each game as it ends, in any order."""

import math
import signal
import time
import warnings
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from queue import Empty, SimpleQueue
from threading import Event, Thread
from typing import NamedTuple

from bots.source import Expect, Seat
from pdlab.simulation.design import Treatment
from pdlab.simulation.games import PlayedGame, play_game, seats_in

Ended = tuple[tuple[str, int], PlayedGame]
"""A game's treatment and number, and how it went."""

_SECONDS_ALONE = 0.5  # Less work than this isn't worth starting processes for.
_BATCHES_PER_PROCESS = 50
_SEATS_AHEAD = 256


class Job(NamedTuple):
    """One game to be played: the arguments of `play_game`."""

    treatment: Treatment
    number: int
    seed: int
    notes: bool

    def run(self, stop: Event | None = None) -> Ended:
        return (self.treatment.name, self.number), play_game(*self, stop)


def in_processes(todo: Sequence[Job], jobs: int | None) -> Generator[Ended, None, None]:
    """Begin in this process, and share out the rest if that takes a while."""
    spent = 0.0
    for done, job in enumerate(_expected(todo, jobs), 1):
        start = time.perf_counter()  # On Windows, time.monotonic moves in steps of 16 ms.
        yield job.run()
        spent, left = spent + time.perf_counter() - start, len(todo) - done
        still_needed = spent / done * left
        is_worth_it = spent > _SECONDS_ALONE and still_needed > 4 * _SECONDS_ALONE
        if jobs != 1 and left > 1 and is_worth_it:
            yield from _in_pool(todo[done:], jobs)
            return


def _expected(todo: Sequence[Job], jobs: int | None) -> Iterator[Job]:
    """The same jobs. Sources that make many players more quickly are told of their next seats."""
    first, count = 0, 0
    seats: dict[Expect, list[Seat]] = defaultdict(list)
    for end, job in enumerate(todo, 1):
        if any(source.expect for source in job.treatment.members):
            for source, seat in seats_in(job.treatment, job.number, job.seed):
                if source.expect:
                    seats[source.expect].append(seat)
                    count += 1
        if count >= _SEATS_AHEAD or end == len(todo) or not count:
            for expect, own in seats.items():
                expect(own, jobs)
            yield from todo[first:end]
            first, count, seats = end, 0, defaultdict(list)


def _in_pool(todo: Sequence[Job], jobs: int | None) -> Generator[Ended, None, None]:
    # joblib's processes don't import the user's script again, so that needs no `if __name__`.
    from joblib import Parallel, cpu_count, delayed

    processes = min(jobs or cpu_count(), len(todo))
    size = math.ceil(len(todo) / (processes * _BATCHES_PER_PROCESS))
    if any(source.expect for source in todo[0].treatment.members):
        size = max(size, min(_SEATS_AHEAD // 2, math.ceil(len(todo) / processes)))
    pool = Parallel(
        processes,
        backend="loky",
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_leave_ctrl_c_to_the_parent,
    )
    batches = pool(delayed(_run)(todo[at : at + size]) for at in range(0, len(todo), size))
    try:
        for batch in batches:
            yield from batch
    finally:
        with warnings.catch_warnings(action="ignore"):  # That unfinished work is cancelled.
            batches.close()


def _leave_ctrl_c_to_the_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)


def _run(batch: Sequence[Job]) -> list[Ended]:
    return [job.run() for job in _expected(batch, 1)]


def in_threads(todo: Sequence[Job]) -> Generator[Ended, None, None]:
    """Run games in threads, as many at once as the most cautious player allows.

    The threads are daemons, unlike an executor's, so a slow reply can't hold up Ctrl-C.
    """
    waiting, stop = list(reversed(todo)), Event()
    ended: SimpleQueue[Ended | BaseException] = SimpleQueue()

    def work() -> None:
        while not stop.is_set():
            try:
                job = waiting.pop()
            except IndexError:
                return
            try:
                ended.put(job.run(stop))
            except CancelledError:
                return
            except BaseException as error:
                stop.set()
                ended.put(error)

    allowed = (m.concurrency for job in todo for m in job.treatment.members if m.waits)
    try:
        for _ in range(min(min(allowed, default=0), len(todo))):
            Thread(target=work, daemon=True).start()
        for _ in todo:
            outcome = _next(ended)
            if isinstance(outcome, BaseException):
                raise outcome
            yield outcome
    finally:
        stop.set()


def _next(ended: SimpleQueue[Ended | BaseException]) -> Ended | BaseException:
    """The next outcome. On Windows Ctrl-C doesn't interrupt a wait, so this waits in spells."""
    while True:
        try:
            return ended.get(timeout=0.2)
        except Empty:
            continue
