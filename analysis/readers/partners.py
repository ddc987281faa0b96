"""Finding the partner's row, to learn their action or to check that the two rows agree."""

import numpy as np
import pandas as pd

from analysis.readers.rounds import NAME_SUPERGAME
from analysis.readers.sheet import Sheet
from analysis.units import GROUP_KEY, SUBJECT_KEY, Codes, Mask, combined_codes
from pd_game.errors import PdlabError

_NOBODY = -1


def pair_partners(sheet: Sheet, starts: Mask, one_supergame: bool) -> Mask:
    """Fill in or check partners' actions in sorted rows, and mark the rounds left unfinished."""
    table = sheet.table
    unfinished = np.zeros(len(table), bool)
    # In a table of several games, only some rows may have a group.
    by_group = "group" in table and not (sheet.games and "partner" in table)
    others = _by_group(sheet) if by_group else None
    if others is None and "partner" in table:
        others = _by_partner(sheet, starts)
    if others is None:
        if "partner_action" in table:
            return unfinished
        raise PdlabError(
            f"{sheet.name} doesn't say what the partner did. Name a column with --columns: "
            "partner_action=NAME, partner=NAME (their id) or group=NAME (shared by the two)."
        )
    alone = others == _NOBODY
    if sheet.unfinished:
        subjects = combined_codes(table, SUBJECT_KEY)
        unfinished = alone & np.append(subjects[1:] != subjects[:-1], True)
    known = "partner_action" in table
    # With a column of partner actions, only a partner who vanishes in mid-supergame is a fault.
    deserted = alone & ~starts & ~np.roll(alone, 1) if known else alone
    if (deserted := deserted & ~unfinished).any():
        row = sheet.first(deserted)
        raise sheet.fault(
            row, f"the row of {sheet.who(row)}'s partner in {sheet.when(row)} is missing."
        )
    if 0 < (lonely := alone & ~unfinished).mean() < 0.1:
        row = sheet.first(lonely)
        sheet.note(
            f"{lonely.sum():,} choices have no partner's row to check them against, the first in "
            f"{sheet.place(row, beside=row)}."
        )
    actions = table["action"].array.take(others, allow_fill=True)
    if known:
        _check_agreement(sheet, actions, others)
    else:
        table["partner_action"] = actions
        sheet.note(f"paired partners by {'group' if by_group else 'their ids'}.")
    if sheet.games:
        _check_roles(sheet, others)
    _copy_from_partner(table, others)
    _check_same_partner(sheet, others, ~starts & ~alone & ~np.roll(alone, 1), one_supergame)
    if known:  # A row that states the partner's action is complete without the partner's row.
        return unfinished & table["partner_action"].isna().to_numpy()
    return unfinished


def _by_group(sheet: Sheet) -> Codes | None:
    """The other row of each group and round; None if the groups aren't pairs and needn't be."""
    table = sheet.table
    groups = combined_codes(table, [*GROUP_KEY, "supergame", "round", "group"])
    sizes = np.where(table["group"].isna(), 1, np.bincount(groups)[groups])
    needed = "partner_action" not in table and "partner" not in table
    if not needed and (sizes == 2).mean() < 0.75:
        if (sizes > 2).any() and "matching_group" not in table:
            sheet.note(
                "the groups aren't pairs. If they are matching groups, say so with "
                "--columns matching_group=NAME."
            )
        return None
    if (sizes > 2).any():
        row = sheet.first(sizes > 2)
        raise sheet.fault(
            row,
            f"group {sheet.cell(row, 'group')} has {sizes[row]} subjects in {sheet.when(row)}; "
            "expected a pair. If groups' numbers start again in each lab session or matching "
            "group, name that column, as in --columns session=NAME.",
        )
    rows = np.arange(len(table))
    # In a pair, the sum of the two rows' numbers less one's own is the other's.
    return np.where(sizes == 2, np.bincount(groups, rows)[groups] - rows, _NOBODY).astype(np.int32)


def _by_partner(sheet: Sheet, starts: Mask) -> Codes:
    """The row of the named partner in the same round, if it names the subject in turn.

    To save time, this matches stretches (a subject's successive rows with one partner) by their
    first rows, the `heads`, and then counts the rounds on from there.
    """
    table = sheet.table
    subject, rounds = table["subject"].array, table["round"].to_numpy()
    partner = table["partner"].cat.set_categories(subject.categories).array
    stretches = np.flatnonzero(starts | (partner.codes != np.roll(partner.codes, 1)))
    lengths = np.diff(stretches, append=len(table))
    heads = table[table.columns.intersection([*SUBJECT_KEY, "supergame"])].iloc[stretches]
    heads = heads.assign(partner=partner[stretches], start=0)
    if len(stretches) > starts.sum():  # Partners change within supergames.
        heads["start"] = rounds[stretches]
    turned = heads.assign(subject=heads["partner"], partner=heads["subject"])
    own, wanted = np.split(combined_codes(pd.concat([heads, turned]), heads.columns), 2)
    found = np.full(2 * len(own), _NOBODY)
    found[own] = np.arange(len(own))
    theirs = np.where(own == wanted, _NOBODY, found[wanted])
    _check_mutual(sheet, heads, turned, stretches, (theirs == _NOBODY) & (own != wanted))

    def spread(values: Codes) -> Codes:
        return np.repeat(values.astype(np.int32), lengths)

    steps = rounds - spread(rounds[stretches][theirs])
    present = (steps >= 0) & (steps < spread(np.where(theirs == _NOBODY, 0, lengths[theirs])))
    return np.where(present, spread(stretches[theirs]) + steps, _NOBODY)


def _check_mutual(
    sheet: Sheet, heads: pd.DataFrame, turned: pd.DataFrame, rows: Codes, unanswered: Mask
) -> None:
    """Refuse a partner who has rows in the supergame but doesn't name the subject in turn."""
    if not unanswered.any():
        return
    if unanswered.all() and "partner_action" in sheet.table:
        if "player_type" not in sheet.table:
            sheet.note(
                "the partners have no rows of their own, so only the subjects are read. If a row "
                "holds a pair, give --columns action1=NAME,action2=NAME."
            )
        return
    both = pd.concat([heads, turned])
    own, wanted = np.split(combined_codes(both, [*SUBJECT_KEY, "supergame"]), 2)
    if (denied := unanswered & np.isin(wanted, own)).any():
        stretch = np.flatnonzero(denied)[0]
        row, other = rows[stretch], rows[np.flatnonzero(own == wanted[stretch])[0]]
        raise sheet.fault(
            row,
            f"{sheet.who(row)} has the partner {sheet.cell(row, 'partner')} in {sheet.when(row)}, "
            f"but that subject doesn't name them for the same rounds "
            f"({sheet.place(other, beside=row)} has {sheet.cell(other, 'partner')}). If the column "
            "doesn't hold subjects' ids, leave it out with --columns partner=.",
        )


def _check_agreement(sheet: Sheet, actions: pd.Categorical, others: Codes) -> None:
    """Refuse a row whose partner action isn't the action in the partner's own row."""
    stated = sheet.table["partner_action"].array.codes
    if (wrong := (stated != actions.codes) & (stated >= 0) & (actions.codes >= 0)).any():
        row = sheet.first(wrong)
        other = others[row]
        raise sheet.fault(
            row,
            f"partners contradict each other in {sheet.when(row)}. The partner action of "
            f"{sheet.who(row)} is {sheet.cell(row, 'partner_action')}, but the action of "
            f"{sheet.who(other)} is {sheet.cell(other, 'action')} "
            f"({sheet.place(other, beside=row)}).",
        )


def _check_roles(sheet: Sheet, others: Codes) -> None:
    """Refuse partners who have the same role in a game whose roles differ."""
    differ = sheet.table["game"].isin([name for name, one in sheet.games.items() if one.has_roles])
    roles = sheet.table["role"].to_numpy()
    if (same := differ & (others != _NOBODY) & (roles == roles[others])).any():
        row = sheet.first(same)
        raise sheet.fault(row, f"{sheet.who(row)} has their partner's role in {sheet.when(row)}.")


def _copy_from_partner(table: pd.DataFrame, others: Codes) -> None:
    """Add who the partner is and who decided for them, from the partner's row."""
    if (others == _NOBODY).mean() > 0.5:
        return
    for own, theirs in (
        ("subject", "partner"),
        ("player_type", "partner_type"),
        ("decided_by", "partner_decided_by"),
    ):
        if own in table and theirs not in table:
            table[theirs] = table[own].array.take(others, allow_fill=True)


def _check_same_partner(sheet: Sheet, others: Codes, going_on: Mask, one_supergame: bool) -> None:
    """Refuse a partner who changes within a supergame, unless the data say that is the design."""
    changed = going_on & (others != np.roll(others, 1) + 1)
    if "matching" in sheet.table:
        changed &= np.asarray(sheet.table["matching"] != "each_round")
    if changed.any():
        row = sheet.first(changed)
        remedy = (
            "A supergame is played with one partner, so check the columns of supergames and "
            "groups. If players were rematched in every round, add a column matching with the "
            "value each_round."
        )
        message = f"{sheet.who(row)} gets another partner in {sheet.when(row)}."
        raise sheet.fault(row, f"{message} {NAME_SUPERGAME if one_supergame else remedy}")
