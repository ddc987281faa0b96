"""The rules of a simulation: from a study's arguments, and as words for its tables."""

from collections.abc import Sequence
from typing import cast, get_args

from bots.source import PlayerSource
from pd_game.dilemma.game import Dilemma, Game
from pd_game.errors import PdlabError, check_range, pick, warn
from pd_game.player import Chat, Monitoring, Rules
from pd_game.rules.stage import RepeatedGame, StageGame
from pd_lab.design.labels import has_two_words, labels_of

_MOST_CHARACTERS = 10_000
_MOST_MESSAGES = 50


def make_rules(
    game: RepeatedGame | None,
    noise: float,
    monitoring: str,
    signal_error: float,
    chat: Chat | str | None,
    known_length: int | None = None,
) -> Rules:
    """Check the arguments of `play` or `tournament` that make up the rules."""
    if isinstance(chat, str):
        if pick("chat", chat, ("free", "menu")) == "menu":
            raise PdlabError('Give the menu\'s messages: chat=Chat(menu=("Hello", "Bye")).')
        chat = Chat()
    game = game or Game()
    return Rules(
        game,
        noise,
        known_length,
        monitoring=cast(Monitoring, pick("monitoring", monitoring, get_args(Monitoring))),
        signal_error=signal_error,
        chat=_checked(chat, game.stage) if chat else None,
    )


def fixed_length(rounds: int | None, known_length: int | None) -> int | None:
    """The length of every supergame, if it is set, be it unknown to the players or known."""
    if rounds is not None and known_length is not None:
        raise PdlabError("Give either rounds, which the players aren't told, or a known length.")
    return known_length if rounds is None else rounds


def _checked(chat: Chat, stage: StageGame) -> Chat:
    if chat.when not in ("supergame", "round"):
        raise PdlabError(f'A chat comes before each "supergame" or "round", not {chat.when!r:.40}.')
    if isinstance(chat.menu, str) or not all(isinstance(m, str) and m.strip() for m in chat.menu):
        raise PdlabError("A chat's menu is a list of messages, none of them empty.")
    check_range("The number of messages on the menu", len(chat.menu), 0, _MOST_MESSAGES)
    check_range("most_characters", chat.most_characters, 1, _MOST_CHARACTERS)
    labels = [label.strip() for label in chat.labels]
    if not has_two_words(stage):
        given = () if chat.labels == Chat().labels else labels
        labels = list(labels_of(stage, given, ("A", "B"), "en").values())
    elif len(labels) != 2 or not all(labels) or labels[0].casefold() == labels[1].casefold():
        raise PdlabError("A chat's labels are two different names, for C and for D, such as A,B.")
    return Chat(chat.when, tuple(chat.menu), chat.most_characters, tuple(labels))


def warn_if_nobody_talks(rules: Rules, players: Sequence[PlayerSource]) -> None:
    if rules.chat and not any(player.talks for player in players):
        warn(
            "None of these players writes messages, so the chat stays empty. Language models do, "
            "and so does a player of your own with a method write."
        )


def rules_suffix(rules: Rules, rounds: int | None) -> str:
    """What a game's label doesn't say, so that analysis keeps different games apart."""
    suffix = ""
    if isinstance(rules.stage, Dilemma) and (others := rules.stage.payoffs[1:]) != (12, 50, 25):
        suffix += " S{:g}T{:g}P{:g}".format(*others)
    if rounds is not None:
        suffix += f" length{rounds}" if rules.known_length else f" rounds{rounds}"
    if rules.noise:
        suffix += f" noise{rules.noise:g}"
    if rules.signal_error:
        suffix += f" {rules.monitoring}{rules.signal_error:g}"
    if rules.chat:
        suffix += f" {rules.chat.kind}-chat-each-{rules.chat.when}"
    return suffix


def describe_signals_and_chat(rules: Rules) -> str:
    """A sentence on each, after a space, where the rules have them."""
    text = ""
    if rules.signal_error:
        text += (
            f" Monitoring is {rules.monitoring}, and a signal is wrong with the chance "
            f"{rules.signal_error:g}."
        )
    if rules.chat:
        kind = "a message from a menu" if rules.chat.menu else "a message"
        text += f" Before each {rules.chat.when}, each player can send {kind}."
    return text
