"""The power of the report's Mann-Whitney test, with matching groups as its units."""

import numpy as np
import pandas as pd
from scipy.stats import norm, rankdata

from analysis.statistics.ranks import LEVEL, mann_whitney
from pdlab.studies.plan.simulation import Played

EXPERIMENTS = 2000
WANTED = 0.8
FEWEST = 4
"""With fewer matching groups in each treatment, no result has p ≤ 5%."""
MEASURES = {"first_round_cooperation": "first rounds", "cooperation": "all rounds"}

_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500)


def group_counts(most: int, planned: tuple[int, int]) -> list[tuple[int, int]]:
    """The matching groups in the two treatments, for each point of the curve."""
    return sorted({(n, n) for n in (*_COUNTS, most) if n <= most} | {planned})


def power_curve(
    first: Played, second: Played, counts: list[tuple[int, int]], seed: int
) -> pd.DataFrame:
    """How often the test rejects. For `false_alarms`, both samples are of the first treatment."""
    random, rows = np.random.default_rng(seed), []
    for measure, label in MEASURES.items():
        own, other = getattr(first, measure), getattr(second, measure)
        for size, other_size in counts:
            sample = random.choice(own, (EXPERIMENTS, size))
            rates = [
                rejects(sample, random.choice(values, (EXPERIMENTS, other_size))).mean()
                for values in (other, own)
            ]
            reuse = (1 / len(own) + 1 / len(other)) / (1 / size + 1 / other_size)
            error = _standard_error(rates[0], reuse)
            rows.append((label, other.mean() - own.mean(), size, other_size, *rates, error))
    columns = ["measure", "difference", "groups", "other_groups", "power", "false_alarms"]
    return pd.DataFrame(rows, columns=[*columns, "power_error"])


def _standard_error(power: float, reuse: float) -> float:
    """All experiments draw on the same simulated groups, whose own chance difference moves the
    test's standardised statistic with the variance `reuse`."""
    slope = norm.pdf(norm.ppf(power))
    return float(np.sqrt(power * (1 - power) / EXPERIMENTS + slope**2 * reuse))


def rejects(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(experiments,) Whether `mann_whitney` gives p ≤ 5% for each row of the two samples.

    The exact test is slow, so it isn't asked where the standardised rank sum leaves no doubt, nor
    twice about the same ranks.
    """
    size, total = first.shape[1], first.shape[1] + second.shape[1]
    ranks = rankdata(np.hstack([first, second]), axis=1) - (total + 1) / 2
    sums, ordered = ranks[:, :size].sum(axis=1), np.sort(ranks, axis=1)
    spread = np.sqrt(ranks.var(axis=1) * size * (total - size) / (total - 1))
    slack = np.diff(ordered, axis=1).max(axis=1) / 2  # Ties make the sum move in steps.
    balanced = 2 * size == total
    rejected = np.abs(sums) + slack > (1.9 if balanced else 1.0) * spread
    doubtful = rejected & ~(balanced & (np.abs(sums) - slack > 2 * spread))
    known: dict[tuple[float, bytes], bool] = {}
    for row in np.flatnonzero(doubtful):
        key = sums[row], ordered[row].tobytes()
        if key not in known:
            known[key] = mann_whitney(first[row], second[row]).p <= LEVEL
        rejected[row] = known[key]
    return rejected
