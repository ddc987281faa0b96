"""The kinds of stage game, and how one is read back from its JSON form."""

from collections.abc import Mapping
from typing import Any

from pd_game.dilemma.game import Dilemma, Game
from pd_game.errors import PdlabError
from pd_game.games.formulas import Bertrand, GroupDilemma, Logit, PublicGoods
from pd_game.games.tables import Table
from pd_game.rules.stage import Repeated, RepeatedGame, StageGame

KINDS: dict[str, type[StageGame]] = {
    each.kind: each for each in (Dilemma, Table, GroupDilemma, PublicGoods, Bertrand, Logit)
}


def read_stored(stored: Mapping[str, Any]) -> StageGame:
    """The game that `StageGame.stored` gave. One that isn't known is never taken for another."""
    fields = {name: _frozen(value) for name, value in stored.items()}
    try:
        return KINDS[fields.pop("kind")](**fields)
    except (KeyError, TypeError):
        raise PdlabError(
            f'The stored game "{str(stored.get("kind"))[:40]}" is unknown to this release of '
            "pdlab. Upgrade to open it."
        ) from None


def repeated(stage: StageGame, delta: float) -> RepeatedGame:
    """The stage game with δ. The dilemma with simultaneous moves is a `Game`, with its theory."""
    if isinstance(stage, Dilemma) and not stage.sequential:
        reward, *others = stage.payoffs
        return Game(reward, delta, *others)
    return Repeated(stage, delta)


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list | tuple) else value
