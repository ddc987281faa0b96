"""Train the paper's baseline and its market of three firms, and write the report."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.tables import to_text
from bots.qlearning.any_game.settings import BASELINE_DELTA
from pd_game.errors import check_range
from pd_game.games.formulas import Logit
from pd_game.rules.stage import Repeated
from pdlab.replication.collusion.figures import PUBLISHED_RUNS, published_figures
from pdlab.replication.collusion.report import as_document, outcomes
from pdlab.training.game_sweep import GameSweep
from pdlab.training.training import Progress, train

REPORT = "report.html"

_MOST_RUNS = 50_000
_SHARES_OF_WORK = {2: (0.0, 0.1), 3: (0.1, 1.0)}  # By firms, where their part of the bar lies.


@dataclass(frozen=True, repr=False)
class AlgorithmicCollusion:
    """What `replicate_algorithmic_collusion` returns: the sweeps of two and of three firms."""

    duopoly: GameSweep
    triopoly: GameSweep

    @cached_property
    def published_figures(self) -> pd.DataFrame:
        """Each published figure beside ours, and whether they agree."""
        return published_figures(self.duopoly, self.triopoly)

    @property
    def _markets(self) -> dict[str, GameSweep]:
        return {"Two firms": self.duopoly, "Three firms": self.triopoly}

    def report(self) -> Document:
        """The page with the study's tables and figures."""
        return as_document(self._markets, self.published_figures)

    def to_dict(self) -> dict[str, Any]:
        """The results of two firms, and the same under `three_firms`."""
        return {
            **_results(self.duopoly),
            "three_firms": _results(self.triopoly),
            "published_figures": self.published_figures.to_dict("records"),
            "seed": self.duopoly.settings.seed,
        }

    def __repr__(self) -> str:
        columns = ["group", "figure", "published", "ours", "error", "agrees"]
        return f"{to_text(self.published_figures[columns])}\n\n{to_text(outcomes(self._markets))}"


def _results(sweep: GameSweep) -> dict[str, Any]:
    (cell,), responses = sweep.cells().to_dict("records"), sweep.responses()
    return {**cell, "impulse": {who: list(responses[who]) for who in ("deviator", "rival")}}


def replicate_algorithmic_collusion(
    out: str | Path,
    *,
    runs: int = PUBLISHED_RUNS,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> AlgorithmicCollusion:
    """Train the pricing algorithms of Calvano, Calzolari, Denicolò and Pastorello (2020).

    Args:
        out: A folder for the runs, report.html, tables/ and figures/. The same call resumes it.
        runs: Runs of each market.
        seed: Of all draws. By default it is new, or that of the folder.
        jobs: Threads to train in. By default one for each core.
        scheduler: The address of a Dask scheduler to train on instead.
        progress: Called with the work done and the whole.

    Returns:
        The results, which print beside the published ones.
    """
    check_range("runs", runs, 2, _MOST_RUNS)
    sweeps = []
    for firms, (begins, ends) in _SHARES_OF_WORK.items():

        def advance(done: float, whole: float, low: float = begins, high: float = ends) -> None:
            if progress:
                progress(low + (high - low) * done / whole, 1)

        sweep = train(
            Repeated(Logit(firms), BASELINE_DELTA),
            runs=runs,
            seed=seed,
            out=Path(out, f"{firms}-firms"),
            jobs=jobs,
            scheduler=scheduler,
            progress=advance,
        )
        sweeps.append(GameSweep(sweep.folder, sweep.settings))
        seed = sweep.settings.seed
    result = AlgorithmicCollusion(*sweeps)
    result.report().save(Path(out, REPORT), out)
    return result
