"""A checked player name, ready to make any number of players."""

from collections.abc import Callable
from dataclasses import dataclass

from pd_game.player import Player


@dataclass(frozen=True)
class Seat:
    """Where one player sits. A player's behaviour depends on nothing else.

    `seed` is the player's own. The two sides (0 and 1) of a simulated pair share `pair_seed`.
    `number` counts the pairs of a study, or the bots of a lab session, from 0.
    """

    seed: int
    pair_seed: int = 0
    side: int = 0
    number: int = 0


@dataclass(frozen=True)
class PlayerSource:
    """`name` is the `player_type` in the decision table.

    `waits` says that the players wait on a server, and so may be slow or fail: their games run
    in threads, `concurrency` at once, and in the lab the instructions announce a stand-in.
    """

    name: str
    create: Callable[[Seat], Player]
    waits: bool = False
    concurrency: int = 1
