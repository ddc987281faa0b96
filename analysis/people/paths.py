"""Fitting by simulation: how well does a model forecast whole paths of cooperation?

Simulated groups play each real group's games and lengths, and see none of its choices. A path has
the share of C in each round of each supergame. The fit minimises the squared distance between the
real and the simulated paths, with each point weighted by its choices. Every simulation uses the
same draws, so that only the parameters move the path.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.linalg import cholesky
from scipy.optimize import least_squares

from analysis.people.errors import Uncertainty, clustered_uncertainty
from analysis.people.rounds import ScoredRounds
from analysis.people.search import Space
from analysis.units import Codes, Mask, has_value, independent_units, is_human
from pd_game.errors import PdlabError
from pd_people.groups import MatchingGroup, play_groups
from pd_people.model import Floats, PeopleModel
from pd_people.rounds import DC, UNRECORDED, rules_of
from pd_people.scope import EXPERIENCED_FROM

_SIMULATED_CHOICES = 300_000
_MOST_COPIES = 20
_UNKNOWN_GROUP_SIZE = 14
_MOST_TRIES = 20
_SPREAD_OF_A_CHOICE = 0.5


@dataclass(frozen=True, eq=False)
class Paths:
    """The real groups and their paths. A point is one round of one group, in the order of play.

    `point_of` has the point of each scored choice, and `group_of` the group of each point.
    """

    groups: list[MatchingGroup]
    point_of: Codes
    group_of: Codes
    cooperated: Mask
    seed: int

    def observed(self, counted: Mask) -> tuple[Floats, Floats]:
        """Each point's share of C among the `counted` choices, and their number."""
        choices = np.bincount(self.point_of, counted, len(self.group_of))
        cooperated = np.bincount(self.point_of, counted & self.cooperated, len(self.group_of))
        return cooperated / np.maximum(choices, 1), choices.astype(float)

    def simulated(self, model: PeopleModel, values: Floats, counted: Mask) -> Floats:
        """Each point's mean chance of C, in the groups that have `counted` choices."""
        wanted = np.unique(self.group_of[self.point_of[counted]])
        choices = sum(self.groups[one].size * sum(self.groups[one].lengths) for one in wanted)
        copies = np.repeat(wanted, np.clip(_SIMULATED_CHOICES // choices, 1, _MOST_COPIES))
        first_point = np.searchsorted(self.group_of, copies)
        sums, counts = np.zeros((2, len(self.group_of)))
        played = play_groups(model, values, [self.groups[one] for one in copies], self.seed)
        for step, moves in enumerate(played):
            points = first_point[moves.group] + step
            np.add.at(sums, points, moves.chance)
            np.add.at(counts, points, 1.0)
        return np.asarray(sums / np.maximum(counts, 1))


def find_paths(data: ScoredRounds, seed: int) -> Paths:
    """The observed paths, and the groups to simulate for them.

    A group is an independent unit. A subject whose group is unknown gets simulated partners.
    """
    table = data.table
    _check_can_be_simulated(data)
    rows = pd.DataFrame(
        {
            "group": independent_units(table).codes,
            "supergame": table["supergame"],
            "round": table["round"],
            "subject": data.rounds["subject"],
            "row": np.arange(len(table)),
        }
    )
    points = rows.groupby(["group", "supergame", "round"])
    supergames = rows.groupby(["group", "supergame"]).agg({"round": "max", "row": "first"})
    groups = []
    for group, size in rows.groupby("group")["subject"].nunique().items():
        played = supergames.loc[group]
        rules = [rules_of(data.rounds[row]) for row in played["row"]]
        even = size + size % 2 if size > 1 else _UNKNOWN_GROUP_SIZE
        groups.append(MatchingGroup(int(even), played["round"].tolist(), rules))
    point_of = points.ngroup().to_numpy()[data.scored]
    return Paths(groups, point_of, points["group"].first().to_numpy(), data.cooperated, seed)


def _check_can_be_simulated(data: ScoredRounds) -> None:
    table, rounds = data.table, data.rounds
    if (data.scored & is_human(table) & ~is_human(table, "partner_type")).any():
        raise PdlabError("Paths are simulated for people who play each other, and these met bots.")
    if has_value(table, "signal").any():
        raise PdlabError("Paths are simulated under perfect monitoring, but these have signals.")
    slipped = (rounds["outcome"] != UNRECORDED) & (rounds["cooperated"] != (rounds["outcome"] < DC))
    if (slipped & (rounds["noise"] == 0)).any():
        raise PdlabError(
            "Some actions weren't the intended ones. To simulate that, the data need a column "
            "called noise, with its chance."
        )
    if (first := table["supergame"].min()) >= EXPERIENCED_FROM:
        raise PdlabError(
            f"The data begin at supergame {first}, but simulated subjects begin as novices. Paths "
            "need the choices from the first supergame on."
        )


def fit_paths(
    paths: Paths, model: PeopleModel, start: Floats, nudges: Floats, fitted: Mask
) -> tuple[Floats, Uncertainty]:
    """The values that best forecast the `fitted` choices, and their covariance.

    A simulated path jumps as single choices flip, so its slopes are taken over wide `nudges`.
    """
    space = Space.of(model)
    observed, counts = paths.observed(fitted)
    used = counts > 0
    weights = np.sqrt(counts[used]) / _SPREAD_OF_A_CHOICE
    prior = cholesky(space.precision)

    def residuals(values: Floats) -> Floats:
        errors = (paths.simulated(model, values, fitted) - observed)[used]
        return np.append(weights * errors, prior @ (values - space.start))

    def slopes(values: Floats) -> Floats:
        here, columns = residuals(values), []
        for place, nudge in enumerate(np.where(values + nudges > space.high, -nudges, nudges)):
            nudged = values.copy()
            nudged[place] += nudge
            columns.append((residuals(nudged) - here) / nudge)
        return np.column_stack(columns)

    bounds = space.low, space.high
    found = least_squares(
        residuals, start, slopes, bounds, x_scale=nudges, ftol=1e-3, max_nfev=_MOST_TRIES
    )
    data = slice(used.sum())
    units = paths.group_of[used]
    return found.x, clustered_uncertainty(
        found.x, space, found.jac[data].T, -found.fun[data], units
    )
