"""Two players play one supergame."""

import random
from collections.abc import Callable, Iterator
from typing import NamedTuple

from pd_game.dilemma.game import Action, opposite
from pd_game.player import Chat, Player, PlayerFailure, Rules


class Round(NamedTuple):
    """A round's outcome, with a value for either side in each field.

    `actions` are as carried out. `signals` are what each side saw of the other's action.
    `messages` are what each side wrote before the round.
    """

    intended: tuple[Action, Action]
    actions: tuple[Action, Action]
    signals: tuple[Action, Action]
    points: tuple[float, float]
    messages: tuple[str, str] = ("", "")


Draw = Callable[[str, int], float]
"""Gives a uniform draw for a purpose ("noise" or "signal") and a side (0 or 1)."""


def ask(player: Player) -> Action:
    """The player's choice, which must be an action."""
    action = player.choose()
    if action not in ("C", "D"):
        raise PlayerFailure(f'{type(player).__name__} chose {action!r:.40}; expected "C" or "D".')
    return action


def ask_message(player: Player, chat: Chat) -> str:
    """The player's message, which must be one that the chat allows. An empty one is silence."""
    message = player.write()
    if not isinstance(message, str):
        raise PlayerFailure(f"A player wrote {message!r:.40}; a message must be text.")
    if chat.menu and message and message not in chat.menu:
        raise PlayerFailure(f"A player wrote {message!r:.60}, which is not on the chat's menu.")
    if not chat.menu and len(message) > chat.most_characters:
        raise PlayerFailure(f"A player's message has more than {chat.most_characters} characters.")
    return message


def _talk(first: Player, second: Player, chat: Chat) -> tuple[str, str]:
    """Both players write at the same time, and then each reads what the other wrote."""
    from_first, from_second = ask_message(first, chat), ask_message(second, chat)
    if from_second:
        first.read(from_second)
    if from_first:
        second.read(from_first)
    return from_first, from_second


def resolve_round(rules: Rules, intended: tuple[Action, Action], draw: Draw) -> Round:
    """The outcome of two intended actions. The lab, simulations and plans all follow this.

    `draw` is called only for the chances that the rules have.
    """
    first, second = intended
    if rules.noise:
        first = _flipped(first, rules.noise, draw("noise", 0))
        second = _flipped(second, rules.noise, draw("noise", 1))
    seen_by_first, seen_by_second = second, first
    if rules.signal_error:
        seen_by_first = _flipped(second, rules.signal_error, draw("signal", 0))
        seen_by_second = _flipped(first, rules.signal_error, draw("signal", 1))
    points = rules.game.payoff(first, seen_by_first), rules.game.payoff(second, seen_by_second)
    return Round(intended, (first, second), (seen_by_first, seen_by_second), points)


def _flipped(action: Action, chance: float, draw: float) -> Action:
    return opposite(action) if draw < chance else action


def show_round(player: Player, rules: Rules, played: Round, side: int) -> None:
    """Tell a player as much of a round as a subject on that side would see."""
    if rules.monitoring == "public":
        player.observe_own_signal(played.signals[1 - side])
    player.observe(played.intended[side], played.actions[side], played.signals[side])


def play_supergame(
    first: Player, second: Player, rules: Rules, length: int, seed: int = 0
) -> list[Round]:
    """Play `length` rounds. `seed` drives the implementation noise and the signals."""
    return list(play_rounds(first, second, rules, length, seed))


def play_rounds(
    first: Player, second: Player, rules: Rules, length: int, seed: int = 0
) -> Iterator[Round]:
    """A supergame round by round, so that the caller has the finished rounds if a player fails."""
    generator = random.Random(seed) if rules.noise or rules.signal_error else None

    def draw(purpose: str, side: int) -> float:
        assert generator is not None
        return generator.random()

    first.begin(rules)
    second.begin(rules)
    # Without noise or signals, the same two choices always give the same round, so it is kept.
    certain: dict[tuple[Action, Action], Round] = {}
    for number in range(1, length + 1):
        messages = None
        if rules.chat and rules.chat.comes_before(number):
            messages = _talk(first, second, rules.chat)
        intended = ask(first), ask(second)
        played = certain.get(intended) or resolve_round(rules, intended, draw)
        if generator is None:
            certain[intended] = played
        if messages:
            played = played._replace(messages=messages)
        yield played
        show_round(first, rules, played, 0)
        show_round(second, rules, played, 1)
