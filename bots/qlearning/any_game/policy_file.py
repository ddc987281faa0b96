"""The content of a policy file of version 2, which holds a policy of any game."""

from typing import Any, Literal

from pydantic import BaseModel, Field

from bots.qlearning.any_game.policy import GameOrigin, GamePolicy
from bots.qlearning.any_game.stored import StoredLearners, stored_learners
from pd_game.errors import PdlabError
from pd_game.games.kinds import read_stored


class _Training(StoredLearners):
    seed: int
    run: int
    player: int
    window: int
    last_change: int


class PolicyFile(BaseModel, extra="forbid"):
    format: Literal["pdlab-q-policy"]
    version: Literal[2]
    opening: str
    cycle: list[int] = Field(min_length=1)
    game: dict[str, Any]
    training: _Training
    policy: list[str]
    checksum: str


def policy(file: PolicyFile) -> GamePolicy:
    """The policy in a file, with the trained opening."""
    training = file.training
    cell = training.cell(read_stored(file.game))
    origin = GameOrigin(cell, training.seed, training.run, training.player, training.window)
    ids, count = cell.stage.ids[origin.player - 1], cell.states.count
    if len(file.policy) != count or not ids.keys() >= set(file.policy):
        raise PdlabError(f"policy must have one of the game's actions for each of {count} states.")
    greedy = bytes(ids[action] for action in file.policy)
    return GamePolicy(origin, greedy, tuple(file.cycle), training.last_change)


def content(policy: GamePolicy) -> dict[str, Any]:
    """A policy's file, but for its format and checksum."""
    origin = policy.origin
    return {
        "version": 2,
        "opening": policy.opening,
        "cycle": policy.cycle,
        "game": origin.cell.stage.stored(),
        "training": {
            **stored_learners(origin.cell),
            **{name: getattr(origin, name) for name in ("seed", "run", "player", "window")},
            "last_change": policy.last_change,
        },
        "policy": policy.actions,
    }
