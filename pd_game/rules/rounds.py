"""The rule of a round: from intended actions to what is carried out, seen and earned.

With the chance `noise`, another action is carried out than the one intended. With the chance
`signal_error`, the others see another action than the one carried out. Either way each other action
is equally likely. A player is paid by their own action and what they saw of the others'.

`resolve_round` resolves one round, and `round_arrays.resolve_rounds` many at once.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from pd_game.rules.stage import Profile, StageGame


class Observation(NamedTuple):
    """A finished round, as one player knows it.

    Args:
        intended: What the player chose.
        action: What was carried out, which under noise may be another action.
        others: What the others did, in the order of their roles. Under imperfect monitoring these
            are signals, which may be wrong.
        points: The player's points.
        own_signal: Under public monitoring, what the others saw of this player.
    """

    intended: str
    action: str
    others: tuple[str, ...]
    points: float
    own_signal: str | None = None


class Round(NamedTuple):
    """A round's outcome, with a value for each role in each field.

    `actions` are as carried out, and `signals` what the others saw of each. `ids` has the ids of
    the intended actions, the actions and the signals, one after the other.
    """

    intended: Profile
    actions: Profile
    signals: Profile
    points: tuple[float, ...]
    observations: tuple[Observation, ...]
    ids: bytes


class Errors(NamedTuple):
    """The chances of an error in a round. If signals are `public`, a player sees their own too."""

    noise: float = 0.0
    signal_error: float = 0.0
    public: bool = False


Draw = Callable[[str, int], float]
"""Gives a uniform draw for a purpose ("noise" or "signal") and a role."""


def resolve_round(stage: StageGame, errors: Errors, intended: Profile, draw: Draw) -> Round:
    """The outcome of the intended actions. `draw` is called only for chances above 0."""
    actions, roles = intended, range(stage.players)
    if errors.noise:
        actions = _perturbed(stage, intended, errors.noise, [draw("noise", role) for role in roles])
    signals = actions
    if errors.signal_error:
        # A signal takes the draw of the next role, who is the one to see it in a game of two.
        draws = [draw("signal", role) for role in roles]
        signals = _perturbed(stage, actions, errors.signal_error, draws[1:] + draws[:1])
    return outcome(stage, errors.public, intended, actions, signals)


@lru_cache(maxsize=4096)
def outcome(
    stage: StageGame, public: bool, intended: Profile, actions: Profile, signals: Profile
) -> Round:
    """The round in which these actions were intended, carried out and seen."""
    seen = [(*signals[:role], own, *signals[role + 1 :]) for role, own in enumerate(actions)]
    paid = {profile: stage.points(profile) for profile in set(seen)}
    points = tuple(paid[profile][role] for role, profile in enumerate(seen))
    observations = tuple(
        observation(role, intended[role], actions, signals, points[role], public)
        for role in range(stage.players)
    )
    ids = bytes(
        known[name]
        for profile in (intended, actions, signals)
        for known, name in zip(stage.ids, profile, strict=True)
    )
    return Round(intended, actions, signals, points, observations, ids)


def observation(
    role: int, intended: str, actions: Profile, signals: Profile, points: float, public: bool
) -> Observation:
    """What one role learns of a round."""
    others = signals[:role] + signals[role + 1 :]
    return Observation(intended, actions[role], others, points, signals[role] if public else None)


def _perturbed(stage: StageGame, profile: Profile, chance: float, draws: list[float]) -> Profile:
    """The profile with another action wherever a draw is below `chance`. The draw also picks it."""
    if min(draws) >= chance:
        return profile
    changed = list(profile)
    for role, draw in enumerate(draws):
        if draw < chance:
            names = stage.actions[role]
            steps = 1 + int(draw / chance * (len(names) - 1))
            changed[role] = names[(stage.ids[role][profile[role]] + steps) % len(names)]
    return tuple(changed)
