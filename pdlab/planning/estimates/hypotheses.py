"""The power of a study's hypotheses, after Holm's correction for all of them.

An experiment draws simulated matching groups, and puts their units' means to the report's own
test. Each hypothesis's first cell is moved, so that its true difference is the stated effect.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analysis.sample import Sample
from analysis.statistics.comparisons import holm
from analysis.statistics.contrasts import UnitRates, contrast
from analysis.statistics.ranks import LEVEL
from analysis.study import Study
from analysis.study.answers import cells, sample_for
from pd_game.seeds import derive_seed
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.estimates import power

MOST_SUBJECTS = 2000
"""In a treatment, for the search for a sample size."""

_Group = tuple[str, int]
"""A treatment's name, and the number of one of its simulated matching groups."""


@dataclass(frozen=True)
class _Cell:
    """A cell's simulated units, and the places among them of each matching group's."""

    units: UnitRates
    places: Mapping[_Group, list[int]]


class Experiments:
    """Experiments of any size, drawn from simulated matching groups.

    A size is the number of matching groups in the treatments that have fewest. The others get as
    many more as in a lab session.

    Args:
        study: The study.
        numbers: The places of the hypotheses that state an effect, and that the simulation can
            answer. The others count in the correction, and are never significant.
        sample: The simulated decision table.
        treatments: Its treatments.
        seed: The seed of the draws.
    """

    def __init__(
        self,
        study: Study,
        numbers: Sequence[int],
        sample: Sample,
        treatments: Sequence[PlannedTreatment],
        seed: int,
    ) -> None:
        self._study, self._treatments, self._seed = study, treatments, seed
        self._cells = {number: _cells_by_group(study, number, sample) for number in numbers}
        self.per_lab_session = min(one.groups for one in treatments)
        everyone = sample.table[["treatment", "matching_group"]].drop_duplicates()
        # Groups are drawn among those that give each cell as many units. So an experiment has the
        # design's own share of groups that meet bots, as the lab sees to.
        kinds: dict[tuple[str, tuple[int, ...]], list[_Group]] = defaultdict(list)
        for name, number in everyone.itertuples(index=False):
            group = str(name), int(number)
            units = (len(c.places.get(group, ())) for own in self._cells.values() for c in own)
            kinds[group[0], tuple(units)].append(group)
        self._kinds = dict(sorted(kinds.items()))

    def groups(self, size: int) -> dict[str, int]:
        """The matching groups of each treatment."""
        return {t.name: round(size * t.groups / self.per_lab_session) for t in self._treatments}

    def rejected(self, size: int, *, effects: bool = True) -> np.ndarray:
        """(hypotheses,) How often each is significant: with all their effects, or with none."""
        drawn = self._draw(size)
        p = np.ones((power.EXPERIMENTS, len(self._study.hypotheses)))
        for number, own in self._cells.items():
            weights = self._study.hypotheses[number].weights
            samples = [_units_of(cell, drawn) for cell in own]
            if all(one.count for one in samples):
                simulated = np.dot(weights, [np.mean(np.asarray(one.rates)) for one in samples])
                true = (self._study.hypotheses[number].effect or 0.0) if effects else 0.0
                samples[0] = replace(samples[0], rates=samples[0].rates + (true - simulated))
                p[:, number] = np.nan_to_num(contrast(samples, weights).p, nan=1)
        return np.asarray((holm(p) <= LEVEL).mean(axis=0))

    def fewest(self) -> int | None:
        """The least size that gives the wanted power for each stated effect, if in reach."""
        if not (wanted := list(self._cells)):
            return None

        def is_enough(size: int) -> bool:
            return bool(self.rejected(size)[wanted].min() >= power.WANTED)

        most = max(MOST_SUBJECTS // max(one.people for one in self._treatments), power.FEWEST)
        low = high = 2
        while not is_enough(high):
            if high == most:
                return None
            low, high = high + 1, min(2 * high, most)
        return low + bisect_left(range(low, high), True, key=is_enough)

    def _draw(self, size: int) -> list[tuple[list[_Group], np.ndarray]]:
        """For each kind of group, its members and (experiments, groups) places among them."""
        random, drawn = np.random.default_rng(derive_seed(self._seed, "hypotheses", size)), []
        for name, count in self.groups(size).items():
            kinds = [members for (own, _), members in self._kinds.items() if own == name]
            sizes = np.cumsum([len(members) for members in kinds])
            counts = np.diff(np.floor(count * sizes / sizes[-1] + 0.5), prepend=0).astype(int)
            for members, taken in zip(kinds, counts, strict=True):
                places = random.integers(len(members), size=(power.EXPERIMENTS, taken))
                drawn.append((members, places))
        return drawn


def power_of_hypotheses(
    study: Study, experiments: Experiments, sizes: Sequence[int], skipped: Mapping[int, str]
) -> list[dict[str, Any]]:
    """The entries of the plan's JSON. A hypothesis that was `skipped` has a remark and no curve."""
    found = [(n, experiments.rejected(n), experiments.rejected(n, effects=False)) for n in sizes]
    return [
        {
            "name": hypothesis.name,
            "effect": hypothesis.effect,
            "remark": skipped.get(number, ""),
            "power": [
                {"groups": size, "power": float(hits[number]), "false_alarms": float(false[number])}
                for size, hits, false in found
                if number not in skipped
            ],
        }
        for number, hypothesis in enumerate(study.hypotheses)
    ]


def _cells_by_group(study: Study, number: int, sample: Sample) -> list[_Cell]:
    own_cells = cells(study, number, sample)
    codes = sample_for(study.hypotheses[number], sample).units.codes
    firsts: pd.DataFrame = sample.table.iloc[np.unique(codes, return_index=True)[1]]
    groups = list(
        zip(map(str, firsts["treatment"]), map(int, firsts["matching_group"]), strict=True)
    )
    found = []
    for units in own_cells:
        places: dict[_Group, list[int]] = defaultdict(list)
        for place, unit in enumerate(np.ravel(np.asarray(units.ids))):
            places[groups[unit]].append(place)
        found.append(_Cell(units, dict(places)))
    return found


def _units_of(cell: _Cell, drawn: list[tuple[list[_Group], np.ndarray]]) -> UnitRates:
    """A cell's units in each experiment. A drawn group's have the same ids in every cell."""
    places, ids = [], []
    for kind, (members, taken) in enumerate(drawn):
        own = np.array([cell.places.get(group, []) for group in members], int)
        places.append(own[taken].reshape(len(taken), -1))
        ids += [f"{kind}-{n}-{unit}" for n in range(taken.shape[1]) for unit in range(own.shape[1])]
    return cell.units.take(np.hstack(places), ids)
