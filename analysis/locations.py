"""Taking folders, servers and email addresses out of text that will be published."""

import re
from collections import Counter

_FOLDER = re.compile(
    # A path from the root, the home folder or a drive, up to the file's name. It may hold spaces.
    r"(?<![^\s:=,;|+\"'(])(?:[A-Za-z]:(?=[\\/])|~\w*|\.\.)?[\\/]+(?:[^\s\\/?&;,|:][^\\/?&;,|:]*[\\/]+)+"
)
_ADDRESS = re.compile(r"\w+://[^?&]*")
_PRIVATE = {
    "server": re.compile(r"(?<=base_url=)[^\s&;,|]+|\b[a-z][a-z+]*://[^\s&;,|]+", re.IGNORECASE),
    "address": re.compile(r"[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "folder": _FOLDER,
    "value": re.compile(r"(?<=_code=)[^\s,;|]+|(?<=key_env=)[^\s&;,|]+|(?<=extra=)\{[^&]*\}"),
}


def without_folders(text: str) -> str:
    """`text` with only the files' names, in place of their whole paths."""
    return _FOLDER.sub("", text)


def without_places(name: str) -> str:
    """A player's name without the folders of its files and the address of its server."""
    return without_folders(_ADDRESS.sub("…", name))


class Placeholders:
    """Replaces each folder, server, address and code by a word such as server1.

    The same one always gets the same word, so names that differed stay apart.
    """

    def __init__(self) -> None:
        self.words: dict[str, str] = {}
        self._counts: Counter[str] = Counter()

    def __call__(self, text: str) -> str:
        for kind, pattern in _PRIVATE.items():
            text = pattern.sub(lambda match: self._word(kind, match[0]), text)  # noqa: B023
        return text

    def _word(self, kind: str, private: str) -> str:
        if private not in self.words:
            self._counts[kind] += 1
            self.words[private] = f"{kind}{self._counts[kind]}" + ("/" if kind == "folder" else "")
        return self.words[private]
