"""One game: a matching group plays its supergames. Worker processes need only this module.

A game depends on the seed, its treatment's name and its number, and on nothing else. Game n has
the same supergame lengths in every treatment with the same δ, which makes them easier to compare.
"""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import CancelledError
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import product
from threading import Event

from bots.source import PlayerSource, Seat
from pd_game.dilemma.game import Action
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.rules.lengths import draw_length
from pd_game.rules.matching import pairs
from pd_game.seeds import derive_seed
from pd_game.supergame import Round, play_rounds
from pd_game.table import ROUND_DETAILS
from pdlab.simulation.design import Treatment

# A round is stored in one byte. It has two bits for each of these, of which the higher is the
# first player's. A bit that is set stands for D.
INTENDED_BITS, ACTION_BITS, SIGNAL_BITS = 4, 2, 0
_BYTES = {moves: code for code, moves in enumerate(product(product("CD", repeat=2), repeat=3))}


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
    """All that happened in a game, stored compactly. A match is one pair's supergame.

    A side is one player in one match. Sides are counted from 0, two for each match.
    """

    matches: "array[int]" = field(default_factory=lambda: array("i"))
    """Four numbers for each match: the supergame, the two members and the length."""
    moves: bytearray = field(default_factory=bytearray)
    """A byte for each round."""
    details: dict[int, Mapping[str, str]] = field(default_factory=dict)
    """By side, the player's `details()` at the end of the match."""
    texts: dict[str, dict[int, list[str]]] = field(default_factory=dict)
    """By column and side, a text for each round, such as the player's message or its notes."""
    failure: Failure | None = None
    """Set if the game ended early. Its finished rounds are kept."""
    cut_short: bool = False
    """Whether the failure left the last of the `matches` unfinished."""

    def add(self, supergame: int, pair: tuple[int, int], rounds: list[Round]) -> None:
        """Store a match's rounds."""
        self.matches.extend((supergame, *pair, len(rounds)))
        self.moves.extend([_BYTES[one.intended, one.actions, one.signals] for one in rounds])

    @property
    def sides(self) -> int:
        """The number of sides so far: two for each four numbers in `matches`."""
        return len(self.matches) // 2

    def add_texts(self, column: str, side: int, texts: list[str]) -> None:
        self.texts.setdefault(column, {})[side] = texts


def play_game(
    treatment: Treatment, number: int, seed: int, notes: bool, stop: Event | None = None
) -> PlayedGame:
    """Play the treatment's game `number`, from 0. Once `stop` is set, no player is asked again."""
    game_seed = derive_seed(seed, treatment.name, number)
    rules, size, game = treatment.rules, len(treatment.members), PlayedGame()
    watch = notes or stop or any(one.learning or one.predicts for one in treatment.members)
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
                if watch:
                    both = [
                        _Watched(players[member], treatment.members[member], notes, stop)
                        for member in pair
                    ]
                noise_seed = 0
                if rules.noise or rules.signal_error:
                    noise_seed = derive_seed(game_seed, "noise", supergame, *pair)
                rounds: list[Round] = []
                try:
                    for played in play_rounds(both[0], both[1], rules, length, noise_seed):
                        rounds.append(played)
                finally:
                    if rounds:
                        _keep_sides(game, both, rules, rounds)
                        game.add(supergame, pair, rounds)
                        game.cut_short = len(rounds) < length
        except PlayerFailure as failure:
            reason = str(failure) or "no move"
            game.failure = Failure(treatment.name, number + 1, supergame, reason, failure.notes)
            break
    return game


def _keep_sides(game: PlayedGame, both: list[Player], rules: Rules, rounds: list[Round]) -> None:
    """Store the details, messages and notes of the match that is about to be added."""
    for place, player in enumerate(both):
        side = game.sides + place
        with suppress(PlayerFailure):  # The rounds are kept even if the player is broken by now.
            if details := player.details():
                game.details[side] = dict(details)
        if rules.chat:
            game.add_texts("message", side, [played.messages[place] for played in rounds])
        if isinstance(player, _Watched):
            for column, texts in player.texts.items():
                if any(texts) or column == "notes":
                    game.add_texts(column, side, texts[: len(rounds)])


def _new_players(treatment: Treatment, game_seed: int, number: int, supergame: int) -> list[Player]:
    """A new player for each member of a game.

    A pair takes the two sides of one seat number. A population is seated as the lab's bots are.
    """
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

    def begin(self, rules: Rules) -> None:
        self._check()
        self._player.begin(rules)

    def choose(self) -> Action:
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

    def observe_own_signal(self, signal: Action) -> None:
        self._player.observe_own_signal(signal)

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._player.observe(intended, action, partner_action)

    def details(self) -> Mapping[str, str]:
        return self._player.details()

    def _check(self) -> None:
        if self._stop and self._stop.is_set():
            raise CancelledError
