"""A finished tournament: its tables, heat maps and report."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.document import Document
from analysis.tables import to_text, write_decisions
from pd_game.dilemma.game import OUTCOMES, Dilemma
from pd_game.errors import PdlabError, pick
from pd_game.files.output_files import remove_stale
from pd_game.games.ordinal import family_of
from pd_game.player import Rules
from pdlab.simulation.result import Simulation
from pdlab.simulation.rules import describe_signals_and_chat
from pdlab.simulation.tournament import scores
from pdlab.simulation.tournament.measures import Measures

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 30
_MOST_PRINTED = 12
_TITLES = {
    "score": "Score per round",
    "cooperation": "Cooperation",
    "joint_cooperation": "Joint cooperation",
    "efficiency": "Efficiency",
}
_FAMILIES = "Scores by family of games, as shares of the most that a role can get"
_OUTCOMES = "Shares of the four outcomes, with the player's own action first"


@dataclass(frozen=True, repr=False)
class Tournament:
    """What `tournament` gives. Scores are points per round, rates are fractions, intervals 95%.

    Over several stage games, a score is a share of the most points that the role can get.

    Attributes:
        players: The players' names.
        is_population: Whether they met in a population, rather than in a round robin.
        usage: The calls and tokens of each language model among them.
        seed: The seed that repeats it.

    Example:
        >>> from pdlab import tournament
        >>> result = tournament(["AllC", "AllD"], rounds=5, repetitions=2, seed=1)
        >>> float(result.matrix().loc["AllD", "AllC"])
        50.0
    """

    players: tuple[str, ...]
    is_population: bool
    usage: list[dict[str, Any]]
    seed: int
    _simulation: Simulation | None
    _saves_decisions: bool
    _measures: Measures

    @property
    def failures(self) -> list[dict[str, Any]]:
        """The games that ended early because a player had no move to give."""
        return [vars(failure) for failure in self._played.failures]

    @cached_property
    def games(self) -> pd.DataFrame:
        """For each player, opponent and repetition: the rounds, and the measures' totals."""
        totals = scores.game_totals(self._matches, self._measures)
        met = dict.fromkeys([*self.players, *totals["opponent"].cat.categories])
        return totals.assign(
            player=totals["player"].cat.set_categories(self.players),
            opponent=totals["opponent"].cat.set_categories(list(met)),
        )

    @cached_property
    def families(self) -> pd.DataFrame:
        """A row for each family of games and player. Ordinal 2×2 games have seven families."""
        family = pd.Categorical([family_of(one.rules.stage) for one in self._played.treatments])
        matches = self._matches.assign(family=family[self._matches["treatment"].cat.codes])
        totals = scores.game_totals(matches, self._measures, ["family"])
        return scores.per_round(totals, ["family", "player"], self._measures, self._rules)

    @cached_property
    def cells(self) -> pd.DataFrame:
        """A row for each player and opponent."""
        return scores.per_round(self.games, scores.PAIRING, self._measures, self._rules)

    @cached_property
    def ranking(self) -> pd.DataFrame:
        """A row for each player, best first. In a round robin, every opponent counts the same."""
        totals, measures = self.games, self._measures
        totals = totals if self.is_population else scores.opponents_alike(totals, measures)
        table = scores.per_round(totals, ["player"], measures, self._rules)
        return table.sort_values("score", ascending=False, kind="stable", ignore_index=True)

    def decisions(self) -> pd.DataFrame:
        """The decision table. ``sfem(decisions, by="player_type")`` describes each player."""
        return self._played.decisions()

    def matrix(self, measure: str = "score") -> pd.DataFrame:
        """A measure for each player (rows) against each opponent (columns), best player first.

        Args:
            measure: "score", "cooperation", "joint_cooperation", an outcome of the dilemma, such
                as "CD", or in another game "efficiency".
        """
        measure = pick("measure", measure, self._measures.names)
        order = self.ranking["player"].tolist()
        cells = self.cells.astype(dict.fromkeys(scores.PAIRING, str))
        matrix = cells.pivot(index="player", columns="opponent", values=measure)
        mixes = [name for name in matrix if name not in order]  # Several others of different kinds.
        return matrix.reindex(index=order, columns=order + mixes)

    def plot(self, measure: str = "score") -> "Figure":
        """The `matrix` of this `measure` as a heat map, for the best 30 players."""
        from analysis.figures.charts import heat_map

        matrix = self.matrix(measure).iloc[:MOST_DRAWN, :MOST_DRAWN]
        digits = 1 if matrix.abs().max(axis=None) >= 10 else 2
        measure = pick("measure", measure, self._measures.names)
        return heat_map(matrix, _TITLES.get(measure, f"Share of {measure}"), digits=digits)

    def report(self) -> Document:
        """The page with the ranking, the heat maps and each pairing."""
        document = Document("Tournament", f"Seed {self.seed}")
        document.paragraph(self._design())
        if self.failures:
            document.note(self._caution())
            failed = pd.DataFrame(self.failures).drop(columns="notes")
            document.table("failures", failed, "The games that failed.", folded=True)
        caption = "with 95% intervals over the repetitions."
        document.table(
            "ranking", self.ranking, f"The ranking, {caption}", shown=_shown(self.ranking)
        )
        if self._measures.is_relative:
            shown = self._by_family(with_intervals=True)
            document.table("families", self.families, f"{_FAMILIES}, {caption}", shown=shown)
        if self._measures.has_outcomes:
            self._add_outcomes(document)
        best = f" The best {MOST_DRAWN} are shown." if len(self.ranking) > MOST_DRAWN else ""
        for measure in self._measures.names[: 1 if self._measures.is_relative else 2]:
            text = f"{_TITLES[measure]} of each player against each opponent.{best}"
            document.figure(measure, self.plot(measure), text)
        document.table(
            "cells", self.cells, f"Each pairing, {caption}", shown=_shown(self.cells), folded=True
        )
        return document

    def _add_outcomes(self, document: Document) -> None:
        from analysis.figures.stacks import estimate_and_shares

        best = self.ranking.head(MOST_DRAWN)
        names = {"player": "label", "score": "value", "score_low": "low", "score_high": "high"}
        titles = _TITLES["score"], "Outcomes, own action first (%)"
        figure = estimate_and_shares(best.rename(columns=names), best[list(OUTCOMES)], titles)
        document.figure("outcomes", figure, "Each player's score, and the outcomes behind it.")
        for name, table, caption in (
            ("outcomes", self.ranking, f"{_OUTCOMES} and 95% intervals."),
            ("outcomes-by-pairing", self.cells, "The same for each pairing."),
        ):
            columns = [c for c in table if c in scores.PAIRING or c.startswith(OUTCOMES)]
            shown = _shown(table, OUTCOMES)
            document.table(name, table[columns], caption, shown=shown, folded="opponent" in table)

    def save(self, folder: str | Path) -> None:
        """Write decisions.csv, report.html, tables/ and figures/ in `folder`."""
        if self._saves_decisions:
            write_decisions(self.decisions(), Path(folder, "decisions.csv"))
        remove_stale(folder, "tournament", ["decisions.csv"] if self._saves_decisions else [])
        self.report().save(Path(folder, "report.html"), folder)

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab tournament --format json` prints."""
        return {
            "players": with_outcomes(self.ranking),
            "cells": with_outcomes(self.cells),
            **(
                {"families": self.families.to_dict("records")} if self._measures.is_relative else {}
            ),
            "seed": self.seed,
            "failures": self.failures,
            "usage": self.usage,
        }

    def __repr__(self) -> str:
        if self._simulation is None:
            return f"<Dry run of a tournament: {self.usage}>"
        intervals = ", with 95% intervals" * int(self.ranking["score_low"].notna().any())
        parts = [f"Per round{intervals}\n\n{to_text(_shown(self.ranking))}"]
        if self._measures.is_relative:
            parts.append(f"{_FAMILIES}\n\n{to_text(self._by_family(), 2)}")
        if len(self.ranking) <= _MOST_PRINTED:
            if self._measures.has_outcomes:
                parts.append(f"{_OUTCOMES}\n\n{to_text(self.ranking[['player', *OUTCOMES]], 3)}")
            matrix = self.matrix().iloc[:, : len(self.ranking)]
            matrix.columns = [f"({number})" for number in range(1, len(matrix) + 1)]
            matrix.insert(0, "player", matrix.index + " " + matrix.columns)
            parts.append(f"Score per round against each opponent\n\n{to_text(matrix, 2)}")
        return "\n\n".join([*parts, self._caution()] if self.failures else parts)

    def _by_family(self, with_intervals: bool = False) -> pd.DataFrame:
        """The scores with a row for each family and a column for each player."""
        table = self.families.astype({"player": str})
        if with_intervals:
            table["score"] = scores.with_intervals(table, "score", 2)
        wide = table.pivot(index="family", columns="player", values="score")
        return wide[self.ranking["player"].tolist()].rename_axis(columns=None).reset_index()

    @cached_property
    def _matches(self) -> pd.DataFrame:
        return self._played.matches(self._measures.of)

    @property
    def _played(self) -> Simulation:
        if self._simulation is None:
            raise PdlabError("A dry run has no results, only the usage to expect.")
        return self._simulation

    @property
    def _rules(self) -> Rules:
        return self._played.treatments[0].rules

    def _design(self) -> str:
        one = self._played.treatments[0]
        stage, stages = one.rules.stage, self._measures.stages
        played = f"Game: {stage.name}" if len(stages) == 1 else f"Games: {len(stages)}"
        if isinstance(stage, Dilemma) and len(stages) == 1 and not stage.sequential:
            played = f"Payoffs R, S, T, P: {', '.join(f'{payoff:g}' for payoff in stage.payoffs)}"
        told = "known to all" if one.rules.known_length else f"with δ = {one.rules.game.delta:g}"
        form = "A round robin"
        if self.is_population:
            form = (
                f"A population of {len(one.members)} with {one.matching.replace('_', ' ')} matching"
            )
        return (
            f"{form}. Repetitions: {one.games:,}. Supergames in each: {one.supergames:,}, with "
            f"{'the same' if one.keep_players else 'new'} players. Rounds in a supergame: "
            f"{one.rounds or 'drawn'}, {told}. {played}. Noise: {one.rules.noise:g}."
            f"{describe_signals_and_chat(one.rules)}"
        )

    def _caution(self) -> str:
        text = f"Games that failed: {len(self.failures):,}. Their finished rounds count."
        if not self.is_population and self.matrix().isna().any(axis=None):
            text += " Where a pairing finished no round, its players are ranked on the others."
        return text


def with_outcomes(table: pd.DataFrame) -> list[dict[str, Any]]:
    """The rows for JSON, each with its four shares also under `outcomes`, as in a report's."""
    rows = table.to_dict("records")
    if OUTCOMES[0] not in table:
        return rows
    return [row | {"outcomes": {name: row[name] for name in OUTCOMES}} for row in rows]


def _shown(table: pd.DataFrame, measures: Iterable[str] = _TITLES) -> pd.DataFrame:
    texts = {
        name: scores.with_intervals(table, name, 2 if name == "score" else 3)
        for name in measures
        if name in table
    }
    return table[[name for name in scores.PAIRING if name in table]].assign(**texts)
