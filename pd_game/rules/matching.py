"""Who plays whom inside a matching group. Members are numbered from 0."""

from typing import Literal

from pd_game.errors import PdlabError
from pd_game.seeds import shuffled

Matching = Literal["random", "perfect_stranger", "fixed"]


def check_matching(matching: Matching, size: int, supergames: int) -> None:
    if size < 2 or size % 2:
        raise PdlabError(f"A matching group of {size} can't be split into pairs.")
    if matching == "perfect_stranger" and supergames > size - 1:
        raise PdlabError(
            f"Perfect stranger matching is impossible: in a matching group of {size} each member "
            f"has {size - 1} possible partners, for {supergames} supergames. Play at most "
            f"{size - 1} supergames, or use larger matching groups."
        )


def pairs(
    matching: Matching, size: int, seed: int, group: int, supergame: int
) -> list[tuple[int, int]]:
    """The pairs of members who meet in one supergame. Supergames count from 1."""
    check_matching(matching, size, supergame)
    # Random matching shuffles anew for each supergame. The other kinds keep to one shuffle.
    shuffle = supergame if matching == "random" else 0
    order = shuffled(range(size), seed, "matching", group, shuffle)
    if matching == "perfect_stranger":
        # A round robin: one member stays put while the others move round a circle.
        turn = supergame - 1
        order = [order[0], *order[1 + turn :], *order[1 : 1 + turn]]
    return [(order[i], order[-1 - i]) for i in range(size // 2)]
