"""Reading users' text files: UTF-8, UTF-16 with its byte order mark, or Windows-1252.

These are what Notepad, Excel, PowerShell, R and Stata write. Beautiful Soup's `UnicodeDammit`
decodes the whole file by its byte order mark or else by the first listed encoding that fits every
byte, so the result depends on neither the file's length nor its language.
"""

import io
from pathlib import Path

from pd_game.errors import PdlabError


def read_text(path: str | Path, most_bytes: int) -> str:
    """The text of a user's file, without a byte order mark and with "\\n" at the ends of lines.

    A file that is missing, larger than `most_bytes` or not text is refused by name.
    """
    with open_text(path, most_bytes) as file:
        return file.read().removeprefix("\ufeff")


def open_text(path: str | Path, most_bytes: int) -> io.TextIOBase:
    """A user's file as a stream of text, for one that is too large to keep while it is parsed.

    Unlike `read_text`, it leaves a byte order mark at the start, as the character U+FEFF.
    """
    from bs4.dammit import UnicodeDammit  # Imported here, so that `pdlab --help` stays quick.

    file = Path(path)
    try:
        if file.stat().st_size > most_bytes:
            raise PdlabError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
        content = file.read_bytes() or b" "  # The library has no answer for an empty file.
        decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
        encoding = decoded.original_encoding or "utf-8"
        is_supported = encoding.startswith(("utf", "windows-1252"))
        text = decoded.unicode_markup or ""
        is_binary = "\0\0" in text or text.count("\0") > len(text) / 20
        if not is_supported or decoded.contains_replacement_characters or is_binary:
            raise PdlabError(f"{path} isn't text that pdlab can read. Save it as UTF-8.")
        if "\0" in text:  # A language model writes one now and then, and pandas would stop at it.
            return io.StringIO(text.replace("\0", "\N{REPLACEMENT CHARACTER}"), newline=None)
        return io.TextIOWrapper(file.open("rb"), encoding)
    except OSError as error:
        raise PdlabError(f"Can't read {path}: {error.strerror}.") from None
