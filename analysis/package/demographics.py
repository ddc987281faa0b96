"""Coarsening age and gender, so that no combination of the two singles out a subject."""

from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from analysis.units import subject_codes
from pd_game.files.sheets import cells

DEMOGRAPHICS = ("age", "gender")
FEWEST = 5
"""The least number of subjects who share a published gender, or a band of ages within it."""

_GENDERS = {
    *("female", "woman", "f", "w", "weiblich", "male", "man", "m", "männlich"),
    *("other", "non-binary", "nonbinary", "diverse", "divers", "d"),
    *("unstated", "prefer not to say", "keine angabe", *"0123"),
}


def coarsen(tables: Mapping[str, pd.DataFrame], keep: Collection[str]) -> list[str]:
    """Blank rare genders and band rare ages in all tables alike, and say what changed."""
    changes = []
    if "gender" not in keep and (genders := _people(tables).get("gender")) is not None:
        counts = cells.labels(genders).value_counts()
        known = counts.index.str.lower().isin(_GENDERS)
        common = counts.index[known & (counts >= FEWEST)]
        if not _answers(tables, "gender") <= set(common):
            _replace(tables, "gender", {gender: gender for gender in common})
            changes.append(
                f"A gender is blank if it was free text, or given by fewer than {FEWEST} subjects."
            )
    if "age" not in keep and "age" in (people := _people(tables)):
        bands = _bands(people)
        if any(bands.get(age) != age for age in _answers(tables, "age")):
            _replace(tables, "age", bands)
            changes.append(
                f"Ages are in bands, each with at least {FEWEST} subjects of any gender in it."
                if bands
                else "Ages are left out, since too few subjects gave one."
            )
    return changes


def _people(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """The age and gender of each subject, as far as they are known."""
    decisions = tables["decisions"]
    known = decisions.filter(DEMOGRAPHICS).assign(subject=subject_codes(decisions))
    played = known.groupby("subject").first()
    if "subjects" not in tables:
        return played
    listed = tables["subjects"].filter(DEMOGRAPHICS)
    return listed if set(played) <= set(listed) else played


def _answers(tables: Mapping[str, pd.DataFrame], name: str) -> set[str]:
    columns = [cells.labels(table[name]) for table in tables.values() if name in table]
    return {text for column in columns for text in cells.used(column)}


def _bands(people: pd.DataFrame) -> dict[str, str]:
    """From each age as it is written to its band. An age that is common is its own band."""
    written = cells.labels(people["age"])
    ages = cells.numbers(written).where(lambda years: years.between(1, 120))
    genders = cells.labels(people.get("gender", pd.Series(np.nan, people.index)))
    counts = pd.crosstab(ages.to_numpy(), genders.array.codes)
    is_stated = counts.columns >= 0

    def is_safe(band: pd.DataFrame) -> bool:
        by_gender = band.sum().to_numpy()
        is_rare = is_stated & (by_gender > 0) & (by_gender < FEWEST)
        return bool(by_gender.sum() >= FEWEST and not is_rare.any())

    starts, start = [], 0
    for end in range(1, len(counts) + 1):
        if is_safe(counts.iloc[start:end]):
            starts.append(start)
            start = end
    if start < len(counts):  # The oldest are too few, and join the bands below.
        while starts and not is_safe(counts.iloc[starts[-1] :]):
            starts.pop()
    band_of: dict[float, str] = {}
    for first, end in zip(starts, [*starts[1:], len(counts)], strict=False):
        members = counts.index[first:end]
        band_of |= dict.fromkeys(members, _label(counts.index, first, end))
    pairs = zip(written, ages, strict=True)
    return {text: band_of[age] for text, age in pairs if age in band_of}


def _label(ages: pd.Index, first: int, end: int) -> str:
    """The name of the band of `ages[first:end]`, which gives away neither of the extreme ages."""
    if end - first == 1:
        return f"{ages[first]:g}"
    if end == len(ages):
        return f"{ages[first]:g} or more" if first else "any"
    return f"{ages[first]:g} to under {ages[end]:g}" if first else f"under {ages[end]:g}"


def _replace(tables: Mapping[str, pd.DataFrame], name: str, new: Mapping[str, str]) -> None:
    """Give a column the `new` values, and blanks for all others. An empty one is dropped."""
    for table in tables.values():
        if name in table:
            table[name] = cells.relabel(table[name], lambda texts: texts.map(new))
            if table[name].isna().all():
                del table[name]
