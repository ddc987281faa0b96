"""The design and results of Stevens, Taatgen and Cnossen (ICCM 2015), for comparison."""

import math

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

# How close a replication should come, on average over the cells.
SCORE_TARGET, JOINT_TARGET = 12, 0.05

# Against each of PLAYERS: the score and the percentage of joint cooperation, each with the half
# width of its 95% interval. Joint cooperation is given once for each two players.
_NONE = (math.nan, math.nan)
_RESULTS = {
    "self-payoff": (
        *((-56, 7, 13, 1), (27, 13, 10, 1), (-19, 6, 29, 2)),
        *((-58, 3, 11, 2), (250, 7, 53, 2)),
    ),
    "opponent-perspective": (
        *((-147, 11, *_NONE), (-37, 22, 7, 1), (-67, 4, 13, 2)),
        *((-56, 3, 13, 2), (335, 11, 19, 2)),
    ),
    "modeler": (
        *((-46, 4, *_NONE), (-61, 4, *_NONE), (-1, 5, 45, 2)),
        *((9, 6, 51, 3), (103, 1, 97, 0.1)),
    ),
}


def published() -> pd.DataFrame:
    """A row for each of the 15 pairings. Joint cooperation is a fraction."""
    return pd.DataFrame(
        [
            (agent, opponent, score, score_ci95, joint / 100, joint_ci95 / 100)
            for agent, cells in _RESULTS.items()
            for opponent, (score, score_ci95, joint, joint_ci95) in zip(PLAYERS, cells, strict=True)
        ],
        columns=[
            *("agent", "opponent", "score", "score_ci95"),
            *("joint_cooperation", "joint_cooperation_ci95"),
        ],
    )
