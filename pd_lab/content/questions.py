"""A question to a subject, and the check of its answer."""

import math
import random
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from pd_game.errors import PdlabError
from pd_lab.design.keys import Word
from pd_lab.log.events import Values

MOST_CHARACTERS = 5000
NAME_PATTERN = r"^[a-z][a-z0-9_]{0,31}$"
_MOST_STEPS_OF_SCALE = 21
_YES_OR_NO = {
    **dict.fromkeys(("true", "yes", "ja", "1"), "true"),
    **dict.fromkeys(("false", "no", "nein", "0"), "false"),
}

Say = Callable[..., str]


def _as_options(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key) if isinstance(key, bool) else key: text for key, text in value.items()}
    if not isinstance(value, list | tuple):
        return value
    if len(set(map(str, value))) < len(value):
        raise PdlabError("an option is listed twice.")
    return {str(option): str(option) for option in value}


class Question(BaseModel):
    """One thing that a step asks.

    Args:
        name: What the answer is called in the export: small letters, digits and _.
        text: The question as subjects read it.
        kind: `choice` of `options`; `scale` from `least` to `most`; `number`; `text`; `buttons`,
            a choice that also submits the form; or `yes_no`, buttons that give False or True.
        options: A list of texts, or each stored value with its text. `yes_no` needs none; for
            other words than yes and no, give ``{"yes": "Agree", "no": "Disagree"}``.
        least: The lowest number allowed. A scale begins at 1 unless this is given.
        most: The highest number allowed. A scale ends at 7 unless this is given.
        whole: Whether a number must be whole.
        labels: The texts at the two ends of a scale.
        most_characters: The longest text allowed. Above 200, the field has several lines.
        optional: Whether the question may be left blank.
        right: The right answer, in a quiz.
        error: What is said of a number that isn't allowed, in place of the usual sentence.
        value: The answer that is filled in already.
        mark: A remark that is shown as an error, such as that the last answer was wrong.

    Example:
        >>> Question(name="trust", text="How much?", kind="scale", most=5).choices
        {'1': '1', '2': '2', '3': '3', '4': '4', '5': '5'}
    """

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False
    )

    name: str = Field(pattern=NAME_PATTERN)
    text: str
    kind: Annotated[Literal["choice", "scale", "number", "text", "buttons", "yes_no"], Word]
    options: Annotated[dict[str, str], BeforeValidator(_as_options)] = {}
    least: float | None = None
    most: float | None = None
    whole: bool = False
    labels: tuple[str, str] | None = None
    most_characters: int = Field(default=200, ge=1, le=MOST_CHARACTERS)
    optional: bool = False
    right: str = ""
    error: str = ""
    value: str = ""
    mark: str = ""

    @property
    def choices(self) -> dict[str, str]:
        """Each value that can be picked, with its text. A number or a text has none.

        Yes and no have an empty text where they are shown in the lab session's own words.
        """
        if self.kind == "yes_no":
            return self.options or {"true": "", "false": ""}
        if self.kind != "scale":
            return self.options
        least = 1 if self.least is None else int(self.least)
        most = 7 if self.most is None else int(self.most)
        return {str(n): str(n) for n in range(least, min(most, least + _MOST_STEPS_OF_SCALE) + 1)}

    def read(self, typed: str, say: Say) -> Any:
        """The answer in what a subject typed or picked. A `PdlabError` tells them what is wrong."""
        # PostgreSQL can't store a NUL, and UTF-8 can't store half of a surrogate pair.
        typed = re.sub("[\0\ud800-\udfff]", "", typed).replace("\r\n", "\n").strip()
        if not typed and self.optional:
            return "" if self.kind == "text" else None
        if self.kind == "number":
            return self._read_number(typed, say)
        if not typed or (self.kind != "text" and typed not in self.choices):
            raise PdlabError(say("answer_missing"))
        if self.kind == "text" and len(typed) > self.most_characters:
            raise PdlabError(say("too_long", number=self.most_characters))
        if self.kind == "yes_no":
            return typed == "true"
        return int(typed) if self.kind == "scale" else typed

    def as_typed(self, value: Any, say: Say) -> str:
        """What a subject would type for a value that a program has sent as JSON."""
        if isinstance(value, float):
            return f"{value:.15g}".replace(".", say("decimal_mark"))
        if isinstance(value, int):
            return str(value).lower()
        return value if isinstance(value, str) else ""

    def complaint(self, say: Say) -> str:
        """What a subject is told if their answer is missing or not allowed."""
        if self.error or self.kind != "number":
            return self.error or say("answer_missing")
        sentences = [say("enter_whole_number" if self.whole else "enter_number")]
        for key, limit in (("at_least", self.least), ("at_most", self.most)):
            if limit is not None:
                sentences.append(say(key, number=f"{limit:.12g}".replace(".", say("decimal_mark"))))
        return " ".join(sentences)

    def scripted(self, chance: random.Random) -> str:
        """Any valid answer, as a subject would type it."""
        if self.right:
            return self.right
        if self.choices:
            return chance.choice(list(self.choices))
        if self.kind == "text":
            return 'Some "text", <b>größtenteils</b>.'[: self.most_characters]
        limits = [limit for limit in (self.least, self.most) if limit is not None]
        return f"{chance.choice(limits or [1.0]):.12g}"

    def _read_number(self, typed: str, say: Say) -> float:
        """The number that was typed, if it is within the question's limits.

        A comma or a point is a decimal mark. "1,000" is refused where it could mean a thousand.
        """
        is_number = re.fullmatch(r"[-+]?([0-9]{1,15}([.,][0-9]{1,15})?|[.,][0-9]{1,15})", typed)
        thousands = re.fullmatch(r"[-+]?[1-9][0-9]{0,2}([.,])[0-9]{3}", typed)
        if not is_number or (thousands and (self.whole or thousands[1] != say("decimal_mark"))):
            raise PdlabError(self.complaint(say))
        number = float(typed.replace(",", "."))
        too_low = self.least is not None and number < self.least
        too_high = self.most is not None and number > self.most
        if too_low or too_high or (self.whole and not number.is_integer()):
            raise PdlabError(self.complaint(say))
        return int(number) if number.is_integer() else number

    @field_validator("options")
    @classmethod
    def _as_true_and_false(cls, options: dict[str, str], info: ValidationInfo) -> dict[str, str]:
        """The options of a `yes_no` question under "true" and "false", in the order given."""
        if info.data.get("kind") != "yes_no" or not options:
            return options
        meant = {_YES_OR_NO.get(value.lower(), ""): text for value, text in options.items()}
        if len(options) != 2 or meant.keys() != {"true", "false"}:
            raise PdlabError('say which one means yes: {"yes": "Agree", "no": "Disagree"}.')
        return meant

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.kind in ("choice", "buttons") and not self.options:
            raise PdlabError(f'{self.name} needs options, such as ["yes", "no"].')
        if self.kind in ("scale", "number", "text") and self.options:
            raise PdlabError(f'{self.name} has options, so its kind must be "choice".')
        if any(not value or value != value.strip() for value in self.options):
            raise PdlabError(f"{self.name} has an option that is empty, or has spaces around it.")
        if self.least is not None and self.most is not None:
            if self.least > self.most:
                raise PdlabError(f"{self.name}: least is above most.")
            if self.whole and math.ceil(self.least) > self.most:
                raise PdlabError(f"{self.name}: no whole number lies between least and most.")
        if self.kind == "scale" and not 2 <= len(self.choices) <= _MOST_STEPS_OF_SCALE:
            raise PdlabError(f"{self.name}: a scale has from 2 to {_MOST_STEPS_OF_SCALE} steps.")
        return self


def field_name(step: str, question: str) -> str:
    """What an answer that goes with a click is called, among those of all steps."""
    return question if question == step else f"{step}.{question}"


def read_answers(
    questions: Iterable[Question], typed: Mapping[str, Any], say: Say
) -> tuple[Values, dict[str, str]]:
    """The answers in a form, and what is wrong with those that can't be taken."""
    values, errors = {}, {}
    for question in questions:
        text = question.as_typed(typed.get(question.name), say)
        try:
            values[question.name] = question.read(text, say)
        except PdlabError as error:
            errors[question.name] = str(error)
    return values, errors
