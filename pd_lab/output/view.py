"""All that a subject's browser is told of play.

It has no length, and no pending choice of others but for those that come before the subject's own.
Actions go by their labels. docs/architecture.md describes the messages.
"""

from typing import Any

from pd_game.table import BY_DEADLINE, BY_PLAYER, BY_STAND_IN
from pd_lab.log.model import Place, Subject
from pd_lab.play import agenda, waiting
from pd_lab.play.flow import Flow
from pd_lab.play.state import Lab


def view(flow: Flow, subject: Subject, now: float, *, earlier: bool = False) -> dict[str, Any]:
    """The state of a subject's screen. `earlier` adds the part's earlier supergames."""
    lab = flow.lab
    page = agenda.page_of(lab, subject)
    if page != "play":
        return {"page": page}
    if not (subject.playing or subject.away) or not subject.places:
        return {"page": "play", "phase": "lobby"}
    places = [place for place in subject.places if place.meeting.run.part == subject.part]
    place = places[-1]
    meeting, design = place.meeting, place.meeting.design
    phase = phase_of(lab, subject)
    due = deadline(flow, subject, phase, now)
    asked = agenda.due_with_click(lab, place, "with_result")
    asked += agenda.due_with_click(lab, place, "with_choice") if phase == "choose" else []
    pending = place.pending if place.person else None
    shown = {
        "page": "play",
        "phase": phase,
        **_supergame(place),
        "round": meeting.round,
        "partner": _partner(lab, places),
        "draw": _draw(place),
        "total": round(sum(map(_points, places)), 6),
        "choice": design.label(pending.action) if pending else None,
        "choice_by": pending.by if pending else None,
        **dict.fromkeys(lab.part_in(meeting).click_steps, False),
        **{due.step.name: True for due in asked},
        "seconds": None if due is None else round(max(due - now, 0), 2),
    }
    if design.stage.has_roles:
        shown["moves"] = [design.label(action) for action in place.earlier_moves]
    if phase == "held" and (awaited := _awaited(place)):
        shown["held_for"] = awaited
    if design.discounted:
        shown["worth"] = lab.part_in(meeting).say.chance(design.rules.weight(meeting.round), 2)
    if earlier:
        shown["earlier"] = [_supergame(past) for past in places[:-1]]
    return shown


def phase_of(lab: Lab, subject: Subject) -> str:
    """What a subject in play is doing.

    They are in a `step`, `held` up by one of the partner's, or `watching` moves made for them. Or
    they have to `choose`, have `chosen`, see that the supergame `ended`, or are `waiting` for
    their group, or `away`.
    """
    place = subject.places[-1]
    if subject.away:
        return "away"
    if agenda.step_due(lab, subject):
        return "step"
    if place.meeting.done:
        return "waiting" if subject.continued == place.meeting.supergame else "ended"
    if agenda.has_to_choose(lab, place):
        return "choose"
    if not agenda.round_is_open(lab, place):
        return "held"
    controller = agenda.controller_of(lab, place)
    if place.pending and place.person and place.pending.by in (BY_PLAYER, BY_DEADLINE, BY_STAND_IN):
        return "chosen"
    return "held" if controller and not controller.decided_by else "watching"


def deadline(flow: Flow, subject: Subject, phase: str, now: float) -> float | None:
    """When a subject's screen moves on by itself, if it does."""
    lab, presence = flow.lab, flow.presence
    if due := agenda.step_due(lab, subject):
        return agenda.step_deadline(due, presence.resumed)
    if phase == "choose":
        return agenda.choice_deadline(subject.places[-1], presence.resumed)
    if phase == "ended":
        meeting = subject.places[-1].meeting
        if meeting.design.round_seconds and waiting.ahead(meeting.group):
            since = waiting.group_waiting_since(presence, meeting.group, now)
            awaited = waiting.awaited_since(lab, presence, subject, since, now)
            return awaited + meeting.design.round_seconds
    return None


def _awaited(place: Place) -> str:
    """Whether a round waits for the matching `group`'s last one, or for `earlier` moves."""
    if place.meeting.awaits_rematch:
        return "group"
    return "" if all(other.pending for other in place.earlier) else "earlier"


def _known_length(place: Place) -> int:
    """The rounds that count as far as the subject knows: within a block, all of them."""
    meeting = place.meeting
    return (
        meeting.length
        if meeting.done or meeting.supergame < meeting.group.supergame
        else meeting.played
    )


def _points(place: Place) -> float:
    counted = place.rounds[: _known_length(place)]
    return sum(played.seen.points for played in counted if not played.was_away)


def _supergame(place: Place) -> dict[str, Any]:
    meeting, counted = place.meeting, _known_length(place)
    rows = place.shown
    rows += [_round(place, number + 1) for number in range(len(rows), len(place.rounds))]
    history = rows[:counted] + [row | {"unpaid": True} for row in rows[counted:]]
    points = round(_points(place), 6)
    shown = {"supergame": meeting.supergame, "history": history, "points": points}
    if meeting.design.stage.has_roles:
        shown["role"] = place.role + 1
    return shown | ({"match": meeting.match} if meeting.run.earlier else {})


def _round(place: Place, number: int) -> dict[str, Any]:
    """A row of the history. With more than two players, what is of the `other` is a list."""
    design = place.meeting.design
    meeting, choice, seen, _, _, was_away = place.rounds[number - 1]
    others = [other for other in meeting.places if other is not place]
    theirs = [other.rounds[number - 1] for other in others]

    def of_others(values: list[Any]) -> Any:
        return values[0] if len(values) == 1 else values

    row: dict[str, Any] = {
        "own": design.label(seen.action),
        "other": of_others([design.label(action) for action in seen.others]),
        "points": seen.points,
    }
    if design.monitoring == "perfect":  # Otherwise they would give the action away.
        row["other_points"] = of_others([played.seen.points for played in theirs])
    if seen.own_signal is not None:
        row["seen_as"] = design.label(seen.own_signal)
    if choice.action != seen.action:
        row["chose"] = design.label(choice.action)
    if choice.by != BY_PLAYER:
        row["by"] = choice.by
    replaced = [
        played.choice.by
        if played.choice.by in (BY_DEADLINE, BY_STAND_IN)
        and not (design.hides_partner and other.member.is_bot)
        else None
        for other, played in zip(others, theirs, strict=True)
    ]
    if any(replaced):
        row["other_by"] = of_others(replaced)
    if was_away:
        row["unpaid"] = True
    return row


def _draw(place: Place) -> dict[str, Any] | None:
    """The text that tells the outcome of the continuation draw, and the round it names."""
    meeting, design = place.meeting, place.meeting.design
    played = meeting.played
    if design.termination == "fixed":
        return {"text": "fixed_end"} if meeting.done else None
    if not played:
        return None
    if played < design.rules.certain_rounds:
        return {"text": "draw_certain"}
    if design.termination == "random":
        return {"text": "draw_end" if meeting.done else "draw_continue"}
    if meeting.done:
        return {"text": "block_end", "number": meeting.length}
    if left := -played % design.block_length:
        return {"text": "block_hidden", "number": played + left}
    return {"text": "block_continue"}


def _partner(lab: Lab, places: list[Place]) -> dict[str, Any]:
    place = places[-1]
    say, people = lab.part_in(place.meeting).say, [o.person for o in place.others if o.person]
    bots = [other.member for other in place.others if other.member.is_bot]
    if place.member.is_bot:
        who = say("with_passive_role", program=say.program(place.member.player))
    elif say.design.hides_partner or place.meeting.awaits_rematch:
        who = ""
    elif not bots:
        who = say("with_person")
    else:
        kinds = say.listed(sorted({say.program(bot.player) for bot in bots}), "either")
        who = say("with_programs" if bots[1:] else "with_program", program=kinds, number=len(bots))
    return {
        "notice": _notice(places),
        "who": who,
        "stand_in": not (place.meeting.done or all(person.playing for person in people)),
    }


def _notice(places: list[Place]) -> str:
    """The text that opens a supergame. Only a partner who must be new is called new.

    Where chance may bring the same partner again, the text doesn't say whether it did.
    """
    if len(places) == 1:
        return "first_partner"
    design = places[-1].meeting.design
    before, now = ({other.member for other in place.others} for place in places[-2:])
    had_bot, has_bot = (any(member.is_bot for member in met) for met in (before, now))
    from_group = not design.opponents or design.shares_opponent
    drawn_again = design.pairing in ("random", "each_round") and from_group
    if design.hides_partner or any(place.member.is_bot for place in places[-2:]):
        return "rematched" if drawn_again else "next_match"
    if drawn_again:
        return "rematched"
    if before == now:
        return "same_partner" if has_bot or design.pairing == "fixed" else "rematched"
    if has_bot or had_bot:
        return "next_match" if design.pairing == "fixed" and from_group else "new_partner"
    return "new_partner" if design.pairing == "perfect_stranger" else "rematched"
