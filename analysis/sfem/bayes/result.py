"""What `Fit.hierarchical` returns."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from analysis.labels import some_of
from analysis.sfem import printing
from pd_game.errors import pick

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_R_HAT = 1.01
LEAST_EFFECTIVE = 400
"""With MOST_R_HAT, what Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021) ask of chains."""


@dataclass(frozen=True, eq=False)
class GroupDraws:
    """One group's draws from the posterior."""

    group: str
    units: str
    """The units whose shares vary, such as "3 lab sessions"."""
    draws: dict[str, dict[str, np.ndarray]]
    """By kind and name, each estimate's draws as an array (chains, draws)."""
    subjects: pd.DataFrame
    """A row per subject: the posterior of each strategy, and the mean of their tremble."""


@dataclass(frozen=True, eq=False, repr=False)
class HierarchicalFit:
    """The posterior of the hierarchical model for each group. It prints as a table.

    Attributes:
        draws: The draws that each of the four chains kept.
        seed: Their seed.
        notes: Sentences on what was scored, and on what each family sums.
    """

    _groups: tuple[GroupDraws, ...]
    _subjects: pd.DataFrame
    draws: int
    seed: int
    notes: tuple[str, ...]

    def table(self) -> pd.DataFrame:
        """A row for each group and estimate.

        `estimate` is the posterior mean, `low` and `high` bound its central 95%, `r_hat` is the
        rank-normalised split R-hat, and `effective_draws` the lesser of the bulk's and the tails'.
        """
        return self._table.copy()

    @property
    def converged(self) -> bool:
        """Whether every R-hat is at most 1.01, and every estimate has 400 effective draws."""
        return not self.unconverged

    @property
    def unconverged(self) -> list[str]:
        """The groups whose chains fail either test."""
        failed = self._table.query(f"r_hat > {MOST_R_HAT} or effective_draws < {LEAST_EFFECTIVE}")
        return list(failed["group"].unique())

    def samples(self, group: str) -> pd.DataFrame:
        """One group's draws: a row for each `chain` and `draw`, and a column for each estimate."""
        groups = {one.group: one for one in self._groups}
        label = str(group) if str(group) in groups else pick("group", str(group), groups)
        named = {name: x for some in groups[label].draws.values() for name, x in some.items()}
        chains = len(next(iter(named.values())))
        index = pd.MultiIndex.from_product(
            [range(chains), range(self.draws)], names=["chain", "draw"]
        )
        return pd.DataFrame({name: x.ravel() for name, x in named.items()}, index)

    def posteriors(self) -> pd.DataFrame:
        """A row per subject: the chance that they follow each strategy, and their mean tremble."""
        beliefs = pd.concat([group.subjects for group in self._groups], ignore_index=True)
        return pd.concat([self._subjects, beliefs], axis=1)

    def summary(self) -> pd.DataFrame:
        """The table for a paper: posterior means and 95% intervals, then the diagnostics."""
        columns = {}
        for group in self._groups:
            rows = self._table[self._table["group"] == group.group]
            cells = {
                row["name"]: "{estimate:.3f} [{low:.3f}, {high:.3f}]".format(**row)
                for row in rows.to_dict("records")
            }
            columns[group.group] = cells | {
                "largest R-hat": f"{rows['r_hat'].max():.3f}",
                "least effective draws": f"{rows['effective_draws'].min():,.0f}",
                "subjects": f"{len(group.subjects):,}",
                "clusters": group.units,
            }
        fullest = max(columns.values(), key=len)  # Not every group has a correlation.
        table = pd.DataFrame(columns, index=list(fullest)).fillna("")
        return table.rename_axis("estimate").reset_index(allow_duplicates=True)

    def to_dict(self) -> dict[str, Any]:
        """What `pdlab sfem --bayes N --format json` prints under "hierarchical"."""
        return {
            "estimates": self._table.to_dict("records"),
            "converged": self.converged,
            "draws": self.draws,
            "seed": self.seed,
        }

    def plot(self) -> "Figure":
        """The shares' posterior means, with their 95% intervals."""
        from analysis.sfem.plots import share_figure

        return share_figure(self._table)

    def remarks(self) -> list[str]:
        """The sentences that belong under the table."""
        found = [
            f"Hierarchical model: posterior means and 95% intervals, from four chains of "
            f"{self.draws:,} draws with seed {self.seed}. The tremble is the subjects' mean and "
            "tremble_sd their standard deviation; correlation is that of strategies in a cluster."
        ]
        if self.unconverged:
            found.append(f"NOT CONVERGED: {some_of(self.unconverged)}.")
        return found

    def __repr__(self) -> str:
        return printing.text([self.summary()], [*self.remarks(), *self.notes])

    def _repr_html_(self) -> str:
        return printing.html([self.summary()], [*self.remarks(), *self.notes])

    @cached_property
    def _table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"group": group.group, "kind": kind, "name": name, **_summarised(draws)}
            for group in self._groups
            for kind, named in group.draws.items()
            for name, draws in named.items()
        )


def _summarised(draws: np.ndarray) -> dict[str, float]:
    """The summary and diagnostics of draws (chains, draws). A constant has no diagnostics."""
    from arviz_stats.base import array_stats

    low, high = np.quantile(draws, [0.025, 0.975])
    r_hat = effective = math.nan
    if np.ptp(draws) > 1e-9:
        r_hat = float(array_stats.rhat(draws))
        in_tails = array_stats.ess(draws, method="tail", prob=(0.025, 0.975))
        effective = min(float(array_stats.ess(draws)), float(in_tails))
    return {
        "estimate": float(draws.mean()),
        "standard_deviation": float(draws.std()),
        "low": float(low),
        "high": float(high),
        "r_hat": r_hat,
        "effective_draws": effective,
    }
