"""The figure of a hypothesis: each cell's units beside the estimate."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import ArrayLike

from analysis.figures.style import BLUE, GREY, INK, WIDTH, PaperFigure, plain, styled

_MOST_DOTS = 300


@styled
def answer_figure(
    cells: Sequence[tuple[Sequence[str], ArrayLike]],
    outcome: str,
    estimate: str,
    interval: tuple[float, float, float],
) -> Figure:
    """Each cell's units as dots with their mean as a bar, and the estimate with its interval.

    Args:
        cells: Each cell's conditions, and the mean outcome of each of its units.
        outcome: The name of the outcome.
        estimate: The name of the estimate.
        interval: The lower end, the estimate and the upper end.
    """
    figure = PaperFigure(figsize=(WIDTH, 0.7 + 0.55 * len(cells)), layout="constrained")
    units, effect = figure.subplots(1, 2, width_ratios=(5, 3))
    for row, (_, values) in enumerate(cells):
        rates = np.asarray(values, float)
        shown = rates[:_MOST_DOTS]
        heights = row + np.linspace(-0.2, 0.2, len(shown))
        units.plot(shown, heights, "o", color=BLUE, alpha=0.55, markeredgewidth=0)
        units.vlines(rates.mean(), row - 0.34, row + 0.34, color=INK, linewidth=2, zorder=3)
    units.set_yticks(
        range(len(cells)), ["\n".join(plain(line, 34) for line in lines) for lines, _ in cells]
    )
    units.set(ylim=(len(cells) - 0.5, -0.5), xlabel=plain(f"Mean of {outcome}", 40))
    units.grid(axis="x")

    low, middle, high = interval
    effect.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
    effect.hlines(0, low, high, color=INK)
    effect.plot(middle, 0, "D", color=INK)
    effect.set(yticks=[], xlabel=estimate)
    effect.margins(x=0.15)
    effect.locator_params(axis="x", nbins=4)
    effect.spines["left"].set_visible(False)
    return figure
