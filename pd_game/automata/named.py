"""The automaton that a name, a dilemma's strategy or a file's entry gives for one role of a game.

Beside `BUILT_IN`, there are rules of thumb that SFEM looks for.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pd_game.automata.automaton import BUILT_IN, Automaton, built_in, from_strategy
from pd_game.automata.summaries import best_ids, summary
from pd_game.dilemma.catalogue import STRATEGIES, strategy
from pd_game.dilemma.game import ACTIONS, COOPERATE, DEFECT, Game
from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError, unknown
from pd_game.games.theory import are_best_replies, cooperative_action, theory_of
from pd_game.rules.stage import RepeatedGame, StageGame
from pd_game.stated_automaton import StatedAutomaton

_UNCONDITIONAL = {"AllC": COOPERATE, "AllD": DEFECT}


def automaton_named(name: str, stage: StageGame, role: int) -> Automaton:
    """The automaton of a built-in name, of ``always:ACTION`` or of a dilemma's strategy."""
    key = name.strip().lower()
    for known, make in RULES_OF_THUMB.items():
        if key.replace("-", "") == known.lower():
            return _with_meaning(known, stage, lambda: make(known, stage, role))  # noqa: B023
    if key.startswith("always") or key in ("random", "repeat", "proportional"):
        return built_in(name.strip(), stage, role)
    try:
        found = strategy(name)
    except PdlabError:
        raise unknown("strategy", name, [*BUILT_IN, *RULES_OF_THUMB, "always:ACTION"]) from None
    if found.name in BUILT_IN:
        try:
            return built_in(found.name, stage, role)
        except PdlabError:
            if not is_of_c_and_d(stage):
                raise
    if found.name in _UNCONDITIONAL and is_of_c_and_d(stage):
        always = built_in(f"always:{_UNCONDITIONAL[found.name]}", stage, role)
        return replace(always, name=found.name)
    return _with_meaning(found.name, stage, lambda: _of_dilemma(found, stage, role))


def automaton_of(
    name: str, entry: Strategy | StatedAutomaton, stage: StageGame, role: int
) -> Automaton:
    """The automaton of an entry in a strategy file."""
    if not isinstance(entry, Strategy):
        return _with_meaning(name, stage, lambda: _stated(name, entry, stage, role))
    if entry == STRATEGIES.get(name):
        return automaton_named(name, stage, role)
    return _with_meaning(name, stage, lambda: _of_dilemma(entry, stage, role))


def stand_in_for(name: str, game: RepeatedGame, role: int) -> Automaton:
    """The strategy that moves for an absent player. Where TFT has no meaning, it is Random."""
    if isinstance(game, Game):
        if (found := strategy(name)).name not in STRATEGIES:
            raise PdlabError(f"stand_in must be one of {', '.join(STRATEGIES)}.")
        return from_strategy(found, game.stage)
    try:
        return automaton_named(name, game.stage, role)
    except PdlabError:
        if name != "TFT":
            raise
        return built_in("Random", game.stage, role)


def is_of_c_and_d(stage: StageGame) -> bool:
    """Whether all players choose between C and D."""
    return set(stage.actions) == {ACTIONS}


def _with_meaning(name: str, stage: StageGame, make: Callable[[], Automaton]) -> Automaton:
    try:
        return make()
    except PdlabError as error:
        reason = str(error).removesuffix(".")
        raise PdlabError(f"{name} has no meaning in {stage.title}: {reason}.") from None


def _stated(name: str, entry: StatedAutomaton, stage: StageGame, role: int) -> Automaton:
    values = summary(entry.reads, stage, role).values
    sees_moves = stage.moves_before(role) and any(state.reply for state in entry.states)
    cues = summary("partner", stage, role).values if sees_moves else ()
    tables = entry.tables(role, stage.actions[role], values, cues)
    return Automaton(name, stage, role, entry.reads.strip().lower(), *tables)


def _of_dilemma(found: Strategy, stage: StageGame, role: int) -> Automaton:
    """A dilemma's strategy. Several others count as a partner who defects if any of them does."""
    if not is_of_c_and_d(stage):
        raise PdlabError("it needs the actions C and D")
    if stage.moves_before(role):
        raise PdlabError("it is not for a player who sees an earlier move")
    if found.parameters:
        raise PdlabError("chances are estimated only in the dilemma with simultaneous moves")
    summary("partner", stage, role)
    return replace(from_strategy(found, stage), role=role)


def _reacting(
    name: str, stage: StageGame, role: int, reads: str, first: np.ndarray, answers: np.ndarray
) -> Automaton:
    """The automaton that opens with the chances `first`, and then has `answers` (values, actions).

    The last mover answers the moves of the same round, if what it reads is the partner.
    """
    if reads == "partner" and stage.moves_before(role):
        stay = np.zeros((1, len(stage.actions[role])), int)
        return Automaton(name, stage, role, "own", answers[None], stay)
    following = np.tile(np.arange(1, len(answers) + 1), (len(answers) + 1, 1))
    return Automaton(name, stage, role, reads, np.vstack([first, answers])[:, None], following)


def _uniform(stage: StageGame, role: int) -> np.ndarray:
    return np.full(len(stage.actions[role]), 1 / len(stage.actions[role]))


def _following(reads: str) -> Callable[[str, StageGame, int], Automaton]:
    """Begins at random, and then plays the action that is the summary of the last round."""

    def make(name: str, stage: StageGame, role: int) -> Automaton:
        if summary(reads, stage, role).values != stage.actions[role]:
            raise PdlabError("the players have different actions")
        same = np.eye(len(stage.actions[role]))
        return _reacting(name, stage, role, reads, _uniform(stage, role), same)

    return make


def _alternate(name: str, stage: StageGame, role: int) -> Automaton:
    """Begins at random, and then changes its action in every round."""
    if len(stage.actions[role]) != 2:
        raise PdlabError("it needs two actions")
    return _reacting(name, stage, role, "own", _uniform(stage, role), np.eye(2)[::-1])


def _best_reply(name: str, stage: StageGame, role: int) -> Automaton:
    """Begins at random, and then draws among the best replies to the partner's last action."""
    if stage.players != 2:
        raise PdlabError("it needs two players")
    best = are_best_replies(stage, role, [np.arange(len(stage.actions[1 - role]))] * 2)
    answers = best / best.sum(axis=1, keepdims=True)
    return _reacting(name, stage, role, "partner", _uniform(stage, role), answers)


def _punish(name: str, stage: StageGame, role: int) -> Automaton:
    """Cooperates, but answers any other action with the one that leaves the partner the least."""
    if stage.players != 2 or not stage.is_symmetric or cooperative_action(stage) is None:
        raise PdlabError("it needs two players who could cooperate")
    best, actions = best_ids(stage)[0], np.arange(len(stage.actions[0]))
    harshest = int(np.argmin(stage.payoff(1, [actions, np.full_like(actions, best)])))
    if stage.actions[0][harshest] in (theory_of(stage).worst or ()):
        raise PdlabError("no action is harsher than the worst equilibrium's")
    pure = np.eye(len(actions))
    answers = pure[np.where(actions == best, best, harshest)]
    return _reacting(name, stage, role, "partner", pure[best], answers)


RULES_OF_THUMB: dict[str, Callable[[str, StageGame, int], Automaton]] = {
    "Copy": _following("partner"),
    "Average": _following("average"),
    "Alternate": _alternate,
    "BestReply": _best_reply,
    "Punish": _punish,
}
