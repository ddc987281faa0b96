"""Storing what steps pay beside the points, so that no later change of their code can alter it."""

from pd_lab.log.events import Paid
from pd_lab.log.model import Subject
from pd_lab.play.state import Lab


def store_money(lab: Lab, now: float) -> None:
    """Store the amounts that the latest events may have changed.

    An amount can follow from the answers of others in the matching group, so theirs count too.
    """
    changed, lab.changed = lab.changed, set()
    if not any(part.paying for part in lab.parts):
        return
    groups = {subject.group for subject in changed if subject.group}
    changed.update(subject for group in groups for subject in group.subjects)
    for subject in sorted(filter(_is_past_play, changed), key=lambda subject: subject.number):
        for step in lab.arms[subject.treatment][0].paying:
            if (amount := step.money(subject)) != subject.money.get(step.name):
                lab.record(Paid(now, subject.number, step.name, str(amount)))
    lab.changed.clear()


def _is_past_play(subject: Subject) -> bool:
    """Whether a subject has finished a part, or will have no more play."""
    left_behind = subject.group is not None and subject.group.is_final and not subject.playing
    return bool(subject.money) or subject.is_through or subject.stage == "after" or left_behind
