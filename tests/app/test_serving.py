"""Starting a server, and what it does when its surroundings fail."""

import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest

from pd_game import PdlabError
from pdlab import init, instructions
from pdlab.lab.data import DATABASE_FILE, check_host, check_writable, database_url
from pdlab.lab.folder import read_settings
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server
from tests.support import free_port, pdlab

SLOW_BOT = """
import pathlib, time
from pd_game import Player

pathlib.Path("checking").touch()
while not pathlib.Path("go").exists():
    time.sleep(0.05)

class Slow(Player):
    def choose(self):
        return "C"
"""
SURVEY = """
from otree.api import *
import os
import subprocess

class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "survey", None, 1
class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass
class Player(BasePlayer):
    whole = models.IntegerField(initial=-2)
    scale = models.StringField(initial="-2")
    formula = models.StringField(initial="-2+A1")
class Ask(Page): pass
page_sequence = [Ask]
"""


@pytest.mark.parametrize(
    ("mistake", "message"),
    [("ROOMS = [1,, 2]", "line 2 .*SyntaxError"), ("X = true", "line 2 .*NameError")],
)
def test_a_mistake_in_the_settings_is_named_with_its_line(tmp_path, mistake, message):
    (init(tmp_path) / "settings.py").write_text(f"# My lab\n{mistake}\n")
    with pytest.raises(PdlabError, match=message):
        read_settings(tmp_path)
    assert "settings.py, line 2" in pdlab("serve", "--dir", tmp_path, ok=False).stderr


def test_of_two_servers_started_at_once_one_serves_and_one_says_why_not(tmp_path):
    lab, ports = init(tmp_path / "lab"), (free_port(), free_port())
    command = [sys.executable, "-m", "pdlab", "serve", "--dir", lab, "--port"]
    env = {key: value for key, value in os.environ.items() if not key.startswith("OTREE_")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    servers = [subprocess.Popen([*command, str(port)], env=env, **pipes) for port in ports]
    try:
        first_lines = sorted(server.stdout.readline() for server in servers)
        assert first_lines[0] == "Error: another server is using this lab's data. Stop it first.\n"
        port = next(port for port in ports if f":{port}/" in first_lines[1])
        assert http_client().get(f"http://127.0.0.1:{port}/login").ok
    finally:
        for server in servers:
            if server.poll() is None:
                for child in psutil.Process(server.pid).children(recursive=True):
                    with suppress(psutil.NoSuchProcess):  # On Windows, one takes others with it.
                        child.kill()
            server.kill()
            server.communicate()


def test_heroku_is_refused_where_it_would_lose_the_data(tmp_path, monkeypatch):
    monkeypatch.setenv("DYNO", "web.1")
    monkeypatch.delenv("OTREE_ADMIN_PASSWORD", raising=False)
    refusal = pdlab("serve", "--dir", init(tmp_path), "--port", free_port(), ok=False).stderr
    assert "DATABASE_URL" in refusal
    with pytest.raises(PdlabError, match="Set OTREE_ADMIN_PASSWORD"):
        check_host("postgresql://lab@127.0.0.1/study")
    assert (tmp_path / ".python-version").read_text() == "{}.{}\n".format(*sys.version_info)


def test_otree_zip_leaves_the_python_version(tmp_path):
    lab = init(tmp_path / "lab")
    before = (lab / ".python-version").read_text()
    environment = {key: value for key, value in os.environ.items() if not key.startswith("OTREE")}
    command = "from otree.main import execute_from_command_line; execute_from_command_line()"
    subprocess.run([sys.executable, "-c", command, "zip"], cwd=lab, env=environment, check=True)
    assert (lab / ".python-version").read_text() == before


@pytest.mark.parametrize("address", ["study", '"postgresql://127.0.0.1/a"', "mysql://127.0.0.1/a"])
def test_a_database_of_an_unknown_kind_is_refused(address):
    with pytest.raises(PdlabError, match="DATABASE_URL isn't"):
        check_host(address)


def test_running_lab_sessions_go_on_while_a_new_one_is_checked(server):
    running = server.experimenter.create("pd_short", 2)
    (server.lab / "slow.py").write_text(SLOW_BOT)
    with ThreadPoolExecutor(1) as thread:
        new = thread.submit(
            server.experimenter.create, "pd_vs_bot", 1, {"opponent": "python:slow.py"}
        )
        try:
            while not (server.lab / "checking").exists() and not new.done():
                time.sleep(0.05)
            link = f"{server.url}/InitializeParticipant/{running.participants[0]}"
            assert http_client().get(link, timeout=60).ok
            assert not new.done(), new.exception()
        finally:
            (server.lab / "go").touch()
        assert new.result().participants


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_on_a_full_disk_subjects_are_told_in_both_languages_and_nothing_is_lost():
    with Server() as server:
        _, (first, second) = server.experimenter.create("pd_short", 2)
        http_client().get(f"{server.url}/InitializeParticipant/{first}")
        process, link = psutil.Process(server.process.pid), f"/InitializeParticipant/{second}"
        limit = process.rlimit(psutil.RLIMIT_FSIZE)
        process.rlimit(psutil.RLIMIT_FSIZE, (1, limit[1]))  # No write succeeds from now on.
        failed = http_client().get(server.url + link)
        assert (failed.status_code, failed.headers["Refresh"]) == (503, "3")
        assert "This is not your fault" in failed.text
        assert "Das liegt nicht an Ihnen" in failed.text
        process.rlimit(psutil.RLIMIT_FSIZE, limit)
        assert 'data-page="consent"' in http_client().get(failed.url).text


def test_another_apps_negative_numbers_stay_numbers_in_the_export(tmp_path):
    lab = init(tmp_path)
    (lab / "survey").mkdir()
    (lab / "survey" / "__init__.py").write_text(SURVEY)
    with (lab / "settings.py").open("a") as settings:
        settings.write("SESSION_CONFIGS.append(dict(name='survey', app_sequence=['survey']))\n")
    with Server(lab) as server:
        code = server.experimenter.create("survey", 1, room="online").code
        assert "Click the button" in http_client().get(f"{server.url}/room/online").text
        assert "4.00" in server.experimenter.get(f"/SessionPayments/{code}").text
        for path in ("/api/export_wide", "/api/export_app?app=survey"):
            assert ",-2,-2,'-2+A1," in server.experimenter.rest("GET", path).text


def test_a_script_that_changes_is_served_afresh(server):
    file, address = server.lab / "_static" / "mine.js", f"{server.url}/static/mine.js"
    file.write_text("one")
    first = http_client().get(address)
    known = {"If-None-Match": first.headers["ETag"]}
    assert (first.text, http_client().get(address, headers=known).status_code) == ("one", 304)
    file.write_text("three")
    assert http_client().get(address, headers=known).text == "three"
    file.unlink()
    assert http_client().get(address).status_code == 404
    assert http_client().get(f"{server.url}/static/%2E%2E/settings.py").status_code == 404


def test_instructions_from_keys_and_into_a_new_folder(tmp_path):
    assert "75%" in instructions({"delta": 0.75})
    with pytest.raises(PdlabError, match="Did you mean delta"):
        instructions({"detla": 0.75})
    pdlab("instructions", "--out", tmp_path / "to print" / "instructions.html")
    assert "90%" in (tmp_path / "to print" / "instructions.html").read_text("utf-8")


def test_a_data_folder_that_cannot_be_written_is_refused_by_name(tmp_path, monkeypatch):
    (init(tmp_path) / "lab-data").mkdir()
    monkeypatch.setattr(os, "access", lambda path, _: path.name != "lab-data")  # Root can write.
    with pytest.raises(PdlabError, match=r"Can't write in .*lab-data"):
        check_writable(tmp_path, database_url(tmp_path))


def test_a_damaged_database_is_refused_by_name(tmp_path):
    file = init(tmp_path) / "lab-data" / DATABASE_FILE
    file.parent.mkdir(parents=True)
    file.write_bytes(b"not a database" * 100)
    refusal = pdlab("serve", "--dir", tmp_path, "--port", free_port(), ok=False).stderr
    assert "can't open the database" in refusal


def test_nested_brackets_in_a_toml_file_are_refused_by_name(tmp_path):
    (tmp_path / "texts.toml").write_text("a = " + "[" * 30_000 + "]" * 30_000)
    with pytest.raises(PdlabError, match=r"texts\.toml has too many brackets"):
        instructions({"texts_file": str(tmp_path / "texts.toml")})


def test_two_lab_folders_are_two_compose_projects(tmp_path):
    recipes = [init(tmp_path / name / "study", with_code=True) / "deploy" for name in "ab"]
    names = [
        re.findall("(?m)^name: [a-z0-9-]+$", (r / "compose.yaml").read_text()) for r in recipes
    ]
    assert len(names[0]) == len(names[1]) == 1
    assert names[0] != names[1]
