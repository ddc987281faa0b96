"""The comparison that a plan imagines, to give the power for an effect of a stated size."""

from dataclasses import replace

import numpy as np
from scipy.optimize import brentq

from pd_game.errors import PdlabError
from pdlab.planning.comparisons import Comparison, Condition
from pdlab.planning.populations import Learners, Population
from pdlab.planning.simulation import simulate
from pdlab.planning.treatments import PlannedTreatment, Schedule

EFFECT = 0.2
_MOST_LEAN = 8.0
_TRIAL_WORK = 2_000_000


def imagined_comparison(first: PlannedTreatment, effect: float | None, seed: int) -> Comparison:
    """The first part in earnest, against itself with subjects who cooperate less, or more.

    If the treatment has several such parts, the same subjects play both, in both orders.
    """
    place = first.paid[0]
    population, change = _shifted(first, effect, seed)
    title = f"{first.title(place)} {change:+z.2f}"
    if len(first.paid) == 1:
        other = replace(_with_population(first, place, population), name=title)
        return Condition(first, place, first.name), Condition(other, place, title)
    twice = _with_population(first.with_parts(place, place), 1, population)
    schedules = [Schedule(order, s.lengths) for s in twice.schedules for order in ((0, 1), (1, 0))]
    both = replace(twice, name=title, schedules=tuple(schedules))
    return Condition(both, 0, first.title(place)), Condition(both, 1, title)


def _with_population(
    treatment: PlannedTreatment, place: int, population: Population | Learners
) -> PlannedTreatment:
    parts = list(treatment.parts)
    parts[place] = replace(parts[place], population=population)
    return replace(treatment, parts=tuple(parts))


def _shifted(
    treatment: PlannedTreatment, effect: float | None, seed: int
) -> tuple[Population | Learners, float]:
    """The population with the effect, and the change in its cooperation in first rounds."""
    population = treatment.main.population
    if isinstance(population, Learners):
        return _leaning(treatment, population, EFFECT if effect is None else effect, seed)
    shifted = population.shifted(
        min(EFFECT, 0.5 - population.tremble) if effect is None else effect
    )
    return shifted, shifted.first_round_cooperation - population.first_round_cooperation


def _leaning(
    treatment: PlannedTreatment, learners: Learners, effect: float, seed: int
) -> tuple[Learners, float]:
    """Learners whose lean gives the effect. Learning amplifies a lean, so it is found by trial."""
    place = treatment.paid[0]
    groups = int(np.clip(_TRIAL_WORK // treatment.work, 20, 1000))

    def cooperation(lean: float) -> float:
        leaning = _with_population(treatment, place, replace(learners, lean=lean))
        return float(simulate(leaning, groups, seed).parts[place].first_rounds.rates.mean())

    rate = cooperation(0)
    sign = -1 if rate >= 0.5 else 1
    reach = abs(cooperation(sign * _MOST_LEAN) - rate)
    if effect > reach:
        raise PdlabError(
            f"effect is {effect:g}, but these subjects' cooperation in round 1, {rate:.2f}, can "
            f"change by about {reach:.2f} at most. Give a smaller effect."
        )
    size = brentq(
        lambda x: sign * (cooperation(sign * x) - rate) - effect, 0, _MOST_LEAN, xtol=0.02
    )
    source = f"the log odds of C in first rounds are moved by {sign * size:+z.2f}"
    return replace(learners, lean=sign * size, source=source), sign * effect
