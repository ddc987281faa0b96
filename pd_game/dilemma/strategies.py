"""A strategy is an automaton: a bot, a candidate for SFEM and a diagram at once."""

from collections.abc import Iterable
from dataclasses import dataclass

from pd_game.dilemma.game import OUTCOMES, Action
from pd_game.errors import PdlabError


@dataclass(frozen=True)
class State:
    """What a strategy does in one state, and where it goes next.

    Args:
        cooperate: The chance of C: 1 or 0 in a pure state, between them in a mixed one, or the
            name of a probability for SFEM to estimate.
        next: The state after CC, CD, DC and DD, the own action first.
    """

    cooperate: float | str
    next: tuple[int, int, int, int]

    @property
    def action(self) -> Action | None:
        """The action of a pure state."""
        if self.cooperate == 1:
            return "C"
        return "D" if self.cooperate == 0 else None


@dataclass(frozen=True)
class Strategy:
    """An automaton whose state 0 starts each supergame.

    Args:
        name: What tables and figures call it.
        states: What it does in each state, and where it goes next.
        description: A sentence on what it does.

    Example:
        >>> grudger = Strategy("Grudger", (State(1, (0, 1, 0, 1)), State(0, (1, 1, 1, 1))))
        >>> grudger.after(["CC", "CD"]).action
        'D'
    """

    name: str
    states: tuple[State, ...]
    description: str = ""

    def __post_init__(self) -> None:
        if not self.states:
            raise PdlabError(f'The strategy "{self.name}" has no states.')
        for number, state in enumerate(self.states):
            where = f'The strategy "{self.name}", state {number}'
            if not isinstance(state.cooperate, str) and not 0 <= state.cooperate <= 1:
                raise PdlabError(f"{where}: the chance of C is {state.cooperate}; expected 0 to 1.")
            if len(state.next) != len(OUTCOMES):
                raise PdlabError(f"{where}: expected a next state for each of CC, CD, DC and DD.")
            for outcome, target in zip(OUTCOMES, state.next, strict=True):
                if not 0 <= target < len(self.states):
                    raise PdlabError(
                        f"{where}: {outcome} leads to state {target}, but the states are "
                        f"0 to {len(self.states) - 1}."
                    )

    @property
    def is_pure(self) -> bool:
        """Whether every state prescribes C or D for sure."""
        return all(state.action for state in self.states)

    @property
    def parameters(self) -> tuple[str, ...]:
        """The names of the probabilities that are left to be estimated."""
        return tuple(
            dict.fromkeys(s.cooperate for s in self.states if isinstance(s.cooperate, str))
        )

    def step(self, state: int, action: str, partner_action: str) -> int:
        """The number of the state that follows `state` after these two actions."""
        outcome = 2 * (action == "D") + (partner_action == "D")  # Its place in OUTCOMES.
        return self.states[state].next[outcome]

    def after(self, outcomes: Iterable[str]) -> State:
        """The state reached by a history such as ``["CC", "CD"]``."""
        state = self.states[0]
        for outcome in outcomes:
            state = self.states[state.next[OUTCOMES.index(outcome)]]
        return state


def play_alike(first: Strategy, second: Strategy) -> bool:
    """Whether two pure strategies act the same against any partner, if they make no mistakes."""
    seen, waiting = set(), [(0, 0)]
    while waiting:
        pair = waiting.pop()  # A state of each strategy, which some history leads to.
        one, other = pair
        action = first.states[one].action
        if action is None or action != second.states[other].action:
            return False
        if pair not in seen:
            seen.add(pair)
            waiting.append((first.step(one, action, "C"), second.step(other, action, "C")))
            waiting.append((first.step(one, action, "D"), second.step(other, action, "D")))
    return True
