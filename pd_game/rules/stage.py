"""A repeated game is a stage game and δ.

The lab, simulations and the planner know no more of a game than this. Roles count from 0. An
action has a name, which players, the log and the decision table use, and an id, which is its place
in the role's list and is used in arrays. A profile has an action for each role.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, ClassVar

from pd_game.errors import PdlabError, check_range

MOST_PLAYERS = 10
MOST_ACTIONS = 101
MOST_POINTS = 1_000_000

Profile = tuple[str, ...]
"""The name of an action for each role."""


@dataclass(frozen=True)
class StageGame(ABC):
    """The game of one round: each role's actions, the order of moves, and the points.

    If it is `sequential`, the roles move in their order, and each sees the earlier moves.
    A kind of game is a frozen dataclass whose fields are its JSON form.
    """

    kind: ClassVar[str]
    sequential: bool = field(default=False, kw_only=True)

    @property
    @abstractmethod
    def actions(self) -> tuple[tuple[str, ...], ...]:
        """For each role, the names of its actions."""

    @abstractmethod
    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        """A role's points. `profile` has for each role an action's id, or an array of them."""

    @property
    @abstractmethod
    def label(self) -> str:
        """A short name of the game, whatever its order of moves."""

    @property
    @abstractmethod
    def options(self) -> tuple[str, dict[str, Any]]:
        """The word and the options of the game's `name`."""

    @cached_property
    def name(self) -> str:
        """The name with all its options, from which `read_game` gives the same game again."""
        word, options = self.options
        options = options | ({"moves": "sequential"} if self.sequential else {})
        query = "&".join(f"{key}={_spelled(value)}" for key, value in options.items())
        return f"{word}?{query}" if query else word

    @property
    def title(self) -> str:
        """What messages call the game."""
        return f"{self.label}-sequential" if self.sequential else self.label

    @property
    def tag(self) -> str:
        """What follows δ in the name of a treatment."""
        return f"-{self.title}"

    @property
    def columns(self) -> dict[str, Any]:
        """The cells that name the game in each row of the decision table."""
        return {"game": self.name}

    @property
    def is_symmetric(self) -> bool:
        """Whether the points depend only on the own action and on what others choose, not who."""
        return True

    @cached_property
    def players(self) -> int:
        """The number of players in a round."""
        return len(self.actions)

    @cached_property
    def has_roles(self) -> bool:
        """Whether it matters to a player which role they have."""
        return self.sequential or not self.is_symmetric

    @cached_property
    def ids(self) -> tuple[dict[str, int], ...]:
        """For each role, the id of each action by its name."""
        return tuple({name: place for place, name in enumerate(own)} for own in self.actions)

    def points(self, profile: Profile) -> tuple[float, ...]:
        """Each role's points."""
        ids = [known[name] for known, name in zip(self.ids, profile, strict=True)]
        return tuple(float(self.payoff(role, ids)) for role in range(self.players))

    def moves_before(self, role: int) -> range:
        """The roles whose moves this one waits for, and sees."""
        return range(role if self.sequential else 0)

    def stored(self) -> dict[str, Any]:
        """The game as JSON. `pd_game.games.kinds.read_stored` reads it back."""
        return {"kind": self.kind, **asdict(self)}

    def check_size(self) -> None:
        """Refuse a game that is past the limits."""
        check_range("The number of players", self.players, 2, MOST_PLAYERS)
        for own in self.actions:
            check_range("A player's number of actions", len(own), 2, MOST_ACTIONS)

    @staticmethod
    def check_points(points: Iterable[float]) -> None:
        """Refuse points that are no numbers, or past the limit."""
        for value in points:
            check_range("A player's payoff", value, -MOST_POINTS, MOST_POINTS)


def _spelled(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_spelled, value))
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


class RepeatedGame:
    """A `stage` game, after each round of which the supergame goes on with the chance `delta`."""

    stage: StageGame
    delta: float

    @property
    def expected_rounds(self) -> float:
        """The mean length of a supergame."""
        return 1 / (1 - self.delta)

    @property
    def label(self) -> str:
        """The treatment's name in the literature's style, such as ``D75R40``."""
        digits = f"{self.delta:.10f}"[2:].rstrip("0") or "0"
        return f"D{digits}{self.stage.tag}"

    def check_delta(self) -> None:
        """Refuse a δ outside [0, 1): at 1, a supergame would never end."""
        if not (math.isfinite(self.delta) and 0 <= self.delta < 1):
            raise PdlabError(
                f"delta is {self.delta:g}; the chance of another round must be at least 0 and "
                "below 1, or a supergame would never end."
            )


@dataclass(frozen=True)
class Repeated(RepeatedGame):
    """Any stage game with δ. The prisoner's dilemma has a class of its own, `Game`."""

    stage: StageGame
    delta: float = 0.9

    def __post_init__(self) -> None:
        self.check_delta()
