"""Rank tests between groups, with one rate for each independent unit.

Groups that have units in common aren't independent, so those units' two rates are paired.
"""

import itertools

import pandas as pd
from statsmodels.stats.multitest import multipletests

from analysis.statistics.ranks import mann_whitney, signed_rank

MOST_FOR_ALL_PAIRS = 24

_COLUMNS = (
    *("first", "second", "first_mean", "second_mean", "first_units", "second_units", "unit"),
    *("paired", "u", "p", "least_p", "exact", "remark"),
)


def compare_groups(rows: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """A row per pair of groups. `p_holm` allows for all the tests in the table."""
    samples = {
        group: part.groupby("unit")["cooperates"].mean() for group, part in rows.groupby("group")
    }
    found: list[tuple[object, ...]] = []
    for first, second in _pairs(groups.loc[list(samples)]):
        a, b = samples[first], samples[second]
        unit = " and ".join(groups.loc[[first, second], "unit"].unique())
        remarks = []
        if paired := len(common := a.index.intersection(b.index)) > 0:
            others = len(a) + len(b) - 2 * len(common)
            left_out = f"{others:,} unpaired unit{'s' * (others > 1)} left out"
            remarks = ["paired", left_out] if others else ["paired"]
            a, b = a[common], b[common]
        test = signed_rank(a - b) if paired else mann_whitney(a, b)
        remark = ", ".join(remarks + ["too few units"] * test.too_few)
        sides = first, second, a.mean(), b.mean(), len(a), len(b), unit
        found.append((*sides, paired, test.u, test.p, test.least_p, test.exact, remark))
    table = pd.DataFrame(found, columns=_COLUMNS)
    adjusted = multipletests(table["p"], method="holm")[1] if found else []
    table.insert(_COLUMNS.index("p") + 1, "p_holm", pd.Series(adjusted, dtype=float))
    return table


def _pairs(groups: pd.DataFrame) -> list[tuple[str, str]]:
    """All pairs. Of many groups, each meets the first in its game and the first of its kind."""
    if len(groups) <= MOST_FOR_ALL_PAIRS:
        return list(itertools.combinations(groups.index, 2))
    pairs = [
        (alike.index[0], other)
        for keys in (["delta", "R"], ["players"])
        for _, alike in groups.groupby(keys, sort=False, dropna=False)
        for other in alike.index[1:]
    ]
    return list(dict.fromkeys(pairs))
