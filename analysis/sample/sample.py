"""`Sample`: a decision table with its scored rows, groups, independent units and games."""

from dataclasses import dataclass, fields
from functools import cached_property
from inspect import signature
from typing import TypeAlias, Unpack

import numpy as np
import pandas as pd

from analysis.readers import Source, read_decisions, read_roster
from analysis.sample.groups import Grouping, find_groups
from analysis.sample.options import SampleOptions
from analysis.sample.selection import Scoring, Selection, scored_rows
from analysis.units import Codes, Mask, Roster, Units
from pd_game.rules.stage import StageGame


@dataclass(frozen=True, eq=False)
class Sample:
    """What every analysis starts from. It assumes nothing about the actions or the players' number.

    Masks and codes have an entry for each row of `table`. Rows that aren't scored stay in it, as
    the history of those that are.

    Attributes:
        roster: The whole decision table, and who played each row.
        options: What the user asked for.
        selection: The rows that are scored.
        mixed_players: Whether the programs of one treatment share a group, for an analysis that
            estimates the mix of players itself.
    """

    roster: Roster
    options: SampleOptions
    selection: Selection
    mixed_players: bool = False

    @property
    def table(self) -> pd.DataFrame:
        """The whole decision table."""
        return self.roster.table

    @property
    def scored(self) -> Mask:
        """The rows that count in rates, earnings, regressions and predictions."""
        return self.selection.mask

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was left out."""
        return self.selection.notes

    @property
    def units(self) -> Units:
        """Each row's independent unit. Give no p for rows whose units are only `assumed`."""
        return self.roster.units()

    @cached_property
    def grouping(self) -> Grouping:
        """The groups. They are worked out when first asked for, as a regression may need none."""
        by, names = self.options.get("by"), self.options.get("names")
        return find_groups(self.roster, self.selection, by, names, self.mixed_players)

    @property
    def groups(self) -> pd.DataFrame:
        """A row for each group, by its label and in the order to show them; see `Grouping`."""
        return self.grouping.table

    @property
    def stages(self) -> dict[str, StageGame | None]:
        """By its label, each group's stage game; None for the dilemma with simultaneous moves."""
        return self.grouping.stages

    @property
    def group_codes(self) -> Codes:
        """Each row's place in `groups`, or -1 if it has none."""
        return self.grouping.codes

    def rows_by_group(self, rows: Mask) -> dict[str, Codes]:
        """The numbers of the marked rows, by the label of each group that has some."""
        numbers = np.flatnonzero(rows & (self.group_codes >= 0)).astype(np.int32)
        codes = self.group_codes[numbers]
        sizes = np.bincount(codes, minlength=len(self.groups))
        parts = np.split(numbers[np.argsort(codes, kind="stable")], np.cumsum(sizes)[:-1])
        return {
            name: part for name, part in zip(self.groups.index, parts, strict=True) if len(part)
        }


Data: TypeAlias = Source | Sample
"""What an analysis takes: files, a decision table, or a sample that is prepared already."""


def prepare(
    decisions: Data, mixed_players: bool = False, /, **options: Unpack[SampleOptions]
) -> Sample:
    """Read a decision table, and work out its scored rows.

    A `Sample` is returned as it is, or prepared anew with `options` in the place of its own.
    """
    for name in options.keys() - SampleOptions.__optional_keys__:
        hint = " Give it to read_decisions." * (name in signature(read_decisions).parameters)
        raise TypeError(f"Unexpected keyword argument '{name}'.{hint}")
    if isinstance(decisions, Sample):
        if not options:
            return decisions
        options = decisions.options | options
        decisions = decisions.roster
    roster = read_roster(decisions).clustered_by(options.get("cluster"))
    given: dict[str, object] = dict(options)
    scoring = Scoring(**{f.name: given[f.name] for f in fields(Scoring) if f.name in given})  # type: ignore[arg-type]
    return Sample(roster, options, scored_rows(roster.table, scoring), mixed_players)
