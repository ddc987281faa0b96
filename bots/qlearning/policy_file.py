"""A policy as a JSON file. The format is in docs/reference/q-learning.md."""

import hashlib
import json
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, Field, model_validator

from bots.qlearning.any_game import policy_file as any_game
from bots.qlearning.any_game.policy import GameOrigin, GamePolicy
from bots.qlearning.policy import Origin, Policy
from bots.qlearning.states import state_names
from bots.qlearning.stored import MOST_BYTES, StoredCell, read_stored
from pd_game.dilemma.game import Action
from pd_game.errors import PdlabError
from pd_game.files.output_files import write_file
from pd_game.rules.stage import RepeatedGame


class _Training(StoredCell):
    seed: int
    run: int
    player: Literal[1, 2]
    window: int
    last_change: int


class _PolicyFile(BaseModel, extra="forbid", allow_inf_nan=False):
    format: Literal["pdlab-q-policy"]
    version: Literal[1]
    opening: str
    cycle: list[str] = Field(min_length=1)
    training: _Training
    policy: dict[str, Action]
    q_values: dict[str, tuple[float, float]]
    checksum: str

    @model_validator(mode="after")
    def _has_its_states(self) -> Self:
        memory = self.training.memory
        states = set(state_names(memory))
        for part in ("policy", "q_values", "cycle"):
            given = set(getattr(self, part))
            if strange := given - states:
                raise ValueError(f'{part} has "{min(strange)[:50]}", no state of memory {memory}.')
            if part != "cycle" and (missing := states - given):
                raise ValueError(f"{part} lacks the state {min(missing)}.")
        return self


def load_policy(source: str | Path, game: RepeatedGame | None = None) -> Policy | GamePolicy:
    """Read a trained policy from its file, or train it again from its name.

    Args:
        source: A file from `write_policy`, or a name from a decision table's column `policy`.
        game: The game of a name, if it is not the prisoner's dilemma and has options of its own.

    Returns:
        The policy, which can be drawn, saved, or given wherever a player is asked for.

    Example:
        >>> load_policy("D9R48-k1-a0.15-nu20-seed1-run1-p1").states
        ('CC', 'CD', 'DC', 'DD')
    """
    stage = game.stage if game else None
    if origin := Origin.from_name(str(source)) or GameOrigin.from_name(str(source), stage):
        return origin.train()
    if not Path(source).is_file():
        raise PdlabError(
            f"There is no policy file at {Path(source).absolute()}. Check the path, or save a "
            "policy there with: pdlab policy FOLDER --run N --out FILE.json"
        )
    file = read_stored([_PolicyFile, any_game.PolicyFile], source, "pdlab-q-policy")
    try:
        policy = _policy(file) if isinstance(file, _PolicyFile) else any_game.policy(file)
        if file.checksum != _checksum(policy):
            raise PdlabError(
                "Its actions, cycle or training were changed after it was saved, so it is no "
                "longer the policy that its name stands for. Save the policy again, and edit only "
                "the opening. A rule of your own belongs in a strategy file."
            )
        return policy.with_opening(file.opening)
    except PdlabError as error:
        raise PdlabError(f"{source}: {error}") from None


def _policy(file: _PolicyFile) -> Policy:
    training, states = file.training, state_names(file.training.memory)
    policy = Policy(
        Origin(training.cell(), training.seed, training.run, training.player, training.window),
        tuple(file.q_values[state] for state in states),
        tuple(states.index(state) for state in file.cycle),
        training.last_change,
    )
    for name, action in zip(policy.states, policy.actions, strict=True):
        if file.policy[name] != action:
            raise PdlabError(
                f"The policy plays {file.policy[name]} in {name}, but its Q-values give "
                f"{action}. The file is damaged: save the policy again."
            )
    return policy


def _checksum(policy: Policy | GamePolicy) -> str:
    """A hash of a policy's name, actions and cycle.

    It ties the play to the name, which is all that an export says of a policy.
    """
    actions = ("" if isinstance(policy, Policy) else ",").join(policy.actions)
    text = " ".join([policy.name, actions, *map(str, policy.cycle)])
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def write_policy(policy: Policy | GamePolicy, path: str | Path) -> None:
    """Save a policy as JSON, to be played as ``q:FILE``.

    Args:
        policy: From `load_policy`, or from a sweep's `policy` method.
        path: A file that ends in .json. Missing folders are made.
    """
    if not isinstance(policy, Policy | GamePolicy):
        raise PdlabError(f"Give a Policy first, such as one from load_policy, not {policy!r:.60}.")
    if Path(path).suffix.lower() != ".json" or Path(path).name.lower() == "sweep.json":
        raise PdlabError(f'A policy can\'t be saved as "{path}". Give it a .json file of its own.')
    content = _content(policy) if isinstance(policy, Policy) else any_game.content(policy)
    whole = {"format": "pdlab-q-policy", **content, "checksum": _checksum(policy)}
    if len(text := json.dumps(whole, indent=2) + "\n") > MOST_BYTES:
        raise PdlabError(f"This policy is too large for a file. Its player name is q:{policy.name}")
    write_file(path, text)


def _content(policy: Policy) -> dict[str, Any]:
    origin, states = policy.origin, policy.states
    return {
        "version": 1,
        "opening": policy.opening,
        "cycle": [states[state] for state in policy.cycle],
        "training": {
            **origin.cell.values(),
            **{name: getattr(origin, name) for name in ("seed", "run", "player", "window")},
            "last_change": policy.last_change,
        },
        "policy": dict(zip(states, policy.actions, strict=True)),
        "q_values": dict(zip(states, policy.q_values, strict=True)),
    }
