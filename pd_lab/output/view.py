"""All that a subject's browser is told of play. It has no length and no pending choice of others.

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
    places = [place for place in subject.places if place.pair.run.part == subject.part]
    place = places[-1]
    pair, design = place.pair, place.pair.design
    phase = phase_of(lab, subject)
    due = deadline(flow, subject, phase, now)
    asked = agenda.riders(lab, place, "with_result")
    asked += agenda.riders(lab, place, "with_choice") if phase == "choose" else []
    pending = place.pending if place.person else None
    shown = {
        "page": "play",
        "phase": phase,
        **_supergame(place),
        "round": pair.round,
        "partner": _partner(lab, places),
        "draw": _draw(place),
        "total": round(sum(map(_points, places)), 6),
        "choice": design.label(pending.action) if pending else None,
        "choice_by": pending.by if pending else None,
        **dict.fromkeys(lab.part_in(pair).riders, False),
        **{rider.step.name: True for rider in asked},
        "seconds": None if due is None else round(max(due - now, 0), 2),
    }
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
    if place.pair.done:
        return "waiting" if subject.continued == place.pair.supergame else "ended"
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
        pair = subject.places[-1].pair
        if pair.design.round_seconds and waiting.ahead(pair.group):
            since = waiting.group_waiting_since(presence, pair.group, now)
            awaited = waiting.awaited_since(lab, presence, subject, since, now)
            return awaited + pair.design.round_seconds
    return None


def _known_length(place: Place) -> int:
    """The rounds that count as far as the subject knows: within a block, all of them."""
    pair = place.pair
    return pair.length if pair.done or pair.supergame < pair.group.supergame else len(pair.rounds)


def _points(place: Place) -> float:
    rounds, side = place.pair.rounds[: _known_length(place)], place.side
    return sum(each.points[side] for each in rounds if not place.was_away(each))


def _supergame(place: Place) -> dict[str, Any]:
    pair, side = place
    design, counted = pair.design, _known_length(place)
    history = []
    for number, played in enumerate(pair.rounds, 1):
        own, other = played.choices[side], played.choices[1 - side]
        row: dict[str, Any] = {
            "own": design.label(played.actions[side]),
            "other": design.label(played.signals[side]),
            "points": played.points[side],
        }
        if design.monitoring == "perfect":  # Otherwise they would give the action away.
            row["other_points"] = played.points[1 - side]
        elif design.monitoring == "public":
            row["seen_as"] = design.label(played.signals[1 - side])
        if own.action != played.actions[side]:
            row["chose"] = design.label(own.action)
        if own.by != BY_PLAYER:
            row["by"] = own.by
        is_hidden_bot = design.hides_partner and place.opposite.member.is_bot
        if other.by in (BY_DEADLINE, BY_STAND_IN) and not is_hidden_bot:
            row["other_by"] = other.by
        if number > counted or place.was_away(played):
            row["unpaid"] = True
        history.append(row)
    shown = {"supergame": pair.supergame, "history": history, "points": round(_points(place), 6)}
    return shown | ({"match": pair.match} if pair.run.earlier else {})


def _draw(place: Place) -> dict[str, Any] | None:
    """The text that tells the outcome of the continuation draw, and the round it names."""
    pair, design = place.pair, place.pair.design
    played = len(pair.rounds)
    if design.termination == "fixed":
        return {"text": "fixed_end"} if pair.done else None
    if not played:
        return None
    if design.termination == "random":
        return {"text": "draw_end" if pair.done else "draw_continue"}
    if pair.done:
        return {"text": "block_end", "number": pair.length}
    if left := -played % design.block_length:
        return {"text": "block_hidden", "number": played + left}
    return {"text": "block_continue"}


def _partner(lab: Lab, places: list[Place]) -> dict[str, Any]:
    place = places[-1]
    say, other, person = lab.part_in(place.pair).say, place.opposite.member, place.opposite.person
    if place.member.is_bot:
        who = say("with_passive_role", program=say.program(place.member.player))
    elif say.design.hides_partner:
        who = ""
    elif person:
        who = say("with_person")
    else:
        who = say("with_program", program=say.program(other.player))
    return {
        "notice": _notice(places),
        "who": who,
        "stand_in": bool(person and not person.playing and not place.pair.done),
    }


def _notice(places: list[Place]) -> str:
    """The text that opens a supergame. Only a partner who must be new is called new.

    Where chance may bring the same partner again, the text doesn't say whether it did.
    """
    if len(places) == 1:
        return "first_partner"
    design = places[-1].pair.design
    before, now = (place.opposite.member for place in places[-2:])
    drawn_again = design.pairing == "random" and not design.opponents
    if design.hides_partner or any(place.member.is_bot for place in places[-2:]):
        return "rematched" if drawn_again else "next_match"
    if drawn_again:
        return "rematched"
    if before == now:
        return "same_partner" if now.is_bot or design.pairing == "fixed" else "rematched"
    if now.is_bot or before.is_bot:
        return "next_match" if design.pairing == "fixed" and design.group_bots else "new_partner"
    return "new_partner" if design.pairing == "perfect_stranger" else "rematched"
