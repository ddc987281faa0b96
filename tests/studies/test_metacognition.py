import json

import pandas as pd
import pytest

from benchmarks.actr_calibration import errors, rows_without
from benchmarks.actr_model import Candidate, Structure, model
from bots.actr.parameters import ModelerParameters, Parameters
from pd_game.dilemma.game import Game
from pdlab.replication.metacognition.published import published
from pdlab.replication.metacognition.results import STORED_TWICE
from pdlab.replication.metacognition.study import replicate_metacognition
from pdlab.simulation.play import play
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
    modelled = model(Candidate(*fitted), runs=10_000, seed=1)
    assert (errors(modelled) < (12, 5)).all()
    expected = published().assign(model_score=modelled[:, 0], model_joint=modelled[:, 1] / 100)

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
    differing = study.cells[["score_differs", "joint_cooperation_differs"]].sum(axis=None)
    assert (~study.published_figures["agrees"][:-5]).sum() == differing
    shares = study.outcomes.set_index(["agent", "opponent", "outcome"])["share"]
    assert shares["modeler", "self-payoff", "CD"] == shares["self-payoff", "modeler", "DC"]
    points = shares.unstack() @ [1, -10, 10, -1] * 100
    scores = study.cells.set_index(["agent", "opponent"])["score"]
    assert (points - scores).abs().max() < 1e-6
    assert study.published_figures["published"][-5:-1].tolist() == [12, 5, 38, 38]


def test_an_agent_that_stores_twice_plays_as_the_model_does():
    expected = model(Candidate(20, 100, 0.98, False, structure=Structure(stores=2)), 3000, seed=1)
    agent = "actr:self-payoff" + STORED_TWICE["self-payoff"]
    table = play(agent, "WSLS", Game(1, 0.99, -10, 10, -1), rounds=100, pairs=300, seed=1, jobs=1)
    scores = table[table["player_type"] == agent].groupby("subject")["payoff"].sum()
    assert scores.mean() == pytest.approx(expected[4, 0], abs=3 * scores.sem())


def test_a_left_out_opponent_is_not_seen_from_the_other_side_either():
    seen = published()[rows_without(2)]
    assert set(seen.query("agent == 'modeler'")["opponent"]) == {"TFT", "WSLS"}
    assert "modeler" not in set(seen["opponent"])
    assert len(seen) == 10


def test_the_command_reports_every_cell(tmp_path):
    options = ["--runs", 4, "--stored-twice", "--seed", 1, "--format", "json", "--out", tmp_path]
    cells = json.loads(pdlab("replicate", "metacognition", *options).stdout)["cells"]
    cells = {(cell["agent"], cell["opponent"]): cell for cell in cells}
    assert len(cells) == 5 * 7
    assert cells["modeler", "WSLS"]["published_score"] == 103
    assert 0.9 < cells["modeler", "WSLS"]["joint_cooperation"] <= 1
    assert cells["look-ahead", "multi-perspective"]["published_score"] is None
    assert len(pd.read_csv(tmp_path / "tables" / "published-figures.csv")) == 15 + 12 + 4 + 1
    assert (tmp_path / "figures" / "self-play.pdf").is_file()
    assert len(pd.read_csv(tmp_path / "tables" / "joint-cooperation.csv")) == 15
