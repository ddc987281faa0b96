"""The key `factors`, whose levels are crossed into treatments."""

import json
import math
import re
from collections.abc import Collection, Mapping
from itertools import combinations, product
from typing import Any, NamedTuple

from pd_game import table
from pd_game.errors import PdlabError, pick
from pd_lab.config.variants import SESSION_WIDE, Variants
from pd_lab.steps import STEPS

MOST_TREATMENTS = 100

_EXAMPLE = 'factors=dict(rival=dict(people={}, bot=dict(opponent="TFT")), delta=[0.75, 0.9])'
_COLUMNS = {
    *table.names((*table.CORE, *table.OF_OTHER_FILES, table.SIDE, *table.OF_THE_LAB)),
    *table.names((*table.STAGES, *(column for step in STEPS for column in step.codebook))),
    *("cooperate", "game", "group", "role", "others_actions"),
}


class Cell(NamedTuple):
    """A treatment: the keys that it `changes`, and the name of its level of each factor.

    The name is None where the factor's column holds the value of the config key of that name.
    """

    changes: Mapping[str, Any]
    levels: Mapping[str, str | None]


class _Level(NamedTuple):
    label: str
    changes: Mapping[str, Any]
    name: str | None


def cross(factors: str, keys: Collection[str]) -> dict[str, Cell]:
    """The treatments by name, given the `factors` as JSON and all valid config `keys`.

    The last factor changes fastest.
    """
    if not factors.strip():
        return {}
    levels = {name: _levels(name, given, keys) for name, given in _read(factors).items()}
    if (count := math.prod(map(len, levels.values()))) > MOST_TREATMENTS:
        raise PdlabError(f"factors gives {count:,} treatments; the limit is {MOST_TREATMENTS}.")
    set_by = {name: {key for each in own for key in each.changes} for name, own in levels.items()}
    for first, second in combinations(levels, 2):
        if both := set_by[first] & set_by[second]:
            raise PdlabError(f"The factors {first} and {second} both set {min(both)}.")
    cells = {
        "-".join(level.label for level in chosen): Cell(
            {key: value for level in chosen for key, value in level.changes.items()},
            {factor: level.name for factor, level in zip(levels, chosen, strict=True)},
        )
        for chosen in product(*levels.values())
    }
    if len(cells) < count:
        raise PdlabError("factors gives two treatments the same name. List each level once.")
    return cells


def with_own_keys(cells: dict[str, Cell], listed: Variants) -> dict[str, Cell]:
    """The cells, with the further keys that `treatments` gives to some, such as exchange rates."""
    crossed, cells = {key for cell in cells.values() for key in cell.changes}, dict(cells)
    for given, changes in listed.items():
        name = pick("treatment of the factors", given, cells)
        if both := crossed & changes.keys():
            raise PdlabError(f"The factors already set {min(both)}, so treatments can't.")
        cells[name] = Cell({**cells[name].changes, **changes}, cells[name].levels)
    return cells


def _read(factors: str) -> dict[str, Any]:
    try:
        read = json.loads(factors)
    except (ValueError, RecursionError):
        read = None
    if not isinstance(read, dict) or not read:
        raise PdlabError(f"Can't read factors. Write {_EXAMPLE}, or the same as JSON.")
    return read


def _levels(factor: str, given: Any, keys: Collection[str]) -> list[_Level]:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,31}", factor):
        raise PdlabError(
            f'The factor "{factor[:40]}" becomes a column, so its name must be up to 32 small '
            "letters, digits and underscores, beginning with a letter. The payoffs R, S, T and P "
            "are the keys reward, sucker, temptation and punishment."
        )
    if isinstance(given, list):
        levels = _values(factor, given, keys)
    elif isinstance(given, dict) and all(isinstance(each, dict) for each in given.values()):
        levels = _named(factor, given, keys)
    else:
        raise PdlabError(f"Can't read the factor {factor} in factors. Write {_EXAMPLE}.")
    if len(levels) < 2:
        raise PdlabError(f"The factor {factor} in factors needs two or more levels.")
    if shared := SESSION_WIDE & {key for level in levels for key in level.changes}:
        raise PdlabError(f"{min(shared)} holds for the whole lab session, not for a factor.")
    return levels


def _values(key: str, values: list[Any], keys: Collection[str]) -> list[_Level]:
    if key not in keys:
        raise PdlabError(
            f"The factor {key} lists values, but is no config key. Give each of its levels a name "
            f"and keys: {_EXAMPLE}."
        )
    if key == "game":  # A game's name is too long for a treatment's, and has commas.
        return [_Level(f"game{n}", {key: value}, None) for n, value in enumerate(values, 1)]
    return [
        _Level(f"{key}{'' if type(value) in (int, float) else '_'}{value}", {key: value}, None)
        for value in values
    ]


def _named(factor: str, levels: dict[str, dict[str, Any]], keys: Collection[str]) -> list[_Level]:
    is_column = factor in _COLUMNS
    values = {str(changes.get(factor)) for changes in levels.values()}
    if is_column and (factor not in keys or len(values) < len(levels)):
        raise PdlabError(
            f"The factor {factor} has the name of a column of the decision table. Give it another."
        )
    if not all(name.strip() for name in levels):
        raise PdlabError(f"A level of the factor {factor} has no name.")
    return [_Level(name, changes, None if is_column else name) for name, changes in levels.items()]
