"""A finished simulation, and its tables, built a column at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pd_game.dilemma.game import OUTCOMES
from pd_game.table import COLUMNS, DETAILS
from pdlab.simulation.design import Treatment, check_size
from pdlab.simulation.games import (
    ACTION_BITS,
    INTENDED_BITS,
    SIGNAL_BITS,
    Failure,
    PlayedGame,
)

# A round's byte as the second player sees it: the bits of each pair change places.
_CODES = np.arange(64, dtype=np.uint8)
_SWAPPED = (_CODES & 0b010101) << 1 | (_CODES & 0b101010) >> 1


@dataclass(frozen=True)
class Simulation:
    """Played games. `outcomes` has, for each treatment, each of its games.

    Subjects and matching groups are numbered on through the treatments, failed games included.
    """

    treatments: tuple[Treatment, ...]
    seed: int
    outcomes: tuple[tuple[PlayedGame, ...], ...] = field(repr=False)

    @property
    def games(self) -> list[PlayedGame]:
        """The games of all treatments. Game n is matching group n + 1."""
        return [game for games in self.outcomes for game in games]

    @property
    def failures(self) -> tuple[Failure, ...]:
        return tuple(game.failure for game in self.games if game.failure)

    def supergames(self) -> pd.DataFrame:
        """A row for each subject and supergame.

        It says who met in which `game` of a treatment, the number of `rounds`, how many of them
        ended in CC, CD, DC and DD, and the total `payoff`.
        """
        sides = self._sides
        starts = sides["start"].to_numpy()[::2]
        moves = self._moves()
        views = moves, _SWAPPED[moves]
        table = sides.drop(columns=["start", "side"])
        counts = _count_outcomes([view >> ACTION_BITS & 3 for view in views], starts)
        table[list(OUTCOMES)] = counts
        if any(t.rules.signal_error for t in self.treatments):
            counts = _count_outcomes([_paid_outcome(view) for view in views], starts)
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
        earlier_rounds = np.arange(len(side_of_row)) - _before(lengths)[side_of_row]
        moves = self._moves()[sides["start"].to_numpy()[side_of_row] + earlier_rounds]
        moves = np.where(sides["side"].to_numpy()[side_of_row], _SWAPPED[moves], moves)
        treatment = sides["treatment"].cat.codes.to_numpy()[side_of_row]
        games, payoffs = [t.rules.game for t in self.treatments], self._payoffs()

        columns: dict[str, Any] = {n: sides[n].array[side_of_row] for n in COLUMNS if n in sides}
        columns |= {
            "session": _labels((f"{game.label}-seed{self.seed}" for game in games), treatment),
            "round": earlier_rounds.astype(np.int32) + 1,
            "action": _labels("CD", _own(moves, ACTION_BITS)),
            "partner_action": _labels("CD", _partners(moves, ACTION_BITS)),
            "payoff": payoffs[treatment, _paid_outcome(moves)],
            "delta": np.array([game.delta for game in games], float)[treatment],
            **{name: payoffs[treatment, place] for place, name in enumerate("RSTP")},
            **self._columns_of_the_rules(moves, treatment),
            **self._text_columns(sides["rounds"]),
            **self._columns_of_failures(sides.index.to_numpy()[side_of_row], treatment),
        }
        in_order = [name for name in COLUMNS if name in columns]
        in_order += [name for name in columns if name not in COLUMNS]
        table = pd.DataFrame({name: columns[name] for name in in_order}, copy=False)
        table.attrs = {"seed": self.seed, "failures": [vars(one) for one in self.failures]}
        return table

    def _columns_of_the_rules(self, moves: NDArray[Any], treatment: NDArray[Any]) -> dict[str, Any]:
        """The columns that only noise, imperfect monitoring or a chat bring."""
        rules = [t.rules for t in self.treatments]
        columns: dict[str, Any] = {}
        if any(one.noise for one in rules):
            columns["intended_action"] = _labels("CD", _own(moves, INTENDED_BITS))
        if any(one.signal_error for one in rules):
            kinds = (one.monitoring if one.signal_error else "" for one in rules)
            columns["monitoring"] = _labels(kinds, treatment)
            columns["signal_error"] = np.array([one.signal_error for one in rules])[treatment]
            columns["signal"] = _labels("CD", _own(moves, SIGNAL_BITS))
            columns["partner_signal"] = _labels("CD", _partners(moves, SIGNAL_BITS))
        if any(one.chat for one in rules):
            kinds = (one.chat.kind if one.chat else "" for one in rules)
            columns["chat"] = _labels(kinds, treatment)
        return columns

    def _columns_of_failures(self, side: NDArray[Any], treatment: NDArray[Any]) -> dict[str, Any]:
        """The columns that mark what failed games have lost. `side` is each row's in `_sides`.

        `failed_games` also counts the games that failed before they had a row.
        """
        if not self.failures:
            return {}
        games = self.games
        ends = np.cumsum([game.sides for game in games])[[game.cut_short for game in games]]
        reasons = (game.failure.reason if game.failure else "" for game in games)
        failed = [sum(bool(game.failure) for game in each) for each in self.outcomes]
        return {
            "complete": np.isin(side // 2, ends // 2 - 1, invert=True).astype(np.int8),
            "failure": _labels(reasons, self._sides["matching_group"].to_numpy()[side] - 1),
            "failed_games": np.array(failed)[treatment],
        }

    def _text_columns(self, lengths: pd.Series) -> dict[str, list[str]]:
        """The columns with a text for each round. `lengths` is by side, in the table's order."""
        texts: dict[str, dict[int, list[str]]] = {}
        first_side = 0
        for game in self.games:
            for name, by_side in game.texts.items():
                for side, own in by_side.items():
                    texts.setdefault(name, {})[first_side + side] = own
            first_side += game.sides
        if "message" in texts:  # A match's two sides differ in their last bit.
            texts["partner_message"] = {side ^ 1: own for side, own in texts["message"].items()}
        return {
            name: [text for side, n in lengths.items() for text in by_side.get(side, [""] * n)]
            for name, by_side in texts.items()
        }

    def _moves(self) -> NDArray[Any]:
        return np.frombuffer(b"".join(game.moves for game in self.games), np.uint8)

    def _payoffs(self) -> NDArray[Any]:
        payoffs = np.array([t.rules.game.payoffs for t in self.treatments], float)
        whole = (payoffs % 1 == 0).all() and abs(payoffs).max() < 1e9
        return payoffs.astype(np.int64) if whole else payoffs

    @cached_property
    def _sides(self) -> pd.DataFrame:
        """A row for each side of each match, in the order of play, with who met whom.

        `start` is the place of the match's first round in `_moves`, and `side` is true for its
        second player.
        """
        records = self.games
        games = np.array([t.games for t in self.treatments])
        sizes = np.array([len(t.members) for t in self.treatments])
        matches = np.frombuffer(b"".join(r.matches for r in records), np.intc).reshape(-1, 4)
        # From here on, each array but `names` has an entry for each side.
        group = np.repeat(np.arange(len(records)), [record.sides for record in records])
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


def _details(records: list[PlayedGame]) -> dict[str, pd.Categorical]:
    """The columns that some player's `details()` fill, for the player and for its partner."""
    columns = {}
    given = {name for record in records for one in record.details.values() for name in one}
    for name in given.intersection(DETAILS):
        own = pd.Categorical(
            [
                record.details.get(place, {}).get(name)
                for record in records
                for place in range(record.sides)
            ]
        )
        columns[name] = own
        if f"partner_{name}" in COLUMNS:
            partners = np.arange(len(own)) ^ 1  # Sides 0 and 1 are partners, 2 and 3, and so on.
            columns[f"partner_{name}"] = own[partners]
    return columns


def _labels(names: Iterable[str], index: NDArray[Any]) -> pd.Categorical:
    """`names[index]`, without a copy of the text for each row."""
    codes, distinct = pd.factorize(pd.Index(list(names)))
    return pd.Categorical.from_codes(codes, distinct)[index]


def _before(counts: NDArray[Any]) -> NDArray[np.int64]:
    """For each count, the sum of those before it."""
    return np.cumsum(counts, dtype=np.int64) - counts


def _own(moves: NDArray[Any], bits: int) -> NDArray[Any]:
    """1 where the player's own value among these `bits` is D."""
    return moves >> (bits + 1) & 1


def _partners(moves: NDArray[Any], bits: int) -> NDArray[Any]:
    return moves >> bits & 1


def _paid_outcome(moves: NDArray[Any]) -> NDArray[Any]:
    """The place in OUTCOMES of the own action with the signal of the partner's."""
    return 2 * _own(moves, ACTION_BITS) + _own(moves, SIGNAL_BITS)


def _count_outcomes(views: list[NDArray[Any]], starts: NDArray[np.int64]) -> NDArray[Any]:
    """(sides, 4) How often each outcome came, from the first and the second players' outcomes."""
    counts = np.empty((len(starts), 2, 4), np.int32)
    for side, outcomes in enumerate(views):
        for code in range(4):
            counts[:, side, code] = np.add.reduceat(outcomes == code, starts, dtype=np.int32)
    return counts.reshape(-1, 4)
