"""Every public name explains itself, and the examples in all docstrings run."""

import doctest
import inspect
import re
from importlib import import_module

import pytest

from tests.support import ROOT

PACKAGES = ("pdlab", "pd_game", "bots", "analysis")
PUBLIC = {name: package for package in PACKAGES for name in import_module(package).__all__}


def modules_with_examples():
    packages = (*PACKAGES, "pd_lab", "pd_people")
    files = [file for package in packages for file in sorted((ROOT / package).rglob("*.py"))]
    return [
        ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for file in files
        if ">>> " in file.read_text("utf-8")
    ]


def arguments(thing):
    """What a function or class takes. A result's private fields are none of the user's concern."""
    if inspect.isclass(thing) and not inspect.isfunction(thing.__init__):
        return getattr(thing, "_fields", ())
    parameters = inspect.signature(thing).parameters
    return [name for name in parameters if not name.startswith("_")]


def described(thing):
    """The names under Args or Attributes, and the fields that have a string under them."""
    names = re.findall(r"^    \*{0,2}(\w+):", inspect.getdoc(thing), re.M)
    for kind in getattr(thing, "__mro__", ()):
        if kind.__module__.partition(".")[0] in PACKAGES:
            names += re.findall(r'^    (\w+): .*\n    """', inspect.getsource(kind), re.M)
    return names


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_its_arguments_and_result(name):
    thing = getattr(import_module(PUBLIC[name]), name)
    assert re.search(rf"`{name}\b", (ROOT / "docs" / "reference" / "api.md").read_text("utf-8"))
    if not (inspect.isclass(thing) or inspect.isfunction(thing)):
        return
    assert set(arguments(thing)) - set(described(thing)) == set()
    if inspect.isfunction(thing) and inspect.signature(thing).return_annotation is not None:
        assert "Returns:" in thing.__doc__


@pytest.mark.parametrize("module", modules_with_examples())
@pytest.mark.slow
def test_examples(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, _ = doctest.testmod(import_module(module), verbose=False)
    assert failed == 0
