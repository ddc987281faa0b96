"""pdlab replicate metacognition."""

from pathlib import Path
from typing import Annotated

import typer

from pd_game.files.output_files import check_page
from pdlab.cli.options import Format, FormatOption, Jobs, Seed
from pdlab.cli.output import emit, progress_bar, say

replicate = typer.Typer()


@replicate.command()
def metacognition(
    out: Annotated[
        Path | None, typer.Option(help="A folder for the report, its tables and its figures.")
    ] = None,
    runs: Annotated[int, typer.Option(help="Runs of 100 rounds in each pairing.")] = 1000,
    stored_twice: Annotated[
        bool, typer.Option("--stored-twice", help="The variant that stores each outcome twice.")
    ] = False,
    seed: Seed = None,
    jobs: Jobs = None,
    form: FormatOption = Format.table,
) -> None:
    """Play the ACT-R tournament of Stevens, Taatgen and Cnossen (2015), with two more agents."""
    from pdlab.replication.metacognition.study import replicate_metacognition

    if out:
        check_page(out / "report.html", out)
    with progress_bar("Playing") as progress:
        study = replicate_metacognition(
            runs=runs, stored_twice=stored_twice, seed=seed, jobs=jobs, progress=progress
        )
    say(f"The seed was {study.seed}.")
    emit(form, study.cells, study.to_dict(), str(study))
    if out:
        study.save(out)
        say(f"Wrote {out / 'report.html'}, with its tables and figures beside it.")
