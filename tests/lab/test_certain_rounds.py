"""The first rounds of a supergame can be certain, and their points discounted."""

import pytest

from pd_game import PdlabError
from pd_lab.design.design import Design
from tests.lab.room import Room

DISCOUNTED = {"delta": 0.5, "certain_rounds": 3, "discounted": True}


def test_the_first_draw_comes_after_the_last_certain_round():
    design = Design(delta=0.7, certain_rounds=20, supergames=1000)
    lengths = design.all_lengths(seed=1, group=1)
    assert min(lengths) == 20
    assert lengths.count(20) / 1000 == pytest.approx(0.3, abs=0.05)
    assert sum(lengths) / 1000 == pytest.approx(design.rules.expected_rounds, abs=0.3)
    assert design.rules.expected_rounds == pytest.approx(20 + 0.7 / 0.3)


def test_discounting_gives_each_round_the_expected_weight_of_a_random_end():
    design = Design(supergames=1000, **DISCOUNTED)
    lengths = design.all_lengths(seed=1, group=1)
    for number in range(1, 6):
        reached = sum(length >= number for length in lengths) / 1000
        assert reached * design.rules.weight(number) == pytest.approx(0.5 ** (number - 1), rel=0.2)


def test_points_shrink_until_the_last_certain_round_and_draws_are_told_from_then_on():
    room = Room(supergames=1, lengths="5", **DISCOUNTED)
    draws = []
    for _ in range(5):
        room.choose(1, "A")
        draws.append(room.choose(2, "B")["draw"]["text"])
    assert draws == ["draw_certain"] * 2 + ["draw_continue"] * 2 + ["draw_end"]
    room.restart()
    rows = room.rows(2)
    assert [row["payoff"] for row in rows] == [50, 25, 12.5, 12.5, 12.5]
    assert [row["payoff_weight"] for row in rows] == [1, 0.5, 0.25, 0.25, 0.25]
    assert {(row["certain_rounds"], row["T"]) for row in rows} == {(3, 50)}
    assert rows[0]["treatment"] == "D5R40-certain3-discounted-group2"
    assert room.earned(2).points == room.see(2)["total"] == 112.5


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"discounted": True}, "needs certain_rounds"),
        (DISCOUNTED | {"delta": 0}, "delta above 0"),
        ({"certain_rounds": 3, "termination": "block"}, 'needs termination "random"'),
        ({"certain_rounds": 3, "termination": "fixed"}, 'needs termination "random"'),
        ({"certain_rounds": 3, "supergames": 2, "lengths": "4,2; 3,3"}, "include the certain"),
        ({"treatments": "a: | b: certain_rounds=3", "same_lengths": True}, "and certain_rounds"),
    ],
)
def test_what_would_make_the_instructions_false_is_refused(keys, cause):
    with pytest.raises(PdlabError, match=cause):
        Room(4, matching_group_size=2, **keys)
