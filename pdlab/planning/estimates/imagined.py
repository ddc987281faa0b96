"""The comparison that a plan imagines, to give the power for an effect of a stated size."""

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from itertools import product

import numpy as np
from scipy.optimize import brentq

from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.rules.stage import StageGame
from pdlab.planning.design.measures import COOPERATION, EFFICIENCY, WORDS
from pdlab.planning.design.populations import Learners, Population
from pdlab.planning.design.strategies import AnyStrategy, GameStrategy
from pdlab.planning.design.treatments import PlannedPart, PlannedTreatment, Schedule
from pdlab.planning.estimates.comparisons import Comparison, Condition
from pdlab.planning.play.played import Played
from pdlab.planning.play.simulation import simulate

EFFECT = 0.2
_MOST_LEAN = 8.0
_TOLERANCE = 0.004
_TRIAL_WORK, _TRIAL_SUBJECTS = 2_000_000, 60
_MOST_MISS = 0.025


def imagined_comparison(first: PlannedTreatment, effect: float | None, seed: int) -> Comparison:
    """The first paid part, against itself with subjects who cooperate less, or more.

    If the treatment has several such parts, the same subjects play both, in both orders.
    """
    place = first.paid[0]
    population, change = _shifted(first, effect, seed)
    title = f"{first.title(place)} {change:+z.2f}"
    if len(first.paid) == 1:
        other = replace(first.with_population(place, population), name=title)
        return Condition(first, place, first.name), Condition(other, place, title, True)
    twice = first.with_parts(place, place).with_population(1, population)
    schedules = [Schedule(order, s.lengths) for s in twice.schedules for order in ((0, 1), (1, 0))]
    both = replace(twice, name=title, schedules=tuple(schedules))
    return Condition(both, 0, first.title(place)), Condition(both, 1, title, True)


def as_simulated(comparison: Comparison, played: Mapping[str, Played]) -> Comparison:
    """The comparison, with the simulated change in its title if the small trials missed it."""
    first, other = comparison
    if _is_exact(first.treatment, first.treatment.parts[first.place]):
        return comparison
    own, changed = (np.mean(np.asarray(c.units(played, "first_rounds").rates)) for c in comparison)
    if abs(changed - own - float(other.title.rpartition(" ")[2])) <= _MOST_MISS:
        return comparison
    return first, replace(other, title=f"{first.title} {changed - own:+z.2f}")


def _is_exact(treatment: PlannedTreatment, part: PlannedPart) -> bool:
    """Whether cooperation in first rounds follows from the population alone."""
    return _is_proportional(treatment, part) and not part.has_machines_for_subjects


def _is_proportional(treatment: PlannedTreatment, part: PlannedPart) -> bool:
    """Whether the measure in first rounds changes in proportion to the shares."""
    is_dilemma = isinstance(part.design.rules.game, Game) and treatment.measure == COOPERATION
    return is_dilemma and isinstance(part.population, Population)


def _extreme(part: PlannedPart, measure: str, sign: int) -> AnyStrategy:
    """A strategy whose followers raise the measure, or with a negative `sign` lower it."""
    stage = part.design.stage
    if isinstance(part.design.rules.game, Game):
        return strategy("TFT" if sign > 0 else "AllD")
    if measure not in (COOPERATION, EFFICIENCY):
        return GameStrategy.always([names[0 if sign > 0 else -1] for names in stage.actions], stage)
    if (best := cooperative_action(stage)) is None:
        most = max(_profiles(stage), key=lambda profile: sign * sum(stage.points(profile)))
        return GameStrategy.always(most, stage)
    if sign > 0:
        return GameStrategy.named("Grim", stage)
    worst = theory_of(stage).worst or ()
    return GameStrategy.always([a for a in worst if stage.has_roles or a != best], stage)


def _profiles(stage: StageGame) -> list[tuple[str, ...]]:
    """The profiles that the followers of one strategy can keep to."""
    if stage.is_symmetric:
        return [(action,) * stage.players for action in stage.actions[0]]
    return list(product(*stage.actions))


def _shifted(
    treatment: PlannedTreatment, effect: float | None, seed: int
) -> tuple[Population | Learners, float]:
    """The population with the effect, and the change in its measure in first rounds.

    Learning amplifies a change in the subjects and advice dampens it, so its size is found by
    trial simulations.
    """
    part, place = treatment.main, treatment.paid[0]
    population = part.population
    fewest = max(20, _TRIAL_SUBJECTS // treatment.people)
    groups = int(np.clip(_TRIAL_WORK // treatment.work, fewest, 1000))

    def measure(subjects: Population | Learners) -> float:
        if isinstance(subjects, Population) and _is_exact(treatment, part):
            return subjects.first_round_cooperation
        played = simulate(treatment.with_population(place, subjects), groups, seed)
        return float(played.parts[place].first_rounds.rates.mean())

    rate = measure(population)
    sign = -1 if rate >= 0.5 else 1

    def changed(weight: float) -> Population | Learners:
        """The subjects, changed by this share of the most that is possible."""
        if isinstance(population, Population):
            return population.turned_to(_extreme(part, treatment.measure, sign), weight)
        lean = sign * _MOST_LEAN * weight**2
        source = f"the log odds of cooperating in first rounds are moved by {lean:+z.2f}"
        return replace(population, lean=lean, source=source)

    @cache
    def change(weight: float) -> float:
        return sign * (measure(changed(weight)) - rate) if weight else 0.0

    reach = max(math.floor(100 * change(1.0) + 1e-9) / 100, 0)
    size = min(EFFECT, reach) if effect is None else effect
    if size > max(change(1.0), 0):
        raise PdlabError(
            f"effect is {size:g}, but these subjects' {WORDS[treatment.measure]} in round 1, "
            f"{rate:.2f}, can change by {reach:g} at most. Give a smaller effect."
        )

    def miss(weight: float) -> float:
        """Zero once a trial is close enough, which ends the search."""
        missed = change(weight) - size
        return 0.0 if abs(missed) < _TOLERANCE else missed

    if _is_proportional(treatment, part):
        return changed(size / change(1.0) if size else 0.0), sign * size
    return changed(brentq(miss, 0.0, 1.0, xtol=0.002)), sign * size
