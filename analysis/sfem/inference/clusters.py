"""The independent units of a fit's groups, and weights that redraw or leave out some of them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from analysis.sfem.models.samples import GroupData, per_subject
from analysis.units import Roster, Units

_CELLS = 1_000_000
"""Draws times subjects at once."""


@dataclass(frozen=True)
class Clusters:
    """The independent units of one group."""

    codes: np.ndarray
    """(subjects,) Each subject's unit, with the same code in all groups."""
    units: Units
    """The same, counted from 0 within the group, and with their name."""


def clusters_of(roster: Roster, samples: Sequence[GroupData], column: str | None) -> list[Clusters]:
    """Each sample's units: those that `column` names, or else the highest in the data."""
    units = roster.units(column)
    what = f"The {column or units.name}"
    return [
        Clusters(per_subject(units.codes, sample, what), units[sample.first_rows])
        for sample in samples
    ]


def batches(draws: int, subjects: int) -> list[int]:
    """The numbers of draws to take at a time, so that memory stays small."""
    size = max(1, _CELLS // subjects)
    return [min(size, draws - done) for done in range(0, draws, size)]


def pattern_weights(draw: np.ndarray, pattern: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """How often each pair of a draw and a pattern occurs, as an array (draws, patterns)."""
    place = draw * shape[1] + pattern
    return np.bincount(place, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def resample(
    cluster: np.ndarray, draws: int, generator: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Draw clusters, then subjects within each. Gives the draw and the subject of each pick.

    `cluster` is each subject's cluster, counted from 0.
    """
    sizes = np.bincount(cluster)
    chosen = generator.integers(len(sizes), size=draws * len(sizes))
    draw = np.repeat(np.arange(len(chosen)) // len(sizes), sizes[chosen])
    chosen = np.repeat(chosen, sizes[chosen])
    places = (np.cumsum(sizes) - sizes)[chosen] + generator.integers(sizes[chosen])
    return draw, np.argsort(cluster, kind="stable")[places]
