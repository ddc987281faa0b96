"""The Axelrod library's strategies as players: ``axelrod:NAME?parameter=value``."""

import importlib
import inspect
import math
import re
import sys
import textwrap
from collections.abc import Mapping
from functools import cache
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from bots.names import PlayerName
from bots.source import PlayerSource
from bots.user_code import as_arguments
from pd_game.dilemma.game import Action, as_dilemma
from pd_game.errors import PdlabError, missing_extra, pick, unknown
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.seeds import derive_seed

_CHEATS = ("inspects_source", "manipulates_source", "manipulates_state")


@cache
def library() -> ModuleType:
    """The `axelrod` package, which takes seconds to import.

    It imports dask.dataframe for its own tournament results, which we don't use. oTree's pins hold
    Dask at a version where that import fails, so an empty module stands in for it meanwhile.
    """
    if find_spec("axelrod") is None:
        raise missing_extra("An axelrod: player", "axelrod")
    try:
        importlib.import_module("dask.dataframe")
    except ImportError:
        sys.modules["dask.dataframe"] = ModuleType("dask.dataframe")
        try:
            return importlib.import_module("axelrod")
        finally:
            sys.modules.pop("dask.dataframe", None)
    return importlib.import_module("axelrod")


class AxelrodPlayer(Player):
    """Drives a strategy one move at a time. As in the library, it starts each supergame afresh."""

    def __init__(self, name: str, arguments: Mapping[str, Any], seed: int) -> None:
        super().__init__(seed)
        self._name, self._arguments = name, arguments
        self._supergames = 0

    def begin(self, rules: Rules) -> None:
        axelrod = library()
        self._supergames += 1
        self._strategy = _strategies()[self._name](**self._arguments)
        self._strategy.set_match_attributes(
            math.inf, axelrod.Game(*as_dilemma(rules.game, "Axelrod").payoffs), rules.noise
        )
        self._strategy.set_seed(derive_seed(self.seed, self._supergames) % 2**32)
        self._partner = axelrod.Player()  # Holds the partner's history and nothing else.
        self._actions = {"C": axelrod.Action.C, "D": axelrod.Action.D}
        self._asked = False

    def choose(self) -> Action:
        self._asked = True
        try:
            return "C" if self._strategy.strategy(self._partner) == self._actions["C"] else "D"
        except Exception as error:
            raise PlayerFailure(f"axelrod:{self._name} raised {error!r:.200}.") from error

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        if not self._asked:  # A stand-in moved, but strategies keep count when they are asked.
            self.choose()
        self._asked = False
        own, theirs = self._actions[action], self._actions[partner_action]
        self._strategy.update_history(own, theirs)
        self._partner.update_history(theirs, own)


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    found = _find(name.argument)
    kind = _strategies()[found]
    if _cheats(kind):
        raise PdlabError(f"axelrod:{found} can't play: it reaches outside its own game.")
    arguments = {
        pick(f"parameter of axelrod:{found}", key, kind.init_params()): value
        for key, value in as_arguments(name.options).items()
    }
    text = name.spelled(found)
    try:
        trial = AxelrodPlayer(found, arguments, 0)
        trial.begin(rules)
        trial.choose()
    except Exception as error:
        payoffs = ",".join(f"{payoff:g}" for payoff in as_dilemma(rules.game, "Axelrod").payoffs)
        raise PdlabError(
            f"{text} can't play with {'these parameters and ' if arguments else ''}the payoffs "
            f"R,S,T,P = {payoffs}. The library raised {error.__cause__ or error!r:.200}."
        ) from None
    return PlayerSource(text, lambda seat: AxelrodPlayer(found, arguments, seat.seed))


def descriptions() -> dict[str, str]:
    """Each strategy that can play, with the first sentence of the library's description."""
    texts = {
        name: inspect.getdoc(kind) for name, kind in _strategies().items() if not _cheats(kind)
    }
    return {
        f"axelrod:{name}": textwrap.shorten(re.split(r"(?<=\.)\s|\n\n", text or name)[0], 120)
        for name, text in texts.items()
    }


@cache
def _strategies() -> dict[str, Any]:
    return {kind.__name__: kind for kind in library().all_strategies}


def _cheats(kind: Any) -> bool:
    return any(kind.classifier.get(cheat) for cheat in _CHEATS)


def _find(given: str) -> str:
    """The class that `given` names, as in ``TitForTat`` or ``Tit For Tat``, in any letter case."""

    def plain(text: str) -> str:
        return re.sub(r"[\s_-]", "", text).lower()

    names = {plain(kind.name): name for name, kind in _strategies().items()}
    names |= {plain(name): name for name in _strategies()}
    if plain(given) not in names:
        raise unknown("Axelrod strategy", given, _strategies())
    return names[plain(given)]
