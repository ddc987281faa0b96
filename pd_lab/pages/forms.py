"""Questions as the fields of a form."""

from collections.abc import Mapping, Sequence
from html import escape
from itertools import chain

from pd_lab.content.questions import Question, field_name
from pd_lab.content.wording import Wording
from pd_lab.pages.content import blocks_html
from pd_lab.play.agenda import Due

_BUTTONS = ("buttons", "yes_no")


def form_html(due: Due, typed: Mapping[str, str], errors: Mapping[str, str]) -> str:
    """A step's form. `typed` and `errors` are those of a form that was just refused."""
    say, questions = due.step.say, list(due.step.questions(due.turn))
    submits = _submitting(questions)
    fields = fields_html(say, questions, typed, errors, submits)
    if not submits:
        button = f'<button class="otree-btn-next">{escape(say("next"))}</button>'
        fields += f'<p class="buttons">{button}</p>'
    hidden = "".join(
        f'<input type="hidden" name="{name}" value="{value}">' for name, value in due.marks.items()
    )
    attributes = f'id="form" method="post" autocomplete="off" novalidate data-form="{due.token}"'
    return f"<form {attributes}>{hidden}{fields}</form>"


def click_fields_html(steps: Sequence[Due]) -> str:
    """What is shown and asked by the steps that are answered with the same click."""
    asked = [
        [
            question.model_copy(update={"name": field_name(step.name, question.name)})
            for question in step.questions(turn)
        ]
        for step, turn in steps
    ]
    # A choice has its own buttons.
    submits = _submitting([*chain(*asked)]) if steps[0].step.moment == "with_result" else None
    return "".join(
        blocks_html(step.say, step.content(turn))
        + fields_html(step.say, questions, {}, {}, submits)
        for (step, turn), questions in zip(steps, asked, strict=True)
    )


def _submitting(questions: Sequence[Question]) -> Question | None:
    """The question whose buttons send the form. Any other with buttons is shown as a choice.

    One click gives one answer, so there can be only one, and it can't be left blank.
    """
    with_buttons = [question for question in questions if question.kind in _BUTTONS]
    if len(with_buttons) != 1 or with_buttons[0].optional:
        return None
    # Enter in a lone field presses the first button, which would answer yes or no unasked.
    return with_buttons[0] if with_buttons[0].kind == "buttons" or len(questions) == 1 else None


def fields_html(
    say: Wording,
    questions: Sequence[Question],
    typed: Mapping[str, str],
    errors: Mapping[str, str],
    submits: Question | None = None,
) -> str:
    """The questions' fields. Where only some are optional, those are marked."""
    marks_optional = not all(each.optional for each in questions if each is not submits)
    fields = []
    for question in questions:
        text = escape(question.text)
        if question.optional and marks_optional:
            text += f" <small>({escape(say('optional'))})</small>"
        value = typed.get(question.name, question.value)
        error = _error(say, question, errors.get(question.name, "") if errors else question.mark)
        if question is submits:
            fields.append(_buttons(say, question, text, error))
        else:
            fields.append(_field(say, question, text, value, error))
    return "".join(fields)


def _options(say: Wording, question: Question) -> dict[str, str]:
    """Each value that can be picked, with its text."""
    if question.kind == "yes_no" and not question.options:
        return {"true": say("yes"), "false": say("no")}
    return question.choices


def _error(say: Wording, question: Question, error: str) -> str:
    """Where a question's error is shown. Until there is one, it holds the usual one, hidden."""
    shown = "" if error else " hidden"
    text = escape(error or question.complaint(say))
    return f'<p id="{question.name}-error" class="error" role="alert"{shown}>{text}</p>'


def _field(say: Wording, question: Question, text: str, value: str, error: str) -> str:
    name = question.name
    if question.choices:
        options = "".join(
            f'<label><input type="radio" name="{name}" value="{escape(option)}"'
            f"{' checked' if option == value else ''}> {escape(label)}</label>"
            for option, label in _options(say, question).items()
        )
        if question.kind == "scale":
            ends = "".join(f"<span>{escape(label)}</span>" for label in question.labels or ())
            options = f'<div class="scale">{options}</div><p class="ends">{ends}</p>'
        return f"<fieldset><legend>{text}</legend>{error}{options}</fieldset>"
    field_id = f"{name}-field"  # No part of the page has such an id.
    common = f'id="{field_id}" name="{name}" aria-describedby="{name}-error"'
    limit = f'maxlength="{question.most_characters}"'
    if question.kind == "number":
        # Browsers read "0,7" in a number field as 7, or as nothing, so this is a text field.
        has_minus = question.least is None or question.least < 0
        keys = "text" if has_minus else "numeric" if question.whole else "decimal"
        control = f'<input {common} type="text" class="number" inputmode="{keys}" '
        control += f'maxlength="40" autocomplete="off" value="{escape(value)}">'
    elif question.most_characters > 200:
        control = f'<textarea {common} rows="5" {limit}>{escape(value)}</textarea>'
    else:
        control = f'<input {common} type="text" {limit} value="{escape(value)}">'
    return f'<div class="field"><label for="{field_id}">{text}</label>{error}{control}</div>'


def _buttons(say: Wording, question: Question, text: str, error: str) -> str:
    """A button for each option of a question.

    Among `buttons` the first stands out. Yes and no look alike, so that neither is suggested.
    """
    name = question.name
    buttons: list[str] = []
    for value, label in _options(say, question).items():
        quiet = ' class="quiet"' if buttons and question.kind == "buttons" else ""
        shown = f'name="{name}" value="{escape(value)}" data-{name}="{escape(value)}"'
        buttons.append(f"<button {shown}{quiet}>{escape(label)}</button>")
    row = f'{error}<p class="buttons">{"".join(buttons)}</p>'
    if not text:
        return row
    label = f'<p id="{name}-question">{text}</p>'
    return f'<div role="group" aria-labelledby="{name}-question">{label}{row}</div>'
