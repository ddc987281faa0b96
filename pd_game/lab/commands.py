"""What subjects and the experimenter can ask for. All is checked before anything changes."""

from typing import Any

from pd_game.errors import PdlabError, check_range, unknown
from pd_game.lab.flow import Flow
from pd_game.lab.rounds import store_choice
from pd_game.lab.state import Lab, Subject
from pd_game.table import BY_PLAYER


def receive(flow: Flow, subject: Subject, message: Any, now: float) -> None:
    """Act on a browser's message. One that is malformed, repeated or out of turn does nothing."""
    flow.presence.hear(subject.number, now)
    if isinstance(message, dict) and subject.page == "play":
        kind = message.get("type")
        if kind == "back" and subject.away:
            flow.lab.record("status", now, subject=subject.number, away=False)
        elif subject.playing and _is(message.get("supergame"), len(subject.places)):
            if kind == "choose":
                _choose(flow, subject, message, now)
            elif kind == "continue":
                _continue(flow.lab, subject, message.get("guess"), now)
    flow.advance(now, [subject.group] if subject.group else None)


def _is(value: Any, number: int) -> bool:
    return type(value) is int and value == number > 0


def _choose(flow: Flow, subject: Subject, message: dict[str, Any], now: float) -> None:
    place = subject.places[-1]
    pair, design = place.pair, place.pair.group.design
    number, label, belief = len(pair.rounds) + 1, message.get("choice"), message.get("belief")
    if pair.done or place.pending or not _is(message.get("round"), number):
        return
    if label not in (design.cooperate_label, design.defect_label):
        return
    if design.asks_belief(number) and not (type(belief) is int and 0 <= belief <= 100):
        return
    store_choice(
        flow.lab,
        place,
        "C" if label == design.cooperate_label else "D",
        BY_PLAYER,
        now,
        ms=max(0, round(1000 * (now - max(pair.since, subject.since)))),
        belief=message["belief"] / 100 if design.asks_belief(number) else None,
    )


def _continue(lab: Lab, subject: Subject, guess: Any, now: float) -> None:
    pair = subject.places[-1].pair
    asked = pair.group.design.guess_partner
    if pair.done and subject.continued < pair.supergame and (type(guess) is bool or not asked):
        lab.record("continue", now, subject=subject.number, guess=guess if asked else None)


def control(flow: Flow, action: str, target: int, minutes: float, now: float) -> str:
    """An experimenter's action on a subject, a matching group or (`target` 0) every group."""
    lab, answer = flow.lab, "Done."
    flow.presence.discount_outage(now)
    if action in ("remove", "restore"):
        check_range("The subject", target, 1, len(lab.subjects))
        _set_out(lab, lab.subjects[target], action == "remove", now)
    elif action in ("start", "last", "time"):
        check_range("The matching group", target, 0, len(lab.groups))
        groups = [lab.groups[target - 1]] if target else lab.groups
        groups = [g for g in groups if (g.can_start if action == "start" else g.can_end)]
        if not groups:
            raise PdlabError("No matching group is at a point where that applies.")
        if action == "time":
            check_range("The number of minutes", minutes, 0, 1440)
        if not target and len(groups) < len(lab.groups):
            numbers = ", ".join(str(group.number) for group in groups)
            answer = f"Done, but only for these matching groups: {numbers}."
        for group in groups:
            if action == "start":
                flow.start(group, group.subjects, now)
            elif action == "last":
                flow.make_last(group, now)
            else:
                lab.record("time", now, group=group.number, seconds=60 * minutes)
    else:
        raise unknown("action", action, ("start", "last", "time", "remove", "restore"))
    flow.advance(now)
    return answer


def _set_out(lab: Lab, subject: Subject, remove: bool, now: float) -> None:
    if remove and subject.page != "payment":
        lab.record("status", now, subject=subject.number, out="removed")
    elif not remove and subject.out:
        lab.record("status", now, subject=subject.number, out=None, away=False)
