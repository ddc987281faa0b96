"""Computer players play rounds with each other."""

import random
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from operator import call

from pd_game.player import Chat, Player, PlayerFailure, Rules
from pd_game.rules.rounds import Draw, Errors, Round, resolve_round
from pd_game.rules.stage import Profile, StageGame


def ask(player: Player, actions: Sequence[str]) -> str:
    """The player's choice, which must be one of the `actions`."""
    return _checked(player, player.choose(), actions)


def _checked(player: Player, action: object, actions: Sequence[str]) -> str:
    if not isinstance(action, str) or action not in actions:
        expected = expected_actions(actions)
        raise PlayerFailure(f"{type(player).__name__} chose {action!r:.40}; expected {expected}.")
    return action


def expected_actions(actions: Sequence[str]) -> str:
    """The actions as a message lists them."""
    *most, last = (f'"{name}"' for name in actions)
    return f"{', '.join(most)} or {last}" if len(most) < 8 else f"{most[0]} to {last}"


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


def play_supergame(
    players: Sequence[Player], rules: Rules, length: int, seed: int = 0
) -> list[Round]:
    """Let a player for each role play `length` rounds. `seed` drives the noise and the signals."""
    for role, player in enumerate(players):
        player.begin(rules.for_role(role))
    return list(play_rounds(players, rules, range(1, length + 1), seed))


def play_rounds(
    players: Sequence[Player],
    rules: Rules,
    numbers: range,
    seed: int = 0,
    messages: list[tuple[str, ...]] | None = None,
) -> Iterator[Round]:
    """The rounds of these `numbers`, among players whose supergame has begun.

    They come one by one, so that the caller has the finished ones if a player fails. Where there is
    a chat, what each role wrote before each round is added to `messages`.
    """
    stage, errors, chat = rules.stage, rules.errors, rules.chat
    draw = _draws(seed) if errors.noise or errors.signal_error else None
    actions, sequential, round_of = stage.actions, stage.sequential, _rounds_without_errors(stage)
    choosers = [player.choose for player in players]
    observers = [player.observe_round for player in players]
    for number in numbers:
        if chat:
            said = _talk(players, chat) if chat.comes_before(number) else ("",) * len(players)
            if messages is not None:
                messages.append(said)
        intended = _in_turn(players, actions) if sequential else tuple(map(call, choosers))
        try:
            played = resolve_round(stage, errors, intended, draw) if draw else round_of(intended)
        except (KeyError, TypeError):  # Only now, since to check every choice takes a while.
            for player, action, own in zip(players, intended, actions, strict=True):
                _checked(player, action, own)
            raise
        yield played
        for _ in map(call, observers, played.observations):
            pass


def _draws(seed: int) -> Draw:
    """Draws that come one after the other, whatever they are for."""
    generator = random.Random(seed)
    return lambda purpose, role: generator.random()


@lru_cache(maxsize=16)
def _rounds_without_errors(stage: StageGame) -> Callable[[Profile], Round]:
    """The round that choices give without noise or signals, cached without hashing the game."""
    return lru_cache(maxsize=4096)(partial(resolve_round, stage, Errors(), draw=_draws(0)))


def _in_turn(players: Sequence[Player], actions: Sequence[Sequence[str]]) -> Profile:
    """The choices of players who move in the order of their roles."""
    moves: Profile = ()
    for player, own in zip(players, actions, strict=True):
        if moves:
            player.observe_earlier(moves)
        moves += (ask(player, own),)
    return moves


def _talk(players: Sequence[Player], chat: Chat) -> tuple[str, ...]:
    """All players write at the same time, and then each reads what the others wrote."""
    messages = tuple(ask_message(player, chat) for player in players)
    for reader, player in enumerate(players):
        for writer, message in enumerate(messages):
            if message and writer != reader:
                player.read(message)
    return messages
