"""The section on how play moves within a supergame."""

import pandas as pd

from analysis.cooperation import Cooperation
from analysis.document import Document
from analysis.figures.charts import bars
from analysis.measures import COOPERATION, EFFICIENCY, SHARE
from analysis.report.layout import MOST_COLUMNS, add_curves, add_figures, add_table, crossed
from analysis.report.material import Material
from analysis.statistics.choices import Choices, tally
from analysis.statistics.cooperation import WHO, path, rates
from analysis.statistics.play import action_shares

_LEAST_REACHED = 0.05
_REACHED = f"in the rounds that at least {_LEAST_REACHED:.0%} of the supergames reached"


def add(page: Document, material: Material) -> None:
    if material.choices.rows["round"].max() == 1:
        return
    page.heading("Within a supergame")
    for choices in material.main:
        if not choices.measure.action:
            _add_measure(page, choices)
        if choices.measure == COOPERATION:
            _add_outcomes(page, Cooperation(choices).by_outcome())
    add_shares_along(page, material, "round")


def add_second_movers(page: Document, material: Material) -> None:
    """Add what second movers do after each action of the first."""
    for choices in (*material.main, *material.shares[:1]):
        measure, seconds = choices.measure, choices.groups.index[choices.groups["role"] == 2]
        stages = {label: choices.stage(label) for label in seconds}
        labels = [label for label, s in stages.items() if s and s.sequential and s.players == 2]
        name = f"{measure.name}-by-first-move"
        if not labels or measure == EFFICIENCY or name in page.tables:
            continue
        rows = choices.among(labels).rows.join(choices.decisions["partner_action"].rename("first"))
        keys = ["group", "first"]
        table = rates(tally(rows, [*keys, *WHO], measure.column), keys, measure)
        caption = f"{measure.title} of second movers by the first mover's action, {measure.cells}."
        shown = crossed(table, {"first": "First move"}, "group", measure)
        add_table(page, name, table, caption, shown)


def add_shares_along(page: Document, material: Material, x: str) -> None:
    """Add each action's share by supergame or by round, where the main measures don't tell it."""
    choices = material.choices.among(one for some in material.shares for one in some.groups.index)
    rows = choices.rows if x == "round" else choices.all_rows
    if rows[x].nunique() < 2:
        return
    table, caption = action_shares(choices, rows, [x]), f"Each action's share by {x}"
    drawn, which = (_reached(table), f", {_REACHED}") if x == "round" else (table, "")
    add_curves(page, drawn, x, "action", "group", f"{caption}{which}.", SHARE)
    shown = crossed(table, {"group": "Group", x: x.capitalize()}, "action", SHARE)
    add_table(page, f"share-by-{x}", table, f"{caption}, {SHARE.cells}.", shown, folded=True)


def _reached(table: pd.DataFrame) -> pd.DataFrame:
    most = table.groupby("group")["choices"].transform("max")
    return table[table["choices"] >= _LEAST_REACHED * most]


def _add_measure(page: Document, choices: Choices) -> None:
    measure, table = choices.measure, path(choices, choices.rows, "round")
    drawn, caption = _reached(table), f"{measure.title} by round, {_REACHED}."
    if (games := _games_in_common(choices.groups)) is None:
        add_curves(page, drawn, "round", None, "group", caption, measure)
    else:
        drawn = drawn.join(games, on="group").sort_values("game", kind="stable")
        last = drawn.groupby("players")["round"].max().min()
        if drawn["round"].max() > 2 * last > 2:
            drawn = drawn[drawn["round"] <= last]
            caption += f" It ends at round {last}, as one kind of player does."
        series = "players" if drawn["game"].nunique() > 1 else "group"
        add_curves(page, drawn, "round", series, "game", caption, measure)
    caption = f"{measure.title} by round, {measure.cells}."
    shown = crossed(table, {"round": "Round"}, "group", measure)
    add_table(page, f"{measure.name}-by-round", table, caption, shown, folded=True)


def _add_outcomes(page: Document, table: pd.DataFrame) -> None:
    table = table[table["group"].isin(table.loc[table["previous"] != "first round", "group"])]
    if table.empty:
        return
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
    add_table(page, "cooperation-by-outcome", table, f"{caption} {COOPERATION.cells}.", shown)


def _games_in_common(groups: pd.DataFrame) -> pd.DataFrame | None:
    """Each group's `game` and `players`, if a few kinds of player can share a panel per game.

    Groups that the user has named keep a panel each, under that name.
    """
    if groups["renamed"].any() or groups["game"].notna().any():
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
