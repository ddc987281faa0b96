"""The paper's design, and its results. Those are only ever shown beside ours."""

from pathlib import Path

import pandas as pd

from bots.qlearning.settings import BASELINE_ALPHA, BASELINE_NU
from pd_game.game import Game

GAMES = tuple(Game(reward, delta) for delta in (0.5, 0.75, 0.9, 0.95) for reward in (32, 40, 48))
MEMORIES = (1, 2, 3)
ALPHAS = (0.05, 0.1, 0.15, 0.2, 0.25)
NUS = (4, 20, 100, 450, 1000)

GAME, CELL = ["delta", "R"], ["memory", "delta", "R"]
"""The columns that tell games apart, and cells of the baseline."""


def at(table: pd.DataFrame, nu: float = BASELINE_NU) -> pd.DataFrame:
    """The rows with the baseline's α and this ν."""
    return table[(table["alpha"] == BASELINE_ALPHA) & (table["nu"] == nu)]


def published(name: str) -> pd.DataFrame:
    table = pd.read_csv(Path(__file__).with_name("published") / f"{name}.csv", comment="#")
    return table.assign(R=table.pop("reward").astype(float)) if "reward" in table else table


def published_cooperation(name: str) -> pd.DataFrame:
    """With the rate as a fraction, in the column `published`."""
    table = published(name)
    return table.assign(published=table.pop("cooperation_percent") / 100)


def published_shares(name: str) -> pd.DataFrame:
    """A row per cell and `name`, a strategy or "sigma", with a fraction in `published`."""
    table = published(name)
    table = table.melt([key for key in CELL if key in table], var_name="name", value_name="value")
    value = table.pop("value")
    return table.assign(published=value.where(table["name"] == "sigma", value / 100))
