"""A compiled model of the tournament in "Metacognition in the Prisoner's Dilemma".

The calibration plays millions of runs, too many for the real agents. The tests check this model
against them. It also has structures that the agents don't, to try whether they fit better.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from pd_game.compiling import compiled
from pdlab.replication.metacognition.published import PAYOFFS, PLAYERS, ROUNDS, published

SELF_PAYOFF, OPPONENT_PERSPECTIVE, MODELER, TFT, WSLS = range(5)
CC, CD, DC, DD = range(4)

PAIRINGS = [
    (list(PLAYERS).index(agent), list(PLAYERS).index(opponent))
    for agent, opponent in published()[["agent", "opponent"]].to_numpy()
]
"""The players in each row of the published table."""

# Which of an agent's two retrievals count as presentations.
BOTH, ACTED_ON, NEITHER = range(3)

_inner = compiled(fastmath=True, inline="always")


class Structure(NamedTuple):
    """How memory works. The defaults are those of the real agents."""

    approximate: bool = False  # ACT-R's base level ln(n/(1 − d)) − d ln(the chunk's age).
    rehearsed: int = BOTH
    stores: int = 1  # The presentations that a round's real outcome gets.
    stores_expected: bool = True  # Whether it gets them if the agent had acted on that outcome.


class Candidate(NamedTuple):
    """Values for all that the paper leaves open."""

    presentations: int
    age: float
    feedback: float
    store_correct: bool
    tft_opening: float = 1.0  # The chance of C in the first round.
    wsls_opening: float = 1.0
    structure: Structure = Structure()


class _Minds(NamedTuple):
    """Both players' state in a run. The first index is the side, and the second a chunk."""

    sums: np.ndarray  # (2, 8, ROUNDS): Σ t^−d as it will be in each round
    counts: np.ndarray  # (2, 8): presentations
    created: np.ndarray  # (2, 8): the time of the first
    move: np.ndarray  # (2,): 1 for D
    expected: np.ndarray  # (2,): the chunk that the move rests on, or −1
    last: np.ndarray  # (2,): the last outcome
    generator: np.ndarray  # (1,)


def model(candidate: Candidate, runs: int, seed: int) -> np.ndarray:
    """(PAIRINGS, 2): the agent's mean score, and the percentage of joint cooperation."""
    rows = []
    for agent, opponent in PAIRINGS:
        kinds = min(agent, opponent), max(agent, opponent)
        counts = _outcomes(kinds, _relevant(candidate, kinds), runs, seed)
        mirrored = counts[[CC, DC, CD, DD]]
        if agent == opponent:
            counts = (counts + mirrored) / 2
        elif agent > opponent:
            counts = mirrored
        rows.append((counts @ PAYOFFS, 100 * counts[CC] / ROUNDS))
    return np.array(rows)


def _relevant(candidate: Candidate, kinds: tuple[int, int]) -> Candidate:
    """The candidate without what this pairing ignores, so that others share its runs."""
    if MODELER not in kinds:
        candidate = candidate._replace(store_correct=False)
    if TFT not in kinds:
        candidate = candidate._replace(tft_opening=1.0)
    if WSLS not in kinds:
        candidate = candidate._replace(wsls_opening=1.0)
    if min(kinds) == MODELER:
        candidate = candidate._replace(presentations=1, age=1.0)
    if candidate.structure.approximate:  # The four outcomes are equally old, so age cancels.
        candidate = candidate._replace(age=1.0)
    return candidate


@cache
def _outcomes(kinds: tuple[int, int], candidate: Candidate, runs: int, seed: int) -> np.ndarray:
    """How often a run has each outcome, on average."""
    rounds = np.arange(ROUNDS)
    # What a presentation adds to its chunk's sum in the rounds to come, with d = 0.5: one from
    # before the run, a retrieval, and one at the feedback.
    trails = np.array([rounds + candidate.age, rounds + 1, rounds + 1 - candidate.feedback]) ** -0.5
    minds = _Minds(
        np.zeros((2, 8, ROUNDS)),
        *np.zeros((2, 2, 8)),
        *np.zeros((3, 2), np.int64),
        np.random.SeedSequence([seed, *kinds]).generate_state(1, np.uint64),
    )
    counts = np.zeros(4)
    _play(kinds, candidate._replace(age=float(candidate.age)), runs, trails, minds, counts)
    return counts / runs


@compiled(fastmath=True, error_model="numpy", _nrt=False)
def _play(
    kinds: tuple[int, int],
    candidate: Candidate,
    runs: int,
    trails: np.ndarray,
    minds: _Minds,
    counts: np.ndarray,
) -> None:
    for _ in range(runs):
        for side in range(2):
            start = candidate.presentations if kinds[side] < MODELER else 0
            for chunk in range(8):
                minds.counts[side, chunk], minds.created[side, chunk] = start, -1
                for now in range(ROUNDS):
                    minds.sums[side, chunk, now] = start * trails[0, now]
        for now in range(ROUNDS):
            for side in range(2):
                _choose(kinds[side], candidate, trails, minds, side, now)
            for side in range(2):
                _learn(kinds[side], candidate, trails, minds, side, now)
            counts[minds.last[0]] += 1


@_inner
def _choose(
    kind: int, candidate: Candidate, trails: np.ndarray, minds: _Minds, side: int, now: int
) -> None:
    structure, last = candidate.structure, minds.last[side]
    cue = 2 * last  # A modeler's chunk is this plus the partner's next move.
    minds.expected[side] = -1
    if kind < MODELER:  # Both agents cooperate just if they retrieve CC and DD.
        rival_of_cc, rival_of_dd = (CD, DC) if kind == SELF_PAYOFF else (DC, CD)
        for_c = _retrieve(structure, minds, side, CC, rival_of_cc, now)
        for_d = _retrieve(structure, minds, side, DD, rival_of_dd, now)
        cooperates = for_c == CC and for_d == DD
        minds.move[side] = not cooperates
        minds.expected[side] = for_c if cooperates else for_d
        if structure.rehearsed != NEITHER:
            _present(minds, side, minds.expected[side], now, trails, 1, 0.0)
        if structure.rehearsed == BOTH:
            _present(minds, side, for_d if cooperates else for_c, now, trails, 1, 0.0)
    elif kind == MODELER and minds.counts[side, cue] + minds.counts[side, cue + 1] > 0:
        minds.expected[side] = _retrieve(structure, minds, side, cue, cue + 1, now)
        minds.move[side] = minds.expected[side] - cue
        if structure.rehearsed != NEITHER:
            _present(minds, side, minds.expected[side], now, trails, 1, 0.0)
    elif kind == MODELER:
        minds.move[side] = _uniform(minds) >= 0.5
    elif now == 0:
        opening = candidate.tft_opening if kind == TFT else candidate.wsls_opening
        minds.move[side] = _uniform(minds) >= opening
    else:
        minds.move[side] = last % 2 if kind == TFT else (last == CD) | (last == DC)


@_inner
def _learn(
    kind: int, candidate: Candidate, trails: np.ndarray, minds: _Minds, side: int, now: int
) -> None:
    theirs = minds.move[1 - side]
    outcome = 2 * minds.move[side] + theirs
    if kind < MODELER:
        if candidate.structure.stores_expected or outcome != minds.expected[side]:
            for _ in range(candidate.structure.stores):
                _present(minds, side, outcome, now, trails, 2, candidate.feedback)
    elif kind == MODELER and now > 0:
        chunk = 2 * minds.last[side] + theirs
        if candidate.store_correct or chunk != minds.expected[side]:
            _present(minds, side, chunk, now, trails, 2, candidate.feedback)
    minds.last[side] = outcome


@_inner
def _retrieve(
    structure: Structure, minds: _Minds, side: int, first: int, second: int, now: int
) -> int:
    """The more active of two chunks. Noise of scale 0.25 multiplies a sum by (u/(1 − u))^0.25."""
    if minds.counts[side, first] == 0 or minds.counts[side, second] == 0:
        return first if minds.counts[side, first] else second
    if structure.approximate:
        ages = (now - minds.created[side, first]) / (now - minds.created[side, second])
        ratio = minds.counts[side, first] / minds.counts[side, second] / np.sqrt(ages)
    else:
        ratio = minds.sums[side, first, now] / minds.sums[side, second, now]
    one, other = _uniform(minds), _uniform(minds)
    return first if ratio**4 * one * (1 - other) > other * (1 - one) else second


@_inner
def _present(
    minds: _Minds, side: int, chunk: int, now: int, trails: np.ndarray, trail: int, moment: float
) -> None:
    """Present a chunk at this moment of the round."""
    if minds.counts[side, chunk] == 0:
        minds.created[side, chunk] = now + moment
    minds.counts[side, chunk] += 1
    for later in range(ROUNDS - now - 1):
        minds.sums[side, chunk, np.uint64(now + 1 + later)] += trails[trail, later]


@_inner
def _uniform(minds: _Minds) -> float:
    """The top bits of a 64-bit congruential generator, which is quicker here than numba's own."""
    state = minds.generator[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    minds.generator[0] = state
    return (np.int64(state >> np.uint64(12)) + 0.5) * 2.0**-52
