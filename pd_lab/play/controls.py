"""What the experimenter can do from the monitor. All is checked before anything changes."""

from pd_game.errors import PdlabError, check_range, unknown
from pd_lab.log.events import Status, TimeAdded
from pd_lab.log.model import Group, Subject
from pd_lab.play import lobby
from pd_lab.play.commands import end_study
from pd_lab.play.flow import Flow
from pd_lab.play.paid_wait import time_waits

GROUP_ACTIONS = ("start", "last", "end_part", "time")


def control(
    flow: Flow, action: str, target: int, minutes: float, now: float, part: int | None = None
) -> str:
    """Act on a subject, a matching group or (`target` 0) every group, and say what was done.

    `part` is the part in which the monitor showed the group, which may have gone on since.
    """
    flow.presence.discount_outage(now)
    time_waits(flow.lab, flow.presence, flow.lab.subjects.values(), now)
    if action in ("remove", "restore"):
        check_range("The subject", target, 1, len(flow.lab.subjects))
        change = _remove if action == "remove" else _restore
        change(flow, flow.lab.subjects[target], now)
        answer = "Done."
    elif action in GROUP_ACTIONS:
        check_range("The matching group", target, 0, len(flow.lab.groups))
        if target and part not in (None, len(flow.lab.groups[target - 1].runs)):
            raise PdlabError(f"Nothing was done: group {target} has begun a new part meanwhile.")
        answer = _control_groups(flow, action, target, minutes, now)
    else:
        raise unknown("action", action, (*GROUP_ACTIONS, "remove", "restore"))
    flow.advance(now)
    return answer


def startable(flow: Flow, now: float) -> dict[Group, list[Subject]]:
    """The matching groups that could begin a part at once, each with its members."""
    lab = flow.lab
    groups = {g: g.subjects for g in lab.groups if g.in_lobby and g.is_between_parts}
    if lab.on_arrival:
        queue = lobby.queue(lab, flow.presence, now)
        groups |= {g: lobby.members_now(lab, g, queue) for g in lobby.next_groups(lab, queue)}
    return {group: members for group, members in groups.items() if members}


def applies(action: str, group: Group) -> bool:
    """Whether a group is at a point where `last`, `end_part` or `time` would change anything."""
    if not group.runs or group.is_final:
        return False
    run = group.runs[-1]
    if action == "end_part":
        return not run.is_last and run.part < len(group.designs)
    if action == "time":
        return not run.is_last and run.limit is not None and run.supergames < run.design.supergames
    return True


def _control_groups(flow: Flow, action: str, target: int, minutes: float, now: float) -> str:
    lab = flow.lab
    members = startable(flow, now) if action == "start" else {}
    groups = [lab.groups[target - 1]] if target else lab.groups
    groups = [g for g in groups if (g in members if action == "start" else applies(action, g))]
    if not groups:
        why = ": it needs a time limit and a supergame still to come" if action == "time" else ""
        raise PdlabError(f"No matching group is at a point where that applies{why}.")
    if action == "time" and not 0 < minutes <= 1440:
        raise PdlabError("Give the minutes to add, above 0 and at most 1,440.")
    for group in groups:
        if action == "start":
            flow.start(group, members[group], now)
        elif action == "time":
            lab.record(TimeAdded(now, group.number, 60 * minutes))
        else:
            flow.make_last(group, now, final=action == "last")
    if target or len(groups) == len(lab.groups):
        return "Done."
    numbers = ", ".join(str(group.number) for group in groups)
    return f"Done, but only for these matching groups: {numbers}."


def _remove(flow: Flow, subject: Subject, now: float) -> None:
    if subject.is_through:
        raise PdlabError(f"Subject {subject.number} is at their payment already.")
    end_study(flow, subject, "removed", "experimenter", now)


def _restore(flow: Flow, subject: Subject, now: float) -> None:
    if not subject.out:
        raise PdlabError(f"Subject {subject.number} isn't out.")
    if knows_draw(subject):
        raise PdlabError(
            f"Subject {subject.number} can't go on: their payment page has shown which supergame "
            "is paid, or which rounds of a block count."
        )
    flow.lab.record(Status(now, subject.number, out="", away=False))


def knows_draw(subject: Subject) -> bool:
    """Whether the payment page of a subject who is out has shown a draw that play still hides.

    That is the paid supergame of their part, or the end of a supergame within its open block.
    """
    runs = subject.group.runs if subject.group else []
    if subject.stage == "after" or not runs or subject.part > len(runs):
        return False
    meeting = subject.places[-1].meeting
    block = meeting.design.rules.block_length or 1
    # A block's first round always counts, so only the points of later ones give anything away.
    return bool(runs[-1].paid_supergame) or (not meeting.done and meeting.played % block > 1)
