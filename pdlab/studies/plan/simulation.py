"""Many matching groups of one treatment play by the lab's rules, all at once.

In each supergame the pairs are sorted by length, so those that still play are the first rows.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analysis.sfem.model import Model
from analysis.sfem.simulation import assign_strategies
from pd_game.catalogue import strategy
from pd_game.lab.money import amount, belief_wins, paid_supergame
from pd_game.lengths import rounds_played
from pd_game.seeds import derive_seed
from pd_game.strategies import Strategy
from pdlab.studies.plan.partners import NOBODY, Pairs, Players, pairs_of
from pdlab.studies.plan.treatments import Treatment

PAUSE_SECONDS = 10.0
"""From the end of a matching group's slowest pair to the start of its next supergame."""

_SUBJECT_SPREAD, _CHOICE_SPREAD = 0.3, 0.6
"""The standard deviations of a choice's log time, between subjects and within one."""


@dataclass(frozen=True)
class Played:
    """What happened in each matching group: arrays (groups,), or (groups, people) of subjects."""

    supergames: np.ndarray
    rounds: np.ndarray
    minutes: np.ndarray
    cooperation: np.ndarray
    first_round_cooperation: np.ndarray
    strategy: np.ndarray
    """The place of each subject's strategy in the population."""
    points: np.ndarray
    """Each subject's points that are paid, with the prizes for beliefs."""
    payment: np.ndarray
    decisions: pd.DataFrame | None


def simulate(treatment: Treatment, groups: int, seed: int, *, record: bool = False) -> Played:
    """With `record`, the subjects' choices are kept as a decision table."""
    design, lab = treatment.design, _Lab(treatment, groups, seed, record)
    playing = np.arange(groups)
    for supergame in range(1, design.supergames + 1):
        lab.play(playing, supergame)
        if design.time_limit_minutes:
            playing = playing[lab.seconds[playing] < 60 * design.time_limit_minutes]
        if not len(playing):
            break
    return lab.result()


class _Lab:
    def __init__(self, treatment: Treatment, groups: int, seed: int, record: bool) -> None:
        self.treatment, self.design, self.seed = treatment, treatment.design, seed
        self.random = np.random.default_rng(derive_seed(seed, "play"))
        population, people = treatment.population, self.design.people
        shares = np.array(list(population.shares.values()))
        self.strategy = assign_strategies(
            shares, groups, people, treatment.correlation, self.random
        )
        self.pace = treatment.choice_seconds * self._lognormal(_SUBJECT_SPREAD, groups * people)
        # A bot that is no automaton gets one all the same; `players` overwrites its moves.
        bots = [bot if isinstance(bot, Strategy) else strategy("AllD") for bot in treatment.bots]
        self.automata = Model((*population.shares, *bots)).automata
        self.chance_of_c = self.automata.chance_of_c(np.array([population.tremble]))
        if bots:
            first_bot = self.automata.first[len(shares)]
            self.chance_of_c[first_bot:] = self.automata.cooperate[first_bot:]
        self.players = Players(treatment, seed)
        self.supergames, self.rounds = np.zeros((2, groups), int)
        self.seconds, self.defections, self.first_defections = np.zeros((3, groups))
        self.points: list[np.ndarray] = []
        self.rows: list[np.ndarray] | None = [] if record else None

    def play(self, groups: np.ndarray, supergame: int) -> None:
        """One supergame in each of `groups`, which ends when its slowest pair has finished."""
        counted, played = np.zeros((2, len(self.rounds)), int)
        counted[groups] = lengths = [self._length(group, supergame) for group in groups.tolist()]
        played[groups] = [rounds_played(n, self.design.rules.block_length) for n in lengths]
        longest_first = groups[np.argsort(-played[groups], kind="stable")]
        pairs = pairs_of(self.treatment, longest_first, self.seed, supergame)
        points, seconds = self._rounds(pairs, counted[pairs.group], played[pairs.group], supergame)
        human = pairs.subjects != NOBODY
        self.points.append(np.bincount(pairs.subjects[human], points[human], len(self.strategy)))
        slowest = np.zeros(len(self.rounds))
        np.maximum.at(slowest, pairs.group, seconds)
        self.seconds[groups] += slowest[groups] + PAUSE_SECONDS
        self.supergames[groups] += 1
        self.rounds += played

    def result(self) -> Played:
        design, groups = self.design, len(self.rounds)
        by_supergame = np.reshape(self.points, (-1, groups, design.people))
        if design.payment == "random":
            counts = enumerate(self.supergames.tolist(), 1)
            paid = [paid_supergame(self.seed, group, count) - 1 for group, count in counts]
            points = by_supergame[paid, np.arange(groups)]
        else:
            points = by_supergame.sum(axis=0)
        terms = design.real_world_currency_per_point, design.participation_fee, design.round_up_to
        totals, place = np.unique(points.ravel(), return_inverse=True)
        money = np.array([float(amount(total, *terms)) for total in totals.tolist()])
        return Played(
            supergames=self.supergames,
            rounds=self.rounds,
            minutes=self.seconds / 60,
            cooperation=1 - self.defections / (self.rounds * design.people),
            first_round_cooperation=1 - self.first_defections / (self.supergames * design.people),
            strategy=self.strategy.reshape(points.shape),
            points=points,
            payment=money[place].reshape(points.shape),
            decisions=None if self.rows is None else _table(self.rows, design.people),
        )

    def _length(self, group: int, supergame: int) -> int:
        if lists := self.treatment.lengths:
            return lists[group % len(lists)][supergame - 1]
        return self.design.length(self.seed, group + 1, supergame)

    def _rounds(
        self, pairs: Pairs, counted: np.ndarray, played: np.ndarray, supergame: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each side's points in the rounds that count, and each pair's seconds."""
        design, human = self.design, pairs.subjects != NOBODY
        bot = len(self.treatment.population.shares) + pairs.kind[:, None]
        state = self.automata.first[np.where(human, self.strategy[pairs.subjects], bot)]
        pace, payoffs = self.pace[pairs.subjects], np.array(design.game.payoffs)
        (points, defections), seconds = np.zeros((2, *human.shape)), np.zeros(len(human))
        self.players.begin(pairs)
        for number, n in enumerate(len(played) - np.cumsum(np.bincount(played))[:-1], 1):
            chance = self.chance_of_c[state[:n]]
            self.players.choose(chance)
            defects = intended = self.random.random((n, 2)) >= chance
            if design.noise:
                defects = intended ^ (self.random.random((n, 2)) < design.noise)
            self.players.observe(intended, defects)
            outcome = 2 * defects + defects[:, ::-1]
            state = self.automata.next.take(4 * state[:n] + outcome)
            earned = payoffs[outcome]
            if design.asks_belief(number):
                earned = earned + self._prizes(chance[:, ::-1], defects[:, ::-1])
            points[:n] += earned * (number <= counted[:n, None])
            defections[:n] += intended
            seconds[:n] += self._seconds(pace[:n], human[:n], number)
            if number == 1:
                self.first_defections += self._by_group(pairs, intended & human)
            if self.rows is not None:
                who = pairs.subjects[:n], pairs.subjects[:n, ::-1]
                columns = np.broadcast_arrays(*who, supergame, number, intended, outcome)
                self.rows.append(np.array(columns, np.int32)[:, human[:n]])
        self.defections += self._by_group(pairs, defections * human)
        return points, seconds

    def _prizes(self, chance_of_c: np.ndarray, defects: np.ndarray) -> Any:
        """Subjects report the true chance of their partner's C, which earns the most."""
        noise = self.design.noise
        beliefs = noise + (1 - 2 * noise) * chance_of_c
        arrays: Any = beliefs, np.where(defects, "D", "C"), self.random.random(defects.shape)
        return self.design.belief_prize * belief_wins(*arrays)

    def _seconds(self, pace: np.ndarray, human: np.ndarray, number: int) -> np.ndarray:
        """A round lasts until the slower side has chosen. A belief takes as long as a choice."""
        design = self.design
        own = pace * self._lognormal(_CHOICE_SPREAD, pace.shape) * (1 + design.asks_belief(number))
        if design.round_seconds:
            own = np.minimum(own, design.round_seconds)
        delay = self.random.uniform(0, 2 * design.bot_delay_seconds, len(own))
        return np.maximum(own[:, 0], np.where(human[:, 1], own[:, 1], delay))

    def _lognormal(self, spread: float, shape: int | tuple[int, ...]) -> np.ndarray:
        """Factors with a mean of 1."""
        return np.exp(spread * self.random.standard_normal(shape, np.float32) - spread**2 / 2)

    def _by_group(self, pairs: Pairs, values: np.ndarray) -> np.ndarray:
        return np.bincount(pairs.group, values.sum(axis=1), len(self.rounds))


def _table(rows: list[np.ndarray], people: int) -> pd.DataFrame:
    """Rows come in the order of play, so a stable sort by subject is enough. A bot's id is 0."""
    columns = np.concatenate(rows, axis=1)
    subject, partner, supergame, number, intended, outcome = columns[
        :, np.argsort(columns[0], kind="stable")
    ]
    actions = {"intended_action": intended, "action": outcome // 2, "partner_action": outcome % 2}
    return pd.DataFrame(
        {
            "matching_group": subject // people + 1,
            "subject": subject + 1,
            "partner": partner + 1,
            "supergame": supergame,
            "round": number,
            **{name: pd.Categorical.from_codes(x, ["C", "D"]) for name, x in actions.items()},
        }
    )
