"""Options that mean the same in every command."""

from enum import StrEnum
from typing import Annotated

import typer

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError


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
Delta = Annotated[float, typer.Option(help="The chance that a supergame goes on after a round.")]
Reward = Annotated[float | None, typer.Option(help="R, beside S=12, T=50 and P=25.  [default: 40]")]
Payoffs = Annotated[
    str | None,
    typer.Option(
        metavar="R,S,T,P",
        help="The whole payoff table, instead of --reward; or the gain and loss, as in g=0.5,l=1.",
    ),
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
