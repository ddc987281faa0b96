"""The kinds of player. Each is one record, which is all that the rest of pdlab knows of it."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.dilemma.game import as_dilemma
from pd_game.player import Rules

Rows = list[dict[str, Any]]


@dataclass(frozen=True)
class Kind:
    """A kind of player: the word before the colon in a name such as ``actr:modeler``.

    Args:
        prepare: Checks a name, and gives the maker of its players.
        listed: The names that `pdlab players` shows, each with what it does.
        list_all: Gives further names, which are too many or too slow to show unasked.
        files: The files that a name may stand for. The lab notices if one of them changes.
        preview: Like `prepare`, for a kind that would train or ask a server there. It does neither,
            and its source only has to say what the players are like.
        trace: Turns a move's notes into rows of the trace.
        transcript: Turns them into rows of the lab's transcripts, which otherwise keep their text.
        priced: Whether asking a player may cost money.
        any_game: Whether it can play other games than the prisoner's dilemma.
        fixed_rule: Whether it follows a rule that never changes, as subjects are then told.
        users_code: Whether it runs a user's Python, which the lab interrupts if it hangs.
    """

    prepare: Callable[[PlayerName, Rules], PlayerSource]
    listed: Mapping[str, str]
    list_all: Callable[[], dict[str, str]] | None = None
    files: Callable[[PlayerName], list[Path]] = lambda name: []
    preview: Callable[[PlayerName, Rules], PlayerSource] | None = None
    trace: Callable[[str], Rows] = lambda notes: [{"notes": notes}]
    transcript: Callable[[str], Rows] = lambda notes: [{"role": "notes", "text": notes}]
    priced: bool = False
    any_game: bool = False
    fixed_rule: bool = False
    users_code: bool = False


def _later(function: str) -> Callable[..., Any]:
    """The function ``module:name``, whose module is imported when it is first called."""
    return lambda *arguments: resolve_name(function)(*arguments)


def _named_file(name: PlayerName) -> list[Path]:
    return [name.path]


KINDS = {
    "strategy": Kind(
        _later("bots.fixed:prepare"),
        {
            **{name: found.description for name, found in STRATEGIES.items()},
            "strategy:FILE?name=NAME": "A strategy of your own, from a JSON file.",
        },
        files=_named_file,
        any_game=True,
        fixed_rule=True,
    ),
    "random": Kind(
        _later("bots.any_game:automaton_source"),
        {"random": "Plays each action with the same chance."},
        any_game=True,
        fixed_rule=True,
    ),
    "always": Kind(
        _later("bots.any_game:automaton_source"),
        {"always:ACTION": "Plays one action in every round."},
        any_game=True,
        fixed_rule=True,
    ),
    "best-reply": Kind(
        _later("bots.any_game:best_reply_source"),
        {"best-reply": "Plays what would have paid the most against the others' last actions."},
        any_game=True,
        fixed_rule=True,
    ),
    "repeat": Kind(
        _later("bots.any_game:automaton_source"),
        {"Repeat": "Begins at random, and then repeats its own last action."},
        any_game=True,
        fixed_rule=True,
    ),
    "proportional": Kind(
        _later("bots.any_game:automaton_source"),
        {"Proportional": "Cooperates at first, and then with the share of the others who did."},
        any_game=True,
        fixed_rule=True,
    ),
    "switch": Kind(
        _later("bots.switching:prepare"),
        {"switch:FIRST+SECOND?round=N": "Follows one strategy, and from round N on another."},
    ),
    "q": Kind(
        _later("bots.qlearning.player:prepare"),
        {
            "q": "A Q-learner's policy, trained for the game at hand.",
            "q:FILE": "A Q-learner's policy that you trained before, from its file or by its name.",
            "q?learn=true": "A Q-learner that goes on learning during play.",
        },
        files=_named_file,
        preview=_later("bots.qlearning.preview:preview"),
        any_game=True,
    ),
    "actr": Kind(
        _later("bots.actr.player:prepare"),
        {
            "actr:self-payoff": "Recalls an outcome of each own move, and plays the one that paid "
            "more.",
            "actr:opponent-perspective": "Recalls which move pays the partner more, and plays the "
            "same.",
            "actr:modeler": "Recalls what the partner did after the last outcome, and plays the "
            "same.",
            "actr:look-ahead": "A modeler that predicts the answer to each move, and plans two "
            "rounds.",
            "actr:multi-perspective": "Plans two rounds against the strategy that fits the partner "
            "best.",
        },
        trace=_later("bots.actr.trace:rows_from_notes"),
    ),
    "person": Kind(
        _later("bots.people:prepare"),
        {
            "person:MODEL": "Plays as a model of people does, such as person:best or "
            "person:irl-sg.",
            "person:FILE": "Plays as a model that you fitted to your own subjects, with pdlab "
            "predict.",
        },
        files=_later("bots.people:files"),
    ),
    "llm": Kind(
        _later("bots.llm.player:prepare"),
        {"llm:MODEL": "A language model, on OpenAI or a server with the same interface."},
        preview=_later("bots.llm.player:preview"),
        trace=_later("bots.llm.transcript:rows_from_notes"),
        transcript=_later("bots.llm.transcript:rows_from_notes"),
        priced=True,
        any_game=True,
    ),
    "axelrod": Kind(
        _later("bots.axelrod_library:prepare"),
        {
            "axelrod:NAME": "A strategy of the Axelrod library. List them with: pdlab players "
            "axelrod"
        },
        list_all=_later("bots.axelrod_library:descriptions"),
    ),
    "python": Kind(
        _later("bots.user_code:prepare"),
        {"python:FILE.py?class=NAME": "A player of your own, in a few lines of Python."},
        files=_named_file,
        any_game=True,
        users_code=True,
    ),
}


def check_game(name: PlayerName, rules: Rules) -> None:
    """Refuse a player of a kind that can't play this game."""
    if not kind_of(name.text).any_game:
        as_dilemma(rules.game, name.head)


def kind_of(player: str) -> Kind:
    """The kind of a player's name or `player_type`. A bare name, such as TFT, is a strategy's."""
    return KINDS.get(re.split("[:?]", player)[0].strip().lower(), KINDS["strategy"])
