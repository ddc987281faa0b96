"""The search that set what "Metacognition in the Prisoner's Dilemma" leaves open.

It plays about five million runs, so it has a compiled model of the paper's three agents of its
own. The tests check that model against the real agents, and `pdlab replicate metacognition`
reports with the real agents on other seeds. The search narrows the field in stages: few runs for
every candidate, then more for the best. The finalists play studies of the paper's size, since the
targets are for errors that include the sampling noise of 1,000 runs.
"""

from itertools import product
from typing import NamedTuple

import numba
import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.tables import to_text
from bots.actr.parameters import ModelerParameters, Parameters
from pdlab.studies.metacognition.published import (
    JOINT_TARGET,
    PAYOFFS,
    PLAYERS,
    ROUNDS,
    SCORE_TARGET,
    published,
)

SELF_PAYOFF, OPPONENT_PERSPECTIVE, MODELER, TFT, WSLS = range(5)
CC, CD, DC, DD = range(4)
DECAY, NOISE = 0.5, 0.25
# Runs a pairing, studies of that size, and candidates kept.
STAGES = ((100, 1, 120), (600, 1, 30), (3000, 1, 8), (1000, 12, 8))
WANTED_LEAD = 7


class Candidate(NamedTuple):
    presentations: int
    age: float
    feedback: float
    store_correct: bool
    opening: float  # The chance that TFT and WSLS open with C.


GRID = [
    Candidate(*values)
    for values in product(
        (2, 3, 5, 10, 15, 20),
        (0.1, 1, 3, 10, 30, 100),
        (0.5, 0.7, 0.9, 0.95, 0.97, 0.98, 0.99),
        (False, True),
        (1.0, 0.5),
    )
]


@numba.njit(cache=True, fastmath=True, inline="always")
def _retrieve(sums: NDArray, first: int, second: int, now: int, trail: NDArray) -> int:
    """Multiplying a sum by (u / (1 − u))^s adds logistic noise to its logarithm."""
    one, other = np.random.random(), np.random.random()
    luck = (one * (1 - other) / (other * (1 - one))) ** NOISE
    chunk = first if sums[first, now] * luck > sums[second, now] else second
    _present(sums, chunk, now, trail)
    return chunk


@numba.njit(cache=True, fastmath=True, inline="always")
def _present(sums: NDArray, chunk: int, now: int, trail: NDArray) -> None:
    """Add a presentation's share to the chunk's sum in each round to come."""
    for later in range(ROUNDS - now - 1):
        sums[chunk, now + 1 + later] += trail[later]


@numba.njit(cache=True, fastmath=True)
def _pairing(
    kinds: tuple[int, int], runs: int, seed: int, trails: NDArray, correct: bool, opening: float
) -> NDArray:
    """How often a run has each outcome, on average. A move is 0 for C and 1 for D."""
    np.random.seed(seed)
    start, retrieved, stored = trails[0], trails[1], trails[2]
    memories, counts = np.zeros((2, 8, ROUNDS)), np.zeros(4)
    moves, last, predicted = np.zeros(2, np.int64), np.zeros(2, np.int64), np.zeros(2, np.int64)
    both = memories[0], memories[1]
    for _ in range(runs):
        for side in range(2):
            memories[side] = 0 if kinds[side] == MODELER else 1
            memories[side] *= start
        for now in range(ROUNDS):
            for side in range(2):
                kind, sums, cue = kinds[side], both[side], 2 * last[side]
                predicted[side] = -1
                if kind < MODELER:  # Both agents cooperate just if they retrieve CC and DD.
                    with_cc, with_dd = (CD, DC) if kind == SELF_PAYOFF else (DC, CD)
                    hopeful = _retrieve(sums, CC, with_cc, now, retrieved) == CC
                    wary = _retrieve(sums, DD, with_dd, now, retrieved) == DD
                    moves[side] = not (hopeful and wary)
                elif kind == MODELER and sums[cue, now] + sums[cue + 1, now] > 0:
                    moves[side] = _retrieve(sums, cue, cue + 1, now, retrieved) - cue
                    predicted[side] = moves[side]
                elif kind == MODELER or now == 0:
                    moves[side] = np.random.random() >= (0.5 if kind == MODELER else opening)
                else:
                    moves[side] = last[side] % 2 if kind == TFT else last[side] in (CD, DC)
            for side in range(2):
                outcome, theirs = 2 * moves[side] + moves[1 - side], moves[1 - side]
                if kinds[side] < MODELER:
                    _present(both[side], outcome, now, stored)
                elif kinds[side] == MODELER and now and (correct or predicted[side] != theirs):
                    _present(both[side], 2 * last[side] + theirs, now, stored)
                last[side] = outcome
            counts[last[0]] += 1
    return counts / runs


def model(candidate: Candidate, runs: int, seed: int) -> pd.DataFrame:
    """The published table with the model's `model_score` and `model_joint` beside it."""
    rounds = np.arange(ROUNDS)
    start = candidate.presentations * (rounds + float(candidate.age)) ** -DECAY
    trails = np.array(
        [start, (rounds + 1.0) ** -DECAY, (rounds + 1 - candidate.feedback) ** -DECAY]
    )
    table, kinds = published(), list(PLAYERS)
    counts = np.array(
        [
            _pairing((kinds.index(a), kinds.index(b)), runs, seed + cell, trails, *candidate[3:])
            for cell, (a, b) in enumerate(zip(table["agent"], table["opponent"], strict=True))
        ]
    )
    return table.assign(model_score=counts @ PAYOFFS, model_joint=counts[:, CC] / ROUNDS)


def judge(candidate: Candidate, runs: int, seed: int) -> dict[str, float]:
    """The loss is the larger error as a share of its target, plus a charge where the modeler's
    lead against the self-payoff agent is too slim to show in 1,000 runs."""
    table = model(candidate, runs, seed)
    score = (table["model_score"] - table["score"]).abs().mean()
    joint = (table["model_joint"] - table["joint_cooperation"]).abs().mean()
    against = table[table["opponent"] == "self-payoff"].set_index("agent")["model_score"]
    lead = against["modeler"] - against.drop("modeler").max()
    loss = max(score / SCORE_TARGET, joint / JOINT_TARGET) + max(0, WANTED_LEAD - lead) / 50
    return {"score_error": score, "joint_error": joint, "lead": lead, "loss": loss}


def rank(field: list[Candidate], runs: int, studies: int) -> pd.DataFrame:
    """The candidates by their mean loss, best first, indexed by their place in `field`."""
    seeds = [runs + 100 * study for study in range(studies)]
    results = [pd.DataFrame([judge(one, runs, seed) for seed in seeds]).mean() for one in field]
    return pd.DataFrame(field).join(pd.DataFrame(results)).sort_values("loss", kind="stable")


def main() -> None:
    field = GRID
    for runs, studies, kept in STAGES:
        print(f"{len(field)} candidates, {studies} x {runs:,} runs a pairing", flush=True)
        ranking = rank(field, runs, studies).head(kept)
        field = [field[place] for place in ranking.index]
    print(to_text(ranking))
    shipped = Parameters()
    print(
        f"\nBest:    {field[0]}\nShipped: presentations={shipped.presentations}, age={shipped.age},"
        f" feedback={shipped.feedback}, store_correct={ModelerParameters().store_correct}"
    )


if __name__ == "__main__":
    main()
