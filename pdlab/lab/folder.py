"""Making a lab folder, and reading the session configs of one."""

import runpy
import shutil
from pathlib import Path
from typing import Any

from pd_game.errors import PdlabError, pick

_CODE = Path(__file__).resolve().parents[2]
_PACKAGES = ("analysis", "bots", "pd_game", "pd_indefinite", "pdlab")
_FILES = ("settings.py", "Procfile", "requirements.txt", "seats.txt")

# A wheel carries the checkout's own settings.py and its companions in this folder.
_IN_WHEEL = Path(__file__).with_name("template")
_TEMPLATE = _IN_WHEEL if _IN_WHEEL.is_dir() else _CODE

_APP_LINK = '''"""oTree wants its apps in this folder. This file points it to the installed one."""

from pdlab.settings import PDLAB_APP

__path__ = [str(PDLAB_APP)]

from pd_indefinite.app import *  # noqa: E402, F403
'''


def init(folder: str | Path, *, with_code: bool = False) -> Path:
    """Make a lab folder. With `with_code` it holds a copy of pdlab and needs none installed."""
    lab = Path(folder)
    for name in (*_FILES, *(_PACKAGES if with_code else ["pd_indefinite"])):
        if (lab / name).exists():
            raise PdlabError(f"{lab / name} exists already. Choose a new folder.")
    (lab / "_static").mkdir(parents=True, exist_ok=True)
    (lab / "_static" / ".keep").touch()
    for name in _FILES:
        shutil.copyfile(_TEMPLATE / name, lab / name)
    with (lab / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\nlab-data/\ndb.sqlite3\n__pycache__/\n*.otreezip\n")
    if with_code:
        for name in _PACKAGES:
            shutil.copytree(_CODE / name, lab / name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        (lab / "pd_indefinite").mkdir()
        (lab / "pd_indefinite" / "__init__.py").write_text(_APP_LINK, "utf-8")
    return lab


def lab_folder(folder: str | Path) -> Path:
    lab = Path(folder).resolve()
    if not (lab / "settings.py").is_file():
        raise PdlabError(
            f"{lab} is no lab folder: it has no settings.py. Make one with `pdlab init DIR`, "
            "and name it with --dir."
        )
    return lab


def session_config(name: str, folder: str | Path | None = None) -> dict[str, Any]:
    """A session config with its defaults: of `folder`, else of this folder, else pdlab's own."""
    if folder is None:
        folder = "." if Path("settings.py").is_file() else _TEMPLATE
    path = lab_folder(folder) / "settings.py"
    try:
        settings = runpy.run_path(str(path))
        configs = {config["name"]: config for config in settings["SESSION_CONFIGS"]}
        defaults = settings["SESSION_CONFIG_DEFAULTS"]
    except Exception as error:
        raise PdlabError(f"{path} can't be read: {type(error).__name__}: {error}") from None
    return {**defaults, **configs[pick("session config", name, configs)]}
