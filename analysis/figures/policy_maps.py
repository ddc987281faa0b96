"""A policy with many actions, as a grid of colours."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from analysis.figures.parts import label_axes
from analysis.figures.style import ORANGE, WIDTH, panels, plain, styled

_MOST_LABELS = 16
_LEAST_INCHES_TO_WRITE_IN = 0.2


@styled
def policy_map(
    actions: np.ndarray,
    on_cycle: np.ndarray,
    titles: Sequence[str],
    *,
    own: Sequence[str],
    other: Sequence[str],
    other_label: str,
    title: str,
) -> Figure:
    """The next action by the `own` last action and an `other` player's, with the cycle framed.

    Both arrays are (panels, own, other), and `actions` has places in `own`.
    """
    across = math.ceil(math.sqrt(len(actions)))
    inches = (WIDTH - 1.6) / across
    figure, axes = panels(len(actions), inches + 0.2, across=across, margin=0.8)
    colours = colormaps["cividis"].resampled(len(own))
    side = inches / max(len(own), len(other))
    for ax, grid, framed, name in zip(axes, actions, on_cycle, titles, strict=True):
        image = ax.imshow(grid, colours, vmin=-0.5, vmax=len(own) - 0.5, origin="lower")
        for (row, column), action in np.ndenumerate(grid):
            if side > _LEAST_INCHES_TO_WRITE_IN:
                ink = "white" if action < len(own) / 2 else "black"
                size = min(8.5, 100 * side / max(map(len, own)))
                text = plain(own[action])
                ax.text(column, row, text, color=ink, size=size, ha="center", va="center")
            if framed[row, column]:
                corner = column - 0.5, row - 0.5
                ax.add_patch(Rectangle(corner, 1, 1, fill=False, ec=ORANGE, lw=2, clip_on=False))
        most = _MOST_LABELS // min(across, 4) + (across > 1) * 2
        ax.set_xticks(*_ticks(other, most), rotation=90 * (max(map(len, other)) > 2))
        ax.set_yticks(*_ticks(own, most))
        ax.set_title(plain(name, 70 // across), size=8)
        ax.spines[:].set_visible(False)
    label_axes(axes, other_label, "Own last action")
    bar = figure.colorbar(image, ax=axes, label="Next action", aspect=30, shrink=0.8)
    bar.set_ticks(_ticks(own, _MOST_LABELS)[0], labels=_ticks(own, _MOST_LABELS)[1])
    figure.suptitle(plain(f"{title}. The limit cycle is framed."))
    return figure


def _ticks(names: Sequence[str], most: int) -> tuple[list[int], list[str]]:
    places = list(range(0, len(names), math.ceil(len(names) / most)))
    return places, [plain(names[place], 20) for place in places]
