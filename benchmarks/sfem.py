"""The speed of strategy estimation, beside a plain numpy EM, and its growth with the rows.

    python -m benchmarks.sfem [DF2011.csv]

Without the file, the data are simulated in its size: six treatments of three sessions.
"""

import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
from pyarrow import csv

from analysis.readers import read_decisions
from analysis.sample import prepare
from analysis.sfem import sfem, simulate_subjects
from analysis.sfem.models.model import make_model
from analysis.sfem.models.samples import split
from analysis.units import Roster
from pd_game.dilemma.catalogue import strategy_set
from pd_game.table import COLUMNS

Result = TypeVar("Result")

SHARES = {"AllD": 0.4, "TFT": 0.25, "Grim": 0.15, "AllC": 0.1, "TF2T": 0.1}
DRAWS, EM_DRAWS = 1000, 20
TARGETS = {"df2011": 0.7, "all": 4.0}


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    start = time.process_time()
    return work(), time.process_time() - start


def plain_em(errors: np.ndarray, choices: np.ndarray) -> float:
    """The textbook EM in log space, until it gains less than 1e-8 in a round."""
    shares, tremble, last = np.full(errors.shape[1], 1 / errors.shape[1]), 0.1, -np.inf
    while True:
        joint = errors * np.log(tremble) + (choices[:, None] - errors) * np.log1p(-tremble)
        joint += np.log(shares + 1e-300)
        top = joint.max(axis=1, keepdims=True)
        belief = np.exp(joint - top)
        total = belief.sum(axis=1, keepdims=True)
        belief /= total
        value = float((top + np.log(total)).sum())
        if value - last < 1e-8:
            return value
        shares, last = belief.mean(axis=0), value
        tremble = max((belief * errors).sum() / choices.sum(), 1e-13)


def bootstrap_speed(table: pd.DataFrame, strategies: str) -> None:
    sfem(table, strategies).bootstrap(2, seed=0)  # Imports are start-up.
    fit, seconds = timed(lambda: sfem(table, strategies).bootstrap(DRAWS, seed=1, method="classic"))
    model = make_model(strategy_set(strategies))
    samples = split(prepare(Roster(table), True), np.ones(len(table), bool), model)
    counts = [(s.counts.events[:, :, 0, 0], s.counts.events[:, 0, 0].sum(axis=1)) for s in samples]
    generator = np.random.default_rng(1)

    def em_draws() -> None:
        for errors, choices in counts:
            for drawn in generator.integers(len(errors), size=(EM_DRAWS, len(errors))):
                plain_em(errors[drawn], choices[drawn])

    baseline = timed(em_draws)[1] * DRAWS / EM_DRAWS
    lead = [g.log_likelihood - plain_em(*c) for g, c in zip(fit.groups, counts, strict=True)]
    print(
        f"{strategies}, {DRAWS:,} draws: {seconds:.2f} CPU s (target {TARGETS[strategies]}); "
        f"plain EM {baseline:.1f} s (scaled from {EM_DRAWS} draws), {baseline / seconds:.0f} times "
        f"as long; our log-likelihoods minus EM's: {min(lead):.0e} to {max(lead):.0e}"
    )


def command(*arguments: object) -> tuple[float, float, float]:
    """The seconds, CPU seconds and peak gigabytes of a whole `pdlab sfem` call."""
    start, peak, cpu = time.perf_counter(), 0, 0.0
    line = [sys.executable, "-m", "pdlab", "sfem", *map(str, arguments)]
    process = psutil.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.Error):
            peak, cpu = max(peak, process.memory_info().rss), sum(process.cpu_times()[:2])
        time.sleep(0.005)
    if process.wait():
        raise RuntimeError(f"{' '.join(line)} failed")
    return time.perf_counter() - start, cpu, peak / 1e9


def as_lab_export(table: pd.DataFrame) -> pd.DataFrame:
    """The table with all columns of the decision table: constant, blank or, for times, random."""

    def same(text: str) -> pd.Categorical:
        return pd.Categorical.from_codes(np.zeros(len(table), np.int8), [text])

    given = {"delta": "0.9", "R": "40", "S": "12", "T": "50", "P": "25", "payoff": "25"}
    given |= {"session": "a", "treatment": "D9R40", "paid": "1", "after_end": "0"}
    given |= dict.fromkeys(("player_type", "partner_type"), "human")
    given |= dict.fromkeys(("decided_by", "partner_decided_by"), "player")
    given |= dict.fromkeys(("cooperate_label", "first_label"), "A")
    more = {name: same(given.get(name, "")) for name in COLUMNS if name not in table}
    times = np.random.default_rng(1).integers(200, 30_000, len(table), np.int32)
    return table.assign(**more).assign(response_ms=times)


def growth(folder: Path, wide: bool, sizes: tuple[int, int] = (20_000, 200_000)) -> None:
    per_million = []
    for subjects in sizes:
        table = simulate_subjects(SHARES, subjects=subjects, supergames=5, delta=0.9, seed=1)
        table = (as_lab_export(table) if wide else table).drop(columns="strategy")
        (rows, columns), path = table.shape, folder / "large.csv"
        csv.write_csv(pa.Table.from_pandas(table), path)
        del table
        seconds, cpu, peak = command(path, "--strategies", "all")
        per_million.append(cpu / rows * 1e6)
        print(
            f"{rows:,} rows of {columns} columns, all: {seconds:.1f} s, {cpu:.1f} CPU s, "
            f"{peak:.2f} GB (target 2)"
        )
    print(f"Time per row, large over small: {per_million[1] / per_million[0]:.2f} (target 1)")


def stand_in(path: Path) -> Path:
    design = {"tremble": 0.08, "subjects": 42, "group_size": 14, "supergames": 7}
    tables = [simulate_subjects(SHARES, **design, seed=n).assign(treatment=n) for n in range(6)]
    pd.concat(tables).to_csv(path, index=False)
    return path


def main() -> None:
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(sys.argv[1]) if sys.argv[1:] else stand_in(Path(folder) / "simulated.csv")
        table = read_decisions(path)
        print(f"{path.name}: {len(table):,} choices")
        for strategies in TARGETS:
            bootstrap_speed(table, strategies)
        seconds, cpu, _ = min(command(path) for _ in range(2))
        print(f"A whole call: {seconds:.2f} s, {cpu:.2f} CPU s (target 2)")
        for wide in (False, True):
            growth(Path(folder), wide)


if __name__ == "__main__":
    main()
