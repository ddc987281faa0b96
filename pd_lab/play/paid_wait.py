"""The paid wait for a group's first start runs only while the subject is connected."""

from collections.abc import Iterable

from pd_lab.log.events import WaitPaused, WaitResumed
from pd_lab.log.model import Subject
from pd_lab.play.presence import Presence
from pd_lab.play.state import Lab

_GRACE_SECONDS = 10  # A reload or a short interruption costs nothing.


def time_waits(lab: Lab, presence: Presence, subjects: Iterable[Subject], now: float) -> None:
    """Pause the wait of those who have gone, from when they went, and resume that of the others."""
    if not any(part.paying for part in lab.parts):
        return
    for subject in subjects:
        if not subject.ready or (subject.group and subject.group.runs):
            continue
        heard = presence.silent_since(subject.number)
        if subject.queued is None:
            if presence.connected_since(subject.number, now) is not None:
                lab.record(WaitResumed(now, subject.number))
        elif now - max(heard, subject.queued) > _GRACE_SECONDS:
            lab.record(WaitPaused(now, subject.number, heard))
