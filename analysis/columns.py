"""Finding the column that a user means, however they spell it."""

from collections.abc import Iterable

import pandas as pd

from pd_game.errors import unknown
from pd_game.files.sheets.sheet import plain

__all__ = ["find_column", "find_columns", "plain"]


def find_column(table: pd.DataFrame, name: str) -> str:
    """The column that `name` spells in any letter case, or that had this name in the file."""
    if name in table:
        return name
    names = {str(column): column for column in table.columns}
    originals = table.attrs.get("original_names", {})
    known = list(names.items())
    known += [(old, new) for old, new in originals.items() if new in table]
    # oTree's exports have prefixes, as in player.choice, which users leave out.
    without_prefix = [(spelling.rpartition(".")[2], column) for spelling, column in known]
    for spelling, column in known + without_prefix:
        if plain(spelling) == plain(name):
            return str(column)
    raise unknown("column", name, names)


def find_columns(table: pd.DataFrame, names: str | Iterable[str]) -> list[str]:
    """The columns of a list such as "r,delta", each once."""
    wanted = names.split(",") if isinstance(names, str) else names
    return list(dict.fromkeys(find_column(table, name.strip()) for name in wanted if name.strip()))
