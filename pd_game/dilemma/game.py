"""The repeated prisoner's dilemma and its theory.

Mutual cooperation pays each player R, mutual defection P, a lone defector T and a lone
cooperator S. After each round the supergame goes on with probability δ. With the gain
g = (T − R)/(R − P) and the loss l = (P − S)/(R − P), Grim is an equilibrium from
δ = g/(1 + g) and risk dominant against AllD from δ = (g + l)/(1 + g + l).
"""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, fields
from decimal import Decimal
from functools import cached_property
from numbers import Real
from typing import Any, ClassVar, Literal, Self

from pd_game.errors import PdlabError, warn
from pd_game.rules.stage import RepeatedGame, StageGame

Action = Literal["C", "D"]

COOPERATE: Action = "C"
DEFECT: Action = "D"
ACTIONS = (COOPERATE, DEFECT)

OUTCOMES = ("CC", "CD", "DC", "DD")
"""A round as one player sees it: the own action, then the partner's."""

_ROUNDING = 1e-12
_LABEL = re.compile(r"D(\d+)R(\d+(?:\.\d+)?)(?![a-z\d])", re.IGNORECASE)


def opposite(action: Action) -> Action:
    """D for C, and C for D."""
    return "D" if action == "C" else "C"


def payoffs_from_gain_loss(
    gain: Any, loss: Any, *, reward: Any = 1, punishment: Any = 0
) -> tuple[Any, Any, Any, Any]:
    """R, S, T and P of the game with the gain g and the loss l, for numbers or whole columns.

    They are rounded to 12 places, so that g = 0.1 gives points that can be shown as they are.
    """
    unit = reward - punishment
    return reward, round(punishment - loss * unit, 12), round(reward + gain * unit, 12), punishment


def read_label(name: str) -> tuple[float, float] | None:
    """δ and R from a treatment's name that starts as ``D75R40`` does, or else None."""
    match = _LABEL.match(name)
    return (float(f"0.{match[1]}"), float(match[2])) if match else None


@dataclass(frozen=True)
class Dilemma(StageGame):
    """The prisoner's dilemma as a stage game. `payoffs` are R, S, T and P."""

    kind = "prisoners-dilemma"
    payoffs: tuple[float, float, float, float]

    actions: ClassVar[tuple[tuple[str, ...], ...]] = ACTIONS, ACTIONS

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        import numpy as np  # `pdlab --help` loads this module.

        return np.array(self.payoffs)[2 * profile[role] + profile[1 - role]]

    @property
    def label(self) -> str:
        return "dilemma"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        reward, sucker, temptation, punishment = self.payoffs
        return "dilemma", {"cooperate": (sucker, reward), "defect": (punishment, temptation)}

    @property
    def columns(self) -> dict[str, Any]:
        payoffs = dict(zip("RSTP", self.payoffs, strict=True))
        return payoffs | (super().columns if self.sequential else {})

    @property
    def tag(self) -> str:
        return f"R{self.payoffs[0]:g}{'-sequential' if self.sequential else ''}"


@dataclass(frozen=True)
class Game(RepeatedGame):
    """A prisoner's dilemma with random termination. The defaults are Kasberger et al.'s.

    Args:
        reward: R, each player's points if both cooperate.
        delta: δ, the chance that the supergame goes on after a round, from 0 to below 1.
        sucker: S, the points of a lone cooperator.
        temptation: T, the points of a lone defector.
        punishment: P, each player's points if both defect. T > R > P > S must hold.

    Example:
        >>> game = Game(reward=40, delta=0.75)
        >>> game.label, round(game.delta_spne, 2), game.grim_is_risk_dominant
        ('D75R40', 0.4, True)
    """

    reward: float = 40
    delta: float = 0.9
    sucker: float = 12
    temptation: float = 50
    punishment: float = 25

    def __post_init__(self) -> None:
        for field in fields(Game):
            _check_number(field.name, getattr(self, field.name))
        reward, sucker, temptation, punishment = self.payoffs
        given = f"T={temptation:g}, R={reward:g}, P={punishment:g}, S={sucker:g}"
        if not math.inf > temptation > reward > punishment > sucker > -math.inf:
            raise PdlabError(
                f"The payoffs {given} are no prisoner's dilemma: it needs T > R > P > S."
            )
        self.check_delta()
        if 2 * reward <= temptation + sucker:
            warn(f"With {given}, taking turns pays no less than cooperating: 2R <= T + S.")

    @classmethod
    def from_payoffs(cls, payoffs: str, delta: float = 0.9) -> Self:
        """The game with the payoffs written as text, as the option ``--payoffs`` takes them.

        Args:
            payoffs: Four numbers ``"R,S,T,P"``, or named ones: ``"R=40,S=12,T=50,P=25"``,
                ``"g=0.5,l=1"``, or ``"g=0.5,l=1,R=40,P=20"``.
            delta: The chance that the supergame goes on after a round.

        Returns:
            The game. With g and l alone, R is 1 and P is 0.

        Example:
            >>> Game.from_payoffs("g=0.5,l=1,R=40,P=20").payoffs
            (40.0, 0.0, 50.0, 20.0)
        """
        values = _named_payoffs(payoffs)
        if values.keys() == set("rstp"):
            return cls(values["r"], delta, values["s"], values["t"], values["p"])
        if values.keys() in (set("gl"), set("glrp")):
            reward, punishment = values.get("r", 1.0), values.get("p", 0.0)
            gain, loss = values["g"], values["l"]
            return cls.from_gain_loss(gain, loss, delta, reward=reward, punishment=punishment)
        raise PdlabError(
            f'The payoffs are "{str(payoffs)[:100]}"; expected four numbers R,S,T,P, such as '
            "40,12,50,25, or the gain and the loss, such as g=0.5,l=1 or g=0.5,l=1,R=40,P=20."
        )

    @classmethod
    def from_gain_loss(
        cls,
        gain: float,
        loss: float,
        delta: float = 0.9,
        *,
        reward: float = 1,
        punishment: float = 0,
    ) -> Self:
        """The game that the literature writes as (g, l).

        Args:
            gain: g = (T − R)/(R − P), what defecting gains against a cooperator.
            loss: l = (P − S)/(R − P), what cooperating loses against a defector.
            delta: The chance that the supergame goes on after a round.
            reward: R, which with `punishment` sets the scale of the points.
            punishment: P.

        Returns:
            The game. Its theory depends on g, l and δ alone.

        Example:
            >>> Game.from_gain_loss(0.5, 1, delta=0.75).payoffs
            (1, -1, 1.5, 0)
        """
        given = {"gain": gain, "loss": loss, "reward": reward, "punishment": punishment}
        for name, value in given.items():
            _check_number(name, value)
        if not (gain > 0 and loss > 0):
            raise PdlabError(f"g is {gain:g} and l is {loss:g}; in a dilemma both are above 0.")
        _, sucker, temptation, _ = payoffs_from_gain_loss(
            gain, loss, reward=reward, punishment=punishment
        )
        return cls(reward, delta, sucker, temptation, punishment)

    @property
    def payoffs(self) -> tuple[float, float, float, float]:
        """R, S, T and P: a player's points after CC, CD, DC and DD."""
        return self.reward, self.sucker, self.temptation, self.punishment

    def payoff(self, action: Action, partner_action: Action) -> float:
        """The points of a player who plays `action` against `partner_action`."""
        if action == "C":
            return self.reward if partner_action == "C" else self.sucker
        return self.temptation if partner_action == "C" else self.punishment

    @cached_property
    def stage(self) -> Dilemma:  # type: ignore[override]
        """The game of one round."""
        return Dilemma(self.payoffs)

    @property
    def gain(self) -> float:
        """g: what defecting gains against a cooperator, in units of R − P."""
        return (self.temptation - self.reward) / (self.reward - self.punishment)

    @property
    def loss(self) -> float:
        """l: what cooperating loses against a defector, in units of R − P."""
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
        """Whether δ is at least `delta_spne`."""
        return self.delta >= self.delta_spne - _ROUNDING

    @property
    def grim_is_risk_dominant(self) -> bool:
        """Whether δ is at least `delta_rd`."""
        return self.delta >= self.delta_rd - _ROUNDING

    @property
    def size_bad(self) -> float:
        """AllD's basin of attraction: the belief in Grim below which AllD pays more."""
        if not self.grim_is_equilibrium:
            return 1.0
        stop = 1 - self.delta
        return min(1.0, stop * self.loss / (1 - stop * (1 + self.gain - self.loss)))


def as_dilemma(game: RepeatedGame, who: str) -> Game:
    """The game, if it is the dilemma. `who` names the player, step or analysis that needs that."""
    if not isinstance(game, Game):
        raise PdlabError(
            f"{who} is only for the prisoner's dilemma with two players, two actions and "
            f"simultaneous moves. This game is {game.stage.title}."
        )
    return game


def _check_number(name: str, value: object) -> None:
    if isinstance(value, Real | Decimal):
        return
    advice = " Make a Game for each value." if isinstance(value, list | tuple) else ""
    raise PdlabError(f"{name} is {repr(value)[:60]}; expected one number.{advice}")


def _named_payoffs(text: str) -> dict[str, float]:
    """The numbers in a text of payoffs by name, in lower case: "R=40" gives {"r": 40.0}.

    Four numbers without names are r, s, t and p. The result is empty if the text can't be read.
    """
    entries = [entry.rpartition("=") for entry in str(text).lower().strip(" ()[]").split(",")]
    names = [name.strip() for name, _, _ in entries]
    names = [{"gain": "g", "loss": "l"}.get(name, name) for name in names]
    if names == [""] * 4:
        names = list("rstp")
    try:
        values = {name: float(value) for name, (_, _, value) in zip(names, entries, strict=True)}
    except ValueError:
        return {}
    return values if len(values) == len(names) else {}
