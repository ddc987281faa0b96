"""The variables that a formula can use: the decision table's columns, and ready-made ones.

In every ready-made variable that is an action, C is 1 and D is 0.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.columns import find_column, plain
from analysis.regression.expressions import Expression
from analysis.sample import Sample
from analysis.sample.games import ERRORS, GAME, THEORY, find_games, has_theory, with_theory
from analysis.sample.selection import is_practice
from analysis.sample.windows import supergame_numbers
from analysis.units import Codes, Mask, Roster, chose_defection, combined_codes, outcome_codes
from pd_game.errors import PdlabError, unknown

_Numbers = NDArray[np.float64]


class Variables:
    """Gives a variable by its name, with a value for each row of the decision table.

    Attributes:
        notes: Sentences on what was assumed for the variables that were asked for so far.

    Args:
        roster: The whole decision table.
        own_choices: The rows that would be scored without a window.
        earnest: The rows that count as experience, which by default are all but practice.
    """

    def __init__(self, roster: Roster, own_choices: Mask, earnest: Mask) -> None:
        self.notes: list[str] = []
        self._roster, self._table = roster, roster.table
        self._own_choices, self._earnest = own_choices, earnest
        self._made: dict[str, pd.Series] = {}
        self._recipes: dict[str, Callable[[], _Numbers]] = {
            "cooperate": self._cooperate,
            "partner_cooperate": self._partner_cooperate,
            "own_previous": lambda: self._in_previous_round(self._outcomes < 2),
            "partner_previous": lambda: self._in_previous_round(self._outcomes % 2 == 0),
            "last_partner_first": self._last_partner_first,
            "last_length": self._last_length,
            "first_choice": self._first_choice,
            "part_supergame": lambda: supergame_numbers(self._table).astype(float),
        }

    @classmethod
    def of(cls, sample: Sample) -> "Variables":
        earnest = sample.options.get("with_practice", False) | ~is_practice(sample.table)
        return cls(sample.roster, sample.selection.without_window, earnest)

    def holds(self, condition: Expression) -> Mask:
        """The rows in which a condition is true."""
        values = condition.evaluate(self.__getitem__, len(self._table))
        if values.dtype == "category" or not values.dropna().isin([0, 1]).all():
            raise PdlabError(f'"{condition.text}" is no condition. Write one such as "round == 1".')
        return np.asarray(values == 1)

    def __getitem__(self, name: str) -> pd.Series:
        """A column of floats, or a categorical one."""
        name = self.resolve(name)
        if name not in self._made:
            self._made[name] = self._make(name)
        return self._made[name]

    def __setitem__(self, name: str, values: pd.Series) -> None:
        self._made[name] = values

    @property
    def subjects(self) -> Codes:
        """Each row's subject."""
        return self._roster.subjects

    def identities(self, name: str) -> pd.Series | None:
        """A category for each row's subject or matching group, such as "high/2/7".

        Their numbers may start again in each treatment and lab session, so a category names those
        too. The result is None if the numbers are unique anyway, or `name` is another variable.
        """
        column = self.resolve(name)
        if column not in ("subject", "matching_group"):
            return None
        codes = self._roster.subjects if column == "subject" else self._roster.matching_groups
        firsts = self._table.iloc[np.unique(codes, return_index=True)[1]]
        if not firsts[column].dropna().duplicated().any():
            return None
        keys = firsts.filter(["treatment", "session", column]).itertuples(index=False)
        labels = ["/".join(map(str, key)) for key in keys]
        known = np.where(self._table[column].isna(), -1, codes)
        return pd.Series(pd.Categorical.from_codes(known, labels))

    def resolve(self, name: str) -> str:
        """The variable that `name` spells in any letter case, or that had this name in the file."""
        ready_made = [*self._recipes, *GAME, *THEORY]
        if name in self._table or name in ready_made:
            return name
        for known in ready_made:
            if plain(known) == plain(name) and len(known) > 1:
                return known
        try:
            return find_column(self._table, name)
        except PdlabError:
            error = unknown("variable", name, [*map(str, self._table.columns), *ready_made])
        raise PdlabError(f"{error} {self._hint(name)}".strip())

    def _hint(self, name: str) -> str:
        if name[:2] in ("i.", "c."):
            return "Stata's i.x is C(x) here, c.x is x, and x##y is x * y."
        for column, values in self._table.select_dtypes("category").items():
            if name in values.cat.categories:
                return f"To mean the value of {column}, put it in quotes: '{name}'."
        return "Questionnaire answers come with --subjects FILE, unless they are blank for all."

    def _make(self, name: str) -> pd.Series:
        if name in GAME or (name in THEORY and name not in self._table):
            return self._of_game(name)
        if name == "cooperate" or name not in self._table:
            return pd.Series(self._recipes[name]())
        column = self._table[name]
        if pd.api.types.is_numeric_dtype(column):
            return pd.Series(column.to_numpy(float, na_value=np.nan))
        return pd.Series(column.astype("category").array.rename_categories(str))

    def _cooperate(self) -> _Numbers:
        return (~chose_defection(self._table)).astype(float)

    def _partner_cooperate(self) -> _Numbers:
        action = self._table["partner_action"]
        return np.where(action.isna(), np.nan, action == "C")

    @cached_property
    def _outcomes(self) -> Codes:
        return outcome_codes(self._table)

    @cached_property
    def _opens(self) -> Mask:
        """The first round of each subject's supergames. The table is sorted, without gaps."""
        return (self._table["round"] == 1).to_numpy(bool)

    def _in_previous_round(self, values: Mask) -> _Numbers:
        return np.where(self._opens, np.nan, np.roll(values, 1))

    def _in_last_supergame(self, values: _Numbers) -> _Numbers:
        """For each row, the value of the subject's supergame before; `values` has one for each.

        It is missing in a subject's first supergame, and after one that the data lack.
        """
        subjects = self._roster.subjects[self._opens]
        numbers = self._table["supergame"].to_numpy()[self._opens]
        follows = (np.diff(subjects) == 0) & (np.diff(numbers) == 1)
        earlier = np.where(self._earnest[self._opens], values, np.nan)[:-1]
        before = np.append(np.nan, np.where(follows, earlier, np.nan))
        return before[np.cumsum(self._opens) - 1]

    def _last_partner_first(self) -> _Numbers:
        known = self._table["partner_action"].notna().to_numpy()[self._opens]
        seen = self._outcomes[self._opens] % 2 == 0
        return self._in_last_supergame(np.where(known, seen, np.nan))

    def _last_length(self) -> _Numbers:
        counts = np.ones(len(self._table))
        if "after_end" in self._table:
            counts[self._table["after_end"].isin([1]).to_numpy()] = 0
        return self._in_last_supergame(np.add.reduceat(counts, np.flatnonzero(self._opens)))

    def _first_choice(self) -> _Numbers:
        subjects = self._roster.subjects
        rows = np.flatnonzero(self._opens & self._own_choices)
        owners, firsts = np.unique(subjects[rows], return_index=True)
        choices = np.full(subjects.max() + 1, np.nan)
        choices[owners] = self._cooperate()[rows[firsts]]
        starts = self._table["supergame"].groupby(subjects).min()
        if late := int((starts > 1).sum()):
            self.notes.append(
                f"The data of {late:,} of the subjects start after supergame 1, so their "
                "first_choice is only the first in the data."
            )
        return choices[subjects]

    def _of_game(self, name: str) -> pd.Series:
        if name in self._table and not self._table[name].hasnans:
            return self._table[name].astype(float)
        codes, games, assumptions = self._games
        if games[name].isna().all():
            needed = "δ and all four payoffs of a prisoner's dilemma" if name in THEORY else "it"
            raise PdlabError(
                f"Can't use {name}: the data don't give {needed}. Name the columns with --columns, "
                "as in delta=prob,R=reward."
            )
        self.notes += [note for note in assumptions if note not in self.notes]
        return pd.Series(games[name].to_numpy(float)[codes])

    @cached_property
    def _games(self) -> tuple[Codes, pd.DataFrame, list[str]]:
        """Each row's game, a row for each game with its theory, and what was assumed."""
        codes = combined_codes(self._table, ["treatment", "part", *GAME, *ERRORS])
        games, assumptions = find_games(self._table, codes)
        known = games[has_theory(games)]
        theory = with_theory(known).set_axis(known.index)
        return codes, games.join(theory[list(THEORY)].astype(float)), assumptions
