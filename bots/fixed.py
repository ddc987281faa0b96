"""Players that follow a strategy: a built-in one by name, or ``strategy:FILE?name=NAME``."""

import random
from functools import cached_property, partial

from pydantic import BaseModel

from bots.any_game import source_of
from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.automata.named import automaton_of
from pd_game.dilemma.game import Action, Game
from pd_game.dilemma.strategies import Strategy
from pd_game.dilemma.strategy_file import for_dilemma, read_entries
from pd_game.errors import PdlabError, pick
from pd_game.player import Player, Rules
from pd_game.rules.rounds import Observation


class StrategyPlayer(Player):
    """Follows an automaton on the actions that were carried out."""

    def __init__(self, strategy: Strategy, seed: int = 0) -> None:
        super().__init__(seed)
        self._strategy = strategy
        self._actions = [state.action for state in strategy.states]
        self._state = 0

    @cached_property
    def _random(self) -> random.Random:
        """Made on first use, since seeding takes as long as several rounds."""
        return random.Random(self.seed)

    def begin(self, rules: Rules) -> None:
        self._state = 0

    def choose(self) -> Action:
        if action := self._actions[self._state]:
            return action
        chance = float(self._strategy.states[self._state].cooperate)
        return "C" if self._random.random() < chance else "D"

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._state = self._strategy.step(self._state, action, partner_action)

    def observe_round(self, seen: Observation) -> None:
        self._state = self._strategy.step(self._state, seen.action, seen.others[0])


def strategy_source(strategy: Strategy) -> PlayerSource:
    if strategy.parameters:
        raise PdlabError(
            f"{strategy.name} can't play: its chances {', '.join(strategy.parameters)} are left "
            "to be estimated. Give them as numbers in a strategy file."
        )
    return PlayerSource(
        strategy.name, lambda seat: StrategyPlayer(strategy, seat.seed), strategy=strategy
    )


class _StrategyOptions(BaseModel, extra="forbid"):
    name: str = ""


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    if not name.argument:
        raise PdlabError("Name the file after the colon: strategy:FILE?name=NAME.")
    found = read_entries(name.path)
    wanted = name.read_options(_StrategyOptions).name
    if not wanted and len(found) > 1:
        raise PdlabError(f"Choose from {name.argument} with ?name=NAME: {', '.join(found)}.")
    wanted = pick("strategy", wanted or next(iter(found)), found)
    if isinstance(rules.game, Game):
        return strategy_source(for_dilemma(wanted, found[wanted]))
    return source_of(partial(automaton_of, wanted, found[wanted]), rules)
