"""Who plays whom inside a matching group. Members are numbered from 0."""

from collections.abc import Sequence
from typing import Literal

from pd_game.errors import PdlabError
from pd_game.seeds import shuffled

Matching = Literal["random", "perfect_stranger", "fixed", "each_round"]

Members = tuple[int, ...]
"""Those who play a round together, in the order of their roles."""


def check_matching(
    matching: Matching, size: int, supergames: int, players: int = 2, keep_roles: bool = False
) -> None:
    """Refuse a matching group that can't be matched in this way for so many supergames."""
    if size < players or size % players:
        groups = "pairs" if players == 2 else f"groups of {players} players"
        raise PdlabError(f"A matching group of {size} can't be split into {groups}.")
    if matching != "perfect_stranger":
        return
    if players > 2:
        raise PdlabError("Perfect stranger matching is only for games of two players.")
    if supergames > (partners := size // 2 if keep_roles else size - 1):
        raise PdlabError(
            f"Perfect stranger matching is impossible: in a matching group of {size} each member "
            f"has {partners} possible partners, for {supergames} supergames. Play at most "
            f"{partners} supergames, or use larger matching groups."
        )


def match(
    matching: Matching,
    size: int,
    seed: int,
    group: int,
    supergame: int,
    players: int = 2,
    keep_roles: bool = False,
) -> list[Members]:
    """The members who meet at the start of a supergame. Supergames count from 1.

    Roles are drawn with the partners, unless members `keep_roles` in all supergames.
    """
    check_matching(matching, size, supergame, players, keep_roles)
    is_random = matching in ("random", "each_round")
    # Random matching shuffles anew for each supergame. The other kinds keep to one shuffle.
    shuffle = supergame if is_random and not keep_roles else 0
    order = shuffled(range(size), seed, "matching", group, shuffle)
    turn = supergame - 1 if matching == "perfect_stranger" else 0
    if keep_roles:
        order = [*order[: size // 2], *_turned(order[size // 2 :], turn)]
    else:  # A round robin: one member stays put while the others move round a circle.
        order = [order[0], *_turned(order[1:], turn)]
    met = _split(order, players)
    return rematch(met, True, seed, group, supergame, 0) if keep_roles and is_random else met


def rematch(
    met: Sequence[Members], keep_roles: bool, seed: int, group: int, supergame: int, number: int
) -> list[Members]:
    """Those who `met`, matched anew at random for the round of this `number`."""
    purpose = "rematching", group, supergame, number
    if keep_roles:
        by_role = enumerate(zip(*met, strict=True))
        columns = (shuffled(sorted(own), seed, *purpose, role) for role, own in by_role)
        return list(zip(*columns, strict=True))
    everyone = sorted(member for members in met for member in members)
    return _split(shuffled(everyone, seed, *purpose), len(met[0]))


def _turned(members: list[int], steps: int) -> list[int]:
    return members[steps:] + members[:steps]


def _split(order: list[int], players: int) -> list[Members]:
    """Two players are taken from either end, as a round robin needs. More are taken in a row."""
    if players == 2:
        return [(order[i], order[-1 - i]) for i in range(len(order) // 2)]
    return [tuple(order[i : i + players]) for i in range(0, len(order), players)]
