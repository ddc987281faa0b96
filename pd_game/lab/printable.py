"""Instructions on paper: a page for each treatment and order of the actions."""

from collections.abc import Sequence
from html import escape

from pd_game.game import Action
from pd_game.lab.instructions import instructions
from pd_game.lab.wording import Wording

_ORDERS: dict[str, list[tuple[Action, Action]]] = {
    "cooperate_first": [("C", "D")],
    "defect_first": [("D", "C")],
    "random": [("C", "D"), ("D", "C")],
}

_STYLE = """
body { font: 11pt/1.4 Georgia, serif; max-width: 42em; margin: 2em auto; padding: 0 1em; }
h1 { font-size: 1.5em; } h2 { font-size: 1.1em; margin-bottom: 0; break-after: avoid; }
p { margin: .5em 0; } section + section { break-before: page; }
table { border-collapse: collapse; margin: 1em auto; break-inside: avoid; }
th, td { border: 1px solid; padding: .4em 1em; text-align: center; }
aside { font-family: sans-serif; background: #eee; padding: .4em; }
@media print { aside { display: none; } body { margin: 0 auto; } }
"""


def printable(wordings: Sequence[Wording]) -> str:
    """A whole HTML page. The treatment's name is shown on screen, but not printed."""
    sections = "".join(
        f'<section lang="{say.design.language}"><aside>{escape(say.design.name)}</aside>'
        f"<h1>{escape(say('instructions_title'))}</h1>{instructions(say, order)}</section>"
        for say in wordings
        for order in _ORDERS[say.design.label_order]
    )
    return (
        f'<!DOCTYPE html><html lang="{wordings[0].design.language}"><head><meta charset="utf-8">'
        f"<title>{escape(wordings[0]('instructions_title'))}</title><style>{_STYLE}</style></head>"
        f"<body>{sections}</body></html>"
    )
