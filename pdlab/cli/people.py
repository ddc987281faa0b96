"""pdlab predict and pdlab forecast"""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from pd_game.errors import PdlabError
from pd_game.files.output_files import (
    FIGURE_ENDINGS,
    check_file,
    check_folder,
    check_page,
    drafting,
    write_file,
)
from pdlab.cli import reading
from pdlab.cli.options import Delta, Format, FormatOption, Payoffs, Reward, Seed, game_from
from pdlab.cli.output import emit, progress_bar, say

if TYPE_CHECKING:
    from analysis.people.results import Prediction

app = typer.Typer()


@app.command()
@reading.takes_data
def predict(
    data: reading.Data,
    models: Annotated[
        str,
        typer.Option(
            metavar="NAMES",
            help="With commas between: constant, memory-one, sfem, irl-sg, belief-learning, best "
            "(these six are 'quick'), actr:AGENT (the five are 'actr'), all, or python:FILE.py.",
        ),
    ] = "quick",
    hold_out: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN",
            help="What is left out in turn, such as session or treatment, or 'none'.  "
            "[default: the independent unit]",
        ),
    ] = None,
    folds: Annotated[
        int, typer.Option(metavar="N", help="Split more values than N into N folds.")
    ] = 30,
    fit: Annotated[
        str,
        typer.Option(
            metavar="choices|paths",
            help="Fit each choice by likelihood, or whole paths of cooperation by simulation.",
        ),
    ] = "choices",
    forecasts: Annotated[
        bool, typer.Option("--forecasts", help="Also forecast each held-out group as a whole.")
    ] = False,
    by_subject: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also fit each subject, and write that to a CSV file."),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE|DIR",
            help="Save one model's fit as FILE.json, or each model's in a folder.",
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write tables and figures to an HTML page.")
    ] = None,
    export: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="With --out, also write them as CSV, LaTeX and PDF."),
    ] = None,
    delta: Annotated[float | None, typer.Option(help="δ, where the data lack it.")] = None,
    payoffs: Annotated[
        str | None, typer.Option(metavar="R,S,T,P", help="The payoffs, where the data lack them.")
    ] = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Fit models of people, and score them on choices left out of the fit."""
    from analysis.people import study
    from pd_people.catalogue import find_models

    names = [model.name for model in find_models(models)]
    fit_files = _fit_files(save, names)
    inputs = data.inputs
    for path in fit_files.values():
        check_file(path, inputs=inputs)
    if by_subject:
        check_file(by_subject, (".csv",), inputs)
    if out:
        check_page(out, export, inputs)
    elif export:
        raise PdlabError("--export writes the tables and figures of a page. Give --out too.")

    decisions = data.read()
    with progress_bar("Fitting") as progress:
        result = study.predict(
            decisions,
            models,
            hold_out=hold_out,
            folds=folds,
            fit=fit,
            forecasts=forecasts,
            by_subject=by_subject is not None,
            delta=delta,
            payoffs=game_from(0.9, None, payoffs).payoffs if payoffs else None,
            seed=seed,
            progress=progress,
            **data.options,
        )
    for note in result.notes:
        say(note)
    if form is not Format.table:
        say(result.description())
    emit(form, result.table(), result.to_dict(), str(result))
    for score in result if save else ():
        score.people.save(fit_files[score.model])
        say(f"Wrote {fit_files[score.model]}.")
    _write_details(result, by_subject, out, export, data.source)


def _fit_files(save: Path | None, names: list[str]) -> dict[str, Path]:
    """Where each model's fit is saved."""
    if save is None:
        return {}
    if save.suffix.lower() == ".json":
        if len(names) > 1:
            raise PdlabError(
                f"{save} can hold one model's fit, and {len(names)} models are fitted. Name one "
                "with --models, or give --save a folder."
            )
        return {names[0]: save}
    check_folder(save)
    return {name: save / (re.sub(r"[^\w-]+", "-", name) + ".json") for name in names}


def _write_details(
    result: "Prediction", by_subject: Path | None, out: Path | None, export: Path | None, data: str
) -> None:
    from analysis.tables import for_excel, to_csv

    if by_subject:
        write_file(by_subject, for_excel(to_csv(result.subject_table())))
        say(f"Wrote {by_subject}.")
    if out:
        from analysis.people.page import prediction_page

        prediction_page(result, data).save(out, export)
        say(f"Wrote {out}" + (f", and its tables and figures to {export}." if export else "."))


@app.command()
def forecast(
    delta: Delta = 0.9,
    reward: Reward = None,
    payoffs: Payoffs = None,
    supergames: Annotated[
        int | None,
        typer.Option(help="How many each matching group plays.  [default: 20, or as in --lengths]"),
    ] = None,
    model: Annotated[
        str,
        typer.Option(
            metavar="NAME|FILE", help="A model of people, or a fit from pdlab predict --save."
        ),
    ] = "best",
    subjects: Annotated[int, typer.Option(help="The size of a matching group.")] = 14,
    groups: Annotated[
        int | None,
        typer.Option(
            help="Matching groups. The interval is for their pooled share.  "
            "[default: 1, or one for each list of --lengths]"
        ),
    ] = None,
    lengths: Annotated[
        str, typer.Option(metavar="LISTS", help='Pre-drawn lengths, such as "3,12,1; 7,2,9".')
    ] = "",
    noise: Annotated[float, typer.Option(help="The chance that an action is reversed.")] = 0.0,
    draws: Annotated[int, typer.Option(help="How often the experiment is simulated.")] = 1000,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the path, as PNG, PDF or SVG.")
    ] = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Forecast how much people will cooperate in an experiment."""
    from analysis.people import forecasting
    from pd_game.player import Rules
    from pd_game.rules.lengths import parse_lengths

    if plot:
        check_file(plot, FIGURE_ENDINGS)
    lists = parse_lengths(lengths)
    if supergames is None:
        supergames = max(map(len, lists), default=20)
    with progress_bar("Simulating") as progress:
        result = forecasting.forecast(
            Rules(game_from(delta, reward, payoffs), noise),
            supergames,
            model,
            subjects=subjects,
            groups=groups,
            lengths=lists,
            draws=draws,
            seed=seed,
            progress=progress,
        )
    for note in (*result.notes, f"The seed is {result.seed}."):
        say(note)
    emit(form, result.path, result.to_dict(), str(result))
    if plot:
        with drafting(plot) as draft:
            result.plot().savefig(draft)
