"""What the experimenter's monitor shows."""

from dataclasses import dataclass

from pd_game.lab.flow import Flow
from pd_game.lab.rows import choices, places, player_type
from pd_game.lab.state import Group, Lab, Subject
from pd_game.table import BY_PLAYER

_OUT = {
    "declined": "declined consent",
    "failed_quiz": "failed the quiz",
    "no_group": "found no group",
    "removed": "removed",
}


@dataclass(frozen=True)
class SubjectStatus:
    """`awaited` is for how many seconds their next step has been due."""

    subject: Subject
    doing: str
    connected: bool
    awaited: float | None

    @property
    def is_missed(self) -> bool:
        """Whether they have arrived and aren't done, but have no connection."""
        arrived = self.subject.stage != "absent"
        return arrived and self.subject.page != "payment" and not self.connected


@dataclass(frozen=True)
class GroupStatus:
    """`rounds` are those of its slowest and fastest pair; `cooperation` is of subjects' choices."""

    group: Group
    state: str
    rounds: tuple[int, int] | None
    seconds_left: float | None
    cooperation: float | None


def subject_status(flow: Flow, subject: Subject, now: float) -> SubjectStatus:
    doing, since = _doing(subject)
    connected = flow.presence.connected_since(subject.number, now) is not None
    return SubjectStatus(subject, doing, connected, None if since is None else now - since)


def _doing(subject: Subject) -> tuple[str, float | None]:
    group = subject.group
    if subject.out:
        return _OUT[subject.out], None
    if subject.stage in ("questionnaire", "payment"):
        return subject.stage, None
    if subject.stage != "play":
        ready = [other.since for other in group.subjects if other.playing] if group else []
        holds_up = min(ready) if ready and group and group.started is None else None
        return "not arrived" if subject.stage == "absent" else subject.stage, holds_up
    if subject.away:
        return "away, with a stand-in", None
    if not subject.places:
        return "ready", None
    place = subject.places[-1]
    if subject.continued == place.pair.supergame:
        return "waiting for the group", None
    if place.pending:
        return "waiting for a bot" if place.opposite.member.is_bot else "has chosen", None
    doing = "reading the result" if place.pair.done else "choosing"
    return doing, max(place.pair.since, subject.since)


def group_status(group: Group, now: float) -> GroupStatus:
    if group.started is None:
        state = "not started"
    elif group.is_last:
        state = "last supergame" if any(s.playing for s in group.subjects) else "finished"
    else:
        state = "playing" if any(s.playing for s in group.subjects) else "nobody is playing"
    rounds = [len(pair.rounds) + (not pair.done) for pair in group.pairs]
    own = [
        choice.action == "C"
        for subject in group.subjects
        for place in subject.places
        for _, choice in choices(place)
        if choice.by == BY_PLAYER
    ]
    return GroupStatus(
        group,
        state,
        (min(rounds), max(rounds)) if rounds else None,
        None if group.limit is None or group.is_last else max(group.limit - now, 0),
        sum(own) / len(own) if own else None,
    )


def bot_failures(lab: Lab) -> list[str]:
    """A line for each move that a stand-in made for a bot, the latest first."""
    failures = [
        (
            choice.at,
            f"{player_type(lab, place)} against subject {place.opposite.member.id}, "
            f"supergame {place.pair.supergame}, round {number}: {choice.failure}",
        )
        for place in places(lab)
        if place.member.is_bot
        for number, choice in choices(place)
        if choice.failure
    ]
    return [line for _, line in sorted(failures, reverse=True)]
