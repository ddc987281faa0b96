"""The keyword arguments that all analyses share."""

from collections.abc import Sequence
from typing import TypedDict

from analysis.sample.naming import Names


class SampleOptions(TypedDict, total=False):
    """The keyword arguments with which every analysis chooses its rows, groups and units.

    By default all choices that the players made themselves are scored, outside practice.

    Attributes:
        by: The columns that tell groups apart; `[]` makes one group. By default there is a group
            for each design: the treatment, the part, the game and the rules, as far as the data
            state them.
        names: The groups' order and new names, such as `{"D75R48": "High", "D5R32": "Low"}`.
        window: The supergames to score, such as "last:5", "second-half" or "after-round:110";
            the rounds of each, such as "rounds:1-3"; or both, with a comma between.
        cluster: The column of independent units. By default they are the matching groups, else
            the lab sessions, else the sets of subjects who met each other.
        with_bots: Also score the bots that people played.
        with_stand_ins: Also score choices made against a stand-in.
        with_practice: Also score the parts that were practice.
        with_delegated: Also score choices that a delegate or a binding plan made for a subject.

    Example:
        >>> from pdlab import SampleOptions, cooperation, play
        >>> options = SampleOptions(window="rounds:1", names={"TFT": "Tit for tat"})
        >>> cooperation(play("TFT", "AllD", seed=1), **options).table()["group"].tolist()
        ['Tit for tat', 'AllD']
    """

    by: str | Sequence[str] | None
    names: Names | None
    window: str | None
    cluster: str | None
    with_bots: bool
    with_stand_ins: bool
    with_practice: bool
    with_delegated: bool
