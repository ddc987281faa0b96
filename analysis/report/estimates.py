"""The section on strategies."""

from collections.abc import Sequence

import pandas as pd

from analysis.document import Document
from analysis.figures.charts import shares
from analysis.figures.diagrams import MOST_IN_FULL, MOST_STATES, strategy_diagram
from analysis.report.layout import MOST_COLUMNS, add_figures, add_table
from analysis.report.material import Material
from analysis.sfem import Fit
from analysis.sfem.plots import MOST_LINES, NOTABLE, moving_figure
from analysis.sfem.printing import INTERVALS, has_intervals, interval_table, remarks, with_symbols
from pd_game.dilemma.strategies import Strategy

_FEW = 8
_MOST_REMARKS = 12
_MOST_OVER_TIME = 12
_LEAST_SUPERGAMES = 9
_LEFT_OUT = ["tremble", "gap", "AIC", "BIC", "ICL", "choices", "clusters"]
_NAMES = {"log-likelihood": "Log-likelihood", "subjects": "Subjects"}


def add(page: Document, material: Material) -> None:
    fit = material.fit
    _add_strategies(page, fit, material.cautions)
    method = (
        "Strategy frequencies are estimated as in Dal Bó and Fréchette (2011): each subject "
        "follows one strategy in all supergames, and in each round does what it prescribes with "
        "probability σ; γ = 1/ln(σ/(1 − σ)). Strategies react to the actions as they were played."
    )
    if any(group.actions > 2 for group in fit):
        method += " With k actions, γ = 1/ln((k − 1)σ/(1 − σ))."
    if "signal" in material.choices.decisions:
        method += " Under imperfect monitoring they react to the signal of the partner's action."
    if not material.choices.is_dilemma:
        method = " ".join([method, *(n for n in fit.notes if n not in material.choices.notes)])
    elif material.strategies is None:
        method += f" {fit.notes[0]}"
    if has_intervals(fit):
        method += (
            f" The bootstrap refits {fit.draws:,} samples, each drawing independent units and then "
            f"subjects within them, with the seed {fit.seed}. {INTERVALS[str(fit.method)]}"
        )
    material.methods.append(method)


def add_details(page: Document, material: Material) -> None:
    """Add the intervals, the shares over time, and what the strategies do."""
    fit, table = material.fit, material.fit.table()
    minor = _shares(table)[1]
    moving = _over_time(fit)
    if not (has_intervals(fit) or len(moving) or material.candidates):
        return
    page.heading("Strategies in detail")
    if has_intervals(fit):
        _add_intervals(page, fit, table, minor)
    if len(moving):
        _add_over_time(page, moving)
    _add_diagrams(page, [one for one in material.candidates if one.name not in minor])


def _add_strategies(page: Document, fit: Fit, cautions: Sequence[str]) -> None:
    page.heading("Strategies")
    count = len({name for group in fit for name in group.shares})
    page.paragraph(
        f"The share of subjects who follow each of {count} strategies, estimated by "
        "maximum likelihood. σ is the chance that a choice is the one that the strategy "
        "prescribes, where it prescribes one."
    )
    for caution in cautions:
        page.note(caution)
    table = fit.table()
    found, minor = _shares(table)
    omitted = f" Strategies that stay below {NOTABLE:.0%} are left out." if minor else ""
    intervals = ", with 95% intervals" if has_intervals(fit) else ""
    add_figures(
        page,
        "strategy-shares",
        found[~found["strategy"].isin(minor)],
        "group",
        shares,
        f"Estimated shares{intervals}.{omitted}",
        most=12 if found["strategy"].nunique() - len(minor) <= _FEW else 8,
    )
    _add_table(page, fit, table, minor, omitted)


def _shares(table: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows of strategies' shares, and the strategies that are too rare to be shown."""
    found = table[table["kind"] == "share"]
    found = found.rename(columns={"name": "strategy", "estimate": "share"})
    largest = found[["share", "most"]].max(axis=1).groupby(found["strategy"], sort=False).max()
    return found, list(largest.index[largest < NOTABLE]) if len(largest) > _FEW else []


def _add_table(
    page: Document, fit: Fit, table: pd.DataFrame, minor: list[str], omitted: str
) -> None:
    summary = with_symbols(fit.summary())
    shown = summary.iloc[:, 1:].set_axis(summary.iloc[:, 0].rename(None))
    shown = shown.drop([*_LEFT_OUT, *minor], errors="ignore").rename(_NAMES)
    caption = f"Strategy estimates.{omitted}"
    if len(fit.groups) > MOST_COLUMNS:
        families = table.loc[table["kind"] == "family", "name"].unique()
        shown = shown.drop([*families, "γ", "Log-likelihood", "Subjects"], errors="ignore").T
    elif (table["kind"] == "family").any():
        caption += " The rows below the strategies are sums, as listed under the table."
    if has_intervals(fit):
        caption += (
            " In parentheses, the bootstrap's standard error or, after <, the upper end of the 95% "
            "interval of a share of zero."
        )
    if not table["identified"].all():
        caption += " A ? marks a share that the data can't identify."
    shown.insert(0, "", shown.index, allow_duplicates=True)
    add_table(page, "strategies", table, caption, shown)
    sentences = [sentence.removeprefix("? ") for sentence in remarks(fit.groups, 0, None)]
    if len(sentences) > _MOST_REMARKS:
        listed = pd.DataFrame({"Remark": sentences})
        add_table(page, "strategy-remarks", listed, "What the data can't identify.", listed, True)
    else:
        page.bullets(sentences)


def _add_intervals(page: Document, fit: Fit, table: pd.DataFrame, minor: list[str]) -> None:
    shown = with_symbols(interval_table(fit.groups).rename(columns={"95% interval": "estimate"}))
    shown = shown[~shown.iloc[:, 0].isin([*_LEFT_OUT, *minor])]
    if len(fit.groups) > MOST_COLUMNS:
        shown = turned(shown)
    intervals = table.dropna(subset="low")[["group", "name", "estimate", "low", "high", "members"]]
    caption = "The estimates' 95% intervals."
    add_table(
        page, "strategy-intervals", intervals, caption, shown.rename(columns={"estimate": ""})
    )


def turned(shown: pd.DataFrame) -> pd.DataFrame:
    """A table of text with a column for each group, turned to have a row for each."""
    rows = shown.iloc[:, 1:].set_axis(shown.iloc[:, 0].rename(None)).T
    return rows.rename_axis("Group").reset_index(allow_duplicates=True)


def _over_time(fit: Fit) -> pd.DataFrame:
    """The shares in moving windows, if there are supergames enough for a trend."""
    if len(fit.groups) > _MOST_OVER_TIME:
        return pd.DataFrame()
    table = fit.over_time()
    table = table[table.groupby("group")["last"].transform("max") >= _LEAST_SUPERGAMES]
    return table[table.groupby("group")["identified"].transform("any")]


def _add_over_time(page: Document, table: pd.DataFrame) -> None:
    caption = (
        "Shares over time, each estimated from a moving window of a third of the group's "
        "supergames. A line breaks where the window holds fewer than half of the subjects, or "
        "can't tell that strategy from another. At most the "
        f"{MOST_LINES} commonest strategies are drawn, and none that stays below {NOTABLE:.0%}."
    )
    page.figure("strategies-over-time", moving_figure(table), caption)
    add_table(page, "strategies-over-time", table, "Shares in moving windows.", table, folded=True)


def _add_diagrams(page: Document, strategies: Sequence[Strategy]) -> None:
    def is_legible(one: Strategy) -> bool:  # A late threshold is one long chain of states.
        return len(one.states) <= (
            MOST_IN_FULL if one.name.startswith("Threshold") else MOST_STATES
        )

    drawn = sorted(filter(is_legible, strategies), key=lambda one: len(one.states))
    caption = (
        "The strategies. A circle holds the action, or the chance of C, and the short bold arrow "
        "marks the start. Other arrows carry their outcomes, the own action first."
    )
    if any(len(one.states) > MOST_IN_FULL for one in drawn):
        caption += (
            f" With more than {MOST_IN_FULL} states, only play without own mistakes is drawn."
        )
    add_figures(
        page,
        "strategy-diagrams",
        pd.DataFrame({"number": range(len(drawn))}),
        "number",
        lambda part: strategy_diagram([drawn[number] for number in part["number"]]),
        caption,
    )
    described = [(one.name, one.description) for one in strategies if one.description]
    if described:
        table = pd.DataFrame(described, columns=["Strategy", "What it does"])
        page.table("strategy-descriptions", table, "The strategies in words.", folded=True)
