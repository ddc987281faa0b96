"""One lab session played by scripted subjects, with outages at random moments."""

import asyncio
import random
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from pd_game.files.open_files import allow_many_connections
from pd_game.seeds import derive_seed
from pdlab.rehearsal.comparison import EXPORTS, compare
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.result import Rehearsal, percentiles
from pdlab.rehearsal.script import Script
from pdlab.rehearsal.server import Server
from pdlab.rehearsal.stage import Stage
from pdlab.rehearsal.subject import ScriptedSubject
from pdlab.rehearsal.waits import longest_waits, overlong_waits

Outage = tuple[str, Callable[[], None]]
"""A name to count it under, and a function that breaks something and mends it."""

Progress = Callable[[float, float], None]

_STALLED_SECONDS = 120
_PAGES_AT_ONCE = 32


class Performance:
    """One run of a script on a server.

    Making it creates the lab session. Then call `play`, and ask for the `result`.
    """

    def __init__(self, server: Server, script: Script) -> None:
        self.server, self.script = server, script
        start = time.perf_counter()
        self.session = server.experimenter.create(
            script.config, len(script.lab.subjects), script.changes
        )
        self.creation_seconds = time.perf_counter() - start
        self.stage = Stage(server)
        subjects = [
            ScriptedSubject(self.stage, script, self.session, n) for n in script.lab.subjects
        ]
        self.subjects, self.records = subjects, [subject.record for subject in subjects]
        self._down = False

    def play(self, outages: Sequence[Outage] = (), progress: Progress | None = None) -> None:
        allow_many_connections()
        asyncio.run(self._play(outages, progress))
        self.stage.ask_for_faults()

    def result(self) -> Rehearsal:
        stage, script = self.stage, self.script
        if not self.server.is_running:
            self.server.start()
        exports = {n: self.server.experimenter.download(self.session.code, n) for n in EXPORTS}
        tables = {name: read_rows(text) for name, text in exports.items() if name != "transcripts"}
        return Rehearsal(
            config=script.config,
            seed=script.lab.seed,
            strategies={number: script.strategy(number) for number in script.lab.subjects},
            decisions=sum(len(record.confirmed) for record in self.records),
            findings=tuple(compare(script.lab, self.records, tables)),
            failures=(*stage.errors, *overlong_waits(script.lab, self.records)),
            faults=dict(stage.faults),
            reply_ms=percentiles([reply.ms for reply in stage.replies]),
            page_ms=percentiles(stage.page_ms),
            creation_seconds=self.creation_seconds,
            exports=exports,
            longest_waits=longest_waits(self.records),
        )

    async def _play(self, outages: Sequence[Outage], progress: Progress | None) -> None:
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_PAGES_AT_ONCE))
        self.stage.moved = time.perf_counter()
        everyone = asyncio.gather(*(subject.take_part() for subject in self.subjects))
        disturbing = asyncio.create_task(self._disturb(outages, everyone))
        while not (await asyncio.wait([everyone], timeout=0.2))[0]:
            if progress:
                progress(self.stage.choices, self.script.decisions)
            if disturbing.done():
                disturbing.result()
            if reason := self._why_stop():
                self.stage.errors.append(reason)
                everyone.cancel()
                await asyncio.gather(everyone, return_exceptions=True)
                break
        else:
            everyone.result()
        await disturbing

    def _why_stop(self) -> str | None:
        if self._down:
            return None
        if not self.server.is_running:
            return f"The server ended by itself, with status {self.server.process.returncode}."
        designs = self.script.lab.designs
        bots = max(d.bot_deadline_seconds + 2 * d.bot_delay_seconds for d in designs)
        may_wait = self.script.lab.on_arrival or self.script.crowd.leaving
        lobby = 60 * max(d.longest_wait_minutes for d in designs) if may_wait else 0
        patience = _STALLED_SECONDS + self.script.think[1] + lobby + self.script.crowd.seconds
        patience += bots if self.script.lab.bots else 0
        if time.perf_counter() - self.stage.moved > patience:
            return f"Nobody got any further for {patience:.0f} s, so the rehearsal was ended."
        return None

    async def _disturb(self, outages: Sequence[Outage], play: "asyncio.Future[list[None]]") -> None:
        """Cause the outages, each once a randomly drawn number of choices has been made."""
        chance = random.Random(derive_seed(self.script.lab.seed, "outages"))
        moments = [0.9 * self.script.decisions * chance.random() for _ in outages]
        for moment, index in sorted(zip(moments, range(len(outages)), strict=True)):
            moved = self.stage.moved
            while not play.done() and (self.stage.choices < moment or self.stage.moved == moved):
                await asyncio.sleep(0.01)
            await asyncio.sleep(0.05 * chance.random())
            if play.done():
                return
            name, outage = outages[index]
            self._down = True
            with self.stage.outage():
                await asyncio.to_thread(outage)
            self._down = False
            self.stage.faults[name] += 1
