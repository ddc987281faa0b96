"""The people, matching groups, histories and rounds of a lab session. state.py changes them."""

from collections import Counter
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NamedTuple

from pd_game.rules.lengths import rounds_played
from pd_game.rules.rounds import Observation
from pd_game.rules.stage import Profile
from pd_game.table import BY_DEADLINE, SEPARATOR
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
    """A finished round in one player's history.

    `seen` is what the player learned of it, and `seen_as` what the others saw of their action.
    `was_away` says that the subject missed it, and so earns nothing: the stand-in moved for them,
    or they weren't there to watch their bot.
    """

    meeting: "Meeting"
    choice: Chosen
    seen: Observation
    seen_as: str
    step_points: dict[str, float]
    was_away: bool


@dataclass(eq=False)
class Meeting:
    """The players of a round, with a place for each role.

    They stay together for the whole supergame, unless they are rematched in each round. `length`
    is the supergame's, and `played` counts its finished rounds. `since` is when the open round
    began, or play ended. `cleared` has the time at which each step before the open round was last
    finished, and `bot_wrote` that of a bot's last message. A hidden bot got through the open
    round's steps at `bot_ready`.
    """

    group: "Group"
    run: "Run"
    supergame: int
    length: int
    index: int
    since: float
    played: int = 0
    places: "list[Place]" = field(default_factory=list)
    awaits_rematch: bool = False
    cleared: dict[str, float] = field(default_factory=dict)
    bot_wrote: float = 0.0
    bot_ready: float | None = None

    @property
    def design(self) -> Design:
        return self.run.design

    @property
    def done(self) -> bool:
        """Whether the supergame is over."""
        return self.played >= rounds_played(self.length, self.design.rules.block_length)

    @property
    def round(self) -> int:
        """The number of the open round, or of the last one once the supergame is over."""
        return self.played + (not self.done)

    @property
    def match(self) -> int:
        """The supergame's number within its part, which is the one that subjects see."""
        return self.supergame - self.run.earlier

    @property
    def subjects(self) -> "list[Subject]":
        return [place.subject for place in self.places if place.subject]

    @property
    def tied(self) -> "list[Place]":
        """The places whose play can't go on without this round."""
        return self.group.places if self.design.matching == "each_round" else self.places

    @property
    def is_attended(self) -> bool:
        """Whether anybody is there who needs this round to be played."""
        return any(place.subject and place.subject.playing for place in self.tied)

    @property
    def opened(self) -> float:
        """Since when choices could be made in the open round, if no step is due any more."""
        return max([self.since, self.bot_wrote, self.bot_ready or 0.0, *self.cleared.values()])


@dataclass(eq=False)
class Place:
    """One player's history of a supergame, and the `meeting` in which they now have a `role`.

    `subject` is paid for it: its player, or the payee of its bot. `index` counts the places of the
    matching group's supergame. `pending` is the choice in the open round. `proposals` go by round,
    and so do the `messages` that the player wrote or received. A hidden bot takes as long as the
    person in the place `pacer`. `shown` keeps the finished rounds as the view gives them.
    """

    member: Member
    subject: "Subject | None"
    index: int
    meeting: Meeting
    role: int
    rounds: list[PlayedRound] = field(default_factory=list)
    pending: Chosen | None = None
    proposals: dict[int, Proposed] = field(default_factory=dict)
    messages: dict[int, list[Said]] = field(default_factory=dict)
    pacer: "Place | None" = None
    shown: list[dict[str, Any]] = field(default_factory=list)

    @property
    def pair(self) -> Meeting:
        """The meeting, as a lab's step for two players calls it: ``turn.place.pair.length``."""
        return self.meeting

    @property
    def person(self) -> "Subject | None":
        """The subject who plays in this place, unless a bot does."""
        return None if self.member.is_bot else self.subject

    @property
    def others(self) -> "list[Place]":
        """The other players of the open round, or of the last one, in the order of their roles."""
        return [place for place in self.meeting.places if place is not self]

    @property
    def opposite(self) -> "Place":
        """The partner's place, in a game of two."""
        (other,) = self.others
        return other

    @property
    def earlier(self) -> "list[Place]":
        """The players who move before this one in the open round."""
        places = self.meeting.places
        return [places[role] for role in self.meeting.design.stage.moves_before(self.role)]

    @property
    def earlier_moves(self) -> Profile:
        """The choices in the open round that this player may see."""
        return tuple(place.pending.action for place in self.earlier if place.pending)

    @property
    def opened(self) -> float:
        """Since when a choice could be made here in the open round."""
        return max([self.meeting.opened, *(p.pending.at for p in self.earlier if p.pending)])

    def meeting_in(self, number: int) -> Meeting:
        """The meeting of the round of this number, counted from 1."""
        return self.rounds[number - 1].meeting if 0 < number <= len(self.rounds) else self.meeting

    def others_in(self, number: int) -> "list[Place]":
        """The other players of the round of this number."""
        return [place for place in self.meeting_in(number).places if place is not self]

    def outcomes(self, rounds: int | None = None) -> list[str]:
        """The first `rounds` rounds, or all so far, as seen from here: ``["CC", "CD"]``.

        Each is the own action and then the others'. If a name is longer than one character, they
        have semicolons between them.
        """
        actions = self.meeting.design.stage.actions
        between = SEPARATOR if any(len(name) > 1 for own in actions for name in own) else ""
        return [between.join((one.seen.action, *one.seen.others)) for one in self.rounds[:rounds]]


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

    def order(self, design: Design, role: int = 0) -> tuple[str, ...]:
        """The order of a role's actions on their screen."""
        by_chance = design.label_order == "random" and self.drew_defect_first
        is_reversed = by_chance or design.label_order == "defect_first"
        return design.stage.actions[role][:: -1 if is_reversed else 1]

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
            not played.was_away and played.choice.by != BY_DEADLINE
            for place in self.places
            for played in place.rounds
        )

    @property
    def why_no_part(self) -> str:
        """Why a subject whose play is over took part in no round, or "" if they did."""
        if self.took_part:
            return ""
        was_asked = self.away or any(
            played.choice.by == BY_DEADLINE for place in self.places for played in place.rounds
        )
        return "never_chose" if was_asked else "too_late"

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
    own_choices: Counter[str] = field(default_factory=Counter)

    @property
    def limit(self) -> float | None:
        """The time after which no supergame begins."""
        if not self.design.time_limit_minutes:
            return None
        return self.started + 60 * self.design.time_limit_minutes + self.extra_seconds


@dataclass(eq=False)
class Group:
    """A matching group, with the design of each of its parts.

    `places` are those of the running supergame, and `meetings` those of its open round. `is_final`
    says that no other supergame follows.
    """

    number: int
    designs: list[Design]
    seating: Seating
    subjects: list[Subject] = field(default_factory=list)
    runs: list[Run] = field(default_factory=list)
    supergame: int = 0
    places: list[Place] = field(default_factory=list)
    meetings: list[Meeting] = field(default_factory=list)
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
