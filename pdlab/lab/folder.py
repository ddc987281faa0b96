"""Making a lab folder, and reading the session configs of one."""

import re
import runpy
import secrets
import shutil
import sys
import traceback
from pathlib import Path
from typing import Any

from pd_game.errors import PdlabError, pick
from pd_game.files.output_files import check_folder, write_file
from pdlab.lab import handover
from pdlab.lab.template_files import CODE, FILES, PACKAGES, RECIPE, START_UP, TEMPLATE

_APP_LINK = '''"""oTree wants its apps in this folder. This file points it to the installed one."""

from pdlab.settings import PDLAB_APP

__path__ = [str(PDLAB_APP)]

from pd_indefinite.app import *  # noqa: E402, F403
'''


def init(folder: str | Path, *, with_code: bool = False) -> Path:
    """Make a lab folder: the session configs to edit, and later the lab's data.

    Args:
        folder: Where to make it. Nothing that is there already is overwritten.
        with_code: Put a copy of pdlab and a container recipe in it, for a host that has no pdlab.

    Returns:
        The folder's path.
    """
    lab = Path(folder)
    check_folder(lab)
    for name in (
        *FILES,
        *([*PACKAGES, RECIPE] if with_code else ["pd_indefinite", handover.ARCHIVE]),
    ):
        if (lab / name).exists():
            raise PdlabError(f"{lab / name} exists already. Choose a new folder.")
    (lab / "_static").mkdir(parents=True, exist_ok=True)
    (lab / "_static" / ".keep").touch()
    for name in FILES:
        shutil.copyfile(TEMPLATE / name, lab / name)
    with (lab / ".gitignore").open("a", encoding="utf-8") as ignored:
        ignored.write("\nlab-data/\ndb.sqlite3\n__pycache__/\n.venv/\n*.otreezip\ndeploy/.env\n")
    version_file = lab / ".python-version"  # Without it, Heroku takes a Python too new for oTree.
    if not version_file.exists():
        version_file.write_bytes(b"%d.%d\n" % sys.version_info[:2])
    if not (lab / "README.md").exists():
        write_file(lab / "README.md", handover.README + ("" if with_code else handover.ARCHIVE_ROW))
    if with_code:
        _copy_recipe(lab / RECIPE)
        shutil.copyfile(CODE / START_UP, lab / START_UP)
        for name in PACKAGES:
            shutil.copytree(CODE / name, lab / name, ignore=shutil.ignore_patterns("__pycache__"))
    else:
        (lab / "pd_indefinite").mkdir()
        (lab / "pd_indefinite" / "__init__.py").write_text(_APP_LINK, "utf-8")
        handover.add_archive(lab)
    return lab


def _copy_recipe(folder: Path) -> None:
    """Copy the container recipe, with a Compose project, and so a database, of its own."""
    shutil.copytree(TEMPLATE / RECIPE, folder, ignore=shutil.ignore_patterns(".env"))
    recipe, name = folder / "compose.yaml", f"name: pdlab-{secrets.token_hex(4)}"
    write_file(recipe, re.sub(r"(?m)^name: .*$", name, recipe.read_text("utf-8")))


def lab_folder(folder: str | Path) -> Path:
    """The full path of a lab folder. Any other folder is refused."""
    lab = Path(folder).resolve()
    if not (lab / "settings.py").is_file():
        raise PdlabError(
            f"{lab} is no lab folder: it has no settings.py. Make one with `pdlab init DIR`, "
            "and name it with --dir."
        )
    return lab


def session_config(name: str, folder: str | Path | None = None) -> dict[str, Any]:
    """A session config with its defaults: of `folder`, else of this folder, else pdlab's own."""
    defaults, configs = read_settings(folder)
    try:
        return {**defaults, **configs[pick("session config", name, configs)]}
    except PdlabError as error:
        lab = config_folder(folder)
        where = f"These are in {lab / 'settings.py'}."
        if lab == TEMPLATE.resolve():
            where = "These are pdlab's own. For yours, name your lab folder with --dir."
        raise PdlabError(f"{error} {where}") from None


def config_folder(folder: str | Path | None = None) -> Path:
    """Where session configs are read from: `folder`, else this folder, else pdlab's own."""
    if folder is None:
        folder = "." if Path("settings.py").is_file() else TEMPLATE
    return lab_folder(folder)


def read_settings(folder: str | Path | None = None) -> tuple[dict[str, Any], dict[str, Any]]:
    """Run a lab folder's settings.py, and return its defaults and its session configs by name."""
    lab = config_folder(folder)
    path = lab / "settings.py"
    sys.path.append(str(lab))  # As under oTree, settings.py may import the files beside it.
    try:
        settings = runpy.run_path(str(path))
        names = [config["name"] for config in settings["SESSION_CONFIGS"]]
        defaults = settings["SESSION_CONFIG_DEFAULTS"]
    except Exception as error:
        raise PdlabError(_settings_fault(path, error)) from None
    finally:
        sys.path.remove(str(lab))
    for name in names:
        if names.count(name) > 1:
            raise PdlabError(f'{path} has two session configs called "{name}".')
    return defaults, dict(zip(names, settings["SESSION_CONFIGS"], strict=True))


def _settings_fault(path: Path, error: Exception) -> str:
    """What is wrong with settings.py, and on which line."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno} can't be read: SyntaxError: {error.msg}"
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == str(path)]
    place = f"{path}, line {lines[-1]}" if lines else path
    return f"{place} can't be read: {type(error).__name__}: {error}"
