"""From histories to counts, which are all that the likelihood needs."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np

_CELLS = 2_000_000
"""Rows times strategies walked at once, which bounds the memory."""


@dataclass(frozen=True)
class Histories:
    """Whole supergames, a row per round, in the order of play."""

    opens: np.ndarray
    """Whether the round is the first of its supergame."""
    outcome: np.ndarray
    """0 to 3 for CC, CD, DC and DD: the own action as carried out, and the partner's as seen."""
    choice: np.ndarray
    """The choice to be scored: in the dilemma, whether it is D."""
    subject: np.ndarray
    """Whose choice it is, counted from 0; -1 if it isn't scored."""

    def __getitem__(self, rows: slice | np.ndarray) -> Self:
        return type(self)(*(getattr(self, column.name)[rows] for column in fields(self)))

    def chunks(self, strategies: int) -> Iterator[Self]:
        """The histories in pieces of whole supergames, each small enough to walk at once."""
        starts = np.flatnonzero(self.opens)
        _, firsts = np.unique(starts // max(_CELLS // strategies, 1), return_index=True)
        for start, stop in pairwise([*starts[firsts], len(self.opens)]):
            yield self[start:stop]

    def rounds(self) -> Iterator[np.ndarray]:
        """The rows of all first rounds, then of all second rounds, and so on.

        The longest supergames come first in each. So those that still run are always the first
        few, and a caller drops the others from its own arrays by cutting them to the same length.
        """
        starts = np.flatnonzero(self.opens)
        lengths = np.diff(starts, append=len(self.opens))
        starts = starts[np.argsort(-lengths, kind="stable")]
        ended = np.cumsum(np.bincount(lengths))[:-1]  # The supergames over after 0, 1, ... rounds.
        for played, running in enumerate(len(starts) - ended):
            yield starts[:running] + played


@dataclass(frozen=True)
class Automata:
    """All strategies as arrays. Their states are numbered on from one strategy to the next."""

    first: np.ndarray
    """(strategies,) The state that opens a supergame."""
    next: np.ndarray
    """(states, 4) The state after CC, CD, DC and DD."""
    cooperate: np.ndarray
    """(states,) The given chance of C, before any tremble; NaN where it is estimated."""
    parameter: np.ndarray
    """(states,) The state's parameter; -1 for a mixed state with a given chance."""
    slot: np.ndarray
    """(states,) The place of that parameter among those of the state's strategy."""
    slots: np.ndarray
    """(strategies, slots) The parameter in each place; -1 where a strategy has fewer."""

    def chance_of_c(self, chances: np.ndarray) -> np.ndarray:
        """(states,) The chance of C, trembles included, given each parameter's value."""
        own = np.append(chances, 0)[self.parameter]  # The parameter -1 picks the appended 0.
        with_tremble = np.abs(self.cooperate - own)  # 1 − ε in a state of C, and ε in one of D.
        return np.where(np.isnan(self.cooperate), own, with_tremble)

    @property
    def owner(self) -> np.ndarray:
        """(states,) The strategy that each state belongs to."""
        return np.repeat(np.arange(len(self.first)), np.diff(self.first, append=len(self.next)))

    def readings(self, histories: Histories) -> np.ndarray:
        """(rows, strategies or 1) The column of `next` that each round gives each strategy."""
        return histories.outcome[:, None]

    @cached_property
    def scores(self) -> tuple[np.ndarray, np.ndarray]:
        """Two arrays (states, choices), which say what each choice in a state adds to the counts.

        The first has the choice's place in a flat array (strategies, slots + 1, 2). The extra slot
        takes the choices that no parameter governs. The second has the logarithm of that part of
        the choice's chance which is given.
        """
        slots, given = self.slots.shape[1], self.parameter < 0
        slot = self.owner * (slots + 1) + np.where(given, slots, self.slot)
        event_is_d = self.cooperate == 1
        # Each slot has two cells: its event (an error, or C in a mixed state), and the opposite.
        cell = 2 * slot[:, None] + np.stack([event_is_d, ~event_is_d], axis=1)
        chances = np.stack([self.cooperate, 1 - self.cooperate], axis=1)
        return cell, np.log(np.where(given[:, None], chances, 1))


@dataclass(frozen=True)
class Counts:
    """What each subject did under each parameter of each strategy."""

    events: np.ndarray
    """(subjects, strategies, slots, 2) How often the parameter's event (an error, or C in a
    mixed state) came about, and how often it didn't."""
    known: np.ndarray | None = None
    """(subjects, strategies) The log-likelihood that no parameter governs."""

    def __getitem__(self, subjects: slice | np.ndarray) -> "Counts":
        return Counts(self.events[subjects], None if self.known is None else self.known[subjects])

    def __len__(self) -> int:
        return len(self.events)


def walk(automata: Automata, histories: Histories) -> np.ndarray:
    """(rows, strategies) The state in which each strategy meets each round."""
    states = np.empty((len(histories.opens), len(automata.first)), np.intp)
    current = np.broadcast_to(automata.first, states.shape)
    readings, width = automata.readings(histories), automata.next.shape[1]
    for rows in histories.rounds():
        current = current[: len(rows)]
        states[rows] = current
        # This is automata.next[current, reading], which `take` finds faster.
        current = automata.next.take(width * current + readings[rows])
    return states


def count(automata: Automata, histories: Histories, subjects: int) -> Counts:
    """Walk every strategy through the histories, and count each subject's scored choices."""
    strategies, slots = automata.slots.shape
    cell, log_chance = automata.scores
    events = np.zeros((subjects, strategies, slots, 2), np.int32)
    known = np.zeros((subjects, strategies)) if log_chance.any() else None
    for chunk in histories.chunks(strategies):
        scored = chunk.subject >= 0
        # For each choice and strategy, its place in the arrays (states, choices).
        choice = cell.shape[1] * walk(automata, chunk)[scored] + chunk.choice[scored, None]
        who, row = np.unique(chunk.subject[scored], return_inverse=True)
        # Each is counted at its `place` in a flat array of this shape.
        shape = (len(who), strategies, slots + 1, 2)
        place = cell.take(choice) + row[:, None] * np.prod(shape[1:])
        counted = np.bincount(place.ravel(), minlength=np.prod(shape)).reshape(shape)
        events[who] += counted[:, :, :slots]
        if known is not None:
            sums = np.bincount(place.ravel(), log_chance.take(choice).ravel(), np.prod(shape))
            known[who] += sums.reshape(shape).sum(axis=(2, 3))
    return Counts(events, known)
