"""The sections on how much each group cooperates, and in which game."""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.figures.charts import bars, cooperation_by_game
from analysis.report.layout import MOST_COLUMNS, add_figures, add_table, crossed
from analysis.sfem.bootstrap import FEW_UNITS
from analysis.sfem.printing import some_of
from analysis.statistics.choices import Choices
from analysis.statistics.cooperation import overview, rates
from analysis.statistics.games import GAME, has_theory
from analysis.statistics.groups import PEOPLE
from analysis.statistics.printing import as_percentages
from analysis.statistics.regressions import with_theory

_MOST_LINES = 7


def add_summary(page: Document, choices: Choices) -> None:
    table = overview(choices)
    page.heading("Cooperation")
    page.paragraph(" ".join([_in_brief(choices, table), *choices.notes]))
    add_table(
        page,
        "cooperation",
        table,
        "The share of choices that are C. In parentheses, standard errors clustered by "
        f"{choices.unit_name}. The interval is that of all rounds.",
        as_percentages(table),
    )
    for caution in _cautions(choices):
        page.note(caution)
    if len(table) > 1 and not _draws_games(choices):
        add_figures(
            page,
            "cooperation",
            _both_measures(choices.rows, ["group"]),
            "group",
            lambda part: bars(part, "group", "cooperation", "rounds", "Cooperation (%)"),
            "Cooperation in each group, with 95% intervals.",
            most=36,
        )


def _in_brief(choices: Choices, table: pd.DataFrame) -> str:
    subjects = choices.rows["subject"].nunique()
    text = (
        f"The report covers {_count(len(choices.rows), 'choice')} by {_count(subjects, 'subject')}"
    )
    if len(table) == 1:
        return f"{text}; cooperation is {table['cooperation'].iloc[0]:.1%}."
    low, high = (table.loc[place] for place in table["cooperation"].agg(["idxmin", "idxmax"]))
    if low.cooperation == high.cooperation:
        return f"{text} in {len(table)} groups. Cooperation is {low.cooperation:.1%} in each."
    return (
        f"{text} in {len(table)} groups. Cooperation ranges from {low.cooperation:.1%} "
        f"({low.group}) to {high.cooperation:.1%} ({high.group})."
    )


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def _cautions(choices: Choices) -> list[str]:
    units = choices.rows.groupby("group")["unit"].nunique()
    found = []

    def which(chosen: pd.Series | np.ndarray) -> str:
        return (
            ("every group" if len(units) > 1 else "these data")
            if chosen.all()
            else some_of(list(units.index[chosen]))
        )

    if (alone := units == 1).any():
        found.append(
            f"There is only one independent unit, so no standard error, in {which(alone)}."
        )
        if (choices.groups["subjects"][alone.to_numpy()] > 1).any():
            found[-1] += " Clustering by subject gives one, but ignores that the subjects interact."
    if (few := units.between(2, FEW_UNITS - 1)).any():
        found.append(
            f"There are fewer than {FEW_UNITS} independent units in {which(few)}, so the standard "
            "errors and intervals are rough."
        )
    groups = choices.groups
    if (mingled := (groups["players"] == PEOPLE) & groups["units"].str.endswith(" subjects")).any():
        found.append(
            f"Subjects count as independent in {which(mingled.to_numpy())}. If they played each "
            "other they aren't, and errors and p-values may be too small. A column session or "
            "matching_group gives the right unit."
        )
    if "partner_flipped" in choices.decisions:
        found.append(
            "The Q-learners' choices come from a probe, in which the partner is forced to deviate. "
            "Their rates include the replies to that, so they differ from those of undisturbed "
            "play, and a probe's first round isn't the opening of a supergame."
        )
    return found


def add_games(page: Document, choices: Choices) -> None:
    groups = choices.groups.dropna(subset=["delta", "R"])
    if groups.empty:
        return
    page.heading("Games")
    if choices.assumptions:
        page.note(" ".join(choices.assumptions))
    kinds = groups["players"].unique()
    keys = groups[["players", "delta", "R"]].astype({"players": pd.CategoricalDtype(kinds)})
    rows = choices.rows[choices.rows["group"].isin(groups.index)].join(keys, on="group")
    pooled = " Groups that differ in nothing else are pooled." * bool(keys.duplicated().any())
    caption = f"Cooperation by δ and R, with 95% intervals.{pooled}"
    if _draws_games(choices) and len(kinds) == 1:
        both = _both_measures(rows, ["delta", "R"])
        page.figure("cooperation-by-game", cooperation_by_game(both, panel="rounds"), caption)
    elif _draws_games(choices):
        table = rates(rows, ["players", "delta", "R"])
        figure = cooperation_by_game(table, series="players", panel="R")
        page.figure("cooperation-by-game", figure, caption)
    if 1 < len(kinds) <= MOST_COLUMNS and len(keys.groupby(["delta", "R"])) > 1:
        table = rates(rows, ["players", "delta", "R"])
        add_table(
            page,
            "side-by-side",
            table,
            f"The kinds of player side by side: cooperation in percent (standard error).{pooled}",
            crossed(table, {"delta": "δ", "R": "R"}, "players"),
        )
    _add_theory(page, groups[GAME].drop_duplicates().sort_values(GAME))


def _add_theory(page: Document, games: pd.DataFrame) -> None:
    games = games[has_theory(games)]
    if games.empty:
        page.paragraph(
            "The theory's measures need all of δ, R, S, T and P, with T > R > P > S and δ below 1."
        )
        return
    theory = with_theory(games)
    shown = theory[GAME].map("{:g}".format).rename(columns={"delta": "δ"})
    shown[["δ(SPE)", "δ(RD)", "sizeBAD"]] = theory[["delta_spne", "delta_rd", "size_bad"]]
    answers = theory[["grim_is_equilibrium", "grim_is_risk_dominant"]]
    shown[["Equilibrium", "Risk dominant"]] = answers.map(lambda yes: "yes" if yes else "no")
    add_table(
        page,
        "theory",
        theory,
        "What theory says. Grim is a subgame perfect equilibrium from δ(SPE), and risk dominant "
        "against AllD from δ(RD). sizeBAD is AllD's basin of attraction.",
        shown,
    )


def _draws_games(choices: Choices) -> bool:
    """Whether a figure by δ and R can show every group."""
    games = choices.groups[["delta", "R"]]
    return bool(
        games.notna().all(axis=None)
        and len(games.drop_duplicates()) > 1
        and max(games["R"].nunique(), choices.groups["players"].nunique()) <= _MOST_LINES
    )


def _both_measures(rows: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    parts = {"First rounds": rows[rows["round"] == 1], "All rounds": rows}
    return pd.concat([rates(part, by).assign(rounds=name) for name, part in parts.items()])
