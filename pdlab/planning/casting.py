"""Gives each treatment and part its population, from what the user asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from analysis.readers import Source
from analysis.sfem import sfem
from pd_game.dilemma.catalogue import strategy_set
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError
from pd_lab.design.design import Design
from pd_people.fits import People, load_people
from pdlab.planning.populations import (
    Learners,
    Population,
    Shares,
    choose_population,
    pilot_populations,
)

Wish = Shares | People
"""A population as the user gives it."""

_PERSON = "person:"


class Casting:
    """Chooses the population of each treatment and part.

    `wishes` are what the user asked for: none, one for all, one for each treatment, or one for each
    part that is no practice.

    `treatments` lists each treatment's parts. Without a wish, subjects learn, unless there is a
    pilot or an option `for_strategies` is given.
    """

    def __init__(
        self,
        treatments: Sequence[Sequence[Design]],
        wishes: Sequence[Wish],
        pilot: Source | None,
        window: str | None,
        candidates: tuple[Strategy, ...],
        tremble: float | None,
        for_strategies: bool,
    ) -> None:
        if window and pilot is None:
            raise PdlabError("A window selects supergames of a pilot, but there is no pilot.")
        self._pilot = pilot
        self._window = window
        self._candidates = candidates
        self._tremble = tremble
        self._learn_by_default = pilot is None and not for_strategies
        self._wishes = _by_part(treatments, wishes)
        self._learners: dict[str | People, Learners] = {}

    def population(self, design: Design) -> Population | Learners:
        """The subjects of one part."""
        wish = self._wishes[design.name, design.context.part]
        if isinstance(wish, People) or (isinstance(wish, str) and _is_model(wish)):
            if self._tremble is not None:
                raise PdlabError("tremble is for strategies. A model of people errs by itself.")
            if wish not in self._learners:
                self._learners[wish] = self._load(wish)
            return self._learners[wish]
        mix = choose_population(wish, design, self._piloted, self._candidates)
        if wish is None and self._learn_by_default:
            return replace(self._load(_PERSON), mix=mix)
        return mix if self._tremble is None else replace(mix, tremble=self._tremble)

    @cached_property
    def _piloted(self) -> dict[str, Population]:
        if self._pilot is None:
            return {}
        candidates = self._candidates or strategy_set("df2011")
        return pilot_populations(sfem(self._pilot, candidates, window=self._window), candidates)

    def _load(self, wish: str | People) -> Learners:
        name = wish if isinstance(wish, People) else wish.strip()[len(_PERSON) :].strip()
        if self._pilot is None:
            people = load_people(name or "best")
            people.check_novices()
            return Learners(people, f"the model {people.name}, {people.source}")
        if isinstance(name, People) or name.partition("?")[0].lower().endswith(".json"):
            raise PdlabError(
                "A saved fit has its values already. Leave out the pilot, or name the model that "
                "should be fitted to it, such as person:best."
            )
        from analysis.people.study import fit_people  # Its optimisers are slow to import.

        people = fit_people(self._pilot, name or "best", window=self._window)
        people.check_novices()
        return Learners(people, f"the model {people.name}, from the pilot, {people.source}")


def _is_model(wish: Wish | None) -> bool:
    if isinstance(wish, str):
        return wish.strip().lower().startswith(_PERSON)
    return isinstance(wish, People)


def _by_part(
    treatments: Sequence[Sequence[Design]], wishes: Sequence[Wish]
) -> dict[tuple[str, str], Wish | None]:
    """The wish for each treatment and part, by their names. Practice takes the first part's."""
    paid = [[design for design in designs if not design.practice] for designs in treatments]
    spread: list[Wish | None] = list(wishes) or [None]
    if len(spread) == 1:
        spread *= len(treatments)
    if len(spread) == len(treatments):
        spread = [wish for wish, designs in zip(spread, paid, strict=True) for _ in designs]
    if len(spread) != sum(map(len, paid)):
        names = ", ".join(designs[0].name for designs in treatments)
        with_parts = ", or one for each part that is no practice" if len(paid[0]) > 1 else ""
        raise PdlabError(
            f"There are {len(wishes)} populations for the treatments {names}. Give one for all, "
            f"or one for each{with_parts}."
        )
    found: dict[tuple[str, str], Wish | None] = {}
    remaining = iter(spread)
    for designs, in_earnest in zip(treatments, paid, strict=True):
        own = {design.context.part: next(remaining) for design in in_earnest}
        first = next(iter(own.values()))
        if any(map(_is_model, own.values())) and any(wish != first for wish in own.values()):
            raise PdlabError(
                "People who learn are the same through all parts, so give a treatment one model."
            )
        found |= {(d.name, d.context.part): own.get(d.context.part, first) for d in designs}
    return found
