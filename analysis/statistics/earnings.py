"""What players earn in a round, how efficient that is, and who gains when a person meets a bot."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from analysis.measures import dilemma_efficiency, stated_points
from analysis.statistics.between import paired_t
from analysis.statistics.choices import Choices, tally
from analysis.statistics.comparisons import unit_means
from analysis.statistics.means import means_of_counts
from analysis.units import is_human
from pd_game.dilemma.game import OUTCOMES

_KEYS = ["group", "unit", "subject"]
_BOT_COLUMNS = ["group", "person", "bot", "difference", "standard_error", "p", "units"]


def earned(choices: Choices) -> dict[str, pd.DataFrame]:
    """A `tally` of the scored rounds' "points", and one of their "efficiency".

    Efficiency is 0 at the points of mutual defection, and 1 at the most that a pair can earn per
    head: R, or (S + T)/2 if taking turns pays more.
    """
    rows = choices.rows
    if choices.is_dilemma:
        points = own_points(choices)
        payoffs = np.array([_payoff(choices, name) for name in "RSTP"])
        rows = rows[_KEYS].assign(points=points, efficiency=dilemma_efficiency(points, payoffs))
    return {name: tally(rows, _KEYS, name) for name in ("points", "efficiency")}


def own_points(choices: Choices) -> NDArray[np.float64]:
    """The points of each scored round before any discounting: as stated, or by the payoffs."""
    if not choices.is_dilemma:
        return choices.rows["points"].to_numpy()
    points = _points(choices, "action", "partner_action", "signal")
    stated = stated_points(choices.decisions)[choices.rows.index]
    return np.where(np.isnan(stated), points, stated)


def partner_points(choices: Choices) -> NDArray[np.float64]:
    """What the payoff table gives the partner in each scored round."""
    return _points(choices, "partner_action", "action", "partner_signal")


def earnings_table(choices: Choices, counts: dict[str, pd.DataFrame]) -> pd.DataFrame:
    """A row for each group with known points: who plays, and both means with clustered errors."""
    table = choices.groups[["players"]].copy()
    for name, counted in counts.items():
        found = means_of_counts(counted, ["group"]).astype({"group": str}).set_index("group")
        table[name], table[f"{name}_standard_error"] = found["mean"], found["se"]
    return table.dropna(subset="points").reset_index()


def against_bots(choices: Choices) -> pd.DataFrame:
    """For each group of people who met bots: both sides' points per round, and their difference.

    Each independent unit counts once, and p is the paired t test's.
    """
    index, table = choices.rows.index, choices.decisions
    met_bots = (choices.roster.people & ~is_human(table, "partner_type"))[index]
    if not met_bots.any():
        return pd.DataFrame(columns=_BOT_COLUMNS)
    rows = choices.rows[_KEYS].assign(
        person=_points(choices, "action", "partner_action", "signal"),
        bot=partner_points(choices),
    )
    rows = rows[met_bots].dropna()
    person, bot = (unit_means(tally(rows, _KEYS, side), ["group"]) for side in ("person", "bot"))
    found = []
    for group, units in person.assign(bot=bot["rate"]).groupby("group"):
        differences = units["rate"] - units["bot"]
        found.append(
            {
                "group": group,
                "person": units["rate"].mean(),
                "bot": units["bot"].mean(),
                "difference": differences.mean(),
                "standard_error": differences.sem(),
                "p": float(paired_t(differences).p),
                "units": len(units),
            }
        )
    return pd.DataFrame(found, columns=_BOT_COLUMNS)


def _points(choices: Choices, own: str, other: str, signal: str) -> NDArray[np.float64]:
    """What the payoff table gives one side in each scored round.

    Under imperfect monitoring, points follow the signal of the other side's action.
    """
    table = choices.decisions.filter([own, other, signal]).loc[choices.rows.index]
    seen = table[signal].fillna(table[other]) if signal in table else table[other]
    points = np.full(len(table), np.nan)
    for name, outcome in zip("RSTP", OUTCOMES, strict=True):
        rows = np.asarray((table[own] == outcome[0]) & (seen == outcome[1]))
        points[rows] = _payoff(choices, name)[rows]
    return points


def _payoff(choices: Choices, name: str) -> NDArray[np.float64]:
    """R, S, T or P in each scored round: the group's, or the row's own if it varies in a group."""
    of_group = choices.groups[name].to_numpy(float)[choices.rows["group"].cat.codes]
    if name not in choices.decisions or choices.groups[name].notna().all():
        return np.asarray(of_group)
    return np.where(np.isnan(of_group), _numbers(choices, name), of_group)


def _numbers(choices: Choices, column: str) -> NDArray[np.float64]:
    return np.asarray(choices.column(column).to_numpy(float, na_value=np.nan))
