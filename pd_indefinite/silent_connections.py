"""A connection to PostgreSQL that goes silent is given up at both ends, so that play can go on."""

import selectors
from typing import Any

import psycopg2
from otree import database
from psycopg2 import extensions

SECONDS = 10


def limit_waits() -> None:
    """From now on, a statement that gets no answer is an error, and its connection is closed."""
    extensions.set_wait_callback(_wait)


def limit_transaction() -> None:
    """Have PostgreSQL end this transaction if it hears nothing more, and so free its locks."""
    if database.engine.name != "sqlite":
        database.db._db.execute(f"SET LOCAL idle_in_transaction_session_timeout = '{SECONDS}s'")


def _wait(connection: Any) -> None:
    while (state := connection.poll()) != extensions.POLL_OK:
        wanted = selectors.EVENT_READ if state == extensions.POLL_READ else selectors.EVENT_WRITE
        with selectors.DefaultSelector() as selector:
            selector.register(connection.fileno(), wanted)
            if not selector.select(SECONDS):
                raise psycopg2.OperationalError(f"no answer within {SECONDS} s")
