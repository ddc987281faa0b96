"""Two players play one supergame."""

import random
from typing import NamedTuple

from pd_game.game import Action, opposite
from pd_game.player import Player, PlayerFailure, Rules


class Round(NamedTuple):
    """What the two players chose, and what was carried out."""

    intended: tuple[Action, Action]
    actions: tuple[Action, Action]


def ask(player: Player) -> Action:
    """The player's choice, which must be an action."""
    action = player.choose()
    if action not in ("C", "D"):
        raise PlayerFailure(f'{type(player).__name__} chose {action!r:.40}; expected "C" or "D".')
    return action


def carried_out(intended: Action, noise: float, draw: float) -> Action:
    """The action after implementation noise, given a uniform `draw`."""
    return opposite(intended) if draw < noise else intended


def play_supergame(
    first: Player, second: Player, rules: Rules, length: int, seed: int = 0
) -> list[Round]:
    """Play `length` rounds. `seed` drives the implementation noise."""
    draw = random.Random(seed).random if rules.noise else None
    first.begin(rules)
    second.begin(rules)
    rounds = []
    for _ in range(length):
        intended = actions = ask(first), ask(second)
        if draw:
            actions = (
                carried_out(intended[0], rules.noise, draw()),
                carried_out(intended[1], rules.noise, draw()),
            )
        first.observe(intended[0], actions[0], actions[1])
        second.observe(intended[1], actions[1], actions[0])
        rounds.append(Round(intended, actions))
    return rounds
