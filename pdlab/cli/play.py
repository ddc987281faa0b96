"""pdlab play, pdlab tournament and pdlab players."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from pd_game.errors import PdlabError, pick
from pd_game.files.output_files import check_file, check_page, write_file
from pd_game.player import Chat
from pdlab.cli.llm import DryRun, emit_dry_run, say_usage
from pdlab.cli.options import (
    Delta,
    Format,
    FormatOption,
    GameName,
    Jobs,
    Moves,
    Payoffs,
    Reward,
    Seed,
    any_game_from,
)
from pdlab.cli.output import emit, progress_bar, say

if TYPE_CHECKING:
    import pandas as pd

app = typer.Typer()

_TABLE_ENDINGS = (".csv", ".txt", "")

Rounds = Annotated[
    int | None, typer.Option(help="Rounds in every supergame.  [default: drawn with delta]")
]
KnownLength = Annotated[
    int | None, typer.Option(help="In place of --rounds, a length that the players are told.")
]
Noise = Annotated[
    float, typer.Option(help="The chance that another action is carried out than the chosen one.")
]
Monitoring = Annotated[
    str, typer.Option(help="public or private: players see only a signal of the partner's action.")
]
SignalError = Annotated[float, typer.Option(help="The chance that such a signal is wrong.")]
ChatKind = Annotated[
    str | None, typer.Option(metavar="free|menu", help="Let language models send messages.")
]
ChatWhen = Annotated[
    str | None,
    typer.Option(
        metavar="supergame|round", help="Chat before each supergame (the default) or round."
    ),
]
ChatMenu = Annotated[
    str | None, typer.Option(metavar='"ONE | ANOTHER"', help="The messages of --chat menu.")
]
ChatLabels = Annotated[
    str | None,
    typer.Option(metavar="C,D", help="What partners who chat call the actions.  [default: A,B]"),
]
KeepPlayers = Annotated[
    bool,
    typer.Option(
        "--keep-players/--new-players", help="Whether players remember earlier supergames."
    ),
]


@app.command()
def play(
    players: Annotated[
        list[str], typer.Argument(help="A player's name for each role: see pdlab players.")
    ],
    out: Annotated[
        Path | None, typer.Option(help="The CSV file for the decision table.  [required to play]")
    ] = None,
    game: GameName = None,
    moves: Moves = "simultaneous",
    reward: Reward = None,
    payoffs: Payoffs = None,
    delta: Delta = 0.9,
    rounds: Rounds = None,
    known_length: KnownLength = None,
    supergames: Annotated[int, typer.Option(help="Supergames that the same players play.")] = 1,
    pairs: Annotated[int, typer.Option(help="Independent pairs, or groups of players.")] = 1,
    noise: Noise = 0.0,
    monitoring: Monitoring = "perfect",
    signal_error: SignalError = 0.0,
    chat: ChatKind = None,
    chat_when: ChatWhen = None,
    chat_menu: ChatMenu = None,
    chat_labels: ChatLabels = None,
    prompts: Annotated[
        list[Path] | None,
        typer.Option(
            metavar="FOLDER", help="Language models' templates. Repeat it for a treatment of each."
        ),
    ] = None,
    keep_players: KeepPlayers = True,
    trace: Annotated[
        Path | None,
        typer.Option(help="A CSV file for what ACT-R agents retrieved and language models wrote."),
    ] = None,
    dry_run: DryRun = False,
    seed: Seed = None,
    jobs: Jobs = None,
    form: FormatOption = Format.table,
) -> None:
    """Let computer players play each other, and write the decision table."""
    from pdlab.simulation.play import play, summarise_play
    from pdlab.simulation.replies import may_resume

    if not (out or trace or dry_run):
        raise PdlabError("Name the file for the decision table with --out FILE.")
    if out and trace and out.resolve() == trace.resolve():
        raise PdlabError("--out and --trace name the same file.")
    played = any_game_from(delta, reward, payoffs, game, moves)
    replies = (out or trace or Path("pdlab")).with_suffix(".replies")
    for file in filter(None, (out, trace)):
        check_file(file, _TABLE_ENDINGS, resumes=may_resume(file, players, replies, seed))
    with _keeping_finished_rounds(out, trace), progress_bar("Playing") as progress:
        decisions = play(
            players[0],
            players[1:],
            played,
            supergames=supergames,
            rounds=rounds,
            known_length=known_length,
            pairs=pairs,
            noise=noise,
            monitoring=monitoring,
            signal_error=signal_error,
            chat=_chat(chat, chat_when, chat_menu, chat_labels),
            prompts=prompts or (),
            keep_players=keep_players,
            notes=bool(trace),
            replies=replies,
            dry_run=dry_run,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    about, decisions.attrs = decisions.attrs, {}
    if dry_run:
        emit_dry_run(form, about["usage"])
        return
    say_usage(about["usage"])
    say(f"The seed was {about['seed']}.")
    _write(decisions, out, trace)
    summary = summarise_play(decisions, played)
    emit(form, summary, {"players": summary.to_dict("records"), **about})


def _write(decisions: "pd.DataFrame", out: Path | None, trace: Path | None) -> None:
    from analysis.tables import to_csv, write_decisions
    from pdlab.simulation.trace import NOTES
    from pdlab.simulation.trace import trace as lay_out

    if out:
        write_decisions(decisions.drop(columns=list(NOTES), errors="ignore"), out)
        say(f"Wrote {len(decisions):,} decisions to {out}.")
    if trace:
        rows = lay_out(decisions)
        write_file(trace, to_csv(rows))
        say(f"Wrote the trace to {trace}." + (" Neither player keeps notes." if rows.empty else ""))


@contextmanager
def _keeping_finished_rounds(out: Path | None, trace: Path | None = None) -> Iterator[None]:
    """If every game fails, write the rounds before the failures, and let the command fail."""
    from pdlab.simulation.engine import NoGameFinished

    try:
        yield
    except NoGameFinished as error:
        if error.has_rounds and (out or trace):
            _write(error.decisions(), out, trace)
        raise


@app.command()
def tournament(
    players: Annotated[list[str], typer.Argument(help="Players' names: see pdlab players.")],
    out: Annotated[
        Path | None, typer.Option(help="A folder for the report, heat maps and decision table.")
    ] = None,
    game: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="Another game: see pdlab game. Repeat it for several; ordinal-2x2 is all 144 "
            "ordinal 2×2 games.",
        ),
    ] = None,
    moves: Moves = "simultaneous",
    reward: Reward = None,
    payoffs: Payoffs = None,
    delta: Delta = 0.9,
    rounds: Rounds = None,
    known_length: KnownLength = None,
    supergames: Annotated[
        int | None,
        typer.Option(help="Supergames in each repetition.  [default: 1; in a population, 10]"),
    ] = None,
    repetitions: Annotated[
        int, typer.Option(help="Independent repetitions of each pairing or population.")
    ] = 100,
    noise: Noise = 0.0,
    monitoring: Monitoring = "perfect",
    signal_error: SignalError = 0.0,
    chat: ChatKind = None,
    chat_when: ChatWhen = None,
    chat_menu: ChatMenu = None,
    chat_labels: ChatLabels = None,
    keep_players: KeepPlayers = True,
    self_play: Annotated[bool, typer.Option(help="Whether each player also meets itself.")] = True,
    population: Annotated[
        str | None,
        typer.Option(
            metavar="COPIES",
            help="Form one matching group, with this many copies of every player (4) or of each "
            "(6,2,2), in place of a round robin.",
        ),
    ] = None,
    matching: Annotated[
        str, typer.Option(help="For a population: random, perfect_stranger, fixed or each_round.")
    ] = "random",
    decisions: Annotated[bool, typer.Option(help="Whether --out gets the decision table.")] = True,
    dry_run: DryRun = False,
    seed: Seed = None,
    jobs: Jobs = None,
    form: FormatOption = Format.table,
) -> None:
    """Let computer players meet in a round robin, or in a population that is rematched."""
    from pdlab.simulation.replies import REPLIES, may_resume
    from pdlab.simulation.tournament.study import tournament

    replies = out / "replies" if out else Path(REPLIES)
    if out:
        if out.suffix.lower() in (".csv", ".html") and not out.is_dir():
            raise PdlabError(f"--out is a folder here, for several files. Try --out {out.stem}")
        check_page(out / "report.html", out)
        file = out / "decisions.csv"
        check_file(file, resumes=may_resume(file, players, replies, seed))
    table = out / "decisions.csv" if out and decisions else None
    with _keeping_finished_rounds(table), progress_bar("Playing") as progress:
        result = tournament(
            players,
            [any_game_from(delta, reward, payoffs, name, moves) for name in _games(game)],
            repetitions=repetitions,
            supergames=supergames,
            rounds=rounds,
            known_length=known_length,
            noise=noise,
            monitoring=monitoring,
            signal_error=signal_error,
            chat=_chat(chat, chat_when, chat_menu, chat_labels),
            keep_players=keep_players,
            self_play=self_play,
            population=None if population is None else _copies(population),
            matching=matching,
            decisions=decisions and bool(out),
            replies=replies,
            dry_run=dry_run,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    if dry_run:
        emit_dry_run(form, result.usage)
        return
    say_usage(result.usage)
    say(f"The seed was {result.seed}.")
    emit(form, result.ranking, result.to_dict(), str(result))
    if out:
        result.save(out)
        files = "report.html, decisions.csv" if decisions else "report.html"
        say(f"Wrote {files}, tables and figures in {out}.")


@app.command()
def players(
    kind: Annotated[
        str | None, typer.Argument(help="Only one kind, such as strategy, actr, person or axelrod.")
    ] = None,
    form: FormatOption = Format.table,
) -> None:
    """List the computer players, with a line on what each does."""
    import pandas as pd

    from bots.registry import players

    table = pd.DataFrame(players(kind).items(), columns=["player", "description"])
    emit(form, table, {"players": table.to_dict("records")})


def _chat(kind: str | None, when: str | None, menu: str | None, labels: str | None) -> Chat | None:
    """The chat that the four options describe."""
    if kind is None and menu is None:
        if when or labels:
            raise PdlabError("--chat-when and --chat-labels need --chat free or --chat menu.")
        return None
    messages = tuple(text.strip() for text in (menu or "").split("|") if text.strip())
    if (pick("chat", kind or "menu", ("free", "menu")) == "menu") != bool(messages):
        raise PdlabError('--chat menu goes with --chat-menu "I choose A | I choose B".')
    given: dict[str, Any] = {"menu": messages}
    if when:
        given["when"] = pick("--chat-when", when, ("supergame", "round"))
    if labels:
        given["labels"] = tuple(labels.split(","))
    return Chat(**given)


def _games(names: list[str] | None) -> list[str | None]:
    """The names after --game, with that of the set of ordinal games spelled out."""
    from pd_game.games.ordinal import ORDINAL, ordinal_games

    found: list[str | None] = []
    for name in names or ():
        is_set = name.strip().lower() == ORDINAL
        found += [one.stage.name for one in ordinal_games()] if is_set else [name]
    return found or [None]


def _copies(text: str) -> int | list[int]:
    try:
        copies = [int(part) for part in text.split(",")]
    except ValueError:
        raise PdlabError(
            f'--population is "{text[:60]}"; expected a number of copies, such as 4 or 6,2,2.'
        ) from None
    return copies[0] if len(copies) == 1 else copies
