"""Many matching groups of one treatment play by the lab's rules, all at once.

In each supergame the matches are sorted by length, so those that still play are the first rows.
"""

import numpy as np

from pd_game.rules.lengths import rounds_played
from pd_game.rules.round_arrays import resolve_rounds
from pd_game.seeds import derive_seed
from pd_lab.design.money import amount, paid_supergame
from pd_lab.design.seating import part_seed
from pdlab.planning.design.measures import measured
from pdlab.planning.design.meetings import Meetings, Movers, Outcomes
from pdlab.planning.design.strategies import counted_action, most_actions
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.play.machines import Machines
from pdlab.planning.play.pace import AROUND_A_SUPERGAME, PAUSE_SECONDS, Pace
from pdlab.planning.play.partners import NOBODY, Matches, matches_of
from pdlab.planning.play.played import ChoiceCounts, Played, PlayedPart
from pdlab.planning.play.proposals import Proposals
from pdlab.planning.play.recording import Recording
from pdlab.planning.play.subjects import Followers, Subjects, subjects_of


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
        measure=treatment.measure,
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
        self._openings = np.zeros((design.supergames, 2))  # First rounds' sums and counts.
        self._points: dict[int, np.ndarray] = {}  # By supergame, for each subject.
        self._recording = Recording(part) if record else None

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
                total / choices for total, choices in self._openings.tolist() if choices
            ],
            strategies=self._subjects.strategies if isinstance(self._subjects, Followers) else None,
            rows=self._recording.table() if self._recording else None,
        )

    def _play_supergame(self, groups: np.ndarray, supergame: int) -> None:
        """One supergame in each of `groups`, which ends when its slowest match has finished."""
        treatment, design = self._treatment, self._design
        counted, played = np.zeros((2, self._groups), int)
        counted[groups] = lengths = [self._length(group, supergame) for group in groups.tolist()]
        played[groups] = [rounds_played(length, design.rules.block_length) for length in lengths]
        longest_first = groups[np.argsort(-played[groups], kind="stable")]
        turns = longest_first
        if not treatment.lengths_are_set:
            turns = longest_first // len(treatment.schedules)
        matches = matches_of(design, treatment.people, longest_first, turns, self._seed, supergame)
        self._begin(matches, counted[matches.group])
        points, seconds = self._play_rounds(
            matches, counted[matches.group], played[matches.group], supergame
        )

        earned = self._by_subject(matches.payees, points)
        self._points[supergame] = earned + self._points.get(supergame, 0)
        slowest = np.zeros(self._groups)
        np.maximum.at(slowest, matches.group, seconds)
        self.seconds[groups] += slowest[groups] + PAUSE_SECONDS
        self._supergames[groups] += 1
        self._rounds += played

    def _length(self, group: int, supergame: int) -> int:
        schedules = self._treatment.schedules
        if lengths := schedules[group % len(schedules)].lengths:
            return lengths[self._place][supergame - 1]
        return self._design.length(self._seed, group + 1, supergame)

    def _begin(self, matches: Matches, lengths: np.ndarray) -> None:
        self._subjects.begin(matches.subjects)
        self._proposals.begin(matches.subjects != NOBODY)
        if self._bots:
            self._bots.begin(matches.kinds, matches if self._design.keep_bots else None)
        if self._recording:
            self._recording.begin(matches, self._proposals.watching, lengths)

    def _play_rounds(
        self, matches: Matches, counted: np.ndarray, played: np.ndarray, supergame: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each place's points in the `counted` of its `played` rounds, and each match's seconds."""
        subjects, watching, design = matches.subjects, self._proposals.watching, self._design
        human, stage, meetings = subjects != NOBODY, design.stage, Meetings()
        points, totals = np.zeros((2, *human.shape))
        seconds = self._pace.of_steps(self._part, subjects, AROUND_A_SUPERGAME)
        still_playing = len(played) - np.cumsum(np.bincount(played))[:-1]
        for number, n in enumerate(still_playing.tolist(), 1):
            group = matches.group[:n]
            if design.rematches_each_round and number > 1:
                meetings = Meetings.drawn(group, stage.players, stage.has_roles, self._random)
            outcomes, prizes = self._play_round(meetings, human[:n], watching[:n], number)
            earned = outcomes.points
            if design.discounted:
                earned = earned * design.rules.weight(number)
            points[:n] += (earned + prizes) * (number <= counted[:n, None])
            totals[:n] += measured(self._treatment.measure, outcomes)
            met = meetings.by_meeting(subjects[:n]), meetings.by_meeting(watching[:n])
            seconds[:n] += self._pace.of_round(self._part, group, *met, number)
            if number == 1:
                self._first_rounds += self._counts(subjects, totals, 1)
                self._openings[supergame - 1] += totals[human].sum(), human.sum()
            if self._recording:
                self._recording.add(outcomes, supergame, number)
        self._all_rounds += self._counts(subjects, totals, played[:, None])
        return points, seconds

    def _play_round(
        self, meetings: Meetings, human: np.ndarray, watching: np.ndarray, number: int
    ) -> tuple[Outcomes, np.ndarray | float]:
        """The round in the matches that still play, and the prizes that answers win in it."""
        rules = self._design.rules

        def draw(purpose: str) -> np.ndarray:
            return self._random.random(human.shape)

        intended, chances = self._choose(meetings, human, draw("choice"))
        errors = rules.noise, rules.signal_error
        rounds = resolve_rounds(rules.stage, meetings.by_meeting(intended), draw, *errors)
        outcomes = Outcomes(rounds, meetings)
        self._subjects.observe(outcomes, ~watching)
        self._proposals.observe(outcomes)
        if self._bots:
            self._bots.observe(outcomes)

        prizes: np.ndarray | float = 0.0
        for step in self._part.lab.at["with_choice"]:
            beliefs, came_true = self._beliefs(outcomes, chances)
            won = step.planned_points(number, beliefs, ~came_true, draw(step.name))
            prizes = prizes + won * (human & ~watching & self._part.moves_first)
        return outcomes, prizes

    def _choose(
        self, meetings: Meetings, human: np.ndarray, draws: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each place's choice, and the cumulative chances from which it was drawn."""
        stage = self._design.stage
        in_turn = [slice(role, role + 1) for role in range(stage.players)]
        has_two = most_actions(stage) == 2  # Booleans are faster.
        intended, by_turn = np.zeros(human.shape, bool if has_two else int), []
        for role, roles in enumerate(in_turn if stage.sequential else [slice(None)]):
            earlier = np.empty((len(human), 0), int)
            if role:
                earlier = meetings.of_others(meetings.by_meeting(intended))[:, role, :role]
            movers = Movers(len(human), roles, earlier.astype(int))
            chances = self._proposals.mixed_into(self._subjects.chances(movers), movers)
            if self._bots:
                chances = np.where(human[:, roles, None], chances, self._bots.chances(movers))
            passed = draws[:, roles, None] >= chances
            intended[:, roles] = passed[..., 0] if has_two else passed.sum(axis=2)
            by_turn.append(chances)
        return intended, np.hstack(by_turn) if stage.sequential else by_turn[0]

    def _beliefs(self, outcomes: Outcomes, chances: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The true chance that all others cooperate, which earns the most, and whether they did."""
        rules, meetings = self._design.rules, outcomes.meetings
        asked = counted_action(rules.stage, 0)
        chosen = np.diff(chances, prepend=0, append=1)[..., asked]
        by_error = rules.noise / (len(rules.actions) - 1)
        played = by_error + (1 - rules.noise - by_error) * chosen
        beliefs = meetings.of_others(meetings.by_meeting(played)).prod(axis=2)
        return beliefs, meetings.of_others(outcomes.rounds.actions == asked).min(axis=2)

    def _counts(
        self, subjects: np.ndarray, totals: np.ndarray, choices: np.ndarray | int
    ) -> ChoiceCounts:
        return ChoiceCounts(self._by_subject(subjects, totals), self._by_subject(subjects, choices))

    def _by_subject(self, subjects: np.ndarray, values: np.ndarray | int) -> np.ndarray:
        """(groups, people) The values of the places that these subjects have, and else 0."""
        table = np.zeros(self._groups * self._treatment.people)
        taken = subjects != NOBODY
        table[subjects[taken]] = np.broadcast_to(values, subjects.shape)[taken]
        return table.reshape(self._groups, -1)
