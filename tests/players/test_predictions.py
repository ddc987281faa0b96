"""The column `prediction`, in simulations and in the lab."""

import pandas as pd
import pytest

from bots.background import BackgroundBots
from bots.facts import transcript_rows
from pd_game.errors import PdlabError
from pd_lab.output.rows import bot_notes
from pdlab.simulation.play import play
from pdlab.simulation.trace import trace
from tests.lab.room import Room, patient

ECHO = """
from pdlab import Player

class Echo(Player):
    def begin(self, rules):
        self.expected = {first}
    def choose(self):
        return "D"
    def observe(self, intended, action, partner_action):
        self.expected = partner_action
    def details(self):
        return dict(prediction=self.expected)
"""


def echo(folder, first=None):
    (folder / "echo.py").write_text(ECHO.format(first=first), encoding="utf-8")
    return f"python:{folder / 'echo.py'}"


def lab(opponent):
    room = Room(1, players=patient(BackgroundBots()), opponent=opponent, supergames=1, lengths="8")
    for label in "ABBAAAAA":
        room.choose(1, label)
    return room, pd.DataFrame([row for row in room.rows() if row["player_type"] != "human"])


def test_an_agents_column_is_the_prediction_of_its_trace():
    table = play("actr:modeler", "TFT", rounds=20, seed=1)
    traced = trace(play("actr:modeler", "TFT", rounds=20, seed=1, notes=True))
    assert table["prediction"].tolist() == [*traced["prediction"].fillna(""), *[""] * 20]
    assert "prediction" not in play("TFT", "q", rounds=2, seed=1)


def test_a_users_player_predicts_in_a_simulation_and_in_the_lab(tmp_path):
    table = play(echo(tmp_path), "TFT", rounds=3, seed=1)
    assert table["prediction"].tolist()[:3] == ["", "C", "D"]
    _, rows = lab(echo(tmp_path))
    assert rows["prediction"].fillna("").tolist() == ["", *rows["partner_action"][:-1]]


def test_a_prediction_that_is_no_action_is_refused_before_play(tmp_path):
    with pytest.raises(PdlabError, match=r"predicted '0\.7'"):
        play(echo(tmp_path, 0.7), "TFT")


def test_trace_reads_the_labs_transcripts(tmp_path):
    room, rows = lab("actr:modeler")
    lines = [
        line | who
        for who, player, notes in bot_notes(room.lab, "s")
        for line in transcript_rows(player, notes)
    ]
    pd.DataFrame(lines).to_csv(tmp_path / "t.csv", index=False, encoding="utf-8-sig")
    traced = trace(tmp_path / "t.csv")
    assert traced["round"].tolist() == list(range(1, 9)) and traced["retrieved"].notna().any()
    assert traced["prediction"].fillna("").tolist() == rows["prediction"].fillna("").tolist()
