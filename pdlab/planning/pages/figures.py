"""The figures of a plan's page."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures import charts
from analysis.statistics.ranks import LEVEL
from pdlab.planning.estimates.power import WANTED
from pdlab.planning.play.played import Played

_BINS = 30
_DISTRIBUTIONS = {
    "rounds": ("Rounds", "The rounds that a matching group plays."),
    "minutes": ("Minutes", "The minutes that a matching group plays."),
    "payment": ("Payment", "What a subject is paid, with the fee."),
}


def add_distributions(page: Document, played: Mapping[str, Played]) -> None:
    for name, (label, caption) in _DISTRIBUTIONS.items():
        values = {title: getattr(one, name).ravel() for title, one in played.items()}
        everyone = np.concatenate(list(values.values()))
        if np.ptp(everyone):
            panels = values if len(values) > 1 else {"": everyone}
            page.figure(name, charts.histogram(panels, label, bins=_edges(everyone)), caption)


def add_learning(page: Document, parts: list[dict[str, Any]], measure: str) -> None:
    """The path of the measure, if any of these parts' subjects learn."""
    if not any("model" in part["population"] for part in parts):
        return
    table = pd.DataFrame(
        {"treatment": part["title"], "supergame": number, "cooperation": rate}
        for part in parts
        for number, rate in enumerate(part["first_rounds_by_supergame"], 1)
    )
    figure = charts.lines(
        table,
        "supergame",
        "cooperation",
        series="treatment",
        xlabel="Supergame",
        ylabel=f"{measure.capitalize()} in round 1",
    )
    caption = f"{measure.capitalize()} in first rounds, over all simulated groups."
    page.figure("learning", figure, caption)


def add_power(page: Document, power: pd.DataFrame, measure: str) -> None:
    """A figure for each treatment or part that others are compared with."""
    references = power[power["on_curve"].astype(bool)].groupby("treatment", sort=False)
    for number, (name, curves) in enumerate(references, 1):
        first = curves[curves["versus"] == curves["versus"].iloc[0]]
        change = "a change of " + curves["versus"].str.rpartition(" ")[2]
        cases = change.where(curves["imagined"], "against " + curves["versus"])
        table = pd.concat(
            [
                curves.assign(rejects=curves["power"], case=cases),
                first.assign(rejects=first["false_alarms"], case="no true difference"),
            ]
        )
        unequal = (curves["groups"] != curves["other_groups"]).any()
        figure = charts.lines(
            table.assign(measure=f"{measure.capitalize()} in " + table["measure"]),
            "groups",
            "rejects",
            series="case",
            panel="measure",
            xlabel=f"Matching groups in {name}" if unequal else "Matching groups per treatment",
            ylabel="The test rejects",
            levels=(LEVEL, WANTED),
        )
        caption = f"The power for {name}. The dotted lines are at {LEVEL:.0%} and {WANTED:.0%}."
        page.figure("power" if number == 1 else f"power-{number}", figure, caption)


def add_hypotheses(page: Document, hypotheses: list[dict[str, Any]]) -> None:
    points = [{"hypothesis": one["name"], **point} for one in hypotheses for point in one["power"]]
    if not points:
        return
    figure = charts.lines(
        pd.DataFrame(points),
        "groups",
        "power",
        series="hypothesis",
        xlabel="Matching groups per treatment",
        ylabel="Power",
        levels=(WANTED,),
    )
    page.figure("power", figure, f"The power after correction. The dotted line is at {WANTED:.0%}.")


def add_recovery(page: Document, recovery: pd.DataFrame) -> None:
    if recovery.empty:
        return
    table = recovery.rename(columns={"treatment": "group", "p05": "low", "p95": "high"})
    caption = "The true shares, and the range that holds 90% of SFEM's estimates."
    page.figure("recovery", charts.shares(table), caption)


def _edges(values: np.ndarray) -> np.ndarray:
    """A histogram's edges. Each bin spans as many possible values, so that none is a spike."""
    distinct = np.unique(values)
    step = np.diff(distinct).min() if len(distinct) > 1 else 1.0
    width = step * np.ceil((np.ptp(distinct) + step) / step / _BINS)
    return np.arange(distinct[0] - step / 2, distinct[-1] + width, width)
