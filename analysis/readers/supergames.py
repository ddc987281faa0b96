"""Finding the supergames in a file that has no column for them."""

from enum import Enum, auto

import numpy as np
import pandas as pd

from analysis.readers.names import ROLES
from analysis.readers.rounds import NAME_SUPERGAME, meetings, sort_rows
from analysis.readers.sheet import Sheet
from analysis.units import GROUP_KEY, SUBJECT_KEY, combined_codes, subject_codes
from pd_game.errors import PdlabError
from pd_game.files.sheets import cells

_LEAST_CHANCE = 1e-6
_FEW_ROUNDS = 10


class Supergames(Enum):
    """What the numbers in the column of supergames are."""

    SHARED = auto()
    """Partners have the same number for their supergame."""
    PER_SUBJECT = auto()
    """Each subject counts their own meetings, so the numbers can't be used to find partners."""
    ONLY_ONE = auto()
    """Nothing tells supergames apart, and each subject's rounds are taken for one."""


def number_supergames(sheet: Sheet, length: int | None) -> Supergames:
    """Give the sheet a column of supergames. `length` is their rounds, if the user gave it."""
    table = sheet.table
    if "supergame" in table:
        if length is not None:
            sheet.note("has a column of supergames, so --supergame-length is not used.")
        if "part" in table and not (sheet.is_ours or sheet.read_before):
            _run_on_through_parts(sheet)
        return Supergames.SHARED
    if "partner" not in table and _from_restarts(sheet, length):
        return Supergames.SHARED
    if length is not None:
        first_round = min(table["round"].min(), 1)
        table["supergame"] = ((table["round"] - first_round) // length + 1).astype(np.int32)
        sheet.note(f"took every {length:,} rounds for a supergame.")
        return Supergames.SHARED
    if "partner" in table and _rounds_run_on_with_new_partners(table):
        _from_rematching(sheet)
        return Supergames.SHARED
    if "partner" in table and "partner_action" in table:
        _from_meetings(sheet)
        return Supergames.PER_SUBJECT
    table["supergame"] = np.int32(1)
    return Supergames.ONLY_ONE


def check_one_supergame(sheet: Sheet, knows_partners: bool) -> None:
    """Refuse to take each subject's rounds for one supergame, unless the data bear that out.

    They do if δ makes so many rounds likely enough. Without δ they do if a known length or an
    unchanging partner says so, or if the rounds are too few for several supergames.
    """
    table = sheet.table
    delta = cells.numbers(table["delta"]) if "delta" in table else pd.Series(np.nan, table.index)
    likely = delta ** (table["round"] - 1) >= _LEAST_CHANCE
    stated = knows_partners or (
        "horizon" in table and cells.numbers(table["horizon"]) >= table["round"]
    )
    if not likely.where(delta < 1, stated | (table["round"] <= _FEW_ROUNDS)).all():
        raise PdlabError(
            f"{sheet.name} has no column of supergames, and its {table['round'].max():,} rounds "
            f"may be several. {NAME_SUPERGAME} If they are one, N is {table['round'].max()}."
        )
    sheet.note("took each subject's rounds for one supergame, as no column numbers supergames.")


def _run_on_through_parts(sheet: Sheet) -> None:
    """Where supergames are counted from 1 in each part, count on from the part before.

    Parts go by `part_number`, else by `part` if that is a number, else by the order of the file.
    """
    table = sheet.table
    if not _repeats_in_another_part(table):
        return
    order = cells.numbers(table.get("part_number", table["part"]))
    if order.hasnans:
        order = pd.Series(np.arange(len(table)), table.index)
    rows = pd.DataFrame(
        {
            "group": combined_codes(table, GROUP_KEY),
            "order": order.to_numpy(),
            "supergame": table["supergame"].to_numpy(),
        }
    )
    codes = combined_codes(table, [*GROUP_KEY, "part"])
    parts = rows.groupby(codes).agg({"group": "first", "order": "min", "supergame": "max"})
    parts = parts.sort_values(["group", "order"])
    from_zero = int(rows["supergame"].min() == 0)
    counts = parts["supergame"] + from_zero
    before = counts.groupby(parts["group"]).cumsum() - counts
    table["supergame"] += before.sort_index().to_numpy(np.int32)[codes]
    sheet.note("supergames start again in each part; counted them on through the parts.")


def _repeats_in_another_part(table: pd.DataFrame) -> bool:
    """Whether most subjects have some round of some supergame in more than one part."""
    moments = combined_codes(table, [*SUBJECT_KEY, "supergame", "round"])
    parts = pd.Series(combined_codes(table, ["part"])).groupby(moments).transform("nunique")
    return bool((parts > 1).groupby(subject_codes(table)).any().mean() > 0.5)


def _meetings(table: pd.DataFrame) -> np.ndarray:
    return meetings(table, combined_codes(table, [*SUBJECT_KEY, "partner", "group"]))


def _rounds_run_on_with_new_partners(table: pd.DataFrame) -> bool:
    """Whether many meetings begin in a later round than the first."""
    opening = pd.Series(table["round"].to_numpy()).groupby(_meetings(table)).min()
    return bool((opening > table["round"].min()).mean() > 0.25)


def _from_meetings(sheet: Sheet) -> None:
    """Number each meeting with a partner as a supergame, where rounds start again with each."""
    table = sheet.table
    numbers = pd.Series(_meetings(table)).groupby(subject_codes(table)).rank(method="dense")
    table["supergame"] = numbers.to_numpy(np.int32)
    sheet.note("took each meeting with a partner for a supergame, in the order of the file.")


def _from_restarts(sheet: Sheet, length: int | None) -> bool:
    """Begin a supergame wherever a subject's rounds start again, if most subjects' rounds do."""
    table = sheet.table
    subjects = subject_codes(table)
    rounds = pd.Series(table["round"].to_numpy())
    opens = rounds == rounds.min()
    numbers = opens.groupby(subjects).cumsum()
    in_order = (opens | (rounds.groupby(subjects).diff() == 1)).all()
    fits = length is None or rounds.max() - rounds.min() < length
    if not (in_order and fits and (numbers.groupby(subjects).max() > 1).mean() > 0.5):
        return False
    runs = pd.DataFrame({"subject": subjects, "number": numbers})
    count = len(runs.drop_duplicates())
    for name in table.columns.difference(ROLES, sort=False):
        both = runs.assign(value=table[name].array).drop_duplicates()
        if (
            len(both) == len(both.drop_duplicates(["subject", "value"])) == count
            and not opens.all()
        ):
            raise PdlabError(
                f"{sheet.name}: a subject's rounds start again with each {name}. Say what that "
                f"is, with --columns supergame={name}, session={name} or treatment={name}."
            )
    table["supergame"] = numbers.to_numpy(np.int32)
    sheet.note("began a new supergame wherever a subject's rounds start again.")
    return True


def _from_rematching(sheet: Sheet) -> None:
    """Begin a supergame for a whole group wherever it is rematched, where rounds run on.

    Going by the group finds the new supergame also of a pair that happens to meet again.
    """
    sheet.table["supergame"] = np.int32(1)
    starts = sort_rows(sheet, NAME_SUPERGAME)
    table = sheet.table
    partners = table["partner"].array.codes
    changed = pd.Series(~starts & (partners != np.roll(partners, 1)))
    groups = combined_codes(table, GROUP_KEY)
    moments = changed.groupby([groups, table["round"].to_numpy()])
    share_rematched = moments.mean()
    rematched = share_rematched > 0
    in_step = (share_rematched[rematched] >= 0.5).all()
    if not in_step or changed[~starts].mean() > 0.9:
        how = "in nearly every round" if in_step else "at different times"
        raise PdlabError(
            f"{sheet.name}: rounds run on while partners change {how}. {NAME_SUPERGAME}"
        )
    numbers = rematched.groupby(level=0).cumsum().to_numpy(np.int32) + 1
    table["supergame"] = numbers[moments.ngroup().to_numpy()]
    sheet.note(
        "began a new supergame wherever subjects were rematched. That misses one in which all kept "
        "their partners; if supergames have one length, give it with --supergame-length N."
    )
