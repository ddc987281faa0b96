"""Play among people who all stay."""

from collections import Counter
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from pd_game import PdlabError
from pd_lab.design.money import amount, paid_supergame
from pd_lab.steps.belief import belief_wins
from tests.lab.room import Room


def test_a_round():
    room = Room(lengths="2", supergames=1)
    assert room.choose(1, "A")["phase"] == "chosen"
    shown = room.choose(2, "B")
    assert shown["history"] == [{"own": "B", "other": "A", "points": 50, "other_points": 12}]
    assert (shown["round"], shown["total"], shown["draw"]) == (2, 50, {"text": "draw_continue"})
    room.play(supergames=1)
    assert (room.see(1)["phase"], room.see(1)["draw"]) == ("ended", {"text": "draw_end"})
    assert room.press(1, "continue") == {"page": "questionnaire"}
    assert room.earned(1).amount == Decimal("4.52")


@pytest.mark.parametrize("more", [{}, {"termination": "block", "block_length": 5}])
def test_a_view_gives_away_neither_the_length_nor_the_partners_choice(more):
    first = "3" if more else "5"
    rooms = [Room(lengths=length, supergames=1, **more) for length in (first, "77")]
    for _ in range(5):
        before = rooms[0].see(1, earlier=True)
        assert before == rooms[1].see(1, earlier=True)
        for room in rooms:
            room.lab.touched.clear()
            room.choose(2, "B")
            assert room.see(1, earlier=True) == before
            assert room.lab.subjects[1] not in room.lab.touched
            room.choose(1)


junk = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers(-1, 3) | st.sampled_from("ABC1"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.just("a"), inner),
    max_leaves=3,
)


@given(st.sampled_from(["supergame", "round", "choice", "belief", "type"]), junk)
def test_a_malformed_message_changes_nothing(key, value):
    room = Room(belief_prize=5)
    good = {"type": "choose", "supergame": 1, "round": 1, "choice": "A", "belief": 50}
    valid = {"choice": ["A", "B"], "belief": [0, 1, 2, 3]}.get(key, [good[key]])
    before = room.events
    room.send(1, value)
    room.send(1, good | {key: value})
    assert (room.events != before) == any(type(value) is type(v) and value == v for v in valid)


def test_repeated_and_stale_choices_are_ignored():
    room = Room(lengths="3,3", supergames=2)
    first = {"type": "choose", "supergame": 1, "round": 1, "choice": "A"}
    room.send(1, first)
    room.send(1, first | {"choice": "B"})
    room.send(1, first | {"round": 2})
    room.send(1, {"type": "continue", "supergame": 1})
    room.choose(2)
    assert room.send(1, first)["phase"] == "choose"
    assert [row["action"] for row in room.rows(1)] == ["C"]


def test_groups_share_lengths_and_do_not_wait_for_each_other():
    room = Room(8, matching_group_size=4, supergames=6)
    room.play([1, 2, 3, 4])
    assert room.see(1) == {"page": "questionnaire"}
    assert (room.see(5)["supergame"], room.see(5)["round"]) == (1, 1)
    room.play()
    lengths = [tuple(Counter(r["supergame"] for r in room.rows(n)).values()) for n in range(1, 9)]
    assert len(set(lengths[:4])) == len(set(lengths[4:])) == 1
    assert lengths[0] != lengths[4]
    assert {row["partner"] for row in room.rows(1)} == {"2", "3", "4"}


def test_the_supergame_running_at_the_time_limit_is_the_last_for_the_whole_group():
    room = Room(4, time_limit_minutes=1, lengths="2,2,2", supergames=3)
    room.play(supergames=2)
    room.press(1, "continue")
    room.wait(61)
    room.play()
    assert room.see(1) == {"page": "questionnaire"}
    assert {max(row["supergame"] for row in room.rows(n)) for n in range(1, 5)} == {2}


def test_the_clock_starts_with_the_first_supergame_and_time_can_be_added():
    room = Room(ready=False, time_limit_minutes=1, lengths="1,1,1", supergames=3)
    room.arrive(1)
    room.wait(100)
    room.arrive(2)
    room.play(supergames=2)
    room.press(1, "continue")
    room.restart(after=600)
    room.wait(5)
    room.control("time", minutes=10)
    room.play()
    assert len(room.rows(1)) == 3


def test_the_experimenter_makes_a_supergame_the_last():
    room = Room(4, matching_group_size=2, lengths="3,1;1,1", supergames=2)
    room.choose(1)
    room.control("last", 1)
    room.play()
    assert (len(room.rows(1)), len(room.rows(3))) == (3, 2)
    with pytest.raises(PdlabError, match="No matching group"):
        room.control("time", minutes=5)


@pytest.mark.parametrize(
    ("subjects", "config", "notice"),
    [
        (4, {}, "rematched"),
        (4, {"matching": "perfect_stranger"}, "new_partner"),
        (2, {}, "same_partner"),
        (4, {"matching": "fixed"}, "same_partner"),
        (1, {"opponent": "TFT"}, "new_partner"),
        (4, {"opponent": "TFT; TFT; human", "keep_bots": True}, "same_partner"),
        (2, {"opponent": "TFT; human", "partner_info": "chance"}, "next_match"),
        (1, {"matching_group_size": 2, "bots": "TFT", "bot_share": 0.5}, "next_match"),
    ],
)
def test_a_partner_is_called_new_only_where_that_can_be(subjects, config, notice):
    room = Room(subjects, supergames=3, **config)
    room.play(supergames=2)
    assert room.see(1)["partner"]["notice"] == notice


def test_block_termination_pays_up_to_the_end():
    room = Room(termination="block", block_length=4, lengths="6", supergames=1)
    draws = []
    for _ in range(8):
        room.choose(1)
        draws.append(room.choose(2)["draw"])
    assert draws[2:5] == [
        {"text": "block_hidden", "number": 4},
        {"text": "block_continue"},
        {"text": "block_hidden", "number": 8},
    ]
    assert draws[-1] == {"text": "block_end", "number": 6}
    assert [(r["paid"], r["after_end"]) for r in room.rows(1)] == [(1, 0)] * 6 + [(0, 1)] * 2
    assert room.see(1)["total"] == room.earned(1).points == 240


@pytest.mark.slow
def test_noise_changes_actions_at_its_rate_and_only_the_chooser_knows():
    room = Room(noise=0.125, termination="fixed", fixed_length=100, supergames=6)
    room.play(supergames=6)
    rows = room.rows()
    assert {row["intended_action"] for row in rows} == {"C"}
    assert stats.binomtest(sum(r["action"] == "D" for r in rows), len(rows), 0.125).pvalue > 1e-3
    assert {r["payoff"] for r in rows if (r["action"], r["partner_action"]) == ("D", "C")} == {50}
    assert all(("chose" in row) == (row["own"] == "B") for row in room.see(1)["history"])


@given(st.integers(0, 100))
def test_the_true_belief_has_the_best_chance(percent):
    draws = [(n + 0.5) / 400 for n in range(400)]

    def chance(stated):
        wins = [sum(belief_wins(stated, action == "C", u) for u in draws) / 400 for action in "CD"]
        return percent / 100 * wins[0] + (1 - percent / 100) * wins[1]

    assert chance(percent / 100) >= max(chance(other / 10) for other in range(11)) - 0.003


def test_beliefs_and_one_supergame_paid():
    room = Room(belief_prize=7, belief_rounds="first", payment="random", supergames=5)
    assert room.choose(1)["phase"] == "choose"
    room.play(supergames=5)
    assert {row["paid"] for row in room.rows(1)} == {None}
    assert not room.earned(1).final
    room.play()
    paid = [row for row in room.rows(1) if row["paid"]]
    assert {row["supergame"] for row in paid} == {room.lab.groups[0].runs[0].paid_supergame}
    assert [row.get("belief") for row in paid] == [0.8] + [None] * (len(paid) - 1)
    earned = room.earned(1)
    assert (earned.points, earned.step_points["belief"]) == (
        40 * len(paid),
        paid[0]["belief_points"],
    )
    drawn = Counter(paid_supergame(seed, 1, 5) for seed in range(2000))
    assert stats.chisquare([drawn[n] for n in range(1, 6)]).pvalue > 1e-3


@pytest.mark.parametrize(
    ("points", "step", "paid"),
    [(1115, 0, "7.35"), (1000, 0.5, "7.00"), (1001, 0.5, "7.50"), (-50, 0, "4.00")],
)
def test_amounts(points, step, paid):
    assert amount(points, 0.003, 4, step) == Decimal(paid)


def test_treatments_go_to_matching_groups_in_turn():
    room = Room(
        6, matching_group_size=2, supergames=1, treatments="a: reward=32 | b: reward=48, delta=0.5"
    )
    room.play()
    seen = {(r["matching_group"], r["treatment"], r["payoff"], r["delta"]) for r in room.rows()}
    assert seen == {(1, "a", 32, 0.9), (2, "b", 48, 0.5), (3, "a", 32, 0.9)}


def test_labels_only_name_the_actions():
    room = Room(cooperate_label="D", defect_label="C", label_order="defect_first", supergames=1)
    room.play(label=lambda number: "D")
    assert {(r["action"], r["cooperate_label"], r["first_label"]) for r in room.rows()} == {
        ("C", "D", "C")
    }
