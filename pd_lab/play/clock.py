"""A lab session's clock, which runs only while the server could take a choice.

Time limits, deadlines and pauses all go by it. It stands still while the server is down or
stalled, and while no page is heard. Setting the computer's clock doesn't move it.
"""

import time
from collections.abc import Callable

from pd_lab.play.presence import Presence
from pd_lab.play.state import Lab

STALL_SECONDS = 1.0


class Clock:
    """The clock of a lab session that has just been read. It goes on from the latest event.

    `steady` and `calendar` are the computer's two clocks: one that can't be set, and the date.
    """

    def __init__(
        self,
        lab: Lab,
        presence: Presence,
        steady: Callable[[], float] = time.perf_counter,
        calendar: Callable[[], float] = time.time,
    ) -> None:
        self._lab, self._presence = lab, presence
        self._steady, self._calendar = steady, calendar
        self._now, self._last_read = lab.latest, steady()
        self.is_ticking = False
        """Whether the server reads it several times a second, so that a longer gap is a stall."""

    def read(self) -> float:
        """The present time. Events that are recorded from now on also get today's date."""
        lab, presence = self._lab, self._presence
        before, self._last_read = self._last_read, self._steady()
        passed = self._last_read - before
        if self.is_ticking and passed > STALL_SECONDS:
            lab.touched.update(lab.subjects.values())  # Their pages have counted down meanwhile.
        else:
            self._now = min(self._now + passed, presence.outage_begins)
        lab.uncounted = self._calendar() - self._now
        return self._now
