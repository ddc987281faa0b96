"""A name gives a player."""

from typing import TYPE_CHECKING, TypeAlias

from bots.any_game import automaton_source
from bots.fixed import strategy_source
from bots.kinds import KINDS, check_game
from bots.names import PlayerName
from bots.source import PlayerSource
from bots.user_code import class_source
from pd_game.automata.automaton import BUILT_IN
from pd_game.automata.named import RULES_OF_THUMB, is_of_c_and_d
from pd_game.dilemma.catalogue import ALIASES, strategy
from pd_game.dilemma.game import Game, as_dilemma
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, pick, unknown
from pd_game.player import Player, Rules

if TYPE_CHECKING:
    from bots.qlearning.any_game.policy import GamePolicy
    from bots.qlearning.policy import Policy

PlayerLike: TypeAlias = "str | Strategy | Policy | GamePolicy | type[Player] | PlayerSource"

_DESCRIPTIONS = {name: text for kind in KINDS.values() for name, text in kind.listed.items()}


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
        as_dilemma(rules.game, player.name)
        return strategy_source(player)
    if isinstance(player, type) and issubclass(player, Player):
        return class_source(player, rules)
    if not isinstance(player, str):
        from bots.qlearning.any_game.policy import GamePolicy
        from bots.qlearning.player import policy_source
        from bots.qlearning.policy import Policy

        if isinstance(player, Policy | GamePolicy):
            return policy_source(player, rules)
        raise PdlabError(
            f"A player is a name, a Strategy, a Policy or a subclass of Player, not "
            f"{player!r:.60}. Each game makes its own players, so give the class itself."
        )
    name = PlayerName.parse(player)
    if name.kind in KINDS:
        check_game(name, rules)
        return KINDS[name.kind].prepare(name, rules)
    if name.kind in map(str.lower, RULES_OF_THUMB):
        return automaton_source(name, rules)
    try:
        found = strategy(name.text.partition("?")[0])
    except PdlabError:
        raise _unknown_player(name) from None
    if name.options:
        raise PdlabError(f"The strategy {found.name} has no options.")
    if not isinstance(rules.game, Game):
        if found.name in BUILT_IN or is_of_c_and_d(rules.stage):
            return automaton_source(PlayerName.parse(found.name), rules)
        as_dilemma(rules.game, name.head)
    return strategy_source(found)


def players(kind: str | None = None) -> dict[str, str]:
    """List the players that can be named.

    Args:
        kind: Only those of one kind, such as "strategy" or "actr". The Axelrod library is slow to
            load, so its strategies are named only for the kind "axelrod".

    Returns:
        What each player does, by its name.
    """
    if kind is None:
        return dict(_DESCRIPTIONS)
    found = KINDS[pick("kind of player", kind.rstrip(": "), KINDS)]
    return found.list_all() if found.list_all else dict(found.listed)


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
