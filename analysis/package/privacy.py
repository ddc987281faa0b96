"""Taking out of the data what could identify a subject.

Only what is known to be safe is shared: pdlab's own columns, where they hold what pdlab puts in
them, and those that describe the design. A name is not taken on trust, since a researcher's `chat`
or `plan` may hold what subjects typed.
"""

import re
from collections.abc import Collection, Mapping
from operator import methodcaller

import numpy as np
import pandas as pd

from analysis.locations import Placeholders
from analysis.package.demographics import DEMOGRAPHICS
from analysis.package.designs import is_factor
from analysis.readers.names import MESSAGES
from analysis.readers.settings import setting_type
from analysis.sample.designs import known_lengths
from analysis.stages import is_game_name
from pd_game.files.sheets import cells
from pd_game.table import Column
from pd_lab.output.columns import ALL

REMOVED = "(removed)"
NOT_KNOWN = "not known to be safe"

_NEVER_TYPED = (
    *("passive_subject", "player_type", "partner_type", "policy", "partner_policy", "bot_policy"),
    *("part", "part_order", "cooperate_label", "first_label", "lengths", "quiz_mistakes", "seed"),
)
"""Text that the experimenter or a program wrote."""
_OF_GAMES = ("game", "others_actions")
_ONE_WORD = r"[A-Za-z][!-~]*"
_PRIVATE_CONFIG = re.compile(r"^config_.*(?:link|code|url|key|password|token)")
_NUMBERED_TOGETHER = (
    ("subject", "partner", "passive_subject"),
    ("session",),
    ("matching_group",),
    ("group",),
)
_PLAIN_ID = r"\d{1,4}|\d+-[12]|bot-[\w-]+"
"""A count, a side of a numbered game, or one of the lab's bots."""


def why_to_remove(table: pd.DataFrame, name: str) -> str | None:
    """Why a column shouldn't be shared, in a few words, or None if it can be."""
    if _PRIVATE_CONFIG.search(name):
        return "may be a link or a code"
    if name.startswith("config_") and (setting_type(name) or cells.is_number(table[name])):
        return None
    if name in _OF_GAMES and names_games(table):  # The readers have checked each cell.
        return None
    if name not in ALL:
        return None if _describes_the_design(table, name) else NOT_KNOWN
    if ALL[name].private:
        return "may identify someone"
    if name in (*_NEVER_TYPED, *MESSAGES, *DEMOGRAPHICS) or _is_as_defined(table, ALL[name]):
        return None
    return "free text"


def names_games(table: pd.DataFrame) -> bool:
    """Whether the table has a column `game` that names stage games."""
    return "game" in table and any(map(is_game_name, cells.used(cells.labels(table["game"]))))


def _is_as_defined(table: pd.DataFrame, column: Column) -> bool:
    """Whether a column with one of pdlab's names holds the kind of values that pdlab's does."""
    values = cells.used(cells.labels(table[column.name]))
    match column.kind:
        case "id":
            return True
        case "text":
            return False
        case "choice":
            return bool(values.isin(column.values).all())
        case "action":
            played = cells.labels(table["action"]).cat.categories if "action" in table else []
            return bool(values.isin(played).all())
        case "name":
            return bool(values.str.fullmatch(_ONE_WORD).all())
        case _:
            return bool(cells.numbers(values).notna().all())


def _describes_the_design(table: pd.DataFrame, name: str) -> bool:
    """Whether a column is the known length, or a factor."""
    lengths = known_lengths(table) if "round" in table and cells.is_number(table[name]) else None
    is_length = lengths is not None and (lengths == table[name])[lengths.notna()].all()
    return bool(is_length or is_factor(table, name))


def hide_locations(
    tables: Mapping[str, pd.DataFrame], keep: Collection[str], hide: Placeholders
) -> list[str]:
    """Put placeholders for folders, servers and addresses, and return the columns that changed."""
    changed = []
    for table in tables.values():
        for name in table.columns.difference([*keep, *_OF_GAMES], sort=False):
            if not cells.is_number(table[name]):
                before = cells.labels(table[name])
                after = cells.relabel(before, lambda texts: texts.map(hide))
                if set(cells.used(after)) != set(cells.used(before)):
                    table[name] = after
                    changed.append(name)
    return list(dict.fromkeys(changed))


def without_free_chat(table: pd.DataFrame, keep: Collection[str]) -> pd.DataFrame:
    """The table with each message that wasn't from a menu replaced, so that it can be counted."""
    from_menu = table["chat"].eq("menu") if "chat" in table else pd.Series(False, table.index)
    for name in table.columns.intersection(MESSAGES).difference(keep):
        is_free = table[name].notna() & ~from_menu
        table = table.assign(
            **{name: cells.labels(cells.labels(table[name]).astype("str").mask(is_free, REMOVED))}
        )
    return table


def renumber(
    tables: Mapping[str, pd.DataFrame], keep: Collection[str], cluster: str | None
) -> list[str]:
    """Replace ids that are more than a count by 1, 2, 3, and return the columns that changed.

    `cluster` is the column of independent units, which may hold dates.
    The order of the ids stays, so that a seed gives the same bootstrap as on the original data.
    """
    changed = []
    own = [(cluster,)] if cluster and cluster not in ALL else []
    for names in (*_NUMBERED_TOGETHER, *own):
        places = [(table, name) for table in tables.values() for name in names if name in table]
        if not places or names[0] in keep:
            continue
        ids = pd.concat([cells.used(cells.labels(table[name])) for table, name in places])
        if ids.str.fullmatch(_PLAIN_ID).all():
            continue
        ordered = cells.in_natural_order(cells.labels(ids)).cat.categories
        numbers = pd.Series(np.arange(1, len(ordered) + 1), ordered).astype("str")
        for table, name in places:
            renumbered = cells.relabel(table[name], methodcaller("map", numbers))
            table[name] = cells.in_natural_order(renumbered)
            changed.append(name)
    return list(dict.fromkeys(changed))
