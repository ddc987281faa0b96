"""Words for tables and notes: counts with their nouns, and short forms of long player names."""

import re
import zlib

_LONGEST = 36
_HEAD, _TAIL = 17, 10


def counted(number: int, noun: str) -> str:
    """Text such as "1 choice" or "1,200 choices"."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def long_names(text: str) -> dict[str, str]:
    """Each long player name in `text`, with its short form.

    The short form has the name's two ends and a mark made from all of it, so that it is the same
    wherever it stands, and names that differ only in the middle stay apart.
    """
    words = (word.rstrip(",;.") for word in text.split())
    return {
        name: f"{name[:_HEAD]}…{name[-_TAIL:]}#{zlib.crc32(name.encode()) % 16**4:04x}"
        for name in words
        if len(name) > _LONGEST and re.search(r"[:?]", name)
    }


def shortened(text: str) -> str:
    """`text` with its long player names in their short forms.

    Example:
        >>> shortened("vs llm:a-model-with-a-long-name?temperature=0.7")[:-4]
        'vs llm:a-model-with-…rature=0.7#'
    """
    names = long_names(text)
    for name in sorted(names, key=len, reverse=True):  # One name may begin with another.
        text = text.replace(name, names[name])
    return text
