"""Fitting one model of people: to all scored choices, and again without each fold."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from analysis.people.errors import Uncertainty, clustered_uncertainty
from analysis.people.paths import Paths, fit_paths
from analysis.people.rounds import ScoredRounds
from analysis.people.search import Likelihood, SearchResult, Space, maximise
from analysis.units import Mask
from pd_people.fits import Method, People
from pd_people.model import LEAST_CHANCE, Floats, PeopleModel

_FOLD_TOLERANCE = 0.005
"""In log-likelihood: about a tenth of a standard error from the top."""


@dataclass(frozen=True, eq=False)
class Estimate:
    """Fitted values, with the chance of C that they give at every scored choice."""

    values: Floats
    chances: Floats
    converged: bool


class Fitter:
    """Fits a model to all scored choices at once, and to parts of them on request.

    It fits by likelihood or, if `paths` are given, by simulation from that fit.

    Attributes:
        top: Where the search by likelihood ended, on all scored choices.
        estimate: The final fit to all scored choices.
        uncertainty: Its covariance.
    """

    def __init__(self, model: PeopleModel, data: ScoredRounds, paths: Paths | None = None) -> None:
        self.model, self.data, self.units = model, data, data.units
        self._space = Space.of(model)
        self._paths = paths if model.parameters else None
        everything = np.ones(len(data.units.codes), bool)
        likelihood = self.likelihood(everything)
        self.top = top = maximise(likelihood, likelihood.at(self._space.start))
        self.uncertainty = self._uncertainty(likelihood, top)
        self._nudges = _nudges(top.values, self.uncertainty, self._space)
        self.estimate = Estimate(top.values, top.chances, top.converged)
        if self._paths:
            values, self.uncertainty = fit_paths(
                self._paths, model, top.values, self._nudges, everything
            )
            self.estimate = Estimate(values, data.chances(model, values), top.converged)

    def likelihood(self, fitted: Mask) -> Likelihood:
        predict = partial(self.data.chances, self.model)
        return Likelihood(predict, self.data.cooperated, fitted, self._space)

    def refit(self, fitted: Mask) -> Estimate:
        """The estimate from the `fitted` choices alone. The search starts at the one from all."""
        point, likelihood = self.top.point, self.likelihood(fitted)
        top = maximise(likelihood, point, tolerance=_FOLD_TOLERANCE)
        if not self._paths:
            return Estimate(top.values, top.chances, top.converged)
        values, _ = fit_paths(self._paths, self.model, top.values, self._nudges, fitted)
        return Estimate(values, self.data.chances(self.model, values), top.converged)

    def people(self) -> People:
        """The estimate from all choices, ready to be saved or to play."""
        values = dict(zip(self.model.parameters, self.estimate.values.tolist(), strict=True))
        total = sum(values[name] for name in self.model.shares)
        for name in self.model.shares:
            values[name] = max(values[name] / total, LEAST_CHANCE)
        method: Method = "paths" if self._paths else "choices"
        how = "by simulation to the paths of" if self._paths else "by likelihood to"
        source = f"fitted {how} {len(self.units.codes):,} choices in {self.units}"
        independent = self.units.count if self.units.are_known else 1
        covariance = self.uncertainty.covariance if independent > 1 else None
        return People(
            self.model,
            values,
            method,
            source,
            covariance,
            independent,
            self.data.incentives,
            self.data.scope,
        )

    def _uncertainty(self, likelihood: Likelihood, top: SearchResult) -> Uncertainty:
        chances = top.point.chances
        spread = np.sqrt(np.maximum(chances * (1 - chances), LEAST_CHANCE))
        residuals = likelihood.residuals(top.point) * spread
        slopes = top.point.slopes / spread
        return clustered_uncertainty(top.values, self._space, slopes, residuals, self.units.codes)


def _nudges(values: Floats, uncertainty: Uncertainty, space: Space) -> Floats:
    """Steps for the slopes of a simulated path: a standard error, within sensible limits."""
    size = np.maximum(np.abs(values), 0.1)
    nudges = np.clip(np.sqrt(np.diag(uncertainty.covariance)), 0.01 * size, 0.5 * size)
    return np.asarray(np.minimum(nudges, (space.high - space.low) / 4))
