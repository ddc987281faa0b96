"""Whether known shares are recovered, how often 95% intervals cover them, and the tests' sizes.

    python -m benchmarks.sfem_coverage [EXPERIMENTS]

Each experiment is simulated, estimated with df2011 and bootstrapped as a user would do it.
"""

import sys
import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from analysis.sfem import sfem, simulate_subjects
from analysis.tables import to_text

SHARES = {"AllD": 0.4, "TFT": 0.3, "Grim": 0.2, "AllC": 0.1}
TRUTH = {**SHARES, "WSLS": 0.0, "sigma": 0.95}
DESIGNS = [(3, 16, 0.0), (3, 16, 0.2), (12, 10, 0.0), (12, 10, 0.2)]
"""Matching groups, their size, and the intraclass correlation."""
DRAWS = 400


def simulate(groups: int, size: int, correlation: float, seed: int) -> pd.DataFrame:
    return simulate_subjects(
        SHARES,
        tremble=1 - TRUTH["sigma"],
        subjects=groups * size,
        group_size=size,
        correlation=correlation,
        supergames=10,
        delta=0.75,
        seed=seed,
    )


def experiment(groups: int, size: int, correlation: float, seed: int) -> list[dict[str, object]]:
    warnings.simplefilter("ignore")
    fit = sfem(simulate(groups, size, correlation, seed))
    design = {"design": f"{groups} x {size}", "correlation": correlation}
    rows = []
    for cluster in ("subject", "matching_group"):
        (group,) = fit.bootstrap(DRAWS, cluster=cluster, seed=seed).groups
        estimates = group.shares | {"sigma": group.sigma}
        for name, truth in TRUTH.items():
            low, high = group.intervals[name]
            result = {"error": estimates[name] - truth, "covered": low <= truth <= high}
            rows.append({**design, "cluster": cluster, "name": name, **result})
    return rows


def rejections(correlation: float, seed: int) -> dict[str, object]:
    """Whether each test rejects at 5%, for two treatments that don't differ and a true model."""
    warnings.simplefilter("ignore")
    arms = [simulate(6, 10, correlation, 2 * seed + arm).assign(treatment=arm) for arm in (0, 1)]
    fit = sfem(pd.concat(arms))
    found: dict[str, object] = {"correlation": correlation}
    for cluster in ("subject", "matching_group"):
        p = fit.compare(draws=99, cluster=cluster, seed=seed)["p"][0]
        found[f"shares differ, by {cluster}"] = p <= 0.05
    tests = sfem(arms[0]).goodness_of_fit(19, seed=seed)
    return found | dict(zip(tests["test"], tests["p"] <= 0.05, strict=True))


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 100
    run = Parallel(n_jobs=-1)
    jobs = (delayed(experiment)(*design, seed) for design in DESIGNS for seed in range(count))
    results = pd.DataFrame([row for rows in run(jobs) for row in rows])
    design = ["design", "correlation"]
    for title, keys, values, measure in [
        ("Mean error", design, "error", "mean"),
        ("Root mean squared error", design, "error", lambda x: np.sqrt((x**2).mean())),
        ("Coverage of 95% intervals", [*design, "cluster"], "covered", "mean"),
    ]:
        table = results.pivot_table(values, keys, "name", measure, sort=False)
        print(f"{title}, {count} experiments\n{to_text(table.reset_index())}\n")
    sizes = pd.DataFrame(run(delayed(rejections)(c, n) for c in (0.0, 0.2) for n in range(count)))
    table = sizes.groupby("correlation").mean().reset_index()
    print(f"False rejections at 5%, {count} experiments\n{to_text(table)}")


if __name__ == "__main__":
    main()
