"""The tournament's figures, beside the published ones."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from bots.actr.player import AGENTS
from pd_game.dilemma.game import OUTCOMES
from pdlab.replication.agreement import Z_95, judged
from pdlab.replication.metacognition import published as paper
from pdlab.simulation.tournament.result import Tournament, with_outcomes

MEASURES = {
    "score": ("Total score in 100 rounds", 1),
    "joint_cooperation": ("Joint cooperation in % of rounds", 100),
}
"""Each measure's title, and the factor with which the paper prints it as a whole number."""

STORED_TWICE = {
    "self-payoff": "?stores=2&presentations=20&age=100&feedback=0.98",
    "opponent-perspective": "?stores=2&presentations=20&age=100&feedback=0.98",
    "modeler": "?feedback=0.98",
}
"""The agents' options in the variant, as benchmarks/actr_calibration.py fitted them."""

_NEARLY_ALL = 0.8
_RARELY = 0.1


@dataclass(frozen=True, repr=False)
class MetacognitionResults:
    """The figures of a played tournament.

    A score is the total of a run's 100 rounds. Rates are fractions, and intervals are 95%.
    """

    runs: int
    seed: int
    tournament: Tournament
    stored_twice: bool = False

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Each agent against each opponent, beside the paper's figures where it has any.

        A cell `differs` if the gap, less the paper's rounding, is beyond the 95% interval of the
        two estimates' difference.
        """
        cells = _in_the_papers_words(self.tournament.cells.drop(columns="games"))
        cells[["score", "score_low", "score_high"]] *= paper.ROUNDS
        theirs = paper.published().set_index(["agent", "opponent"]).add_prefix("published_")
        cells = cells[cells["agent"].isin(AGENTS)].join(theirs, on=["agent", "opponent"])
        for name, (_, scale) in MEASURES.items():
            gap = (cells[name] - cells[f"published_{name}"]).abs() - 0.5 / scale
            margin = np.hypot(_margin(cells, name), cells[f"published_{name}_ci95"])
            cells[f"{name}_differs"] = gap > margin
        return cells.reset_index(drop=True)

    @cached_property
    def outcomes(self) -> pd.DataFrame:
        """A row for each agent, opponent and outcome, with its share and any published one."""
        cells = self.cells.set_index(["agent", "opponent"])
        columns = {"share": "", "low": "_low", "high": "_high"}
        table = pd.DataFrame(
            {
                name: cells[[outcome + end for outcome in OUTCOMES]]
                .set_axis(pd.Index(OUTCOMES, name="outcome"), axis=1)
                .stack()
                for name, end in columns.items()
            }
        )
        return table.assign(published=table.index.map(paper.OUTCOME_SHARES)).reset_index()

    @property
    def errors(self) -> dict[str, float]:
        """The mean absolute gap to the published cells."""
        cells = self.cells
        return {name: (cells[name] - cells[f"published_{name}"]).abs().mean() for name in MEASURES}

    @property
    def findings(self) -> dict[str, bool]:
        """Whether each of the paper's findings holds, among its own agents and opponents."""
        cells = self.cells.dropna(subset="published_score")
        score = cells.pivot(index="agent", columns="opponent", values="score")
        joint = cells.groupby("agent")["joint_cooperation"].mean()
        cooperation = cells.set_index(["agent", "opponent"])["cooperation"]
        best_against = score.idxmax()
        return {
            "The modeler cooperates most": joint.idxmax() == "modeler",
            "It does best against the self-payoff agent": best_against["self-payoff"] == "modeler",
            "It does best against TFT": best_against["TFT"] == "modeler",
            "It doesn't exploit WSLS": bool(cooperation["modeler", "WSLS"] > 1 - _RARELY),
        }

    @cached_property
    def self_play(self) -> pd.DataFrame:
        """For each agent and run against itself, the shares of rounds in CC and in DD."""
        games = _in_the_papers_words(self.tournament.games.sort_values(["player", "game"]))
        games = games[(games["agent"] == games["opponent"]) & games["agent"].isin(AGENTS)]
        joint = games["joint_cooperation"] / games["rounds"]
        own = games["cooperation"] / games["rounds"]
        runs = games[["agent", "game"]].rename(columns={"game": "run"})
        runs = runs.assign(joint_cooperation=joint, joint_defection=1 - 2 * own + joint)
        return runs.round(12).reset_index(drop=True)

    @property
    def self_payoff_in_self_play(self) -> dict[str, float]:
        """Its share of D, and the shares of runs with at least 80% of rounds in CC and in DD."""
        runs = self.self_play[self.self_play["agent"] == "self-payoff"]
        return {
            "defection": self._self_payoff_defection.mean(),
            "published_defection": paper.SELF_PLAY_DEFECTION,
            "mostly_cc": (runs["joint_cooperation"] >= _NEARLY_ALL).mean(),
            "mostly_dd": (runs["joint_defection"] >= _NEARLY_ALL).mean(),
        }

    @cached_property
    def published_figures(self) -> pd.DataFrame:
        """Each of the paper's figures beside ours, with rates in percent, and whether it agrees."""
        cells, parts = self.cells, []
        for name, (title, scale) in MEASURES.items():
            figures = {
                "group": title,
                "figure": cells["agent"] + " against " + cells["opponent"],
                "published": scale * cells[f"published_{name}"],
                "published_error": scale * cells[f"published_{name}_ci95"] / Z_95,
                "ours": scale * cells[name],
                "error": scale * _margin(cells, name) / Z_95,
            }
            parts.append(pd.DataFrame(figures))
        defection = 100 * self._self_payoff_defection
        in_self_play = {
            "group": "Defection in % of rounds",
            "figure": "self-payoff against self-payoff",
            "published": 100 * paper.SELF_PLAY_DEFECTION,
            "published_error": defection.std() / paper.RUNS**0.5,
            "ours": defection.mean(),
            "error": defection.sem(),
        }
        parts += [self._outcome_figures, pd.DataFrame([in_self_play])]
        return judged(pd.concat(parts).assign(decimals=0))

    @property
    def _outcome_figures(self) -> pd.DataFrame:
        """The paper gives no errors for these, so they are taken to be ours at its runs."""
        rows = self.outcomes
        error = 100 * (rows["high"] - rows["low"]) / 2 / Z_95
        return rows.assign(
            group="Outcomes in % of rounds",
            figure=rows["agent"] + " against " + rows["opponent"] + ": " + rows["outcome"],
            published=100 * rows["published"],
            published_error=error * (self.runs / paper.RUNS) ** 0.5,
            ours=100 * rows["share"],
            error=error,
        )

    @property
    def _self_payoff_defection(self) -> pd.Series:
        """Both players' share of D in each of its runs against itself."""
        runs = self.self_play[self.self_play["agent"] == "self-payoff"]
        return (1 + runs["joint_defection"] - runs["joint_cooperation"]) / 2

    def to_dict(self) -> dict[str, Any]:
        """The results as the command's JSON has them."""
        return {
            "cells": with_outcomes(self.cells),
            "outcomes": self.outcomes.to_dict("records"),
            "errors": self.errors,
            "findings": self.findings,
            "self_payoff_in_self_play": self.self_payoff_in_self_play,
            "published_figures": self.published_figures.to_dict("records"),
            "stored_twice": self.stored_twice,
            "runs": self.runs,
            "seed": self.seed,
        }


def _margin(cells: pd.DataFrame, name: str) -> pd.Series:
    """Half the width of a measure's 95% interval."""
    return (cells[f"{name}_high"] - cells[f"{name}_low"]) / 2


def _in_the_papers_words(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns={"player": "agent"})
    for name in ("agent", "opponent"):
        table[name] = table[name].astype(str).str.replace(r"^actr:|\?.*", "", regex=True)
    return table
