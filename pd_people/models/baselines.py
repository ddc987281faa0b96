"""Two yardsticks in which everyone is alike and nobody learns.

`constant` has one chance of C. `memory-one` has five: for the first round, and after each outcome.
"""

from typing import Any

import numpy as np

from pd_people.model import CompiledModel, Floats, Parameter
from pd_people.models.kernels import kernel
from pd_people.rounds import Rounds

_MEMORY = np.dtype([("last", np.int64)])


@kernel
def _follow_constant(values: Any, memories: Any, rounds: Rounds) -> Floats:
    chances = np.empty(len(rounds))
    for place, now in enumerate(rounds):
        chances[place] = values[now.subject].p
    return chances


@kernel
def _follow_memory_one(values: Any, memories: Any, rounds: Rounds) -> Floats:
    chances = np.empty(len(rounds))
    for place, now in enumerate(rounds):
        value, memory = values[now.subject], memories[now.subject]
        after = (value.p_cc, value.p_cd, value.p_dc, value.p_dd)
        chances[place] = value.p_first if now["round"] == 1 else after[memory.last]
        memory.last = now.outcome
    return chances


CONSTANT = CompiledModel(
    "constant", {"p": Parameter.chance(0.5)}, _MEMORY, _follow_constant, uses_game=False
)
MEMORY_ONE = CompiledModel(
    "memory-one",
    dict.fromkeys(("p_first", "p_cc", "p_cd", "p_dc", "p_dd"), Parameter.chance(0.5)),
    _MEMORY,
    _follow_memory_one,
    uses_game=False,
)
