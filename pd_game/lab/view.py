"""All that a subject's browser is told. It holds no length and no choice that is still pending.

Actions go by their labels. docs/architecture.md describes the messages.
"""

from typing import Any

from pd_game.game import Action
from pd_game.lab.design import Design
from pd_game.lab.flow import Flow
from pd_game.lab.rounds import deadline
from pd_game.lab.state import Lab, Place, Subject
from pd_game.seeds import uniform
from pd_game.table import BY_PLAYER, BY_STAND_IN


def actions_in_order(lab: Lab, subject: Subject) -> tuple[Action, Action]:
    order = lab.designs[subject.treatment].label_order
    if order == "random":
        return ("C", "D") if uniform(lab.seed, "labels", subject.number) < 0.5 else ("D", "C")
    return ("C", "D") if order == "cooperate_first" else ("D", "C")


def view(flow: Flow, subject: Subject, now: float, *, earlier: bool = False) -> dict[str, Any]:
    lab = flow.lab
    if subject.page != "play":
        return {"page": subject.page}
    if not subject.places:
        return {"page": "play", "phase": "lobby"}
    place = subject.places[-1]
    pair, design = place.pair, place.pair.group.design
    phase = _phase(subject, place)
    due = deadline(lab, place, flow.presence.resumed) if phase == "choose" else None
    shown = {
        "page": "play",
        "phase": phase,
        **_supergame(place),
        "round": len(pair.rounds) + (not pair.done),
        "partner": _partner(lab, subject, place),
        "draw": _draw(place),
        "total": round(sum(map(_points, subject.places)), 6),
        "choice": design.label(place.pending.action) if place.pending else None,
        "choice_by": place.pending.by if place.pending else None,
        "belief": phase == "choose" and design.asks_belief(len(pair.rounds) + 1),
        "guess": design.guess_partner,
        "seconds": None if due is None else round(max(due - now, 0), 2),
    }
    if earlier:
        shown["earlier"] = [_supergame(past) for past in subject.places[:-1]]
    return shown


def _phase(subject: Subject, place: Place) -> str:
    if subject.away:
        return "away"
    if place.pair.done:
        return "waiting" if subject.continued == place.pair.supergame else "ended"
    return "chosen" if place.pending else "choose"


def _counted(place: Place) -> int:
    """The rounds that count as far as the subject knows: within a block, all of them."""
    pair = place.pair
    return pair.length if pair.done or pair.supergame < pair.group.supergame else len(pair.rounds)


def _points(place: Place) -> float:
    rounds, side = place.pair.rounds[: _counted(place)], place.side
    return sum(played.points[side] for played in rounds if played.choices[side].by != BY_STAND_IN)


def _supergame(place: Place) -> dict[str, Any]:
    pair, side = place
    design, counted = pair.group.design, _counted(place)
    history = []
    for number, played in enumerate(pair.rounds, 1):
        own, other = played.choices[side], played.choices[1 - side]
        row: dict[str, Any] = {
            "own": design.label(played.actions[side]),
            "other": design.label(played.actions[1 - side]),
            "points": played.points[side],
            "other_points": played.points[1 - side],
        }
        if own.action != played.actions[side]:
            row["chose"] = design.label(own.action)
        if own.by != BY_PLAYER:
            row["by"] = own.by
        if other.by != BY_PLAYER:
            row["other_by"] = other.by
        if number > counted or own.by == BY_STAND_IN:
            row["unpaid"] = True
        history.append(row)
    return {"supergame": pair.supergame, "history": history, "points": round(_points(place), 6)}


def _draw(place: Place) -> dict[str, Any] | None:
    """The text that tells the outcome of the continuation draw, and the round it names."""
    pair, design = place.pair, place.pair.group.design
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


def _partner(lab: Lab, subject: Subject, place: Place) -> dict[str, Any]:
    say, other = lab.wordings[subject.treatment], place.opposite.member
    person = lab.person(other)
    if say.design.hides_partner:
        who = ""
    elif person:
        who = say("with_person")
    else:
        who = say("with_program", program=say.program(other.player))
    return {
        "notice": _notice(say.design, subject, place),
        "who": who,
        "stand_in": bool(person and not person.playing and not place.pair.done),
    }


def _notice(design: Design, subject: Subject, place: Place) -> str:
    """Chance alone may bring the same partner again. That is not given away."""
    if place.pair.supergame == 1:
        return "first_partner"
    other, fixed = place.opposite.member, design.pairing == "fixed"
    if design.hides_partner:
        return "next_match" if fixed else "new_partner"
    if other == subject.places[-2].opposite.member and (
        fixed or (other.is_bot and design.opponents)
    ):
        return "same_partner"
    return "next_match" if fixed and design.group_bots else "new_partner"
