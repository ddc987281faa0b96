"""The lab's server under load and faults, with the scripted subjects of `pdlab rehearse`.

    python -m benchmarks.lab [sqlite] [late] [postgres] [faults] [llm] [limit[=SUBJECTS]] [crowd]
    python -m benchmarks.lab [long[=SUBJECTS]] [groups[=SUBJECTS]]

The default is `sqlite`. Each takes one to two minutes, but `limit`, `long` and `groups` about four.
Subjects think for 1 to 3 s before every step, pages included, and the experimenter's monitor is
open. On PostgreSQL they arrive within a minute. Reply times are from a choice to its confirmation,
over the whole lab session. The baseline is a bare websocket server that commits a row to the same
kind of database, with as many clients.
"""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from statistics import median
from typing import Any

import psutil
import requests

from benchmarks.lab_baseline import echo_times
from pd_lab.design.keys import MOST_SUBJECTS
from pdlab.rehearsal.crowd import Crowd
from pdlab.rehearsal.performance import Outage, Performance
from pdlab.rehearsal.result import percentiles
from pdlab.rehearsal.script import Script, write_script
from pdlab.rehearsal.server import Server
from pdlab.rehearsal.stage import Reply
from tests.postgres import Postgres

THINK = (1.0, 3.0)
BASELINE_SECONDS = 8
MODEL_SECONDS = 10
LATE_ROUND = 200
LONG_ROUNDS = 150
ARRIVAL_SECONDS = 60


@dataclass
class ServerLoad:
    megabytes: float = 0.0
    cpu_seconds: float = 0.0
    monitor_ms: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class FastUntilLate(Script):
    """Nobody thinks in the rounds before the `late` one, which would take many minutes."""

    late: int = LATE_ROUND

    def think_after(self, choices: int) -> tuple[float, float]:
        return (0, 0) if 0 < choices < self.late - 4 else self.think


def script_of(server: Server, subjects: int, supergames: int, rounds: int, **keys: Any) -> Script:
    """Supergames of a known length, so that every run has the same work."""
    fixed = {"termination": "fixed", "fixed_length": rounds, "supergames": supergames, "seed": "1"}
    return write_script(server.lab, "pd_indefinite", subjects, fixed | keys, think=THINK)


@contextmanager
def watched(performance: Performance) -> Iterator[ServerLoad]:
    """Refresh the monitor every 2 s as its page does, and sample the server's memory."""
    usage, over, server = ServerLoad(), threading.Event(), performance.server

    def watch() -> None:
        while not over.wait(2):
            with suppress(psutil.Error, requests.RequestException):  # It may be down on purpose.
                answer = server.experimenter.get(f"/pdlab/{performance.session.code}/monitor")
                usage.monitor_ms.append(1000 * answer.elapsed.total_seconds())
                memory = psutil.Process(server.process.pid).memory_info().rss / 1e6
                usage.megabytes = max(usage.megabytes, memory)

    def cpu() -> float:
        return float(sum(psutil.Process(server.process.pid).cpu_times()[:2]))

    before, watcher = cpu(), threading.Thread(target=watch)
    watcher.start()
    try:
        yield usage
    finally:
        over.set()
        watcher.join()
    usage.cpu_seconds = cpu() - before


def perform(server: Server, script: Script, outages: Sequence[Outage] = ()) -> list[Reply]:
    performance = Performance(server, script)
    start, own = time.monotonic(), time.process_time()
    with watched(performance) as usage:
        performance.play(outages)
    seconds, own = time.monotonic() - start, time.process_time() - own
    result = performance.result()
    data = result.to_dict()
    wrong = ", ".join(f"{k} {data[k]}" for k in ("lost", "doubled", "wrong_payments", "errors"))
    print(f"  {result.decisions:,} choices in {seconds:.0f} s; {wrong} (targets 0)")
    print(*(f"  ! {problem}\n" for problem in result.problems[:5]), sep="", end="")
    if script.crowd.leaving:
        print(f"  {result.faults}; longest waits in seconds: {result.longest_waits}")
    if outages:
        print(f"  injected: {result.faults}")
    else:
        print(
            f"  created in {result.creation_seconds:.2f} s (target 5 s for 30); server at most "
            f"{usage.megabytes:.0f} MB (target 1,000 for 300)\n"
            f"  screens {result.page_ms['p50']} / {result.page_ms['p95']} ms (median / 95%; "
            f"targets 500 for 300 subjects, 2,000 for 1,000)\n"
            f"  the monitor's last polls: {median(usage.monitor_ms[-9:] or [0]):.0f} ms (median)\n"
            f"  CPU a choice, with pages and monitor: server "
            f"{1000 * usage.cpu_seconds / result.decisions:.2f} ms, subjects "
            f"{1000 * own / result.decisions:.2f} ms"
        )
    return performance.stage.replies


def baseline(clients: int, url: str | None = None) -> float:
    with tempfile.TemporaryDirectory() as folder:
        times = echo_times(url or f"sqlite:///{folder}/echo", clients, THINK, BASELINE_SECONDS)
    ms = percentiles(times)
    print(f"  baseline: {ms['p50']} / {ms['p95']} ms (median / 95%)")
    return ms["p95"] or 0.0


def report(what: str, replies: Sequence[Reply], base: float, target: int) -> None:
    ms = percentiles([reply.ms for reply in replies])
    p95 = ms["p95"] or float("inf")
    verdict = "met" if p95 <= target else "MISSED"
    print(
        f"  {what} ({len(replies):,}): {ms['p50']} / {p95} ms, at most {ms['max']}; "
        f"{p95 / base:.1f} × the baseline; target {target} ms {verdict}"
    )


def sqlite() -> None:
    print("30 subjects on SQLite")
    base = baseline(30)
    with Server() as server:
        report("replies", perform(server, script_of(server, 30, 2, 7)), base, 100)


def late() -> None:
    print(f"30 subjects on SQLite, in a supergame that goes beyond round {LATE_ROUND}")
    base = baseline(30)
    with Server() as server:
        script = FastUntilLate(**vars(script_of(server, 30, 1, LATE_ROUND + 6)))
        replies = [reply for reply in perform(server, script) if reply.number >= LATE_ROUND]
        report(f"replies from round {LATE_ROUND}", replies, base, 100)


def postgres(subjects: int = 300, rounds: int = 7) -> None:
    print(f"{subjects} subjects on PostgreSQL")
    with Postgres() as cluster:
        base = baseline(subjects, cluster.database())
        with Server(database=cluster.database()) as server:
            script = replace(script_of(server, subjects, 2, rounds), crowd=Crowd(ARRIVAL_SECONDS))
            report("replies", perform(server, script), base, 250)


def groups(subjects: int = 300) -> None:
    """As `postgres`, for the dilemma and then for groups of four, in matching groups of 12."""
    games = {"the dilemma": "", "groups of four": "public-goods?players=4"}
    times = []
    with Postgres() as cluster:
        base = baseline(subjects, cluster.database())
        for name, game in games.items():
            print(f"{subjects} subjects on PostgreSQL: {name}")
            with Server(database=cluster.database()) as server:
                script = script_of(server, subjects, 2, 7, game=game, matching_group_size=12)
                replies = perform(server, replace(script, crowd=Crowd(ARRIVAL_SECONDS)))
            report("replies", replies, base, 250)
            times.append(percentiles([reply.ms for reply in replies]))
    median_ratio, ratio = ((times[1][p] or 0) / (times[0][p] or 1) for p in ("p50", "p95"))
    verdict = "met" if max(median_ratio, ratio) <= 2 else "MISSED"
    print(f"{median_ratio:.1f} / {ratio:.1f} × the dilemma's (median / 95%); target 2 {verdict}")


def long(subjects: int = 300) -> None:
    """As `postgres`, but the replies are timed after many supergames."""
    print(f"{subjects} subjects on PostgreSQL, after {LONG_ROUNDS} rounds")
    rounds = 15
    with Postgres() as cluster:
        base = baseline(subjects, cluster.database())
        with Server(database=cluster.database()) as server:
            script = script_of(server, subjects, LONG_ROUNDS // rounds + 1, rounds)
            replies = perform(server, FastUntilLate(**vars(script), late=LONG_ROUNDS))
            # Only when the last subject has got there has the rush before it ended.
            rush = max(i for i, reply in enumerate(replies) if reply.number < LONG_ROUNDS - 3)
            late = [reply for reply in replies[rush:] if reply.number > LONG_ROUNDS]
            report(f"replies after {LONG_ROUNDS} rounds", late, base, 250)


def limit(subjects: int = MOST_SUBJECTS) -> None:
    """The most that a lab session may have. Play is long enough for all to be in it at once."""
    postgres(subjects, rounds=10)


def crowd(subjects: int = MOST_SUBJECTS) -> None:
    print(f"{subjects} arrive online within two minutes; a fifth are slow and a fifth leave")
    keys = {"grouping": "arrival", "matching_group_size": 4, "round_seconds": 15.0}
    keys |= {"gone_seconds": 20.0, "longest_wait_minutes": 0.5}
    with Postgres() as cluster, Server(database=cluster.database()) as server:
        script = script_of(server, subjects, 2, 4, **keys)
        perform(server, replace(script, crowd=Crowd(2 * ARRIVAL_SECONDS, slow=0.2, leaving=0.2)))


def faults() -> None:
    print("30 subjects on PostgreSQL, with 20 kills, a database restart and a bad network")
    with Postgres() as cluster, Server(database=cluster.database()) as server:
        script = replace(script_of(server, 30, 4, 12), faults=True, think=(0.1, 0.5))
        outages = [("kills", server.restart)] * 20 + [("database_restarts", cluster.restart)]
        perform(server, script, outages)


def llm() -> None:
    print(f"10 subjects wait on a model that takes {MODEL_SECONDS} s, and 20 play each other")
    base = baseline(30)
    os.environ["OPENAI_API_KEY"] = "mock"
    command = [sys.executable, "-m", "tests.llm.mock_server", str(MODEL_SECONDS)]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as mock:
        assert mock.stdout
        os.environ["OPENAI_BASE_URL"] = mock.stdout.readline().strip()
        treatments = "model: opponent=llm:mock?concurrency=10, fixed_length=4 | one: | two:"
        with Server() as server:
            replies = perform(server, script_of(server, 30, 1, 20, treatments=treatments))
    report("replies to the twenty", [r for r in replies if r.subject > 10], base, 100)
    report("replies to the ten", [r for r in replies if r.subject <= 10], base, 100)


if __name__ == "__main__":
    scenarios: dict[str, Any] = {
        f.__name__: f for f in (sqlite, late, postgres, groups, long, faults, llm, limit, crowd)
    }
    for name, _, size in (word.partition("=") for word in sys.argv[1:] or ["sqlite"]):
        scenarios[name](*[int(size)] if size else [])
