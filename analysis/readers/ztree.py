"""z-Tree's .xls: tab-separated text in which the tables of each period follow one another.

A row starts with the lab session, the number of the z-Tree treatment (a program that was run) and
the table's name. The rest of it is a header, starting with Period, or the values under one.
"""

from collections.abc import Iterable, Sequence

import pandas as pd

from analysis.columns import plain
from analysis.readers.names import Given, meaning, spelled
from analysis.readers.sheet import Sheet
from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import trimmed

_RUN = "ztree_treatment"
_COUNTERS = ("treatmentnumber", "treatmentid")
_PERIOD = ["session", _RUN, "period"]


def is_ztree(rows: Sequence[Sequence[str]]) -> bool:
    """Whether a file's first rows hold the header of one of z-Tree's tables."""
    return any(_is_header(row) and plain(row[2]) in ("globals", "subjects") for row in rows)


def read_ztree(rows: Iterable[Sequence[str]], source: tuple[str, str], given: Given) -> Sheet:
    """The subjects table, with the variables of the globals table beside each period's rows."""
    subjects, constants = _tables(rows)
    if subjects.empty:
        raise PdlabError(f"{source[0]} is a z-Tree file, but its subjects table has no rows.")
    if not constants.empty:
        constants = _without_own_counters(constants)
        constants = constants.drop_duplicates(_PERIOD, keep="last").set_index(_PERIOD)
        subjects = subjects.join(constants.drop(columns=subjects, errors="ignore"), on=_PERIOD)
    sheet = Sheet(subjects, [source])
    sheet.note("read as a z-Tree file, from its subjects and globals tables.")
    if actions := _headers(subjects, "action", given):
        played = (
            subjects[actions].notna().any(axis=1).groupby([subjects["session"], subjects[_RUN]])
        )
        sheet.leave_out(~played.transform("any"), "of z-Tree treatments without an action")
    sheet.leave_out(pd.to_numeric(sheet.table["period"], "coerce") < 1, "of practice periods")
    _name_runs(sheet, given)
    sheet.table = sheet.table.apply(trimmed) if len(sheet.table) else sheet.table
    return sheet


def _without_own_counters(constants: pd.DataFrame) -> pd.DataFrame:
    """Rename z-Tree's own TreatmentNumber and TreatmentID, which aren't the study's treatment."""
    if not set(_COUNTERS) <= set(constants):
        return constants
    return constants.rename(columns={name: f"globals.{name}" for name in _COUNTERS})


def _is_header(row: Sequence[str]) -> bool:
    return len(row) > 3 and plain(row[3]) == "period"


def _tables(rows: Iterable[Sequence[str]]) -> list[pd.DataFrame]:
    """The subjects table and the globals table, each indexed by its lines in the file."""
    records: dict[str, dict[int, dict[str, str]]] = {"subjects": {}, "globals": {}}
    headers: dict[str, list[str]] = {}
    for line, row in enumerate(rows, 1):
        cells = [cell.strip().lstrip("\ufeff") for cell in row]
        cells[1:4] = [cell.removesuffix(".0") for cell in cells[1:4]]  # If saved again as 1.0.
        if len(cells) < 4 or (table := cells[2].lower()) not in records:
            continue
        if _is_header(cells):
            # z-Tree's names are the same in any letter case.
            headers[table] = [cell.lower() for cell in cells[3:]]
        elif table in headers:
            values = zip(headers[table], cells[3:], strict=False)
            records[table][line] = {name: v for name, v in values if name and v not in ("", "-")}
            records[table][line] |= {"session": cells[0], _RUN: cells[1]}
    return [pd.DataFrame(list(table.values()), index=list(table)) for table in records.values()]


def _headers(table: pd.DataFrame, role: str, given: Given) -> list[str]:
    """The headers that may hold one of our columns."""
    if given.get(role):
        return [header] if (header := spelled(table, given[role])) else []
    return [name for name in table if (known := meaning(name)) and known[0] == role]


def _name_runs(sheet: Sheet, given: Given) -> None:
    """Take several z-Tree treatments in a lab session for its supergames.

    If each of them numbers its own supergames, they are taken for treatments.
    """
    table = sheet.table.dropna(axis=1, how="all")
    if table.empty or table.groupby("session")[_RUN].nunique().max() < 2:
        return
    if not (supergame := _headers(table, "supergame", given)):
        role = "supergame"
    elif not _headers(table, "treatment", given) and (
        table.groupby(["session", supergame[0]])[_RUN].nunique().max() > 1
    ):
        role = "treatment"
    else:
        return
    if role not in given:
        sheet.table = table.assign(**{role: table[_RUN]})
        sheet.note(f"took each z-Tree treatment for a {role}.")
