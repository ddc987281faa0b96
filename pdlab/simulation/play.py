"""Two players play each other, and the result is a decision table."""

from pathlib import Path

import pandas as pd

from bots.registry import PlayerLike
from pd_game.dilemma.game import Game
from pd_game.errors import check_range
from pd_game.player import Chat
from pdlab.simulation.costs import usage_of
from pdlab.simulation.design import MOST_GAMES, Treatment, check_size
from pdlab.simulation.engine import Progress, simulate
from pdlab.simulation.replies import REPLIES, stored_run
from pdlab.simulation.rules import make_rules, rules_suffix, warn_if_nobody_talks


def play(
    first: PlayerLike,
    second: PlayerLike,
    game: Game | None = None,
    *,
    supergames: int = 1,
    rounds: int | None = None,
    pairs: int = 1,
    noise: float = 0.0,
    monitoring: str = "perfect",
    signal_error: float = 0.0,
    chat: Chat | str | None = None,
    keep_players: bool = True,
    notes: bool = False,
    dry_run: bool = False,
    replies: str | Path | None = REPLIES,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Let independent pairs of two computer players play supergames.

    Args:
        first: A player's name, a `Strategy`, a `Policy` or a subclass of `Player`.
        second: Its partner.
        game: The payoffs and δ. By default R = 40 and δ = 0.9.
        supergames: How many each pair plays.
        rounds: The length of every supergame, in place of lengths drawn with δ. The players aren't
            told either way.
        pairs: The number of independent pairs.
        noise: The chance that an action is carried out as its opposite.
        monitoring: "public" or "private" lets players see only a signal of the partner's action.
        signal_error: The chance that such a signal is wrong.
        chat: "free", or a `Chat`. Both players write at the same time, and then both read.
        keep_players: Whether the same players, with their memory, play all of a pair's supergames.
        notes: Add what players note with each move and message, which `trace` lays out.
        dry_run: Ask no language model, and give no rows, only the `usage` to expect.
        replies: The folder in which language models' replies are stored as they come, or None.
            If a run is stopped, the same call resumes it.
        seed: Makes the result repeatable.
        jobs: The cores to use. By default all.
        progress: Called with the games that are over and their number.

    Returns:
        A decision table. Its `attrs` hold the `seed`, the `failures` (the pairs whose game ended
        early because a player had no move to give) and language models' `usage`.

    Example:
        >>> play("TFT", "AllD", rounds=2, seed=1)["action"].tolist()
        ['C', 'D', 'D', 'D']
    """
    check_range("pairs", pairs, 1, MOST_GAMES)
    rules = make_rules(game, noise, monitoring, signal_error, chat)
    design = pairs, supergames, rounds, keep_players
    with stored_run([first, second], rules, design, seed, dry_run, replies) as (members, seed):
        warn_if_nobody_talks(rules, members)
        treatments = [
            Treatment(
                name=f"{rules.game.label} {members[0].name} vs {members[1].name}",
                members=members,
                rules=rules,
                games=pairs,
                supergames=supergames,
                rounds=rounds,
                keep_players=keep_players,
                suffix=rules_suffix(rules, rounds),
            )
        ]
        check_size(treatments, table=True)
        table = simulate(
            treatments, seed=seed, jobs=jobs, notes=notes, progress=progress
        ).decisions()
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
