"""What happens next in a lab session: subjects move on, groups start, and supergames follow."""

from collections.abc import Collection
from dataclasses import astuple, dataclass, field
from typing import Any

from pd_game.table import BY_DEADLINE
from pd_lab.design.money import paid_supergame
from pd_lab.design.pairing import meet
from pd_lab.design.seating import part_seed
from pd_lab.log.events import CameLate, Continued, MadeLast, Matched, Started, Status
from pd_lab.log.model import Group, Run, Subject
from pd_lab.play import agenda, lobby, roll_call, waiting
from pd_lab.play.agenda import step_due
from pd_lab.play.answers import pass_over
from pd_lab.play.bot_requests import Bots
from pd_lab.play.clock import Clock
from pd_lab.play.paid_wait import time_waits
from pd_lab.play.presence import Presence
from pd_lab.play.rounds import Mover
from pd_lab.play.state import Lab
from pd_lab.play.step_money import store_money


@dataclass
class Flow:
    """A lab session under way.

    `refusals` has, by subject, why their last form wasn't taken; that isn't stored. `hurry` leaves
    out the pauses that are only there for people's eyes.
    """

    lab: Lab
    presence: Presence
    bots: Bots
    refusals: dict[int, dict[str, Any]] = field(default_factory=dict)
    hurry: bool = False

    def __post_init__(self) -> None:
        self.clock = Clock(self.lab, self.presence)

    def advance(self, now: float) -> None:
        """Do all that is due in the whole lab session."""
        self._keep_late_replies(now)
        self._advance(now, self.lab.subjects.values(), self.lab.groups, self.lab.on_arrival)

    def advance_for(self, subject: Subject, now: float) -> None:
        """Do all that is due for one subject and their matching group."""
        groups = [subject.group] if subject.group else []
        self._advance(now, [subject], groups, arrivals=not groups)

    def start(self, group: Group, subjects: list[Subject], now: float) -> None:
        """Begin a matching group's next part."""
        self.lab.record(Started(now, group.number, [subject.number for subject in subjects]))
        self._next_supergame(group, now)

    def make_last(self, group: Group, now: float, *, final: bool = False) -> None:
        """Make the running supergame the last of its part or, if `final`, of all."""
        run = group.runs[-1]
        paid = run.paid_supergame
        if not run.is_last and run.design.payment == "random" and not run.design.practice:
            paid = self._draw_paid(group, run, now)
        self.lab.record(MadeLast(now, group.number, paid, final or run.part == len(group.designs)))

    def _advance(
        self, now: float, subjects: Collection[Subject], groups: list[Group], arrivals: bool
    ) -> None:
        time_waits(self.lab, self.presence, subjects, now)
        for subject in subjects:
            self._move_on(subject, now)
        if arrivals:
            groups = groups + self._group_arrivals(now)
        for group in groups:
            size = 0
            while size != self.lab.size:
                size = self.lab.size
                self._advance_group(group, now)
        store_money(self.lab, now)

    def _move_on(self, subject: Subject, now: float) -> None:
        """Take a subject past the pages that they have finished, or whose time is up."""
        lab = self.lab
        while not subject.out and (change := self._next_status(subject, now)):
            lab.record(change)

    def _next_status(self, subject: Subject, now: float) -> Status | None:
        """The subject's next change of stage, if one is due. Overdue steps are ended on the way."""
        group, number = subject.group, subject.number
        running = len(group.runs) if group else 0
        if group and group.is_final and subject.part > running:  # Their part will never begin.
            return Status(now, number, stage="after", part=running)
        if subject.ready and subject.part < running:  # Their group has gone on without them.
            return Status(now, number, stage="after")
        if subject.stage not in ("before", "after"):
            return None
        if reason := _out_reason(self.lab, subject):
            return Status(now, number, out=reason)
        for due in agenda.pages_due(self.lab, subject):
            deadline = agenda.step_deadline(due, self.presence.resumed)
            if deadline is None or now < deadline:
                return None
            pass_over(self.lab, due, BY_DEADLINE, now)
        if subject.stage == "before":
            return Status(now, number, stage="play")
        if agenda.ends_here(self.lab, subject):
            return Status(now, number, stage="done")
        return Status(now, number, stage="before", part=subject.part + 1)

    def _group_arrivals(self, now: float) -> list[Group]:
        """Form groups from the queue, and send home those who have waited too long."""
        formed: list[Group] = []
        lab, resumed = self.lab, self.presence.resumed
        queue = lobby.queue(lab, self.presence, now)
        candidates = roll_call.candidates(lab, queue, resumed, now)
        while candidates and (full := next(lobby.full_groups(lab, candidates), None)):
            group, members = full
            if roll_call.call(lab, members, now):
                self.start(group, members, now)
                formed.append(group)
            candidates = [subject for subject in candidates if subject not in members]
        for subject in queue:
            longest = 60 * lab.part_of(subject).design.longest_wait_minutes
            if not subject.group and now - max(subject.since, resumed) >= longest:
                missed = roll_call.has_missed(lab, subject, resumed, now)
                lab.record(Status(now, subject.number, out="missed_call" if missed else "no_group"))
        return formed

    def _advance_group(self, group: Group, now: float) -> None:
        if group.playing:
            self._play(group, now)
        elif lobby.is_ready(self.presence, group, now):
            self.start(group, group.subjects, now)
        elif group.runs and not group.runs[-1].is_last and _is_owed_a_draw(group, now):
            self.make_last(group, now)

    def _play(self, group: Group, now: float) -> None:
        mover = Mover(self.lab, self.bots, self.presence.resumed, now, self.hurry)
        for meeting in group.meetings:
            mover.advance(meeting)
        run, finished = group.runs[-1], group.finished
        everyone = bool(finished) and len(finished) == len(group.playing)
        # The time limit is looked at as late as can be, so that time can be added until then.
        is_over = run.supergames >= run.design.supergames or (everyone and _is_late(run, now))
        if finished and is_over and not run.is_last:
            self.make_last(group, now)
        if run.is_last:
            for subject in finished:
                self.lab.record(Status(now, subject.number, stage="after"))
                self._move_on(subject, now)
        elif everyone:
            self._next_supergame(group, now)
            return
        self._stop_waiting_for_the_slow(group, now)

    def _stop_waiting_for_the_slow(self, group: Group, now: float) -> None:
        """Look at each meeting that has stood still for the design's shortest time limit."""
        design = group.design
        limits = (60 * design.longest_wait_minutes, design.gone_seconds, design.round_seconds)
        long_ago = now - min(limit for limit in limits if limit)
        if slow := [each for each in group.playing if each.places[-1].meeting.since <= long_ago]:
            since = waiting.group_waiting_since(self.presence, group, now)
            for subject in slow:
                self._stop_waiting_for(subject, since, now)

    def _stop_waiting_for(self, subject: Subject, group_since: float, now: float) -> None:
        """Go on without a subject who has kept their partner or their group waiting too long."""
        meeting = subject.places[-1].meeting
        design = meeting.design
        if not waiting.is_awaited(self.lab, subject):
            return
        waited = now - waiting.awaited_since(self.lab, self.presence, subject, group_since, now)
        gone = waiting.is_gone(self.presence, subject, waited, design.gone_seconds, now)
        if gone or waited >= 60 * design.longest_wait_minutes:
            self.lab.record(Status(now, subject.number, away=True))
        elif (
            meeting.done and 0 < design.round_seconds <= waited and not step_due(self.lab, subject)
        ):
            self.lab.record(Continued(now, subject.number))

    def _next_supergame(self, group: Group, now: float) -> None:
        """Draw who meets whom. A meeting that nobody was there to finish stays unfinished."""
        run = group.runs[-1]
        meetings = meet(
            run.design,
            [subject.number for subject in group.subjects],
            part_seed(self.lab.seed, run.design),
            group.number,
            run.supergames + 1,
            ordinal=group.seating.ordinal,
            earlier=run.earlier,
        )
        members = [[astuple(member) for member in meeting] for meeting in meetings]
        length = group.lengths(run.part)[run.supergames]
        self.lab.record(Matched(now, group.number, length, members))

    def _draw_paid(self, group: Group, run: Run, now: float) -> int:
        """The number of the supergame that is paid.

        The running one is left out of the draw if it has no round yet and nobody is there to play.
        """
        present = any(
            self.presence.connected_since(subject.number, now) is not None
            for subject in group.playing
        )
        unplayed = not present and not any(meeting.played for meeting in group.meetings)
        played = max(run.supergames - unplayed, 1)
        seed = part_seed(self.lab.seed, run.design)
        return run.earlier + paid_supergame(seed, group.number, played)

    def _keep_late_replies(self, now: float) -> None:
        for request, reply in self.bots.late():
            if reply.notes:
                group, place, supergame, number, _ = request.position
                where = group, place, supergame, number
                self.lab.record(CameLate(now, *where, request.player, reply.notes))


def _out_reason(lab: Lab, subject: Subject) -> str:
    """Why a step ends the study for a subject who can play no more, if one does."""
    group = subject.group
    if group is None or not group.is_final:
        return ""
    has_played = subject.stage == "after" and agenda.ends_here(lab, subject)
    if group.playing and not has_played:
        return ""
    return next(filter(None, (step.out_reason(subject) for step in lab.part_of(subject).steps)), "")


def _is_late(run: Run, now: float) -> bool:
    return run.limit is not None and now >= run.limit


def _is_owed_a_draw(group: Group, now: float) -> bool:
    """Whether a group in which nobody is playing should learn which supergame is paid."""
    run = group.runs[-1]
    all_out = all(subject.out for subject in group.subjects)
    return run.design.payment == "random" and (all_out or _is_late(run, now))
