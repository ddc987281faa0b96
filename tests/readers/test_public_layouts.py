"""The layouts in which other researchers publish their data, each with the right result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers import read_decisions
from pd_game.errors import PdlabError
from pd_game.table import REQUIRED
from tests.support import SAMPLES

FILES = SAMPLES / "readers" / "public"
AGENTS = {
    "columns": "subject1=agent1_llm,subject2=agent2_llm,"
    "action1=agent1_strategies,action2=agent2_strategies",
    "cooperate": "OptionB",
}
MOVES = {"columns": "action=participant_move,partner_action=bot_move", "cooperate": "A"}
MODELS = {"columns": "subject=model,action=model_move"}
MATES = {"columns": "subject=Person,partner=Mate"}


@pytest.mark.parametrize(
    ("name", "options", "subjects", "choices", "cooperated"),
    [
        ("agent_columns.csv", {}, 3, 16, 8),
        ("text_match_id.csv", {}, 3, 16, 8),
        ("pair_lists.csv", AGENTS, 6, 16, 8),
        ("semicolon_lists.csv", AGENTS, 12, 120, 52),
        ("wide.csv", MOVES, 4, 12, 7),
        ("trials_?.csv", MOVES, 2, 6, 2),
        ("prose_cell.csv", {}, 2, 4, 2),
        ("idate_na.rds", {}, 2, 8, 4),
        ("addna.rds", {}, 2, 8, 4),
        ("nul_in_prose.csv", {}, 2, 6, 3),
        ("rounds_restart.csv", MODELS, 2, 18, 9),
        ("rounds_restart.csv", MODELS | {"supergame_length": 3}, 2, 18, 9),
        ("two_word_names.dat", MATES | {"cooperate": "0"}, 4, 16, 6),
        ("one_is_defect.csv", {}, 10, 420, 274),
    ],
)
def test_layouts(name, options, subjects, choices, cooperated):
    table = read_decisions(FILES / name, **options)
    assert (table.subject.nunique(), len(table)) == (subjects, choices)
    assert (table.action == "C").sum() == cooperated
    pd.testing.assert_frame_equal(read_decisions(table), table)


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("history.json", {}, "is JSON"),
        ("sections.csv", {}, "line 19: the file holds several tables"),
        ("workspace.RData", {}, "such as a function.*saveRDS"),
        ("semicolon_lists.csv", {}, "Its columns: game_id, agent1_llm, agent1_strategies,"),
        ("one_is_defect.csv", {"cooperate": "1"}, "show that it is defection. Give --cooperate 0"),
        ("two_word_names.dat", {"columns": f"{MATES['columns']},payoff=Points Won"}, "cooperate 0"),
    ],
)
def test_refusals_name_the_cause(name, options, message):
    with pytest.raises(PdlabError, match=message):
        read_decisions(FILES / name, **options)


def test_what_is_left_out_of_a_log_of_trials_is_noted():
    notes = " ".join(read_decisions(FILES / "trials_1.csv", **MOVES).attrs["notes"])
    assert "6 rows without a choice" in notes and "1 row of practice" in notes


def test_rs_integer64():
    table = read_decisions(FILES / "int64_payoff.rds")
    assert list(table.payoff) == [40, 12, 25, 50, 40, 50, 25, 12]
    assert list(table.age.fillna(-1)) == [20] * 4 + [-1] * 4


def test_text_after_a_nul_is_kept():
    assert read_decisions(FILES / "nul_in_prose.csv").why.iloc[4].endswith(" look fine")


def test_rounds_that_start_again_with_another_column_are_not_guessed_at():
    rows = [(day, 1, number, "C", "C") for day in ("Monday", "Friday") for number in (1, 2)]
    theirs = pd.DataFrame(rows, columns=["day", "id", "round", "choice", "other_choice"])
    with pytest.raises(PdlabError, match=r"start again with each day.*session=day"):
        read_decisions(theirs)
    assert list(read_decisions(theirs, columns="supergame=day").supergame) == [1, 1, 2, 2]
    assert len(read_decisions(theirs.drop(columns="day")).supergame.unique()) == 2


def test_kinds_of_game_are_not_taken_for_supergames():
    theirs = {"game": ["dilemma", "chicken"], "id": 1, "round": 1, "coop": 1, "ocoop": 0}
    with pytest.raises(PdlabError, match="treatment=game"):
        read_decisions(pd.DataFrame(theirs))


@settings(max_examples=15, deadline=None)
@given(
    st.lists(st.text("CD", min_size=1, max_size=12), min_size=1, max_size=4),
    st.sampled_from(["{}{}", "{}_{}", "{}_r{}", "{}.round{}", "r{1}_{0}"]),
)
def test_a_column_for_each_round_in_any_spelling(games, spelling):
    rows = [
        {"id": subject, "match": 1}
        | {spelling.format("choice", n): move for n, move in enumerate(game, 1)}
        | {spelling.format("other_choice", n): move for n, move in enumerate(game[::-1], 1)}
        for subject, game in enumerate(games)
    ]
    table = read_decisions(pd.DataFrame(rows)).astype({"action": str, "partner_action": str})
    assert list(table.groupby("subject").action.sum()) == games
    assert list(table.groupby("subject").partner_action.sum()) == [game[::-1] for game in games]


@settings(max_examples=15, deadline=None)
@given(st.lists(st.integers(0, 3), min_size=1, max_size=9), st.booleans())
def test_the_payoffs_decide_what_1_is(outcomes, one_is_c):
    codes = np.array([[1, 1], [1, 0], [0, 1], [0, 0]])[outcomes] ^ (not one_is_c)
    theirs = pd.DataFrame(codes, columns=["choice", "other_choice"]).assign(
        id=range(len(codes)), match=1, round=1, R=40, S=12, T=50, P=25
    )
    theirs["payoff"] = np.array([40, 12, 50, 25])[outcomes]
    if (codes == 1).all():  # The other label is unknown.
        return
    table = read_decisions(theirs)
    played = table.action.astype(str) + table.partner_action.astype(str)
    assert list(played) == [("CC", "CD", "DC", "DD")[outcome] for outcome in outcomes]


def test_a_named_column_applies_to_the_files_that_have_it():
    ours = pd.DataFrame([[1, 1, 1, "C", "D"]], columns=REQUIRED).assign(session="run")
    theirs = pd.DataFrame({"id": 1, "match": 1, "round": 1, "x": 1, "ocoop": 0, "date": ["May"]})
    table = read_decisions([ours, theirs], columns="session=date,action=x")
    assert list(table.session) == ["May", "run"]
    with pytest.raises(PdlabError, match='no column "day"'):
        read_decisions([ours, theirs], columns="session=day,action=x")
