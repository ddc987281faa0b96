"""The section on how play moves across supergames."""

import pandas as pd

from analysis.document import Document
from analysis.measures import COOPERATION
from analysis.report.layout import add_curves, add_table, crossed
from analysis.report.material import Material
from analysis.report.rounds import add_shares_along
from analysis.statistics.choices import Choices
from analysis.statistics.cooperation import in_rounds, path


def add(page: Document, material: Material) -> None:
    several = material.choices.all_rows.groupby("group")["supergame"].nunique() > 1
    if not several.any():
        return
    page.heading("Learning")
    for choices in material.main:
        if several[choices.groups.index].any() and not choices.measure.action:
            _add_measure(page, choices)
    add_shares_along(page, material, "supergame")


def _add_measure(page: Document, choices: Choices) -> None:
    measure = choices.measure
    overall = path(choices, choices.all_rows, "supergame")
    first = path(choices, in_rounds(choices.all_rows, only_first=True), "supergame")
    supergames = overall.groupby("group").size()
    both = pd.concat([first.assign(rounds="First rounds"), overall.assign(rounds="All rounds")])
    both = both[both["group"].isin(supergames.index[supergames > 1])]
    both = both.sort_values("group", kind="stable")
    units = choices.all_rows.groupby("group")["unit"].nunique()
    both["shaded"] = both["units"] < units[both["group"]].to_numpy()

    caption = f"{measure.title} over the supergames."
    if "part" in choices.groups:
        caption += " Each part counts its supergames from 1."
    if both["shaded"].any():
        caption += (
            " On grey, only some of the independent units played, so a change there may come from "
            "who is counted."
        )
    if len(choices.rows) < len(choices.all_rows):
        caption += " This section covers all supergames, not only the window."
    add_curves(page, both, "supergame", "rounds", "group", caption, measure)
    of_first = "first-rounds" if measure == COOPERATION else f"{measure.name}-first-rounds"
    for name, table, rounds in ((of_first, first, "first"), (measure.name, overall, "all")):
        caption = f"{measure.title} in {rounds} rounds by supergame, {measure.cells}."
        shown = crossed(table, {"supergame": "Supergame"}, "group", measure)
        add_table(page, f"{name}-by-supergame", table, caption, shown, folded=True)
