"""A PostgreSQL database lent for a rehearsal: empty before, and empty again after."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import psycopg2
from psycopg2 import sql

from pd_game.errors import PdlabError, warn
from pdlab.lab.postgres import read_url

_TABLES = """
    SELECT nspname, relname FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
    WHERE relkind IN ('r', 'p') AND nspname NOT IN ('pg_catalog', 'information_schema')
"""


@contextmanager
def borrowed(url: str) -> Iterator[None]:
    parts = read_url(url, "The scratch database")
    with suppress(PdlabError):
        own = read_url(os.environ.get("DATABASE_URL", ""), "")
        parts = {} if _place(own) == _place(parts) else parts
    if not parts:
        raise PdlabError("That is the lab's own database, as in DATABASE_URL. Give an empty one.")
    with _cursor(parts) as cursor:
        cursor.execute(_TABLES)
        if cursor.rowcount:
            raise PdlabError(
                f"The database {parts['dbname']} has tables, and may hold data. A rehearsal needs "
                "an empty one; make it with: createdb rehearsal"
            )
    try:
        yield
    finally:
        with _cursor(parts) as cursor:
            _empty(cursor, parts["dbname"])


def _place(parts: dict[str, str]) -> tuple[str, str, str]:
    host = parts.get("host", "localhost").replace("127.0.0.1", "localhost")
    return host, parts.get("port", "5432"), parts["dbname"]


@contextmanager
def _cursor(parts: dict[str, str]) -> Iterator[Any]:
    try:
        with closing(psycopg2.connect(**{"connect_timeout": 10, **parts})) as connection:
            yield connection.cursor()
            connection.commit()
    except psycopg2.Error as error:
        cause = str(error).strip().partition("\n")[0]
        raise PdlabError(f"Can't use the database {parts['dbname']}: {cause}") from None


def _empty(cursor: Any, name: str) -> None:
    cursor.execute(_TABLES)
    tables = cursor.fetchall()
    if "otree_session" not in (table for _, table in tables):
        return
    cursor.execute("SELECT count(*) FROM otree_session")
    if cursor.fetchone()[0] > 1:
        warn(f"Someone else has stored a lab session in {name}, so it isn't emptied again.")
    else:
        names = sql.SQL(", ").join(sql.Identifier(*table) for table in tables)
        cursor.execute(sql.SQL("DROP TABLE {} CASCADE").format(names))
