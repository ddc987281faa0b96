"""A lab session as the sum of its events.

The events are all that is stored. Each is a fact, with its draws already made, so replaying a
log gives the same lab session in every release. docs/reference/formats.md lists them. The rules
that decide what happens next are in flow.py.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, NamedTuple

from pd_game.errors import PdlabError
from pd_game.game import Action
from pd_game.lab.design import Design
from pd_game.lab.pairing import Member
from pd_game.lab.setup import Seating, Setup
from pd_game.lab.wording import Wording
from pd_game.lengths import rounds_played
from pd_game.table import BY_DEADLINE, BY_PLAYER

LOG_VERSION = 1

Event = dict[str, Any]
Stage = Literal["absent", "consent", "instructions", "quiz", "play", "questionnaire", "payment"]
Out = Literal["declined", "failed_quiz", "no_group", "removed"]


@dataclass(frozen=True)
class Choice:
    """`notes`, `details` and `failure` come from a bot."""

    action: Action
    by: str
    at: float
    ms: int | None = None
    belief: float | None = None
    notes: str = ""
    details: dict[str, str] = field(default_factory=dict)
    failure: str = ""


class Round(NamedTuple):
    """Each field has a value for either side. `actions` are as carried out."""

    choices: tuple[Choice, Choice]
    actions: tuple[Action, Action]
    points: tuple[float, float]
    belief_points: tuple[float, float]


@dataclass(eq=False)
class Pair:
    """One supergame of two members. `since` is when the open round began, or play ended."""

    group: "Group"
    supergame: int
    index: int
    members: tuple[Member, Member]
    length: int
    since: float
    rounds: list[Round] = field(default_factory=list)
    pending: list[Choice | None] = field(default_factory=lambda: [None, None])

    @property
    def done(self) -> bool:
        return len(self.rounds) >= rounds_played(self.length, self.group.design.rules.block_length)


class Place(NamedTuple):
    """One side of a pair."""

    pair: Pair
    side: int

    @property
    def member(self) -> Member:
        return self.pair.members[self.side]

    @property
    def opposite(self) -> "Place":
        return Place(self.pair, 1 - self.side)

    @property
    def pending(self) -> Choice | None:
        return self.pair.pending[self.side]


@dataclass(eq=False)
class Subject:
    """`stage` is how far they got, and `out` why they go no further.

    `since` is when they last moved on, and `continued` the last supergame whose end they saw.
    """

    number: int
    treatment: int
    group: "Group | None" = None
    stage: Stage = "absent"
    out: Out | None = None
    away: bool = False
    since: float = 0.0
    continued: int = 0
    missed: int = 0
    places: list[Place] = field(default_factory=list)
    guesses: dict[int, bool] = field(default_factory=dict)

    @property
    def page(self) -> Stage:
        if self.out:
            return "payment"
        return "consent" if self.stage == "absent" else self.stage

    @property
    def playing(self) -> bool:
        return self.page == "play" and not self.away


@dataclass(eq=False)
class Group:
    """A matching group. `pairs` are those of the running supergame."""

    number: int
    design: Design
    seating: Seating
    subjects: list[Subject] = field(default_factory=list)
    started: float | None = None
    extra_seconds: float = 0.0
    supergame: int = 0
    pairs: list[Pair] = field(default_factory=list)
    is_last: bool = False
    paid_supergame: int | None = None

    @property
    def can_start(self) -> bool:
        return self.started is None and any(subject.playing for subject in self.subjects)

    @property
    def can_end(self) -> bool:
        """Whether it has started, and its last supergame is still to be decided."""
        return self.started is not None and not self.is_last

    @property
    def limit(self) -> float | None:
        """The time after which no supergame begins."""
        if self.started is None or not self.design.time_limit_minutes:
            return None
        return self.started + 60 * self.design.time_limit_minutes + self.extra_seconds


def first_event(
    setup: Setup, bots: dict[str, dict[str, str]], warnings: list[str], now: float
) -> Event:
    """`bots` gives each player name in the designs its `player_type` and the hash of its `file`."""
    return {
        "kind": "created",
        "at": now,
        "version": LOG_VERSION,
        "seed": setup.seed,
        "designs": [design.model_dump() for design in setup.designs],
        "groups": [asdict(group) for group in setup.groups],
        "texts": setup.texts,
        "bots": bots,
        "warnings": warnings,
    }


class Lab:
    """The state of one lab session.

    `unsaved` are the events not yet stored, and `touched` the subjects whose page they change.
    `bot_steps` has, for each bot, the calls that would rebuild it.
    """

    def __init__(self, events: Iterable[Event]) -> None:
        first, *later = events
        if first["version"] > LOG_VERSION:
            raise PdlabError("This lab session was stored by a newer pdlab. Upgrade to open it.")
        self.seed: int = first["seed"]
        self.bots: dict[str, dict[str, str]] = first["bots"]
        self.warnings: list[str] = first["warnings"]
        self.designs = [Design.model_construct(**keys) for keys in first["designs"]]
        self.wordings = [Wording(*both) for both in zip(self.designs, first["texts"], strict=True)]
        self.on_arrival = self.designs[0].grouping == "arrival"
        self.groups: list[Group] = []
        self.subjects: dict[int, Subject] = {}
        for number, keys in enumerate(first["groups"], 1):
            seating = Seating(**keys)
            group = Group(number, self.designs[seating.treatment], seating)
            self.groups.append(group)
            self.subjects |= {n: Subject(n, seating.treatment) for n in seating.subjects}
            if not self.on_arrival:
                self._seat(group, seating.subjects)
        self.pairs: list[Pair] = []
        self.bot_steps: dict[str, list[tuple[Any, ...]]] = defaultdict(list)
        self.unsaved: list[Event] = []
        self.touched: set[Subject] = set()
        self.size = 1
        for event in later:
            self._apply(**event)
        self.touched.clear()

    def record(self, kind: str, now: float, **facts: Any) -> None:
        event = {"kind": kind, "at": round(now, 3), **facts}
        self.unsaved.append(event)
        self._apply(**event)

    def person(self, member: Member) -> Subject | None:
        return None if member.is_bot else self.subjects[int(member.id)]

    def people(self, pair: Pair) -> list[Subject]:
        return [subject for subject in map(self.person, pair.members) if subject]

    def _apply(self, kind: str, **facts: Any) -> None:
        if "group" in facts:
            facts["group"] = self.groups[facts["group"] - 1]
        if "subject" in facts:
            facts["subject"] = self.subjects[facts["subject"]]
        getattr(self, f"_on_{kind}")(**facts)
        self.size += 1

    def _seat(self, group: Group, numbers: list[int]) -> None:
        group.subjects = [self.subjects[number] for number in numbers]
        for subject in group.subjects:
            subject.group = group

    def _on_status(self, at: float, subject: Subject, **changes: Any) -> None:
        vars(subject).update(changes, since=at, missed=0)
        self.touched.update(subject.group.subjects if subject.group else [subject])

    def _on_start(self, at: float, group: Group, subjects: list[int]) -> None:
        self._seat(group, subjects)
        group.started = at

    def _on_supergame(self, at: float, group: Group, length: int, pairs: list[Any]) -> None:
        group.supergame += 1
        group.pairs = [
            Pair(group, group.supergame, index, (Member(*first), Member(*second)), length, at)
            for index, (first, second) in enumerate(pairs)
        ]
        self.pairs += group.pairs
        for pair in group.pairs:
            for side, member in enumerate(pair.members):
                if subject := self.person(member):
                    subject.places.append(Place(pair, side))
                else:
                    self.bot_steps[member.id].append(("begin", group.design.rules))
        self.touched.update(group.subjects)

    def _on_choice(self, group: Group, pair: int, side: int, **facts: Any) -> None:
        place, choice = Place(group.pairs[pair], side), Choice(**facts)
        place.pair.pending[side] = choice
        if subject := self.person(place.member):
            subject.missed = subject.missed + 1 if choice.by == BY_DEADLINE else 0
            self.touched.add(subject)
        elif choice.by == BY_PLAYER:
            self.bot_steps[place.member.id].append(("recall", choice.action, choice.notes))

    def _on_round(self, at: float, group: Group, pair: int, **facts: Any) -> None:
        both = group.pairs[pair]
        played = Round(
            *map(tuple, (both.pending, facts["actions"], facts["points"], facts["belief_points"]))  # type: ignore[arg-type]
        )
        both.rounds.append(played)
        both.pending, both.since = [None, None], at
        self.touched.update(self.people(both))
        for side, member in enumerate(both.members):
            if member.is_bot:
                seen = played.choices[side].action, played.actions[side], played.actions[1 - side]
                self.bot_steps[member.id].append(("observe", *seen))

    def _on_continue(self, at: float, subject: Subject, guess: bool | None) -> None:
        subject.continued, subject.since = len(subject.places), at
        if guess is not None:
            subject.guesses[subject.continued] = guess
        self.touched.add(subject)

    def _on_last(self, at: float, group: Group, paid_supergame: int | None) -> None:
        group.is_last, group.paid_supergame = True, paid_supergame
        self.touched.update(group.subjects)

    def _on_time(self, at: float, group: Group, seconds: float) -> None:
        group.extra_seconds += seconds
