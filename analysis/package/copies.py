"""The user's files that a package holds as they are: instructions, strategies and models."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from pd_game.dilemma.catalogue import names_a_file
from pd_game.errors import PdlabError
from pd_game.files.output_files import expand_patterns
from pd_people.catalogue import code_file, is_code

Files = str | Path | Sequence[str | Path]

_OPTIONS_WITH_FILES = ("strategies", "models")


def copies_of(subfolder: str, files: Files) -> dict[str, bytes]:
    """The contents of `files`, by their names in the package."""
    contents: dict[str, bytes] = {}
    for path in expand_patterns([files] if isinstance(files, str | Path) else files):
        if not path.is_file():
            raise PdlabError(f"There is no file {path}.")
        name, content = f"{subfolder}/{path.name}", path.read_bytes()
        if contents.setdefault(name, content) != content:
            raise PdlabError(f"Two different files are called {path.name}. Rename one.")
    return contents


def with_copied_files(options: dict[str, Any]) -> tuple[dict[str, Any], dict[str, bytes]]:
    """The report's options with each file's copy in place of the original, and those copies."""
    options = dict(options)
    copies: dict[str, bytes] = {}
    for option in _OPTIONS_WITH_FILES:
        names, files = [], []
        for member in _members(options.get(option)):
            name, used = _in_package(member, option)
            names.append(name)
            files += used
        if files:
            options[option] = ",".join(names)
            copies |= copies_of(option, files)
    return options, copies


def _members(names: str | Sequence[str] | None) -> list[str]:
    """The entries of a list, or of a text with commas between."""
    entries = names.split(",") if isinstance(names, str) else names or ()
    if not all(isinstance(entry, str | Path) for entry in entries):
        raise PdlabError("Give a package's strategies and models as names or files.")
    return [str(entry).strip() for entry in entries]


def _in_package(name: str, subfolder: str) -> tuple[str, list[Path]]:
    """A strategy's or a model's name once its files are in `subfolder`, and those files."""
    if names_a_file(name):
        return f"{subfolder}/{Path(name).name}", [Path(name)]
    head, mark, query = name.partition("?")
    if is_code(head):
        file = code_file(head)
        return f"python:{subfolder}/{file.name}{mark}{query}", [file]
    kind, _, members = head.partition(":")
    if kind.lower() == "sfem" and members:  # Such as sfem:AllD+own.json.
        parts = [_in_package(member, subfolder) for member in members.split("+")]
        strategies = "+".join(strategy for strategy, _ in parts)
        return f"{kind}:{strategies}{mark}{query}", [file for _, files in parts for file in files]
    return name, []
