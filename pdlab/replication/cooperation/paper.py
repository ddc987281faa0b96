"""The paper's design, and its results. Those are only ever shown beside ours."""

from pathlib import Path

import pandas as pd

from bots.qlearning.settings import BASELINE_ALPHA, BASELINE_NU
from pd_game.dilemma.game import Game

GAMES = tuple(Game(reward, delta) for delta in (0.5, 0.75, 0.9, 0.95) for reward in (32, 40, 48))
MEMORIES = (1, 2, 3)
ALPHAS = (0.05, 0.1, 0.15, 0.2, 0.25)
NUS = (4, 20, 100, 450, 1000)

GAME, CELL = ["delta", "R"], ["memory", "delta", "R"]
"""The columns that tell games apart, and cells of the baseline."""

LEARNER = ["alpha", "nu"]
"""The columns that the full study varies too."""

SAMPLES = {"baseline": "baseline", "full": "full study"}

CYCLE_MEANS = {
    "baseline": {"cycle_length": 1.62, "same_action": 90.36},
    "full": {"cycle_length": 1.28, "same_action": 95.67},
}
"""The published means over all runs. The same-action share is in percent."""


def at(table: pd.DataFrame, nu: float = BASELINE_NU) -> pd.DataFrame:
    """The rows with the baseline's α and this ν."""
    return table[(table["alpha"] == BASELINE_ALPHA) & (table["nu"] == nu)]


def published(name: str) -> pd.DataFrame:
    """One of the tables in the folder `published`."""
    table = pd.read_csv(Path(__file__).with_name("published") / f"{name}.csv", comment="#")
    return table.assign(R=table.pop("reward").astype(float)) if "reward" in table else table


def published_cooperation(name: str) -> pd.DataFrame:
    """A published table of cooperation, with the rate as a fraction in the column `published`."""
    table = published(name)
    return table.assign(published=table.pop("cooperation_percent") / 100)


def published_shares(name: str) -> pd.DataFrame:
    """A row per cell and `name`, a strategy or "sigma", with a fraction in `published`."""
    table = published(name)
    table = table.melt([key for key in CELL if key in table], var_name="name", value_name="value")
    value = table.pop("value")
    return table.assign(published=value.where(table["name"] == "sigma", value / 100))


def published_coefficients() -> pd.DataFrame:
    """A row per `outcome`, `sample`, `model` and `term`, with the coefficient in `published`."""
    baseline = published("q_regressions").assign(outcome="cooperation", sample="baseline")
    table = pd.concat([baseline, published("q_full_study")]).astype({"model": str})
    table["term"] = table["term"].replace({"reward": "R", "basin_of_defection": "size_bad"})
    table = table.rename(columns={"coefficient": "published"})
    return table[["outcome", "sample", "model", "term", "published"]]


def as_the_paper_codes_it(table: pd.DataFrame) -> pd.DataFrame:
    """The table with Grim never risk dominant at R = 32, as the printed model 2 implies."""
    return table.assign(grim_is_risk_dominant=table["grim_is_risk_dominant"] & (table["R"] != 32))
