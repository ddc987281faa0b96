"""The controls by which a subject chooses: buttons, a number field or a menu."""

from html import escape

from pd_lab.content.examples import Order, order_of
from pd_lab.content.layout import entry_kind
from pd_lab.content.wording import Wording
from pd_lab.pages.payoffs import menu_html


def choice_html(say: Wording, order: Order) -> str:
    """The controls. Where roles differ in their actions, the page shows those of one role."""
    stage = say.design.stage
    if len(set(stage.actions)) == 1:
        return _controls(say, order, "entry")
    return "".join(
        f'<span data-role="{role + 1}" hidden>'
        f"{_controls(say, order_of(stage, order, role), f'entry-{role + 1}')}</span>"
        for role in range(stage.players)
    )


def _controls(say: Wording, actions: Order, name: str) -> str:
    labels = tuple(map(say.design.label, actions))
    kind = entry_kind(labels)
    if kind == "buttons":
        return "".join(
            f'<button type="button" data-choice="{escape(label)}">'
            f"{escape(say('choose_button', label=label))}</button>"
            for label in labels
        )
    common = f'id="{name}" aria-describedby="prompt {name}-error"'
    if kind == "field":
        most = len(labels) - 1
        label, error = (say(key, least=0, most=most) for key in ("entry_range", "entry_wrong"))
        control = (
            f'<input {common} type="text" class="number" inputmode="numeric" autocomplete="off" '
            f'enterkeyhint="done" data-most="{most}">'
        )
    else:
        label, error = say("entry_menu"), say("entry_missing")
        control = f"<select {common}>{menu_html((each, each) for each in labels)}</select>"
    return (
        f'<span class="entry"><label for="{name}">{escape(label)}</label>{control}'
        f'<button type="button" data-entry="{name}">{escape(say("entry_button"))}</button>'
        f'<span id="{name}-error" class="error" role="alert" hidden>{escape(error)}</span></span>'
    )
