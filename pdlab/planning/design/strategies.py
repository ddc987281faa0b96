"""Strategies of any game, and those who follow them in many matches at once.

A choice is drawn from cumulative chances: for each action but the last, the chance of that action
or of an earlier one. In the dilemma this is just the chance of C.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from analysis.sfem.models.any_game import GameModel
from pd_game.automata.automaton import Automaton, from_strategy
from pd_game.automata.named import automaton_named
from pd_game.dilemma.strategies import Strategy
from pd_game.games.theory import cooperative_action
from pd_game.rules.stage import StageGame
from pdlab.planning.design.meetings import Movers, Outcomes


@dataclass(frozen=True)
class GameStrategy:
    """A strategy of another game than the dilemma: an automaton for each role that differs."""

    name: str
    by_role: tuple[Automaton, ...] = field(compare=False)

    @classmethod
    def of(cls, by_role: Sequence[Automaton]) -> Self:
        names = [one.name for one in by_role]
        return cls(" / ".join(names) if len(set(names)) > 1 else names[0], tuple(by_role))

    @classmethod
    def named(cls, name: str, stage: StageGame) -> Self:
        return cls.of([automaton_named(name, stage, role) for role in roles_of(stage)])

    @classmethod
    def always(cls, profile: Sequence[str], stage: StageGame) -> Self:
        """Plays its role's part of a profile in every round."""
        return cls.of([automaton_named(f"always:{profile[n]}", stage, n) for n in roles_of(stage)])


AnyStrategy = Strategy | GameStrategy


def roles_of(stage: StageGame) -> range:
    """The roles that differ. Where all are alike, the first stands for them."""
    return range(stage.players if stage.has_roles else 1)


def most_actions(stage: StageGame) -> int:
    return max(map(len, stage.actions))


def counted_action(stage: StageGame, role: int) -> int:
    """The id of the action that counts as cooperation, or else of the first."""
    return stage.ids[role].get(cooperative_action(stage) or "", 0)


def cooperativeness(one: AnyStrategy | Automaton) -> tuple[float, float, str]:
    """A key that sorts strategies by their chance of cooperating: at first, and over all states."""
    if isinstance(one, Strategy):
        chances = [float(state.cooperate) for state in one.states]
    else:
        own = one.by_role[0] if isinstance(one, GameStrategy) else one
        chances = own.chances[:, :, counted_action(own.stage, own.role)].mean(axis=1).tolist()
    return chances[0], sum(chances) / len(chances), one.name


class Following:
    """The players who follow some `strategies` with a `tremble`, one supergame at a time."""

    def __init__(
        self, strategies: Sequence[AnyStrategy], stage: StageGame, tremble: float = 0.0
    ) -> None:
        self._roles = [
            _OfRole([_automaton(one, stage, role) for one in strategies], tremble)
            for role in roles_of(stage)
        ]

    def begin(self, kinds: np.ndarray) -> None:
        """Start a supergame. `kinds` (matches, players) says which strategy each place follows."""
        for role in self._roles:
            role.begin(kinds)

    def chances(self, movers: Movers) -> np.ndarray:
        """(matches, movers, actions - 1) The cumulative chances of those who move now."""
        chances = [role.chances(movers) for role in self._roles[movers.roles]]
        return chances[0] if len(chances) == 1 else np.hstack(chances)

    def observe(self, outcomes: Outcomes) -> None:
        for role in self._roles:
            role.observe(outcomes)


def _automaton(one: AnyStrategy, stage: StageGame, role: int) -> Automaton:
    return from_strategy(one, stage) if isinstance(one, Strategy) else one.by_role[role]


class _OfRole:
    """The states of all places of one role."""

    def __init__(self, automata: Sequence[Automaton], tremble: float) -> None:
        stage, role = automata[0].stage, automata[0].role
        model = GameModel(tuple(automata))
        self._automata = model.automata
        self._columns = slice(role, role + 1) if stage.has_roles else slice(None)
        chances = self._automata.with_trembles(np.full(len(model.parameters), tremble))
        missing = (0, 0), (0, 0), (0, most_actions(stage) - model.actions)
        self._chances = np.pad(chances.cumsum(axis=2)[..., :-1], missing, constant_values=1)
        self._summaries = {one.reads: one.summary for one in automata}
        self._reads = np.array([list(self._summaries).index(one.reads) for one in automata])
        self._states = self._reading = np.empty((0, 0), int)

    def begin(self, kinds: np.ndarray) -> None:
        own = kinds[:, self._columns]
        self._states, self._reading = self._automata.first[own], self._reads[own]

    def chances(self, movers: Movers) -> np.ndarray:
        self._states = self._states[: movers.matches]
        if self._chances.shape[1] == 1:
            return self._chances[:, 0].take(self._states, axis=0)
        return self._chances[self._states, self._automata.cues(movers.earlier)[:, None]]

    def observe(self, outcomes: Outcomes) -> None:
        own, others = outcomes.actions[:, self._columns], outcomes.seen[:, self._columns]
        values = [summary.of(own, others) for summary in self._summaries.values()]
        read = values[0] if len(values) == 1 else np.choose(self._reading[: len(own)], values)
        following = self._automata.next
        self._states = following.take(following.shape[1] * self._states + read)
