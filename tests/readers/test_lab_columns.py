"""Demos, the columns of special designs, and the subjects' answers."""

import subprocess
import sys

import pandas as pd
import pytest

from analysis.readers import read_decisions, subjects_table
from pd_game.errors import PdlabError, PdlabWarning
from pdlab import sfem
from tests.support import SAMPLES

LAB = SAMPLES / "lab-v1"


def play(**columns):
    one = {"subject": [1, 2], "supergame": 1, "round": 1, "action": "C", "partner_action": "C"}
    return pd.DataFrame(one | columns)


@pytest.mark.parametrize("column", ["demo", "session.is_demo", "participant._is_bot"])
def test_demos_are_left_out_unless_wanted_or_alone(column):
    mixed = play(session=["a", "b"], **{column: [0, 1]})
    table = read_decisions(mixed)
    assert list(table.session) == ["a"] and "--with-demos" in table.attrs["notes"][-1]
    assert len(read_decisions(read_decisions(mixed, with_demos=True))) == 2
    alone = read_decisions(mixed[1:])
    assert len(alone) == 1 and "all play is from demos" in alone.attrs["notes"][-1]
    assert list(read_decisions([mixed[1:], mixed[:1]]).session) == ["a"]


def test_a_broken_demo_doesnt_stop_the_reading():
    assert len(read_decisions(play(demo=["FALSE", "TRUE"], round=[1, 7], action=["C", "?"]))) == 1


def test_a_person_keeps_the_moves_of_an_otree_bot():
    frame = play(group=1, action=["C", "D"], **{"participant._is_bot": [0, 1]})
    table = read_decisions(frame.drop(columns="partner_action"))
    assert table[["action", "partner_action"]].to_numpy().tolist() == [["C", "D"]]


def test_columns_of_designs_get_their_types():
    frame = play(
        signal=["d", None],
        practice=["TRUE", "false"],
        plan=["ccdcd", "TFT"],
        part=[1, 2],
        message=["007", "."],
        monitoring="Private",
        signal_error="10%",
        table_version=1,
    )
    table = read_decisions(frame)
    assert table.signal.dtype == table.action.dtype and list(table.signal.dropna()) == ["D"]
    assert table.drop(columns="signal").iloc[:, 5:].to_dict("list") == {
        "practice": [1, 0],
        "plan": ["CCDCD", "TFT"],
        "part": ["1", "2"],
        "message": ["007", "."],
        "monitoring": ["private"] * 2,
        "signal_error": [0.1] * 2,
    }
    pd.testing.assert_frame_equal(read_decisions(table), table)


@pytest.mark.parametrize(
    ("column", "right"), [("advice", "C"), ("practice", 0), ("chat", "free"), ("signal_error", 0.1)]
)
def test_a_wrong_value_in_our_own_export(column, right):
    with pytest.raises(PdlabError, match=f'row 2: {column} is "7"; expected'):
        read_decisions(play(subject=[1, 2, 3], table_version=1, **{column: [right, 7, right]}))


def test_other_peoples_columns_may_mean_something_else():
    with pytest.warns(PdlabWarning, match="--columns signal=Signal"):
        table = read_decisions(play(Signal=[1, 0], chat=[0, 1], table_version=1))
    assert "signal" not in table and list(table.chat) == [0, 1]
    assert list(read_decisions(play(seen=[1, 0]), columns="signal=seen").signal) == ["C", "D"]


@pytest.mark.slow
def test_a_labs_subjects_join_its_decisions(tmp_path):
    subjects = pd.read_csv(LAB / "subjects.csv").assign(age=[31, 22, 45])
    subjects[::-1].to_csv(tmp_path / "s.csv", index=False)
    table = read_decisions([tmp_path / "s.csv", LAB / "decisions.csv"])
    people = table[table.player_type == "human"]
    assert dict(zip(people.subject, people.age, strict=True)) == {"1": 31, "2": 22, "3": 45}
    assert table.age.count() == len(people)
    assert sorted(subjects_table(read_decisions(table)).age) == [22, 31, 45]
    fit = sfem(table, "AllC,AllD", by="", covariates="age", with_stand_ins=True)
    assert "age" in str(fit)


def test_the_subjects_of_demos_are_left_out_with_their_play():
    people = pd.DataFrame({"session": ["a", "b", "c"], "subject": [1, 2, 1], "demo": [0, None, 1]})
    table = read_decisions(play(session=["a", "b"], demo=[0, 1]), subjects=people)
    assert list(subjects_table(table).session) == ["a"]


def test_any_table_of_subjects():
    traits = pd.DataFrame({"Participant": [2, 3], "risk": [0.2, 0.3]})
    with pytest.warns(PdlabWarning, match="no row for 1 of the subjects"):
        table = read_decisions(play(), subjects=traits)
    assert list(table.risk.fillna(0)) == [0, 0.2] and len(subjects_table(table)) == 2
    with pytest.raises(PdlabError, match="Add the column session"):
        read_decisions(play(subject=2, session=["a", "b"]), subjects=traits)
    with pytest.raises(PdlabError, match="subject 2 has rows that differ"):
        read_decisions(play(), subjects=traits.assign(Participant=2))
    with pytest.raises(PdlabError, match="none of the subjects"):
        read_decisions(play(), subjects=traits[1:])


@pytest.mark.parametrize(
    "name", ["choice", "decision", "period", "amount", "id", "participant", "condition", "game"]
)
def test_a_question_may_have_a_name_that_other_files_use_for_play(tmp_path, name):
    subjects = pd.read_csv(LAB / "subjects.csv").assign(**{name: [31, 22, 45]})
    subjects.to_csv(tmp_path / "subjects.csv", index=False)
    table = read_decisions([LAB / "decisions.csv", tmp_path / "subjects.csv"])
    assert set(table.loc[table["subject"] == "1", name]) == {31}
    assert read_decisions(table)["action"].equals(read_decisions(LAB / "decisions.csv")["action"])


def test_an_estimate_loads_neither_the_labs_steps_nor_other_games():
    script = (
        "import sys; from analysis.sfem import sfem, simulate_subjects;"
        "sfem(simulate_subjects({'TFT': 1}, subjects=10, seed=1));"
        "print({'pd_lab.steps', 'pd_game.games.names', 'pd_game.automata'} & set(sys.modules))"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert done.stdout.strip() == "set()"
