"""Simulated subjects' choices, kept as a decision table for SFEM."""

import numpy as np
import pandas as pd

from pd_game.rules.round_arrays import Rounds
from pd_game.table import BY_DELEGATE, BY_PLAN, BY_PLAYER
from pdlab.planning.partners import NOBODY
from pdlab.planning.treatments import PlannedPart

_ACTIONS = ("intended_action", "action", "partner_action", "signal")
_COLUMNS = ("subject", "partner", "supergame", "round", "decided_by", *_ACTIONS)


class Recording:
    """The rounds of one part, in matching groups of `people` subjects."""

    def __init__(self, part: PlannedPart, people: int) -> None:
        self._part = part
        self._people = people
        self._rounds: list[np.ndarray] = []

    def add(
        self,
        subjects: np.ndarray,
        watching: np.ndarray,
        supergame: int,
        number: int,
        rounds: Rounds,
    ) -> None:
        """Keep a round of some pairs. `watching` marks the subjects for whom a machine moved."""
        values = {
            "subject": subjects,
            "partner": subjects[:, ::-1],
            "supergame": supergame,
            "round": number,
            "decided_by": watching,
            "intended_action": rounds.intended,
            "action": rounds.actions,
            "partner_action": rounds.actions[:, ::-1],
            "signal": rounds.signals[:, ::-1],
        }
        columns = np.broadcast_arrays(*(np.asarray(values[name]) for name in _COLUMNS))
        self._rounds.append(np.array(columns, np.int32)[:, subjects != NOBODY])

    def table(self) -> pd.DataFrame:
        """The decision table. A bot has no rows, and as a partner it is 0."""
        columns = np.concatenate(self._rounds, axis=1)
        in_order = columns[:, np.argsort(columns[0], kind="stable")]  # They came in order of play.
        table = pd.DataFrame(dict(zip(_COLUMNS, in_order, strict=True)))
        table.insert(0, "matching_group", table["subject"] // self._people + 1)
        table[["subject", "partner"]] += 1
        for name in _ACTIONS:
            table[name] = pd.Categorical.from_codes(table[name], self._part.design.rules.actions)
        deciders = [BY_PLAYER, BY_PLAN if self._part.binds("plans") else BY_DELEGATE]
        table["decided_by"] = pd.Categorical.from_codes(table["decided_by"], deciders)
        return table if self._part.design.signal_error else table.drop(columns="signal")
