"""The section on earnings and efficiency."""

import pandas as pd

from analysis.document import Document
from analysis.report.differences import as_printed
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.statistics.comparisons import compare_groups
from analysis.statistics.earnings import against_bots, earned, earnings_table
from analysis.statistics.printing import estimates, p_value

_METHOD = (
    "Earnings are the points of the scored rounds, from the column payoff or else from the payoff "
    "table, whether or not a round became money, and before any discounting. "
    "Efficiency is (points − P)/(R − P), with "
    "(S + T)/2 in place of R where that is more."
)


def add(page: Document, material: Material) -> None:
    choices = material.choices
    if not choices.is_dilemma:  # The first section has the points and the efficiency.
        return
    counts = earned(choices)
    table = earnings_table(choices, counts)
    if table.empty:
        return
    page.heading("Earnings")
    shown = pd.DataFrame(
        {
            "Group": table["group"],
            "Players": table["players"],
            "Points per round": _points(table["points"], table["points_standard_error"]),
            "Efficiency (%)": estimates(table["efficiency"], table["efficiency_standard_error"]),
        }
    )
    caption = (
        "Earnings, with clustered standard errors. Efficiency is 0 where both always defect, and "
        "100 at the most that a pair can earn per head. A player who exploits or is exploited can "
        "lie outside that range."
    )
    add_table(page, "earnings", table, caption, shown)
    if len(tests := compare_groups(counts["efficiency"], choices.groups)):
        caption = "Tests of efficiency between groups. The means weigh each unit equally."
        add_table(page, "earnings-tests", tests, caption, as_printed(tests, name_all=True), True)
    if len(pairs := against_bots(choices)):
        _add_pairs(page, pairs)
    material.methods.append(_METHOD)


def _add_pairs(page: Document, pairs: pd.DataFrame) -> None:
    shown = pd.DataFrame(
        {
            "Group": pairs["group"],
            "Person": _points(pairs["person"]),
            "Bot": _points(pairs["bot"]),
            "Person less bot": _points(pairs["difference"], pairs["standard_error"]),
            "Units": pairs["units"],
            "p": pairs["p"].map(p_value),
        }
    )
    caption = (
        "Who gains when a person meets a bot: points per round, with each independent unit counted "
        "once. In parentheses, the standard error; p is from a paired t test."
    )
    add_table(page, "people-and-bots", pairs, caption, shown)


def _points(values: pd.Series, errors: pd.Series | None = None) -> pd.Series:
    return estimates(values, errors, scale=1, digits=2)
