"""The groups that results are given for: one for each design and kind of player."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.columns import find_columns
from analysis.sample.designs import design_columns
from analysis.sample.games import constant, find_games
from analysis.sample.labels import PEOPLE, group_labels, short_player_names
from analysis.sample.naming import Names, name_groups
from analysis.sample.selection import Selection, is_practice
from analysis.stages import game_columns, stages_of
from analysis.units import Codes, Mask, Roster, combined_codes, is_human
from pd_game.errors import PdlabError
from pd_game.rules.stage import StageGame
from pd_game.table import HUMAN

MOST_GROUPS = 10_000

_KINDS = ("player_type", "partner_type")


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of a sample.

    Attributes:
        codes: Each row's place in `table`, or -1 if it has no group.
        table: A row for each group, by its label and in the order to show them. It has who plays
            (`player`, and `players`, which also names the partners), the columns of `find_games`,
            the number of `subjects`, their `unit` ("lab session") and `units` ("3 lab sessions"),
            whether those are known to be `independent`, any `part`, whether the user has `renamed`
            it, and in `by` its value of each column that defines it.
        assumptions: Where the games' parameters came from, if not from their columns.
        notes: Sentences on groups that pool different players.
        stages: By label, each group's stage game; None for the dilemma with simultaneous moves.
        roles: By label, the role (from 0) of each group that has one role of a game with several.
    """

    codes: Codes
    table: pd.DataFrame
    assumptions: tuple[str, ...]
    notes: tuple[str, ...]
    stages: dict[str, StageGame | None]
    roles: dict[str, int]


def find_groups(
    roster: Roster,
    selection: Selection,
    by: str | Sequence[str] | None,
    names: Names | None,
    mixed_players: bool = False,
) -> Grouping:
    """The groups that have a scored row, by the columns `by` or else by the design.

    Kinds of player are kept apart, and so are people who met different kinds of partner. With
    `mixed_players`, programs of one design stay together, and `by` is taken as it stands.
    """
    kept = selection.grouped
    table = roster.table if kept.all() else roster.table[kept]
    keys, asked = _keys(table, by, mixed_players)
    codes = combined_codes(keys, keys.columns)
    if codes.max() >= MOST_GROUPS:
        raise PdlabError(
            f"The data fall into {codes.max() + 1:,} groups; the limit is {MOST_GROUPS:,}. "
            "Choose coarser ones with --by."
        )
    games, assumptions = find_games(table, codes)
    firsts = _first_rows(codes)
    found = pd.concat([_players(table, codes), games], axis=1)
    found["by"] = _defining_values(table, keys.iloc[firsts], firsts, asked)
    if "part" in keys:
        found["part"] = list(keys["part"].iloc[firsts])
    found = found.loc[np.bincount(codes[selection.for_strategies[kept]]).nonzero()[0]]
    if "part" in keys and roster.table["part"][~is_practice(roster.table)].nunique() > 1:
        asked = list(dict.fromkeys([*asked, "part"]))  # Also if only one of them is scored.
    found["group"] = group_labels(keys.iloc[firsts[found.index]].reset_index(drop=True), asked)

    named = name_groups(list(_in_order(found)["group"]), names)
    found = found.reset_index(names="code").set_index("group").loc[list(named)].rename(index=named)
    found["renamed"] = [old != new for old, new in named.items()]
    places = np.full(len(firsts), -1, np.int32)
    places[found.pop("code")] = np.arange(len(found))
    of_rows = np.full(len(kept), -1, np.int32)
    of_rows[kept] = places[codes]
    sizes = _sizes(roster, of_rows, selection.for_strategies)
    notes = _pooling_notes(table, codes) if mixed_players else ()
    stages, roles = _stages(roster.table, of_rows, list(found.index))
    return Grouping(of_rows, found.assign(**sizes), tuple(assumptions), notes, stages, roles)


def _stages(
    table: pd.DataFrame, codes: Codes, labels: list[str]
) -> tuple[dict[str, StageGame | None], dict[str, int]]:
    """The `stages` and `roles` of the groups with these labels."""
    stages, named = stages_of(table), game_columns(table)
    places = dict(enumerate(labels))
    found = {
        name: constant(column, codes).dropna().drop(-1, errors="ignore").rename(places).to_dict()
        for name, column in named.items()
    }
    games, roles = found.get("game", {}), found.get("role", {})
    return (
        {label: stages.get(games.get(label, "")) for label in labels},
        {str(label): int(role) - 1 for label, role in roles.items()},
    )


def kinds_of_player(table: pd.DataFrame, column: str) -> pd.Series:
    """A column of kinds of player, with people first. A blank or a missing column means people."""
    if column not in table:
        return pd.Series(
            pd.Categorical.from_codes(np.zeros(len(table), np.int8), [PEOPLE]), table.index
        )
    kinds = table[column].astype("category")
    others = [kind for kind in kinds.cat.categories if kind not in (HUMAN, PEOPLE)]
    return kinds.cat.set_categories([PEOPLE, *others]).fillna(PEOPLE)


def _keys(
    table: pd.DataFrame, by: str | Sequence[str] | None, mixed_players: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The columns that tell groups apart, and those of them that every label names."""
    asked = list(table.filter(["treatment"])) if by is None else find_columns(table, by)
    keys = table[asked].copy(deep=False)
    if by is None and "part" in table:
        keys["part"] = table["part"]
    people = is_human(table)
    for name in _KINDS if set(_KINDS) & set(table) else ():
        if name in asked:
            keys[name] = kinds_of_player(table, name)
        elif by is None or not mixed_players:
            keys[name] = kinds_of_player(table, name)
            if name == "partner_type":
                keys[name] = keys[name].where(people)
            elif mixed_players:  # Only programs that share a design with people get their names.
                with_people = pd.Series(people, table.index).groupby(combined_codes(keys, asked))
                keys[name] = keys[name].where(with_people.transform("any"))
    if by is None:
        design = design_columns(table)
        keys[list(design)] = design
    elif "game" in (games := game_columns(table)):  # No statistic is of several games.
        keys["game"] = games["game"]
    if "part" in keys and "part_number" in table:
        order = table["part_number"].astype(float).groupby(keys["part"]).mean().sort_values()
        keys["part"] = keys["part"].astype("category").cat.set_categories(list(order.index))
    return keys, asked


def _first_rows(codes: Codes) -> Codes:
    """The first row of each code."""
    changes = np.flatnonzero(np.diff(codes, prepend=-1))
    return changes[np.unique(codes[changes], return_index=True)[1]]


def _players(table: pd.DataFrame, codes: Codes) -> pd.DataFrame:
    """Who plays in each group: `player_type` as in the data, and `player` and `players` to show."""
    if not set(_KINDS) & set(table):
        people = {"player_type": HUMAN, "player": PEOPLE, "players": PEOPLE}
        return pd.DataFrame(people, range(codes.max() + 1))
    own, other = (constant(kinds_of_player(table, name), codes).astype(object) for name in _KINDS)
    short = short_player_names([*own.dropna(), *other.dropna()])
    player = own.map(short).astype("str").fillna("several players")
    alone = other.isna() | (other == own)
    return pd.DataFrame(
        {
            "player_type": own.replace(PEOPLE, HUMAN),
            "player": player,
            "players": player.where(
                alone, player + " vs " + other.map(short).astype("str").fillna("")
            ),
        }
    )


def _defining_values(
    table: pd.DataFrame, values: pd.DataFrame, firsts: Codes, asked: list[str]
) -> list[dict[str, Any]]:
    """Each group's values of the columns that were asked for, and of those that split them."""
    names = list(asked)
    last = combined_codes(values, names).max()
    for name in values.columns.difference(asked, sort=False):
        if last + 1 < len(values) and (more := combined_codes(values, [*names, name]).max()) > last:
            names, last = [*names, name], more
    columns = {name: table[name].iloc[firsts] if name in table else values[name] for name in names}
    for name in set(_KINDS).intersection(names).difference(asked):
        columns[name] = columns[name].where(values[name].notna())
    return [{name: _plain(columns[name].iloc[row]) for name in names} for row in range(len(values))]


def _plain(value: Any) -> Any:
    """A cell as a value that JSON can hold, with 40.0 as 40."""
    if pd.isna(value):
        return None
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | float) else str(value)


def _in_order(groups: pd.DataFrame) -> pd.DataFrame:
    """The groups in the order to show them.

    People first. Then each kind of player by δ and R, unless all play one game.
    """
    keys = [groups["player"].to_numpy() != PEOPLE]
    if combined_codes(groups, ["delta", "R"]).any():
        keys += [
            pd.factorize(groups["players"])[0],
            groups["delta"].to_numpy(),
            groups["R"].to_numpy(),
        ]
    return groups.iloc[np.lexsort(keys[::-1])]


def _sizes(roster: Roster, codes: Codes, scored: Mask) -> dict[str, list[object]]:
    """Each group's number of subjects, and the kind and number of its units."""
    units, rows = roster.units(), np.flatnonzero(scored)
    changes = np.zeros(len(rows), bool)
    for key in (codes, roster.subjects, units.codes):  # A subject's rows lie together.
        changes |= np.diff(key[rows], prepend=-1) != 0
    rows = rows[changes]
    members = [part.to_numpy() for _, part in pd.Series(rows).groupby(codes[rows])]
    own_units = [units[part] for part in members]
    return {
        "subjects": [len(np.unique(roster.subjects[part])) for part in members],
        "unit": [own.name for own in own_units],
        "units": [str(own) if own.are_known else "unknown" for own in own_units],
        "independent": [own.are_known for own in own_units],
    }


def _pooling_notes(table: pd.DataFrame, codes: Codes) -> tuple[str, ...]:
    """A sentence for each kind of player or partner that a group has several of."""
    notes = []
    for name, rows in (("player_type", slice(None)), ("partner_type", is_human(table))):
        if name in table and (table[name][rows].groupby(codes[rows]).nunique() > 1).any():
            notes.append(f"An estimate pools several values of {name}; group by it to split.")
    return tuple(notes)
