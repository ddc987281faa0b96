"""CR2 for a term that compares large clusters with small ones, such as groups with single subjects.

CR2's degrees of freedom treat all observations as independent, so forty single subjects would lend
theirs to four matching groups, and a true null be rejected twice as often as it should. Such a term
gets the remedies of `analysis.statistics.contrasts`, with each class of sizes as a cell.
"""

from itertools import pairwise

import numpy as np

from analysis.regression.cells import Cells
from analysis.statistics.contrasts import (
    MANY_UNITS,
    UnitRates,
    pooled_variance,
    raised,
    satterthwaite,
)
from analysis.statistics.sandwich import ALONE, Matrix, Sandwich
from analysis.units import Codes

_GAP = 1.5
"""Classes of size lie at least this factor apart."""
_WIDE_GAP = 4
_LEAST_SHARE = 0.01


def size_classes(sandwich: Sandwich, cells: Cells, contrasts: Matrix) -> Codes:
    """(contrasts, clusters) Each cluster's class of size. It is 0 for all if sizes don't matter.

    They matter to a contrast that compares what only the clusters above a gap in the sizes estimate
    with what only those below estimate. Across a wide gap, one of the two is enough.
    """
    subjects = np.asarray(cells.units.subjects)
    sizes = np.unique(subjects)
    directions = sandwich.directions(contrasts)
    classes = np.zeros((len(directions), len(subjects)), np.int8)
    for smaller, size in pairwise(sizes):
        if size < _GAP * smaller:
            continue
        large = subjects >= size
        # On these axes, `of_large` is the share of the information that the large clusters hold.
        of_large, axes = np.linalg.eigh(sandwich.leverages[large].sum(axis=0))
        loads = (directions @ axes) ** 2
        least = _LEAST_SHARE * loads.sum(axis=1)
        own = [loads @ (share > 1 - ALONE) > least for share in (of_large, 1 - of_large)]
        on_both = np.minimum(loads @ of_large, loads @ (1 - of_large)) > 1e-5 * least
        compares = np.any(own, axis=0) if size >= _WIDE_GAP * smaller else np.all(own, axis=0)
        classes[compares & on_both] += large
    return classes


def cr2_by_class(
    sandwich: Sandwich, cells: Cells, contrast: Matrix, classes: Codes
) -> tuple[float, float]:
    """The variance and the degrees of freedom of one contrast, from its `size_classes`."""
    shares = sandwich.shares(contrast)
    observations = np.bincount(cells.cluster, cells.size)
    by_design = shares.expected * observations * cells.units.design_variances()
    bearing = shares.expected > 1e-9 * shares.expected.max()
    members = [np.flatnonzero(bearing & (classes == own)) for own in np.unique(classes[bearing])]
    units: list[UnitRates] = [cells.units.take(own) for own in members]
    variance = 0.0
    for own, rates in zip(members, units, strict=True):
        part = shares.squares[own].sum()
        # Only a class that has a term to itself can hide its error by happening to agree.
        apart = np.linalg.eigvalsh(sandwich.leverages[own].sum(axis=0))[-1] > 1 - ALONE
        if apart and len(own) < MANY_UNITS:
            part = raised(part, by_design[own].sum(), rates, pooled_variance(units))
        variance += float(part)
    expected = [by_design[own].sum() for own in members]
    return variance, float(satterthwaite(expected, [shares.freedom(own) for own in members]))
