"""The power of the report's test between treatments or parts, with matching groups as its units."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

from analysis.statistics.between import (
    MANN_WHITNEY,
    PAIRED_T,
    SIGNED_RANK,
    WELCH,
    alike,
    paired_t,
    welch,
)
from analysis.statistics.contrasts import UnitRates
from analysis.statistics.ranks import LEVEL, mann_whitney, signed_rank

EXPERIMENTS = 2000
WANTED = 0.8
FEWEST = 4
"""With fewer matching groups in each treatment, no rank test has p ≤ 5%."""
FEWEST_PAIRED = 6
"""And with fewer than this in all, no paired rank test has."""

_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500)


@dataclass(frozen=True)
class CurvePoint:
    """The power at one size of experiment. The fields are the columns of `Plan.power`."""

    measure: str
    difference: float
    groups: int
    other_groups: int
    power: float
    false_alarms: float
    power_error: float
    test: str


def group_counts(most: int, people: tuple[int, int]) -> list[tuple[int, int]]:
    """The matching groups in the two treatments, for each point of the curve.

    The treatments get about as many subjects each, so the one with fewer `people` in a matching
    group gets more groups.
    """
    first, second = (max(people) / size for size in people)
    counts = {(round(n * first), round(n * second)) for n in (*_COUNTS, most) if n <= most}
    return sorted(counts)


def power_curve(
    measure: str,
    first: UnitRates,
    second: UnitRates,
    counts: list[tuple[int, int]],
    seed: int,
    *,
    paired: bool = False,
    ranks: bool | None = None,
) -> pd.DataFrame:
    """How often the report's test rejects, in experiments drawn from simulated matching groups.

    If they are `paired`, both hold the same matching groups, in the same order. `ranks` asks for a
    rank test; by default there is one if the units are alike.
    """
    random = np.random.default_rng(seed)
    ranks = alike(first, second) if ranks is None else ranks
    experiments = (_Within if paired else _Between)(first, second, ranks, random)
    points = []
    for size, other_size in counts:
        power, false_alarms = experiments.rejected(size, other_size)
        points.append(
            CurvePoint(
                measure=measure,
                difference=float(np.mean(experiments.other) - np.mean(experiments.own)),
                groups=size,
                other_groups=other_size,
                power=power,
                false_alarms=false_alarms,
                power_error=_standard_error(power, experiments.reuse(size, other_size)),
                test=experiments.test,
            )
        )
    return pd.DataFrame(points)


class _Between:
    """Experiments in which each treatment has matching groups of its own."""

    def __init__(
        self, first: UnitRates, second: UnitRates, ranks: bool, random: np.random.Generator
    ) -> None:
        self._first, self._second, self._random = first, second, random
        self.own, self.other = np.asarray(first.rates), np.asarray(second.rates)
        self.test = MANN_WHITNEY if ranks else WELCH

    def rejected(self, size: int, other_size: int) -> tuple[float, float]:
        """The share of experiments that reject, with the true difference and with none.

        For none, a rank test gets both samples from the first treatment, and Welch's test gets
        the second's rates moved to the first's mean.
        """
        no_difference = self._first
        if self.test == WELCH:
            moved = self.other - self.other.mean() + self.own.mean()
            no_difference = replace(self._second, rates=moved)
        sample = self._draw(self._first, size)
        power = self._share(sample, self._draw(self._second, other_size))
        return power, self._share(sample, self._draw(no_difference, other_size))

    def reuse(self, size: int, other_size: int) -> float:
        """The variance of the simulated groups' difference, over that of an experiment's."""
        own, other = self.own.var(), self.other.var()
        of_experiment = own / size + other / other_size
        return float((own / len(self.own) + other / len(self.other)) / (of_experiment or 1))

    def _draw(self, units: UnitRates, size: int) -> UnitRates:
        return units.take(self._random.integers(units.count, size=(EXPERIMENTS, size)))

    def _share(self, first: UnitRates, second: UnitRates) -> float:
        if self.test == MANN_WHITNEY:
            return float(rejects(np.asarray(first.rates), np.asarray(second.rates)).mean())
        return float((welch(first, second).p <= LEVEL).mean())


class _Within:
    """Experiments in which each matching group plays both parts."""

    def __init__(
        self, first: UnitRates, second: UnitRates, ranks: bool, random: np.random.Generator
    ) -> None:
        self._random = random
        self.own, self.other = np.asarray(first.rates), np.asarray(second.rates)
        self.test = SIGNED_RANK if ranks else PAIRED_T

    def rejected(self, size: int, other_size: int) -> tuple[float, float]:
        """The share of experiments that reject, with the true difference and with none.

        For none, a rank test gets the differences with random signs, and the t test gets them
        moved to a mean of zero.
        """
        differences = self.other - self.own
        sample = self._random.choice(differences, (EXPERIMENTS, size))
        if self.test == SIGNED_RANK:
            signs = self._random.choice([-1, 1], sample.shape)
            verdicts = [rejects_paired(sample), rejects_paired(signs * sample)]
        else:
            verdicts = [paired_t(one).p <= LEVEL for one in (sample, sample - differences.mean())]
        return float(verdicts[0].mean()), float(verdicts[1].mean())

    def reuse(self, size: int, other_size: int) -> float:
        return size / len(self.own)


def _standard_error(power: float, reuse: float) -> float:
    """The standard error of a simulated power.

    All experiments draw on the same simulated groups, whose own chance difference moves the
    test's standardised statistic with the variance `reuse`.
    """
    slope = norm.pdf(norm.ppf(power))
    return float(np.sqrt(power * (1 - power) / EXPERIMENTS + slope**2 * reuse))


def rejects(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(experiments,) Whether `mann_whitney` gives p ≤ 5% for each row of the two samples.

    The exact test is slow, so it isn't asked where the standardised rank sum decides it, nor
    twice about the same ranks.
    """
    size, total = first.shape[1], first.shape[1] + second.shape[1]
    ranks = rankdata(np.hstack([first, second]), axis=1) - (total + 1) / 2
    sums, ordered = ranks[:, :size].sum(axis=1), np.sort(ranks, axis=1)
    spread = np.sqrt(ranks.var(axis=1) * size * (total - size) / (total - 1))
    slack = np.diff(ordered, axis=1).max(axis=1) / 2  # Ties make the sum move in steps.
    least, most = _critical_range(size, total - size)
    rejected = np.abs(sums) + slack > least * spread
    close = rejected & (np.abs(sums) - slack <= most * spread)
    known: dict[tuple[float, bytes], bool] = {}
    for row in np.flatnonzero(close):
        key = sums[row], ordered[row].tobytes()
        if key not in known:
            known[key] = mann_whitney(first[row], second[row]).p <= LEVEL
        rejected[row] = known[key]
    return rejected


def _critical_range(size: int, other_size: int) -> tuple[float, float]:
    """Between which standardised rank sums the exact test begins to reject."""
    if size != other_size:  # With ties, the sum's distribution can then be far from symmetric.
        return 1.0, 100.0
    return (1.94, 1.97) if size >= 15 else (1.9, 2.0)


def rejects_paired(differences: np.ndarray) -> np.ndarray:
    """(experiments,) Whether `signed_rank` gives p ≤ 5% for each row. Clear cases skip it."""
    values = np.round(differences, 12)
    zeros = (values == 0).sum(axis=1, keepdims=True)
    ranks = np.where(values == 0, 0, rankdata(np.abs(values), axis=1) - zeros)
    sums, ordered = np.abs((np.sign(values) * ranks).sum(axis=1)), np.sort(ranks, axis=1)
    spread = np.sqrt((ranks**2).sum(axis=1))
    rejected = sums > 1.85 * spread
    known: dict[tuple[float, bytes], bool] = {}
    for row in np.flatnonzero(rejected & (sums <= 2.3 * spread)):
        key = sums[row], ordered[row].tobytes()
        if key not in known:
            known[key] = signed_rank(values[row]).p <= LEVEL
        rejected[row] = known[key]
    return rejected
