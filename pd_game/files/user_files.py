"""Running a user's Python file, to find a class of theirs in it."""

import hashlib
import sys
import traceback
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import TypeVar

from pydantic import ValidationError

from pd_game.errors import PdlabError, pick

Base = TypeVar("Base")

_OWN_FOLDERS = [
    Path(__file__).parents[2] / name for name in ("pd_game", "pd_lab", "pd_people", "bots")
]


def read_code(path: Path) -> bytes:
    """The content of a Python file."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise PdlabError(f"Can't read {path}: {error.strerror}.") from None


def find_classes(path: Path, code: bytes, base: type[Base]) -> dict[str, type[Base]]:
    """Each subclass of `base` that the file defines, by name. There is at least one."""
    module = _run(path.resolve(), code)
    classes = {
        name: kind
        for name, kind in vars(module).items()
        if isinstance(kind, type) and issubclass(kind, base) and kind.__module__ == module.__name__
    }
    if not classes:
        raise PdlabError(f"{path.name} defines no subclass of pdlab.{base.__name__}.")
    return classes


def find_class(path: Path, code: bytes, base: type[Base], wanted: str = "") -> type[Base]:
    """The subclass of `base` that the file defines. Among several, the one called `wanted`."""
    classes = find_classes(path, code, base)
    if wanted in classes:
        return classes[wanted]
    if not wanted and len(classes) > 1:
        raise PdlabError(f"Choose from {path.name} with ?class=NAME: {', '.join(classes)}.")
    return classes[pick("class", wanted or next(iter(classes)), classes)]


def explain(error: BaseException) -> str:
    """An error as a sentence, with the file and line of the user's code where it arose."""
    what = f"{type(error).__name__}: {error}"
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        where = " ".join([error.title, *map(str, fault["loc"])])
        what = f"{where}: {fault['msg'].removeprefix('Value error, ').rstrip('.')}"
        if fault["type"] == "extra_forbidden":
            what = f"{error.title} has no key {fault['loc'][-1]}"
    return f"{what}{place_in(traceback.extract_tb(error.__traceback__))}."


def place_in(stack: Iterable[traceback.FrameSummary]) -> str:
    """The innermost line of the user's file in a stack, as " (own.py, line 7)", if there is one.

    The user's file is taken to be the first one that isn't pdlab's.
    """
    frames = [
        frame
        for frame in stack
        if not any(Path(frame.filename).is_relative_to(folder) for folder in _OWN_FOLDERS)
    ]
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""


@cache
def _run(path: Path, code: bytes) -> ModuleType:
    """Run the file once, as a module that can import the files beside it."""
    module = ModuleType(f"pdlab_file_{hashlib.sha256(bytes(path) + code).hexdigest()[:16]}")
    module.__file__ = str(path)
    sys.modules[module.__name__] = module
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    try:
        exec(compile(code, path, "exec"), vars(module))
    except SyntaxError as error:
        raise PdlabError(f"{error.filename}, line {error.lineno}: {error.msg}.") from error
    except (Exception, SystemExit) as error:
        raise PdlabError(f"Can't load {path.name}: {explain(error)}") from error
    return module
