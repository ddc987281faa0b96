"""The command line. A command imports what it needs only when it runs, so that --help is quick."""

import atexit
import gc
import io
import sys
import warnings
from importlib import import_module
from types import ModuleType
from typing import Annotated

import typer

from pd_game.errors import PdlabError
from pdlab.cli.help import Group, add_commands
from pdlab.cli.output import say

__all__ = ["main"]

_MODULES = (
    *("game", "plan", "lab", "rehearse", "sfem", "report", "regress", "people", "package"),
    *("play", "qlearning", "llm"),
)
"""The modules of this package that have commands in an `app`."""
_REPLICATIONS = ("qlearning", "metacognition", "llm")
"""The modules that have commands in a `replicate`."""


def _make_app(command: str = "") -> typer.Typer:
    """The command line. If a module is named after `command`, the others aren't even loaded."""
    app = typer.Typer(
        cls=Group,
        help="Plan, run and analyse experiments on repeated games.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    app.callback()(_options)
    if command in _MODULES and hasattr(_module(command), command):
        add_commands(app, _module(command).app)
        return app
    for name in _MODULES:
        add_commands(app, _module(name).app)
    replicate = typer.Typer(
        cls=Group, help="Rerun a paper's study, beside its results.", no_args_is_help=True
    )
    for name in _REPLICATIONS:
        add_commands(replicate, _module(name).replicate)
    app.add_typer(replicate, name="replicate")
    return app


def _module(name: str) -> ModuleType:
    return import_module(f"pdlab.cli.{name}")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"pdlab {version('pdlab')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run the command in `sys.argv`. Bad input ends in one message and exit status 1."""
    # Run Python's garbage collector seldom, and not at the exit. Imports make many objects and no
    # garbage, and searching them would take a fifth of a short command's time.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # Redirected on Windows, δ would be an error.
    warnings.showwarning = lambda message, *_, **__: say(f"Warning: {message}")
    try:
        app = _make_app(sys.argv[1] if len(sys.argv) > 1 else "")
        app(prog_name="pdlab")
    except PdlabError as error:
        sys.exit(f"Error: {error}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
