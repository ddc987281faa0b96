"""Who meets whom in many matching groups at once, and the bots that are no automata."""

from dataclasses import dataclass

import numpy as np

from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.game import Action
from pd_game.lab.pairing import Member, pair_up
from pd_game.player import Player, PlayerFailure
from pd_game.seeds import derive_seed
from pd_game.supergame import ask
from pdlab.studies.plan.treatments import Treatment

NOBODY = -1
_MOST_SCHEDULES = 200
_MOST_MEETINGS = 60_000


@dataclass(frozen=True)
class Pairs:
    """One supergame's pairs, in which side 0 is always a subject."""

    group: np.ndarray
    """(pairs,) The matching group, from 0."""
    subjects: np.ndarray
    """(pairs, 2) The subjects, counted through the groups from 0; NOBODY for a bot."""
    kind: np.ndarray
    """(pairs,) Which of the design's bot names side 1 has; NOBODY for a subject."""
    partner: np.ndarray
    """(pairs,) The lab's name for side 1 within its matching group."""


def pairs_of(treatment: Treatment, groups: np.ndarray, seed: int, supergame: int) -> Pairs:
    """The pairs of `groups`, in their order, by the lab's own rule.

    Subjects draw their strategies independently of their seats, so groups can share a schedule.
    """
    design = treatment.design
    meetings = design.people * design.supergames * (design.supergames if design.opponents else 1)
    count = int(np.clip(_MOST_MEETINGS // meetings, 20, _MOST_SCHEDULES))
    schedules, own = np.unique(groups % count, return_inverse=True)
    table = np.full((len(schedules), design.people, 3), NOBODY)
    partners = np.empty(table.shape[:2], object)

    def code(first: Member, second: Member) -> tuple[int, int, int]:
        if second.is_bot:
            return int(first.id), NOBODY, design.bot_names.index(second.player)
        return int(first.id), int(second.id), NOBODY

    for row, schedule in enumerate(schedules.tolist()):
        drawn = pair_up(design, range(design.people), seed, schedule + 1, supergame)
        table[row, : len(drawn)] = [code(*pair) for pair in drawn]
        partners[row, : len(drawn)] = [second.id for _, second in drawn]
    rows, places = np.nonzero(table[own, :, 0] != NOBODY)
    group, coded = groups[rows], table[own[rows], places]
    seats = coded[:, :2]
    subjects = np.where(seats == NOBODY, NOBODY, seats + design.people * group[:, None])
    return Pairs(group, subjects, coded[:, 2], partners[own[rows], places])


class Players:
    """The bots that play through the player interface, one move at a time."""

    def __init__(self, treatment: Treatment, seed: int) -> None:
        self._treatment = treatment
        self._seed = seed
        self._made = 0
        self._kept: dict[tuple[int, str], Player] = {}
        self._playing: list[tuple[int, Player]] = []

    def begin(self, pairs: Pairs) -> None:
        bots, design = self._treatment.bots, self._treatment.design
        sources = {kind: bot for kind, bot in enumerate(bots) if isinstance(bot, PlayerSource)}
        if not design.keep_bots:
            self._kept.clear()
        self._playing = []
        for pair in np.flatnonzero(np.isin(pairs.kind, list(sources))).tolist():
            key = int(pairs.group[pair]), pairs.partner[pair]
            if key not in self._kept:
                seat = Seat(derive_seed(self._seed, "bot", self._made), number=self._made)
                self._kept[key] = sources[pairs.kind[pair]].create(seat)
                self._made += 1
            self._kept[key].begin(design.rules)
            self._playing.append((pair, self._kept[key]))

    def choose(self, chance_of_c: np.ndarray) -> None:
        """Write their moves, as chances of 1 or 0, into the pairs that still play."""
        while self._playing and self._playing[-1][0] >= len(chance_of_c):
            self._playing.pop()
        try:
            for pair, player in self._playing:
                chance_of_c[pair, 1] = ask(player) == "C"
        except PlayerFailure as failure:
            raise PdlabError(f"A bot of {self._treatment.name} failed: {failure}") from None

    def observe(self, intended: np.ndarray, defects: np.ndarray) -> None:
        for pair, player in self._playing:
            moves = intended[pair, 1], defects[pair, 1], defects[pair, 0]
            player.observe(*map(_action, moves))


def _action(defects: bool) -> Action:
    return "D" if defects else "C"
