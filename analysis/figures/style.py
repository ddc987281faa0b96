"""The house style: Okabe and Ito's colours, and always a marker, dash or letter beside them."""

import io
import math
import textwrap
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analysis.labels import shortened

WIDTH = 6.5
"""Inches: the text width of a paper."""

BLUE, ORANGE, INK, GREY = "#0072B2", "#D55E00", "#1A1A1A", "#767676"
PALE_BLUE, PALE_ORANGE = "#D6E9F5", "#F6C7A3"

_COLOURS = (BLUE, ORANGE, "#009E73", "#CC79A7", "#E69F00", "#56B4E9", INK)
_MARKERS = "os^DvP<>"
_DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.5, 1, 1.5)), (0, (8, 2)))

_SETTINGS: dict[Any, Any] = {
    "font.family": "DejaVu Sans",
    "font.size": 8.5,
    "text.usetex": False,
    "text.parse_math": True,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # Else each drawing measures every label to find the title its place.
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.axisbelow": True,
    "figure.constrained_layout.h_pad": 0.06,
    "figure.constrained_layout.w_pad": 0.06,
    "figure.titlesize": 10,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "lines.linewidth": 1.3,
    "lines.markersize": 4.5,
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "pdf.fonttype": 42,  # Journals refuse matplotlib's default, Type 3.
    "svg.hashsalt": "pdlab",
    "savefig.dpi": 200,
}

styled = matplotlib.rc_context(_SETTINGS)
"""Decorates a function that draws. The user's own matplotlib settings come back afterwards."""


class PaperFigure(Figure):
    """A figure that keeps its style when saved, and shows in a notebook without pyplot."""

    @styled
    def savefig(self, *arguments: Any, **options: Any) -> None:
        super().savefig(*arguments, **options)

    def _repr_svg_(self) -> str:
        return render(self, "svg").decode()


def render(figure: Figure, form: str) -> bytes:
    """The figure as "svg" or "pdf", undated so that the same data give the same file."""
    file = io.BytesIO()
    figure.savefig(file, format=form, metadata={"Date" if form == "svg" else "CreationDate": None})
    return file.getvalue()


def panels(
    count: int, height: float, *, across: int = 3, width: float = WIDTH, margin: float = 0.7
) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of panels, each `height` inches high, and `margin` for its labels."""
    rows = math.ceil(count / across)
    columns = math.ceil(count / rows)
    figure = PaperFigure(figsize=(width, rows * height + margin), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def look(number: int) -> dict[str, Any]:
    """The colour, marker and dash of the series with this number."""
    return {
        "color": _COLOURS[number % len(_COLOURS)],
        "marker": _MARKERS[number % len(_MARKERS)],
        "linestyle": _DASHES[number % len(_DASHES)],
    }


def plain(value: object, width: int = 80) -> str:
    """`value` as a label of at most five lines that matplotlib won't read as mathematics."""
    text = f"{value:g}" if isinstance(value, float) else str(value)
    return textwrap.fill(shortened(text), width, max_lines=5, placeholder="…").replace("$", r"\$")
