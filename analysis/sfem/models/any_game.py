"""The model of one role of any stage game: k actions, n players and later movers.

Only the way from histories to counts differs from the dilemma's. A state prescribes one action, or
draws among some. With the tremble ε the subject plays one of the other actions, each with the same
chance. So an error among m other actions has the chance ε/m: it is counted as in the dilemma, and
the 1/m goes into the known part of the likelihood. A state that may play any action has no tremble.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from analysis.sfem.models.counts import Automata, Histories, walk
from analysis.sfem.models.model import Chance, Model
from analysis.stages import action_ids, moves_of
from analysis.units import Roster
from pd_game.automata.automaton import Automaton
from pd_game.errors import PdlabError

MOST_CHANCES = 30_000_000
"""The most states times earlier moves times actions, of all strategies together."""


@dataclass(frozen=True)
class GameHistories(Histories):
    """Histories whose `outcome` is the own action as carried out.

    `choice` is the cue times the number of actions, plus the action to be scored.
    """

    others: np.ndarray
    """(rows, players - 1) The others' actions as seen."""


@dataclass(frozen=True)
class GameAutomata(Automata):
    """Automata whose `next` has a column for each value of the summary that a strategy reads."""

    strategies: tuple[Automaton, ...]
    chances: np.ndarray
    """(states, cues, actions) The chance of each action, before any tremble."""

    def readings(self, histories: Histories) -> np.ndarray:
        assert isinstance(histories, GameHistories)
        return self.summaries(histories.outcome, histories.others)

    def summaries(self, own: np.ndarray, others: np.ndarray) -> np.ndarray:
        """(rows, strategies) The value of each strategy's summary, from the ids of the actions."""
        kinds = {one.reads: one.summary for one in self.strategies}
        values = {name: kind.of(own.astype(np.intp), others) for name, kind in kinds.items()}
        return np.column_stack([values[one.reads] for one in self.strategies])

    def cues(self, others: np.ndarray) -> np.ndarray:
        """(rows,) What this round's earlier moves tell a later mover."""
        one = max(self.strategies, key=lambda one: one.chances.shape[1])
        return one.cue(others[:, : one.role]).astype(np.intp)

    @cached_property
    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        slots, prescribed = self.slots.shape[1], self.chances > 0
        wrong = (~prescribed).sum(axis=2, keepdims=True)
        slot = self.owner[:, None, None] * (slots + 1) + np.where(
            wrong, self.slot[:, None, None], slots
        )
        given = np.where(prescribed, self.chances, 1 / np.maximum(wrong, 1))
        states = len(given)
        return (2 * slot + prescribed).reshape(states, -1), np.log(given).reshape(states, -1)

    def with_trembles(self, trembles: np.ndarray) -> np.ndarray:
        """(states, cues, actions) The chance of each action, given each parameter's value."""
        wrong = (self.chances == 0).sum(axis=2, keepdims=True)
        tremble = np.append(trembles, 0)[self.parameter][:, None, None] * (wrong > 0)
        errors = tremble / np.maximum(wrong, 1)
        return np.where(self.chances > 0, self.chances * (1 - tremble), errors)


@dataclass(frozen=True)
class GameModel(Model):
    """A model whose strategies are automata for one role of one game."""

    strategies: tuple[Automaton, ...]  # type: ignore[assignment]

    def __post_init__(self) -> None:
        if self.history != "played":
            raise PdlabError(
                "A history as prescribed is only for the dilemma with simultaneous moves."
            )

    @property
    def actions(self) -> int:
        return int(self.strategies[0].chances.shape[2])

    @cached_property
    def families(self) -> dict[str, tuple[str, ...]]:
        return {}

    @cached_property
    def automata(self) -> GameAutomata:
        sizes = [len(one.next) for one in self.strategies]
        cues = max(one.chances.shape[1] for one in self.strategies)
        values = max(one.next.shape[1] for one in self.strategies)
        if sum(sizes) * max(cues * self.actions, values) > MOST_CHANCES:
            raise PdlabError("These strategies have too many states for a game of so many actions.")
        first = np.cumsum(sizes) - sizes
        following = [
            np.pad(one.next + start, ((0, 0), (0, values - one.next.shape[1])))
            for one, start in zip(self.strategies, first, strict=True)
        ]
        chances = [
            np.broadcast_to(one.chances, (size, cues, self.actions))
            for one, size in zip(self.strategies, sizes, strict=True)
        ]
        return GameAutomata(
            first,
            np.vstack(following),
            np.full(sum(sizes), np.nan),
            *self._slots(),
            self.strategies,
            np.concatenate(chances),
        )

    def histories(self, roster: Roster, rows: np.ndarray) -> GameHistories:
        """Some whole supergames of a decision table, in which no choice is scored yet."""
        table = roster.table
        stage, role = self.strategies[0].stage, self.strategies[0].role
        moves = moves_of(table, stage, rows)
        others = moves.others.clip(0)  # What is blank, in a last round, leads nowhere.
        choice = self.automata.cues(others) * self.actions + moves.intended
        if "signal" in table and stage.players == 2:
            signal = action_ids(table["signal"].array[rows], stage, np.array(1 - role))
            others = np.where(signal[:, None] < 0, others, signal[:, None])
        opens = table["round"].to_numpy()[rows] == 1
        return GameHistories(opens, moves.own.clip(0), choice, np.full(len(rows), -1), others)

    def _of_states(self, strategy: Automaton) -> list[Chance | None]:  # type: ignore[override]
        can_err = (strategy.chances == 0).any(axis=(1, 2))
        return [self._tremble(strategy.name, n) if can else None for n, can in enumerate(can_err)]

    def with_given(self, chances: object) -> "GameModel":
        return self


def draw_actions(chances: np.ndarray, generator: np.random.Generator) -> np.ndarray:
    """An action's id for each row of `chances` (rows, actions)."""
    limits = chances.cumsum(axis=1)[:, :-1]
    return np.asarray((generator.random((len(chances), 1)) >= limits).sum(axis=1))


def replay(
    automata: GameAutomata,
    real: GameHistories,
    strategy: np.ndarray,
    trembles: np.ndarray,
    generator: np.random.Generator,
) -> GameHistories:
    """The histories with each scored choice drawn anew from its row's `strategy`.

    The others' actions, unscored choices and what noise carried out stay as they were.
    """
    chances = automata.with_trembles(trembles)
    cue, chosen = np.divmod(real.choice, chances.shape[2])
    own, state = real.outcome.copy(), None
    for rows in real.rounds():
        state = automata.first[strategy[rows]] if state is None else state[: len(rows)]
        drawn = draw_actions(chances[state, cue[rows]], generator)
        drawn = np.where(real.subject[rows] >= 0, drawn, chosen[rows])
        own[rows] = np.where(own[rows] == chosen[rows], drawn, own[rows])
        chosen[rows] = drawn
        seen = automata.summaries(own[rows], real.others[rows])
        state = automata.next[state, seen[np.arange(len(rows)), strategy[rows]]]
    return replace(real, outcome=own, choice=cue * chances.shape[2] + chosen)


def excess_by_outcome(
    automata: GameAutomata, histories: GameHistories, belief: np.ndarray, trembles: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """How often each action was chosen beyond its prediction, and the variance of that.

    The cells are the first rounds, and those after each action of the first of the others.
    """
    chances = automata.with_trembles(trembles)
    actions = chances.shape[2]
    excess, variance = np.zeros((2, int(histories.others.max()) + 2, actions))
    for chunk in histories.chunks(belief.shape[1] * actions):
        scored = chunk.subject >= 0
        cue, chosen = np.divmod(chunk.choice[scored], actions)
        weight = belief[chunk.subject[scored], :, None]
        chance = chances[walk(automata, chunk)[scored], cue[:, None]]
        cell = np.where(chunk.opens, -1, np.roll(chunk.others[:, 0], 1))[scored]
        np.add.at(excess, cell, np.eye(actions)[chosen] - (weight * chance).sum(axis=1))
        np.add.at(variance, cell, (weight * chance * (1 - chance)).sum(axis=1))
    return excess, variance
