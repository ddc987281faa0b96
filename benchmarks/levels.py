"""How often the default tests reject a true null at 5%, and how often the 95% intervals cover.

    python -m benchmarks.levels [EXPERIMENTS]

A subject cooperates at 0.95 or at 0.05, over twelve choices. Each matching group draws its own
share of cooperators, so that two members' types have a given correlation. A figure is the worst
over the correlations 0, 0.1 and 0.3 and the mean shares 0.5, 0.75 and 0.88.
"""

import sys
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd

from analysis.statistics.between import alike
from analysis.statistics.contrasts import UnitRates, contrast
from analysis.statistics.means import rates_of_counts
from analysis.statistics.ranks import mann_whitney
from analysis.tables import to_text

CHOICES = 12
SETTINGS = list(product((0, 0.1, 0.3), (0.5, 0.75, 0.88)))
"""The correlation and the mean share of cooperators."""

Sizes = Sequence[int]
"""The subjects in each independent unit of a treatment."""

DESIGNS: dict[str, tuple[Sizes, Sizes]] = {
    **{f"{n} × 10 each": ([10] * n, [10] * n) for n in (3, 4, 6, 12)},
    "3 × 10 against 9 × 10": ([10] * 3, [10] * 9),
    "8, 8, 12, 20 against 8, 10, 10, 10, 14": ([8, 8, 12, 20], [8, 10, 10, 10, 14]),
    "4 × 12 against 8 × 6": ([12] * 4, [6] * 8),
    **{f"{n} × 10 against {10 * n} × 1": ([10] * n, [1] * 10 * n) for n in (3, 4, 6, 12)},
    "4 × 10 against 120 × 1": ([10] * 4, [1] * 120),
    "4, 6, 10, 20 against 40 × 1": ([4, 6, 10, 20], [1] * 40),
    "4 × 10 against 20 × 2": ([10] * 4, [2] * 20),
    "6 × 10 against 6 × 1": ([10] * 6, [1] * 6),
}
ARMS: dict[str, Sizes] = {
    **{f"{n} × 10": [10] * n for n in (3, 4, 6, 12)},
    "6, 10, 24": [6, 10, 24],
    "4, 6, 10, 20": [4, 6, 10, 20],
    "12 × 1": [1] * 12,
}


def rate_of(share: float) -> float:
    """The mean rate of cooperation with this share of cooperators."""
    return 0.05 + 0.9 * share


def chances(
    generator: np.random.Generator, sizes: Sizes, correlation: float, share: float, experiments: int
) -> np.ndarray:
    """(experiments, subjects) Each subject's chance of C."""
    shares = np.full((experiments, len(sizes)), share)
    if correlation:
        weight = 1 / correlation - 1
        shares = generator.beta(share * weight, (1 - share) * weight, shares.shape)
    shares = np.repeat(shares, sizes, axis=1)
    return np.where(generator.random(shares.shape) < shares, 0.95, 0.05)


def observed(generator: np.random.Generator, sizes: Sizes, chance: np.ndarray) -> UnitRates:
    """The units' rates, when their subjects choose with these chances."""
    rates = generator.binomial(CHOICES, chance) / CHOICES
    starts = np.cumsum(sizes) - sizes
    means, squares = (np.add.reduceat(rates**power, starts, axis=1) / sizes for power in (1, 2))
    return UnitRates(means, np.array(sizes), CHOICES * np.array(sizes), spread=squares - means**2)


def simulate(
    generator: np.random.Generator, sizes: Sizes, correlation: float, share: float, experiments: int
) -> UnitRates:
    return observed(generator, sizes, chances(generator, sizes, correlation, share, experiments))


def rate_coverage(
    generator: np.random.Generator, sizes: Sizes, correlation: float, share: float, experiments: int
) -> float:
    """How often the interval of a rate holds the true one."""
    totals = generator.binomial(CHOICES, chances(generator, sizes, correlation, share, experiments))
    experiment, subject = np.indices(totals.shape).reshape(2, -1)
    counts = pd.DataFrame({"experiment": experiment, "subject": subject, "total": totals.ravel()})
    counts = counts.assign(unit=np.repeat(range(len(sizes)), sizes)[subject], choices=CHOICES)
    found = rates_of_counts(counts, ["experiment"])
    return float(((found["low"] <= rate_of(share)) & (rate_of(share) <= found["high"])).mean())


def between(
    generator: np.random.Generator,
    design: tuple[Sizes, Sizes],
    correlation: float,
    share: float,
    experiments: int,
) -> dict[str, float]:
    """How often each test between the two treatments rejects, and how often an interval misses."""

    def arm(side: int, share: float) -> UnitRates:
        return simulate(generator, design[side], correlation, share, experiments)

    def parts(side: int, gain: float) -> list[UnitRates]:
        """The same units twice. In the first part, some defectors cooperate: `gain` of them."""
        sizes = design[side]
        before = chances(generator, sizes, correlation, share, experiments)
        converted = chances(generator, sizes, correlation, gain, experiments) if gain else 0
        ids = 1000 * side + np.arange(len(sizes))
        both = (observed(generator, sizes, one) for one in (np.maximum(before, converted), before))
        return [UnitRates(c.rates, c.subjects, spread=c.spread, ids=ids) for c in both]

    def wrong(cells: list[UnitRates], weights: tuple[int, ...], truth: float = 0) -> float:
        test = contrast(cells, weights)
        return float(((truth < test.low) | (test.high < truth)).mean())

    first, second = arm(0, share), arm(1, share)
    lower = share - 0.3
    return {
        "difference": wrong([first, second], (1, -1)),
        "of differences": wrong([first, second, arm(0, lower), arm(1, lower)], (1, -1, -1, 1)),
        "within": wrong(parts(0, 0), (1, -1)),
        "of differences within": wrong([*parts(0, 0.3), *parts(1, 0.3)], (1, -1, -1, 1)),
        "misses a difference": wrong([first, arm(1, lower)], (1, -1), 0.9 * 0.3),
        "misses one within": wrong(parts(0, 0.3), (1, -1), 0.9 * 0.3 * (1 - share)),
    }


def rank_level(
    generator: np.random.Generator,
    design: tuple[Sizes, Sizes],
    correlation: float,
    share: float,
    experiments: int,
) -> float:
    """How often the Mann-Whitney test rejects; missing for units that wouldn't get it."""
    first, second = (simulate(generator, arm, correlation, share, experiments) for arm in design)
    if not alike(first, second):
        return np.nan
    pairs = zip(np.asarray(first.rates), np.asarray(second.rates), strict=True)
    return float(np.mean([mann_whitney(*pair).p <= 0.05 for pair in pairs]))


def main() -> None:
    experiments = int(sys.argv[1]) if len(sys.argv) > 1 else 4000
    generator = np.random.default_rng(1)
    worst = {
        name: pd.DataFrame([between(generator, design, *s, experiments) for s in SETTINGS]).max()
        for name, design in DESIGNS.items()
    }
    for name, design in DESIGNS.items():
        worst[name]["Mann-Whitney"] = rank_level(generator, design, 0.3, 0.75, experiments // 4)
    print(to_text((100 * pd.DataFrame(worst).T).reset_index(names="units × subjects"), 1))
    for name, sizes in ARMS.items():
        least = min(rate_coverage(generator, sizes, *s, experiments) for s in SETTINGS)
        print(f"The interval of a rate from {name} covers {least:.1%}.")


if __name__ == "__main__":
    main()
