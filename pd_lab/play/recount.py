"""A round's points, worked out again with none of the games' own arithmetic.

`otree test` and the rehearsal check the lab against this. So it takes only the numbers that define
a game, and goes by the actions' names, in exact fractions where the formula allows.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import product

from pd_game.dilemma.game import COOPERATE, OUTCOMES, Dilemma
from pd_game.games.formulas import Bertrand, GroupDilemma, Logit, PublicGoods
from pd_game.games.tables import Table
from pd_lab.design.design import Design


def points_due(design: Design, number: int, role: int, own: str, others: Sequence[str]) -> Fraction:
    """A role's points in the round of this number. `others` are in the order of their roles."""
    weight = Fraction(1)
    if design.discounted:
        weight = exact(design.delta) ** min(number - 1, design.certain_rounds - 1)
    return weight * _full_points(design, role, own, others)


def agrees(points: float | str, due: Fraction | float) -> bool:
    """Whether points are those that are due, but for the rounding of floating point numbers."""
    return math.isclose(float(points), due, rel_tol=1e-9, abs_tol=1e-9)


def exact(number: float | str | Fraction) -> Fraction:
    """The number as it is written."""
    return Fraction(str(number))


def _full_points(design: Design, role: int, own: str, others: Sequence[str]) -> Fraction:
    match game := design.stage:
        case Dilemma():
            cells = dict(zip(OUTCOMES, game.payoffs, strict=True))
            return exact(cells[own + "".join(others)])
        case GroupDilemma():
            column = game.cooperate if own == COOPERATE else game.defect
            return exact(column[others.count(COOPERATE)])
        case PublicGoods():
            return game.endowment - int(own) + exact(game.mpcr) * sum(map(int, (own, *others)))
        case Bertrand():
            if int(own) > min(game.value, *map(int, others)):
                return Fraction(0)
            return Fraction(int(own) * game.buyers, 1 + others.count(own))
        case Logit():
            price, *rivals = (_prices(game)[name] for name in (own, *others))
            return Fraction((price - game.cost) * _demand(game, price, rivals))
        case Table():
            return exact(_rows(game)[*others[:role], own, *others[role:]][role])
    raise NotImplementedError(f"The points of {game.title} can't be worked out again.")


@cache
def _rows(game: Table) -> dict[tuple[str, ...], tuple[float, ...]]:
    return dict(zip(product(*game.names), game.rows, strict=True))


def _demand(game: Logit, price: float, rivals: Sequence[float]) -> float:
    own, *others = (math.exp((game.quality - each) / game.mu) for each in (price, *rivals))
    return own / (own + sum(others) + math.exp(game.outside / game.mu))


@cache
def _prices(game: Logit) -> dict[str, float]:
    """The price of each action, whose name has only four decimals."""
    nash, joint = _common_price(game, 1), _common_price(game, game.size)
    lowest, step = nash - (joint - nash) / 10, 1.2 * (joint - nash) / (game.prices - 1)
    return {name: lowest + place * step for place, name in enumerate(game.actions[0])}


def _common_price(game: Logit, owned: int) -> float:
    """By bisection, the price of all that suits an owner of so many of the firms."""
    low, high = game.cost, game.cost + game.quality + 10 * game.mu
    for _ in range(100):
        price = (low + high) / 2
        share = owned * _demand(game, price, [price] * (game.size - 1))
        low, high = (price, high) if (price - game.cost) * (1 - share) < game.mu else (low, price)
    return low
