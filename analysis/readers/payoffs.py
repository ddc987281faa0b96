"""Checking which label is cooperation against the points that the file says were earned."""

from itertools import pairwise

import numpy as np
import pandas as pd

from analysis.readers.actions import WORDS, Codings, asks
from analysis.readers.sheet import Sheet
from analysis.units import combined_codes
from pd_game.errors import PdlabError
from pd_game.files.sheets import cells

_PAYOFFS = ["R", "S", "T", "P"]
_AGREEING = 0.9
"""The share of rows that settles it. Others may have a bonus or a penalty in their points."""
_REVERSED_ORDER = (2, 0, 3, 1)
"""The outcomes DC, CC, DD and CD. They pay ever less in a dilemma, and ever more if C is D."""


def check_coding(sheet: Sheet, codings: Codings, chosen: bool) -> Codings:
    """Swap C and D where a guess contradicts the payoffs, and refuse anything else that does.

    `chosen` says whether the user named the label of cooperation. Returns the codings that hold.
    """
    coding = codings.get("action", {})
    if "payoff" not in sheet.table or all(label.lower() in WORDS for label in coding):
        return codings
    table = sheet.table.dropna(subset=["action", "partner_action", "payoff"])
    outcomes = 2 * table["action"].array.codes + table["partner_action"].array.codes
    header = sheet.header("action")
    label_of = {action: label for label, action in coding.items()}
    if _table_shows_swap(table, outcomes):
        if chosen or any(asks(header)):
            source = "--cooperate" if chosen else f"the name {header}"
            raise PdlabError(
                f"{sheet.name}: {source} takes {label_of.get('C', 'the other label')} for "
                f"cooperation, but {sheet.header('payoff')} and R, S, T and P show that it is "
                f"defection. Give --cooperate {label_of.get('D', 'with the other label')}."
            )
        sheet.note("the points earned and R, S, T and P show that 1 is defection.")
        return _swap(sheet, codings)
    if not chosen and _order_shows_swap(table, outcomes):
        raise PdlabError(
            f"{sheet.name}: by the points in {sheet.header('payoff')}, {label_of['D']} in {header} "
            f"is cooperation. Confirm that with --cooperate {label_of['D']}. If these are losses, "
            f"such as years in prison, give --cooperate {label_of['C']}."
        )
    return codings


def _table_shows_swap(table: pd.DataFrame, outcomes: np.ndarray) -> bool:
    """Whether the points are those that R, S, T and P give for the opposite actions."""
    if not set(_PAYOFFS) <= set(table) or table.empty:
        return False
    payoffs = [cells.numbers(table[name]).to_numpy(float) for name in _PAYOFFS]
    coded, swapped = (
        np.isclose(np.choose(outcome, payoffs), table["payoff"]).mean()
        for outcome in (outcomes, 3 - outcomes)
    )
    return bool(swapped >= _AGREEING > coded)


def _order_shows_swap(table: pd.DataFrame, outcomes: np.ndarray) -> bool:
    """Whether in some game each outcome has its own points, in the reverse of a dilemma's order."""
    games = combined_codes(table, ["treatment", "session", *_PAYOFFS])
    points = pd.Series(table["payoff"].to_numpy()).groupby([games, outcomes])
    is_usual = points.transform("median") == table["payoff"].to_numpy()
    by_game = points.median().unstack().reindex(columns=_REVERSED_ORDER)
    steady = by_game[is_usual.groupby(games).mean() >= _AGREEING]
    orders = (row[~np.isnan(row)] for row in steady.to_numpy(float))
    return any(len(row) > 2 and all(a < b for a, b in pairwise(row)) for row in orders)


def _swap(sheet: Sheet, codings: Codings) -> Codings:
    other = {"C": "D", "D": "C"}
    for name in {*codings, "partner_action"}:
        column = sheet.table[name]
        sheet.table[name] = column.cat.rename_categories(other).cat.reorder_categories(["C", "D"])
    return {
        name: {label: other[action] for label, action in coding.items()}
        for name, coding in codings.items()
    }
