"""What a subject's page can ask for. All is checked before anything changes."""

from collections.abc import Mapping
from typing import Any

from pd_game.dilemma.game import Action
from pd_game.table import BY_PLAYER
from pd_lab.log.events import Answered, Continued, Status, Values
from pd_lab.log.model import Place, Subject
from pd_lab.play import agenda
from pd_lab.play.answers import store_answers
from pd_lab.play.flow import Flow
from pd_lab.play.rounds import store_choice
from pd_lab.play.state import Lab
from pd_lab.step import ON_OWN_PAGE, Turn


def arrive(flow: Flow, subject: Subject, now: float) -> None:
    """A subject opens their first page. That earns the fee, even if they have been removed."""
    if subject.stage == "absent":
        flow.lab.record(Status(now, subject.number, stage="before"))
        flow.advance_for(subject, now)


def receive(flow: Flow, subject: Subject, message: Any, now: float) -> None:
    """Take a browser's message, and do all that is then due."""
    take(flow, subject, message, now)
    flow.advance_for(subject, now)


def take(flow: Flow, subject: Subject, message: Any, now: float) -> None:
    """Store what a message says. One that is malformed, repeated or out of turn does nothing."""
    if flow.presence.discount_outage(now):
        flow.lab.touched.update(flow.lab.subjects.values())
    flow.presence.last_message = now
    flow.presence.hear(subject.number, now)
    if isinstance(message, dict) and subject.stage != "absent" and not subject.is_through:
        kind = message.get("type")
        if kind == "back" and subject.away:
            flow.lab.record(Status(now, subject.number, away=False))
        elif kind == "leave":
            flow.lab.record(Status(now, subject.number, out="left"))
        elif kind == "answer":
            _answer(flow, subject, message, now)
        elif kind == "report":
            _keep_report(flow.lab, subject, message, now)
        elif subject.playing and _is(message.get("supergame"), len(subject.places)):
            if kind == "choose":
                _choose(flow.lab, subject.places[-1], message, now)
            elif kind == "continue":
                _continue(flow.lab, subject, message, now)


def _is(value: Any, number: int) -> bool:
    return type(value) is int and value == number > 0


def _answer(flow: Flow, subject: Subject, message: Mapping[str, Any], now: float) -> None:
    due, typed = agenda.step_due(flow.lab, subject), message.get("answers")
    if due and message.get("form") == due.token and isinstance(typed, dict):
        flow.refusals.pop(subject.number, None)
        if errors := store_answers(flow.lab, due, typed, now):
            sent = str(message.get("id"))[:40]
            flow.refusals[subject.number] = {"form": due.token, "id": sent, "errors": errors}


def _keep_report(lab: Lab, subject: Subject, message: Mapping[str, Any], now: float) -> None:
    """Store what a step keeps of the page's report, with the round that is on the screen."""
    for step in lab.part_of(subject).steps:
        if step.name == message.get("step") and (values := step.observe(subject, message)):
            pair = subject.places[-1].pair if subject.playing else None
            where = (subject.part, pair.supergame, pair.round) if pair else (0, 0, 0)
            lab.record(Answered(now, subject.number, step.name, *where, values=values, done=False))


def _choose(lab: Lab, place: Place, message: Mapping[str, Any], now: float) -> None:
    design, label = place.pair.design, message.get("choice")
    if not _is(message.get("round"), place.pair.round) or not agenda.has_to_choose(lab, place):
        return
    answers = _riding_answers(agenda.riders(lab, place, "with_choice"), message)
    if answers is not None and label in (design.cooperate_label, design.defect_label):
        action: Action = "C" if label == design.cooperate_label else "D"
        ms = max(0, round(1000 * (now - agenda.choosing_since(place))))
        store_choice(lab, place, action, BY_PLAYER, now, ms=ms, answers=answers)


def _continue(lab: Lab, subject: Subject, message: Mapping[str, Any], now: float) -> None:
    place = subject.places[-1]
    at_result = place.pair.done and subject.continued < place.pair.supergame
    if at_result and agenda.step_due(lab, subject) is None:
        answers = _riding_answers(agenda.riders(lab, place, "with_result"), message)
        if answers is not None:
            lab.record(Continued(now, subject.number, answers))
            for step in lab.part_in(place.pair).steps:
                if not step.built_in and step.moment not in ON_OWN_PAGE:
                    # A fault in its columns should show in the monitor, not first in an export.
                    step.columns(Turn(subject, place, place.pair.round))


def _riding_answers(
    riders: list[agenda.Due], message: Mapping[str, Any]
) -> dict[str, Values] | None:
    """The answers that a message has under the questions' names, unless one is missing or wrong."""
    answers: dict[str, Values] = {}
    for step, turn in riders:
        answers[step.name] = {}
        for question in step.questions(turn):
            value = answers[step.name][question.name] = message.get(question.name)
            if not question.accepts(value):
                return None
    return answers
