"""A trained policy, from its own point of view."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from bots.qlearning.runs import Runs, train_runs
from bots.qlearning.settings import PAPER_WINDOW, TRAINED, Cell, Stopping, check_quick
from bots.qlearning.states import mirror, state_names
from pd_game.dilemma.game import Action
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError

_NAME = re.compile(r"(D.+?)(?:-w(\d{1,16}))?-seed(-?\d{1,99})-run(\d{1,15})-p([12])")


@dataclass(frozen=True)
class Origin:
    """All it takes to train a policy again. `player` is 1 or 2."""

    cell: Cell
    seed: int
    run: int
    player: int
    window: int = PAPER_WINDOW

    @property
    def name(self) -> str:
        window = "" if self.window == PAPER_WINDOW else f"-w{self.window}"
        return f"{self.cell.label}{window}-seed{self.seed}-run{self.run}-p{self.player}"

    @classmethod
    def from_name(cls, name: str) -> Self | None:
        """The origin that a policy's name spells, or None if it is no such name."""
        if not (match := _NAME.fullmatch(name.strip())):
            return None
        label, window, seed, run, player = match.groups()
        cell = Cell.from_label(label)
        return cls(cell, int(seed), int(run), int(player), int(window or PAPER_WINDOW))

    def train(self) -> "Policy":
        """Train this one run, and give the player's policy."""
        numbers, stopping = range(self.run, self.run + 1), Stopping(self.window)
        check_quick(self.cell.label, self.cell.expected_rounds(stopping))
        return policy_from(train_runs(self.cell, numbers, self.seed, stopping), self)


@dataclass(frozen=True, repr=False)
class Policy:
    """What one Q-learner learned. States are numbered as in `states`, with the own action first.

    Attributes:
        origin: All that it takes to train the policy again.
        q_values: The values of C and D in each state.
        cycle: The states that the trained pair goes round, from where training stopped.
        last_change: The round of training in which a greedy action last changed.
        opening: How a supergame begins: "trained", "C", "D" or a state.

    Example:
        >>> from pdlab import load_policy
        >>> policy = load_policy("D9R48-k1-a0.15-nu20-seed1-run1-p1")
        >>> policy.with_opening("C").strategy().states[0].action
        'C'
    """

    origin: Origin
    q_values: tuple[tuple[float, float], ...]
    cycle: tuple[int, ...]
    last_change: int
    opening: str = TRAINED

    @property
    def name(self) -> str:
        """The name from which `load_policy` can train it again."""
        return self.origin.name

    @property
    def states(self) -> tuple[str, ...]:
        """Each state's name: its remembered outcomes, the oldest first, as in "CC-DC"."""
        return state_names(self.origin.cell.memory)

    @cached_property
    def actions(self) -> tuple[Action, ...]:
        """The greedy action in each state."""
        return tuple("D" if defect > cooperate else "C" for cooperate, defect in self.q_values)

    def with_opening(self, opening: str) -> Self:
        """The same policy with another opening."""
        return replace(self, opening=read_opening(opening, self.origin.cell.memory))

    def start(self, draw: float = 0.0) -> tuple[int, Action]:
        """The state and action of round 1. A uniform `draw` chooses from the limit cycle."""
        state, action = first_round(self.opening, self.states, self.cycle, draw)
        return state, action or self.actions[state]

    def step(self, state: int, outcome: int) -> int:
        """The state after an outcome, which is a place in OUTCOMES."""
        # The outcome becomes the state's last base-4 digit, and the oldest round drops out.
        return (4 * state + outcome) % len(self.q_values)

    def strategy(self) -> Strategy:
        """The policy as an automaton, for SFEM. A trained opening is the cycle's first state."""

        # The automaton's state 0 is the opening, so the policy's state n is its state n + 1.
        def automaton_state(state: int, action: Action) -> State:
            cc = 1 + self.step(state, 0)
            return State(float(action == "C"), (cc, cc + 1, cc + 2, cc + 3))

        states = (self.start(), *enumerate(self.actions))
        return Strategy(self.name, tuple(automaton_state(*state) for state in states))

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<Policy {self.name}: {''.join(self.actions)}, opening {self.opening}>"


def first_round(
    opening: str, states: Sequence[str], cycle: Sequence[int], draw: float
) -> tuple[int, Action | None]:
    """The state in which a supergame opens, and the action if the opening fixes it.

    The opening C remembers only rounds of CC before it, and D only rounds of DD. The trained
    opening takes the state from `cycle` that the uniform `draw` points to.
    """
    if opening == "C":
        return 0, "C"
    if opening == "D":
        return len(states) - 1, "D"
    if opening == TRAINED:
        return cycle[int(draw * len(cycle))], None
    return states.index(opening), None


def read_opening(text: str, memory: int) -> str:
    """An opening in its standard spelling. One outcome stands for `memory` rounds of it."""
    letters = re.sub(r"[-,;/ ]", "", text).upper()
    if letters == TRAINED.upper():
        return TRAINED
    if not re.fullmatch(f"[CD]{{1,2}}|[CD]{{{2 * memory}}}", letters):
        raise PdlabError(
            f'The opening is "{text[:50]}"; expected {TRAINED}, C, D, or a state of memory '
            f"{memory} such as {state_names(memory)[1]} (oldest round first, own action first)."
        )
    if letters in ("C", "D"):
        return letters
    if len(letters) == 2:
        letters *= memory
    return "-".join(re.findall("..", letters))


def policy_from(runs: Runs, origin: Origin) -> Policy:
    """The policy that `origin` names, out of runs that include its own."""
    index, side = runs.numbers.index(origin.run), origin.player - 1
    if not runs.converged[index]:
        raise PdlabError(f"Run {origin.run} of {origin.cell.label} didn't converge: no policy.")
    # Follow greedy play from where training stopped, as this player sees it, until a state recurs.
    defects = runs.q[index, :, :, 1] > runs.q[index, :, :, 0]
    other = mirror(origin.cell.memory)
    outcomes = 2 * defects[side] + defects[1 - side, other]
    state = int(other[runs.state[index]] if side else runs.state[index])
    path: list[int] = []
    while state not in path:
        path.append(state)
        state = int(4 * state + outcomes[state]) % len(outcomes)
    q_values = tuple(map(tuple, runs.q[index, side].tolist()))
    return Policy(origin, q_values, tuple(path[path.index(state) :]), int(runs.last_change[index]))
