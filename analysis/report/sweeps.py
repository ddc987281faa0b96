"""The section on a sweep of Q-learners, from the columns that its probe has."""

import numpy as np
import pandas as pd

from analysis import sweeps
from analysis.document import Document
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.sample.games import GAME
from analysis.sample.selection import OF_RUNS
from analysis.sfem.plots import NOTABLE
from analysis.statistics.printing import estimates

_MOST_GAMES_DRAWN = 24
_METHOD = (
    "The analyses of Q-learners are those of Kasberger, Martin, Normann and Werner (2023). A run's "
    "cooperation is that of both learners in their limit cycle. Runs are independent, so the "
    "regressions' standard errors are classical. Pooled shares weigh each run equally."
)


def add(page: Document, material: Material) -> None:
    sample = material.choices.sample
    columns = list(dict.fromkeys([*sweeps.SETTINGS, *GAME, *OF_RUNS]))
    if not set(columns) <= set(sample.table):
        return
    firsts = (sample.table["round"] == 1).to_numpy() & (sample.group_codes >= 0)
    runs = sample.table.loc[firsts, columns].astype(float)
    runs = runs.assign(group=sample.groups.index[sample.group_codes[firsts]]).dropna()
    runs = runs.astype({"memory": int}).rename(columns={"cycle_cooperation": "cooperation"})
    if runs.empty:
        return
    page.heading("Q-learners")
    page.paragraph(
        f"{len(runs):,} trained pairs cooperate {runs['cooperation'].mean():.1%} of the time, in "
        f"cycles of {runs['cycle_length'].mean():.2f} rounds on average."
    )
    varying = sweeps.varying(runs)
    if {"delta", "R"} & set(varying) and runs["cooperation"].nunique() > 1:
        caption = "OLS regressions of a run's cooperation in percent (standard error)."
        sweeps.add_models(page, "sweep-regressions", sweeps.cooperation_models(runs), caption)
    sweeps.add_rank_tests(page, runs)
    caption = "The limit cycle's length, and the share of it in which both act alike."
    sweeps.add_cycle_means(page, runs, varying or ["memory"], caption)
    if varying:
        caption = "OLS regressions of the limit cycle's length and same-action share."
        sweeps.add_models(
            page, "cycle-regressions", sweeps.cycle_models(runs), caption, 3, folded=True
        )
        if not runs[["group", *varying]].drop_duplicates()["group"].duplicated().any():
            _add_strategies(page, material, runs)  # Only if each group is one cell.
    material.methods.append(_METHOD)


def _add_strategies(page: Document, material: Material, runs: pd.DataFrame) -> None:
    cells = runs.groupby("group")[sweeps.SETTINGS].first()
    cells["subjects"] = runs.groupby("group").size()
    table = material.fit.table().astype({"group": "str"})
    table = table[["group", "kind", "name", "estimate"]].join(cells, on="group", how="inner")
    families, varying = table[table["kind"] == "family"], sweeps.varying(runs)
    if "memory" in varying:
        by = ["delta", "R", *sweeps.varying(runs, ["alpha", "nu"])]
        _add_pooled_shares(page, _pooled(table[table["kind"] == "share"], by), by)
    if families.empty:
        return
    if "nu" in varying and len(cells.groupby(["delta", "R"])) <= _MOST_GAMES_DRAWN:
        pooled = _pooled(families, ["delta", "R", "nu"])
        sweeps.add_families_by_nu(page, pooled, "Families of strategies against exploration ν")
    if len(cells) > len(varying) + cells["memory"].nunique():  # More cells than coefficients.
        sweeps.add_family_regressions(page, families)


def _pooled(table: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Each estimate's mean over the cells that agree in `by`, weighted by their runs."""
    counts = table.assign(runs=table["estimate"] * table["subjects"])
    sums = counts.groupby([*by, "name"], sort=False)[["runs", "subjects"]].sum()
    return sums.assign(estimate=np.minimum(sums.pop("runs") / sums["subjects"], 1)).reset_index()


def _add_pooled_shares(page: Document, pooled: pd.DataFrame, by: list[str]) -> None:
    wide = pooled.pivot(index=by, columns="name", values="estimate")[pooled["name"].unique()]
    shown = wide.loc[:, wide.max() >= NOTABLE].apply(estimates).reset_index(drop=True)
    shown = sweeps.settings(wide.index.to_frame(index=False), by).join(shown)
    caption = (
        "Strategy shares pooled over memories, in percent. Strategies that stay below "
        f"{NOTABLE:.0%} are left out."
    )
    add_table(page, "shares-over-memories", pooled, caption, shown)
