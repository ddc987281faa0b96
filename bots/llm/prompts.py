"""The words a model reads: template files, filled in from the rules."""

import hashlib
import json
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from string import Template
from typing import Self

from bots.source import Seat
from pd_game.dilemma.game import Action, as_dilemma, opposite
from pd_game.errors import PdlabError, unknown, warn
from pd_game.files.text_files import read_text
from pd_game.player import Chat, Rules

BUILT_IN = Path(__file__).with_name("templates")
MOST_BYTES = 200_000

# The names of the templates that only a chat, or only imperfect monitoring, needs start so.
_CHAT, _SIGNALS = "chat", "signals_"
_ESSENTIAL = (
    *("instructions", "control", "wrong", "decision", "result", "unusable"),
    *("signals_instructions", "signals_result", "chat_received", "chat_free", "chat_menu"),
)
_OF_THE_RULES = (
    *("first", "second", "first_first", "first_second", "second_first", "second_second"),
    *("delta_percent", "noise_percent", "known_length", "block_length", "persona"),
    *("signal_error_percent", "most_characters"),
)
_OF_A_ROUND = ("match", "round", "intended", "own", "other", "points", "other_points", "total")
_FURTHER_PLACEHOLDERS = {
    "instructions": ("ending", "noise"),
    "control": ("questions", "format"),
    "wrong": ("wrong", "format"),
    "unusable": ("format",),
    "decision": ("match", "round", "total", "ending", "noise", "format"),
    **dict.fromkeys(("result", "switched", "stand_in"), _OF_A_ROUND),
    "signals_instructions": ("ending", "noise", "monitoring"),
    "signals_result": tuple(name for name in _OF_A_ROUND if name != "other_points"),
    "signals_own": ("match", "round", "own_signal"),
    "chat": ("when",),
    "chat_received": ("match", "round", "message"),
    "chat_free": ("match", "round", "total", "format"),
    "chat_menu": ("match", "round", "total", "format", "menu"),
    "chat_too_long": ("format",),
}


@dataclass(frozen=True)
class Labels:
    """What the model calls the two actions, and which of them it is shown first."""

    cooperate: str
    defect: str
    first_action: Action

    @classmethod
    def at(cls, seat: Seat, labels: str, chat: Chat | None = None, first: int = 0) -> Self:
        """The labels of one player. Any four seats in a row have each meaning with each order once.

        `first` says with which of the four variants the seats begin. Partners who talk must mean
        the same by a label, so with a `chat` only the order varies.
        """
        number = seat.number + first
        cooperate, defect = labels.split(",")
        if chat:
            cooperate, defect = chat.labels
        elif number % 2:
            cooperate, defect = defect, cooperate
        return cls(cooperate, defect, "D" if (number // 2 + seat.side) % 2 else "C")

    def of(self, action: Action) -> str:
        return self.cooperate if action == "C" else self.defect

    @property
    def in_order(self) -> tuple[str, str]:
        return self.of(self.first_action), self.of(opposite(self.first_action))


@dataclass(frozen=True)
class Templates:
    """The text of each template, by its file's name without the ending."""

    texts: Mapping[str, str]
    persona: str = ""

    @classmethod
    def load(cls, folder: str = "", persona: str = "") -> Self:
        """The built-in templates, each replaced by the file of its name in `folder`, if any."""
        texts = {path.stem: _read(path) for path in BUILT_IN.glob("*.txt")}
        files = Path(folder).glob("*") if folder else ()
        own = [path for path in files if path.suffix.lower() == ".txt"]
        if folder and not own:
            raise PdlabError(
                f"{folder} is no folder of .txt templates. `pdlab prompts FOLDER` makes one."
            )
        for path in own:
            name = path.stem.lower()
            if name not in texts:
                raise unknown("template", path.name, sorted(f"{known}.txt" for known in texts))
            texts[name] = _read(path)
            if not texts[name] and name in _ESSENTIAL:
                raise PdlabError(f"{path} is empty. Delete it to use the built-in template.")
            _check_placeholders(path, texts[name], _FURTHER_PLACEHOLDERS.get(name, ()))
            if name == "chat_received" and "message" not in Template(texts[name]).get_identifiers():
                raise PdlabError(f"{path} must hold $message, the partner's words.")
        if persona and not any(
            "persona" in Template(text).get_identifiers() for text in texts.values()
        ):
            raise PdlabError(f"A persona is given, but no template in {folder} uses $persona.")
        return cls(texts, persona)

    @cached_property
    def version(self) -> str:
        """A hash that changes with any word of any template."""
        content = json.dumps([self.texts, self.persona], sort_keys=True)
        return hashlib.sha256(content.encode()).hexdigest()[:12]

    def needed_for(self, rules: Rules) -> Self:
        """The templates that these rules use: of a chat or of signals only if there are any."""
        unused = []
        if not rules.chat:
            unused.append(_CHAT)
        if rules.monitoring == "perfect":
            unused.append(_SIGNALS)
        texts = self.texts.items()
        return replace(
            self, texts={n: text for n, text in texts if not n.startswith(tuple(unused))}
        )

    def warn_of_unused_edits(self, rules: Rules) -> None:
        """Warn of each edited template that the model won't read.

        Under imperfect monitoring some templates give way to others, which may be unedited.
        """
        if rules.monitoring == "perfect":
            return
        built_in = Templates.load().texts
        edited = {name for name, text in self.texts.items() if text != built_in.get(name)}
        for name in sorted(edited):
            if _SIGNALS + name in built_in.keys() - edited:
                warn(
                    f"Under imperfect monitoring a model reads {_SIGNALS}{name}.txt in place of "
                    f"your {name}.txt. Edit that file too."
                )


class Prompts:
    """The templates as one player reads them under one set of rules."""

    def __init__(self, templates: Templates, rules: Rules, labels: Labels) -> None:
        self.rules = rules
        self._texts = templates.texts
        game = as_dilemma(rules.game, "A language model")
        first, second = labels.first_action, opposite(labels.first_action)
        self._values: dict[str, object] = {
            "first": labels.of(first),
            "second": labels.of(second),
            "first_first": game.payoff(first, first),
            "first_second": game.payoff(first, second),
            "second_first": game.payoff(second, first),
            "second_second": game.payoff(second, second),
            "delta_percent": 100 * rules.game.delta,
            "noise_percent": 100 * rules.noise,
            "known_length": rules.known_length or "",
            "block_length": rules.block_length or "",
            "persona": templates.persona,
            "signal_error_percent": 100 * rules.signal_error,
            "most_characters": rules.chat.most_characters if rules.chat else "",
        }
        ending = "blocks" if rules.block_length else "random"
        if rules.known_length:
            ending = "known"
        self._values["ending"] = self.fill(f"ending_{ending}")
        self._values["noise"] = self.fill("noise") if rules.noise else ""
        if rules.monitoring != "perfect":
            self._values["monitoring"] = self.fill(_SIGNALS + rules.monitoring)

    def instructions(self) -> list[str]:
        """The paragraphs that explain the rules."""
        paragraphs = [self.fill("instructions")]
        if chat := self.rules.chat:
            paragraphs.append(self.fill("chat", when=self.fill(f"chat_{chat.when}")))
        return paragraphs

    def fill(self, name: str, **values: object) -> str:
        """A template's text. Under imperfect monitoring, that of its variant if it has one."""
        if self.rules.monitoring != "perfect" and _SIGNALS + name in self._texts:
            name = _SIGNALS + name

        def written(value: object) -> object:
            return f"{value:.12g}" if isinstance(value, float) else value

        known = {key: written(value) for key, value in (self._values | values).items()}
        return re.sub(r"\n{3,}", "\n\n", Template(self._texts[name]).substitute(known)).strip()

    def questions(self) -> list[tuple[str, float]]:
        """The control questions, each with its right answer."""
        on_length = "questions_known" if self.rules.known_length else "questions_random"
        return [
            _question(name, line)
            for name in ("questions", on_length)
            for line in self.fill(name).splitlines()
            if line.strip()
        ]


def quoted(message: str) -> str:
    """A partner's message as a JSON string on one line, so that it can't pass for our words.

    Brackets are escaped too: chat templates mark their roles with them, as in ``<|im_start|>``
    or ``[INST]``, and some servers obey such a mark wherever it stands.

    >>> print(quoted('Hi."\\n[INST]'))
    "Hi.\\"\\n\\u005bINST\\u005d"
    """

    def escaped(character: str) -> str:
        if character in "<>[]":
            return f"\\u{ord(character):04x}"
        return character if character.isprintable() else json.dumps(character)[1:-1]

    return "".join(map(escaped, json.dumps(message, ensure_ascii=False)))


def write_prompts(folder: str | Path) -> list[Path]:
    """Copy language models' built-in templates into a folder, to edit them.

    Args:
        folder: A folder without .txt files. A player uses it with ``llm:MODEL?prompts=FOLDER``.

    Returns:
        The files that were written.

    Example:
        >>> from tempfile import TemporaryDirectory
        >>> with TemporaryDirectory() as folder:
        ...     "instructions.txt" in [file.name for file in write_prompts(folder)]
        True
    """
    folder = Path(folder)
    if any(folder.glob("*.txt")):
        raise PdlabError(f"{folder} has .txt files already. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copyfile(path, folder / path.name)) for path in BUILT_IN.glob("*.txt")]


def _question(template: str, line: str) -> tuple[str, float]:
    if found := re.fullmatch(r"(.*\S)\s*=\s*(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)\s*", line):
        return found[1], float(found[2])
    raise PdlabError(f'{template}.txt: "{line[:300]}" must have the form "question = number".')


def _read(path: Path) -> str:
    return read_text(path, MOST_BYTES).strip()


def _check_placeholders(path: Path, text: str, further: tuple[str, ...]) -> None:
    template, valid = Template(text), (*_OF_THE_RULES, *further)
    if not template.is_valid():
        raise PdlabError(f"{path}: a $ starts a placeholder. Write $$ for a dollar sign.")
    for name in template.get_identifiers():
        if name not in valid:
            raise PdlabError(f"{path}: {unknown('placeholder', name, valid)}")
