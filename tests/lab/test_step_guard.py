"""Whatever a lab's own step does, play, payments and exports go on, and what happened stays."""

import csv
import io
import json
import threading
from decimal import Decimal

import pytest

from pd_game import PdlabError
from pd_lab.config import step_guard
from pd_lab.config.setup import read_setup
from pd_lab.config.step_results import METHODS
from pd_lab.output.earnings import PaymentTerms
from pd_lab.output.rows import answer_rows, choice_rows, subject_answers
from pd_lab.pages.screen import payment_screen
from pd_lab.play.scripted import scripted_click_answers, scripted_form
from tests.lab.room import Room

HEAD = """\
import sys, time
from decimal import Decimal
from pdlab import *
class Odd(Step):
    name, moment = "odd", {moment!r}
    texts = {{"en": {{"pay_odd": "For being odd"}}}}
    def questions(self, turn):
        yield Question(name="x", text="?", kind="scale")
"""
NONSENSE = [
    *("None", "float('nan')", "'text'", "[None]", "{1: {2}}", "object()", "10**400", "1 / 0"),
    *("sys.exit('bad')", "Outcome(None, points=5)", "Outcome(errors=5)", "Notice(5)"),
    *("Controller('AllD')", "Farewell(5)", "{'payoff': 0, 'action': 'x'}", "'\\ud800'"),
]


def config(folder, body="", moment="after_supergame"):
    (folder / "own.py").write_text(HEAD.format(moment=moment) + body)
    return {"steps": "own.py", "supergames": 2, "delta": 0.5, "lengths": "2,2"}


def room_with(folder, body="", moment="after_supergame"):
    return Room(folder=folder, **config(folder, body, moment))


def play_through(room):
    """Everyone does what their screen asks, up to their payment."""
    for _ in range(40):
        for number, subject in room.lab.subjects.items():
            shown, part = room.screen(number).shown, room.lab.part_of(subject)
            json.dumps(room.screen(number), allow_nan=False, ensure_ascii=False).encode()
            room.send(number, {"type": "report", "step": "odd"})
            if "form" in shown:
                room.send(number, scripted_form(part, shown, room.chance))
            elif kind := {"choose": "choose", "ended": "continue"}.get(shown.get("phase")):
                room.press(
                    number, kind, choice="A", **scripted_click_answers(part, shown, room.chance)
                )
        if all(subject.is_through for subject in room.lab.subjects.values()):
            return
    pytest.fail("Play is stuck.")


def payment_page(room, number=1):
    terms, subject = PaymentTerms(0.01, 4), room.lab.subjects[number]
    return payment_screen(room.lab, subject, room.earned(number), terms, "").pieces["page"].html


def export_all(room):
    lab = room.lab
    rows = [*room.rows(), *choice_rows(lab, ""), *answer_rows(lab, "")]
    rows += [subject_answers(lab, subject) for subject in lab.subjects.values()]
    text = io.StringIO()
    csv.writer(text).writerows(row.values() for row in rows)
    return text.getvalue().encode()


@pytest.mark.parametrize("method", METHODS)
def test_no_result_of_any_method_hurts_a_lab_session(tmp_path, method):
    for result in NONSENSE:
        moment = "with_choice" if method == "round_points" else "after_supergame"
        keys = config(tmp_path, f"    def {method}(self, *_):\n        return {result}\n", moment)
        try:
            room = Room(folder=tmp_path, **keys)
        except PdlabError as refusal:
            assert method in ("consent", "instructions", "quiz"), result
            assert "own.py, line" in str(refusal)
            continue
        play_through(room)
        assert all("own.py, line" in fault for fault in room.lab.faults), room.lab.faults
        json.dumps(room.events, allow_nan=False)
        room.restart()
        assert [(row["action"], row["payoff"]) for row in room.rows()] == [("C", 40)] * 8
        assert room.earned(1).amount == Decimal("5.60"), result
        assert "5.60" in payment_page(room)
        export_all(room)


@pytest.mark.parametrize(
    ("method", "result", "said"),
    [
        ("round_points", "None", "Its round_points must give a number, not None (own.py, line 9)"),
        ("accept", "Outcome(None, points=5)", "must give a dict of values, not None"),
        ("accept", "sys.exit('bad')", "SystemExit: bad (own.py, line 10)"),
        ("aside", "None", "must give a list of texts, not None"),
        ("questions", "['How are you?']", "must give Questions, not 'How are you?'"),
        ("columns", "{'payoff': 0}", "can't overwrite pdlab's columns: payoff"),
    ],
)
def test_the_monitor_names_a_fault_before_any_export(tmp_path, method, result, said):
    moment = "with_choice" if method == "round_points" else "after_supergame"
    room = room_with(tmp_path, f"    def {method}(self, *_):\n        return {result}\n", moment)
    play_through(room)
    (fault,) = room.lab.faults
    assert said in fault


@pytest.mark.parametrize("amount", ["0.5", "Decimal('0.50')", "__import__('numpy').float32(0.5)"])
def test_a_plain_number_is_taken_as_money(tmp_path, amount):
    room = room_with(tmp_path, f"    def money(self, subject):\n        return {amount}\n")
    play_through(room)
    assert (room.earned(1).amount, room.lab.faults) == (Decimal("6.10"), [])


@pytest.mark.parametrize(
    "hang", ["time.sleep(600)", "while True: pass", "__import__('threading').Event().wait()"]
)
def test_a_step_that_hangs_is_waited_for_once_and_its_answers_are_kept(tmp_path, monkeypatch, hang):
    monkeypatch.setattr(step_guard, "MOST_SECONDS", 1.0)
    room = room_with(tmp_path, f"    def accept(self, turn, values):\n        {hang}\n")
    before = set(threading.enumerate())
    play_through(room)
    (fault,) = room.lab.faults
    assert "didn't finish within 1 s (own.py, line 10)" in fault
    assert all(row["odd_x"] for row in room.rows())
    assert len(set(threading.enumerate()) - before) <= 1


def test_a_changed_file_changes_no_payment_and_asks_nothing_until_it_is_back(tmp_path):
    pays = "    def money(self, subject):\n        return Decimal('{}')\n"
    finished = room_with(tmp_path, pays.format("1.00"))
    running = room_with(tmp_path, pays.format("1.00"))
    play_through(finished)
    before = payment_page(finished), export_all(finished)
    for number in (1, 2, 1, 2):
        running.choose(number)
    for body in (pays.format("5.00"), "    def __init__(self, say): 1 / 0\n", "(", None):
        config(tmp_path, body) if body else (tmp_path / "own.py").unlink()
        for room in (finished, running):
            room.restart()
            room.wait(1)
            assert "Put the old one back" in room.lab.faults[-1]
        assert (payment_page(finished), export_all(finished)) == before
        assert running.due(1) is None
    config(tmp_path, pays.format("1.00"))
    running.restart()
    assert (running.due(1), running.lab.faults) == ("odd", [])
    assert finished.earned(1).amount == Decimal("6.60")


def test_money_can_follow_from_a_later_answer_of_the_partner(tmp_path):
    body = (
        "    def money(self, subject):\n"
        "        partner = subject.places[-1].opposite.person\n"
        "        return self.answer(Turn(partner)).get('x', 0)\n"
    )
    room = room_with(tmp_path, body, "after_part")
    for _ in range(2):
        for number in (1, 2, 1, 2):
            room.choose(number)
        for number in (1, 2):
            room.press(number, "continue")
    room.fill_in(1, x="3")
    room.fill_in(1)
    room.fill_in(2, x="2")
    (tmp_path / "own.py").unlink()
    room.restart()
    assert [room.earned(number).step_money for number in (1, 2)] == [{"odd": 2}, {"odd": 3}]


def test_a_log_with_a_steps_nonsense_exports_again(tmp_path):
    room = room_with(tmp_path, moment="with_choice")
    play_through(room)
    room.restart()
    rounds = [event for event in room.stored if event["kind"] == "round"]
    rounds[0]["step_points"] = [{"odd": None}, {"odd": float("nan")}]
    rounds[1]["step_points"] = [{"odd": 10}, {"odd": "x"}]
    [event for event in room.stored if event["kind"] == "answered"][-1]["values"] = None
    room.restart()
    export_all(room)
    assert [str(room.earned(number).amount) for number in (1, 2)] == ["5.70", "5.60"]


@pytest.mark.parametrize(
    ("moment", "keys", "cause"),
    [
        ("after_round", "name='y', kind='yes_no', options=['Agree', 'Disagree']", "means yes"),
        ("after_round", "name='y', kind='choice'", r"needs options.*\(own.py, line 9\)"),
        ("after_round", "name='x', kind='text'", "two questions called x"),
        ("after_round", "name='y', kind='number', whole=True, least=.2, most=.8", "no whole"),
        ("with_choice", "name='y', kind='text', most_characters=5000", "a click takes 500"),
        ("with_choice", "name='points', kind='number'", "called points"),
    ],
)
def test_a_question_that_cannot_work_is_refused_with_the_config(tmp_path, moment, keys, cause):
    keys = config(tmp_path, f"        yield Question(text='?', {keys})\n", moment)
    with pytest.raises(PdlabError, match=cause):
        read_setup(keys, 10, tmp_path)


def test_a_step_that_exits_while_the_config_is_checked_refuses_it(tmp_path):
    with pytest.raises(PdlabError, match=r"SystemExit: 1 \(own.py, line 10\)"):
        read_setup(config(tmp_path, "    def check(self):\n        sys.exit(1)\n"), 10, tmp_path)


def test_answers_with_a_click_are_read_as_typed_and_kept_apart_by_step(tmp_path):
    body = (
        "        yield Question(name='n', text='?', kind='number')\n"
        "class Other(Odd):\n    name = 'other'\n"
    )
    room = room_with(tmp_path, body, "with_choice")
    typed = {"odd.x": "7", "other.x": "1", "odd.n": "0,5", "other.n": "1,000", "click-id": "a"}
    assert room.choose(1, **typed)["phase"] == "choose"
    refusal = room.screen(1).shown["refused"]
    assert (refusal["id"], list(refusal["errors"])) == ("a", ["other.n"])
    room.choose(1, **typed | {"other.n": "1000"})
    room.choose(2, x=3, n=1.234)
    cells = [
        [row[name] for name in ("odd_x", "other_x", "odd_n", "other_n")] for row in room.rows()
    ]
    assert sorted(cells) == [[3, 3, 1.234, 1.234], [7, 1, 0.5, 1000]]


def test_a_labs_own_key_endowment_is_refused_and_pays_nothing_in_an_old_log(tmp_path):
    room = room_with(tmp_path)
    play_through(room)
    room.restart()
    del room.stored[0]["step_files"]
    room.stored[0]["designs"][0]["endowment"] = 100
    keys = config(tmp_path, "    class Settings(StepSettings):\n        endowment: int = 100\n")
    room.restart()
    assert room.earned(1).amount == Decimal("5.60")
    with pytest.raises(PdlabError, match="odd_endowment"):
        read_setup(keys, 10, tmp_path)


def test_a_step_can_still_be_called_prediction(tmp_path):
    body = (
        "    name = 'prediction'\n    def columns(self, turn):\n        return {'prediction': 1}\n"
    )
    room = room_with(tmp_path, body)
    play_through(room)
    assert ({row["prediction"] for row in room.rows()}, room.lab.faults) == ({1}, [])
