"""The section that sets the strategies that subjects stated beside the estimated ones."""

from collections.abc import Sequence
from contextlib import suppress

import pandas as pd

from analysis.document import Document
from analysis.report.designs.shares import (
    add_shares,
    as_text,
    chose,
    has,
    share_table,
    widened,
    with_columns,
)
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.statistics.printing import estimates
from pd_game.dilemma.catalogue import STRATEGIES, strategy
from pd_game.dilemma.strategies import State, Strategy, play_alike
from pd_game.errors import PdlabError


def add(page: Document, material: Material) -> None:
    if not has(material, "plan"):
        return
    rows = with_columns(material, widened(material, with_delegated=True).rows, "plan")
    if rows.empty:
        return
    page.heading("Stated strategies")
    page.paragraph(
        "Subjects stated a plan before each supergame. A plan counts as a named strategy if the "
        "two play alike against any partner, as long as they make no mistake themselves. Other "
        "plans go by five letters: the action in the first round, and after CC, CD, DC and DD."
    )
    plans = rows.drop_duplicates(["group", "subject", "supergame"])
    names = _names(list(plans["plan"].unique()), material.candidates)
    stated = plans["plan"].astype(object).map(names)
    order = dict.fromkeys(
        [*(one.name for one in material.candidates), *stated.value_counts().index]
    )
    table = share_table(plans, ["group"], {name: stated == name for name in order})
    table = _with_estimates(table.rename(columns={"measure": "strategy"}), material)
    caption = (
        "The share of supergames for which each strategy was stated, and its share as SFEM "
        "estimates it from the same group's choices, in percent with standard errors. There is no "
        "estimate where a plan made the choices, or for a strategy that isn't a candidate. A ? "
        "marks a share that the choices can't identify."
    )
    add_table(page, "stated-strategies", table, caption, _as_printed(table, list(order)))
    own = with_columns(material, material.choices.rows, "plan", ["plan_action", "plan_binding"])
    _note_choices_without_plan(page, material, own)
    _add_adherence(page, own[own["plan_binding"] != 1])


def _names(plans: list[str], candidates: Sequence[Strategy]) -> dict[str, str]:
    """Each plan's name: a strategy's that plays alike, or else that of the first such plan."""
    known = [*candidates, *STRATEGIES.values()]
    names = {}
    for plan in sorted(plans):
        names[plan] = plan
        if len(plan) == 5 and set(plan) <= {"C", "D"}:
            states = tuple(State(float(letter == "C"), (1, 2, 3, 4)) for letter in plan)
            known.append(stated := Strategy(plan, states))
            names[plan] = next(one.name for one in known if play_alike(stated, one))
        else:
            with suppress(PdlabError):  # A name that isn't one of ours stays as it is.
                names[plan] = strategy(plan).name
    return names


def _with_estimates(stated: pd.DataFrame, material: Material) -> pd.DataFrame:
    shares = material.fit.table().query("kind == 'share'").rename(columns={"name": "strategy"})
    shares = shares.filter(["group", "strategy", "estimate", "standard_error", "identified"])
    names = {"estimate": "sfem", "standard_error": "sfem_standard_error"}
    stated = stated.sort_values("group", kind="stable").astype({"group": str})
    return stated.merge(shares.rename(columns=names), "left", ["group", "strategy"])


def _as_printed(table: pd.DataFrame, strategies: list[str]) -> pd.DataFrame:
    columns = {}
    for group, own in table.groupby("group", sort=False):
        own = own.set_index("strategy")
        columns[f"{group}: stated"] = as_text(own)
        if own["sfem"].notna().any():
            marks = own["identified"].map({False: "?"}).fillna("").astype(str)
            cells = estimates(own["sfem"], own.get("sfem_standard_error"))
            columns[f"{group}: SFEM"] = cells + marks
    return pd.DataFrame(columns, pd.Index(strategies, name="Strategy")).reset_index()


def _note_choices_without_plan(page: Document, material: Material, own: pd.DataFrame) -> None:
    scored = material.choices.rows["group"].isin(own["group"].unique()).sum()
    if scored > len(own):
        page.note(
            f"In these groups, {scored - len(own):,} of the {scored:,} choices that SFEM scores "
            "were made without a stated plan."
        )


def _add_adherence(page: Document, rows: pd.DataFrame) -> None:
    kept = chose(rows, "plan_action")
    measures = {
        "Kept to the plan": kept,
        "where it said C": kept.where(rows["plan_action"] == "C"),
        "where it said D": kept.where(rows["plan_action"] == "D"),
        "in first rounds": kept.where(rows["round"] == 1),
    }
    caption = "How often choices agreed with a plan that didn't bind. N counts choices."
    add_shares(page, "plans-kept", rows, {}, measures, caption)
