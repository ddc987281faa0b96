"""Notices when the database was restored from a backup, since all that came after it is missing.

The table has a row for each time that the server found the data in a new place. On PostgreSQL the
place is told by the table's internal ids, which a restore assigns anew. On SQLite a backup is told
by its journal mode: the server's own file always has a write-ahead log, and a backup never.
"""

import sqlite3
import time
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import Column, Float, MetaData, String, Table
from sqlalchemy.engine import Engine

_PLACES = Table(
    "pdlab_place", MetaData(), Column("place", String(100)), Column("restored_at", Float)
)
_POSTGRESQL_PLACE = (
    f"SELECT oid || '.' || '{_PLACES.name}'::regclass::oid "
    "FROM pg_database WHERE datname = current_database()"
)
_times: list[float] = []


def note_restore(engine: Engine) -> None:
    """Store that the database is a restored one, if it is. Call this before anything opens it."""
    is_sqlite = engine.name == "sqlite"
    is_restored = is_sqlite and _is_backup(Path(engine.url.database))
    with engine.begin() as connection:
        _PLACES.create(connection, checkfirst=True)
        known = connection.execute(_PLACES.select().order_by(_PLACES.c.restored_at)).fetchall()
        _times[:] = [row.restored_at for row in known]
        place = "" if is_sqlite else connection.scalar(_POSTGRESQL_PLACE)
        if is_restored or (known and known[-1].place != place):
            _times.append(time.time())
        elif not known:
            _times.append(0.0)
        for restored_at in _times[len(known) :]:
            connection.execute(_PLACES.insert(), place=place, restored_at=restored_at)


def was_restored(session: Any) -> bool:
    """Whether one of oTree's sessions comes from a backup."""
    return any(session._created < restored_at for restored_at in _times)


def _is_backup(file: Path) -> bool:
    if not file.is_file() or not file.stat().st_size:
        return False
    with closing(sqlite3.connect(file, 30)) as database:
        return bool(database.execute("PRAGMA journal_mode").fetchone()[0] != "wal")
