"""Train the sweeps that the study needs, and estimate their strategies."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from bots.qlearning.settings import BASELINE_ALPHA, BASELINE_NU
from pdlab.replication.cooperation import paper
from pdlab.replication.cooperation.calibration import FACTORS, MOST_FULL_RUNS
from pdlab.replication.cooperation.comparison import SweepSample
from pdlab.replication.cooperation.estimation import estimate_strategies
from pdlab.training.sweep import MEASURES, Sweep
from pdlab.training.training import Progress, train

# What each piece of work costs for the progress bar, roughly, if training the baseline costs 1.
_FULL_COST, _ESTIMATION_COST, _FACTORS_COST = 390, 1, 0.4


@dataclass
class Sampler:
    """Trains sweeps into the folder `out`, all with the seed of the first, under one progress bar.

    `beta_factor` is the user's, and only tells the progress bar which sweeps will be asked for.
    """

    out: Path
    full: bool
    runs: int
    bootstrap: int
    beta_factor: float | None
    seed: int | None
    jobs: int | None
    scheduler: str | None
    progress: Progress
    _spent: float = 0.0

    def main(self) -> tuple[Sweep, SweepSample]:
        """The study with our own β."""
        return self._sample("sweep", self.full, self.runs, 1)

    def factors(self) -> Sweep:
        """The baseline's games at memory 1, for each factor on β that is tried."""
        nus = [BASELINE_NU / factor for factor in FACTORS]
        return self._train("sweep-factors", [1], [BASELINE_ALPHA], nus, self.runs, _FACTORS_COST)

    def calibrated(self, factor: float) -> tuple[SweepSample, SweepSample | None]:
        """The baseline and, if it was asked for, the full study, with β times `factor`."""
        _, baseline = self._sample(f"sweep-beta{factor}", False, self.runs, factor)
        if not self.full:
            return baseline, None
        runs = min(self.runs, MOST_FULL_RUNS)
        return baseline, self._sample(f"sweep-beta{factor}-full", True, runs, factor)[1]

    def _sample(self, name: str, full: bool, runs: int, factor: float) -> tuple[Sweep, SweepSample]:
        alphas, nus = (paper.ALPHAS, paper.NUS) if full else ([BASELINE_ALPHA], [BASELINE_NU])
        cost = _FULL_COST * runs / self.runs if full else 1
        sweep = self._train(name, paper.MEMORIES, alphas, [nu / factor for nu in nus], runs, cost)
        progress = self._stage(_ESTIMATION_COST)
        strategies = estimate_strategies(sweep, self.bootstrap, progress, factor)
        table = _converged_runs(sweep)
        table["nu"] = (table["nu"] * factor).round(6)
        return sweep, SweepSample(table, strategies)

    def _train(
        self,
        name: str,
        memories: Iterable[int],
        alphas: Iterable[float],
        nus: Iterable[float],
        runs: int,
        cost: float,
    ) -> Sweep:
        sweep = train(
            paper.GAMES,
            memory=memories,
            alpha=alphas,
            nu=nus,
            runs=runs,
            seed=self.seed,
            out=self.out / name,
            jobs=self.jobs,
            scheduler=self.scheduler,
            progress=self._stage(cost),
        )
        self.seed = sweep.settings.seed
        return sweep

    def _stage(self, cost: float) -> Progress:
        """The progress of the next piece of work, as its part of the whole."""
        before, whole = self._spent, self._whole_cost()
        self._spent += cost
        return lambda done, total: self.progress(min((before + cost * done / total) / whole, 1), 1)

    def _whole_cost(self) -> float:
        cost: float = (_FULL_COST if self.full else 1) + _ESTIMATION_COST
        if self.beta_factor is None:
            cost += _FACTORS_COST
        if self.beta_factor != 1:
            cost += 1 + _ESTIMATION_COST
            if self.full:
                cost += _FULL_COST * min(1, MOST_FULL_RUNS / self.runs) + _ESTIMATION_COST
        return cost


def _converged_runs(sweep: Sweep) -> pd.DataFrame:
    columns = "converged", "delta", "reward", "memory", "alpha", "nu", *MEASURES
    runs = pd.concat((sweep.read(cell, *columns) for cell in sweep.select()), ignore_index=True)
    return runs[runs.pop("converged")].rename(columns={"reward": "R"})
