"""Data of other games than the dilemma: each row's stage game, role and actions.

pdlab's own tables name the game in the column `game`. For other files the user names it, or
lists its actions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd

from analysis.columns import plain
from analysis.readers import actions
from analysis.readers.names import Given, named, spelled
from analysis.readers.sheet import Sheet
from analysis.stages import ActionsOnly, is_game_name, moves_of, split_actions, stage_named
from analysis.units import GROUP_KEY, Mask, combined_codes
from pd_game.dilemma.game import ACTIONS, Dilemma
from pd_game.errors import PdlabError, warn
from pd_game.files.sheets import cells
from pd_game.files.sheets.sheet import listed, quoted
from pd_game.rules.stage import StageGame
from pd_game.table import SEPARATOR

_ROLE_HEADERS = ("role", "id_in_group")
_OF_PARTNER = ("partner_action", "signal", "prediction")
_AGREEING = 0.9


@dataclass(frozen=True)
class StatedGame:
    """What the user said about the game: its `name`, each role's `labels`, or both."""

    name: str | None = None
    labels: tuple[tuple[str, ...], ...] = ()

    @classmethod
    def of(cls, game: str | StageGame | None, labels: str | Sequence[str] | None) -> Self:
        """From the options `game` and `actions`."""
        name = game.name if isinstance(game, StageGame) else game
        if labels is None:
            return cls(name)
        text = labels if isinstance(labels, str) else ",".join(map(str, labels))
        lists = ActionsOnly.from_text(text).names
        for own in lists:
            if not all(own) or len({_key(label) for label in own}) < max(len(own), 2):
                raise PdlabError(
                    f"--actions is {quoted(text)}; expected two or more different labels with "
                    "commas between, as in r,p,s."
                )
        return cls(name, lists)

    def __bool__(self) -> bool:
        return bool(self.name or self.labels)


def read_own_games(sheet: Sheet, stated: StatedGame) -> None:
    """Read the column in which pdlab names each row's game, if the sheet has one."""
    header = next((name for name in sheet.table if plain(name) == "game"), None)
    if header is None or cells.is_number(sheet.table[header]):
        return
    column = cells.labels(sheet.table[header])
    if not any(map(is_game_name, cells.used(column))):
        return
    for name in cells.used(column):
        try:
            file = _table_file(sheet, name, stated)
            sheet.games[name] = stage_named(name, file)
        except PdlabError as error:
            raise sheet.fault(sheet.first(column == name), str(error)) from None
        if file:
            sheet.game_files[name] = file
    sheet.table = sheet.table.rename(columns={header: "game"}).assign(game=column)


def _table_file(sheet: Sheet, name: str, stated: StatedGame) -> str | None:
    """The file of a table that is too long to be spelled out in each row."""
    kind, _, file = name.partition("?")[0].partition(":")
    if kind.lower() != "table" or not file:
        return None
    if name in sheet.game_files:
        return sheet.game_files[name]
    if stated.name and stated.name.lower().startswith("table:"):
        return str(Path(stated.name.partition("?")[0][len("table:") :]).expanduser().resolve())
    for path in (Path(sheet.name).parent / Path(file).name, Path(file)):
        if path.is_file():
            return str(path.resolve())
    raise PdlabError(
        f"the game's points are in {file}. Put that file beside the data, or give its place with "
        "--game table:FILE."
    )


def name_columns(sheet: Sheet, given: Given) -> None:
    """Give our names to the columns that only other games have."""
    for ours, usual in (("role", _ROLE_HEADERS), ("others_actions", ("others_actions",))):
        headers = list(sheet.table)
        if given.get(ours):
            theirs: str | None = named(headers, ours, given[ours], sheet.name)[0]
        else:
            found = [] if ours in given else [spelled(headers, name) for name in usual]
            theirs = next(filter(None, found), None)
        if theirs != ours:
            names = {ours: f"{ours} (unused)"} | ({theirs: ours} if theirs else {})
            sheet.table = sheet.table.rename(columns=names)
        if theirs and theirs != ours:
            sheet.original_names[theirs] = ours
            sheet.note(f"took {theirs} for {ours}.")


def add_stated_game(sheet: Sheet, stated: StatedGame) -> None:
    """Give all rows the game that the user named, or the one of the actions that they listed."""
    if stated.name:
        stage = stage_named(stated.name)
    else:
        repeats = _players(sheet) if len(stated.labels) == 1 else 1
        stage = ActionsOnly(stated.labels * repeats)
        stage.check_size()
    labels = stated.labels * (stage.players if len(stated.labels) == 1 else 1)
    if labels and list(map(len, labels)) != list(map(len, stage.actions)):
        lists = dict.fromkeys(listed(own, 6) for own in stage.actions)
        raise PdlabError(
            f"--actions needs the file's label for each action of {stage.title}, in this order: "
            f"{'; '.join(lists)}."
        )
    if "game" in sheet.table:
        sheet.table = sheet.table.rename(columns={"game": "game (unused)"})
    if isinstance(stage, Dilemma):
        sheet.table = sheet.table.assign(**dict(zip("RSTP", stage.payoffs, strict=True)))
    if "game" in stage.columns:
        sheet.table["game"] = pd.Series(stage.name, sheet.table.index, dtype="category")
        sheet.games[stage.name] = stage
        if stated.name and (file := _table_file(sheet, stage.name, stated)):
            sheet.game_files[stage.name] = file


def _players(sheet: Sheet) -> int:
    """The number of players in a round, by the others' actions or the usual size of a group."""
    table = sheet.table
    if "others_actions" in table:
        return 2 + int(cells.labels(table["others_actions"]).str.count(SEPARATOR).mode()[0])
    if "group" not in table or {"partner", "partner_action"} & set(table):
        return 2
    sizes = np.bincount(combined_codes(table, [*GROUP_KEY, "supergame", "round", "group"]))
    return max(2, int(np.bincount(sizes).argmax()))


def players_by_row(sheet: Sheet) -> np.ndarray:
    """The number of players in each row's game."""
    players = np.full(len(sheet.table), 2, np.int8)
    for stage, rows in _rows_by_game(sheet):
        players[rows] = stage.players
    return players


def _rows_by_game(sheet: Sheet) -> list[tuple[StageGame, Mask]]:
    return [(one, (sheet.table["game"] == name).to_numpy()) for name, one in sheet.games.items()]


def read_roles(sheet: Sheet) -> None:
    """Check the column of roles. A game whose roles are alike needs none."""
    table = sheet.table
    column = table.get("role", table.get("side", pd.Series(np.nan, table.index)))
    roles = cells.numbers(column).astype(float)
    if roles.min() == 0:
        roles += 1
        sheet.note("roles count from 0; counted them from 1.")
    for stage, rows in _rows_by_game(sheet):
        wrong = rows & ~roles.isin(range(1, stage.players + 1)).to_numpy()
        if not wrong.any():
            continue
        if not stage.has_roles:
            roles[rows] = 1
            if "role" in table and "role (unused)" not in table:
                table["role (unused)"] = table["role"]
        elif "role" not in table:
            raise PdlabError(
                f"{sheet.name} doesn't say who had which role, and the roles of {stage.title} "
                "differ. Name the column, which counts them from 1, with --columns role=NAME."
            )
        else:
            row = sheet.first(wrong)
            raise sheet.fault(
                row,
                f"the role is {sheet.cell(row, 'role')}; expected a number from 1 to "
                f"{stage.players}.",
            )
    table["role"] = roles if roles.hasnans else roles.astype(np.int8)


def action_type(sheet: Sheet) -> pd.CategoricalDtype:
    """The actions of all the sheet's games, with C and D first if some rows are of the dilemma."""
    has_dilemma = not sheet.games or not sheet.table["game"].isin(list(sheet.games)).all()
    names = [name for stage in sheet.games.values() for own in stage.actions for name in own]
    return pd.CategoricalDtype(list(dict.fromkeys([*ACTIONS * has_dilemma, *names])))


def code_actions(sheet: Sheet, stated: StatedGame, moves: Sequence[str]) -> None:
    """Recode the actions, and the further `moves`, with the names that each row's game has."""
    table, dtype = sheet.table, action_type(sheet)
    games = _rows_by_game(sheet)
    of_dilemma = ~np.any([np.zeros(len(table), bool), *(rows for _, rows in games)], axis=0)
    games.append((Dilemma((1, 0, 0, 0)), of_dilemma))
    roles = table["role"].fillna(1).to_numpy(int) - 1 if sheet.games else np.zeros(len(table), int)
    for name in table.columns.intersection([*actions.ACTIONS, *moves]):
        column, codes = cells.labels(table[name]).array, np.full(len(table), -1, np.int16)
        for stage, rows in games:
            if not rows.any():
                continue
            whose = (roles[rows] + (name in _OF_PARTNER)) % stage.players
            codes[rows] = _coded(column[rows], stage, whose, stated, dtype)
            if (wrong := rows & (codes < 0) & column.notna()).any():
                raise _unknown(sheet, name, wrong, stage, whose[wrong[rows]][0], stated)
        table[name] = pd.Categorical.from_codes(codes, dtype=dtype)
    if "others_actions" in table:
        _code_lists(sheet, games, roles, stated, dtype)
    if stated.name and stated.labels:
        stage = games[0][0]
        pairs = zip(sum(_labels(stage, stated), ()), sum(stage.actions, ()), strict=True)
        sheet.note(f"took {listed(dict.fromkeys(f'{old} for {new}' for old, new in pairs), 8)}.")


def _key(label: str) -> str:
    """A label as it is compared: in small letters, and a number to four places."""
    try:
        return f"{round(float(label), 4):.10g}"
    except ValueError:
        return label.casefold()


def _labels(stage: StageGame, stated: StatedGame) -> tuple[tuple[str, ...], ...]:
    """What the file calls each role's actions."""
    return stated.labels * (stage.players // len(stated.labels)) if stated.labels else stage.actions


def _coded(
    column: pd.Categorical,
    stage: StageGame,
    roles: np.ndarray,
    stated: StatedGame,
    dtype: pd.CategoricalDtype,
) -> np.ndarray:
    """The place in `dtype` of each action of one game, or -1 if its role doesn't have it."""
    places = []
    for labels, names in zip(_labels(stage, stated), stage.actions, strict=True):
        exact = dict(zip(labels, dtype.categories.get_indexer(pd.Index(names)), strict=True))
        alike = {_key(label): place for label, place in exact.items()}
        found = [exact.get(text, alike.get(_key(text), -1)) for text in column.categories]
        places.append([*found, -1])
    return np.array(places, np.int16)[roles, column.codes]


def _code_lists(
    sheet: Sheet,
    games: list[tuple[StageGame, Mask]],
    roles: np.ndarray,
    stated: StatedGame,
    dtype: pd.CategoricalDtype,
) -> None:
    """Recode and check `others_actions`."""
    column = cells.labels(sheet.table["others_actions"])
    lists = pd.Series(np.nan, column.index, dtype=object)
    counts = column.str.count(SEPARATOR).to_numpy(float) + 1
    for stage, rows in games:
        if stage.players == 2 or not (rows := rows & column.notna().to_numpy()).any():
            continue
        parts = split_actions(column.array[rows], stage.players - 1)
        codes = np.column_stack(
            [
                _coded(part, stage, place + (roles[rows] <= place), stated, dtype)
                for place, part in enumerate(parts)
            ]
        )
        wrong = rows.copy()
        wrong[rows] = (codes < 0).any(axis=1) | (counts[rows] != stage.players - 1)
        if wrong.any():
            row = sheet.first(wrong)
            raise sheet.fault(
                row,
                f"the others' actions are {sheet.cell(row, 'others_actions')}; expected "
                f"{stage.players - 1} of {listed(_labels(stage, stated)[0], 8)}, with semicolons "
                "between them.",
            )
        lists[rows] = np.asarray(joined_actions(codes, dtype.categories))
    sheet.table["others_actions"] = cells.labels(lists)


def joined_actions(codes: np.ndarray, names: pd.Index) -> pd.Categorical:
    """The cells of `others_actions`, from a row of codes for each."""
    frame = pd.DataFrame(codes).rename(columns=str)
    kinds = combined_codes(frame, frame.columns)
    distinct = codes[np.unique(kinds, return_index=True)[1]]
    texts = [SEPARATOR.join(row) for row in np.asarray(names, object)[distinct]]
    return pd.Categorical.from_codes(kinds, pd.Index(texts, dtype="str"))


def _unknown(
    sheet: Sheet, name: str, rows: Mask, stage: StageGame, role: int, stated: StatedGame
) -> PdlabError:
    """The error for the first of `rows`, whose action the game doesn't have."""
    row = int(np.flatnonzero(rows)[0])
    remedy = ""
    if stated.name and not stated.labels:
        remedy = " If the file has other labels, list them in this order with --actions."
    return sheet.fault(
        row,
        f"the {name.replace('_', ' ')} is {sheet.cell(row, name)}; expected one of "
        f"{listed(_labels(stage, stated)[role], 8)}.{remedy}",
    )


def check_points(sheet: Sheet) -> None:
    """Warn if a game that the file doesn't spell out gives other points than the file has.

    The points may be in another unit, or discounted, so they are compared in first rounds and up
    to a factor.
    """
    table = sheet.table
    if "payoff" not in table or not cells.is_number(table["payoff"]):
        return
    is_late = (table["round"] > 1).to_numpy()
    for stage, rows in _rows_by_game(sheet):
        if isinstance(stage, ActionsOnly) or not (rows := rows & ~is_late).any():
            continue
        moves = moves_of(table, stage, rows)
        profile, earned = moves.profile, table["payoff"].to_numpy(float)[rows]
        due = np.choose(moves.role, [stage.payoff(role, profile) for role in range(stage.players)])
        known = (np.min(profile, axis=0) >= 0) & ~np.isnan(earned)
        ratios = earned[known & (due != 0)] / due[known & (due != 0)]
        factor = np.median(ratios) if ratios.any() else 1
        wrong = known & ~np.isclose(earned, factor * due, rtol=0.01, atol=0.005)
        if wrong.sum() > (1 - _AGREEING) * known.sum():
            first = (known & ~np.isclose(earned, due)).argmax()
            row = int(np.flatnonzero(rows)[first])
            warn(
                f"{sheet.place(row)}: the payoff is {sheet.cell(row, 'payoff')}, but {stage.title} "
                f"gives {due[first]:g}, and other rows differ too. Check the game, the order of "
                "--actions and the roles."
            )
