"""pdlab package"""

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
def package(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="The choices, with a lab's subjects.csv and instructions.html if you have them.",
        ),
    ],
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
        str, typer.Option(metavar="COLUMNS", help="Share these, although they would be removed.")
    ] = "",
    drop: Annotated[str, typer.Option(metavar="COLUMNS", help="Remove these too.")] = "",
    by: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMNS", help="The report's groups, or 'none'.  [default: treatment]"
        ),
    ] = None,
    name: reading.GroupNames = None,
    window: reading.WindowOption = None,
    cluster: reading.Cluster = None,
    strategies: reading.ReportStrategies = "df2011",
    bootstrap: reading.ReportBootstrap = 1000,
    sfem_method: reading.ReportMethod = "adjusted",
    models: reading.ReportModels = "",
    title: Annotated[str | None, typer.Option(help="The report's title.")] = None,
    with_bots: reading.WithBots = False,
    with_stand_ins: reading.WithStandIns = False,
    with_practice: reading.WithPractice = False,
    with_delegated: reading.WithDelegated = False,
    columns: reading.Columns = None,
    cooperate: reading.Cooperate = None,
    subjects: reading.Subjects = None,
    supergame_length: reading.SupergameLength = None,
    with_demos: reading.WithDemos = False,
    seed: Seed = None,
) -> None:
    """Write a replication package: data to share, and a script that rebuilds the report."""
    check_new_folder(out)
    files = expand_patterns(files)
    texts = [file for file in files if file.suffix.lower() in _INSTRUCTION_ENDINGS]
    data = [file for file in files if file not in texts]
    if not data:
        raise PdlabError("Give the decision table too, such as the lab's decisions.csv.")

    from analysis.package import package as write

    decisions = reading.read_files(data, columns, cooperate, subjects, supergame_length, with_demos)
    with progress_bar("Packaging") as progress:
        written = write(
            decisions,
            out,
            instructions=[*texts, *(instructions or ())],
            include=include or (),
            keep=keep,
            drop=drop,
            strategies=strategies,
            seed=seed,
            progress=progress,
            by=reading.groups_from(by),
            names=name,
            window=window,
            cluster=cluster,
            bootstrap=bootstrap,
            sfem_method=sfem_method,
            models=models,
            title=title,
            with_bots=with_bots,
            with_stand_ins=with_stand_ins,
            with_practice=with_practice,
            with_delegated=with_delegated,
        )
    print(written)
