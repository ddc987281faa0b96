"""A plan's Q-learners. The lab trains each anew, but a plan needs thousands, so it copies some."""

from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import replace

from bots.source import PlayerSource, Seat
from pd_game.player import Player

_PLAYERS_A_ROLE = 100


class TrainedPool:
    """Players from a source for each role. A seat's side is its role."""

    def __init__(self, sources: Sequence[PlayerSource]) -> None:
        self._sources = sources
        self._trained: dict[tuple[int, int], Player] = {}

    def create(self, seat: Seat) -> Player:
        """A copy of the player that was trained for the first seat with this place in the pool."""
        source, place = self._sources[seat.side], _place(seat)
        if place not in self._trained:
            self._trained[place] = source.create(replace(seat, side=0))
        player = (deepcopy if source.learning else copy)(self._trained[place])
        player.seed = seat.seed
        return player

    def expect(self, seats: Sequence[Seat], jobs: int | None) -> None:
        """Train together the players that these seats will add to the pool."""
        first = {_place(seat): seat for seat in reversed(seats)}
        new = [seat for place, seat in first.items() if place not in self._trained]
        for role, source in enumerate(self._sources):
            if source.expect and (own := [seat for seat in new if seat.side == role]):
                source.expect(own, jobs)


def _place(seat: Seat) -> tuple[int, int]:
    return seat.side, seat.number % _PLAYERS_A_ROLE
