"""Throughput of 64 games at once, against a mock server that takes a fixed time to reply.

Ideally each game's requests follow one another without a gap, so the baseline is the time that
the delay alone would take. The store is on. The mock runs in a process of its own.
"""

import subprocess
import sys
import tempfile
import time

from bots.llm.player import prepare_for_study
from bots.names import PlayerName
from pd_game.dilemma.game import Game
from pd_game.player import Rules
from pdlab.simulation.play import play

GAMES = 64
ROUNDS = 10
DELAYS = (0.5, 0.2)
TARGET = 0.8


def measure(delay: float) -> None:
    command = [sys.executable, "-m", "tests.llm.mock_server", str(delay)]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as mock,
        tempfile.TemporaryDirectory() as store,
    ):
        assert mock.stdout
        url = mock.stdout.readline().strip()
        name = PlayerName.parse(f"llm:mock?base_url={url}&concurrency={GAMES}&store={store}")
        source = prepare_for_study(name, Rules(Game()))
        before, start, cpu = source.model.meter.new.calls, time.perf_counter(), time.process_time()
        decisions = play(source, source, rounds=ROUNDS, pairs=GAMES, seed=1)
        seconds, cpu = time.perf_counter() - start, time.process_time() - cpu
    calls = source.model.meter.new.calls - before
    print(
        f"delay {delay:g} s: {len(decisions):,} decisions, {calls / seconds:.0f} requests/s, "
        f"{calls * delay / GAMES / seconds:.0%} of the ideal {GAMES / delay:.0f} "
        f"(target {TARGET:.0%}); {1000 * cpu / calls:.1f} ms of CPU a request"
    )


if __name__ == "__main__":
    for delay in DELAYS:
        measure(delay)
