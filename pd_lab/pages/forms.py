"""Questions as the fields of a form."""

from collections.abc import Mapping, Sequence
from html import escape

from pd_lab.content.questions import Question
from pd_lab.content.wording import Wording
from pd_lab.play.agenda import Due

_BUTTONS = ("buttons", "yes_no")

# A field's id is its question's name, unless the page needs that id for one of its own parts.
_IDS_OF_THE_PAGE = (
    *("back", "banners", "clock", "completion", "continue", "decision", "draw", "earlier"),
    *("feedback", "form", "history", "leave", "offline", "options", "partner", "paused"),
    *("payment", "play", "points", "prompt", "record", "reminder", "result", "slow", "sound"),
    *("timer", "title", "total", "unsent"),
)


def form_html(due: Due, typed: Mapping[str, str], errors: Mapping[str, str]) -> str:
    """A step's form. `typed` and `errors` are those of a form that was just refused."""
    say, questions = due.step.say, list(due.step.questions(due.turn))
    fields = fields_html(say, questions, typed, errors)
    if not any(question.kind in _BUTTONS for question in questions):
        button = f'<button class="otree-btn-next">{escape(say("next"))}</button>'
        fields += f'<p class="buttons">{button}</p>'
    hidden = (
        f'<input type="hidden" name="step" value="{due.step.name}">'
        f'<input type="hidden" name="attempt" value="{due.attempt}">'
    )
    attributes = f'id="form" method="post" autocomplete="off" novalidate data-form="{due.token}"'
    return f"<form {attributes}>{hidden}{fields}</form>"


def fields_html(
    say: Wording, questions: Sequence[Question], typed: Mapping[str, str], errors: Mapping[str, str]
) -> str:
    """The questions' fields. Where only some are optional, those are marked."""
    asked = [question for question in questions if question.kind not in _BUTTONS]
    marks_optional = not all(question.optional for question in asked)
    fields = []
    for question in questions:
        text = escape(question.text)
        if question.optional and marks_optional:
            text += f" <small>({escape(say('optional'))})</small>"
        value = typed.get(question.name, question.value)
        error = errors.get(question.name, "") if errors else question.mark
        fields.append(_field(question, text, value, _error(say, question, error)))
    return "".join(fields)


def _error(say: Wording, question: Question, error: str) -> str:
    """Where a question's error is shown. Until there is one, it holds the usual one, hidden."""
    shown = "" if error else " hidden"
    text = escape(error or question.complaint(say))
    return f'<p id="{question.name}-error" class="error" role="alert"{shown}>{text}</p>'


def _field(question: Question, text: str, value: str, error: str) -> str:
    name = question.name
    if question.kind in _BUTTONS:
        return _buttons(question, text)
    if question.choices:
        options = "".join(
            f'<label><input type="radio" name="{name}" value="{escape(option)}"'
            f"{' checked' if option == value else ''}> {escape(label)}</label>"
            for option, label in question.choices.items()
        )
        if question.kind == "scale":
            ends = "".join(f"<span>{escape(label)}</span>" for label in question.labels or ())
            options = f'<div class="scale">{options}</div><p class="ends">{ends}</p>'
        return f"<fieldset><legend>{text}</legend>{error}{options}</fieldset>"
    field_id = f"{name}-field" if name in _IDS_OF_THE_PAGE else name
    common = f'id="{field_id}" name="{name}" aria-describedby="{name}-error"'
    limit = f'maxlength="{question.most_characters}"'
    if question.kind == "number":
        # Browsers read "0,7" in a number field as 7, or as nothing, so this is a text field.
        has_minus = question.least is None or question.least < 0
        keys = "text" if has_minus else "numeric" if question.whole else "decimal"
        control = f'<input {common} type="text" class="number" inputmode="{keys}" '
        control += f'autocomplete="off" value="{escape(value)}">'
    elif question.most_characters > 200:
        control = f'<textarea {common} rows="5" {limit}>{escape(value)}</textarea>'
    else:
        control = f'<input {common} type="text" {limit} value="{escape(value)}">'
    return f'<div class="field"><label for="{field_id}">{text}</label>{error}{control}</div>'


def _buttons(question: Question, text: str) -> str:
    """A button for each option of a question.

    Among `buttons` the first stands out. Yes and no look alike, so that neither is suggested.
    """
    name = question.name
    buttons: list[str] = []
    for value, label in question.options.items():
        quiet = ' class="quiet"' if buttons and question.kind == "buttons" else ""
        shown = f'name="{name}" value="{escape(value)}" data-{name}="{escape(value)}"'
        buttons.append(f"<button {shown}{quiet}>{escape(label)}</button>")
    row = f'<p class="buttons">{"".join(buttons)}</p>'
    if not text:
        return row
    label = f'<p id="{name}-question">{text}</p>'
    return f'<div role="group" aria-labelledby="{name}-question">{label}{row}</div>'
