"""What the lab needs to know of a player name. The kinds of player are known only to `bots`."""

import hashlib
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from bots.kinds import check_game, kind_of
from bots.names import PlayerName
from bots.registry import prepare
from bots.source import PlayerSource
from pd_game.errors import PdlabError
from pd_game.files.time_limit import Failed, TimedOut, call_within
from pd_game.player import Rules
from pd_lab.config.setup import Setup
from pd_lab.content.wording import BotFacts

_LEAST_TRIAL_SECONDS = 10.0

Value = TypeVar("Value")


def facts_of(player: str, source: PlayerSource, *, summary: bool = True) -> BotFacts:
    """The facts of the name `player`, given the `source` that `prepare` made of it.

    The sentence on how cooperative it is can take seconds, and `summary=False` leaves it out.
    """
    automaton = source.strategy or source.described_by
    states = automaton.states if automaton else ()
    is_fixed = source.strategy or kind_of(player).fixed_rule
    kind = "strategy" if is_fixed else PlayerName.parse(player).kind
    return BotFacts(
        player_type=source.name,
        program=_program(kind, learns=source.learning is not None),
        file=digest(player),
        summary=source.summary if summary else "",
        talks=source.talks,
        waits=source.waits,
        states=[[state.cooperate, list(state.next)] for state in states],
    )


def quick_facts(setup: Setup) -> dict[str, BotFacts]:
    """Check a config's players as the lab does, and give enough facts to word the instructions.

    Nothing is trained for the game, and no server is asked.
    """
    return checked_facts(setup, lambda name, rules, _: _quick_facts_of(name, rules))


def checked_facts(
    setup: Setup, find: Callable[[str, Rules, bool], BotFacts]
) -> dict[str, BotFacts]:
    """The facts of each player name, once the design's steps have accepted them.

    `find` gives them for a name, the rules of a part and role, and whether the name is new.
    """
    facts: dict[str, BotFacts] = {}
    for part in setup.parts():
        seconds = max(_LEAST_TRIAL_SECONDS, part.design.bot_deadline_seconds / 4)
        for name, rules in [(n, rules) for n in part.players for rules in part.rules_by_role(n)]:
            try:
                found = within(seconds, name, partial(find, name, rules, name not in facts))
            except TimedOut as error:
                raise PdlabError(
                    f"{name} hangs in its trial round. {error} If it is only slow, raise "
                    "bot_deadline_seconds, of which the trial gets a quarter."
                ) from None
            except PdlabError as error:
                if not rules.role:
                    raise
                who = f"{name.partition('?')[0]} can get any role, and fails as player"
                raise PdlabError(f"{who} {rules.role + 1}. {error}") from None
            facts.setdefault(name, found)
    for part in setup.parts(facts):
        part.check()
    return facts


def _quick_facts_of(player: str, rules: Rules) -> BotFacts:
    if preview := kind_of(player).preview:
        check_game(PlayerName.parse(player), rules)
    source = preview(PlayerName.parse(player), rules) if preview else prepare(player, rules)
    return facts_of(player, source, summary=False)


def within(seconds: float, player: str, function: Callable[[], Value]) -> Value:
    """What `function` gives or raises. If it runs a user's code, that has so many `seconds`."""
    if not kind_of(player).users_code:
        return function()
    try:
        return call_within(seconds, function)
    except Failed as failure:
        raise failure.__cause__ or failure from None


def digest(player: str) -> str:
    """The hash of the files that a player name points to; empty if there are none.

    A lab session stores it, and after a restart refuses a player whose file has changed.
    """
    files = [file for file in kind_of(player).files(PlayerName.parse(player)) if file.is_file()]
    return "+".join(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)


def transcript_rows(player: str, notes: str) -> list[dict[str, str]]:
    """The notes that a player stored with a move or a message, as rows of the transcripts."""
    return kind_of(player).transcript(notes)


def is_priced(player: str) -> bool:
    """Whether asking a player may cost money."""
    return kind_of(player).priced


def _program(kind: str, learns: bool) -> str:
    """The key of the text that describes a kind of player to subjects.

    If there is no such text, they are told only that it is a computer program.
    """
    return f"program_{kind}_learning" if learns else f"program_{kind}"
