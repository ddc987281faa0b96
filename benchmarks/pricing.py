"""Training speed in the logit pricing game: ``python -m benchmarks.pricing BASELINE.c``.

The baseline is a careful scalar loop in C, which keeps each state's greedy action and searches a
row only when that action's value falls. It takes the arguments ``firms prices delta alpha beta runs
x`` and prints its "ns a round" last. It is compiled here, for this processor, with ``cc``.

Both are timed by CPU time in short turns, so that a busy machine slows them alike.
"""

import argparse
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np

from bots.qlearning.any_game.runs import Trainer, run_key
from bots.qlearning.any_game.settings import GameCell, default_stopping
from pd_game.games.formulas import Logit

SEED = 1
TURNS = 7


def baseline(program: Path, cell: GameCell, runs: int) -> float:
    """The C program's nanoseconds a round."""
    game = cell.stage.players, cell.states.sizes[0]
    arguments = map(str, (program, *game, cell.delta[0], cell.alpha[0], cell.beta[0], runs, "x"))
    return float(subprocess.check_output(list(arguments), text=True).split()[-1])


def ours(cell: GameCell, numbers: range) -> float:
    """pdlab's nanoseconds a round."""
    start = time.thread_time()
    trainer, halt = Trainer(cell, default_stopping([cell])), np.zeros(1, bool)
    rounds = sum(trainer.run(run_key(cell, SEED, number), halt)[2] for number in numbers)
    return 1e9 * (time.thread_time() - start) / rounds


def compare(program: Path, firms: int, runs: int) -> str:
    """The medians over the turns, and the range of the ratio."""
    cell = GameCell.of(Logit(firms))
    ours(cell, range(1))  # Compile.
    turns = [
        (ours(cell, range(turn * runs, (turn + 1) * runs)), baseline(program, cell, runs))
        for turn in range(TURNS)
    ]
    fast, plain = (statistics.median(times) for times in zip(*turns, strict=True))
    ratios = [theirs / own for own, theirs in turns]
    spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
    return f"{firms:5} {fast:8.1f} {plain:9.1f} {statistics.median(ratios):6.2f} ({spread})"


def scaling(runs: int) -> None:
    """The whole of `train`, with its measures and files, on one core and on all."""
    from pdlab import game, train

    train(game("logit", 0.95), runs=2, seed=SEED)
    for jobs in sorted({1, os.cpu_count() or 1}):
        wall, cpu = time.perf_counter(), time.process_time()
        train(game("logit", 0.95), runs=runs, seed=SEED, jobs=jobs)
        wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
        print(f"train, {runs} runs with jobs={jobs}: {wall:.1f} s ({cpu:.1f} CPU s)", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", type=Path, help="The C source of the baseline.")
    source = parser.parse_args().baseline
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "baseline")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", program, "-lm"], check=True)
        print("Nanoseconds a round. Target for two firms: twice the baseline's speed.")
        print("firms    pdlab  baseline  ratio")
        print(compare(program, firms=2, runs=10), flush=True)
        print(compare(program, firms=3, runs=1), flush=True)
    scaling(runs=192)


if __name__ == "__main__":
    main()
