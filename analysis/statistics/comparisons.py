"""Tests between the groups of a decision table, with one rate for each independent unit.

Groups that have units in common aren't independent, so those units' two rates are paired.
"""

import itertools
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.statistics.between import UnitRates, compare

MOST_FOR_ALL_PAIRS = 24

_COLUMNS = (
    *("first", "second", "first_mean", "second_mean", "first_units", "second_units", "unit"),
    *("paired", "u", "p", "p_holm", "least_p", "exact", "remark", "test", "t", "df"),
)


def compare_groups(
    counts: pd.DataFrame, groups: pd.DataFrame, most: int = MOST_FOR_ALL_PAIRS
) -> pd.DataFrame:
    """Test pairs of groups for a difference in their means.

    Args:
        counts: A `tally` by group, unit and subject, and perhaps by more.
        groups: `Choices.groups`.
        most: The most groups of which every pair is tested.

    Returns:
        A row for each pair. `test` names the test, and `p_holm` allows for all those in the table.
    """
    units = unit_means(counts, ["group"])
    samples = {group: part.set_index("unit") for group, part in units.groupby("group")}
    tests = [
        _compare_pair(samples[first], samples[second], groups.loc[first], groups.loc[second])
        for first, second in _pairs(groups, most)
        if first in samples and second in samples
    ]
    table = pd.DataFrame(tests, columns=_COLUMNS).astype({"p": float})
    unknown = groups.index[~groups["independent"]]
    untested = table["first"].isin(unknown) | table["second"].isin(unknown)
    table.loc[untested, ["p", "remark"]] = [np.nan, "units unknown"]
    table["p_holm"] = holm(table["p"])
    return table


def holm(p: pd.Series) -> pd.Series:
    """Holm's adjusted p-values. A missing one stays missing, and doesn't count as a test.

    statsmodels has this too, but collects the whole process's garbage in each call, which can take
    a second.
    """
    ascending = p.dropna().sort_values()
    tests_left = np.arange(len(ascending), 0, -1)
    return (ascending * tests_left).cummax().clip(upper=1).reindex(p.index)


def unit_means(counts: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """A row for each unit of each group in a `tally`, with its rate, subjects and choices.

    `groups` are the columns that tell groups apart. `spread` is the variance of the rates of all
    subjects in the unit's group.
    """
    subjects = counts.groupby([*groups, "unit", "subject"])[["total", "choices"]].sum()
    rates = subjects["total"] / subjects["choices"]
    subjects["spread"] = rates.groupby(groups).transform("var").fillna(0)
    table = subjects.groupby([*groups, "unit"]).agg(
        total=("total", "sum"),
        subjects=("total", "size"),
        choices=("choices", "sum"),
        spread=("spread", "first"),
    )
    table["rate"] = table.pop("total") / table["choices"]
    return table.reset_index()


def _compare_pair(
    first: pd.DataFrame, second: pd.DataFrame, first_group: pd.Series, second_group: pd.Series
) -> dict[str, Any]:
    """One row of the table of tests. Groups with units in common are paired on those."""
    remarks = []
    common = first.index.intersection(second.index)
    paired = len(common) > 0
    if paired:
        remarks.append("paired")
        if others := len(first) + len(second) - 2 * len(common):
            remarks.append(f"{counted(others, 'unpaired unit')} left out")
        first, second = first.loc[common], second.loc[common]
    result = compare(
        UnitRates.of(first, _kind(first_group)),
        UnitRates.of(second, _kind(second_group)),
        paired=paired,
    )
    if result.too_few:
        remarks.append("too few units")
    return {
        "first": first_group.name,
        "second": second_group.name,
        "first_mean": first["rate"].mean(),
        "second_mean": second["rate"].mean(),
        "first_units": len(first),
        "second_units": len(second),
        "unit": " and ".join(dict.fromkeys([first_group["unit"], second_group["unit"]])),
        "paired": paired,
        "remark": ", ".join(remarks),
        **asdict(result),
    }


def _kind(group: pd.Series) -> str:
    """What a group's units are, and who plays in them."""
    return f"{group['unit']} of {group['player']}"


def _pairs(groups: pd.DataFrame, most: int) -> list[tuple[str, str]]:
    """The pairs of groups to test: all of them, unless there are more than `most` groups.

    Then each group is tested against the first in its game and the first with its kind of player.
    """
    if len(groups) <= most:
        return list(itertools.combinations(groups.index, 2))
    pairs = [
        (alike.index[0], other)
        for keys in (["delta", "R"], ["players"])
        for _, alike in groups.groupby(keys, sort=False, dropna=False)
        for other in alike.index[1:]
    ]
    return list(dict.fromkeys(pairs))
