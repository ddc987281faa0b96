"""The `questions_file`: a lab's own consent text, quiz items and questionnaires."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from pd_game.errors import PdlabError, check_range, pick, unknown
from pd_game.files.toml_files import read_toml
from pd_game.files.validation import validated
from pd_game.table import CORE, OF_THE_LAB, STAGES, names
from pd_lab.content.questions import NAME_PATTERN, Question
from pd_lab.design.design import Design

QUESTIONS_VERSION = 1
MOST_QUESTIONS = 200

_LISTS = ("quiz", "before", "after")
_COMMON_KEYS = ("name", "text", "kind", "optional", "right")
_KEYS_OF_KIND = {
    "choice": ("options",),
    "scale": ("least", "most", "whole", "labels"),
    "number": ("least", "most", "whole", "error"),
    "text": ("most_characters",),
}

# An answer becomes a column beside these and the steps', in the subjects' or the decision table.
_TAKEN = (
    *names((*CORE, *OF_THE_LAB, *STAGES)),
    *("seat_label", "participant_code", "status", "left_at", "lengths", "part_order"),
    *("cooperate", "step", "attempt"),
)


class OwnQuestions(BaseModel, extra="forbid", frozen=True):
    """The content of a `questions_file`. docs/how-to/own-questions.md has an example."""

    consent: str = ""
    shipped_quiz: bool = True
    quiz: list[Question] = []
    before: list[Question] = []
    after: list[Question] | None = None


def read_questions(path: Path, columns_of_steps: Iterable[str] = ()) -> str:
    """A checked `questions_file` as JSON, which is how a lab session keeps it."""
    # Analyses tell columns apart by neither letter case nor underscores.
    taken = {column.lower().replace("_", ""): column for column in (*_TAKEN, *columns_of_steps)}
    if path.suffix.lower() in (".csv", ".xls", ".xlsx", ".doc", ".docx"):
        raise PdlabError(
            f"{path}: write the questions as TOML in a text editor. The manual's page "
            '"Your own questions and apps" has a file to start from.'
        )
    content = read_toml(path, QUESTIONS_VERSION)
    if not content:
        raise PdlabError(f"{path} is empty. Give consent, [[quiz]], [[before]] or [[after]].")
    lists = {key: _read_list(content[key], key, path, taken) for key in _LISTS if key in content}
    own = validated(OwnQuestions, content | lists, str(path))
    if "consent" in content and not own.consent.strip():
        raise PdlabError(f"{path}: consent is empty. Leave it out to keep the shipped text.")
    counts = Counter(question.name for questions in lists.values() for question in questions)
    for name, count in counts.items():
        if count > 1:
            raise PdlabError(f"{path}: {count} questions are called {name}.")
    return own.model_dump_json(exclude_defaults=True)


def own_questions(design: Design) -> OwnQuestions:
    """The questions that a design was given, which are none if it has no `questions_file`."""
    return _parsed(design.context.questions or "{}")


@lru_cache(maxsize=64)
def _parsed(stored: str) -> OwnQuestions:
    return OwnQuestions.model_validate_json(stored)


def check_quiz_item(question: Question) -> None:
    """Refuse an item that no subject could get right."""
    if question.kind in ("text", "buttons", "yes_no") or question.optional:
        raise PdlabError(
            f"{question.name}: a quiz item can't be free text or buttons, nor optional."
        )
    try:
        question.read(question.right, lambda key, **_: "." if key == "decimal_mark" else key)
    except PdlabError:
        valid = f": one of {', '.join(question.choices)}" if question.choices else ""
        raise PdlabError(
            f"{question.name} needs a right answer that can be given{valid}."
        ) from None


def _read_list(items: Any, section: str, path: Path, taken: dict[str, str]) -> list[Question]:
    """The questions under [[quiz]], [[before]] or [[after]]. An error says which one is wrong."""
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise PdlabError(f"{path}: write [[{section}]], with double brackets, above each question.")
    check_range(f"{path}: the number of questions in [[{section}]]", len(items), 0, MOST_QUESTIONS)
    questions = []
    for number, item in enumerate(items, 1):
        where = f"{path}, question {number} of [[{section}]]"
        try:
            _check_keys(item)
            _check_name(str(item["name"]), taken)
        except PdlabError as error:
            raise PdlabError(f"{where}: {error}") from None
        question = validated(Question, item, where)
        try:
            _check_question(question, in_quiz=section == "quiz")
        except PdlabError as error:
            raise PdlabError(f"{where}: {error}") from None
        questions.append(question)
    return questions


def _check_keys(item: dict[str, Any]) -> None:
    for key in ("name", "text", "kind"):
        if key not in item:
            raise PdlabError(f"{key} is missing.")
    kind = pick("kind", str(item["kind"]), _KEYS_OF_KIND)
    valid = (*_COMMON_KEYS, *_KEYS_OF_KIND[kind])
    for key in item:
        if key in (*OwnQuestions.model_fields, "version"):
            raise PdlabError(f"{key} counts as part of this question. Move it to the file's top.")
        if key not in valid:
            raise unknown(f"key for a {kind}", key, valid)
    options = item.get("options", [])
    texts = options.values() if isinstance(options, dict) else options
    if not isinstance(options, list | dict) or any(isinstance(text, list | dict) for text in texts):
        raise PdlabError('write options as ["Yes", "No"], or as { "1" = "Yes", "0.5" = "Maybe" }.')
    if "labels" in item and not (isinstance(item["labels"], list) and len(item["labels"]) == 2):
        raise PdlabError('labels are the two ends of the scale, as in ["disagree", "agree"].')


def _check_name(name: str, taken: dict[str, str]) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise PdlabError(
            f'"{name[:40]}" can\'t be a name. Begin with a letter, and use up to 32 of a to z, '
            "digits and _."
        )
    if column := taken.get(name.replace("_", "")):
        raise PdlabError(f"the exports have a column {column} already. Choose another name.")
    if name.startswith(("config_", "quiz_")):
        raise PdlabError("names with config_ or quiz_ are kept for pdlab's columns.")


def _check_question(question: Question, in_quiz: bool) -> None:
    if not question.text.strip():
        raise PdlabError(f"{question.name} has no text.")
    limits = [limit for limit in (question.least, question.most) if limit is not None]
    if (question.whole or question.kind == "scale") and any(limit % 1 for limit in limits):
        raise PdlabError(f"{question.name} takes whole numbers, so least and most must be whole.")
    if in_quiz:
        check_quiz_item(question)
    elif question.right:
        raise PdlabError(f"{question.name} has a right answer, so put it under [[quiz]].")
