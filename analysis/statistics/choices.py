"""A decision table cut down to what the statistics need: scored choices, groups and units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.readers import Source, read_roster
from analysis.sample.games import find_games
from analysis.sample.groups import PEOPLE, find_groups
from analysis.sample.naming import Names, name_groups
from analysis.sample.selection import Scoring, scored_rows
from analysis.sample.windows import supergame_numbers
from analysis.units import Roster, Units, chose_defection, outcome_codes
from pd_game.dilemma.game import OUTCOMES

PREVIOUS = ("first round", *(f"after {outcome}" for outcome in OUTCOMES))

_ROWS_AT_ONCE = 250_000


@dataclass(frozen=True, eq=False)
class Choices:
    """The scored choices of a decision table, in groups.

    Attributes:
        roster: The whole decision table, and who played each row.
        groups: A row for each `group`, in the order to show them: who plays (`player`, and
            `players`, which also names the partners), the game (delta, R, S, T, P, `noisy`),
            `subjects`, `unit` ("lab session"), `units` ("3 lab sessions"), any `part`, and
            whether the user has `renamed` it.
        rows: The window's choices: group, unit, subject, supergame, round, previous and
            cooperates. The index is that of `decisions`, so its other columns can be assigned.
        all_rows: The same for all supergames and rounds.
        units: The independent unit of every row of `decisions`.
        unit_name: What the units of the window's choices are.
        notes: What was left out.
        assumptions: Where the games' parameters came from, if not from their columns.
    """

    roster: Roster
    groups: pd.DataFrame
    rows: pd.DataFrame
    all_rows: pd.DataFrame
    units: Units
    unit_name: str
    notes: tuple[str, ...]
    assumptions: tuple[str, ...]

    @property
    def decisions(self) -> pd.DataFrame:
        """The whole decision table."""
        return self.roster.table

    def column(self, name: str) -> pd.Series:
        """A column of the decision table, for the window's choices."""
        return self.decisions[name].take(self.rows.index)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The window's choices counted by group, unit, subject and `previous` outcome."""
        return tally(self.rows, ["group", "unit", "subject", "previous"])

    def renamed(self, names: Names) -> "Choices":
        """The same choices, with their groups in another order or under other names."""
        named = name_groups(list(self.groups.index), names)

        def relabelled(rows: pd.DataFrame) -> pd.DataFrame:
            ordered = rows["group"].cat.set_categories(list(named))
            return rows.assign(group=ordered.cat.rename_categories(named))

        groups = self.groups.loc[list(named)].rename(index=named)
        rows, all_rows = relabelled(self.rows), relabelled(self.all_rows)
        return replace(self, groups=groups, rows=rows, all_rows=all_rows)


def scored_choices(
    decisions: Source,
    scoring: Scoring,
    by: str | Sequence[str] | None = None,
    cluster: str | None = None,
    names: Names | None = None,
) -> Choices:
    """Read a decision table, and work out its scored choices, groups and units once.

    `by`, `cluster` and `names` are as for `cooperation`.
    """
    roster = read_roster(decisions)
    table = roster.table
    scored = scored_rows(table, scoring)
    kept = scored.without_window
    in_window = scored.mask[kept]
    units = roster.units(cluster)

    played = table if kept.all() else table[kept]
    codes, groups = find_groups(played, by)
    games, assumptions = find_games(played, codes)
    described = pd.concat([groups, games], axis=1).loc[np.bincount(codes[in_window]).nonzero()[0]]
    named = name_groups(list(_in_order(described)["group"]), names)
    labels = pd.Categorical.from_codes(codes, groups["group"]).set_categories(list(named))

    all_rows = _rows(roster, units)
    if "part" in groups:
        all_rows["supergame"] = supergame_numbers(table)
    if not kept.all():
        all_rows = all_rows[kept]
    all_rows.insert(0, "group", labels.rename_categories(named))
    rows = all_rows if in_window.all() else all_rows[in_window]
    if all_rows["group"].hasnans:
        all_rows = all_rows.dropna(subset="group")
    described = described.set_index("group").loc[list(named)].rename(index=named)
    described["renamed"] = [old != new for old, new in named.items()]
    return Choices(
        roster=roster,
        groups=described.assign(**_sizes(rows, units)),
        rows=rows,
        all_rows=all_rows,
        units=units,
        unit_name=units[scored.mask].name,
        notes=scored.notes,
        assumptions=tuple(assumptions),
    )


def tally(rows: pd.DataFrame, keys: Sequence[str], value: str = "cooperates") -> pd.DataFrame:
    """For each combination of `keys`, the `total` of a column and the `choices` that have one.

    The rows are taken in pieces, as pandas needs about a hundred bytes a row to group them.
    """
    pieces = []
    for start in range(0, max(len(rows), 1), _ROWS_AT_ONCE):
        piece = rows.iloc[start : start + _ROWS_AT_ONCE]
        grouped = piece[value].astype(float).groupby([piece[key] for key in keys])
        pieces.append(grouped.agg(total="sum", choices="count"))
    counts = pd.concat(pieces).groupby(list(keys)).sum().reset_index()
    return counts[counts["choices"] > 0]


def _sizes(rows: pd.DataFrame, units: Units) -> dict[str, list[object]]:
    """Each group's number of subjects, and the kind and number of its units."""
    keys = rows[["group", "subject", "unit"]]
    changes = (keys != keys.shift()).any(axis=1)  # A subject's rows lie together.
    subjects = [part for _, part in keys[changes].groupby("group")]
    own_units = [units[part.index.to_numpy()] for part in subjects]
    return {
        "subjects": [part["subject"].nunique() for part in subjects],
        "unit": [own.name for own in own_units],
        "units": [str(own) for own in own_units],
    }


def _in_order(groups: pd.DataFrame) -> pd.DataFrame:
    """The groups in the order to show them.

    People first. Then each kind of player by δ and R, unless all play one game.
    """
    keys = groups[["delta", "R"]].assign(
        others=~groups["players"].str.startswith(PEOPLE), kind=pd.factorize(groups["players"])[0]
    )
    several = len(keys[["delta", "R"]].drop_duplicates()) > 1
    by = ["others", "kind", "delta", "R"] if several else ["others"]
    return groups.loc[keys.sort_values(by, kind="stable").index]


def _rows(roster: Roster, units: Units) -> pd.DataFrame:
    """The columns of `Choices.rows` but `group`, for the whole decision table."""
    table = roster.table
    previous = np.roll(outcome_codes(table), 1) + 1  # The row before's place in PREVIOUS.
    previous[(table["round"] == 1).to_numpy(bool)] = 0
    return table[["supergame", "round"]].assign(
        unit=units.codes,
        subject=roster.subjects,
        previous=pd.Categorical.from_codes(previous, PREVIOUS),
        cooperates=(~chose_defection(table)).astype(np.int8),
    )
