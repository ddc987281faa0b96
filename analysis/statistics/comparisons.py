"""Tests between the groups of a decision table, with one rate for each independent unit.

Groups that have units in common aren't independent, so those units' two rates are paired.
"""

import itertools
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.labels import counted
from analysis.statistics.between import UNITS_NEEDED, alike, compare
from analysis.statistics.contrasts import Numbers, UnitRates
from analysis.statistics.ranks import LEVEL

MOST_FOR_ALL_PAIRS = 24

_COLUMNS = (
    *("first", "second", "first_mean", "second_mean", "first_units", "second_units", "unit"),
    *("paired", "u", "p", "p_holm", "least_p", "exact", "remark", "test", "t", "df"),
)


@dataclass(frozen=True, eq=False)
class _Pair:
    """Two groups, with the units that their test uses. `left_out` counts the unpaired ones."""

    groups: tuple[pd.Series, pd.Series]
    first: UnitRates
    second: UnitRates
    paired: bool
    left_out: int

    @property
    def kinds(self) -> frozenset[str]:
        return frozenset((self.first.kind, self.second.kind))


def compare_groups(
    counts: pd.DataFrame,
    groups: pd.DataFrame,
    most: int = MOST_FOR_ALL_PAIRS,
    pairs: Sequence[tuple[str, str]] | None = None,
) -> pd.DataFrame:
    """Test pairs of groups for a difference in their means.

    Args:
        counts: A `tally` by group, unit and subject, and perhaps by more.
        groups: `Choices.groups`.
        most: The most groups of which every pair is tested.
        pairs: The pairs to test, in the place of those.

    Returns:
        A row for each pair. `test` names the test, and `p_holm` allows for all those in the table.
    """
    return compare_measures([counts], groups, most, pairs)[0]


def compare_measures(
    measures: Sequence[pd.DataFrame],
    groups: pd.DataFrame,
    most: int,
    names: Sequence[tuple[str, str]] | None = None,
) -> list[pd.DataFrame]:
    """`compare_groups` for several tallies that share a table.

    One kind of unit gets one test throughout: a rank test only if it holds for each such pair.
    """
    names = _names_of_pairs(groups, most) if names is None else names
    pairs = [_pairs(counts, groups, names) for counts in measures]
    unlike = {pair.kinds for some in pairs for pair in some if not alike(pair.first, pair.second)}
    tables = []
    for some in pairs:
        rows = [_test(pair, ranks=pair.kinds not in unlike) for pair in some]
        table = pd.DataFrame(rows, columns=_COLUMNS).astype({"p": float})
        tables.append(table.assign(p_holm=holm(table["p"])))
    return tables


def too_few_units(tests: pd.DataFrame) -> str:
    """A sentence on why some of the `tests` have no p, or nothing if all have one."""
    lacking = tests.loc[tests["least_p"] > LEVEL, "test"]
    if lacking.empty:
        return ""
    needs = "; ".join(f"the {name} test needs {UNITS_NEEDED[name]}" for name in lacking.unique())
    where = "" if len(lacking) == len(tests) else " for some comparisons"
    return f"No p is given{where}, as none could reach {LEVEL} with so few units: {needs}."


def holm(p: ArrayLike) -> Numbers:
    """Holm's adjusted p-values, along the last axis. A missing one doesn't count as a test.

    statsmodels has this too, but collects the whole process's garbage in each call, which can take
    a second.
    """
    values = np.asarray(p, float)
    order = values.argsort(axis=-1)  # Missing ones come last.
    tests_left = np.isfinite(values).sum(axis=-1, keepdims=True) - np.arange(values.shape[-1])
    ascending = np.maximum.accumulate(np.take_along_axis(values, order, -1) * tests_left, axis=-1)
    return np.take_along_axis(np.minimum(ascending, 1), order.argsort(axis=-1), -1)


def unit_means(counts: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """A row for each unit of each group in a `tally`, with the columns of `UnitRates.of`.

    `groups` are the columns that tell groups apart.
    """
    subjects = counts.groupby([*groups, "unit", "subject"])[["total", "choices"]].sum()
    units = subjects.assign(rate=subjects["total"] / subjects["choices"]).groupby([*groups, "unit"])
    table = units[["total", "choices"]].sum()
    table = table.assign(subjects=units.size(), spread=units["rate"].var(ddof=0))
    table["rate"] = table.pop("total") / table["choices"]
    return table.reset_index()


def _pairs(
    counts: pd.DataFrame, groups: pd.DataFrame, wanted: Sequence[tuple[str, str]]
) -> list[_Pair]:
    """The pairs to test. Groups with units in common are paired on those."""
    units = unit_means(counts, ["group"])
    samples = {group: part.set_index("unit") for group, part in units.groupby("group")}
    pairs = []
    for names in wanted:
        if not all(name in samples for name in names):
            continue
        first, second = (samples[name] for name in names)
        common, left_out = first.index.intersection(second.index), 0
        if len(common):
            left_out = len(first) + len(second) - 2 * len(common)
            first, second = first.loc[common], second.loc[common]
        own, other = (groups.loc[name] for name in names)
        sides = UnitRates.of(first, _kind(own)), UnitRates.of(second, _kind(other))
        pairs.append(_Pair((own, other), *sides, len(common) > 0, left_out))
    return pairs


def _test(pair: _Pair, ranks: bool) -> dict[str, Any]:
    """One row of the table of tests."""
    result = compare(pair.first, pair.second, paired=pair.paired, ranks=ranks)
    known = all(group["independent"] for group in pair.groups)
    remarks = {
        "paired": pair.paired,
        f"{counted(pair.left_out, 'unpaired unit')} left out": pair.left_out > 0,
        "too few units": result.too_few,
        "units unknown": not known,
    }
    return {
        "first": pair.groups[0].name,
        "second": pair.groups[1].name,
        "first_mean": np.asarray(pair.first.rates).mean(),
        "second_mean": np.asarray(pair.second.rates).mean(),
        "first_units": pair.first.count,
        "second_units": pair.second.count,
        "unit": " and ".join(dict.fromkeys(group["unit"] for group in pair.groups)),
        "paired": pair.paired,
        "remark": ", ".join(remark for remark, applies in remarks.items() if applies),
        **asdict(result),
        "p": result.p if known else np.nan,
    }


def _kind(group: pd.Series) -> str:
    """What a group's units are, and who plays in them."""
    return f"{group['unit']} of {group['player']}"


def _names_of_pairs(groups: pd.DataFrame, most: int) -> list[tuple[str, str]]:
    """The pairs of groups to test: all of them, unless there are more than `most` groups.

    Then each group is tested against the first in its game and the first with its kind of player.
    Different roles aren't compared, and nor are actions on different scales.
    """
    apart = groups.filter(["role", "scale"])
    if len(groups) <= most:
        pairs = list(itertools.combinations(groups.index, 2))
    else:
        pairs = [
            (similar.index[0], other)
            for keys in (list(groups.filter(["delta", "R", "game"])), ["players"])
            for _, similar in groups.groupby([*keys, *apart], sort=False, dropna=False)
            for other in similar.index[1:]
        ]
    for _, column in apart.items():
        known = column.dropna().to_dict()
        pairs = [pair for pair in pairs if len({known[one] for one in pair if one in known}) < 2]
    return list(dict.fromkeys(pairs))
