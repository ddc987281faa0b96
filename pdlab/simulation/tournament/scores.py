"""A tournament's measures per round, with 95% intervals.

Each is a ratio: a total over all games, divided by their rounds. Only repetitions are independent
of each other, so the intervals treat them as the units, with Student's t.
"""

from collections.abc import Sequence

import pandas as pd

from analysis.statistics.means import means
from pd_game.dilemma.game import Dilemma
from pd_game.player import Rules
from pdlab.simulation.tournament.measures import Measures

PAIRING = ["player", "opponent"]


def game_totals(matches: pd.DataFrame, measures: Measures, by: Sequence[str] = ()) -> pd.DataFrame:
    """A row per player, opponent and game, with its rounds and the total of each measure."""
    names = {"player_type": "player", "partner_type": "opponent"}
    names |= {} if measures.is_relative else {"payoff": "score"}
    summed = ["rounds", *measures.names]
    totals = matches.rename(columns=names).astype(dict.fromkeys(summed, float))
    return totals.groupby([*by, *PAIRING, "game"], observed=True, as_index=False)[summed].sum()


def opponents_alike(totals: pd.DataFrame, measures: Measures) -> pd.DataFrame:
    """The totals, scaled so that each opponent has the same weight."""
    rounds = totals.groupby(PAIRING, observed=True)["rounds"].transform("sum")
    return totals.assign(**{name: totals[name] / rounds for name in ("rounds", *measures.names)})


def per_round(
    totals: pd.DataFrame, by: Sequence[str], measures: Measures, rules: Rules
) -> pd.DataFrame:
    """Each measure per round, with an interval that stays within what the rules make possible.

    The columns are `by`, each measure with its `_low` and `_high`, and the number of `games`.
    """
    sums = totals.groupby([*by, "game"], observed=True, as_index=False)[
        ["rounds", *measures.names]
    ].sum()
    groups = sums.groupby(list(by), observed=True)
    columns = {}
    for measure in measures.names:
        ratio = groups[measure].transform("sum") / groups["rounds"].transform("sum")
        # The delta method: the mean of these values has the ratio's value and its variance.
        mean_rounds = groups["rounds"].transform("mean")
        values = ratio + (sums[measure] - ratio * sums["rounds"]) / mean_rounds
        found = means(sums.assign(value=values), "value", by).set_index(list(by))
        estimates = found[["mean", "low", "high"]].round(12)
        if measure == "score":
            is_share = measures.is_relative
            estimates = estimates.clip(upper=1) if is_share else _possible_scores(estimates, rules)
        elif measure != "efficiency":
            estimates = estimates.clip(0, 1)
        for suffix, name in ("", "mean"), ("_low", "low"), ("_high", "high"):
            columns[measure + suffix] = estimates[name]
    return pd.DataFrame(columns).assign(games=found["units"]).reset_index()


def _possible_scores(estimates: pd.DataFrame, rules: Rules) -> pd.DataFrame:
    """Scores cut to the dilemma's range. Against itself, a player gets the mean of both sides."""
    if not isinstance(rules.stage, Dilemma):
        return estimates
    reward, sucker, temptation, punishment = rules.stage.payoffs
    estimates = estimates.clip(sucker, temptation)
    if estimates.index.names == PAIRING and not rules.signal_error:
        player, opponent = (estimates.index.get_level_values(name).astype(str) for name in PAIRING)
        own = player == opponent
        turns = (sucker + temptation) / 2
        estimates[own] = estimates[own].clip(min(punishment, turns), max(reward, turns))
    return estimates


def with_intervals(table: pd.DataFrame, measure: str, digits: int) -> list[str]:
    """A measure as text, such as ``0.52 [0.49, 0.55]``."""
    columns = table[[measure, f"{measure}_low", f"{measure}_high"]]
    return [
        f"{value:z.{digits}f}"
        + ("" if pd.isna(low) else f" [{low:z.{digits}f}, {high:z.{digits}f}]")
        for value, low, high in columns.itertuples(index=False)
    ]
