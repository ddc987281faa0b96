"""The rows of the decision table, and of the log of every stored choice."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from pd_game.lab.earnings import is_paid
from pd_game.lab.state import Choice, Lab, Place
from pd_game.lab.view import actions_in_order
from pd_game.table import COLUMNS, DETAILS, HUMAN

DECISION_COLUMNS = (
    *COLUMNS,
    *("belief_points", "guessed_computer", "complete", "termination", "noise", "matching"),
    *("partner_info", "seed", "table_version"),
)
CHOICE_COLUMNS = (
    *("session", "subject", "player_type", "supergame", "round", "choice", "decided_by"),
    *("belief", "round_finished", "failure", "stored_at", "table_version"),
)

Row = dict[str, Any]


def places(lab: Lab) -> Iterator[Place]:
    for pair in sorted(lab.pairs, key=lambda pair: pair.group.number):
        yield from (Place(pair, 0), Place(pair, 1))


def choices(place: Place) -> Iterator[tuple[int, Choice]]:
    """Each stored choice with its round, one that awaits the partner's included."""
    made = [played.choices[place.side] for played in place.pair.rounds]
    return enumerate([*made, place.pending] if place.pending else made, 1)


def decision_rows(lab: Lab, session: str) -> Iterator[Row]:
    """A row for each player and finished round."""
    for place in places(lab):
        pair, side = place
        constant = {"session": session, **_supergame_columns(lab, place)}
        for number, played in enumerate(pair.rounds, 1):
            own = played.choices[side]
            yield constant | {
                "round": number,
                "action": played.actions[side],
                "partner_action": played.actions[1 - side],
                "intended_action": own.action if pair.group.design.noise else None,
                "payoff": _number(played.points[side]),
                "decided_by": own.by,
                "partner_decided_by": played.choices[1 - side].by,
                "response_ms": own.ms,
                "paid": is_paid(place, number),
                "after_end": number > pair.length,
                "belief": own.belief,
                "belief_points": None if own.belief is None else played.belief_points[side],
            }


def choice_rows(lab: Lab, session: str) -> Iterator[Row]:
    for place in places(lab):
        for number, choice in choices(place):
            yield identify(lab, place, session) | {
                "round": number,
                "choice": choice.action,
                "decided_by": choice.by,
                "belief": choice.belief,
                "round_finished": number <= len(place.pair.rounds),
                "failure": choice.failure,
                "stored_at": datetime.fromtimestamp(choice.at, UTC).isoformat("T", "milliseconds"),
            }


def identify(lab: Lab, place: Place, session: str) -> Row:
    return {
        "session": session,
        "subject": place.member.id,
        "player_type": player_type(lab, place),
        "supergame": place.pair.supergame,
    }


def _supergame_columns(lab: Lab, place: Place) -> Row:
    pair, design = place.pair, place.pair.group.design
    own, other = _details(lab, place), _details(lab, place.opposite)
    subject = lab.person(place.member)
    return {
        "treatment": design.name,
        "matching_group": pair.group.number,
        "subject": place.member.id,
        "partner": place.opposite.member.id,
        "supergame": pair.supergame,
        "delta": None if design.termination == "fixed" else design.delta,
        **dict(zip("RSTP", map(_number, design.game.payoffs), strict=True)),
        "player_type": player_type(lab, place),
        "partner_type": player_type(lab, place.opposite),
        **{key: own.get(key) for key in DETAILS},
        "partner_policy": other.get("policy"),
        "partner_opening": other.get("opening"),
        "guessed_computer": subject.guesses.get(pair.supergame) if subject else None,
        "complete": pair.done,
        "termination": design.termination,
        "noise": _number(design.noise),
        "matching": design.matching,
        "partner_info": design.partner_info,
        "seed": lab.seed,
    }


def player_type(lab: Lab, place: Place) -> str:
    return lab.bots[place.member.player]["player_type"] if place.member.is_bot else HUMAN


def _details(lab: Lab, place: Place) -> dict[str, str]:
    if subject := lab.person(place.member):
        label, first = place.pair.group.design.label, actions_in_order(lab, subject)[0]
        return {"cooperate_label": label("C"), "first_label": label(first)}
    return next((choice.details for _, choice in choices(place) if choice.details), {})


def _number(value: float) -> float:
    return int(value) if value == int(value) else value
