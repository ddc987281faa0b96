import json

import pandas as pd
import pytest

from analysis.readers import read_decisions
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pdlab.simulation.play import play
from pdlab.simulation.trace import trace
from tests.support import pdlab


def test_the_command_writes_a_table_and_a_trace_that_the_seed_repeats(tmp_path):
    out, traced = tmp_path / "new" / "d.csv", tmp_path / "trace.csv"
    options = ["--payoffs", "3,0,5,1", "--rounds", 4, "--supergames", 2, "--pairs", 3]
    files = ["--out", out, "--trace", traced, "--format", "json"]
    done = pdlab("play", "actr:self-payoff", "alld", *options, *files)
    result = json.loads(done.stdout)
    assert f"The seed was {result['seed']}" in done.stderr
    assert [row["player"] for row in result["players"]] == ["actr:self-payoff", "AllD"]
    game = Game(3, 0.9, 0, 5, 1)
    again = play(
        "actr:self-payoff", "AllD", game, rounds=4, supergames=2, pairs=3, seed=result["seed"]
    )
    written = read_decisions(out)
    assert "notes" not in written
    assert written["payoff"].tolist() == again["payoff"].tolist()
    assert len(pd.read_csv(traced)) == 2 * 4 * 2 * 3


def test_an_input_is_not_overwritten(tmp_path):
    (tmp_path / "mine.py").write_text("mine", encoding="utf-8")
    done = pdlab("play", "python:mine.py", "TFT", "--out", "mine.py", ok=False, cwd=tmp_path)
    assert "ends in .csv" in done.stderr
    assert (tmp_path / "mine.py").read_text(encoding="utf-8") == "mine"


def test_lengths_are_geometric_and_noise_has_its_rate():
    table = play("AllC", "AllC", Game(delta=0.75), pairs=40, supergames=100, noise=0.1, seed=1)
    assert len(table) / 8000 == pytest.approx(4, abs=0.17)
    assert (table["action"] == "D").mean() == pytest.approx(0.1, abs=0.006)
    assert set(table["intended_action"]) == {"C"}


def test_other_payoffs_and_noise_make_other_treatments():
    settings = {}, {"noise": 0.1}, {"game": Game(sucker=0)}
    assert [play("TFT", "AllD", seed=1, **one)["treatment"][0] for one in settings] == [
        "D9R40 TFT vs AllD",
        "D9R40 TFT vs AllD noise0.1",
        "D9R40 TFT vs AllD S0T50P25",
    ]


def test_more_pairs_leave_the_first_ones_as_they_were():
    few, many = (play("actr:modeler", "TFT", pairs=n, supergames=3, seed=5) for n in (2, 4))
    pd.testing.assert_frame_equal(few, many[: len(few)])


def test_the_trace_has_each_retrieval_beside_its_move():
    table = play("TFT", "actr:modeler?noise=0", rounds=30, notes=True, seed=1)
    rows = trace(table)
    assert rows["round"].tolist() == list(range(1, 31))
    assert (
        rows["cue"].tolist()[1:]
        == (rows["action"].astype(str) + rows["partner_action"].astype(str) + "?").tolist()[:-1]
    )
    recalled = rows.dropna(subset="retrieved")
    assert len(recalled) > 20
    assert recalled["prediction"].tolist() == recalled["action"].tolist()
    assert recalled["activation"].tolist() == recalled["base_level"].tolist()
    assert trace(play("TFT", "TFT", notes=True)).empty
    with pytest.raises(PdlabError, match="notes=True"):
        trace(table.drop(columns="notes"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rounds": 0}, "rounds is 0"),
        ({"pairs": -1}, "pairs is -1"),
        ({"supergames": 0}, "supergames is 0"),
        ({"noise": 0.6}, "noise is 0.6"),
        ({"jobs": 0}, "jobs is 0"),
        ({"game": Game(delta=0.99999999)}, "expected length"),
        ({"rounds": 1000, "pairs": 100_000}, "decision table can have at most 20,000,000"),
        ({"rounds": 1000, "supergames": 51}, "the limit is 50,000"),
    ],
)
def test_what_is_out_of_range_is_refused(options, message):
    with pytest.raises(PdlabError, match=message):
        play("actr:modeler", "TFT", **options)


def test_the_rounds_before_a_failure_are_written_even_if_no_game_is_finished(tmp_path):
    (tmp_path / "short.py").write_text(
        "from pdlab import Player\n"
        "class Short(Player):\n"
        "    def begin(self, rules): self.moves = list('CDC')\n"
        "    def choose(self): return self.moves.pop()\n"
    )
    out = tmp_path / "d.csv"
    player = f"python:{tmp_path / 'short.py'}"
    done = pdlab("play", player, "TFT", "--rounds", 9, "--out", out, ok=False)
    assert "No game was finished" in done.stderr
    table = pd.read_csv(out)
    assert len(table) == 6 and not table["complete"].any()
    assert table["failure"].str.contains("IndexError").all()
