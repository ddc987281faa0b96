"""Compile a function with numba, and keep its machine code for the next run.

Use `compiled` in place of ``numba.njit(cache=True)``. It differs in three ways:

- The kept code is dropped when the function's file changes, or any of pdlab's files that it
  imports, however indirectly. numba looks at the function's own file alone.
- Where no folder can be written, the function is compiled in each run. numba fails on import.
- The first compilation in a process is announced, as the wait would look like a hang.
"""

import ast
import hashlib
import inspect
import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from numba import njit
from numba.core.caching import FunctionCache, NullCache

_log = logging.getLogger(__name__)

_PACKAGES = ("analysis", "bots", "pd_game", "pd_lab", "pd_people", "pdlab")
_KEPT = "Compiling pdlab's fast code. This takes some seconds, once after an install or upgrade."
_NOT_KEPT = (
    "Compiling pdlab's fast code. This takes some seconds in each run, since no folder can be "
    "written to keep it in. Set NUMBA_CACHE_DIR to one that can."
)


def compiled(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """A decorator that compiles a function on its first call. `options` are those of `njit`."""

    def decorate(function: Callable[..., Any]) -> Any:
        dispatcher: Any = njit(**options)(function)
        try:
            dispatcher._cache = _Kept(function)
        except RuntimeError:  # numba found no folder that it can write to.
            dispatcher._cache = _NotKept()
        return dispatcher

    return decorate


class _Kept(FunctionCache):
    """numba's cache, with the digest of the imported files as part of each entry's key."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._sources = _digest(Path(inspect.getfile(function)), function.__module__)

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        return (*super()._index_key(sig, codegen), self._sources)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        code = super().load_overload(sig, target_context)
        if code is None:
            _say_once(_KEPT)
        return code

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError):  # On a full disk the code still runs.
            super().save_overload(sig, data)


class _NotKept(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _say_once(_NOT_KEPT)


@cache
def _say_once(message: str) -> None:
    _log.warning(message)


@cache
def _digest(file: Path, module: str) -> str:
    """A hash of the module's file and of all files of its own packages that it leads to."""
    depth = module.count(".") + (file.name == "__init__.py")
    root = file.resolve().parents[depth]
    packages = {module.partition(".")[0], *_PACKAGES}
    sources: dict[Path, bytes] = {}
    waiting = [file.resolve()]
    while waiting:
        path = waiting.pop()
        if path in sources or not path.is_file():
            continue
        sources[path] = path.read_bytes()
        for name in _imported_names(sources[path]):
            parts = name.split(".")
            if parts[0] in packages:
                place = root.joinpath(*parts)
                waiting += [place.with_suffix(".py"), place / "__init__.py"]
    return hashlib.sha256(b"\0".join(sources[path] for path in sorted(sources))).hexdigest()


def _imported_names(source: bytes) -> list[str]:
    """The dotted names that may be modules among a file's imports, which must be absolute."""
    names = []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom) and statement.module:
            names.append(statement.module)
            names += [f"{statement.module}.{alias.name}" for alias in statement.names]
    return names
