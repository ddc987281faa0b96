"""The table of tests between groups."""

import math
from collections.abc import Sequence
from dataclasses import asdict
from itertools import combinations

import numpy as np
import pandas as pd

from analysis.labels import some_of
from analysis.sfem.fitting.covariates import CovariateTerms
from analysis.sfem.inference.clusters import Clusters
from analysis.sfem.inference.permutation import permutation_tests
from analysis.sfem.inference.score_test import score_tests
from analysis.sfem.models.samples import GroupData, traits
from analysis.units import UNKNOWN_UNITS
from pd_game.errors import PdlabError, warn
from pd_game.seeds import derive_seed

MOST_PAIRS = 300


def compare(
    table: pd.DataFrame,
    covariates: list[str],
    groups: Sequence[tuple[GroupData, Clusters]],
    method: str,
    draws: int,
    seed: int,
) -> pd.DataFrame:
    """Two rows for each pair of groups: the test of their shares, and that of all parameters."""
    if not 1 <= math.comb(len(groups), 2) <= MOST_PAIRS:
        raise PdlabError(
            f"A comparison needs two groups or more, and at most {MOST_PAIRS} pairs; "
            f"there {'is 1 group' if len(groups) == 1 else f'are {len(groups)} groups'}."
        )
    if not all(clusters.units.are_known for _, clusters in groups):
        raise PdlabError(UNKNOWN_UNITS)
    pairs = [(a, b) for a, b in combinations(groups, 2) if a[0].model.is_like(b[0].model)]
    if not pairs:
        raise PdlabError(
            "No two of these groups have the same strategies and number of actions, so they can't "
            "be compared. Name the strategies with --strategies."
        )
    rows = []
    for (first, ours), (second, theirs) in pairs:
        model = first.model
        counts, units = [first.counts, second.counts], [ours.codes, theirs.codes]
        matrix = None
        if covariates:
            _, matrix = CovariateTerms.of(traits(table, [first, second], covariates))
        if method == "classic":
            own_seed = derive_seed(seed, first.label, second.label)
            outcomes = permutation_tests(model, counts, matrix, units, draws, own_seed)
        else:
            matrices = None if matrix is None else np.split(matrix, [len(first.counts)])
            outcomes = score_tests(model, counts, matrices, units)
        for test, outcome in outcomes.items():
            names = {"first": first.label, "second": second.label, "test": test}
            rows.append(names | asdict(outcome) | {"units": f"{ours.units} and {theirs.units}"})
    found = pd.DataFrame(rows)
    hopeless = found[(found["test"] == "shares") & (found["least_p"] > 0.05)]
    if len(hopeless):
        labels = list(hopeless["first"] + " and " + hopeless["second"])
        needed = (
            "4 in each group, and 40 draws"
            if method == "classic"
            else "2 in each group, or 4 if all agree"
        )
        warn(
            f"Too few independent units for any p below 0.05: {some_of(labels)}. It takes {needed}."
        )
    found.attrs |= {"seed": seed, "method": method}
    return found
