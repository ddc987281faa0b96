"""Who is connected. None of this is stored: after an outage every deadline starts again."""

SILENCE_SECONDS = 3.0
OUTAGE_SECONDS = 8.0


class Presence:
    """When each subject of a lab session was last heard, and since when they are connected.

    The server calls `hear` for each message, and several times a second for each socket.
    """

    def __init__(self, now: float) -> None:
        self.resumed = self.last_message = now
        self._heard: dict[int, float] = {}
        self._connected: dict[int, float] = {}

    @property
    def outage_begins(self) -> float:
        """When no page at all will have been heard for so long that the network must be down.

        Every page sends a message each 5 s. A socket may seem open long after it has died.
        """
        return self.last_message + OUTAGE_SECONDS

    def in_outage(self, now: float) -> bool:
        return now >= self.outage_begins

    def discount_outage(self, now: float) -> bool:
        """Start all deadlines again if an outage has just ended, and say whether one has.

        Call this before acting on any request, so that nothing falls due for an outage's time.
        """
        if outage := self.in_outage(now):
            self.resumed = now
        return outage

    def hear(self, subject: int, now: float) -> None:
        if self.connected_since(subject, now) is None:
            self._connected[subject] = now
        self._heard[subject] = now

    def connected_since(self, subject: int, now: float) -> float | None:
        if subject in self._heard and now - self._heard[subject] <= SILENCE_SECONDS:
            return self._connected[subject]
        return None

    def last_heard(self, subject: int) -> float:
        return max(self._heard.get(subject, 0.0), self.resumed)

    def silent_since(self, subject: int) -> float:
        """When a subject was really last heard, or else when the server resumed."""
        return self._heard.get(subject, self.resumed)
