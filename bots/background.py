"""Bots in a lab session. They think in worker threads, so the server never waits for one."""

import logging
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass, field

from bots.facts import checked_facts, digest, facts_of
from bots.registry import prepare
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.supergame import ask, ask_message
from pd_lab.config.setup import Setup
from pd_lab.content.wording import BotFacts
from pd_lab.play.bot_requests import BotReply, Call, Request

PROBE_SECONDS = 5.0
"""How long a player is awaited that has missed a deadline and hasn't answered since."""

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Job:
    """One request being worked on, by a `player` that has had the calls of its `history`."""

    request: Request
    history: list[Call]
    player: Player | None = None
    started: float = field(default_factory=time.monotonic)
    reply: "Future[BotReply]" = field(default_factory=Future)
    given_up: bool = False

    def is_for(self, request: Request) -> bool:
        own = self.request
        return (own.bot, own.task, own.position) == (request.bot, request.task, request.position)


class BackgroundBots:
    """The bots of one lab session. One that isn't in memory is rebuilt from its history.

    A server that hangs must not cost a whole deadline in every round. So once a player that waits
    on one has missed a deadline, only one request at a time goes to it, and is awaited briefly.
    The first good answer ends that.
    """

    def __init__(self) -> None:
        self._sources: dict[tuple[str, Rules], PlayerSource] = {}
        self._preparing: dict[tuple[str, Rules], threading.Lock] = {}
        self._jobs: dict[str, _Job] = {}  # The latest job of each request's `slot`.
        self._given_up: list[_Job] = []
        # The player names that have missed a deadline, each with the job that tests it, if any.
        self._probes: dict[str, _Job | None] = {}

    def check(self, setup: Setup) -> dict[str, BotFacts]:
        """Prepare a new lab session's players, and give the facts of each name."""
        return checked_facts(
            setup, lambda name, rules, new: facts_of(name, self._source(name, rules), summary=new)
        )

    def answer(self, request: Request) -> BotReply | None:
        """The bot's reply, or None while it is thinking."""
        job = self._jobs.get(request.slot)
        if job is None or not job.is_for(request):
            probe = self._probes.get(request.player)
            if probe and not probe.reply.done():
                return BotReply(failure="not asked, as an earlier request is still unanswered")
            job = self._jobs[request.slot] = self._start(request, job)
        if job.reply.done():
            return job.reply.result()
        if job is self._probes.get(request.player) and _age(job) > PROBE_SECONDS:
            self.give_up(request)
            return BotReply(
                failure=f"no answer within {PROBE_SECONDS:g} s, after a missed deadline"
            )
        return None

    def give_up(self, request: Request) -> None:
        """Note that the lab goes on without the reply to this request. `late` gives it later."""
        job = self._jobs.get(request.slot)
        if job and job.is_for(request) and not job.given_up:
            job.given_up = True
            self._given_up.append(job)
            self._suspect(request)

    def late(self) -> list[tuple[Request, BotReply]]:
        """The replies that have come, since the last call, to requests that were given up."""
        done = [job for job in self._given_up if job.reply.done()]
        self._given_up = [job for job in self._given_up if job not in done]
        return [(job.request, job.reply.result()) for job in done]

    def _suspect(self, request: Request) -> None:
        """Note a missed deadline, so that from now on one request at a time probes this player."""
        source = self._sources.get((request.player, request.rules))
        if source is None or source.waits:
            self._probes.setdefault(request.player, None)

    def _start(self, request: Request, last: _Job | None) -> _Job:
        """Start a thread for a request. The `last` job's player is reused if it is up to date."""
        job = _Job(request, request.history())
        calls = job.history
        if last and last.request.bot == request.bot:
            had = _calls_had(last)
            if had and calls[: len(had)] == had:
                job.player, calls = last.player, calls[len(had) :]
        if request.player in self._probes:
            self._probes[request.player] = job
        threading.Thread(target=self._think, args=(job, calls), daemon=True).start()
        return job

    def _source(self, name: str, rules: Rules, file: str = "") -> PlayerSource:
        """The prepared player name. Its files must still have the digest `file`, if given."""
        key = name, rules
        with self._preparing.setdefault(key, threading.Lock()):
            if key not in self._sources:
                if file and file != digest(name):
                    raise PdlabError(
                        "Its file is gone, or has changed since the lab session was created. "
                        "Put the old one back."
                    )
                self._sources[key] = prepare(name, rules)
            return self._sources[key]

    def _think(self, job: _Job, calls: list[Call]) -> None:
        """In a thread: catch the player up with `calls`, ask it, and set the job's reply."""
        request = job.request
        try:
            if job.player is None:
                source = self._source(request.player, request.rules, request.file)
                job.player = source.create(Seat(request.seed, request.seed, 0, request.number))
            job.player.deadline = job.started + request.seconds
            for method, *arguments in calls:
                getattr(job.player, method)(*arguments)
            reply = _reply(job.player, request)
            self._probes.pop(request.player, None)
        except PlayerFailure as failure:
            reply = BotReply(notes=failure.notes, failure=str(failure) or "no move")
            if _age(job) > 0.9 * request.seconds:  # It gave up by itself, at the deadline.
                self._suspect(request)
        except PdlabError as error:
            reply = BotReply(failure=str(error))
        except Exception as error:
            _log.exception("A bot failed; its stand-in moves")
            reply = BotReply(failure=f"{type(error).__name__}: {error}")
        job.reply.set_result(reply)


def _age(job: _Job) -> float:
    return time.monotonic() - job.started


def _reply(player: Player, request: Request) -> BotReply:
    if request.task == "write":
        assert request.rules.chat is not None
        message = ask_message(player, request.rules.chat)
        return BotReply(message=message, heard=request.heard, notes=str(player.notes()))
    start = time.monotonic()
    action = ask(player, request.rules.actions)
    ms = round(1000 * (time.monotonic() - start))
    details = {key: str(value) for key, value in player.details().items()}
    return BotReply(action, ms=ms, notes=str(player.notes()), details=details)


def _calls_had(job: _Job) -> list[Call]:
    """The calls that would rebuild a job's player as it is now; none if it can't go on."""
    if not job.reply.done() or (reply := job.reply.result()).failure:
        return []
    if job.request.task == "write":
        return [*job.history, ("recall_message", reply.message, reply.notes)]
    return [*job.history, ("recall", reply.action, reply.notes)]
