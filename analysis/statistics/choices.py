"""The scored choices of a sample, as the rows that statistics are made from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.measures import ACTION, COOPERATION, Measure, measures_of
from analysis.sample import Sample
from analysis.sample.games import GAME
from analysis.sample.windows import supergame_numbers
from analysis.stages import stages_of
from analysis.units import Roster, Units, chose_defection, outcome_codes
from pd_game.dilemma.game import ACTIONS, OUTCOMES
from pd_game.errors import PdlabError
from pd_game.rules.stage import StageGame
from pd_game.table import SEPARATOR

PREVIOUS = ("first round", *(f"after {outcome}" for outcome in OUTCOMES))
LATER = "later round"
"""What stands in `previous` after the first round, in games that have other outcomes."""
MOST_GROUPS = 300

_ROWS_AT_ONCE = 250_000


@dataclass(frozen=True, eq=False)
class Choices:
    """A sample's scored choices, and what is measured of them.

    Attributes:
        sample: The sample.
        groups: Those of `Sample.groups` that have a scored choice, with the name of their `game`
            and their `role` from 1. Both are blank in the dilemma.
        rows: The window's choices: group, unit, subject, supergame, round, previous and
            cooperates. The index is that of `decisions`, so its other columns can be assigned.
            If some rows are of other games, all have action, number, points and efficiency too.
            A unit is negative if it is only assumed, and then gives no standard error.
        all_rows: The same for all supergames and rounds.
        measure: What `counts` counts.
    """

    sample: Sample
    groups: pd.DataFrame
    rows: pd.DataFrame
    all_rows: pd.DataFrame
    measure: Measure = COOPERATION

    @classmethod
    def of(cls, sample: Sample) -> "Choices":
        """The choices of a sample, which must have some that are ordinary play."""
        if not sample.scored.any():
            raise PdlabError(" ".join(["No choice is left to score.", *sample.notes]))
        groups = sample.groups.iloc[np.bincount(sample.group_codes[sample.scored]).nonzero()[0]]
        if len(groups) > MOST_GROUPS:
            raise PdlabError(
                f"The data fall into {len(groups):,} groups; the limit is {MOST_GROUPS}. "
                "Choose coarser ones with --by."
            )
        labels = pd.Categorical.from_codes(sample.group_codes, sample.groups.index.rename(None))
        games = {label: stage.name for label, stage in sample.stages.items() if stage}
        roles = pd.Series(sample.grouping.roles, dtype=float) + 1
        groups = groups.assign(game=pd.Series(games, dtype="str"), role=roles)
        all_rows = _rows(sample)
        all_rows.insert(0, "group", labels.set_categories(list(groups.index)))
        if "part" in groups:
            all_rows["supergame"] = supergame_numbers(sample.table)
        kept = sample.selection.without_window & all_rows["group"].notna().to_numpy()
        rows = all_rows if sample.scored.all() else all_rows[sample.scored]
        same = np.array_equal(kept, sample.scored)
        return cls(sample, groups, rows, rows if same else all_rows[kept])

    def among(self, labels: Iterable[str]) -> "Choices":
        """The choices of some of the groups."""
        groups = self.groups[self.groups.index.isin(list(labels))]
        if len(groups) == len(self.groups):
            return self

        def kept(rows: pd.DataFrame) -> pd.DataFrame:
            rows = rows[rows["group"].isin(groups.index)]
            return rows.assign(group=rows["group"].cat.set_categories(list(groups.index)))

        return replace(self, groups=groups, rows=kept(self.rows), all_rows=kept(self.all_rows))

    def measured(self, measure: Measure) -> "Choices":
        """The choices of the groups that have another measure, with `counts` of that.

        Actions are compared only between groups with the same `scale`, which lists them.
        """
        if self.is_dilemma:
            return self
        groups, rows, all_rows = self.groups, self.rows, self.all_rows
        if measure == ACTION or measure.action:
            groups = groups.assign(
                scale=[SEPARATOR.join(self.actions(one)) for one in groups.index]
            )
        if measure.action:
            rows, all_rows = (
                some.assign(chosen=some["action"] == measure.action) for some in (rows, all_rows)
            )
            labels = [label for label in groups.index if measure.action in self.actions(label)]
        else:
            labels = list(rows["group"][rows[measure.column].notna()].unique())
        return Choices(self.sample, groups, rows, all_rows, measure).among(labels)

    @property
    def is_dilemma(self) -> bool:
        """Whether the whole decision table is of the dilemma with simultaneous moves."""
        return "action" not in self.rows

    def stage(self, group: str) -> StageGame | None:
        """A group's stage game, or None for the dilemma."""
        return self.sample.stages[group]

    def actions(self, group: str) -> tuple[str, ...]:
        """The actions that a group's players choose from."""
        if (stage := self.stage(group)) is None:
            return ACTIONS
        role = self.sample.grouping.roles.get(group)
        return tuple(dict.fromkeys(sum(stage.actions, ()) if role is None else stage.actions[role]))

    @property
    def roster(self) -> Roster:
        return self.sample.roster

    @property
    def decisions(self) -> pd.DataFrame:
        """The whole decision table."""
        return self.sample.table

    @property
    def units(self) -> Units:
        """The independent unit of every row of `decisions`."""
        return self.sample.units

    @cached_property
    def unit_name(self) -> str:
        """What the units of the window's choices are."""
        return self.units[self.sample.scored].name

    @property
    def has_errors(self) -> bool:
        """Whether the independent units of some group are known, as standard errors need."""
        return bool(self.groups["independent"].any())

    @property
    def notes(self) -> tuple[str, ...]:
        """What was left out."""
        return self.sample.notes

    @property
    def assumptions(self) -> tuple[str, ...]:
        """Where the games' parameters came from, if not from their columns."""
        return self.sample.grouping.assumptions

    def column(self, name: str) -> pd.Series:
        """A column of the decision table, for the window's choices."""
        return self.decisions[name].take(self.rows.index)

    @cached_property
    def counts(self) -> pd.DataFrame:
        """The window's choices counted by group, unit, subject and `previous` outcome."""
        return tally(self.rows, ["group", "unit", "subject", "previous"], self.measure.column)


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


def _rows(sample: Sample) -> pd.DataFrame:
    """The columns of `Choices.rows` but `group`, for the whole decision table."""
    table, opens = sample.table, (sample.table["round"] == 1).to_numpy(bool)
    units = sample.units
    rows = table[["supergame", "round"]].assign(
        unit=np.where(units.assumed, -1 - units.codes, units.codes), subject=sample.roster.subjects
    )
    stages = stages_of(table)
    pairs = table.filter(["action", "partner_action", "signal"])
    if "partner_action" not in pairs:
        pairs["partner_action"] = np.nan
    previous = np.roll(outcome_codes(pairs), 1) + 1
    previous[opens] = 0  # The others have the row before's place in PREVIOUS.
    if not stages:
        return rows.assign(
            previous=pd.Categorical.from_codes(previous, PREVIOUS),
            cooperates=(~chose_defection(table)).astype(np.int8),
        )
    others = [name for name, stage in stages.items() if stage.actions != (ACTIONS, ACTIONS)]
    previous[table["game"].isin(others).to_numpy() & ~opens] = len(PREVIOUS)
    payoffs = sample.groups[GAME[1:]].to_numpy(float)[sample.group_codes].T
    measures = measures_of(table, payoffs)[["cooperates", "number", "points", "efficiency"]]
    return rows.join(measures).assign(
        previous=pd.Categorical.from_codes(previous, (*PREVIOUS, LATER)),
        action=table.get("intended_action", table["action"]),
    )
