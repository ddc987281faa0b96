"""How many people to invite, so that a lab session gets the matching groups that it is meant to."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.stats import binom

from pd_game.errors import PdlabError
from pdlab.planning.design.treatments import PlannedTreatment

CONFIDENCE = 0.95
_MOST_INVITED = 200_000


@dataclass(frozen=True)
class Invitations:
    """The invitations for one lab session. The fields are keys of the plan's JSON."""

    invite: int
    """The fewest with which all matching groups come about, with the chance CONFIDENCE."""
    chance_without_spares: float
    """That chance if only as many are invited as there are places."""
    spares: float
    """How many more than the planned subjects are expected to come."""
    spare_players: float
    """How many of those are expected to fill further groups on arrival, and to play."""
    spares_fees: float
    """All that the spares are expected to be paid."""


def invitations(treatments: Sequence[PlannedTreatment], payments: Sequence[float]) -> Invitations:
    """Work out the invitations for a lab session with these treatments and mean `payments`.

    People come and stay independently of each other. Where groups form on arrival, a person has
    their treatment before it is known whether they qualify, so each treatment needs its own spares.
    A platform fills every place, so there all come unless the user assumes otherwise.
    """
    guesses, design = treatments[0].guesses, treatments[0].main.design
    on_arrival = design.grouping == "arrival"
    all_come = treatments[0].platform and "show_up" not in guesses.model_fields_set
    show_up = 1.0 if all_come else guesses.show_up
    available = show_up * (guesses.qualify if on_arrival else 1)
    wanted = [(one.groups, one.people) for one in treatments]
    places = sum(groups * people for groups, people in wanted)
    if not on_arrival and guesses.finish == 1:
        wanted = [(places, 1)]  # Whoever comes can take any seat.

    def chance(invited: int, groups: int, people: int) -> float:
        present = np.arange(invited + 1)
        enough_last = binom.sf(groups - 1, present // people, guesses.finish**people)
        return float(binom.pmf(present, invited, available) @ enough_last)

    def fewest(groups: int, people: int) -> int:
        each = CONFIDENCE ** (1 / len(wanted))
        low = high = groups * people
        while chance(high, groups, people) < each:
            low, high = high + 1, 2 * high
            if high > _MOST_INVITED:
                raise PdlabError(
                    f"With these guesses over {_MOST_INVITED // 2:,} people would have to be "
                    "invited. Plan smaller matching groups, or assume that more of them finish."
                )
        counts = range(low, high + 1)
        return low + bisect_left(counts, each, key=lambda n: chance(n, groups, people))

    def further_players(invited: int, groups: int, people: int) -> float:
        present = np.arange(invited + 1)
        further = np.maximum(present // people - groups, 0) * people
        return float(binom.pmf(present, invited, available) @ further)

    invited = [fewest(groups, people) for groups, people in wanted]
    without_spares = np.prod([chance(groups * people, groups, people) for groups, people in wanted])
    coming = np.arange(sum(invited) + 1)
    spares = float(binom.pmf(coming, sum(invited), show_up) @ np.maximum(coming - places, 0))
    players, pay = 0.0, spares * treatments[0].fixed_pay
    if on_arrival or guesses.finish < 1:
        for count, treatment, payment in zip(invited, treatments, payments, strict=True):
            further = further_players(count, treatment.groups, treatment.people)
            players += further
            pay += further * (payment - treatment.fixed_pay)
    return Invitations(sum(invited), float(without_spares), spares, players, pay)
