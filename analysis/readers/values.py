"""The type of each column of the decision table."""

from collections.abc import Iterable

import pandas as pd

from analysis.columns import plain
from analysis.readers.actions import ACTIONS
from analysis.readers.names import GENERAL, IDS, MESSAGES
from analysis.readers.settings import text_settings
from analysis.readers.sheet import Sheet
from analysis.units import combined_codes
from pd_game.errors import PdlabError, warn
from pd_game.files.sheets import cells
from pd_game.files.sheets.sheet import listed
from pd_game.table import DECIDERS, HUMAN, names

_TYPES = ("player_type", "partner_type")
_DECIDERS = ("decided_by", "partner_decided_by")
LABELS = tuple(name for name in names(GENERAL, "id", "name", "choice", "action") if name != "game")
NUMBERS = names(GENERAL, "number", "chance")
_FLAGS = names(GENERAL, "flag")
_GAME = ("delta", "R", "S", "T", "P", "g", "l")
_MOST_COUNTED = 10**9


def clear_missing(sheet: Sheet) -> None:
    """Blank the cells that say NA, and drop the columns in which nothing is left."""
    for name in list(sheet.table):
        column = sheet.table[name]
        if not cells.is_number(column) and not _is_literal(sheet, name):
            column = sheet.table[name] = cells.without_missing(column)
        if column.isna().all():
            del sheet.table[name]


def _is_literal(sheet: Sheet, name: str) -> bool:
    """Whether NA in a column is just that text: a treatment, a label, or what a subject wrote."""
    if name in MESSAGES and (sheet.is_ours or sheet.read_before):
        saved_by_r = cells.labels(sheet.table[name]).eq("NA").mean() > 0.5
        return not saved_by_r
    return plain(name) == "treatment" or name in ("config_cooperate_label", "config_defect_label")


def read_keys(sheet: Sheet) -> None:
    """Make labels of ids and other text, and whole numbers of supergames and rounds."""
    table = sheet.table
    for name in table.columns.intersection(LABELS):
        table[name] = cells.relabel(table[name], _as_id if name in IDS else lambda texts: texts)
    for name in table.columns.intersection(_TYPES):
        table[name] = cells.relabel(table[name], lambda t: t.mask(t.str.lower() == HUMAN, HUMAN))
    for name in table.columns.intersection(_DECIDERS):
        _read_decider(sheet, name)
    for name in table.columns.intersection(["supergame", "round"]):
        values = cells.numbers(table[name])
        if name == "supergame" and values.isna().all():
            values = _number_supergames(sheet)
        if (wrong := ~values.between(-_MOST_COUNTED, _MOST_COUNTED) | (values % 1 != 0)).any():
            row = sheet.first(wrong)
            raise sheet.fault(
                row, f"the {name} is {sheet.cell(row, name)}; expected a whole number."
            )
        table[name] = values.astype("int32")
    if "subject" in table and table["subject"].hasnans:
        raise sheet.fault(sheet.first(table["subject"].isna()), "the subject is blank.")


def _number_supergames(sheet: Sheet) -> pd.Series:
    """Numbers for supergames that have names: as in match_2, or else in the file's order."""
    column = cells.labels(sheet.table["supergame"])
    parts = cells.used(column).str.extract(r"^(\D+)(\d{1,9})$")
    if parts[0].notna().all() and parts[0].nunique() == 1:
        return cells.numbers(cells.relabel(column, lambda _: parts[1]))
    header = sheet.header("supergame")
    if plain(header) == "game" and not cells.used(column).str.contains(r"\d").all():
        raise PdlabError(
            f"{sheet.name}: {header} holds {listed(cells.used(column), 3)}, which may be kinds of "
            f"game and not supergames. If so, give --columns treatment={header}."
        )
    sheet.note(f"{header} holds names; numbered the supergames in the order of the file.")
    return pd.Series(pd.factorize(column)[0] + 1, column.index).where(column.notna().to_numpy())


def _as_id(texts: pd.Series) -> pd.Series:
    """Ids without the .0 that other programs add in a column that has blanks."""
    return texts.str.replace(r"^(\d+)\.0$", r"\1", regex=True)


def _read_decider(sheet: Sheet, name: str) -> None:
    valid = {plain(value): value for value in DECIDERS}
    column = cells.relabel(sheet.table[name], lambda texts: texts.map(plain).map(valid))
    if (wrong := column.isna() & sheet.table[name].notna()).any():
        row = sheet.first(wrong)
        expected = listed(valid.values())
        raise sheet.fault(row, f"{name} is {sheet.cell(row, name)}; expected one of {expected}.")
    sheet.table[name] = column


def order_ids(sheet: Sheet) -> None:
    """Put labels in their natural order. Ids that differ only in letter case become one."""
    for name in sheet.table.columns.intersection(LABELS).difference(ACTIONS):
        column = cells.relabel(sheet.table[name], lambda texts: texts)
        texts = cells.used(column).sort_values()
        if name in IDS and (twins := texts.str.lower().duplicated(keep=False)).any():
            warn(f"{sheet.name}: ignored letter case in the {name}s {listed(texts[twins], 6)}.")
            usual = texts.groupby(texts.str.lower()).transform("first")
            column = cells.relabel(column, lambda _: usual)  # noqa: B023
        sheet.table[name] = cells.in_natural_order(column)


def read_numbers(sheet: Sheet, typed: Iterable[str] = ()) -> None:
    """Make numbers of the columns that hold them, except those `typed` already."""
    table = sheet.table
    settings = table.columns.intersection(list(text_settings(table.columns)))
    for name in settings:
        table[name] = cells.in_natural_order(cells.labels(table[name]))
    games = ["game"] if sheet.games else []
    for name in table.columns.difference([*LABELS, *typed, *settings, *games], sort=False):
        column = table[name]
        if name in _FLAGS and not cells.is_number(column):
            column = cells.relabel(
                column, lambda t: t.str.lower().replace({"true": "1", "false": "0"})
            )
        if name in NUMBERS or cells.is_number(column) or cells.looks_numeric(column):
            values = cells.numbers(column)
            if not (wrong := values.isna() & column.notna()).any():
                is_flag = name in _FLAGS and values.isin([0, 1]).all()
                table[name] = values.astype("int8") if is_flag else values
                continue
            row = sheet.first(wrong)
            _refuse_unread_game(sheet, name, row)
            warn(
                f"{sheet.place(row)}: the {name} is {sheet.cell(row, name)}, which isn't a plain "
                "number, so that column is kept as text and not computed with."
            )
            del table[name]
            sheet.original_names[name] = f"{name} (text)"
            name = sheet.original_names[name]
        else:
            _note_text_among_numbers(sheet, name, column)
        table[name] = cells.in_natural_order(cells.relabel(column, lambda texts: texts))


def _refuse_unread_game(sheet: Sheet, name: str, row: int) -> None:
    """Refuse text in a column of the game, if games would be pooled without that column."""
    table = sheet.table
    if name in _GAME and "round" in table:
        treatments = combined_codes(table, ["treatment"])
        if (table[name].groupby(treatments).nunique() > 1).any():
            raise sheet.fault(
                row,
                f"the {name} is {sheet.cell(row, name)}; expected a number. If the column names "
                f"treatments, give --columns treatment={sheet.header(name)}; if it means something "
                f"else, --columns {name}=.",
            )


def _note_text_among_numbers(sheet: Sheet, name: str, column: pd.Series) -> None:
    """Add a note if a column of numbers has a few words in it, and so stays text.

    One "twenty" or #DIV/0! among the ages makes a regression take each age for a category.
    """
    texts = cells.used(column)
    words = texts[cells.numbers(texts).isna()]
    if 0 < len(words) <= len(texts) / 4:
        row = sheet.first(column.isin(words))
        sheet.note(
            f"{name} is kept as text, since {sheet.place(row, beside=row)} has "
            f"{sheet.cell(row, name)} among its numbers."
        )
