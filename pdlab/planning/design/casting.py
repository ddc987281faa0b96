"""Gives each treatment and part its population, from what the user asked for."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from analysis.readers import Source
from analysis.sample import Sample, prepare
from analysis.sfem import sfem
from analysis.sfem.models.game_candidates import named_strategies
from analysis.sfem.models.game_models import seats_of
from pd_game.dilemma.catalogue import Members, strategy_set
from pd_game.dilemma.game import Game
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, pick
from pd_game.rules.stage import StageGame
from pd_lab.design.design import Design
from pd_people.fits import People, load_people
from pdlab.planning.design import game_populations
from pdlab.planning.design.populations import (
    Learners,
    Population,
    Shares,
    choose_population,
    group_of_pilot,
    pilot_populations,
)
from pdlab.planning.design.settings import is_dilemma_in_pairs

Wish = Shares | People
"""A population as the user gives it."""

_PERSON = "person:"


class Casting:
    """Chooses the population of each treatment and part.

    `wishes` are what the user asked for: none, one for all, one for each treatment, or one for each
    part that is no practice.

    `treatments` lists each treatment's parts. Without a wish, subjects learn, unless there is a
    pilot or an option `for_strategies` is given. If any design is not the dilemma in pairs, all get
    a guessed mix, so that their differences don't come from two kinds of subjects.
    """

    def __init__(
        self,
        treatments: Sequence[Sequence[Design]],
        wishes: Sequence[Wish],
        pilot: Source | None,
        window: str | None,
        strategies: Members | None,
        tremble: float | None,
        for_strategies: bool,
    ) -> None:
        if window and pilot is None:
            raise PdlabError("A window selects supergames of a pilot, but there is no pilot.")
        self._pilot = pilot
        self._window = window
        self._strategies = strategies
        designs = [design for parts in treatments for design in parts]
        self._guesses = not all(map(is_dilemma_in_pairs, designs))
        self.candidates: tuple[Strategy, ...] = ()
        """Those of the `strategies` that are the dilemma's."""
        if strategies is not None and all(isinstance(d.rules.game, Game) for d in designs):
            self.candidates = strategy_set(strategies)
        elif strategies is not None:
            self.candidates = named_strategies(strategies)[0]
        self._piloted_games: dict[StageGame, dict[str, Population]] = {}
        self._tremble = tremble
        self._learn_by_default = pilot is None and not for_strategies
        self._wishes = _by_part(treatments, wishes)
        self._learners: dict[str | People, Learners] = {}

    def population(self, design: Design) -> Population | Learners:
        """The subjects of one part."""
        wish = self._wishes[design.name, design.context.part]
        if isinstance(wish, People) or (isinstance(wish, str) and _is_model(wish)):
            if not is_dilemma_in_pairs(design):
                raise PdlabError(
                    "The models of people who learn are only for the two-player dilemma with "
                    "simultaneous moves and one partner a supergame, so give shares or a pilot."
                )
            if self._tremble is not None:
                raise PdlabError("tremble is for strategies. A model of people errs by itself.")
            if wish not in self._learners:
                self._learners[wish] = self._load(wish)
            return self._learners[wish]
        if wish is None and self._pilot is None and self._guesses:
            mix = game_populations.guessed(design.rules.game)
        elif not isinstance(design.rules.game, Game):
            mix = self._of_game(wish, design)
        else:
            mix = choose_population(wish, design, self._piloted, self.candidates)
            if wish is None and self._learn_by_default:
                return replace(self._load(_PERSON), mix=mix)
        return mix if self._tremble is None else replace(mix, tremble=self._tremble)

    def _of_game(self, wish: Shares | None, design: Design) -> Population:
        """The mix in another game than the dilemma."""
        stage = design.stage
        if self._pilot is not None and stage not in self._piloted_games:
            found = game_populations.from_pilot(self._sample, stage, self._strategies)
            self._piloted_games[stage] = found
        piloted = self._piloted_games.get(stage, {})
        if wish is None:
            return group_of_pilot(piloted, design)
        if not isinstance(wish, str) or ("=" in wish and wish not in piloted):
            return game_populations.stated(wish, stage, self._strategies)
        if not piloted:
            raise PdlabError(
                f"The published mixes are only for the two-player dilemma with simultaneous moves, "
                f"so for {stage.title} give a pilot, or shares such as Repeat=0.6,Random=0.4."
            )
        return piloted[pick("group of the pilot", wish, piloted)]

    @cached_property
    def _sample(self) -> Sample:
        assert self._pilot is not None
        return prepare(self._pilot, True, window=self._window)

    @cached_property
    def _piloted(self) -> dict[str, Population]:
        """The mixes of the pilot's groups that played the dilemma."""
        if self._pilot is None:
            return {}
        seats = seats_of(self._sample, self._sample.selection.for_strategies)
        if not (labels := [label for label, _, (stage, _), _ in seats if stage is None]):
            raise PdlabError("The pilot has no group that played the dilemma that is planned.")
        candidates = self.candidates or strategy_set("df2011")
        fit = sfem(self._sample, candidates)
        return pilot_populations((group for group in fit if group.group in labels), candidates)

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
