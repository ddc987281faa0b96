"""Any finite game, given by the points of each profile."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from pd_game.errors import PdlabError, check_range
from pd_game.rules.stage import StageGame

MOST_PROFILES = 100_000
_MOST_SPELLED = 900  # A longer table is named by its file.
_TWO_BY_TWO = ("A", "B"), ("A", "B")
_NAME = re.compile(r"[^\x00-\x1f,;&|]{1,40}")


@dataclass(frozen=True)
class Table(StageGame):
    """A game with a row of points for each profile.

    `names` are each role's actions. `rows` go through the profiles with the last role's action
    changing fastest, and have the points of each role. `file` names where they were read from.
    """

    kind = "table"
    names: tuple[tuple[str, ...], ...]
    rows: tuple[tuple[float, ...], ...]
    file: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        self.check_size()
        for own in self.names:
            if wrong := [name for name in own if not _NAME.fullmatch(name)]:
                raise PdlabError(
                    f"An action is called {wrong[0][:60]!r}. A name has 1 to 40 characters, and no "
                    "comma, semicolon, & or |."
                )
            if len({name.casefold() for name in own}) < len(own):
                raise PdlabError(f"Two of the actions {', '.join(own)} have the same name.")
        profiles = math.prod(map(len, self.names))
        check_range("The number of profiles in a table", profiles, 1, MOST_PROFILES)
        if len(self.rows) != profiles or any(len(row) != self.players for row in self.rows):
            raise PdlabError(f"The table needs {profiles} rows of {self.players} points each.")
        self.check_points(self.array.ravel().tolist())

    def __hash__(self) -> int:
        return hash((self.names, self.rows[:16]))  # Rounds are looked up by their game.

    @classmethod
    def two_by_two(cls, row: Sequence[float], column: Sequence[float] | None = None) -> Self:
        """The 2×2 game with each player's points after AA, AB, BA and BB, the own action first."""
        column = row if column is None else column
        if len(row) != 4 or len(column) != 4:
            raise PdlabError("A player of a 2x2 game has four points: after AA, AB, BA and BB.")
        rows = tuple((row[place], column[mirror]) for place, mirror in enumerate((0, 2, 1, 3)))
        return cls(_TWO_BY_TWO, rows)

    @classmethod
    def from_lists(cls, actions: str, points: Sequence[float]) -> Self:
        """The game with actions such as "C,D,P;C,D,P", and with all `rows` in one list."""
        names = tuple(tuple(name.strip() for name in own.split(",")) for own in actions.split(";"))
        starts = range(0, len(points), len(names))
        return cls(names, tuple(tuple(points[at : at + len(names)]) for at in starts))

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return self.names

    @cached_property
    def array(self) -> np.ndarray:
        """The points, with an axis for the paid role and then one for each role's action."""
        return np.array(self.rows, float).T.reshape(self.players, *map(len, self.names))

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        return self.array[role][tuple(profile)]

    @property
    def label(self) -> str:
        return "2x2" if self.names == _TWO_BY_TWO else "table"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        if self.names == _TWO_BY_TWO:
            row, column = self.array[0].ravel().tolist(), self.array[1].T.ravel().tolist()
            return "2x2", {"row": tuple(row)} | ({} if row == column else {"column": tuple(column)})
        actions = ";".join(map(",".join, self.names))
        points = tuple(value for row in self.rows for value in row)
        if self.file and len(actions) + len(repr(points)) > _MOST_SPELLED:
            return f"table:{self.file}", {}
        return "table", {"actions": actions, "points": points}

    @cached_property
    def is_symmetric(self) -> bool:
        """Whether swapping any two roles leaves the game as it is."""
        first, others = self.array[0], range(1, self.players)
        return (
            len(set(self.names)) == 1
            and all(np.array_equal(self.array[role], first.swapaxes(0, role)) for role in others)
            and all(np.array_equal(first, first.swapaxes(1, role)) for role in others)
        )
