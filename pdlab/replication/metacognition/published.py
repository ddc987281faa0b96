"""The design and results of Stevens, Taatgen and Cnossen (ICCM 2015), for comparison."""

from pathlib import Path

import pandas as pd

PAYOFFS = (1, -10, 10, -1)
"""R, S, T and P."""
ROUNDS = 100
RUNS = 1000

PLAYERS = {
    "self-payoff": "actr:self-payoff",
    "opponent-perspective": "actr:opponent-perspective",
    "modeler": "actr:modeler",
    "TFT": "TFT",
    "WSLS": "WSLS",
}
"""pdlab's name for each of the paper's players. The first three are its agents."""

SELF_PLAY_DEFECTION = 0.73
"""The self-payoff agent's share of D against itself."""

OUTCOME_SHARES = {
    ("opponent-perspective", "self-payoff", "CD"): 0.12,
    ("opponent-perspective", "TFT", "DC"): 0.05,
    ("opponent-perspective", "WSLS", "DD"): 0.38,
    ("opponent-perspective", "WSLS", "DC"): 0.38,
}
"""The shares of rounds that the text gives, by agent, opponent and outcome (own action first)."""

# How close a replication should come, on average over the cells.
SCORE_TARGET, JOINT_TARGET = 12, 0.05


def published() -> pd.DataFrame:
    """A row for each of the 15 pairings, with the half widths of the 95% intervals.

    Joint cooperation is a fraction, and is given once for each two players.
    """
    table = pd.read_csv(Path(__file__).with_name("published.csv"), comment="#")
    table["joint_cooperation"] = table.pop("joint_cooperation_percent") / 100
    table["joint_cooperation_ci95"] = table.pop("joint_ci95") / 100
    return table
