"""One game: a matching group plays its supergames. Worker processes need only this module.

A game depends on the seed, its treatment's name and its number, and on nothing else. Game n has
the same supergame lengths in every treatment with the same δ, which makes them easier to compare.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

from bots.source import PlayerSource, Seat
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.rules.lengths import draw_length
from pd_game.rules.matching import Members, match, rematch
from pd_game.rules.rounds import Round
from pd_game.rules.stage import Profile
from pd_game.seeds import derive_seed
from pd_game.supergame import play_rounds
from pd_game.table import ROUND_DETAILS
from pdlab.simulation.design import Treatment


@dataclass(frozen=True)
class Failure:
    """Why a game ended early: a player had no move to give. `game` counts from 1."""

    treatment: str
    game: int
    supergame: int
    reason: str
    notes: str


@dataclass(slots=True)
class PlayedGame:
    """All that happened in a game, stored compactly.

    A match is the rounds that some players play together: a supergame or, where they are rematched
    in each round, one round. A side is one player in one match. Sides are counted from 0.
    """

    matches: "array[int]" = field(default_factory=lambda: array("i"))
    """For each match: the supergame, the first round, the length, its number among the matches
    that are played side by side, and the member in each role."""
    moves: bytearray = field(default_factory=bytearray)
    """For each round, its `ids`. Without noise and signals, only the intended actions are kept."""
    sides: int = 0
    details: dict[int, Mapping[str, str]] = field(default_factory=dict)
    """By side, the player's `details()` at the end of the match."""
    texts: dict[str, dict[int, list[str]]] = field(default_factory=dict)
    """By column and side, a text for each round, such as the player's message or its notes."""
    failure: Failure | None = None
    """Set if the game ended early. Its finished rounds are kept."""
    finished_sides: int = 0
    """The number of sides whose supergame was played to its end."""

    def add_texts(self, column: str, side: int, texts: list[str]) -> None:
        self.texts.setdefault(column, {})[side] = texts


def bytes_per_round(rules: Rules) -> int:
    """How much of a round's `ids` is stored."""
    return rules.stage.players * (3 if rules.noise or rules.signal_error else 1)


def play_game(
    treatment: Treatment, number: int, seed: int, notes: bool, stop: Event | None = None
) -> PlayedGame:
    """Play the treatment's game `number`, from 0. Once `stop` is set, no player is asked again."""
    game_seed = derive_seed(seed, treatment.name, number)
    rules, game = treatment.rules, PlayedGame()
    sources = treatment.members
    watched = {n for n, one in enumerate(sources) if notes or stop or one.learning or one.predicts}
    has_errors = rules.noise or rules.signal_error
    players: list[Player] = []
    for supergame in range(1, treatment.supergames + 1):
        length = treatment.rounds or draw_length(rules.game.delta, seed, number + 1, supergame)
        try:
            if not (players and treatment.keep_players):
                players = _new_players(treatment, game_seed, number, supergame)
            for numbers, place, members in _matches(treatment, seed, number + 1, supergame, length):
                met = [
                    _Watched(players[m], sources[m], notes, stop) if m in watched else players[m]
                    for m in members
                ]
                later = ("round", numbers[0]) if numbers[0] > 1 else ()
                draws = has_errors and derive_seed(game_seed, "noise", supergame, *members, *later)
                where = supergame, numbers[0], place, members
                _play_match(game, where, met, rules, numbers, int(draws))
                if numbers[-1] == length:
                    game.finished_sides = game.sides
        except PlayerFailure as failure:
            reason = str(failure) or "no move"
            game.failure = Failure(treatment.name, number + 1, supergame, reason, failure.notes)
            break
    return game


def _matches(
    treatment: Treatment, seed: int, group: int, supergame: int, length: int
) -> Iterator[tuple[range, int, Members]]:
    """The matches of a supergame, each with its rounds, its number from 1 and its members."""
    stage, size = treatment.rules.stage, len(treatment.members)
    if size == stage.players:
        yield range(1, length + 1), 1, tuple(range(size))
        return
    met = match(treatment.matching, size, seed, group, supergame, stage.players)
    rounds = 1 if treatment.matching == "each_round" else length
    for first in range(1, length + 1, rounds):
        if first > 1:
            met = rematch(met, stage.has_roles, seed, group, supergame, first)
        for place, members in enumerate(met, 1):
            yield range(first, first + rounds), place, members


def _play_match(
    game: PlayedGame,
    where: tuple[int, int, int, Members],
    players: list[Player],
    rules: Rules,
    numbers: range,
    seed: int,
) -> None:
    """Play a match, and store its finished rounds even if a player fails."""
    supergame, first, place, members = where
    rounds: list[Round] = []
    messages: list[tuple[str, ...]] = []
    try:
        for role, player in enumerate(players if first == 1 else ()):
            player.begin(rules.for_role(role) if role else rules)
        rounds.extend(play_rounds(players, rules, numbers, seed, messages))
    finally:
        if rounds:
            _keep_sides(game, players, len(rounds), messages)
            game.matches.extend((supergame, first, len(rounds), place, *members))
            width = bytes_per_round(rules)
            game.moves += b"".join([played.ids[:width] for played in rounds])


def _keep_sides(
    game: PlayedGame, players: list[Player], rounds: int, messages: list[tuple[str, ...]]
) -> None:
    """Store the details, messages and notes of each side of a match of so many rounds."""
    for role, player in enumerate(players):
        if type(player).details is not Player.details:
            with suppress(PlayerFailure):  # The rounds are kept even if the player is broken.
                game.details[game.sides] = dict(player.details())
        if messages:
            game.add_texts("message", game.sides, [said[role] for said in messages[:rounds]])
        if isinstance(player, _Watched):
            for column, texts in player.texts.items():
                if any(texts) or column == "notes":
                    game.add_texts(column, game.sides, texts[:rounds])
        game.sides += 1


def _new_players(treatment: Treatment, game_seed: int, number: int, supergame: int) -> list[Player]:
    return [source.create(seat) for source, seat in _seats(treatment, game_seed, number, supergame)]


def seats_in(treatment: Treatment, number: int, seed: int) -> Iterator[tuple[PlayerSource, Seat]]:
    """Every seat of the game that `play_game` plays, with the maker of its player."""
    game_seed = derive_seed(seed, treatment.name, number)
    for supergame in range(1, 2 if treatment.keep_players else treatment.supergames + 1):
        yield from _seats(treatment, game_seed, number, supergame)


def _seats(
    treatment: Treatment, game_seed: int, number: int, supergame: int
) -> Iterator[tuple[PlayerSource, Seat]]:
    """A seat for each member of a game.

    Those who meet only each other share a seat number. A population is seated as in the lab.
    """
    if not treatment.keep_players:
        game_seed = derive_seed(game_seed, "supergame", supergame)
        number = number * treatment.supergames + supergame - 1
    size = len(treatment.members)
    for member, source in enumerate(treatment.members):
        own = derive_seed(game_seed, member)
        if size == treatment.rules.stage.players:
            yield source, Seat(own, game_seed, member, number)
        else:
            yield source, Seat(own, own, 0, number * size + member)


class _Watched(Player):
    """Keeps a player's notes and details by move, and doesn't ask it once the study stops."""

    def __init__(
        self, player: Player, source: PlayerSource, notes: bool, stop: Event | None
    ) -> None:
        self._player = player
        self._talks = source.talks
        self._notes = notes
        self._stop = stop
        self.texts: dict[str, list[str]] = defaultdict(list)  # By column, a text for each choice.
        self._noted_message = ""
        self.observe_round = player.observe_round  # type: ignore[method-assign]

    def begin(self, rules: Rules) -> None:
        self._check()
        self._player.begin(rules)

    def choose(self) -> str:
        if self._stop:
            self._check()
        action = self._player.choose()
        details = self._player.details()
        for column in ROUND_DETAILS:
            self.texts[column].append(details.get(column, ""))
        if self._notes:
            self.texts["notes"].append(self._player.notes())
            self.texts["message_notes"].append(self._noted_message)
            self._noted_message = ""
        return action

    def write(self) -> str:
        self._check()
        message = self._player.write()
        if self._notes and self._talks:
            self._noted_message = self._player.notes()
        return message

    def read(self, message: str) -> None:
        self._player.read(message)

    def observe_earlier(self, moves: Profile) -> None:
        self._player.observe_earlier(moves)

    def details(self) -> Mapping[str, str]:
        return self._player.details()

    def _check(self) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError
