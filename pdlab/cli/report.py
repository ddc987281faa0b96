"""pdlab report"""

from pathlib import Path
from typing import Annotated

import typer

from pd_game.dilemma.game import OUTCOMES
from pd_game.files.output_files import check_page
from pdlab.cli import reading
from pdlab.cli.options import Format, FormatOption, Seed
from pdlab.cli.output import emit, progress_bar, say

app = typer.Typer()


@app.command()
@reading.takes_data
def report(
    data: reading.Data,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The page to write.")] = Path(
        "report.html"
    ),
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Also write tables as CSV and LaTeX, and figures as PDF."),
    ] = None,
    study: reading.ReportStudy = None,
    strategies: reading.ReportStrategies = None,
    bootstrap: reading.ReportBootstrap = 1000,
    sfem_method: reading.ReportMethod = "adjusted",
    models: reading.ReportModels = "",
    title: Annotated[str | None, typer.Option(help="The page's title.")] = None,
    subtitle: Annotated[
        str | None, typer.Option(help="Such as the data's source.  [default: the files' names]")
    ] = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Write cooperation or actions, tests, regressions and strategies to one HTML page."""
    check_page(out, export, data.inputs)

    from analysis.labels import shortened
    from analysis.report import play
    from analysis.report import report as build
    from analysis.report.study import as_printed, registration
    from analysis.statistics.printing import as_percentages
    from analysis.study import read_study
    from analysis.tables import to_text
    from analysis.units import UNKNOWN_UNITS

    declared = None if study is None else read_study(study)
    decisions = data.read()
    with progress_bar("Reporting") as progress:
        page = build(
            decisions,
            strategies,
            study=declared,
            models=models,
            bootstrap=bootstrap,
            sfem_method=sfem_method,
            seed=seed,
            title=title,
            subtitle=data.source if subtitle is None else subtitle,
            progress=progress,
            **data.options,
        )
    page.save(out, export)
    tables = page.public_tables()
    is_dilemma = "cooperation" in tables
    table = tables["cooperation" if is_dilemma else "play"]
    printed = as_percentages if is_dilemma else play.as_printed
    text = to_text(printed(table.assign(group=table["group"].map(shortened))))
    if not is_dilemma and table["action"].isna().all():
        text += f"\n\nShares (%):\n{to_text(play.shares_as_printed(tables['actions']))}"
    groups, players = table.to_dict("records"), tables["players"].to_dict("records")
    for player in players:
        player["outcomes"] = {outcome: player.pop(outcome) for outcome in OUTCOMES}
    for group in () if is_dilemma else groups:
        own = tables["actions"][tables["actions"]["group"] == group["group"]]
        group["shares"] = dict(zip(own["action"], own["share"], strict=True))
    content = {"groups": groups, "players": players}
    if declared:
        content["study"] = {
            "fingerprint": declared.fingerprint,
            "registered": declared.is_as_registered,
        }
        content["hypotheses"] = []
        if declared.hypotheses:
            table = tables["hypotheses"]
            content["hypotheses"], text = table.to_dict("records"), to_text(as_printed(table))
        text += f"\n\n{registration(declared)}"
    emit(form, table, content, text)
    if UNKNOWN_UNITS in page.notes:
        say(UNKNOWN_UNITS)
    say(f"Wrote {out}" + (f", and its tables and figures to {export}." if export else "."))
