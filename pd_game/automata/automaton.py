"""An automaton for one role of any stage game, and the built-in ones."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from pd_game.automata.summaries import Summary, best_ids, summary
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, pick
from pd_game.games.theory import cooperative_action, theory_of
from pd_game.rules.rounds import Observation
from pd_game.rules.stage import StageGame


@dataclass(frozen=True, eq=False)
class Automaton:
    """A strategy for one role of one game. State 0 starts each supergame.

    Attributes:
        name: What tables and figures call it.
        stage: The game.
        role: The role, from 0.
        reads: The name of the summary of a round that it reads.
        chances: (states, cues, actions) The chance of each action. A later mover's cue is the
            summary "partner" of this round's earlier moves. Without a use for it there is one cue.
        next: (states, values) The state that follows each value of the summary.
    """

    name: str
    stage: StageGame
    role: int
    reads: str
    chances: np.ndarray
    next: np.ndarray

    @cached_property
    def summary(self) -> Summary:
        """The summary that it reads."""
        return summary(self.reads, self.stage, self.role)

    def cue(self, earlier: np.ndarray) -> np.ndarray:
        """The cue that the ids of the earlier moves give. They lie on the last axis."""
        if self.chances.shape[1] == 1:
            return np.zeros(earlier.shape[:-1], int)
        return summary("partner", self.stage, self.role).of(earlier, earlier)

    def step(self, state: int, seen: Observation) -> int:
        """The state that follows `state` after a round."""
        ids = self.stage.ids
        theirs = ids[: self.role] + ids[self.role + 1 :]
        others = np.array([known[name] for known, name in zip(theirs, seen.others, strict=True)])
        return int(self.next[state, self.summary.of(np.array(ids[self.role][seen.action]), others)])

    def after(self, history: Iterable[Observation]) -> int:
        """The state that a supergame's rounds lead to."""
        state = 0
        for seen in history:
            state = self.step(state, seen)
        return state

    def choose(self, state: int, earlier: Sequence[str], draw: float) -> str:
        """The action in a state, after the round's `earlier` moves and with a uniform `draw`."""
        ids = np.array([self.stage.ids[role][name] for role, name in enumerate(earlier)], int)
        limits = self.chances[state, self.cue(ids)].cumsum()
        return self.stage.actions[self.role][int((limits[:-1] <= draw * limits[-1]).sum())]


@cache
def built_in(name: str, stage: StageGame, role: int = 0) -> Automaton:
    """The automaton of a name in `BUILT_IN`, or of ``always:ACTION``, for a role."""
    kind, colon, action = name.partition(":")
    if colon and kind.strip().lower() == "always":
        action = pick("action", action, stage.actions[role])
        chances = _pure(stage, role, [[stage.ids[role][action]]])
        return Automaton(f"always:{action}", stage, role, "own", chances, _stay(stage, role))
    name = pick("strategy", name, BUILT_IN)
    try:
        return Automaton(name, stage, role, *BUILT_IN[name](stage, role))
    except PdlabError as error:
        raise PdlabError(f"{name} has no meaning in {stage.title}: {error}.") from None


def from_strategy(strategy: Strategy, stage: StageGame) -> Automaton:
    """One of the dilemma's strategies, none of whose chances is left to be estimated."""
    cooperate = np.array([[[float(state.cooperate)]] for state in strategy.states])
    chances = np.concatenate([cooperate, 1 - cooperate], axis=-1)
    following = np.array([state.next for state in strategy.states])
    return Automaton(strategy.name, stage, 0, "outcome", chances, following)


_Parts = tuple[str, np.ndarray, np.ndarray]


def _random(stage: StageGame, role: int) -> _Parts:
    """Plays each action with the same chance."""
    count = len(stage.actions[role])
    return "own", np.full((1, 1, count), 1 / count), _stay(stage, role)


def _repeat(stage: StageGame, role: int) -> _Parts:
    """Begins at random, and then repeats its own last action."""
    count = len(stage.actions[role])
    chances = np.vstack([np.full(count, 1 / count), np.eye(count)])[:, None]
    return "own", chances, np.tile(np.arange(1, count + 1), (count + 1, 1))


def _grim(stage: StageGame, role: int) -> _Parts:
    """Plays its part of the best profile until anyone leaves it, and then of the worst equilibrium.

    A later mover reverts within the round.
    """
    best, worst = _cooperation(stage)[role], theory_of(stage).worst
    assert worst is not None
    punish = stage.ids[role][worst[role]]
    cooperating = [best]
    if stage.moves_before(role):
        cues = summary("partner", stage, role).values
        cooperating = [best if cue == stage.actions[role][best] else punish for cue in cues]
    chances = _pure(stage, role, [cooperating, [punish] * len(cooperating)])
    return "best_profile", chances, np.array([[0, 1], [1, 1]])


def _tit_for_tat(stage: StageGame, role: int) -> _Parts:
    """Begins with the best profile, and then copies the least cooperative of the others' actions.

    A later mover copies the moves of the same round.
    """
    best, count = _cooperation(stage)[role], len(stage.actions[role])
    if len(set(stage.actions)) > 1:
        raise PdlabError("the players have different actions")
    summary("partner", stage, role)
    if stage.moves_before(role):
        return "own", np.eye(count)[None], _stay(stage, role)
    chances = _pure(stage, role, [[best], *([action] for action in range(count))])
    return "partner", chances, np.tile(np.arange(1, count + 1), (count + 1, 1))


def _proportional(stage: StageGame, role: int) -> _Parts:
    """Cooperates at first, and then with the share of the others who did in the last round."""
    best, others = _cooperation(stage)[role], stage.players - 1
    if len(stage.actions[role]) != 2:
        raise PdlabError("it needs two actions")
    shares = np.array([1, *np.arange(others + 1) / others])[:, None, None]
    chances = np.where(np.arange(2) == best, shares, 1 - shares)
    return "cooperators", chances, np.tile(np.arange(1, others + 2), (others + 2, 1))


BUILT_IN: dict[str, Callable[[StageGame, int], _Parts]] = {
    "Random": _random,
    "Repeat": _repeat,
    "Grim": _grim,
    "TFT": _tit_for_tat,
    "Proportional": _proportional,
}


def _cooperation(stage: StageGame) -> list[int]:
    """The ids of the best profile, if it pays more than the worst pure equilibrium."""
    if cooperative_action(stage) is None:
        raise PdlabError("no action that all could choose pays more than a pure equilibrium")
    return best_ids(stage)


def _pure(stage: StageGame, role: int, actions: list[list[int]]) -> np.ndarray:
    """The chances of an automaton that plays these actions for sure, by state and cue."""
    return np.eye(len(stage.actions[role]))[np.array(actions)]


def _stay(stage: StageGame, role: int) -> np.ndarray:
    return np.zeros((1, len(stage.actions[role])), int)
