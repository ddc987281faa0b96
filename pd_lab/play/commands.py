"""What a subject's page can ask for. All is checked before anything changes."""

from collections.abc import Mapping
from typing import Any

from pd_game.table import BY_PLAYER
from pd_lab.content.questions import field_name, read_answers
from pd_lab.log.events import Answered, Continued, Status, Values
from pd_lab.log.model import Place, Subject
from pd_lab.play import agenda
from pd_lab.play.answers import pass_over, store_answers
from pd_lab.play.flow import Flow
from pd_lab.play.paid_wait import time_waits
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
    time_waits(flow.lab, flow.presence, [subject], now)
    flow.presence.hear(subject.number, now)
    if isinstance(message, dict) and subject.stage != "absent" and not subject.is_through:
        kind = message.get("type")
        if kind == "back" and subject.away:
            flow.lab.record(Status(now, subject.number, away=False))
        elif kind == "leave":
            end_study(flow, subject, "left", BY_PLAYER, now)
        elif kind == "answer":
            _answer(flow, subject, message, now)
        elif kind == "report":
            _keep_report(flow.lab, subject, message, now)
        elif subject.playing and _is(message.get("supergame"), len(subject.places)):
            if kind == "choose":
                _choose(flow, subject.places[-1], message, now)
            elif kind == "continue":
                _continue(flow, subject, message, now)


def _is(value: Any, number: int) -> bool:
    return type(value) is int and value == number > 0


def end_study(flow: Flow, subject: Subject, reason: str, by: str, now: float) -> None:
    """Send a subject to their payment. One who has only optional questions left has finished."""
    lab = flow.lab
    if agenda.has_only_last_result_left(lab, subject):
        lab.record(Continued(now, subject.number))
        flow.advance_for(subject, now)
    if agenda.has_only_optional_left(lab, subject):
        for due in agenda.pages_due(lab, subject):
            pass_over(lab, due, by, now)
    elif not subject.is_through:
        lab.record(Status(now, subject.number, out=reason))


def _answer(flow: Flow, subject: Subject, message: Mapping[str, Any], now: float) -> None:
    due, typed = agenda.step_due(flow.lab, subject), message.get("answers")
    if due and message.get("form") == due.token and isinstance(typed, dict):
        errors = store_answers(flow.lab, due, typed, now)
        _keep_errors(flow, subject, due.token, message.get("id"), errors)


def _keep_errors(
    flow: Flow, subject: Subject, form: str, sent: Any, errors: dict[str, str]
) -> None:
    """Keep for the subject's screen why the message with the id `sent` was refused, if it was."""
    flow.refusals.pop(subject.number, None)
    if errors:
        flow.refusals[subject.number] = {"form": form, "id": str(sent)[:40], "errors": errors}


def _keep_report(lab: Lab, subject: Subject, message: Mapping[str, Any], now: float) -> None:
    """Store what a step keeps of the page's report, with the round that is on the screen."""
    for step in lab.part_of(subject).steps:
        if step.name == message.get("step") and (values := step.observe(subject, message)):
            meeting = subject.places[-1].meeting if subject.playing else None
            where = (subject.part, meeting.supergame, meeting.round) if meeting else (0, 0, 0)
            lab.record(Answered(now, subject.number, step.name, *where, values=values, done=False))


def _choose(flow: Flow, place: Place, message: Mapping[str, Any], now: float) -> None:
    lab, design, label = flow.lab, place.meeting.design, message.get("choice")
    if not _is(message.get("round"), place.meeting.round) or not agenda.has_to_choose(lab, place):
        return
    answers = _answers_with_click(flow, place, "with_choice", message)
    if answers is not None and (action := design.action_of(label, place.role)) is not None:
        ms = max(0, round(1000 * (now - agenda.choosing_since(place))))
        store_choice(lab, place, action, BY_PLAYER, now, ms=ms, answers=answers)


def _continue(flow: Flow, subject: Subject, message: Mapping[str, Any], now: float) -> None:
    lab, place = flow.lab, subject.places[-1]
    at_result = place.meeting.done and subject.continued < place.meeting.supergame
    if at_result and agenda.step_due(lab, subject) is None:
        answers = _answers_with_click(flow, place, "with_result", message)
        if answers is not None:
            lab.record(Continued(now, subject.number, answers))
            for step in lab.part_in(place.meeting).steps:
                if not step.built_in and step.moment not in ON_OWN_PAGE:
                    # A fault in its columns should show in the monitor, not first in an export.
                    step.columns(Turn(subject, place, place.meeting.round))


def _answers_with_click(
    flow: Flow, place: Place, moment: str, message: Mapping[str, Any]
) -> dict[str, Values] | None:
    """The answers that go with a click, by step, unless one is missing or wrong.

    Each stands in the message under its field's name, or under the question's name alone.
    """
    answers: dict[str, Values] = {}
    errors: dict[str, str] = {}
    for step, turn in agenda.due_with_click(flow.lab, place, moment):
        questions = list(step.questions(turn))
        fields = {each.name: field_name(step.name, each.name) for each in questions}
        typed = {name: message.get(field, message.get(name)) for name, field in fields.items()}
        answers[step.name], wrong = read_answers(questions, typed, step.say)
        errors |= {fields[name]: error for name, error in wrong.items()}
    if place.person:
        form = agenda.click_token(place, moment)
        _keep_errors(flow, place.person, form, message.get("click-id"), errors)
    return None if errors else answers
