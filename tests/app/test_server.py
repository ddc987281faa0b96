"""Creating lab sessions, and opening stored ones."""

import pytest

from pd_game import PdlabError
from pd_lab.log.events import LOG_VERSION
from pd_lab.play.state import Lab
from pdlab import init
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server
from tests.lab.words import quiz_of
from tests.lab_samples import restore_database
from tests.support import SAMPLES, pdlab


@pytest.mark.parametrize(
    ("config", "subjects", "changes", "cause"),
    [
        ("pd_indefinite", 10, {"delta": 1}, "below 1"),
        ("pd_indefinite", 10, {"reward": 55}, "T > R > P > S"),
        ("pd_indefinite", 25, {}, "20 or 30 subjects"),
        ("pd_indefinite", 10, {"supergmes": 3}, "Did you mean supergames"),
        ("pd_vs_bot", 1, {"opponent": "TFTT"}, "Did you mean TFT.*AllD"),
        ("pd_vs_bot", 1, {"opponent": "q:nowhere.json"}, "nowhere.json"),
        ("pd_vs_bot", 1, {"opponent": "llm:x?api_key=sk-1"}, "must not hold a key"),
    ],
)
def test_a_wrong_config_is_refused_and_leaves_nothing(server, config, subjects, changes, cause):
    before = server.experimenter.rest("GET", "/api/sessions").json()
    with pytest.raises(PdlabError, match=cause):
        server.experimenter.create(config, subjects, changes)
    assert server.experimenter.rest("GET", "/api/sessions").json() == before


def test_the_experimenter_sees_warnings(server):
    code = server.experimenter.create("pd_short", 2, {"lengths": "40,50,60", "reward": 30}).code
    report = server.experimenter.get(f"/AdminReport/{code}").text
    assert "implausible for delta 0.5" in report
    assert "taking turns" in report


def test_nobody_gets_past_consent_or_the_quiz_without_passing(server):
    session = server.experimenter.create("pd_short", 2, {"quiz_attempts": 2})
    browser = http_client()
    first, second = (
        browser.get(f"{server.url}/InitializeParticipant/{code}").url
        for code in session.participants
    )

    def advance():
        server.experimenter.post(f"/AdvanceSession/{session.code}", advancemode="all")

    advance()
    assert "chosen not to take part" in browser.post(second, {"consent": "no"}).text
    assert "/Instructions/" in browser.post(first, {"consent": "yes"}).url
    advance()
    advance()
    quiz = browser.get(first).url
    assert "/Quiz/" in quiz
    assert "Attempts left: 2" in browser.post(quiz, {"attempt": 0}).text  # A blank is no attempt.
    wrong = {item.name: item.right for item in quiz_of(delta=0.5, matching_group_size=2)}
    wrong["who"] = "bots"
    for _ in range(2):  # The same attempt, sent twice.
        assert "Attempts left: 1" in browser.post(quiz, wrong | {"attempt": 0}).text
    assert "used all attempts" in browser.post(quiz, wrong | {"attempt": 1}).text
    subjects = read_rows(server.experimenter.download(session.code, "subjects"))
    assert [(row["status"], row["consent"], row["quiz_attempts"]) for row in subjects] == [
        ("failed_quiz", "1", "2"),
        ("declined", "0", "0"),
    ]
    server.experimenter.control(session.code, "restore", 1)
    assert browser.get(first).url == quiz


def test_a_version_1_database_opens_whole_and_play_goes_on(tmp_path):
    restore_database(SAMPLES / "lab-v1", tmp_path)
    with Server(data=tmp_path) as server:
        (session,) = server.experimenter.rest("GET", "/api/sessions").json()
        code = session["code"]
        for name in ("decisions", "subjects", "payments", "choices"):
            stored = read_rows((SAMPLES / "lab-v1" / f"{name}.csv").read_text("utf-8"))
            now = read_rows(server.experimenter.download(code, name))
            assert [{key: row[key] for key in stored[0]} for row in now] == stored
        server.experimenter.control(code, "last")
        paid = read_rows(server.experimenter.download(code, "payments"))
        assert all(row["paid_supergame"] for row in paid)
    assert "subjects" in pdlab("sfem", SAMPLES / "lab-v1" / "decisions.csv").stdout


def test_a_newer_log_is_refused():
    with pytest.raises(PdlabError, match="newer pdlab"):
        Lab([{"version": LOG_VERSION + 1}])


def test_init_overwrites_nothing_and_serve_wants_a_lab_folder(tmp_path):
    assert "pdlab init" in pdlab("serve", cwd=tmp_path, ok=False).stderr
    init(tmp_path)
    (tmp_path / "settings.py").write_text("mine")
    assert "exists already" in pdlab("init", tmp_path, ok=False).stderr
    assert (tmp_path / "settings.py").read_text() == "mine"
