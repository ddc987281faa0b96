"""The wild cluster bootstrap with the null imposed, for one term at a time.

A draw multiplies each cluster's residuals under the null by a random weight and refits. Both the
estimate and its clustered error are linear or quadratic in the weights, so no draw visits the rows.
A probit or logit model is treated as the least squares of its last step.
"""

import math

import numpy as np

from analysis.statistics.sandwich import Matrix, Sandwich

FEWEST_FOR_WILD = 8
"""With fewer clusters the wild p is too small, so none is given."""
MOST_FOR_WEBB = 12
"""Up to this many clusters, signs alone would give too few distinct draws."""

_WEBB = np.sqrt([0.5, 1, 1.5, 0.5, 1, 1.5]) * [1, 1, 1, -1, -1, -1]
_NUMBERS_AT_ONCE = 4_000_000
_SINGLE_PRECISION_FROM = 500


def wild_p(
    sandwich: Sandwich, contrasts: Matrix, estimates: Matrix, draws: int, seed: int
) -> Matrix:
    """Each contrast's p: the share of draws whose |t| is at least that of the data.

    The data count as one more draw, so p is never 0.

    Args:
        sandwich: The fit.
        contrasts: (columns, contrasts) What is tested against zero.
        estimates: Their values.
        draws: The number of draws. All contrasts get the same.
        seed: The seed of the weights.
    """
    clusters, columns = sandwich.scores.shape
    precision = np.float32 if clusters >= _SINGLE_PRECISION_FROM else np.float64
    seen = estimates**2 / sandwich.cr0(contrasts)
    parts, pull_squares, own_squares = [], [], []
    for direction, estimate in zip(sandwich.directions(contrasts), estimates, strict=True):
        length = np.linalg.norm(direction)
        pulls = sandwich.leverages @ (direction / length)
        null_scores = sandwich.scores + pulls * (estimate / length)
        own = null_scores @ (direction / length)
        parts.append(np.column_stack([own, null_scores, own[:, None] * pulls]).astype(precision))
        pull_squares.append(pulls.T @ pulls)
        own_squares.append(own**2)
    stacked, squares = np.hstack(parts), np.column_stack(own_squares)

    generator = np.random.default_rng(seed)
    batch = max(1, _NUMBERS_AT_ONCE // max(stacked.shape))
    reached = np.zeros(len(estimates))
    for done in range(0, draws, batch):
        size = min(batch, draws - done)
        if clusters <= MOST_FOR_WEBB:
            weights = generator.choice(_WEBB, (size, clusters))
            variance = weights**2 @ squares
        else:
            weights = _signs(generator, size, clusters).astype(precision)
            variance = squares.sum(axis=0)
        sums = (weights @ stacked).reshape(size, len(estimates), -1).astype(float)
        estimate, shift, cross = np.split(sums, [1, 1 + columns], axis=2)
        # Refitting takes pulls·shift from each cluster's score; this is the sum of their squares.
        pulled = (shift.swapaxes(0, 1) @ np.array(pull_squares)).swapaxes(0, 1)
        variance = variance + (shift * (pulled - 2 * cross)).sum(axis=2)
        reached += (estimate[:, :, 0] ** 2 >= seen * variance * (1 - 1e-9)).sum(axis=0)
    return (reached + 1) / (draws + 1)


def _signs(generator: np.random.Generator, draws: int, clusters: int) -> np.ndarray:
    """(draws, clusters) Rademacher's weights, eight from each random byte."""
    random = np.frombuffer(generator.bytes(math.ceil(draws * clusters / 8)), np.uint8)
    signs = np.unpackbits(random, count=draws * clusters).view(np.int8)
    signs *= 2
    signs -= 1
    return signs.reshape(draws, clusters)
