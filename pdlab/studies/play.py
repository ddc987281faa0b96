"""Two players play each other, and the result is a decision table."""

import pandas as pd

from bots.registry import PlayerLike
from pd_game.errors import check_range
from pd_game.game import Game
from pd_game.player import Rules
from pdlab.studies.llm.costs import prepare_players, usage_of
from pdlab.studies.simulation.design import MOST_GAMES, Treatment, check_size, rules_suffix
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
    dry_run: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Let `pairs` independent pairs play `supergames` supergames each.

    Lengths are drawn with δ, unless `rounds` fixes them; the players aren't told either way.
    `noise` is the chance that an action is carried out as its opposite. Without `keep_players`,
    each supergame is played by new players. `notes` adds a column of what players note with each
    move, which `trace` lays out. The table's `attrs` hold the `seed`, the `failures` (the
    pairs that are left out because a player had no move to give) and language models' `usage`.
    A `dry_run` asks no model and gives no rows, only the `usage` to expect.
    """
    check_range("pairs", pairs, 1, MOST_GAMES)
    rules = Rules(game or Game(), noise)
    members = prepare_players([first, second], rules, seed, dry_run)
    name = f"{rules.game.label} {members[0].name} vs {members[1].name}"
    design = members, rules, pairs, supergames, rounds, keep_players
    treatments = [Treatment(name, *design, suffix=rules_suffix(rules))]
    check_size(treatments, table=True)
    table = simulate(treatments, seed=seed, jobs=jobs, notes=notes, progress=progress).decisions()
    table.attrs["usage"] = usage_of(members)
    return table.iloc[:0] if dry_run else table


def summarise_play(decisions: pd.DataFrame) -> pd.DataFrame:
    """A row for the first and for the second player of a table from `play`."""
    cooperates = decisions["action"] == "C"
    both = cooperates & (decisions["partner_action"] == "C")
    used = decisions[["player_type", "round", "payoff"]].assign(cooperates=cooperates, both=both)
    sides = used.groupby(decisions["subject"] > decisions["partner"])
    summary = sides.agg(
        player=("player_type", "first"),
        decisions=("round", "size"),
        cooperation=("cooperates", "mean"),
        joint_cooperation=("both", "mean"),
        payoff_per_round=("payoff", "mean"),
    )
    return summary.reset_index(drop=True)
