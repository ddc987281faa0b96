"""The stage games of a decision table, and its actions as their ids.

A row's `game` is the name of its stage game. It is blank in the dilemma with simultaneous moves.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from pd_game.errors import PdlabError
from pd_game.rules.stage import StageGame
from pd_game.table import SEPARATOR

_NAME = re.compile(r"(?:2x2|dilemma|public-goods|bertrand|logit|table|actions)[?:].", re.IGNORECASE)
_SEQUENTIAL = "?moves=sequential"


@dataclass(frozen=True)
class ActionsOnly(StageGame):
    """A game of which the data tell only each role's actions. It has no points and no theory."""

    kind = "actions"
    names: tuple[tuple[str, ...], ...]

    @classmethod
    def from_text(cls, text: str) -> Self:
        """The game of a text such as "U,D;L,R", which lists the actions of each role."""
        names = tuple(tuple(name.strip() for name in own.split(",")) for own in text.split(";"))
        return cls(names)

    @property
    def actions(self) -> tuple[tuple[str, ...], ...]:
        return self.names

    def payoff(self, role: int, profile: Sequence[Any]) -> Any:
        raise PdlabError("the points aren't known, since --actions was given and not --game")

    @property
    def label(self) -> str:
        return f"a game of {len(self.names[0])} actions"

    @property
    def options(self) -> tuple[str, dict[str, Any]]:
        return f"{self.kind}:{';'.join(map(','.join, self.names))}", {}

    @property
    def is_symmetric(self) -> bool:
        return len(set(self.names)) == 1


def is_game_name(text: object) -> bool:
    """Whether a cell names a stage game. In other people's files, `game` may count supergames."""
    return isinstance(text, str) and _NAME.match(text) is not None


@cache
def _spelled_stage(name: str) -> StageGame:
    from pd_game.games.names import read_game  # Slow to import, and the dilemma doesn't need it.

    kind, _, actions = name.partition(":")
    return ActionsOnly.from_text(actions) if kind == ActionsOnly.kind else read_game(name)


def stage_named(name: str, file: str | None = None) -> StageGame:
    """The stage game of a cell in `game`. `file` is where the table lies, if it names one."""
    from pd_game.games.names import read_game

    if file is None and not name.lower().startswith("table:"):
        return _spelled_stage(name)
    return read_game(f"table:{file}" if file else name, sequential=name.endswith(_SEQUENTIAL))


def stages_of(table: pd.DataFrame) -> dict[str, StageGame]:
    """The stage game of each name in a decision table. It is empty if all played the dilemma."""
    if "game" not in table or not isinstance(table["game"].dtype, pd.CategoricalDtype):
        return {}
    files = table.attrs.get("game_files", {})
    names = filter(is_game_name, table["game"].dropna().unique())
    return {name: stage_named(name, files.get(name)) for name in names}


def game_columns(table: pd.DataFrame) -> pd.DataFrame:
    """The columns `game` and `role`, blank in the dilemma and where a game's roles are alike."""
    stages = stages_of(table)
    if not stages:
        return table[[]]
    with_roles = [name for name, stage in stages.items() if stage.has_roles]
    columns = {"game": table["game"].where(table["game"].isin(list(stages)))}
    if with_roles:
        columns["role"] = table["role"].where(table["game"].isin(with_roles))
    return pd.DataFrame(columns)


class Moves(NamedTuple):
    """Rows of one stage game as the ids of actions. A blank is -1.

    Attributes:
        role: The role, from 0.
        own: The action that was carried out.
        intended: The choice before any noise, which is what analyses score.
        others: (rows, players - 1) The others' actions, in the order of their roles.
    """

    role: np.ndarray
    own: np.ndarray
    intended: np.ndarray
    others: np.ndarray

    @property
    def profile(self) -> list[np.ndarray]:
        """For each role, the id of its action, as `StageGame.payoff` takes them."""
        everyone = np.column_stack([self.others, self.own])
        rows, last = np.arange(len(self.own)), self.others.shape[1]
        return [
            everyone[rows, np.where(self.role == role, last, role - (self.role < role))]
            for role in range(last + 1)
        ]


def moves_of(table: pd.DataFrame, stage: StageGame, rows: np.ndarray | slice) -> Moves:
    """The moves in some `rows` of a decision table, all of which are of this stage game."""
    role = table["role"].to_numpy()[rows].astype(np.int8) - 1
    own = action_ids(table["action"].array[rows], stage, role)
    intended = own
    if "intended_action" in table:
        intended = action_ids(table["intended_action"].array[rows], stage, role)
    if stage.players == 2:
        theirs = [table["partner_action"].array[rows]]
    else:
        theirs = split_actions(table["others_actions"].array[rows], stage.players - 1)
    others = [action_ids(one, stage, place + (role <= place)) for place, one in enumerate(theirs)]
    return Moves(role, own, intended, np.column_stack(others))


def action_ids(actions: pd.Categorical, stage: StageGame, role: np.ndarray) -> np.ndarray:
    """Each action's id among those of its `role`, or -1 if it is blank or not among them."""
    names = list(actions.categories)
    ids = np.array([[*(known.get(name, -1) for name in names), -1] for known in stage.ids])
    return ids.astype(np.int16)[role, actions.codes]


def split_actions(lists: pd.Categorical, count: int) -> list[pd.Categorical]:
    """The first `count` actions of each cell of `others_actions`, as a column for each."""
    parts = pd.Series(lists.categories).str.split(SEPARATOR, expand=True)
    parts = parts.reindex(columns=range(count)).astype("str")
    return [
        pd.Categorical(part.str.strip()).take(lists.codes, allow_fill=True)
        for _, part in parts.items()
    ]


def only_dilemma(table: pd.DataFrame, what: str) -> None:
    """Refuse data of another game. `what` begins the sentence."""
    for stage in stages_of(table).values():
        raise PdlabError(
            f"{what} is only for the two-player dilemma with simultaneous moves, and these data "
            f"hold {stage.title}."
        )
