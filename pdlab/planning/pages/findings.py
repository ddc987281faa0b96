"""The figures of a plan, apart from how they are shown."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from pdlab.planning.design.sequences import Sequences
from pdlab.planning.estimates.sample_size import SampleSize


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    """All that a plan has worked out."""

    seed: int
    """The seed that repeats the plan."""
    measure: str
    """What the power is for: "cooperation", "efficiency" or "first_action"."""
    treatments: list[dict[str, Any]]
    """Each one's theory, and the mean and quantiles of its rounds, minutes, payments and more."""
    lab_sessions: list[dict[str, Any]]
    """Each kind's minutes, cost, chance of being cut short, and invitations."""
    power: pd.DataFrame
    """The power of each test, by the number of matching groups."""
    hypotheses: list[dict[str, Any]]
    """With a study, in place of `power`: each hypothesis's effect and its power curve."""
    sample_size: SampleSize | None
    """With a study: the matching groups that it needs, and those that are planned."""
    recovery: pd.DataFrame
    """How precisely SFEM would estimate each strategy's share."""
    confusions: pd.DataFrame
    """The strategies that SFEM would mistake for each other."""
    sequences: list[Sequences]
    """The lengths that were drawn in advance, to put into a session config."""
    notes: list[str]
    """What was assumed."""
    caveat: str
    """A warning about the power, or nothing."""
    groups_on_arrival: bool
    """Whether some matching groups form as people arrive."""
    assumed: dict[str, float]
    """The values of `assume`, with the defaults."""
