"""The section on handing a supergame to an algorithm."""

import pandas as pd

from analysis.document import Document
from analysis.figures.charts import lines
from analysis.report.designs.shares import (
    add_shares,
    chose,
    cooperation_in,
    few_actions,
    has,
    in_words,
    share_table,
    widened,
    with_columns,
)
from analysis.report.layout import add_figures
from analysis.report.material import Material
from pd_game.table import BY_DELEGATE


def add(page: Document, material: Material) -> None:
    if not has(material, "delegation"):
        return
    choices = widened(material, with_delegated=True)

    def of_people(rows: pd.DataFrame) -> pd.DataFrame:
        rows = rows[choices.roster.people[rows.index]]
        return with_columns(
            material, rows, "delegation", ["delegate", "proposed_action", "decided_by"]
        )

    rows = of_people(choices.rows)
    if rows.empty:
        return
    page.heading("Delegation")
    text = "Before a supergame, subjects chose whether to hand it to an algorithm."
    if (rows["decided_by"] == BY_DELEGATE).any() and not material.choices.sample.options.get(
        "with_delegated"
    ):
        text += " This section counts the choices that a delegate made; the others don't."
    page.paragraph(text)
    _add_take_up(page, _supergames(rows))
    _add_figure(page, _supergames(of_people(choices.all_rows)))
    _add_play(page, rows)


def _supergames(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.drop_duplicates(["group", "subject", "supergame"])


def _add_take_up(page: Document, supergames: pd.DataFrame) -> None:
    delegate = supergames["delegate"]
    measures = {"Delegated": delegate.notna()}
    measures |= {f"to {name}": delegate == name for name in sorted(delegate.dropna().unique())}
    caption = "How often supergames were delegated, and to whom. N counts subjects' supergames."
    add_shares(page, "delegation", supergames, {"delegation": "Delegation"}, measures, caption)


def _add_figure(page: Document, supergames: pd.DataFrame) -> None:
    if supergames["supergame"].nunique() < 2:
        return
    delegated = {"delegated": supergames["delegate"].notna()}
    table = share_table(supergames, ["group", "supergame"], delegated)
    add_figures(
        page,
        "delegation-by-supergame",
        table.drop(columns=["low", "high"]),
        "group",
        lambda part: lines(
            part,
            "supergame",
            "share",
            series="group",
            xlabel="Supergame",
            ylabel="Delegated",
            counted=True,
        ),
        "The share of subjects who delegated each supergame.",
        most=7,
    )


def _add_play(page: Document, rows: pd.DataFrame) -> None:
    rows = rows.assign(played_by=in_words(rows["delegate"], "the subject"))
    overrode = (1 - chose(rows, "proposed_action")).where(rows["decided_by"] != BY_DELEGATE)
    by_action = {
        f"Overrode a proposed {action}": overrode.where(rows["proposed_action"] == action)
        for action in few_actions(rows, "proposed_action")
    }
    measures = cooperation_in(rows) | (by_action or {"Overrode a proposal": overrode})
    caption = (
        "Play by who had the supergame. Subjects chose that themselves, so a difference isn't the "
        "effect of delegating. N counts choices."
    )
    keys = {"delegation": "Delegation", "played_by": "Played by"}
    add_shares(page, "delegated-play", rows, keys, measures, caption)
