"""Who meets whom in a tournament."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, combinations_with_replacement
from pathlib import Path
from typing import cast, get_args

from bots.registry import PlayerLike
from bots.source import PlayerSource
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range, pick
from pd_game.player import Chat
from pd_game.rules.matching import Matching
from pdlab.simulation.costs import usage_of
from pdlab.simulation.design import (
    MOST_GAMES,
    MOST_MEMBERS,
    Treatment,
    check_size,
)
from pdlab.simulation.engine import Progress, simulate
from pdlab.simulation.replies import REPLIES, stored_run
from pdlab.simulation.rules import make_rules, rules_suffix, warn_if_nobody_talks
from pdlab.simulation.tournament.result import Tournament

MOST_PLAYERS = 300


def tournament(
    players: Sequence[PlayerLike],
    game: Game | None = None,
    *,
    repetitions: int = 100,
    supergames: int | None = None,
    rounds: int | None = None,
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
        game: The payoffs and δ. By default R = 40 and δ = 0.9.
        repetitions: The independent games of each pairing, or of the population.
        supergames: The supergames in a game. By default 1, and in a population 10.
        rounds: The length of every supergame, in place of lengths drawn with δ.
        noise: The chance that an action is carried out as its opposite.
        monitoring: "public" or "private" lets players see only a signal of the partner's action.
        signal_error: The chance that such a signal is wrong.
        chat: "free", or a `Chat`. Both players write at the same time, and then both read.
        keep_players: Whether the same players, with their memory, play all of a game's supergames.
        self_play: Whether each player of a round robin also meets itself.
        population: The number of copies of every player, or of each, in one matching group.
        matching: How a population is paired: "random", "perfect_stranger" or "fixed".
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
    rules = make_rules(game, noise, monitoring, signal_error, chat)
    design = repetitions, supergames, rounds, keep_players, self_play, population, scheme
    each = [rules] * len(players)
    with stored_run(players, each, design, seed, dry_run, replies) as (sources, seed):
        warn_if_nobody_talks(rules, sources)
        name, count = Counter(source.name for source in sources).most_common(1)[0]
        if count > 1:
            raise PdlabError(f"{name} is named more than once. For copies, use a population.")
        groups = (
            _pairings(sources, self_play) if population is None else _group(sources, population)
        )
        if supergames is None:
            supergames = 1 if population is None else 10
        treatments = [
            Treatment(
                name=f"{rules.game.label} {name}",
                members=members,
                rules=rules,
                games=repetitions,
                supergames=supergames,
                rounds=rounds,
                keep_players=keep_players,
                matching=scheme,
                suffix=rules_suffix(rules, rounds),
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
    )


def _pairings(
    sources: Sequence[PlayerSource], self_play: bool
) -> dict[str, tuple[PlayerSource, ...]]:
    """The pairs of a round robin, by name.

    Each is in the order of the names, so that its games don't depend on how players were listed.
    """
    if len(sources) == 1 and not self_play:
        raise PdlabError("Without self-play, a tournament needs at least two players.")
    ordered = sorted(sources, key=lambda source: source.name)
    pairings = combinations_with_replacement(ordered, 2) if self_play else combinations(ordered, 2)
    return {f"{one.name} vs {other.name}": (one, other) for one, other in pairings}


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
