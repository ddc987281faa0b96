"""How a stage game is put before subjects: which table of points, and which way to choose."""

import math
from typing import Literal

from pd_game.games.formulas import Bertrand, Logit, PublicGoods
from pd_game.rules.stage import StageGame

_MOST_BESIDE_THE_CHOICE = 4  # Actions of each player, in a matrix that a phone can show.
_MOST_IN_A_MATRIX = 12
_MOST_LISTED = 128
_MOST_BUTTONS = 6


def quantity(stage: StageGame) -> Literal["price", "contribution"] | None:
    """What players choose in a game whose points are told by a formula."""
    if isinstance(stage, Bertrand | Logit):
        return "price"
    return "contribution" if isinstance(stage, PublicGoods) else None


def table_kind(stage: StageGame) -> Literal["matrix", "count", "list"] | None:
    """The table that has all of a game's points, if any is readable.

    `count` goes by the number of others who choose one of two actions. `list` has a row for each
    profile.
    """
    sizes = [len(own) for own in stage.actions]
    if quantity(stage):
        return None
    if stage.players == 2 and max(sizes) <= _MOST_IN_A_MATRIX:
        return "matrix"
    if max(sizes) == 2 and stage.is_symmetric:
        return "count"
    return "list" if math.prod(sizes) <= _MOST_LISTED else None


def has_calculator(stage: StageGame) -> bool:
    """Whether a calculator stands beside the choice, as no table fits there."""
    is_large = max(map(len, stage.actions)) > _MOST_BESIDE_THE_CHOICE
    return is_large or table_kind(stage) not in ("matrix", "count")


def entry_kind(labels: tuple[str, ...]) -> Literal["buttons", "field", "menu"]:
    """How one of these labels is chosen. A `field` takes the whole numbers from 0."""
    if len(labels) > 2 and set(labels) == set(map(str, range(len(labels)))):
        return "field"
    return "buttons" if len(labels) <= _MOST_BUTTONS else "menu"


def shown_roles(stage: StageGame) -> range:
    """The roles that each need a table of their own."""
    return range(1 if stage.is_symmetric else stage.players)


def decimals(stage: StageGame, discounted: bool) -> int | None:
    """The decimals to which points are rounded on screen, if they can have more."""
    if isinstance(stage, Logit):
        return 4
    sellers = range(1, stage.players + 1)
    has_fractions = isinstance(stage, Bertrand) and any(100 * stage.buyers % n for n in sellers)
    return 2 if discounted or has_fractions else None
