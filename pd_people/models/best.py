"""pdlab's own model: types of subject, habits, and learning between supergames.

The log-odds of C are a sum: a level for the situation (the first round, or the last outcome), the
game's δ − δ_RD, the subject's type, their habit in that situation, and what they have just been
through. The type is normal and unseen, so the chance of C is a mean over types, weighted by how
well each fits the subject's earlier choices. docs/methods/best.md has every term.
"""

import math
from typing import Any

import numpy as np

from pd_people.model import CompiledModel, Floats, Parameter
from pd_people.models.kernels import kernel
from pd_people.rounds import CC, CD, DC, DD, UNRECORDED, Rounds

_TYPES = np.linspace(-2.8, 2.8, 9)
_TYPE_SHARES = np.exp(-(_TYPES**2) / 2) / np.exp(-(_TYPES**2) / 2).sum()
_NO_ROUND = 4
"""Stands for the outcome of a round before the first."""

# A tally is a faded count of D and of C.
_MEMORY = np.dtype(
    [
        ("type_weights", float, (len(_TYPES),)),
        ("type_odds_against", float, (len(_TYPES),)),
        ("after_one", float, (5, 2)),  # Tallies of own choices, by the last outcome.
        ("after_two", float, (5, 5, 2)),  # The same, by the last two outcomes.
        ("trust", float),  # A fading mean of partners' openings, from −1 for D to 1 for C.
        ("mood", float),  # The same of own choices.
        ("goodwill", float),  # The same of this partner's moves, up to the last but one.
        ("supergames", np.int64),
        ("opening", float),  # From here on, of the latest supergame: 1 for C and −1 for D.
        ("earned", float),
        ("relative_length", float),  # Its rounds over the expected number.
        ("last", np.int64),
        ("before_last", np.int64),
        ("streak", np.int64),  # How many rounds running have had the last outcome.
    ]
)


@kernel
def _follow(values: Any, memories: Any, rounds: Rounds) -> Floats:
    chances = np.empty(len(rounds))
    for place, now in enumerate(rounds):
        value, memory = values[now.subject], memories[now.subject]
        if now["round"] == 1:
            log_odds = _opening_log_odds(value, memory)
            _begin_supergame(value, memory)
        else:
            log_odds = _later_log_odds(value, memory)
        delta_rd = (now.gain + now.loss) / (1 + now.gain + now.loss)
        log_odds += value.incentive * (now.delta - delta_rd)
        chances[place] = _weigh_types(memory, log_odds, now)
        _remember(value, memory, now)
    return chances


@kernel
def _habit(cooperated: float, defected: float) -> float:
    """The log-odds of C in a tally, with half a choice added on either side."""
    return math.log((cooperated + 0.5) / (defected + 0.5))


@kernel
def _opening_log_odds(value: Any, memory: Any) -> float:
    log_odds = value.first + value.novice / (memory.supergames + 1)
    if memory.supergames > 0:
        tally = memory.after_one
        log_odds += value.opening_habit * _habit(tally[_NO_ROUND, 1], tally[_NO_ROUND, 0])
        log_odds += value.trust * memory.trust
        log_odds += value.success * (memory.last == CC)
        log_odds += value.reinforcement * math.asinh(memory.opening * memory.earned)
        log_odds += value.length * math.log(memory.relative_length)
    return float(log_odds)


@kernel
def _later_log_odds(value: Any, memory: Any) -> float:
    last, before, one, two = memory.last, memory.before_last, memory.after_one, memory.after_two
    habits = _habit(one[last, 1], one[last, 0]) + _habit(two[before, last, 1], two[before, last, 0])
    log_odds = (value.after_cc, value.after_cd, value.after_dc, value.after_dd)[last]
    log_odds += value.habit * habits + value.mood * memory.mood + value.goodwill * memory.goodwill
    if memory.streak > 1 and last != DD:
        per_log_round = value.exploited if last == CD else value.tempted
        log_odds += per_log_round * math.log(memory.streak)
    return float(log_odds)


@kernel
def _begin_supergame(value: Any, memory: Any) -> None:
    """With the chance `type_change`, a subject draws a new type."""
    weights = memory.type_weights
    for kind in range(len(_TYPES)):
        if memory.supergames == 0:
            weights[kind] = _TYPE_SHARES[kind]
            memory.type_odds_against[kind] = math.exp(-value.type_spread * _TYPES[kind])
        weights[kind] += value.type_change * (_TYPE_SHARES[kind] - weights[kind])
    memory.supergames += 1
    memory.last = memory.before_last = _NO_ROUND
    memory.earned = memory.goodwill = 0.0


@kernel
def _weigh_types(memory: Any, log_odds: float, now: Any) -> float:
    """The chance of C over all types. Then the choice updates their weights, by Bayes' rule."""
    weights, odds_against = memory.type_weights, math.exp(-min(max(log_odds, -30.0), 30.0))
    chance = total = 0.0
    for kind in range(len(_TYPES)):
        against = odds_against * memory.type_odds_against[kind]
        of_type = 1 / (1 + against)
        chance += weights[kind] * of_type
        if now.own:
            weights[kind] *= of_type if now.cooperated else against * of_type
        total += weights[kind]
    for kind in range(len(_TYPES)):
        weights[kind] = weights[kind] / total + 1e-200  # No type is ruled out by rounding.
    return min(chance, 1.0)


@kernel
def _remember(value: Any, memory: Any, now: Any) -> None:
    last, before, sign = memory.last, memory.before_last, 1.0 if now.cooperated else -1.0
    if now.own:
        one, two = memory.after_one, memory.after_two
        for action in range(2):
            chosen = action == now.cooperated
            one[last, action] = value.memory * one[last, action] + chosen
            two[before, last, action] = value.memory * two[before, last, action] + chosen
        memory.mood = (memory.mood + sign) / 2
    memory.relative_length = now["round"] * (1 - now.delta)
    if last == _NO_ROUND:
        memory.opening = sign
    else:
        memory.goodwill = (memory.goodwill + (1.0 if last in (CC, DC) else -1.0)) / 2
    if now.outcome == UNRECORDED:
        return
    if last == _NO_ROUND:
        memory.trust += 0.2 * ((1.0 if now.outcome in (CC, DC) else -1.0) - memory.trust)
    memory.earned += (1.0, -now.loss, 1 + now.gain, 0.0)[now.outcome]
    memory.streak = memory.streak + 1 if now.outcome == last else 1
    memory.before_last, memory.last = last, now.outcome


# The priors are round numbers, so that no fit carries over into a held-out score. They matter
# only to small data sets, and to terms that the data say nothing about.
_WEIGHT = Parameter(0, spread=2)

BEST = CompiledModel(
    "best",
    {
        "first": _WEIGHT,
        "after_cc": Parameter(1, spread=2),
        "after_cd": _WEIGHT,
        "after_dc": _WEIGHT,
        "after_dd": Parameter(-1, spread=2),
        "incentive": Parameter(1, spread=2),
        "type_spread": Parameter(1, 0, 5, spread=1),
        "type_change": Parameter(0.05, 0, 1, spread=0.2),
        "opening_habit": Parameter(0.5, spread=1),
        "habit": Parameter(0.5, spread=1),
        "memory": Parameter(0.8, 0, 1, spread=0.3),
        "novice": _WEIGHT,
        "trust": _WEIGHT,
        "success": _WEIGHT,
        "reinforcement": _WEIGHT,
        "length": _WEIGHT,
        "mood": _WEIGHT,
        "goodwill": _WEIGHT,
        "exploited": _WEIGHT,
        "tempted": _WEIGHT,
    },
    _MEMORY,
    _follow,
)
