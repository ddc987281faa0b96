"""What a plan compares between treatments: cooperation, or a game's efficiency."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from pd_game.errors import PdlabError, pick
from pd_game.games.formulas import Bertrand, Logit, PublicGoods
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.rules.round_arrays import Rounds
from pd_game.rules.stage import StageGame
from pdlab.planning.design.meetings import Outcomes
from pdlab.planning.design.strategies import counted_action

COOPERATION, EFFICIENCY, FIRST_ACTION = "cooperation", "efficiency", "first_action"

WORDS = {
    COOPERATION: "cooperation",
    EFFICIENCY: "efficiency",
    FIRST_ACTION: "share of the first action",
}


def choose_measure(given: str | None, stages: Sequence[StageGame]) -> str:
    """The `given` measure, or else the first that suits all the games.

    Cooperation is no default where roles differ, as the report then tests it by role, nor for
    prices and contributions, most of which lie in between.
    """
    if given is not None:
        given = pick("measure", given, WORDS)
        for stage in stages:
            if not _has(stage, given):
                raise PdlabError(f"{stage.title} has no {WORDS[given]} to measure.")
        return given
    graded = any(s.has_roles or isinstance(s, PublicGoods | Bertrand | Logit) for s in stages)
    for measure in (EFFICIENCY,) if graded else (COOPERATION, EFFICIENCY):
        if all(_has(stage, measure) for stage in stages):
            return measure
    return FIRST_ACTION


def _has(stage: StageGame, measure: str) -> bool:
    if measure == COOPERATION:
        return cooperative_action(stage) is not None
    return measure == FIRST_ACTION or theory_of(stage).high > theory_of(stage).low


def measured(measure: str, outcomes: Outcomes) -> np.ndarray:
    """(matches, players) The measure in each place. All in a meeting have the same efficiency."""
    rounds = outcomes.rounds
    if measure != EFFICIENCY:
        return outcomes.intended == _counted(rounds.stage, measure)
    if rounds.signals is not rounds.actions:  # Efficiency is that of the true actions.
        rounds = Rounds(rounds.stage, rounds.intended, rounds.actions, rounds.actions)
    efficiency = theory_of(rounds.stage).efficiency(rounds.points.mean(axis=1, keepdims=True))
    return outcomes.meetings.by_place(np.broadcast_to(efficiency, rounds.points.shape))


@cache
def _counted(stage: StageGame, measure: str) -> np.ndarray | int:
    """The id of the action that is counted, for all roles or for each."""
    ids = [counted_action(stage, n) if measure == COOPERATION else 0 for n in range(stage.players)]
    return np.array(ids) if len(set(ids)) > 1 else ids[0]
