"""A Q-learner that goes on learning while it plays, by the trainer's update."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from bots.qlearning.policy import Policy, first_round
from bots.qlearning.settings import TRAINED
from bots.qlearning.states import state_names
from bots.source import Learning
from pd_game.dilemma.game import OUTCOMES, Action, Game, as_dilemma, opposite
from pd_game.player import Player, Rules
from pd_game.seeds import uniform


@dataclass(frozen=True)
class StartingValues:
    """What a learner knows before play. The fields are those of a `Policy`.

    `name` is the trained policy's, and empty for a learner that starts from nothing.
    """

    name: str
    states: tuple[str, ...]
    q_values: Sequence[tuple[float, float]]
    cycle: Sequence[int]
    opening: str

    @classmethod
    def trained(cls, policy: Policy) -> Self:
        """The values and the opening of a trained policy."""
        return cls(policy.name, policy.states, policy.q_values, policy.cycle, policy.opening)

    @classmethod
    def untrained(cls, memory: int, opening: str, seed: int) -> Self:
        """Values that are uniform on [0, 1), and any state to open in, as when training starts."""
        states = state_names(memory)
        q_values = [(uniform(seed, "Q", s, "C"), uniform(seed, "Q", s, "D")) for s in states]
        return cls("", states, q_values, range(len(states)), opening)


class LearningPlayer(Player):
    """Chooses ε-greedily, and updates one Q-value after each round.

    It learns from what a subject would see: the action that was carried out, and the partner's
    action or its signal. Choosing changes nothing in it, and each draw is a function of the seed
    and the round, so replaying its history rebuilds it exactly. The two of a trained pair share
    `opening_seed`, so that they open in step but explore apart.
    """

    def __init__(
        self, start: StartingValues, learning: Learning, seed: int, opening_seed: int | None = None
    ) -> None:
        super().__init__(seed)
        self._opening_seed = seed if opening_seed is None else opening_seed
        self._start, self._learning = start, learning
        self._game = Game()
        self._supergames = 0
        self._forget()
        self._open()

    def _forget(self) -> None:
        self.q_values = [{"C": c, "D": d} for c, d in self._start.q_values]
        self._rounds_learned = 0

    def _open(self) -> None:
        start, draw = self._start, uniform(self._opening_seed, "opening", self._supergames)
        self._state, self._fixed_action = first_round(
            start.opening, start.states, start.cycle, draw
        )
        self._opening = start.states[self._state] if start.opening == TRAINED else start.opening

    def begin(self, rules: Rules) -> None:
        self._game = as_dilemma(rules.game, "Learning in play")
        self._supergames += 1
        if not self._learning.across:
            self._forget()
        self._open()

    def choose(self) -> Action:
        if self._fixed_action:
            return self._fixed_action
        greedy = _greedy(self.q_values[self._state])
        epsilon = self._learning.epsilon * math.exp(-self._learning.decay * self._rounds_learned)
        draw = uniform(self.seed, "explore", self._supergames, self._rounds_learned)
        # Half of all random choices are the greedy action anyway.
        return opposite(greedy) if draw < epsilon / 2 else greedy

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        following = (4 * self._state + OUTCOMES.index(action + partner_action)) % len(self.q_values)
        best_ahead = max(self.q_values[following].values())
        target = self._game.payoff(action, partner_action) + self._game.delta * best_ahead
        values, alpha = self.q_values[self._state], self._learning.alpha
        values[action] = (1 - alpha) * values[action] + alpha * target
        self._state, self._fixed_action = following, None
        self._rounds_learned += 1

    def details(self) -> Mapping[str, str]:
        """`bot_policy` has the greedy action in each state now; `policy` is where it started."""
        details = {"opening": self._opening, "bot_policy": "".join(map(_greedy, self.q_values))}
        return details | {"policy": self._start.name} if self._start.name else details


def _greedy(values: Mapping[str, float]) -> Action:
    return "D" if values["D"] > values["C"] else "C"
