"""The section on how cooperation moves across supergames."""

import pandas as pd

from analysis.cooperation import Cooperation
from analysis.document import Document
from analysis.report.layout import add_curves, add_table, crossed
from analysis.report.material import Material


def add(page: Document, material: Material) -> None:
    choices = material.choices
    overall = Cooperation(choices).by_supergame()
    first = Cooperation(choices).by_supergame(first_rounds=True)
    supergames = overall.groupby("group").size()
    if supergames.max() == 1:
        return
    page.heading("Learning")
    both = pd.concat([first.assign(rounds="First rounds"), overall.assign(rounds="All rounds")])
    both = both[both["group"].isin(supergames.index[supergames > 1])]
    both = both.sort_values("group", kind="stable")
    units = choices.all_rows.groupby("group")["unit"].nunique()
    both["shaded"] = both["units"] < units[both["group"]].to_numpy()

    caption = "Cooperation over the supergames."
    if "part" in choices.groups:
        caption += " Each part counts its supergames from 1."
    if both["shaded"].any():
        caption += (
            " On grey, only some of the independent units played, so a change there may come from "
            "who is counted."
        )
    if len(choices.rows) < len(choices.all_rows):
        caption += " This section covers all supergames, not only the window."
    add_curves(page, both, "supergame", "rounds", "group", caption)
    for name, table, rounds in (("first-rounds", first, "first"), ("cooperation", overall, "all")):
        caption = f"Cooperation in {rounds} rounds by supergame, in percent (standard error)."
        shown = crossed(table, {"supergame": "Supergame"}, "group")
        add_table(page, f"{name}-by-supergame", table, caption, shown, folded=True)
