"""Fit what Stevens et al. leave open, and test the fit: ``python -m benchmarks.actr_calibration``.

For each variant of the model, a grid of values is fitted to the published table. Then each of the
five opponents is left out in turn: the values are fitted without the pairings that it is an
opponent in, from either side, and must predict its column. Errors are measured on fresh runs.

The 1,008 combinations take three CPU minutes. Below are the mean errors in score and in points of
joint cooperation. The last column has the self-payoff agent's joint cooperation with the modeler
and with WSLS, published as 29 and 53. No variant explains both.

    variant                                          fitted      left out    CC
    The agents as they are                           7.5, 5.1    10.1, 6.3   20, 43
    TFT and WSLS may open differently                7.5, 5.1    10.4, 6.2   20, 43
    A real outcome is stored twice                   9.3, 4.1    10.2, 4.9   19, 46
    Only an unexpected outcome is stored             18.7, 6.6   23.4, 8.2   19, 24
    Only the retrieval acted on is a presentation    46.4, 9.6   73.4, 8.4   27, 24
    No retrieval is a presentation                   22.8, 6.8   28.2, 7.2   10, 46
    Base level ln(n/(1 − d)) − d ln(age)             17.4, 7.0   21.7, 7.6   16, 15

Storing twice fits best with 20 presentations of age 100, and a feedback of 0.98.
"""

from itertools import product

import numpy as np
import pandas as pd

from analysis.tables import to_text
from benchmarks.actr_model import ACTED_ON, NEITHER, PAIRINGS, Candidate, Structure, model
from pdlab.replication.metacognition.published import JOINT_TARGET, PLAYERS, SCORE_TARGET, published

PRESENTATIONS = (2, 3, 5, 10, 15, 20)
AGES = (0.1, 1, 3, 10, 30, 100)
FEEDBACKS = (0.5, 0.7, 0.9, 0.95, 0.97, 0.98, 0.99)
ALIKE = ((1.0, 1.0), (0.5, 0.5))  # The chances that TFT and that WSLS open with C.
APART = (*ALIKE, (0.5, 1.0), (1.0, 0.5))

VARIANTS = {
    "the agents as they are": (Structure(), ALIKE),
    "TFT and WSLS may open differently": (Structure(), APART),
    "the outcome is stored twice": (Structure(stores=2), ALIKE),
    "only an unexpected outcome is stored": (Structure(stores_expected=False), ALIKE),
    "only the retrieval acted on counts": (Structure(rehearsed=ACTED_ON), ALIKE),
    "no retrieval counts": (Structure(rehearsed=NEITHER), ALIKE),
    "the approximate base level": (Structure(approximate=True), ALIKE),
}

STAGES = ((100, 10), (1000, 1))  # Runs a pairing, and candidates kept.
TEST_RUNS, TEST_SEED = 4000, 0

PUBLISHED = published()[["score", "joint_cooperation"]].to_numpy() * (1, 100)
FAR_OFF = [PAIRINGS.index((0, list(PLAYERS).index(name))) for name in ("modeler", "WSLS")]


def errors(results: np.ndarray, rows: np.ndarray | slice = slice(None)) -> np.ndarray:
    """The mean absolute error of the scores and of joint cooperation, in these rows."""
    return np.nanmean(np.abs(results - PUBLISHED)[rows], axis=0)


def fit(field: list[Candidate], rows: np.ndarray) -> Candidate:
    """The candidate whose larger error in these rows is the smallest share of its target."""
    targets = SCORE_TARGET, 100 * JOINT_TARGET
    for runs, kept in STAGES:
        losses = [max(errors(model(one, runs, seed=runs), rows) / targets) for one in field]
        field = [field[place] for place in np.argsort(losses, kind="stable")[:kept]]
    return field[0]


def rows_without(opponent: int) -> np.ndarray:
    """The rows left to fit. Two agents' rows against each other are the same play: both go."""
    held_out = {frozenset(pairing) for pairing in PAIRINGS if pairing[1] == opponent}
    return np.array([frozenset(pairing) not in held_out for pairing in PAIRINGS])


def left_out(field: list[Candidate]) -> np.ndarray:
    """The table with each opponent's rows predicted by a fit that didn't see them."""
    predicted = np.zeros_like(PUBLISHED)
    for opponent in range(len(PLAYERS)):
        column = np.array([pairing[1] == opponent for pairing in PAIRINGS])
        predicted[column] = model(fit(field, rows_without(opponent)), TEST_RUNS, TEST_SEED)[column]
    return predicted


def main() -> None:
    rows = []
    for name, (structure, openings) in VARIANTS.items():
        grid = product(PRESENTATIONS, AGES, FEEDBACKS, (False, True), openings)
        field = [Candidate(*values, *opening, structure) for *values, opening in grid]
        best = fit(field, np.ones(len(PAIRINGS), bool))
        fitted, predicted = model(best, TEST_RUNS, TEST_SEED), left_out(field)
        print(f"{name}: the best values are {best[:-1]}. Errors of each opponent left out:")
        for opponent, player in enumerate(PLAYERS):
            score, joint = errors(predicted, np.array([p[1] == opponent for p in PAIRINGS]))
            print(f"  {player}: {score:.1f} and {joint:.1f}", flush=True)
        rows.append((name, *errors(fitted), *errors(predicted), *fitted[FAR_OFF, 1]))
    columns = "score", "joint", "score, left out", "joint, left out", "CC, modeler", "CC, WSLS"
    print("Mean errors, and the self-payoff agent's joint cooperation (published: 29 and 53).")
    print(to_text(pd.DataFrame(rows, columns=["variant", *columns]), 1))


if __name__ == "__main__":
    main()
