"""Results appear whole, replace an earlier run's, and leave a user's own files alone."""

import json
import os
import subprocess
import sys

import pytest

from pd_game.errors import PdlabError, PdlabWarning
from pd_game.files.output_files import RECEIPT, check_file, replacing, write_file, write_folder
from tests.support import ROOT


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
