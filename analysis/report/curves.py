"""The sections on how cooperation moves across supergames and within them."""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures.charts import bars, lines
from analysis.report.layout import MOST_COLUMNS, add_figures, add_table, crossed
from analysis.statistics.choices import Choices
from analysis.statistics.cooperation import Cooperation

_LEAST_UNITS = 5
_LEAST_REACHED = 0.05
_CELLS = "in percent (standard error)."


def add_learning(page: Document, choices: Choices) -> None:
    overall = Cooperation(choices).by_supergame()
    first = Cooperation(choices).by_supergame(first_rounds=True)
    counts = overall.groupby("group").size()
    if counts.max() == 1:
        return
    page.heading("Learning")
    both = pd.concat([first.assign(rounds="First rounds"), overall.assign(rounds="All rounds")])
    both = both[both["group"].isin(counts.index[counts > 1])].sort_values("group", kind="stable")
    caption = "Cooperation over the supergames."
    units = choices.all_rows.groupby("group")["unit"].nunique()
    both["shaded"] = both["units"] < units[both["group"]].to_numpy()
    if both["shaded"].any():
        caption += (
            " On grey, only some of the independent units played, so a change there may come from "
            "who is counted."
        )
    if len(choices.rows) < len(choices.all_rows):
        caption += " This section covers all supergames, not only the window."
    _add_curves(page, both, "supergame", "rounds", "group", caption)
    for name, table, rounds in (("first-rounds", first, "first"), ("cooperation", overall, "all")):
        caption = f"Cooperation in {rounds} rounds by supergame, {_CELLS}"
        add_table(page, f"{name}-by-supergame", table, caption, _wide(table, "supergame"), True)


def add_rounds(page: Document, choices: Choices) -> None:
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
        _add_curves(page, drawn, "round", None, "group", caption)
    else:
        drawn = drawn.join(games, on="group").sort_values("game", kind="stable")
        last = drawn.groupby("players")["round"].max().min()
        if drawn["round"].max() > 2 * last > 2:
            drawn = drawn[drawn["round"] <= last]
            caption += f" It ends at round {last}, as one kind of player does."
        _add_curves(page, drawn, "round", "players", "game", caption)
    caption = f"Cooperation by round, {_CELLS}"
    add_table(page, "cooperation-by-round", table, caption, _wide(table, "round"), folded=True)

    table = Cooperation(choices).by_outcome()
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
    """Each group's `game` and `players`, if a few kinds of player can share a panel per game."""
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


def _add_curves(
    page: Document, table: pd.DataFrame, x: str, series: str | None, panel: str, caption: str
) -> None:
    table = table.copy()
    table.loc[table["units"].to_numpy() < _LEAST_UNITS, ["low", "high"]] = np.nan
    if table["low"].notna().any():
        caption += f" 95% intervals are drawn where at least {_LEAST_UNITS} units played."
    add_figures(
        page,
        f"cooperation-by-{x}",
        table,
        panel,
        lambda part: lines(
            part,
            x,
            "cooperation",
            series=series,
            panel=panel,
            xlabel=x.capitalize(),
            ylabel="Cooperation",
        ),
        caption,
    )


def _wide(table: pd.DataFrame, x: str) -> pd.DataFrame:
    return crossed(table, {x: x.capitalize()}, "group")
