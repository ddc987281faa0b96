"""The files that a model's prompts are made of, and which of them a set of rules uses."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from string import Template
from typing import Self

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, unknown, warn
from pd_game.files.text_files import read_text
from pd_game.player import Rules

BUILT_IN = Path(__file__).with_name("templates")
MOST_BYTES = 200_000

# The names of templates start so if only other games, a chat, signals or notes need them.
_GAME, _CHAT, _SIGNALS, _NOTES = "game_", "chat", "signals_", "notes"
_ESSENTIAL = (
    *("instructions", "control", "wrong", "decision", "result", "unusable"),
    *("signals_instructions", "signals_result", "chat_received", "chat_free", "chat_menu"),
    *("off_grid", "earlier", "notes", "notes_schema", "notes_line"),
)
_OF_THE_DILEMMA = (
    "first",
    "second",
    "first_first",
    "first_second",
    "second_first",
    "second_second",
)
_OF_THE_RULES = (
    *("delta_percent", "noise_percent", "known_length", "block_length", "persona"),
    *("signal_error_percent", "most_characters"),
)
_OF_ANY_GAME = ("players", "role", "options", "others", "certain_rounds")
_OF_A_ROUND = ("match", "round", "intended", "own", "other", "points", "other_points", "total")
_ASKED = ("own", "other", "points", "all_others")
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
    "game_instructions": (
        *("matching", "moves", "points_rule", "noise", "monitoring", "ending", "feedback"),
    ),
    **dict.fromkeys(
        ("game_questions", "game_signals_questions"),
        tuple(f"{name}_{number}" for name in _ASKED for number in (1, 2, 3)),
    ),
    "game_off_grid": ("number", "format"),
    **dict.fromkeys(("notes_schema", "notes_line"), ("number", "format")),
}
"""What a template can use beside those above and the placeholders of its built-in text."""

# Without the match and the round, two requests could be alike, and a store would confuse them.
_REQUIRED = {"chat_received": ("message",), "notes": ("match", "round", "plans", "insights")}


def is_plain_dilemma(rules: Rules) -> bool:
    """Whether the dilemma's own templates are true of these rules."""
    return isinstance(rules.game, Game) and rules.certain_rounds == 1 and not rules.rematched


@dataclass(frozen=True)
class Templates:
    """The text of each template, by its file's name without the ending."""

    texts: Mapping[str, str]
    persona: str = ""

    @classmethod
    def load(cls, folder: str = "", persona: str = "") -> Self:
        """The built-in templates, each replaced by the file of its name in `folder`, if any."""
        texts = dict(_built_in())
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
            if not texts[name] and name.removeprefix(_GAME) in _ESSENTIAL:
                raise PdlabError(f"{path} is empty. Delete it to use the built-in template.")
            _check_placeholders(path, name, texts[name])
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

    def variant(self, name: str, rules: Rules) -> str:
        """The template that is read for `name`: that for other games or signals, if it applies."""
        games = [""] if is_plain_dilemma(rules) else [_GAME, ""]
        signals = [""] if rules.monitoring == "perfect" else [_SIGNALS, ""]
        names = (game + signal + name for game in games for signal in signals)
        return next(found for found in names if found in self.texts)

    def needed_for(self, rules: Rules, notes: bool = False) -> Self:
        """The templates, with those of other games, a chat, signals or notes only if needed."""
        used = {
            _GAME: not is_plain_dilemma(rules),
            _CHAT: rules.chat,
            _SIGNALS: rules.monitoring != "perfect",
            _NOTES: notes,
        }
        unused = tuple(start for start, is_used in used.items() if not is_used)
        texts = {
            name: text
            for name, text in self.texts.items()
            if not (name.startswith(unused) or name.removeprefix(_GAME).startswith(unused))
        }
        return replace(self, texts=texts)

    def check_edits(self, rules: Rules, notes: bool) -> None:
        """Refuse an edited template that can't be filled in, and warn of one that isn't read."""
        edited = {name for name, text in self.texts.items() if text != _built_in().get(name)}
        for name in sorted(edited & self.needed_for(rules, notes).texts.keys()):
            read = self.variant(name.removeprefix(_GAME).removeprefix(_SIGNALS), rules)
            if read not in edited:
                where = "Under imperfect monitoring" if is_plain_dilemma(rules) else "In this game"
                warn(
                    f"{where} a model reads {read}.txt in place of your {name}.txt. Edit that "
                    "file too."
                )
            unfilled = _placeholders(self.texts[name]) & set(_OF_THE_DILEMMA)
            if read == name and unfilled and not is_plain_dilemma(rules):
                raise PdlabError(f"{name}.txt uses ${min(unfilled)}, which this game doesn't have.")


def write_prompts(folder: str | Path) -> list[Path]:
    """Copy language models' built-in templates into a folder, to edit them.

    Args:
        folder: A folder without .txt files. A player uses it with ``llm:MODEL?prompts=FOLDER``.

    Returns:
        The files that were written.
    """
    folder = Path(folder)
    if any(folder.glob("*.txt")):
        raise PdlabError(f"{folder} has .txt files already. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    return [Path(shutil.copyfile(path, folder / path.name)) for path in BUILT_IN.glob("*.txt")]


@cache
def _built_in() -> Mapping[str, str]:
    return {path.stem: _read(path) for path in BUILT_IN.glob("*.txt")}


def _read(path: Path) -> str:
    return read_text(path, MOST_BYTES).strip()


def _placeholders(text: str) -> set[str]:
    return set(Template(text).get_identifiers())


def _check_placeholders(path: Path, name: str, text: str) -> None:
    if not Template(text).is_valid():
        raise PdlabError(f"{path}: a $ starts a placeholder. Write $$ for a dollar sign.")
    valid = {
        *_OF_THE_RULES,
        *(_OF_ANY_GAME if name.startswith(_GAME) else _OF_THE_DILEMMA),
        *_FURTHER_PLACEHOLDERS.get(name, _FURTHER_PLACEHOLDERS.get(name.removeprefix(_GAME), ())),
        *_placeholders(_built_in()[name]),
    }
    if wrong := _placeholders(text) - valid:
        raise PdlabError(f"{path}: {unknown('placeholder', min(wrong), sorted(valid))}")
    if missing := set(_REQUIRED.get(name, ())) - _placeholders(text):
        raise PdlabError(f"{path} must hold ${min(missing)}.")
