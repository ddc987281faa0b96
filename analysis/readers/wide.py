"""Files with a row per subject and a column for each round, such as choice_r1, choice_r2."""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from analysis.readers.names import Given, meaning, spelled
from analysis.readers.sheet import Sheet
from pd_game.files.sheets.cells import labels
from pd_game.files.sheets.sheet import check_size

_ROUND = r"(?:r|rd|round|period|t|trial)[ _.]?"
_NUMBERED = (
    re.compile(rf"(?P<word>{_ROUND})(?P<round>\d{{1,6}})[ _.]+(?P<stem>.+)", re.IGNORECASE),
    re.compile(rf"(?P<stem>.+?)[ _.]+(?P<word>{_ROUND})(?P<round>\d{{1,6}})", re.IGNORECASE),
    re.compile(r"(?P<stem>.*?[^\W\d_])[ _.]*(?P<word>)(?P<round>\d{1,6})"),
)


def unfold_wide(sheet: Sheet, given: Given) -> None:
    """If no column numbers the rounds and each has its column of actions, give each a row."""
    headers = list(sheet.table)
    if _column_of("round", headers, given) or "action1" in given:
        return
    series = series_of(headers)
    if not (action := _column_of("action", series, given)) or _column_of("action", headers, given):
        return
    numbers = sorted(series[action])
    says_round = _numbered(series[action][numbers[0]])["word"]
    if len(numbers) < 3 and not says_round and not _column_of("partner_action", series, given):
        return  # choice1 and choice2 are more likely those of two players.
    series = {
        stem: by_number
        for stem, by_number in series.items()
        if by_number.keys() == set(numbers)
        or (by_number.keys() <= set(numbers) and (meaning(stem) or stem in given.values()))
    }
    unfolded = {header for by_number in series.values() for header in by_number.values()}
    common = [header for header in headers if header not in unfolded and header not in series]
    # A column beside a series of its name is a summary, such as the total payoff.
    summaries = {header: f"{header} (overall)" for header in headers if header in series}
    rounds = [{stem: one[n] for stem, one in series.items() if n in one} for n in numbers]
    table = sheet.table.rename(columns=summaries)
    check_size(sheet.name, len(table) * len(rounds), 0)
    sheet.table = by_round(table, [*common, *summaries.values()], rounds)
    sheet.table["round"] = np.repeat(numbers, len(table))
    sheet.unfinished = True
    sheet.note(f"each round has its own columns, such as {rounds[0][action]}; gave each a row.")


def series_of(headers: Iterable[str]) -> dict[str, dict[int, str]]:
    """The numbered headers by their stem and number: choice_r2 is ["choice"][2]."""
    series: dict[str, dict[int, str]] = {}
    for header in headers:
        if parts := _numbered(header):
            series.setdefault(parts["stem"], {})[int(parts["round"])] = header
    return series


def by_round(table: pd.DataFrame, common: list[str], rounds: list[dict[str, str]]) -> pd.DataFrame:
    """A row per subject and round, with the `common` columns repeated in each.

    Each of `rounds` maps a new column to the header that holds it for that round.
    """
    long = table[common].iloc[np.tile(np.arange(len(table)), len(rounds))]
    blank = np.full(len(table), None)
    for field in dict.fromkeys(field for fields in rounds for field in fields):
        parts = [
            table[fields[field]].to_numpy(object) if field in fields else blank for fields in rounds
        ]
        long[field] = labels(pd.Series(np.concatenate(parts), dtype=object)).array
    return long


def _numbered(header: str) -> dict[str, str]:
    matches = (pattern.fullmatch(header) for pattern in _NUMBERED)
    return next((match.groupdict() for match in matches if match), {})


def _column_of(role: str, headers: Iterable[str], given: Given) -> str | None:
    """The header that the user named for a role, or else the first that may have it."""
    if role in given:
        return spelled(headers, given[role]) if given[role] else None
    return next((name for name in headers if (meaning(name) or [""])[0] == role), None)
