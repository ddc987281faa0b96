"""pdlab play, pdlab tournament and pdlab players."""

from pathlib import Path
from typing import Annotated

import typer

from pdlab.cli.options import Delta, Format, FormatOption, Jobs, Payoffs, Reward, Seed, game_from
from pdlab.cli.output import emit, progress_bar, say

app = typer.Typer()

Rounds = Annotated[
    int | None, typer.Option(help="Rounds in every supergame.  [default: drawn with delta]")
]
Supergames = Annotated[int, typer.Option(help="Supergames that the same players play.")]
Noise = Annotated[
    float, typer.Option(help="The chance that an action is carried out as its opposite.")
]
KeepPlayers = Annotated[
    bool,
    typer.Option(
        "--keep-players/--new-players", help="Whether players remember earlier supergames."
    ),
]


@app.command()
def play(
    first: Annotated[str, typer.Argument(help="A player's name: see pdlab players.")],
    second: Annotated[str, typer.Argument(help="Its partner's name.")],
    out: Annotated[Path, typer.Option(help="The CSV file for the decision table.")],
    reward: Reward = None,
    payoffs: Payoffs = None,
    delta: Delta = 0.9,
    rounds: Rounds = None,
    supergames: Supergames = 1,
    pairs: Annotated[int, typer.Option(help="Independent pairs.")] = 1,
    noise: Noise = 0.0,
    keep_players: KeepPlayers = True,
    seed: Seed = None,
    jobs: Jobs = None,
    form: FormatOption = Format.table,
) -> None:
    """Let two computer players play, and write the decision table."""
    from analysis.tables import write_decisions
    from pdlab.studies.play import play, summarise_play

    with progress_bar("Playing") as progress:
        decisions = play(
            first,
            second,
            game_from(delta, reward, payoffs),
            supergames=supergames,
            rounds=rounds,
            pairs=pairs,
            noise=noise,
            keep_players=keep_players,
            seed=seed,
            jobs=jobs,
            progress=progress,
        )
    write_decisions(decisions, out)
    say(f"Wrote {len(decisions):,} decisions to {out}. The seed was {decisions.attrs['seed']}.")
    summary = summarise_play(decisions)
    emit(form, summary, {"players": summary.to_dict("records"), **decisions.attrs})
