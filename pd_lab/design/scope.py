"""Marks for a step's key that a treatment or a part can't change.

They go in the key's annotation: ``endowment: Annotated[float, Scope.ALL_PARTS] = 0.0``.
"""

from enum import Enum


class Scope(Enum):
    """For what a key has one value."""

    ALL_PARTS = "all parts"
    LAB_SESSION = "the whole lab session"
