"""The package as users install it."""

import importlib
import os
import subprocess
import sys
import tomllib
import zipfile

import pytest
from packaging.requirements import Requirement

from pdlab import init
from tests.support import ROOT


def build_wheel(source, out):
    build = [sys.executable, "-m", "build", "--no-isolation", "--wheel", "--outdir", out, source]
    subprocess.run(build, check=True, capture_output=True)
    (wheel,) = out.glob("*.whl")
    return wheel


def test_a_built_wheel_runs_the_experiment_outside_the_checkout(tmp_path):
    zipfile.ZipFile(build_wheel(ROOT, tmp_path)).extractall(tmp_path / "site")

    def python(code, cwd):
        env = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        done = subprocess.run(
            [sys.executable, "-c", code], cwd=cwd, env=env, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout + done.stderr

    python("import pdlab; pdlab.init('lab')", tmp_path)
    log = python(
        "import sys; from otree.main import execute_from_command_line as run;"
        "sys.argv[1:] = ['test', 'pd_finite']; run();"
        "print(sys.modules['pd_indefinite.pages'].__file__)",
        tmp_path / "lab",
    )
    assert "Bots completed session" in log
    assert str(tmp_path / "site" / "pd_indefinite") in log
    assert (tmp_path / "lab" / "settings.py").read_bytes() == (ROOT / "settings.py").read_bytes()


@pytest.mark.parametrize("installed", [False, True])
def test_a_lab_folders_archive_builds_the_wheel_that_a_colleague_needs(tmp_path, installed):
    """An installed pdlab has its files in other places than a checkout."""
    from_checkout = zipfile.ZipFile(build_wheel(ROOT, tmp_path / "own"))
    from_checkout.extractall(tmp_path / "site")
    lab = tmp_path / "lab"
    if installed:
        code = "import pdlab; pdlab.init('../lab')"
        subprocess.run([sys.executable, "-c", code], cwd=tmp_path / "site", check=True)
    else:
        init(lab)
    archive = (lab / "requirements.txt").read_text("utf-8").splitlines()[-1]
    assert "pip install -r requirements.txt" in (lab / "README.md").read_text("utf-8")
    zipfile.ZipFile(lab / archive).extractall(tmp_path / "source")
    from_archive = zipfile.ZipFile(build_wheel(tmp_path / "source", tmp_path / "colleague"))
    assert code_in(from_archive) == code_in(from_checkout)


def code_in(wheel):
    names = [name for name in wheel.namelist() if ".dist-info" not in name or "entry" in name]
    return {name.rpartition(".dist-info")[2]: wheel.read(name) for name in names}


def test_help_imports_nothing_heavy():
    code = "import sys, pdlab.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"numpy", "pandas", "pydantic", "otree", "openai", "rich"} & set(loaded) == set()


def test_requirements_pin_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    pins = [Requirement(line) for line in lines if not line.startswith("#")]
    for needed in map(Requirement, project["dependencies"]):
        versions = [next(iter(pin.specifier)).version for pin in pins if pin.name == needed.name]
        assert versions, needed
        assert all(version in needed.specifier for version in versions)


@pytest.mark.parametrize("name", ["pdlab", "pd_game", "bots", "analysis"])
def test_every_public_name_loads_and_is_in_the_reference(name):
    package = importlib.import_module(name)
    reference = (ROOT / "docs" / "reference" / "api.md").read_text("utf-8")
    for public in package.__all__:
        assert type(getattr(package, public)) is not type(package)
        assert f"`{public}`" in reference or f"`{public}(" in reference
