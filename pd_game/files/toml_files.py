"""Reads the TOML files in which experimenters keep their texts and questions."""

import tomllib
from pathlib import Path
from typing import Any

from pd_game.errors import PdlabError
from pd_game.files.text_files import read_text

MOST_BYTES = 1_000_000

_SYNTAX = (
    r'Write each line as key = "text", in straight quotes, with \" for a quote and \\ for a '
    "backslash within it. Write true, false and 0.5 just so, without quotes."
)


def read_toml(path: str | Path, version: int) -> dict[str, Any]:
    """A file's content without its `version`, which must be the given one if it is stated."""
    try:
        content = tomllib.loads(read_text(path, MOST_BYTES))
    except tomllib.TOMLDecodeError as error:
        raise PdlabError(f"{path}: {error}. {_SYNTAX}") from None
    except RecursionError:
        raise PdlabError(f"{path} has too many brackets within each other.") from None
    if (stated := str(content.pop("version", version))) != str(version):
        raise PdlabError(f"{path} has version {stated}, but this pdlab reads {version}.")
    return content
