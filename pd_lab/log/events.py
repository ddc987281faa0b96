"""The events of a lab session, which are all that is stored of it.

Each is a fact, with its draws already made, so a log replays to the same lab session in every
release. A new field needs a default, since old logs lack it. docs/reference/formats.md lists them.
"""

from dataclasses import MISSING, dataclass, field, fields
from functools import cache
from typing import Any, ClassVar, Literal

from pd_game.table import BY_PLAYER

LOG_VERSION = 3

Stage = Literal["absent", "before", "play", "after", "done"]
"""How far a subject is: not arrived, in the steps before or after a part's play, or through."""

Values = dict[str, Any]
"""A subject's answers to a step's questions, by the questions' names."""

Stored = dict[str, Any]
"""An event as JSON."""


@dataclass(frozen=True)
class Event:
    """Something that happened, `at` a time in seconds on the lab session's clock.

    That clock was then `uncounted` seconds behind the computer's. The stored `at` is their sum.
    """

    kind: ClassVar[str]
    at: float
    uncounted: float = field(default=0.0, kw_only=True)

    @property
    def timestamp(self) -> float:
        """When it happened by the computer's clock, in seconds since 1970."""
        return round(self.at + self.uncounted, 3)

    def stored(self) -> Stored:
        """The event as JSON, without the fields that have their default."""
        facts: Stored = {"kind": self.kind}
        for name, default in _defaults(self.kind):
            if (value := getattr(self, name)) != default:
                facts[name] = value
        return facts | {"at": self.timestamp}


@cache
def _defaults(kind: str) -> list[tuple[str, Any]]:
    return [
        (each.name, each.default if each.default_factory is MISSING else each.default_factory())
        for each in fields(_TYPES[kind])
    ]


@dataclass(frozen=True)
class Created(Event):
    """The first event, with all that was fixed when the lab session was created.

    `arms` lists for each treatment the indices of its parts in `designs` and `texts`. `bots` has
    the facts of each player name, and `own_steps` the name and moment of each step in a lab's file.
    `step_files` has the hash of each such file. A design's `context` has its stage game, its
    treatment's name and the key of its draws. With steps of a lab's own, whose files can change,
    `instructions` has the pages outside play as HTML.
    """

    kind = "created"
    version: int
    seed: int
    designs: list[dict[str, Any]]
    arms: list[list[int]]
    groups: list[dict[str, Any]]
    texts: list[dict[str, str]]
    bots: dict[str, dict[str, Any]]
    warnings: list[str]
    own_steps: dict[str, dict[str, str]] = field(default_factory=dict)
    step_files: dict[str, str] = field(default_factory=dict)
    instructions: str = ""


@dataclass(frozen=True)
class Upgraded(Event):
    """The events before this one have version 1, and those after it a later one."""

    kind = "upgraded"


@dataclass(frozen=True)
class Status(Event):
    """A subject moves on, is away or back, or is `out` for a reason ("" lets them back in)."""

    kind = "status"
    subject: int
    stage: Stage | None = None
    part: int | None = None
    away: bool | None = None
    out: str | None = None


@dataclass(frozen=True)
class Answered(Event):
    """A subject's answer to a step. Unless it is `done`, the step asks again.

    `part`, `supergame` and `round` count from 1, and are 0 where the step's moment has none.
    """

    kind = "answered"
    subject: int
    step: str
    part: int = 0
    supergame: int = 0
    round: int = 0
    values: Values = field(default_factory=dict)
    by: str = BY_PLAYER
    done: bool = True
    points: float = 0.0


@dataclass(frozen=True)
class Paid(Event):
    """All that a step pays a subject beside their points, as a decimal number."""

    kind = "money"
    subject: int
    step: str
    amount: str


@dataclass(frozen=True)
class WaitPaused(Event):
    """A subject who waits for their group's first start has had no connection `since` then."""

    kind = "wait_paused"
    subject: int
    since: float


@dataclass(frozen=True)
class WaitResumed(Event):
    """That subject is connected again."""

    kind = "wait_resumed"
    subject: int


@dataclass(frozen=True)
class Called(Event):
    """A subject who waits for a group is asked the step `in_lobby`."""

    kind = "called"
    subject: int


@dataclass(frozen=True)
class Started(Event):
    """A matching group begins its next part."""

    kind = "start"
    group: int
    subjects: list[int]


@dataclass(frozen=True)
class Matched(Event):
    """A matching group begins its next supergame.

    Each of the `meetings` has the fields of a `Member` for each role. The supergame's places are
    numbered from 0, in the order in which the members stand here.
    """

    kind = "supergame"
    group: int
    length: int
    meetings: list[Any]


@dataclass(frozen=True)
class Rematched(Event):
    """A matching group is matched anew for the next round. Each meeting has a place a role."""

    kind = "rematch"
    group: int
    meetings: list[list[int]]


@dataclass(frozen=True)
class PlaceEvent(Event):
    """Something done in one of the places of a matching group's running supergame."""

    group: int
    place: int


@dataclass(frozen=True)
class Chosen(PlaceEvent):
    """A choice, `by` a player or in their place.

    `answers` are to the steps that are asked with it. `notes`, `details` and `failure` are a bot's.
    """

    kind = "choice"
    action: str
    by: str
    ms: int | None = None
    answers: dict[str, Values] = field(default_factory=dict)
    notes: str = ""
    details: dict[str, str] = field(default_factory=dict)
    failure: str = ""


@dataclass(frozen=True)
class Proposed(PlaceEvent):
    """What a subject's controller would choose in the open round, unless it failed to say."""

    kind = "proposal"
    player: str
    action: str | None = None
    notes: str = ""
    failure: str = ""


@dataclass(frozen=True)
class Said(PlaceEvent):
    """A message to the partner. A bot had `heard` so many of the partner's when it wrote."""

    kind = "message"
    text: str
    heard: int = 0
    notes: str = ""
    failure: str = ""


@dataclass(frozen=True)
class BotReady(PlaceEvent):
    """A hidden bot has taken a person's time over the steps that both partners do together."""

    kind = "ready"


@dataclass(frozen=True)
class CameLate(PlaceEvent):
    """A bot's answer that came after its deadline. It is kept for the transcript alone."""

    kind = "late"
    supergame: int
    round: int
    player: str
    notes: str


@dataclass(frozen=True)
class Resolved(Event):
    """The outcome of a meeting's round, with a value for each role in each list.

    `seen_as` is what the others saw of each action, and is empty if they see the actions
    themselves. `step_points` go by step, and are empty if no step has any.
    """

    kind = "round"
    group: int
    meeting: int
    actions: list[str]
    points: list[float]
    seen_as: list[str] = field(default_factory=list)
    step_points: list[dict[str, float]] = field(default_factory=list)


@dataclass(frozen=True)
class Continued(Event):
    """A subject has seen a supergame's end. `answers` are to the steps that are asked with it."""

    kind = "continue"
    subject: int
    answers: dict[str, Values] = field(default_factory=dict)


@dataclass(frozen=True)
class MadeLast(Event):
    """The running supergame is the last of its part. If it is `final`, no other part follows."""

    kind = "last"
    group: int
    paid_supergame: int | None = None
    final: bool = True


@dataclass(frozen=True)
class TimeAdded(Event):
    """The experimenter has extended the time limit of a matching group's part."""

    kind = "time"
    group: int
    seconds: float


_TYPES: dict[str, type[Event]] = {
    each.kind: each
    for each in Event.__subclasses__() + PlaceEvent.__subclasses__()
    if each is not PlaceEvent
}


def read_event(stored: Stored) -> Event:
    """The event that was stored in the present version."""
    facts = dict(stored)
    if "uncounted" in facts:
        facts["at"] = round(facts["at"] - facts["uncounted"], 3)
    return _TYPES[facts.pop("kind")](**facts)
