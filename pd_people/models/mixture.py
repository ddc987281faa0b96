"""SFEM as a predictor: each subject keeps one strategy, and errs with the chance `tremble`.

The chance of C is the mean over the strategies, weighted by how likely each is given the shares
and the subject's earlier choices. The shares are the same in every treatment.
"""

from functools import cache
from typing import Any

import numpy as np

from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError
from pd_people.model import CompiledModel, Floats, Parameter
from pd_people.models.kernels import kernel
from pd_people.rounds import UNRECORDED, Rounds


@kernel
def _follow(values: Any, memories: Any, rounds: Rounds, plays_c: Any, next_state: Any) -> Floats:
    chances = np.empty(len(rounds))
    strategies = len(plays_c)
    for place, now in enumerate(rounds):
        value, memory = values[now.subject], memories[now.subject]
        weights, states = memory.weights, memory.states
        if not memory.has_played:
            weights[:] = value.vector / value.vector.sum()
            memory.has_played = 1
        if now["round"] == 1:
            states[:] = 0
        says_c = 0.0
        for one in range(strategies):
            says_c += weights[one] * plays_c[one, states[one]]
        chance = value.tremble + (1 - 2 * value.tremble) * says_c
        chances[place] = chance
        # Bayes' rule: a weight grows by its strategy's chance of the choice over the mixture's.
        expected = chance if now.cooperated else 1 - chance
        if_right, if_wrong = (1 - value.tremble) / expected, value.tremble / expected
        total = 0.0
        for one in range(strategies):
            if now.own:
                is_right = plays_c[one, states[one]] == now.cooperated
                weights[one] = max(weights[one] * (if_right if is_right else if_wrong), 1e-200)
            total += weights[one]
            if now.outcome != UNRECORDED:
                states[one] = next_state[one, states[one], now.outcome]
        for one in range(strategies):
            weights[one] /= total  # Rounding errors would otherwise grow from choice to choice.
    return chances


@cache
def mixture(name: str, strategies: tuple[Strategy, ...]) -> CompiledModel:
    """The model with these pure strategies."""
    if mixed := [strategy.name for strategy in strategies if not strategy.is_pure]:
        raise PdlabError(f"The model sfem takes pure strategies, and {mixed[0]} isn't one.")
    count, most_states = len(strategies), max(len(strategy.states) for strategy in strategies)
    plays_c = np.zeros((count, most_states), bool)
    next_state = np.zeros((count, most_states, 4), np.int64)
    for one, strategy in enumerate(strategies):
        for number, state in enumerate(strategy.states):
            plays_c[one, number] = state.action == "C"
            next_state[one, number] = state.next
    shares = {strategy.name: Parameter(1 / count, 1e-6, spread=10) for strategy in strategies}
    memory = [("weights", float, (count,)), ("states", np.int64, (count,)), ("has_played", int)]
    return CompiledModel(
        name,
        shares | {"tremble": Parameter(0.1, 1e-6, 0.5)},
        np.dtype(memory),
        _follow,
        constants=(plays_c, next_state),
        vector=len(shares),
        shares=tuple(shares),
        uses_game=False,
    )
