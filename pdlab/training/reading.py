"""Open a sweep's folder."""

from pathlib import Path

from pd_game.errors import PdlabError, warn
from pdlab.training.folder import SweepSettings, cell_path, read_settings
from pdlab.training.game_sweep import GameSweep
from pdlab.training.sweep import Sweep


def read_sweep(folder: str | Path) -> Sweep:
    """Open the sweep that `train` wrote to a folder, with a warning if it is unfinished.

    Args:
        folder: The `out` of `train`, or the folder `sweep` of a replication.

    Returns:
        The sweep, with tables of its cells, runs and policies.
    """
    sweep = sweep_of(Path(folder), read_settings(Path(folder)))
    cells = sweep.settings.cells
    finished = sum(cell_path(sweep.folder, cell).exists() for cell in cells)
    advice = "Repeat the command that made it to finish it."
    if not finished:
        raise PdlabError(f"The sweep in {folder} has no finished cell. {advice}")
    if finished < len(cells):
        warn(f"The sweep in {folder} has only {finished} of its {len(cells)} cells. {advice}")
    warn_of_unconverged(sweep)
    return sweep


def sweep_of(folder: Path, settings: SweepSettings) -> Sweep:
    """The kind of sweep that these settings make."""
    return (Sweep if settings.is_dilemma else GameSweep)(folder, settings)


def warn_of_unconverged(sweep: Sweep) -> None:
    """Warn if some runs were given up, and name the cell that has the largest number."""
    counts = {cell: (~sweep.read(cell, "converged")["converged"]).sum() for cell in sweep.select()}
    if total := sum(counts.values()):
        worst = max(counts, key=lambda cell: counts[cell])
        warn(
            f"{total:,} of {len(counts) * sweep.settings.runs:,} runs had not converged by round "
            f"{sweep.settings.stopping.max_rounds:,} (max_rounds), {counts[worst]:,} of them in "
            f"{worst.label}. They are left out of means, policies and probes."
        )
