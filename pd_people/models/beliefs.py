"""Belief learning, after Dal Bó and Fréchette (2011).

A subject takes Grim or AllD for each supergame. They keep a weight on partners playing each, which
starts at `prior_grim` and `prior_alld`. After a supergame both weights are multiplied by θ, and the
one that matches the partner's opening grows by 1. In supergame t they take Grim with the chance
logistic(advantage / (λ_fixed + φ^t λ_fading)), where the advantage is the expected payoff of Grim
less that of AllD under their belief, on the scale where R = 1 and P = 0.

The opening shows which strategy they took. In later rounds they follow it, but for a tremble.
"""

import math
from typing import Any

import numpy as np

from pd_people.model import CompiledModel, Floats, Parameter
from pd_people.models.kernels import kernel
from pd_people.rounds import CC, DC, UNRECORDED, Rounds

_MEMORY = np.dtype(
    [
        ("grim", float),
        ("alld", float),
        ("fading_noise", float),
        ("has_played", np.bool_),
        ("cooperating", np.bool_),
    ],
    align=True,
)


@kernel
def _follow(values: Any, memories: Any, rounds: Rounds) -> Floats:
    chances = np.empty(len(rounds))
    for place, now in enumerate(rounds):
        value, memory = values[now.subject], memories[now.subject]
        if now["round"] > 1:
            chances[place] = 1 - value.tremble if memory.cooperating else value.tremble
            memory.cooperating = memory.cooperating and now.outcome == CC
            continue
        if not memory.has_played:
            memory.grim, memory.alld = value.prior_grim, value.prior_alld
            memory.fading_noise = value.lambda_fading
            memory.has_played = True
        belief = memory.grim / (memory.grim + memory.alld)
        grim_pays = belief / (1 - now.delta) - (1 - belief) * now.loss
        alld_pays = belief * (1 + now.gain)
        memory.fading_noise *= value.phi
        noise = value.lambda_fixed + memory.fading_noise
        chances[place] = 1 / (1 + math.exp((alld_pays - grim_pays) / noise))
        memory.cooperating = now.cooperated and now.outcome == CC
        if now.outcome != UNRECORDED:
            met_grim = now.outcome in (CC, DC)
            memory.grim = value.theta * memory.grim + met_grim
            memory.alld = value.theta * memory.alld + (not met_grim)
    return chances


BELIEF_LEARNING = CompiledModel(
    "belief-learning",
    {
        "prior_grim": Parameter(1, 0.001, 1000),
        "prior_alld": Parameter(1, 0.001, 1000),
        "theta": Parameter(0.8, 0, 1),
        "lambda_fixed": Parameter(1, 0.01, 1000),
        "lambda_fading": Parameter(1, 0, 1000),
        "phi": Parameter(0.8, 0, 0.999),
        "tremble": Parameter(0.1, 1e-6, 0.5),
    },
    _MEMORY,
    _follow,
)
