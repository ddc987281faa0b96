"""Who meets whom in a tournament."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations, combinations_with_replacement, permutations, product
from pathlib import Path
from typing import cast, get_args

from bots.registry import PlayerLike
from bots.source import PlayerSource
from pd_game.errors import PdlabError, check_range, pick
from pd_game.player import Chat, Rules
from pd_game.rules.matching import Matching
from pd_game.rules.stage import RepeatedGame
from pdlab.simulation.costs import usage_of
from pdlab.simulation.design import (
    MOST_GAMES,
    MOST_MEMBERS,
    Treatment,
    check_size,
)
from pdlab.simulation.engine import Progress, simulate
from pdlab.simulation.replies import REPLIES, stored_run
from pdlab.simulation.rules import fixed_length, make_rules, rules_suffix, warn_if_nobody_talks
from pdlab.simulation.tournament.measures import Measures
from pdlab.simulation.tournament.result import Tournament

MOST_PLAYERS = 300
MOST_STAGES = 1000
MOST_LINE_UPS = 100_000


def tournament(
    players: Sequence[PlayerLike],
    game: RepeatedGame | Sequence[RepeatedGame] | None = None,
    *,
    repetitions: int = 100,
    supergames: int | None = None,
    rounds: int | None = None,
    known_length: int | None = None,
    noise: float = 0.0,
    monitoring: str = "perfect",
    signal_error: float = 0.0,
    chat: Chat | str | None = None,
    keep_players: bool = True,
    self_play: bool = True,
    population: int | Sequence[int] | None = None,
    matching: str = "random",
    decisions: bool = True,
    dry_run: bool = False,
    replies: str | Path | None = REPLIES,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Let computer players meet in a round robin, or in a population that is rematched.

    Args:
        players: Names, `Strategy` or `Policy` objects, or subclasses of `Player`.
        game: A `Game`, another game from `game`, or a list of games, such as `ordinal_games()`.
            By default R = 40 and δ = 0.9.
        repetitions: The independent games of each pairing, or of the population.
        supergames: The supergames in a game. By default 1, and in a population 10.
        rounds: The length of every supergame, in place of lengths drawn with δ.
        known_length: In place of `rounds`, a length that the players are told.
        noise: The chance that another action is carried out than the one that was chosen.
        monitoring: "public" or "private" lets players see only a signal of the partner's action.
        signal_error: The chance that such a signal is wrong.
        chat: "free", or a `Chat`. Both players write at the same time, and then both read.
        keep_players: Whether the same players, with their memory, play all of a game's supergames.
        self_play: Whether each player of a round robin also meets itself.
        population: The number of copies of every player, or of each, in one matching group.
        matching: How a population is matched: "random", "perfect_stranger", "fixed" or
            "each_round".
        decisions: Whether `save` writes the decision table. Without it, the tournament may be ten
            times as large.
        dry_run: Ask no language model, and give only the `usage` to expect.
        replies: The folder in which language models' replies are stored as they come, or None.
            If a run is stopped, the same call resumes it.
        seed: Makes the result repeatable.
        jobs: The cores to use. By default all.
        progress: Called with the games that are over and their number.

    Returns:
        The ranking, each pairing's scores, and the decisions.

    Example:
        >>> result = tournament(["AllC", "AllD"], rounds=5, repetitions=2, seed=1)
        >>> result.ranking["player"].tolist()
        ['AllD', 'AllC']
    """
    if isinstance(players, str):
        raise PdlabError('Give the players as a list, such as ["TFT", "AllD"].')
    check_range("The number of players", len(players), 1, MOST_PLAYERS)
    check_range("repetitions", repetitions, 1, MOST_GAMES)
    scheme = cast(Matching, pick("matching", matching.replace("-", "_"), get_args(Matching)))
    if population is None and scheme != "random":
        raise PdlabError("Only a population is rematched: give its number of copies too.")
    if population is not None and not self_play:
        raise PdlabError("In a population, copies of a player can always meet each other.")
    games = list(game) if isinstance(game, Sequence) else [game]
    check_range("The number of stage games", len(games), 1, MOST_STAGES)
    length = fixed_length(rounds, known_length)
    rules = [make_rules(one, noise, monitoring, signal_error, chat, known_length) for one in games]
    rules = [replace(one, rematched=scheme == "each_round") for one in rules]
    measures = Measures([one.stage for one in rules])
    if supergames is None:
        supergames = 1 if population is None else 10
    design = repetitions, supergames, length, keep_players, self_play, population, scheme, games
    # Each player is prepared for each role of each game.
    seats = [one.for_role(role) for one in rules for role in range(one.stage.players)]
    seats = list(dict.fromkeys(seats))
    each = [own for own in seats for _ in players]
    with stored_run([*players] * len(seats), each, design, seed, dry_run, replies) as (made, seed):
        count = len(players)
        prepared = {own: made[at * count :][:count] for at, own in enumerate(seats)}
        sources = prepared[seats[0]]
        warn_if_nobody_talks(rules[0], sources)
        name, count = Counter(source.name for source in sources).most_common(1)[0]
        if count > 1:
            raise PdlabError(f"{name} is named more than once. For copies, use a population.")
        treatments = []
        for number, own in enumerate(rules, 1):
            if population is None:
                groups = _line_ups(own, prepared, self_play, all_orders=len(rules) > 1)
            else:
                groups = _group(prepared[own], population)
            label = f"{own.game.label}-{number}" if len(rules) > 1 else own.game.label
            treatments += [
                Treatment(
                    name=f"{label} {name}",
                    members=members,
                    rules=own,
                    games=repetitions,
                    supergames=supergames,
                    rounds=length,
                    keep_players=keep_players,
                    matching=scheme,
                    suffix=rules_suffix(own, length),
                )
                for name, members in groups.items()
            ]
        check_size(treatments, table=decisions)
        simulation = simulate(treatments, seed=seed, jobs=jobs, progress=progress)
    return Tournament(
        tuple(source.name for source in sources),
        population is not None,
        usage_of(sources),
        simulation.seed,
        None if dry_run else simulation,
        decisions,
        measures,
    )


def _line_ups(
    rules: Rules,
    prepared: Mapping[Rules, Sequence[PlayerSource]],
    self_play: bool,
    all_orders: bool,
) -> dict[str, tuple[PlayerSource, ...]]:
    """Who meets in a round robin, by name.

    Where roles differ, or with `all_orders`, each player takes each role. Otherwise the players
    are in the order of their names, so that their games don't depend on how they were listed.
    """
    size, names = rules.stage.players, [source.name for source in prepared[rules]]
    if len(names) < size and not self_play:
        least = "two" if size == 2 else size
        raise PdlabError(f"Without self-play, a tournament needs at least {least} players.")
    ordered = sorted(range(len(names)), key=names.__getitem__)
    line_ups: Iterable[tuple[int, ...]]
    if all_orders or rules.stage.has_roles:
        count = len(names) ** size
        line_ups = product(ordered, repeat=size) if self_play else permutations(ordered, size)
    else:
        count = math.comb(len(names) + size - 1, size)
        line_ups = (combinations_with_replacement if self_play else combinations)(ordered, size)
    check_range("The number of ways to seat these players", count, 1, MOST_LINE_UPS)
    by_role = [prepared[rules.for_role(role)] for role in range(size)]
    return {
        " vs ".join(names[place] for place in places): tuple(
            sources[place] for sources, place in zip(by_role, places, strict=True)
        )
        for places in line_ups
    }


def _group(
    sources: Sequence[PlayerSource], population: int | Sequence[int]
) -> dict[str, tuple[PlayerSource, ...]]:
    copies = list(population) if isinstance(population, Iterable) else [population] * len(sources)
    if len(copies) != len(sources):
        raise PdlabError(
            f"The population has {len(copies)} numbers for {len(sources)} players. Give one "
            "number for all, or one for each."
        )
    for count in copies:
        check_range("A player's number of copies", count, 1, MOST_MEMBERS)
    members = (source for source, count in zip(sources, copies, strict=True) for _ in range(count))
    return {"population": tuple(members)}
