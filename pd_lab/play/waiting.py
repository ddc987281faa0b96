"""Who is kept waiting by whom, and since when.

Only a connected subject counts as waiting. So an outage, or a break for the whole room, costs
nobody their place.
"""

from pd_lab.log.model import Group, Subject
from pd_lab.play import agenda
from pd_lab.play.presence import Presence
from pd_lab.play.state import Lab


def waiting_since(presence: Presence, subject: Subject, now: float, since: float = 0.0) -> float:
    """Since when a subject has been waiting at a connected screen; `now` if they aren't."""
    connected = presence.connected_since(subject.number, now)
    if connected is None or not subject.ready:
        return now
    return max(since, subject.since, connected, presence.resumed)


def ahead(group: Group) -> list[Subject]:
    """The subjects who have left the running supergame's result, and wait for the others."""
    return group.finished + group.in_lobby


def group_waiting_since(presence: Presence, group: Group, now: float) -> float:
    """Since when somebody has been waiting for the group's supergame to end."""
    return min((waiting_since(presence, each, now) for each in ahead(group)), default=now)


def is_awaited(lab: Lab, subject: Subject) -> bool:
    """Whether a playing subject has something to do before their supergame can go on or end."""
    place = subject.places[-1]
    if place.meeting.done:
        return subject.continued < place.meeting.supergame
    return agenda.step_due(lab, subject) is not None or agenda.has_to_choose(lab, place)


def awaited_since(
    lab: Lab, presence: Presence, subject: Subject, group_since: float, now: float
) -> float:
    """Since when an awaited subject has kept other players or their group waiting."""
    place, since = subject.places[-1], group_since
    meeting = place.meeting
    for other in () if meeting.done else meeting.tied:
        waiter = other.subject
        if waiter and waiter is not subject and waiter.playing and not is_awaited(lab, waiter):
            began = other.pending.at if other.pending else other.meeting.since
            since = min(since, waiting_since(presence, waiter, now, began))
    return max(since, meeting.since if meeting.done else place.opened, subject.since)


def is_gone(presence: Presence, subject: Subject, waited: float, limit: float, now: float) -> bool:
    """Whether a subject has been both awaited and disconnected for `limit` seconds."""
    silent = now - presence.last_heard(subject.number)
    disconnected = presence.connected_since(subject.number, now) is None
    return disconnected and min(waited, silent) >= limit
