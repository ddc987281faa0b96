"""A private PostgreSQL cluster in a temporary folder, on loopback, for tests and benchmarks.

with Postgres() as postgres:
    url = postgres.database()  # a new, empty one
    postgres.restart()         # as after a crash
"""

import itertools
import os
import secrets
import shutil
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import psycopg2

from tests.support import free_port, need


def binaries():
    """The folder of PostgreSQL's programs, or None."""
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    found = shutil.which("initdb") or (packaged and packaged[-1])
    return Path(found).resolve().parent if found else None


class Postgres:
    def __enter__(self):
        self.bin = binaries()
        need(self.bin, "PostgreSQL isn't installed")
        self.port, self.password = free_port(), secrets.token_hex(8)
        self._numbers = itertools.count(1)
        self._folder = Path(tempfile.mkdtemp(prefix="pdlab-postgres-"))
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.name == "posix" and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self._folder, self._user)
        (self._folder / "password").write_text(self.password, "utf-8")
        (self._folder / "password").chmod(0o644)
        login = "--username=lab", "--pwfile=password", "--auth=scram-sha-256"
        self._run("initdb", *login, "--encoding=UTF8", "--no-locale", "--no-sync")
        with (self._folder / "data" / "postgresql.conf").open("a", encoding="utf-8") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\n"
                "unix_socket_directories = ''\n"
            )
        self.start()
        return self

    def __exit__(self, *_):
        if (self._folder / "data" / "postmaster.pid").exists():
            self.stop()
        shutil.rmtree(self._folder)

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log=log")

    def stop(self):
        """Without a checkpoint, so the next start is a recovery."""
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def restart(self):
        self.stop()
        self.start()

    def url(self, name):
        return f"postgresql://lab:{self.password}@127.0.0.1:{self.port}/{name}"

    def database(self):
        name = f"lab{next(self._numbers)}"
        execute(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)

    def _run(self, program, *arguments):
        done = subprocess.run(
            [self.bin / program, "--pgdata=data", *arguments],
            cwd=self._folder,
            user=self._user,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, done.stderr


def execute(url, statement):
    with closing(psycopg2.connect(url)) as connection:
        connection.autocommit = True
        cursor = connection.cursor()
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None
