"""pdlab game."""

from typing import Annotated

import typer

from pdlab.cli.options import Format, FormatOption, Moves
from pdlab.cli.output import emit

app = typer.Typer()


@app.command()
def game(
    name: Annotated[
        str,
        typer.Argument(
            help="2x2, dilemma, public-goods, bertrand, logit or table, with its options, such as "
            '"bertrand?players=3".'
        ),
    ],
    moves: Moves = "simultaneous",
    form: FormatOption = Format.table,
) -> None:
    """Show a game's payoffs, its pure equilibria and the δ that cooperation needs."""
    import pandas as pd

    from pd_game.games.description import game, game_theory

    theory = game_theory(game(name, moves=moves))
    _, header, rows = theory.payoffs()
    emit(form, pd.DataFrame(rows, columns=header), theory.to_dict(), str(theory))
