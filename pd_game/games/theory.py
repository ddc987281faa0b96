"""The theory of any stage game: its pure equilibria, and what repetition can sustain.

The best profile is the one with the most points among those in which all choose the same action.
The critical δ is the least at which it is sustained by reverting for good to the pure equilibrium
with the fewest points. With ordered moves, later movers revert within the round.

Efficiency is (mean points − `low`) / (`high` − `low`). `high` is the greatest mean points and `low`
those of the worst pure equilibrium. Where there is none, or it has the greatest mean points, `low`
is the least mean points of any profile. In the logit game both are those of continuous prices.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, singledispatch
from itertools import combinations_with_replacement, permutations, product
from typing import Any

import numpy as np

from pd_game.dilemma.game import COOPERATE, Dilemma
from pd_game.games.formulas import Bertrand, Logit, PublicGoods
from pd_game.rules.stage import Profile, StageGame

MOST_LISTED = 200
_ROUNDING = 1e-9

Ids = tuple[int, ...]


@dataclass(frozen=True)
class Theory:
    """What is known of a stage game. `best` and `worst` are None where there is no such profile.

    `equilibria` are the pure Nash equilibria of simultaneous moves. Where they are many they are
    listed `up_to_symmetry`, and there may be a number of `unlisted` ones. `scale` says in words
    what `low` and `high` are.
    """

    equilibria: tuple[Profile, ...]
    up_to_symmetry: bool
    unlisted: int
    worst: Profile | None
    best: Profile | None
    critical_delta: float | None
    low: float
    high: float
    scale: str

    def efficiency(self, mean_points: Any) -> Any:
        """The efficiency of a round with these mean points, for a number or an array."""
        return (mean_points - self.low) / ((self.high - self.low) or math.nan)


@cache
def theory_of(stage: StageGame) -> Theory:
    """Work out a game's theory."""
    found = _equilibria(stage)
    worst = min(found, key=lambda ids: round(_mean_points(stage, ids), 9), default=None)
    best = max(_alike(stage), key=lambda ids: round(_mean_points(stage, ids), 9), default=None)
    unlisted = _unlisted(stage)
    up_to_symmetry = stage.is_symmetric and bool(unlisted or _orders(found) > MOST_LISTED)
    if stage.is_symmetric and not up_to_symmetry:
        found = sorted({order for ids in found for order in _in_any_order(ids)})

    def named(ids: Ids) -> Profile:
        return tuple(names[action] for names, action in zip(stage.actions, ids, strict=True))

    return Theory(
        tuple(map(named, found[:MOST_LISTED])),
        up_to_symmetry,
        unlisted + len(found[MOST_LISTED:]),
        named(worst) if worst else None,
        named(best) if best else None,
        _critical_delta(stage, best, worst) if best and worst else None,
        *_scale(stage, worst),
    )


def cooperative_action(stage: StageGame) -> str | None:
    """The action that all choose in the best profile, if that pays more than an equilibrium."""
    if isinstance(stage, Dilemma):
        return COOPERATE
    theory = theory_of(stage)
    if not (theory.best and theory.worst):
        return None
    pays_more = sum(stage.points(theory.best)) > sum(stage.points(theory.worst)) + _ROUNDING
    return theory.best[0] if pays_more else None


def replies(stage: StageGame, role: int, profile: Sequence[Any]) -> np.ndarray:
    """A role's points for each of its actions (the last axis), against the others in `profile`."""
    ids = [np.asarray(action)[..., None] for action in profile]
    ids[role] = np.arange(len(stage.actions[role]))
    return np.asarray(stage.payoff(role, np.broadcast_arrays(*ids)))


def are_best_replies(stage: StageGame, role: int, profile: Sequence[Any]) -> np.ndarray:
    """For each of a role's actions (the last axis), whether none earns more against `profile`."""
    points = replies(stage, role, profile)
    return np.asarray(points >= points.max(axis=-1, keepdims=True) - _ROUNDING)


def _mean_points(stage: StageGame, profile: Sequence[Any]) -> Any:
    return sum(stage.payoff(role, profile) for role in range(stage.players)) / stage.players


def _alike(stage: StageGame) -> list[Ids]:
    """The profiles in which all choose the action of the same name."""
    shared = [name for name in stage.actions[0] if all(name in known for known in stage.ids)]
    return [tuple(known[name] for known in stage.ids) for name in shared]


def _equilibria(stage: StageGame) -> list[Ids]:
    """The pure equilibria; in a symmetric game, up to symmetry."""
    found = np.array(list(_candidates(stage)))
    for role in range(stage.players):
        profile = list(found.T)
        most = replies(stage, role, profile).max(axis=-1)
        found = found[stage.payoff(role, profile) >= most - _ROUNDING]
    return list(map(tuple, found.tolist()))


@singledispatch
def _candidates(stage: StageGame) -> Iterable[Ids]:
    """Profiles among which are all the equilibria, but for the `_unlisted`."""
    return _profiles(stage)


@_candidates.register
def _(stage: PublicGoods) -> Iterable[Ids]:
    return [(0,) * stage.players]  # Keeping everything is dominant.


@_candidates.register
def _(stage: Bertrand) -> Iterable[Ids]:
    """Firms at different prices are in equilibrium only if two of them are at 0."""
    if _unlisted(stage):
        return _alike(stage)
    rest = combinations_with_replacement(range(stage.highest + 1), stage.players - 2)
    return sorted({*_alike(stage), *((0, 0, *prices) for prices in rest)})


@_candidates.register
def _(stage: Logit) -> Iterable[Ids]:
    """Prices are strategic complements, so all equilibria lie between two symmetric ones."""
    symmetric = [
        ids[0]
        for ids in _alike(stage)
        if stage.payoff(0, ids) >= replies(stage, 0, ids).max() - _ROUNDING
    ]
    return combinations_with_replacement(range(symmetric[0], symmetric[-1] + 1), stage.players)


def _unlisted(stage: StageGame) -> int:
    """The number of equilibria, up to symmetry, that are too many even to look at."""
    if not isinstance(stage, Bertrand):
        return 0
    count = math.comb(stage.highest + stage.players - 2, stage.players - 2) - 1
    return count if count > MOST_LISTED else 0


def _profiles(stage: StageGame) -> Iterable[Ids]:
    """All profiles; in a symmetric game, up to symmetry."""
    if stage.is_symmetric:
        return combinations_with_replacement(range(len(stage.actions[0])), stage.players)
    return product(*(range(len(names)) for names in stage.actions))


def _orders(profiles: Sequence[Ids]) -> int:
    """How many profiles these are, if the order of the actions counts."""
    return sum(
        math.factorial(len(ids)) // math.prod(math.factorial(ids.count(one)) for one in set(ids))
        for ids in profiles
    )


def _in_any_order(ids: Ids) -> set[Ids]:
    if len(ids) <= 6:
        return set(permutations(ids))
    return {  # Ten players have millions of permutations, though few differ.
        (first, *rest)
        for first in set(ids)
        for rest in _in_any_order(ids[: ids.index(first)] + ids[ids.index(first) + 1 :])
    }


def _critical_delta(stage: StageGame, best: Ids, worst: Ids) -> float | None:
    """The least δ at which nobody gains by leaving `best`, or None if no δ is enough."""
    least = 0.0
    for role in range(stage.players):
        met = best[: role + 1] + worst[role + 1 :] if stage.sequential else best
        deviating = np.delete(replies(stage, role, met), best[role]).max()
        keeping, punished = stage.payoff(role, best), stage.payoff(role, worst)
        if deviating > keeping + _ROUNDING:
            if punished >= keeping - _ROUNDING:
                return None
            least = max(least, float((deviating - keeping) / (deviating - punished)))
    return least


def _scale(stage: StageGame, worst: Ids | None) -> tuple[float, float, str]:
    """The mean points at an efficiency of 0 and of 1, and a sentence on them."""
    if isinstance(stage, Logit):
        low, high = (
            float(stage.profit(0, [price] * stage.players))
            for price in (stage.equilibrium_price, stage.joint_price)
        )
        return low, high, "the equilibrium's profit to the joint optimum's, with any price allowed"
    # In these two, the extremes are reached where all choose alike.
    profiles = _alike(stage) if isinstance(stage, PublicGoods | Bertrand) else _profiles(stage)
    means = _mean_points(stage, list(np.array(list(profiles)).T))
    high = float(means.max())
    if worst and (low := float(_mean_points(stage, worst))) < high - _ROUNDING:
        return low, high, "the mean points of the worst pure equilibrium to the greatest"
    why = "every pure equilibrium is efficient" if worst else "no equilibrium is pure"
    return float(means.min()), high, f"the least mean points of a round to the greatest, as {why}"
