"""From histories to counts, which are all that the likelihood needs."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
from itertools import pairwise

import numpy as np

from analysis.sfem.model import Automata

_CELLS = 2_000_000
"""Rows times strategies walked at once, which bounds the memory."""


@dataclass(frozen=True)
class Histories:
    """Whole supergames, a row per round, in the order of play."""

    opens: np.ndarray
    """Whether the round is the first of its supergame."""
    outcome: np.ndarray
    """0 to 3 for CC, CD, DC and DD: the own action as carried out, and the partner's as seen."""
    defects: np.ndarray
    """Whether the choice to be scored is D."""
    subject: np.ndarray
    """Whose choice it is, counted from 0; -1 if it isn't scored."""

    def __getitem__(self, rows: slice | np.ndarray) -> "Histories":
        return Histories(*(getattr(self, column.name)[rows] for column in fields(self)))

    def chunks(self, strategies: int) -> Iterator["Histories"]:
        """The histories in pieces of whole supergames, each small enough to walk at once."""
        starts = np.flatnonzero(self.opens)
        _, firsts = np.unique(starts // (_CELLS // strategies), return_index=True)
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
class Counts:
    """What each subject did under each parameter of each strategy."""

    events: np.ndarray
    """(subjects, strategies, slots, 2) How often the parameter's event (an error, or C in a
    mixed state) came about, and how often it didn't."""
    known: np.ndarray | None = None
    """(subjects, strategies) The log-likelihood of the choices in states with a given chance."""

    def __getitem__(self, subjects: slice | np.ndarray) -> "Counts":
        return Counts(self.events[subjects], None if self.known is None else self.known[subjects])

    def __len__(self) -> int:
        return len(self.events)


def walk(automata: Automata, histories: Histories) -> np.ndarray:
    """(rows, strategies) The state in which each strategy meets each round."""
    states = np.empty((len(histories.opens), len(automata.first)), np.intp)
    current = np.broadcast_to(automata.first, states.shape)
    for rows in histories.rounds():
        current = current[: len(rows)]
        states[rows] = current
        # This is automata.next[current, outcome], which `take` finds faster.
        current = automata.next.take(4 * current + histories.outcome[rows, None])
    return states


def count(automata: Automata, histories: Histories, subjects: int) -> Counts:
    """Walk every strategy through the histories, and count each subject's scored choices."""
    strategies, slots = automata.slots.shape
    cell, log_chance = _scores(automata)
    events = np.zeros((subjects, strategies, slots, 2), np.int32)
    known = np.zeros((subjects, strategies)) if log_chance.any() else None
    for chunk in histories.chunks(strategies):
        scored = chunk.subject >= 0
        # For each choice and strategy, the place of its state and action in the (states, 2) arrays.
        choice = 2 * walk(automata, chunk)[scored] + chunk.defects[scored, None]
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


def _scores(automata: Automata) -> tuple[np.ndarray, np.ndarray]:
    """Two arrays (states, 2), which say what a C and what a D in each state add to the counts.

    The first has the choice's place in a flat array (strategies, slots + 1, 2). The extra slot
    takes the states whose chance of C is given, and for those the second has the choice's log
    chance. It is 0 for the others.
    """
    strategies, slots = automata.slots.shape
    given = automata.parameter < 0
    owner = np.repeat(np.arange(strategies), np.diff(automata.first, append=len(given)))
    slot = owner * (slots + 1) + np.where(given, slots, automata.slot)
    event_is_d = automata.cooperate == 1
    # Each slot has two cells: its event (an error, or C in a mixed state), and the opposite.
    cell = 2 * slot[:, None] + np.stack([event_is_d, ~event_is_d], axis=1)
    chances = np.stack([automata.cooperate, 1 - automata.cooperate], axis=1)
    return cell, np.log(np.where(given[:, None], chances, 1))
