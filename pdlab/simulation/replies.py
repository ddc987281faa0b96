"""Keeping what a run's language models answer, so that a stopped run can be taken up again.

Each run has a store of its own. Only one that was stopped is ever used again: a repeat of a
finished run asks the model anew, and so is independent of it.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout
from pydantic import BaseModel

from bots.llm.options import player_type
from bots.llm.player import ModelSource
from bots.llm.store import conversation_files, fingerprint, make_store, read_stored, write_stored
from bots.names import PlayerName
from bots.registry import PlayerLike
from bots.source import PlayerSource
from pd_game.errors import PdlabError, warn
from pd_game.player import Rules
from pd_game.seeds import fresh_seed
from pdlab.simulation.costs import model_names, prepare_players
from pdlab.simulation.engine import NoGameFinished

REPLIES = "pdlab-replies"
"""The folder of the runs' stores, unless another is named."""


class _Run(BaseModel):
    """A store's run.json. `command` is a hash of the players, the rules and any given seed."""

    version: int = 1
    command: str
    seed: int
    finished: bool = False


@contextmanager
def stored_run(
    players: Sequence[PlayerLike],
    rules: Sequence[Rules],
    design: object,
    seed: int | None,
    dry_run: bool,
    replies: str | Path | None,
) -> Iterator[tuple[tuple[PlayerSource, ...], int]]:
    """Prepare a run's players, and give them with the seed to play by.

    `rules` has those of each player. A model whose name has no `store` gets one in the folder
    `replies`. `design` holds the other settings by which a stopped run is recognised.
    """
    names = model_names(players)
    if seed is None and not dry_run and any(name.options.get("store") for name in names.values()):
        raise PdlabError(
            "With store=, give a seed. The same seed takes up the same games where they stopped; "
            "another one plays new games."
        )
    if dry_run or replies is None or all("store" in name.options for name in names.values()):
        seed = fresh_seed() if seed is None else seed
        yield prepare_players(players, rules, seed, dry_run), seed
        return
    identities = [_identity(player, names) for player in players]
    command = fingerprint([identities, repr((rules[0], design, seed))])
    with _claim(Path(replies), command, seed) as (store, run):
        sources: tuple[PlayerSource, ...] = ()
        try:
            sources = prepare_players(players, rules, run.seed, store=store)
            yield sources, run.seed
        except NoGameFinished:
            _end(store, run, sources)
            raise
        except PdlabError as error:
            if not _has_games(store):
                raise
            raise PdlabError(f"{error}\n{_how_to_resume(store)}") from None
        _end(store, run, sources)


def may_resume(file: Path, players: Sequence[PlayerLike], replies: Path, seed: int | None) -> bool:
    """Whether `file` is from the run that this one takes up, and so may be replaced.

    That is a run of the same language models and seed, whose replies are in a stopped run's store
    or in one that a player names. A trace doesn't give its seed.
    """
    names = model_names(players).values()
    if not names or not file.is_file():
        return False
    runs = {path.parent: read_stored(path, _Run) for path in replies.glob("*/run.json")}
    seeds = {str(run.seed) for store, run in runs.items() if _has_games(store)}
    if any(_has_games(Path(name.options["store"])) for name in names if name.options.get("store")):
        seeds.add(str(seed))
    finished = {str(run.seed) for run in runs.values() if run.finished}
    try:
        table = pd.read_csv(
            file, usecols=lambda name: name in ("session", "player_type"), dtype=str
        )
        models = {kind for kind in table["player_type"].dropna() if kind.startswith("llm:")}
    except (ValueError, KeyError):  # It is no table of pdlab's.
        return False
    own = seeds
    if "session" in table:
        own = {str(session).rpartition("-seed")[2] for session in table["session"].unique()}
    return bool(own) and own <= seeds - finished and models <= set(map(player_type, names))


def _identity(player: PlayerLike, models: dict[str, PlayerName]) -> str:
    """A player's name, without the options that may change when a run is resumed."""
    if isinstance(player, str):
        return player_type(models[player]) if player in models else player
    return player.__name__ if isinstance(player, type) else player.name


@contextmanager
def _claim(folder: Path, command: str, seed: int | None) -> Iterator[tuple[Path, _Run]]:
    """The store of this command's stopped run, or else a new one. No other process may use it."""
    for number in count(1):
        store = folder / f"run-{number}"
        make_store(store)
        try:
            lock = FileLock(store / "run.lock", timeout=0)
            lock.acquire()
        except Timeout:
            continue
        try:
            file = store / "run.json"
            if not file.exists():
                run = _Run(command=command, seed=fresh_seed() if seed is None else seed)
                write_stored(file, run)
            elif (run := read_stored(file, _Run)).finished or run.command != command:
                continue
            elif _has_games(store):
                warn(f"Resuming the stopped run in {store}, with its seed {run.seed}.")
            yield store, run
            return
        finally:
            lock.release()


def _end(store: Path, run: _Run, sources: Sequence[PlayerSource]) -> None:
    """Mark the run as finished, unless the budget or the server has stopped some of its games."""
    if any(source.model.left_games_open for source in sources if isinstance(source, ModelSource)):
        warn(_how_to_resume(store))
    else:
        write_stored(store / "run.json", run.model_copy(update={"finished": True}))


def _has_games(store: Path) -> bool:
    return any(not file.name.startswith("check-") for file in conversation_files(store))


def _how_to_resume(store: Path) -> str:
    return f"Every reply is stored in {store}. Run the same command again to resume."
