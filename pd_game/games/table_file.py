"""A game from a user's table, with a row for each profile: action_1, action_2, points_1, ..."""

import math
import re
from collections.abc import Iterable
from itertools import product
from pathlib import Path

import pandas as pd

from pd_game.errors import PdlabError, check_range
from pd_game.files.sheets import cells
from pd_game.files.sheets.expected import Expected
from pd_game.files.sheets.opening import open_sheets
from pd_game.files.sheets.sheet import Sheet, listed, plain
from pd_game.games.tables import MOST_PROFILES, Table
from pd_game.rules.stage import MOST_PLAYERS, MOST_POINTS

MOST_BYTES = 50_000_000

_HEADER = re.compile(r"(?:(action|choice)|points?|payoffs?)(?:of)?(?:player|role|p)?(\d{1,3})")
_COLUMNS = "action_1, action_2, points_1 and points_2, and so on for more players"


def _meaning(header: str) -> tuple[str, int] | None:
    """("action", 1) for action_1, and ("points", 2) for Payoff 2."""
    match = _HEADER.fullmatch(plain(header))
    return ("action" if match[1] else "points", int(match[2])) if match else None


class _Profiles(Expected):
    content, row = "points", "profile"

    def likeness(self, cells: Iterable[str]) -> int:
        return len(set(map(_meaning, cells)) - {None})

    def is_id(self, header: str) -> bool:
        return (_meaning(header) or [""])[0] == "action"

    def is_points(self, header: str) -> bool:
        return (_meaning(header) or [""])[0] == "points"


def read_table(path: Path) -> Table:
    """The game in a CSV, Excel or Parquet file. Actions are in the order of their first rows."""
    sheet, *more = open_sheets(path, _Profiles(), MOST_BYTES)
    if more:
        raise PdlabError(f"{path} has several sheets with a game. Save one as a file of its own.")
    actions, points = _columns(sheet)
    if sheet.table.empty:
        raise PdlabError(f"{sheet.name} has no rows. It needs one for each profile of actions.")
    chosen, names = _actions(sheet, actions)
    earned = zip(*(_points(sheet, header) for header in points), strict=True)
    rows: dict[tuple[str, ...], int] = {}
    for row, profile in enumerate(zip(*chosen, strict=True)):
        if (first := rows.setdefault(profile, row)) != row:
            raise sheet.fault(
                row,
                f"the profile {', '.join(profile)} is there twice, here and in "
                f"{sheet.place(first, beside=row)}.",
            )
    _refuse_missing(sheet, names, rows)
    by_row = list(earned)
    try:
        return Table(names, tuple(by_row[rows[one]] for one in product(*names)), path.name)
    except PdlabError as error:
        raise PdlabError(f"{sheet.name}: {error}") from None


def _columns(sheet: Sheet) -> tuple[list[str], list[str]]:
    """The headers of each role's actions, and those of its points."""
    found: dict[tuple[str, int], str] = {}
    for header in sheet.table:
        if (meaning := _meaning(header)) and found.setdefault(meaning, header) != header:
            raise PdlabError(f"{sheet.name} has the column {meaning[0]}_{meaning[1]} twice.")
    players = max([2, *(role for _, role in found)])
    check_range(f"{sheet.name}: the number of players", players, 2, MOST_PLAYERS)
    wanted = [(kind, role + 1) for kind in ("action", "points") for role in range(players)]
    if missing := [f"{kind}_{role}" for kind, role in wanted if (kind, role) not in found]:
        raise PdlabError(
            f"{sheet.name} has no column {listed(missing)}. A game's table has the columns "
            f"{_COLUMNS}. This one's: {listed(sheet.table)}."
        )
    headers = [found[meaning] for meaning in wanted]
    return headers[:players], headers[players:]


def _actions(
    sheet: Sheet, headers: list[str]
) -> tuple[list[list[str]], tuple[tuple[str, ...], ...]]:
    """For each role, its action in each row, and its distinct actions.

    Letter case makes no other action. Roles with the same actions have them in the same order.
    """
    spellings: dict[str, str] = {}
    orders: dict[frozenset[str], tuple[str, ...]] = {}
    chosen, names = [], []
    for header in headers:
        column = cells.without_missing(sheet.table[header])
        if column.hasnans:
            row = sheet.first(column.isna())
            raise sheet.fault(row, f"{header} is {sheet.cell(row, header)}; expected an action.")
        own = [spellings.setdefault(name.casefold(), name) for name in column]
        chosen.append(own)
        names.append(orders.setdefault(frozenset(own), tuple(dict.fromkeys(own))))
    return chosen, tuple(names)


def _points(sheet: Sheet, header: str) -> list[float]:
    points: pd.Series = cells.numbers(sheet.table[header]).astype(float)
    if (wrong := ~points.between(-MOST_POINTS, MOST_POINTS)).any():
        row = sheet.first(wrong)
        raise sheet.fault(
            row,
            f"{header} is {sheet.cell(row, header)}; expected a number of at most {MOST_POINTS:,}.",
        )
    return points.tolist()


def _refuse_missing(
    sheet: Sheet, names: tuple[tuple[str, ...], ...], rows: dict[tuple[str, ...], int]
) -> None:
    """Name the first profile that has no row."""
    profiles = math.prod(map(len, names))
    if profiles > len(rows):
        first = next(one for one in product(*names) if one not in rows)
        more = profiles - len(rows) - 1
        lists = "; ".join(dict.fromkeys(listed(own, 8) for own in names))
        raise PdlabError(
            f"{sheet.name} has no row for the profile {', '.join(first)}"
            f"{f', nor for {more:,} more' if more else ''}. Its actions are {lists}."
        )
    check_range(f"{sheet.name}: the number of profiles", profiles, 1, MOST_PROFILES)
