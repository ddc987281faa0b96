"""pdlab package"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from pd_game.errors import PdlabError
from pd_game.files.output_files import check_new_folder, expand_patterns
from pdlab.cli import reading
from pdlab.cli.options import Seed
from pdlab.cli.output import progress_bar

app = typer.Typer()

_INSTRUCTION_ENDINGS = (".html", ".htm", ".pdf", ".docx")


@app.command()
@reading.takes_data
def package(
    data: reading.Data,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")] = Path(
        "replication"
    ),
    instructions: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FILE",
            help="What subjects read. HTML, PDF and Word files can also stand among the files.",
        ),
    ] = None,
    include: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A further file to copy as it is.")
    ] = None,
    keep: Annotated[
        str, typer.Option(metavar="COLUMNS", help="Share these as they are, such as your own.")
    ] = "",
    drop: Annotated[str, typer.Option(metavar="COLUMNS", help="Remove these too.")] = "",
    study: reading.ReportStudy = None,
    strategies: reading.ReportStrategies = None,
    bootstrap: reading.ReportBootstrap = 1000,
    sfem_method: reading.ReportMethod = "adjusted",
    models: reading.ReportModels = "",
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    seed: Seed = None,
) -> None:
    """Write a replication package: data to share, and a script that rebuilds the report.

    A lab's subjects.csv and instructions.html can stand among the files.
    """
    check_new_folder(out)
    files = expand_patterns(data.files)
    texts = [file for file in files if file.suffix.lower() in _INSTRUCTION_ENDINGS]
    data = replace(data, files=[file for file in files if file not in texts])
    if not data.files:
        raise PdlabError("Give the decision table too, such as the lab's decisions.csv.")

    from analysis.package import package as write

    decisions = data.read()
    with progress_bar("Packaging") as progress:
        written = write(
            decisions,
            out,
            instructions=[*texts, *(instructions or ())],
            include=include or (),
            keep=keep,
            drop=drop,
            study=study,
            strategies=strategies,
            seed=seed,
            progress=progress,
            bootstrap=bootstrap,
            sfem_method=sfem_method,
            models=models,
            title=title,
            **data.options,
        )
    print(written)
