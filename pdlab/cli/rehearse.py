"""Commands for the day before a lab session, and for the day itself."""

import re
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from pd_game.errors import PdlabError
from pdlab.cli.options import Format, FormatOption, Seed
from pdlab.cli.output import emit, progress_bar

app = typer.Typer()


@app.command()
def rehearse(
    subjects: Annotated[
        int | None,
        typer.Option(help="How many subjects.  [default: the config's num_demo_participants]"),
    ] = None,
    config: Annotated[str, typer.Option(help="A session config's name.")] = "pd_indefinite",
    supergames: Annotated[
        int | None, typer.Option(help="How many each plays.  [default: the config's]")
    ] = None,
    folder: Annotated[
        Path | None,
        typer.Option(
            "--dir", metavar="DIR", help="The lab folder.  [default: this one, else pdlab's own]"
        ),
    ] = None,
    think: Annotated[
        str, typer.Option(metavar="SECONDS", help="Time before each step, such as 2 or 1-3.")
    ] = "0",
    faults: Annotated[
        bool,
        typer.Option("--faults", help="Drop sockets, repeat messages, and kill the server."),
    ] = False,
    kills: Annotated[
        int | None, typer.Option(help="How often to kill the server.  [default: 3 with --faults]")
    ] = None,
    database: Annotated[
        str | None, typer.Option(metavar="URL", help="An empty PostgreSQL database to use.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder to keep the exports in.")
    ] = None,
    arrive_within: Annotated[
        float, typer.Option(metavar="SECONDS", help="Spread the arrivals over this time.")
    ] = 0,
    slow: Annotated[float, typer.Option(metavar="SHARE", help="The share with slow phones.")] = 0,
    leave: Annotated[
        float, typer.Option(metavar="SHARE", help="The share who leave, each at a random step.")
    ] = 0,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Try a config with scripted subjects, and check its data."""
    import pandas as pd

    from pdlab.rehearsal.rehearse import rehearse

    seconds = _seconds(think)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the server ends too.
    with progress_bar("Rehearsing") as progress:
        result = rehearse(
            subjects,
            config,
            supergames=supergames,
            folder=folder,
            seed=seed,
            think=seconds,
            faults=faults,
            kills=kills,
            database=database,
            out=out,
            progress=progress,
            arrive_within=arrive_within,
            slow=slow,
            leave=leave,
        )
    data = result.to_dict()
    emit(form, pd.json_normalize(data, sep="_").drop(columns="problems"), data, str(result))
    if not result.passed:
        sys.exit(1)


def _seconds(text: str) -> tuple[float, float]:
    number = r"\s*(\d+\.?\d*|\.\d+)\s*"
    if not (found := re.fullmatch(f"{number}(?:[-–]{number})?", text)):
        raise PdlabError(f'--think is "{text}"; give seconds, such as 0.5, or a range: 1-3.')
    return float(found[1]), float(found[2] or found[1])


@app.command()
def backup(
    folder: Annotated[Path, typer.Option("--dir", metavar="DIR", help="The lab folder.")] = Path(),
    out: Annotated[
        str | None,  # A path would lose the slash that marks a new folder.
        typer.Option(metavar="FILE", help="A new file, or a folder.  [default: in lab-data]"),
    ] = None,
) -> None:
    """Copy the lab's data, also during play."""
    from pdlab.lab.backup import backup

    print(backup(folder, out))
