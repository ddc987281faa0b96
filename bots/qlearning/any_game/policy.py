"""A trained policy in any game."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from bots.qlearning.any_game.runs import GameRuns, train_game_runs
from bots.qlearning.any_game.settings import BASELINE_WINDOW, GameCell, default_stopping
from bots.qlearning.settings import TRAINED, check_quick
from pd_game.errors import PdlabError, check_range, pick
from pd_game.rules.stage import Profile, StageGame

_NAME = re.compile(r"(.+?)(?:-w(\d{1,16}))?-seed(-?\d{1,99})-run(\d{1,15})-p(\d)")


@dataclass(frozen=True)
class GameOrigin:
    """All it takes to train a policy again. `player` is its role in training, from 1."""

    cell: GameCell
    seed: int
    run: int
    player: int
    window: int = BASELINE_WINDOW

    def __post_init__(self) -> None:
        check_range("player", self.player, 1, self.cell.stage.players)

    @property
    def name(self) -> str:
        window = "" if self.window == BASELINE_WINDOW else f"-w{self.window}"
        return f"{self.cell.label}{window}-seed{self.seed}-run{self.run}-p{self.player}"

    @classmethod
    def from_name(cls, name: str, stage: StageGame | None = None) -> Self | None:
        """The origin that a policy's name spells, or None if it is no such name."""
        match = _NAME.fullmatch(name.strip())
        if not (match and (cell := GameCell.from_label(match[1], stage))):
            return None
        _, window, seed, run, player = match.groups()
        return cls(cell, int(seed), int(run), int(player), int(window or BASELINE_WINDOW))

    def train(self) -> "GamePolicy":
        """Train this one run, and give the player's policy."""
        stopping = replace(default_stopping([self.cell]), window=self.window)
        check_quick(self.cell.label, self.cell.expected_rounds(stopping))
        return game_policy_from(train_game_runs(self.cell, [self.run], self.seed, stopping), self)


@dataclass(frozen=True, repr=False)
class GamePolicy:
    """What one Q-learner learned, in another game than the prisoner's dilemma.

    Attributes:
        origin: All that it takes to train the policy again.
        greedy: The id of its action in each state.
        cycle: The states that the trained group goes round, from where training stopped.
        last_change: The round of training in which a greedy action last changed.
        opening: How a supergame begins: "trained", or an action.

    Example:
        >>> from pdlab import load_policy
        >>> load_policy("bertrand2-d0.95-k1-a0.15-beta0.0001-seed1-run1-p1").states[:3]
        ('0;0', '0;1', '0;2')
    """

    origin: GameOrigin
    greedy: bytes
    cycle: tuple[int, ...]
    last_change: int
    opening: str = TRAINED

    @cached_property
    def name(self) -> str:
        """The name from which `load_policy` can train it again."""
        return self.origin.name

    @property
    def states(self) -> tuple[str, ...]:
        """Each state's name: its remembered rounds, each with the actions in the order of roles."""
        states = self.origin.cell.states
        return tuple(states.spelled(states.history(state)) for state in range(states.count))

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """The greedy action in each state."""
        return tuple(self._names[action] for action in self.greedy)

    @property
    def _names(self) -> tuple[str, ...]:
        return self.origin.cell.stage.actions[self.origin.player - 1]

    def with_opening(self, opening: str) -> Self:
        """The same policy with another opening."""
        return replace(self, opening=pick("opening", opening, (TRAINED, *self._names)))

    def start(self, draw: float = 0.0) -> tuple[int, str]:
        """The state and action of round 1. A uniform `draw` chooses from the limit cycle."""
        state = self.cycle[int(draw * len(self.cycle))]
        return state, self.action(state) if self.opening == TRAINED else self.opening

    def action(self, state: int) -> str:
        """The greedy action in a state."""
        return self._names[self.greedy[state]]

    def step(self, state: int, own: str, others: Profile) -> int:
        """The state after a round. `others` has the others' actions in the order of their roles."""
        cell, role = self.origin.cell, self.origin.player - 1
        for ids, action in zip(cell.stage.ids, (*others[:role], own, *others[role:]), strict=True):
            state = state * len(ids) + ids[action]
        return state % cell.states.count

    def __deepcopy__(self, _: object) -> Self:
        return self

    def __repr__(self) -> str:
        return f"<GamePolicy {self.name}, opening {self.opening}>"


def game_policy_from(runs: GameRuns, origin: GameOrigin) -> GamePolicy:
    """The policy that `origin` names, out of runs that include its own."""
    index = runs.numbers.index(origin.run)
    if not runs.converged[index]:
        raise PdlabError(f"Run {origin.run} of {origin.cell.label} didn't converge: no policy.")
    cycle, _ = origin.cell.states.cycle(runs.greedy[index], int(runs.state[index]))
    greedy = runs.greedy[index, :, origin.player - 1].tobytes()
    return GamePolicy(origin, greedy, tuple(cycle), int(runs.last_change[index]))
