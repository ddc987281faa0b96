"""Initial-round learning with semi-grim, of Fudenberg and Karreskog Rehbinder (2024).

A subject opens with C with the chance logistic(α + β(δ − δ_RD) + e). Experience e starts at 0,
and after each supergame grows by λ·a·V: a is 1 if they opened with C and −1 if with D, and V is
the sum of their payoffs in it, on the scale where R = 1 and P = 0. In later rounds the chance of C
is p_cc after CC, p_dd after DD, and p_mixed otherwise.
"""

import math
from typing import Any

import numpy as np

from pd_people.model import CompiledModel, Floats, Parameter
from pd_people.models.kernels import kernel
from pd_people.rounds import UNRECORDED, Rounds

_MEMORY = np.dtype(
    [
        ("experience", float),  # e
        ("opening", float),  # a, of the current supergame.
        ("last", np.int64),  # The last round's outcome: 0 to 3 for CC, CD, DC and DD.
    ]
)


@kernel
def _follow(values: Any, memories: Any, rounds: Rounds) -> Floats:
    """The chance of C in each of `rounds`, which may be of many subjects.

    `now` has the fields of `rounds.ROUND`, `value` the subject's parameters, and `memory` their
    fields of `_MEMORY`. Each round first sets its chance, and only then reads `now.cooperated` and
    `now.outcome`, which the subject didn't know when they chose.
    """
    chances = np.empty(len(rounds))
    for place, now in enumerate(rounds):
        value, memory = values[now.subject], memories[now.subject]
        if now["round"] == 1:
            delta_rd = (now.gain + now.loss) / (1 + now.gain + now.loss)
            leaning = value.alpha + value.beta * (now.delta - delta_rd) + memory.experience
            chances[place] = 1 / (1 + math.exp(-leaning))
            memory.opening = 1.0 if now.cooperated else -1.0
        else:
            after_outcome = (value.p_cc, value.p_mixed, value.p_mixed, value.p_dd)
            chances[place] = after_outcome[memory.last]
        # Experience is read only in a first round, so it can grow round by round.
        if now.outcome != UNRECORDED:
            payoffs = (1.0, -now.loss, 1 + now.gain, 0.0)  # R, S, T and P.
            memory.experience += value["lambda"] * memory.opening * payoffs[now.outcome]
        memory.last = now.outcome
    return chances


IRL_SG = CompiledModel(
    "irl-sg",
    {
        "alpha": Parameter(0),
        "beta": Parameter(1),
        "lambda": Parameter(0.05),
        "p_cc": Parameter.chance(0.9),
        "p_mixed": Parameter.chance(0.4),
        "p_dd": Parameter.chance(0.1),
    },
    _MEMORY,
    _follow,
)
