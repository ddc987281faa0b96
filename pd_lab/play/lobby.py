"""When a matching group begins a part, and who is in it where groups form on arrival."""

from collections.abc import Iterator

from pd_lab.design.seating import people
from pd_lab.log.model import Group, Subject
from pd_lab.play.presence import Presence
from pd_lab.play.state import Lab
from pd_lab.play.waiting import is_gone, waiting_since


def is_ready(presence: Presence, group: Group, now: float) -> bool:
    """Whether a seated group's next part begins: all are there, or have been awaited enough."""
    if not group.is_between_parts or not (ready := group.in_lobby):
        return False
    design = group.designs[len(group.runs)]
    play_ended = max((meeting.since for meeting in group.meetings), default=0.0)
    waited = now - min(waiting_since(presence, subject, now, play_ended) for subject in ready)
    missing = [each for each in group.subjects if not (each.ready or each.out or each.away)]
    if group.runs:  # A later part waits only for those who have come, and are still there.
        missing = [
            each
            for each in missing
            if each.stage != "absent"
            and not is_gone(presence, each, waited, design.gone_seconds, now)
        ]
    return not missing or waited >= 60 * design.longest_wait_minutes


def queue(lab: Lab, presence: Presence, now: float) -> list[Subject]:
    """The connected subjects who wait for a matching group, in the order in which they came."""
    waiting = [
        subject
        for subject in lab.subjects.values()
        if subject.ready
        and not subject.group
        and presence.connected_since(subject.number, now) is not None
    ]
    return sorted(waiting, key=lambda subject: subject.since)


def full_groups(lab: Lab, waiting: list[Subject]) -> Iterator[tuple[Group, list[Subject]]]:
    """Each group that can form from the queue, with its members. Start it before the next.

    Once nobody else can come, stand-ins take the places of those whom the experimenter removed.
    """
    for group in next_groups(lab, waiting):
        members = [each for each in waiting if each.treatment == group.seating.treatment]
        size = people(group.designs)
        if len(members) < size:
            others = _ungrouped(lab, group, members)
            if all(each.out for each in others):
                members += [each for each in others if each.out == "removed"]
        if len(members) >= size:
            yield group, members[:size]


def next_groups(lab: Lab, waiting: list[Subject]) -> list[Group]:
    """For each treatment with somebody in the queue, the group that would form next."""
    treatments = {subject.treatment for subject in waiting}
    found: dict[int, Group] = {}
    for group in lab.groups:
        if not group.runs and group.seating.treatment in treatments:
            found.setdefault(group.seating.treatment, group)
    return list(found.values())


def members_now(lab: Lab, group: Group, waiting: list[Subject]) -> list[Subject]:
    """Who would be in a group that starts at once, or nobody if its treatment has too few left.

    Stand-ins play for those who aren't ready. Those who are out anyway are taken first.
    """
    members = [each for each in waiting if each.treatment == group.seating.treatment]
    others = _ungrouped(lab, group, members)
    members += sorted(others, key=lambda each: (not each.out, each.stage == "absent", -each.number))
    size = people(group.designs)
    return members[:size] if len(members) >= size else []


def _ungrouped(lab: Lab, group: Group, but: list[Subject]) -> list[Subject]:
    treatment = group.seating.treatment
    subjects = lab.subjects.values()
    return [s for s in subjects if s.treatment == treatment and not s.group and s not in but]
