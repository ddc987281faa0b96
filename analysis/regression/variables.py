"""The variables that a formula can use: the decision table's columns, and ready-made ones.

In a ready-made variable of cooperation, C is 1 and D is 0. In other games 1 is the cooperative
action, and the partner's value is the mean of the others'.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.columns import find_column, plain
from analysis.measures import NO_COOPERATION, action_numbers, measures_of
from analysis.regression.expressions import Expression
from analysis.sample import Sample
from analysis.sample.games import (
    ERRORS,
    GAME,
    ONLY_STANDARD,
    THEORY,
    find_games,
    has_theory,
    outside_theory,
    with_theory,
)
from analysis.sample.selection import is_practice
from analysis.sample.windows import supergame_numbers
from analysis.stages import stages_of
from analysis.units import Codes, Mask, Roster, chose_defection, combined_codes, outcome_codes
from pd_game.dilemma.game import COOPERATE
from pd_game.errors import PdlabError, unknown

_Numbers = NDArray[np.float64]

ON_QUESTIONNAIRES = (
    "Questionnaire answers come with --subjects FILE, unless they are blank for all."
)
_ACTIONS = ("action", "intended_action", "partner_action")
_NO_NUMBERS = "The actions of this game aren't numbers. A share is I(action == 'A')."
_LACKING = {
    **dict.fromkeys(
        ("cooperates", "cooperated", "others_cooperated"),
        f"{NO_COOPERATION} Use efficiency, action, or a share such as I(action == 'A').",
    ),
    **dict.fromkeys(("played_number", "others_mean"), _NO_NUMBERS),
    "efficiency": "Efficiency needs the game's points. Name the game with --game.",
}
"""What to say if no row has a measure."""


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
            "partner_cooperate": lambda: self._measure("others_cooperated"),
            "own_previous": lambda: self._in_previous_round(self._own_cooperated()),
            "partner_previous": lambda: self._in_previous_round(self._seen_to_cooperate()),
            "efficiency": self._efficiency,
            "others_mean": lambda: self._measure("others_mean"),
            "previous_action": lambda: self._in_previous_round(self._measure("played_number")),
            "previous_others_mean": lambda: self._in_previous_round(self._measure("others_mean")),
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

    def outcome(self, expression: Expression) -> pd.Series:
        """An outcome's values. In data of several games, an action is a number where it is one."""
        values = expression.evaluate(self.__getitem__, len(self._table))
        is_action = expression.column in _ACTIONS and values.dtype == "category"
        return _as_numbers(values) if is_action and self._has_numbers.any() else values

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
        return ON_QUESTIONNAIRES

    def _make(self, name: str) -> pd.Series:
        if name in GAME or (name in THEORY and name not in self._table):
            return self._of_game(name)
        if name == "cooperate" or name not in self._table:
            return pd.Series(self._recipes[name]())
        column = self._table[name]
        if name in _ACTIONS and self._has_numbers.all():
            return _as_numbers(column)
        if pd.api.types.is_numeric_dtype(column):
            return pd.Series(column.to_numpy(float, na_value=np.nan))
        return pd.Series(column.astype("category").array.rename_categories(str))

    @cached_property
    def _is_dilemma(self) -> bool:
        return not stages_of(self._table)

    @cached_property
    def _has_numbers(self) -> Mask:
        """The rows of games whose actions are numbers."""
        names = [name for name, stage in stages_of(self._table).items() if action_numbers(stage)]
        return self._table["game"].isin(names).to_numpy() if names else np.zeros(1, bool)

    @cached_property
    def _measures(self) -> pd.DataFrame:
        return measures_of(self._table)

    def _measure(self, name: str, measures: pd.DataFrame | None = None) -> _Numbers:
        values = (self._measures if measures is None else measures)[name]
        if values.isna().all():
            raise PdlabError(_LACKING[name])
        return values.to_numpy()

    def _efficiency(self) -> _Numbers:
        codes, games, assumptions = self._games
        self.notes += [note for note in assumptions if note not in self.notes]
        payoffs = games[GAME[1:]].to_numpy(float)[codes].T
        return self._measure("efficiency", measures_of(self._table, payoffs))

    def _cooperate(self) -> _Numbers:
        if self._is_dilemma:
            return (~chose_defection(self._table)).astype(float)
        return self._measure("cooperates")

    def _own_cooperated(self) -> _Numbers:
        if self._is_dilemma:
            return (outcome_codes(self._table) < 2).astype(float)
        return self._measure("cooperated")

    def _seen_to_cooperate(self) -> _Numbers:
        """Whether the partner cooperated, as far as the player saw."""
        if self._is_dilemma:
            return (outcome_codes(self._table) % 2 == 0).astype(float)
        played = self._measure("others_cooperated")
        if "signal" not in self._table:
            return played
        signal = self._table["signal"]
        return np.where(signal.isna(), played, signal == COOPERATE)

    @cached_property
    def _opens(self) -> Mask:
        """The first round of each subject's supergames. The table is sorted, without gaps."""
        return (self._table["round"] == 1).to_numpy(bool)

    def _in_previous_round(self, values: _Numbers) -> _Numbers:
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
        seen = self._seen_to_cooperate()
        if self._is_dilemma:
            seen[self._table["partner_action"].isna()] = np.nan
        return self._in_last_supergame(seen[self._opens])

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
        if name in THEORY and not games["standard"].any():
            raise PdlabError(f"Can't use {name}. {ONLY_STANDARD}")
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
        keys = self._table.filter(["treatment", "part", *GAME, *ERRORS])
        keys["outside"] = outside_theory(self._table)
        codes = combined_codes(keys, keys.columns)
        games, assumptions = find_games(self._table, codes)
        known = games[has_theory(games)]
        theory = with_theory(known).set_axis(known.index)
        return codes, games.join(theory[list(THEORY)].astype(float)), assumptions


def _as_numbers(actions: pd.Series) -> pd.Series:
    """A column of actions as numbers, blank where one is none."""
    numbers = pd.to_numeric(actions.cat.categories, errors="coerce").to_numpy(float)
    return pd.Series(np.append(numbers, np.nan)[actions.cat.codes])
