"""Online studies: the roll call, pay for waiting, records of attention and completion codes."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_game import PdlabError
from pd_lab.output.earnings import PaymentTerms
from pd_lab.output.overview import left_at, status, subject_status
from pd_lab.output.rows import answer_rows, subject_answers
from pd_lab.pages.payment import payment_html
from pd_lab.steps.attention import MOST_PASTED, MOST_REPORTS
from tests.lab.room import Room

ONLINE = {"grouping": "arrival", "matching_group_size": 2, "longest_wait_minutes": 5}
PROLIFIC = {
    "prolific": True,
    "currency": "GBP",
    "completion_code": "DONE",
    "no_group_code": "ALONE",
    "failed_quiz_code": "QUIZ",
    "declined_code": "NO",
    "left_code": "GONE",
}


def lobby(subjects, present, **config):
    room = Room(subjects, ready=False, **ONLINE | config)
    for number in present:
        room.arrive(number)
    return room


def members(room):
    return [[s.number for s in group.subjects] for group in room.lab.groups if group.runs]


def payment_page(room, number):
    return payment_html(
        room.lab, room.lab.subjects[number], room.earned(number), PaymentTerms(0.01, 4), ""
    )


def test_a_group_forms_only_from_those_who_confirm():
    room = lobby(4, [1], confirm_seconds=20)
    assert room.due(1) is None  # Nobody is called before a group could form.
    room.arrive(2)
    assert (room.due(1), room.due(2)) == ("presence", "presence")
    assert "I am here" in room.text(1, "form")
    room.fill_in(2)
    room.arrive(3)
    room.wait(19)
    assert (members(room), room.due(3)) == ([], None)
    room.wait(1)
    room.fill_in(3)
    assert members(room) == [[2, 3]]

    room.fill_in(1)  # Back at last, and so in the queue again.
    room.wait(61)
    room.arrive(4)
    room.fill_in(4)
    assert (members(room), room.due(1)) == ([[2, 3]], "presence")  # The old answer has run out.
    room.restart(after=100)
    room.fill_in(1)
    room.wait(1)
    room.fill_in(4)
    assert members(room) == [[2, 3], [1, 4]]


def test_whoever_misses_the_call_is_not_told_that_too_few_came():
    room = lobby(2, [1, 2], confirm_seconds=20)
    room.fill_in(2)
    room.wait(300)
    assert [subject.out for subject in room.lab.subjects.values()] == ["missed_call", "no_group"]
    assert "did not get your confirmation" in payment_page(room, 1)


@given(st.lists(st.tuples(st.integers(1, 6), st.integers(0, 25)), max_size=25))
@pytest.mark.slow
def test_every_member_has_confirmed_lately_and_nobody_waits_past_the_limit(actions):
    room = lobby(6, [], confirm_seconds=10, longest_wait_minutes=1, waiting_pay=0.6)
    for number, pause in actions:
        if number not in room.connected:
            room.arrive(number)
        elif room.due(number) == "presence":
            room.fill_in(number)
        room.wait(pause)
    room.wait(60)
    room.restart()
    for number in room.connected:
        subject = room.lab.subjects[number]
        assert subject.waited <= 60
        assert room.earned(number).amount == 4 + Decimal(round(subject.waited)) / 100
        if subject.group:
            confirmed = subject.answers["presence", 1, 0, 0][-1].at
            assert 0 <= subject.group.runs[0].started - confirmed < 30
        else:
            assert subject.out in ("no_group", "missed_call")


def test_waiting_is_paid_pro_rata_while_the_page_is_connected():
    room = lobby(4, [1], waiting_pay=0.2)
    room.wait(90)
    room.arrive(2)
    room.arrive(3)
    room.wait(30)
    room.connected.remove(3)  # Whoever is disconnected isn't sent home, and earns no more.
    room.wait(1000)
    room.restart()
    room.connected.add(3)
    room.wait(31)
    room.control("remove", 3)
    assert [str(room.earned(n).amount) for n in (1, 2, 3, 4)] == ["4.30", "4.00", "4.20", "0.00"]
    assert "For waiting</th><td>0.20" in payment_page(room, 3)
    assert subject_answers(room.lab, room.lab.subjects[1])["waiting_seconds"] == 90


def test_attention_is_recorded_only_after_consent_which_mentions_it():
    room = Room(2, ready=False, record_attention=True, lengths="2", supergames=1)
    report = {"type": "report", "step": "attention"}
    room.open(1)
    assert "any text that you paste" in room.text(1, "page")
    room.send(1, report | {"pasted": "too early"})
    room.arrive(1)
    room.send(1, report | {"seconds_away": 5})
    room.arrive(2)
    room.choose(1)
    room.choose(2)
    for values in ({"seconds_away": 12.34}, {"pasted": "x\0" * 400}):
        room.send(1, report | values)
    for junk in (float("nan"), -1, 1e99, "5", [1], None):
        room.send(1, report | {"seconds_away": junk, "pasted": {}})
    room.play()
    assert [row["seconds_away"] for row in room.rows(1)] == [0, 12.3]
    row = subject_answers(room.lab, room.lab.subjects[1])
    assert (row["total_seconds_away"], row["times_away"], row["times_pasted"]) == (17.3, 2, 1)
    pasted = [r["answer"] for r in answer_rows(room.lab, "s") if r["question"] == "pasted"]
    assert pasted == ["x " * (MOST_PASTED // 2)]
    for _ in range(MOST_REPORTS):
        room.send(1, report | {"seconds_away": 1})
    assert subject_answers(room.lab, room.lab.subjects[1])["times_away"] == MOST_REPORTS - 1


def test_nothing_is_recorded_unless_the_design_says_so():
    room = Room(2)
    size = room.lab.size
    room.send(1, {"type": "report", "step": "attention", "pasted": "text"})
    assert room.lab.size == size


def test_each_way_of_ending_has_its_completion_code():
    room = lobby(6, [1, 2, 3], supergames=1, lengths="1;1;1", **PROLIFIC)
    room.play([1, 2])
    room.fill_in(1)
    room.send(2, {"type": "leave"})  # Only the optional questionnaire is left.
    room.wait(300)
    room.open(4)
    room.fill_in(4, consent="no")
    room.open(5)
    room.status(5, out="failed_quiz")
    room.open(6)
    room.send(6, {"type": "leave"})
    for number, code in enumerate(["DONE", "DONE", "ALONE", "NO", "QUIZ", "GONE"], 1):
        link = f'href="https://app.prolific.com/submissions/complete?cc={code}"'
        assert link in payment_page(room, number)
        assert ("DONE" in payment_page(room, number)) == (number <= 2)


def test_whoever_played_no_round_gets_another_status_and_code():
    keys = PROLIFIC | {"matching_group_size": 4, "round_seconds": 5}
    room = lobby(4, [1, 2], supergames=1, lengths="2", **keys)
    room.open(3)  # Subject 3 is at the consent form, and subject 4 hasn't come.
    room.control("start")
    for _ in range(5):
        room.play([1])
        room.wait(6)
    room.fill_in(1)
    room.press(2, "continue")
    room.wait(1)
    room.open(4)
    statuses = [status(room.lab, subject) for subject in room.lab.subjects.values()]
    assert statuses == ["finished", "never_chose", "too_late", "too_late"]
    for number, code in enumerate(["DONE", "GONE", "ALONE", "ALONE"], 1):
        assert f"cc={code}" in payment_page(room, number)


@pytest.mark.parametrize("ending", ["closes the tab", "stops", "is removed"])
@pytest.mark.parametrize("keys", [PROLIFIC, {}], ids=["prolific", "elsewhere"])
def test_whoever_played_every_round_has_finished(keys, ending):
    room = lobby(2, [1, 2], supergames=1, lengths="2", **keys)
    room.play(supergames=1)
    room.press(1, "continue")  # Subject 1 is at the questionnaire, and 2 at the last result.
    for number in (1,) if ending == "closes the tab" else (2, 1):
        subject = room.lab.subjects[number]
        if ending == "closes the tab":
            assert subject_status(room.flow, subject, room.now).doing == "at the questionnaire"
            assert left_at(room.lab, subject) == "questionnaire"
        else:
            if ending == "stops":
                room.send(number, {"type": "leave"})
            else:
                room.control("remove", number)
            assert room.see(number) == {"page": "payment"}
            assert ("cc=DONE" in payment_page(room, number)) == bool(keys)
        assert status(room.lab, subject) == "finished"
        assert (room.earned(number).points, room.earned(number).final) == (80, True)


def test_whoever_is_removed_before_the_last_supergame_has_not_finished():
    room = lobby(2, [1, 2], supergames=2, lengths="2,2", **PROLIFIC)
    room.play(supergames=1)
    room.control("remove", 2)
    assert status(room.lab, room.lab.subjects[2]) == "removed"
    assert "cc=GONE" in payment_page(room, 2)


def test_a_latecomer_in_a_lab_has_not_finished_either():
    room = Room(ready=False, supergames=1, lengths="2")
    room.arrive(1)
    room.control("start")
    room.play([1])
    room.arrive(2)
    room.play([2])
    room.fill_in(2)
    statuses = [status(room.lab, subject) for subject in room.lab.subjects.values()]
    assert statuses == ["finished", "too_late"]


def test_a_lone_subjects_wait_ends_when_their_tab_closes():
    room = lobby(4, [1], waiting_pay=0.2)
    room.wait(60)
    room.now += 600  # Without any socket, the server's clock doesn't run.
    room.control("remove", 1)
    assert str(room.earned(1).amount) == "4.20"


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"declined_code": ""}, "declined_code must be one of"),
        ({"completion_code": "https://app.prolific.com/x"}, "without the link"),
        ({"no_group_code": "DONE"}, "must differ"),
        ({"currency": "EUR"}, "GBP"),
        ({"prolific": False}, "no effect unless prolific"),
        ({"confirm_seconds": 10}, 'needs grouping "arrival"'),
    ],
)
def test_a_wrong_prolific_config_is_refused(changes, cause):
    with pytest.raises(PdlabError, match=cause):
        Room(2, **PROLIFIC | changes)
