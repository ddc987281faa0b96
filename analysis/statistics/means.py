"""Means with standard errors that allow for dependence inside a cluster.

For n values in G clusters, where cluster g has n_g values that sum to s_g, the mean m has the
variance G/(G − 1) · Σ_g (s_g − n_g·m)² / n², and its interval uses Student's t with G − 1 degrees
of freedom. This is a regression on a constant with Stata's ``vce(cluster)``. With few clusters that
interval is too narrow for a rate, which gets Korn and Graubard's instead.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import betaincinv, ndtri, stdtrit

_TINY = 1e-12


def means(
    table: pd.DataFrame, value: str, by: Sequence[str] = (), cluster: str | None = None
) -> pd.DataFrame:
    """The mean of a column in each group: `by`, then mean, se, low, high (95%), n and units.

    Without `cluster` each row is an independent unit. One unit gives no standard error.
    """
    table = table.dropna(subset=value)
    keys = [table[name] for name in by] or [np.zeros(len(table), dtype=np.int8)]
    units = table[cluster] if cluster else np.arange(len(table))
    values = table[value].astype(float)
    sums = values.groupby([*keys, units], observed=True, dropna=False).agg(["sum", "size"])
    result = _pooled(sums.assign(assumed=False), list(range(len(keys))))
    return result.rename_axis(list(by)).reset_index() if by else result.reset_index(drop=True)


def means_of_counts(counts: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """Like `means`, for rows that each hold the `total` of some `choices` in one `unit`.

    A negative `unit` isn't known to be independent, and leaves its group without an error.
    """
    return _pooled(_unit_sums(counts, by), list(range(len(by)))).reset_index()


def rates_of_counts(counts: pd.DataFrame, by: Sequence[str], is_rate: bool = True) -> pd.DataFrame:
    """Like `means_of_counts`, with intervals for few units. The rows also name their `subject`.

    Units of unequal size count as fewer degrees of freedom, and their residuals are corrected for
    their weight in the mean. The interval of a rate is `korn_graubard`'s, and others use t.
    """
    sums, levels = _unit_sums(counts, by), list(range(len(by)))
    table = _pooled(sums, levels)
    groups = sums.groupby(level=levels, observed=True, dropna=False)
    place, totals = groups.ngroup(), groups.transform("sum")
    weights = sums["size"] / totals["size"]
    errors = weights * (sums["sum"] / sums["size"] - totals["sum"] / totals["size"])
    variance = np.bincount(place, errors**2 / (1 - weights).clip(lower=_TINY))
    freedom = np.maximum(1 / np.bincount(place, weights**2) - 1, 1)
    subjects = counts.groupby(list(by), dropna=False)["subject"].nunique().to_numpy()

    mean, margin = table["mean"].to_numpy(), stdtrit(freedom, 0.975) * np.sqrt(variance)
    low, high = mean - margin, mean + margin
    if is_rate:
        low, high = korn_graubard(mean.clip(0, 1), variance, freedom, subjects)
    table["low"], table["high"] = np.where(table["se"].notna(), [low, high], np.nan)
    return table.reset_index()


def korn_graubard(
    rate: np.ndarray, variance: np.ndarray, freedom: np.ndarray, subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Korn and Graubard's 95% interval of a rate with this clustered variance.

    It is Clopper and Pearson's at the effective number of subjects, which is shrunk by (z/t)² and
    is never above the real number.
    """
    shrinkage = (ndtri(0.975) / stdtrit(freedom, 0.975)) ** 2
    varies = variance > _TINY**2
    effective = np.where(varies, rate * (1 - rate) / np.where(varies, variance, 1), subjects)
    size = np.minimum(effective * shrinkage, subjects)
    low = np.where(rate > 0, betaincinv(size * rate, size * (1 - rate) + 1, 0.025), 0)
    high = np.where(rate < 1, betaincinv(size * rate + 1, size * (1 - rate), 0.975), 1)
    return low, high


def _unit_sums(counts: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    sums = counts.groupby([*by, "unit"], dropna=False)[["total", "choices"]].sum()
    assumed = sums.index.get_level_values("unit") < 0
    return sums.set_axis(["sum", "size"], axis=1).assign(assumed=assumed)


def _pooled(sums: pd.DataFrame, levels: list[int]) -> pd.DataFrame:
    """The mean for each value of some `levels` of the index, from each unit's sum and size."""
    groups = sums.groupby(level=levels, observed=True, dropna=False)
    totals = groups.transform("sum")
    residuals = (sums["sum"] - sums["size"] * (totals["sum"] / totals["size"])).to_numpy()
    squares = np.bincount(groups.ngroup(), residuals**2, minlength=groups.ngroups)

    n, count = groups["size"].sum(), groups.size()
    mean = groups["sum"].sum() / n
    freedom = (count - 1).where((count > 1) & ~groups["assumed"].any())
    se = np.sqrt(squares * count / freedom) / n
    margin = stdtrit(freedom, 0.975) * se
    return pd.DataFrame(
        {
            "mean": mean,
            "se": se,
            "low": mean - margin,
            "high": mean + margin,
            "n": n,
            "units": count,
        }
    )
