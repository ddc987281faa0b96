"""Blocks as HTML."""

from collections.abc import Iterable
from html import escape

from pd_lab.content.blocks import (
    Block,
    Calculator,
    Diagram,
    Folded,
    Heading,
    Lines,
    Notice,
    PayoffTable,
)
from pd_lab.content.wording import Wording
from pd_lab.pages.diagram import diagram_html
from pd_lab.pages.payoffs import calculator_html, table_html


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
        case PayoffTable(order, role):
            return table_html(say, order, role)
        case Calculator():
            return calculator_html(say)
        case Diagram():
            return diagram_html(block)
        case Folded(title, blocks):
            return (
                f"<details><summary>{escape(title)}</summary>{blocks_html(say, blocks)}</details>"
            )
    paragraphs = (paragraph.strip() for paragraph in str(block).split("\n\n"))
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)
