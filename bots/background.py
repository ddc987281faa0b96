"""Bots in a lab session. They think in worker threads, so the server never waits for one."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from bots.facts import checked_facts, digest, facts_of, within
from bots.registry import prepare
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError
from pd_game.player import Player, PlayerFailure, Rules
from pd_game.supergame import ask, ask_message
from pd_lab.config.setup import Setup
from pd_lab.content.wording import BotFacts
from pd_lab.play.bot_requests import BotReply, Call, Request

PROBE_SECONDS = 5.0
"""How long a bot is awaited that has missed a deadline and hasn't answered since."""

MOST_UNANSWERED = 3
"""How many requests to one subject's bot may be under way. Each takes up a thread."""

Value = TypeVar("Value")

_Seat = tuple[str, str]
"""A request's slot and player name."""

_log = logging.getLogger("pdlab")


@dataclass(eq=False)
class _Job:
    """One request being worked on, by a `player` that has had `calls_had` of its `history`.

    A `probe` is awaited only briefly. `in_call` stays true if the player's code can't be stopped.
    """

    request: Request
    history: list[Call]
    probe: bool
    player: Player | None = None
    calls_had: int = 0
    started: float = field(default_factory=time.monotonic)
    reply: "Future[BotReply]" = field(default_factory=Future)
    begun: bool = False
    in_call: bool = False
    given_up: bool = False

    @property
    def age(self) -> float:
        return time.monotonic() - self.started

    @property
    def has_thread(self) -> bool:
        return self.in_call or (self.begun and not self.reply.done())

    def is_for(self, request: Request) -> bool:
        own = self.request
        return (own.bot, own.task, own.position) == (request.bot, request.task, request.position)

    def call(self, function: Callable[[], Value]) -> Value:
        """Run some of the player's code. A user's own is interrupted once its time is up."""

        def watched() -> Value:
            self.in_call = True
            try:
                return function()
            finally:
                self.in_call = False

        return within(self.request.seconds, self.request.player, watched)


class BackgroundBots:
    """The bots of one lab session. One that isn't in memory is rebuilt from its history.

    A bot that hangs must not cost a whole deadline in every round. So once it has missed one, it is
    awaited only briefly until it answers again. That never affects another subject's bot.
    """

    def __init__(self) -> None:
        self._sources: dict[tuple[str, Rules], PlayerSource] = {}
        self._preparing: dict[tuple[str, Rules], threading.Lock] = {}
        self._jobs: dict[str, _Job] = {}  # The latest job of each request's `slot`.
        self._running: dict[_Seat, list[_Job]] = {}
        self._overdue: set[_Seat] = set()
        self._given_up: list[_Job] = []
        self._logged: set[tuple[str, str]] = set()  # Each player's reasons for failing.

    def check(self, setup: Setup) -> dict[str, BotFacts]:
        """Prepare a new lab session's players, and give the facts of each name."""
        return checked_facts(
            setup, lambda name, rules, new: facts_of(name, self._source(name, rules), summary=new)
        )

    def answer(self, request: Request) -> BotReply | None:
        """The bot's reply, or None while it is thinking."""
        job, seat = self._jobs.get(request.slot), _seat(request)
        if job is None or not job.is_for(request):
            job = self._jobs[request.slot] = self._new_job(request, job)
        if not job.begun:
            running = self._running[seat] = [j for j in self._running.get(seat, []) if j.has_thread]
            if len(running) < MOST_UNANSWERED:
                running.append(job)
                job.begun = True
                threading.Thread(target=self._think, args=(job,), daemon=True).start()
            elif job.age > PROBE_SECONDS or all(j.age > request.seconds for j in running):
                return BotReply(failure="not asked, as earlier requests are still unanswered")
        if job.reply.done():
            return job.reply.result()
        if job.probe and seat in self._overdue and job.age > PROBE_SECONDS:
            self.give_up(request)
            return BotReply(
                failure=f"no answer within {PROBE_SECONDS:g} s, after a missed deadline"
            )
        return None

    def give_up(self, request: Request) -> None:
        """Note that the lab goes on without the reply to this request. `late` gives it later."""
        job = self._jobs.get(request.slot)
        if job and job.is_for(request) and job.begun and not job.given_up:
            job.given_up = True
            self._given_up.append(job)
            self._overdue.add(_seat(request))

    def late(self) -> list[tuple[Request, BotReply]]:
        """The replies that have come, since the last call, to requests that were given up."""
        done = [job for job in self._given_up if job.reply.done()]
        self._given_up = [job for job in self._given_up if job not in done]
        return [(job.request, job.reply.result()) for job in done]

    def _new_job(self, request: Request, last: _Job | None) -> _Job:
        """The job for a request. It takes over the `last` job's player if that is up to date."""
        job = _Job(request, request.history(), probe=_seat(request) in self._overdue)
        if last and last.request.bot == request.bot:
            had = _calls_had(last)
            if had and job.history[: len(had)] == had:
                job.player, job.calls_had = last.player, len(had)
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

    def _think(self, job: _Job) -> None:
        """In a thread: catch the player up with its history, ask it, and set the job's reply."""
        request = job.request
        try:
            player = job.player = job.player or job.call(partial(self._create, request))
            player.deadline = job.started + request.seconds
            for method, *arguments in job.history[job.calls_had :]:
                job.call(partial(getattr(player, method), *arguments))
            reply = job.call(partial(_reply, player, request))
        except PlayerFailure as failure:
            reply = BotReply(notes=failure.notes, failure=str(failure) or "no move")
        except PdlabError as error:
            reply = BotReply(failure=str(error))
        except Exception as error:
            _log.exception("A bot crashed")
            reply = BotReply(failure=f"{type(error).__name__}: {error}")
        if reply.failure and (request.player, reply.failure) not in self._logged:
            self._logged.add((request.player, reply.failure))
            # An error in the log also fails a rehearsal.
            _log.error("%s gave no answer: %s", request.player.partition("?")[0], reply.failure)
        if not reply.failure:
            self._overdue.discard(_seat(request))
        elif job.age > 0.9 * request.seconds and self._jobs[request.slot] is job:
            self._overdue.add(_seat(request))  # It gave up by itself, at the deadline.
        job.reply.set_result(reply)

    def _create(self, request: Request) -> Player:
        source = self._source(request.player, request.rules, request.file)
        return source.create(Seat(request.seed, request.seed, 0, request.number))


def _seat(request: Request) -> _Seat:
    return request.slot, request.player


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
