"""A game from a user's table, `table:FILE`."""

from pathlib import Path

import pandas as pd
import pytest

from analysis.readers import read_decisions
from analysis.sample import prepare
from pd_game.errors import PdlabError
from pd_game.games.kinds import read_stored
from pd_game.games.names import read_game
from pd_lab.design.design import Design
from pdlab import game, play

HEADER = "action_1,action_2,points_1,points_2\n"
ROWS = "Up,L,1.5,2\nUp,R,3,-4\nDown,L,5,6\nDown,R,7,1050\n"
GAME = read_game("table?actions=Up,Down;L,R&points=1.5,2,3,-4,5,6,7,1050")


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def from_text(text, encoding="utf-8"):
    Path("game.csv").write_text(text, encoding=encoding)
    return read_game("table:game.csv")


def test_a_table_is_read_as_people_save_it():
    german = "Mein Spiel\n\nPayoff 2;Action 1;Action 2;Payoff 1\n2;Up;L;1,5\n-4;up ;R;3\n\n"
    assert from_text(german + "6;Down;L;5\n1.050;Down;R;7\n", "utf-16") == GAME
    assert from_text(HEADER + ROWS) == GAME
    pd.read_csv("game.csv").to_excel("game.xlsx", index=False, startrow=2)
    assert read_game("table:game.xlsx") == GAME
    assert read_game("table:game.csv?moves=sequential").sequential


def test_roles_with_the_same_actions_have_them_in_one_order():
    assert from_text(HEADER + "H,D,5,0\nH,H,1,1\nD,D,3,3\nD,H,0,5\n").is_symmetric


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + ROWS.replace("Up,R,3,-4\n", ""), "no row for the profile Up, R\\."),
        (
            HEADER + ROWS + "Up,R,0,0\n",
            "line 6: the profile Up, R is there twice, here and in line 3",
        ),
        (HEADER + ROWS.replace("5,6", "five,6"), 'line 4: points_1 is "five"'),
        (HEADER + ROWS.replace("Down,L", ",L"), "line 4: action_1 is blank"),
        (HEADER.replace("points_2", "other") + ROWS, "no column points_2"),
        (HEADER, "has no rows"),
    ],
)
def test_a_wrong_table_is_refused_by_name(text, message):
    with pytest.raises(PdlabError, match=message):
        from_text(text)


def test_a_lab_session_stores_the_game_itself(tmp_path):
    from_text(HEADER + ROWS)
    stored = Design(game="table:game.csv").to_store()
    (tmp_path / "game.csv").unlink()
    assert Design.stored(stored).stage == read_stored(GAME.stored()) == GAME


def test_a_long_table_is_named_by_its_file_and_found_beside_the_data(tmp_path):
    rows = [f"{a},{b},{a * b + 0.25},{a - b}\n" for a in range(12) for b in range(12)]
    stage = from_text(HEADER + "".join(rows))
    (tmp_path / "data").mkdir()
    table = play("Random", "Random", game("table:game.csv"), seed=1)
    table.to_csv("data/played.csv", index=False)
    assert set(table["game"]) == {"table:game.csv"}
    (tmp_path / "game.csv").rename("other.csv")
    with pytest.raises(PdlabError, match="Put that file beside the data"):
        read_decisions("data/played.csv")
    named = read_decisions("data/played.csv", game="table:other.csv")
    assert set(prepare(named).stages.values()) == {stage}
    (tmp_path / "other.csv").rename("data/game.csv")
    assert set(prepare("data/played.csv").stages.values()) == {stage}
