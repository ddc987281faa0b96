"""Means with standard errors that allow for dependence inside a cluster.

For n values in G clusters, where cluster g has n_g values that sum to s_g, the mean m has the
variance G/(G − 1) · Σ_g (s_g − n_g·m)² / n², and its interval uses Student's t with G − 1 degrees
of freedom. This is a regression on a constant with Stata's ``vce(cluster)``.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import stdtrit


def means(
    table: pd.DataFrame, value: str, by: Sequence[str] = (), cluster: str | None = None
) -> pd.DataFrame:
    """The mean of a column in each group: `by`, then mean, se, low, high (95%), n and units.

    Without `cluster` each row is an independent unit. One unit gives no standard error.
    """
    table = table.dropna(subset=value)
    keys = [table[name] for name in by] or [np.zeros(len(table), dtype=np.int8)]
    levels = list(range(len(keys)))
    units = table[cluster] if cluster else np.arange(len(table))
    values = table[value].astype(float)
    sums = values.groupby([*keys, units], observed=True, dropna=False).agg(["sum", "size"])

    groups = sums.groupby(level=levels, observed=True, dropna=False)
    totals = groups.transform("sum")
    residuals = (sums["sum"] - sums["size"] * (totals["sum"] / totals["size"])).to_numpy()
    squares = np.bincount(groups.ngroup(), residuals**2, minlength=groups.ngroups)

    n, count = groups["size"].sum(), groups.size()
    mean = groups["sum"].sum() / n
    freedom = (count - 1).where(count > 1)
    se = np.sqrt(squares * count / freedom) / n
    margin = stdtrit(freedom, 0.975) * se
    result = pd.DataFrame(
        {"mean": mean, "se": se, "low": mean - margin, "high": mean + margin}
    ).assign(n=n, units=count)
    return result.rename_axis(list(by)).reset_index() if by else result.reset_index(drop=True)
