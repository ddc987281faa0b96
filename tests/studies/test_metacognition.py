import json

import pandas as pd
import pytest

from benchmarks.actr_calibration import Candidate, model
from bots.actr.parameters import ModelerParameters, Parameters
from pdlab.studies.metacognition.published import published
from pdlab.studies.metacognition.study import replicate_metacognition
from tests.support import pdlab


def test_the_published_table_is_the_papers(shared):
    theirs = pd.read_csv(shared / "published" / "actr_tournament.csv")
    theirs.columns = published().columns
    theirs[theirs.columns[-2:]] /= 100
    pd.testing.assert_frame_equal(published(), theirs, check_dtype=False)


def test_the_agents_play_as_the_calibrations_model_does_and_that_meets_the_targets():
    """The model is a second implementation, and quick enough for thousands of runs."""
    shipped = Parameters()
    fitted = shipped.presentations, shipped.age, shipped.feedback, ModelerParameters().store_correct
    expected = model(Candidate(*fitted, opening=1.0), runs=4000, seed=1)
    assert (expected["model_score"] - expected["score"]).abs().mean() < 12
    assert (expected["model_joint"] - expected["joint_cooperation"]).abs().mean() < 0.05

    study = replicate_metacognition(runs=120, seed=1, jobs=1)
    cells = study.cells.merge(expected[["agent", "opponent", "model_score", "model_joint"]])
    assert len(cells) == 15
    for ours, theirs in ("score", "model_score"), ("joint_cooperation", "model_joint"):
        width = cells[f"{ours}_high"] - cells[f"{ours}_low"]
        assert ((cells[ours] - cells[theirs]).abs() < width).all()
    too_slim_for_these_runs = "It does best against the self-payoff agent"
    assert {claim for claim, holds in study.findings.items() if not holds} <= {
        too_slim_for_these_runs
    }
    alone = study.self_payoff_in_self_play
    assert alone["defection"] == pytest.approx(1 - cells["cooperation"][0])
    assert alone["mostly_dd"] > 0.5


def test_the_command_reports_every_cell(tmp_path):
    options = ["--runs", 4, "--seed", 1, "--format", "json", "--out", tmp_path]
    cells = json.loads(pdlab("replicate", "metacognition", *options).stdout)["cells"]
    cells = {(cell["agent"], cell["opponent"]): cell for cell in cells}
    assert len(cells) == 5 * 7
    assert cells["modeler", "WSLS"]["published_score"] == 103
    assert 0.9 < cells["modeler", "WSLS"]["joint_cooperation"] <= 1
    assert cells["look-ahead", "multi-perspective"]["published_score"] is None
    assert (tmp_path / "figures" / "self-play.pdf").is_file()
    assert len(pd.read_csv(tmp_path / "tables" / "joint-cooperation.csv")) == 15
