"""The paper's figures beside ours. The published ones serve only this comparison."""

import math

import pandas as pd

from pdlab.replication.agreement import judged
from pdlab.training.game_sweep import GameSweep

PUBLISHED_RUNS = 1000


def converged_runs(sweep: GameSweep) -> pd.DataFrame:
    runs = sweep.runs()
    return runs[runs["converged"]]


def published_figures(duopoly: GameSweep, triopoly: GameSweep) -> pd.DataFrame:
    """A row for each figure. The paper's Monte Carlo error is taken to be ours at 1,000 runs."""
    two, three = converged_runs(duopoly), converged_runs(triopoly)
    gain, length = two["profit_gain"], two["cycle_length"]
    # A standard deviation is the mean of these values, whose spread gives its error (delta method).
    spread = ((gain - gain.mean()) ** 2 / gain.std() + gain.std()) / 2
    rows = [
        _row("Two firms", "Profit gain", 0.849, 3, gain),
        _row("Two firms", "Its standard deviation", 0.112, 3, spread) | {"ours": gain.std()},
        _share("Cycles of one round", 64.3, length == 1),
        _share("Cycles of two rounds", 23.8, length == 2),
        _share("Longer cycles", 11.9, length > 2),
        _share("No deviation for one round pays", 50.5, two["no_one_round_deviation"]),
        _share("A forced static best reply loses", 93.6, two["deviation_loses"]),
        _row("Three firms", "Profit gain", 0.643, 3, three["profit_gain"]),
    ]
    return judged(pd.DataFrame(rows))


def _share(figure: str, published: float, values: pd.Series) -> dict[str, object]:
    return _row("Two firms", f"{figure} (%)", published, 1, 100 * values.astype(float))


def _row(
    group: str, figure: str, published: float, decimals: int, values: pd.Series
) -> dict[str, object]:
    return {
        "group": group,
        "figure": figure,
        "published": published,
        "published_error": values.std() / math.sqrt(PUBLISHED_RUNS),
        "decimals": decimals,
        "ours": values.mean(),
        "error": values.sem(),
    }
