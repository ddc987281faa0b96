"""Results go to standard output; progress and remarks go to standard error."""

import json
import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

from pdlab.cli.options import Format

if TYPE_CHECKING:
    import pandas as pd

_LOG_SECONDS = 30


@cache
def say(message: str) -> None:
    """Print a remark once, to standard error, so that it stays out of a redirected result."""
    print(message, file=sys.stderr, flush=True)


def emit(form: Format, table: "pd.DataFrame", data: Any, text: str | None = None) -> None:
    """Print `data` as JSON, `table` as CSV or LaTeX, or `text` (by default the table)."""
    from analysis import tables

    if form is Format.json:
        print(json.dumps(_plain(data), indent=2, allow_nan=False))
    elif form is Format.csv:
        print(tables.to_csv(table), end="")
    elif form is Format.latex:
        print(tables.to_latex(table))
    else:
        print(tables.to_text(table) if text is None else text)


def _plain(value: Any) -> Any:
    """`value` in JSON's own types, with null for a number that isn't finite."""
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if hasattr(value, "tolist"):
        return _plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float, float], None]]:
    """A bar with the time left; in a log, a line now and then.

    Studies take what it yields as `progress(done, total)`.
    """
    from rich.console import Console
    from rich.progress import Progress

    bar = Progress(console=Console(stderr=True), redirect_stdout=False)
    task, logged = bar.add_task(description, total=None), time.monotonic()

    def update(done: float, total: float) -> None:
        nonlocal logged
        bar.update(task, completed=done, total=total)
        bar.start()  # Only now, so that no empty bar stands above an error about the input.
        if not bar.console.is_terminal and time.monotonic() - logged > _LOG_SECONDS:
            logged = time.monotonic()
            bar.console.print(bar.get_renderable())

    try:
        yield update
    finally:
        if bar.live.is_started:
            bar.stop()
