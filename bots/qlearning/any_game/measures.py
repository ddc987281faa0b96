"""What trained learners do when they play greedily, and whether that is an equilibrium.

Everything is measured on the cycle that a run ends in, with equal weight on its rounds. The runs of
a batch are taken as one graph, whose nodes are each run's states.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bots.qlearning.any_game.runs import GameRuns
from bots.qlearning.any_game.settings import GameCell
from pd_game.games.theory import theory_of

RESPONSE_ROUNDS = 15
"""The rounds of a response, from the forced deviation on."""

RESPONSES = ("deviator", "rival", "deviator_points", "rival_points")

_ROUNDING = 1e-9  # Of the largest discounted sum. A smaller gain is none.


def measures(cell: GameCell, runs: GameRuns) -> dict[str, Any]:
    """Columns with an entry for each run. docs/reference/q-learning.md explains them."""
    play, states = _Play(cell, runs), cell.states
    points = [play.mean(own) for own in states.points[play.profile[play.on_cycle]].T]
    replies = [_Replies(play, role) for role in range(cell.stage.players)]
    pays = [play.mean(one.gain_in_one_round() > one.rounding) > 0 for one in replies]
    gains = [play.mean(one.gain_of_best_reply()) for one in replies]
    responses = np.mean([list(one.response()) for one in replies], axis=0)
    by_player = {"points": points, "one_round_deviation_pays": pays, "best_reply_gain": gains}
    return {
        "cycle": [states.spelled(profiles) for _, profiles in play.cycles],
        "cycle_length": play.lengths,
        "profit_gain": theory_of(cell.stage).efficiency(np.mean(points, axis=0)),
        "mean_action": play.mean(states.levels[play.profile[play.on_cycle]].mean(axis=1)),
        "no_one_round_deviation": ~np.any(pays, axis=0),
        "best_reply": ~np.any(gains, axis=0),
        "best_reply_gain": np.mean(gains, axis=0),
        "deviation_loses": np.mean([play.mean(one.deviation_loses()) for one in replies], axis=0),
        **{
            f"{name}_{player}": values
            for name, columns in by_player.items()
            for player, values in enumerate(columns, 1)
        },
        **{name: responses[:, place].T for place, name in enumerate(RESPONSES)},
    }


def gain_with_strangers(
    cell: GameCell, greedy: np.ndarray, state: np.ndarray, converged: np.ndarray
) -> np.ndarray:
    """The profit gain of each run's first learner's group, if the others come from the next runs.

    Play begins where the first learner stopped. It is NaN unless there is a converged run for each.
    """
    players, gains = cell.stage.players, np.full(len(state), np.nan)
    runs = np.flatnonzero(converged)
    for place, run in enumerate(runs if len(runs) >= players else ()):
        group = [greedy[runs[(place + role) % len(runs)], :, role] for role in range(players)]
        _, profiles = cell.states.cycle(np.stack(group, axis=1), int(state[run]))
        gains[run] = cell.states.points[profiles].mean()
    return np.asarray(theory_of(cell.stage).efficiency(gains))


class _Play:
    """Greedy play from every node."""

    def __init__(self, cell: GameCell, runs: GameRuns) -> None:
        self.cell, states = cell, cell.states
        self.greedy = runs.greedy.reshape(-1, cell.stage.players).astype(np.int64)
        self.nodes = np.arange(len(self.greedy))
        self.profile = self.greedy @ states.strides
        self.following = self.after(self.nodes, self.profile)
        self.cycles = list(map(states.cycle, runs.greedy, runs.state.tolist()))
        self.lengths = np.array([len(cycle) for cycle, _ in self.cycles])
        self._runs = np.repeat(np.arange(len(self.cycles)), self.lengths)
        self.on_cycle = self._runs * states.count + np.concatenate([c for c, _ in self.cycles])

    def after(self, nodes: np.ndarray, profiles: np.ndarray) -> np.ndarray:
        state = nodes % self.cell.states.count
        return np.asarray(nodes - state + self.cell.states.after(state, profiles))

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Each run's mean of values that belong to the nodes `on_cycle`."""
        return np.asarray(np.bincount(self._runs, values) / self.lengths)


class _Replies:
    """What one role could do while the others keep to their policies."""

    def __init__(self, play: _Play, role: int) -> None:
        states = play.cell.states
        self._play, self._role, self._delta = play, role, play.cell.delta[role]
        self.rounding = _ROUNDING * np.abs(states.points).max() / (1 - self._delta)
        # These three are (nodes, actions).
        steps = np.arange(states.sizes[role]) - play.greedy[:, [role]]
        self._profiles = play.profile[:, None] + steps * states.strides[role]
        self._points = states.points[:, role][self._profiles]
        self._reached = play.after(play.nodes[:, None], self._profiles)
        self._value = self._discounted(play.greedy[:, role])
        self._worth = self._worth_before(self._value)
        self._forced = self._points[play.on_cycle].argmax(axis=1)

    def _discounted(self, actions: np.ndarray) -> np.ndarray:
        """Each node's discounted points under a policy. Each pass doubles the rounds summed."""
        value, reached = (one[self._play.nodes, actions] for one in (self._points, self._reached))
        weight = self._delta
        while weight > 1e-17:
            value, reached, weight = value + weight * value[reached], reached[reached], weight**2
        return np.asarray(value)

    def _worth_before(self, value: np.ndarray) -> np.ndarray:
        """(nodes, actions): an action's points, and the discounted `value` of where it leads."""
        return np.asarray(self._points + self._delta * value[self._reached])

    def gain_in_one_round(self) -> np.ndarray:
        """On the cycle: what the best deviation gains, if the learner then follows its policy."""
        on_cycle = self._play.on_cycle
        return np.asarray(self._worth[on_cycle].max(axis=1) - self._value[on_cycle])

    def gain_of_best_reply(self) -> np.ndarray:
        """On the cycle: the points a round that the best of all strategies would gain.

        That strategy is found by policy iteration.
        """
        play, value, worth = self._play, self._value, self._worth
        actions, least = play.greedy[:, self._role], self.rounding * max(1 - self._delta, 1e-4)
        while (better := worth[play.nodes, best := worth.argmax(axis=1)] > value + least).any():
            actions = np.where(better, best, actions)
            value = self._discounted(actions)
            worth = self._worth_before(value)
        gain = (value - self._value)[play.on_cycle]
        return np.where(gain > self.rounding, (1 - self._delta) * gain, 0.0)

    def deviation_loses(self) -> np.ndarray:
        """On the cycle: whether one forced static best reply lowers the discounted points."""
        on_cycle = self._play.on_cycle
        worth = self._worth[on_cycle, self._forced]
        return np.asarray(worth < self._value[on_cycle] - self.rounding)

    def response(self) -> Iterator[list[np.ndarray]]:
        """The `RESPONSES` before a forced static best reply, and in the rounds from it on."""
        play, nodes = self._play, self._play.on_cycle
        yield self._outcomes(play.profile[nodes])
        profiles = self._profiles[nodes, self._forced]
        for _ in range(RESPONSE_ROUNDS):
            yield self._outcomes(profiles)
            nodes = play.after(nodes, profiles)
            profiles = play.profile[nodes]

    def _outcomes(self, profiles: np.ndarray) -> list[np.ndarray]:
        states, outcomes = self._play.cell.states, []
        for values in (states.levels[profiles], states.points[profiles]):
            own = values[:, self._role]
            rivals = (values.sum(axis=1) - own) / (values.shape[1] - 1)
            outcomes += [self._play.mean(own), self._play.mean(rivals)]
        return outcomes
