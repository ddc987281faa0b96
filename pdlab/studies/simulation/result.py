"""A finished simulation, and its tables, built a column at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pd_game.game import OUTCOMES
from pd_game.table import COLUMNS, DETAILS
from pdlab.studies.simulation.design import Treatment, check_size
from pdlab.studies.simulation.games import Failure, Record

# A round's byte as the second player sees it.
_SWAPPED = np.array([(code & 0b0101) << 1 | (code & 0b1010) >> 1 for code in range(16)], np.uint8)


@dataclass(frozen=True)
class Simulation:
    """`outcomes` has, for each treatment, the record or the failure of each of its games.

    Subjects and matching groups are numbered on through the treatments, failed games included.
    """

    treatments: tuple[Treatment, ...]
    seed: int
    outcomes: tuple[tuple[Record | Failure, ...], ...] = field(repr=False)

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(one for games in self.outcomes for one in games if isinstance(one, Failure))

    def supergames(self) -> pd.DataFrame:
        """A row per subject and supergame: who met in which `game` of a treatment, the number of
        `rounds`, how many of them ended in CC, CD, DC and DD, and the total `payoff`."""
        sides = self._sides
        starts = sides["start"].to_numpy()[::2]
        outcomes = self._moves() & 3
        counts = np.column_stack([_count(outcomes == code, starts) for code in range(4)])
        counts = np.stack([counts, counts[:, [0, 2, 1, 3]]], axis=1).reshape(-1, 4)
        table = sides.drop(columns=["start", "side"])
        table[list(OUTCOMES)] = counts
        table["payoff"] = (counts * self._payoffs()[sides["treatment"].cat.codes]).sum(axis=1)
        return table

    def decisions(self) -> pd.DataFrame:
        """The decision table, sorted by subject, supergame and round.

        Its `attrs` hold the `seed` and the `failures`.
        """
        check_size(self.treatments, table=True)
        sides = self._sides.sort_values(["subject", "supergame"])
        lengths = sides["rounds"].to_numpy()
        side_of_row = np.repeat(np.arange(len(sides), dtype=np.int32), lengths)
        before = np.arange(len(side_of_row)) - (np.cumsum(lengths) - lengths)[side_of_row]
        moves = self._moves()[sides["start"].to_numpy()[side_of_row] + before]
        moves = np.where(sides["side"].to_numpy()[side_of_row], _SWAPPED[moves], moves)
        treatment = sides["treatment"].cat.codes.to_numpy()[side_of_row]
        games, payoffs = [t.rules.game for t in self.treatments], self._payoffs()

        columns: dict[str, Any] = {n: sides[n].array[side_of_row] for n in COLUMNS if n in sides}
        columns |= {
            "session": _labels((f"{game.label}-seed{self.seed}" for game in games), treatment),
            "round": before.astype(np.int32) + 1,
            "action": _labels("CD", moves >> 1 & 1),
            "partner_action": _labels("CD", moves & 1),
            "payoff": payoffs[treatment, moves & 3],
            "delta": np.array([game.delta for game in games], float)[treatment],
            **{name: payoffs[treatment, place] for place, name in enumerate("RSTP")},
        }
        if any(t.rules.noise for t in self.treatments):
            columns["intended_action"] = _labels("CD", moves >> 3)
        columns = {name: columns[name] for name in COLUMNS if name in columns}
        if notes := [kept for record in self._records() for kept in record.notes.values()]:
            columns["notes"] = [note for side in sides.index for note in notes[side]]
        table = pd.DataFrame(columns, copy=False)
        table.attrs = {"seed": self.seed, "failures": [vars(one) for one in self.failures]}
        return table

    def _records(self) -> list[Record]:
        return [one for games in self.outcomes for one in games if isinstance(one, Record)]

    def _moves(self) -> NDArray[np.uint8]:
        return np.frombuffer(b"".join(record.moves for record in self._records()), np.uint8)

    def _payoffs(self) -> NDArray[Any]:
        payoffs = np.array([t.rules.game.payoffs for t in self.treatments], float)
        whole = (payoffs % 1 == 0).all() and abs(payoffs).max() < 1e9
        return payoffs.astype(np.int64) if whole else payoffs

    @cached_property
    def _sides(self) -> pd.DataFrame:
        """Two rows a match, in the order of play. `start` is the place of its first move."""
        records = self._records()
        games = np.array([t.games for t in self.treatments])
        sizes = np.array([len(t.members) for t in self.treatments])
        finished = np.flatnonzero([isinstance(o, Record) for each in self.outcomes for o in each])
        matches = np.frombuffer(b"".join(r.matches for r in records), np.intc).reshape(-1, 4)
        group = np.repeat(finished, [len(record.matches) // 2 for record in records])
        treatment = np.repeat(np.arange(len(games)), games)[group]
        game = group - _before(games)[treatment]
        first_subject = _before(games * sizes)[treatment] + game * sizes[treatment] + 1
        member, partner = matches[:, [1, 2]].ravel(), matches[:, [2, 1]].ravel()
        names = [member.name for t in self.treatments for member in t.members]
        return pd.DataFrame(
            {
                "treatment": _labels((t.name + t.suffix for t in self.treatments), treatment),
                "game": (game + 1).astype(np.int32),
                "matching_group": (group + 1).astype(np.int32),
                "subject": (first_subject + member).astype(np.int32),
                "partner": (first_subject + partner).astype(np.int32),
                "supergame": matches[:, 0].repeat(2),
                "player_type": _labels(names, _before(sizes)[treatment] + member),
                "partner_type": _labels(names, _before(sizes)[treatment] + partner),
                **_details(records),
                "rounds": matches[:, 3].repeat(2),
                "start": _before(matches[:, 3]).repeat(2),
                "side": np.tile([False, True], len(matches)),
            },
            copy=False,
        )


def _details(records: list[Record]) -> dict[str, pd.Categorical]:
    """The columns that some player's `details()` fill, for the player and for its partner."""
    columns = {}
    given = {name for record in records for one in record.details.values() for name in one}
    for name in given.intersection(DETAILS):
        own = pd.Categorical(
            [
                record.details.get(place, {}).get(name)
                for record in records
                for place in range(len(record.matches) // 2)
            ]
        )
        columns[name] = own
        if f"partner_{name}" in COLUMNS:
            columns[f"partner_{name}"] = own[np.arange(len(own)) ^ 1]
    return columns


def _labels(names: Iterable[str], index: NDArray[Any]) -> pd.Categorical:
    """`names[index]`, without a copy of the text for each row."""
    codes, distinct = pd.factorize(pd.Index(list(names)))
    return pd.Categorical.from_codes(codes, distinct)[index]


def _before(counts: NDArray[Any]) -> NDArray[np.int64]:
    return np.cumsum(counts, dtype=np.int64) - counts


def _count(flags: NDArray[np.bool_], starts: NDArray[np.int64]) -> NDArray[np.int32]:
    return np.add.reduceat(flags, starts, dtype=np.int32)
