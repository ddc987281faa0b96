"""A finished simulation, and its tables, built a column at a time."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pd_game.rules.round_arrays import Rounds
from pd_game.rules.stage import StageGame
from pd_game.table import COLUMNS, DETAILS, OF_MODELS, SEPARATOR, others_type
from pdlab.simulation.design import Treatment, check_size
from pdlab.simulation.games import Failure, PlayedGame, bytes_per_round

_BLOCK = 2**20
"""The bytes of moves that are worked on at once."""

Tally = Callable[[Rounds], dict[str, NDArray[Any]]]
"""Gives, by name, a number for each player in each of some rounds."""

_OF_MODELS = tuple(column.name for column in OF_MODELS)


@dataclass(frozen=True)
class Simulation:
    """Played games. `outcomes` has, for each treatment, each of its games.

    Subjects and matching groups are numbered on through the treatments, failed games included.
    The treatments' stage games have the same number of players.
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

    def matches(self, tally: Tally = lambda rounds: {}) -> pd.DataFrame:
        """A row for each subject and match, which is a supergame unless each round is rematched.

        It says who met in which `game` of a treatment, and has the number of `rounds` and the
        totals of `payoff` and of whatever `tally` gives.
        """
        starts = self._sides["start"].to_numpy()[:: self._players]
        totals, done = [], 0
        for rounds in self._blocks():
            first, last = np.searchsorted(starts, [done, done + len(rounds.actions)])
            values = {**tally(rounds), "payoff": rounds.points}
            totals.append({n: _sums(one, starts[first:last] - done) for n, one in values.items()})
            done += len(rounds.actions)
        sums = {name: np.concatenate([each[name] for each in totals]) for name in totals[0]}
        return self._sides.drop(columns=["start", "first_round", "role", "group"]).assign(**sums)

    def decisions(self) -> pd.DataFrame:
        """The decision table, sorted by subject, supergame and round.

        Its `attrs` hold the `seed` and the `failures`.
        """
        check_size(self.treatments, table=True)
        sides = self._sides.sort_values(["subject", "supergame", "first_round"])
        lengths = sides["rounds"].to_numpy()

        def each_round(values: Any) -> Any:
            return values.repeat(lengths)

        earlier = np.arange(lengths.sum(), dtype=np.int32) - each_round(_before(lengths))
        treatment = each_round(sides["treatment"].cat.codes.to_numpy())
        games = [t.rules.game for t in self.treatments]
        deltas = [None if t.rules.known_length else t.rules.game.delta for t in self.treatments]
        columns: dict[str, Any] = {
            n: each_round(sides[n].array) for n in (*COLUMNS, *_OF_MODELS) if n in sides
        }
        columns |= {
            "session": _labels((f"{game.label}-seed{self.seed}" for game in games), treatment),
            "round": (each_round(sides["first_round"].to_numpy()) + earlier).astype(np.int32),
            "delta": np.array(deltas, float)[treatment],
            **_by_treatment([game.stage.columns for game in games], treatment),
            **self._columns_of_the_rules(treatment),
            **self._columns_of_moves(
                each_round(sides["start"].to_numpy()) + earlier,
                each_round(sides["role"].to_numpy() - 1),
            ),
            **self._text_columns(sides["rounds"]),
            **self._columns_of_failures(each_round(sides.index.to_numpy()), treatment),
        }
        if "game" in columns:
            columns |= {name: each_round(sides[name].to_numpy()) for name in ("role", "group")}
        in_order = [name for name in COLUMNS if name in columns]
        in_order += [name for name in columns if name not in COLUMNS]
        table = pd.DataFrame({name: columns[name] for name in in_order}, copy=False)
        table.attrs = {"seed": self.seed, "failures": [vars(one) for one in self.failures]}
        return table

    def _columns_of_moves(self, rounds: NDArray[Any], role: NDArray[Any]) -> dict[str, Any]:
        """The actions, signals and points of rows that have these `rounds` and roles."""
        blocks, players = list(self._blocks()), self._players
        names = list(dict.fromkeys(n for b in blocks for own in b.stage.actions for n in own))
        own = rounds * players + role
        others = _others(own, players)

        def named(moves: str, *places: NDArray[Any]) -> pd.Categorical:
            codes = np.concatenate([_codes(b.stage, getattr(b, moves), names) for b in blocks])
            return _joined(names, [codes[place] for place in places], SEPARATOR.join)

        two = players == 2
        points = np.concatenate([block.points.ravel() for block in blocks])
        columns = {
            "action": named("actions", own),
            "partner_action" if two else "others_actions": named("actions", *others),
            "payoff": _whole_if_possible(points)[own],
        }
        if any(t.rules.noise for t in self.treatments):
            columns["intended_action"] = named("intended", own)
        if any(t.rules.signal_error for t in self.treatments):
            columns["signal"] = named("signals", *others)
            columns["partner_signal"] = named("signals", own)
        return columns

    def _columns_of_the_rules(self, treatment: NDArray[Any]) -> dict[str, Any]:
        """The columns that only a known length, imperfect monitoring or a chat bring."""
        rules = [t.rules for t in self.treatments]
        columns: dict[str, Any] = {}
        if any(one.known_length for one in rules):
            kinds = ("fixed" if one.known_length else "random" for one in rules)
            columns["termination"] = _labels(kinds, treatment)
        if any(one.signal_error for one in rules):
            kinds = (one.monitoring if one.signal_error else "" for one in rules)
            columns["monitoring"] = _labels(kinds, treatment)
            columns["signal_error"] = np.array([one.signal_error for one in rules])[treatment]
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
        group = self._sides["matching_group"].to_numpy()[side] - 1
        sides = np.array([(game.sides, game.finished_sides) for game in games])
        reasons = (game.failure.reason if game.failure else "" for game in games)
        failed = [sum(bool(game.failure) for game in each) for each in self.outcomes]
        return {
            "complete": (side < (_before(sides[:, 0]) + sides[:, 1])[group]).astype(np.int8),
            "failure": _labels(reasons, group),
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
        if "message" in texts:
            (partners,) = _others(np.arange(first_side), self._players)
            texts["partner_message"] = {partners[s]: own for s, own in texts["message"].items()}
        return {
            name: [text for side, n in lengths.items() for text in by_side.get(side, [""] * n)]
            for name, by_side in texts.items()
        }

    @property
    def _players(self) -> int:
        return self.treatments[0].rules.stage.players

    def _blocks(self) -> Iterator[Rounds]:
        """All rounds in the order of play, in blocks of whole games with the same rules."""
        played = zip(self.treatments, self.outcomes, strict=True)
        for rules, alike in groupby(played, key=lambda each: each[0].rules):
            moves = [game.moves for _, games in alike for game in games]
            ends = np.cumsum([len(own) for own in moves]) // _BLOCK
            for _, block in groupby(zip(ends.tolist(), moves, strict=True), lambda each: each[0]):
                ids = np.frombuffer(b"".join(own for _, own in block), np.uint8)
                kept = bytes_per_round(rules) // self._players
                by_field = ids.reshape(-1, kept, self._players).swapaxes(0, 1)
                yield Rounds(rules.stage, *(by_field[place % kept] for place in range(3)))

    @cached_property
    def _sides(self) -> pd.DataFrame:
        """A row for each side of each match, in the order of play, with who met whom.

        `start` is the place of the match's first round among all rounds.
        """
        records, players = self.games, self._players
        games = np.array([t.games for t in self.treatments])
        sizes = np.array([len(t.members) for t in self.treatments])
        matches = np.frombuffer(b"".join(r.matches for r in records), np.intc)
        supergame, first, length, place, *members = matches.reshape(-1, 4 + players).T
        # From here on, each array but `names` has an entry for each side.
        group = np.repeat(np.arange(len(records)), [record.sides for record in records])
        treatment = np.repeat(np.arange(len(games)), games)[group]
        game = group - _before(games)[treatment]
        member = np.column_stack(members).ravel()
        subject = _before(games * sizes)[treatment] + game * sizes[treatment] + 1 + member
        names = [member.name for t in self.treatments for member in t.members]
        player_type = _labels(names, _before(sizes)[treatment] + member)
        others = _others(np.arange(len(member)), players)
        kinds = [player_type.codes[other] for other in others]
        return pd.DataFrame(
            {
                "treatment": _labels((t.name + t.suffix for t in self.treatments), treatment),
                "game": (game + 1).astype(np.int32),
                "matching_group": (group + 1).astype(np.int32),
                "subject": subject.astype(np.int32),
                **({"partner": subject[others[0]].astype(np.int32)} if players == 2 else {}),
                "supergame": supergame.repeat(players),
                "player_type": player_type,
                "partner_type": _joined(list(player_type.categories), kinds, others_type),
                **_details(records, others[0] if players == 2 else None),
                "rounds": length.repeat(players),
                "first_round": first.repeat(players),
                "start": _before(length).repeat(players),
                "role": np.tile(np.arange(1, players + 1, dtype=np.int8), len(length)),
                "group": place.repeat(players),
            },
            copy=False,
        )


def _details(records: list[PlayedGame], partners: NDArray[Any] | None) -> dict[str, pd.Categorical]:
    """The columns that some player's `details()` fill, for the player and for its partner."""
    columns = {}
    given = {name for record in records for one in record.details.values() for name in one}
    for name in given.intersection((*DETAILS, *_OF_MODELS)):
        own = pd.Categorical(
            [
                record.details.get(place, {}).get(name)
                for record in records
                for place in range(record.sides)
            ]
        )
        columns[name] = own
        if partners is not None and f"partner_{name}" in COLUMNS:
            columns[f"partner_{name}"] = own[partners]
    return columns


def _labels(names: Iterable[str], index: NDArray[Any]) -> pd.Categorical:
    """`names[index]`, without a copy of the text for each row."""
    codes, distinct = pd.factorize(pd.Index(list(names)))
    return pd.Categorical.from_codes(codes, distinct)[index]


def _before(counts: NDArray[Any]) -> NDArray[np.int64]:
    """For each count, the sum of those before it."""
    return np.cumsum(counts, dtype=np.int64) - counts


def _others(sides: NDArray[Any], players: int) -> list[NDArray[Any]]:
    """The other sides of each side's match, in the order of their roles."""
    role = sides % players
    return [sides - role + place + (place >= role) for place in range(players - 1)]


def _codes(stage: StageGame, ids: NDArray[Any], names: list[str]) -> NDArray[Any]:
    """The place in `names` of each of the (rounds, players) `ids`, as a flat array."""
    codes = np.empty(ids.shape, np.int16)
    for role, own in enumerate(stage.actions):
        codes[:, role] = np.array([names.index(name) for name in own], np.int16)[ids[:, role]]
    return codes.ravel()


def _joined(
    names: list[str], codes: list[NDArray[Any]], join: Callable[[Iterable[str]], str]
) -> pd.Categorical:
    """For each row, the names of its `codes` as one text."""
    if len(codes) == 1:
        return pd.Categorical.from_codes(codes[0], names, validate=False)
    index, distinct = pd.MultiIndex.from_arrays(codes).factorize()
    return _labels((join(names[code] for code in row) for row in distinct), index)


def _by_treatment(values: list[dict[str, Any]], treatment: NDArray[Any]) -> dict[str, Any]:
    """The columns that have one value for each treatment."""
    table = pd.DataFrame(values)
    numbers = table.select_dtypes("number")
    whole = _whole_if_possible(numbers.to_numpy(float))
    return {
        name: _labels(table[name], treatment) for name in table.columns.difference(numbers.columns)
    } | {name: whole[treatment, place] for place, name in enumerate(numbers)}


def _whole_if_possible(values: NDArray[Any]) -> NDArray[Any]:
    whole = values.astype(np.int64)
    return whole if (whole == values).all() else values


def _sums(values: NDArray[Any], starts: NDArray[Any]) -> NDArray[Any]:
    """Each side's total of (rounds, players) `values`, for the matches that begin at `starts`."""
    kind = np.int32 if values.dtype == bool else None
    return np.add.reduceat(values, starts, dtype=kind).ravel()
