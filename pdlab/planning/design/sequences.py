"""Supergame lengths that treatments share, as keys for a session config.

The n-th matching group of each treatment gets the lengths that the seed gives to group n. With
one δ they are the same; with different ones they are the same quantiles.
"""

import warnings
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from pd_game.errors import PdlabError, PdlabWarning
from pd_game.rules.lengths import format_lengths
from pd_game.seeds import derive_seed
from pd_lab.config.setup import read_setup
from pd_lab.config.variants import read_variants
from pd_lab.design.seating import part_seed
from pdlab.planning.design.settings import PlannedSession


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


def sequences(session: PlannedSession, number: int) -> Sequences:
    """The lengths of the lab session `number`, counted from 1.

    Each further lab session has a seed of its own, unless the config sets the lengths.
    """
    setup, same_lengths = session.setup, session.setup.designs[0].same_lengths
    fresh = number > 1 and not session.lengths_are_set
    seed = derive_seed(setup.seed, "lab session", number) % 10**9 if fresh else setup.seed
    keys = session.changes | {"seed": str(seed)}
    lengths = None
    if not same_lengths and not (session.lengths_are_set and len(setup.designs) > len(setup.arms)):
        listed = [group.lengths for group in setup.groups]
        if not session.lengths_are_set:
            listed = _shared_lists(session, seed)
        # A config takes no lists beside a known length, nor very long ones. Then the seed decides.
        with suppress(PdlabError):
            lengths = _as_played(session, keys | {"lengths": format_lengths(listed)})
            keys["lengths"] = format_lengths(listed)
            if len(setup.arms) > 1:
                keys["same_lengths"] = False  # That would take a list for several groups.
    drawn_to_share = not session.lengths_are_set and (bool(lengths) or len(setup.arms) == 1)
    return Sequences(
        lab_session=number,
        name=session.name,
        seed=seed,
        treatments=[setup.arms[group.treatment][0].name for group in setup.groups],
        lengths=lengths or _as_played(session, keys),
        shared=same_lengths or drawn_to_share,
        keys=keys,
    )


def _shared_lists(session: PlannedSession, seed: int) -> list[list[int]]:
    """A list for each matching group. Like the key `lengths`, it follows the parts as listed."""
    parts = list(read_variants(session.setup.designs[0].parts, "part")) or [""]
    seen: Counter[str] = Counter()
    lists = []
    for group in session.setup.groups:
        arm = session.setup.arms[group.treatment]
        seen[arm[0].name] += 1
        lengths = []
        for design in sorted(arm, key=lambda design: parts.index(design.context.part)):
            lengths += design.all_lengths(part_seed(seed, design), seen[design.name])
        lists.append(lengths)
    return lists


def _as_played(session: PlannedSession, keys: dict[str, Any]) -> list[list[int]]:
    """The lengths that the lab would play with these keys."""
    with warnings.catch_warnings(action="ignore", category=PdlabWarning):
        setup = read_setup(session.config | keys, session.subjects, session.setup.folder)
    return [group.lengths for group in setup.groups]
