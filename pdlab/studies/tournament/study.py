"""Who meets whom in a tournament."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, combinations_with_replacement
from typing import cast, get_args

from bots.registry import PlayerLike
from bots.source import PlayerSource
from pd_game.errors import PdlabError, check_range, pick
from pd_game.game import Game
from pd_game.matching import Matching
from pd_game.player import Rules
from pdlab.studies.llm.costs import prepare_players, usage_of
from pdlab.studies.simulation.design import (
    MOST_GAMES,
    MOST_MEMBERS,
    Treatment,
    check_size,
    rules_suffix,
)
from pdlab.studies.simulation.engine import Progress, simulate
from pdlab.studies.tournament.result import Tournament

MOST_PLAYERS = 300


def tournament(
    players: Sequence[PlayerLike],
    game: Game | None = None,
    *,
    repetitions: int = 100,
    supergames: int | None = None,
    rounds: int | None = None,
    noise: float = 0.0,
    keep_players: bool = True,
    self_play: bool = True,
    population: int | Sequence[int] | None = None,
    matching: str = "random",
    decisions: bool = True,
    dry_run: bool = False,
    seed: int | None = None,
    jobs: int | None = None,
    progress: Progress | None = None,
) -> Tournament:
    """Let every player meet every other, and itself unless `self_play` is off, in `repetitions`
    independent games of `supergames` supergames (by default 1).

    With `population`, the number of copies of every player or of each, the players instead form
    one matching group, which `matching` pairs anew for each supergame (by default 10).
    Without `decisions`, no decision table is saved, and the tournament may be ten times as large.
    The other arguments are those of `play`; a `dry_run` has only the `usage`.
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
    rules = Rules(game or Game(), noise)
    sources = prepare_players(players, rules, seed, dry_run)
    name, count = Counter(source.name for source in sources).most_common(1)[0]
    if count > 1:
        raise PdlabError(f"{name} is named more than once. For copies, use a population.")
    groups = _pairings(sources, self_play) if population is None else _group(sources, population)
    if supergames is None:
        supergames = 1 if population is None else 10
    treatments = [
        Treatment(
            f"{rules.game.label} {name}",
            *(members, rules, repetitions, supergames, rounds, keep_players, scheme),
            suffix=rules_suffix(rules),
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
    """In the order of the names, so that a pairing's games don't depend on how they were listed."""
    if len(sources) == 1 and not self_play:
        raise PdlabError("Without self-play, a tournament needs at least two players.")
    ordered = sorted(sources, key=lambda source: source.name)
    pairings = (combinations_with_replacement if self_play else combinations)(ordered, 2)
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
