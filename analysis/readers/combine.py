"""Several files as one table."""

import pandas as pd

from analysis.labels import numbered
from analysis.readers.actions import ACTIONS
from analysis.readers.names import MOVES
from analysis.readers.rounds import sort_rows
from analysis.readers.sheet import Sheet
from analysis.readers.stages import action_type
from analysis.readers.values import order_ids
from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import labels, stacked_tables
from pd_game.files.sheets.sheet import LINES_PER_FILE, check_size


def combine(sheets: list[Sheet]) -> Sheet:
    """Stack converted sheets, emptying them.

    A file becomes a lab session or a treatment of its own where its subjects or groups would
    otherwise be confused with another file's.
    """
    check_size("The files together", sum(len(sheet.table) for sheet in sheets), 0)
    _refuse_copies(sheets)
    if any("treatment" in sheet.table for sheet in sheets):
        for sheet in sheets:
            _label(sheet, "treatment", sheet.short_name)
    unnamed = [sheet for sheet in sheets if "session" not in sheet.table]
    if _overlap(unnamed, "subject", "supergame") or (
        _overlap(unnamed, "matching_group") and not _overlap(unnamed, "subject")
    ):
        for sheet, name in zip(unnamed, numbered([s.short_name for s in unnamed]), strict=True):
            _label(sheet, "session", name)
    tables = [
        sheet.table.set_axis(sheet.table.index + number * LINES_PER_FILE)
        for number, sheet in enumerate(sheets)
    ]
    for sheet in sheets:
        sheet.table = pd.DataFrame()
    whole = Sheet(
        stacked_tables(tables),
        [sheet.sources[0] for sheet in sheets],
        _notes_once(sheets),
        {old: new for sheet in sheets for old, new in sheet.original_names.items()},
        demo_sessions={session for sheet in sheets for session in sheet.demo_sessions},
        games={name: stage for sheet in sheets for name, stage in sheet.games.items()},
        game_files={name: file for sheet in sheets for name, file in sheet.game_files.items()},
    )
    actions = action_type(whole).categories
    for name in whole.table.columns.intersection([*ACTIONS, *MOVES]):
        whole.table[name] = labels(whole.table[name]).cat.set_categories(actions)
    order_ids(whole)
    sort_rows(whole)
    return whole


def _notes_once(sheets: list[Sheet]) -> list[str]:
    """The sheets' notes. One that several files share is given once."""
    sources: dict[str, list[str]] = {}
    for sheet in sheets:
        for note in sheet.notes:
            own = note.startswith(f"{sheet.short_name}: ")
            names = sources.setdefault(note.removeprefix(f"{sheet.short_name}: "), [])
            names += [sheet.short_name] if own else []
    notes = []
    for sentence, names in sources.items():
        who = f"{names[0]} and {len(names) - 1:,} more" if len(names) > 2 else " and ".join(names)
        notes.append(f"{who}: {sentence}" if who else sentence)
    return notes


def _refuse_copies(sheets: list[Sheet]) -> None:
    """Refuse two sheets with the same rows, such as one download saved twice."""
    seen: dict[tuple[int, int], str] = {}
    for sheet in sheets:
        content = len(sheet.table), int(pd.util.hash_pandas_object(sheet.table, index=False).sum())
        if content in seen:
            raise PdlabError(
                f"{seen[content]} and {sheet.name} hold the same rows, so each would count twice. "
                "Give only one of them."
            )
        seen[content] = sheet.name


def _label(sheet: Sheet, column: str, label: str) -> None:
    """Give a sheet that lacks `column` the same `label` in every row."""
    if column not in sheet.table:
        sheet.table[column] = pd.Series(label, sheet.table.index, dtype="category")
        sheet.note(f"took the file for a {column} of its own.")


def _overlap(sheets: list[Sheet], *columns: str) -> bool:
    """Whether some combination of `columns` within a treatment is in more than one sheet."""
    keys = [
        sheet.table.filter(["treatment", *columns]).drop_duplicates().astype("str")
        for sheet in sheets
        if columns[0] in sheet.table
    ]
    return len(keys) > 1 and bool(pd.concat(keys).duplicated().any())
