"""A name gives a player."""

import importlib
from typing import TYPE_CHECKING, TypeAlias

from bots.fixed import strategy_source
from bots.names import PlayerName
from bots.source import PlayerSource
from bots.user_code import class_source
from pd_game.automata.strategies import Strategy
from pd_game.dilemma.catalogue import ALIASES, STRATEGIES, strategy
from pd_game.errors import PdlabError, pick, unknown
from pd_game.player import Player, Rules

if TYPE_CHECKING:
    from bots.qlearning.policy import Policy

PlayerLike: TypeAlias = "str | Strategy | Policy | type[Player] | PlayerSource"

# Each kind of player, with its module. That has prepare(name: PlayerName, rules: Rules), which
# gives a PlayerSource, and is imported on use. bots/switching.py is a short one to copy. A kind
# that reads a file also belongs in `facts._files`, so that the lab notices if the file changes.
_KINDS = {
    "strategy": "bots.fixed",
    "switch": "bots.switching",
    "q": "bots.qlearning.player",
    "actr": "bots.actr.player",
    "person": "bots.people",
    "llm": "bots.llm.player",
    "axelrod": "bots.axelrod_library",
    "python": "bots.user_code",
}

# What `pdlab players` lists.
_DESCRIPTIONS = {
    **{name: found.description for name, found in STRATEGIES.items()},
    "strategy:FILE?name=NAME": "A strategy of your own, from a JSON file.",
    "switch:FIRST+SECOND?round=N": "Follows one strategy, and from round N on another.",
    "q": "A Q-learner's policy, trained for the game at hand.",
    "q:FILE": "A Q-learner's policy that you trained before, from its file or by its name.",
    "q?learn=true": "A Q-learner that goes on learning during play.",
    "actr:self-payoff": "Recalls an outcome of each own move, and plays the one that paid more.",
    "actr:opponent-perspective": "Recalls which move pays the partner more, and plays the same.",
    "actr:modeler": "Recalls what the partner did after the last outcome, and plays the same.",
    "actr:look-ahead": "A modeler that predicts the answer to each move, and plans two rounds.",
    "actr:multi-perspective": "Plans two rounds against the strategy that fits the partner best.",
    "person:MODEL": "Plays as a model of people does, such as person:best or person:irl-sg.",
    "person:FILE": "Plays as a model that you fitted to your own subjects, with pdlab predict.",
    "llm:MODEL": "A language model, on OpenAI or a server with the same interface.",
    "axelrod:NAME": "A strategy of the Axelrod library. List them with: pdlab players axelrod",
    "python:FILE.py?class=NAME": "A player of your own, in a few lines of Python.",
}


def prepare(player: PlayerLike, rules: Rules) -> PlayerSource:
    """Check a player's name, files and server now, so that making and playing it later works.

    Args:
        player: A player name, a `Strategy`, a `Policy`, a subclass of `Player`, or a source.
        rules: The rules by which it will play.

    Returns:
        A source, whose `create` makes a player for a `Seat`.

    Example:
        >>> from bots import Seat, prepare
        >>> from pdlab import Game, Rules
        >>> rules = Rules(Game())
        >>> player = prepare("TFT", rules).create(Seat(seed=1))
        >>> player.begin(rules)
        >>> player.choose()
        'C'
    """
    if isinstance(player, PlayerSource):
        return player
    if isinstance(player, Strategy):
        return strategy_source(player)
    if isinstance(player, type) and issubclass(player, Player):
        return class_source(player, rules)
    if not isinstance(player, str):
        from bots.qlearning.player import policy_source
        from bots.qlearning.policy import Policy

        if isinstance(player, Policy):
            return policy_source(player, rules)
        raise PdlabError(
            f"A player is a name, a Strategy, a Policy or a subclass of Player, not "
            f"{player!r:.60}. Each game makes its own players, so give the class itself."
        )
    name = PlayerName.parse(player)
    if name.kind in _KINDS:
        return importlib.import_module(_KINDS[name.kind]).prepare(name, rules)
    try:
        found = strategy(name.text.partition("?")[0])
    except PdlabError:
        raise _unknown_player(name) from None
    if name.options:
        raise PdlabError(f"The strategy {found.name} has no options.")
    return strategy_source(found)


def players(kind: str | None = None) -> dict[str, str]:
    """List the players that can be named.

    Args:
        kind: Only those of one kind, such as "strategy" or "actr". The Axelrod library is slow to
            load, so its strategies are named only for the kind "axelrod".

    Returns:
        What each player does, by its name.

    Example:
        >>> "actr:modeler" in players("actr")
        True
    """
    if kind is None:
        return dict(_DESCRIPTIONS)
    kind = pick("kind of player", kind.rstrip(": "), _KINDS)
    if kind == "axelrod":
        from bots.axelrod_library import descriptions

        return descriptions()
    return {name: text for name, text in _DESCRIPTIONS.items() if _kind_of(name) == kind}


def _kind_of(name: str) -> str:
    return "strategy" if name in STRATEGIES else PlayerName.parse(name).kind


def _unknown_player(name: PlayerName) -> PdlabError:
    """The error for a name that is no player's.

    Options are left out of the message, as they may hold something private.
    """
    given = name.text.partition("?")[0]
    if given.lower().endswith(".py"):
        return PdlabError(f'Unknown player "{given}". Did you mean python:{given}?')
    if given.lower().endswith(".json"):
        return PdlabError(f'Unknown player "{given}". Did you mean q:{given} or strategy:{given}?')
    return unknown("player", given, [*_DESCRIPTIONS, *ALIASES])
