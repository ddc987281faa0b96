"""People who are slow or leave, and servers that restart."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_game import PdlabError
from pd_lab.output.overview import group_status, subject_status
from tests.lab.room import Room

LONG = {"lengths": "9,9", "supergames": 2}


def deciders(room, subject):
    return [row["decided_by"] for row in room.rows(subject)]


def test_deadlines_then_a_stand_in_then_a_return():
    room = Room(round_seconds=10, missed_deadlines=2, **LONG)
    room.choose(1, "B")
    room.wait(9)
    assert room.see(2)["seconds"] == 1
    room.wait(1)
    room.choose(1)
    room.wait(10)
    assert room.see(2)["phase"] == "away"
    assert room.choose(1)["partner"]["stand_in"]
    assert room.send(2, {"type": "back"})["seconds"] == 10
    room.choose(1)
    room.choose(2)
    assert deciders(room, 2) == ["deadline", "deadline", "stand_in", "player"]
    assert [row["action"] for row in room.rows(2)] == ["C", "D", "C", "C"]
    assert [row["paid"] for row in room.rows(2)] == [True, True, False, True]
    assert [r.get("other_by") for r in room.see(1)["history"]] == [*deciders(room, 2)[:3], None]


def test_a_disconnected_subject_is_replaced_once_someone_has_waited():
    room = Room(gone_seconds=30, **LONG)
    room.connected.remove(2)
    room.wait(100)
    room.choose(1)
    room.wait(29)
    assert room.see(1)["phase"] == "chosen"
    status = subject_status(room.flow, room.lab.subjects[2], room.now)
    assert (status.is_missed, status.awaited) == (True, 129)
    room.wait(1)
    room.play([1])
    assert room.see(1) == {"page": "questionnaire"}
    assert set(deciders(room, 2)) == {"stand_in"}
    assert group_status(room.lab.groups[0], room.now).cooperation == "100%"


def test_an_outage_costs_nobody_their_turn():
    room = Room(round_seconds=10, gone_seconds=5, **LONG)
    room.choose(1)
    room.restart(after=3600)
    room.wait(9)
    assert room.choose(2)["round"] == 2
    assert deciders(room, 2) == ["player"]


def test_adding_time_while_the_network_is_down_fires_no_deadline():
    room = Room(round_seconds=10, **LONG)
    room.now += 60
    room.control("time", minutes=5)
    assert room.rows() == []
    assert room.see(1)["seconds"] == 10


def test_nobody_is_replaced_while_the_whole_room_is_offline():
    room = Room(gone_seconds=5, **LONG)
    room.choose(1)
    room.connected.clear()
    room.wait(100)
    room.connected.add(1)
    room.wait(3)
    assert room.choose(2)["round"] == 2


def test_a_group_starts_without_those_who_decline_or_never_come():
    room = Room(4, ready=False, longest_wait_minutes=1, **LONG)
    room.open(2)
    room.fill_in(2, consent="no")
    room.open(3)
    room.arrive(1)
    room.wait(59)
    assert room.see(1)["phase"] == "lobby"
    room.wait(1)
    room.play([1], supergames=1)
    room.arrive(3)
    room.play([1, 3])
    assert room.see(1) == room.see(3) == {"page": "questionnaire"}
    assert "player" in deciders(room, 3)
    assert [float(room.earned(n).amount) for n in (2, 4)] == [4, 0]


def test_removing_and_letting_back_in():
    room = Room(**LONG)
    room.choose(1)
    room.control("remove", 2)
    assert (room.see(1)["round"], room.see(2)) == (2, {"page": "payment"})
    room.control("restore", 2)
    room.play()
    assert deciders(room, 2) == ["stand_in"] + ["player"] * 17


@given(st.integers(0, 999))
def test_a_removed_subject_is_paid_for_a_supergame_that_they_played(seed):
    room = Room(1, opponent="AllC", payment="random", lengths="9,9", supergames=2, seed=seed)
    room.play(supergames=1)
    room.press(1, "continue")
    room.control("remove", 1)
    assert (room.earned(1).points, room.earned(1).final) == (360, True)


def test_a_latecomer_who_is_removed_still_awaits_the_draw():
    room = Room(ready=False, payment="random", lengths="9", supergames=1)
    room.arrive(1)
    room.control("start")
    room.choose(1)
    room.arrive(2)
    room.choose(1)
    room.choose(2)
    room.control("remove", 2)
    assert (room.earned(2).points, room.earned(2).final) == (0, False)
    room.play([1])
    assert (room.earned(2).points, room.earned(2).final) == (40, True)


def test_an_amount_is_not_final_while_a_removed_subjects_choice_awaits_the_partner():
    room = Room(**LONG)
    room.choose(2)
    room.control("remove", 2)
    assert (room.earned(2).points, room.earned(2).final) == (0, False)
    room.choose(1)
    assert (room.earned(2).points, room.earned(2).final) == (40, True)


def test_removing_those_who_left_makes_their_amounts_final():
    room = Room(payment="random", **LONG)
    room.play(supergames=1)
    room.connected.clear()
    room.wait(600)
    room.control("last")
    assert not room.earned(1).final
    for number in (1, 2):
        room.control("remove", number)
    assert [(room.earned(n).points, room.earned(n).final) for n in (1, 2)] == [(360, True)] * 2


def test_the_amount_of_someone_who_stays_away_is_final_once_their_group_is_done():
    room = Room(4, ready=False, gone_seconds=5, **LONG)
    for number in (1, 2):
        room.arrive(number)
    room.control("start")
    room.connected.remove(2)
    assert not room.earned(2).final
    for _ in range(20):
        room.play([1])
        room.wait(1)
    assert [room.earned(number).final for number in range(1, 5)] == [True] * 4


def test_the_screen_and_the_payment_agree_on_a_block_that_was_left_unfinished():
    room = Room(4, termination="block", block_length=4, lengths="1,4", supergames=2)
    pair = [subject.number for subject in room.lab.subjects[1].places[0].meeting.subjects]
    for number in pair * 3:
        room.choose(number)
    for number in pair:
        room.status(number, away=True)
    room.play({1, 2, 3, 4} - set(pair), supergames=2)
    assert room.see(1)["total"] == room.earned(1).points == 40
    assert not any(row["complete"] for row in room.rows(1) if row["supergame"] == 1)


def test_groups_form_on_arrival_and_the_rest_are_sent_home():
    room = Room(6, ready=False, grouping="arrival", matching_group_size=2, longest_wait_minutes=1)
    room.arrive(1)
    room.connected.remove(1)
    room.wait(5)
    for number in (5, 3, 6):
        room.arrive(number)
        room.wait(1)
    assert [subject.number for subject in room.lab.groups[0].subjects] == [5, 3]
    room.wait(60)
    assert room.lab.subjects[6].out == "no_group"
    assert room.earned(6).amount == 4


acts = st.tuples(
    st.sampled_from(
        ["A", "B"] * 4
        + ["continue"] * 3
        + ["arrive", "leave", "back", "wait", "restart", "remove", "restore", "last", "start"]
    ),
    st.integers(1, 4),
)
designs = st.fixed_dictionaries(
    {
        "round_seconds": st.sampled_from([0, 4]),
        "termination": st.sampled_from(["random", "block"]),
        "payment": st.sampled_from(["all", "random"]),
        "grouping": st.sampled_from(["seats", "arrival"]),
        "opponent": st.sampled_from(["", "human; AllC"]),
        "ready": st.booleans(),
    }
)


@given(designs, st.lists(acts, max_size=80))
@pytest.mark.slow
def test_whatever_happens_the_log_replays_and_whoever_stays_finishes(design, script):
    room = Room(4, lengths="2,1,3", supergames=3, longest_wait_minutes=0.1, **design)
    for act, number in script:
        if act in "AB":
            room.choose(number, act)
        elif act in ("continue", "back"):
            room.press(number, act)
        elif act == "arrive" and room.lab.subjects[number].stage == "absent":
            room.arrive(number)
        elif act == "leave":
            room.connected.discard(number)
        elif act == "wait":
            room.wait(2 * number)
        elif act == "restart":
            rows, amounts = room.rows(), [room.earned(n) for n in range(1, 5)]
            room.restart()
            assert (room.rows(), [room.earned(n) for n in range(1, 5)]) == (rows, amounts)
        elif act != "arrive":
            try:
                room.control(act, number if act in ("remove", "restore") else 0)
            except PdlabError as error:
                assert re.search("No matching group|already|isn't out|can't go on", str(error))
    if room.lab.subjects[1].stage == "absent":
        room.arrive(1)
    room.connected.add(1)
    for _ in range(200):
        room.press(1, "back")
        room.play([1])
        room.wait(1)
    assert room.see(1)["page"] in ("questionnaire", "payment")
    rows = {(row["subject"], row["supergame"], row["round"]): row for row in room.rows()}
    assert len(rows) == len(room.rows())
    for row in rows.values():
        assert (
            rows[row["partner"], row["supergame"], row["round"]]["action"] == row["partner_action"]
        )
    assert room.earned(1).points == sum(row["payoff"] for row in room.rows(1) if row["paid"])


def test_someone_who_was_shown_the_paid_supergame_is_not_let_back_in():
    room = Room(payment="random", **LONG)
    room.play(supergames=1)
    for number in (1, 2):
        room.control("remove", number)
    with pytest.raises(PdlabError, match="has shown which supergame is paid"):
        room.control("restore", 1)


@pytest.mark.parametrize("by", ["start", "remove"])
def test_on_arrival_a_group_can_start_with_a_stand_in(by):
    room = Room(ready=False, grouping="arrival", **LONG)
    room.open(2)
    room.arrive(1)
    room.control(by, 1 if by == "start" else 2)
    room.choose(1)
    assert deciders(room, 2) == ["stand_in"]


def test_time_is_added_only_where_that_changes_anything():
    room = Room(time_limit_minutes=0, **LONG)
    with pytest.raises(PdlabError, match="needs a time limit"):
        room.control("time", minutes=5)


def test_a_result_that_closes_by_itself_has_a_countdown():
    room = Room(round_seconds=10, **LONG)
    room.play(supergames=1)
    assert room.see(2)["seconds"] is None
    room.lab.touched.clear()
    room.press(1, "continue")
    assert room.lab.subjects[2] in room.lab.touched
    room.wait(4)
    assert room.see(2)["seconds"] == 6
    room.wait(6)
    assert room.see(2)["supergame"] == 2


def test_someone_whose_payment_showed_the_middle_of_a_block_is_not_let_back_in():
    room = Room(termination="block", block_length=4, **LONG)
    for number in (1, 2, 1, 2):
        room.choose(number)
    room.send(1, {"type": "leave"})
    with pytest.raises(PdlabError, match="rounds of a block"):
        room.control("restore", 1)
