"""Who meets whom in many matching groups at once."""

from dataclasses import dataclass

import numpy as np

from pd_lab.design.design import Design
from pd_lab.design.pairing import Member, meet

NOBODY = -1
_FEWEST_DRAWS, _MOST_DRAWS = 20, 200
_MOST_MEETINGS = 60_000


@dataclass(frozen=True)
class Pairs:
    """One supergame's pairs, in which side 0 is always a subject."""

    group: np.ndarray
    """(pairs,) The matching group, from 0."""
    subjects: np.ndarray
    """(pairs, 2) The subjects who play, counted through the groups from 0; NOBODY for a bot."""
    payees: np.ndarray
    """(pairs, 2) The same, with the passive subject who is paid a bot's points."""
    kind: np.ndarray
    """(pairs,) Which of the design's bot names side 1 has; NOBODY for a subject."""
    partner: np.ndarray
    """(pairs,) The lab's name for side 1 within its matching group."""


def pairs_of(
    design: Design, people: int, groups: np.ndarray, turns: np.ndarray, seed: int, supergame: int
) -> Pairs:
    """The pairs of `groups`, in their order, by the lab's own rule.

    `turns` counts each group among those with the same schedule, from 0. Subjects don't depend on
    their seats, so groups whose turns are far apart can share one draw of the pairs.
    """
    meetings = people * design.supergames * (design.supergames if design.opponents else 1)
    count = int(np.clip(_MOST_MEETINGS // meetings, _FEWEST_DRAWS, _MOST_DRAWS))
    draws, own_draw = np.unique(turns % count, return_inverse=True)
    table = np.full((len(draws), people, 4), NOBODY)
    partners = np.empty(table.shape[:2], object)
    for row, draw in enumerate(draws.tolist()):
        drawn = meet(design, range(people), seed, draw + 1, supergame)
        table[row, : len(drawn)] = [_as_numbers(design, *pair) for pair in drawn]
        partners[row, : len(drawn)] = [second.id for _, second in drawn]
    rows, places = np.nonzero(table[own_draw, :, 0] != NOBODY)
    group, numbers = groups[rows], table[own_draw[rows], places]
    seats = numbers[:, :3]
    subjects = np.where(seats == NOBODY, NOBODY, seats + people * group[:, None])
    return Pairs(
        group=group,
        subjects=subjects[:, [0, 1]],
        payees=subjects[:, [0, 2]],
        kind=numbers[:, 3],
        partner=partners[own_draw[rows], places],
    )


def _as_numbers(design: Design, first: Member, second: Member) -> tuple[int, int, int, int]:
    """Both sides' seats, the seat that is paid for side 1, and its kind of bot."""
    if not second.is_bot:
        return int(first.id), int(second.id), int(second.id), NOBODY
    payee = NOBODY if second.payee is None else second.payee
    return int(first.id), NOBODY, payee, design.bot_names.index(second.player)
