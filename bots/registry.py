"""A name gives a player."""

import importlib

from bots.fixed import strategy_source
from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.catalogue import ALIASES, STRATEGIES, strategy
from pd_game.errors import PdlabError, unknown
from pd_game.player import Rules
from pd_game.strategies import Strategy

PlayerLike = str | Strategy | PlayerSource

# Each module has prepare(name: PlayerName, rules: Rules) -> PlayerSource, and is imported on use.
_KINDS = {
    "strategy": "bots.fixed",
    "q": "bots.qlearning.player",
    "actr": "bots.actr.player",
    "llm": "bots.llm.player",
    "axelrod": "bots.axelrod_library",
}


def prepare(player: PlayerLike, rules: Rules) -> PlayerSource:
    """Check a player's name, files and server now, so that making and playing it later works."""
    if isinstance(player, PlayerSource):
        return player
    if isinstance(player, Strategy):
        return strategy_source(player)
    name = PlayerName.parse(player)
    if name.kind in _KINDS:
        return importlib.import_module(_KINDS[name.kind]).prepare(name, rules)
    try:
        found = strategy(name.text)
    except PdlabError:
        raise unknown("player", name.text, [*STRATEGIES, *ALIASES, *_KINDS]) from None
    return strategy_source(found)
