"""The command `pdlab sfem`."""

from pathlib import Path
from typing import Annotated, Any

import typer

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, pick
from pd_game.files.output_files import FIGURE_ENDINGS, check_file, drafting, write_file
from pdlab.cli import reading
from pdlab.cli.options import Format, FormatOption, Seed
from pdlab.cli.output import progress_bar, say
from pdlab.cli.sfem_output import SfemResults, save_over_time, show

app = typer.Typer()


def _option(metavar: str, text: str, **more: Any) -> Any:
    return typer.Option(metavar=metavar, help=text, **more)


def _draws(text: str) -> Any:
    return _option("N", text, min=0, max=100_000, show_default=False)


@app.command()
@reading.takes_data
def sfem(
    data: reading.Data,
    strategies: Annotated[
        str | None,
        _option(
            "SET|NAMES|FILE",
            "df2011, frd2012, all, thresholds:N, names or a file, with commas between. By default, "
            "the set that suits the game and the design.",
        ),
    ] = None,
    bootstrap: Annotated[int, _draws("Standard errors and intervals from N draws.")] = 0,
    compare: Annotated[
        int,
        _draws("Test whether each two groups differ. Only the classic method uses the N draws."),
    ] = 0,
    method: Annotated[
        str,
        _option("adjusted|classic", "Intervals and tests for few groups, or as in most papers."),
    ] = "adjusted",
    bayes: Annotated[
        int, _draws("Also fit the hierarchical Bayesian model, with N draws a chain, such as 5000.")
    ] = 0,
    test_fit: Annotated[int, _draws("Test each group's fit, with N simulations.")] = 0,
    trembles: Annotated[str, _option("global|strategy|state", "How many trembles.")] = "global",
    history: Annotated[
        str, _option("played|prescribed", "How a strategy recalls its own action.")
    ] = "played",
    fix: Annotated[
        list[str] | None,
        _option("NAME=VALUE,...", "Given values, such as tremble=0.05 or SemiGrim.CC=1."),
    ] = None,
    pool: Annotated[
        str, _option("NAMES", "What all groups share: shares, trembles, probabilities.")
    ] = "",
    covariates: Annotated[str, _option("COLUMNS", "Traits on which the shares depend.")] = "",
    select: Annotated[str | None, _option("aic|bic|icl", "Drop strategies by a criterion.")] = None,
    posteriors: Annotated[
        Path | None, _option("FILE", "Write each subject's posterior to this CSV file.")
    ] = None,
    plot: Annotated[Path | None, _option("FILE", "Draw the shares, as PNG, PDF or SVG.")] = None,
    over_time: Annotated[
        Path | None,
        _option("FILE", "Draw the shares in moving windows (PNG, PDF, SVG), or write them (CSV)."),
    ] = None,
    width: Annotated[
        int | None, _option("N", "The supergames in a moving window.  [default: a third]", min=1)
    ] = None,
    best_response: Annotated[
        bool,
        typer.Option(
            "--best-response", help="Give each strategy's payoff against the estimated population."
        ),
    ] = False,
    payoffs: Annotated[
        str | None, _option("R,S,T,P", "The game for --best-response, if the data don't give it.")
    ] = None,
    delta: Annotated[float | None, _option("DELTA", "With --payoffs, that game's δ.")] = None,
    rounds: Annotated[
        int | None, _option("N", "For --best-response, a length that the players knew.", min=1)
    ] = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Estimate what share of subjects follows each strategy."""
    from analysis.sfem import sfem as estimate
    from analysis.sfem.fit import METHODS
    from analysis.tables import to_csv
    from pd_game.seeds import fresh_seed

    inputs = data.inputs
    if posteriors:
        check_file(posteriors, (".csv",), inputs)
    if plot:
        check_file(plot, FIGURE_ENDINGS, inputs)
    if over_time:
        check_file(over_time, (*FIGURE_ENDINGS, ".csv"), inputs)
    method = pick("method", method, METHODS)
    game = _game(payoffs, delta, rounds)
    fit = estimate(
        data.read(),
        strategies,
        trembles=trembles,
        history=history,
        fixed=_values(fix or []),
        pool=pool,
        covariates=covariates,
        select=select,
        **data.options,
    )
    for note in fit.notes:
        say(note)
    if data.cluster and not (bootstrap or compare or bayes):
        say("--cluster has no effect without --bootstrap, --compare or --bayes.")
    if width and not over_time:
        say("--width has no effect without --over-time.")
    seed = fresh_seed() if seed is None else seed
    results = SfemResults(fit)
    if best_response or game or rounds:
        results.payoffs = fit.payoffs(game, rounds=rounds)
    if over_time:
        results.over_time = fit.over_time(width)
    if bayes:
        with progress_bar("Sampling") as progress:
            results.hierarchical = fit.hierarchical(bayes, seed=seed, progress=progress)
    if compare:
        results.tests["comparisons"] = fit.compare(draws=compare, seed=seed, method=method)
    if bootstrap:
        with progress_bar("Bootstrap") as progress:
            results.fit = fit.bootstrap(bootstrap, seed=seed, progress=progress, method=method)
        for note in results.fit.notes[len(fit.notes) :]:
            say(note)
    if test_fit:
        results.tests["goodness_of_fit"] = fit.goodness_of_fit(test_fit, seed=seed)
    if test_fit or (compare and method == "classic"):
        say(f"The tests' seed is {seed}.")
    show(results, form)

    final = results.hierarchical or results.fit
    if posteriors:
        write_file(posteriors, to_csv(final.posteriors()))
    if plot:
        with drafting(plot) as draft:
            final.plot().savefig(draft)
    if over_time:
        save_over_time(results, over_time)


def _game(payoffs: str | None, delta: float | None, rounds: int | None) -> Game | None:
    """The game that the options give, if any."""
    if payoffs is None and delta is None:
        return None
    if payoffs is None or (delta is None) == (rounds is None):
        raise PdlabError("To give the game, give --payoffs and either --delta or --rounds.")
    return Game.from_payoffs(payoffs, delta or 0)


def _values(options: list[str]) -> dict[str, float]:
    """The values that --fix gives, by name."""
    values = {}
    for option in options:
        for item in option.split(","):
            name, _, value = item.rpartition("=")
            if name in values:
                raise PdlabError(f"{name} is fixed twice.")
            malformed = PdlabError(f'--fix has "{item}"; expected a value such as tremble=0.05.')
            if not name:
                raise malformed
            try:
                values[name] = float(value)
            except ValueError:
                raise malformed from None
    return values
