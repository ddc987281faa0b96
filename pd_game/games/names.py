"""A name gives a stage game: ``bertrand?players=3``. docs/reference/games.md lists them."""

from dataclasses import replace
from functools import partial
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from pd_game.dilemma.game import Dilemma
from pd_game.errors import PdlabError, pick
from pd_game.games.formulas import Bertrand, GroupDilemma, Logit, PublicGoods
from pd_game.games.tables import Table
from pd_game.names import Name
from pd_game.rules.stage import StageGame

_Numbers = Annotated[tuple[float, ...], BeforeValidator(lambda text: text.split(","))]


class GameName(Name):
    """A game's name, such as ``bertrand?players=3``."""

    what = "game"


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    moves: str = Field(default="simultaneous", exclude=True)


class _TwoByTwo(_Options):
    row: _Numbers
    column: _Numbers | None = None


class _GroupDilemma(_Options):
    cooperate: _Numbers
    defect: _Numbers


class _Table(_Options):
    actions: str
    points: _Numbers


def _dilemma(cooperate: tuple[float, ...], defect: tuple[float, ...]) -> StageGame:
    """A game paid by the number of others who cooperate, which may be the prisoner's dilemma."""
    stage = GroupDilemma(cooperate, defect)
    if stage.players == 2 and defect[1] > cooperate[1] > defect[0] > cooperate[0]:
        return Dilemma((cooperate[1], cooperate[0], defect[1], defect[0]))
    return stage


class _Sized(_Options):
    players: int | None = Field(default=None, serialization_alias="size")


class _PublicGoods(_Sized):
    endowment: int | None = None
    mpcr: float | None = None


class _Bertrand(_Sized):
    highest: int | None = None
    buyers: int | None = None
    value: int | None = None


class _Logit(_Sized):
    prices: int | None = None
    quality: float | None = None
    outside: float | None = None
    mu: float | None = None
    cost: float | None = None


# Each name with its options, and with what makes the game from those that are given.
_GAMES: dict[str, tuple[type[_Options], Any]] = {
    "2x2": (_TwoByTwo, Table.two_by_two),
    "dilemma": (_GroupDilemma, _dilemma),
    "public-goods": (_PublicGoods, PublicGoods),
    "bertrand": (_Bertrand, Bertrand),
    "logit": (_Logit, Logit),
    "table": (_Table, Table.from_lists),
}


def read_game(text: str, *, sequential: bool = False) -> StageGame:
    """The stage game of this name, with simultaneous moves unless it is `sequential`."""
    name = GameName.parse(text)
    if name.kind != "table" and name.head.lower().endswith((".csv", ".xlsx", ".parquet")):
        raise PdlabError(f'For a game in a file, write "table:{name.head}".')
    kind = pick("game", name.kind.replace("_", "-").replace("×", "x"), _GAMES)
    options, make = _GAMES[kind]
    if kind == "table" and name.argument:
        from pd_game.games.table_file import read_table  # It needs pandas, which is slow to import.

        options, make = _Options, partial(read_table, name.path)
    elif name.argument:
        raise PdlabError(f"Game {kind}: options follow a question mark, as in bertrand?players=3.")
    given = name.read_options(options)
    sequential |= is_sequential(given.moves)
    try:
        stage: StageGame = make(**given.model_dump(by_alias=True, exclude_none=True))
    except PdlabError as error:
        raise PdlabError(f"Game {kind}: {error}") from None
    return replace(stage, sequential=True) if sequential else stage


def is_sequential(moves: str) -> bool:
    """Whether the order of moves that a user gave is "sequential" rather than "simultaneous"."""
    return pick("order of moves", moves, ("simultaneous", "sequential")) == "sequential"
