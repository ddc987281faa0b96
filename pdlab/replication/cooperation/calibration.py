"""A sensitivity check: the study again, with one factor on β that is fitted to the paper.

The paper's formula for β wasn't available, and its learners seem to explore a little longer than
ours. The factor is fitted to its twelve cooperation rates at memory 1. All other figures are a
test of it. β is proportional to 1/ν to within 0.1%, so a factor on β is trained as ν / factor.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.polynomial import polynomial

from analysis.document import Document
from bots.qlearning.settings import BASELINE_NU, BASELINE_RUNS
from pdlab.replication.cooperation import paper
from pdlab.replication.cooperation.comparison import SweepSample, fitted_values_rms, rates_rms
from pdlab.training.sweep import Sweep

FACTORS = (0.8, 0.85, 0.9, 0.95, 1.0, 1.05, 1.1)
"""The factors at which memory 1 is trained, to interpolate between."""

MOST_FULL_RUNS = 96
"""Runs a cell of the calibrated full study, which so adds a tenth to the time."""

_FINE = np.linspace(FACTORS[0], FACTORS[-1], 301)
_DRAWS = 200


@dataclass(frozen=True, eq=False)
class Calibration:
    """The `factor` on β, and what it does to the gaps to the paper.

    `standard_error` is missing if the factor was given and not fitted. `gaps` has a row for each
    set of figures, with the root mean square gap in points under `ours` and `calibrated`.
    """

    factor: float
    standard_error: float
    gaps: pd.DataFrame

    def __str__(self) -> str:
        if np.isnan(self.standard_error):
            origin = "as given"
        else:
            origin = f"standard error {self.standard_error:.3f}, fitted to the rates at memory 1"
        changes = "; ".join(
            f"{row.figures}, from {row.ours:.2f} to {row.calibrated:.2f}"
            for row in self.gaps.itertuples()
        )
        return (
            f"Calibrated, β is {self.factor:g} times ours ({origin}). That changes the root mean "
            f"square gaps, in points: {changes}."
        )


def fit_factor(sweep: Sweep) -> tuple[float, float]:
    """The factor that best fits the published rates at memory 1, and its standard error.

    `sweep` has the twelve games at each of FACTORS. Each game's rate is smoothed by a parabola in
    the factor. The error comes from redrawing our rates and the paper's with their own errors.
    """
    cells = sweep.cells().rename(columns={"reward": "R"})
    cells["factor"] = BASELINE_NU / cells["nu"]
    rates = cells.pivot(index="factor", columns=paper.GAME, values="cooperation")
    errors = cells.pivot(index="factor", columns=paper.GAME, values="cooperation_se").to_numpy()
    theirs = paper.published_cooperation("q_cooperation").query("memory == 1")
    published = theirs.set_index(paper.GAME).loc[rates.columns, "published"].to_numpy()
    published_errors = errors.mean(axis=0) * np.sqrt(sweep.settings.runs / BASELINE_RUNS)

    def best(ours: np.ndarray, wanted: np.ndarray) -> float:
        smooth = polynomial.polyval(_FINE, polynomial.polyfit(rates.index, ours, 2))
        return float(_FINE[((smooth.T - wanted) ** 2).sum(axis=1).argmin()])

    draw = np.random.default_rng(0).normal
    redrawn = [best(draw(rates, errors), draw(published, published_errors)) for _ in range(_DRAWS)]
    return round(best(rates.to_numpy(), published), 3), float(np.std(redrawn))


def gaps_to_the_paper(baseline: SweepSample, full: SweepSample | None) -> pd.Series:
    """Root mean square gaps in points: of the rates that fit the factor, and of the others."""
    gaps = {
        "rates at memory 1": rates_rms(baseline, [1]),
        "rates at memory 2 and 3": rates_rms(baseline, [2, 3]),
    }
    if full is not None:
        gaps["fitted values of the full study"] = fitted_values_rms(full)
    return pd.Series(gaps).dropna().rename_axis("figures")


def add_calibration(report: Document, calibration: Calibration, full: bool) -> None:
    """Add the section that explains the opening table's calibrated columns."""
    report.heading("Sensitivity to β")
    report.paragraph(str(calibration))
    report.note(
        "Calibrated figures use a number that is fitted to the paper, so at memory 1 they are no "
        "test. The fit saw no other figure. All other sections use our own β."
    )
    caption = "Root mean square gaps to the paper in points, Monte Carlo error included."
    report.table("calibration", calibration.gaps, caption, digits=2)
    if full:
        report.paragraph(
            "The paper has no rates for the full study, so its gap is between the cooperation that "
            "our and its models 1, 3 and 4 predict for each cell. Both leave out ν's term, which "
            f"the paper rounds too far. The calibrated full study has at most {MOST_FULL_RUNS} "
            "runs a cell."
        )
