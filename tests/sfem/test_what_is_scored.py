import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from analysis.sample.selection import Scoring, scored_rows
from analysis.sfem import printing, sfem, simulate_subjects
from pd_game.dilemma.catalogue import strategy, strategy_set
from pd_game.dilemma.game import OUTCOMES
from pd_game.errors import PdlabError, PdlabWarning
from tests.report.tables import played


def in_parts():
    """A supergame of practice, then two of cooperation and two of defection."""
    table = played(*["DC | CC CC | CC | DD DD | DD"] * 8)
    part = table["supergame"].map({1: "trial", 2: "high", 3: "high", 4: "low", 5: "low"})
    return table.assign(treatment="A", part=part, practice=(part == "trial").astype(int))


def test_practice_is_left_out_and_parts_are_groups():
    fit = sfem(in_parts(), "AllC,AllD")
    assert {group.group: group.shares["AllD"] for group in fit} == {"A, high": 0, "A, low": 1}
    assert "Practice is left out: 8 choices" in fit.notes[0]
    assert sfem(in_parts(), "AllC,AllD", with_practice=True)["A, trial"].choices == 8


def test_parts_are_compared_within_subjects():
    fit = sfem(in_parts(), "AllC,AllD", cluster="subject")
    for method in ("adjusted", "classic"):
        assert fit.compare(seed=1, method=method)["p"][0] == 2 / 2**8


@pytest.mark.parametrize(
    ("window", "expected"),
    [
        ("last:1", {(3, 1), (5, 1)}),
        ("supergames:2", {(3, 1), (5, 1)}),
        ("rounds:2-", {(2, 2), (4, 2)}),
        ("first:1, rounds:1", {(2, 1), (4, 1)}),
        ("first-half,last-rounds:1", {(2, 2), (4, 2)}),
    ],
)
def test_windows_count_within_parts(window, expected):
    table = in_parts()
    rows = table[scored_rows(table, Scoring(window)).mask]
    assert set(zip(rows["supergame"], rows["round"], strict=True)) == expected


def test_two_windows_of_one_kind_are_refused():
    with pytest.raises(PdlabError, match="at most one window of supergames"):
        scored_rows(in_parts(), Scoring("first:2,last:2"))


def test_rounds_before_a_window_remain_the_history():
    (group,) = sfem(played("CD DC DC"), "Grim,TFT", window="rounds:3")
    assert (group.choices, group.shares["Grim"]) == (1, 1)


def test_only_own_choices_are_scored():
    table = played("DC CC DC CC").assign(decided_by=["delegate", "player", "plan", "player"])
    fit = sfem(table, "AllC")
    assert (fit["all"].choices, fit["all"].sigma) == (2, 1) and "a delegate" in fit.notes[0]
    assert sfem(table.iloc[1:].assign(round=[1, 2, 3]), "AllC", with_delegated=True)[
        "all"
    ].sigma == approx(2 / 3)


def test_histories_are_the_signals():
    table = played("CC DC CD CC").assign(signal=list("DCCC"))
    assert sfem(table, "TFT")["all"].sigma == 1
    assert sfem(table.assign(signal=["D", None, "C", None]), "TFT")["all"].sigma == 1


@given(st.integers(1, 8), st.lists(st.sampled_from(OUTCOMES), max_size=9))
def test_a_threshold_strategy_is_grim_until_its_round(threshold, history):
    cooperates = len(history) + 1 < threshold and set(history) <= {"CC"}
    assert strategy(f"threshold{threshold}").after(history).cooperate == cooperates


def test_thresholds_are_recovered():
    table = played("CC CC CC DD", "CC CC DC DD", "CC CC CC CC", "CC CC CC DC")
    (group,) = sfem(table, "thresholds:4")
    expected = {"AllD": 0, "Threshold2": 0, "Threshold3": 0.25, "Threshold4": 0.5, "Grim": 0.25}
    assert group.shares == approx(expected, abs=1e-4)
    with pytest.raises(PdlabError, match="from 1 to 100"):
        strategy_set("thresholds:0")


def test_sigma_says_which_choices_it_describes(shared):
    table = pd.read_csv(shared / "data/DF2011.csv").query("treatment == 'D5R32'")
    with pytest.warns(PdlabWarning, match="says nothing against") as caught:
        fit = sfem(table, "AllC,SemiGrim")
    assert not any("no better than chance" in str(one.message) for one in caught)
    assert fit["D5R32"].log_likelihood > len(table) * np.log(0.5) + 400
    choices = fit.posteriors()["AllC"].to_numpy() @ table.groupby(["session", "subject"]).size()
    assert fit["D5R32"].sigma_applies_to == approx(choices / len(table), abs=1e-5)
    assert "choices under sigma" in str(fit) and "only choices in states" in str(fit)
    assert "under sigma" not in str(sfem(table))


def test_categories_list_their_members_in_every_form():
    fit = sfem(simulate_subjects({"TFT": 1}, subjects=10, seed=1), "AllD,TFT,TF2T,Grim2")
    for text in (
        " ".join(str(fit).split()),
        fit._repr_html_(),
        printing.latex(fit.summary(), fit["all"]),
    ):
        assert "lenient = TF2T + Grim2" in text and "forgiving = TFT + TF2T" in text
    assert fit.table().set_index("name").loc["lenient", "members"] == "TF2T Grim2"
    assert fit.to_dict()["groups"][0]["members"]["forgiving"] == ("TFT", "TF2T")
