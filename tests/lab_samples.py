"""The lab databases among the samples, which are kept as SQL."""

import sqlite3
from contextlib import closing

from pdlab.lab.data import DATABASE_FILE


def restore_database(sample, data):
    """Make a sample folder's database in the folder `data`, and give its file."""
    file = data / DATABASE_FILE
    file.parent.mkdir(parents=True)
    with closing(sqlite3.connect(file)) as database:
        database.executescript((sample / "database.sql").read_text("utf-8"))
    return file
