"""The repeated game and its theory.

Mutual cooperation pays each player R, mutual defection P, a lone defector T and a lone
cooperator S. After each round the supergame goes on with probability δ. With the gain
g = (T − R)/(R − P) and the loss l = (P − S)/(R − P), Grim is an equilibrium from
δ = g/(1 + g) and risk dominant against AllD from δ = (g + l)/(1 + g + l).
"""

import math
from dataclasses import dataclass
from typing import Literal, Self

from pd_game.errors import PdlabError, warn

Action = Literal["C", "D"]

OUTCOMES = ("CC", "CD", "DC", "DD")
"""A round as one player sees it: the own action, then the partner's."""

_ROUNDING = 1e-12


def opposite(action: Action) -> Action:
    return "D" if action == "C" else "C"


@dataclass(frozen=True)
class Game:
    """A prisoner's dilemma with random termination. The defaults are Kasberger et al.'s."""

    reward: float = 40
    delta: float = 0.9
    sucker: float = 12
    temptation: float = 50
    punishment: float = 25

    def __post_init__(self) -> None:
        reward, sucker, temptation, punishment = self.payoffs
        given = f"T={temptation:g}, R={reward:g}, P={punishment:g}, S={sucker:g}"
        if not math.inf > temptation > reward > punishment > sucker > -math.inf:
            raise PdlabError(
                f"The payoffs {given} are no prisoner's dilemma: it needs T > R > P > S."
            )
        if not 0 <= self.delta < 1:
            raise PdlabError(
                f"delta is {self.delta:g}; the chance of another round must be at least 0 and "
                "below 1, or a supergame would never end."
            )
        if 2 * reward <= temptation + sucker:
            warn(f"With {given}, taking turns pays no less than cooperating: 2R <= T + S.")

    @classmethod
    def from_payoffs(cls, payoffs: str, delta: float = 0.9) -> Self:
        """The game with the payoffs written as ``"R,S,T,P"``."""
        try:
            reward, sucker, temptation, punishment = (float(x) for x in payoffs.split(","))
        except ValueError:
            raise PdlabError(
                f'The payoffs are "{payoffs}"; expected four numbers R,S,T,P, such as 40,12,50,25.'
            ) from None
        return cls(reward, delta, sucker, temptation, punishment)

    @property
    def payoffs(self) -> tuple[float, float, float, float]:
        """R, S, T and P: a player's points after CC, CD, DC and DD."""
        return self.reward, self.sucker, self.temptation, self.punishment

    def payoff(self, action: Action, partner_action: Action) -> float:
        if action == "C":
            return self.reward if partner_action == "C" else self.sucker
        return self.temptation if partner_action == "C" else self.punishment

    @property
    def label(self) -> str:
        """The treatment's name in the literature's style, such as ``D75R40``."""
        digits = f"{self.delta:.10f}"[2:].rstrip("0") or "0"
        return f"D{digits}R{self.reward:g}"

    @property
    def expected_rounds(self) -> float:
        return 1 / (1 - self.delta)

    @property
    def gain(self) -> float:
        return (self.temptation - self.reward) / (self.reward - self.punishment)

    @property
    def loss(self) -> float:
        return (self.punishment - self.sucker) / (self.reward - self.punishment)

    @property
    def delta_spne(self) -> float:
        """The least δ at which Grim is a subgame perfect equilibrium."""
        return self.gain / (1 + self.gain)

    @property
    def delta_rd(self) -> float:
        """The least δ at which Grim is risk dominant against AllD."""
        return (self.gain + self.loss) / (1 + self.gain + self.loss)

    @property
    def grim_is_equilibrium(self) -> bool:
        return self.delta >= self.delta_spne - _ROUNDING

    @property
    def grim_is_risk_dominant(self) -> bool:
        return self.delta >= self.delta_rd - _ROUNDING

    @property
    def size_bad(self) -> float:
        """AllD's basin of attraction: the belief in Grim below which AllD pays more."""
        if not self.grim_is_equilibrium:
            return 1.0
        stop = 1 - self.delta
        return min(1.0, stop * self.loss / (1 - stop * (1 + self.gain - self.loss)))
