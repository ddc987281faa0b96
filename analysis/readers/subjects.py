"""Tables with a row per subject, such as a lab's subjects.csv, joined to the decision table."""

import io
import warnings

import numpy as np
import pandas as pd

from analysis.columns import plain
from analysis.readers import exports, otree, values
from analysis.readers.demos import without_demo_subjects
from analysis.readers.names import Given, meaning, recognised, spelled
from analysis.readers.sheet import Sheet
from analysis.units import SUBJECT_KEY, combined_codes, is_human, subject_codes
from pd_game.errors import PdlabError, warn
from pd_game.files.sheets import cells
from pd_game.files.sheets.sheet import listed

Key = tuple[str, ...]
"""The columns that identify a subject."""

_CODE = "participant_code"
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
    """Add each subject's answers to their rows of `decisions`, and return all subjects' rows.

    Files that identify subjects by the same columns are put together first.
    """
    by_key: dict[tuple[str, ...], list[Sheet]] = {}
    has_codes = any(is_subjects_export(sheet) and _CODE in sheet.table for sheet in sheets)
    for sheet in sorted(sheets, key=is_subjects_export, reverse=True):
        key = _read(sheet, given, decisions.table, has_codes or _CODE in decisions.table)
        by_key.setdefault(key, []).append(sheet)
    everyone = None
    for key, alike in by_key.items():
        names = ", ".join(sheet.name for sheet in alike)
        subjects = without_demo_subjects(_merged(alike, key, names), decisions)
        subjects = subjects.reset_index(drop=True)
        _add_to_decisions(decisions, subjects, key, names)
        if everyone is None:
            everyone = subjects
        elif set(key) & set(everyone) & {"subject", _CODE}:
            _add_columns(everyone, subjects, _rows_in(subjects, everyone, key, names))
    assert everyone is not None
    return everyone


def _add_to_decisions(decisions: Sheet, subjects: pd.DataFrame, key: Key, names: str) -> None:
    table = decisions.table
    rows = _rows_in(subjects, table, key, names)
    if (rows < 0).all():
        raise PdlabError(f"{names} has none of the subjects who played. Is it of the same study?")
    unknown = np.unique(subject_codes(table)[(rows < 0) & is_human(table)])
    if len(unknown):
        warn(f"{names} has no row for {len(unknown):,} of the subjects; their answers are blank.")
    added = _add_columns(table, subjects, rows)
    decisions.notes.append(f"{names}: added to each subject's rows: {listed(added, 12)}.")


def _add_columns(table: pd.DataFrame, subjects: pd.DataFrame, rows: np.ndarray) -> list[str]:
    """Add the columns that `table` lacks, from these `rows` of `subjects`, and name them."""
    taken = {plain(name) for name in table}
    added = [name for name in subjects if plain(name) not in taken]
    with warnings.catch_warnings(action="ignore", category=pd.errors.PerformanceWarning):
        for name in added:
            table[name] = pd.api.extensions.take(subjects[name].values, rows, allow_fill=True)
    return added


def _read(sheet: Sheet, given: Given, decisions: pd.DataFrame, has_codes: bool) -> Key:
    """Give each column its type, and return those that identify a subject, under our names."""
    is_from_a_lab = is_subjects_export(sheet)
    exports.check_version(sheet)
    if is_from_otree := otree.is_export(sheet):
        otree.by_participant(sheet)
    headers = list(sheet.table)
    found = recognised(headers, SUBJECT_KEY, sheet.name)
    if is_from_a_lab:
        found["subject"] = next(name for name in headers if plain(name) == "subject")
    named = {role: spelled(headers, given[role]) for role in SUBJECT_KEY if given.get(role)}
    found |= {role: header for role, header in named.items() if header}
    if is_from_otree and not named.get("subject"):  # Its treatment may be another app's.
        found = {role: header for role, header in found.items() if role != "treatment"}
    if plain(code := found.get("subject", "")) == plain(_CODE):
        if has_codes:
            found = {_CODE: code}
        elif is_from_otree and not sheet.table[code].isin(cells.used(decisions["subject"])).any():
            found["subject"] = otree.NUMBER  # A lab's subjects have the participants' numbers.
    if not found.keys() & {"subject", _CODE}:
        raise PdlabError(
            f"{sheet.name} has no column that pdlab knows as the subject. Call it as the file of "
            f"choices does. Its columns: {listed(headers)}."
        )
    sheet.table = sheet.table.rename(columns={header: role for role, header in found.items()})
    values.clear_missing(sheet)
    if not {"subject", _CODE} & set(sheet.table):
        raise PdlabError(f"{sheet.name} has no subjects in it.")
    values.read_keys(sheet)
    values.read_numbers(sheet, typed=[_CODE])
    return tuple(name for name in (*SUBJECT_KEY, _CODE) if name in found and name in sheet.table)


def _merged(sheets: list[Sheet], key: Key, names: str) -> pd.DataFrame:
    """The sheets' rows, with those of one subject made one. They must not contradict each other."""
    table = cells.stacked_tables([sheet.table for sheet in sheets]).drop_duplicates()
    codes = combined_codes(table, key)
    if len(np.unique(codes)) == len(table):
        return table
    subjects = table.groupby(codes, sort=False)
    if (differing := subjects.nunique() > 1).any(axis=None):
        column = differing.any().idxmax()
        subject = table[key[-1]][codes == differing[column].idxmax()].iloc[0]
        raise PdlabError(
            f"{names}: subject {subject} has rows that differ in {column}. Give only the newest "
            "download of each lab session, with its column of lab sessions."
        )
    return subjects.first()


def _rows_in(subjects: pd.DataFrame, table: pd.DataFrame, key: Key, source: str) -> np.ndarray:
    """For each row of `table`, its subject's row in `subjects`, or -1."""
    shared = [name for name in key if name in table]
    codes = subject_codes(table)
    players = table.iloc[np.unique(codes, return_index=True)[1]]
    both = pd.concat([part[shared].astype("str") for part in (subjects, players)])
    both = both.reset_index(drop=True).apply(lambda column: column.str.lower())
    listed_codes, playing = np.split(combined_codes(both, shared), [len(subjects)])
    if (again := pd.Series(listed_codes).duplicated()).any():
        lacking = " or ".join(name for name in key if name not in shared)
        raise PdlabError(
            f"{source} has several rows for subject {subjects[key[-1]][again].iloc[0]}"
            + (
                f", and the choices have no column {lacking} to tell them apart."
                if lacking
                else "."
            )
        )
    is_ambiguous = pd.Series(playing).duplicated().to_numpy() & np.isin(playing, listed_codes)
    if (is_ambiguous := is_ambiguous & is_human(players)).any():
        missing = [name for name in SUBJECT_KEY if name in table and name not in shared]
        raise PdlabError(
            f"{source} can't tell which subject {players['subject'][is_ambiguous].iloc[0]} it "
            f"means: there are several. Add the column {' or '.join(missing)} to it."
        )
    return np.asarray(pd.Index(listed_codes).get_indexer(playing)[codes])
