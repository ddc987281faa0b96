"""A copy of the lab's data as they were at one moment, made while play goes on."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from datetime import datetime
from pathlib import Path

from psycopg2.extensions import make_dsn

from pd_game.errors import PdlabError
from pd_game.files.output_files import drafting
from pdlab.lab.data import SQLITE, data_folder, database_url, last_served
from pdlab.lab.folder import lab_folder
from pdlab.lab.postgres import read_url

# `otree zip` leaves out a folder with this ending.
_BACKUPS = "backups.env"


def backup(folder: str | Path = ".", out: str | Path | None = None) -> Path:
    """Copy the lab's database to a new file. Play can go on meanwhile.

    SQLite gives a database file, and PostgreSQL (where DATABASE_URL is set) one for pg_restore.

    Args:
        folder: The lab folder.
        out: A new file, or a folder; a new one must end in /. By default it is in the lab's data.

    Returns:
        The path of the copy.
    """
    lab = lab_folder(folder)
    if not os.environ.get("DATABASE_URL") and (served := last_served(data_folder(lab))):
        raise PdlabError(
            f"No backup was made. This lab's data are in {served}. Set DATABASE_URL in this "
            "terminal as it is for the server."
        )
    return copy_database(lab, database_url(lab), out)


def copy_database(lab: Path, url: str, out: str | Path | None = None) -> Path:
    """Copy the database at `url` to `out`, by default a new file among the lab's backups."""
    source = lab / url.removeprefix(SQLITE) if url.startswith(SQLITE) else None
    if source and not source.is_file():
        raise PdlabError(
            f"There are no data in {source} yet. If the lab uses PostgreSQL, set DATABASE_URL."
        )
    target = Path(out) if out else data_folder(lab) / _BACKUPS
    if not out or target.is_dir() or str(out).endswith(("/", os.sep)):
        target = _new_name(target, ".sqlite3" if source else ".dump")
    if target.exists():
        raise PdlabError(f"{target} exists already. A backup never replaces a file.")
    with drafting(target, private=True) as draft:
        if source:
            _copy_sqlite(source, draft)
        else:
            _dump_postgresql(url, draft)
        target.touch(exist_ok=False)  # Another backup may have taken the name meanwhile.
    return target


def _new_name(folder: Path, ending: str) -> Path:
    """A file named by the time, with a number if there is one of this second already."""
    stem = f"lab-{datetime.now():%Y-%m-%d-%H%M%S}"
    path, number = folder / f"{stem}{ending}", 1
    while path.exists():
        number += 1
        path = folder / f"{stem}-{number}{ending}"
    return path


def _copy_sqlite(source: Path, target: Path) -> None:
    try:
        with closing(sqlite3.connect(source, 30)) as lab, closing(sqlite3.connect(target)) as copy:
            lab.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # The copy is then one file alone.
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
    except sqlite3.Error as error:
        verdict = str(error)
    if verdict != "ok":
        raise PdlabError(f"Can't make a sound copy of {source}: {verdict}")


def _dump_postgresql(url: str, target: Path) -> None:
    parts = {"connect_timeout": "10", **read_url(url, "DATABASE_URL")}
    if not (program := shutil.which("pg_dump")):
        raise PdlabError("A backup needs pg_dump. Put PostgreSQL's bin folder on the PATH.")
    # The password goes in the environment, since the computer's other users can read a command.
    secret = {"PGPASSWORD": parts.pop("password")} if "password" in parts else {}
    options = "--format=custom", "--no-password", f"--file={target}"
    done = subprocess.run(
        [program, *options, f"--dbname={make_dsn(**parts)}"],
        env=os.environ | secret,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        raise PdlabError(f"No backup was made. {' '.join(done.stderr.split())}")
