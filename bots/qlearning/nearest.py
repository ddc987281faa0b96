"""The named strategy that is most like a policy.

A strategy *agrees* with a policy in a state if it plays the same after a supergame has begun with
that state's rounds. Half the weight is spread over all states and half over the limit cycle, where
the policy is seen. Ties go to the strategy that agrees more when two further rounds come first,
and then to the earlier one in the catalogue. First moves don't count: a policy has none.
"""

from functools import cache

import numpy as np

from pd_game.dilemma.catalogue import STRATEGIES

_FURTHER_ROUNDS = 2


def nearest_strategies(
    defects: np.ndarray, on_cycle: np.ndarray, memory: int
) -> tuple[np.ndarray, np.ndarray]:
    """The names and their agreement, from 0 to 1. Both arrays are (policies, states)."""
    weight = (1 / 4**memory + on_cycle / on_cycle.sum(axis=1, keepdims=True)) / 2
    agreement, tie_break = (
        np.round((weight * defects) @ chance.T + (weight * ~defects) @ (1 - chance.T), 8)
        for chance in (_chance_of_d(memory, 0), _chance_of_d(memory, _FURTHER_ROUNDS))
    )
    most = agreement.max(axis=1)
    best = np.argmax(np.where(agreement == most[:, None], tie_break, -1), axis=1)
    return np.array(list(STRATEGIES))[best], most


@cache
def _chance_of_d(memory: int, earlier: int) -> np.ndarray:
    """(strategies, states): how often D follows a state, over all `earlier` rounds before it."""
    chances = []
    for strategy in STRATEGIES.values():
        following, reached = np.array([state.next for state in strategy.states]), np.zeros(1, int)
        for _ in range(earlier + memory):
            reached = following[reached].ravel()
        plays_d = np.array([state.action == "D" for state in strategy.states])
        chances.append(plays_d[reached].reshape(-1, 4**memory).mean(axis=0))
    return np.array(chances)
