"""Taking out of the data what could identify a subject.

It errs towards removing: a text column that pdlab doesn't know is shared only if it looks like
a choice among a few answers. Nor is a name that pdlab knows taken on trust, since a researcher's
`chat`, `plan` or `gender` may hold what subjects typed.
"""

import re
from collections.abc import Collection, Mapping
from operator import methodcaller

import numpy as np
import pandas as pd

from analysis.package.codebook import meaning_of
from analysis.readers import cells
from analysis.readers.names import IDS, MESSAGES
from analysis.units import subject_codes
from pd_lab.output.columns import ALL

REMOVED = "(removed)"

_IDENTIFYING_WORDS = re.compile(
    r"(?:^| )(?:ids?|pid|uid|code|label|seat|ip|zip|plz|date|dob|tel|lat|lon|link|url)(?: |$)"
    r"|names?(?: |$)|mail|phone|mobile|address|iban|account|paypal|venmo"
    r"|postcode|postal|birth|matri[ck]"
    r"|prolific|mturk|worker|assignment|student (?:n|id)|latitude|longitude|user agent"
    r"|time started|timestamp|stored at|epoch"
)
_HARMLESS = re.compile(r"(?:^|\.)id_in_(?:group|subsession|session)$|^session\.config\.name$")
_FREE_TEXT = ("studies", "approach", "quiz_answers", "conversation", "notes")
_NEVER_TYPED = (
    *(*IDS, "passive_subject", "player_type", "partner_type", "bot_policy", "part", "part_order"),
    *("cooperate_label", "first_label", "lengths", "quiz_mistakes"),
)
"""Ids, and text that the experimenter or a program wrote."""
_ONE_WORD = r"[!-~]+"
_PRIVATE_CONFIG = re.compile(r"^config_.*(?:link|code|url|key|password|token)")
_NUMBERED_TOGETHER = (
    ("subject", "partner", "passive_subject"),
    ("session",),
    ("matching_group",),
    ("group",),
)
_PLAIN_ID = r"\d{1,4}|\d+-[12]|bot-[\w-]+"
"""A count, a side of a numbered game, or one of the lab's bots."""
_LONG_NUMBER = 10**6
_MOST_ANSWERS = 12
_LONGEST_ANSWER = 40


def why_to_remove(table: pd.DataFrame, name: str) -> str | None:
    """Why a column shouldn't be shared, in a few words, or None if it can be."""
    if name in _FREE_TEXT:
        return "free text"
    if name in ALL and ALL[name].private:
        return "may identify someone"
    if _PRIVATE_CONFIG.search(name):
        return "may be a link or a code"
    if name in (*_NEVER_TYPED, *MESSAGES) or name.startswith("config_") or _HARMLESS.search(name):
        return None
    column = table[name]
    if meaning_of(name) and (cells.is_number(column) or _are_words(column)):
        return None
    is_yes_or_no = cells.is_number(column) and column.dropna().isin([0, 1]).all()
    if _IDENTIFYING_WORDS.search(_words(name)) and not is_yes_or_no:
        return "may identify someone"
    if cells.is_number(column):
        are_long = column.dropna().abs().median() >= _LONG_NUMBER  # Codes, or seconds since 1970.
        return "long numbers that may identify someone" if are_long else None
    return None if _is_a_choice(table, name) else "may be free text"


def _words(name: str) -> str:
    """A column's name as small words between spaces: "student id" for StudentID."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.sub(r"[\W_\d]+", " ", spaced).lower().strip()


def _are_words(column: pd.Series) -> bool:
    """Whether each value is a single word, as pdlab's own are: finished, CCDCD or actr:modeler."""
    return bool(cells.used(cells.labels(column)).str.fullmatch(_ONE_WORD).all())


def _is_a_choice(table: pd.DataFrame, name: str) -> bool:
    """Whether there are only a few short answers, and none is a single subject's alone."""
    answers = cells.used(cells.labels(table[name]))
    if len(answers) > _MOST_ANSWERS or answers.str.len().max() > _LONGEST_ANSWER:
        return False
    holders = pd.Series(subject_codes(table)).groupby(table[name].array, observed=True).nunique()
    return bool((holders > 1).all())


def without_free_chat(table: pd.DataFrame, keep: Collection[str]) -> pd.DataFrame:
    """The table with each message that wasn't from a menu replaced, so that it can be counted."""
    from_menu = table["chat"].eq("menu") if "chat" in table else pd.Series(False, table.index)
    for name in table.columns.intersection(MESSAGES).difference(keep):
        if not cells.is_number(table[name]):
            is_free = table[name].notna() & ~from_menu
            table = table.assign(
                **{name: cells.labels(table[name].astype("str").mask(is_free, REMOVED))}
            )
    return table


def renumber(tables: Mapping[str, pd.DataFrame], keep: Collection[str]) -> list[str]:
    """Replace ids that are more than a count by 1, 2, 3, and return the columns that changed.

    The order of the ids stays, so that a seed gives the same bootstrap as on the original data.
    """
    changed = []
    for names in _NUMBERED_TOGETHER:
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
