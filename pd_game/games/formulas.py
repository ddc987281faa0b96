"""Symmetric games of many players that are given by a formula, and never list their profiles."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Any

import numpy as np

from pd_game.dilemma.game import ACTIONS
from pd_game.errors import PdlabError, check_range
from pd_game.rules.stage import MOST_ACTIONS, MOST_PLAYERS, MOST_POINTS, StageGame


def _whole_numbers(highest: int, players: int) -> tuple[tuple[str, ...], ...]:
    return (tuple(map(str, range(highest + 1))),) * players


@dataclass(frozen=True)
class GroupDilemma(StageGame):
    """C or D, paid by the number of others who play C. Each list begins with none of them."""

    kind = "dilemma"
    cooperate: tuple[float, ...]
    defect: tuple[float, ...]

    def __post_init__(self) -> None:
        if len(self.cooperate) != len(self.defect):
            raise PdlabError(
                f"cooperate has {len(self.cooperate)} numbers and defect {len(self.defect)}. Each "
                "needs one for every number of others who cooperate, from none to all."
            )
        self.check_size()
        self.check_points(self.cooperate + self.defect)

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return (ACTIONS,) * len(self.cooperate)

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        cooperators = self.players - 1 - (sum(profile) - profile[role])
        return np.array([self.cooperate, self.defect])[profile[role], cooperators]

    @property
    def label(self) -> str:
        return f"dilemma{self.players}"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        return self.kind, {"cooperate": self.cooperate, "defect": self.defect}


@dataclass(frozen=True)
class PublicGoods(StageGame):
    """Each contributes from an `endowment`, and gets what they kept plus `mpcr` times the sum."""

    kind = "public-goods"
    size: int = 4
    endowment: int = 20
    mpcr: float = 0.4

    def __post_init__(self) -> None:
        check_range("players", self.size, 2, MOST_PLAYERS)
        check_range("endowment", self.endowment, 1, MOST_ACTIONS - 1)
        if not 0 < self.mpcr < 1:
            raise PdlabError(
                f"mpcr is {self.mpcr:g}; what each gets of a contributed point must be above 0 and "
                "below 1."
            )

    @cached_property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return _whole_numbers(self.endowment, self.size)

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        return np.round(self.endowment - profile[role] + self.mpcr * sum(profile), 9)

    @property
    def label(self) -> str:
        return f"public-goods{self.size}"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        return self.kind, {"players": self.size, "endowment": self.endowment, "mpcr": self.mpcr}


@dataclass(frozen=True)
class Bertrand(StageGame):
    """Prices from 0 to `highest`. The cheapest firms share the `buyers`, who pay up to `value`."""

    kind = "bertrand"
    size: int = 2
    highest: int = 5
    buyers: int = 60
    value: int = 4

    def __post_init__(self) -> None:
        check_range("players", self.size, 2, MOST_PLAYERS)
        check_range("highest", self.highest, 1, MOST_ACTIONS - 1)
        check_range("value", self.value, 1, MOST_ACTIONS - 1)
        check_range("buyers", self.buyers, 1, MOST_POINTS // MOST_ACTIONS)

    @cached_property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return _whole_numbers(self.highest, self.size)

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        lowest = reduce(np.minimum, profile)
        sellers = sum(price == lowest for price in profile)
        sells = (profile[role] == lowest) & (lowest <= self.value)
        return sells * lowest * self.buyers / sellers

    @property
    def label(self) -> str:
        return f"bertrand{self.size}"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        market = {"highest": self.highest, "buyers": self.buyers, "value": self.value}
        return self.kind, {"players": self.size, **market}


@dataclass(frozen=True)
class Logit(StageGame):
    """Prices under the logit demand of Calvano, Calzolari, Denicolò and Pastorello (2020).

    A firm with the price p sells exp((a − p)/μ) / (exp(a₀/μ) + Σ exp((a − pⱼ)/μ)) at the unit
    `cost`, where a is the `quality` and a₀ the `outside` good's. The `prices` are equally spaced
    from the equilibrium's to the joint optimum's, and reach a tenth of that distance beyond each.
    """

    kind = "logit"
    size: int = 2
    prices: int = 15
    quality: float = 2.0
    outside: float = 0.0
    mu: float = 0.25
    cost: float = 1.0

    def __post_init__(self) -> None:
        check_range("players", self.size, 2, MOST_PLAYERS)
        check_range("prices", self.prices, 2, MOST_ACTIONS)
        check_range("mu", self.mu, 0.05, 10)
        for name in ("quality", "outside", "cost"):
            check_range(name, getattr(self, name), 0, 10)
        if len(set(self.actions[0])) < self.prices:
            raise PdlabError("These firms hardly compete, so the prices can't be told apart.")

    @cached_property
    def equilibrium_price(self) -> float:
        """The equilibrium of the game in which any price can be set."""
        return self._common_price(1)

    @cached_property
    def joint_price(self) -> float:
        """The price that gives the firms the most together."""
        return self._common_price(self.size)

    @cached_property
    def grid(self) -> np.ndarray:
        """The price of each action."""
        margin = 0.1 * (self.joint_price - self.equilibrium_price)
        return np.linspace(self.equilibrium_price - margin, self.joint_price + margin, self.prices)

    @cached_property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return (tuple(f"{round(price, 4):g}" for price in self.grid.tolist()),) * self.size

    def sales(self, role: int, prices: Sequence[Any]) -> Any:
        """A firm's sales at any prices."""
        weights = [np.exp((self.quality - self.outside - price) / self.mu) for price in prices]
        return weights[role] / (1 + sum(weights))

    def profit(self, role: int, prices: Sequence[Any]) -> Any:
        """A firm's profit at any prices."""
        return (prices[role] - self.cost) * self.sales(role, prices)

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        return self.profit(role, [self.grid[action] for action in profile])

    @property
    def label(self) -> str:
        return f"logit{self.size}"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        demand = {name: getattr(self, name) for name in ("quality", "outside", "mu", "cost")}
        changed = {name: value for name, value in demand.items() if value != getattr(Logit, name)}
        return self.kind, {"players": self.size, "prices": self.prices, **changed}

    def _common_price(self, firms: int) -> float:
        """The price of all at which (p − c)(1 − `firms`·sales) = μ, a first-order condition."""
        from scipy.optimize import brentq

        def excess(price: float) -> float:
            return (price - self.cost) * (1 - firms * self.sales(0, [price] * self.size)) - self.mu

        return float(brentq(excess, self.cost, self.cost + self.quality + 10 * self.mu))
