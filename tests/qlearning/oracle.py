"""Q-learning as the paper states it: one run, one round at a time, nothing skipped.

Only the random draws are shared with the fast trainer. The benchmark times this loop too.
"""

import math

import numpy as np
from numba import njit

from bots.qlearning import draws
from bots.qlearning.runs import cell_key
from bots.qlearning.states import mirror


@njit
def plain_run(key, payoffs, delta, states, alpha, beta, window, stop_at_rest, sparse):
    start, each_round = draws.bits(key, draws.START), draws.bits(key, draws.EACH_ROUND)
    q = np.empty((2, states, 2))  # Both players' states are as the first one sees them.
    for player, state, action in np.ndindex(q.shape):
        q[player, state, action] = draws.uniform(start, 4 * state + 2 * action + 1 - player)
    state = int(draws.uniform(start, 4 * states) * states)
    epsilon, decay = 1.0, math.exp(-beta)
    due = np.array([draws.next_deviation(key, player, sparse, beta) for player in range(2)])
    now = last_change = last_move = 0
    while now < last_change + window:
        deviates = 0
        if now < sparse:
            deviates = draws.deviations(each_round, now, epsilon)
            epsilon *= decay
        for player in range(2):
            if now == due[player]:
                deviates |= 2 >> player
                due[player] = draws.next_deviation(key, player, now + 1, beta)
        greedy = q[0, state, 1] > q[0, state, 0], q[1, state, 1] > q[1, state, 0]
        actions = int(greedy[0] != (deviates >> 1)), int(greedy[1] != (deviates & 1))
        following = (4 * state + 2 * actions[0] + actions[1]) & (states - 1)
        now += 1
        for player in range(2):
            action, old = actions[player], q[player, state, actions[player]]
            payoff = payoffs[2 * action + actions[1 - player]]
            target = payoff + delta * max(q[player, following, 0], q[player, following, 1])
            q[player, state, action] = (1 - alpha) * old + alpha * target
            if (q[player, state, 1] > q[player, state, 0]) != greedy[player]:
                last_change = now
            if deviates or q[player, state, action] != old:
                last_move = now
        state = following
        if (
            stop_at_rest
            and now > max(sparse, last_move + states)
            and due[0] == due[1] == draws.NEVER
        ):
            break
    return q, state, last_change, now


def oracle(cell, number, seed, window, stop_at_rest=False, coins=None):
    """Q-values, stopping state, last change and rounds played.

    `coins` is the number of rounds that each have their own draw; by default the trainer's.
    """
    key = np.uint64(draws.bits(np.uint64(cell_key(cell, seed)), number))
    game = np.array(cell.game.payoffs, float), float(cell.game.delta)
    learner = cell.states, cell.alpha, cell.beta
    coins = coins or draws.sparse_from(cell.beta)
    q, *rest = plain_run(key, *game, *learner, window, stop_at_rest, coins)
    return np.array([q[0], q[1, mirror(cell.memory)]]), *rest
