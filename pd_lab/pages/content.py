"""Blocks as HTML."""

from collections.abc import Iterable
from html import escape

from pd_game.dilemma.game import Action
from pd_lab.content.blocks import Block, Diagram, Folded, Heading, Lines, Notice, PayoffTable
from pd_lab.content.wording import Wording
from pd_lab.pages.diagram import diagram_html


def blocks_html(say: Wording, blocks: Iterable[Block]) -> str:
    """The blocks in turn, with all text escaped."""
    return "".join(_block(say, block) for block in blocks)


def _block(say: Wording, block: Block) -> str:
    match block:
        case Heading(text):
            return f"<h2>{escape(text)}</h2>"
        case Notice(text, warning):
            return f'<p class="notice{" warning" if warning else ""}">{escape(text)}</p>'
        case Lines(lines):
            items = "".join(f"<li>{escape(line)}</li>" for line in lines)
            return f'<ul class="lines">{items}</ul>'
        case PayoffTable(order):
            return _payoff_table(say, order)
        case Diagram():
            return diagram_html(block)
        case Folded(title, blocks):
            return (
                f"<details><summary>{escape(title)}</summary>{blocks_html(say, blocks)}</details>"
            )
    paragraphs = (paragraph.strip() for paragraph in str(block).split("\n\n"))
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)


def _payoff_table(say: Wording, order: tuple[Action, Action]) -> str:
    design = say.design

    def text(key: str, **values: object) -> str:
        return escape(say(key, **values))

    def cell(own: Action, other: Action) -> str:
        mine = text("table_own_points", points=say.number(design.dilemma.payoff(own, other)))
        if design.monitoring != "perfect":  # The partner's points follow another signal.
            return f"<td><strong>{mine}</strong></td>"
        theirs = text("table_other_points", points=say.number(design.dilemma.payoff(other, own)))
        return f"<td><strong>{mine}</strong><br>{theirs}</td>"

    head = "".join(
        f'<th scope="col">{text("table_other", label=design.label(other))}</th>' for other in order
    )
    body = "".join(
        f'<tr><th scope="row">{text("table_you", label=design.label(own))}</th>'
        f"{''.join(cell(own, other) for other in order)}</tr>"
        for own in order
    )
    return (
        f'<table class="payoffs"><caption>{text("table_caption")}</caption>'
        f"<thead><tr><td></td>{head}</tr></thead><tbody>{body}</tbody></table>"
    )
