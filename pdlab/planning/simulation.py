"""Many matching groups of one treatment play by the lab's rules, all at once.

In each supergame the pairs are sorted by length, so those that still play are the first rows.
"""

import numpy as np

from pd_game.rules.lengths import rounds_played
from pd_game.rules.round_arrays import Rounds, resolve_rounds
from pd_game.seeds import derive_seed
from pd_lab.design.money import amount, paid_supergame
from pd_lab.design.seating import part_seed
from pdlab.planning.machines import Machines
from pdlab.planning.pace import AROUND_A_SUPERGAME, PAUSE_SECONDS, Pace
from pdlab.planning.partners import NOBODY, Pairs, pairs_of
from pdlab.planning.played import ChoiceCounts, Played, PlayedPart
from pdlab.planning.proposals import Proposals
from pdlab.planning.recording import Recording
from pdlab.planning.subjects import Followers, Subjects, subjects_of
from pdlab.planning.treatments import PlannedTreatment


def simulate(
    treatment: PlannedTreatment, groups: int, seed: int, *, record: bool = False
) -> Played:
    """Let `groups` matching groups play. With `record`, each part keeps a decision table."""
    random = np.random.default_rng(derive_seed(seed, "play"))
    subjects = subjects_of(treatment, groups, random)
    pace = Pace(treatment, groups, random)
    parts = [
        _PartInPlay(treatment, place, groups, own, pace, random, seed, record)
        for place, own in enumerate(subjects)
    ]
    orders = np.array([schedule.order for schedule in treatment.schedules])
    for places in orders[np.arange(groups) % len(orders)].T:
        for place in np.unique(places):
            parts[place].play(np.flatnonzero(places == place))

    points = np.sum([parts[place].paid_points() for place in treatment.paid], axis=0)
    points += sum(step.plan_effect.endowment for step in treatment.main.lab.steps)
    design = treatment.main.design
    terms = design.real_world_currency_per_point, treatment.fixed_pay, design.round_up_to
    totals, own_total = np.unique(points.ravel(), return_inverse=True)
    decimals = design.context.money_decimals
    money = np.array([float(amount(total, *terms, decimals)) for total in totals.tolist()])
    return Played(
        parts=tuple(part.result() for part in parts),
        minutes=np.sum([part.seconds for part in parts], axis=0) / 60,
        points=points,
        payment=money[own_total].reshape(points.shape),
    )


class _PartInPlay:
    """One part in all matching groups, with what has happened in it so far."""

    def __init__(
        self,
        treatment: PlannedTreatment,
        place: int,
        groups: int,
        subjects: Subjects,
        pace: Pace,
        random: np.random.Generator,
        seed: int,
        record: bool,
    ) -> None:
        self._treatment = treatment
        self._place = place
        self._part = part = treatment.parts[place]
        self._design = design = part.design
        self._seed = seed = part_seed(seed, design)
        self._groups = groups
        self._random = random
        self._pace = pace
        self._subjects = subjects
        self._bots = Machines(part.bots, part.lab.rules, seed) if part.bots else None
        self._proposals = Proposals(part, treatment.guesses, random, derive_seed(seed, "proposals"))
        self.seconds = np.zeros(groups)
        self._supergames = np.zeros(groups, int)
        self._rounds = np.zeros(groups, int)
        self._all_rounds = self._first_rounds = ChoiceCounts(
            *np.zeros((2, groups, treatment.people))
        )
        self._openings = np.zeros((design.supergames, 2))  # A supergame's first C's and choices.
        self._points: dict[int, np.ndarray] = {}  # By supergame, for each subject.
        self._recording = Recording(part, treatment.people) if record else None

    def play(self, groups: np.ndarray) -> None:
        """These matching groups play the whole part, or until its time limit."""
        limit = 60 * self._design.time_limit_minutes or np.inf
        for supergame in range(1, self._design.supergames + 1):
            self._play_supergame(groups, supergame)
            groups = groups[self.seconds[groups] < limit]
            if not len(groups):
                break

    def paid_points(self) -> np.ndarray:
        """(groups, people) The points of all supergames, or of the one that is drawn."""
        by_supergame = np.array(list(self._points.values()))
        if self._design.payment == "all":
            return by_supergame.sum(axis=0)
        counts = enumerate(self._supergames.tolist(), 1)
        paid = [paid_supergame(self._seed, group, count) - 1 for group, count in counts]
        return by_supergame[paid, np.arange(self._groups)]

    def result(self) -> PlayedPart:
        return PlayedPart(
            is_practice=self._design.practice,
            supergames=self._supergames,
            rounds=self._rounds,
            all_rounds=self._all_rounds,
            first_rounds=self._first_rounds,
            first_rounds_by_supergame=[
                cooperated / choices for cooperated, choices in self._openings.tolist() if choices
            ],
            strategies=self._subjects.strategies if isinstance(self._subjects, Followers) else None,
            decisions=self._recording.table() if self._recording else None,
        )

    def _play_supergame(self, groups: np.ndarray, supergame: int) -> None:
        """One supergame in each of `groups`, which ends when its slowest pair has finished."""
        treatment, design = self._treatment, self._design
        counted, played = np.zeros((2, self._groups), int)
        counted[groups] = lengths = [self._length(group, supergame) for group in groups.tolist()]
        played[groups] = [rounds_played(length, design.rules.block_length) for length in lengths]
        longest_first = groups[np.argsort(-played[groups], kind="stable")]
        turns = longest_first
        if not treatment.lengths_are_set:
            turns = longest_first // len(treatment.schedules)
        pairs = pairs_of(design, treatment.people, longest_first, turns, self._seed, supergame)
        self._begin(pairs)
        points, seconds = self._play_rounds(
            pairs, counted[pairs.group], played[pairs.group], supergame
        )

        earned = self._by_subject(pairs.payees, points)
        self._points[supergame] = earned + self._points.get(supergame, 0)
        slowest = np.zeros(self._groups)
        np.maximum.at(slowest, pairs.group, seconds)
        self.seconds[groups] += slowest[groups] + PAUSE_SECONDS
        self._supergames[groups] += 1
        self._rounds += played

    def _length(self, group: int, supergame: int) -> int:
        schedules = self._treatment.schedules
        if lengths := schedules[group % len(schedules)].lengths:
            return lengths[self._place][supergame - 1]
        return self._design.length(self._seed, group + 1, supergame)

    def _begin(self, pairs: Pairs) -> None:
        self._subjects.begin(pairs.subjects)
        self._proposals.begin(pairs.subjects != NOBODY)
        if self._bots:
            kinds = np.column_stack([np.full_like(pairs.kind, NOBODY), pairs.kind])
            names = zip(pairs.group.tolist(), pairs.partner, strict=True)
            self._bots.begin(kinds, list(names) if self._design.keep_bots else ())

    def _play_rounds(
        self, pairs: Pairs, counted: np.ndarray, played: np.ndarray, supergame: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each side's points in the `counted` of its `played` rounds, and each pair's seconds."""
        human, watching = pairs.subjects != NOBODY, self._proposals.watching
        points, cooperated = np.zeros((2, *human.shape))
        seconds = self._pace.of_steps(self._part, pairs.subjects, AROUND_A_SUPERGAME)
        still_playing = len(played) - np.cumsum(np.bincount(played))[:-1]
        for number, n in enumerate(still_playing.tolist(), 1):
            rounds, prizes = self._play_round(human[:n], watching[:n], number)
            points[:n] += (rounds.points + prizes) * (number <= counted[:n, None])
            cooperated[:n] += ~rounds.intended
            seconds[:n] += self._pace.of_round(self._part, pairs.subjects[:n], watching[:n], number)
            if number == 1:
                self._first_rounds += self._counts(pairs, cooperated, 1)
                self._openings[supergame - 1] += cooperated[human].sum(), human.sum()
            if self._recording:
                self._recording.add(pairs, watching, counted, supergame, number, rounds)
        self._all_rounds += self._counts(pairs, cooperated, played[:, None])
        return points, seconds

    def _play_round(
        self, human: np.ndarray, watching: np.ndarray, number: int
    ) -> tuple[Rounds, np.ndarray | float]:
        """The round in the pairs that still play, and the prizes that answers win in it."""
        rules = self._design.rules

        def draw(purpose: str) -> np.ndarray:
            return self._random.random(human.shape)

        chances = self._proposals.mixed_into(self._subjects.chances(len(human)))
        if self._bots:
            chances = np.where(human, chances, self._bots.chances(len(human)))
        intended = draw("choice") >= chances
        rounds = resolve_rounds(rules.stage, intended, draw, rules.noise, rules.signal_error)
        self._subjects.observe(rounds, ~watching)
        self._proposals.observe(rounds)
        if self._bots:
            self._bots.observe(rounds)

        prizes: np.ndarray | float = 0.0
        for step in self._part.lab.at["with_choice"]:
            # Subjects report the true chance of their partner's C, which earns the most.
            beliefs = rules.noise + (1 - 2 * rules.noise) * chances[:, ::-1]
            won = step.planned_points(number, beliefs, rounds.actions[:, ::-1], draw(step.name))
            prizes = prizes + won * (human & ~watching)
        return rounds, prizes

    def _counts(
        self, pairs: Pairs, cooperated: np.ndarray, choices: np.ndarray | int
    ) -> ChoiceCounts:
        subjects = pairs.subjects
        return ChoiceCounts(
            self._by_subject(subjects, cooperated), self._by_subject(subjects, choices)
        )

    def _by_subject(self, subjects: np.ndarray, values: np.ndarray | int) -> np.ndarray:
        """(groups, people) The values of the places that these subjects have, and else 0."""
        table = np.zeros(self._groups * self._treatment.people)
        taken = subjects != NOBODY
        table[subjects[taken]] = np.broadcast_to(values, subjects.shape)[taken]
        return table.reshape(self._groups, -1)
