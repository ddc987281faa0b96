"""Strategies drawn as automata.

A circle is a state, with its action or its chance of C. An arrow carries the outcomes that lead
along it, the own action first, and is grey and dashed if only an own mistake can. Past
`MOST_IN_FULL` states that would be a thicket, so only intended play is drawn.
"""

import itertools
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, FancyArrowPatch
from matplotlib.path import Path

from analysis.figures.geometry import MOST_ON_A_RING, RADIUS, arrange, label_line
from analysis.figures.style import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    PALE_BLUE,
    PALE_ORANGE,
    WIDTH,
    PaperFigure,
    plain,
    styled,
)
from pd_game.dilemma.game import OUTCOMES
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, check_range

MOST_IN_FULL = MOST_ON_A_RING
MOST_STATES = 300

_TITLE = 0.3
_BY_PARTNER = {"C": (BLUE, "-"), "D": (ORANGE, "--"), "CD": (INK, ":")}


@styled
def strategy_diagram(strategies: Strategy | Sequence[Strategy]) -> Figure:
    """Draw strategies as automata: a circle for each state, and arrows for the outcomes.

    Args:
        strategies: One strategy, or several, which are drawn on one scale.

    Returns:
        A matplotlib figure, which `savefig` writes to a file.
    """
    chosen = [strategies] if isinstance(strategies, Strategy) else list(strategies)
    if not chosen:
        raise PdlabError("There is nothing to draw.")
    figure = PaperFigure()
    for strategy in chosen:
        ax = figure.add_axes((0, 0, 1, 1), label=str(len(figure.axes)))
        _draw(ax, strategy)
    _pack(figure)
    return figure


def _draw(ax: Axes, strategy: Strategy) -> None:
    in_full = len(strategy.states) <= MOST_IN_FULL
    arrows = _arrows(strategy, mistakes=in_full)
    states = {source for source, _ in arrows}
    check_range(f"The number of states to draw for {strategy.name}", len(states), 1, MOST_STATES)
    drawing = arrange(list(arrows))
    for number, place in drawing.places.items():
        _draw_state(ax, place, strategy.states[number])
    _draw_arrow(ax, drawing.start, INK, "-", 1.6)
    obstacles = list(drawing.curves.values())
    for (source, target), outcomes in arrows.items():
        curve = drawing.curves[source, target]
        if in_full:
            others = [one for one in obstacles if one is not curve]
            obstacles.append(_draw_labelled(ax, curve, outcomes, strategy.states[source], others))
        else:
            _draw_arrow(ax, curve, *_BY_PARTNER["".join(sorted({o[1] for o in outcomes}))], 0.9)

    ax.set_title(plain(strategy.name, 60), weight="bold", pad=3)
    box = ax.dataLim.padded(0.06)
    spare = max(0, (0.085 * min(60, len(strategy.name)) if in_full else 4.6) - box.width) / 2
    ax.set(xlim=(box.x0 - spare, box.x1 + spare), ylim=(box.y0 - 0.3 * (not in_full), box.y1))
    ax.set_axis_off()
    if not in_full:
        keys = [Line2D([], [], color=colour, ls=dash) for colour, dash in _BY_PARTNER.values()]
        ax.legend(keys, ["partner plays C", "partner plays D", "either"], loc=8, ncols=3)


def _arrows(strategy: Strategy, mistakes: bool) -> dict[tuple[int, int], list[str]]:
    """The outcomes on each arrow that the start leads to, with or without own mistakes."""
    arrows: dict[tuple[int, int], list[str]] = {}
    reached = [0]
    for source in reached:
        state = strategy.states[source]
        for outcome, target in zip(OUTCOMES, state.next, strict=True):
            if mistakes or state.action in (None, outcome[0]):
                arrows.setdefault((source, target), []).append(outcome)
                if target not in reached:
                    reached.append(target)
    return arrows


def _draw_state(ax: Axes, place: complex, state: State) -> None:
    fill, edge = {"C": (PALE_BLUE, BLUE), "D": (PALE_ORANGE, ORANGE), None: ("white", INK)}[
        state.action
    ]
    ax.add_patch(Circle((place.real, place.imag), RADIUS, fc=fill, ec=edge, lw=1.1, zorder=3))
    chance = state.cooperate
    text = state.action or (plain(chance, 6) if isinstance(chance, str) else f"{chance:.2f}")
    font = {"size": 11, "weight": "bold"} if state.action else {"size": 6.5}
    ax.text(place.real, place.imag, text, font, ha="center", va="center_baseline", zorder=4)


def _draw_arrow(ax: Axes, curve: np.ndarray, colour: str, dash: str, width: float) -> None:
    points = np.column_stack([curve.real, curve.imag])
    head = np.abs(curve - curve[-1]) < 0.06
    neck = max(0, len(curve) - int(np.argmin(head[::-1])) - 1)
    ax.plot(*points[: neck + 2].T, color=colour, ls=dash, lw=width, solid_capstyle="butt")
    tip = Path(points[[neck, -1]])
    ax.add_artist(FancyArrowPatch(path=tip, arrowstyle="-|>", mutation_scale=11, fc=colour, lw=0))


def _draw_labelled(
    ax: Axes, curve: np.ndarray, outcomes: list[str], state: State, others: list[np.ndarray]
) -> np.ndarray:
    """Draw an arrow with its outcomes, and return the line on which they stand."""
    intended = any(state.action in (None, outcome[0]) for outcome in outcomes)
    colour = INK if intended else GREY
    _draw_arrow(ax, curve, colour, "-" if intended else "--", 0.9 if intended else 0.7)
    text = "any" if len(outcomes) == len(OUTCOMES) else " ".join(outcomes)
    spine = label_line(curve, 0.06 * len(text), others)
    middle, along = spine.mean(), spine[-1] - spine[0]
    angle = np.degrees(np.arctan(along.imag / (along.real + 1e-6)))
    font = {"size": 7, "color": colour, "ha": "center", "va": "center_baseline"}
    ax.text(middle.real, middle.imag, text, font, rotation=angle, rotation_mode="anchor")
    ax.update_datalim([(p.real, p.imag + side) for p in spine for side in (-0.05, 0.05)])
    return spine


def _pack(figure: Figure) -> None:
    """Set the diagrams in centred rows across a page, with a unit of length as an inch."""
    gap = 0.25
    rows: list[list[Axes]] = [[]]
    for ax in figure.axes:
        if rows[-1] and sum(a.viewLim.width + gap for a in (*rows[-1], ax)) > WIDTH:
            rows.append([])
        rows[-1].append(ax)
    widths = [sum(ax.viewLim.width + gap for ax in row) for row in rows]
    heights = [max(ax.viewLim.height for ax in row) + _TITLE for row in rows]
    width, height = max(widths), sum(heights)
    figure.set_size_inches(width, height)
    tops = itertools.accumulate(heights, lambda top, row: top - row, initial=height - _TITLE + 0.04)
    for row, used, top in zip(rows, widths, tops, strict=False):
        left = (width - used + gap) / 2
        for ax in row:
            across, down = ax.viewLim.size
            ax.set_position((left / width, (top - down) / height, across / width, down / height))
            left += across + gap
