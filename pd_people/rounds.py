"""Rounds as a model of people is given them: an array with a record per subject and round."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pd_game.dilemma.game import Game
from pd_game.player import Rules

CC, CD, DC, DD = range(4)
UNRECORDED = -1

ROUND = np.dtype(
    [
        # Known before the choice.
        ("subject", np.int32),  # Counted from 0.
        ("round", np.int32),  # Within the supergame, counted from 1.
        ("delta", np.float64),
        ("reward", np.float64),
        ("sucker", np.float64),
        ("temptation", np.float64),
        ("punishment", np.float64),
        ("gain", np.float64),
        ("loss", np.float64),
        ("noise", np.float64),
        # Known only after the choice.
        ("cooperated", np.bool_),  # The intended action is C.
        ("own", np.bool_),  # The subject chose, and not a deadline, a stand-in or a delegate.
        ("outcome", np.int8),  # CC to DD as the subject saw it, or UNRECORDED in a last round.
    ],
    align=True,
)

RULES = ["delta", "reward", "sucker", "temptation", "punishment", "noise"]

Rounds = NDArray[np.void]
"""An array of `ROUND`. Each subject's rounds are in the order in which they were played."""


def continuation(rules: Rules) -> float:
    """δ, or for a known number of rounds the δ that has this expected length."""
    return 1 - 1 / rules.known_length if rules.known_length else rules.game.delta


def first_round(rules: Rules) -> Rounds:
    """One record, for subject 0 at the start of a supergame with these rules."""
    game = rules.game
    record = np.zeros(1, ROUND)
    record["round"] = 1
    record["delta"] = continuation(rules)
    record["noise"] = rules.noise
    record["own"] = True
    for name in ("reward", "sucker", "temptation", "punishment", "gain", "loss"):
        record[name] = getattr(game, name)
    return record


def rules_of(record: np.void) -> Rules:
    """The rules under which a round was played, as far as its record has them."""
    return rules_from(*(float(record[name]) for name in RULES))


@lru_cache(maxsize=1024)
def rules_from(
    delta: float, reward: float, sucker: float, temptation: float, punishment: float, noise: float
) -> Rules:
    """The rules with these values of the fields in `RULES`."""
    return Rules(Game(reward, delta, sucker, temptation, punishment), noise)
