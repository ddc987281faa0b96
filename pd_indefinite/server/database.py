"""The lab's own database, with a connection for each request.

oTree keeps SQLite in db.sqlite3, which `otree test` asks users to delete, and shares one
connection among all threads. With that, a download during play can roll back or close another
request's work, a restart of PostgreSQL is never recovered from, and a connection that goes silent
hangs the server.
"""

import hashlib
import os
import sqlite3
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from otree import database, middleware, settings
from otree.channels import consumers
from sqlalchemy import create_engine, event
from sqlalchemy.engine import Engine
from sqlalchemy.engine.url import make_url
from sqlalchemy.exc import DBAPIError
from sqlalchemy.pool import QueuePool

from pd_indefinite.server import restores
from pd_indefinite.server.patching import expect, expect_file, replace
from pd_indefinite.silent_connections import limit_waits

_SERVER_NAME = "pdlab server"
_held: list[FileLock] = []


def _engine(address: str) -> Engine:
    """An engine for SQLite or PostgreSQL that opens as many connections as are asked for.

    A request must never wait for a free one, since it would do so in the event loop.
    """
    url = make_url(address)
    if url.get_backend_name() != "sqlite":
        return create_engine(
            url,
            max_overflow=-1,
            pool_pre_ping=True,
            executemany_mode="batch",  # All events of a commit then take one trip to the database.
            connect_args={
                "connect_timeout": 5,
                "application_name": _SERVER_NAME if settings.PDLAB_SERVING else "pdlab",
            },
        )
    Path(url.database).parent.mkdir(parents=True, exist_ok=True)
    engine = create_engine(
        url,
        poolclass=QueuePool,
        max_overflow=-1,
        connect_args={"check_same_thread": False, "timeout": 30},
    )

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: Any) -> None:
        for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def claim(seconds: float) -> bool:
    """Lock the data until this process ends, unless another on this computer keeps them locked."""
    engine = database.engine
    if engine.name == "sqlite":
        lock = FileLock(f"{engine.url.database}.lock")
    else:
        name = hashlib.sha256(repr(engine.url).encode()).hexdigest()[:16]
        lock = FileLock(Path(tempfile.gettempdir(), f"pdlab-{name}.lock"))
    try:
        lock.acquire(timeout=seconds)
    except Timeout:
        return False
    _held.append(lock)
    return True


def has_other_server() -> bool:
    """Whether a server, on any computer, is connected to the lab's PostgreSQL database."""
    servers = (
        "SELECT count(*) FROM pg_stat_activity "
        f"WHERE datname = current_database() AND application_name = '{_SERVER_NAME}'"
    )
    return database.engine.name != "sqlite" and bool(database.engine.scalar(servers))


def describe() -> str:
    """Where the lab's data are, without any password."""
    url = database.engine.url
    if database.engine.name == "sqlite":
        return str(url.database)
    return f"{url.database} on PostgreSQL {url.host or ''}{f':{url.port}' if url.port else ''}"


def _open(address: str) -> None:
    database.engine = _engine(address)
    database.DBSession.configure(bind=database.engine)
    if settings.PDLAB_SERVING:
        if not claim(seconds=5):
            sys.exit("Error: another server is using this lab's data. Stop it first.")
        limit_waits()
    restores.note_restore(database.engine)


def install() -> None:
    expect(database, "get_engine", "90d9bc6c")
    expect_file("middleware.py", "6db562b8")
    if database.IN_MEMORY:  # Scratch data has one connection, so every request takes the lock.
        middleware.PATHS_WITHOUT_LOCK = set()
        return
    # A rehearsal's database comes first, so that no settings.py can lead it to the lab's data.
    address = os.environ.get("PDLAB_REHEARSAL_DATABASE") or settings.PDLAB_DATABASE
    try:
        _open(address)
    except (DBAPIError, OSError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        sys.exit(f"Error: can't open the database {make_url(address)!r}: {cause}")
    # oTree asks this outside any transaction's scope, which would keep a connection for good.
    in_scope = database.session_scope()(consumers.live_method_is_async)
    replace(consumers, "live_method_is_async", in_scope, "398bc7ae")
