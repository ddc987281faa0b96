"""Stated beliefs: how accurate they are, how well calibrated, and whether choices follow them."""

import numpy as np
import pandas as pd

from analysis.measures import cooperative
from analysis.sample.games import has_theory, with_theory
from analysis.stages import moves_of
from analysis.statistics.choices import Choices, tally
from analysis.statistics.means import means_of_counts, rates_of_counts
from pd_game.dilemma.game import COOPERATE
from pd_game.errors import warn

MEASURES = {
    "belief": "Mean belief",
    "partner": "Partner's C",
    "bias": "Belief less outcome",
    "brier": "Brier score",
    "hit": "Right side of 50%",
    "matches": "Choice matches belief",
    "best_reply": "First choice is best reply",
}
"""The measures of `belief_table`, with their titles."""

_EDGES = (0.2, 0.4, 0.6, 0.8)


def belief_rows(choices: Choices) -> pd.DataFrame:
    """The scored rows that have a `belief` and a known outcome, `partner`, which is 1 for C.

    In other games it is 1 if all others chose the action that was asked about, and `cooperates`
    says whether the player did.
    """
    if "belief" not in choices.decisions:
        return choices.rows.iloc[:0].assign(belief=0.0, partner=0.0)
    belief = choices.column("belief").astype(float)
    rows = choices.rows.assign(belief=belief, partner=np.nan)[belief.notna()]
    if "partner_action" in choices.decisions:
        action = choices.decisions["partner_action"].loc[rows.index]
        rows["partner"] = (action == COOPERATE).astype(float).where(action.notna())
    for group in rows["group"].unique():
        if stage := choices.stage(group):
            own = rows.index[rows["group"] == group]
            moves = moves_of(choices.decisions, stage, own.to_numpy())
            asked = stage.ids[0][cooperative(stage) or stage.actions[0][0]]
            all_did = (moves.others == asked).all(axis=1)
            rows.loc[own, "partner"] = np.where((moves.others >= 0).all(axis=1), all_did, np.nan)
            rows.loc[own, "cooperates"] = (moves.intended == asked).astype(float)
    rows = rows.dropna(subset=["belief", "partner"])
    if not rows["belief"].between(0, 1).all():
        warn("Beliefs are left out: the column belief must hold chances from 0 to 1.")
        return rows.iloc[:0]
    return rows


def belief_table(rows: pd.DataFrame, groups: pd.DataFrame) -> pd.DataFrame:
    """A row for each group and each of the MEASURES, with its mean and clustered error.

    A belief of exactly one half has no side, so it counts in neither `hit` nor `matches`.
    `best_reply` is of first rounds: starting with C is best if the belief is above sizeBAD.
    """
    expects_c = (rows["belief"] > 0.5).astype(float).where(rows["belief"] != 0.5)
    games = groups[has_theory(groups) & ~groups["noisy"]]
    thresholds = with_theory(games)["size_bad"].set_axis(games.index).astype(float)
    threshold = thresholds.reindex(groups.index).to_numpy()[rows["group"].cat.codes]
    worth_c = (rows["belief"] > threshold).astype(float)
    decided = (rows["round"] == 1) & ~np.isnan(threshold)
    decided &= (rows["belief"] != threshold) | (threshold == 1)
    rows = rows.assign(
        bias=rows["belief"] - rows["partner"],
        brier=(rows["belief"] - rows["partner"]) ** 2,
        hit=1 - (expects_c - rows["partner"]).abs(),
        matches=1 - (expects_c - rows["cooperates"]).abs(),
        best_reply=1 - (worth_c.where(decided) - rows["cooperates"]).abs(),
    )
    parts = [_means(rows, ["group"], measure).assign(measure=measure) for measure in MEASURES]
    table = pd.concat(parts).sort_values("group", kind="stable", ignore_index=True)
    table.insert(1, "measure", table.pop("measure"))
    return table


def calibration(rows: pd.DataFrame) -> pd.DataFrame:
    """For each group and fifth of the scale: the mean belief, and how often the partner chose C."""
    names = ["0 to 20%", "20 to 40%", "40 to 60%", "60 to 80%", "80 to 100%"]
    rows = rows.assign(range=pd.Categorical.from_codes(np.digitize(rows["belief"], _EDGES), names))
    table = _means(rows, ["group", "range"], "partner").rename(columns={"mean": "partner"})
    table.insert(2, "belief", _means(rows, ["group", "range"], "belief")["mean"])
    table["cooperation"] = _means(rows, ["group", "range"], "cooperates")["mean"]
    return table


def _means(rows: pd.DataFrame, by: list[str], value: str) -> pd.DataFrame:
    counts = tally(rows, [*by, "unit", "subject"], value)
    table = means_of_counts(counts, by) if value == "bias" else rates_of_counts(counts, by)
    return table.rename(columns={"se": "standard_error", "n": "beliefs"})
