"""Many simulated subjects, who choose round by round and all at once."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pd_game.player import Rules
from pd_people.model import Floats, PeopleModel
from pd_people.rounds import ROUND, first_round

Subjects = NDArray[np.integer]
"""Numbers of subjects, counted from 0, each at most once. Any shape will do."""


class SimulatedSubjects:
    """Subjects who behave as a model says, and remember from one supergame to the next.

    They get the calls that a `Player` gets, with arrays in place of single values. They draw
    nothing: the caller turns chances into choices.

    Args:
        model: The model of people.
        values: Each subject's parameters, (subjects, parameters).
    """

    def __init__(self, model: PeopleModel, values: Floats) -> None:
        self._minds = model.minds(values)
        self._next = np.zeros(len(values), ROUND)

    def begin(self, subjects: Subjects, rules: Rules) -> None:
        """These subjects start a supergame."""
        self._next[subjects] = first_round(rules)
        self._next["subject"][subjects] = subjects

    def chances(self, subjects: Subjects) -> Floats:
        """Each one's chance of choosing C in their next round, in the shape of `subjects`."""
        return self._minds.chances(self._next.take(subjects.ravel())).reshape(subjects.shape)

    def observe(
        self, subjects: Subjects, cooperated: ArrayLike, outcome: ArrayLike, own: ArrayLike = True
    ) -> None:
        """The round is over.

        Args:
            subjects: Who played it.
            cooperated: Whether each intended C.
            outcome: 0 to 3 for CC, CD, DC and DD: the own action as carried out, and the partner's
                as it was seen.
            own: Whether each made the choice themselves.
        """
        rounds = self._next.take(subjects.ravel())
        rounds["cooperated"] = np.ravel(cooperated)
        rounds["outcome"] = np.ravel(outcome)
        rounds["own"] = np.ravel(own)
        self._minds.follow(rounds)
        self._next["round"][subjects] += 1
