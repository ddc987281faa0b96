"""How often players cooperate, whether groups differ, and what the game explains."""

from dataclasses import dataclass
from html import escape
from typing import Unpack

import pandas as pd

from analysis.measures import COOPERATION, NO_COOPERATION
from analysis.regression.theory import game_regressions, stacked
from analysis.sample import Data, SampleOptions, prepare
from analysis.statistics import stages
from analysis.statistics.beliefs import belief_rows, belief_table, calibration
from analysis.statistics.choices import LATER, Choices
from analysis.statistics.comparisons import compare_groups
from analysis.statistics.cooperation import by_stage, in_rounds, overview, path, rates, stage_counts
from analysis.statistics.earnings import against_bots, earned, earnings_table
from analysis.statistics.guesses import guess_table
from analysis.statistics.printing import as_percentages
from analysis.tables import to_html, to_text
from analysis.units import UNKNOWN_UNITS
from pd_game.errors import PdlabError, pick


@dataclass(frozen=True, eq=False, repr=False)
class Cooperation:
    """Rates of cooperation in each group as fractions, with tests, earnings and beliefs.

    Each table of rates has the columns cooperation, standard_error, low, high (95%), choices and
    units, and each method returns a DataFrame. With `first_rounds=True`, a method counts only
    round 1 of each supergame.
    """

    _choices: Choices

    @property
    def notes(self) -> tuple[str, ...]:
        """Sentences on what was left out, and on what was assumed about the games."""
        unknown = [] if self._choices.groups["independent"].all() else [UNKNOWN_UNITS]
        return (*self._choices.notes, *self._choices.assumptions, *unknown)

    def table(self, *, first_rounds: bool = False, supergames: str = "all") -> pd.DataFrame:
        """Each group's rate of cooperation.

        Args:
            first_rounds: Count only round 1 of each supergame.
            supergames: Count "all" scored supergames, or only each subject's "first" or "last".
        """
        return rates(in_rounds(self._counts(supergames), first_rounds), ["group"])

    def standard_table(self) -> pd.DataFrame:
        """Cooperation in percent, as text, with the p-values of tests between groups below it.

        It covers round 1 and all rounds, for the first, the last and all supergames.
        """
        return stages.as_printed(*by_stage(self._choices))

    def by_supergame(self, *, first_rounds: bool = False) -> pd.DataFrame:
        """The rate in each group and supergame, also outside the window."""
        return path(self._choices, in_rounds(self._choices.all_rows, first_rounds), "supergame")

    def by_round(self) -> pd.DataFrame:
        """The rate in each group and round."""
        return path(self._choices, self._choices.rows, "round")

    def by_outcome(self) -> pd.DataFrame:
        """Each group's rate in first rounds and after CC, CD, DC and DD, the own action first."""
        counts = self._choices.counts
        return rates(counts[counts["previous"] != LATER], ["group", "previous"])

    def tests(self, *, first_rounds: bool = False, supergames: str = "all") -> pd.DataFrame:
        """Tests between groups, on the rates of their independent units; `test` names each.

        Units of one kind and size get the Mann-Whitney test, and others Welch's t test. Groups
        that have units in common get the signed-rank or the paired t test on those. p is missing
        where none could reach 0.05. The arguments are those of `table`.
        """
        return compare_groups(
            in_rounds(self._counts(supergames), first_rounds), self._choices.groups
        )

    def regressions(self, *, first_rounds: bool = False) -> pd.DataFrame:
        """Regress each subject's cooperation in percent on δ, R and the theory's measures."""
        found = game_regressions(self._choices, first_rounds)
        if not found:
            raise PdlabError(
                "A regression needs the columns delta and R, and players of one kind in at least "
                "two different games."
            )
        tables = pd.concat({kind: stacked(fit) for kind, fit in found.items()}, names=["players"])
        return tables.reset_index(level="players").reset_index(drop=True)

    def earnings(self) -> pd.DataFrame:
        """Each group's points per round and efficiency: 0 at P, and 1 at the best for a pair."""
        return earnings_table(self._choices, earned(self._choices))

    def against_bots(self) -> pd.DataFrame:
        """The points per round of people and of the bots that they met, with a paired t test."""
        return against_bots(self._choices)

    def beliefs(self) -> pd.DataFrame:
        """A row for each group and measure of beliefs' accuracy, and of choices following them."""
        return belief_table(self._belief_rows(), self._choices.groups)

    def calibration(self) -> pd.DataFrame:
        """How often the partner chose C, for each group and fifth of the scale of beliefs."""
        return calibration(self._belief_rows())

    def guesses(self) -> pd.DataFrame:
        """Guesses of whether the partner was a computer, against chance, for each treatment."""
        return guess_table(self._choices)

    def _belief_rows(self) -> pd.DataFrame:
        if (rows := belief_rows(self._choices)).empty:
            raise PdlabError("No scored choice has a belief. Name its column as belief=NAME.")
        return rows

    def _counts(self, supergames: str) -> pd.DataFrame:
        return stage_counts(self._choices, pick("supergames", supergames, stages.STAGES))

    def __repr__(self) -> str:
        return "\n".join(
            [to_text(as_percentages(overview(self._choices))), "", *self.notes]
        ).rstrip()

    def _repr_html_(self) -> str:
        notes = "".join(f"<p>{escape(note)}</p>" for note in self.notes)
        return to_html(as_percentages(overview(self._choices))) + notes


def cooperation(
    decisions: Data,
    **options: Unpack[SampleOptions],
) -> Cooperation:
    """Rates of cooperation with clustered errors, tests between groups, and regressions.

    In other games, to cooperate is to choose the action of the best symmetric profile.

    Args:
        decisions: A decision table, or files that hold one.
        **options: Which rows, groups and units to use: see `SampleOptions`.

    Returns:
        An object that prints each group's rates, and whose methods give the tables.

    Example:
        >>> from pdlab import cooperation, play
        >>> decisions = play("TFT", "AllD", rounds=4, seed=1)
        >>> cooperation(decisions).table()["cooperation"].tolist()
        [0.0, 0.25]
    """
    choices = Choices.of(prepare(decisions, **options)).measured(COOPERATION)
    if choices.groups.empty:
        raise PdlabError(f"{NO_COOPERATION} Use report or regress for its actions and efficiency.")
    return Cooperation(choices)
