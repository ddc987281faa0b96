"""The probe: make trained pairs show their strategies, for SFEM.

A pair plays 50 rounds from its stopping state, and the second player's action is flipped in three
of them. The first is round Poisson(20), and each of the others comes 1 + Poisson(1) rounds later.
The first player is the subject.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from analysis.tables import to_csv
from bots.qlearning.settings import BASELINE_ALPHA, BASELINE_NU, Cell
from bots.qlearning.states import mirror
from pd_game.errors import PdlabError
from pd_game.files.output_files import check_file, replacing
from pd_game.seeds import derive_seed
from pd_game.table import TABLE_VERSION
from pdlab.training.reading import read_sweep
from pdlab.training.sweep import MEASURES, Sweep, trained_pairs

ROUNDS = 50
_MEANS = 20, 1, 1  # Of the Poisson draws for the three flipped rounds.


def probe(
    sweep: Sweep | str | Path, *, cell: str | None = None, seed: int | None = None
) -> pd.DataFrame:
    """Let trained pairs play 50 rounds with three flipped moves, to estimate their strategies.

    Args:
        sweep: The result of `train`, or its folder.
        cell: A cell's label or some of its parts, such as ``"R40-k1"``. By default all cells.
        seed: Draws the flipped rounds. By default it is the sweep's own.

    Returns:
        A decision table with a treatment per cell and a subject per converged run.
    """
    sweep = sweep if isinstance(sweep, Sweep) else read_sweep(sweep)
    _check_dilemma(sweep)
    cells = sweep.select(cell, rows_per_run=ROUNDS)
    players = pd.CategoricalDtype(list(dict.fromkeys(map(_player_name, cells))))
    types = dict.fromkeys(("player_type", "partner_type"), players)
    types["treatment"] = pd.CategoricalDtype([one.label for one in cells])
    tables = (probe_cell(sweep, one, seed).astype(types) for one in cells)
    return pd.concat(tables, ignore_index=True)


def write_probe(sweep: Sweep, out: Path, cell: str | None, seed: int | None) -> pd.DataFrame:
    """Save the probe as CSV, a cell at a time, and return what each treatment holds."""
    _check_dilemma(sweep)
    cells = sweep.select(cell)
    sweep.select(cells[0].label, rows_per_run=ROUNDS)  # Refuses a cell that is too large to hold.
    check_file(out, (".csv",))
    rows: list[tuple[str, int, float]] = []
    with replacing(out) as file:
        for one in cells:
            table = probe_cell(sweep, one, seed)
            text = to_csv(table.assign(table_version=TABLE_VERSION))
            if rows:  # Only the first cell keeps its header.
                text = text.partition("\n")[2]
            file.write(text.encode())
            rows.append((one.label, len(table) // ROUNDS, (table["action"] == "C").mean()))
    return pd.DataFrame(rows, columns=["treatment", "subjects", "cooperation"])


def _check_dilemma(sweep: Sweep) -> None:
    if not sweep.settings.is_dilemma:
        raise PdlabError(
            f"The probe serves only the prisoner's dilemma, and {sweep.folder} has another game. "
            "`pdlab deviation` shows its punishments, and `pdlab play` makes a decision table."
        )


def probe_cell(sweep: Sweep, cell: Cell, seed: int | None = None) -> pd.DataFrame:
    """The decision table of one cell's probe."""
    runs = sweep.read(cell, "run", "converged", "state", "policy_1", "policy_2", *MEASURES)
    key = derive_seed(sweep.settings.seed if seed is None else seed, "probe", cell.label)
    flipped = flipped_rounds(len(runs), key)[runs["converged"]]
    runs = runs[runs["converged"]]
    own, partner = _play(runs, cell, flipped)
    rows, numbers = np.zeros(own.size, np.int8), np.repeat(runs["run"].to_numpy(np.int32), ROUNDS)
    player = pd.Categorical.from_codes(rows, [_player_name(cell)])
    return pd.DataFrame(
        {
            "treatment": pd.Categorical.from_codes(rows, [cell.label]),
            "matching_group": numbers,
            "subject": numbers,
            "supergame": rows + 1,
            "round": np.tile(np.arange(1, ROUNDS + 1, dtype=np.int16), len(runs)),
            "action": pd.Categorical.from_codes(own.ravel(), ["C", "D"]),
            "partner_action": pd.Categorical.from_codes(partner.ravel(), ["C", "D"]),
            "payoff": np.array(cell.game.payoffs)[2 * own + partner].ravel(),
            "delta": cell.game.delta,
            **dict(zip("RSTP", cell.game.payoffs, strict=True)),
            "player_type": player,
            "partner_type": player,
            "memory": rows + cell.memory,
            "alpha": cell.alpha,
            "nu": cell.nu,
            "partner_flipped": flipped.ravel().astype(np.int8),
            "cycle_cooperation": runs["cooperation"].to_numpy().repeat(ROUNDS),
            "cycle_length": runs["cycle_length"].to_numpy().repeat(ROUNDS),
            "same_action": runs["same_action"].to_numpy().repeat(ROUNDS),
        }
    )


def _player_name(cell: Cell) -> str:
    alpha = "" if cell.alpha == BASELINE_ALPHA else f"&alpha={cell.alpha:g}"
    nu = "" if cell.nu == BASELINE_NU else f"&nu={cell.nu:g}"
    return f"q?memory={cell.memory}{alpha}{nu}"


def flipped_rounds(runs: int, seed: int) -> np.ndarray:
    """(runs, rounds): whether the partner's action is flipped, as it is in three rounds a run.

    A round that is drawn outside the 50 moves to the nearest free one.
    """
    # NumPy keeps RandomState's draws the same in every version.
    draws = np.random.RandomState(np.random.MT19937(seed)).poisson(_MEANS, (runs, len(_MEANS)))
    draws[:, 0] = np.maximum(draws[:, 0], 1)
    draws[:, 1:] += 1  # A gap is at least one round.
    latest = np.arange(ROUNDS - len(_MEANS), ROUNDS)
    places = np.minimum(draws.cumsum(axis=1) - 1, latest)
    flipped = np.zeros((runs, ROUNDS), bool)
    np.put_along_axis(flipped, places, True, axis=1)
    return flipped


def _play(runs: pd.DataFrame, cell: Cell, flipped: np.ndarray) -> np.ndarray:
    """Play the probe, and give the actions as an array (player, runs, rounds) with 1 for D."""
    defects, state = trained_pairs(runs, cell)
    first, second = defects[:, 0], defects[:, 1, mirror(cell.memory)]
    each = np.arange(len(runs))
    actions = np.zeros((2, len(runs), ROUNDS), np.int8)
    for now in range(ROUNDS):
        actions[:, :, now] = first[each, state], second[each, state] ^ flipped[:, now]
        state = (4 * state + 2 * actions[0, :, now] + actions[1, :, now]) % cell.states
    return actions
