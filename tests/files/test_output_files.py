"""Results appear whole, replace an earlier run's, and leave a user's own files alone."""

import errno
import filecmp
import itertools
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest

from analysis.document import Document
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.files.output_files import RECEIPT, check_file, replacing, write_file, write_folder
from tests.support import ROOT, SAMPLES, pdlab


def names(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.name != RECEIPT)
    return sorted(file.relative_to(folder).as_posix() for file in files)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    write_file(tmp_path / "new" / "a.csv", "old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "new" / "a.csv") as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert names(tmp_path) == ["new/a.csv"]
    assert (tmp_path / "new" / "a.csv").read_text() == "old"


def test_wrong_places_are_refused(tmp_path):
    data = tmp_path / "data.csv"
    data.write_text("kept")
    with pytest.raises(PdlabError, match="one of the files to read"):
        check_file(data, inputs=[data])
    with pytest.raises(PdlabError, match="one of the files to read"):
        check_file(data, inputs=[tmp_path / "*.csv"])
    with pytest.raises(PdlabError, match="not a folder"):
        write_file(data / "a.csv", "")
    with pytest.raises(PdlabError, match="Give a file"):
        write_file(tmp_path, "")


@pytest.mark.parametrize(
    "sample",
    [
        *(f"lab-v1/{name}" for name in ("decisions.csv", "subjects.csv")),
        *(f"readers/public/{name}" for name in ("wide.csv", "history.json", "two_word_names.dat")),
        "readers/choices.rds",
        "package-v1/data/decisions.csv",
        "strategies-v1.json",
    ],
)
def test_data_are_never_replaced(sample):
    with pytest.raises(PdlabError, match="won't replace it"):
        check_file(SAMPLES / sample)


@pytest.mark.parametrize("player", ["human", "llm:m", '"llm:m?a=1,2"'])
def test_choices_that_cost_something_are_found_in_any_row(tmp_path, player):
    rows = ["subject,round,player_type,table_version", *["1,1,TFT,1"] * 50_000]
    write_file(tmp_path / "a.csv", "\n".join(rows))
    check_file(tmp_path / "a.csv")
    write_file(tmp_path / "a.csv", "\n".join([*rows, f"2,1,{player},1"]))
    with pytest.raises(PdlabError, match="'s choices"):
        check_file(tmp_path / "a.csv", resumes=player == "human")


def test_play_keeps_peoples_choices(tmp_path):
    kept = shutil.copy(SAMPLES / "lab-v1" / "decisions.csv", tmp_path)
    assert "won't replace" in pdlab("play", "TFT", "AllD", "--out", kept, ok=False).stderr
    assert filecmp.cmp(kept, SAMPLES / "lab-v1" / "decisions.csv", shallow=False)


def test_what_commands_compute_may_be_replaced(tmp_path):
    play, files = tmp_path / "play.csv", [tmp_path / f"{number}.csv" for number in range(5)]
    games = ["--pairs", 8, "--supergames", 4, "--rounds", 4, "--seed", 1, "--jobs", 1]
    pdlab("play", "actr:modeler", "TFT", *games, "--out", play, "--trace", files[0])
    pdlab("sfem", play, "--bootstrap", 0, "--posteriors", files[1], "--over-time", files[2])
    formula = ["--formula", "cooperate ~ round"]
    pdlab("regress", play, *formula, "--out", files[3], "--out", tmp_path / "table.txt")
    fit = ["--models", "sfem:AllD+TFT", "--hold-out", "none", "--save", tmp_path / "fit.json"]
    pdlab("predict", play, *fit, "--by-subject", files[4])
    for file in (*tmp_path.iterdir(), SAMPLES / "q-policy-v1.json"):
        check_file(file)
    assert len(names(tmp_path)) == 8


@pytest.mark.parametrize("room", range(4))
def test_a_full_disk_leaves_the_old_page_and_tables(tmp_path, monkeypatch, room):
    def save(value):
        page = Document("A report")
        page.table("rates", pd.DataFrame({"rate": [value]}), "Rates")
        page.save(tmp_path / "report.html", tmp_path)

    def fill_up(descriptor, written=itertools.count()):  # noqa: B008
        if next(written) >= room:
            raise OSError(errno.ENOSPC, "No space left on device")

    save(1)
    before = {file: file.read_bytes() for file in tmp_path.rglob("*.*")}
    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(PdlabError, match="No space left"):
        save(2)
    assert {file: file.read_bytes() for file in tmp_path.rglob("*.*")} == before


def test_only_unchanged_files_of_an_earlier_run_are_deleted(tmp_path):
    write_folder(tmp_path, "tables", {f"t/{name}.csv": "1" for name in ("a", "stale", "edited")})
    (tmp_path / "t" / "edited.csv").write_text("my notes")
    (tmp_path / "t" / "mine.csv").write_text("1")
    with pytest.warns(PdlabWarning, match=r"t/edited\.csv, t/mine\.csv"):
        write_folder(tmp_path, "tables", {"t/a.csv": "2"})
    assert names(tmp_path) == ["t/a.csv", "t/edited.csv", "t/mine.csv"]


def test_a_receipt_of_version_1(tmp_path):
    digest = "6b86b273ff34fce19d6b804eff5a3f5747ada4eaa22f1d49c01e52ddb7875b4b"
    files = {"tables": {"old.csv": digest, "../outside.csv": digest}}
    write_file(tmp_path / "out" / RECEIPT, json.dumps({"version": 1, "files": files}))
    for name in ("out/old.csv", "outside.csv"):
        write_file(tmp_path / name, "1")
    with pytest.warns(PdlabWarning):
        write_folder(tmp_path / "out", "tables", {"new.csv": "2"})
    assert names(tmp_path) == ["out/new.csv", "outside.csv"]


def run_script(folder, name):
    command = [sys.executable, name]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)


def test_a_script_may_be_called_analysis_beside_one_called_bots(tmp_path):
    (tmp_path / "bots.py").write_text("raise SystemExit('the wrong bots')")
    (tmp_path / "analysis.py").write_text(
        "from pdlab import Game, play\nprint(len(play('TFT', 'AllD', Game(), rounds=3, pairs=1, "
        "supergames=1, jobs=1)))"
    )
    done = run_script(tmp_path, "analysis.py")
    assert (done.stdout, done.stderr) == ("6\n", "")


@pytest.mark.parametrize("imports", ["analysis, pdlab", "pdlab, analysis"])
def test_whoever_imports_their_own_analysis_is_told_to_rename_it(tmp_path, imports):
    (tmp_path / "analysis.py").write_text("mine = 1")
    (tmp_path / "run.py").write_text(f"import {imports}\nanalysis.mine")
    assert "analysis.py, rename it" in run_script(tmp_path, "run.py").stderr
