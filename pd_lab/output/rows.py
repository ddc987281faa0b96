"""The rows of the decision table, and of the logs of every stored choice and answer."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pd_game.table import DETAILS, HUMAN, ROUND_DETAILS
from pd_lab.log.events import Chosen, Proposed, Said
from pd_lab.log.model import Place, Subject
from pd_lab.output.earnings import is_paid
from pd_lab.play.state import Lab
from pd_lab.step import ON_OWN_PAGE, Turn

CHOICE_COLUMNS = (
    *("session", "subject", "player_type", "supergame", "round", "choice", "decided_by"),
    *("belief", "round_finished", "failure", "stored_at", "table_version"),
)
ANSWER_COLUMNS = (
    *("session", "subject", "step", "part_number", "supergame", "round", "attempt", "question"),
    *("answer", "decided_by", "points", "stored_at", "table_version"),
)

Row = dict[str, Any]


def places(lab: Lab) -> Iterator[Place]:
    """Both sides of every pair, by matching group and supergame."""
    for pair in sorted(lab.pairs, key=lambda pair: pair.group.number):
        yield from (Place(pair, 0), Place(pair, 1))


def choices(place: Place) -> Iterator[tuple[int, Chosen]]:
    """Each stored choice with its round, one that awaits the partner's included."""
    made = [played.choices[place.side] for played in place.pair.rounds]
    return enumerate([*made, place.pending] if place.pending else made, 1)


class Act(NamedTuple):
    """A message, a proposal or a choice, by a player in a round."""

    round: int
    purpose: str
    player: str
    event: Said | Proposed | Chosen


def acts(place: Place) -> Iterator[Act]:
    """All that was written, proposed and chosen in a place."""
    pair, side = place
    for number, talk in pair.messages.items():
        for said in talk:
            if said.side == side:
                yield Act(number, "message", place.member.player, said)
    for (number, proposed_to), proposal in pair.proposals.items():
        if proposed_to == side:
            yield Act(number, "proposal", proposal.player, proposal)
    for number, choice in choices(place):
        yield Act(number, "choice", place.member.player, choice)


def decision_rows(lab: Lab, session: str) -> Iterator[Row]:
    """A row for each player and finished round."""
    for place in places(lab):
        pair, side = place
        constant = {"session": session, **_supergame_columns(lab, place)}
        steps = [step for step in lab.part_in(pair).steps if step.moment not in ON_OWN_PAGE]
        for number, played in enumerate(pair.rounds, 1):
            own = played.choices[side]
            row = constant | {
                "round": number,
                "action": played.actions[side],
                "partner_action": played.actions[1 - side],
                "intended_action": own.action if pair.design.noise else None,
                "payoff": _number(played.points[side]),
                "decided_by": own.by,
                "partner_decided_by": played.choices[1 - side].by,
                "response_ms": own.ms,
                "paid": is_paid(place, number),
                "after_end": number > pair.length,
            }
            row |= {name: own.details[name] for name in ROUND_DETAILS if name in own.details}
            for step in steps:
                row |= step.columns(Turn(place.person, place, number))
                if step.name in own.answers:
                    row[f"{step.name}_points"] = played.step_points[side].get(step.name)
            yield row


def choice_rows(lab: Lab, session: str) -> Iterator[Row]:
    """A row for each stored choice, with the answers that came with it."""
    for place in places(lab):
        riders = lab.part_in(place.pair).at["with_choice"]
        for number, choice in choices(place):
            row = identify(lab, place, session) | {
                "round": number,
                "choice": choice.action,
                "decided_by": choice.by,
                "round_finished": number <= len(place.pair.rounds),
                "failure": choice.failure,
                "stored_at": _time(choice.timestamp),
            }
            for step in riders:
                row |= step.columns(Turn(place.person, place, number))
            yield row


def answer_rows(lab: Lab, session: str) -> Iterator[Row]:
    """A row for each answer to each step, and for each step that was finished without one."""
    for subject in lab.subjects.values():
        for entries in subject.answers.values():
            for attempt, entry in enumerate(entries, 1):
                common = {
                    "session": session,
                    "subject": subject.number,
                    "step": entry.step,
                    "part_number": entry.part or None,
                    "supergame": entry.supergame or None,
                    "round": entry.round or None,
                    "attempt": attempt,
                    "decided_by": entry.by,
                    "stored_at": _time(entry.timestamp),
                }
                answers = list(_flat(entry.values)) or [("", None)]
                for index, (question, answer) in enumerate(answers):
                    points = entry.points if index == 0 and entry.points else None
                    yield common | {"question": question, "answer": answer, "points": points}


def subject_answers(lab: Lab, subject: Subject) -> Row:
    """The cells that the steps before and after play give to a subject's row."""
    row: Row = {}
    for part in lab.arms[subject.treatment]:
        for step in part.steps:
            row |= step.subject_columns(subject)
    return row


def bot_notes(lab: Lab, session: str) -> Iterator[tuple[Row, str, str]]:
    """All notes of bots, each with the columns that say whose it is, and with the player name.

    Their `purpose` is a choice, a message, a proposal to a subject, or one of these that came late.
    """
    late = defaultdict(list)
    for event in lab.late:
        late[event.group, event.supergame, event.pair, event.side].append(event)
    for place in places(lab):
        pair, side = place
        found = [(act.round, act.purpose, act.player, act.event.notes) for act in acts(place)]
        for event in late[pair.group.number, pair.supergame, pair.index, side]:
            found.append((event.round, "late", event.player, event.notes))
        for number, purpose, player, notes in sorted(found, key=lambda entry: entry[0]):
            if notes:
                who = identify(lab, place, session) | {
                    "player_type": lab.bots[player].player_type,
                    "partner": place.opposite.member.id,
                    "round": number,
                    "purpose": purpose,
                }
                yield who, player, notes


def identify(lab: Lab, place: Place, session: str) -> Row:
    """The columns that say whose row it is."""
    return {
        "session": session,
        "subject": place.member.id,
        "player_type": player_type(lab, place),
        "supergame": place.pair.supergame,
    }


def player_type(lab: Lab, place: Place) -> str:
    return lab.bots[place.member.player].player_type if place.member.is_bot else HUMAN


def _supergame_columns(lab: Lab, place: Place) -> Row:
    pair, design = place.pair, place.pair.design
    own, other = _details(place), _details(place.opposite)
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
        "complete": pair.done,
        "termination": design.termination,
        "noise": _number(design.noise),
        "matching": design.matching,
        "partner_info": design.partner_info,
        "seed": lab.seed,
        "part": design.context.part,
        "part_number": pair.run.part,
        "practice": design.practice,
        **{factor: level for factor, level in design.levels.items() if factor != "delta"},
    }


def _details(place: Place) -> dict[str, str]:
    if subject := place.person:
        design = place.pair.design
        first = subject.order(design)[0]
        return {"cooperate_label": design.label("C"), "first_label": design.label(first)}
    return next((choice.details for _, choice in choices(place) if choice.details), {})


def _flat(values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value)
        else:
            yield name, " ".join(map(str, value)) if isinstance(value, list) else value


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat("T", "milliseconds")


def _number(value: float) -> float:
    return int(value) if value == int(value) else value
