"""Training speed, beside a plain compiled loop: ``python -m benchmarks.qlearning``.

The plain loop is the tests' oracle. It trains one run at a time on the same random draws, and
stops by the same rule: once its last deviation has passed and its Q-values are at rest.

That rule needs the late deviations to be drawn directly. For comparison, "coins" is the same loop
tossing a coin in every round until the chance of any further exploration is below one in a million.

Last comes the limit: the processor cycles that a round costs while no round can be skipped.
"""

import math
import time

import numpy as np
import psutil

from bots.qlearning.lockstep import LANES
from bots.qlearning.runs import train_runs
from bots.qlearning.settings import PAPER_WINDOW, Cell, Stopping
from bots.qlearning.vectors import WIDTH
from pd_game.compiling import compiled
from pdlab.replication.cooperation.paper import GAMES, MEMORIES
from pdlab.training.training import train
from tests.qlearning.oracle import oracle

SEED = 1
NEGLIGIBLE = 1e-6


def compare(memory: int, nu: float) -> str:
    """CPU time over the paper's twelve games. The three take turns, so a busy machine slows all."""
    few, many = range(1, 1 + max(6, int(6_000 / nu / 4**memory))), range(1, 257)
    seconds, rounds = np.zeros(3), 0
    for game in GAMES:
        cell = Cell.of(game, memory, nu=nu)
        horizon = math.ceil(math.log(2 / (NEGLIGIBLE * cell.beta)) / cell.beta)
        clock = [time.process_time()]
        runs = train_runs(cell, many, SEED, Stopping())
        clock.append(time.process_time())
        expected = [oracle(cell, run, SEED, PAPER_WINDOW, stop_at_rest=True) for run in few]
        clock.append(time.process_time())
        for run in few:
            oracle(cell, run, SEED, PAPER_WINDOW, stop_at_rest=True, coins=horizon)
        seconds += np.diff([*clock, time.process_time()])
        rounds += sum(run[-1] for run in expected)
        if not np.array_equal(runs.q[: len(few)], [run[0] for run in expected]):
            raise SystemExit(f"The fast trainer and the plain loop disagree on {cell.label}.")
    fast, plain, coins = len(GAMES) * np.array([len(many), len(few), len(few)]) / seconds
    return (
        f"{memory:6} {nu:4} {fast:8,.0f} {plain:8,.0f} {1e9 * seconds[1] / rounds:9.1f}"
        f" {fast / plain:6.1f} {coins:8,.0f} {fast / coins:6.1f}"
    )


@compiled()
def chain(steps: int) -> np.uint64:
    """A multiplication and an exclusive or that each wait for the last: four cycles on x86."""
    value = np.uint64(3)
    for step in range(steps):
        value = (value * value) ^ np.uint64(step)
    return value


def cycles_a_round(memory: int) -> float:
    """The least time of a run's round while all explore, over the least time of a cycle."""
    cell, rounds, steps = Cell.of(GAMES[-1], memory, nu=1000), 20_000, 1_000_000
    round_seconds, cycle_seconds = [], []
    for _ in range(100):
        start = time.thread_time()
        train_runs(cell, range(LANES), SEED, Stopping(max_rounds=rounds))
        middle = time.thread_time()
        chain(steps)
        round_seconds.append((middle - start) / rounds / LANES)
        cycle_seconds.append((time.thread_time() - middle) / steps / 4)
    return min(round_seconds) / min(cycle_seconds)


def main() -> None:
    cell = Cell.of(GAMES[0])
    oracle(cell, 1, SEED, PAPER_WINDOW, stop_at_rest=True)  # Compile both.
    train_runs(cell, range(1), SEED, Stopping())
    print("Runs per core-second. Target: 12 times the plain loop.")
    print("memory   nu     fast    plain  ns/round  ratio    coins  ratio")
    for nu in (20, 100):
        for memory in MEMORIES:
            print(compare(memory, nu), flush=True)

    wall, cpu = time.perf_counter(), time.process_time()
    train(GAMES, memory=MEMORIES, seed=SEED, jobs=2)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    megabytes = psutil.Process().memory_info().rss / 1e6
    print(f"36,000 baseline runs, two threads: {wall:.1f} s ({cpu:.1f} CPU s). Target: 30 s.")
    print(f"Memory afterwards: {megabytes:.0f} MB. Target: under 1,000 MB.")
    for memory in MEMORIES:
        print(
            f"Memory {memory}: {cycles_a_round(memory):.1f} cycles a round, in vectors of {WIDTH}."
        )


if __name__ == "__main__":
    main()
