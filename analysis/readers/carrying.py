"""Values that a file holds in the first round alone, as many oTree apps store δ or the treatment.

Left blank in later rounds, such a column would cut each supergame in two when it forms groups.
"""

import re

import numpy as np
import pandas as pd

from analysis.readers.names import ROLES
from analysis.readers.sheet import Sheet
from analysis.units import SUBJECT_KEY, Codes, Mask, combined_codes
from pd_game.files.sheets import cells

_LASTING = (
    *("session", "treatment", "matching_group", "partner", "group", "part", "part_number"),
    *("delta", "R", "S", "T", "P", "g", "l", "player_type", "partner_type", "practice"),
)
# Whatever is asked or measured in the first round says nothing of later ones.
_MOMENTARY = re.compile(r"belie|guess|predict|time|second|message|chat|payoff|point|profit", re.I)


def carry_on_first_rounds(sheet: Sheet) -> None:
    """Fill the later rounds of each column that only first rounds have a value in.

    A value in the subject's very first round holds for all their rounds. Where later supergames
    have values too, each holds for its own supergame.
    """
    table = sheet.table
    gappy = _columns_with_blanks(table)
    if not gappy or "subject" not in table:
        return
    subjects = combined_codes(table, [name for name in SUBJECT_KEY if name not in gappy])
    supergames = combined_codes(table.filter(["supergame"]).assign(_=subjects), ["_", "supergame"])
    first_of_supergame = _row_of_least(supergames, table["round"].to_numpy())
    first_of_subject = first_of_supergame[_row_of_least(subjects, supergames)]
    rows = np.arange(len(table))
    for name, present in gappy.items():
        for firsts, span in ((first_of_subject, "subject"), (first_of_supergame, "supergame")):
            opens = firsts == rows
            if _only_in(opens, present, subjects, first_of_subject) and not present.all():
                filled = table[name].array.take(np.where(present[firsts], firsts, rows))
                if (present[firsts] & ~present).any():
                    table[name] = filled
                    sheet.note(
                        f"{sheet.header(name)} has a value only in each {span}'s first round; "
                        "carried it on to the later ones."
                    )
                break


def _columns_with_blanks(table: pd.DataFrame) -> dict[str, Mask]:
    """For each column that may be carried on and has blanks, the rows that have a value."""
    found = {}
    for name, column in table.items():
        if name in _LASTING or not (name in ROLES or _MOMENTARY.search(name)):
            if name == "treatment":  # NA may be a treatment's name, so it was not yet blanked.
                column = cells.relabel(column, _without_missing_parts)
            if column.hasnans and column.notna().any():
                found[name] = column.notna().to_numpy()
    return found


def _without_missing_parts(names: pd.Series) -> pd.Series:
    """Blanks for NA, and for a treatment joined from columns of which one is blank."""
    return names.mask(names.str.contains(r"^NA$|^\.$|\bnan\b"))


def _row_of_least(codes: Codes, values: np.ndarray) -> Codes:
    """For each row, the row that has the least value among those with the same code."""
    return np.asarray(pd.Series(values).groupby(codes).idxmin().to_numpy()[codes])


def _only_in(opens: Mask, present: Mask, subjects: Codes, first_of_subject: Codes) -> bool:
    """Whether values stand only in the rows that `opens` marks, by design and not by chance.

    A rare event, such as a remark, may happen to fall in a first round. A setting is there in
    the very first round of whoever has it at all, and at least two subjects have it, or all.
    """
    holders = len(np.unique(subjects[present]))
    return bool(
        not (present & ~opens).any()
        and present[first_of_subject[present]].all()
        and holders >= min(2, subjects.max() + 1)
    )
