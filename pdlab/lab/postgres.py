"""The URL of a PostgreSQL database. It may hold a password, so no message repeats it."""

import re

import psycopg2
from psycopg2.extensions import parse_dsn

from pd_game.errors import PdlabError


def read_url(url: str, name: str) -> dict[str, str]:
    """The URL's parts, under the names that PostgreSQL's own programs know."""
    plain, found = re.subn(r"^postgres(ql)?(\+psycopg2)?://", "postgresql://", url)
    try:
        parts: dict[str, str] = parse_dsn(plain) if found else {}
    except psycopg2.Error:
        parts = {}
    if not parts.get("dbname") or "@" in parts.get("host", "") + parts["dbname"]:
        raise PdlabError(
            f"{name} must look like postgresql://USER:PASSWORD@HOST:PORT/DATABASE. In a password, "
            "write @ as %40, / as %2F and % as %25."
        )
    return parts
