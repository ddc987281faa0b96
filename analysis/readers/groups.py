"""Rounds of more than two players: finding the others' actions, or checking those stated."""

import numpy as np
import pandas as pd

from analysis.readers.sheet import Sheet
from analysis.readers.stages import joined_actions
from analysis.stages import split_actions
from analysis.units import (
    GROUP_KEY,
    SUBJECT_KEY,
    Codes,
    Mask,
    combined_codes,
    linked_sets,
    subject_codes,
)
from pd_game.errors import PdlabError
from pd_game.files.sheets import cells


def gather_groups(sheet: Sheet, players: np.ndarray) -> Mask:
    """Fill in or check `others_actions` in sorted rows, and mark the rounds left unfinished.

    `players` has the number of players in each row's game.
    """
    table, many = sheet.table, players > 2
    stated = "others_actions" in table
    unfinished = np.zeros(len(table), bool)
    if stated and (blank := many & table["others_actions"].isna().to_numpy()).any():
        raise sheet.fault(sheet.first(blank), "the others' actions are blank.")
    if "group" not in table:
        if stated:
            return unfinished
        raise PdlabError(
            f"{sheet.name} doesn't say what the others did. Name a column with --columns: "
            "group=NAME (shared by those who play together) or others_actions=NAME."
        )
    groups = combined_codes(table, [*GROUP_KEY, "supergame", "round", "group"])
    sizes = np.where(table["group"].isna(), 1, np.bincount(groups)[groups])
    if sheet.unfinished and not stated:
        subjects = subject_codes(table)
        unfinished = many & (sizes < players) & np.append(subjects[1:] != subjects[:-1], True)
    if (wrong := many & ~unfinished & (sizes > players if stated else sizes != players)).any():
        row = sheet.first(wrong)
        remedy = (
            " If groups' numbers start again in each lab session or matching group, name that "
            "column, as in --columns session=NAME."
        )
        raise sheet.fault(
            row,
            f"group {sheet.cell(row, 'group')} has {sizes[row]} subjects in {sheet.when(row)}; "
            f"expected {players[row]}.{remedy if sizes[row] > players[row] else ''}",
        )
    _check_same_group(sheet, groups, many & (sizes == players))
    lists = pd.Series(np.nan, table.index, dtype=object)
    for name, stage in sheet.games.items():
        rows = np.flatnonzero(many & (sizes == players) & (table["game"] == name).to_numpy())
        if not len(rows):
            continue
        order = np.lexsort([table["role"].to_numpy()[rows], groups[rows]])
        members = rows[order].reshape(-1, stage.players)
        if stage.has_roles:
            _check_roles(sheet, members)
        places = [np.delete(members, own, axis=1) for own in range(stage.players)]
        others = np.stack(places, axis=1).reshape(len(rows), -1)
        if stated:
            _check_agreement(sheet, members.ravel(), others, stage.has_roles)
        else:
            actions = table["action"].array
            joined = joined_actions(actions.codes[others], actions.categories)
            lists.iloc[members.ravel()] = np.asarray(joined)
    if not stated:
        table["others_actions"] = cells.labels(lists)
        sheet.note("took the others' actions from their rows, by group.")
    if not {"session", "matching_group"} & set(table):
        _add_matching_groups(sheet, groups)
    return unfinished


def _check_same_group(sheet: Sheet, groups: Codes, whole: Mask) -> None:
    """Refuse a group that changes within a supergame, unless the data say that is the design."""
    table = sheet.table
    going_on = whole & np.roll(whole, 1)
    going_on &= np.diff(combined_codes(table, [*SUBJECT_KEY, "supergame"]), prepend=-1) == 0
    if "matching" in table:
        going_on &= np.asarray(table["matching"] != "each_round")
    before = np.roll(groups, 1)
    one_before = np.zeros_like(groups)  # By group, the last round's group of one of its members.
    one_before[groups[going_on]] = before[going_on]
    if (changed := going_on & (one_before[groups] != before)).any():
        row = sheet.first(changed)
        raise sheet.fault(
            row,
            f"{sheet.who(row)} is in a group with other members in {sheet.when(row)}. Check the "
            "columns of supergames and groups. If players were rematched in every round, add a "
            "column matching with the value each_round.",
        )


def _check_roles(sheet: Sheet, members: Codes) -> None:
    """Refuse a group in which two have the same role. `members` has a row for each group."""
    roles = sheet.table["role"].to_numpy()[members]
    if (twice := roles[:, 1:] == roles[:, :-1]).any():
        row = int(members[:, 1:][twice][0])
        raise sheet.fault(
            row, f"{sheet.who(row)} has the same role as another of the group in {sheet.when(row)}."
        )


def _check_agreement(sheet: Sheet, rows: Codes, others: Codes, in_order: bool) -> None:
    """Refuse one of `rows` whose list isn't what the rows of its `others` say."""
    actions = sheet.table["action"].array
    parts = split_actions(sheet.table["others_actions"].array[rows], others.shape[1])
    stated = np.column_stack([part.set_categories(actions.categories).codes for part in parts])
    played = actions.codes[others]
    if not in_order:
        stated, played = np.sort(stated), np.sort(played)
    if (wrong := (stated != played).any(axis=1)).any():
        row, theirs = int(rows[wrong][0]), others[wrong][0]
        raise sheet.fault(
            row,
            f"a group contradicts itself in {sheet.when(row)}. The others' actions of "
            f"{sheet.who(row)} are {sheet.cell(row, 'others_actions')}, but their own rows have "
            f"{', '.join(map(str, actions[theirs]))} ({sheet.place(theirs[0], beside=row)}).",
        )


def _add_matching_groups(sheet: Sheet, groups: Codes) -> None:
    """Number the sets of subjects who are linked by having met, as nothing else names units."""
    table = sheet.table
    subjects = subject_codes(table)
    someone = np.empty(groups.max() + 1, subjects.dtype)
    someone[groups] = subjects
    met = table["group"].notna().to_numpy()
    sets = linked_sets(subjects[met], someone[groups][met], int(subjects.max()) + 1)[subjects]
    table["matching_group"] = cells.in_natural_order(cells.labels(pd.Series(sets + 1, table.index)))
    sheet.note("took each set of subjects who met each other for a matching group.")
