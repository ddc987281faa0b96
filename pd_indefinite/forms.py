"""The fields of the quiz and the questionnaire, as HTML, and the checks of their answers."""

from collections.abc import Mapping
from html import escape
from typing import Any

from pd_game.lab.wording import Wording

_GENDERS = ("female", "male", "other", "unstated")
_MOST_CHARACTERS = {"studies": 200, "approach": 5000}


def radios(name: str, legend: str, options: Mapping[str, str], chosen: str, error: str) -> str:
    inputs = "".join(
        f'<label><input type="radio" name="{name}" value="{escape(value)}"'
        f"{' checked' * (value == chosen)}> {escape(text)}</label>"
        for value, text in options.items()
    )
    return f"<fieldset><legend>{escape(legend)}</legend>{_error(error)}{inputs}</fieldset>"


def _error(text: str) -> str:
    return f'<p class="error">{escape(text)}</p>' if text else ""


def questionnaire(say: Wording, form: Mapping[str, str], errors: Mapping[str, str]) -> str:
    def field(name: str, control: str) -> str:
        label = f'<label for="{name}">{escape(say(name))}</label>'
        return f'<div class="field">{label}{_error(errors.get(name, ""))}{control}</div>'

    def line(name: str, attributes: str) -> str:
        value = escape(form.get(name, ""))
        return field(name, f'<input id="{name}" name="{name}" value="{value}" {attributes}>')

    genders = {gender: say(f"gender_{gender}") for gender in _GENDERS}
    return (
        line("age", 'type="number" min="10" max="120"')
        + radios("gender", say("gender"), genders, form.get("gender", ""), "")
        + line("studies", f'type="text" maxlength="{_MOST_CHARACTERS["studies"]}"')
        + field(
            "approach",
            f'<textarea id="approach" name="approach" rows="5" '
            f'maxlength="{_MOST_CHARACTERS["approach"]}">'
            f"{escape(form.get('approach', ''))}</textarea>",
        )
    )


def read_questionnaire(
    say: Wording, form: Mapping[str, str]
) -> tuple[dict[str, Any], dict[str, str]]:
    """The answers, and an error for each that can't be stored."""
    answers: dict[str, Any] = {"gender": form["gender"]} if form.get("gender") in _GENDERS else {}
    errors = {}
    if age := form.get("age", "").strip():
        if age.isdecimal() and len(age) <= 3 and 10 <= int(age) <= 120:
            answers["age"] = int(age)
        else:
            errors["age"] = say("age_error")
    for name, most in _MOST_CHARACTERS.items():
        # PostgreSQL can't store a NUL.
        answers[name] = form.get(name, "").replace("\r\n", "\n").replace("\0", "").strip()
        if len(answers[name]) > most:
            errors[name] = say("too_long", number=most)
    return answers, errors
