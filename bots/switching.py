"""The player ``switch:FIRST+SECOND?round=N``, who changes strategy without notice."""

from pydantic import BaseModel, Field

from bots.fixed import StrategyPlayer, strategy_source
from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import Action
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError
from pd_game.player import Player, Rules
from pd_game.seeds import derive_seed


class _Moment(BaseModel, extra="forbid", frozen=True):
    """The options in the player's name, which say when the switch comes.

    With `round` alone, it comes in each supergame. With `supergame`, it comes once.
    """

    round: int = Field(default=1, ge=1)
    supergame: int | None = Field(default=None, ge=1)

    def has_come(self, supergame: int, number: int) -> bool:
        if self.supergame is None:
            return number >= self.round
        return (supergame, number) >= (self.supergame, self.round)


class _Switcher(Player):
    """Follows `first` until the switch. Then `second` starts as it would start a supergame."""

    def __init__(self, first: Strategy, second: Strategy, moment: _Moment, seed: int) -> None:
        super().__init__(seed)
        self._before = StrategyPlayer(first, seed)
        self._after = StrategyPlayer(second, derive_seed(seed, "second"))
        self._moment = moment
        self._supergame = 0

    def begin(self, rules: Rules) -> None:
        self._supergame += 1
        self._round = 1
        self._before.begin(rules)
        self._after.begin(rules)

    def choose(self) -> str:
        return self._in_force().choose()

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._in_force().observe(intended, action, partner_action)
        self._round += 1

    def _in_force(self) -> Player:
        return self._after if self._moment.has_come(self._supergame, self._round) else self._before


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    """Check the name's argument and options, and give the maker of its players."""
    names = name.argument.split("+")
    moment = name.read_options(_Moment)
    if len(names) != 2 or not name.options:
        raise PdlabError(
            "Name two strategies and when the second takes over, as in switch:TFT+AllD?round=51 "
            "or switch:AllD+TFT?supergame=10."
        )
    first, second = (strategy(one) for one in names)
    for one in (first, second):
        strategy_source(one)  # Refuses a strategy whose chances are left to be estimated.
    return PlayerSource(
        name.spelled(f"{first.name}+{second.name}"),
        lambda seat: _Switcher(first, second, moment, seat.seed),
    )
