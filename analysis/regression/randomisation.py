"""Randomisation inference for a treatment that was assigned to whole clusters.

The treatments are reassigned to the clusters, the model is refitted by least squares, and p is the
share of permutations whose clustered |t| reaches the data's. A term that compares one treatment
with the base permutes only the clusters of those two, so that a third's effect can't disturb it.
"""

import itertools
import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.regression.terms import MOST_NUMBERS, Terms
from analysis.statistics.sandwich import Matrix, cluster_sums
from analysis.units import Codes
from pd_game.errors import PdlabError

_NUMBERS_AT_ONCE = 2_000_000
_MOST_WORK = 20_000_000_000
"""The limit on permutations times clusters times columns squared: a few minutes."""


def randomisation_p(
    terms: Terms, name: str, assigned: pd.Series, draws: int, seed: int
) -> dict[str, float]:
    """The p of each term that depends on the treatment.

    Args:
        terms: The model.
        name: The variable that was assigned.
        assigned: Its value in each cell.
        draws: The number of random permutations. If there are no more in all, each is used once.
        seed: The seed of the permutations.
    """
    arm_of_cell = pd.factorize(assigned)[0]
    arms = np.empty(terms.cells.cluster.max() + 1, np.int64)
    arms[terms.cells.cluster] = arm_of_cell
    moving = _moving_factors(terms, name, arm_of_cell)
    if not moving:
        return {}
    squares, products = _sums_in_each_arm(terms, moving, arm_of_cell, name, draws)

    # An arm is one value of the treatment. Find the columns whose sums depend on the arm, and for
    # each of them the arms that it compares: those where it isn't zero, and the base.
    hidden = terms.indicators
    lengths = np.einsum("agjj->agj", squares)
    depends = ~np.isclose(products, products[0]).all(axis=(0, 1))
    depends |= ~np.isclose(lengths, lengths[0]).all(axis=(0, 1))
    present = lengths.any(axis=1) & depends  # (arms, columns)
    base = ~present.any(axis=1)
    columns_by_arms: dict[tuple[int, ...], list[int]] = {}
    for column in np.flatnonzero(depends).tolist():
        compared = tuple(np.flatnonzero(present[:, column] | base).tolist())
        columns_by_arms.setdefault(compared, []).append(column)

    found = {}
    seen = _t_squared(squares, products, arms[None])[0]
    generator = np.random.default_rng(seed)
    batch = max(1, _NUMBERS_AT_ONCE // squares[0].size)
    for compared, columns in columns_by_arms.items():
        if len(compared) < 2:
            continue
        reached, total = np.zeros(len(columns)), 0
        for orders in _permutations(arms, compared, draws, batch, generator):
            permuted = _t_squared(squares, products, orders)[:, columns]
            # A tie or a NaN counts as reaching it.
            below = permuted < seen[columns] * (1 - 1e-7)
            reached += (~below).sum(axis=0)
            total += len(orders)
        for column, count in zip(columns, reached, strict=True):
            found[terms.names[column - hidden]] = float(count / total)
    return found


def _moving_factors(terms: Terms, name: str, arm_of_cell: Codes) -> list[str]:
    """The factors that a permutation changes: those with one value in each arm, such as δ."""
    factors = terms.cells.factors()
    fixed = factors.groupby(arm_of_cell).nunique().max() == 1
    for text, factor in terms.cells.formula.factors.items():
        if name in factor.names and not fixed[text]:
            raise PdlabError(
                f"Can't reassign {name} inside {text}. Write an interaction with : instead."
            )
    return [text for text in factors if fixed[text] and factors[text].nunique() > 1]


def _sums_in_each_arm(
    terms: Terms, moving: list[str], arm_of_cell: Codes, name: str, draws: int
) -> tuple[Matrix, Matrix]:
    """X'X and X'y of each cluster as if it were in each arm, by arm and then by cluster."""
    cells, factors = terms.cells, terms.cells.factors()
    examples = np.unique(arm_of_cell, return_index=True)[1]
    size = (int(cells.cluster.max()) + 1) * len(terms.contrasts()) ** 2
    if size * len(examples) > MOST_NUMBERS or size * draws > _MOST_WORK:
        raise PdlabError(
            f"Reassigning {name} {draws:,} times would take too long with so many clusters and "
            "terms. Ask for fewer --deals, or use --wild."
        )
    outcome = cells.size * terms.within(cells.mean[:, None])[:, 0]
    scale = np.sqrt(cells.size @ terms.matrix**2)
    sums = []
    for example in examples:
        as_if = factors.copy()
        as_if[moving] = factors[moving].iloc[np.full(len(factors), example)].set_axis(factors.index)
        sums.append(
            cluster_sums(terms.matrix_if(as_if) / scale, cells.size, outcome, cells.cluster)
        )
    squares, products = zip(*sums, strict=True)
    return np.stack(squares), np.stack(products)


def _permutations(
    arms: Codes, compared: tuple[int, ...], draws: int, batch: int, generator: np.random.Generator
) -> Iterator[Codes]:
    """Batches (permutations, clusters) of each cluster's arm. The actual one is among them."""
    places = np.flatnonzero(np.isin(arms, compared))
    first = int((arms == compared[0]).sum())
    if len(compared) == 2 and math.comb(len(places), first) <= draws:
        choices = itertools.combinations(places, first)
        while chosen := list(itertools.islice(choices, batch)):
            orders = np.tile(arms, (len(chosen), 1))
            orders[:, places] = compared[1]
            np.put_along_axis(orders, np.array(chosen), compared[0], axis=1)
            yield orders
        return
    yield arms[None]
    for done in range(0, draws, batch):
        orders = np.tile(arms, (min(batch, draws - done), 1))
        orders[:, places] = generator.permuted(orders[:, places], axis=1)
        yield orders


def _t_squared(squares: Matrix, products: Matrix, orders: Codes) -> Matrix:
    """(permutations, columns) Each coefficient's squared t in each permutation."""
    clusters = np.arange(orders.shape[1])
    squares, products = squares[orders, clusters], products[orders, clusters]
    inverse = np.linalg.pinv(squares.sum(axis=1), hermitian=True)
    coefficients = np.einsum("dij,dj->di", inverse, products.sum(axis=1))
    scores = products - np.einsum("dgij,dj->dgi", squares, coefficients)
    variances = ((scores @ inverse) ** 2).sum(axis=1)
    # The floor keeps rounding errors from ranking permutations that leave no residual.
    floor = 1e-20 * (products**2).sum(axis=(1, 2))[:, None] + 1e-300
    return np.asarray(coefficients**2 / np.maximum(variances, floor))
