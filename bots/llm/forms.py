"""The forms a reply must take. Nothing is ever read out of the reasoning."""

import json
import re
from dataclasses import dataclass, replace
from typing import Any, Self

from bots.llm.options import Output
from pd_game.player import Chat

_EMPHASIS = str.maketrans("", "", "*`")
_CODE_FENCE = re.compile(r"\A```(json)?|```\Z", re.IGNORECASE)


@dataclass(frozen=True)
class Form:
    """A JSON object with `fields` after the reasoning, or a last line ``KEYWORD: a; b``.

    The first fields may be `notes`, each of which has a heading of its own above that line. A form
    that `takes_any_number` reads one even if it isn't among the listed values.
    """

    output: Output
    keyword: str
    fields: dict[str, dict[str, Any]]
    reasoning_characters: int | None = None
    notes: tuple[str, ...] = ()
    takes_any_number: bool = False

    def with_notes(self, names: tuple[str, ...], characters: int) -> Self:
        """The form with these notes. Their limit is in the schema only if the reasoning's is."""
        field = {"type": "string"} | (
            {"maxLength": characters} if self.reasoning_characters else {}
        )
        return replace(self, fields=dict.fromkeys(names, field) | self.fields, notes=names)

    def request_fields(self) -> dict[str, Any]:
        if self.output == "line":
            return {}
        limit = {"maxLength": self.reasoning_characters} if self.reasoning_characters else {}
        properties = {"reasoning": {"type": "string", **limit}, **self.fields}
        schema = {
            "type": "object",
            "properties": properties,
            "required": list(properties),
            "additionalProperties": False,
        }
        described = {"name": self.keyword, "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    def read(self, reply: str) -> list[Any] | None:
        """A value for each field, or None unless the reply has exactly this form."""
        if self.output == "schema":
            texts = self._from_json(reply)
        else:
            texts = self._notes_from_lines(reply) + self._from_line(reply)
        if len(texts) != len(self.fields):
            return None
        values = [
            _number(text) if self.takes_any_number and "enum" in field else _value(text, field)
            for text, field in zip(texts, self.fields.values(), strict=True)
        ]
        return None if None in values else values

    def _from_json(self, reply: str) -> list[str]:
        """The fields' values in a JSON object, or none if the reply is no such object.

        Servers that don't enforce the schema let a code fence or a raw line break through, and
        values of any type. Free text must be a string, as anything else could hold the reasoning.
        """
        try:
            bare = _CODE_FENCE.sub("", reply.strip())
            pairs = json.loads(bare, object_pairs_hook=tuple, strict=False)
        except (ValueError, RecursionError):
            return []
        if not isinstance(pairs, tuple) or len(content := dict(pairs)) < len(pairs):
            return []
        return [
            str(content[name])
            for name, field in self.fields.items()
            if isinstance(content.get(name), str if _is_free_text(field) else str | int | float)
        ]

    def _notes_from_lines(self, reply: str) -> list[str]:
        """What follows each note's last heading, up to the next. If one is missing, none."""
        rest, texts = reply.strip().rpartition("\n")[0], []
        for name in reversed(self.notes):
            *before, text = re.split(rf"(?im)^([*` ]*{name}[*` ]*:[*`]*)", rest)
            if not before:
                return []
            rest = "".join(before[:-1])
            texts.append(text)
        return texts[::-1]

    def _from_line(self, reply: str) -> list[str]:
        keyword, colon, rest = reply.strip().rpartition("\n")[2].partition(":")
        if not colon or keyword.translate(_EMPHASIS).strip().casefold() != self.keyword:
            return []
        if all(map(_is_free_text, self.fields.values())):
            return [rest.strip().strip("*") if keyword.startswith("*") else rest]
        texts = rest.translate(_EMPHASIS).strip().removesuffix(".").split(";")
        return texts if len(texts) == len(self.fields) - len(self.notes) else []


def choice_form(output: Output, labels: tuple[str, ...], characters: int | None) -> Form:
    return Form(output, "choice", {"choice": {"type": "string", "enum": list(labels)}}, characters)


def answers_form(output: Output, questions: int, characters: int | None) -> Form:
    fields = {f"answer_{number}": {"type": "number"} for number in range(1, questions + 1)}
    return Form(output, "answers", fields, characters)


def message_form(output: Output, chat: Chat, characters: int | None) -> Form:
    """Free text, or the number of an entry of the menu, where 0 is silence.

    Not every server takes a limit on length in a schema. So it is put there only for those that
    get one for the reasoning.
    """
    field: dict[str, Any] = {"type": "string"}
    if chat.menu:
        field["enum"] = [str(number) for number in range(len(chat.menu) + 1)]
    elif characters:
        field["maxLength"] = chat.most_characters
    return Form(output, "message", {"message": field}, characters)


def _is_free_text(field: dict[str, Any]) -> bool:
    return field["type"] == "string" and "enum" not in field


def _value(text: str, field: dict[str, Any]) -> str | float | None:
    if _is_free_text(field):
        # One line of printable text: JSON can spell characters that no file or database takes.
        return "".join(filter(str.isprintable, " ".join(text.split())))
    if "enum" in field:
        text = text.strip().casefold()
        return next((label for label in field["enum"] if label.casefold() == text), None)
    return _number(text)


def _number(text: str) -> float | None:
    number = re.fullmatch(r"(-?\d{1,20}(?:\.\d+)?(?:e[-+]\d{1,2})?) ?%?", text.strip().casefold())
    return float(number[1]) if number else None
