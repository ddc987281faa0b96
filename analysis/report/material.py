"""What every section of the report is made from."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from analysis.sfem import Fit
from analysis.sfem.candidates import from_design
from analysis.sfem.estimate import sfem
from analysis.statistics.choices import Choices
from analysis.study import Study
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
    strategies: Sequence[Strategy] | None
    bootstrap: int
    seed: int | None
    progress: Callable[[float, float], None]
    sfem_method: str = "adjusted"
    models: Sequence[PeopleModel] = ()
    study: Study | None = None
    methods: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)

    @cached_property
    def candidates(self) -> Sequence[Strategy]:
        """The strategies that are estimated: the user's, or those that suit the design."""
        return self.strategies or from_design(self.choices.sample).strategies

    @cached_property
    def fit(self) -> Fit:
        """Each group's strategy estimates, made when a section first asks for them."""
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always", PdlabWarning)
            fit = sfem(self.choices.sample, self.strategies)
            if self.bootstrap:
                fit = fit.bootstrap(
                    self.bootstrap,
                    seed=self.seed,
                    progress=self.progress,
                    method=self.sfem_method,
                )
        for warning in caught:
            warnings.warn(warning.message, stacklevel=2)
            if warning.category is PdlabWarning:
                self.cautions.append(str(warning.message))
        return fit
