"""The distribution of prices in some markets."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from analysis.figures.parts import label_axes
from analysis.figures.style import BLUE, INK, panels, plain, styled


@styled
def price_distribution(shares: pd.DataFrame, marks: Mapping[str, Sequence[float]]) -> Figure:
    """The `share` of each `price`, in a panel for each `market` with lines at its `marks`."""
    figure, axes = panels(len(marks), 2.3)
    for ax, (market, marked) in zip(axes, marks.items(), strict=True):
        own = shares[shares["market"] == market]
        ax.bar(own["price"], own["share"], 0.85 * np.diff(own["price"]).min(), color=BLUE)
        for price in marked:
            ax.axvline(price, color=INK, linestyle=":", linewidth=1)
        ax.set(title=plain(market), ylim=(0, 1.05 * shares["share"].max()))
        ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=None))
        ax.grid(axis="y")
    label_axes(axes, "Price", "Share of rounds")
    return figure
