"""Two players play each other, and the result is a decision table."""

import pandas as pd

from bots.registry import PlayerLike, prepare
from pd_game.errors import check_range
from pd_game.game import Game
from pd_game.player import Rules
from pdlab.studies.simulation.design import MOST_GAMES, Treatment, check_size
from pdlab.studies.simulation.engine import Progress, simulate


def play(
    first: PlayerLike,
    second: PlayerLike,
    game: Game | None = None,
    *,
    supergames: int = 1,
    rounds: int | None = None,
    pairs: int = 1,
    noise: float = 0.0,
    keep_players: bool = True,
    notes: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Let `pairs` independent pairs play `supergames` supergames each.

    Lengths are drawn with δ, unless `rounds` fixes them; the players aren't told either way.
    `noise` is the chance that an action is carried out as its opposite. Without `keep_players`,
    each supergame is played by new players. `notes` adds a column of what players note with each
    move, which `trace` lays out. The table's `attrs` hold the `seed`, and the `failures`: the
    pairs that are left out because a player had no move to give.
    """
    check_range("pairs", pairs, 1, MOST_GAMES)
    rules = Rules(game or Game(), noise)
    members = prepare(first, rules), prepare(second, rules)
    name = f"{rules.game.label} {members[0].name} vs {members[1].name}"
    treatments = [Treatment(name, members, rules, pairs, supergames, rounds, keep_players)]
    check_size(treatments, table=True)
    return simulate(treatments, seed=seed, jobs=jobs, notes=notes, progress=progress).decisions()


def summarise_play(decisions: pd.DataFrame) -> pd.DataFrame:
    """A row for the first and for the second player of a table from `play`."""
    cooperates = decisions["action"] == "C"
    both = cooperates & (decisions["partner_action"] == "C")
    sides = decisions.assign(cooperates=cooperates, both=both).groupby(
        decisions["subject"] > decisions["partner"]
    )
    summary = sides.agg(
        player=("player_type", "first"),
        decisions=("round", "size"),
        cooperation=("cooperates", "mean"),
        joint_cooperation=("both", "mean"),
        payoff_per_round=("payoff", "mean"),
    )
    return summary.reset_index(drop=True)
