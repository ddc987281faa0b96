"""Who plays a round together, and what each of them sees of it.

Arrays are by place (see `partners`), unless they are said to be by meeting. The two differ only
where players are rematched in each round. The matches that still play are always the first ones.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from pd_game.rules.round_arrays import Rounds
from pd_game.rules.rounds import Observation


@dataclass(frozen=True)
class Meetings:
    """One round's meetings. `order` (meetings, players) has their members' flat places.

    Without it, each match meets as it began.
    """

    order: np.ndarray | None = None

    @classmethod
    def drawn(
        cls, group: np.ndarray, players: int, keep_roles: bool, random: np.random.Generator
    ) -> Self:
        """Random meetings within each matching group. `group` has each match's."""
        in_turn = np.cumsum(np.diff(group, prepend=group[0]) != 0)
        keys = in_turn[:, None] + random.random((len(group), players))
        if keep_roles:
            return cls(keys.argsort(axis=0) * players + np.arange(players))
        return cls(keys.argsort(axis=None).reshape(keys.shape))

    def by_meeting(self, values: np.ndarray) -> np.ndarray:
        return values if self.order is None else values.ravel()[self.order]

    def by_place(self, values: np.ndarray) -> np.ndarray:
        if self.order is None:
            return values
        placed = np.empty((self.order.size, *values.shape[2:]), values.dtype)
        placed[self.order] = values
        return placed.reshape(values.shape)

    def of_others(self, by_meeting: np.ndarray) -> np.ndarray:
        """(matches, players, players - 1) The values of those whom each place meets."""
        return self.by_place(of_others(by_meeting))


def of_others(values: np.ndarray) -> np.ndarray:
    """(rows, players, players - 1) For each column, the others' values in the order of roles."""
    players = values.shape[1]
    if players == 2:
        return values[:, ::-1, None]
    return values[:, [np.delete(np.arange(players), role) for role in range(players)]]


class Movers(NamedTuple):
    """Those who move now: some `roles` in the first `matches`.

    `earlier` (matches, moves) has the actions that a later mover has seen in this round.
    """

    matches: int
    roles: slice
    earlier: np.ndarray


@dataclass(frozen=True, eq=False)
class Outcomes:
    """A finished round. `rounds` is by meeting, and all else is by place."""

    rounds: Rounds
    meetings: Meetings

    @cached_property
    def intended(self) -> np.ndarray:
        return self.meetings.by_place(self.rounds.intended)

    @cached_property
    def actions(self) -> np.ndarray:
        return self.meetings.by_place(_as_ids(self.rounds.actions))

    @cached_property
    def seen(self) -> np.ndarray:
        """(matches, players, players - 1) The others' actions, or the signals of them."""
        return self.meetings.of_others(_as_ids(self.rounds.signals))

    @cached_property
    def points(self) -> np.ndarray:
        return self.meetings.by_place(self.rounds.points)

    def observation(self, row: int, column: int, public: bool) -> Observation:
        """The round as the player in one place is told it."""
        meeting, role = divmod(int(self._positions[row, column]), self.rounds.stage.players)
        return self.rounds.of_group(meeting, public).observations[role]

    @cached_property
    def _positions(self) -> np.ndarray:
        shape = self.rounds.actions.shape
        return self.meetings.by_place(np.arange(self.rounds.actions.size).reshape(shape))


def _as_ids(actions: np.ndarray) -> np.ndarray:
    """Booleans as small integers, which index a table and are fast to compute with."""
    return actions.view(np.int8) if actions.dtype == bool else actions
