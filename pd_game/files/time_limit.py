"""Calling a user's function so that it can neither end the process nor hold it up for long.

The function runs in another thread while the caller waits. Python can't stop a thread that is
inside a system call, so one that takes too long is left behind, and ends when it next runs Python.
"""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from pd_game.errors import PdlabError
from pd_game.files.user_files import explain, place_in

Result = TypeVar("Result")


class Failed(PdlabError):
    """The function raised an error or tried to exit. The message has the user's line."""


class TimedOut(Failed):
    """The function didn't return in time. The message has the line at which it was."""


class _Interrupted(BaseException):
    """Ends a thread that nobody waits for any more."""


class _Worker(threading.Thread):
    def __init__(self) -> None:
        super().__init__(name="pdlab-user-code", daemon=True)
        self.jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]]] = SimpleQueue()
        self.start()

    def run(self) -> None:
        try:
            while True:
                function, result = self.jobs.get()
                try:
                    result.set_result(_call(function))
                except Failed as failure:
                    result.set_exception(failure)
        except _Interrupted:
            return

    def interrupt(self) -> str:
        """Stop the thread as soon as Python can, and say where in the user's file it is."""
        assert self.ident is not None
        place = place_in(traceback.extract_stack(sys._current_frames()[self.ident])[2:])
        thread, error = ctypes.c_ulong(self.ident), ctypes.py_object(_Interrupted)
        ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
        return place


_idle: list[_Worker] = []


def call_within(seconds: float, function: Callable[[], Result]) -> Result:
    """What `function` returns. Raises `Failed` if it raises, exits or takes too long."""
    if isinstance(threading.current_thread(), _Worker):  # The outer call's limit holds.
        return _call(function)
    worker, result = _idle_worker(), Future[Result]()
    worker.jobs.put((function, result))
    try:
        result.exception(seconds)
    except TimeoutError:
        raise TimedOut(f"It didn't finish within {seconds:g} s{worker.interrupt()}.") from None
    _idle.append(worker)
    return result.result()


def _idle_worker() -> _Worker:
    try:
        worker = _idle.pop()
    except IndexError:
        return _Worker()
    return worker if worker.is_alive() else _Worker()  # No thread survives a fork.


def _call(function: Callable[[], Result]) -> Result:
    try:
        return function()
    except (Failed, _Interrupted):
        raise
    except BaseException as error:
        raise Failed(explain(error)) from error
