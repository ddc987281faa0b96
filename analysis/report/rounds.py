"""The section on how cooperation moves within a supergame."""

import pandas as pd

from analysis.cooperation import Cooperation
from analysis.document import Document
from analysis.figures.charts import bars
from analysis.report.layout import MOST_COLUMNS, add_curves, add_figures, add_table, crossed
from analysis.report.material import Material

_LEAST_REACHED = 0.05
_CELLS = "in percent (standard error)."


def add(page: Document, material: Material) -> None:
    choices = material.choices
    table = Cooperation(choices).by_round()
    if table["round"].max() == 1:
        return
    page.heading("Within a supergame")
    most = table.groupby("group")["choices"].transform("max")
    drawn = table[table["choices"] >= _LEAST_REACHED * most]
    caption = (
        f"Cooperation by round, in the rounds that at least {_LEAST_REACHED:.0%} of the supergames "
        "reached."
    )
    if (games := _games_in_common(choices.groups)) is None:
        add_curves(page, drawn, "round", None, "group", caption)
    else:
        drawn = drawn.join(games, on="group").sort_values("game", kind="stable")
        last = drawn.groupby("players")["round"].max().min()
        if drawn["round"].max() > 2 * last > 2:
            drawn = drawn[drawn["round"] <= last]
            caption += f" It ends at round {last}, as one kind of player does."
        series = "players" if drawn["game"].nunique() > 1 else "group"
        add_curves(page, drawn, "round", series, "game", caption)
    caption = f"Cooperation by round, {_CELLS}"
    shown = crossed(table, {"round": "Round"}, "group")
    add_table(page, "cooperation-by-round", table, caption, shown, folded=True)
    _add_outcomes(page, Cooperation(choices).by_outcome())


def _add_outcomes(page: Document, table: pd.DataFrame) -> None:
    caption = "Cooperation after each outcome of the previous round, the own action first,"
    add_figures(
        page,
        "cooperation-by-outcome",
        table[table["previous"] != "first round"],
        "group",
        lambda part: bars(part, "group", "cooperation", "previous", "Cooperation (%)"),
        f"{caption} with 95% intervals. No dot is drawn where the outcome never occurred.",
        most=36,
    )
    shown = crossed(table, {"group": "Group"}, "previous")
    shown = shown.rename(columns=lambda name: name[0].upper() + name[1:])
    add_table(page, "cooperation-by-outcome", table, f"{caption} {_CELLS}", shown)


def _games_in_common(groups: pd.DataFrame) -> pd.DataFrame | None:
    """Each group's `game` and `players`, if a few kinds of player can share a panel per game.

    Groups that the user has named keep a panel each, under that name.
    """
    if groups["renamed"].any():
        return None
    keys = groups[["delta", "R", "players"]]
    kinds = keys["players"].unique()
    if keys.isna().any(axis=None) or keys.duplicated().any() or not 1 < len(kinds) <= MOST_COLUMNS:
        return None
    keys = keys.sort_values(["delta", "R"])
    names = pd.Series(
        [f"δ = {row.delta:g}, R = {row.R:g}" for row in keys.itertuples()], keys.index
    )
    return keys.assign(
        game=pd.Categorical(names, names.unique()), players=pd.Categorical(keys["players"], kinds)
    )
