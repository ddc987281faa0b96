"""The scored choices of a sample in the dilemma, as the rows that statistics are made from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from analysis.sample import Sample
from analysis.sample.windows import supergame_numbers
from analysis.units import Roster, Units, chose_defection, outcome_codes
from pd_game.dilemma.game import OUTCOMES
from pd_game.errors import PdlabError

PREVIOUS = ("first round", *(f"after {outcome}" for outcome in OUTCOMES))
MOST_GROUPS = 300

_ROWS_AT_ONCE = 250_000


@dataclass(frozen=True, eq=False)
class Choices:
    """A sample's scored choices, each as C or D and with the outcome before it.

    Attributes:
        sample: The sample.
        groups: Those of `Sample.groups` that have a scored choice.
        rows: The window's choices: group, unit, subject, supergame, round, previous and
            cooperates. The index is that of `decisions`, so its other columns can be assigned.
        all_rows: The same for all supergames and rounds.
    """

    sample: Sample
    groups: pd.DataFrame
    rows: pd.DataFrame
    all_rows: pd.DataFrame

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
        all_rows = _rows(sample.roster, sample.units)
        all_rows.insert(0, "group", labels.set_categories(list(groups.index)))
        if "part" in groups:
            all_rows["supergame"] = supergame_numbers(sample.table)
        kept = sample.selection.without_window & all_rows["group"].notna().to_numpy()
        rows = all_rows if sample.scored.all() else all_rows[sample.scored]
        same = np.array_equal(kept, sample.scored)
        return cls(sample, groups, rows, rows if same else all_rows[kept])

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
        return tally(self.rows, ["group", "unit", "subject", "previous"])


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
