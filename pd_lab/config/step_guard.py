"""The one boundary between a running lab session and a lab's own steps.

A method that raises an error, exits, takes too long or returns what the lab can't use is noted as
a fault, and the lab goes on with what a plain `Step` does in its place.
"""

import inspect
import logging
import traceback
from collections.abc import Callable, Sequence
from copy import copy
from functools import partial
from pathlib import Path
from typing import Any

from pd_game.files.time_limit import Failed, TimedOut, call_within
from pd_game.files.user_files import place_in
from pd_lab.config.step_results import METHODS, WrongResult, checked, taken_columns
from pd_lab.step import Step

MOST_SECONDS = 5.0
_MOST_FAULTS = 20

_log = logging.getLogger("pdlab")


class Guard:
    """Guards the lab's own steps in one lab session. `faults` has each fault once."""

    def __init__(self, *, logs: bool = True) -> None:
        self._logs = logs
        self.faults: list[str] = []
        self._hung: set[tuple[str, str]] = set()

    def note(self, fault: str) -> None:
        """Keep a fault for the monitor, and log it."""
        if fault not in self.faults and len(self.faults) < _MOST_FAULTS:
            self.faults.append(fault)
            if self._logs:
                _log.error(fault)

    def around(self, kind: type[Step]) -> type[Step]:
        """The step with its methods guarded."""
        own = [name for name in METHODS if getattr(kind, name) is not getattr(Step, name)]
        methods = {"columns": _plain_columns}
        methods |= {name: self._guarded(kind, name) for name in ("asks", *own)}
        return type(kind.__name__, (kind,), {**methods, "__module__": kind.__module__})

    def _guarded(self, kind: type[Step], name: str) -> Callable[..., Any]:
        def method(step: Step, *arguments: Any, **named: Any) -> Any:
            if named:  # Only the step itself calls its methods so.
                return getattr(kind, name)(step, *arguments, **named)
            if (kind.name, name) not in self._hung:
                try:
                    return call_within(MOST_SECONDS, partial(call, kind, step, name, arguments))
                except TimedOut as failure:  # Each further call would hold up the whole room again.
                    self._hung.add((kind.name, name))
                    later = f"Its {name} is passed over until the server is restarted."
                    self.note(f"The step {kind.name} failed. {failure} {later}")
                except Failed as failure:
                    self.note(f"The step {kind.name} failed. {failure}")
            return _in_its_place(step, name, arguments)

        return method


def call(kind: type[Step], step: Step, name: str, arguments: Sequence[Any] = ()) -> Any:
    """The checked result of a method of `kind`. A step `asks` only if its screen can be made."""
    method = getattr(kind, name)
    # The step gets its own copy of the answers, so that it can't change those that are stored.
    result = method(step, *(copy(each) if isinstance(each, dict) else each for each in arguments))
    try:
        result = checked(step, name, result, arguments)
    except Exception as error:
        if place_in(traceback.extract_tb(error.__traceback__)):  # It arose in a generator.
            raise
        wrong = error if isinstance(error, WrongResult) else f"gives what can't be used: {error}"
        code = inspect.unwrap(method).__code__
        place = f"{Path(code.co_filename).name}, line {code.co_firstlineno}"
        raise Failed(f"Its {name} {wrong} ({place}).") from None
    if name == "asks" and result:
        call(kind, step, "content", arguments)
        call(kind, step, "questions", arguments)
    return result


def _in_its_place(step: Step, name: str, arguments: Sequence[Any]) -> Any:
    """What the lab goes on with where a method has failed."""
    if name == "asks":
        return False
    if name == "money":
        return arguments[0].money.get(step.name) or Step.money(step, *arguments)
    return (_plain_columns if name == "columns" else getattr(Step, name))(step, *arguments)


def _plain_columns(step: Step, *arguments: Any) -> Any:
    """The answers as cells. One that would take a column of pdlab's gets `_answer` added."""
    taken = taken_columns(step, "columns")
    cells = Step.columns(step, *arguments)
    return {f"{name}_answer" if name in taken else name: cell for name, cell in cells.items()}
