"""Train a grid of cells into a folder, and resume where that was left off."""

import math
import numbers
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import product
from pathlib import Path
from typing import Any

from bots.qlearning.lockstep import LANES
from bots.qlearning.runs import Runs, expected_rounds
from bots.qlearning.settings import (
    BASELINE_ALPHA,
    BASELINE_RUNS,
    MAX_ROUNDS,
    PAPER_WINDOW,
    Cell,
    Stopping,
)
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range
from pd_game.seeds import fresh_seed
from pdlab.training import folder, workers
from pdlab.training.sweep import Sweep, warn_of_unconverged

MOST_CELLS, MOST_RUNS = 50_000, 1_000_000
MOST_ROUNDS = 10**15  # The paper's full study, played out literally, just fits.
_MOST_STATES = 64 * MOST_RUNS  # Over a cell's runs, which are listed and probed together.
_ROUNDS_A_BATCH = 2e9  # Some seconds of work.
_MOST_FILLS = 16  # How often a batch can fill the lanes. It bounds the memory.

Progress = Callable[[float, float], None]


def train(
    game: Game | Iterable[Game],
    *,
    memory: int | Iterable[int] = 1,
    alpha: float | Iterable[float] = BASELINE_ALPHA,
    nu: float | Iterable[float] | None = None,
    beta: float | Iterable[float] | None = None,
    runs: int = BASELINE_RUNS,
    seed: int | None = None,
    out: str | Path | None = None,
    window: int = PAPER_WINDOW,
    max_rounds: int = MAX_ROUNDS,
    literal: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Train `runs` pairs of Q-learners for each combination of game, memory, α, and ν or β.

    Args:
        game: One game or several. Its δ is the learners' discount factor.
        memory: The rounds remembered, 1 to 5. This and the next three may be lists.
        alpha: The learning rate.
        nu: The expected random visits to each Q-value. It is 20 unless it or `beta` is given.
        beta: The decay of exploration, in place of `nu`.
        runs: Pairs of learners in each cell.
        seed: Of all draws. By default it is new, or that of the folder `out`.
        out: A folder for the finished cells. The same call resumes it. Without one the runs
            last as long as the result.
        window: A run stops after this many rounds without a change of a greedy action.
        max_rounds: The round in which a run is given up as not converged.
        literal: Play every round of the window. That is slow, and gives the same result.
        jobs: Threads to train in. By default one for each core.
        scheduler: The address of a Dask scheduler to train on instead.
        progress: Called with the work done and the whole.

    Returns:
        The sweep, with tables of its cells, runs and policies.

    Example:
        >>> sweep = train(Game(reward=48, delta=0.9), memory=[1, 2], runs=10, seed=1)
        >>> list(sweep.cells()["cell"])
        ['D9R48-k1-a0.15-nu20', 'D9R48-k2-a0.15-nu20']
    """
    check_range("jobs", 1 if jobs is None else jobs, 1, 1024)
    cells = _grid(game, memory, alpha, nu, beta)
    stopping = Stopping(int(window), int(max_rounds), bool(literal))
    _check_size(cells, runs, stopping)
    path = Path(tempfile.mkdtemp(prefix="pdlab-") if out is None else out)
    if seed is None:
        resumed = (path / folder.SETTINGS).exists()
        seed = folder.read_settings(path).seed if resumed else fresh_seed()
    sweep = Sweep(path, folder.SweepSettings(cells, int(runs), int(seed), stopping))
    if out is None:
        weakref.finalize(sweep, shutil.rmtree, path, ignore_errors=True)
    with folder.claimed(path, sweep.settings):
        _train_missing(path, sweep.settings, jobs, scheduler, progress or (lambda *_: None))
    warn_of_unconverged(sweep)
    return sweep


def _grid(*axes: Any) -> tuple[Cell, ...]:
    """The distinct cells that combine these arguments of `Cell.of`, each a value or a list."""
    lists: list[Any] = []
    for axis in axes:
        is_single = axis is None or isinstance(axis, Game | numbers.Real)
        lists.append([axis] if is_single else list(axis))
    check_range("The number of cells", math.prod(map(len, lists)), 1, MOST_CELLS)
    cells = {Cell.of(*values) for values in product(*lists)}
    return tuple(sorted(cells, key=lambda c: (c.nu, c.alpha, c.memory, *c.values().values())))


def _check_size(cells: tuple[Cell, ...], runs: int, stopping: Stopping) -> None:
    largest = max(cells, key=lambda cell: cell.memory)
    most = min(MOST_RUNS, _MOST_STATES // largest.states)
    check_range(f"With memory {largest.memory}, runs", runs, 1, most)
    if (rounds := runs * sum(expected_rounds(cell, stopping) for cell in cells)) > MOST_ROUNDS:
        raise PdlabError(
            f"This would be about {rounds:.0e} rounds; the limit is {MOST_ROUNDS:.0e}, which is "
            "weeks on one core. Ask for fewer runs or cells, or less exploration."
        )


def _train_missing(
    path: Path,
    settings: folder.SweepSettings,
    jobs: int | None,
    scheduler: str | None,
    progress: Progress,
) -> None:
    """Train the cells that the folder doesn't have yet, and store each as soon as it is done."""
    cells = [cell for cell in settings.cells if not folder.cell_path(path, cell).exists()]
    cost = {cell: expected_rounds(cell, settings.stopping) for cell in cells}
    total, done = settings.runs * sum(cost.values()), 0.0
    batches = (batch for cell in cells for batch in _batches(cell, settings))
    results = (
        workers.on_dask(batches, scheduler) if scheduler else workers.in_threads(batches, jobs)
    )

    # The results come in the order of `batches`, so each cell takes as many as it has batches.
    def of_cell(cell: Cell) -> Iterator[tuple[Runs, float]]:
        nonlocal done
        for batch in _batches(cell, settings):
            yield next(results)
            done += cost[cell] * len(batch.numbers)
            progress(min(done, total), total)

    with closing(results):
        for cell in cells:
            folder.write_cell(path, cell, of_cell(cell))
    progress(total or 1, total or 1)


def _batches(cell: Cell, settings: folder.SweepSettings) -> Iterator[workers.Batch]:
    """Split a cell's runs, which count from 1, into batches that fill the lanes evenly."""
    fills = _ROUNDS_A_BATCH / expected_rounds(cell, settings.stopping) / LANES
    size = LANES * int(max(1, min(fills, _MOST_FILLS)))
    for first in range(1, settings.runs + 1, size):
        batch = range(first, min(first + size, settings.runs + 1))
        yield workers.Batch(cell, batch, settings.seed, settings.stopping)
