"""The table that opens each replication: every published figure beside ours.

Both figures come from random draws, so they *agree* if their gap, less what the paper's rounding
can hide, is within the 95% interval of the difference. Where the models are the same, about one
figure in twenty still disagrees by chance.
"""

import numpy as np
import pandas as pd

from analysis.document import Document

FIGURE_COLUMNS = ("group", "figure", "published", "published_error", "decimals", "ours", "error")

Z_95 = 1.96
"""The standard errors from an estimate to either end of its 95% interval."""

_MOST_ROWS_UNFOLDED = 60


def judged(figures: pd.DataFrame) -> pd.DataFrame:
    """Say of each figure whether ours agrees with the published one.

    Args:
        figures: A row per figure, with its `group` and its name in `figure`, the `published` value
            with its standard error `published_error` and its number of `decimals`, and `ours` with
            its standard error `error`.

    Returns:
        The rows that have both values, with the column `agrees`.

    Example:
        >>> row = dict(group="Rates", figure="A", published=50, published_error=1, decimals=0)
        >>> judged(pd.DataFrame([row | dict(ours=53, error=1)]))["agrees"].tolist()
        [True]
    """
    both = figures.dropna(subset=["published", "ours"])[list(FIGURE_COLUMNS)].reset_index(drop=True)
    gap = (both["ours"] - both["published"]).abs() - 0.5 * 10.0 ** -both["decimals"]
    margin = Z_95 * np.hypot(both["error"].fillna(0), both["published_error"].fillna(0))
    return both.assign(agrees=gap <= margin)


def with_variant(figures: pd.DataFrame, variant: pd.DataFrame, name: str) -> pd.DataFrame:
    """Two `judged` tables as one. The variant's columns are NAME, NAME_error and NAME_agrees."""
    names = {"ours": name, "error": f"{name}_error", "agrees": f"{name}_agrees"}
    columns = variant[["group", "figure", *names]].rename(columns=names)
    return figures.merge(columns, on=["group", "figure"], how="left")


def agreement_counts(figures: pd.DataFrame) -> list[str]:
    """A sentence for each group of figures, on how many of them agree."""
    sentences = []
    for group, rows in figures.groupby("group", sort=False):
        counts = [f"{rows['agrees'].sum()} of {len(rows)} agree"]
        counts += [f"{name}, {rows[f'{name}_agrees'].sum()}" for name in _variants(figures)]
        sentences.append(f"{group}: {'; '.join(counts)}.")
    return sentences


def add_published_figures(document: Document, figures: pd.DataFrame) -> None:
    """Add the counts and the table of some `judged` figures to a report."""
    document.heading("The published figures beside ours")
    document.bullets(agreement_counts(figures))
    shown = pd.DataFrame({"Group": figures["group"], "Figure": figures["figure"]})
    shown["Published"] = _numbers(figures["published"], figures["decimals"])
    shown["Ours"] = _with_error(figures["ours"], figures["error"], figures["decimals"])
    shown["Agrees"] = np.where(figures["agrees"], "yes", "no")
    for name in _variants(figures):
        values, errors = figures[name], figures[f"{name}_error"]
        shown[name.capitalize()] = _with_error(values, errors, figures["decimals"])
        shown[f"Agrees, {name}"] = np.where(figures[f"{name}_agrees"], "yes", "no")
    caption = (
        f"All {len(figures)} published figures that these runs give, with our Monte Carlo standard "
        "error in parentheses. Two agree if their gap, less the paper's rounding, is within the "
        "95% interval of the difference. About one in twenty disagrees by chance."
    )
    folded = len(figures) > _MOST_ROWS_UNFOLDED
    document.table("published-figures", figures, caption, shown=shown, folded=folded)


def _variants(figures: pd.DataFrame) -> list[str]:
    return [name.removesuffix("_agrees") for name in figures if name.endswith("_agrees")]


def _numbers(values: pd.Series, decimals: pd.Series) -> list[str]:
    return [f"{value:z.{places}f}" for value, places in zip(values, decimals, strict=True)]


def _with_error(values: pd.Series, errors: pd.Series, decimals: pd.Series) -> list[str]:
    """Each value as text, with its error in parentheses.

    It has one decimal more than the paper, so that a small error still shows.
    """
    texts = zip(_numbers(values, decimals + 1), _numbers(errors, decimals + 1), strict=True)
    return [value if error == "nan" else f"{value} ({error})" for value, error in texts]
