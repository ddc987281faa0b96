"""Train a grid of cells into a folder, and resume where that was left off."""

import math
import numbers
import shutil
import tempfile
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

import pyarrow as pa

from bots.qlearning.any_game.settings import ByLearner, GameCell, default_stopping
from bots.qlearning.lockstep import LANES
from bots.qlearning.settings import (
    BASELINE_ALPHA,
    BASELINE_RUNS,
    Cell,
    Stopping,
)
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range
from pd_game.rules.stage import RepeatedGame
from pd_game.seeds import fresh_seed
from pdlab.training import folder, workers
from pdlab.training.game_runs import with_strangers
from pdlab.training.reading import sweep_of, warn_of_unconverged
from pdlab.training.sweep import Sweep

MOST_CELLS, MOST_RUNS = 50_000, 1_000_000
MOST_ROUNDS = 10**15  # The paper's full study, played out literally, just fits.
_MOST_STATES = 64 * MOST_RUNS  # Over a cell's runs, which are listed and probed together.
_ROUNDS_A_BATCH = 2e9  # Some seconds of work.
_ROUNDS_A_GAME_BATCH, _MOST_IN_A_GAME_BATCH = 2e7, 256  # Some tenths of a second.
_MOST_ACTIONS = 10**9  # In the policies of a cell's runs, which are held together.
_MOST_FILLS = 16  # How often a batch can fill the lanes. It bounds the memory.

Progress = Callable[[float, float], None]


def train(
    game: RepeatedGame | Iterable[RepeatedGame],
    *,
    memory: int | Iterable[int] = 1,
    alpha: float | Iterable[ByLearner] = BASELINE_ALPHA,
    nu: float | Iterable[ByLearner] | None = None,
    beta: float | Iterable[ByLearner] | None = None,
    delta: float | Iterable[ByLearner] | None = None,
    synchronous: bool = False,
    runs: int = BASELINE_RUNS,
    seed: int | None = None,
    out: str | Path | None = None,
    window: int | None = None,
    max_rounds: int | None = None,
    literal: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Sweep:
    """Train `runs` groups of Q-learners for each combination of game, memory, α, and ν or β.

    In other games than the prisoner's dilemma, an entry of a list of α, ν, β or δ may itself have a
    value for each learner, as in ``alpha=[(0.1, 0.2)]``.

    Args:
        game: One game or several. Its δ is the learners' discount factor. Several are all
            prisoner's dilemmas, or differ only in δ.
        memory: The rounds remembered, 1 to 5, or in other games 0. This and the next four may be
            lists.
        alpha: The learning rate.
        nu: The expected random visits to each Q-value. In the dilemma it is 20 by default.
        beta: The decay of exploration, in place of `nu`. In other games it is 4e-6 by default.
        delta: The learners' discount factors, in place of the game's.
        synchronous: Update every action by what it would have earned. Not in the dilemma.
        runs: Groups of learners in each cell.
        seed: Of all draws. By default it is new, or that of the folder `out`.
        out: A folder for the finished cells. The same call resumes it. Without one the runs
            last as long as the result.
        window: A run stops after this many rounds without a change of a greedy action. By
            default 10⁹ in the dilemma, and 100,000 in other games.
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
    games = _values(game)
    if all(isinstance(one, Game) for one in games):
        cells = _dilemma_cells(games, delta, synchronous, memory, alpha, nu, beta)
        default = Stopping()
    else:
        cells = _game_cells(games, delta, memory, alpha, nu, beta, synchronous)
        default, literal = default_stopping(cells), False
    window = default.window if window is None else int(window)
    cap = default.max_rounds if max_rounds is None else int(max_rounds)
    if max_rounds is None and not isinstance(cells[0], Cell):
        cap = max(cap, 10 * window)
    stopping = Stopping(window, cap, bool(literal))
    _check_size(cells, runs, stopping)
    path = Path(tempfile.mkdtemp(prefix="pdlab-") if out is None else out)
    if seed is None:
        resumed = (path / folder.SETTINGS).exists()
        seed = folder.read_settings(path).seed if resumed else fresh_seed()
    sweep = sweep_of(path, folder.SweepSettings(cells, int(runs), int(seed), stopping))
    if out is None:
        weakref.finalize(sweep, shutil.rmtree, path, ignore_errors=True)
    with folder.claimed(path, sweep.settings):
        _train_missing(path, sweep.settings, jobs, scheduler, progress or (lambda *_: None))
    warn_of_unconverged(sweep)
    return sweep


def _values(axis: Any) -> list[Any]:
    """The values of an argument that is one value or a list."""
    return [axis] if axis is None or isinstance(axis, RepeatedGame | numbers.Real) else list(axis)


def _grid(*axes: Any) -> list[tuple[Any, ...]]:
    """Every combination of these arguments' values."""
    lists = list(map(_values, axes))
    check_range("The number of cells", math.prod(map(len, lists)), 1, MOST_CELLS)
    return list(product(*lists))


def _dilemma_cells(games: list[Game], delta: Any, synchronous: bool, *axes: Any) -> tuple[Any, ...]:
    grid = _grid(games, delta, *axes)
    if synchronous or any(isinstance(value, Iterable) for values in grid for value in values):
        points = ",".join(f"{value:g}" for value in games[0].payoffs)
        raise PdlabError(
            "For learners who differ or update synchronously, give the dilemma as the game "
            f'"2x2?row={points}", with --game.'
        )
    cells = {
        Cell.of(game if own is None else replace(game, delta=own), *others)
        for game, own, *others in grid
    }
    return tuple(sorted(cells, key=lambda c: (c.nu, c.alpha, c.memory, *c.values().values())))


def _game_cells(games: list[RepeatedGame], delta: Any, *axes: Any) -> tuple[Any, ...]:
    if len({game.stage for game in games}) > 1:
        raise PdlabError("A sweep has prisoner's dilemmas or one other game. Train each by itself.")
    deltas = [game.delta for game in games] if delta is None else delta
    cells = {GameCell.of(games[0].stage, *values) for values in _grid(deltas, *axes)}
    return tuple(sorted(cells, key=lambda c: (c.beta, c.alpha, c.memory, c.delta)))


def _check_size(cells: tuple[Any, ...], runs: int, stopping: Stopping) -> None:
    largest = max(cells, key=lambda cell: cell.memory)
    if isinstance(largest, Cell):
        most = _MOST_STATES // largest.states
    else:
        most = _MOST_ACTIONS // (largest.states.count * largest.stage.players)
    check_range(f"With memory {largest.memory}, runs", runs, 1, min(MOST_RUNS, most))
    if (rounds := runs * sum(cell.expected_rounds(stopping) for cell in cells)) > MOST_ROUNDS:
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
    cost = {cell: cell.expected_rounds(settings.stopping) for cell in cells}
    total, done = settings.runs * sum(cost.values()), 0.0
    batches = (batch for cell in cells for batch in _batches(cell, settings))
    results = (
        workers.on_dask(batches, scheduler) if scheduler else workers.in_threads(batches, jobs)
    )

    # The results come in the order of `batches`, so each cell takes as many as it has batches.
    def of_cell(cell: Cell | GameCell, seconds: list[float]) -> Iterator[pa.Table]:
        nonlocal done
        for batch in _batches(cell, settings):
            rows, spent = next(results)
            seconds.append(spent)
            yield rows
            done += cost[cell] * len(batch.numbers)
            progress(min(done, total), total)

    with closing(results):
        for cell in cells:
            seconds: list[float] = []
            rows = of_cell(cell, seconds)
            folder.write_cell(
                path, cell, rows if settings.is_dilemma else with_strangers(cell, rows)
            )
            folder.write_time(path, cell, sum(seconds))
    progress(total or 1, total or 1)


def _batches(cell: Cell | GameCell, settings: folder.SweepSettings) -> Iterator[workers.Batch]:
    """Split a cell's runs, which count from 1, into batches. The dilemma's fill the lanes."""
    rounds = cell.expected_rounds(settings.stopping)
    if isinstance(cell, Cell):
        size = LANES * int(max(1, min(_ROUNDS_A_BATCH / rounds / LANES, _MOST_FILLS)))
    else:
        work = max(rounds, 500 * cell.states.count)  # Measuring a run takes its time too.
        size = int(max(1, min(_ROUNDS_A_GAME_BATCH / work, _MOST_IN_A_GAME_BATCH)))
    for first in range(1, settings.runs + 1, size):
        batch = range(first, min(first + size, settings.runs + 1))
        yield workers.Batch(cell, batch, settings.seed, settings.stopping)
