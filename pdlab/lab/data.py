"""Where a lab folder keeps its database and its secrets.

Their names end in .env because `otree zip` leaves out such files and folders.
"""

import os
import re
import secrets
from contextlib import suppress
from pathlib import Path

from pd_game.errors import PdlabError
from pd_game.files.output_files import check_folder, write_file
from pd_game.files.text_files import read_text

SECRETS_FILE = "secrets.env"
DATABASE_FILE = "database.env/lab.sqlite3"
SQLITE = "sqlite:///"
SECRETS = ("OTREE_ADMIN_PASSWORD", "OTREE_SECRET_KEY")

_LAST_SERVED = "last-served.env"
_MOST_BYTES = 100_000


def data_folder(lab: Path) -> Path:
    """The folder of a lab's secrets, its SQLite database and its backups."""
    return (lab / os.environ.get("PDLAB_DATA", "lab-data")).resolve()


def database_url(lab: Path) -> str:
    """The address of a lab's database: DATABASE_URL, or else SQLite in its data folder."""
    return os.environ.get("DATABASE_URL") or f"{SQLITE}{data_folder(lab) / DATABASE_FILE}"


def last_served(folder: Path) -> str:
    """The PostgreSQL database from which the lab was last served, or "" if it was from none."""
    note = folder / _LAST_SERVED
    return note.read_text("utf-8") if note.is_file() else ""


def note_served(folder: Path, postgresql: str) -> str:
    """Note what `last_served` will say from now on, and return what it said before."""
    earlier = last_served(folder)
    if postgresql != earlier and folder.is_dir():  # Otherwise there is no SQLite file to mistake.
        with suppress(PdlabError):  # With PostgreSQL, the folder needn't be writable.
            write_file(folder / _LAST_SERVED, postgresql)
    return earlier


def check_writable(lab: Path, database: str) -> None:
    """Refuse a lab folder, or an SQLite database, in which the server couldn't store anything."""
    if not (lab / "db.sqlite3").exists():  # oTree makes this scratch file whatever the database.
        check_folder(lab)
    if database.startswith(SQLITE):
        file = Path(database.removeprefix(SQLITE))
        check_folder(file.parent)
        if file.exists() and not os.access(file, os.W_OK):
            raise PdlabError(f"Can't write {file}: permission denied.")


def check_host(database: str) -> None:
    """Refuse a database of an unknown kind, and on Heroku anything on its disk, which is wiped."""
    if not re.match(r"(postgres|postgresql|sqlite)(\+\w+)?://", database):
        raise PdlabError(
            "DATABASE_URL isn't an address of PostgreSQL, such as postgresql://lab@127.0.0.1/study."
        )
    if "DYNO" not in os.environ:
        return
    wiped = "Heroku wipes its disk at each restart, at least once a day"
    if database.startswith("sqlite") and "PDLAB_REHEARSAL_DATABASE" not in os.environ:
        raise PdlabError(
            f"{wiped}, so all data would be lost. Add Heroku Postgres, which sets DATABASE_URL."
        )
    if not os.environ.get("OTREE_ADMIN_PASSWORD"):
        raise PdlabError(f"{wiped}, so it can't keep a password. Set OTREE_ADMIN_PASSWORD.")


def kept_secrets(folder: Path) -> dict[str, str]:
    """The admin password and the key that signs cookies, made at the first start."""
    from filelock import FileLock

    path = folder / SECRETS_FILE
    if not path.exists():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock.env"):  # Two servers that start at once get the same.
                if not path.exists():
                    password, key = secrets.token_hex(8), secrets.token_hex()
                    content = f"OTREE_ADMIN_PASSWORD={password}\nOTREE_SECRET_KEY={key}\n"
                    write_file(path, content, private=True)
        except OSError as error:
            raise PdlabError(
                f"Can't keep the password in {folder}: {error.strerror}. Set PDLAB_DATA to a "
                f"folder that can be written, or set {' and '.join(SECRETS)}."
            ) from None
    lines = (line.partition("=") for line in read_text(path, _MOST_BYTES).splitlines())
    kept = {key.strip(): value.strip() for key, _, value in lines}
    if not all(kept.get(key) for key in SECRETS):
        raise PdlabError(f"{path} lacks the password or the key. Delete it to get new ones.")
    return kept
