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
from scipy.optimize import minimize
from scipy.sparse.csgraph import shortest_path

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
from pd_game.errors import PdlabError, check_range
from pd_game.game import OUTCOMES
from pd_game.strategies import State, Strategy

MOST_IN_FULL = 5
MOST_STATES = 300

_RADIUS = 0.17  # All lengths are inches, and places are complex numbers.
_STEP = 1.0
_TITLE = 0.3

Arrows = dict[tuple[int, int], list[str]]
"""The outcomes that lead from one state to another."""


@styled
def strategy_diagram(strategies: Strategy | Sequence[Strategy]) -> Figure:
    """One strategy, or several on one scale, as states and the arrows between them."""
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
    states = sorted({source for source, _ in arrows})
    check_range(f"The number of states to draw for {strategy.name}", len(states), 1, MOST_STATES)
    places = dict(zip(states, _layout(states, arrows), strict=True))
    for number, place in places.items():
        _draw_state(ax, place, strategy.states[number])

    taken: dict[int, list[complex]] = {number: [] for number in states}
    curves = {}
    for source, target in arrows:
        if source != target:
            others = [p for n, p in places.items() if n not in (source, target)]
            curve = _arc(places[source], places[target], others, (target, source) in arrows)
            taken[source].append(curve[0] - places[source])
            taken[target].append(curve[-1] - places[target])
            curves[source, target] = curve
    start = _free_direction(taken[0], -1)
    _draw_arrow(ax, places[0] + start * (_RADIUS + np.array([0.22, 0.1, 0])), INK, "-", 1.6)
    taken[0].append(start)
    for (source, target), outcomes in arrows.items():
        if source == target:
            curves[source, target] = _loop(places[source], _free_direction(taken[source], 1j))
        curve = curves[source, target]
        if in_full:
            _draw_labelled(ax, curve, outcomes, strategy.states[source])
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


_BY_PARTNER = {"C": (BLUE, "-"), "D": (ORANGE, "--"), "CD": (INK, ":")}


def _arrows(strategy: Strategy, mistakes: bool) -> Arrows:
    """The arrows that can be reached from the start, with or without own mistakes."""
    arrows: Arrows = {}
    reached = [0]
    for source in reached:
        state = strategy.states[source]
        for outcome, target in zip(OUTCOMES, state.next, strict=True):
            if mistakes or state.action in (None, outcome[0]):
                arrows.setdefault((source, target), []).append(outcome)
                if target not in reached:
                    reached.append(target)
    return arrows


def _layout(states: list[int], arrows: Arrows) -> np.ndarray:
    """A row for two states, a ring for a few, and else distances like those along the arrows."""
    count = len(states)
    ring = -np.exp(-2j * np.pi * np.arange(count) / count)
    if count <= MOST_IN_FULL:
        sides = {1: 0, 2: 0.5, 3: 0.78, 4: 1.0, 5: 1.25}
        return (
            ring
            * _STEP
            * sides[count]
            * {3: np.exp(1j * np.pi / 6), 4: np.exp(-0.25j * np.pi)}.get(count, 1)
        )
    linked = np.zeros((count, count))
    for source, target in arrows:
        linked[states.index(source), states.index(target)] = 1
    apart = shortest_path(linked, directed=False) * _STEP * 0.85 + np.eye(count)

    def stress(flat: np.ndarray) -> tuple[float, np.ndarray]:
        places = flat.view(complex)
        between = places[:, None] - places
        distance = np.abs(between) + np.eye(count) + 1e-9
        strain, crowding = distance / apart - 1, np.maximum(0, 0.7 - distance)
        slope = ((strain / apart - 20 * crowding) * between / distance).sum(axis=1)
        return float((strain**2).sum() + 20 * (crowding**2).sum()), 4 * slope.view(float)

    first = (ring * np.sqrt(count) * 0.5).view(float)
    return np.asarray(minimize(stress, first, jac=True, method="L-BFGS-B").x.view(complex))


def _bezier(points: np.ndarray) -> np.ndarray:
    t = np.linspace(0, 1, 81)[:, None]
    curve = np.tile(points, (len(t), 1))
    while curve.shape[1] > 1:
        curve = (1 - t) * curve[:, :-1] + t * curve[:, 1:]
    return curve[:, 0]


def _arc(source: complex, target: complex, others: list[complex], two_way: bool) -> np.ndarray:
    """The flattest curve between two states that misses the others, and the arrow coming back."""
    left = 1j * (target - source) / abs(target - source)
    bends = (0.2, 0.4, 0.7, 1.0) if two_way else (0, 0.3, -0.3, 0.6, -0.6, 0.9, -0.9)
    curves = [_bezier(np.array([source, (source + target) / 2 + b * left, target])) for b in bends]

    def room(curve: np.ndarray) -> float:
        return float(np.abs(curve[:, None] - np.array(others)).min(initial=1.4 * _RADIUS))

    curve = max(curves, key=room)
    return curve[np.minimum(np.abs(curve - source), np.abs(curve - target)) > _RADIUS]


def _loop(place: complex, direction: complex) -> np.ndarray:
    spread = np.exp(1j * np.array([0.45, 0.5, -0.5, -0.45]))
    return _bezier(place + direction * spread * np.array([_RADIUS, 0.5, 0.5, _RADIUS]))


def _free_direction(taken: list[complex], preferred: complex) -> complex:
    """The direction nearest to `preferred` among those well clear of the `taken` ones."""
    turns = [sign * step for step in range(13) for sign in (1, -1)]
    directions = preferred * np.exp(1j * np.pi * np.array(turns) / 12)
    gaps = np.abs(np.angle(directions[:, None] / np.array(taken))).min(axis=1, initial=1.1)
    return complex(directions[gaps.argmax()])


def _draw_state(ax: Axes, place: complex, state: State) -> None:
    fill, edge = {"C": (PALE_BLUE, BLUE), "D": (PALE_ORANGE, ORANGE), None: ("white", INK)}[
        state.action
    ]
    ax.add_patch(Circle((place.real, place.imag), _RADIUS, fc=fill, ec=edge, lw=1.1, zorder=3))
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


def _draw_labelled(ax: Axes, curve: np.ndarray, outcomes: list[str], state: State) -> None:
    intended = any(state.action in (None, outcome[0]) for outcome in outcomes)
    colour = INK if intended else GREY
    _draw_arrow(ax, curve, colour, "-" if intended else "--", 0.9 if intended else 0.7)
    text = "any" if len(outcomes) == len(OUTCOMES) else " ".join(outcomes)
    middle = len(curve) // 2
    along = curve[middle + 1] - curve[middle - 1]
    left = 1j * along / abs(along)
    half = complex(0.03 * len(text) + 0.02, 0.065)
    loop = abs(curve[0] - curve[-1]) < _RADIUS
    angle = 0.0 if loop else float(np.degrees(np.arctan(along.imag / (along.real + 1e-9))))
    reach = abs(left.real) * half.real + abs(left.imag) * half.imag if loop else half.imag
    place = curve[middle] + left * (reach + 0.01)
    ax.text(
        place.real, place.imag, text, size=7, color=colour, rotation=angle, ha="center", va="center"
    )
    corner = half if loop else complex(half.imag, half.imag)
    ax.update_datalim([(p.real, p.imag) for p in (place - corner, place + corner)])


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
