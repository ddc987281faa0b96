"""The names of players and of games: ``kind:argument?key=value&key=value``."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self

from pd_game.errors import PdlabError
from pd_game.files.validation import Model, validated

MOST_CHARACTERS = 1000
_SECRETS = {"key", "api_key", "apikey", "api-key", "token", "password", "secret"}


@dataclass(frozen=True)
class Name:
    """A name as it was typed, in `text`, and split into its three parts."""

    what: ClassVar[str]
    text: str
    kind: str
    argument: str
    options: Mapping[str, str]

    @classmethod
    def parse(cls, text: str) -> Self:
        """Split at the first question mark and the first colon before it."""
        text = text.strip()
        if len(text) > MOST_CHARACTERS:
            raise PdlabError(f"A {cls.what} name can have at most {MOST_CHARACTERS} characters.")
        head, _, query = text.partition("?")
        if any(character < " " for character in head):
            raise PdlabError(
                f"The {cls.what} name {head!r} has a control character. In Python, write a "
                "Windows path with / in place of each backslash."
            )
        kind, _, argument = head.partition(":")
        argument = argument.strip().strip('"')  # Windows copies a path with quotes around it.
        options: dict[str, str] = {}
        where = f"{cls.what.capitalize()} {head}"
        for option in filter(None, query.split("&")):
            key, equals, value = option.partition("=")
            key = key.strip().lower()
            if key in _SECRETS:
                raise PdlabError(
                    f"{where}: a name is exported, so it must not hold a key. Put the key "
                    "in an environment variable and name that with key_env=NAME."
                )
            if not equals or key in options:
                raise PdlabError(f"{where}: write each option once, as key=value.")
            options[key] = value.strip()
        return cls(text, kind.strip().lower(), argument, options)

    @property
    def head(self) -> str:
        """The name without its options."""
        return self.text.partition("?")[0]

    @property
    def path(self) -> Path:
        """The argument as a file."""
        path = Path(self.argument)
        return path.expanduser() if path.parts[:1] == ("~",) else path

    def spelled(self, argument: str) -> str:
        """The name as it is exported, with `argument` in place of the one that was typed.

        Give the argument's standard spelling, so that letter case doesn't make two players of one.
        """
        name = f"{self.kind}:{argument}" if argument else self.kind
        query = "&".join(f"{key}={value}" for key, value in self.options.items())
        return f"{name}?{query}" if query else name

    def read_options(self, model: type[Model]) -> Model:
        """The options as a pydantic model, which should forbid extra keys."""
        return validated(model, self.options, f"{self.what.capitalize()} {self.head}")
