"""The people, matching groups, pairs and rounds of a lab session. state.py changes them."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from pd_game.dilemma.game import Action
from pd_game.rules.lengths import rounds_played
from pd_game.table import BY_DEADLINE, BY_STAND_IN
from pd_lab.design.design import Design
from pd_lab.design.pairing import Member
from pd_lab.design.seating import Seating
from pd_lab.log.events import Answered, Chosen, Proposed, Said, Stage

AnswerKey = tuple[str, int, int, int]
"""A step's name, and the part, supergame and round in which it was asked."""

CHOICE = ""
"""Stands for the choice among a subject's `timings`, which otherwise go by the steps' names."""


class Timing(NamedTuple):
    """The `seconds` that a subject took over a choice or a step, until it `ended`."""

    seconds: float
    round_began: float
    ended: float


class PlayedRound(NamedTuple):
    """A finished round, with a value for either side in each field.

    `actions` are as carried out, and `signals` what each side saw of the other's action.
    `unwatched` says where a bot played while its passive subject was away, out or not there yet.
    """

    choices: tuple[Chosen, Chosen]
    actions: list[Action]
    signals: list[Action]
    points: list[float]
    step_points: list[dict[str, float]]
    unwatched: list[bool]


@dataclass(eq=False)
class Pair:
    """One supergame of two members. `sitters` are the subjects in their places, if any.

    `since` is when the open round began, or play ended. `cleared` has the time at which each step
    before the open round was last finished, and `bot_wrote` that of a bot's last message.
    `proposals` go by round and side, and `messages` by round. A hidden bot takes as long as the
    person in the place `pacer`, and got through the open round's steps at `bot_ready`.
    """

    group: "Group"
    run: "Run"
    supergame: int
    index: int
    members: tuple[Member, Member]
    sitters: "tuple[Subject | None, Subject | None]"
    length: int
    since: float
    rounds: list[PlayedRound] = field(default_factory=list)
    pending: list[Chosen | None] = field(default_factory=lambda: [None, None])
    cleared: dict[str, float] = field(default_factory=dict)
    bot_wrote: float = 0.0
    bot_ready: float = 0.0
    pacer: "Place | None" = None
    proposals: dict[tuple[int, int], Proposed] = field(default_factory=dict)
    messages: dict[int, list[Said]] = field(default_factory=dict)

    @property
    def design(self) -> Design:
        return self.run.design

    @property
    def done(self) -> bool:
        return len(self.rounds) >= rounds_played(self.length, self.design.rules.block_length)

    @property
    def round(self) -> int:
        """The number of the open round, or of the last one once the supergame is over."""
        return len(self.rounds) + (not self.done)

    @property
    def match(self) -> int:
        """The supergame's number within its part, which is the one that subjects see."""
        return self.supergame - self.run.earlier

    @property
    def subjects(self) -> "list[Subject]":
        return [subject for subject in self.sitters if subject]

    @property
    def opened(self) -> float:
        """Since when choices could be made in the open round, if no step is due any more."""
        return max([self.since, self.bot_wrote, self.bot_ready, *self.cleared.values()])


class Place(NamedTuple):
    """One side of a pair."""

    pair: Pair
    side: int

    @property
    def member(self) -> Member:
        return self.pair.members[self.side]

    @property
    def sitter(self) -> "Subject | None":
        """The subject who is paid for this place: its player, or the payee of its bot."""
        return self.pair.sitters[self.side]

    @property
    def person(self) -> "Subject | None":
        """The subject who plays in this place, unless a bot does."""
        return None if self.member.is_bot else self.sitter

    @property
    def opposite(self) -> "Place":
        return Place(self.pair, 1 - self.side)

    @property
    def pending(self) -> Chosen | None:
        return self.pair.pending[self.side]

    def was_away(self, played: PlayedRound) -> bool:
        """Whether the subject of this place missed a round, which then earns them nothing."""
        if self.member.is_bot:
            return played.unwatched[self.side]
        return played.choices[self.side].by == BY_STAND_IN

    def outcomes(self, rounds: int | None = None) -> list[str]:
        """The first `rounds` rounds, or all so far, as seen from here: ``["CC", "CD"]``."""
        played = self.pair.rounds[:rounds]
        return [each.actions[self.side] + each.signals[self.side] for each in played]


class BotFailure(NamedTuple):
    """A time that a bot gave no choice, proposal or message, which was its `purpose`."""

    place: Place
    round: int
    purpose: str
    player: str
    reason: str


@dataclass(eq=False)
class Subject:
    """A participant. `stage` is how far they got in their `part`, and `out` why they stopped.

    `since` is when they last moved on, `continued` the last supergame whose end they saw, and
    `missed` the number of deadlines missed in a row. Until their matching group first starts,
    `queued` is since when they have been ready for it, and `called` when they got a call that they
    haven't answered. `waited` has the seconds of such waits that are over. Where partners are
    hidden, `timings` has how long they took, by task and then by supergame and round.
    `money` is what each step pays them beside their points.
    """

    number: int
    treatment: int
    drew_defect_first: bool = False
    group: "Group | None" = None
    stage: Stage = "absent"
    part: int = 1
    out: str = ""
    away: bool = False
    since: float = 0.0
    continued: int = 0
    missed: int = 0
    queued: float | None = None
    called: float | None = None
    waited: float = 0.0
    places: list[Place] = field(default_factory=list)
    answers: dict[AnswerKey, list[Answered]] = field(default_factory=dict)
    timings: dict[str, dict[tuple[int, int], Timing]] = field(default_factory=dict)
    money: dict[str, Decimal] = field(default_factory=dict)

    def order(self, design: Design) -> tuple[Action, Action]:
        """The order of the actions on their screen."""
        by_chance = design.label_order == "random" and self.drew_defect_first
        return ("D", "C") if by_chance or design.label_order == "defect_first" else ("C", "D")

    @property
    def ready(self) -> bool:
        """Whether they are at the decision page, be it in play or waiting for their part."""
        return self.stage == "play" and not self.out and not self.away

    @property
    def playing(self) -> bool:
        """Whether they are at the decision page in the part that their matching group plays."""
        return self.ready and self.group is not None and self.part == len(self.group.runs)

    @property
    def took_part(self) -> bool:
        """Whether they chose in any round, or were there while a program chose for them."""
        return any(
            not place.was_away(played) and played.choices[place.side].by != BY_DEADLINE
            for place in self.places
            for played in place.pair.rounds
        )

    @property
    def is_through(self) -> bool:
        """Whether nothing is left for them but their payment."""
        return bool(self.out) or self.stage == "done"


@dataclass(eq=False)
class Run:
    """A matching group's play of one part. It had `earlier` supergames in the parts before.

    `own_choices` counts by action the choices that subjects made themselves.
    """

    part: int
    design: Design
    started: float
    earlier: int
    extra_seconds: float = 0.0
    supergames: int = 0
    is_last: bool = False
    paid_supergame: int | None = None
    own_choices: Counter[Action] = field(default_factory=Counter)

    @property
    def limit(self) -> float | None:
        """The time after which no supergame begins."""
        if not self.design.time_limit_minutes:
            return None
        return self.started + 60 * self.design.time_limit_minutes + self.extra_seconds


@dataclass(eq=False)
class Group:
    """A matching group, with the design of each of its parts.

    `pairs` are those of the running supergame. `is_final` says that no other supergame follows.
    """

    number: int
    designs: list[Design]
    seating: Seating
    subjects: list[Subject] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    supergame: int = 0
    pairs: list[Pair] = field(default_factory=list)
    is_final: bool = False

    @property
    def design(self) -> Design:
        """The design of the running part, or of the first one before the start."""
        return self.runs[-1].design if self.runs else self.designs[0]

    @property
    def playing(self) -> list[Subject]:
        return [subject for subject in self.subjects if subject.playing]

    @property
    def finished(self) -> list[Subject]:
        """Those in play who have left the result of the running supergame."""
        return [subject for subject in self.playing if subject.continued == self.supergame]

    @property
    def in_lobby(self) -> list[Subject]:
        """The subjects who wait for the next part to begin."""
        return [each for each in self.subjects if each.ready and each.part > len(self.runs)]

    @property
    def is_between_parts(self) -> bool:
        """Whether a part is still to begin, and nobody is playing the one before."""
        if not self.runs:
            return True
        return self.runs[-1].is_last and not self.is_final and not self.playing

    def lengths(self, part: int) -> list[int]:
        """The lengths of a part's supergames."""
        start = sum(design.supergames for design in self.designs[: part - 1])
        return self.seating.lengths[start : start + self.designs[part - 1].supergames]
