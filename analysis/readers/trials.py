"""Logs with a row for each screen and a file for each subject, as jsPsych and PsychoPy write."""

from pathlib import Path

import pandas as pd

from analysis.columns import plain
from analysis.readers.actions import ACTIONS
from analysis.readers.sheet import Sheet
from analysis.units import SUBJECT_KEY, Codes, anywhere_in, combined_codes
from pd_game.files.sheets import cells
from pd_game.table import BY_DEADLINE, BY_PLAYER

_TIMEOUTS = ("timeout", "timedout", "timeouthappened")
_MOMENT = (*SUBJECT_KEY, "side", "supergame", "round")


def keep_choices(sheet: Sheet) -> None:
    """Leave out the rows of other screens, and practice that is numbered like the real rounds."""
    if not {"round", "action"} <= set(sheet.table):
        return
    table = sheet.table
    no_choice = table.filter(ACTIONS).isna().all(axis=1).to_numpy()
    if no_choice.any():
        # A round that has no other row lacks its choice, and that is a fault.
        chosen = anywhere_in(_moments(table), ~no_choice)
        is_screen = no_choice & (chosen | table["round"].isna().to_numpy())
        sheet.leave_out(is_screen, "without a choice, as other screens")
    table = sheet.table
    if "practice" in table and "part" not in table:
        practice = (cells.flags(table["practice"]) == 1).to_numpy()
        if (practice & anywhere_in(_moments(table), ~practice)).any():
            sheet.leave_out(practice, "of practice, whose rounds are numbered like the real ones")


def _moments(table: pd.DataFrame) -> Codes:
    """A code for each subject's round, however its number is written."""
    return combined_codes(table.assign(round=cells.numbers(table["round"])), _MOMENT)


def mark_timeouts(sheet: Sheet) -> None:
    """Take a column that flags timeouts for `decided_by`, so that such choices aren't scored."""
    table = sheet.table
    names = [name for name in table if plain(name.rpartition(".")[2]) in _TIMEOUTS]
    if len(names) == 1 and "decided_by" not in table:
        flags = cells.flags(table[names[0]])
        if (flags == 1).any() and flags.count() == table[names[0]].count():
            codes = (flags == 1).to_numpy("int8")
            table["decided_by"] = pd.Categorical.from_codes(codes, [BY_PLAYER, BY_DEADLINE])
            sheet.note(f"took a 1 in {names[0]} for a choice that the deadline made.")


def name_subject(sheet: Sheet) -> None:
    """Take a file for one subject's, if it names nobody and has each round only once."""
    table = sheet.table
    if "subject" in table or not {"round", "action", "partner_action"} <= set(table):
        return
    if not table.filter(["supergame", "round"]).duplicated().any():
        table["subject"] = pd.Series(Path(sheet.name).stem, table.index, dtype="category")
        sheet.note("no column names the subject, so the file is taken for one subject's.")
