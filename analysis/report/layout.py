"""How tables and figures stay readable with many groups."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from analysis.document import Document
from analysis.figures.charts import lines
from analysis.measures import COOPERATION, Measure
from analysis.statistics.printing import in_units

MOST_DRAWN = 72
MOST_COLUMNS = 7
MOST_UNFOLDED = 48
LEAST_UNITS = 5
"""A figure has intervals only where so many independent units played."""
MEASURES = {False: ("all rounds", ""), True: ("first rounds", "-first-rounds")}
"""By whether only first rounds count: the words for that, and the ending of a table's name."""

_MOST_SHOWN = 300


def add_figures(
    page: Document,
    name: str,
    table: pd.DataFrame,
    split: str,
    draw: Callable[[pd.DataFrame], Figure],
    caption: str,
    most: int = 12,
) -> None:
    """Draw `table` in as many figures as keep each to `most` values of the column `split`."""
    values = list(table[split].unique())
    if len(values) > MOST_DRAWN:
        caption += f" The first {MOST_DRAWN} of {len(values)} are drawn; the table has all."
        values = values[:MOST_DRAWN]
    count = math.ceil(len(values) / most)
    most = math.ceil(len(values) / max(count, 1))
    for part in range(count):
        figure = draw(table[table[split].isin(values[part * most : (part + 1) * most])])
        if count == 1:
            page.figure(name, figure, caption)
        else:
            page.figure(f"{name}-{part + 1}", figure, f"{caption} Part {part + 1} of {count}.")


def named_for(name: str, measure: Measure) -> str:
    """The name of a table that is made for each measure. That of cooperation has no ending."""
    return name if measure == COOPERATION else f"{name}-{measure.name}"


def without_rough_intervals(table: pd.DataFrame) -> pd.DataFrame:
    """A copy to draw, with `low` and `high` only where at least `LEAST_UNITS` played."""
    drawn = table.copy()
    drawn.loc[drawn["units"].to_numpy() < LEAST_UNITS, ["low", "high"]] = np.nan
    return drawn


def add_curves(
    page: Document,
    table: pd.DataFrame,
    x: str,
    series: str | None,
    panel: str,
    caption: str,
    measure: Measure = COOPERATION,
) -> None:
    """Draw a measure against `x`, the supergame or the round. A line breaks at a missing one."""
    table, label = without_rough_intervals(table), measure.title
    if measure.in_percent and not measure.is_rate:
        table[[measure.name, "low", "high"]] *= 100
        label = measure.heading
    if table["low"].notna().any():
        caption += f" 95% intervals are drawn where at least {LEAST_UNITS} units played."
    add_figures(
        page,
        f"{measure.name}-by-{x}",
        table,
        panel,
        lambda part: lines(
            part,
            x,
            measure.name,
            series=series,
            panel=panel,
            xlabel=x.capitalize(),
            ylabel=label,
            rate=measure.is_rate,
            counted=True,
        ),
        caption,
    )


def add_table(
    page: Document,
    name: str,
    table: pd.DataFrame,
    caption: str,
    shown: pd.DataFrame,
    folded: bool = False,
) -> None:
    """Add a table. On the page, a long one is folded and a very long one cut short."""
    if len(shown) > _MOST_SHOWN:
        caption += f" The first {_MOST_SHOWN} of {len(shown):,} rows; the CSV file has all."
    folded = folded or len(shown) > MOST_UNFOLDED
    page.table(name, table, caption, shown=shown.head(_MOST_SHOWN), folded=folded)


def crossed(
    rates: pd.DataFrame, rows: dict[str, str], columns: str, measure: Measure = COOPERATION
) -> pd.DataFrame:
    """A measure's means with their errors. `rows` maps the columns that name a row to titles."""
    cells = rates.assign(cell=in_units(measure, rates[measure.name], rates["standard_error"]))
    wide = cells.pivot(index=list(rows), columns=columns, values="cell").fillna("")
    wide = wide[list(rates[columns].drop_duplicates().sort_values())]
    names = wide.index.to_frame().map(lambda x: f"{x:g}" if isinstance(x, float) else str(x))
    table = pd.concat([names.astype("str").rename(columns=rows), wide], axis=1)
    return table.reset_index(drop=True)
