"""The strategies that are estimated when the user names none. They follow from the design."""

from dataclasses import dataclass, field

import numpy as np

from analysis.sample import Sample
from analysis.sample.designs import known_lengths
from pd_game.dilemma.catalogue import MOST_THRESHOLD, STRATEGIES, strategy_set, threshold
from pd_game.dilemma.strategies import Strategy

MOST_THRESHOLDS = 20
"""A longer game gets threshold strategies for only this many of its last rounds."""


@dataclass(frozen=True)
class Candidates:
    """The strategies to estimate.

    Attributes:
        strategies: Those of all groups.
        absent: By group, the names of those that its design rules out.
        notes: The sentence that says which were chosen and why, unless the user chose them.
    """

    strategies: tuple[Strategy, ...]
    absent: dict[str, list[str]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


def from_design(sample: Sample) -> Candidates:
    """The set that the literature uses for this design.

    Noise in any group gives all of them the lenient strategies, so that they can be compared. A
    group that knew the length of its supergames also gets the threshold strategies for that length.
    Where programs are scored, the built-in strategies among them are candidates too.
    """
    if "partner_flipped" in sample.table:
        usual = strategy_set("all")
        note = "As the data are from a probe, the strategies are those of Kasberger et al. (all)"
    elif sample.groups["noisy"].any():
        usual = usual_strategies(noisy=True)
        note = (
            "As play had noise, the strategies are WSLS and those of Fudenberg, Rand and Dreber "
            "(frd2012)"
        )
    else:
        usual = usual_strategies(noisy=False)
        note = "The strategies are those of Dal Bó and Fréchette (df2011)"
    if played := [one for one in _played(sample) if one not in usual]:
        usual += tuple(played)
        note += f", with those that the programs played ({', '.join(one.name for one in played)})"
    rounds = _threshold_rounds(sample)
    thresholds = {first: threshold(first) for first in sorted(set().union(*rounds.values()))}
    absent = {
        group: [one.name for first, one in thresholds.items() if first not in own]
        for group, own in rounds.items()
    }
    if thresholds:
        note += (
            " and, as the length was known, threshold strategies: ThresholdN is Grim, but defects "
            "from round N on"
        )
    if any(absent.values()):
        note += ". Thresholds that a group's length rules out are dropped"
    return Candidates((*usual, *thresholds.values()), absent, (f"{note}.",))


def usual_strategies(*, noisy: bool) -> tuple[Strategy, ...]:
    """The literature's set for designs with or without noise, apart from threshold strategies."""
    return strategy_set("frd2012,WSLS" if noisy else "df2011")


def threshold_rounds(length: int | None) -> range:
    """The rounds in which the threshold strategies for a known length begin to defect."""
    if not length or length > MOST_THRESHOLD:
        return range(0)
    return range(max(2, length - MOST_THRESHOLDS + 1), length + 1)


def _played(sample: Sample) -> list[Strategy]:
    """The built-in pure strategies that the scored rows name as their kind of player."""
    if "player_type" not in sample.table:
        return []
    kinds = set(sample.table["player_type"][sample.selection.for_strategies].unique())
    return [one for name, one in STRATEGIES.items() if name in kinds]


def _threshold_rounds(sample: Sample) -> dict[str, set[int]]:
    """For each group, the rounds in which its threshold strategies begin to defect."""
    lengths = known_lengths(sample.table)
    if lengths is None:
        return {}
    rounds = {}
    for group, rows in sample.rows_by_group(sample.selection.for_strategies).items():
        if sample.stages[group]:
            continue
        own = np.unique(lengths.to_numpy(float)[rows])
        rounds[group] = {
            first for length in own[np.isfinite(own)] for first in threshold_rounds(int(length))
        }
    return rounds
