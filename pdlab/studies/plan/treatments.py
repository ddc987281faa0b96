"""A treatment to be simulated: its design, its subjects and its bots."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from bots.llm.player import read_options
from bots.names import PlayerName
from bots.registry import prepare
from bots.source import PlayerSource
from pd_game.catalogue import strategy
from pd_game.errors import PdlabError
from pd_game.lab.design import Design
from pd_game.strategies import Strategy
from pdlab.studies.plan.populations import Population
from pdlab.studies.plan.settings import LabSession

_SLOW_BOT = 150
"""A move of a player that is no automaton costs about as much as this many of a subject."""
_SUPERGAME = 30
"""And so does starting a supergame in a matching group."""


@dataclass(frozen=True)
class Treatment:
    """`lengths` has a list for each matching group of a lab session, if the config sets them."""

    name: str
    design: Design
    population: Population
    groups: int
    """The matching groups in one lab session."""
    bots: tuple[Strategy | PlayerSource, ...] = ()
    """Who plays for each of the design's `bot_names`."""
    lengths: tuple[list[int], ...] = ()
    correlation: float = 0.0
    choice_seconds: float = 6.0

    @cached_property
    def rounds(self) -> float:
        """Roughly the rounds that a subject plays, for sizing the work."""
        design, block = self.design, self.design.rules.block_length or 1
        each = (design.rules.known_length or design.game.expected_rounds) + (block - 1)
        if self.lengths:
            each = max(map(sum, self.lengths)) / design.supergames + (block - 1)
        seconds = min(self.choice_seconds, design.round_seconds or self.choice_seconds)
        if not design.time_limit_minutes:
            return each * design.supergames
        return min(each * design.supergames, each + 60 * design.time_limit_minutes / seconds)

    @property
    def bot_moves(self) -> float:
        """Roughly a matching group's moves by bots that are no automata."""
        slow = [bot for bot in self.bots if isinstance(bot, PlayerSource)]
        share = self.design.computer_chance * len(slow) / max(1, len(self.bots))
        return self.rounds * self.design.people * share

    @property
    def work(self) -> float:
        """What simulating a matching group costs, in subjects' choices."""
        supergames = min(self.design.supergames, self.rounds)
        choices = self.rounds * self.design.people
        return choices + _SLOW_BOT * self.bot_moves + _SUPERGAME * supergames

    def check_size(self, lab_sessions: int) -> None:
        choices, groups = self.rounds * self.design.people, lab_sessions * self.groups
        for what, expected, most in (
            ("rounds for a subject", self.rounds, 10_000),
            ("choices in a matching group", choices, 500_000),
            ("choices in all", choices * groups, 2_000_000),
            ("matching groups", groups, 2000),
            ("supergames to draw lengths for", groups * self.design.supergames, 200_000),
            ("bots' moves in a matching group", self.bot_moves, 20_000),
            ("bots' moves in all", self.bot_moves * groups, 200_000),
        ):
            if expected > most:
                raise PdlabError(
                    f"{self.name} would have about {expected:,.0f} {what}; a plan takes at most "
                    f"{most:,}. Plan for fewer or shorter supergames, or for fewer subjects."
                )


def treatments_of(
    session: LabSession,
    populations: Mapping[str, Population],
    correlation: float,
    choice_seconds: float,
) -> list[Treatment]:
    treatments = []
    for number, design in enumerate(session.setup.designs):
        lengths = tuple(g.lengths for g in session.full_groups if g.treatment == number)
        if not lengths:
            raise PdlabError(
                f"{session.subjects} subjects fill no matching group of {design.name}."
            )
        treatment = Treatment(
            name=design.name,
            design=design,
            population=populations[design.name],
            groups=len(lengths),
            bots=bots_of(design),
            lengths=lengths if session.lengths_are_set else (),
            correlation=correlation,
            choice_seconds=choice_seconds,
        )
        treatments.append(treatment)
    return treatments


def is_language_model(name: str) -> bool:
    return PlayerName.parse(name).kind == "llm"


def bots_of(design: Design) -> tuple[Strategy | PlayerSource, ...]:
    return tuple(_bot(name, design) for name in design.bot_names)


def _bot(name: str, design: Design) -> Strategy | PlayerSource:
    """A plan costs nothing, so the lab's stand-in plays for a language model."""
    if is_language_model(name):
        read_options(PlayerName.parse(name))
        return strategy(design.stand_in)
    source = prepare(name, design.rules)
    try:
        return strategy(name)
    except PdlabError:
        return source
