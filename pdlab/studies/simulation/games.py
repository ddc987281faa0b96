"""One game: a matching group plays its supergames. Worker processes need only this module.

A game depends on the seed, its treatment's name and its number, and on nothing else. Game n has
the same supergame lengths in every treatment with the same δ, which makes them easier to compare.
"""

from array import array
from collections.abc import Mapping
from concurrent.futures import CancelledError
from dataclasses import dataclass, field
from itertools import product
from threading import Event

from bots.source import Seat
from pd_game.game import Action
from pd_game.lengths import draw_length
from pd_game.matching import pairs
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.seeds import derive_seed
from pd_game.supergame import play_supergame
from pdlab.studies.simulation.design import Treatment

# A round in one byte. From the highest of four bits: the first and the second player intended D,
# the first and the second player's action was D.
_BYTES = {both: code for code, both in enumerate(product(product("CD", repeat=2), repeat=2))}


@dataclass(frozen=True, slots=True)
class Record:
    """A finished game, stored compactly. A match is one pair's supergame.

    `matches` has four numbers for each: the supergame, the two members and the length. `moves`
    has a byte for each round. `details` and `notes` are by 2 × the match's index + the side.
    """

    matches: "array[int]" = field(default_factory=lambda: array("i"))
    moves: bytearray = field(default_factory=bytearray)
    details: dict[int, Mapping[str, str]] = field(default_factory=dict)
    notes: dict[int, list[str]] = field(default_factory=dict)


@dataclass(frozen=True)
class Failure:
    """A game in which a player had no move to give. `game` counts from 1 in its treatment."""

    treatment: str
    game: int
    supergame: int
    reason: str
    notes: str


def play_game(
    treatment: Treatment, number: int, seed: int, notes: bool, stop: Event | None = None
) -> Record | Failure:
    """Play the treatment's game `number`, from 0. Once `stop` is set, no player is asked again."""
    game_seed = derive_seed(seed, treatment.name, number)
    rules, size, record = treatment.rules, len(treatment.members), Record()
    players: list[Player] = []
    for supergame in range(1, treatment.supergames + 1):
        length = treatment.rounds or draw_length(rules.game.delta, seed, number + 1, supergame)
        matched = [(0, 1)]
        if size > 2:
            matched = pairs(treatment.matching, size, seed, number + 1, supergame)
        try:
            if not (players and treatment.keep_players):
                players = _new_players(treatment, game_seed, number, supergame)
            for pair in matched:
                both = [players[member] for member in pair]
                if notes or stop:
                    both = [_Watched(player, notes, stop) for player in both]
                noise_seed = derive_seed(game_seed, "noise", supergame, *pair) if rules.noise else 0
                played = play_supergame(both[0], both[1], rules, length, noise_seed)
                for place, player in enumerate(both, len(record.matches) // 2):
                    if details := player.details():
                        record.details[place] = dict(details)
                    if notes and isinstance(player, _Watched):
                        record.notes[place] = player.kept
                record.matches.extend((supergame, *pair, length))
                record.moves.extend(map(_BYTES.__getitem__, played))
        except PlayerFailure as failure:
            return Failure(treatment.name, number + 1, supergame, str(failure), failure.notes)
    return record


def _new_players(treatment: Treatment, game_seed: int, number: int, supergame: int) -> list[Player]:
    """A pair takes the two sides of one seat number. A population is seated as the lab's bots."""
    if not treatment.keep_players:
        game_seed = derive_seed(game_seed, "supergame", supergame)
        number = number * treatment.supergames + supergame - 1
    size, players = len(treatment.members), []
    for member, source in enumerate(treatment.members):
        own = derive_seed(game_seed, member)
        if size == 2:
            players.append(source.create(Seat(own, game_seed, member, number)))
        else:
            players.append(source.create(Seat(own, own, 0, number * size + member)))
    return players


class _Watched(Player):
    """Keeps a player's notes, and doesn't ask it once the study has stopped."""

    def __init__(self, player: Player, notes: bool, stop: Event | None) -> None:
        self._player, self._notes, self._stop = player, notes, stop
        self.kept: list[str] = []

    def begin(self, rules: Rules) -> None:
        self._check()
        self._player.begin(rules)

    def choose(self) -> Action:
        self._check()
        action = self._player.choose()
        if self._notes:
            self.kept.append(self._player.notes())
        return action

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._player.observe(intended, action, partner_action)

    def details(self) -> Mapping[str, str]:
        return self._player.details()

    def _check(self) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError
