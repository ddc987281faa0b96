"""How long simulated subjects take."""

from functools import reduce

import numpy as np

from pd_lab.step import Step
from pdlab.planning.design.treatments import PlannedPart, PlannedTreatment
from pdlab.planning.play.partners import NOBODY

PAUSE_SECONDS = 10.0
"""From the end of a matching group's slowest match to the start of its next supergame."""

AROUND_A_ROUND = ("before_round", "after_round")
AROUND_A_SUPERGAME = ("before_supergame", "after_supergame", "with_result")

_SUBJECT_SPREAD, _CHOICE_SPREAD = 0.3, 0.6
"""The standard deviations of a choice's log time, between subjects and within one."""


class Pace:
    """Draws the seconds that matches take.

    Each subject has a speed of their own. A round waits for its slowest player, or with ordered
    moves for each in turn. Rematching waits for the whole matching group.
    """

    def __init__(
        self, treatment: PlannedTreatment, groups: int, random: np.random.Generator
    ) -> None:
        self._treatment = treatment
        self._random = random
        self._slowness = self._lognormal(_SUBJECT_SPREAD, (groups * treatment.people,))

    def of_round(
        self,
        part: PlannedPart,
        group: np.ndarray,
        subjects: np.ndarray,
        watching: np.ndarray,
        number: int,
    ) -> np.ndarray:
        """(meetings,) The seconds of a round. `watching` marks those for whom a machine moves."""
        design = part.design
        asked = sum(share_asked(part, step, number) for step in part.lab.at["with_choice"])
        answers = 1 + asked * part.moves_first
        seconds = self._draw(subjects, answers * self._treatment.choice_seconds)
        if design.round_seconds:
            seconds = np.minimum(seconds, design.round_seconds)
        if watching.any():
            seconds[watching] = design.watch_seconds
        seconds = self._with_bots(part, subjects, seconds)
        total = reduce(np.add if design.stage.sequential else np.maximum, seconds.T)
        total = total + self.of_steps(part, subjects, AROUND_A_ROUND, number)
        if not design.rematches_each_round:
            return total
        slowest = np.zeros(group.max() + 1)
        np.maximum.at(slowest, group, total)
        return slowest[group]

    def _with_bots(
        self, part: PlannedPart, subjects: np.ndarray, seconds: np.ndarray
    ) -> np.ndarray:
        """The `seconds`, with those of bots in their places."""
        design, (count, players) = part.design, subjects.shape
        delays = self._random.uniform(0, 2 * design.bot_delay_seconds, (count, players - 1))
        if not design.bot_names:
            return seconds
        is_bot = subjects == NOBODY
        if design.hides_partner:  # A hidden bot takes as long as another subject.
            other = np.minimum(np.arange(count) ^ 1, count - 1)
            return np.where(is_bot, seconds[other, is_bot.argmin(axis=1)[other], None], seconds)
        if players > 2:
            delays = delays[:, np.arange(players) - 1]
        return np.where(is_bot, delays, seconds)

    def of_steps(
        self, part: PlannedPart, subjects: np.ndarray, moments: tuple[str, ...], number: int = 1
    ) -> np.ndarray:
        """(matches,) The seconds of the steps at these moments."""
        total = np.zeros(len(subjects))
        for step in (step for moment in moments for step in part.lab.at[moment]):
            if step.plan_effect.takes_all_its_time:
                total += step.seconds()
            elif share := share_asked(part, step, number):
                own = self._draw(subjects, self._treatment.guesses.answer_seconds)
                if share < 1:
                    own *= self._random.random(own.shape) < share
                slower = np.where(subjects == NOBODY, 0, own).max(axis=1)
                total += np.minimum(slower, step.seconds() or np.inf)
        return total

    def _draw(self, subjects: np.ndarray, mean: float | np.ndarray) -> np.ndarray:
        return mean * self._slowness[subjects] * self._lognormal(_CHOICE_SPREAD, subjects.shape)

    def _lognormal(self, spread: float, shape: tuple[int, ...]) -> np.ndarray:
        """Factors with a mean of 1."""
        return np.exp(spread * self._random.standard_normal(shape, np.float32) - spread**2 / 2)


def share_asked(part: PlannedPart, step: Step, number: int) -> float:
    """The share of subjects whom a step asks, in the round of this number."""
    first, later = part.asked.get(step.name, (1.0, float(not step.plan_effect.first_round_only)))
    return first if number == 1 else later
