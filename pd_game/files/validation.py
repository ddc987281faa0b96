"""Checking users' settings and files against a pydantic model, in pdlab's own words."""

import json
from pathlib import Path
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from pd_game.errors import PdlabError, unknown
from pd_game.files.text_files import read_text

Model = TypeVar("Model", bound=BaseModel)


def validated(model: type[Model], data: Any, where: str) -> Model:
    """`data` as a `model`, or an error that starts with `where` and names each fault."""
    try:
        return model.model_validate(data)
    except ValidationError as error:
        faults = [_explain(model, fault) for fault in error.errors()[:5]]
        raise PdlabError(f"{where}: {' '.join(faults)}") from None


def _explain(model: type[BaseModel], fault: Any) -> str:
    """One of pydantic's faults as a sentence."""
    place = ".".join(str(part) for part in fault["loc"])
    if fault["type"] == "extra_forbidden":
        return str(unknown("key", place, model.model_fields if len(fault["loc"]) == 1 else ()))
    if fault["type"] == "missing":
        return f"{place} is missing."
    if fault["type"] == "value_error":
        return f"{place + ': ' if place else ''}{fault['ctx']['error']}"
    reason = fault["msg"].replace("Input should", "it should")
    return f"{place or 'the content'} is {fault['input']!r:.60}; {reason}."


def check_version(content: object, newest: int, where: str | Path) -> None:
    """Refuse stored JSON whose "version" is later than the `newest` that this pdlab reads."""
    version = content.get("version") if isinstance(content, dict) else None
    if isinstance(version, int) and version > newest:
        raise PdlabError(
            f"{where} has format version {version}, from a newer pdlab; this one reads up to "
            f"version {newest}. Update pdlab."
        )


def read_json(path: str | Path, most_bytes: int) -> Any:
    """The content of a JSON file. A key given twice is an error, as one value would be lost."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        content: dict[str, Any] = {}
        for key, value in pairs:
            if key in content:
                raise PdlabError(f'{path}: "{key}" is given twice.')
            content[key] = value
        return content

    try:
        return json.loads(read_text(path, most_bytes), object_pairs_hook=without_repeats)
    except json.JSONDecodeError as error:
        raise PdlabError(f"{path}, line {error.lineno}: not valid JSON ({error.msg}).") from None
    except RecursionError:
        raise PdlabError(f"{path} is nested too deeply to be read as JSON.") from None
