"""The rows of the decision table, and of the logs of every stored choice and answer."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from typing import Any, NamedTuple

from pd_game.table import (
    BY_PLAYER,
    DETAILS,
    HUMAN,
    OF_MODELS,
    ROUND_DETAILS,
    SEPARATOR,
    others_type,
)
from pd_lab.log.events import Chosen, Proposed, Said
from pd_lab.log.model import Place, PlayedRound, Subject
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


def places(lab: Lab) -> list[Place]:
    """Every history, by matching group and supergame."""
    return sorted(lab.places, key=lambda place: place.meeting.group.number)


def choices(place: Place) -> Iterator[tuple[int, Chosen]]:
    """Each stored choice with its round, one that awaits the partner's included."""
    made = [played.choice for played in place.rounds]
    return enumerate([*made, place.pending] if place.pending else made, 1)


class Act(NamedTuple):
    """A message, a proposal or a choice, by a player in a round."""

    round: int
    purpose: str
    player: str
    event: Said | Proposed | Chosen


def acts(place: Place) -> Iterator[Act]:
    """All that was written, proposed and chosen in a place."""
    for number, talk in place.messages.items():
        for said in talk:
            if said.place == place.index:
                yield Act(number, "message", place.member.player, said)
    for number, proposal in place.proposals.items():
        yield Act(number, "proposal", proposal.player, proposal)
    for number, choice in choices(place):
        yield Act(number, "choice", place.member.player, choice)


def decision_rows(lab: Lab, session: str) -> Iterator[Row]:
    """A row for each player and finished round."""
    for place in places(lab):
        meeting = place.meeting
        others_actions = "partner_action" if len(meeting.places) == 2 else "others_actions"
        constant = {"session": session, **_supergame_columns(lab, place)}
        steps = [step for step in lab.part_in(meeting).steps if step.moment not in ON_OWN_PAGE]
        met, of_meeting = None, {}
        for number, played in enumerate(place.rounds, 1):
            if played.meeting is not met:
                met, of_meeting = played.meeting, _meeting_columns(lab, place, number)
            own = played.choice
            others = [other.rounds[number - 1] for other in met.places if other is not place]
            row = constant | {
                **of_meeting,
                "round": number,
                "action": played.seen.action,
                others_actions: SEPARATOR.join(other.seen.action for other in others),
                "intended_action": own.action if meeting.design.noise else None,
                "payoff": _number(played.seen.points),
                "decided_by": own.by,
                "partner_decided_by": _decider(others),
                "response_ms": own.ms,
                "paid": is_paid(place, number),
                "after_end": number > meeting.length,
            }
            if meeting.design.discounted:
                row["payoff_weight"] = meeting.design.rules.weight(number)
            row |= {name: own.details[name] for name in ROUND_DETAILS if name in own.details}
            for step in steps:
                row |= step.columns(Turn(place.person, place, number))
                if step.name in own.answers:
                    row[f"{step.name}_points"] = played.step_points.get(step.name)
            yield row


def choice_rows(lab: Lab, session: str) -> Iterator[Row]:
    """A row for each stored choice, with the answers that came with it."""
    for place in places(lab):
        with_choice = lab.part_in(place.meeting).at["with_choice"]
        for number, choice in choices(place):
            row = identify(lab, place, session) | {
                "round": number,
                "choice": choice.action,
                "decided_by": choice.by,
                "round_finished": number <= len(place.rounds),
                "failure": choice.failure,
                "stored_at": _time(choice.timestamp),
            }
            if "game" in place.meeting.design.stage.columns:
                row |= _seat_columns(place, number)
            for step in with_choice:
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
        late[event.group, event.supergame, event.place].append(event)
    for place in places(lab):
        meeting = place.meeting
        found = [(act.round, act.purpose, act.player, act.event.notes) for act in acts(place)]
        for event in late[meeting.group.number, meeting.supergame, place.index]:
            found.append((event.round, "late", event.player, event.notes))
        for number, purpose, player, notes in sorted(found, key=lambda entry: entry[0]):
            if notes:
                who = identify(lab, place, session) | {
                    "player_type": lab.bots[player].player_type,
                    "partner": SEPARATOR.join(each.member.id for each in place.others_in(number)),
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
        "supergame": place.meeting.supergame,
    }


def player_type(lab: Lab, place: Place) -> str:
    return lab.bots[place.member.player].player_type if place.member.is_bot else HUMAN


def _supergame_columns(lab: Lab, place: Place) -> Row:
    meeting, design = place.meeting, place.meeting.design
    own = _details(place)
    return {
        "treatment": design.name,
        "matching_group": meeting.group.number,
        "subject": place.member.id,
        "supergame": meeting.supergame,
        "delta": None if design.termination == "fixed" else design.delta,
        **{name: _number(cell) for name, cell in design.stage.columns.items()},
        "player_type": player_type(lab, place),
        **{key: own.get(key) for key in DETAILS},
        **{column.name: own[column.name] for column in OF_MODELS if column.name in own},
        "complete": meeting.done,
        "termination": design.termination,
        **({"certain_rounds": design.certain_rounds} if design.certain_rounds > 1 else {}),
        "noise": _number(design.noise),
        "matching": design.matching,
        "partner_info": design.partner_info,
        "seed": lab.seed,
        "part": design.context.part,
        "part_number": meeting.run.part,
        "practice": design.practice,
        **{
            factor: level
            for factor, level in design.levels.items()
            if factor not in ("delta", "game")
        },
    }


def _meeting_columns(lab: Lab, place: Place, number: int) -> Row:
    """The columns that say whom a player met in the round of this number."""
    meeting, others = place.meeting_in(number), place.others_in(number)
    row: Row = {"partner_type": others_type(player_type(lab, other) for other in others)}
    if len(others) == 1:
        details = _details(others[0])
        row["partner"] = others[0].member.id
        row |= {f"partner_{name}": details.get(name) for name in ("policy", "opening")}
    if "game" in meeting.design.stage.columns:
        row |= _seat_columns(place, number)
    return row


def _seat_columns(place: Place, number: int) -> Row:
    meeting = place.meeting_in(number)
    return {"role": meeting.places.index(place) + 1, "group": meeting.index + 1}


def _decider(others: list[PlayedRound]) -> str:
    """Who made the others' choices. If not all made their own, it is the first who didn't."""
    return next((one.choice.by for one in others if one.choice.by != BY_PLAYER), BY_PLAYER)


def _details(place: Place) -> Mapping[str, str | None]:
    if subject := place.person:
        design = place.meeting.design
        first, best = subject.order(design, place.role)[0], design.cooperative_action
        return {"cooperate_label": best and design.label(best), "first_label": design.label(first)}
    return next((choice.details for _, choice in choices(place) if choice.details), {})


def _flat(values: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from _flat(value)
        else:
            yield name, " ".join(map(str, value)) if isinstance(value, list) else value


def _time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat("T", "milliseconds")


def _number(value: Any) -> Any:
    return int(value) if isinstance(value, float) and value.is_integer() else value
