"""What subjects will read, for the experimenter to print or to change."""

from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path
from typing import Any

from bots.facts import quick_facts
from pd_game.errors import PdlabError, pick
from pd_lab.config.setup import read_setup, smallest_setup
from pd_lab.config.texts import texts_template
from pd_lab.pages.printable import printable
from pdlab.lab.folder import read_settings, session_config


def instructions(
    config: str | Mapping[str, Any] = "pd_indefinite",
    *,
    folder: str | Path | None = None,
    subjects: int | None = None,
) -> str:
    """The instructions of a session config, as a page to print.

    Args:
        config: The name of a session config, or its keys. Keys that are left out have the lab
            folder's defaults.
        folder: The lab folder. By default it is this folder, or else pdlab's own configs are used.
        subjects: The number of subjects. It is needed where everyone is in one matching group.

    Returns:
        The page, as HTML.

    Example:
        >>> "75%" in instructions({"delta": 0.75})
        True
    """
    keys = _keys(config, folder)
    if subjects is None and str(keys.get("matching_group_size")) == "0":
        raise PdlabError(
            f"In {keys['name']} everyone is in one group, whose size the instructions state. "
            "Give the number of subjects."
        )
    with chdir(folder or "."):  # The config's files are named from there.
        setup = read_setup(keys, subjects) if subjects else smallest_setup(keys)
        return printable(setup.parts(quick_facts(setup)))


def _keys(config: str | Mapping[str, Any], folder: str | Path | None) -> dict[str, Any]:
    if isinstance(config, str):
        return session_config(config, folder)
    if not isinstance(config, Mapping):
        raise PdlabError("config must be the name of a session config, or a dict of its keys.")
    defaults, _ = read_settings(folder)
    return {"name": "(given)", **defaults, **config}


def texts(language: str = "en") -> str:
    """All that subjects read in a lab session, as the start of a `texts_file`.

    Args:
        language: "en" or "de".

    Returns:
        The texts, as TOML.
    """
    return texts_template(pick("language", language, ("en", "de")))
