import pandas as pd
import pytest

from analysis.cooperation import cooperation
from analysis.sample import prepare
from analysis.statistics.choices import Choices
from pd_game.errors import PdlabError
from tests.report.tables import played, together


def rates(table, key):
    return dict(zip(table[key], table["cooperation"], strict=True))


def test_rates_by_hand():
    found = cooperation(played("CC CD DD | DC CC", "DD DC CD | DD"))
    assert list(found.table()["cooperation"]) == [4 / 9]
    assert list(found.table(first_rounds=True)["cooperation"]) == [1 / 4]
    assert rates(found.by_supergame(), "supergame") == {1: 1 / 2, 2: 1 / 3}
    assert rates(found.by_round(), "round") == {1: 1 / 4, 2: 2 / 3, 3: 1 / 2}
    assert rates(found.by_outcome(), "previous") == {
        "first round": 1 / 4,
        "after CC": 1,
        "after CD": 0,
        "after DC": 1,
        "after DD": 0,
    }
    assert "44.4" in repr(found)


def test_under_noise_the_intention_is_scored_after_what_was_carried_out():
    found = cooperation(played("DC DD", intended_action=["C", "C"]))
    assert rates(found.by_outcome(), "previous") == {"first round": 1, "after DC": 1}


def test_a_deadlines_choice_is_history_but_not_scored():
    found = cooperation(played("CC DC CC", decided_by=["player", "deadline", "player"]))
    assert rates(found.by_outcome(), "previous") == {"first round": 1, "after DC": 1}
    assert "deadline" in found.notes[0]


def test_the_window_limits_all_but_learning():
    found = cooperation(played("DD | CC", "DD | CC"), window="last:1")
    assert list(found.table()["cooperation"]) == [1]
    assert rates(found.by_supergame(), "supergame") == {1: 0, 2: 1}


def test_kinds_of_player_and_peoples_partners_are_kept_apart():
    parts = [
        played("CC", session="a", player_type="llm:m", partner_type="llm:m"),
        played("DD", session="b", player_type="human", partner_type="human"),
        played("CD", session="c", player_type="human", partner_type="AllD"),
    ]
    found = cooperation(together(*parts).assign(treatment="A"))
    assert rates(found.table(), "group") == {
        "A, people vs people": 0,
        "A, people vs AllD": 1,
        "A, llm:m": 1,
    }


def test_a_treatment_is_split_where_the_game_varies_and_its_subjects_are_paired():
    table = played("CC | DD", "CC | CD", treatment="A", R=40, delta=[0.9, 0.5] * 2)
    found = cooperation(table, cluster="subject")
    assert rates(found.table(), "group") == {"A, δ = 0.5": 0.5, "A, δ = 0.9": 1}
    (test,) = found.tests().itertuples()
    assert pd.isna(test.p) and test.remark == "paired, too few units"


def test_people_who_met_two_kinds_of_partner_are_compared_with_themselves():
    table = played(*["CC | DD"] * 12, session="a", player_type="human")
    table["matching_group"] = (table["subject"] + 1) // 2
    table["partner_type"] = table["supergame"].map({1: "human", 2: "AllD"})
    (test,) = cooperation(table).tests().itertuples()
    assert (test.paired, test.first_units, test.unit) == (True, 6, "matching group")
    assert test.p == 2 / 2**6


def test_the_test_is_on_matching_groups_not_on_their_many_subjects():
    def treatment(name, outcome):
        return played(*[outcome] * 12, treatment=name, matching_group=[1, 2, 3] * 4)

    table = together(treatment("A", "CC"), treatment("B", "DD"))
    (test,) = cooperation(table).tests().itertuples()
    assert (test.first_units, test.unit, test.least_p) == (3, "matching group", pytest.approx(0.1))
    assert pd.isna(test.p) and test.remark == "too few units"
    assert cooperation(table, cluster="subject").tests()["p"].item() < 0.001


@pytest.mark.parametrize(
    ("columns", "game", "said"),
    [
        ({"treatment": "D75R48"}, [0.75, 48, 12, 50, 25], "treatments' names"),
        ({"treatment": "D75R48", "delta": 0.5, "R": 40}, [0.5, 40, 12, 50, 25], "assumed"),
        ({"treatment": "D5R3"}, [0.5, 3, 0, 0, 0], "treatments' names"),
        ({"delta": 0.5, "R": 40, "T": 60}, [0.5, 40, 0, 60, 0], ""),
        ({"delta": 0.5, "payoff": [40, 1, 70, 2]}, [0.5, 40, 1, 70, 2], "points earned"),
        ({"treatment": "baseline"}, [0, 0, 0, 0, 0], ""),
    ],
)
def test_what_is_assumed_about_the_game_is_said(columns, game, said):
    choices = Choices.of(prepare(played("CC CD DC DD", **columns)))
    assert choices.groups[["delta", "R", "S", "T", "P"]].fillna(0).iloc[0].tolist() == game
    assert said in " ".join(choices.assumptions)
    assert bool(choices.assumptions) == bool(said)


def test_regressions_by_hand():
    table = together(
        played("DD", "DD", "CC DD", "CC DD", treatment="D5R40"),
        played("CC", "CC", "CC", "DD", treatment="D75R40"),
    )
    first = cooperation(table).regressions().query("model == '1'")
    assert dict(zip(first["term"], first["coefficient"], strict=True)) == pytest.approx(
        {"delta": 200, "constant": -75}
    )
    with pytest.raises(PdlabError, match="two different games"):
        cooperation(played("CC")).regressions()


def test_too_many_groups_are_refused():
    with pytest.raises(PdlabError, match="301 groups"):
        cooperation(played(*["CC"] * 301), by="subject")


def test_df2011_against_plain_pandas(shared):
    raw = pd.read_csv(shared / "data/DF2011.csv")
    expected = (raw["action"] == "C").groupby(raw["treatment"]).mean()
    found = cooperation(shared / "data/DF2011.csv")
    assert rates(found.table(), "group") == pytest.approx(expected.to_dict())
    assert set(found.tests()["unit"]) == {"lab session"}
    assert set(found.tests()["remark"]) == {"too few units"}


def test_a_paired_test_counts_the_units_that_it_leaves_out():
    table = played("CC | CC", "CC", "DD", "DD", phase=list("xyxyy"))
    (test,) = cooperation(table, by="phase", cluster="subject").tests().itertuples()
    assert test.remark == "paired, 3 unpaired units left out, too few units"


def test_algorithms_that_met_each_other_are_not_taken_for_peoples_bots():
    models = played("DD DD", "DD CD", player_type="llm", partner_type="llm")
    found = cooperation([played("CC CC", "CC CC"), models.assign(subject=list("aabb"))])
    assert rates(found.table(), "group") == {"people": 1, "llm": 0.25}
