"""Reading a study file. Each mistake in it is named with its line."""

import hashlib
import json
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from analysis.sfem.models.game_candidates import names_other_games
from analysis.sfem.models.model import make_model
from analysis.study.entries import SECTIONS, Contents, Hypothesis, Regression, StrategyEstimate
from pd_game.dilemma.catalogue import in_folder, strategy_set
from pd_game.errors import PdlabError, unknown
from pd_game.files.text_files import read_text

Place: TypeAlias = Sequence[str | int]
"""The way to a value in the file, such as ("hypothesis", 0, "compare")."""

MOST_BYTES = 50_000
_MOST_MISTAKES = 10
_EXPECTED = {
    "string_type": "a text in quotes",
    "string_pattern_mismatch": "a text that isn't empty",
    "int_type": "a whole number without quotes",
    "float_type": "a number without quotes",
    "bool_type": "true or false",
    "tuple_type": "a list in square brackets",
    "dict_type": 'a table, such as { old = "new" }',
}


@dataclass(frozen=True)
class Study:
    """A study file that has been read and checked.

    Attributes:
        path: The file.
        text: Its text.
        title: The study's title, if it has one.
        config: The name of its session config, if it has one.
        hypotheses: Its hypotheses.
        regressions: Its tables of regressions.
        sfem: Its tables of strategy estimates.
        fingerprint: A hash of all that the file states. Comments and layout don't change it.
        registered: The fingerprint that the file names as the preregistered one, if any.

    Example:
        >>> from pathlib import Path
        >>> from pdlab import read_study
        >>> text = '[[hypothesis]]\\nname = "Decay"\\ncompare = ["round == 1", "round > 1"]'
        >>> _ = Path("study.toml").write_text(text)
        >>> read_study("study.toml").hypotheses[0].description
        'The mean of cooperate where round == 1, minus its mean where round > 1.'
    """

    path: Path
    text: str
    title: str | None
    config: str | None
    hypotheses: tuple[Hypothesis, ...]
    regressions: tuple[Regression, ...]
    sfem: tuple[StrategyEstimate, ...]
    fingerprint: str
    registered: str | None

    @property
    def is_as_registered(self) -> bool | None:
        """Whether the file is the one that was registered; None if it names no registration."""
        return None if self.registered is None else self.registered.lower() == self.fingerprint

    def mistake(self, place: Place, message: str) -> PdlabError:
        """The error for a mistake at some place in the file, with its line."""
        return PdlabError(_at(self.path, _lines(self.text), place, message))

    @contextmanager
    def at(self, *place: str | int) -> Iterator[None]:
        """Report what is refused inside this block as a mistake at that place in the file."""
        try:
            yield
        except PdlabError as error:
            raise self.mistake(place, str(error)) from None

    def strategies(self, number: int) -> list[str | Path] | None:
        """The candidates of a strategy estimate, if it names some. Files lie beside this one."""
        members = self.sfem[number].strategies
        return None if members is None else in_folder(",".join(members), self.path.parent)


def read_study(path: str | Path | Study) -> Study:
    """Read a study file, and check all that can be checked without data.

    Args:
        path: A TOML file with hypotheses, regressions and strategy estimates.

    Returns:
        The study, for `plan`, `report` and `package`.
    """
    if isinstance(path, Study):
        return path
    path, text = Path(path), read_text(path, MOST_BYTES)
    try:
        stated = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        last = f"(at line {len(text.splitlines())}, the last)"
        raise PdlabError(
            f"{path} isn't valid TOML: {str(error).replace('(at end of document)', last)}. Write "
            "texts in straight quotes, numbers with a decimal point and headings in double "
            "brackets, as in where = \"treatment == 'A'\", effect = 0.15 and [[hypothesis]]."
        ) from None
    try:
        contents = Contents.model_validate(stated)
    except ValidationError as error:
        lines = _lines(text)
        mistakes = [_at(path, lines, e["loc"], _explained(e)) for e in _causes(error.errors())]
        raise PdlabError("\n".join(list(dict.fromkeys(mistakes))[:_MOST_MISTAKES])) from None

    stated.pop("registered", None)
    fingerprint = hashlib.sha256(json.dumps(stated, sort_keys=True).encode()).hexdigest()[:16]
    entries = contents.hypothesis, contents.regression, contents.sfem
    study = Study(
        path, text, contents.title, contents.config, *entries, fingerprint, contents.registered
    )
    _check_entries(study)
    return study


def _check_entries(study: Study) -> None:
    """The checks that span several entries or keys."""
    sections = dict(zip(SECTIONS, (study.hypotheses, study.regressions, study.sfem), strict=True))
    if not any(sections.values()):
        raise PdlabError(f"{study.path} has no [[hypothesis]], [[regression]] or [[sfem]].")
    names = set()
    for section, entries in sections.items():
        for number, entry in enumerate(entries):
            if entry.name in names:
                raise study.mistake((section, number, "name"), f'"{entry.name}" is used twice.')
            names.add(entry.name)
    for number, hypothesis in enumerate(study.hypotheses):
        effect = hypothesis.effect or 0
        if hypothesis.is_about_a_rate and abs(effect) > len(hypothesis.cells) / 2:
            raise study.mistake(
                ("hypothesis", number, "effect"),
                f"The mean of {hypothesis.outcome} lies between 0 and 1. For {effect:g} percentage "
                f"points, write effect = {effect / 100:g}.",
            )
    for number, estimate in enumerate(study.sfem):
        if (members := study.strategies(number)) is not None:
            with study.at("sfem", number, "strategies"):
                if names_other_games(members):
                    continue
                candidates = strategy_set(members)
            with study.at("sfem", number, "fixed"):
                make_model(candidates, estimate.trembles, estimate.history, estimate.fixed)


def _causes(errors: list[ErrorDetails]) -> list[ErrorDetails]:
    """The errors without those that only follow from another, as a list's from its member's."""
    parents = {error["loc"][:-1] for error in errors}
    return [error for error in errors if error["loc"] not in parents]


def _explained(error: ErrorDetails) -> str:
    """One of pydantic's errors in our words."""
    place, kind = error["loc"], error["type"]
    key = str(place[2] if len(place) > 2 else place[0])
    if kind == "value_error":
        return str(error["ctx"]["error"])
    if kind == "missing":
        return f"This [[{place[0]}]] needs the key {key}."
    if kind == "extra_forbidden":
        if len(place) > 1 and key in Contents.model_fields:
            return f"The key {key} must stand at the top, before the first [[...]]."
        owner = SECTIONS[str(place[0])] if len(place) > 1 else Contents
        return str(unknown("key", key, owner.model_fields))
    if len(place) <= 2 and key in SECTIONS:
        return f"Begin each {key} with [[{key}]], in double brackets."
    if kind in _EXPECTED:
        return f"{key} must be {_EXPECTED[kind]}."
    return f"{key}: {error['msg']}."


def _lines(text: str) -> dict[tuple[str | int, ...], int]:
    """The line on which each key and entry begins.

    tomllib keeps no positions, so this parses ever more of the file and notes what has appeared.
    """
    found: dict[tuple[str | int, ...], int] = {}
    lines, begun = text.split("\n"), 1
    for end, line in enumerate(lines, 1):
        if begun == end and line.strip()[:1] in ("", "#"):
            begun += 1
            continue
        try:
            so_far = tomllib.loads("\n".join(lines[:end]))
        except tomllib.TOMLDecodeError:  # A list or a text goes on.
            continue
        found = dict.fromkeys(_places(so_far, ()), begun) | found
        begun = end + 1
    return found


def _places(value: Any, place: tuple[str | int, ...]) -> Iterator[tuple[str | int, ...]]:
    yield place
    if isinstance(value, dict | list) and len(place) < 3:
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _places(inner, (*place, key))


def _at(path: Path, lines: dict[tuple[str | int, ...], int], place: Place, message: str) -> str:
    """The message after the line of its place or, if the file lacks that, of what would hold it."""
    around = (tuple(place[:depth]) for depth in range(len(place), -1, -1))
    return f"{path}, line {next((lines[one] for one in around if one in lines), 1)}: {message}"
