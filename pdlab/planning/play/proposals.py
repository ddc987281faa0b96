"""Delegates, advisers and binding plans: what has a say in subjects' moves."""

import numpy as np

from pdlab.planning.design.guesses import Guesses
from pdlab.planning.design.meetings import Movers, Outcomes
from pdlab.planning.design.treatments import PlannedPart
from pdlab.planning.play.machines import Machines
from pdlab.planning.play.partners import NOBODY


class Proposals:
    """Mixes the moves that machines propose into the subjects' own, one supergame at a time.

    `watching` (matches, players) marks the subjects who make no choice in the supergame.
    """

    def __init__(
        self, part: PlannedPart, guesses: Guesses, random: np.random.Generator, seed: int
    ) -> None:
        self._part = part
        self._guesses = guesses
        self._random = random
        proposers = part.delegates + part.advisers
        self._machines = Machines(proposers, part.design.rules, seed) if proposers else None
        self._taken = np.empty((0, 2))
        self.watching = np.empty((0, 2), bool)

    def begin(self, human: np.ndarray) -> None:
        """Subjects decide whether to delegate. The others get the advice, if there is any."""
        part = self._part
        self.watching = human & part.binds("plans")
        if self._machines is None:
            return
        kinds = np.where(human & bool(part.advisers), len(part.delegates), NOBODY)
        if part.delegates:
            delegating = human & (self._random.random(human.shape) < self._guesses.delegate)
            picked = self._random.integers(len(part.delegates), size=human.shape)
            kinds = np.where(delegating, picked, kinds)
            self.watching = delegating & part.binds("delegates")
        self._taken = np.where(self.watching, 1, self._guesses.follow * (kinds != NOBODY))
        self._machines.begin(kinds)

    def mixed_into(self, chances: np.ndarray, movers: Movers) -> np.ndarray:
        """The subjects' cumulative chances, now that some take the proposed move."""
        if self._machines is None:
            return chances
        taken = self._taken[: movers.matches, movers.roles, None]
        return taken * self._machines.chances(movers) + (1 - taken) * chances

    def observe(self, outcomes: Outcomes) -> None:
        if self._machines:
            self._machines.observe(outcomes)
