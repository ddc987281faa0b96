"""The software that made a package's report: its versions, and a copy of pdlab to install."""

import io
import platform
import re
import zipfile
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

_PACKAGES = ("analysis", "bots", "pd_game", "pd_indefinite", "pd_lab", "pd_people", "pdlab")
_LICENCE = "licenses/LICENSE"
_ENDINGS = (".py", ".pyi", ".toml", ".txt", ".csv", ".json", ".css", ".js", ".html")


def versions() -> dict[str, str]:
    """The versions of pdlab and Python, and the kind of computer."""
    return {
        "pdlab": _version("pdlab") or "unknown",
        "python": platform.python_version(),
        "system": f"{platform.system()} {platform.machine()}",
    }


def requirements() -> str:
    """A requirements.txt that pins each library that pdlab needs to the version in use."""
    needed = (metadata.requires("pdlab") or []) if _version("pdlab") else []
    names = [re.split(r"[^\w.-]", line)[0] for line in needed if "extra ==" not in line]
    pins = [f"{name}=={version}\n" for name in names if (version := _version(name))]
    return f"# Install these beside pdlab {versions()['pdlab']}.\n" + "".join(pins)


def wheel() -> tuple[str, bytes]:
    """The file name and content of a wheel of the pdlab that is running, for pip to install."""
    version = _version("pdlab") or "0"
    files: dict[str, bytes | str] = {}
    for package in _PACKAGES:
        spec = find_spec(package)
        assert spec and spec.origin
        folder = Path(spec.origin).parent
        for path in sorted(folder.rglob("*")):
            if path.suffix in _ENDINGS and path.is_file():
                files[path.relative_to(folder.parent).as_posix()] = path.read_bytes()
    about = f"pdlab-{version}.dist-info"
    files[f"{about}/METADATA"] = (
        f"Metadata-Version: 2.1\nName: pdlab\nVersion: {version}\nLicense: MIT\n"
    )
    files[f"{about}/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files[f"{about}/entry_points.txt"] = "[console_scripts]\npdlab = pdlab.cli:main\n"
    if _version("pdlab") and (licence := metadata.distribution("pdlab").read_text(_LICENCE)):
        files[f"{about}/{_LICENCE}"] = licence
    files[f"{about}/RECORD"] = "".join(f"{name},,\n" for name in [*files, f"{about}/RECORD"])
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return f"pdlab-{version}-py3-none-any.whl", content.getvalue()


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None
