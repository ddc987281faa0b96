import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from pd_game.errors import PdlabError
from pdlab.lab import backup as module
from pdlab.lab.backup import backup
from pdlab.lab.data import DATABASE_FILE, data_folder
from pdlab.lab.folder import init
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.performance import Performance
from pdlab.rehearsal.server import Server
from tests.postgres import binaries, execute
from tests.rehearse.playing import passed, under_way, wait_for_choices
from tests.support import pdlab


@pytest.fixture
def lab(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{binaries()}")
    return init(tmp_path / "lab")


def restore(file, lab, postgres):
    """As docs/how-to/lab-day.md has it."""
    if postgres:
        url = postgres.database()
        subprocess.run(["pg_restore", "--no-owner", "--dbname", url, file], check=True)
        return url
    damaged = data_folder(lab).rename(lab.parent / "damaged")
    target = data_folder(lab) / DATABASE_FILE
    target.parent.mkdir(parents=True)
    shutil.copy(damaged / file.relative_to(data_folder(lab)), target)
    return None


def test_play_goes_on_from_a_backup_that_was_made_during_play(lab, database, request, monkeypatch):
    if database:
        monkeypatch.setenv("DATABASE_URL", database)
    with Server(lab, data=data_folder(lab), database=database) as server:
        with under_way(server, 4, matching_group_size=2) as first:
            wait_for_choices(first)
            confirmed = {(r.subject, *key) for r in first.records for key in r.confirmed.copy()}
            file = Path(pdlab("backup", "--dir", lab).stdout.strip())
        final = read_rows(passed(first).exports["decisions"])
    assert list(file.parent.iterdir()) == [file]

    restored = restore(file, lab, database and request.getfixturevalue("postgres"))
    with Server(lab, data=data_folder(lab), database=restored) as server:
        admin, code = server.experimenter, first.session.code
        stored = read_rows(admin.download(code, "choices"))
        keys = {(int(r["subject"]), int(r["supergame"]), int(r["round"])) for r in stored}
        kept = read_rows(admin.download(code, "decisions"))
        assert confirmed <= keys
        assert 0 < len(kept) < len(final)
        assert all(row | {"complete": "1"} in final for row in kept)

        admin.control(code, "last")
        monkeypatch.setattr(admin, "create", lambda *_: first.session)
        second = Performance(server, first.script)
        second.play()
        paid = read_rows(admin.download(code, "payments"))
        assert second.stage.errors == []
        assert [(row["status"], row["final"]) for row in paid] == [("finished", "1")] * 4


def resetdb(lab):
    command = [sys.executable, "-c", "import otree.main as m; m.execute_from_command_line()"]
    return subprocess.run(
        [*command, "resetdb"], cwd=lab, input="y\n", capture_output=True, encoding="utf-8"
    )


def count_restores(lab, database):
    query = "SELECT count(*) FROM pdlab_place WHERE restored_at > 0"
    if database:
        return execute(database, query)[0][0]
    with closing(sqlite3.connect(data_folder(lab) / DATABASE_FILE)) as connection:
        return connection.execute(query).fetchone()[0]


def test_resetdb_refuses_beside_a_server_and_else_leaves_a_backup(
    lab, database, request, monkeypatch
):
    if database:  # By another name, as it would be from another computer.
        monkeypatch.setenv("DATABASE_URL", database.replace("127.0.0.1", "localhost"))
    with Server(lab, data=data_folder(lab), database=database) as server:
        code = server.experimenter.create("pd_short", 2).code
        assert "a server is using this lab's data" in resetdb(lab).stderr
        assert count_restores(lab, database) == 0
    done = resetdb(lab)
    (file,) = (data_folder(lab) / "backups.env").iterdir()
    assert (done.returncode, str(file) in done.stdout) == (0, True), done.stderr
    assert ": 0." in resetdb(lab).stdout

    restored = restore(file, lab, database and request.getfixturevalue("postgres"))
    with Server(lab, data=data_folder(lab), database=restored) as server:
        assert len(read_rows(server.experimenter.download(code, "subjects"))) == 2
        server.restart()
        assert count_restores(lab, restored) == 1


def test_an_old_sqlite_file_is_not_taken_for_the_data_on_postgresql(lab, postgres):
    with Server(lab, data=data_folder(lab)):
        pass
    with (
        Server(lab, data=data_folder(lab), database=postgres.database()),
        pytest.raises(PdlabError, match=r"on PostgreSQL .* Set DATABASE_URL"),
    ):
        backup(lab)
    with Server(lab, data=data_folder(lab)) as server:
        assert "last time the data were in" in server.log
        assert backup(lab).suffix == ".sqlite3"


def test_a_backup_never_replaces_a_file(server, tmp_path, monkeypatch):
    monkeypatch.setenv("PDLAB_DATA", str(server.data))
    copies = {backup(server.lab, tmp_path) for _ in range(3)}
    assert set(tmp_path.iterdir()) == copies
    assert len(copies) == 3
    for taken in (copies.pop(), server.data / DATABASE_FILE):
        with pytest.raises(PdlabError, match="never replaces"):
            backup(server.lab, taken)


def test_no_data_or_damaged_data_give_no_backup(lab, tmp_path):
    with pytest.raises(PdlabError, match="no data"):
        backup(lab)
    source = data_folder(lab) / DATABASE_FILE
    source.parent.mkdir(parents=True)
    source.write_bytes(b"not a database" * 100)
    with pytest.raises(PdlabError, match="sound copy"):
        backup(lab, tmp_path / "out" / "copy")
    assert not list((tmp_path / "out").iterdir())


def test_the_password_is_on_no_command_line_and_in_no_message(lab, postgres, tmp_path, monkeypatch):
    commands, run = [], subprocess.run
    monkeypatch.setattr(module.subprocess, "run", lambda c, **k: commands.append(c) or run(c, **k))
    monkeypatch.setenv("DATABASE_URL", postgres.url("absent"))
    with pytest.raises(PdlabError, match='"absent" does not exist') as error:
        backup(lab, tmp_path / "out" / "copy")
    assert commands
    assert postgres.password not in f"{commands} {error.value}"
    assert not list((tmp_path / "out").iterdir())


def test_a_name_that_ends_in_a_slash_is_a_new_folder(lab, tmp_path, monkeypatch):
    monkeypatch.delenv("DATABASE_URL", raising=False)
    file = data_folder(lab) / DATABASE_FILE
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database:
        database.execute("CREATE TABLE events (id)")
    pdlab("backup", "--dir", lab, "--out", "usb/", cwd=tmp_path)
    assert [copy.suffix for copy in (tmp_path / "usb").iterdir()] == [".sqlite3"]
