"""A treatment to be simulated: its parts, each with a design, subjects and computer players."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from bots.llm.player import read_options
from bots.names import PlayerName
from bots.registry import prepare
from bots.source import PlayerSource
from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_lab.config.part import Part
from pd_lab.config.setup import make_part
from pd_lab.design.design import Design
from pd_lab.design.seating import Seating
from pd_lab.plan_effect import Platform
from pdlab.planning.design.guesses import Guesses
from pdlab.planning.design.measures import COOPERATION
from pdlab.planning.design.populations import Learners, Population
from pdlab.planning.design.settings import PlannedSession, is_dilemma_in_pairs
from pdlab.planning.design.strategies import AnyStrategy, GameStrategy, most_actions, roles_of
from pdlab.planning.trained import TrainedPool

Machine = AnyStrategy | PlayerSource
"""A computer player: an automaton, which plays in all matches at once, or any other."""

# What these cost to simulate, in choices of a subject who follows a strategy.
_SLOW_MOVE = 150
_LEARNERS_CHOICE = 5
_START_OF_A_SUPERGAME = 30
_FURTHER_ACTION = 0.15
_OTHER_GAME = 2


@dataclass(frozen=True)
class PlannedPart:
    """One part of a treatment. A treatment without the key `parts` has one."""

    lab: Part
    """The part as the lab has it, with its steps."""
    population: Population | Learners
    bots: tuple[Machine, ...] = ()
    """Who plays for each of the design's `bot_names`."""
    delegates: tuple[Machine, ...] = ()
    advisers: tuple[Machine, ...] = ()
    bot_types: tuple[str, ...] = ()
    """What the decision table calls each of the `bots`."""
    asked: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    """For each of the lab's own steps, how often it asks: in a first round, and in later ones."""

    @classmethod
    def of(cls, lab: Part, population: Population | Learners) -> Self:
        """Prepare the computer players that the part names."""

        def players_of(moves: str) -> tuple[Machine, ...]:
            steps = (step for step in lab.steps if step.plan_effect.moves == moves)
            names = [name for step in steps for name in step.players]
            return tuple(_machine(name, lab.design, lab.design.rules) for name in names)

        bots = tuple(_machine(name, lab.design, lab.rules) for name in lab.design.bot_names)
        types = tuple(lab.say.bot(name).player_type for name in lab.design.bot_names)
        return cls(lab, population, bots, players_of("delegates"), players_of("advice"), types)

    @property
    def design(self) -> Design:
        return self.lab.design

    @property
    def name(self) -> str:
        return self.design.context.part

    @cached_property
    def moves_first(self) -> np.ndarray | bool:
        """Which roles see no earlier move in a round."""
        stage = self.design.stage
        return np.arange(stage.players) == 0 if stage.sequential else True

    def binds(self, moves: str) -> bool:
        """Whether "delegates" or "plans" make moves in a subject's place."""
        return any(s.plan_effect.moves == moves and s.replaces_choices for s in self.lab.steps)

    @property
    def has_machines_for_subjects(self) -> bool:
        """Whether a delegate, an adviser or a binding plan has a say in subjects' moves."""
        return bool(self.delegates or self.advisers) or self.binds("plans")

    @property
    def slow_moves(self) -> float:
        """At most the moves of computer players that are no automata, for a subject's choice."""

        def slow(machines: tuple[Machine, ...]) -> float:
            return sum(isinstance(one, PlayerSource) for one in machines) / max(1, len(machines))

        proposers = max(slow(self.delegates), slow(self.advisers))
        bots_met = self.design.computer_chance * (self.design.stage.players - 1)
        return bots_met * slow(self.bots) + proposers


@dataclass(frozen=True)
class Schedule:
    """What a matching group plays: the places of the parts, in order, and any set lengths."""

    order: tuple[int, ...] = (0,)
    lengths: tuple[list[int], ...] = ()
    """A list for each of the treatment's parts, if the config sets the lengths."""


@dataclass(frozen=True)
class PlannedTreatment:
    """A treatment with all that is assumed for it. Matching groups take the `schedules` in turn."""

    name: str
    parts: tuple[PlannedPart, ...]
    groups: int = 1
    """The matching groups in one lab session."""
    schedules: tuple[Schedule, ...] = (Schedule(),)
    correlation: float = 0.0
    choice_seconds: float = 6.0
    guesses: Guesses = field(default_factory=Guesses)
    is_the_only_one: bool = False
    measure: str = COOPERATION

    @cached_property
    def people(self) -> int:
        """The subjects in a matching group."""
        return max(part.design.people for part in self.parts)

    @cached_property
    def paid(self) -> list[int]:
        """The places of the parts that are no practice."""
        return [place for place, part in enumerate(self.parts) if not part.design.practice]

    @property
    def main(self) -> PlannedPart:
        """The first part that is no practice."""
        return self.parts[self.paid[0]]

    @property
    def supergames(self) -> int:
        """The most that a subject plays."""
        return sum(part.design.supergames for part in self.parts)

    @property
    def lengths_are_set(self) -> bool:
        return bool(self.schedules[0].lengths)

    @property
    def platform(self) -> Platform | None:
        """The platform that recruits and pays the subjects, if there is one."""
        return next(filter(None, (s.plan_effect.platform for s in self.main.lab.steps)), None)

    @property
    def fixed_pay(self) -> float:
        """What a subject gets whatever their points: the fee, and any pay for waiting."""
        design = self.main.design
        waited = min(self.guesses.wait_minutes, design.longest_wait_minutes)
        per_minute = sum(step.plan_effect.pay_per_minute_waited for step in self.main.lab.steps)
        return design.participation_fee + round(waited * per_minute, 2)

    def with_population(self, place: int, population: Population | Learners) -> Self:
        """The treatment with other subjects in one of its parts."""
        parts = list(self.parts)
        parts[place] = replace(parts[place], population=population)
        return replace(self, parts=tuple(parts))

    def title(self, place: int) -> str:
        """The name of a part in the plan's tables."""
        if self.paid == [place]:
            return self.name
        part = f"part {self.parts[place].name}"
        return part if self.is_the_only_one else f"{self.name}, {part}"

    def with_parts(self, *places: int) -> Self:
        """The treatment with only these of its parts, which may repeat, in a fixed order."""
        order = tuple(range(len(places)))
        schedules = [Schedule(order)]
        if self.lengths_are_set:
            schedules = [
                Schedule(order, tuple(one.lengths[place] for place in places))
                for one in self.schedules
            ]
        parts = tuple(self.parts[place] for place in places)
        return replace(self, parts=parts, schedules=tuple(schedules))

    @cached_property
    def rounds(self) -> list[float]:
        """Roughly the rounds that a subject plays in each part, for sizing the work."""
        return [self._rounds_in(place) for place in range(len(self.parts))]

    @property
    def slow_moves(self) -> float:
        """Roughly a matching group's moves by computer players that are no automata."""
        pairs = zip(self.rounds, self.parts, strict=True)
        return self.people * sum(rounds * part.slow_moves for rounds, part in pairs)

    @property
    def work(self) -> float:
        """What simulating a matching group costs, in subjects' choices."""
        pairs = zip(self.rounds, self.parts, strict=True)
        choices = sum(rounds * _choice_cost(part.design) for rounds, part in pairs) * self.people
        if isinstance(self.main.population, Learners):
            choices *= _LEARNERS_CHOICE
        supergames = min(self.supergames, sum(self.rounds))
        return choices + _SLOW_MOVE * self.slow_moves + _START_OF_A_SUPERGAME * supergames

    def check_size(self, lab_sessions: int) -> None:
        choices, groups = sum(self.rounds) * self.people, lab_sessions * self.groups
        for what, expected, most in (
            ("rounds for a subject", sum(self.rounds), 10_000),
            ("choices in a matching group", choices, 500_000),
            ("choices in all", choices * groups, 2_000_000),
            ("matching groups", groups, 2000),
            ("supergames to draw lengths for", groups * self.supergames, 200_000),
            ("bots' moves in a matching group", self.slow_moves, 20_000),
            ("bots' moves in all", self.slow_moves * groups, 200_000),
        ):
            if expected > most:
                raise PdlabError(
                    f"{self.name} would have about {expected:,.0f} {what}; a plan takes at most "
                    f"{most:,}. Plan for fewer or shorter supergames, or for fewer subjects."
                )

    def _rounds_in(self, place: int) -> float:
        design = self.parts[place].design
        each = design.rules.expected_rounds
        if self.lengths_are_set:
            each = max(sum(one.lengths[place]) for one in self.schedules) / design.supergames
        each += (design.rules.block_length or 1) - 1
        if not design.time_limit_minutes:
            return each * design.supergames
        seconds = min(self.choice_seconds, design.round_seconds or self.choice_seconds)
        return min(each * design.supergames, each + 60 * design.time_limit_minutes / seconds)


def treatments_of(
    session: PlannedSession, population_of: Callable[[Design], Population | Learners]
) -> list[PlannedTreatment]:
    """The treatments of a lab session. The orders of a treatment's parts count as one treatment."""
    treatments = []
    for name, designs in session.treatments.items():
        arms = session.setup.arms
        seated = [g for g in session.full_groups if arms[g.treatment][0].name == name]
        if not seated:
            raise PdlabError(f"{session.subjects} subjects fill no matching group of {name}.")
        schedules = [_schedule(arms[group.treatment], group, designs) for group in seated]
        if not session.lengths_are_set:
            schedules = [Schedule(order) for order in dict.fromkeys(s.order for s in schedules)]
        parts = (
            PlannedPart.of(
                make_part(design, session.setup.folder, session.bots), population_of(design)
            )
            for design in designs
        )
        treatments.append(PlannedTreatment(name, tuple(parts), len(seated), tuple(schedules)))
    return treatments


def is_language_model(name: str) -> bool:
    return PlayerName.parse(name).kind == "llm"


def _choice_cost(design: Design) -> float:
    if is_dilemma_in_pairs(design):
        return 1
    return _OTHER_GAME + _FURTHER_ACTION * (most_actions(design.stage) + design.stage.players - 4)


def _schedule(arm: list[Design], group: Seating, designs: list[Design]) -> Schedule:
    """A seated group's order and lengths, by the places that its parts have in `designs`."""
    names = [design.context.part for design in designs]
    order = tuple(names.index(design.context.part) for design in arm)
    lengths, start = {}, 0
    for place, design in zip(order, arm, strict=True):
        lengths[place] = group.lengths[start : start + design.supergames]
        start += design.supergames
    return Schedule(order, tuple(lengths[place] for place in sorted(lengths)))


def _machine(name: str, design: Design, rules: Rules) -> Machine:
    """The strategy or the maker of players that a name stands for in a plan.

    A seat's side is its role. A plan costs nothing, so the stand-in plays for a language model.
    """
    is_dilemma = isinstance(rules.game, Game)
    if is_language_model(name):
        read_options(PlayerName.parse(name))
        return strategy(design.stand_in) if is_dilemma else GameStrategy.of(design.stand_ins)
    sources = [prepare(name, rules.for_role(role)) for role in roles_of(rules.stage)]
    if PlayerName.parse(name).kind == "q":
        pool = TrainedPool(sources)
        return replace(sources[0], create=pool.create, expect=pool.expect)
    try:
        return strategy(name) if is_dilemma else GameStrategy.named(name, rules.stage)
    except PdlabError:
        return replace(sources[0], create=lambda s: sources[s.side].create(replace(s, side=0)))
