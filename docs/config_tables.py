"""Writes the reference's tables from the definitions of the keys, configs and columns.

A table stands between a marker, such as `<!-- keys: delta..noise, seed -->`, and `<!-- end -->`.
A key's description is the string under its field. It is read from the source here, so that it
costs nothing when pdlab runs.
"""

import ast
import inspect
import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal, get_args, get_origin

from pydantic.fields import FieldInfo

from pd_game.table import (
    CORE,
    OF_CERTAIN_ROUNDS,
    OF_FAILED_GAMES,
    OF_MODELS,
    OF_OTHER_FILES,
    OF_OTHER_GAMES,
    OF_THE_LAB,
    STAGES,
    Column,
)
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.variants import SESSION_WIDE, TREATMENT_WIDE
from pd_lab.design.keys import GROUPS, Settings
from pd_lab.output import column_index
from pd_lab.output.columns import OF_STEPS, OF_SUBJECTS
from pd_lab.steps import STEPS
from pdlab.lab.folder import read_settings

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "docs" / "reference" / name for name in ("config.md", "formats.md")]

_MODELS: list[type[Settings]] = [*GROUPS, *(step.Settings for step in STEPS)]
_COLUMNS = {
    "core": (*CORE, *OF_OTHER_GAMES, *OF_MODELS, *OF_OTHER_FILES),
    "lab": (*OF_THE_LAB, *OF_CERTAIN_ROUNDS, *STAGES, *OF_FAILED_GAMES),
    "steps": OF_STEPS,
    "subjects": OF_SUBJECTS,
}
_PRESETS = ("kasberger_", "df2011_")  # The page describes these grids in its text.
_MARKED = re.compile(r"(<!-- (keys|scope|configs|columns):? ?([^>]*) -->\n).*?(<!-- end -->)", re.S)


def with_tables(page: str) -> str:
    """The page with the text between each pair of markers written anew."""

    def fill(match: re.Match[str]) -> str:
        start, kind, listed, end = match.groups()
        if kind == "keys":
            text = _keys_table(_unlisted(page) if listed == "others" else _expand(listed))
        elif kind == "columns":
            text = _columns_table(_COLUMNS[listed])
        elif kind == "scope":
            text = _scope()
        else:
            text = _configs_table()
        return f"{start}\n{text}\n\n{end}"

    return _MARKED.sub(fill, page)


def _expand(listed: str) -> list[str]:
    """The keys in a marker's list, where `a..b` is all from a to b as they are defined."""
    defined, keys = list(DEFAULTS), []
    for entry in listed.split(", "):
        first, _, last = entry.partition("..")
        keys += defined[defined.index(first) : defined.index(last or first) + 1]
    return keys


def _unlisted(page: str) -> list[str]:
    """The keys that no marker of the page lists, so that a new step's need no edit there."""
    markers = [each for _, kind, each, _ in _MARKED.findall(page) if kind == "keys"]
    listed = {key for each in markers if each != "others" for key in _expand(each)}
    return [key for key in DEFAULTS if key not in listed]


def _keys_table(keys: Iterable[str]) -> str:
    rows = []
    for key in keys:
        (model,) = (model for model in _MODELS if key in model.model_fields)
        if key not in _descriptions(model):
            raise ValueError(f"Describe {key} in a string under its field in {model.__module__}.")
        field = model.model_fields[key]
        rows.append([f"`{key}`", _values(field), _descriptions(model)[key]])
    return _table(["key", "**default**; allowed values", "meaning"], rows)


@cache
def _descriptions(model: type[Settings]) -> dict[str, str]:
    """The string under each of a class's fields."""
    (definition,) = ast.parse(textwrap.dedent(inspect.getsource(model))).body
    found = {}
    for statement, following in pairwise(definition.body):
        match statement, following:
            case ast.AnnAssign(target=ast.Name(key)), ast.Expr(ast.Constant(text)):
                found[key] = " ".join(text.split())
    return found


def _values(field: FieldInfo) -> str:
    """A field's default in bold, and then its other choices or its range."""
    if field.annotation in (int, float):
        return "; ".join(filter(None, [f"**{_number(field.default)}**", _range(field)]))
    if field.default == "":
        return "text"
    choices = get_args(field.annotation) if get_origin(field.annotation) is Literal else ()
    others = [f"`{word}`" for word in choices if word != field.default]
    return ", ".join([f"**`{field.default}`**", *others])


def _range(field: FieldInfo) -> str:
    """The limits of a number, in words."""
    words = {"ge": "from", "gt": "above", "le": "up to", "lt": "to below"}
    limits = [
        f"{word} {_number(getattr(limit, name))}"
        for limit in field.metadata
        for name, word in words.items()
        if hasattr(limit, name)
    ]
    return re.sub(r"from (\S+) (?:up )?to", r"\1 to", " ".join(limits))


def _number(value: float) -> str:
    return f"{value:,.10g}".replace("-", "−")


def _scope() -> str:
    def listed(keys: set[str]) -> str:
        return ", ".join(f"`{key}`" for key in DEFAULTS if key in keys)

    return (
        f"A treatment or a part can change any key but {listed(SESSION_WIDE)}.\n"
        f"Nor can a part change {listed(TREATMENT_WIDE)}."
    )


def _configs_table() -> str:
    _, configs = read_settings(ROOT)
    rows = [
        [f"`{name}`", config["display_name"]]
        for name, config in configs.items()
        if not name.startswith(_PRESETS)
    ]
    return _table(["name", "design"], rows)


def _columns_table(columns: Iterable[Column]) -> str:
    rows = []
    for column in columns:
        values = ", ".join(f"`{value}`" for value in column.values)
        rows.append([f"`{column.name}`", column.meaning + (f" One of {values}." if values else "")])
    return _table(["column", "meaning"], rows)


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|---" * len(header) + "|", *map(line, rows)])


if __name__ == "__main__":
    column_index.FILE.write_text(column_index.index_text(OF_STEPS), "utf-8", newline="\n")
    for page in PAGES:
        page.write_text(with_tables(page.read_text("utf-8")), "utf-8", newline="\n")
