"""What a step can show. A plain string is text, in which an empty line starts a paragraph.

Blocks are data. pd_lab/pages turns them into HTML, so no text can ever become markup.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias


class Heading(NamedTuple):
    """The title of a section.

    Args:
        text: The title, as plain text.
    """

    text: str


class Notice(NamedTuple):
    """A sentence that stands out.

    Args:
        text: The sentence, as plain text.
        warning: Whether it is shown as a warning.
    """

    text: str
    warning: bool = False


class Lines(NamedTuple):
    """A list, such as the messages of a chat.

    Args:
        lines: The entries, as plain text.
    """

    lines: Sequence[str]


class PayoffTable(NamedTuple):
    """The points of one round as a role reads them. `order` is that of the first role's actions."""

    order: tuple[str, ...]
    role: int = 0


class Calculator(NamedTuple):
    """Shows the points of any actions that a subject tries out."""


class Diagram(NamedTuple):
    """An automaton: the text in each state, and each arrow's start, end and text."""

    states: Sequence[str]
    arrows: Sequence[tuple[int, int, str]]
    start: str


class Folded(NamedTuple):
    """Blocks that open when the title is clicked.

    Args:
        title: What is shown while the section is closed.
        blocks: Its content: texts, or other blocks.
    """

    title: str
    blocks: "Sequence[Block]"


Block: TypeAlias = str | Heading | Notice | Lines | PayoffTable | Calculator | Diagram | Folded
