"""The games and subjects that a model of people was fitted to."""

from dataclasses import dataclass

EXPERIENCED_FROM = 4
"""Data that begin with this supergame or a later one don't show how novices play."""


@dataclass(frozen=True)
class Scope:
    """What the choices behind a fit cover.

    Attributes:
        deltas: The least and the greatest δ, if the games were known.
        noise: The greatest chance that an action was reversed.
        known_length: Whether any supergame had a known length.
        first_supergame: The earliest supergame with a fitted choice. Practice isn't counted.
    """

    deltas: tuple[float, float] | None = None
    noise: float = 0.0
    known_length: bool = False
    first_supergame: int = 1
