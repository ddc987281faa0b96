"""The 144 ordinal 2×2 games, in which each player ranks the four outcomes from 1 to 4."""

from itertools import permutations

from pd_game.games.kinds import repeated
from pd_game.games.tables import Table
from pd_game.games.theory import theory_of
from pd_game.rules.stage import RepeatedGame, StageGame

ORDINAL = "ordinal-2x2"
"""The name of the whole set."""

_RANKS = [1.0, 2.0, 3.0, 4.0]
_BY_BEST_EQUILIBRIUM = {
    (4, 4): "win-win",
    (4, 3): "biased",
    (4, 2): "unfair",
    (3, 3): "second best",
}


def ordinal_games(delta: float = 0.9) -> list[RepeatedGame]:
    """All 2×2 games in which each player's points are 1, 2, 3 and 4, for `tournament`.

    Games that differ only in the names of the actions count once.

    Args:
        delta: The chance that a supergame goes on after a round.

    Returns:
        The games. In each, the first player gets 4 if both choose A.
    """
    return [
        repeated(Table.two_by_two((4.0, *row), column), delta)
        for row in permutations(_RANKS[:-1])
        for column in permutations(_RANKS)
    ]


def family_of(stage: StageGame) -> str:
    """An ordinal 2×2 game's family, by its pure equilibria. Any other game is its own family."""
    if not isinstance(stage, Table) or any(sorted(own.flat) != _RANKS for own in stage.array):
        return stage.name
    paid = [stage.points(profile) for profile in theory_of(stage).equilibria]
    if not paid:
        return "cyclic"
    high, low = max(sorted(map(int, points), reverse=True) for points in paid)
    if family := _BY_BEST_EQUILIBRIUM.get((high, low)):
        return family
    ((first, second),) = paid
    both_could_gain = any(one > first and other > second for one, other in stage.rows)
    return "prisoner's dilemma" if both_could_gain else "tragic"
