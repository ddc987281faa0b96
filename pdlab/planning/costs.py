"""The distributions of rounds, minutes and payments."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from scipy.signal import fftconvolve
from scipy.stats import nbinom

from pd_game.rules.lengths import rounds_played
from pd_game.seeds import derive_seed
from pd_lab.design.design import Design
from pdlab.planning.invitations import invitations
from pdlab.planning.played import Played, PlayedPart
from pdlab.planning.settings import PlannedSession
from pdlab.planning.theory import theory
from pdlab.planning.treatments import PlannedTreatment

_LAB_SESSIONS = 4000
_QUANTILES = {"p05": 0.05, "p50": 0.5, "p95": 0.95}
_MEASURED = (
    *("supergames", "rounds", "minutes", "points", "payment"),
    *("first_round_cooperation", "cooperation"),
)


def outcomes(treatment: PlannedTreatment, played: Played) -> dict[str, Any]:
    """A treatment's entry in the plan's JSON. Its theory is that of its first part in earnest."""
    return {
        "treatment": treatment.name,
        "theory": theory(treatment.main.design.rules),
        **{name: describe(getattr(played, name)) for name in _MEASURED},
        "rounds_without_limit": rounds_without_limit(treatment),
        "cut_short": float((played.supergames < treatment.supergames).mean()),
        "currency": treatment.main.design.currency,
        "population": treatment.main.population.to_dict(),
        "parts": [_of_part(treatment, place, one) for place, one in enumerate(played.parts)],
        "simulated_groups": len(played.minutes),
    }


def _of_part(treatment: PlannedTreatment, place: int, played: PlayedPart) -> dict[str, Any]:
    part = treatment.parts[place]
    return {
        "part": part.name,
        "title": treatment.title(place),
        "practice": part.design.practice,
        "theory": theory(part.design.rules),
        "population": part.population.to_dict(),
        "rounds": describe(played.rounds),
        "first_round_cooperation": describe(played.first_rounds.rates),
        "cooperation": describe(played.all_rounds.rates),
        "first_rounds_by_supergame": played.first_rounds_by_supergame,
    }


def lab_session_outcomes(
    session: PlannedSession,
    treatments: list[tuple[PlannedTreatment, Played]],
    count: int,
    seed: int,
) -> dict[str, Any]:
    """The entry in the plan's JSON for `count` lab sessions of one kind."""
    drawn = _whole_lab_sessions(treatments, derive_seed(seed, "lab sessions", session.name))
    fees = session.left_over * session.setup.designs[0].participation_fee
    return {
        "name": session.name,
        "count": count,
        "subjects": session.subjects,
        "matching_groups": len(session.full_groups),
        "minutes": describe(drawn["minutes"]),
        "cost": describe((drawn["cost"] + fees).round(2)),
        "cut_short": float(drawn["cut_short"].mean()),
        "currency": session.setup.designs[0].currency,
        **asdict(invitations([treatment for treatment, _ in treatments])),
    }


def describe(values: np.ndarray) -> dict[str, float]:
    """The mean and the quantiles."""
    quantiles = np.quantile(values, list(_QUANTILES.values()), method="inverted_cdf")
    return {
        "mean": float(values.mean()),
        **dict(zip(_QUANTILES, map(float, quantiles), strict=True)),
    }


def rounds_without_limit(treatment: PlannedTreatment) -> dict[str, float]:
    """The exact mean and quantiles of the rounds in all supergames of all parts."""
    designs = [part.design for part in treatment.parts]
    if treatment.lengths_are_set:
        totals = [
            sum(
                rounds_played(length, design.rules.block_length)
                for design, lengths in zip(designs, schedule.lengths, strict=True)
                for length in lengths
            )
            for schedule in treatment.schedules
        ]
        return describe(np.array(totals))
    mean, chances = 0.0, np.ones(1)
    for own_mean, own_chances in map(_rounds_of_part, designs):
        mean += own_mean
        chances = fftconvolve(chances, own_chances)
    at_most = np.cumsum(chances) + 1e-12  # Rounding must not move a quantile that is met exactly.
    return {"mean": mean, **{key: float((at_most >= q).argmax()) for key, q in _QUANTILES.items()}}


def _rounds_of_part(design: Design) -> tuple[float, np.ndarray]:
    """The mean, and the chance of each number of rounds from 0.

    The blocks of a supergame are geometric. A known length is one block, after which it ends.
    """
    block, goes_on = design.rules.known_length or design.rules.block_length or 1, 0.0
    if not design.rules.known_length:
        goes_on = design.delta**block
    blocks = nbinom(design.supergames, 1 - goes_on, loc=design.supergames)
    counts = np.arange(int(blocks.ppf(1 - 1e-9)) + 1)
    chances = np.zeros(block * counts[-1] + 1)
    chances[::block] = blocks.pmf(counts)
    return float(block * blocks.mean()), chances


def _whole_lab_sessions(
    treatments: Sequence[tuple[PlannedTreatment, Played]], seed: int
) -> dict[str, np.ndarray]:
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
