"""Stored lab sessions open, play on and export the same rows."""

import json
import random
import sqlite3
from contextlib import closing

import pytest

from pd_lab.output.rows import decision_rows
from pd_lab.play.scripted import scripted_form
from pd_lab.play.state import Lab
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.server import Server
from tests.app import screen_client
from tests.app.released_client import play_to_the_end
from tests.lab_samples import restore_database
from tests.support import SAMPLES


def test_a_version_1_session_stopped_in_mid_supergame_ends_as_it_would_have(tmp_path):
    """The first release stored the sample, and then played on to write the expected exports.

    Two subjects had finished, two were in a supergame, one had failed a quiz and one was reading.
    """
    sample = SAMPLES / "lab-v1-stopped"
    session, codes, _ = read_database(restore_database(sample, tmp_path))
    with Server(data=tmp_path) as server:
        play_to_the_end(server, codes)
        compare_exports(server, session, sample, but={"response_ms", "quiz_answers"})


def test_a_version_2_session_stopped_in_mid_supergame_ends_as_it_would_have(tmp_path):
    """The second release stored the sample, and then played on to write the expected exports.

    Four subjects had practised against a bot, and were in a part with chat, beliefs and noise, one
    with a choice pending. A part with hidden bots, signals and one paid supergame was to come.
    """
    sample = SAMPLES / "lab-v2-stopped"
    session, codes, log = read_database(restore_database(sample, tmp_path))
    last_part, chance = Lab(log).parts[-1], random.Random(1)
    with Server(data=tmp_path) as server:
        screen_client.play(
            server, codes, lambda view: scripted_form(last_part, view, chance)["answers"]
        )
        quiz = {"quiz_attempts", "quiz_mistakes", "quiz_answers"}  # Its mistakes are drawn.
        compare_exports(server, session, sample, but={"response_ms", *quiz})


def read_database(file):
    """The code of a database's lab session, its subjects' codes by their numbers, and its log."""
    with closing(sqlite3.connect(file)) as database:
        (session,) = database.execute("SELECT code FROM otree_session").fetchone()
        codes = dict(database.execute("SELECT id_in_session, code FROM otree_participant"))
        events = database.execute("SELECT data FROM pd_indefinite_event ORDER BY number")
        return session, codes, [json.loads(data) for (data,) in events]


def compare_exports(server, session, sample, but):
    for name in ("decisions", "subjects", "payments"):
        expected = read_rows((sample / f"{name}-at-the-end.csv").read_text("utf-8"))
        columns = [key for key in expected[0] if key not in but]
        rows = read_rows(server.experimenter.download(session, name))
        assert cells(rows, columns) == cells(expected, columns)
    assert "Traceback" not in server.log


def cells(rows, columns):
    return [{column: row[column] for column in columns} for row in rows]


@pytest.mark.parametrize("version", [2, 3])
def test_a_stored_log_replays_to_its_rows(version):
    """Version 2 has parts, delegation, chat, signals and beliefs; version 3 has other games."""
    sample = json.loads((SAMPLES / f"lab-log-v{version}.json").read_text("utf-8"))
    rows = list(decision_rows(Lab(sample["log"]), "test"))
    assert [
        {key: row[key] for key in old} for row, old in zip(rows, sample["rows"], strict=True)
    ] == (sample["rows"])
