"""Summaries of a round. An automaton reads one, and so stays small in a game of many players."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import numpy as np

from pd_game.errors import PdlabError, pick
from pd_game.games.formulas import Bertrand, Logit, PublicGoods
from pd_game.games.theory import theory_of
from pd_game.rules.stage import StageGame


class Summary(NamedTuple):
    """One of the `values` for each round.

    `of(own, others)` gives its place among them. `own` has the id of the own action, and `others`
    those of the others' actions on its last axis, in the order of their roles.
    """

    values: tuple[str, ...]
    of: Callable[[np.ndarray, np.ndarray], np.ndarray]


def summary(name: str, stage: StageGame, role: int) -> Summary:
    """The summary of this name, as a role sees it."""
    return _SUMMARIES[pick("summary", name, _SUMMARIES)](stage, role)


@cache
def cooperativeness(stage: StageGame) -> np.ndarray:
    """The rank of each action in a symmetric game, from 0 for the least cooperative.

    A higher price or contribution is more cooperative. Otherwise an action is the more cooperative
    the more it leaves to another player in the best profile.
    """
    actions = np.arange(len(stage.actions[0]))
    if isinstance(stage, PublicGoods | Bertrand | Logit):
        return actions
    profile = [actions, *(np.full_like(actions, best) for best in best_ids(stage)[1:])]
    return np.argsort(np.argsort(stage.payoff(1, profile), kind="stable"))


def best_ids(stage: StageGame) -> list[int]:
    """The id of each role's action in the best profile."""
    if (best := theory_of(stage).best) is None:
        raise PdlabError("this game has no profile in which all choose the same action")
    return [known[name] for known, name in zip(stage.ids, best, strict=True)]


def _partner(stage: StageGame, role: int) -> Summary:
    """The partner's action or, with several others, the least cooperative of theirs."""
    if stage.players == 2:
        return Summary(stage.actions[1 - role], lambda own, others: others[..., 0])
    if not stage.is_symmetric:
        raise PdlabError("the others' actions can't be ranked, since their roles differ")
    rank = cooperativeness(stage)
    by_rank = np.argsort(rank)
    return Summary(stage.actions[0], lambda own, others: by_rank[rank[others].min(axis=-1)])


def _own(stage: StageGame, role: int) -> Summary:
    """The own action."""
    return Summary(stage.actions[role], lambda own, others: own)


def _average(stage: StageGame, role: int) -> Summary:
    """The action that is nearest to the mean of the others' prices or contributions."""
    if not isinstance(stage, PublicGoods | Bertrand | Logit):
        raise PdlabError("the actions are no prices or contributions")
    return Summary(stage.actions[0], lambda own, others: (others.mean(axis=-1) + 0.5).astype(int))


def _outcome(stage: StageGame, role: int) -> Summary:
    """The own action with the partner's, as "C,D"."""
    partner = _partner(stage, role)
    values = tuple(f"{own},{other}" for own in stage.actions[role] for other in partner.values)
    return Summary(values, lambda own, others: own * len(partner.values) + partner.of(own, others))


def _cooperators(stage: StageGame, role: int) -> Summary:
    """The number of others who played their part of the best profile."""
    best = np.delete(best_ids(stage), role)
    values = tuple(map(str, range(stage.players)))
    return Summary(values, lambda own, others: (others == best).sum(axis=-1))


def _best_profile(stage: StageGame, role: int) -> Summary:
    """Whether the best profile was "kept", or anyone "left" it."""
    best, cooperators = best_ids(stage)[role], _cooperators(stage, role).of
    return Summary(
        ("kept", "left"),
        lambda own, others: 1 * ((own != best) | (cooperators(own, others) < stage.players - 1)),
    )


_SUMMARIES = {
    "partner": _partner,
    "own": _own,
    "average": _average,
    "outcome": _outcome,
    "cooperators": _cooperators,
    "best_profile": _best_profile,
}
