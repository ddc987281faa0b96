"""Leaving out play that is no data: demos, and the bots with which oTree tests an app."""

import numpy as np
import pandas as pd

from analysis.columns import plain
from analysis.readers.sheet import Sheet
from analysis.units import Mask, anywhere_in, combined_codes
from pd_game.files.sheets.cells import flags, labels, used

_OTREE_DEMO, _OTREE_BOT = "sessionisdemo", "participantisbot"
_KEEP = "--with-demos keeps them"


def leave_out_demo_sessions(sheet: Sheet) -> None:
    """Drop demos and lab sessions of test bots alone, unless the sheet holds nothing else.

    This comes before any check of the rounds, since a demo is often left half played.
    """
    bots = _marked(sheet.table, _OTREE_BOT)
    unreal = _marked(sheet.table, "demo", _OTREE_DEMO)
    if bots.any():
        unreal = unreal | ~anywhere_in(combined_codes(sheet.table, ["session"]), ~bots)
    if unreal.all():
        sheet.only_demos = True
    elif unreal.any():
        sheet.demo_sessions = _sessions(sheet.table[unreal]) - _sessions(sheet.table[~unreal])
        sheet.leave_out(unreal, f"of demos or test runs; {_KEEP}")


def leave_out_test_bots(sheet: Sheet) -> None:
    """Drop test bots that played among people, once the people know their partners' actions."""
    if not sheet.only_demos:
        bots = _marked(sheet.table, _OTREE_BOT)
        sheet.leave_out(bots, f"of oTree's bots, but not those of the people they met; {_KEEP}")


def without_demo_files(sheets: list[Sheet]) -> list[Sheet]:
    """The sheets that hold real play, or all of them if none does."""
    real = [sheet for sheet in sheets if not sheet.only_demos]
    for sheet in sheets:
        if sheet.only_demos and real:
            real[0].demo_sessions |= _sessions(sheet.table)
            real[0].notes.append(
                f"{sheet.short_name}: left out, as it holds only demos or test runs; {_KEEP}."
            )
        elif sheet.only_demos:
            sheet.note("all play is from demos or test runs, such as a plan or a rehearsal.")
    return real or sheets


def without_demo_subjects(subjects: pd.DataFrame, decisions: Sheet) -> pd.DataFrame:
    """A table of subjects without those of demos, unless their play is in `decisions`."""
    if "session" not in subjects:
        return subjects
    unreal = _marked(subjects, "demo") | subjects["session"].isin(decisions.demo_sessions)
    played = subjects["session"].isin(_sessions(decisions.table))
    return subjects[played | ~unreal]


def _sessions(table: pd.DataFrame) -> set[str]:
    return set(used(labels(table["session"]))) if "session" in table else set()


def _marked(table: pd.DataFrame, *names: str) -> Mask:
    """The rows that have a 1 in one of the columns, whose `names` are without punctuation."""
    marked = np.zeros(len(table), bool)
    for header in table:
        if plain(header) in names:
            marked |= (flags(table[header]) == 1).to_numpy()
    return marked
