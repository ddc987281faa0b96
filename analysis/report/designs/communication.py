"""The section on messages, and on the choices that followed them."""

import pandas as pd

from analysis.document import Document
from analysis.report.designs.shares import add_shares, has, outcome_of, with_columns
from analysis.report.material import Material

_WHO_WROTE = ["neither", "only the player", "only the partner", "both"]
_MOST_MESSAGES = 20


def add(page: Document, material: Material) -> None:
    if not has(material, "chat"):
        return
    rows = with_columns(material, material.choices.rows, "chat", ["message", "partner_message"])
    rows = _after_a_chat(rows[rows["chat"] != "none"])
    if rows.empty:
        return
    page.heading("Communication")
    page.paragraph(
        "The choices that directly followed a chance to talk. Players chose what to say, so these "
        "figures describe them; the effect of talk is the difference from a group without it. Free "
        "text isn't shown here, as it may identify a person."
    )
    sent, received = rows["message"].notna(), rows["partner_message"].notna()
    who = sent + 2 * received
    name, values = outcome_of(rows)
    measures = {"Wrote": sent} | {
        f"{name} after {words} wrote": values.where(who == number)
        for number, words in enumerate(_WHO_WROTE)
    }
    caption = "How often a player wrote, and cooperation by who did. N counts chances to talk."
    add_shares(page, "communication", rows, {"chat": "Chat"}, measures, caption)
    _add_menu(page, rows[rows["chat"] == "menu"])


def _after_a_chat(rows: pd.DataFrame) -> pd.DataFrame:
    """First rounds, or all rounds in a group that also has messages in later ones."""
    later = (rows["round"] > 1) & rows[["message", "partner_message"]].notna().any(axis=1)
    in_each_round = later.groupby([rows["group"], rows["chat"]]).transform("any")
    return rows[in_each_round | (rows["round"] == 1)]


def _add_menu(page: Document, rows: pd.DataFrame) -> None:
    """Cooperation by each fixed message, for those who sent it and for those who got it."""
    sides = {"sent": "message", "received": "partner_message"}
    both = pd.concat(
        (rows.assign(side=side, text=rows[column].astype("str")) for side, column in sides.items()),
        ignore_index=True,
    )
    both = both[both["text"].isin(both["text"].value_counts().index[:_MOST_MESSAGES])]
    caption = "Cooperation after each message of the menu. N counts messages."
    keys = {"text": "Message", "side": "The player"}
    add_shares(page, "messages", both, keys, dict([outcome_of(both)]), caption)
