"""Bots in a lab session. They think in worker threads, so the server never waits for one."""

import hashlib
import logging
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import Any

from bots.names import PlayerName
from bots.registry import prepare
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.lab.rounds import BotMove
from pd_game.lab.setup import Setup
from pd_game.lab.state import Lab, Place
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.seeds import derive_seed
from pd_game.supergame import ask

_log = logging.getLogger(__name__)


@dataclass
class _Job:
    """A bot's move after the first `steps` of its history, and the player that makes it."""

    bot: str
    steps: int
    move: "Future[BotMove]"
    player: Player | None = None


class BackgroundBots:
    """The bots of one lab session. One that isn't in memory is rebuilt from its history."""

    def __init__(self) -> None:
        self._sources: dict[tuple[str, Rules], PlayerSource] = {}
        self._preparing: dict[tuple[str, Rules], threading.Lock] = {}
        self._jobs: dict[str, _Job] = {}

    def check(self, setup: Setup) -> dict[str, dict[str, str]]:
        """Prepare a new lab session's bots, and say for each name who it is."""
        return {
            name: {"player_type": self._source(name, design.rules).name, "file": _digest(name)}
            for design in setup.designs
            for name in design.bot_names
        }

    def _source(self, name: str, rules: Rules, digest: str = "") -> PlayerSource:
        key = name, rules
        with self._preparing.setdefault(key, threading.Lock()):
            if key not in self._sources:
                if digest and digest != _digest(name):
                    raise PdlabError(
                        "Its file is gone, or has changed since the lab session was created. "
                        "Put the old one back."
                    )
                self._sources[key] = prepare(name, rules)
            return self._sources[key]

    def __call__(self, lab: Lab, place: Place) -> BotMove | None:
        """The bot's move in the open round, or None while it is thinking."""
        bot, rules = place.member, place.pair.group.design.rules
        steps = lab.bot_steps[bot.id]
        # A bot that lasts one supergame takes over the slot of the one before it.
        slot = bot.id if place.pair.group.design.keep_bots else place.opposite.member.id
        job = self._jobs.get(slot)
        if job is None or (job.bot, job.steps) != (bot.id, len(steps)):
            player, done = _resumable(job, bot.id, steps)
            job = self._jobs[slot] = _Job(bot.id, len(steps), Future(), player)
            digest = lab.bots[bot.player]["file"]
            source = partial(self._source, bot.player, rules, digest)
            work = job, source, _seat(lab, place), steps[done:]
            threading.Thread(target=self._think, args=work, daemon=True).start()
        return job.move.result() if job.move.done() else None

    def _think(
        self,
        job: _Job,
        source: Callable[[], PlayerSource],
        seat: Seat,
        steps: Sequence[tuple[Any, ...]],
    ) -> None:
        try:
            player = job.player = job.player or source().create(seat)
            for method, *arguments in steps:
                getattr(player, method)(*arguments)
            start = time.monotonic()
            action = ask(player)
            ms = round(1000 * (time.monotonic() - start))
            details = {key: str(value) for key, value in player.details().items()}
            move = BotMove(action, ms, str(player.notes()), details)
        except PlayerFailure as failure:
            move = BotMove(None, notes=failure.notes, failure=str(failure) or "no move")
        except PdlabError as error:
            move = BotMove(None, failure=str(error))
        except Exception as error:
            _log.exception("A bot failed; its stand-in moves")
            move = BotMove(None, failure=f"{type(error).__name__}: {error}")
        job.move.set_result(move)


def _digest(player: str) -> str:
    """Of the player's file, if any, so that no other plays under its name after a restart."""
    name = PlayerName.parse(player)
    if name.kind in ("q", "strategy", "python") and name.path.is_file():
        return hashlib.sha256(name.path.read_bytes()).hexdigest()
    return ""


def _resumable(
    job: _Job | None, bot: str, steps: Sequence[tuple[Any, ...]]
) -> tuple[Player | None, int]:
    """The player of the last job and the steps it has had, if its move is the one stored."""
    if job and job.bot == bot and job.move.done() and job.steps < len(steps):
        move = job.move.result()
        if steps[job.steps] == ("recall", move.action, move.notes):
            return job.player, job.steps + 1
    return None, 0


def _seat(lab: Lab, place: Place) -> Seat:
    """Counterbalancing goes by `number`, which so turns with both subject and supergame."""
    bot, pair = place.member, place.pair
    seed = derive_seed(lab.seed, "bot", bot.id)
    if pair.group.design.keep_bots:
        return Seat(seed, seed, 0, list(lab.bot_steps).index(bot.id))
    return Seat(seed, seed, 0, int(place.opposite.member.id) + pair.supergame - 2)
