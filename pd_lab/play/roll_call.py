"""Before a group forms on arrival, its members are called to answer the step `in_lobby`.

Someone who doesn't answer in the step's time is passed over until they do. Without such a step,
everyone who is connected counts as present.
"""

from pd_lab.log.events import Called
from pd_lab.log.model import Subject
from pd_lab.play.state import Lab
from pd_lab.step import Step, Turn

# An answer holds for this many times the step's time, so that others can be called meanwhile.
_HOLDS_FOR = 3


def candidates(lab: Lab, queue: list[Subject], resumed: float, now: float) -> list[Subject]:
    """The queue without those who have missed a call, and with those who have answered first."""
    present = [subject for subject in queue if not has_missed(lab, subject, resumed, now)]
    return sorted(present, key=lambda subject: not _has_answered(lab, subject, now))


def call(lab: Lab, members: list[Subject], now: float) -> bool:
    """Call the members who haven't answered lately, and say whether all have."""
    silent = [each for each in members if not each.out and not _has_answered(lab, each, now)]
    for subject in silent:
        if subject.called is None:
            lab.record(Called(now, subject.number))
    return not silent


def has_missed(lab: Lab, subject: Subject, resumed: float, now: float) -> bool:
    """Whether a subject's call is unanswered and overdue. No time counts from before `resumed`."""
    step = _step(lab, subject)
    if step is None or subject.called is None:
        return False
    return now - max(subject.called, resumed) >= step.seconds()


def _has_answered(lab: Lab, subject: Subject, now: float) -> bool:
    step = _step(lab, subject)
    if step is None:
        return True
    answers = step.entries(Turn(subject))
    return bool(answers) and now - answers[-1].at < _HOLDS_FOR * step.seconds()


def _step(lab: Lab, subject: Subject) -> Step | None:
    return next(iter(lab.part_of(subject).at["in_lobby"]), None)
