"""Who meets whom in many matching groups at once.

A player has one place, a row and a column, for a whole supergame. The row is the match in which
they begin it, and the column is their role.
"""

from dataclasses import dataclass

import numpy as np

from pd_lab.design.design import Design
from pd_lab.design.pairing import Member, meet

NOBODY = -1
_FEWEST_DRAWS, _MOST_DRAWS = 20, 200
_MOST_MEETINGS = 60_000


@dataclass(frozen=True)
class Matches:
    """The matches with which a supergame begins. Those of a matching group are next to each other.

    Attributes:
        group: (matches,) The matching group, from 0.
        subjects: (matches, players) The subjects, counted through the groups; NOBODY for a bot.
        payees: The same, with the passive subject who is paid a bot's points.
        kinds: Which of the design's bot names each place has; NOBODY for a subject.
        names: The lab's name for each player within their matching group.
    """

    group: np.ndarray
    subjects: np.ndarray
    payees: np.ndarray
    kinds: np.ndarray
    names: np.ndarray


def matches_of(
    design: Design, people: int, groups: np.ndarray, turns: np.ndarray, seed: int, supergame: int
) -> Matches:
    """The matches of `groups`, in their order, by the lab's own rule.

    `turns` counts each group among those with the same schedule, from 0. Subjects don't depend on
    their seats, so groups whose turns are far apart can share one draw of the matches.
    """
    meetings = people * design.supergames * (design.supergames if design.opponents else 1)
    count = int(np.clip(_MOST_MEETINGS // meetings, _FEWEST_DRAWS, _MOST_DRAWS))
    draws, own_draw = np.unique(turns % count, return_inverse=True)
    members, sizes = [], []
    for draw in draws.tolist():
        # Beside bots, a subject's role depends on their number in the lab session.
        first = draw * people + 1 if design.stage.has_roles else 0
        drawn = meet(design, range(first, first + people), seed, draw + 1, supergame)
        members += [_described(design, member, first) for one in drawn for member in one]
        sizes.append(len(drawn))
    *columns, names = zip(*members, strict=True)
    counts = np.array(sizes)[own_draw]
    group = groups.repeat(counts)
    # Each group takes the rows of its draw, one after another.
    rows = np.arange(len(group)) + (np.cumsum(sizes)[own_draw] - counts.cumsum()).repeat(counts)
    shape = -1, design.stage.players
    seats, payees, kinds = (np.reshape(column, shape).take(rows, axis=0) for column in columns)
    subjects, payees = (
        np.where(own == NOBODY, NOBODY, own + people * group[:, None]) for own in (seats, payees)
    )
    return Matches(group, subjects, payees, kinds, np.reshape(names, shape).take(rows, axis=0))


def _described(design: Design, member: Member, first: int) -> tuple[int, int, int, str]:
    """A player's seat, the seat that is paid their points, their kind of bot, and their name."""
    if not member.is_bot:
        seat = int(member.id) - first
        return seat, seat, NOBODY, member.id
    payee = NOBODY if member.payee is None else member.payee - first
    return NOBODY, payee, design.bot_names.index(member.player), member.id
