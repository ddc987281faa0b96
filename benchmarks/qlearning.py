"""Training speed, beside a plain compiled loop: ``python -m benchmarks.qlearning``.

The plain loop is the tests' oracle. It trains one run at a time on the same random draws, and
stops by the same rule: once its last deviation has passed and its Q-values are at rest.
"""

import time

import numpy as np
import psutil

from bots.qlearning.runs import train_runs
from bots.qlearning.settings import PAPER_WINDOW, Cell, Stopping
from pdlab.studies.qlearning.replication.paper import GAMES, MEMORIES
from pdlab.studies.qlearning.training import train
from tests.qlearning.oracle import oracle

SEED = 1


def compare(memory: int, nu: float) -> str:
    """CPU time over the paper's twelve games. The two take turns, so a busy machine slows both."""
    plain_runs, fast_runs = range(1, 1 + max(8, int(10_000 / nu / 4**memory))), range(1, 257)
    plain = fast = rounds = 0.0
    for game in GAMES:
        cell = Cell.of(game, memory, nu=nu)
        start = time.process_time()
        expected = [oracle(cell, run, SEED, PAPER_WINDOW, stop_at_rest=True) for run in plain_runs]
        middle = time.process_time()
        runs = train_runs(cell, fast_runs, SEED, Stopping())
        fast += time.process_time() - middle
        plain += middle - start
        rounds += sum(run[-1] for run in expected)
        if not np.array_equal(runs.q[: len(expected)], [run[0] for run in expected]):
            raise SystemExit(f"The fast trainer and the plain loop disagree on {cell.label}.")
    plain_rate, fast_rate = len(GAMES) * len(plain_runs) / plain, len(GAMES) * len(fast_runs) / fast
    return (
        f"{memory:6} {nu:5} {1e9 * plain / rounds:14.1f} {plain_rate:12,.0f} {fast_rate:11,.0f}"
        f" {fast_rate / plain_rate:6.1f}"
    )


def main() -> None:
    cell = Cell.of(GAMES[0])
    oracle(cell, 1, SEED, PAPER_WINDOW, stop_at_rest=True)  # Compile both.
    train_runs(cell, range(1), SEED, Stopping())
    print("Runs per core-second. Target: a ratio of at least 4; aim: 10.")
    print("memory    nu plain ns/round plain runs/s fast runs/s  ratio")
    for nu in (20, 100):
        for memory in MEMORIES:
            print(compare(memory, nu), flush=True)

    wall, cpu = time.perf_counter(), time.process_time()
    train(GAMES, memory=MEMORIES, seed=SEED, jobs=2)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    megabytes = psutil.Process().memory_info().rss / 1e6
    print(f"36,000 baseline runs, two threads: {wall:.1f} s ({cpu:.1f} CPU s). Target: 30 s.")
    print(f"Memory afterwards: {megabytes:.0f} MB. Target: under 1,000 MB.")


if __name__ == "__main__":
    main()
