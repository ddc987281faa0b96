"""Users' own players: a subclass of `Player`, or by name, ``python:FILE.py?class=NAME``."""

import ast
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.errors import PdlabError
from pd_game.files.user_files import explain, find_class, read_code
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.rules.rounds import Observation, resolve_round
from pd_game.rules.stage import Profile
from pd_game.supergame import expected_actions

Value = TypeVar("Value")


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    """The maker of the players in a user's file.

    Options other than `class` go to the class's `__init__`, beside `seed`.
    """
    path = name.path.resolve()
    if path.suffix.lower() != ".py":
        raise PdlabError("Name a Python file after the colon: python:FILE.py?class=NAME.")
    code = read_code(name.path)
    options = dict(name.options)
    wanted = options.pop("class", "")
    find_class(path, code, Player, wanted)  # Refuses a file that fails, or lacks the class.
    arguments = as_arguments(options)
    # The code travels with the source, so that worker processes run the file as it was checked.
    return _checked(
        name.spelled(name.argument),
        lambda seed: find_class(path, code, Player, wanted)(seed=seed, **arguments),
        rules,
    )


def class_source(kind: type[Player], rules: Rules) -> PlayerSource:
    return _checked(kind.__name__, lambda seed: kind(seed=seed), rules)


def as_arguments(options: Mapping[str, str]) -> dict[str, Any]:
    """Each value as the Python literal that it spells, such as 0.3 or True, or else as text."""

    def value(text: str) -> Any:
        try:
            return ast.literal_eval({"true": "True", "false": "False"}.get(text.lower(), text))
        except (ValueError, SyntaxError, TypeError):
            return text

    return {key: value(text) for key, text in options.items()}


def _checked(name: str, make: Callable[[int], Player], rules: Rules) -> PlayerSource:
    """The maker of a user's players, once a spare one has played a round.

    That shows a plain mistake before any subject plays.
    """
    try:
        trial = _Guarded(name, make, 0, rules)
        trial.begin(rules)
        if type(trial.player).choose is Player.choose:
            raise PdlabError(f"{name} needs a method choose(self) that returns its action.")
        _check_observes(name, type(trial.player), rules)
        if rules.chat:
            _unless_it_declines(trial.write, "")
            trial.read(rules.chat.menu[0] if rules.chat.menu else "Hello")
        profile = [actions[0] for actions in rules.stage.actions]
        if earlier := rules.stage.moves_before(rules.role):
            trial.observe_earlier(tuple(profile[role] for role in earlier))
        profile[rules.role] = _unless_it_declines(trial.choose, profile[rules.role])
        _unless_it_declines(trial.details, None)
        played = resolve_round(rules.stage, rules.errors, tuple(profile), lambda *_: 1.0)
        trial.observe_round(played.observations[rules.role])
    except PlayerFailure as failure:
        raise PdlabError(str(failure)) from failure
    return PlayerSource(
        name,
        lambda seat: _Guarded(name, make, seat.seed, rules),
        talks=type(trial.player).write is not Player.write,
        predicts=type(trial.player).details is not Player.details,
    )


def _check_observes(name: str, kind: type[Player], rules: Rules) -> None:
    """Refuse a player that waits for a partner's action in a game of more than two."""
    observes_partner = kind.observe is not Player.observe
    if rules.stage.players > 2 and observes_partner and kind.observe_round is Player.observe_round:
        raise PdlabError(
            f"{name} has a method observe, which is for games of two players. For "
            f"{rules.stage.title}, write observe_round(self, seen)."
        )


def _unless_it_declines(answer: Callable[[], Value], otherwise: Value) -> Value:
    """What `answer()` gives, or `otherwise` if the player raises `PlayerFailure` on purpose."""
    try:
        return answer()
    except _Mistake:
        raise
    except PlayerFailure:
        return otherwise


class _Mistake(PlayerFailure):
    """A failure that the user's code didn't raise on purpose."""


class _Guarded(Player):
    """Turns a fault in the user's code into a failure that says where it is."""

    def __init__(self, name: str, make: Callable[[int], Player], seed: int, rules: Rules) -> None:
        super().__init__(seed)
        self._name = name
        self._take(rules)
        self.player = self._call(make, seed)

    def begin(self, rules: Rules) -> None:
        self._take(rules)
        self._call(self.player.begin, rules)

    def _take(self, rules: Rules) -> None:
        """Note which actions the player can choose, and which it can predict."""
        theirs = (own for role, own in enumerate(rules.stage.actions) if role != rules.role)
        self._actions = rules.actions
        self._of_others = tuple(dict.fromkeys(name for own in theirs for name in own))

    def observe_earlier(self, moves: Profile) -> None:
        self._call(self.player.observe_earlier, moves)

    def choose(self) -> str:
        self.player.deadline = self.deadline
        action = self._call(self.player.choose)
        if not isinstance(action, str) or action not in self._actions:
            expected = expected_actions(self._actions)
            raise _Mistake(f"{self._name} chose {action!r:.40}; expected {expected}.")
        return action

    def observe_round(self, seen: Observation) -> None:
        self._call(self.player.observe_round, seen)

    def observe(self, intended: str, action: str, partner_action: str) -> None:
        self._call(self.player.observe, intended, action, partner_action)

    def observe_own_signal(self, signal: str) -> None:
        self._call(self.player.observe_own_signal, signal)

    def write(self) -> str:
        self.player.deadline = self.deadline
        return self._call(self.player.write)

    def read(self, message: str) -> None:
        self._call(self.player.read, message)

    def recall_message(self, message: str, notes: str) -> None:
        self._call(self.player.recall_message, message, notes)

    def notes(self) -> str:
        return str(self._call(self.player.notes))

    def recall(self, action: str, notes: str) -> None:
        self._call(self.player.recall, action, notes)

    def details(self) -> Mapping[str, str]:
        given = self._call(lambda: dict(self.player.details()))
        details = {key: str(value) for key, value in given.items() if value not in (None, "")}
        prediction = details.get("prediction")
        if prediction is not None and prediction not in self._of_others:
            expected = expected_actions(self._of_others)
            raise _Mistake(
                f"{self._name} predicted {prediction!r:.40}; expected {expected}, or None."
            )
        return details

    def _call(self, method: Callable[..., Value], *arguments: Any) -> Value:
        try:
            return method(*arguments)
        except (PlayerFailure, PdlabError):
            raise
        except (Exception, SystemExit) as error:
            raise _Mistake(f"{self._name} raised {explain(error)}") from error
