"""Grids, their folders, resuming, and Dask."""

import importlib.util
import json
import shutil
import signal
import subprocess
import sys
import time

import pandas as pd
import pytest
from filelock import FileLock

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pdlab.training.reading import read_sweep
from pdlab.training.training import train
from tests.support import ROOT, SAMPLES, free_port, need, pdlab

GAMES = [Game(reward, delta) for delta in (0.75, 0.9) for reward in (32, 40, 48)]
GRID = {"memory": 2, "runs": 600, "seed": 3}
COMMAND = ["train", "--delta", "0.75,0.9", "--reward", "32,40,48", "--memory", "2", "--runs", "600"]


def stored(folder):
    return pd.read_parquet(folder / "cells").assign(q_values=lambda t: t["q_values"].map(tuple))


@pytest.fixture(scope="module")
def local():
    sweep = train(GAMES, **GRID, jobs=2)
    return stored(sweep.folder)


def wait_until(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_a_run_depends_only_on_seed_cell_and_number(local):
    few = train(GAMES[4], memory=2, runs=13, seed=3, jobs=1)
    expected = local.query("delta == 0.9 and reward == 40 and run <= 13").reset_index(drop=True)
    pd.testing.assert_frame_equal(stored(few.folder), expected)
    other = train(GAMES[4], memory=2, runs=13, seed=4)
    assert set(stored(other.folder)["q_values"]).isdisjoint(expected["q_values"])


@pytest.mark.parametrize("how", ["kill"] + ["interrupt"] * (sys.platform != "win32"))
def test_resumes_with_identical_results(tmp_path, local, how):
    command = [sys.executable, "-m", "pdlab", *COMMAND, "--seed=3", "--jobs=1", "--out", tmp_path]
    with subprocess.Popen(command, stderr=subprocess.PIPE, encoding="utf-8") as process:
        wait_until(lambda: any(tmp_path.glob("cells/[!.]*.parquet")))
        process.kill() if how == "kill" else process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate()[1]
    finished = {path: path.stat().st_mtime_ns for path in tmp_path.glob("cells/[!.]*.parquet")}
    with pytest.warns(PdlabWarning, match=f"only {len(finished)} of its 6 cells"):
        read_sweep(tmp_path)
    train(GAMES[::-1], memory=2, runs=600, out=tmp_path)  # The folder knows its seed.
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    pd.testing.assert_frame_equal(stored(tmp_path), local)


def test_dask_survives_a_killed_worker(tmp_path, local):
    need(importlib.util.find_spec("distributed"), "Dask isn't installed")
    from distributed import Client

    def start(program, *arguments):
        command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *map(str, arguments)]
        return subprocess.Popen(
            [*command, "--host", "127.0.0.1", "--no-dashboard", *board], cwd=ROOT
        )

    port, board = free_port(), ["--dashboard-address", "127.0.0.1:0"]
    address = f"tcp://127.0.0.1:{port}"
    worker = address, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path / "dask"
    processes = [
        start("scheduler", "--port", port),
        start("worker", *worker),
        start("worker", *worker),
    ]
    killed_at = []

    def kill_midway(done, total):
        if done > total / 5 and not killed_at:
            processes[2].kill()
            killed_at.append(done / total)

    try:
        with Client(address, timeout=300) as client:
            client.wait_for_workers(2, timeout=300)
        train(GAMES, **GRID, out=tmp_path / "runs", scheduler=address, progress=kill_midway)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    assert killed_at[0] < 0.5
    pd.testing.assert_frame_equal(stored(tmp_path / "runs"), local)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed was 1, not 2"),
        ({"runs": 9}, "runs was 8, not 9"),
        ({"alpha": [0.15, 0.1]}, "alpha was 0.15, not 0.1,0.15"),
        ({"window": 100}, "window was 1000000000, not 100"),
    ],
)
def test_a_folder_with_other_settings_is_refused_and_untouched(tmp_path, change, message):
    settings = {"runs": 8, "seed": 1, "out": tmp_path}
    before = train(Game(), **settings).runs()
    with pytest.raises(PdlabError, match=message):
        train(Game(), **settings | change)
    pd.testing.assert_frame_equal(read_sweep(tmp_path).runs(), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"memory": 5, "runs": 100_000}, "With memory 5, runs is 100000"),
        ({"memory": 3, "nu": 1e6, "runs": 1_000_000}, "about 1e.16 rounds"),
        ({"runs": 0}, "runs is 0"),
    ],
)
def test_a_sweep_too_large_is_refused_before_its_folder_is_made(tmp_path, options, message):
    with pytest.raises(PdlabError, match=message):
        train(Game(), out=tmp_path / "runs", **options)
    assert not (tmp_path / "runs").exists()


def test_cells_are_chosen_by_any_parts_of_their_labels():
    sweep = train([Game(40, 0.9), Game(48, 0.9), Game(40, 0.9, sucker=-5)], runs=1, seed=1)
    counts = {"D9": 3, "r40": 2, "D9R40, k1": 2, "S-5": 1, "D9R40-k1-a0.15-nu20": 1}
    assert {parts: len(sweep.select(parts)) for parts in counts} == counts
    with pytest.raises(PdlabError, match="Unknown cell"):
        sweep.select("R4")


def test_two_sweeps_cannot_share_a_folder(tmp_path):
    with FileLock(tmp_path / ".lock"), pytest.raises(PdlabError, match="Another sweep"):
        train(Game(), runs=8, out=tmp_path)


def test_unconverged_runs_are_announced_and_not_counted():
    with pytest.warns(PdlabWarning, match="of 64 runs had not converged"):
        sweep = train(Game(), runs=64, seed=1, max_rounds=18_000)
    runs, (cell,) = sweep.runs(), sweep.cells().to_dict("records")
    assert 0 < cell["not_converged"] == (~runs["converged"]).sum() < 64
    assert cell["cooperation"] == runs.query("converged")["cooperation"].mean()
    assert set(sweep.policies()["run"]) == set(runs.query("converged")["run"])
    with pytest.raises(PdlabError, match="didn't converge"):
        sweep.policy(runs.query("not converged")["run"].iloc[0])


def test_a_sweep_of_version_1_opens_and_trains_again_alike():
    sample = read_sweep(SAMPLES / "q-sweep-v1")
    again = train(Game(48, 0.9), memory=2, runs=4, seed=1)
    pd.testing.assert_frame_equal(sample.runs(), again.runs())
    assert sample.policy(4, 2) == again.policy(4, 2)


def test_a_newer_or_damaged_sweep_is_refused(tmp_path):
    folder = shutil.copytree(SAMPLES / "q-sweep-v1", tmp_path / "runs")
    (cell,) = folder.glob("cells/[!.]*.parquet")
    cell.write_bytes(cell.read_bytes()[:-20])
    with pytest.raises(PdlabError, match="missing or damaged"):
        read_sweep(folder)
    (folder / "sweep.json").write_text('{"format": "pdlab-q-sweep", "version": 3}')
    with pytest.raises(PdlabError, match="Update pdlab"):
        read_sweep(folder)


def test_the_command_prints_a_cell_for_each_combination():
    done = pdlab(
        *("train", "--payoffs", "3,0,5,1", "--delta", "0.1,0.9", "--beta", "0.001", "--runs", 16),
        *("--window", "1e5", "--literal", "--seed", 1, "--format", "json"),
    )
    cells = json.loads(done.stdout)["cells"]
    assert [(cell["delta"], cell["reward"], cell["runs"]) for cell in cells] == [
        (0.1, 3, 16),
        (0.9, 3, 16),
    ]
    assert (cells[0]["cooperation"], cells[0]["cycle_length"], cells[0]["same_action"]) == (0, 1, 1)
    assert {"memory", "alpha", "nu"} < set(cells[0])


def test_a_list_that_is_not_numbers_is_named():
    assert '--delta is "0.5;0.9"' in pdlab("train", "--delta", "0.5;0.9", ok=False).stderr
