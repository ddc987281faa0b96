"""Prolific's ids and bonus lists at a running server."""

import re
import secrets
import sqlite3
from contextlib import closing
from decimal import Decimal
from functools import partial

import pytest

from pd_game import PdlabError
from pdlab.lab.data import DATABASE_FILE
from pdlab.lab.folder import init
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server
from tests.rehearse.playing import passed, prepare


@pytest.fixture
def visit(server):
    """Opens the room's link in a new browser, for a study that no other test has."""
    study = secrets.token_hex(12)

    def open_link(person, submission=None, follow=True, **more):
        ids = {"PROLIFIC_PID": person, "STUDY_ID": study, "SESSION_ID": submission or f"s{person}"}
        query = {"welcome_page_ok": 1, **ids, **more}
        return http_client().get(f"{server.url}/room/online", params=query, allow_redirects=follow)

    return open_link


def lists(server, code, make=False):
    ask = server.experimenter.post if make else server.experimenter.get
    return re.findall(r"<pre[^>]*>(.*?)</pre>", ask(f"/pdlab/{code}/prolific").text, re.DOTALL)


def test_one_id_gets_one_place_in_all_lab_sessions_of_a_study(server, visit):
    first = server.experimenter.create("pd_prolific", 4, room="online")
    for person in ("anna1", " ANNA1", "anna1"):
        assert first.participants[0] in visit(person, "sanna1").url
    assert first.participants[1] in visit("ben2", participant_label="ben2").url
    server.experimenter.control(first.code, "remove", 1)
    assert "cc=LEFT" in visit("anna1").text
    again = visit("anna1", "another")
    assert (again.status_code, "already taken part" in again.text) == (403, True)
    assert first.participants[0] not in again.text

    second = server.experimenter.create("pd_prolific", 4, room="online")
    assert "already taken part" in visit("anna1").text
    assert "already taken part" in visit("ben2", "another").text
    assert first.participants[1] in visit("ben2").url  # That lab session is still running.
    assert second.participants[0] in visit("anna1", STUDY_ID="otherstudy").url

    for person in ("c", "d", "e"):
        visit(person)
    assert "return your submission" in visit("f").text


def test_a_removed_empty_place_is_given_to_nobody(server, visit):
    session = server.experimenter.create("pd_prolific", 4, room="online")
    server.experimenter.control(session.code, "remove", 1)
    for person, code in zip("abc", session.participants[1:], strict=True):
        assert code in visit(person).url
    assert "return your submission" in visit("d").text


def test_otrees_own_tab_and_export_have_the_currency_and_an_edited_fee(server, visit):
    session = server.experimenter.create("pd_prolific", 4, room="online")
    visit("anna1")
    server.experimenter.control(session.code, "remove", 1)
    money = {"participation_fee": "7.25", "real_world_currency_per_point": "0.002"}
    server.experimenter.post(f"/SessionEditProperties/{session.code}", **money)
    wide = read_rows(server.experimenter.get("/ExportWide").content.decode("utf-8-sig"))
    (row,) = (row for row in wide if row["participant.code"] == session.participants[0])
    assert row["pd_indefinite.1.player.payment"] == "7.25"
    tab = server.experimenter.get(f"/SessionPayments/{session.code}").text
    assert "7.25 GBP" in tab and "€" not in tab


def test_a_link_without_a_sound_id_takes_no_place(server, visit):
    session = server.experimenter.create("pd_prolific", 4, room="online")
    for person in (None, "", "{{%PROLIFIC_PID%}}", "=1+1", "a" * 65):
        assert "Your Prolific ID is missing" in visit(person, "s1").text
    assert "exactly the link" in visit("anna1", STUDY_ID="{{%STUDY_ID%}}").text
    assert session.participants[0] in visit("anna1").url


def test_ids_are_in_no_export_and_no_bonus_is_listed_twice(server, visit, monkeypatch):
    monkeypatch.setattr(
        server.experimenter, "create", partial(server.experimenter.create, room="online")
    )
    performance = prepare(server, 4, "pd_prolific", supergames=1, waiting_pay=6)
    code, people = performance.session.code, [f"5f{number:022d}" for number in range(4)]
    for person in people:
        visit(person, follow=False)
    assert lists(server, code, make=True) == []  # Nothing is final yet.
    performance.play()
    exports = passed(performance).exports

    amounts = {row["subject"]: Decimal(row["amount"]) for row in read_rows(exports["payments"])}
    due = "\n".join(f"{person},{amounts[str(n)] - 3}" for n, person in enumerate(people, 1))
    assert lists(server, code) == []
    assert lists(server, code, make=True) == lists(server, code, make=True) == [due]

    money = {"participation_fee": "3", "real_world_currency_per_point": "0.01"}
    server.experimenter.post(f"/SessionEditProperties/{code}", **money)
    assert lists(server, code, make=True)[1:] == [due]
    ids = server.experimenter.get(f"/pdlab/{code}/prolific/ids.csv").content.decode("utf-8-sig")
    raised = read_rows(server.experimenter.download(code, "payments"))
    assert [(row["prolific_pid"], Decimal(row["bonus_listed"])) for row in read_rows(ids)] == [
        (person, Decimal(row["amount"]) - 3) for person, row in zip(people, raised, strict=True)
    ]

    wide = server.experimenter.get("/ExportWide").text
    assert not any(people[0] in text for text in [*exports.values(), wide])
    assert http_client().get(f"{server.url}/pdlab/{code}/prolific/ids.csv").url.endswith("/login")
    assert "cc=FINISHED" in visit(people[0]).text  # The room is free by now.


def test_a_newcomer_is_sent_back_where_no_group_can_take_them(server, visit):
    session = server.experimenter.create("pd_prolific", 4, room="online")
    for number in range(1, 5):
        server.experimenter.control(session.code, "remove", number)
    page = visit("late", welcome_page_ok="")
    assert "The study is closed" in page.text and "return your submission" in page.text


def test_a_real_lab_session_refuses_the_shipped_codes(tmp_path):
    settings = init(tmp_path / "lab") / "settings.py"
    settings.write_text(settings.read_text("utf-8") + "PDLAB_REAL_DATA = True\n", "utf-8")
    keys = ("completion", "no_group", "failed_quiz", "declined", "left")
    codes = {f"{key}_code": f"C1A2B3C{number}" for number, key in enumerate(keys)}
    with Server(settings.parent) as real:
        with pytest.raises(PdlabError, match="anyone can guess: left_code"):
            real.experimenter.create("pd_prolific", 4, codes | {"left_code": "left"})
        real.experimenter.create("pd_prolific", 4, codes)


def test_after_a_restore_no_list_is_made_without_a_comparison(tmp_path):
    with Server(data=tmp_path) as server:
        performance = prepare(server, 4, "pd_prolific", supergames=1, lengths="1")
        code = performance.session.code
        performance.play()
        server.kill()
        with closing(sqlite3.connect(tmp_path / DATABASE_FILE)) as database:
            database.execute(
                "INSERT INTO pdlab_prolific_submission (participant_id, prolific_pid, study_id, "
                "submission_id) VALUES (1, 'anna1', '', '')"
            )
            database.commit()
            database.execute("PRAGMA journal_mode=DELETE")  # This is how a backup differs.
        server.start()
        page = f"/pdlab/{code}/prolific"
        assert "restored from a backup" in server.experimenter.get(page).text
        assert lists(server, code, make=True) == []
        assert "anna1," in server.experimenter.post(page, compared="on").text
