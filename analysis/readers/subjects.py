"""Tables with a row per subject, such as a lab's subjects.csv, joined to the decision table."""

import io

import numpy as np
import pandas as pd

from analysis.columns import plain
from analysis.readers import cells, exports, values
from analysis.readers.demos import without_demo_subjects
from analysis.readers.names import Given, meaning, recognised, spelled
from analysis.readers.sheet import Sheet, listed
from analysis.units import SUBJECT_KEY, combined_codes, is_human, subject_codes
from pd_game.errors import PdlabError, warn

_ANSWERS_OF_A_LAB = {"quizattempts", "consent", "participantcode"}
_ALL_OF_THE_EXPORT = {"subject", "status", "quizattempts", "quizmistakes", "tableversion"}


def is_subjects_export(sheet: Sheet) -> bool:
    """Whether the sheet is a lab's subjects.csv, and not a table of play."""
    headers = {plain(name) for name in sheet.table}
    if headers >= _ALL_OF_THE_EXPORT:  # A lab's own questions may be called "choice" or "amount".
        return not headers & {"round", "action"}
    roles = {known[0] for name in sheet.table if (known := meaning(name))}
    has_status = "status" in headers and bool(headers & _ANSWERS_OF_A_LAB)
    return (
        (has_status or "quizattempts" in headers)
        and "subject" in headers
        and "amount" not in headers  # That is the export of payments.
        and not roles & {"round", "action"}
    )


def subjects_table(decisions: pd.DataFrame) -> pd.DataFrame | None:
    """All rows of the subjects' files that were read with `decisions`, or None without any.

    Unlike the decision table, it also has those who never made a choice.
    """
    stored = decisions.attrs.get("subjects")
    if not stored:
        return None
    return pd.read_json(io.StringIO(stored), orient="table", precise_float=True)


def join_subjects(decisions: Sheet, sheets: list[Sheet], given: Given) -> pd.DataFrame:
    """Add each subject's answers to their rows of `decisions`, and return all subjects' rows."""
    for sheet in sheets:
        _read(sheet, given)
    names = ", ".join(sheet.name for sheet in sheets)
    subjects = cells.stacked_tables([sheet.table for sheet in sheets]).drop_duplicates()
    subjects = without_demo_subjects(subjects, decisions).reset_index(drop=True)
    table = decisions.table
    rows = _rows_in(subjects, table, names)
    if (rows < 0).all():
        raise PdlabError(f"{names} has none of the subjects who played. Is it of the same study?")
    unknown = np.unique(subject_codes(table)[(rows < 0) & is_human(table)])
    if len(unknown):
        warn(f"{names} has no row for {len(unknown):,} of the subjects; their answers are blank.")
    taken = {plain(name) for name in table}
    added = [name for name in subjects if plain(name) not in taken]
    for name in added:
        table[name] = pd.api.extensions.take(subjects[name].values, rows, allow_fill=True)
    decisions.notes.append(f"{names}: added to each subject's rows: {listed(added, 12)}.")
    return subjects


def _read(sheet: Sheet, given: Given) -> None:
    """Name the columns that identify a subject, and give each column its type."""
    exports.check_version(sheet)
    headers = list(sheet.table)
    found = recognised(headers, SUBJECT_KEY, sheet.name)
    for role in SUBJECT_KEY:
        if given.get(role) and (header := spelled(headers, given[role])):
            found[role] = header
    if "subject" not in found:
        raise PdlabError(
            f"{sheet.name} has no column that pdlab knows as the subject. Call it as the file of "
            f"choices does. Its columns: {listed(headers)}."
        )
    sheet.table = sheet.table.rename(columns={header: role for role, header in found.items()})
    values.clear_missing(sheet)
    if "subject" not in sheet.table:
        raise PdlabError(f"{sheet.name} has no subjects in it.")
    values.read_keys(sheet)
    values.read_numbers(sheet)


def _rows_in(subjects: pd.DataFrame, table: pd.DataFrame, source: str) -> np.ndarray:
    """For each row of `table`, its subject's row in `subjects`, or -1."""
    key = [name for name in SUBJECT_KEY if name in subjects and name in table]
    codes = subject_codes(table)
    players = table.iloc[np.unique(codes, return_index=True)[1]]
    both = pd.concat([part[key].astype("str") for part in (subjects, players)], ignore_index=True)
    both = both.apply(lambda column: column.str.lower())
    listed_codes, playing = np.split(combined_codes(both, key), [len(subjects)])
    if (again := pd.Series(listed_codes).duplicated()).any():
        raise PdlabError(
            f"{source}: subject {subjects['subject'][again].iloc[0]} has rows that differ. Give "
            "only the newest download of each lab session, with its column of lab sessions."
        )
    missing = [name for name in SUBJECT_KEY if name in table and name not in key]
    if (shared := pd.Series(playing).duplicated().to_numpy() & is_human(players)).any():
        raise PdlabError(
            f"{source} can't tell which subject {players['subject'][shared].iloc[0]} it means: "
            f"there are several. Add the column {' or '.join(missing)} to it."
        )
    return np.asarray(pd.Index(listed_codes).get_indexer(playing)[codes])
