"""Computer players play each other, and the result is a decision table."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from bots.registry import PlayerLike
from pd_game.errors import PdlabError, check_range
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.player import Chat
from pd_game.rules.stage import RepeatedGame
from pd_game.table import SEPARATOR
from pdlab.simulation.costs import usage_of
from pdlab.simulation.design import MOST_GAMES, Treatment, check_size
from pdlab.simulation.engine import Progress, simulate
from pdlab.simulation.prompt_treatments import with_prompts
from pdlab.simulation.replies import REPLIES, stored_run
from pdlab.simulation.rules import fixed_length, make_rules, rules_suffix, warn_if_nobody_talks


def play(
    first: PlayerLike,
    second: "PlayerLike | Sequence[PlayerLike]",
    game: RepeatedGame | None = None,
    *,
    supergames: int = 1,
    rounds: int | None = None,
    known_length: int | None = None,
    pairs: int = 1,
    noise: float = 0.0,
    monitoring: str = "perfect",
    signal_error: float = 0.0,
    chat: Chat | str | None = None,
    prompts: Sequence[str | Path] = (),
    keep_players: bool = True,
    notes: bool = False,
    dry_run: bool = False,
    replies: str | Path | None = REPLIES,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> pd.DataFrame:
    """Let independent pairs of computer players, or larger groups, play supergames.

    Args:
        first: A player's name, a `Strategy`, a `Policy` or a subclass of `Player`.
        second: Its partner or, in a game of more than two, a list with one for each other role.
        game: A `Game`, or another game from `game`. By default R = 40 and δ = 0.9.
        supergames: How many each pair plays.
        rounds: The length of every supergame, in place of lengths drawn with δ. The players aren't
            told either way.
        known_length: In place of `rounds`, a length that the players are told.
        pairs: The number of independent pairs.
        noise: The chance that another action is carried out than the one that was chosen.
        monitoring: "public" or "private" lets players see only a signal of the partner's action.
        signal_error: The chance that such a signal is wrong.
        chat: "free", or a `Chat`. Both players write at the same time, and then both read.
        prompts: Folders of templates for the language models. Each is a treatment with its own
            `pairs`, and with an equal part of a model's budget.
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
    rules = make_rules(game, noise, monitoring, signal_error, chat, known_length)
    rounds = fixed_length(rounds, known_length)
    others = second if isinstance(second, Sequence) and not isinstance(second, str) else [second]
    players = [first, *others]
    if len(players) != rules.stage.players:
        raise PdlabError(
            f"The game has {rules.stage.players} roles, so name {rules.stage.players} players, "
            f"not {len(players)}."
        )
    roles = [rules.for_role(role) for role in range(len(players))]
    design = pairs, supergames, rounds, keep_players
    line_ups = with_prompts(players, prompts)
    everyone = [player for line_up in line_ups for player in line_up]
    with stored_run(everyone, roles * len(line_ups), design, seed, dry_run, replies) as (
        made,
        seed,
    ):
        warn_if_nobody_talks(rules, made)
        treatments = [
            Treatment(
                name=f"{rules.game.label} {' vs '.join(one.name for one in members)}",
                members=members,
                rules=rules,
                games=pairs,
                supergames=supergames,
                rounds=rounds,
                keep_players=keep_players,
                suffix=rules_suffix(rules, rounds),
            )
            for members in (made[at : at + len(roles)] for at in range(0, len(made), len(roles)))
        ]
        check_size(treatments, table=True)
        table = simulate(
            treatments, seed=seed, jobs=jobs, notes=notes, progress=progress
        ).decisions()
    table.attrs["usage"] = usage_of(made)
    return table.iloc[:0] if dry_run else table


def summarise_play(decisions: pd.DataFrame, game: RepeatedGame) -> pd.DataFrame:
    """A row for each role of each treatment in a table from `play`.

    Cooperation is playing the best symmetric profile, in a game where that pays more than an
    equilibrium. Games other than the dilemma also get the efficiency of each role's points.
    """
    stage, best = game.stage, cooperative_action(game.stage)
    used = decisions[["player_type", "round", "payoff"]]
    measures = {}
    if best:
        others = decisions["partner_action" if stage.players == 2 else "others_actions"]
        cooperates = decisions["action"] == best
        together = cooperates & (others == SEPARATOR.join([best] * (stage.players - 1)))
        measures = {"cooperation": cooperates, "joint_cooperation": together}
    summary = (
        used.assign(**measures)
        .groupby(
            [decisions["treatment"].factorize()[0], (decisions["subject"] - 1) % stage.players]
        )
        .agg(
            player=("player_type", "first"),
            decisions=("round", "size"),
            **{name: (name, "mean") for name in measures},
            payoff_per_round=("payoff", "mean"),
        )
    )
    if "game" in decisions:
        summary["efficiency"] = theory_of(stage).efficiency(summary["payoff_per_round"])
    return summary.reset_index(drop=True)
