"""A lab session as the sum of its events. flow.py decides which events come next."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import singledispatchmethod
from pathlib import Path

from pd_game.rules.rounds import observation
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
    Meeting,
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

    def __init__(
        self, log: Sequence[Stored], folder: Path = Path(), guard: Guard | None = None
    ) -> None:
        created, *later = read_log(log)
        assert isinstance(created, events.Created)
        self.seed, self.warnings = created.seed, created.warnings
        self.bots = {name: BotFacts(**facts) for name, facts in created.bots.items()}
        self.stored_instructions = created.instructions
        self._guard = guard or Guard()
        self.faults = self._guard.faults
        self.parts = [self._part(created, index, folder) for index in range(len(created.designs))]
        self.arms = [[self.parts[index] for index in arm] for arm in created.arms]
        self.designs = [part.design for part in self.parts]
        self.on_arrival = self.designs[0].grouping == "arrival"
        self.groups: list[Group] = []
        self.subjects: dict[int, Subject] = {}
        for keys in created.groups:
            self._add_group(Seating(**keys))
        self.places: list[Place] = []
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

    def part_in(self, meeting: Meeting) -> Part:
        """The part to which a supergame belongs."""
        return self.arms[meeting.group.seating.treatment][meeting.run.part - 1]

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
        return self.groups[event.group - 1].places[event.place]

    def _keep_click_answers(self, turn: Turn, event: events.Chosen | events.Continued) -> None:
        """Keep the answers that came with a choice or a result, like those to any other step."""
        assert turn.subject is not None
        for step in self.part_in(turn.at.meeting).steps:
            if step.name in event.answers:
                key, values = step.key(turn), event.answers[step.name]
                entry = events.Answered(
                    event.at, turn.subject.number, *key, values=values, uncounted=event.uncounted
                )
                turn.subject.answers[key] = [entry]

    def _keep_failure(self, place: Place, purpose: str, player: str, failure: str) -> None:
        if failure:
            self.bot_failures.append(
                BotFailure(place, place.meeting.round, purpose, player, failure)
            )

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
        self.touched.update(subject.places[-1].meeting.subjects if subject.places else [subject])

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
            meeting = subject.places[event.supergame - 1].meeting
            if self.part_in(meeting).waits_for_partner:
                self.touched.update(meeting.subjects)
                if event.done:
                    meeting.cleared[event.step] = event.at
                    _keep_timing(subject, meeting, event.step, meeting.since, event)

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
    def _matched(self, event: events.Matched) -> None:
        group = self.groups[event.group - 1]
        run = group.runs[-1]
        group.supergame += 1
        run.supergames += 1
        group.places, group.meetings = [], []
        for index, members in enumerate(event.meetings):
            meeting = Meeting(group, run, group.supergame, event.length, index, event.at)
            group.meetings.append(meeting)
            for role, member in enumerate(Member(*fields) for fields in members):
                place = Place(member, self._paid_for(member), len(group.places), meeting, role)
                group.places.append(place)
                meeting.places.append(place)
                if place.subject:
                    place.subject.places.append(place)
                if member.is_bot:
                    self.bot_places[member.id].append(place)
        assign_pacers(group.places)
        self.places += group.places
        self.touched.update(group.subjects)

    @_apply.register
    def _rematched(self, event: events.Rematched) -> None:
        group = self.groups[event.group - 1]
        last, group.meetings = group.meetings[0], []
        for index, numbers in enumerate(event.meetings):
            places = [group.places[number] for number in numbers]
            meeting = Meeting(
                group, last.run, last.supergame, last.length, index, event.at, last.played, places
            )
            group.meetings.append(meeting)
            for role, place in enumerate(places):
                place.meeting, place.role = meeting, role
        assign_pacers(group.places)
        self.touched.update(group.subjects)

    def _paid_for(self, member: Member) -> Subject | None:
        if member.is_bot:
            return self.subjects[member.payee] if member.payee else None
        return self.subjects[int(member.id)]

    @_apply.register
    def _chosen(self, event: events.Chosen) -> None:
        place = self._place(event)
        place.pending = event
        if place.meeting.design.stage.sequential:
            self.touched.update(place.meeting.subjects)
        self._keep_failure(place, "choice", place.member.player, event.failure)
        if subject := place.person:
            if event.by == BY_PLAYER:
                place.meeting.run.own_choices[event.action] += 1
            subject.missed = subject.missed + 1 if event.by == BY_DEADLINE else 0
            _keep_timing(subject, place.meeting, CHOICE, place.opened, event)
            self._keep_click_answers(Turn(subject, place, place.meeting.round), event)
            self.touched.add(subject)

    @_apply.register
    def _proposed(self, event: events.Proposed) -> None:
        place = self._place(event)
        place.proposals[place.meeting.round] = event
        self._keep_failure(place, "proposal", event.player, event.failure)
        if place.person:
            self.touched.add(place.person)

    @_apply.register
    def _said(self, event: events.Said) -> None:
        place = self._place(event)
        for reader in place.meeting.places:
            reader.messages.setdefault(place.meeting.round, []).append(event)
        self._keep_failure(place, "message", place.member.player, event.failure)
        if place.member.is_bot:
            place.meeting.bot_wrote = event.at
        self.touched.update(place.meeting.subjects)

    @_apply.register
    def _bot_ready(self, event: events.BotReady) -> None:
        meeting = self._place(event).meeting
        meeting.bot_ready = event.at
        self.touched.update(meeting.subjects)

    @_apply.register
    def _came_late(self, event: events.CameLate) -> None:
        self.late.append(event)

    @_apply.register
    def _resolved(self, event: events.Resolved) -> None:
        meeting = self.groups[event.group - 1].meetings[event.meeting]
        actions, seen_as = tuple(event.actions), tuple(event.seen_as or event.actions)
        public = meeting.design.rules.errors.public
        for role, place in enumerate(meeting.places):
            choice, place.pending = place.pending, None
            assert choice is not None
            seen = observation(role, choice.action, actions, seen_as, event.points[role], public)
            was_away = choice.by == BY_STAND_IN
            if place.member.is_bot:
                was_away = place.subject is not None and not place.subject.playing
            won = event.step_points[role] if event.step_points else {}
            place.rounds.append(PlayedRound(meeting, choice, seen, seen_as[role], won, was_away))
        meeting.played += 1
        meeting.awaits_rematch = meeting.design.matching == "each_round" and not meeting.done
        meeting.cleared, meeting.since, meeting.bot_ready = {}, event.at, None
        self.touched.update(meeting.subjects)

    @_apply.register
    def _continued(self, event: events.Continued) -> None:
        subject = self.subjects[event.subject]
        meeting = subject.places[-1].meeting
        members = meeting.group.subjects
        if meeting.design.round_seconds and all(
            each.continued < meeting.supergame for each in members
        ):
            # The first to leave a result starts the countdown of those who are at theirs.
            self.touched.update(each for each in members if each.places[-1].meeting.done)
        subject.continued, subject.since = meeting.supergame, event.at
        self._keep_click_answers(Turn(subject, subject.places[-1]), event)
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
    subject: Subject,
    meeting: Meeting,
    task: str,
    began: float,
    event: events.Chosen | events.Answered,
) -> None:
    """Keep how long a subject took, for a hidden bot to take as long."""
    if meeting.design.hides_partner and event.by != BY_STAND_IN:
        timing = Timing(event.at - began, meeting.since, event.at)
        subject.timings.setdefault(task, {})[meeting.supergame, meeting.round] = timing


def _time_the_wait(subject: Subject, now: float) -> None:
    """After a change, add up a subject's wait for their group's first start, or begin to."""
    if subject.queued is not None:
        subject.waited += now - subject.queued
    has_started = subject.group is not None and bool(subject.group.runs)
    subject.queued = now if subject.ready and not has_started else None
    subject.called = None
