"""Giving a file's columns our names."""

import pandas as pd

from analysis.readers.names import ROLES, Given, named, recognised, spelled
from analysis.readers.otree import fields_of
from analysis.readers.sheet import Sheet
from analysis.readers.wide import series_of
from analysis.units import combined_codes
from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import labels
from pd_game.files.sheets.sheet import listed


def given_for_each(sheets: list[Sheet], given: Given) -> list[Given]:
    """For each sheet, the user's entries that name columns which it has.

    An entry that fits no sheet is given to all, so that the first refuses it by name.
    """
    if len(sheets) == 1 or not given:
        return [given] * len(sheets)
    fitting = [_fitting(sheet, given) for sheet in sheets]
    unused = {role: name for role, name in given.items() if not any(role in f for f in fitting)}
    return [entries | unused for entries in fitting]


def _fitting(sheet: Sheet, given: Given) -> dict[str, str]:
    filled = [name for name, column in sheet.table.items() if column.notna().any()]
    headers = [*filled, *fields_of(filled), *series_of(filled)]
    return {
        role: theirs
        for role, theirs in given.items()
        if not theirs
        or theirs in headers
        or all(spelled(headers, name.strip()) for name in theirs.split("+"))
    }


def assign_roles(sheet: Sheet, given: Given) -> None:
    """Rename the columns that the user named and those with well-known names."""
    guess = not sheet.read_before
    table, headers = sheet.table, list(sheet.table)
    found = {
        role: named(headers, role, theirs, sheet.name)
        for role, theirs in given.items()
        if theirs and role in ROLES
    }
    taken = {names[0] for names in found.values() if len(names) == 1}
    taken |= {"game"} if sheet.games else set()  # Elsewhere it may number the supergames.
    free = [name for name in headers if name not in taken and (guess or name in ROLES)]
    wanted = [role for role in ROLES if role not in given]
    found |= {role: [name] for role, name in recognised(free, wanted, sheet.name).items()}
    renamed = {names[0]: role for role, names in found.items() if len(names) == 1}
    columns = {role: _joined(table, found[role]) for role in ROLES if role in found}
    for name in headers:
        if name not in renamed:
            columns[f"{name} (unused)" if name in ROLES else name] = table[name]
    sheet.table = pd.DataFrame(columns, copy=False)
    sheet.original_names |= {theirs: ours for theirs, ours in renamed.items() if theirs != ours}
    took = [f"{'+'.join(names)} for {role}" for role, names in found.items() if names != [role]]
    if took:
        sheet.note(f"took {', '.join(took)}.")


def require(sheet: Sheet, roles: list[str], headers: list[str]) -> None:
    """Refuse a sheet that lacks one of `roles`, and list the file's `headers`."""
    if missing := [role for role in roles if role not in sheet.table]:
        raise PdlabError(
            f"{sheet.name} has no column that pdlab knows as the {' or the '.join(missing)}, or "
            f"that column is blank. Name it with --columns "
            f"{','.join(f'{role}=NAME' for role in missing)}. Its columns: {listed(headers)}."
        )


def _joined(table: pd.DataFrame, names: list[str]) -> pd.Series:
    """One column, or a label such as "32 0.75" for each combination of several."""
    if len(names) == 1:
        return table[names[0]]
    parts = table[names].apply(labels)
    codes = pd.Series(combined_codes(parts, names))
    firsts = codes.drop_duplicates().sort_values().index
    texts = [" ".join(map(str, row)) for row in parts.iloc[firsts].itertuples(index=False)]
    return labels(pd.Series(pd.array(texts, dtype="str").take(codes.to_numpy()), index=table.index))
