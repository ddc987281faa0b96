"""The distributions of rounds, minutes and payments."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

import numpy as np
from scipy.signal import fftconvolve
from scipy.stats import nbinom

from pd_game.rules.lengths import rounds_played
from pd_lab.design.design import Design
from pdlab.planning.design.theory import theory
from pdlab.planning.design.treatments import PlannedTreatment
from pdlab.planning.play.played import Played, PlayedPart

_QUANTILES = {"p05": 0.05, "p50": 0.5, "p95": 0.95}
_MEASURED = ("supergames", "rounds", "minutes", "points", "payment")


def outcomes(
    treatments: Sequence[PlannedTreatment], played: Mapping[str, Played]
) -> list[dict[str, Any]]:
    """The treatments' entries in the plan's JSON.

    Each has the `equal_pay_rate` at which its subjects would earn the mean payment of all
    treatments in its currency.
    """
    entries = [_of_treatment(one, played[one.name]) for one in treatments]
    for treatment, entry in zip(treatments, entries, strict=True):
        same_currency = (
            e["payment"]["mean"] for e in entries if e["currency"] == entry["currency"]
        )
        for_points = fmean(same_currency) - treatment.fixed_pay
        points = np.maximum(played[treatment.name].points, 0).mean()
        possible = for_points > 0 and points > 0
        entry["equal_pay_rate"] = float(f"{for_points / points:.3g}") if possible else None
    return entries


def _of_treatment(treatment: PlannedTreatment, played: Played) -> dict[str, Any]:
    """The theory is that of the first part that is no practice."""
    return {
        "treatment": treatment.name,
        "theory": theory(treatment.main.design),
        **{name: describe(getattr(played, name)) for name in _MEASURED},
        f"first_round_{played.measure}": describe(played.first_rounds),
        played.measure: describe(played.all_rounds),
        "rounds_without_limit": rounds_without_limit(treatment),
        "cut_short": float((played.supergames < treatment.supergames).mean()),
        "below_zero": float((played.points < 0).mean()),
        "subjects": treatment.groups * treatment.people,
        "rate": treatment.main.design.real_world_currency_per_point,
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
        "theory": theory(part.design),
        "population": part.population.to_dict(),
        "rounds": describe(played.rounds),
        f"first_round_{treatment.measure}": describe(played.first_rounds.rates),
        treatment.measure: describe(played.all_rounds.rates),
        "first_rounds_by_supergame": played.first_rounds_by_supergame,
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
    before_draws = design.supergames * (design.rules.certain_rounds - 1)
    return float(before_draws + block * blocks.mean()), np.pad(chances, (before_draws, 0))
