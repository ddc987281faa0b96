"""pdlab train, policies, policy, deviation, probe, and the replications with Q-learners."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer

from pd_game.errors import PdlabError
from pd_game.files.output_files import check_file, check_page
from pdlab.cli import reading
from pdlab.cli.options import (
    Format,
    FormatOption,
    GameName,
    Jobs,
    Payoffs,
    Seed,
    any_game_from,
    numbers,
)
from pdlab.cli.output import emit, progress_bar, say

app = typer.Typer()
replicate = typer.Typer()

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A folder made by pdlab train.")]
Runs = Annotated[int, typer.Option(help="Independent runs for each combination of settings.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Train on the Dask cluster at this address.")
]
CellOption = Annotated[
    str | None,
    typer.Option(metavar="LABEL", help="Only cells whose label has these parts, such as k1-a0.15."),
]


def _grid_option(text: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="X[,X...]", help=text)


def _whole(option: str, text: str) -> int:
    """A whole number, which may be written as 1e9."""
    number, *others = numbers(option, text)
    if others or not number.is_integer():
        raise PdlabError(f'--{option} is "{text}"; expected a whole number.')
    return int(number)


def _by_learner(option: str, text: str | None) -> list[Any] | None:
    """A comma list, each entry of which is a number or has one for each learner: 0.1/0.2."""
    if text is None:
        return None
    entries = [numbers(option, entry.replace("/", ",")) for entry in text.split(",")]
    return [entry if len(entry) > 1 else entry[0] for entry in entries]


@contextmanager
def _resumable(out: Path | None) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        if out:
            say(f"Stopped. Finished cells are kept in {out}; repeat the command to resume.")
        raise


@app.command()
def train(
    game: GameName = None,
    delta: Annotated[
        str | None, _grid_option("The discount factor.  [default: 0.9; with --game 0.95]")
    ] = None,
    reward: Annotated[
        str | None, _grid_option("The payoff R, with S=12, T=50 and P=25.  [default: 40]")
    ] = None,
    payoffs: Payoffs = None,
    memory: Annotated[str, _grid_option("Rounds remembered, 1 to 5; with --game also 0.")] = "1",
    alpha: Annotated[str, _grid_option("The learning rate.")] = "0.15",
    nu: Annotated[
        str | None,
        _grid_option("Exploration: the expected random visits to each Q-value.  [default: 20]"),
    ] = None,
    beta: Annotated[
        str | None,
        _grid_option("The decay of exploration, instead of --nu.  [default with --game: 4e-6]"),
    ] = None,
    synchronous: Annotated[
        bool, typer.Option("--synchronous", help="With --game: update every action in each round.")
    ] = False,
    runs: Runs = 1000,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the runs here. Repeat to resume.")
    ] = None,
    window: Annotated[
        str | None,
        typer.Option(
            metavar="ROUNDS",
            help="Stop after this long without a policy change.  [default: 1e9; with --game 1e5]",
        ),
    ] = None,
    literal: Annotated[
        bool, typer.Option("--literal", help="Play every round of the window. Slow, same result.")
    ] = False,
    max_rounds: Annotated[
        str | None,
        typer.Option(metavar="ROUNDS", help="Give up a run as not converged in this round."),
    ] = None,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """Train Q-learners. Comma lists make a grid.

    With --game, --alpha 0.1/0.2 gives each learner its own rate. So do --delta, --nu and --beta.
    """
    rewards = [None] if reward is None else numbers("reward", reward)
    games = [
        any_game_from(0.95 if game else 0.9, one, payoffs, game, "simultaneous") for one in rewards
    ]

    from pdlab.training.sweep import with_profit_gain
    from pdlab.training.training import train

    with _resumable(out), progress_bar("Training") as progress:
        sweep = train(
            games,
            memory=[_whole("memory", text) for text in memory.split(",")],
            alpha=_by_learner("alpha", alpha) or [],
            nu=_by_learner("nu", nu),
            beta=_by_learner("beta", beta),
            delta=_by_learner("delta", delta),
            synchronous=synchronous,
            runs=runs,
            seed=seed,
            out=out,
            window=None if window is None else _whole("window", window),
            max_rounds=None if max_rounds is None else _whole("max-rounds", max_rounds),
            literal=literal,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    kept = f"The runs are in {out}." if out else "Give --out to keep the runs."
    say(f"The seed was {sweep.settings.seed}. {kept}")
    cells = with_profit_gain(sweep.cells()) if game else sweep.cells()
    data = {"cells": cells.to_dict("records"), "seed": sweep.settings.seed}
    emit(form, cells if form is Format.csv else sweep.summary(), data)


@app.command()
def policies(
    folder: Folder,
    cell: CellOption = None,
    strategy: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only policies nearest to this strategy.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help="Rows to print.  [default: 40 in a table, else all]")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """List trained policies with their nearest named strategy, or in other games their cycle."""
    from pdlab.training.reading import read_sweep

    found = read_sweep(folder).policies(cell, strategy)
    shown = found.head(limit or (40 if form is Format.table else len(found)))
    if len(shown) < len(found):
        say(f"The first {len(shown):,} of {len(found):,} rows; --format csv gives them all.")
    if strategy and found.empty:
        say(f"No policy is nearest to {strategy}. First moves are ignored, so DTFT counts as TFT.")
    emit(form, shown, {"policies": shown.to_dict("records")} if form is Format.json else None)


@app.command()
def policy(
    source: Annotated[
        str, typer.Argument(help="A folder made by pdlab train, a policy file or a policy's name.")
    ],
    run: Annotated[int | None, typer.Option(help="Which run of the folder.")] = None,
    player: Annotated[int | None, typer.Option(help="Which of its learners.  [default: 1]")] = None,
    cell: CellOption = None,
    game: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The game of a policy's name, if it has options."),
    ] = None,
    opening: Annotated[
        str | None,
        typer.Option(help="trained, C, D, a state such as CC-DC, or another game's action."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Save the policy as this JSON file.")] = None,
    diagram: Annotated[Path | None, typer.Option(help="Draw it as this PNG, PDF or SVG.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Show, draw or save one trained policy."""
    from analysis.tables import to_text
    from bots.qlearning.any_game.policy import GamePolicy
    from bots.qlearning.policy_file import load_policy, write_policy
    from pd_game.games.description import game as named_game
    from pdlab.training import game_policies, policies
    from pdlab.training.reading import read_sweep

    chosen: Any
    if Path(source).is_dir():
        if run is None:
            raise PdlabError(f"Choose a run with --run. `pdlab policies {source}` lists them.")
        chosen = read_sweep(source).policy(run, 1 if player is None else player, cell)
    elif (run, player, cell) != (None, None, None):
        raise PdlabError(f"--run, --player and --cell choose from a folder, and {source} is none.")
    else:
        chosen = load_policy(source, named_game(game) if game else None)
    chosen = chosen if opening is None else chosen.with_opening(opening)
    if out:
        check_file(out)
        write_policy(chosen, out)
        say(f"Saved {out}. Its player name is q:{out}")
    if diagram:
        policies.draw_policy(chosen, diagram)
    if isinstance(chosen, GamePolicy):
        about, table = game_policies.describe(chosen), game_policies.table(chosen)
        data = {**about, "states": table.to_dict("records")}
        emit(form, table, data, game_policies.in_words(chosen))
        return
    about, table = policies.describe_policy(chosen), policies.policy_table(chosen)
    text = (
        f"{about['policy']}\nNearest strategy: {about['strategy']} "
        f"(agreement {about['agreement']:.2f})\n"
        f"Limit cycle: {', '.join(about['cycle'])}\nOpening: {about['opening']}\n\n"
    )
    emit(form, table, {**about, "states": table.to_dict("records")}, text + to_text(table))


@app.command()
def deviation(
    folder: Folder,
    run: Annotated[int | None, typer.Option(help="One run.  [default: the mean of all]")] = None,
    cell: CellOption = None,
    figure: Annotated[Path | None, typer.Option(help="Draw it as this PNG, PDF or SVG.")] = None,
    form: FormatOption = Format.table,
) -> None:
    """Show how learners trained with --game respond when one is forced to deviate."""
    from pdlab.training.game_policies import response_chart
    from pdlab.training.game_sweep import GameSweep
    from pdlab.training.policies import save_figure
    from pdlab.training.reading import read_sweep

    if not isinstance(sweep := read_sweep(folder), GameSweep):
        raise PdlabError(f"{folder} is a sweep of the prisoner's dilemma: use `pdlab probe`.")
    responses = sweep.responses(cell, run)
    if figure:
        save_figure(response_chart(responses), figure)
    is_plain = form is Format.table and responses["cell"].nunique() == 1
    shown = responses.drop(columns="cell") if is_plain else responses
    say("Means over each learner as the deviator. The forced deviation is in round 1.")
    emit(form, shown, {"responses": responses.to_dict("records")})


@app.command()
def probe(
    folder: Folder,
    out: Annotated[Path, typer.Option(help="The CSV file for the decision table.")],
    cell: CellOption = None,
    seed: Seed = None,
    form: FormatOption = Format.table,
) -> None:
    """Simulate trained policies' choices, as a decision table for pdlab sfem."""
    from pdlab.training.probing import write_probe
    from pdlab.training.reading import read_sweep

    treatments = write_probe(read_sweep(folder), out, cell, seed)
    say(f"Wrote {treatments['subjects'].sum():,} subjects to {out}.")
    emit(form, treatments, {"treatments": treatments.to_dict("records")})


@replicate.command()
def algorithmic_cooperation(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For the runs and the report. Repeat to resume.")
    ],
    full: Annotated[
        bool, typer.Option("--full", help="All 900 cells instead of the baseline's 36.")
    ] = False,
    runs: Runs = 1000,
    bootstrap: Annotated[int, typer.Option(help="Draws for the errors of shares, or 0.")] = 100,
    beta_factor: Annotated[
        float | None,
        typer.Option(help="For the sensitivity to beta; 1 leaves it out.  [default: fitted]"),
    ] = None,
    humans: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="People's choices, to test against. May be repeated."),
    ] = None,
    language_models: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Language models' choices. May be repeated."),
    ] = None,
    columns: reading.Columns = None,
    cooperate: reading.Cooperate = None,
    subjects: reading.Subjects = None,
    supergame_length: reading.SupergameLength = None,
    with_demos: reading.WithDemos = False,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """The Q-learners of Kasberger, Martin, Normann and Werner (2023)."""
    from pdlab.replication.cooperation.study import REPORT, replicate_algorithmic_cooperation

    check_page(out / REPORT, out, reading.all_inputs(humans, language_models, subjects))
    people = models = None
    if humans:
        people = reading.read_files(
            humans, columns, cooperate, subjects, supergame_length, with_demos
        )
    elif subjects or supergame_length:
        raise PdlabError("--subjects and --supergame-length describe the file of --humans.")
    if language_models:
        models = reading.read_files(language_models, None, None, with_demos=with_demos)
    with _resumable(out), progress_bar("Replicating") as progress:
        result = replicate_algorithmic_cooperation(
            out,
            full=full,
            runs=runs,
            bootstrap=bootstrap,
            beta_factor=beta_factor,
            humans=people,
            language_models=models,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            progress=progress,
        )
    say(f"Wrote {out / REPORT}. The seed was {result.sweep.settings.seed}.")
    emit(form, result.cells, result.to_dict(), repr(result))


@replicate.command()
def algorithmic_collusion(
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="For the runs and the report. Repeat to resume.")
    ],
    runs: Runs = 1000,
    seed: Seed = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    form: FormatOption = Format.table,
) -> None:
    """The pricing algorithms of Calvano, Calzolari, Denicolò and Pastorello (2020)."""
    from pdlab.replication.collusion.study import REPORT, replicate_algorithmic_collusion

    check_page(out / REPORT, out, [])
    with _resumable(out), progress_bar("Replicating") as progress:
        result = replicate_algorithmic_collusion(
            out, runs=runs, seed=seed, jobs=jobs, scheduler=scheduler, progress=progress
        )
    say(f"Wrote {out / REPORT}. The seed was {result.duopoly.settings.seed}.")
    emit(form, result.published_figures, result.to_dict(), repr(result))
