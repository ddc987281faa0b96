"""pdlab report"""

from pathlib import Path
from typing import Annotated

import typer

from pd_game.files.output_files import check_page
from pdlab.cli import reading
from pdlab.cli.options import Format, FormatOption, Seed
from pdlab.cli.output import emit, progress_bar, say

app = typer.Typer()


@app.command()
def report(
    files: reading.Files,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write tables as CSV and LaTeX, and figures as PDF."),
    ] = None,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMNS", help="The groups, or 'none'.  [default: treatment]"),
    ] = None,
    name: reading.GroupNames = None,
    window: reading.WindowOption = None,
    cluster: reading.Cluster = None,
    strategies: reading.ReportStrategies = "df2011",
    bootstrap: reading.ReportBootstrap = 1000,
    sfem_method: reading.ReportMethod = "adjusted",
    models: reading.ReportModels = "",
    title: Annotated[str | None, typer.Option(help="The page's title.")] = None,
    subtitle: Annotated[
        str | None, typer.Option(help="Such as the data's source.  [default: the files' names]")
    ] = None,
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
    form: FormatOption = Format.table,
) -> None:
    """Write cooperation, tests, regressions and strategies to one HTML page."""
    check_page(out, export, reading.all_inputs(files, subjects))

    from analysis.labels import shortened
    from analysis.report import report as build
    from analysis.statistics.printing import as_percentages
    from analysis.tables import to_text

    decisions = reading.read_files(
        files, columns, cooperate, subjects, supergame_length, with_demos
    )
    with progress_bar("Reporting") as progress:
        page = build(
            decisions,
            strategies,
            by=reading.groups_from(by),
            names=name,
            window=window,
            cluster=cluster,
            models=models,
            bootstrap=bootstrap,
            sfem_method=sfem_method,
            seed=seed,
            with_bots=with_bots,
            with_stand_ins=with_stand_ins,
            with_practice=with_practice,
            with_delegated=with_delegated,
            title=title,
            subtitle=", ".join(file.name for file in files) if subtitle is None else subtitle,
            progress=progress,
        )
    page.save(out, export)
    table = page.tables["cooperation"]
    text = to_text(as_percentages(table.assign(group=table["group"].map(shortened))))
    emit(form, table, {"groups": table.to_dict("records")}, text)
    say(f"Wrote {out}" + (f", and its tables and figures to {export}." if export else "."))
