"""Q-learning in any game as a plain loop, which keeps nothing but Q and searches every row."""

import itertools
import math

import numpy as np

from pd_game.seeds import derive_seed


def splitmix(key, counter):
    z = (key + (counter + 1) * 0x9E3779B97F4A7C15) % 2**64
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    z = (z ^ z >> 27) * 0x94D049BB133111EB % 2**64
    return z ^ z >> 31


def greedy(row):
    return row.index(max(row))


def plain_run(cell, key, stopping):
    """Q by state, learner and action; the last state; the last change; and the rounds played."""
    stage, learners = cell.stage, range(cell.stage.players)
    sizes = [len(own) for own in stage.actions]
    profiles = list(itertools.product(*map(range, sizes)))
    points = {p: [float(np.round(stage.payoff(i, p), 12)) for i in learners] for p in profiles}
    states = list(itertools.product(profiles, repeat=cell.memory))

    def start(i, action):
        total = 0.0
        for profile in profiles:
            total += points[profile][i] * (profile[i] == action)
        return total / (len(profiles) // sizes[i]) / (1 - cell.delta[i])

    first = [[start(i, action) for action in range(sizes[i])] for i in learners]
    q = {state: [list(row) for row in first] for state in states}
    state, now, last_change = states[derive_seed(key, "state") % len(states)], 0, 0
    while now < min(last_change + stopping.window, stopping.max_rounds):
        played = []
        for i in learners:
            draw = splitmix(splitmix(key, i - i % 2), now)
            uniform = ((draw % 2**31 if i % 2 else draw >> 33) + 0.5) / 2**31
            epsilon = math.exp(-cell.beta[i] * now)
            explores = uniform < epsilon
            played.append(int(uniform / epsilon * sizes[i]) if explores else greedy(q[state][i]))
        now += 1
        for i in learners:
            alpha, old = cell.alpha[i], q[state][i]
            new = list(old)
            for action in range(sizes[i]) if cell.synchronous else [played[i]]:
                profile = (*played[:i], action, *played[i + 1 :])
                ahead = max(q[(*state, profile)[1:]][i])
                earned = alpha * points[profile][i]
                new[action] = (1 - alpha) * old[action] + earned + alpha * cell.delta[i] * ahead
            q[state][i] = new
            if greedy(new) != greedy(old):
                last_change = now
        state = (*state, tuple(played))[1:]
    return [q[one] for one in states], states.index(state), last_change, now
