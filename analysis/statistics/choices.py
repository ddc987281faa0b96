"""A decision table cut down to what the statistics need."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.readers import Source, read_decisions
from analysis.selection import scored_rows
from analysis.statistics.games import find_games
from analysis.statistics.groups import PEOPLE, find_groups
from analysis.units import Units, chose_defection, independent_units, outcome_codes, subject_codes
from pd_game.game import OUTCOMES

PREVIOUS = ("first round", *(f"after {outcome}" for outcome in OUTCOMES))


@dataclass(frozen=True, eq=False)
class Choices:
    """The scored choices of a decision table, in groups."""

    decisions: pd.DataFrame
    groups: pd.DataFrame
    """By `group`: players, delta, R, S, T, P, subjects, unit and units ("3 lab sessions")."""
    rows: pd.DataFrame
    """The window's choices: group, unit, subject, supergame, round, previous and cooperates."""
    all_rows: pd.DataFrame
    """The same for all supergames. The index of both is that of `decisions`."""
    unit_name: str
    notes: tuple[str, ...]
    """What was left out."""
    assumptions: tuple[str, ...]
    """Where the games' parameters came from, if not from their columns."""


def scored_choices(
    decisions: Source,
    by: str | Sequence[str] | None = None,
    window: str | None = None,
    cluster: str | None = None,
    with_bots: bool = False,
    with_stand_ins: bool = False,
) -> Choices:
    table = read_decisions(decisions)
    scored = scored_rows(table, with_bots=with_bots, with_stand_ins=with_stand_ins)
    kept = scored.mask
    if window is not None:
        scored = scored_rows(table, window, with_bots=with_bots, with_stand_ins=with_stand_ins)
    units = independent_units(table, cluster)
    played = table if kept.all() else table[kept]
    codes, groups = find_groups(played, by)
    games, assumptions = find_games(played, codes)

    in_window = scored.mask[kept]
    order = pd.concat([groups, games], axis=1).loc[np.bincount(codes[in_window]).nonzero()[0]]
    order = _in_order(order)
    all_rows = _rows(table, units)[kept]
    labels = pd.Categorical.from_codes(codes, groups["group"]).set_categories(order["group"])
    all_rows.insert(0, "group", labels)
    rows = all_rows if in_window.all() else all_rows[in_window]

    subjects = rows.drop_duplicates(["group", "subject", "unit"]).groupby("group")
    own_units = [units[part.index.to_numpy()] for _, part in subjects]
    described = order.set_index("group").assign(
        subjects=subjects["subject"].nunique().to_numpy(),
        unit=[own.name for own in own_units],
        units=[str(own) for own in own_units],
    )
    return Choices(
        table,
        described,
        rows,
        all_rows.dropna(subset="group"),
        units[scored.mask].name,
        scored.notes,
        tuple(assumptions),
    )


def _in_order(groups: pd.DataFrame) -> pd.DataFrame:
    """People first. Then each kind of player by δ and R, unless all play one game."""
    keys = groups[["delta", "R"]].assign(
        others=~groups["players"].str.startswith(PEOPLE), kind=pd.factorize(groups["players"])[0]
    )
    several = len(keys[["delta", "R"]].drop_duplicates()) > 1
    by = ["others", "kind", "delta", "R"] if several else ["others"]
    return groups.loc[keys.sort_values(by, kind="stable").index]


def _rows(table: pd.DataFrame, units: Units) -> pd.DataFrame:
    previous = (np.roll(outcome_codes(table), 1) + 1) * (table["round"] > 1).to_numpy(bool)
    return table[["supergame", "round"]].assign(
        unit=units.codes,
        subject=subject_codes(table),
        previous=pd.Categorical.from_codes(previous, PREVIOUS),
        cooperates=(~chose_defection(table)).astype(np.int8),
    )
