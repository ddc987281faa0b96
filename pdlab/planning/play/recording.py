"""Simulated choices, kept as a decision table."""

from collections import defaultdict

import numpy as np
import pandas as pd

from analysis.readers.stages import joined_actions
from pd_game.rules.stage import StageGame
from pd_game.table import BY_DELEGATE, BY_PLAN, BY_PLAYER, HUMAN, SEPARATOR, others_type
from pdlab.planning.design.meetings import Outcomes, of_others
from pdlab.planning.design.treatments import PlannedPart
from pdlab.planning.play.partners import NOBODY, Matches


class Recording:
    """The rounds of one part. Each array has a row for each meeting and round."""

    def __init__(self, part: PlannedPart) -> None:
        self._part = part
        self._kept: dict[str, list[np.ndarray]] = defaultdict(list)
        self._places = 0

    def begin(self, matches: Matches, watching: np.ndarray, lengths: np.ndarray) -> None:
        """Start a supergame. `watching` marks those for whom a machine moves."""
        subjects, group = matches.subjects, matches.group
        bots = -1 - self._places - np.arange(subjects.size).reshape(subjects.shape)
        self._places += subjects.size
        self._by_place = {
            "subject": np.where(subjects == NOBODY, bots, subjects + 1),
            "kind": matches.kinds,
            "watching": watching,
        }
        _, firsts, own = np.unique(group, return_index=True, return_inverse=True)
        within = np.arange(len(group)) - firsts[own]
        self._by_meeting = {"matching_group": group + 1, "group": within + 1, "length": lengths}

    def add(self, outcomes: Outcomes, supergame: int, number: int) -> None:
        """Keep a round of the matches that still play."""
        rounds, count = outcomes.rounds, len(outcomes.intended)
        values = {
            **{k: outcomes.meetings.by_meeting(x[:count]) for k, x in self._by_place.items()},
            **{name: x[:count] for name, x in self._by_meeting.items()},
            "supergame": np.full(count, supergame),
            "round": np.full(count, number),
            "intended_action": rounds.intended,
            "action": rounds.actions,
            "signal": rounds.signals,
            "payoff": rounds.points * self._part.design.rules.weight(number),
        }
        for name, array in values.items():
            self._kept[name].append(array)

    def table(self) -> pd.DataFrame:
        """A row for each player and round. Bots have negative numbers, anew in each supergame."""
        kept = {name: np.concatenate(arrays) for name, arrays in self._kept.items()}
        design, stage = self._part.design, self._part.design.stage
        order = np.argsort(kept["subject"], axis=None, kind="stable")  # They came in order of play.
        row, role = np.divmod(order, stage.players)
        names, ids = _action_codes(stage)
        for name in ("intended_action", "action", "signal"):
            kept[name] = ids[np.arange(stage.players), kept[name].astype(np.intp)]
        own = {name: x[row] if x.ndim == 1 else x.take(order) for name, x in kept.items()}

        def others(name: str) -> np.ndarray:
            return of_others(kept[name])[row, role]

        table = pd.DataFrame(
            {
                **{name: own[name] for name in ("matching_group", "subject", "supergame", "round")},
                "intended_action": pd.Categorical.from_codes(own["intended_action"], names),
                "action": pd.Categorical.from_codes(own["action"], names),
                "payoff": own["payoff"],
                "after_end": (own["round"] > own["length"]).astype(int),
                "decided_by": self._deciders(own["watching"]),
                "partner_decided_by": self._deciders(others("watching").max(axis=1)),
                "player_type": self._types(own["kind"][:, None]),
                "partner_type": self._types(others("kind")),
            }
        )
        if stage.players == 2:
            table["partner"] = others("subject")[:, 0]
            table["partner_action"] = _listed(others("action"), names)
        else:
            table["others_actions"] = _listed(others("action"), names)
        if design.signal_error:
            table["signal"] = _listed(others("signal"), names)
        if "game" in stage.columns:
            table["role"], table["group"] = role + 1, own["group"]
        return table

    def _deciders(self, watching: np.ndarray) -> pd.Categorical:
        deciders = [BY_PLAYER, BY_PLAN if self._part.binds("plans") else BY_DELEGATE]
        return pd.Categorical.from_codes(watching.astype(np.int8), pd.Index(deciders))

    def _types(self, kinds: np.ndarray) -> pd.Categorical:
        """What the table calls the players of each row of `kinds`."""
        types = [HUMAN, *self._part.bot_types]
        lists = _listed(kinds + 1, pd.Index(map(str, range(len(types)))))
        texts = [others_type(types[int(n)] for n in x.split(SEPARATOR)) for x in lists.categories]
        return pd.Categorical(texts).take(lists.codes)


def _action_codes(stage: StageGame) -> tuple[pd.Index, np.ndarray]:
    """The names of all roles' actions, and (roles, actions) the place of each among them."""
    names = pd.Index(list(dict.fromkeys(name for own in stage.actions for name in own)))
    codes = np.zeros((stage.players, len(names)), np.int16)
    for role, own in enumerate(stage.actions):
        codes[role, : len(own)] = names.get_indexer(pd.Index(own))
    return names, codes


def _listed(codes: np.ndarray, names: pd.Index) -> pd.Categorical:
    """The names of each row's codes, as one cell."""
    if codes.shape[1] == 1:
        return pd.Categorical.from_codes(codes[:, 0], names)
    return joined_actions(codes, names)
