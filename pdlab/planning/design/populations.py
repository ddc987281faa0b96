"""Who the simulated subjects are: a mix of strategies, or a model of people who learn.

Either is given, published, or estimated from a pilot. published.csv has shares in percent. Those of
df2011 are the estimates for the data of Dal Bó and Fréchette (2011), which round to their Table 7;
the others are printed in Kasberger et al. (2023).
"""

import csv
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Any, TypeVar

from analysis.sfem import GroupFit
from analysis.sfem.models.model import make_model
from pd_game.automata.automaton import Automaton
from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import Game, as_dilemma
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, check_range, pick
from pd_lab.design.design import Design
from pd_people.fits import People
from pdlab.planning.design.settings import key_values
from pdlab.planning.design.strategies import AnyStrategy, GameStrategy

Shares = str | Mapping[str, float] | Mapping[Strategy, float] | Mapping[str | Strategy, float]

TREMBLE = 0.05
"""The chance of an error where shares are given without one."""

CORRELATION = 0.16
"""The intraclass correlation of strategies in a mix that the user didn't choose. It is that of
first-round cooperation within the lab sessions of Dal Bó and Fréchette (2011)."""

_PAPERS = {"df2011": "Dal Bó and Fréchette (2011)", "kasberger": "Kasberger et al. (2023)"}
_ROUNDING = 0.015
_Key = TypeVar("_Key")
_Named = TypeVar("_Named", Strategy, Automaton)


@dataclass(frozen=True)
class Population:
    """A mix of strategies: each subject draws one by `shares`. `source` says whose they are."""

    shares: Mapping[AnyStrategy, float]
    tremble: float
    source: str

    def turned_to(self, other: AnyStrategy, weight: float) -> "Population":
        """With the share `weight` of the subjects following another strategy."""
        shares = {one: (1 - weight) * share for one, share in self.shares.items()}
        shares[other] = shares.get(other, 0) + weight
        source = f"{weight:.0%} of the subjects follow {other.name} instead"
        return replace(self, shares=shares, source=source)

    @property
    def first_round_cooperation(self) -> float:
        """The chance of C in a dilemma's round 1, where subjects make their own choices."""
        return sum(share * self._opening(one) for one, share in self.shares.items())

    def to_dict(self) -> dict[str, Any]:
        shares = {one.name: share for one, share in self.shares.items()}
        return {"shares": shares, "tremble": self.tremble, "source": self.source}

    def __str__(self) -> str:
        by_role: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        for one, share in self.shares.items():
            names = [a.name for a in one.by_role] if isinstance(one, GameStrategy) else [one.name]
            for role, name in enumerate(names):
                by_role[role][name] += share
        ranked = (sorted(own.items(), key=lambda item: -item[1]) for own in by_role.values())
        mixes = [", ".join(f"{name} {share:.0%}" for name, share in own) for own in ranked]
        if len(set(mixes)) > 1:
            mixes = [f"role {role}: {mix}" for role, mix in enumerate(mixes, 1)]
        return f"{'; '.join(dict.fromkeys(mixes))}; tremble {self.tremble:.3g}"

    def _opening(self, one: AnyStrategy) -> float:
        """The chance that a follower of this strategy cooperates in round 1."""
        assert isinstance(one, Strategy)
        state = one.states[0]
        return abs(float(state.cooperate) - (self.tremble if state.action else 0))


@dataclass(frozen=True)
class Learners:
    """Subjects who choose and learn as a model of `people` says.

    `lean` is added to the log odds of C in first rounds. Such subjects have no true shares, so
    SFEM's precision is worked out for the `mix`, if there is one.
    """

    people: People
    source: str
    lean: float = 0.0
    mix: Population | None = None

    def to_dict(self) -> dict[str, Any]:
        model = {"model": self.people.name, "parameters": dict(self.people.parameters)}
        return {"shares": {}, "tremble": None, "source": self.source, **model}


def choose_population(
    given: Shares | None,
    design: Design,
    piloted: Mapping[str, Population],
    own: Sequence[Strategy] = (),
) -> Population:
    """What `given` describes or names; without it the pilot's, or the nearest published mix."""
    if given is None and piloted:
        return group_of_pilot(piloted, design)
    if given is None:
        return _nearest(as_dilemma(design.rules.game, "A published mix of strategies"))
    if not isinstance(given, str):
        return _given(dict(given.items()), own)
    if "=" in given and given not in piloted:
        return _given(key_values([given], "TFT=0.6,AllD=0.4"), own)
    named = piloted or {name: population for name, (_, population) in _published().items()}
    try:
        return named[pick("group of the pilot" if piloted else "published mix", given, named)]
    except PdlabError as error:
        raise PdlabError(
            f"{error} Or give shares, such as TFT=0.6,AllD=0.4, or a model, such as person:best."
        ) from None


def pilot_populations(
    fit: Iterable[GroupFit], candidates: tuple[Strategy, ...]
) -> dict[str, Population]:
    populations = {}
    for group in fit:
        # A chance that no choice in the pilot bears on has no estimate.
        chances = {name: 0.5 if math.isnan(x) else x for name, x in group.parameters.items()}
        fitted = make_model(candidates, fixed=chances).strategies
        source = f"estimated from the pilot's group {group.group} (n = {group.subjects})"
        if group.unidentified:
            source += f", which leaves open the shares of {', '.join(group.unidentified)}"
        populations[group.group] = Population(
            summing_to_one({one: group.shares[one.name] for one in fitted}),
            0.0 if math.isnan(group.tremble) else group.tremble,
            source,
        )
    return populations


def group_of_pilot(piloted: Mapping[str, Population], design: Design) -> Population:
    """The pilot's only group, or the one of the design's treatment, part or game."""
    name, part = design.name, design.context.part
    names = [f"{name}, {part}", part] if part else []
    for wanted in (*names, name, design.rules.game.label):
        if wanted in piloted:
            return piloted[wanted]
    if len(piloted) == 1:
        return next(iter(piloted.values()))
    raise PdlabError(
        f"The pilot has no group called {names[0] if names else name}. Name one as the population: "
        f"{', '.join(piloted)}."
    )


def _given(shares: Mapping[Any, Any], own: Sequence[Strategy]) -> Population:
    by_name = {one.name.lower(): one for one in own}

    def playable(key: Any) -> Strategy:
        one = key if isinstance(key, Strategy) else by_name.get(key.lower()) or strategy(key)
        if one.parameters:
            raise PdlabError(
                f"{one.name} can't play: its chances are left to be estimated. Give them as "
                "numbers in a strategy file, or estimate them from a pilot."
            )
        return one

    found = read_shares((playable(key), share) for key, share in shares.items())
    return Population(dict(found.items()), TREMBLE, "as given")


def read_shares(shares: Iterable[tuple[_Named, Any]]) -> dict[_Named, float]:
    """Check the shares of a mix, which may be texts and may be in percent."""
    found: dict[_Named, float] = {}
    for one, value in shares:
        if one.name.lower() in (other.name.lower() for other in found):
            raise PdlabError(f"The population has {one.name} twice.")
        try:
            found[one] = float(str(value).removesuffix("%"))
        except ValueError:
            raise PdlabError(
                f'The share of {one.name} is "{value!s:.40}"; expected a number such as 0.25.'
            ) from None
        check_range(f"The share of {one.name}", found[one], 0, 100)
    total = sum(found.values())
    if min(abs(total - 1), abs(total / 100 - 1)) > _ROUNDING:
        raise PdlabError(f"The population's shares sum to {total:g}; they must sum to 1 or 100.")
    return summing_to_one(found)


def _nearest(game: Game) -> Population:
    """The mix of this very game, or else of the one whose δ − δ_RD is closest."""

    def distance(other: Game) -> float:
        return abs((game.delta - game.delta_rd) - (other.delta - other.delta_rd))

    other, population = min(_published().values(), key=lambda cell: distance(cell[0]))
    if other == game:
        return population
    return replace(population, source=f"{population.source}, the nearest game in δ − δ_RD")


@cache
def _published() -> dict[str, tuple[Game, Population]]:
    """The published mixes with their games, by the name of the preset for their treatment."""
    text = files("pdlab.planning.design").joinpath("published.csv").read_text(encoding="utf-8")
    mixes = {}
    for row in csv.DictReader(text.splitlines()):
        paper, tremble = row.pop("paper"), float(row.pop("tremble"))
        game = Game(float(row.pop("reward")), float(row.pop("delta")))
        name = f"{paper}_d{game.delta * 100:.0f}_r{game.reward:g}"
        shares = summing_to_one({strategy(key): float(x) for key, x in row.items() if x})
        source = f"the mix {name}, from {_PAPERS[paper]}"
        mixes[name] = game, Population(dict(shares.items()), tremble, source)
    return mixes


def summing_to_one(shares: Mapping[_Key, float]) -> dict[_Key, float]:
    total = sum(shares.values())
    return {one: share / total for one, share in shares.items() if share > 0}
