"""What happens next in a matching group: its start, its supergames, and who counts as away.

Nobody is replaced unless a connected subject is kept waiting. So an outage, or a break for the
whole room, costs nobody their place.
"""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

from pd_game.lab.money import paid_supergame
from pd_game.lab.pairing import pair_up
from pd_game.lab.presence import Presence
from pd_game.lab.rounds import AskBot, advance_pair
from pd_game.lab.state import Group, Lab, Subject


@dataclass(frozen=True)
class Flow:
    """A lab session under way."""

    lab: Lab
    presence: Presence
    ask_bot: AskBot

    def advance(self, now: float, groups: Iterable[Group] | None = None) -> None:
        """Do all that is due, in every matching group or in the given ones."""
        if groups is None:
            groups = self.lab.groups
            if self.lab.on_arrival:
                self._group_arrivals(now)
        for group in groups:
            size = 0
            while size != self.lab.size:
                size = self.lab.size
                if group.started is None:
                    self._start_when_ready(group, now)
                elif any(subject.playing for subject in group.subjects):
                    self._advance_group(group, now)
                elif not group.is_last and _is_owed_a_draw(group, now):
                    self.make_last(group, now)

    def start(self, group: Group, subjects: list[Subject], now: float) -> None:
        self.lab.record("start", now, group=group.number, subjects=[s.number for s in subjects])
        self._next_supergame(group, now)

    def make_last(self, group: Group, now: float) -> None:
        """A supergame that was never begun, and that nobody is there to play, can't be drawn."""
        present = any(
            subject.playing and self.presence.connected_since(subject.number, now) is not None
            for subject in group.subjects
        )
        unplayed = not present and not any(pair.rounds for pair in group.pairs)
        drawn = paid_supergame(self.lab.seed, group.number, max(group.supergame - unplayed, 1))
        paid = drawn if group.design.payment == "random" else None
        self.lab.record("last", now, group=group.number, paid_supergame=paid)

    def _waiting_since(self, subject: Subject, now: float, since: float = 0.0) -> float:
        """Since when a subject has been waiting at a connected screen; `now` if they aren't."""
        connected = self.presence.connected_since(subject.number, now)
        if connected is None or not subject.playing:
            return now
        return max(since, subject.since, connected, self.presence.resumed)

    def _start_when_ready(self, group: Group, now: float) -> None:
        ready = [subject for subject in group.subjects if subject.playing]
        if not ready:
            return
        waited = now - min(self._waiting_since(subject, now) for subject in ready)
        if (
            all(subject.playing or subject.out for subject in group.subjects)
            or waited >= 60 * group.design.longest_wait_minutes
        ):
            self.start(group, group.subjects, now)

    def _group_arrivals(self, now: float) -> None:
        queue = [
            subject
            for subject in self.lab.subjects.values()
            if subject.playing
            and not subject.group
            and self.presence.connected_since(subject.number, now) is not None
        ]
        queue.sort(key=lambda subject: subject.since)
        for group in self.lab.groups:
            if queue and group.started is None:
                next_up = [s for s in queue if s.treatment == group.seating.treatment]
                if len(next_up) >= group.design.people:
                    self.start(group, next_up[: group.design.people], now)
                    queue = [subject for subject in queue if not subject.group]
        for subject in queue:
            longest = 60 * self.lab.designs[subject.treatment].longest_wait_minutes
            if now - max(subject.since, self.presence.resumed) >= longest:
                self.lab.record("status", now, subject=subject.number, out="no_group")

    def _advance_group(self, group: Group, now: float) -> None:
        for pair in group.pairs:
            advance_pair(self.lab, pair, self.ask_bot, self.presence.resumed, now)
        playing = [subject for subject in group.subjects if subject.playing]
        finished = [subject for subject in playing if subject.continued == group.supergame]
        everyone = bool(finished) and len(finished) == len(playing)
        # The time limit is looked at as late as can be, so that time can be added until then.
        if (finished and not group.is_last) and (
            group.supergame >= group.design.supergames or (everyone and _is_late(group, now))
        ):
            self.make_last(group, now)
        if group.is_last:
            for subject in finished:
                self.lab.record("status", now, subject=subject.number, stage="questionnaire")
        elif everyone:
            self._next_supergame(group, now)
            return
        others_since = min((self._waiting_since(subject, now) for subject in finished), default=now)
        for subject in playing:
            if subject.continued < group.supergame:
                self._stop_waiting_for(subject, others_since, now)

    def _stop_waiting_for(self, subject: Subject, others_since: float, now: float) -> None:
        """Go on without a subject who has kept their partner or their group waiting too long."""
        place = subject.places[-1]
        pair, design = place.pair, place.pair.group.design
        if place.pending:
            return
        since = others_since
        if (chosen := place.opposite.pending) and (other := self.lab.person(place.opposite.member)):
            since = min(since, self._waiting_since(other, now, chosen.at))
        waited = now - max(since, pair.since, subject.since)
        silent = now - self.presence.last_heard(subject.number)
        disconnected = self.presence.connected_since(subject.number, now) is None
        if waited >= 60 * design.longest_wait_minutes or (
            disconnected and min(waited, silent) >= design.gone_seconds
        ):
            self.lab.record("status", now, subject=subject.number, away=True)
        elif pair.done and 0 < design.round_seconds <= waited:
            self.lab.record("continue", now, subject=subject.number, guess=None)

    def _next_supergame(self, group: Group, now: float) -> None:
        """A pair in which nobody is playing is left as it is; no moves are made up for it."""
        subjects = [subject.number for subject in group.subjects]
        pairs = pair_up(group.design, subjects, self.lab.seed, group.number, group.supergame + 1)
        self.lab.record(
            "supergame",
            now,
            group=group.number,
            length=group.seating.lengths[group.supergame],
            pairs=[[astuple(member) for member in pair] for pair in pairs],
        )


def _is_late(group: Group, now: float) -> bool:
    return group.limit is not None and now >= group.limit


def _is_owed_a_draw(group: Group, now: float) -> bool:
    """Whether a group in which nobody is playing should learn which supergame is paid."""
    all_out = all(subject.out for subject in group.subjects)
    return group.design.payment == "random" and (all_out or _is_late(group, now))
