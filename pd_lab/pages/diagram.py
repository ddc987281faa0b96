"""An automaton as SVG for a subject's page: its states in a column, so that it fits a phone.

Each arrow has a Roman numeral, which a list below the drawing explains. The same is said in words
beside it, so the drawing is hidden from screen readers.
"""

from html import escape

from pd_lab.content.blocks import Diagram

_RADIUS, _GAP, _TOP, _WIDTH = 30, 120, 80, 320
_MIDDLE = _WIDTH / 2


def diagram_html(diagram: Diagram) -> str:
    """The drawing with its legend."""
    conditions = list(dict.fromkeys(text for _, _, text in diagram.arrows))
    marks = {text: _mark(index) for index, text in enumerate(conditions)}
    start = _TOP - _RADIUS
    shapes = [
        _text(_MIDDLE, 12, diagram.start),
        _arrow(f"M{_MIDDLE} 22V{start - 8}", _MIDDLE, start),
    ]
    shapes += [_transition(first, second, marks[text]) for first, second, text in diagram.arrows]
    for number, label in enumerate(diagram.states):
        y = _height(number)
        shapes.append(f'<circle cx="{_MIDDLE}" cy="{y}" r="{_RADIUS}" fill="#fff" stroke="#000"/>')
        shapes += [_text(_MIDDLE, y - 16, f"({number + 1})", 11), _text(_MIDDLE, y + 4, label)]
    height = _height(len(diagram.states) - 1) + _RADIUS + 30
    legend = "".join(f"<li>{mark}: {escape(text)}</li>" for text, mark in marks.items())
    return (
        f'<div class="diagram" aria-hidden="true"><svg viewBox="0 0 {_WIDTH} {height}" '
        f'width="{_WIDTH}">{"".join(shapes)}</svg><ul>{legend}</ul></div>'
    )


def _mark(index: int) -> str:
    """An arrow's mark, as a Roman numeral.

    Letters could be taken for the actions' labels, and digits for states.
    """
    tens, units = divmod(index + 1, 10)
    return "x" * tens + ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")[units]


def _height(state: int) -> int:
    return _TOP + _GAP * state


def _transition(first: int, second: int, mark: str) -> str:
    """The arrow from one state to another.

    Arrows down bend right, and arrows up left. One to the same state loops below its left.
    """
    start, end = _height(first), _height(second)
    if first == second:
        x, y = _MIDDLE - 21, start + 22
        loop = f"M{_MIDDLE} {start + _RADIUS}c4 34 -34 34 -21 0"
        return _arrow(loop, x, y, 0, -1) + _text(_MIDDLE + 12, start + 48, mark)
    side = 1 if second > first else -1
    edge = _MIDDLE + side * _RADIUS
    bend = side * min(5 + 55 * abs(second - first), 150)
    start, end = start + side * 6, end - side * 6
    curve = f"M{edge} {start}C{edge + bend} {start} {edge + bend} {end} {edge + side * 8} {end}"
    label = _text(edge + 0.75 * bend + side * 11, (start + end) / 2, mark)
    return _arrow(curve, edge, end, -side, 0) + label


def _arrow(path: str, x: float, y: float, right: int = 0, down: int = 1) -> str:
    """A line, and a head whose tip is at x, y and points in the given direction."""
    back_x, back_y = x - 10 * right, y - 10 * down
    corners = f"{back_x + 5 * down},{back_y + 5 * right} {back_x - 5 * down},{back_y - 5 * right}"
    return f'<path d="{path}" fill="none" stroke="#000"/><polygon points="{x},{y} {corners}"/>'


def _text(x: float, y: float, text: str, size: int = 15) -> str:
    place = f'x="{x}" y="{y}" text-anchor="middle" dominant-baseline="middle"'
    return f'<text {place} font-size="{size}">{escape(text)}</text>'
