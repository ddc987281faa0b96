"""What every section of the report is made from."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from analysis.sfem import Fit
from analysis.sfem.estimate import Strategies, sfem
from analysis.sfem.models.candidates import from_design
from analysis.statistics.choices import Choices
from analysis.statistics.play import main_measures, share_measures
from analysis.study import Study
from pd_game.dilemma.catalogue import strategy_set
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabWarning
from pd_people.model import PeopleModel


@dataclass(eq=False)
class Material:
    """The data and the options of one report. Each section's `add(page, material)` gets it.

    Attributes:
        choices: The scored choices, with the groups' names and order and the independent units.
        strategies: The strategies to estimate, if the user named them.
        bootstrap: The number of draws for intervals; 0 for none.
        seed: The seed of those draws.
        progress: Takes (done, total) within the section that is being made.
        sfem_method: How the intervals of shares are made, as for `Fit.bootstrap`.
        models: The models of people to compare, if any.
        study: The study whose hypotheses and tables come first, if any.
        methods: Paragraphs for the last section. A section appends how its figures were made.
        cautions: The warnings that `fit` gave.
    """

    choices: Choices
    strategies: Strategies | None
    bootstrap: int
    seed: int | None
    progress: Callable[[float, float], None]
    sfem_method: str = "adjusted"
    models: Sequence[PeopleModel] = ()
    study: Study | None = None
    methods: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @cached_property
    def main(self) -> list[Choices]:
        """The choices under each leading measure. The dilemma's only one is cooperation."""
        return main_measures(self.choices) or self.shares[:1]

    @cached_property
    def shares(self) -> list[Choices]:
        """The choices under the share of each action, where no other measure tells it."""
        return share_measures(self.choices)

    @cached_property
    def dilemma(self) -> Choices:
        """The choices of the groups that played the dilemma with simultaneous moves, if any."""
        return self.choices.among(self.choices.groups.index[self.choices.groups["game"].isna()])

    @cached_property
    def candidates(self) -> Sequence[Strategy]:
        """The dilemma's strategies that are estimated: the user's, or those for the design."""
        if self.dilemma.groups.empty:
            return ()
        if self.strategies is None:
            return from_design(self.choices.sample).strategies
        if self.choices.is_dilemma:
            return strategy_set(self.strategies)
        from analysis.sfem.models.game_candidates import (
            named_strategies,  # The dilemma needs none of it.
        )

        return named_strategies(self.strategies)[0]

    @cached_property
    def fit(self) -> Fit:
        """Each group's strategy estimates, made when a section first asks for them."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PdlabWarning)
            fit = sfem(self.choices.sample, self.strategies)
            if self.bootstrap and self.choices.sample.groups["independent"].any():
                fit = fit.bootstrap(
                    self.bootstrap,
                    seed=self.seed,
                    progress=self.progress,
                    method=self.sfem_method,
                )
                groups = (g if g.intervals else replace(g, standard_errors={}) for g in fit)
                fit = replace(fit, groups=tuple(groups))
        for warning in caught:
            warnings.warn(warning.message, stacklevel=2)
            if warning.category is PdlabWarning:
                self.cautions.append(str(warning.message))
        return fit
