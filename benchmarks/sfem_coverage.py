"""How often SFEM's 95% intervals cover the truth, how wide they are, and the tests' sizes.

    python -m benchmarks.sfem_coverage [intervals|tests|fit|bayes] [EXPERIMENTS] [JOBS]

Each experiment is simulated and then estimated with df2011. For the tests, its matching groups are
drawn from 600 simulated ones.
"""

import sys
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from scipy.special import expit, logit, ndtri

from analysis.readers import Checked
from analysis.sample import prepare
from analysis.sfem import sfem, simulate_subjects
from analysis.sfem.fit import METHODS
from analysis.sfem.inference.score_test import score_tests
from analysis.sfem.models.counts import Counts
from analysis.sfem.models.model import make_model
from analysis.sfem.models.samples import split
from analysis.tables import to_text
from pd_game.dilemma.catalogue import strategy_set
from pd_game.seeds import derive_seed

SHARES = {"AllD": 0.4, "TFT": 0.3, "Grim": 0.2, "AllC": 0.1}
ZEROS = {"WSLS": 0.0, "T2": 0.0}
TRUTH = {**SHARES, **ZEROS, "sigma": 0.95}
OTHER_SHARES = {"AllD": 0.1, "TFT": 0.45, "Grim": 0.3, "AllC": 0.15}
DRAWS, BAYES_DRAWS = 200, 1000
TREMBLE_SPREAD = 1.0
MODEL = make_model(strategy_set("df2011"))

Row = dict[str, Any]


@dataclass(frozen=True)
class Arm:
    """One treatment of an experiment."""

    groups: int
    size: int
    correlation: float
    tremble: float = 0.05
    differs: bool = False
    """Whether its subjects have OTHER_SHARES."""

    def play(self, seed: int, tremble_spread: float = 0) -> pd.DataFrame:
        """An experiment whose draws differ from those of any other arm with this seed."""
        return self.simulate(derive_seed(seed, repr(self)), tremble_spread)

    def simulate(self, seed: int, tremble_spread: float = 0) -> pd.DataFrame:
        return simulate_subjects(
            OTHER_SHARES if self.differs else SHARES,
            tremble=self.tremble,
            subjects=self.groups * self.size,
            group_size=self.size,
            correlation=self.correlation,
            tremble_spread=tremble_spread,
            supergames=10,
            delta=0.75,
            seed=seed,
        )

    @property
    def label(self) -> Row:
        return {"groups": f"{self.groups} x {self.size}", "correlation": self.correlation}


SIZES = [(3, 16), (4, 12), (6, 10), (12, 10)]
ARMS = [Arm(*size, correlation) for size, correlation in product(SIZES, (0.0, 0.2, 0.3))]
PAIRS = {
    **{f"{groups} x {size} each": (Arm(groups, size, 0.3),) * 2 for groups, size in SIZES},
    "3 x 16 against 24 x 2": (Arm(3, 16, 0.3), Arm(24, 2, 0.3)),
    "12 x 10 each, trembles 0.02 and 0.15": (Arm(12, 10, 0.3, 0.02), Arm(12, 10, 0.3, 0.15)),
    "power, 6 x 10 each": (Arm(6, 10, 0.1), Arm(6, 10, 0.1, differs=True)),
}
POOL = 600


def intervals(arm: Arm, seed: int) -> list[Row]:
    """Each estimate's error, and whether each method's interval covers the truth."""
    fit = sfem(Checked(arm.play(seed)))
    rows = []
    for method in METHODS:
        (group,) = fit.bootstrap(DRAWS, seed=seed, method=method)
        estimates = group.shares | {"sigma": group.sigma}
        rows += [
            arm.label
            | {"method": method}
            | judged(name, truth, estimates[name], *group.intervals[name])
            for name, truth in TRUTH.items()
        ]
    return rows


def judged(name: str, truth: float, estimate: float, low: float, high: float) -> Row:
    covered = low <= truth <= high
    return {"name": name, "error": estimate - truth, "covered": covered, "width": high - low}


def hierarchical(arm: Arm, seed: int) -> list[Row]:
    """The same for the hierarchical model, on subjects whose trembles differ."""
    fit = sfem(Checked(arm.play(seed, TREMBLE_SPREAD))).hierarchical(BAYES_DRAWS, seed=seed)
    found = fit.table().set_index("name").rename({"correlation": "ρ"})
    normal = ndtri((np.arange(9999) + 0.5) / 9999)
    trembles = expit(logit(2 * arm.tremble) + TREMBLE_SPREAD * normal) / 2
    truths = SHARES | {"tremble": trembles.mean(), "tremble_sd": trembles.std()}
    return [
        arm.label | judged(name, truth, *found.loc[name, ["estimate", "low", "high"]])
        for name, truth in (truths | {"ρ": arm.correlation}).items()
    ]


@cache
def pool(arm: Arm) -> Counts:
    """The counts of errors in many matching groups like the arm's, to draw experiments from."""
    sample = prepare(Checked(replace(arm, groups=POOL).play(0)))
    (data,) = split(sample, sample.scored, MODEL)
    return data.counts


def tests(design: str, seed: int) -> list[Row]:
    """Whether the default tests between two treatments reject at 5%."""
    generator = np.random.default_rng(derive_seed(seed, design))
    counts, units = [], []
    for side, arm in enumerate(PAIRS[design]):
        groups = generator.integers(POOL, size=arm.groups)
        subjects = (groups[:, None] * arm.size + np.arange(arm.size)).ravel()
        counts.append(Counts(pool(replace(arm, groups=0)).events[subjects]))
        units.append(np.repeat(np.arange(arm.groups), arm.size) + side * POOL)
    return [
        {"design": design, "test": test, "rejects": outcome.p <= 0.05}
        for test, outcome in score_tests(MODEL, counts, None, units).items()
    ]


def fit_tests(arm: Arm, seed: int) -> list[Row]:
    """Whether the tests of fit reject a true model at 5%."""
    found = sfem(Checked(arm.simulate(2 * seed).assign(treatment=0))).goodness_of_fit(19, seed=seed)
    return [arm.label | {"test": row.test, "rejects": row.p <= 0.05} for row in found.itertuples()]


def run(
    experiment: Callable[[Any, int], list[Row]], designs: Iterable[Any], count: int, jobs: int
) -> pd.DataFrame:
    def quietly(design: Any, seed: int) -> list[Row]:
        warnings.simplefilter("ignore")
        return experiment(design, seed)

    work = (delayed(quietly)(design, seed) for design in designs for seed in range(count))
    return pd.DataFrame([row for rows in Parallel(n_jobs=jobs)(work) for row in rows])


def show(title: str, table: pd.DataFrame, values: str, rows: list[str], columns: str) -> None:
    means = table.pivot_table(values, rows, columns, sort=False)
    print(f"{title}\n{to_text(means.reset_index())}\n", flush=True)


def main() -> None:
    given = sys.argv[1:]
    what, count, jobs = given + ["intervals", "300", "-1"][len(given) :]
    size = int(count), int(jobs)
    design = ["groups", "correlation"]
    if what == "intervals":
        found = run(intervals, ARMS, *size)
        show("Mean error", found, "error", design, "name")
        show("Coverage", found, "covered", ["method", *design], "name")
        show("Mean width", found, "width", ["method", *design], "name")
        needed = found.groupby([*design, "name"], sort=False)["error"].agg(
            lambda errors: 2 * np.quantile(errors.abs(), 0.95)
        )
        show("Width that would cover 95%", needed.reset_index(), "error", design, "name")
    elif what == "tests":
        show("Rejections at 5%", run(tests, PAIRS, *size), "rejects", ["design"], "test")
    elif what == "bayes":
        found = run(hierarchical, [Arm(3, 16, 0.2), Arm(12, 10, 0.2)], *size)
        for title, values in {
            "Mean error": "error",
            "Coverage": "covered",
            "Width": "width",
        }.items():
            show(title, found, values, design, "name")
    else:
        arms = [Arm(6, 10, 0.0), Arm(6, 10, 0.2)]
        show("Rejections at 5%", run(fit_tests, arms, *size), "rejects", design, "test")


if __name__ == "__main__":
    main()
