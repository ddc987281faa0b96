"""SFEM on each cell's probe, and the policies of memory 1 as read off their Q-values."""

import warnings
from collections.abc import Callable
from itertools import product

import pandas as pd

from analysis.sfem import sfem
from bots.qlearning.settings import BASELINE_ALPHA, BASELINE_NU, Cell
from pd_game.errors import PdlabWarning
from pd_game.seeds import derive_seed
from pdlab.replication.cooperation.paper import CELL, GAME, at, published_shares
from pdlab.training.probing import probe_cell
from pdlab.training.sweep import Sweep

NAMED_POLICIES = {
    "CCCC": ("AllC",),
    "DDDD": ("AllD",),
    "CDCD": ("TFT", "DTFT"),
    "CDDD": ("Grim",),
    "CDDC": ("WSLS",),
    "DDDC": ("WShLSh", "DWShLSh"),
    "DDCC": ("DCAlt",),
}
"""The strategies that a policy stands for, by its actions after CC, CD, DC and DD."""


def estimate_strategies(
    sweep: Sweep, bootstrap: int, progress: Callable[[float, float], None], beta_factor: float = 1
) -> pd.DataFrame:
    """A row per cell and share, family or σ. Baseline cells get errors and published values.

    A sweep that was trained with a `beta_factor` is listed under the paper's values of ν.
    """
    cells, tables = sweep.select(), []
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", PdlabWarning)  # The table says what isn't identified.
        for cell in cells:
            nu = round(cell.nu * beta_factor, 6)
            is_baseline = (cell.alpha, nu) == (BASELINE_ALPHA, BASELINE_NU)
            tables.append(_estimate(sweep, cell, bootstrap if is_baseline else 0).assign(nu=nu))
            progress(len(tables), len(cells))
    theirs = pd.concat(map(published_shares, ("q_strategies", "q_strategies_mostly_alld")))
    theirs = theirs.assign(alpha=BASELINE_ALPHA, nu=BASELINE_NU)
    return pd.concat(tables).merge(theirs, how="left", on=[*CELL, "alpha", "nu", "name"])


def _estimate(sweep: Sweep, cell: Cell, bootstrap: int) -> pd.DataFrame:
    fit = sfem(probe_cell(sweep, cell), "all")
    if bootstrap:
        seed = derive_seed(sweep.settings.seed, "bootstrap", cell.label)
        fit = fit.bootstrap(bootstrap, cluster="subject", seed=seed, method="classic")
    table = fit.table().query("kind in ('share', 'family') or name == 'sigma'")
    columns = ["kind", "name", "estimate", "standard_error", "low", "high", "identified"]
    learner = {"memory": cell.memory, "alpha": cell.alpha, "nu": cell.nu}
    game = {"delta": cell.game.delta, "R": float(cell.game.reward)}
    return table.assign(**game, **learner, subjects=fit.groups[0].subjects).reindex(
        columns=[*game, *learner, "subjects", *columns]
    )


def share_differences(strategies: pd.DataFrame) -> pd.DataFrame:
    """Our shares beside the published ones, with DWShLSh added to WShLSh.

    The bootstrap has no standard error for that sum, so it is left missing.
    """
    shares = at(strategies).query("kind == 'share'").replace({"name": {"DWShLSh": "WShLSh"}})
    groups = shares.groupby([*CELL, "name"])
    pooled = groups[["estimate", "published"]].sum(min_count=1)
    pooled["difference"] = pooled["estimate"] - pooled["published"]
    pooled["standard_error"] = groups["standard_error"].first().where(groups.size() == 1)
    pooled["subjects"] = groups["subjects"].first()
    return pooled.astype({"standard_error": float}).dropna(subset="published").reset_index()


def read_off_q(sweep: Sweep, strategies: pd.DataFrame) -> pd.DataFrame:
    """For each game at the baseline with memory 1: the probed players' 16 policies, and SFEM."""
    shares = at(strategies).query("memory == 1").set_index([*GAME, "name"])["estimate"]
    rows = []
    for cell in sweep.select("k1"):
        if (cell.alpha, cell.nu) != (BASELINE_ALPHA, BASELINE_NU):
            continue
        game = cell.game.delta, float(cell.game.reward)
        policies = sweep.read(cell, "converged", "policy_1").query("converged")["policy_1"]
        for actions in map("".join, product("CD", repeat=4)):
            names, found = NAMED_POLICIES.get(actions, ()), policies == actions
            estimate = sum(shares[*game, name] for name in names) if names else float("nan")
            rows.append((*game, actions, " + ".join(names), found.mean(), found.sem(), estimate))
    return pd.DataFrame(rows, columns=[*GAME, "actions", "strategy", "share", "se", "sfem"])
