"""The names and kinds of the steps' columns, for the readers, without loading the steps.

Loading them would take a fifth of an estimate's time. `python docs/config_tables.py` writes the
index from the steps' codebooks, and a test checks that it is up to date.
"""

import json
from collections.abc import Iterable
from pathlib import Path

from pd_game.table import Column

FILE = Path(__file__).with_suffix(".json")


def read_index() -> tuple[Column, ...]:
    """The columns that a decision table has only if its design has the step. None has a meaning."""
    entries = json.loads(FILE.read_text("utf-8")).items()
    return tuple(Column(name, kind, "", tuple(values)) for name, (kind, *values) in entries)


def index_text(columns: Iterable[Column]) -> str:
    """The index of these columns: each one's kind, and any values that it can have."""
    lines = (f"  {json.dumps(one.name)}: {json.dumps([one.kind, *one.values])}" for one in columns)
    return "{\n" + ",\n".join(lines) + "\n}\n"
