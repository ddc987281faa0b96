"""The section on how often advice was followed."""

from analysis.document import Document
from analysis.report.designs.shares import (
    add_shares,
    chose,
    few_actions,
    has,
    in_words,
    with_columns,
)
from analysis.report.material import Material


def add(page: Document, material: Material) -> None:
    if not has(material, "advice"):
        return
    rows = with_columns(material, material.choices.rows, "advice", ["adviser"])
    if rows.empty:
        return
    page.heading("Advice")
    page.paragraph(
        "A choice counts as following the advice if it is the action that was recommended. The "
        "subject might have chosen it anyway: only a group without advice shows its effect."
    )
    rows["adviser"] = in_words(rows["adviser"])
    followed = chose(rows, "advice")
    actions = few_actions(rows, "advice")
    measures = {
        "Followed": followed,
        **{f"Followed advice of {one}": followed.where(rows["advice"] == one) for one in actions},
        "Followed in first rounds": followed.where(rows["round"] == 1),
        **{f"Advice was {one}": rows["advice"] == one for one in actions[:1]},
    }
    caption = "How often advice was followed, by what it was. N counts advised choices."
    add_shares(page, "advice", rows, {"adviser": "Adviser"}, measures, caption)
