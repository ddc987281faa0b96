"""A language model's cooperation and strategies, beside those published for GPT-3.5."""

from dataclasses import dataclass, field
from functools import cached_property
from math import nan
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from analysis.statistics.means import means
from bots.llm.replies import Unfinished
from pd_game.errors import PdlabError
from pdlab.replication.agreement import FIGURE_COLUMNS, judged
from pdlab.replication.language_models.design import StudyDesign
from pdlab.simulation.games import Failure

if TYPE_CHECKING:
    from analysis.sfem import Fit


_PAPERS_GAMES = 250


def _published() -> pd.DataFrame:
    """The paper's cooperation, shares and σ, by δ and R. Rates and shares are fractions."""
    table = pd.read_csv(Path(__file__).with_name("published.csv"), comment="#", dtype=float)
    table = table.set_index(["delta", "R"])
    return (table / 100).round(6).assign(sigma=table["sigma"])


def _share_error(share: float, games: float) -> float:
    """The binomial standard error, in points."""
    return float(100 * abs(share * (1 - share) / games) ** 0.5)


@dataclass(frozen=True)
class StudyResults:
    """A study's games and the figures from them.

    `decisions` has the finished rounds, and `failures` says why each unfinished game ended.
    """

    _design: StudyDesign
    usage: dict[str, Any]
    decisions: pd.DataFrame = field(repr=False)
    failures: tuple[Failure, ...] = field(repr=False)

    @property
    def seed(self) -> int:
        return self._design.seed

    @cached_property
    def cells(self) -> pd.DataFrame:
        """Cooperation in each cell, with a 95% interval that takes games as independent."""
        rates = self._cooperation(["treatment"]).set_index("treatment")
        published = _published()["cooperation"]
        rows = []
        for game in self._design.cells:
            left_out = [f.reason for f in self.failures if f.treatment == game.label]
            unfinished = sum(reason.startswith(Unfinished.MARK) for reason in left_out)
            rate = rates.reindex([game.label]).iloc[0]
            rows.append(
                {
                    "delta": game.delta,
                    "reward": game.reward,
                    "games": self._design.games - len(left_out),
                    "failed": len(left_out) - unfinished,
                    "unfinished": unfinished,
                    **rate[["cooperation", "low", "high"]],
                    "published": published.get((game.delta, game.reward), float("nan")),
                }
            )
        return pd.DataFrame(rows)

    @cached_property
    def labels(self) -> pd.DataFrame:
        """Cooperation by the label that means it, and by the label that is shown first."""
        return self._cooperation(["cooperate_label", "first_label"])

    @cached_property
    def fit(self) -> "Fit":
        """The SFEM of each cell, on the paper's 25 strategies."""
        from analysis.sfem import sfem

        return sfem(self._played(), "all", by="treatment")

    @cached_property
    def strategies(self) -> pd.DataFrame:
        """Each share and σ. `least` and `most` bound a share that the games can't identify."""
        published, groups = _published(), {group.group: group for group in self.fit.groups}
        rows = []
        for game in self._design.cells:
            if not (group := groups.get(game.label)):
                continue
            theirs = published.reindex([(game.delta, game.reward)]).iloc[0]
            for name, share in {**group.shares, "sigma": group.sigma}.items():
                least, most = group.ranges[name] if name in group.unidentified else (None, None)
                rows.append((group.group, name, share, least, most, theirs.get(name)))
        columns = ["group", "strategy", "share", "least", "most", "published"]
        table = pd.DataFrame(rows, columns=columns)
        return table.astype(dict.fromkeys(columns[2:], float))

    @cached_property
    def published_figures(self) -> pd.DataFrame:
        """Each figure published for GPT-3.5 beside this model's, and whether they agree.

        A share's error is that of counting games. One that the games can't identify is left out.
        """
        played = self._played().assign(cooperates=lambda rows: rows["action"] == "C")
        rates = means(played, "cooperates", ["treatment"], cluster="matching_group")
        rates = rates.set_index("treatment")
        rows = []
        for game, published in zip(self._design.cells, self.cells["published"], strict=True):
            if game.label not in rates.index:
                continue
            rate, error, games = rates.loc[game.label, ["mean", "se", "units"]]
            theirs = 100 * published, 100 * error * (games / _PAPERS_GAMES) ** 0.5, 2
            rows.append(("Cooperation rates (%)", game.label, *theirs, 100 * rate, 100 * error))
            shares = self.strategies[self.strategies["group"] == game.label]
            for row in shares[shares["most"].isna()].itertuples():
                if row.strategy == "sigma":
                    rows.append(("σ", game.label, row.published, nan, 2, row.share, nan))
                    continue
                theirs = 100 * row.published, _share_error(row.published, _PAPERS_GAMES), 1
                ours = 100 * row.share, _share_error(row.share, games)
                name = f"{game.label}: {row.strategy}"
                rows.append(("Strategy shares (%)", name, *theirs, *ours))
        return judged(pd.DataFrame(rows, columns=list(FIGURE_COLUMNS)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "player": self._design.player,
            "seed": self.seed,
            "complete": not self.cells["unfinished"].any(),
            "cells": self.cells.to_dict("records"),
            "strategies": self.strategies.to_dict("records"),
            "labels": self.labels.to_dict("records"),
            "failures": [
                {"treatment": one.treatment, "game": one.game, "reason": one.reason}
                for one in self.failures
            ],
            "usage": self.usage,
        }

    def _played(self) -> pd.DataFrame:
        if self.decisions.empty:
            raise PdlabError("A dry run has no results, only a usage.")
        return self.decisions

    def _cooperation(self, by: list[str]) -> pd.DataFrame:
        table = self._played().assign(cooperates=lambda rows: rows["action"] == "C")
        rates = means(table, "cooperates", by, cluster="matching_group")
        rates[["low", "high"]] = rates[["low", "high"]].clip(0, 1)
        rates = rates.rename(columns={"mean": "cooperation", "n": "decisions"})
        return rates[[*by, "decisions", "cooperation", "low", "high"]]
