"""States, and the cycle in which a greedy pair ends up.

A state's number has the remembered outcomes (CC, CD, DC, DD = 0 to 3) as base-4 digits, oldest
first. Its name lists them, as in ``CC-DC``. Each outcome has the own action first.
"""

from functools import cache
from itertools import product

import numpy as np

from pd_game.dilemma.game import OUTCOMES


@cache
def state_names(memory: int) -> tuple[str, ...]:
    """The name of each state, in the order of their numbers."""
    return tuple("-".join(outcomes) for outcomes in product(OUTCOMES, repeat=memory))


def mirror(memory: int) -> np.ndarray:
    """For each state, its number as the partner sees it."""
    states = np.arange(4**memory)
    low_bits = (4**memory - 1) // 3  # 0101… in binary: the partner's action in each round.
    return (states & low_bits) << 1 | (states >> 1) & low_bits


def final_cycles(defects: np.ndarray, state: np.ndarray, memory: int) -> np.ndarray:
    """(runs, states): whether a state, as the first player sees it, is on the pair's cycle.

    `defects` is (runs, player, state), and greedy play starts from `state`.
    """
    count = 4**memory
    following = (4 * np.arange(count) + 2 * defects[:, 0] + defects[:, 1, mirror(memory)]) % count
    runs = np.arange(len(state))
    on_cycle = np.zeros(following.shape, bool)
    for _ in range(count):  # After as many rounds as there are states, each pair is on its cycle.
        state = following[runs, state]
    while not on_cycle[runs, state].all():
        on_cycle[runs, state] = True
        state = following[runs, state]
    return on_cycle


def cycle_outcomes(on_cycle: np.ndarray) -> dict[str, np.ndarray]:
    """Each run's cooperation rate, cycle length and share of rounds in which both act alike."""
    cc, cd, dc, dd = on_cycle.reshape(len(on_cycle), -1, 4).sum(axis=1).T
    length = cc + cd + dc + dd
    return {
        "cooperation": (cc + (cd + dc) / 2) / length,
        "cycle_length": length,
        "same_action": (cc + dd) / length,
    }
