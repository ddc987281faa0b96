"""Supergame lengths that treatments share, as keys for a session config.

The n-th matching group of each treatment gets the lengths that the seed gives to group n. With
one δ they are the same; with different ones they are the same quantiles.
"""

from collections import Counter
from dataclasses import dataclass
from typing import Any

from pd_game.lengths import draw_lengths, format_lengths
from pd_game.seeds import derive_seed
from pdlab.studies.plan.settings import LabSession


@dataclass(frozen=True)
class Sequences:
    """One lab session's lengths, a list per matching group, and the config keys that give them."""

    lab_session: int
    name: str
    seed: int
    treatments: list[str]
    lengths: list[list[int]]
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
    # A config with a known length in any treatment takes no lists; there the seed alone decides.
    listed = not any(design.rules.known_length for design in designs)
    lengths, taken = [], Counter[int]()
    for place, (group, design) in enumerate(zip(setup.groups, designs, strict=True), 1):
        taken[group.treatment] += 1
        if session.lengths_are_set or design.rules.known_length:
            lengths.append(group.lengths)
        else:
            shared = taken[group.treatment] if listed else place
            lengths.append(draw_lengths(design.delta, seed, shared, design.supergames))
    keys = session.changes | {"seed": str(seed)}
    if listed:
        keys["lengths"] = format_lengths(lengths)
    return Sequences(number, session.name, seed, [d.name for d in designs], lengths, keys)
