"""Files with a row per pair and round, such as player1, player2, choice1, choice2."""

import numpy as np
import pandas as pd

from analysis.readers.names import DESIGN_COLUMNS, SIDED, Given, meaning, named, recognised, side_of
from analysis.readers.rounds import meetings
from analysis.readers.sheet import Sheet
from analysis.units import combined_codes
from pd_game.errors import PdlabError
from pd_game.files.sheets.cells import labels, stacked_tables

_SEEN_BY_PARTNER = {"subject": "partner", "action": "partner_action", "player_type": "partner_type"}


def unfold_pairs(sheet: Sheet, given: Given) -> bool:
    """If a row holds a pair, give each of the two a row, and say that it did."""
    if not (sides := _sided_columns(sheet, given)):
        return False
    table = sheet.table
    rest = table.drop(columns=[header for both in sides.values() for header in both])
    halves = []
    for own, other in ((0, 1), (1, 0)):
        columns = {name: table[both[own]] for name, both in sides.items()}
        columns |= {
            seen: table[sides[r][other]] for r, seen in _SEEN_BY_PARTNER.items() if r in sides
        }
        halves.append(rest.assign(**columns, side=own + 1))
    sheet.table = stacked_tables(halves).sort_index(kind="stable")
    sheet.original_names |= {header: name for name, both in sides.items() for header in both}
    took = [f"{' and '.join(both)} for {name}" for name, both in sides.items() if name in SIDED]
    sheet.note(f"a row holds a pair; took {', '.join(took)}.")
    return True


def name_players(sheet: Sheet) -> None:
    """Where the two aren't named as individuals, make each game a pair of subjects of its own."""
    table = sheet.table
    if "subject" in table and "partner" in table:
        same = table["subject"].astype("str") == table["partner"].astype("str")
        if not same.any():
            return
        row = sheet.first(same)
        if table["subject"].iloc[row].isdigit():
            raise sheet.fault(row, f"{sheet.who(row)} is on both sides of the pair.")
        table = table.assign(player_type=table["subject"], partner_type=table["partner"])
        reason = f"{sheet.cell(row, 'subject')} meets itself, so the names are kinds of player"
    else:
        reason = "no columns name the players"
    first = table[table["side"] == 1]
    key = ["treatment", "session", "subject", "partner", "group", "supergame"]
    games = np.repeat(meetings(first, combined_codes(first, key)) + 1, 2)
    game, side = pd.Series(games, index=table.index).astype("str"), table["side"]
    sheet.table = table.assign(
        subject=labels(game + "-" + side.astype("str").to_numpy()),
        partner=labels(game + "-" + (3 - side).astype("str").to_numpy()),
        supergame=table.get("supergame", np.int32(1)),
        matching_group=table.get("matching_group", labels(game)),
    )
    sheet.note(f"{reason}; each of the {games.max():,} games counts as two subjects of its own.")


def _sided_columns(sheet: Sheet, given: Given) -> dict[str, list[str]]:
    """From our name, or the file's without its 1 or 2, to the two headers."""
    headers = list(sheet.table)
    sides = _named_sides(headers, given, sheet.name)
    named_by_user = bool(sides)
    unsided = {known[0] for name in headers if (known := meaning(name))} | set(given)
    if not named_by_user and "action" in unsided:
        return {}
    stems: dict[str, dict[str, str]] = {}
    for header in headers:
        if (split := side_of(header)) and not any(header in both for both in sides.values()):
            stems.setdefault("player" if split[0] == "p" else split[0], {})[split[1]] = header
    pairs = {stem: [both["1"], both["2"]] for stem, both in stems.items() if len(both) == 2}
    roles = [role for role in SIDED if role not in sides]
    for role, stem in recognised(list(pairs), roles, sheet.name).items():
        sides[role] = pairs.pop(stem)
    if "subject" not in sides and "subject" in unsided:
        if not named_by_user:  # More likely two choices of one subject.
            return {}
        if len(ids := recognised(headers, ["subject", "partner"], sheet.name)) == 2:
            sides["subject"] = list(ids.values())
    if "action" not in sides:
        return {}
    rest = {
        stem: both for stem, both in pairs.items() if stem not in headers and not _is_core(stem)
    }
    return {role: sides[role] for role in SIDED if role in sides} | rest


def _is_core(stem: str) -> bool:
    """Whether a name is one of ours that can't differ between the two, such as round."""
    known = meaning(stem)
    return known is not None and known[0] not in (*DESIGN_COLUMNS, "g", "l")


def _named_sides(headers: list[str], given: Given, source: str) -> dict[str, list[str]]:
    """The pairs of headers that the user named, as in action1=x,action2=y."""
    sides = {}
    for role in SIDED:
        if any(both := [given.get(role + side, "") for side in "12"]):
            if not all(both):
                raise PdlabError(f"--columns needs both {role}1 and {role}2.")
            sides[role] = [named(headers, role, name, source)[0] for name in both]
    return sides
