"""The section on who the partner was, and what subjects were told about it."""

from itertools import combinations

import numpy as np
import pandas as pd

from analysis.document import Document
from analysis.partners import meets_bot
from analysis.report.designs.shares import (
    add_shares,
    cooperation_in,
    has,
    in_words,
    outcome_of,
    with_columns,
)
from analysis.report.differences import as_printed
from analysis.report.layout import add_table
from analysis.report.material import Material
from analysis.sample.games import ERRORS, GAME
from analysis.sample.labels import game_labels
from analysis.statistics.choices import tally
from analysis.statistics.comparisons import compare_measures, too_few_units
from analysis.units import is_human

_COLUMNS = ["partner_type", "partner_info", "computer_chance", "bot_info", "passive_subject"]
_IN_NAMES = {
    "told": "told {}",
    "explained": "explained: {}",
    "passive": "watched: {}",
    "met_first": "{} first",
}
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
    rows["partner"] = np.where(meets_bot(rows), "algorithm", "person")
    rows["told"] = _told(rows)
    keys = {"partner": "Partner", "told": "Told"}
    if (others := _others(material, rows))[others != ""].nunique() > 1:
        rows["others"] = others
        keys["others"] = "Other players"
    if rows["bot_info"].notna().any():
        explained = in_words(rows["bot_info"])
        # A treatment whose bots are simply disclosed leaves the column blank at its default.
        explained = explained.mask((explained == "") & (rows["partner"] == "algorithm"), "kind")
        rows["explained"] = explained.replace(_EXPLAINED)
        keys["explained"] = "Told of the algorithm"
    if rows["passive_subject"].notna().any():  # It holds the number of the subject who watched.
        rows["passive"] = np.where(rows["passive_subject"].notna(), "yes", "no")
        keys["passive"] = "Passive subject"
    met_first = _met_first(material).loc[rows.index]
    if (rows["partner"] != met_first).any() and met_first.nunique() > 1:
        rows["met_first"] = met_first
        keys["met_first"] = "Met first"
    page.heading("Disclosure")
    outcome = "Efficiency" if outcome_of(rows)[0] == "Efficiency" else "Cooperation"
    page.paragraph(
        f"{outcome} by who the partner really was and by what subjects were told. Among those who "
        "knew only the chance, a difference between partners comes from how the partner played."
    )
    caption = f"{outcome} by partner and information. N counts choices."
    add_shares(page, "disclosure", rows, keys, cooperation_in(rows), caption)
    _add_tests(page, material, rows, [key for key in keys if rows[key].nunique() > 1])


def _add_tests(page: Document, material: Material, rows: pd.DataFrame, keys: list[str]) -> None:
    """Test each two cells of one game and part that differ in just one of the `keys`."""
    groups = material.choices.groups
    game = groups.filter([*GAME, "length", *ERRORS, "game", "role"])
    played = game_labels(game)
    if "part" in groups and groups["part"].nunique() > 1:
        played = groups["part"].astype("str") + ", " + played
    rows = rows.assign(game=played.loc[rows["group"]].to_numpy())
    firsts = rows.drop_duplicates(["game", *keys]).sort_values(["group", *keys])
    named = [key for key in ("game", *keys) if firsts[key].nunique() > 1]
    if len(firsts) < 2:
        return
    firsts["cell"] = [
        ", ".join(_IN_NAMES.get(key, "{}").format(cell[key]) for key in named if cell[key])
        for cell in firsts.to_dict("records")
    ]
    cells = firsts.set_index("cell")
    # Only a bot can have a watcher or an explanation, so those go with the partner.
    crossed = [key for key in keys if not _follows_partner(cells, key)]
    pairs = [
        (one, other)
        for one, other in combinations(cells.index, 2)
        if cells.at[one, "game"] == cells.at[other, "game"]
        and _differences(cells.loc[[one, other], crossed]) == 1
    ]
    rows = rows.merge(firsts[["game", *keys, "cell"]], on=["game", *keys])
    rows["group"] = pd.Categorical(rows["cell"], cells.index)
    measures = {name: rows.assign(value=values) for name, values in cooperation_in(rows).items()}
    counts = [tally(some, ["group", "unit", "subject"], "value") for some in measures.values()]
    found = compare_measures(counts, groups.loc[cells["group"]].set_axis(cells.index), 0, pairs)
    tests = pd.concat(
        [table.assign(measure=name) for name, table in zip(measures, found, strict=True)],
        ignore_index=True,
    )
    if len(tests):
        shown = as_printed(tests, name_all=True).drop(columns="Statistic")
        shown.insert(0, "Measure", tests["measure"])
        caption = (
            f"Tests between the cells that differ in one respect. {page.once(too_few_units(tests))}"
        )
        add_table(page, "disclosure-tests", tests, caption.strip(), shown)


def _differences(pair: pd.DataFrame) -> int:
    """In how many respects two cells differ. A blank is one that doesn't apply to its cell."""
    return int((pair.mask(pair == "").nunique() > 1).sum())


def _follows_partner(cells: pd.DataFrame, key: str) -> bool:
    return key != "partner" and bool(cells.groupby("partner")[key].nunique().max() == 1)


def _others(material: Material, rows: pd.DataFrame) -> pd.Series:
    """Where a subject met an algorithm, whether they met a person in the same round."""
    met_people = is_human(material.choices.decisions, "partner_type")[rows.index]
    words = pd.Series(np.where(met_people, "people too", "only algorithms"), rows.index)
    return words.where(rows["partner"] == "algorithm", "")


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
    with_person = ~meets_bot(choices.decisions)[choices.all_rows.index]
    kinds = pd.Series(np.where(with_person, "person", "algorithm"), choices.all_rows.index)
    return kinds.groupby(choices.all_rows["subject"]).transform("first")
