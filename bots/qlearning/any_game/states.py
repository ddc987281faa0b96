"""The states of learners who remember the last profiles, and where greedy play leads.

A profile's number has the roles' actions as its digits, the first role's first. A state's number
has the remembered profiles as its digits, the oldest first.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pd_game.rules.stage import Profile, StageGame


@dataclass(frozen=True)
class States:
    """The states of a stage game, with a memory of so many rounds."""

    stage: StageGame
    memory: int

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """Each role's number of actions."""
        return tuple(map(len, self.stage.actions))

    @cached_property
    def profiles(self) -> int:
        return math.prod(self.sizes)

    @cached_property
    def count(self) -> int:
        return int(self.profiles**self.memory)

    @cached_property
    def strides(self) -> np.ndarray:
        """What a step of each role's action adds to a profile's number."""
        return self.profiles // np.cumprod(self.sizes)

    @cached_property
    def actions(self) -> np.ndarray:
        """(profiles, roles): the id of each role's action."""
        return np.indices(self.sizes).reshape(len(self.sizes), -1).T

    @cached_property
    def points(self) -> np.ndarray:
        """(profiles, roles), to the twelve decimals on which every platform agrees."""
        ids = list(self.actions.T)
        points = [self.stage.payoff(role, ids) for role in range(self.stage.players)]
        return np.stack(points, axis=1).astype(float).round(12) + 0.0

    @cached_property
    def levels(self) -> np.ndarray:
        """(profiles, roles): the actions as numbers, such as prices; NaN if they are words."""
        try:
            numbers = [np.array(names, float) for names in self.stage.actions]
        except ValueError:
            return np.full(self.actions.shape, np.nan)
        return np.stack([own[ids] for own, ids in zip(numbers, self.actions.T, strict=True)], 1)

    def after(self, state: Any, profile: Any) -> Any:
        """The state that follows a round, for numbers or arrays."""
        return (state * self.profiles + profile) % self.count

    def cycle(self, greedy: np.ndarray, state: int) -> tuple[list[int], list[int]]:
        """The states and profiles of the cycle that `greedy` (states, roles) leads `state` to."""
        path: dict[int, int] = {}
        while state not in path:
            path[state] = int(greedy[state] @ self.strides)
            state = self.after(state, path[state])
        states = list(path)[list(path).index(state) :]
        return states, [path[one] for one in states]

    def named(self, profile: int) -> Profile:
        """The names of a profile's actions."""
        ids = self.actions[profile]
        return tuple(names[one] for names, one in zip(self.stage.actions, ids, strict=True))

    def history(self, state: int) -> list[int]:
        """The profiles that a state remembers, the oldest first."""
        return [state // self.profiles**age % self.profiles for age in range(self.memory)][::-1]

    def spelled(self, profiles: Sequence[int]) -> str:
        """Some rounds as text, such as ``4;4 > 3;4``."""
        return " > ".join(";".join(self.named(profile)) for profile in profiles)
