"""The section on cooperation by game, and on what theory says of each game."""

import pandas as pd

from analysis.document import Document
from analysis.figures.charts import cooperation_by_game
from analysis.report.layout import MOST_COLUMNS, add_table, crossed
from analysis.report.material import Material
from analysis.sample.games import ERRORS, GAME, ONLY_STANDARD, has_theory, with_theory
from analysis.statistics.choices import Choices
from analysis.statistics.cooperation import first_and_all_rounds, rates

_MOST_LINES = 7


def add(page: Document, material: Material) -> None:
    choices = material.dilemma
    groups = choices.groups.dropna(subset=["delta", "R"])
    if groups.empty:
        return
    page.heading("Games")
    for assumption in choices.assumptions:
        page.note(assumption)
    _add_rates(page, choices, groups)
    _add_theory(page, groups)


def figure_shows_all(choices: Choices) -> bool:
    """Whether a figure by δ and R can show every group."""
    games = choices.groups[["delta", "R"]]
    return bool(
        games.notna().all(axis=None)
        and len(games.drop_duplicates()) > 1
        and max(games["R"].nunique(), choices.groups["players"].nunique()) <= _MOST_LINES
    )


def add_figure(page: Document, choices: Choices) -> None:
    """Add the figure of cooperation by δ and R."""
    counts, pooled = _counts_by_game(choices, choices.groups)
    if choices.groups["players"].nunique() == 1:
        figure = cooperation_by_game(first_and_all_rounds(counts, ["delta", "R"]), panel="rounds")
    else:
        by_players = rates(counts, ["players", "delta", "R"])
        figure = cooperation_by_game(by_players, series="players", panel="R")
    page.figure(
        "cooperation-by-game", figure, f"Cooperation by δ and R, with 95% intervals.{pooled}"
    )


def _counts_by_game(choices: Choices, groups: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    """These groups' counts with their players, δ and R, and a sentence if that pools some."""
    kinds = pd.CategoricalDtype(groups["players"].unique())
    keys = groups[["players", "delta", "R"]].astype({"players": kinds})
    counts = choices.counts[choices.counts["group"].isin(groups.index)].join(keys, on="group")
    pooled = " Groups that differ in nothing else are pooled." if keys.duplicated().any() else ""
    return counts, pooled


def _add_rates(page: Document, choices: Choices, groups: pd.DataFrame) -> None:
    if 1 < groups["players"].nunique() <= MOST_COLUMNS and len(groups.groupby(["delta", "R"])) > 1:
        counts, pooled = _counts_by_game(choices, groups)
        by_players = rates(counts, ["players", "delta", "R"])
        add_table(
            page,
            "side-by-side",
            by_players,
            f"The kinds of player side by side: cooperation in percent (standard error).{pooled}",
            crossed(by_players, {"delta": "δ", "R": "R"}, "players"),
        )


def _add_theory(page: Document, groups: pd.DataFrame) -> None:
    if not groups["standard"].all():
        page.paragraph(ONLY_STANDARD)
    if not groups["standard"].any():
        return
    groups = groups[has_theory(groups)]
    if groups.empty:
        page.paragraph(
            "The theory's measures need all of δ, R, S, T and P, with T > R > P > S and δ below 1."
        )
        return
    games = groups[[*GAME, *ERRORS]].drop_duplicates().sort_values([*GAME, *ERRORS])
    theory = with_theory(games)
    shown = theory[GAME].map("{:g}".format).rename(columns={"delta": "δ"})
    errors = [name for name in ERRORS if theory[name].any()]
    for name in errors:
        shown[name.replace("_", " ").capitalize()] = theory[name].map("{:.3g}".format)
    measures = theory[["delta_spne", "delta_rd", "size_bad"]].map("{:.3f}".format)
    shown[["δ_SPNE", "δ_RD", "sizeBAD"]] = measures.replace("inf", "∞")
    answers = theory[["grim_is_equilibrium", "grim_is_risk_dominant"]]
    shown[["Equilibrium", "Risk dominant"]] = answers.map(lambda yes: "yes" if yes else "no")
    caption = (
        "What theory says. Grim is a subgame perfect equilibrium from δ_SPNE, and risk dominant "
        "against AllD from δ_RD. sizeBAD is AllD's basin of attraction."
    )
    if errors:
        caption += (
            " The measures allow for the errors, with private signals treated as public. No δ "
            "meets a threshold of 1 or more."
        )
    add_table(page, "theory", theory, caption, shown)
