"""The game of a file that gives it as g and l, or only in its treatments' names."""

import pandas as pd

from analysis.readers.sheet import Sheet
from pd_game.dilemma.game import (
    COOPERATE,
    payoffs_from_gain_loss,
    read_label,
)
from pd_game.files.sheets import cells

FROM_NAMES = "from the treatments' names"
"""The words by which a report finds the note that says so."""
_PAYOFFS = ("R", "S", "T", "P")


def add_games(sheet: Sheet) -> None:
    """Add the columns of the game that the file lacks but implies, so that all commands agree."""
    _from_gain_and_loss(sheet)
    if "treatment" in sheet.table and "S" not in sheet.table:
        _from_names(sheet)


def _from_gain_and_loss(sheet: Sheet) -> None:
    """Add R, S, T and P from g and l, on the scale of the file's R and P or else of 1 and 0."""
    table = sheet.table
    if not {"g", "l"} <= set(table) or {"S", "T"} & set(table):
        return
    scale = [name for name in ("R", "P") if name in table]
    if len(scale) == 1:  # R without P doesn't say how many points a unit of g is.
        return
    reward, punishment = (table["R"], table["P"]) if scale else (1.0, 0.0)
    payoffs = payoffs_from_gain_loss(table["g"], table["l"], reward=reward, punishment=punishment)
    for name, values in zip(_PAYOFFS, payoffs, strict=True):
        table[name] = pd.Series(values, table.index).where(table["g"].notna() & table["l"].notna())
    sheet.note("took the game from g and l" + ("." if scale else ", with R = 1 and P = 0."))


def _from_names(sheet: Sheet) -> None:
    """Add δ and R from treatments' names such as D75R40."""
    table = sheet.table
    treatments = table["treatment"]
    games = {name: game for name in cells.used(treatments) if (game := read_label(name))}
    if not games:
        return
    named = pd.DataFrame(games, index=["delta", "R"]).T
    by_row = named.reindex([*treatments.cat.categories, None]).iloc[treatments.array.codes]
    missing = [name for name in named if name not in table]
    if "R" in missing and "payoff" in table:
        both_cooperated = (
            (table["action"] == COOPERATE) & (table["partner_action"] == COOPERATE)
        ).to_numpy()
        if (abs(by_row["R"] - table["payoff"].to_numpy()) > 1e-9)[both_cooperated].any():
            missing.remove("R")  # The points earned know better.
    for name in missing:
        table[name] = by_row[name].to_numpy()
    if missing:
        example, (delta, reward) = next(iter(games.items()))
        what = " and ".join(missing).replace("delta", "δ")
        sheet.note(
            f"read {what} {FROM_NAMES}: {example} is taken as δ = {delta:g} and R = {reward:g}."
        )
