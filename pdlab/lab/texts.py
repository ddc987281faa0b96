"""What subjects will read, for the experimenter to print or to change."""

from pathlib import Path

from pd_game.errors import PdlabError, pick
from pd_game.lab.printable import printable
from pd_game.lab.setup import read_designs
from pd_game.lab.wording import Wording, read_texts, shipped_file
from pdlab.lab.folder import session_config


def instructions(
    config: str = "pd_indefinite", *, folder: str | Path | None = None, subjects: int | None = None
) -> str:
    """The instructions of a session config, as a page to print."""
    keys = session_config(config, folder)
    designs = read_designs(keys, subjects or keys["num_demo_participants"])
    if subjects is None and keys.get("matching_group_size") == 0:
        raise PdlabError(
            f"In {keys['name']} everyone is in one group, whose size the instructions state. "
            "Give the number of subjects."
        )
    files = [str(Path(folder or ".", d.texts_file)) if d.texts_file else "" for d in designs]
    return printable(
        [
            Wording(d, read_texts(file) if file else {})
            for d, file in zip(designs, files, strict=True)
        ]
    )


def texts(language: str = "en") -> str:
    """The shipped texts, as the start of a `texts_file`."""
    return shipped_file(pick("language", language, ("en", "de"))).read_text("utf-8")
