"""The length and cost of a whole lab session, with its spares and a platform's fee."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from pd_game.seeds import derive_seed
from pdlab.planning.design.invitations import invitations
from pdlab.planning.design.settings import PlannedSession
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.estimates.costs import describe
from pdlab.planning.play.played import Played

_LAB_SESSIONS = 4000

_Simulated = Sequence[tuple[PlannedTreatment, Played]]


def lab_session_outcomes(
    session: PlannedSession, treatments: _Simulated, count: int, seed: int
) -> dict[str, Any]:
    """The entry in the plan's JSON for `count` lab sessions of one kind.

    `cost` is for the planned subjects, and `budget` the expected cost with the spares. On a
    platform both include its fee, and a participation fee raised to the least that it allows.
    """
    first = treatments[0][0]
    drawn = _whole_lab_sessions(treatments, derive_seed(seed, "lab sessions", session.name))
    invited = invitations([one for one, _ in treatments], [p.payment.mean() for _, p in treatments])
    least_fee = _least_fee(treatments)
    top_up = max(least_fee - first.main.design.participation_fee, 0)
    with_fee = 1 + (first.guesses.platform_fee if first.platform else 0)
    for_players = drawn["cost"] + top_up * (session.subjects - session.left_over)
    cost = for_players + session.left_over * (first.fixed_pay + top_up)
    paid_out = for_players.mean() + invited.spares_fees + invited.spares * top_up
    return {
        "name": session.name,
        "count": count,
        "subjects": session.subjects,
        "matching_groups": len(session.full_groups),
        "minutes": describe(drawn["minutes"]),
        "cost": describe((with_fee * cost).round(2)),
        "budget": round(with_fee * paid_out, 2),
        "platform": first.platform and first.platform.name,
        "platform_fee": round((with_fee - 1) * paid_out, 2),
        "participation_fee": first.main.design.participation_fee,
        "least_participation_fee": least_fee,
        "cut_short": float(drawn["cut_short"].mean()),
        "currency": first.main.design.currency,
        **asdict(invited),
    }


def _least_fee(treatments: _Simulated) -> float:
    """The participation fee that meets a platform's least hourly pay at the median time."""
    first = treatments[0][0]
    if first.platform is None:
        return 0.0
    minutes = float(np.median(np.concatenate([played.minutes for _, played in treatments])))
    minutes += first.guesses.other_minutes + first.guesses.wait_minutes
    return math.ceil(100 * first.platform.least_hourly_pay * minutes / 60) / 100


def _whole_lab_sessions(treatments: _Simulated, seed: int) -> dict[str, np.ndarray]:
    """Lab sessions put together from simulated matching groups, which don't affect each other."""
    random = np.random.default_rng(seed)
    minutes, cost = np.zeros((2, _LAB_SESSIONS))
    cut = np.zeros(_LAB_SESSIONS, bool)
    for treatment, played in treatments:
        schedules = len(treatment.schedules)  # Each seated group is drawn with its own schedule.
        shape = _LAB_SESSIONS, treatment.groups
        turns = random.integers(len(played.minutes) // schedules, size=shape)
        drawn = turns * schedules + np.arange(treatment.groups) % schedules
        minutes = np.maximum(minutes, played.minutes[drawn].max(axis=1))
        cost += played.payment.sum(axis=1)[drawn].sum(axis=1)
        cut |= (played.supergames[drawn] < treatment.supergames).any(axis=1)
    return {"minutes": minutes, "cost": cost, "cut_short": cut}
