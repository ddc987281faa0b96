"""Options that mean the same in every command."""

from enum import StrEnum
from typing import Annotated

import typer

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.rules.stage import RepeatedGame


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    latex = "latex"


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")
]
Seed = Annotated[int | None, typer.Option(min=0, help="Makes the result repeatable.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=1024, help="Cores to use.  [default: all of them]")
]
Delta = Annotated[float, typer.Option(help="The continuation probability δ.")]
Reward = Annotated[
    float | None,
    typer.Option(
        help="The payoff R of mutual cooperation, with S=12, T=50 and P=25.  [default: 40]"
    ),
]
Payoffs = Annotated[
    str | None,
    typer.Option(
        metavar="R,S,T,P",
        help="The whole payoff table, instead of --reward; or the gain and loss, as in g=0.5,l=1.",
    ),
]
GameName = Annotated[
    str | None,
    typer.Option(
        "--game", metavar="NAME", help="Another game than the prisoner's dilemma: see pdlab game."
    ),
]
Moves = Annotated[
    str, typer.Option(help="sequential: the roles move in turn, and see the earlier moves.")
]


def numbers(option: str, text: str) -> list[float]:
    """The numbers of an option that takes a comma list."""
    try:
        return [float(number) for number in text.split(",")]
    except ValueError:
        raise PdlabError(
            f'--{option} is "{text[:60]}"; expected a number, or several separated by commas.'
        ) from None


def game_from(delta: float, reward: float | None, payoffs: str | None) -> Game:
    """The game from --delta and either --reward or --payoffs."""
    if payoffs is None:
        return Game(delta=delta) if reward is None else Game(reward, delta)
    if reward is not None:
        raise PdlabError("Give either --reward or --payoffs, not both.")
    return Game.from_payoffs(payoffs, delta)


def any_game_from(
    delta: float, reward: float | None, payoffs: str | None, name: str | None, moves: str
) -> RepeatedGame:
    """The game from --delta, --moves, and one of --reward, --payoffs and --game."""
    from pd_game.games.description import game
    from pd_game.games.names import is_sequential

    if name is None:
        dilemma = game_from(delta, reward, payoffs)
        return game(dilemma.stage.name, delta, moves) if is_sequential(moves) else dilemma
    if reward is not None or payoffs is not None:
        raise PdlabError("--reward and --payoffs are for the prisoner's dilemma, not for --game.")
    return game(name, delta, moves)
