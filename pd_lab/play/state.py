"""A lab session as the sum of its events. flow.py decides which events come next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import singledispatchmethod
from pathlib import Path

from pd_game.seeds import uniform
from pd_game.table import BY_DEADLINE, BY_PLAYER, BY_STAND_IN
from pd_lab.config.own_steps import stored_step_types
from pd_lab.config.part import Part
from pd_lab.config.step_guard import Guard
from pd_lab.config.texts import shipped
from pd_lab.content.wording import BotFacts
from pd_lab.design.design import Design
from pd_lab.design.pairing import Member
from pd_lab.design.seating import Seating
from pd_lab.log import events
from pd_lab.log.events import Event, Stored
from pd_lab.log.model import (
    CHOICE,
    BotFailure,
    Group,
    Pair,
    Place,
    PlayedRound,
    Run,
    Subject,
    Timing,
)
from pd_lab.log.upgrade import read_log
from pd_lab.play.pace import assign_pacers
from pd_lab.step import Turn


class Lab:
    """The state of one lab session, replayed from its log. It changes only through `record`.

    `arms` has the parts of each treatment. `unsaved` are the events not yet stored, and `touched`
    the subjects whose screen they change. `faults` are those of the lab's own steps, whose files
    are looked for in `folder`. `latest` is the time of the latest event, and `uncounted` is what
    new events get for that field. `changed` are the subjects touched since money was last stored.
    """

    def __init__(self, log: Sequence[Stored], folder: Path = Path()) -> None:
        created, *later = read_log(log)
        assert isinstance(created, events.Created)
        self.seed, self.warnings = created.seed, created.warnings
        self.bots = {name: BotFacts(**facts) for name, facts in created.bots.items()}
        self._guard = Guard()
        self.faults = self._guard.faults
        self.parts = [self._part(created, index, folder) for index in range(len(created.designs))]
        self.arms = [[self.parts[index] for index in arm] for arm in created.arms]
        self.designs = [part.design for part in self.parts]
        self.on_arrival = self.designs[0].grouping == "arrival"
        self.groups: list[Group] = []
        self.subjects: dict[int, Subject] = {}
        for keys in created.groups:
            self._add_group(Seating(**keys))
        self.pairs: list[Pair] = []
        self.bot_places: dict[str, list[Place]] = defaultdict(list)
        self.late: list[events.CameLate] = []
        self.bot_failures: list[BotFailure] = []
        self.latest = max(event.at for event in (created, *later))
        self.uncounted = 0.0
        self.unsaved: list[Event] = []
        self.touched: set[Subject] = set()
        self.changed: set[Subject] = set()
        for event in later:
            self._apply(event)
        self.size = len(log)
        self.touched.clear()

    def record(self, event: Event) -> None:
        """Apply a new event exactly as it will be read back, and keep it to be stored."""
        event = events.read_event(replace(event, uncounted=round(self.uncounted, 3)).stored())
        self.latest = max(self.latest, event.at)
        self.unsaved.append(event)
        earlier, self.touched = self.touched, set()
        self._apply(event)
        self.changed |= self.touched
        earlier |= self.touched
        self.touched = earlier
        self.size += 1

    def part_of(self, subject: Subject) -> Part:
        """The part that a subject has got to."""
        return self.arms[subject.treatment][subject.part - 1]

    def part_in(self, pair: Pair) -> Part:
        """The part to which a supergame belongs."""
        return self.arms[pair.group.seating.treatment][pair.run.part - 1]

    def _part(self, created: events.Created, index: int, folder: Path) -> Part:
        design = Design.stored(created.designs[index])
        texts = {**shipped(design.language), **created.texts[index]}
        steps = stored_step_types(design.steps, created, folder, self._guard)
        return Part(design, texts, self.bots, steps)

    def _add_group(self, seating: Seating) -> None:
        designs = [part.design for part in self.arms[seating.treatment]]
        group = Group(len(self.groups) + 1, designs, seating)
        self.groups.append(group)
        for number in seating.subjects:
            defect_first = uniform(self.seed, "labels", number) >= 0.5
            self.subjects[number] = Subject(number, seating.treatment, defect_first)
        if not self.on_arrival:
            self._seat(group, seating.subjects)

    def _seat(self, group: Group, numbers: list[int]) -> None:
        group.subjects = [self.subjects[number] for number in numbers]
        for subject in group.subjects:
            subject.group = group

    def _place(self, event: events.PlaceEvent) -> Place:
        return Place(self.groups[event.group - 1].pairs[event.pair], event.side)

    def _keep_riders(self, turn: Turn, event: events.Chosen | events.Continued) -> None:
        """Keep the answers that came with a choice or a result, like those to any other step."""
        assert turn.subject is not None
        for step in self.part_in(turn.at.pair).steps:
            if step.name in event.answers:
                key, values = step.key(turn), event.answers[step.name]
                entry = events.Answered(
                    event.at, turn.subject.number, *key, values=values, uncounted=event.uncounted
                )
                turn.subject.answers[key] = [entry]

    def _keep_failure(self, place: Place, purpose: str, player: str, failure: str) -> None:
        if failure:
            self.bot_failures.append(BotFailure(place, place.pair.round, purpose, player, failure))

    @singledispatchmethod
    def _apply(self, event: Event) -> None:
        """Change the state by one event. One without a method of its own below changes nothing."""

    @_apply.register
    def _status(self, event: events.Status) -> None:
        subject = self.subjects[event.subject]
        for name in ("stage", "part", "away", "out"):
            if (value := getattr(event, name)) is not None:
                setattr(subject, name, value)
        subject.since, subject.missed = event.at, 0
        _time_the_wait(subject, event.at)
        self.touched.update(subject.places[-1].pair.subjects if subject.places else [subject])

    @_apply.register
    def _answered(self, event: events.Answered) -> None:
        subject = self.subjects[event.subject]
        key = event.step, event.part, event.supergame, event.round
        subject.answers.setdefault(key, []).append(event)
        self.touched.add(subject)
        if event.done:
            subject.since = event.at
        if any(step.name == event.step for step in self.part_of(subject).at["in_lobby"]):
            subject.called = None
        if event.supergame:
            pair = subject.places[event.supergame - 1].pair
            if self.part_in(pair).waits_for_partner:
                self.touched.update(pair.subjects)
                if event.done:
                    pair.cleared[event.step] = event.at
                    _keep_timing(subject, pair, event.step, pair.since, event)

    @_apply.register
    def _paid(self, event: events.Paid) -> None:
        subject = self.subjects[event.subject]
        subject.money[event.step] = Decimal(event.amount)
        self.touched.add(subject)

    @_apply.register
    def _wait_paused(self, event: events.WaitPaused) -> None:
        subject = self.subjects[event.subject]
        assert subject.queued is not None
        subject.waited += max(event.since - subject.queued, 0)
        subject.queued = None

    @_apply.register
    def _wait_resumed(self, event: events.WaitResumed) -> None:
        self.subjects[event.subject].queued = event.at

    @_apply.register
    def _called(self, event: events.Called) -> None:
        subject = self.subjects[event.subject]
        subject.called = event.at
        self.touched.add(subject)

    @_apply.register
    def _started(self, event: events.Started) -> None:
        group = self.groups[event.group - 1]
        self._seat(group, event.subjects)
        part = len(group.runs) + 1
        group.runs.append(Run(part, group.designs[part - 1], event.at, group.supergame))
        for subject in group.subjects:
            _time_the_wait(subject, event.at)

    @_apply.register
    def _paired(self, event: events.Paired) -> None:
        group = self.groups[event.group - 1]
        run = group.runs[-1]
        group.supergame += 1
        run.supergames += 1
        group.pairs = []
        for index, (first, second) in enumerate(event.pairs):
            members = Member(*first), Member(*second)
            sitters = self._sitter(members[0]), self._sitter(members[1])
            pair = Pair(
                group, run, group.supergame, index, members, sitters, event.length, event.at
            )
            group.pairs.append(pair)
            for place in (Place(pair, 0), Place(pair, 1)):
                if place.sitter:
                    place.sitter.places.append(place)
                if place.member.is_bot:
                    self.bot_places[place.member.id].append(place)
        assign_pacers(group.pairs)
        self.pairs += group.pairs
        self.touched.update(group.subjects)

    def _sitter(self, member: Member) -> Subject | None:
        if member.is_bot:
            return self.subjects[member.payee] if member.payee else None
        return self.subjects[int(member.id)]

    @_apply.register
    def _chosen(self, event: events.Chosen) -> None:
        place = self._place(event)
        place.pair.pending[place.side] = event
        self._keep_failure(place, "choice", place.member.player, event.failure)
        if subject := place.person:
            if event.by == BY_PLAYER:
                place.pair.run.own_choices[event.action] += 1
            subject.missed = subject.missed + 1 if event.by == BY_DEADLINE else 0
            _keep_timing(subject, place.pair, CHOICE, place.pair.opened, event)
            self._keep_riders(Turn(subject, place, place.pair.round), event)
            self.touched.add(subject)

    @_apply.register
    def _proposed(self, event: events.Proposed) -> None:
        place = self._place(event)
        place.pair.proposals[place.pair.round, place.side] = event
        self._keep_failure(place, "proposal", event.player, event.failure)
        if place.person:
            self.touched.add(place.person)

    @_apply.register
    def _said(self, event: events.Said) -> None:
        place = self._place(event)
        place.pair.messages.setdefault(place.pair.round, []).append(event)
        self._keep_failure(place, "message", place.member.player, event.failure)
        if place.member.is_bot:
            place.pair.bot_wrote = event.at
        self.touched.update(place.pair.subjects)

    @_apply.register
    def _bot_ready(self, event: events.BotReady) -> None:
        pair = self._place(event).pair
        pair.bot_ready = event.at
        self.touched.update(pair.subjects)

    @_apply.register
    def _came_late(self, event: events.CameLate) -> None:
        self.late.append(event)

    @_apply.register
    def _resolved(self, event: events.Resolved) -> None:
        pair = self.groups[event.group - 1].pairs[event.pair]
        first, second = pair.pending
        assert first and second
        signals = event.signals or event.actions[::-1]
        unwatched = [
            member.is_bot and sitter is not None and not sitter.playing
            for member, sitter in zip(pair.members, pair.sitters, strict=True)
        ]
        pair.rounds.append(
            PlayedRound(
                (first, second), event.actions, signals, event.points, event.step_points, unwatched
            )
        )
        pair.pending, pair.cleared, pair.since = [None, None], {}, event.at
        pair.bot_ready = 0.0
        self.touched.update(pair.subjects)

    @_apply.register
    def _continued(self, event: events.Continued) -> None:
        subject = self.subjects[event.subject]
        pair = subject.places[-1].pair
        members = pair.group.subjects
        if pair.design.round_seconds and all(each.continued < pair.supergame for each in members):
            # The first to leave a result starts the countdown of those who are at theirs.
            self.touched.update(each for each in members if each.places[-1].pair.done)
        subject.continued, subject.since = pair.supergame, event.at
        self._keep_riders(Turn(subject, subject.places[-1]), event)
        self.touched.add(subject)

    @_apply.register
    def _made_last(self, event: events.MadeLast) -> None:
        group = self.groups[event.group - 1]
        group.runs[-1].is_last, group.runs[-1].paid_supergame = True, event.paid_supergame
        group.is_final = event.final
        self.touched.update(group.subjects)

    @_apply.register
    def _time_added(self, event: events.TimeAdded) -> None:
        self.groups[event.group - 1].runs[-1].extra_seconds += event.seconds


def _keep_timing(
    subject: Subject, pair: Pair, task: str, began: float, event: events.Chosen | events.Answered
) -> None:
    """Keep how long a subject took, for a hidden bot to take as long."""
    if pair.design.hides_partner and event.by != BY_STAND_IN:
        timing = Timing(event.at - began, pair.since, event.at)
        subject.timings.setdefault(task, {})[pair.supergame, pair.round] = timing


def _time_the_wait(subject: Subject, now: float) -> None:
    """After a change, add up a subject's wait for their group's first start, or begin to."""
    if subject.queued is not None:
        subject.waited += now - subject.queued
    has_started = subject.group is not None and bool(subject.group.runs)
    subject.queued = now if subject.ready and not has_started else None
    subject.called = None
