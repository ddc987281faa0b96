"""A table on its way to becoming a decision table."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from analysis.labels import counted
from analysis.units import Mask
from pd_game.files.sheets import sheet
from pd_game.rules.stage import StageGame


@dataclass
class Sheet(sheet.Sheet):
    """A sheet of choices, with what the readers have found out about it."""

    original_names: dict[str, str] = field(default_factory=dict)
    """From a column's name in the file to ours."""
    unfinished: bool = False
    """Whether play may stop in the middle of a round, as in an export made by oTree."""
    is_ours: bool = False
    """Whether pdlab wrote the table, so that each column means what pdlab means by it."""
    read_before: bool = False
    """Whether it is a decision table from `read_decisions`, in which nothing is to be guessed."""
    demo_sessions: set[str] = field(default_factory=set)
    """The lab sessions that were left out as demos."""
    only_demos: bool = False
    """Whether all of its play is from demos or test runs."""
    games: dict[str, StageGame] = field(default_factory=dict)
    """The stage game of each name in the column `game`. The dilemma's rows have none."""
    game_files: dict[str, str] = field(default_factory=dict)
    """Where the table lies, for each of those names that has only its file."""

    def header(self, column: str) -> str:
        """What the file calls one of our columns."""
        return next((old for old, new in self.original_names.items() if new == column), column)

    def who(self, row: int) -> str:
        return f"subject {self.table['subject'].iloc[row]}"

    def when(self, row: int) -> str:
        round_, supergame = (self.table[name].iloc[row] for name in ("round", "supergame"))
        return f"round {round_} of supergame {supergame}"

    def leave_out(self, rows: Mask | pd.Series, reason: str) -> None:
        """Drop the marked rows, with a note that ends in `reason`."""
        if count := int(rows.sum()):
            self.note(f"left out {counted(count, 'row')} {reason}.")
            self.table = self.table[~np.asarray(rows)]
