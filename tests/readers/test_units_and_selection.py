import pandas as pd
import pytest

from analysis.sample.selection import Scoring, scored_rows
from analysis.units import independent_units, subject_codes
from pd_game.errors import PdlabError

PEOPLE = pd.DataFrame(
    {"session": list("aaaabb"), "matching_group": [1, 1, 2, 2, 1, 1], "subject": [1, 2, 3, 4, 1, 2]}
)
WITH_BOTS = pd.DataFrame(
    {
        "session": "a",
        "subject": ["1", "bot-1", "2", "bot-2"],
        "partner": ["bot-1", "1", "bot-2", "2"],
        "player_type": ["human", "TFT"] * 2,
        "partner_type": ["TFT", "human"] * 2,
    }
)
FIVE = pd.DataFrame({"subject": 1, "supergame": [1, 1, 2, 3, 4, 5], "round": [1, 2, 1, 1, 1, 1]})


def test_numbers_start_again_in_each_session():
    assert len(set(subject_codes(PEOPLE))) == 6
    assert str(independent_units(PEOPLE)) == "3 matching groups"
    assert str(independent_units(PEOPLE, "Session")) == "2 lab sessions"
    assert str(independent_units(PEOPLE.drop(columns="matching_group"))) == "2 lab sessions"
    assert str(independent_units(PEOPLE.assign(player_type="q"))) == "3 simulated runs"


def test_a_person_who_met_only_bots_is_a_unit_with_them():
    units = independent_units(WITH_BOTS)
    assert (list(units.codes), units.name) == ([0, 0, 1, 1], "subject")


@pytest.mark.parametrize(
    ("window", "supergames"),
    [
        ("last:2", {4, 5}),
        ("First 1", {1}),
        ("second-half", {3, 4, 5}),
        ("first-half", {1, 2}),
        ("after-round:3", {3, 4, 5}),
        ("supergames:2-3", {2, 3}),
        ("supergames:4-", {4, 5}),
    ],
)
def test_windows(window, supergames):
    assert set(FIVE.supergame[scored_rows(FIVE, Scoring(window)).mask]) == supergames


@pytest.mark.parametrize("window", ["last:0", "last:-1", "late", "after-round:9"])
def test_bad_or_empty_windows(window):
    with pytest.raises(PdlabError, match="window"):
        scored_rows(FIVE, Scoring(window))


def test_a_selection_also_has_the_rows_outside_its_window():
    table = FIVE.assign(decided_by=["deadline", *["player"] * 5])
    selection = scored_rows(table, Scoring("last:1"))
    assert list(selection.without_window) == [0, 1, 1, 1, 1, 1]
    assert list(selection.mask) == list(table["supergame"] == 5)


def test_who_is_scored():
    assert list(scored_rows(WITH_BOTS, Scoring()).mask) == [True, False, True, False]
    assert scored_rows(WITH_BOTS, Scoring(with_bots=True)).mask.all()
    table = FIVE.assign(
        decided_by=["deadline", "stand_in", *["player"] * 4],
        partner_decided_by=[*["player"] * 4, "deadline", "stand_in"],
    )
    assert list(scored_rows(table, Scoring()).mask) == [0, 0, 1, 1, 1, 0]
    assert list(scored_rows(table, Scoring(with_stand_ins=True)).mask) == [0, 0, 1, 1, 1, 1]
