"""Lab sessions of several parts."""

from collections import Counter

import pytest

from pd_game import PdlabError, PdlabWarning
from pd_lab.config.setup import common_keys, read_setup
from pd_lab.design.seating import lengths_differ
from tests.lab.room import Room
from tests.lab.words import plain, told

PARTS = "try: practice=true, opponent=AllC | low: reward=32 | high: reward=48, payment=random"
KEYS = {"parts": PARTS, "supergames": 2, "delta": 0.5, "matching_group_size": 2}


def test_parts_follow_each_other_and_practice_is_not_paid():
    room = Room(lengths="1,1,2,2,3,3", **KEYS)
    room.play()
    rows = room.rows(1)
    played = Counter((r["part"], r["part_number"], r["supergame"], r["payoff"]) for r in rows)
    assert list(played.items()) == [
        *((("try", 1, 1, 40), 1), (("try", 1, 2, 40), 1), (("low", 2, 3, 32), 2)),
        *((("low", 2, 4, 32), 2), (("high", 3, 5, 48), 3), (("high", 3, 6, 48), 3)),
    ]
    assert {row["treatment"] for row in rows} == {"D5R32-group2+D5R48-group2-payone"}
    assert {row["paid"] for row in rows if row["practice"]} == {False}
    assert room.earned(1).points == 4 * 32 + 3 * 48


@pytest.mark.parametrize("order", ["fixed", "reversed"])
def test_the_exported_keys_give_the_same_parts_again(order):
    parts = "try: practice=true, opponent=AllC | a: delta=0.5, gain=0.5 | b: reward=45"
    keys = {"parts": parts, "part_order": order, "delta": 0.9, "matching_group_size": 2}
    (arm,) = read_setup(keys, 2).arms
    common = common_keys(arm)
    assert [common[key] for key in ("delta", "reward", "temptation", "gain")] == [0.9, 40, 50, 0]
    assert read_setup(common | {"treatment": ""}, 2).arms == [arm]


def test_a_part_has_its_own_instructions_and_the_quiz_asks_what_has_changed():
    room = Room(lengths="1,1,1,1,1,1", **KEYS)
    for _ in range(2):
        for number in (1, 2):
            room.choose(number)
            room.press(number, "continue")
    assert room.screen(1).shown["title"] == "Instructions for part 2 of 3"
    assert "You: 32" in plain(room.text(1, "page"))
    asked = [question["name"] for question in room.fill_in(1)["form"]["questions"]]
    assert asked == ["points_alike", "who", "matching", "payment"]
    assert room.fill_in(1)["phase"] == "lobby"


def test_counterbalancing_rotates_the_paid_parts_and_can_keep_their_lengths():
    setup = read_setup(KEYS | {"part_order": "counterbalanced", "same_lengths": True, "seed": 1}, 8)
    orders = [[design.context.part for design in setup.arms[g.treatment]] for g in setup.groups]
    assert orders == [["try", "low", "high"], ["try", "high", "low"]] * 2
    first, second, third, _ = (group.lengths for group in setup.groups)
    assert second == first[:2] + first[4:] + first[2:4]
    assert third != first
    assert len({design.name for design in setup.designs}) == 1


@pytest.mark.parametrize("same", [True, False])
def test_arms_have_the_same_lengths_on_request(same):
    keys = {"treatments": "a: | b: opponent=TFT", "same_lengths": same, "seed": 1}
    setup = read_setup(keys, 40)
    assert lengths_differ(setup.arms, setup.groups) != same
    assert len({tuple(group.lengths) for group in setup.groups}) == (2 if same else 22)


@pytest.mark.parametrize(
    ("keys", "differ"),
    [
        ({"treatments": "a: supergames=5 | b: supergames=9", "same_lengths": True}, False),
        ({"treatments": "a: | b: reward=48", "supergames": 2, "lengths": "3,9; 9,3"}, True),
        ({"treatments": "a: delta=0.5 | b:", "termination": "fixed", "same_lengths": True}, False),
        ({"parts": "a: | b: delta=0.5", "part_order": "counterbalanced"}, True),
        ({"parts": "a: | b: delta=0.5", "part_order": "counterbalanced", "same_lengths": 1}, False),
    ],
)
def test_lengths_are_compared_in_order_and_as_far_as_all_arms_play(keys, differ):
    setup = read_setup(keys | {"seed": 1}, 20)
    assert lengths_differ(setup.arms, setup.groups) == differ


@pytest.mark.parametrize(
    ("keys", "doubt"),
    [
        ({"parts": "a: | b:", "part_order": "counterbalanced"}, "get 2 and 1 matching groups"),
        ({"same_lengths": True}, "give them the same seed"),
    ],
)
def test_a_config_that_may_not_do_what_was_meant_is_warned_of(keys, doubt):
    with pytest.warns(PdlabWarning, match=doubt):
        read_setup(keys, 30)


def test_a_part_does_not_begin_while_a_pair_is_playing_the_one_before():
    keys = {"parts": "a: | b:", "supergames": 1, "lengths": "30,1", "longest_wait_minutes": 0.1}
    room = Room(4, **keys)
    quick = [subject.number for subject in room.lab.groups[0].meetings[0].subjects]
    room.play(quick)
    for _ in range(29):
        room.wait(2)
        for number in {1, 2, 3, 4} - set(quick):
            room.choose(number)
    assert room.see(quick[0])["phase"] == "lobby"
    room.play()
    assert Counter(row["decided_by"] for row in room.rows()) == {"player": 4 * 31}


def test_who_missed_the_start_of_a_part_reads_its_instructions_first():
    room = Room(parts="a: | b: reward=48", supergames=1, lengths="1,9", gone_seconds=5)
    room.connected.remove(2)
    room.choose(1)
    room.wait(6)
    room.press(1, "continue")
    room.arrive(1)
    assert room.choose(1)["round"] == 2
    assert room.send(2, {"type": "back"}) == {"page": "instructions"}
    room.play()
    assert {row["decided_by"] for row in room.rows(2)} == {"stand_in", "player"}
    assert room.see(2) == {"page": "questionnaire"}


def test_a_later_part_does_not_wait_for_someone_who_never_came():
    room = Room(ready=False, parts="a: | b:", supergames=1, lengths="1,1")
    room.arrive(1)
    room.control("start", 1)
    room.choose(1)
    room.press(1, "continue")
    room.arrive(1)
    assert room.see(1)["phase"] == "choose"


@pytest.mark.parametrize(("action", "supergames"), [("end_part", {1, 2, 3}), ("last", {1})])
def test_the_experimenter_ends_a_part_or_the_study(action, supergames):
    room = Room(parts="a: | b:", supergames=2, lengths="1,1,1,1")
    room.control(action)
    room.play()
    assert {row["supergame"] for row in room.rows()} == supergames
    assert room.see(1) == {"page": "questionnaire"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"practice": True}, "one of several parts"),
        ({"parts": "a: practice=true"}, "nothing would be paid"),
        ({"parts": "a: | b: matching_group_size=2"}, "stays together"),
        ({"parts": "a: language=de"}, "all parts"),
        ({"parts": "a: detla=0.5"}, 'part a: Unknown key "detla"'),
        ({"parts": "short; long"}, "Put . between parts"),
        ({"parts": "a: practice=true | b:", "part_order": "reversed"}, "two or more parts"),
        ({"wage": 5, "app_sequence": ["risk", "pd_indefinite"]}, "keys with my_"),
        ({"parts": "a: delta=0.5", "treatments": "x: delta=0.7"}, "every part sets its own"),
        ({"part_order": "reversed"}, "no effect"),
        ({"treatments": "a: delta=0.5 | b:", "same_lengths": True}, "the same delta"),
        ({"gain": 1, "temptation": 70}, "either temptation or gain"),
    ],
)
def test_wrong_parts_are_refused_with_the_cause(keys, cause):
    with pytest.raises(PdlabError, match=cause):
        read_setup(keys, 20)


def test_a_game_can_be_given_by_gain_and_loss():
    (design,) = read_setup({"gain": 0.5, "loss": 1, "reward": 40, "punishment": 20}, 10).designs
    assert design.rules.game.payoffs == (40, 0, 50, 20)


@pytest.mark.parametrize(
    ("language", "once"),
    [("en", "once for the whole study"), ("de", "einmal für die ganze Studie")],
)
def test_a_parts_instructions_do_not_promise_another_fee(language, once):
    assert once in told(parts="low: reward=32 | high: reward=48", language=language)
    assert once not in told(language=language)


def test_a_part_named_practice_is_not_paid():
    (arm,) = read_setup({"parts": "Practice: supergames=1 | main: supergames=1"}, 10).arms
    assert [design.practice for design in arm] == [True, False]


@pytest.mark.parametrize("parts", ["", "a: delta=0.5 | b: delta=0.9"])
@pytest.mark.parametrize(
    "change",
    [
        {"real_world_currency_per_point": 0.03},
        {"cooperate_label": "Cooperate"},
        {"language": "de"},
        {"round_seconds": 10},
    ],
)
def test_what_subjects_can_tell_apart_has_its_own_name_and_the_same_draws(change, parts):
    usual, other = (read_setup({"parts": parts, **keys}, 10).arms[0][0] for keys in ({}, change))
    assert usual.name != other.name
    assert usual.seed_key == other.seed_key == usual.name
