"""Words for tables and notes: counts with their nouns, lists, and short forms of player names."""

import re
import zlib
from collections import Counter
from collections.abc import Sequence

from analysis.locations import without_folders

_MOST_NAMED = 8
_LONGEST = 36
_HEAD, _TAIL = 17, 10


def counted(number: int, noun: str) -> str:
    """Text such as "1 choice" or "1,200 choices"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def some_of(labels: Sequence[str]) -> str:
    """The first few labels, and how many more there are."""
    more = len(labels) - _MOST_NAMED
    return "; ".join(labels[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def numbered(labels: Sequence[str]) -> list[str]:
    """The labels, with "(2)" after the second of those that are the same, and so on."""
    seen: Counter[str] = Counter()
    found = []
    for label in labels:
        seen[label] += 1
        found.append(f"{label} ({seen[label]})" if seen[label] > 1 else label)
    return found


def long_names(text: str) -> dict[str, str]:
    """Each long player name in `text`, with its short form.

    The short form has the name's two ends and a mark made from all of it, so that it is the same
    wherever it stands, and names that differ only in the middle stay apart.
    """
    words = (word.rstrip(",;.") for word in without_folders(text).split())
    return {
        name: f"{name[:_HEAD]}…{name[-_TAIL:]}#{zlib.crc32(name.encode()) % 16**4:04x}"
        for name in words
        if len(name) > _LONGEST and re.search(r"[:?]", name)
    }


def shortened(text: str) -> str:
    """`text` without folders, and with its long player names in their short forms.

    Example:
        >>> shortened("vs llm:a-model-with-a-long-name?temperature=0.7")[:-4]
        'vs llm:a-model-with-…rature=0.7#'
    """
    text = without_folders(text)
    names = long_names(text)
    for name in sorted(names, key=len, reverse=True):  # One name may begin with another.
        text = text.replace(name, names[name])
    return text
