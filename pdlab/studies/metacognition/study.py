"""The paper's tournament, with the agents that subjects meet and the two that it proposes."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from bots.actr.player import AGENTS
from pd_game.errors import check_range
from pd_game.game import Game
from pdlab.studies.metacognition import published as paper
from pdlab.studies.metacognition.report import as_document, as_text
from pdlab.studies.simulation.engine import Progress
from pdlab.studies.tournament.result import Tournament
from pdlab.studies.tournament.study import tournament

if TYPE_CHECKING:
    from analysis.document import Document

MOST_RUNS = 30_000
_COMPARED = {"score": 0.5, "joint_cooperation": 0.005}  # With the most that rounding can hide.
_NEARLY_ALL = 0.8
_RARELY = 0.1


def replicate_metacognition(
    *,
    runs: int = paper.RUNS,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> "Metacognition":
    """Play `runs` runs of 100 rounds in each pairing of Stevens, Taatgen and Cnossen (2015)."""
    check_range("runs", runs, 2, MOST_RUNS)
    reward, sucker, temptation, punishment = paper.PAYOFFS
    played = tournament(
        [*(f"actr:{agent}" for agent in AGENTS), "TFT", "WSLS"],
        Game(reward, 0.99, sucker, temptation, punishment),  # No agent uses δ.
        repetitions=runs,
        rounds=paper.ROUNDS,
        decisions=False,
        seed=seed,
        jobs=jobs,
        progress=progress,
    )
    return Metacognition(runs, played.seed, played)


@dataclass(frozen=True, repr=False)
class Metacognition:
    """A score is the total of a run's 100 rounds. Rates are fractions, and intervals are 95%."""

    runs: int
    seed: int
    tournament: Tournament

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
        for name, rounding in _COMPARED.items():
            gap = (cells[name] - cells[f"published_{name}"]).abs() - rounding
            margin = (cells[f"{name}_high"] - cells[f"{name}_low"]) / 2
            cells[f"{name}_differs"] = gap > np.hypot(margin, cells[f"published_{name}_ci95"])
        return cells.reset_index(drop=True)

    @property
    def errors(self) -> dict[str, float]:
        """The mean absolute gap to the published cells."""
        cells = self.cells
        return {name: (cells[name] - cells[f"published_{name}"]).abs().mean() for name in _COMPARED}

    @property
    def findings(self) -> dict[str, bool]:
        """Whether each of the paper's findings holds, among its own agents and opponents."""
        cells = self.cells.dropna(subset="published_score")
        score = cells.pivot(index="agent", columns="opponent", values="score")
        joint = cells.groupby("agent")["joint_cooperation"].mean()
        cooperation = cells.set_index(["agent", "opponent"])["cooperation"]
        return {
            "The modeler cooperates most": joint.idxmax() == "modeler",
            "It does best against the self-payoff agent": score["self-payoff"].idxmax()
            == "modeler",
            "It does best against TFT": score["TFT"].idxmax() == "modeler",
            "It doesn't exploit WSLS": bool(cooperation["modeler", "WSLS"] > 1 - _RARELY),
        }

    @cached_property
    def self_play(self) -> pd.DataFrame:
        """For each agent and run against itself, the shares of rounds in CC and in DD."""
        games = _in_the_papers_words(self.tournament.games.sort_values(["player", "game"]))
        games = games[(games["agent"] == games["opponent"]) & games["agent"].isin(AGENTS)]
        joint, own = (games[n] / games["rounds"] for n in ("joint_cooperation", "cooperation"))
        runs = games[["agent", "game"]].rename(columns={"game": "run"})
        runs = runs.assign(joint_cooperation=joint, joint_defection=1 - 2 * own + joint)
        return runs.round(12).reset_index(drop=True)

    @property
    def self_payoff_in_self_play(self) -> dict[str, float]:
        """Its share of D, and the shares of runs with at least 80% of rounds in CC and in DD."""
        runs = self.self_play[self.self_play["agent"] == "self-payoff"]
        return {
            "defection": (1 + runs["joint_defection"] - runs["joint_cooperation"]).mean() / 2,
            "published_defection": paper.SELF_PLAY_DEFECTION,
            "mostly_cc": (runs["joint_cooperation"] >= _NEARLY_ALL).mean(),
            "mostly_dd": (runs["joint_defection"] >= _NEARLY_ALL).mean(),
        }

    def report(self) -> "Document":
        return as_document(self)

    def save(self, folder: str | Path) -> None:
        """Write report.html, tables/ and figures/."""
        self.report().save(Path(folder, "report.html"), folder)

    def to_dict(self) -> dict[str, Any]:
        return {
            "cells": self.cells.to_dict("records"),
            "errors": self.errors,
            "findings": self.findings,
            "self_payoff_in_self_play": self.self_payoff_in_self_play,
            "runs": self.runs,
            "seed": self.seed,
        }

    def __repr__(self) -> str:
        return as_text(self)


def _in_the_papers_words(table: pd.DataFrame) -> pd.DataFrame:
    table = table.rename(columns={"player": "agent"})
    return table.assign(
        **{
            name: table[name].astype(str).str.removeprefix("actr:")
            for name in ("agent", "opponent")
        }
    )
