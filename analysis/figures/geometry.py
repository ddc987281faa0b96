"""Where the states, arrows and labels of a diagram go.

Lengths are inches, a place is a complex number, and a curve is an array of places.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.sparse.csgraph import shortest_path

RADIUS = 0.17
MOST_ON_A_RING = 5

_RINGS = {1: 0, 2: 0.5, 4: 0.92 * np.exp(-0.25j * np.pi), 5: 1.15}
"""By the number of states: the ring's radius, and its turn."""
_TRIANGLE = np.array([0, 1.2, 0.6 - 1j])
_BESIDE = 0.075

Link = tuple[int, int]


@dataclass(frozen=True, eq=False)
class Drawing:
    places: dict[int, complex]
    curves: dict[Link, np.ndarray]
    start: np.ndarray


def arrange(links: Sequence[Link]) -> Drawing:
    """Lay out a graph whose state 0 is the start. Each state has a link that leaves it."""
    states = sorted({source for source, _ in links})
    layout = _on_a_ring if len(states) <= MOST_ON_A_RING else _by_distance
    places = dict(zip(states, layout(states, links), strict=True))
    taken: dict[int, list[complex]] = {state: [] for state in states}
    curves = {}
    for source, target in links:
        if source != target:
            others = [place for state, place in places.items() if state not in (source, target)]
            curve = _arc(places[source], places[target], others, (target, source) in links)
            taken[source].append(curve[0] - places[source])
            taken[target].append(curve[-1] - places[target])
            curves[source, target] = curve
    start = _free_direction(taken[0], -1)
    taken[0].append(start)
    for state in states:
        if (state, state) in links:
            curves[state, state] = _loop(places[state], _free_direction(taken[state], 1j))
    return Drawing(places, curves, places[0] + start * (RADIUS + np.linspace(0.22, 0, 20)))


def label_line(curve: np.ndarray, length: float, others: Sequence[np.ndarray]) -> np.ndarray:
    """The line along which a curve's label runs: near its middle, and clear of the others."""
    spread = np.linspace(-length / 2, length / 2, 9)

    def beside(share: float) -> np.ndarray:
        point = round(share * (len(curve) - 1))
        along = curve[point + 1] - curve[point - 1]
        along /= abs(along)
        if abs(curve[0] - curve[-1]) < RADIUS:  # A loop's label is level.
            return curve[point] + 1j * along * (_BESIDE + abs(along.imag) * length / 2) + spread
        return curve[point] + along * (1j * _BESIDE + spread)

    obstacles = np.concatenate([np.empty(0), *others])
    slack = max(0, 0.5 - (length / 2 + 0.08) / abs(curve[-1] - curve[0]))
    lines = [beside(0.5 + slack * step) for step in (0, -0.25, 0.25, -0.5, 0.5, -0.75, 0.75)]
    return max(lines, key=lambda line: np.abs(line[:, None] - obstacles).min(initial=0.1))


def _ring(count: int) -> np.ndarray:
    return -np.exp(-2j * np.pi * np.arange(count) / count)


def _on_a_ring(states: list[int], links: Sequence[Link]) -> np.ndarray:
    """The order around the ring in which the fewest arrows cross."""
    count = len(states)

    def crossings(order: tuple[int, ...]) -> int:
        seat = dict(zip(states, (0, *order), strict=True))
        chords = sorted(sorted((seat[source], seat[target])) for source, target in links)
        return sum(a < c < b < d for (a, b), (c, d) in itertools.combinations(chords, 2))

    corners = _TRIANGLE if count == 3 else _ring(count) * _RINGS[count]
    corners = corners * (1.35 if len(links) > 14 else 1)
    return corners[[0, *min(itertools.permutations(range(1, count)), key=crossings)]]


def _by_distance(states: list[int], links: Sequence[Link]) -> np.ndarray:
    """Places about as far apart as the states are along the arrows (Kamada and Kawai)."""
    count = len(states)
    linked = np.zeros((count, count))
    for source, target in links:
        linked[states.index(source), states.index(target)] = 1
    apart = shortest_path(linked, directed=False) * 0.85 + np.eye(count)

    def stress(flat: np.ndarray) -> tuple[float, np.ndarray]:
        places = flat.view(complex)
        between = places[:, None] - places
        distance = np.abs(between) + np.eye(count) + 1e-9
        strain, crowding = distance / apart - 1, np.maximum(0, 0.7 - distance)
        slope = ((strain / apart - 20 * crowding) * between / distance).sum(axis=1)
        return float((strain**2).sum() + 20 * (crowding**2).sum()), 4 * slope.view(float)

    first = (_ring(count) * np.sqrt(count) * 0.5).view(float)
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
        return float(np.abs(curve[:, None] - np.array(others)).min(initial=1.4 * RADIUS))

    curve = max(curves, key=room)
    outside = curve[np.minimum(np.abs(curve - source), np.abs(curve - target)) > RADIUS]
    return outside if len(outside) > 2 else curve[1:-1]  # Crowded states may touch.


def _loop(place: complex, direction: complex) -> np.ndarray:
    spread = np.exp(1j * np.array([0.45, 0.5, -0.5, -0.45]))
    return _bezier(place + direction * spread * np.array([RADIUS, 0.5, 0.5, RADIUS]))


def _free_direction(taken: list[complex], preferred: complex) -> complex:
    """The direction nearest to `preferred` among those well clear of the `taken` ones."""
    turns = [sign * step for step in range(13) for sign in (1, -1)]
    directions = preferred * np.exp(1j * np.pi * np.array(turns) / 12)
    gaps = np.abs(np.angle(directions[:, None] / np.array(taken))).min(axis=1, initial=1.1)
    return complex(directions[gaps.argmax()])
