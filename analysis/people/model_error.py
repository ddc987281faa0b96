"""How far real experiments lie from a model's forecast, in the log odds of their cooperation.

The error has two normal terms. One is the same for all games. The other grows with the distance
from the games of the fit. model_errors.csv has their sizes for each built-in model, which
`python -m benchmarks.forecast_errors` takes from twelve published cooperation rates.
"""

import csv
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit, logit

from pd_game.dilemma.game import as_dilemma
from pd_game.dilemma.theory import GrimTheory
from pd_game.player import Rules
from pd_people.fits import People
from pd_people.model import Floats
from pd_people.rounds import continuation

_UNKNOWN_DISTANCE = 0.2
"""For a fit that doesn't record its games: as far as the farthest published game."""
_MOST_EXTREME_RATE = 0.005


@dataclass(frozen=True)
class ModelError:
    """The size of a model's error.

    Attributes:
        near: Its standard deviation among the fitted games.
        far: The standard deviation of the second term, at a distance of 1.
        upward: Whether people cooperated more than forecast in every published game with a higher
            δ than the fit's. The second term is then positive for such games.
    """

    near: float
    far: float
    upward: bool = False

    @classmethod
    def estimate(cls, draws: Floats, rates: ArrayLike, distances: ArrayLike) -> "ModelError":
        """The sizes that explain the squared errors, beyond the simulations' own variance.

        Args:
            draws: (games, draws) The cooperation in simulated experiments.
            rates: (games,) The cooperation in the real ones.
            distances: (games,) Each game's `distance`.
        """
        errors = _log_odds(rates) - _log_odds(draws.mean(axis=1))
        excess = errors**2 - _log_odds(draws).var(axis=1)
        distance = np.asarray(distances, float)
        if not (inside := distance == 0).any():
            return cls(float(np.sqrt(max(excess.mean(), 0))), 0.0)
        near = max(excess[inside].mean(), 0)
        far = max(excess[~inside].mean() - near, 0) / np.mean(distance[~inside] ** 2)
        return cls(float(np.sqrt(near)), float(np.sqrt(far)), bool((errors[~inside] > 0).all()))

    def added_to(
        self, rates: Floats, people: People, rules: Rules, generator: np.random.Generator
    ) -> Floats:
        """Simulated `rates` (experiments, ...), with one error drawn for each experiment."""
        near, far = generator.standard_normal((2, len(rates)))
        if self.upward and _is_longer(people, rules):
            far = np.abs(far)
        errors = self.near * near + self.far * distance(people, rules) * far
        return np.asarray(expit(_log_odds(rates).T + errors).T)


def model_error(people: People) -> ModelError:
    """The error of a built-in fit. Your own has that of its model, or else of `best`, both ways."""
    text = files("analysis.people").joinpath("model_errors.csv").read_text(encoding="utf-8")
    sizes = {
        row["model"]: ModelError(float(row["near"]), float(row["far"]), row["upward"] == "True")
        for row in csv.DictReader(text.splitlines())
    }
    if people.built_in in sizes:
        return sizes[people.built_in]
    return replace(sizes.get(people.name.partition("?")[0], sizes["best"]), upward=False)


def distance(people: People, rules: Rules) -> float:
    """How far a game lies outside those of the fit, in δ or in δ − δ_RD, whichever is more.

    More noise than the fit has seen adds as much as it raises δ_RD.
    """
    if people.incentives is None:
        return _UNKNOWN_DISTANCE
    delta, delta_rd = continuation(rules), as_dilemma(rules.game, "A forecast").delta_rd
    gap = _outside(delta - delta_rd, people.incentives)
    if people.scope.deltas:
        gap = max(gap, _outside(delta, people.scope.deltas))
    if _has_new_noise(people, rules):
        noisy = Rules(rules.game, max(rules.noise, rules.signal_error))
        gap += abs(min(GrimTheory.of(noisy).delta_rd, 1) - delta_rd)
    return gap


def _outside(value: float, bounds: tuple[float, float]) -> float:
    return round(max(bounds[0] - value, value - bounds[1], 0.0), 9)


def _has_new_noise(people: People, rules: Rules) -> bool:
    return max(rules.noise, rules.signal_error) > people.scope.noise


def _is_longer(people: People, rules: Rules) -> bool:
    """Whether the game is of the kind in which the built-in fits fall short."""
    deltas = people.scope.deltas
    return bool(deltas and continuation(rules) > deltas[1]) and not _has_new_noise(people, rules)


def _log_odds(rates: ArrayLike) -> Floats:
    return np.asarray(logit(np.clip(np.asarray(rates), _MOST_EXTREME_RATE, 1 - _MOST_EXTREME_RATE)))
