"""Every figure of the paper that our runs give, as rows for the report's opening table.

The paper's figures have Monte Carlo errors too. Its printed standard errors of coefficients also
hold the misfit of the regression, so its error is taken to be ours at its 1,000 runs a cell.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analysis.regression.theory import LABELS, MODELS
from analysis.sample.games import with_theory
from analysis.sweeps import CATEGORIES
from bots.qlearning.settings import BASELINE_RUNS
from pdlab.replication.agreement import judged
from pdlab.replication.cooperation import paper
from pdlab.replication.cooperation.estimation import share_differences
from pdlab.replication.cooperation.paper import CELL, GAME, LEARNER, at

_OUTCOMES = {
    "cooperation": "Cooperation (%)",
    "cycle_length": "Cycle length",
    "same_action": "Same-action share (%)",
    **{name: f"Share of {name} strategies (%)" for name in CATEGORIES},
}
_AS_CODED = "2, as the paper codes it"


@dataclass(frozen=True, eq=False)
class SweepSample:
    """A sweep's converged `runs` and each cell's SFEM, under the paper's values of ν."""

    runs: pd.DataFrame
    strategies: pd.DataFrame

    def at_baseline(self) -> "SweepSample":
        return SweepSample(at(self.runs), at(self.strategies))

    def cell_means(self, outcome: str) -> pd.DataFrame:
        """A row per cell with the `mean` in the paper's unit, its error `se`, and the runs `n`."""
        keys = [*CELL, *LEARNER]
        if outcome in CATEGORIES:
            rows = self.strategies.query("kind == 'family' and name == @outcome")
            share, runs = rows["estimate"].clip(0, 1), rows["subjects"]
            return rows[keys].assign(mean=100 * share, se=_binomial_error(share, runs), n=runs)
        values = self.runs[outcome] * (1 if outcome == "cycle_length" else 100)
        cells = values.groupby([self.runs[key] for key in keys])
        return cells.agg(mean="mean", se="sem", n="size").reset_index()


def published_figures(baseline: SweepSample, full: SweepSample | None) -> pd.DataFrame:
    """The paper's figures beside ours, as `agreement.judged` gives them."""
    parts = [_rates(baseline), _shares(baseline), _sigmas(baseline)]
    for name, sample in (("baseline", baseline), ("full", full)):
        if sample is not None:
            parts += [_coefficient_figures(sample, name), _cycle_means(sample, name)]
    return judged(pd.concat(parts))


def rates_rms(baseline: SweepSample, memories: Sequence[int]) -> float:
    """The root mean square gap to the published cooperation rates at these memories, in points."""
    rates = _rates(baseline)
    rates = rates[rates["memory"].isin(memories)]
    return float(np.sqrt(((rates["ours"] - rates["published"]) ** 2).mean()))


def fitted_values_rms(full: SweepSample) -> float:
    """The root mean square gap between the cooperation that our and the paper's models 1, 3 and 4
    predict for the cells of the full study, in points.

    Both leave out ν's term, as the paper's rounding of that coefficient is worth up to 5 points.
    """
    cells = with_theory(full.cell_means("cooperation"))
    both = coefficients(full, "full").query("outcome == 'cooperation' and term != 'nu'")
    gaps = []
    for model in ("1", "3", "4"):
        rows = both[both["model"] == model].set_index("term")
        design = _design(cells, [*MODELS[model], *LEARNER])[rows.index]
        gaps.append(design @ (rows["ours"] - rows["published"]))
    return float(np.sqrt(np.mean(np.square(gaps))))


def coefficients(sample: SweepSample, name: str) -> pd.DataFrame:
    """The published coefficients of the sample "baseline" or "full", beside ours."""
    theirs = paper.published_coefficients().query("sample == @name")
    model_2 = theirs.query("outcome == 'cooperation' and model == '2'")
    theirs = pd.concat([theirs, model_2.assign(model=_AS_CODED)])
    controls = LEARNER if name == "full" else []
    parts = []
    for (outcome, model), rows in theirs.groupby(["outcome", "model"], sort=False):
        cells = with_theory(sample.cell_means(outcome))
        if model == _AS_CODED:
            cells = paper.as_the_paper_codes_it(cells)
        ours = least_squares(cells, [*MODELS[model[0]], *controls])
        parts.append(rows.merge(ours, on="term"))
    return pd.concat(parts)


def _design(cells: pd.DataFrame, terms: Sequence[str]) -> pd.DataFrame:
    memories = pd.get_dummies(cells["memory"], prefix="memory", prefix_sep="=", drop_first=True)
    return cells[list(terms)].join(memories).assign(constant=1).astype(float)


def least_squares(cells: pd.DataFrame, terms: Sequence[str]) -> pd.DataFrame:
    """A row per term, memory dummy and constant, with the coefficient and its Monte Carlo errors.

    Counting each cell as often as it has runs gives the coefficients of a regression on runs.
    Each is a weighted sum of the cells' means, so its error follows from theirs.
    """
    design, root = _design(cells, terms), np.sqrt(cells["n"].to_numpy(float))
    weights = np.linalg.pinv(design.to_numpy() * root[:, None]) * root
    return pd.DataFrame(
        {
            "term": design.columns,
            "ours": weights @ cells["mean"].to_numpy(),
            "error": np.sqrt(weights**2 @ cells["se"].to_numpy() ** 2),
            "published_error": np.sqrt(weights**2 @ _papers_error(cells).to_numpy() ** 2),
        }
    )


def _coefficient_figures(sample: SweepSample, name: str) -> pd.DataFrame:
    both = coefficients(sample, name)
    group = both["outcome"].map(_OUTCOMES) + f", coefficients, {paper.SAMPLES[name]}"
    model = ("Model " + both["model"] + ": ").where(both["outcome"] == "cooperation", "")
    return both.assign(group=group, figure=model + both["term"].replace(LABELS), decimals=2)


def _cycle_means(sample: SweepSample, name: str) -> pd.DataFrame:
    rows = []
    for outcome, published in paper.CYCLE_MEANS[name].items():
        cells = sample.cell_means(outcome)
        rows.append(
            {
                "group": f"Means of the limit cycle, {paper.SAMPLES[name]}",
                "figure": _OUTCOMES[outcome],
                "published": published,
                "published_error": np.linalg.norm(_papers_error(cells)) / len(cells),
                "decimals": 2,
                "ours": cells["mean"].mean(),
                "error": np.linalg.norm(cells["se"]) / len(cells),
            }
        )
    return pd.DataFrame(rows)


def _rates(baseline: SweepSample) -> pd.DataFrame:
    cells = baseline.cell_means("cooperation").merge(paper.published("q_cooperation"), on=CELL)
    # Where no run cooperated the standard error is 0, yet one more run might have.
    cells["se"] = np.fmax(cells["se"], 100 / cells["n"])
    return cells.assign(
        group="Cooperation rates (%)",
        figure=_cell_names(cells),
        published=cells["cooperation_percent"],
        published_error=_papers_error(cells),
        decimals=2,
        ours=cells["mean"],
        error=cells["se"],
    )


def _shares(baseline: SweepSample) -> pd.DataFrame:
    """Our strategy shares beside the published ones, in percent.

    Where the bootstrap gives no error or a smaller one, the binomial error of counting runs is
    taken.
    """
    shares = share_differences(baseline.strategies)
    counting = _binomial_error(shares["estimate"].clip(0, 1), shares["subjects"])
    error = np.fmax(100 * shares["standard_error"], counting)
    theirs = _papers_error(shares.assign(se=error, n=shares["subjects"]))
    return shares.assign(
        group="Strategy shares (%)",
        figure=_cell_names(shares) + ": " + shares["name"],
        published=100 * shares["published"],
        published_error=np.fmax(theirs, _binomial_error(shares["published"], BASELINE_RUNS)),
        decimals=1,
        ours=100 * shares["estimate"],
        error=error,
    )


def _sigmas(baseline: SweepSample) -> pd.DataFrame:
    rows = baseline.strategies.query("name == 'sigma'")
    rows = rows.assign(se=rows["standard_error"].astype(float), n=rows["subjects"])
    return rows.assign(
        group="σ",
        figure=_cell_names(rows),
        published_error=_papers_error(rows),
        decimals=2,
        ours=rows["estimate"],
        error=rows["se"],
    )


def _papers_error(cells: pd.DataFrame) -> pd.Series:
    return cells["se"] * np.sqrt(cells["n"] / BASELINE_RUNS)


def _binomial_error(share: pd.Series, runs: pd.Series | int) -> pd.Series:
    """The standard error of a share among `runs` runs, in percentage points."""
    return 100 * (share * (1 - share) / runs) ** 0.5


def _cell_names(cells: pd.DataFrame) -> pd.Series:
    names = [f"Memory {k:g}, δ = {d:g}, R = {r:g}" for k, d, r in cells[["memory", *GAME]].values]
    return pd.Series(names, cells.index, dtype=str)
