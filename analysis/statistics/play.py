"""Tables for any game: the means of groups and of kinds of player, and the actions' shares."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from analysis.measures import (
    ACTION,
    COOPERATION,
    EFFICIENCY,
    POINTS,
    SHARE,
    action_numbers,
    cooperative,
    measures_of,
    share_of,
)
from analysis.sample.games import GAME
from analysis.statistics.choices import Choices, tally
from analysis.statistics.cooperation import WHO, rates
from analysis.statistics.players import partner_rows
from analysis.units import GROUP_KEY, combined_codes, has_value
from pd_game.dilemma.game import ACTIONS, OUTCOMES

MEASURES = (COOPERATION, ACTION, EFFICIENCY, POINTS)
FEW_ACTIONS = 8
"""With at most so many actions that aren't numbers, the share of each is tested and drawn."""


def has_labels(choices: Choices, group: str) -> bool:
    """Whether a group's actions are no numbers, and cooperation doesn't tell their shares."""
    stage = choices.stage(group)
    is_told = len(choices.actions(group)) == 2 and cooperative(stage) is not None
    return not is_told and action_numbers(stage) is None


def main_measures(choices: Choices) -> list[Choices]:
    """The choices under each measure that leads the report: one of actions, and efficiency.

    That of actions is their mean where they are numbers, and otherwise cooperation.
    """
    if choices.is_dilemma:
        return [choices]
    action = choices.measured(ACTION)
    others = choices.among(choices.groups.index.difference(action.groups.index))
    found = [others.measured(COOPERATION), action, choices.measured(EFFICIENCY)]
    return [one for one in found if len(one.groups)]


def share_measures(choices: Choices) -> list[Choices]:
    """The choices under the share of each action that the `main_measures` don't tell."""
    groups: dict[str, list[str]] = {}
    for group in choices.groups.index:
        actions = choices.actions(group)
        if has_labels(choices, group) and len(actions) <= FEW_ACTIONS:
            for action in actions[:1] if len(actions) == 2 else actions:
                if action != cooperative(choices.stage(group)):
                    groups.setdefault(action, []).append(group)
    return [choices.among(some).measured(share_of(action)) for action, some in groups.items()]


def means_table(choices: Choices) -> pd.DataFrame:
    """A row for each group with its size, and each of the `MEASURES` with its standard error."""
    table = choices.groups[["game", "role", "subjects", "units"]]
    table = table.assign(choices=choices.rows["group"].astype("str").value_counts())
    for measure in MEASURES:
        names = [measure.name, f"{measure.name}_standard_error"]
        table[names] = np.nan
        if len(counts := tally(choices.rows, ["group", *WHO], measure.column)):
            found = rates(counts, ["group"], measure).astype({"group": "str"}).set_index("group")
            table[names] = found[[measure.name, "standard_error"]]
    return table.astype({"role": "Int64"}).reset_index()


def action_shares(choices: Choices, rows: pd.DataFrame, by: Sequence[str] = ()) -> pd.DataFrame:
    """The share of each action in some of the choices' rows, for each group and value of `by`."""
    tables, keys = [], ["group", *by, *WHO]
    for group, own in rows.groupby("group"):
        chosen = own.groupby([*keys, "action"]).size().unstack(fill_value=0)
        totals = chosen.reindex(columns=pd.Index(choices.actions(str(group))), fill_value=0)
        counts = totals.rename_axis(columns="action").stack().rename("total").reset_index()
        counts["choices"] = np.repeat(totals.sum(axis=1).to_numpy(), totals.shape[1])
        tables.append(counts)
    counts = pd.concat(tables)
    counts["action"] = pd.Categorical(counts["action"], counts["action"].unique())
    return rates(counts, ["group", *by, "action"], SHARE)


def players_in_any_game(choices: Choices) -> pd.DataFrame:
    """A row for each kind of player in each group, with the bots that its people met.

    It has the mean of each of the `MEASURES`. The outcomes' shares are blank unless two players
    choose between C and D, and `accuracy` is blank without predictions.
    """
    table = choices.decisions
    own = choices.rows[["group"]].assign(row=choices.rows.index, met=False)
    own["player_type"] = choices.groups["player_type"].to_numpy()[own["group"].cat.codes]
    if not choices.sample.options.get("with_bots"):
        own = pd.concat([own, _bots_met(choices)], ignore_index=True)
    played = table.iloc[own["row"]].reset_index(drop=True)
    payoffs = choices.groups[GAME[1:]].to_numpy(float)[own["group"].cat.codes].T
    own = own.reset_index(drop=True)
    measures = measures_of(played, payoffs)
    values = {measure.name: measures[measure.column] for measure in MEASURES}
    in_pairs = [label for label in choices.groups.index if _is_c_or_d(choices, label)]
    named = played.reindex(columns=["action", "partner_action", "prediction"]).astype("str")
    action, other, expected = (column for _, column in named.items())
    known = own["group"].isin(in_pairs) & other.notna()
    for outcome in OUTCOMES:
        values[outcome] = ((action == outcome[0]) & (other == outcome[1])).where(known)
    values["accuracy"] = (expected == other).where(expected.notna() & other.notna())
    keys = [own[name] for name in ("group", "met", "player_type")]
    kinds = pd.DataFrame(values).astype(float).groupby(keys, dropna=False)
    means = kinds.mean().assign(choices=kinds.size())
    return means.reset_index().drop(columns="met")


def _is_c_or_d(choices: Choices, group: str) -> bool:
    stage = choices.stage(group)
    return stage is None or stage.actions == (ACTIONS, ACTIONS)


def _bots_met(choices: Choices) -> pd.DataFrame:
    """The `row` of each bot that played a round with a scored person, once in each `group`."""
    table, people = choices.decisions, choices.roster.people
    rows = choices.rows.loc[people[choices.rows.index], ["group"]]
    if rows.empty or people.all():
        return rows.iloc[:0]
    met = rows.assign(row=partner_rows(table)[rows.index])
    if (in_group := has_value(table, "group")).any():
        rounds = combined_codes(table, [*GROUP_KEY, "supergame", "round", "group"])
        bots = np.flatnonzero(~people & in_group)
        seats = pd.DataFrame({"round": rounds[bots], "row": bots})
        met = pd.concat([met, rows.assign(round=rounds[rows.index]).merge(seats)[["group", "row"]]])
    met = met[(met["row"] >= 0) & ~people[met["row"]]].drop_duplicates()
    return met.assign(met=True, player_type=table["player_type"].to_numpy()[met["row"]])
