"""Train the paper's grid, estimate its strategies, and write the report."""

from dataclasses import dataclass
from math import nan
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.document import Document
from analysis.readers import Source
from analysis.tables import to_text
from bots.qlearning.settings import BASELINE_RUNS
from pd_game.errors import check_range
from pd_game.files.output_files import check_page
from pdlab.replication.agreement import add_published_figures, agreement_counts, with_variant
from pdlab.replication.cooperation import cooperation, estimation, paper
from pdlab.replication.cooperation import humans as people
from pdlab.replication.cooperation.calibration import (
    Calibration,
    add_calibration,
    fit_factor,
    gaps_to_the_paper,
)
from pdlab.replication.cooperation.comparison import SweepSample, published_figures
from pdlab.replication.cooperation.samples import Sampler
from pdlab.replication.cooperation.strategies import add_families, add_strategies
from pdlab.training.sweep import MEASURES, Sweep
from pdlab.training.training import Progress

REPORT = "report.html"

_READINGS = (
    "Payoffs are the raw points, not normalised ones.",
    "β = −ln(1 − 1/(ν·2^(2k+3)))/3 for memory k, as in Calvano et al. (2020). At δ = 0.95 "
    "cooperation is sensitive to β, and the paper's appendix with its formula was not available.",
    "The first state is drawn uniformly, and C is greedy on a tie.",
    "A run's cooperation rate is both players' share of C on the cycle that they end in.",
    "In the probe, each later flip comes 1 + Poisson(1) rounds after the one before.",
    "Whether WShLSh or DWShLSh fits a pair that alternates CC and DD depends only on the round in "
    "which the probe starts, so the two are added up for the comparison with the paper.",
)


@dataclass(frozen=True, eq=False, repr=False)
class Replication:
    """The results of `replicate_algorithmic_cooperation`.

    `cells` has the baseline's cooperation rates, and `strategies` every cell's SFEM.
    `published_figures` sets each of the paper's figures beside ours. `calibration` has the factor
    on β and what it changes, unless that was left out.
    """

    sweep: Sweep
    cells: pd.DataFrame
    strategies: pd.DataFrame
    report: Document
    published_figures: pd.DataFrame
    calibration: Calibration | None

    @property
    def cooperation_rms(self) -> float:
        """The root mean square difference from the 36 published rates."""
        return float(((self.cells["cooperation"] - self.cells["published"]) ** 2).mean() ** 0.5)

    @property
    def share_difference(self) -> float:
        """The mean absolute difference from the published shares, DWShLSh added to WShLSh."""
        return float(estimation.share_differences(self.strategies)["difference"].abs().mean())

    def to_dict(self) -> dict[str, Any]:
        """The results as the command's JSON has them."""
        calibration = None
        if self.calibration:
            gaps = self.calibration.gaps.to_dict("records")
            calibration = vars(self.calibration) | {"gaps": gaps}
        return {
            "cells": self.cells.rename(columns={"R": "reward"}).to_dict("records"),
            "cooperation_rms": self.cooperation_rms,
            "share_difference": self.share_difference,
            "published_figures": self.published_figures.to_dict("records"),
            "calibration": calibration,
            "seed": self.sweep.settings.seed,
        }

    def __repr__(self) -> str:
        counts = "\n".join(agreement_counts(self.published_figures))
        parts = [counts, to_text(cooperation.shown_rates(self.cells)), _verdict(self)]
        if self.calibration:
            parts.append(str(self.calibration))
        return "\n\n".join(parts)


def _verdict(result: Replication) -> str:
    return (
        "The 36 cooperation rates differ from the published ones by a root mean square of "
        f"{100 * result.cooperation_rms:.2f} points, and the strategy shares by "
        f"{100 * result.share_difference:.2f} points on average."
    )


def replicate_algorithmic_cooperation(
    out: str | Path,
    *,
    full: bool = False,
    runs: int = BASELINE_RUNS,
    bootstrap: int = 100,
    beta_factor: float | None = None,
    humans: Source | None = None,
    language_models: Source | None = None,
    seed: int | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Replication:
    """Rerun the Q-learners of Kasberger et al. (2023): the baseline, or the `full` grid.

    Args:
        out: The folder for the sweeps, report.html, and its tables and figures. The same call
            resumes it.
        full: Train all 900 cells, which takes 400 times as long as the baseline's 36.
        runs: Pairs of learners in each cell.
        bootstrap: Draws for the errors of strategy shares, or 0.
        beta_factor: The factor on β for the sensitivity check. By default it is fitted to the
            published rates at memory 1. With 1 the check is left out.
        humans: A decision table of people, or its file, to test the learners against.
        language_models: The same for language models.
        seed: Of all draws. By default it is new, or the folder's.
        jobs: Threads to train in. By default one for each core.
        scheduler: The address of a Dask scheduler to train on instead.
        progress: Called with the work done and the whole.

    Returns:
        The results, which print beside the published ones.

    Example:
        >>> result = replicate_algorithmic_cooperation("baseline", seed=1)  # doctest: +SKIP
        >>> result.published_figures.query("not agrees")  # doctest: +SKIP
    """
    out = Path(out)
    check_page(out / REPORT, out)
    check_range("runs", runs, 2, 20_000)
    if bootstrap:
        check_range("bootstrap", bootstrap, 2, 10_000)
    if beta_factor is not None:
        check_range("beta_factor", beta_factor, 0.5, 2)
    sources = {people.HUMANS: humans, people.MODELS: language_models}
    brought = {who: people.unit_rates(s, who) for who, s in sources.items() if s is not None}

    progress = progress or (lambda *_: None)
    sampler = Sampler(out, full, runs, bootstrap, beta_factor, seed, jobs, scheduler, progress)
    sweep, sample = sampler.main()
    figures, calibration = _compare(sampler, sample)
    report = Document(
        "Algorithmic Cooperation, rerun",
        "The Q-learners of Kasberger, Martin, Normann and Werner (2023)",
    )
    rates = cooperation.cooperation_rates(sample.runs, paper.CELL)
    result = Replication(sweep, rates, sample.strategies, report, figures, calibration)

    _add_summary(result, len(sample.runs), bootstrap, full)
    add_published_figures(report, figures)
    if calibration:
        add_calibration(report, calibration, full)
    cooperation.add_cooperation(report, sample.runs, full)
    cooperation.add_regressions(report, sample.runs, full)
    cooperation.add_cycles(report, sample.runs, full)
    add_strategies(report, sample.strategies, estimation.read_off_q(sweep, sample.strategies))
    add_families(report, sample.strategies, full)
    people.add_humans(report, sample.runs, brought, full)
    _add_readings(report, sweep)
    report.save(out / REPORT, out)
    return result


def _compare(sampler: Sampler, sample: SweepSample) -> tuple[pd.DataFrame, Calibration | None]:
    """The published figures beside ours and, unless the factor on β is 1, calibrated ones."""
    ours = sample.at_baseline(), sample if sampler.full else None
    figures = published_figures(*ours)
    if sampler.beta_factor == 1:
        return figures, None
    if sampler.beta_factor is None:
        factor, error = fit_factor(sampler.factors())
    else:
        factor, error = float(sampler.beta_factor), nan
    calibrated = sampler.calibrated(factor)
    gaps = {"ours": gaps_to_the_paper(*ours), "calibrated": gaps_to_the_paper(*calibrated)}
    return (
        with_variant(figures, published_figures(*calibrated), "calibrated"),
        Calibration(factor, error, pd.DataFrame(gaps).reset_index()),
    )


def _add_summary(result: Replication, converged: int, bootstrap: int, full: bool) -> None:
    report, settings = result.report, result.sweep.settings
    total = settings.runs * len(settings.cells)
    left_out = f"{total - converged:,} did not converge and are left out"
    report.paragraph(
        f"{total:,} runs in {len(settings.cells)} cells, with the seed {settings.seed}. The "
        "baseline is α = 0.15 and ν = 20. A run stops once no greedy action has changed for a "
        f"billion rounds. {left_out if converged < total else 'All converged'}."
    )
    report.paragraph(_verdict(result))
    shares = f"{bootstrap:,} bootstrap draws of runs" if bootstrap else "a bootstrap, here left out"
    report.paragraph(
        f"Monte Carlo standard errors are in parentheses. Those of shares come from {shares}."
    )
    if not full:
        report.note(
            "This is the baseline. The results that vary α and ν, families against ν and the "
            "comparison at ν = 1000 among them, are in the report that --full writes."
        )


def _add_readings(report: Document, sweep: Sweep) -> None:
    report.heading("Readings")
    report.paragraph("The paper leaves these points open.")
    report.bullets(_READINGS)
    cells = sweep.cells()
    shown = cells[["cell", "runs", "not_converged", *MEASURES]]
    report.table("cells", cells, "Every cell's means.", shown=shown, folded=True)
