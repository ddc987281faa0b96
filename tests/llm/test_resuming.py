"""Replies are stored without being asked for, and only a stopped run uses them again."""

from pathlib import Path

import pandas as pd
import pytest

from analysis.tables import write_decisions
from pd_game.errors import PdlabError, PdlabWarning
from pdlab.simulation.play import play
from pdlab.simulation.replies import may_resume
from pdlab.simulation.tournament.study import tournament
from tests.llm.mock_server import error
from tests.llm.seats import QUICK
from tests.support import pdlab

ALONE = QUICK + "&concurrency=1"


def runs_dry_after(server, requests):
    server.failure = lambda _: error(402) if len(server.requests) > requests else None


def test_the_same_command_resumes_after_the_account_ran_out(server):
    name = server.player(control_questions="false", concurrency=1)
    command = "play", name, "TFT", "--rounds", 5, "--pairs", 2, "--out", "game.csv"
    runs_dry_after(server, 9)
    assert "Run the same command again" in pdlab(*command, ok=False, cwd=Path.cwd()).stderr
    server.failure = None
    assert "Resuming" in pdlab(*command, cwd=Path.cwd()).stderr
    assert len(pd.read_csv("game.csv")) == 20
    assert len(server.requests) == 1 + 10 + 1  # The check, the choices, and the refused one.
    assert [path.name for path in Path("game.replies").iterdir()] == ["run-1"]


def test_a_tournament_resumes_and_another_run_does_not_take_its_place(server):
    def run(rounds):
        return tournament([ALONE, "TFT"], rounds=rounds, repetitions=2, self_play=False)

    runs_dry_after(server, 4)
    with pytest.raises(PdlabError, match="stored in pdlab-replies"):
        run(3)
    server.failure = None
    assert run(2).usage[0]["calls"] == 5
    with pytest.warns(PdlabWarning, match="Resuming"):
        assert run(3).usage[0]["calls"] == 3


def test_a_raised_budget_resumes(server):
    name = ALONE + "&input_price=1000&output_price=0&budget="
    with pytest.warns(PdlabWarning, match="budget|again to resume"):
        play(name + "2.5", "TFT", rounds=2, pairs=20)
    with pytest.warns(PdlabWarning, match="Resuming"):
        assert "failure" not in play(name + "100", "TFT", rounds=2, pairs=20)
    assert len(server.requests) == 41


@pytest.mark.parametrize("seed", [None, 1])
def test_a_repeat_of_a_finished_run_asks_the_model_anew(server, seed):
    for _ in range(2):
        play(QUICK, "TFT", rounds=2, seed=seed)
    assert len(server.requests) == 6


def test_nothing_is_stored_without_a_model_or_if_so_asked(server):
    play("TFT", "TFT")
    play(QUICK, "TFT", rounds=1, replies=None)
    play(QUICK, "TFT", rounds=1, dry_run=True)
    assert not list(Path().iterdir())


def test_the_labels_of_a_single_pair_vary_with_the_seed(server):
    rows = [play(QUICK, "TFT", rounds=1, seed=seed).iloc[0] for seed in range(16)]
    assert len({(row["cooperate_label"], row["first_label"]) for row in rows}) == 4


def test_a_finished_runs_table_is_not_replaced(server):
    command = "play", server.player(), "TFT", "--rounds", 1, "--out", "game.csv"
    pdlab(*command, cwd=Path.cwd())
    assert "won't replace" in pdlab(*command, ok=False, cwd=Path.cwd()).stderr


def test_only_the_run_that_wrote_a_table_may_replace_it(server):
    def run(name, seed, rounds=1):
        write_decisions(play(name, "TFT", rounds=rounds, seed=seed, replies=replies), file)

    file, replies = Path("game.csv"), Path("game.replies")
    stored = QUICK + "&store=kept"
    run(stored, 1)
    assert may_resume(file, [stored, "TFT"], replies, 1)
    assert not may_resume(file, [stored, "TFT"], replies, 2)
    assert not may_resume(file, [stored + "&temperature=0.3", "TFT"], replies, 1)

    runs_dry_after(server, len(server.requests) + 3)
    with pytest.raises(PdlabError, match="to resume"):
        run(ALONE, 3, rounds=5)
    server.failure = None
    run(ALONE, 3)  # It finishes, beside the stopped run.
    assert not may_resume(file, [ALONE, "TFT"], replies, 3)


def test_a_run_that_ran_out_of_budget_replaces_its_own_table(server):
    name = server.player(control_questions="false", concurrency=1, input_price=1000, output_price=0)
    options = "TFT", "--rounds", 2, "--pairs", 20, "--out", "game.csv", "--trace", "trace.csv"
    pdlab("play", f"{name}&budget=2.5", *options, cwd=Path.cwd())
    assert len(pd.read_csv("game.csv")) < 80
    pdlab("play", f"{name}&budget=100", *options, cwd=Path.cwd())
    assert len(pd.read_csv("game.csv")) == 80
