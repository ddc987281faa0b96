"""Simulated subjects' choices, kept as a decision table."""

import numpy as np
import pandas as pd

from pd_game.rules.round_arrays import Rounds
from pd_game.table import BY_DELEGATE, BY_PLAN, BY_PLAYER
from pdlab.planning.partners import NOBODY, Pairs
from pdlab.planning.treatments import PlannedPart

_ACTIONS = ("intended_action", "action", "partner_action", "signal")
_COLUMNS = (
    *("subject", "partner", "supergame", "round", "decided_by"),
    *(*_ACTIONS, "after_end", "bot"),
)


class Recording:
    """The rounds of one part, in matching groups of `people` subjects."""

    def __init__(self, part: PlannedPart, people: int) -> None:
        self._part = part
        self._people = people
        self._rounds: list[np.ndarray] = []
        self._points: list[np.ndarray] = []

    def add(
        self,
        pairs: Pairs,
        watching: np.ndarray,
        lengths: np.ndarray,
        supergame: int,
        number: int,
        rounds: Rounds,
    ) -> None:
        """Keep a round of the first pairs. `watching` marks those for whom a machine moved."""
        playing = slice(len(rounds.actions))
        subjects = pairs.subjects[playing]
        values = {
            "subject": subjects,
            "partner": subjects[:, ::-1],
            "supergame": supergame,
            "round": number,
            "decided_by": watching[playing],
            "intended_action": rounds.intended,
            "action": rounds.actions,
            "partner_action": rounds.actions[:, ::-1],
            "signal": rounds.signals[:, ::-1],
            "after_end": number > lengths[playing, None],
            "bot": pairs.kind[playing, None],
        }
        columns = np.broadcast_arrays(*(np.asarray(values[name]) for name in _COLUMNS))
        self._rounds.append(np.array(columns, np.int32)[:, subjects != NOBODY])
        self._points.append(
            np.array([rounds.points, rounds.points[:, ::-1]])[:, subjects != NOBODY]
        )

    def table(self) -> pd.DataFrame:
        """The subjects' rows. As a partner a bot is 0, and `bot` is its place among the names."""
        columns, points = np.hstack(self._rounds), np.hstack(self._points)
        order = np.argsort(columns[0], kind="stable")  # They came in order of play.
        table = pd.DataFrame(dict(zip(_COLUMNS, columns[:, order], strict=True)))
        table["payoff"], table["partner_payoff"] = points[:, order]
        table.insert(0, "matching_group", table["subject"] // self._people + 1)
        table[["subject", "partner"]] += 1
        for name in _ACTIONS:
            table[name] = pd.Categorical.from_codes(table[name], self._part.design.rules.actions)
        deciders = [BY_PLAYER, BY_PLAN if self._part.binds("plans") else BY_DELEGATE]
        table["decided_by"] = pd.Categorical.from_codes(table["decided_by"], deciders)
        return table if self._part.design.signal_error else table.drop(columns="signal")
