"""The shipped texts, and an experimenter's file that replaces some of them.

Texts are plain text, with $names for values. Those of the decision page and the payment are in
words/*.toml, and each step has its own beside its module.
"""

import json
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from string import Template

from pd_game.errors import PdlabError, unknown
from pd_game.files.toml_files import read_toml
from pd_lab.content.wording import Wording
from pd_lab.design.design import Design
from pd_lab.steps import STEPS

TEXTS_VERSION = 1


@cache
def shipped(language: str) -> Mapping[str, str]:
    """Each shipped text by its key."""
    texts = tomllib.loads(_own_texts(language))
    del texts["version"]
    for step in STEPS:
        texts |= step.texts_in(language)
    return texts


def texts_template(language: str) -> str:
    """All shipped texts as TOML, from which to start a `texts_file`."""
    lines = [_own_texts(language)]
    written: set[str] = set()
    for step in STEPS:
        texts = step.texts_in(language)
        if keys := [key for key in texts if key not in written]:  # Steps can share a file.
            lines.append(f"# {step.name}")
            lines += [f"{key} = {json.dumps(texts[key], ensure_ascii=False)}" for key in keys]
            lines.append("")
            written.update(keys)
    return "\n".join(lines)


def read_texts(path: str | Path) -> dict[str, str]:
    """The experimenter's own texts, which replace the shipped ones of the same key."""
    texts = read_toml(path, TEXTS_VERSION)
    for key in ("decimal_mark", "consent"):
        if texts.get(key) == "":
            raise PdlabError(f"{path}: {key} can't be empty.")
    say = Wording(Design(), shipped("en"))
    everywhere = [*say.values, *(name for step in STEPS for name in step(say).values())]
    for key, text in texts.items():
        if key not in shipped("en"):
            raise PdlabError(f"{path}: {unknown('text', key, shipped('en'))}")
        if not isinstance(text, str) or not Template(text).is_valid():
            raise PdlabError(f"{path}: {key} must be text in quotes, with $$ for a dollar sign.")
        valid = [*everywhere, *Template(shipped("en")[key]).get_identifiers()]
        for name in Template(text).get_identifiers():
            if name not in valid:
                raise PdlabError(f"{path}, {key}: {unknown('value', name, valid)}")
    return texts


def _own_texts(language: str) -> str:
    return (Path(__file__).with_name("words") / f"{language}.toml").read_text("utf-8")
