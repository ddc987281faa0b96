"""How each kind of player did in each group, including the bots that people met.

A bot's rows aren't scored, so its figures come from the rounds in which its partner's choice is.
"""

import numpy as np
import pandas as pd

from analysis.measures import stated_points
from analysis.sample.labels import short_player_names
from analysis.statistics.choices import Choices, tally
from analysis.statistics.earnings import own_points, partner_points
from analysis.units import SUBJECT_KEY, Codes, combined_codes, is_human
from pd_game.dilemma.game import COOPERATE, DEFECT, OUTCOMES

_WHO = ["group", "unit", "subject"]


def player_table(choices: Choices) -> pd.DataFrame:
    """A row for each kind of player in each group.

    It has their cooperation, their points per round, the share of each outcome with the own action
    first, and the `accuracy` of any predictions.
    """
    rows, decisions = choices.rows, choices.decisions
    outcome = _outcomes(choices.column("action"), choices.column("partner_action"))
    own = rows[["group", "cooperates"]].assign(points=own_points(choices), outcome=outcome)
    table = _means(own, ["group"])
    table.insert(1, "player_type", choices.groups["player_type"].loc[table["group"]].to_numpy())
    if not choices.sample.options.get("with_bots") and len(bots := bot_rounds(choices)):
        table = pd.concat([table, _means(bots, ["group", "player_type"])])
    table = table.astype({"player_type": "str"}).sort_values("group", kind="stable")
    if "prediction" not in decisions:
        return table.assign(accuracy=np.nan).reset_index(drop=True)
    keys = ["group", "player_type"]
    accuracy = predictions(choices).astype({"player_type": "str"}).groupby(keys)["right"].mean()
    return table.join(accuracy.rename("accuracy"), on=keys).reset_index(drop=True)


def bot_rounds(choices: Choices) -> pd.DataFrame:
    """The scored rounds in which a person met a bot, as the bot saw them.

    The index, `group`, `unit` and `subject` are the person's. `row` is the bot's own row in the
    decision table, or -1 if it has none.
    """
    table = choices.decisions
    met_bot = (choices.roster.people & ~is_human(table, "partner_type"))[choices.rows.index]
    people = choices.rows[met_bot]
    if people.empty:
        return people
    row = partner_rows(table)[people.index]
    played = table.loc[people.index]
    chosen = table.get("intended_action", table["action"])
    cooperates = np.where(
        row >= 0, (chosen != DEFECT).to_numpy()[row], played["partner_action"] == COOPERATE
    )
    stated = stated_points(table)[row]
    points = np.where((row >= 0) & ~np.isnan(stated), stated, partner_points(choices)[met_bot])
    return people[[*_WHO, "round"]].assign(
        row=row,
        player_type=played["partner_type"],
        cooperates=cooperates.astype(np.int8),
        points=points,
        outcome=_outcomes(played["partner_action"], played["action"]),
        partner_cooperates=people["cooperates"],
        partner_points=own_points(choices)[met_bot],
    )


def bot_measures(bots: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """A `tally` of each measure on which bots are compared, from their `bot_rounds`."""
    known = bots["outcome"] >= 0
    shares = {name: (bots["outcome"] == n).where(known) for n, name in enumerate(OUTCOMES)}
    rows = bots.assign(**shares)
    names = ("points", "partner_points", "partner_cooperates", *OUTCOMES)
    return {name: tally(rows, _WHO, name) for name in names}


def predictions(choices: Choices) -> pd.DataFrame:
    """A row for each prediction of a partner's action, by a scored player or a bot that one met.

    `right` says whether it came true, and `repeated` whether the partner's last move would have
    been right, which is blank in first rounds. `partner_row` is the partner's row in the decision
    table, or -1. `agent` labels the predicting player in its group.
    """
    table = choices.decisions
    partners = partner_rows(table)
    made = (table["prediction"].notna() & table["partner_action"].notna()).to_numpy()
    rows = choices.rows.loc[made[choices.rows.index], [*_WHO, "round"]]
    rows = rows.assign(row=rows.index, agent=rows["group"].astype("str"))
    if not choices.sample.options.get("with_bots") and len(bots := bot_rounds(choices)):
        bots = bots[(bots["row"] >= 0) & made[bots["row"]]]
        rows = pd.concat([rows, bots.assign(agent=bot_labels(bots))[rows.columns]])
    row = rows.pop("row").to_numpy()
    defected = (table["partner_action"] == DEFECT).to_numpy()
    kinds = table["player_type"].take(row).to_numpy() if "player_type" in table else "human"
    return rows.reset_index(drop=True).assign(
        player_type=kinds,
        right=((table["prediction"] == DEFECT).to_numpy()[row] == defected[row]).astype(float),
        repeated=np.where(rows["round"] > 1, defected[row - 1] == defected[row], np.nan),
        partner_row=partners[row],
    )


def bot_labels(bots: pd.DataFrame) -> pd.Series:
    """For each of `bot_rounds`, the bot's name, or the group's if the bot plays in several."""
    kinds = bots["player_type"].astype("str")
    names = kinds.map(short_player_names(kinds.unique()))
    groups = bots["group"].astype("str")
    if groups.groupby(names).nunique().max() == 1:
        return names
    return groups.where(names.groupby(groups).transform("nunique") == 1, groups + " vs " + names)


def partner_rows(table: pd.DataFrame) -> Codes:
    """Each row's partner's row of the same round, or -1 if the table has none."""
    if "partner" not in table:
        return np.full(len(table), -1)
    rounds = table["round"].to_numpy(np.int64)
    key = [*SUBJECT_KEY, "supergame"]
    if "matching" in table and (table["matching"] == "each_round").any():
        key, rounds = [*key, "round"], np.ones_like(rounds)  # Each round is a match of its own.
    starts = np.flatnonzero(rounds == 1)
    lengths = np.diff(starts, append=len(table))
    firsts = table.filter([*key, "partner"]).iloc[starts].astype("str")
    both = pd.concat([firsts, firsts.assign(subject=firsts["partner"])])
    own, wanted = np.split(combined_codes(both, key), 2)
    theirs = np.repeat(pd.Index(own).get_indexer(wanted), lengths)
    return np.where((theirs >= 0) & (rounds <= lengths[theirs]), starts[theirs] + rounds - 1, -1)


def _outcomes(own: pd.Series, other: pd.Series) -> Codes:
    """Each round's place in OUTCOMES as it was carried out, or -1 if an action isn't known."""
    codes = 2 * (own == DEFECT).to_numpy(np.int8) + (other == DEFECT).to_numpy(np.int8)
    return np.where(own.notna() & other.notna(), codes, np.int8(-1))


def _means(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The mean cooperation and points, and the outcomes' shares, for each value of `keys`."""
    means = {}
    for name, column in (("cooperation", "cooperates"), ("points", "points")):
        counts = tally(rows, keys, column).set_index(keys)
        means[name] = counts["total"] / counts["choices"]
    counts = tally(rows, [*keys, "outcome"]).query("outcome >= 0")
    shares = counts.pivot(index=keys, columns="outcome", values="choices")
    shares = shares.reindex(columns=range(len(OUTCOMES))).fillna(0).set_axis(OUTCOMES, axis=1)
    return pd.DataFrame(means).join(shares.div(shares.sum(axis=1), axis=0)).reset_index()
