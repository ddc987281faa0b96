"""Simulated subjects in many matches at once: followers of strategies, or people who learn."""

from typing import Protocol

import numpy as np
from scipy.special import expit, logit

from analysis.sfem.simulation import assign_strategies
from pd_game.dilemma.outcomes import seen_outcomes
from pd_game.player import Rules
from pd_game.rules.stage import StageGame
from pd_people.crowd import SimulatedSubjects
from pdlab.planning.design.meetings import Movers, Outcomes
from pdlab.planning.design.populations import Learners, Population
from pdlab.planning.design.strategies import Following, cooperativeness
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.play.partners import NOBODY


class Subjects(Protocol):
    """The subjects of all matching groups in one part."""

    def begin(self, subjects: np.ndarray) -> None:
        """Start a supergame. `subjects` is (matches, players), with NOBODY for a bot."""

    def chances(self, movers: Movers) -> np.ndarray:
        """The movers' cumulative chances of their actions. They mean nothing in a bot's place."""

    def observe(self, outcomes: Outcomes, own: np.ndarray) -> None:
        """The round is over. `own` says who chose for themselves."""


class Followers:
    """Each subject follows one of the population's strategies, with trembles."""

    def __init__(
        self, population: Population, stage: StageGame, strategies: np.ndarray, tremble: float
    ) -> None:
        self.strategies = strategies
        self._following = Following(list(population.shares), stage, tremble)

    def begin(self, subjects: np.ndarray) -> None:
        self._following.begin(self.strategies[subjects])

    def chances(self, movers: Movers) -> np.ndarray:
        return self._following.chances(movers)

    def observe(self, outcomes: Outcomes, own: np.ndarray) -> None:
        self._following.observe(outcomes)


class LearningSubjects:
    """Subjects in a dilemma choose as a model says. The `crowd` remembers from part to part."""

    def __init__(self, crowd: SimulatedSubjects, rules: Rules, lean: float) -> None:
        self._crowd = crowd
        self._rules = rules
        self._lean = lean
        self._subjects = np.empty((0, 2), int)
        self._is_first_round = True

    def begin(self, subjects: np.ndarray) -> None:
        self._subjects = subjects
        self._is_first_round = True
        self._crowd.begin(subjects[subjects != NOBODY], self._rules)

    def chances(self, movers: Movers) -> np.ndarray:
        self._subjects = self._subjects[: movers.matches]
        human = self._subjects != NOBODY
        chances = np.zeros(human.shape)
        chances[human] = self._crowd.chances(self._subjects[human])
        if self._lean and self._is_first_round:
            chances = expit(logit(chances) + self._lean)
        return chances[..., None]

    def observe(self, outcomes: Outcomes, own: np.ndarray) -> None:
        human, rounds = self._subjects != NOBODY, outcomes.rounds
        cooperated = ~rounds.intended[human]
        self._crowd.observe(
            self._subjects[human], cooperated, seen_outcomes(rounds)[human], own[human]
        )
        self._is_first_round = False


def subjects_of(
    treatment: PlannedTreatment, groups: int, random: np.random.Generator
) -> list[Subjects]:
    """The subjects in each of a treatment's parts, who are the same people throughout."""
    populations = [part.population for part in treatment.parts]
    if learners := [one for one in populations if isinstance(one, Learners)]:
        crowd = learners[0].people.crowd(groups * treatment.people)
        pairs = zip(treatment.parts, learners, strict=True)
        return [LearningSubjects(crowd, part.design.rules, one.lean) for part, one in pairs]
    mixes = [one for one in populations if isinstance(one, Population)]
    strategies = _draw_strategies(mixes, treatment, groups, random)
    return [
        Followers(mix, part.design.stage, own, tremble=0 if part.binds("plans") else mix.tremble)
        for part, mix, own in zip(treatment.parts, mixes, strategies, strict=True)
    ]


def _draw_strategies(
    mixes: list[Population], treatment: PlannedTreatment, groups: int, random: np.random.Generator
) -> list[np.ndarray]:
    """For each part, the place of each subject's strategy in that part's population.

    With several parts, a subject has a lasting rank in cooperativeness, from 0 to 1, and a passing
    one for each part. The rank picks the strategy. Each part goes by the lasting rank with the
    chance √carry_over, so that any two parts both do with the chance carry_over.
    """
    people, shares = treatment.people, np.array(list(mixes[0].shares.values()))
    if len(mixes) == 1:
        return [assign_strategies(shares, groups, people, treatment.correlation, random)]
    # All ranks in a matching group come from its own shares, which gives them the correlation.
    draws = len(mixes) + 1
    drawn = assign_strategies(shares, groups, people * draws, treatment.correlation, random)
    order, tops = _ranking(mixes[0])
    ranks = tops[np.argsort(order)][drawn] - shares[drawn] * random.random(len(drawn))
    lasting, *passing = ranks.reshape(-1, draws).T
    strategies = []
    for mix, own in zip(mixes, passing, strict=True):
        carries = random.random(len(own)) < treatment.guesses.carry_over**0.5
        order, tops = _ranking(mix)
        strategies.append(order[np.searchsorted(tops[:-1], np.where(carries, lasting, own))])
    return strategies


def _ranking(mix: Population) -> tuple[np.ndarray, np.ndarray]:
    """The strategies' places from the least cooperative on, and the highest rank of each."""
    followed = list(mix.shares)
    order = sorted(range(len(followed)), key=lambda place: cooperativeness(followed[place]))
    return np.array(order), np.cumsum([mix.shares[followed[place]] for place in order])
