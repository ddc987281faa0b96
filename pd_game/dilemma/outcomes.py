"""The dilemma's four outcomes, for arrays of rounds."""

import numpy as np

from pd_game.dilemma.game import OUTCOMES
from pd_game.rules.round_arrays import Rounds


def seen_outcomes(rounds: Rounds) -> np.ndarray:
    """(pairs, 2) The own action with the signal of the partner's, as its place in OUTCOMES."""
    return 2 * rounds.actions + rounds.signals[:, ::-1]


def count_outcomes(rounds: Rounds) -> dict[str, np.ndarray]:
    """By outcome, (pairs, 2) whether the actions that were carried out made it."""
    places = 2 * rounds.actions + rounds.actions[:, ::-1]
    return {name: places == place for place, name in enumerate(OUTCOMES)}
