"""Logs with a row for each screen and a file for each subject, as jsPsych and PsychoPy write."""

from pathlib import Path

import pandas as pd

from analysis.readers import cells
from analysis.readers.actions import ACTIONS
from analysis.readers.sheet import Sheet
from analysis.units import SUBJECT_KEY, anywhere_in, combined_codes

_MOMENT = (*SUBJECT_KEY, "side", "supergame", "round")


def keep_choices(sheet: Sheet) -> None:
    """Leave out the rows of other screens, and practice that is numbered like the real rounds."""
    if not {"round", "action"} <= set(sheet.table):
        return
    table = sheet.table
    no_choice = table.filter(ACTIONS).isna().all(axis=1).to_numpy()
    if no_choice.any():
        # A round that has no other row lacks its choice, and that is a fault.
        chosen = anywhere_in(combined_codes(table, _MOMENT), ~no_choice)
        is_screen = no_choice & (chosen | table["round"].isna().to_numpy())
        sheet.leave_out(is_screen, "without a choice, as other screens")
    table = sheet.table
    if "practice" in table and "part" not in table:
        practice = (cells.flags(table["practice"]) == 1).to_numpy()
        if (practice & anywhere_in(combined_codes(table, _MOMENT), ~practice)).any():
            sheet.leave_out(practice, "of practice, whose rounds are numbered like the real ones")


def name_subject(sheet: Sheet) -> None:
    """Take a file for one subject's, if it names nobody and has each round only once."""
    table = sheet.table
    if "subject" in table or not {"round", "action", "partner_action"} <= set(table):
        return
    if not table.filter(["supergame", "round"]).duplicated().any():
        table["subject"] = pd.Series(Path(sheet.name).stem, table.index, dtype="category")
        sheet.note("no column names the subject, so the file is taken for one subject's.")
