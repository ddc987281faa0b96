"""The ACT-R agents of `bots.actr` as models of people, with a chance for each action.

In a round an agent makes up to three retrievals, each between two chunks. With logistic noise,
each way in which they can come out (a thought) has a known chance and leads to one action. With
the chance `lapse` the subject ignores it and tosses a coin.

Two things differ from the agents. A retrieval is a presentation, but nobody sees which chunk a
subject retrieved, so each chunk is presented by its chance given the choice. And t^−d is a sum of
exponentials, right to a part in 1,000, so that a round costs the same however long the past is.
"""

import math
from typing import Any

import numpy as np

from pd_game.compiling import compiled
from pd_game.dilemma.game import OUTCOMES
from pd_people.model import CompiledModel, Floats, Parameter
from pd_people.models.kernels import kernel
from pd_people.rounds import CC, CD, DC, DD, UNRECORDED, Rounds

AGE, FEEDBACK = 0.1, 0.97
"""The agents' defaults: the starting presentations' age, and when in a round it is stored."""

_SELF_PAYOFF, _OPPONENT_PERSPECTIVE, _MODELER, _LOOK_AHEAD, _MULTI_PERSPECTIVE = range(5)
_TFT, _ALLD = range(2)
_NOTHING = -1
_MOST_CHUNKS = 8

# t^−d = ∫ exp(d·u − t·e^u) du / Γ(d), by the trapezoid rule in u. The first rate is 0, and stands
# for all the slower ones that are left out.
_STEP = 0.7
_LOG_RATES = -15.0 + _STEP * np.arange(32)
RATES = np.append(0, np.exp(_LOG_RATES[1:]))
_AFTER_A_ROUND = np.exp(-RATES)
_AFTER_FEEDBACK = np.exp(-RATES * (1 - FEEDBACK))

_MEMORY = np.dtype(
    [
        ("weights", float, (len(RATES),)),
        ("traces", float, (_MOST_CHUNKS, len(RATES))),
        ("rounds", np.int64),
        ("last", np.int64),
    ]
)
_THOUGHT = np.dtype(
    [
        ("chance", float),
        ("chunks", np.int64, (3,)),
        ("cooperates", np.bool_),
        ("expects_c", np.bool_),
    ],
    align=True,
)


@kernel
def _follow(values: Any, memories: Any, rounds: Rounds, agent: int) -> Floats:
    """The chance of C in each round, summed over the thoughts that lead to C."""
    chances = np.empty(len(rounds))
    thoughts = np.zeros(8, _THOUGHT)
    totals, retrieved, stored = np.zeros((3, values[0].vector.size))
    for place, now in enumerate(rounds):
        value, memory = values[now.subject], memories[now.subject]
        if memory.rounds == 0:
            set_weights(memory.weights, value.decay)
        if now["round"] == 1:
            memory.last = _NOTHING
        _sum_presentations(value, memory, totals)
        count = _think(agent, totals, value.noise, memory.last, now, thoughts)
        chance = value.lapse / 2
        for thought in thoughts[:count]:
            chance += (1 - value.lapse) * thought.chance * thought.cooperates
        chances[place] = chance

        # Given the choice, Bayes' rule gives each thought its `share` of the presentations.
        retrieved[:] = 0
        expected_c = 0.0
        for thought in thoughts[:count]:
            share = thought.chance
            if now.own:
                agrees = thought.cooperates == now.cooperated
                share *= value.lapse / 2 + (1 - value.lapse) * agrees
                share /= chance if now.cooperated else 1 - chance
            expected_c += share * thought.expects_c
            for chunk in thought.chunks:
                if chunk != _NOTHING:
                    retrieved[chunk] += share
        _store(agent, memory.last, now.outcome, expected_c, stored)
        _pass_round(memory, retrieved, stored)
        memory.last = now.outcome
    return chances


@kernel
def set_weights(weights: Floats, decay: float) -> None:
    """Fill in the weight of each rate, so that Σ weight·exp(−rate·t) is t^−decay."""
    for place in range(len(weights)):
        weights[place] = _STEP * math.exp(decay * _LOG_RATES[place]) / math.gamma(decay)
    weights[0] /= -math.expm1(-decay * _STEP)


@compiled(nogil=True, fastmath={"reassoc"})  # Lets the sum use vector instructions.
def _sum_presentations(value: Any, memory: Any, totals: Floats) -> None:
    """Fill in Σ t^−d of each chunk."""
    of_start = (memory.rounds + AGE) ** -value.decay
    weights, traces = memory.weights, memory.traces
    for chunk in range(len(totals)):
        total = value.vector[chunk] * of_start
        for rate in range(len(RATES)):
            total += weights[rate] * traces[chunk, rate]
        totals[chunk] = total


@kernel
def _pass_round(memory: Any, retrieved: Floats, stored: Floats) -> None:
    traces = memory.traces
    for chunk in range(len(stored)):
        # The tiny addition keeps a trace from fading to a denormal number, which is slow.
        at_start, at_feedback = retrieved[chunk], stored[chunk]
        for rate in range(len(RATES)):
            faded = (traces[chunk, rate] + at_start) * _AFTER_A_ROUND[rate]
            traces[chunk, rate] = faded + at_feedback * _AFTER_FEEDBACK[rate] + 1e-100
    memory.rounds += 1


@kernel
def retrieval_chance(total: float, rival: float, noise: float) -> float:
    """The chance that a chunk beats one rival, from their sums Σ t^−d.

    It is the distribution function of the difference of two logistic draws.
    """
    lead = math.log(total / rival) / noise
    if abs(lead) < 1e-3:
        return 0.5 + lead / 6
    gap = abs(lead)
    rest = -math.expm1(-gap)
    behind = math.exp(-gap) * (gap - rest) / rest**2
    return 1 - behind if lead > 0 else behind


@kernel
def _think(agent: int, totals: Floats, noise: float, last: int, now: Any, thoughts: Any) -> int:
    """Fill in the agent's possible thoughts, and return their number.

    A modeler's chunk for an outcome and the partner's next move is 2·outcome for C, and 1 more
    for D.
    """
    if agent == _SELF_PAYOFF:
        _both(totals, noise, (CC, CD), (DD, DC), thoughts)
        return 4
    if agent == _OPPONENT_PERSPECTIVE:
        _both(totals, noise, (CC, DC), (DD, CD), thoughts)
        return 4
    # Looking two rounds ahead, C pays only if it is answered by C, and D by D. That brings in
    # 1 + gain, for the price of gain now if the partner cooperates and of loss if not.
    pays_against_d = now.loss <= 1 + now.gain
    if agent == _MULTI_PERSPECTIVE:
        tft = retrieval_chance(totals[_TFT], totals[_ALLD], noise)
        _set(thoughts[0], tft, _TFT, last not in (DC, DD) or pays_against_d)
        _set(thoughts[1], 1 - tft, _ALLD, False)
        return 2
    expects_c, if_c, if_d = 0.5, _NOTHING, _NOTHING
    if last != _NOTHING:
        if_c, if_d = 2 * last, 2 * last + 1
        expects_c = retrieval_chance(totals[if_c], totals[if_d], noise)
    if agent == _MODELER:
        _set(thoughts[0], expects_c, if_c, True)
        _set(thoughts[1], 1 - expects_c, if_d, False)
        return 2
    _both(totals, noise, (2 * CC, 2 * CC + 1), (2 * DC + 1, 2 * DC), thoughts[:4])
    _both(totals, noise, (2 * CD, 2 * CD + 1), (2 * DD + 1, 2 * DD), thoughts[4:])
    for place, thought in enumerate(thoughts):
        thought.expects_c = place < 4
        thought.chance *= expects_c if thought.expects_c else 1 - expects_c
        thought.chunks[2] = if_c if thought.expects_c else if_d
        thought.cooperates = thought.cooperates and (thought.expects_c or pays_against_d)
    return 8


@kernel
def _set(thought: Any, chance: float, chunk: int, cooperates: bool) -> None:
    thought.chance = chance
    thought.chunks[0] = chunk
    thought.chunks[1] = thought.chunks[2] = _NOTHING
    thought.cooperates = thought.expects_c = cooperates


@kernel
def _both(
    totals: Floats, noise: float, first: tuple[int, int], second: tuple[int, int], thoughts: Any
) -> None:
    """The four thoughts of two retrievals, where it takes the first chunk of both to cooperate."""
    one = retrieval_chance(totals[first[0]], totals[first[1]], noise)
    other = retrieval_chance(totals[second[0]], totals[second[1]], noise)
    for place in range(4):
        row, column = divmod(place, 2)
        chance = (1 - one if row else one) * (1 - other if column else other)
        _set(thoughts[place], chance, first[row], place == 0)
        thoughts[place].chunks[1] = second[column]


@kernel
def _store(agent: int, last: int, outcome: int, expected_c: float, stored: Floats) -> None:
    """Fill in how much each chunk is presented at the round's feedback."""
    stored[:] = 0
    if outcome == UNRECORDED:
        return
    partner_defected = outcome in (CD, DD)
    if agent in (_SELF_PAYOFF, _OPPONENT_PERSPECTIVE):
        stored[outcome] = 1
    elif agent == _MULTI_PERSPECTIVE:
        stored[_TFT] = partner_defected == (last in (DC, DD))
        stored[_ALLD] = partner_defected
    elif last != _NOTHING:  # A modeler stores only a move that it didn't predict.
        stored[2 * last + partner_defected] = expected_c if partner_defected else 1 - expected_c


def _model(agent: int, name: str, chunks: tuple[str, ...]) -> CompiledModel:
    presentations = Parameter(3, 0.001, 1000, spread=1000)
    parameters = {f"start_{chunk.lower()}": presentations for chunk in chunks} | {
        "decay": Parameter(0.5, 0.001, 3, spread=3),
        "noise": Parameter(0.5, 0.01, 100, spread=10),
        "lapse": Parameter(0.1, 1e-6, 1),
    }
    return CompiledModel(
        f"actr:{name}",
        parameters,
        _MEMORY,
        _follow,
        constants=(agent,),
        vector=len(chunks),
        uses_game=agent in (_LOOK_AHEAD, _MULTI_PERSPECTIVE),
    )


_TRANSITIONS = tuple(outcome + move for outcome in OUTCOMES for move in "CD")

AGENTS = {
    name: _model(agent, name, chunks)
    for agent, name, chunks in (
        (_SELF_PAYOFF, "self-payoff", OUTCOMES),
        (_OPPONENT_PERSPECTIVE, "opponent-perspective", OUTCOMES),
        (_MODELER, "modeler", _TRANSITIONS),
        (_LOOK_AHEAD, "look-ahead", _TRANSITIONS),
        (_MULTI_PERSPECTIVE, "multi-perspective", ("TFT", "AllD")),
    )
}
