"""Putting rounds in order, and finding those that are doubled or missing."""

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.readers.sheet import Sheet
from analysis.units import SUBJECT_KEY, Codes, Mask, combined_codes, is_human, subject_codes
from pd_game.errors import PdlabError

NAME_SUPERGAME = (
    "Name the column of supergames with --columns supergame=NAME or, if all have the same number "
    "of rounds, give it with --supergame-length N."
)
_MOST_STRAYS = 20


def sort_rows(sheet: Sheet, hint: str = "") -> Mask:
    """Sort by subject, supergame and round, and mark the first row of each supergame."""
    supergames = combined_codes(sheet.table, [*SUBJECT_KEY, "supergame"])
    key = supergames.astype(np.int64) * 2**32 + sheet.table["round"].to_numpy()
    if (key[1:] < key[:-1]).any():
        order = np.argsort(key, kind="stable")
        key, supergames = key[order], supergames[order]
        table = sheet.table
        columns = {name: table.pop(name).array.take(order) for name in list(table)}
        sheet.table = pd.DataFrame(columns, index=table.index[order], copy=False)
    if (again := np.append(False, key[1:] == key[:-1])).any():
        row = sheet.first(again)
        if not hint and again.mean() > 0.1 and len(sheet.sources) == 1:
            hint = (
                "If subjects' numbers start again in each lab session or treatment, name that "
                "column, as in --columns session=NAME."
            )
        message = f"{sheet.who(row)} has {sheet.when(row)} twice, here and in "
        raise sheet.fault(row, f"{message}{sheet.place(row - 1, beside=row)}. {hint}".strip())
    return np.append(True, supergames[1:] != supergames[:-1])


def check_gaps(sheet: Sheet, starts: Mask) -> None:
    """Refuse a supergame that skips a round. `starts` marks each supergame's first row."""
    rounds = sheet.table["round"].to_numpy()
    if (gaps := ~starts & (rounds != np.roll(rounds, 1) + 1)).any():
        row = sheet.first(gaps)
        raise _missing(sheet, row, rounds[row - 1] + 1)


def count_from_one(sheet: Sheet, starts: Mask) -> None:
    """Renumber rounds that count from 0, or that run on from one supergame to the next.

    `starts` marks each supergame's first row. A supergame that lacks its first rounds is refused.
    """
    rounds, supergames = (sheet.table[name].to_numpy() for name in ("round", "supergame"))
    # From here on, arrays have an entry for each supergame of each subject.
    firsts = np.flatnonzero(starts)
    subjects = subject_codes(sheet.table.iloc[firsts])
    has_earlier = np.append(False, subjects[1:] == subjects[:-1])
    after_gap = has_earlier & (supergames[firsts] != supergames[firsts - 1] + 1)
    opening = rounds[firsts]
    if_running_on = rounds[firsts - 1] + 1
    from_zero = np.median(opening) == 0 or (opening[~has_earlier] == 0).all()
    base = 0 if from_zero else 1

    expected = np.full(len(firsts), base)
    if _mostly(opening >= if_running_on, among=has_earlier):
        # Where the round before is unknown, any opening round has to be believed.
        expected = np.where(has_earlier | (supergames[firsts] > 1), opening, base)
        adjoining = has_earlier & ~after_gap
        if _mostly(opening == if_running_on, among=adjoining):
            expected[adjoining] = if_running_on[adjoining]
        sheet.note("rounds run on through the supergames; counted them from 1 in each.")
    elif from_zero:
        sheet.note("rounds count from 0; counted them from 1.")
    if (wrong := opening != expected).any():
        row = sheet.first(np.isin(np.arange(len(rounds)), firsts[wrong]))
        raise _missing(sheet, row, expected[np.searchsorted(firsts, row)])

    if (opening != 1).any():
        lengths = np.diff(firsts, append=len(rounds))
        sheet.table["round"] = rounds - np.repeat(opening - 1, lengths)
    if (gaps := firsts[after_gap & is_human(sheet.table.iloc[firsts])]).size:
        row = gaps[0]
        sheet.note(
            f"{sheet.who(row)} has no supergame {supergames[row - 1] + 1}, before "
            f"{sheet.place(row, beside=row)}. Check that no rows are missing: supergames are "
            f"skipped in {counted(len(gaps), 'place')}."
        )


def _mostly(condition: Mask, among: Mask) -> bool:
    return bool(among.any() and condition[among].mean() > 0.5)


def _missing(sheet: Sheet, row: int, expected: int) -> PdlabError:
    """The error for a row that should have been round `expected`."""
    found = f"{sheet.who(row)} has {sheet.when(row)}"
    if expected > sheet.table["round"].iloc[row]:
        return sheet.fault(row, f"{found}, where round {expected} was expected.")
    blank = [name for name in SUBJECT_KEY if pd.isna(sheet.table.iloc[row].get(name, ""))]
    cause = f" The {blank[0]} is blank here." if blank else ""
    return sheet.fault(row, f"{found}, but round {expected} is missing.{cause}")


def refuse_stray_row(sheet: Sheet) -> None:
    """Blame a mistyped id, if a subject has just one row and it fits a hole in another's rounds.

    Other checks would report that hole, on a line where nothing is wrong.
    """
    table = sheet.table
    subjects = subject_codes(table)
    sizes = np.bincount(subjects)
    strays = np.flatnonzero(sizes[subjects] == 1)
    if sizes.max() == 1 or len(strays) > _MOST_STRAYS:
        return
    rounds, supergames = (table[name].to_numpy() for name in ("round", "supergame"))
    for row in strays:
        others = (supergames == supergames[row]) & (sizes[subjects] > 1)
        present = subjects[others & (rounds == rounds[row])]
        lacking = others & ~np.isin(subjects, present)
        for neighbour in (rounds[row] + 1, rounds[row] - 1):
            if (beside := lacking & (rounds == neighbour)).any():
                raise _stray(sheet, int(row), np.flatnonzero(beside)) from None


def _stray(sheet: Sheet, row: int, beside: Codes) -> PdlabError:
    table = sheet.table
    nearest = beside[np.abs(table.index[beside] - table.index[row]).argmin()]
    key = [name for name in SUBJECT_KEY if name in table]
    wrong = [name for name in key if sheet.cell(row, name) != sheet.cell(nearest, name)][-1]
    return sheet.fault(
        row,
        f"the {wrong} is {sheet.cell(row, wrong)}, which leaves this row without any other of "
        f"its subject. Is it a slip for {sheet.cell(nearest, wrong)}? There, "
        f"{sheet.when(row)} is missing.",
    )


def meetings(table: pd.DataFrame, pairs: Codes) -> Codes:
    """A code for each game, in the file's order.

    `pairs` has a code for each pair. A pair whose rounds start again is in a new game.
    """
    openings = pd.Series(table["round"].to_numpy() == table["round"].min()).groupby(pairs)
    repeat = openings.cumsum().where(openings.transform("sum") > 1, 0)
    return np.asarray(pd.factorize(pairs.astype(np.int64) * (len(table) + 1) + repeat)[0])
