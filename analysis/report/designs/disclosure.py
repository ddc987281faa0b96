"""The section on who the partner was, and what subjects were told about it."""

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.report.designs.shares import add_shares, cooperation_in, has, in_words, with_columns
from analysis.report.material import Material
from analysis.units import is_human

_COLUMNS = ["partner_type", "partner_info", "computer_chance", "bot_info", "passive_subject"]
_EXPLAINED = {
    "none": "nothing",
    "kind": "its kind",
    "description": "a description",
    "strategy": "its whole strategy",
}


def add(page: Document, material: Material) -> None:
    choices = material.choices
    says_who = has(material, "partner_info")
    was_hidden = says_who and (choices.decisions["partner_info"] == "chance").any()
    if not (was_hidden or has(material, "computer_chance")):
        return
    people = choices.rows[choices.roster.people[choices.rows.index]]
    needed = "partner_info" if says_who else "computer_chance"
    rows = with_columns(material, people, needed, [name for name in _COLUMNS if name != needed])
    if rows.empty:
        return
    rows["partner"] = np.where(is_human(rows, "partner_type"), "person", "algorithm")
    rows["told"] = _told(rows)
    keys = {"partner": "Partner", "told": "Told"}
    if rows["bot_info"].notna().any():
        rows["explained"] = in_words(rows["bot_info"]).replace(_EXPLAINED)
        keys["explained"] = "Told of the algorithm"
    if rows["passive_subject"].notna().any():  # It holds the number of the subject who watched.
        rows["passive"] = np.where(rows["passive_subject"].notna(), "yes", "no")
        keys["passive"] = "Passive subject"
    met_first = _met_first(material).loc[rows.index]
    if (rows["partner"] != met_first).any() and met_first.nunique() > 1:
        rows["met_first"] = met_first
        keys["met_first"] = "Met first"
    page.heading("Disclosure")
    page.paragraph(
        "Cooperation by who the partner really was and by what subjects were told. Among those who "
        "knew only the chance, a difference between partners comes from how the partner played."
    )
    caption = "Cooperation by partner and information. N counts choices."
    add_shares(page, "disclosure", rows, keys, cooperation_in(rows), caption)


def _told(rows: pd.DataFrame) -> pd.Series:
    """What each subject knew of who the partner was."""
    chance = (100 * rows["computer_chance"].astype(float)).round(1)
    hidden = (rows["partner_info"] == "chance").where(
        rows["partner_info"].notna(), chance.between(0, 100, inclusive="neither")
    )
    words = chance.map("an algorithm with {:g}% chance".format).where(chance.notna(), "the chance")
    return words.where(hidden, "who it is")


def _met_first(material: Material) -> pd.Series:
    """For each scored row, the kind of partner that its subject began with."""
    choices = material.choices
    with_person = is_human(choices.decisions, "partner_type")[choices.all_rows.index]
    kinds = pd.Series(np.where(with_person, "person", "algorithm"), choices.all_rows.index)
    return kinds.groupby(choices.all_rows["subject"]).transform("first")
