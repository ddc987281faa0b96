"""Rows of players, each with one estimate beside a bar that is split into shares."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from analysis.figures.parts import add_legend, numbers
from analysis.figures.style import INK, WIDTH, PaperFigure, plain, styled

OTHER, UNIDENTIFIED = "Other", "Unidentified"
"""The columns of shares that are drawn in grey."""

_FILLS = ("#F6C7A3", "#8FC1E0", "#8FD4BE", "#E5BCD3", "#F5E27A", "#C9DFF0", "#D9C3A0", "#C5BDE8")
_GREYS = {OTHER: "#CFCFCF", UNIDENTIFIED: "#EDEDED"}
_ROW = 0.2
"""Inches for a row."""
_LETTER = 0.021
"""The part of a full bar that a letter of its label takes."""


@styled
def estimate_and_shares(
    rows: pd.DataFrame, shares: pd.DataFrame, titles: tuple[str, str], percent: bool = False
) -> Figure:
    """For each row, its `value` with the interval from `low` to `high`, beside its `shares`.

    Args:
        rows: Each has a `label`, and those with the same `block` stand under that heading.
        shares: The same rows, with a column for each share.
        titles: Those of the two panels.
        percent: Whether the values are fractions, to be shown from 0 to 100.
    """
    blocks = rows["block"] if "block" in rows else pd.Series("", rows.index)
    opens = ((blocks != blocks.shift()) & (blocks != "")).to_numpy()
    places = np.arange(len(rows)) + 1.3 * np.cumsum(opens)
    figure = PaperFigure(figsize=(WIDTH, _ROW * (places[-1] + 1) + 0.95), layout="constrained")
    left, right = figure.subplots(1, 2, sharey=True, width_ratios=(2, 3))

    scale = 100 if percent else 1
    left.hlines(places, scale * numbers(rows, "low"), scale * numbers(rows, "high"), INK, lw=0.9)
    left.plot(scale * numbers(rows, "value"), places, "o", color=INK, markersize=4, clip_on=False)
    if percent:
        left.set_xlim(0, 100)
    left.grid(axis="x")
    headings = places[opens] - 1
    labels = [plain(text, 60) for text in (*rows["label"], *blocks[opens])]
    left.set_yticks([*places, *headings], labels)
    for label in left.get_yticklabels()[len(rows) :]:
        label.set_fontweight("bold")
    left.set_ylim(places[-1] + 0.7, min([*places, *headings]) - 0.7)

    add_legend(figure, _stack(right, places, shares))
    for ax, title in zip((left, right), titles, strict=True):
        ax.set_xlabel(title)
        ax.tick_params(axis="y", length=0, pad=6)
    return figure


def _stack(ax: Axes, places: np.ndarray, shares: pd.DataFrame) -> list[tuple[Patch, str]]:
    """Draw the split bars, with each share's name in it where that fits, and give the legend."""
    start, keys = np.zeros(len(shares)), []
    for number, (name, column) in enumerate(shares.fillna(0).items()):
        fill = _GREYS.get(str(name), _FILLS[number % len(_FILLS)])
        widths = column.to_numpy(float)
        ax.barh(places, 100 * widths, 0.85, 100 * start, color=fill, ec="white", lw=0.5)
        fits = widths > _LETTER * len(str(name)) + 0.01
        for x, y in zip(100 * (start + widths / 2)[fits], places[fits], strict=True):
            ax.text(x, y, plain(name), ha="center", va="center_baseline", size=6.5)
        start += widths
        keys.append((Patch(color=fill), str(name)))
    ax.set_xlim(0, 100)
    return keys
