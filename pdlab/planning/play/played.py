"""What simulated matching groups did. Arrays have a value for each group, unless they say so."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.statistics.contrasts import UnitRates


@dataclass(frozen=True)
class ChoiceCounts:
    """Arrays (groups, people): each subject's choices, and the plan's measure summed over them."""

    totals: np.ndarray
    choices: np.ndarray

    @property
    def rates(self) -> np.ndarray:
        """Each matching group's mean, such as its share of C."""
        return self.totals.sum(axis=1) / self.choices.sum(axis=1)

    def units(self, kind: str) -> UnitRates:
        """The matching groups, as the report's tests take them."""
        own = np.ma.masked_array(self.totals, self.choices == 0) / np.maximum(self.choices, 1)
        subjects, spread = own.count(axis=1), np.asarray(own.var(axis=1))
        return UnitRates(self.rates, subjects, self.choices.sum(axis=1), kind, spread)

    def __add__(self, other: "ChoiceCounts") -> "ChoiceCounts":
        return ChoiceCounts(self.totals + other.totals, self.choices + other.choices)


@dataclass(frozen=True)
class PlayedPart:
    """One part. Its counts include the moves that a delegate or a plan made for a subject."""

    is_practice: bool
    supergames: np.ndarray
    rounds: np.ndarray
    all_rounds: ChoiceCounts
    first_rounds: ChoiceCounts
    first_rounds_by_supergame: list[float]
    """The measure in each supergame's first round, over all groups that reached it."""
    strategies: np.ndarray | None
    """(subjects,) The place of each one's strategy in the population, if they follow one."""
    rows: pd.DataFrame | None
    """The recorded rounds of all players. Bots have negative numbers."""

    @cached_property
    def decisions(self) -> pd.DataFrame | None:
        """The subjects' rows."""
        if self.rows is None:
            return None
        return self.rows[self.rows["subject"] > 0].reset_index(drop=True)


@dataclass(frozen=True)
class Played:
    """All parts of a treatment. Practice takes time, and counts for nothing else."""

    measure: str
    parts: tuple[PlayedPart, ...]
    minutes: np.ndarray
    points: np.ndarray
    """(groups, people) Each subject's points that are paid, with any prizes and endowment."""
    payment: np.ndarray
    """(groups, people)"""

    @property
    def supergames(self) -> np.ndarray:
        return np.sum([part.supergames for part in self.parts], axis=0)

    @property
    def rounds(self) -> np.ndarray:
        return np.sum([part.rounds for part in self.parts], axis=0)

    @property
    def all_rounds(self) -> np.ndarray:
        """The mean of the measure, such as cooperation."""
        first, *others = (part.all_rounds for part in self.parts if not part.is_practice)
        return sum(others, first).rates

    @property
    def first_rounds(self) -> np.ndarray:
        first, *others = (part.first_rounds for part in self.parts if not part.is_practice)
        return sum(others, first).rates
