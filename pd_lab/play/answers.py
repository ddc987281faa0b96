"""Storing a subject's answers to a step, or the lack of them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pd_lab.content.questions import read_answers
from pd_lab.log.events import Answered, Said, Status
from pd_lab.play.agenda import Due
from pd_lab.play.state import Lab


def store_answers(lab: Lab, due: Due, typed: Mapping[str, Any], now: float) -> dict[str, str]:
    """Store what a subject typed into a step's form, or else give what is wrong, by question."""
    step, turn = due.step, replace(due.turn, now=now)
    assert turn.subject is not None
    values, errors = read_answers(step.questions(turn), typed, step.say)
    if errors:
        return errors
    outcome = step.accept(turn, values)
    if outcome.errors:
        return outcome.errors
    if outcome.said:
        lab.record(Said(now, turn.at.meeting.group.number, turn.at.index, outcome.said))
    number, points = turn.subject.number, float(outcome.points)
    key = step.key(turn)
    lab.record(Answered(now, number, *key, values=outcome.values, done=outcome.done, points=points))
    if outcome.out:
        lab.record(Status(now, number, out=outcome.out))
    return {}


def pass_over(lab: Lab, due: Due, by: str, now: float) -> None:
    """Finish a step without answers, `by` its deadline, a stand-in or the experimenter."""
    assert due.turn.subject is not None
    lab.record(Answered(now, due.turn.subject.number, *due.step.key(due.turn), by=by))
