"""Supergame lengths that treatments share, as keys for a session config.

The n-th matching group of each treatment gets the lengths that the seed gives to group n. With
one δ they are the same; with different ones they are the same quantiles.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from pd_game.errors import PdlabError
from pd_game.lab.design import MOST_ROUNDS, Design
from pd_game.lengths import format_lengths
from pd_game.seeds import derive_seed
from pd_game.validation import validated
from pdlab.studies.plan.settings import LabSession


@dataclass(frozen=True)
class Sequences:
    """One lab session's lengths, a list per matching group, and the config keys that give them."""

    lab_session: int
    name: str
    seed: int
    treatments: list[str]
    lengths: list[list[int]]
    shared: bool
    """Whether the lengths were drawn here so that treatments share them."""
    keys: dict[str, Any]

    @property
    def config(self) -> str:
        """The keys as lines for a `dict(...)` in settings.py."""
        return "\n".join(f"{key}={value!r}," for key, value in self.keys.items())


def sequences(session: LabSession, number: int) -> Sequences:
    """Each further lab session has a seed of its own, unless the config sets the lengths."""
    setup = session.setup
    designs = [setup.designs[group.treatment] for group in setup.groups]
    fresh = number > 1 and not session.lengths_are_set
    seed = derive_seed(setup.seed, "lab session", number) % 10**9 if fresh else setup.seed
    lengths = [group.lengths for group in setup.groups]
    if not session.lengths_are_set:
        names = [design.name for design in designs]
        lengths = _draw(designs, seed, [names[:n].count(name) for n, name in enumerate(names, 1)])
    keys = session.changes | {"seed": str(seed)}
    if listed := _can_be_listed(setup.designs, lengths):
        keys["lengths"] = format_lengths(lengths)
    elif not session.lengths_are_set:
        lengths = _draw(designs, seed, range(1, len(designs) + 1))
    shared = not session.lengths_are_set and (listed or len(setup.designs) == 1)
    return Sequences(number, session.name, seed, [d.name for d in designs], lengths, shared, keys)


def _draw(designs: list[Design], seed: int, groups: Iterable[int]) -> list[list[int]]:
    return [design.all_lengths(seed, group) for design, group in zip(designs, groups, strict=True)]


def _can_be_listed(designs: list[Design], lengths: list[list[int]]) -> bool:
    """A config takes no lists beside a known length, nor very long ones. Then the seed decides."""
    try:
        for design in designs:
            validated(Design, design.model_dump() | {"lengths": format_lengths(lengths)}, "")
    except PdlabError:
        return False
    return max(map(max, lengths)) <= MOST_ROUNDS
