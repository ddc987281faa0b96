"""What lets a colleague run a lab folder: its README, and a copy of pdlab that pip can install."""

import zipfile
from collections.abc import Iterator
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from pdlab.lab.template_files import CODE, FILES, IN_WHEEL, PACKAGES, RECIPE, START_UP, TEMPLATE

ARCHIVE = "pdlab-code.zip"

README = """\
# A pdlab experiment

This folder runs an experiment on a repeated game, with oTree. It needs
Python 3.11 to 3.13. In a terminal in this folder:

```sh
python -m venv .venv
.venv\\Scripts\\activate              # on Linux and macOS: source .venv/bin/activate
pip install -r requirements.txt
python -m pdlab serve
```

The server prints its address and password. Log in, and choose **Demo** to try a design.
`otree devserver` works too, on scratch data.

To run a lab session with real subjects:

1. Start the server with `python -m pdlab serve --host 0.0.0.0`, so that others can connect.
2. On each computer, open `http://SERVER:8000/room/lab?participant_label=PC01` with its label from
   `seats.txt`, and have the subject press **Start**.
3. Log in on the server. Under **Rooms**, **Lab**, choose the session config and press **Create**.
4. Watch play in the lab session's **Report** tab. It also has the payments and the decision table.
5. Back up with `python -m pdlab backup --out FOLDER/`.

pdlab's full manual is the folder `docs/` of its repository.

| file | holds |
|---|---|
| `settings.py` | The designs, as session configs. |
| `seats.txt` | The labels of the lab's computers. |
| `lab-data/` | The subjects' data and the password. Leave it out when you pass the folder on. |
"""
ARCHIVE_ROW = (
    f"| `{ARCHIVE}` | pdlab as it was when this folder was made. After an upgrade, take this file "
    "and `requirements.txt` from a new folder (`pdlab init`). |\n"
)

# It lists no dependencies, since the lab folder's requirements.txt has them all.
_PROJECT = """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "pdlab"
version = "{version}"
scripts = {{ pdlab = "pdlab.cli:main" }}

[tool.hatch.build.targets.wheel]
packages = {packages}
force-include = {{ "pdlab.pth" = "pdlab.pth" }}
"""


def add_archive(lab: Path) -> None:
    """Put the installed pdlab in a lab folder as a source archive, and in its requirements."""
    project = _PROJECT.format(version=_version(), packages=list(PACKAGES))
    with zipfile.ZipFile(
        lab / ARCHIVE, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
    ) as archive:
        archive.writestr("pyproject.toml", project)
        for name, file in dict(_files()).items():
            archive.write(file, name)
    with (lab / "requirements.txt").open("a", encoding="utf-8") as requirements:
        requirements.write(f"./{ARCHIVE}\n")


def _files() -> Iterator[tuple[Path, Path]]:
    """Each file of pdlab, after the path that it has in a wheel."""
    yield Path(START_UP), CODE / START_UP
    for package in PACKAGES:
        for file in sorted((CODE / package).rglob("*")):
            if "__pycache__" not in file.parts and file.is_file():
                yield file.relative_to(CODE), file
    recipe = (file for file in (TEMPLATE / RECIPE).iterdir() if not file.name.startswith("."))
    for file in (*(TEMPLATE / name for name in FILES), *recipe):
        yield IN_WHEEL.relative_to(CODE) / file.relative_to(TEMPLATE), file


def _version() -> str:
    try:
        return version("pdlab")
    except PackageNotFoundError:  # It runs from a folder, without being installed.
        return "0"
