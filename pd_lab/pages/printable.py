"""Instructions on paper: a page for each treatment, part and order of the actions."""

from collections.abc import Callable, Sequence
from html import escape

from pd_lab.config.part import Part
from pd_lab.content.blocks import Folded
from pd_lab.content.examples import Order
from pd_lab.log.model import Subject
from pd_lab.pages.content import blocks_html
from pd_lab.pages.forms import fields_html
from pd_lab.step import Step, Turn
from pd_lab.steps.instructions import instructions

_DIRECTIONS = {"cooperate_first": [1], "defect_first": [-1], "random": [1, -1]}

_STYLE = """
body { font: 11pt/1.4 Georgia, serif; max-width: 42em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.5em; } h2 { font-size: 1.1em; margin-bottom: 0; break-after: avoid; }
p { margin: .5em 0; } section + section { break-before: page; }
table { border-collapse: collapse; margin: 1em auto; break-inside: avoid; }
th, td { border: 1px solid; padding: .4em 1em; text-align: center; }
label { display: block; } fieldset, .field { margin: .8em 0; break-inside: avoid; }
aside { font-family: sans-serif; background: #eee; padding: .4em; }
@media print { aside { display: none; } body { margin: 0 auto; } }
"""


def printable(parts: Sequence[Part]) -> str:
    """A whole HTML page. The treatment's name is shown on screen, but not printed."""
    return _document(parts, _instructions)


def as_played(parts: Sequence[Part]) -> str:
    """A page like `printable`, with the forms before and after play: consent, quiz, questions."""
    return _document(parts, _all_pages)


def _document(parts: Sequence[Part], body: Callable[[Part, Order], str]) -> str:
    sections = "".join(
        _section(part, body(part, part.design.stage.actions[0][::direction]))
        for part in parts
        for direction in _DIRECTIONS[part.design.label_order]
    )
    first = parts[0]
    return (
        f'<!DOCTYPE html><html lang="{first.design.language}"><head><meta charset="utf-8">'
        f"<title>{escape(first.say('instructions_title'))}</title><style>{_STYLE}</style></head>"
        f"<body>{sections}</body></html>"
    )


def _section(part: Part, body: str) -> str:
    design = part.design
    name = f"{design.name}, {design.context.part}" if design.parts else design.name
    return f'<section lang="{design.language}"><aside>{escape(name)}</aside>{body}</section>'


def _instructions(part: Part, order: Order) -> str:
    body = blocks_html(part.say, instructions(part.say, part.steps, order))
    return f"<h1>{escape(part.step('instructions').title())}</h1>{body}"


def _all_pages(part: Part, order: Order) -> str:
    """A part's pages outside play, as a subject sees them who has answered nothing yet."""
    context = part.design.context
    steps = part.at["before_part"] + part.at["after_part"]
    if context.part_number == 1:
        steps = part.at["before_play"] + steps
    if context.part_number == context.part_count:
        steps = steps + part.at["after_play"]
    is_reversed = order != part.design.stage.actions[0]
    turn = Turn(Subject(0, 0, drew_defect_first=is_reversed, part=context.part_number))
    return "".join(
        _instructions(part, order) if step.name == "instructions" else _form(step, turn)
        for step in steps
        if step.page != "elsewhere"
    )


def _form(step: Step, turn: Turn) -> str:
    blocks = [block for block in step.content(turn) if not isinstance(block, Folded)]
    fields = fields_html(step.say, list(step.questions(turn)), {}, {})
    content = blocks_html(step.say, blocks)
    return f'<h1>{escape(step.title())}</h1>{content}<form method="dialog">{fields}</form>'
