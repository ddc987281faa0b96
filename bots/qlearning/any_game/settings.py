"""What is trained in any game.

Two to four tabular learners play without end. Their state is the last `memory` profiles. In round t
each chooses at random with probability exp(−βt), and otherwise greedily (the first action on a
tie), and then updates Q(s, a) ← (1 − α) Q(s, a) + α payoff + αδ max Q(s′, ·). Q starts at the
discounted payoff against others who choose uniformly.
"""

import hashlib
import math
import numbers
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from bots.qlearning.any_game.states import States
from bots.qlearning.settings import BASELINE_ALPHA, MOST_MEMORY, NU, Stopping, exact, rounded
from pd_game.errors import PdlabError, check_range
from pd_game.games.names import read_game
from pd_game.rules.stage import Repeated, StageGame

BASELINE_DELTA, BASELINE_BETA, BASELINE_WINDOW = 0.95, 4e-6, 100_000
MOST_LEARNERS = 4
MOST_Q_VALUES = 50_000_000

ByLearner = float | Sequence[float]
"""One value for all learners, or one for each."""

_LEAST_MAX_ROUNDS = 10**8
_LABEL = re.compile(
    r"(?P<game>(?P<kind>[a-z-]+)(?P<players>\d)(?:\.[0-9a-f]{8})?)"
    r"-d(?P<delta>#)-k(?P<memory>\d)-a(?P<alpha>#)-beta(?P<beta>#)(?P<synchronous>-sync)?".replace(
        "#", r"\d+(?:\.\d+)?(?:_\d+(?:\.\d+)?)*"
    )
)


@dataclass(frozen=True)
class GameCell:
    """A stage game and its learners. `delta`, `alpha` and `beta` have a value for each."""

    stage: StageGame
    memory: int
    delta: tuple[float, ...]
    alpha: tuple[float, ...]
    beta: tuple[float, ...]
    synchronous: bool = False

    @classmethod
    def of(
        cls,
        stage: StageGame,
        delta: ByLearner = BASELINE_DELTA,
        memory: int = 1,
        alpha: ByLearner = BASELINE_ALPHA,
        nu: ByLearner | None = None,
        beta: ByLearner | None = None,
        synchronous: bool = False,
    ) -> Self:
        """Check the settings, and work out β if ν is given."""
        _check_size(stage, memory)
        if nu is not None and beta is not None:
            raise PdlabError("Give either nu or beta, not both: each follows from the other.")
        if nu is not None:
            states = States(stage, int(memory))
            beta = [_beta(states, *one) for one in enumerate(_each("nu", nu, stage, *NU))]
        betas = _each("beta", BASELINE_BETA if beta is None else beta, stage, 1e-12, 1)
        deltas = _each("delta", delta, stage, 0, 1)
        Repeated(stage, max(deltas))  # Refuses a δ of 1.
        alphas = _each("alpha", alpha, stage, 0.0001, 1)
        return cls(
            stage, int(memory), deltas, alphas, tuple(map(rounded, betas)), bool(synchronous)
        )

    @cached_property
    def states(self) -> States:
        return States(self.stage, self.memory)

    @cached_property
    def label(self) -> str:
        """A name that holds every setting, such as ``logit2-d0.95-k1-a0.15-beta0.000004``."""
        delta, alpha, beta = (_spelled(one, "_") for one in (self.delta, self.alpha, self.beta))
        settings = f"d{delta}-k{self.memory}-a{alpha}-beta{beta}{'-sync' * self.synchronous}"
        return f"{game_label(self.stage)}-{settings}"

    @classmethod
    def from_label(cls, label: str, stage: StageGame | None = None) -> Self | None:
        """The cell that a label names, or None. A game with options of its own must be given."""
        if not (parts := _LABEL.fullmatch(label)):
            return None
        if stage is None or game_label(stage) != parts["game"]:
            stage = _default_game(parts["kind"], int(parts["players"]))
        if stage is None or game_label(stage) != parts["game"]:
            raise PdlabError(f"{label} was trained for a game with other options. Give that game.")
        delta, alpha, beta = (
            [float(text) for text in parts[name].split("_")] for name in ("delta", "alpha", "beta")
        )
        memory, synchronous = int(parts["memory"]), bool(parts["synchronous"])
        return cls.of(stage, delta, memory, alpha, None, beta, synchronous)

    def values(self) -> dict[str, Any]:
        """The settings as tables show them. Values that differ by learner read ``0.1/0.2``."""
        learners = {"delta": self.delta, "alpha": self.alpha, "beta": self.beta}
        return {
            "game": self.stage.name,
            "memory": self.memory,
            **{k: _spelled(v, "/") if len(set(v)) > 1 else v[0] for k, v in learners.items()},
            "synchronous": self.synchronous,
        }

    def expected_rounds(self, stopping: Stopping) -> float:
        """Roughly how many rounds a run has. A larger table takes longer to settle."""
        rounds = 7 / min(self.beta) + 500 * self.states.count + stopping.window
        return min(stopping.max_rounds, rounds)


def default_stopping(cells: Sequence[GameCell]) -> Stopping:
    """Calvano et al.'s window. In some games learners never settle, so runs are given up."""
    longest = max(cell.expected_rounds(Stopping(BASELINE_WINDOW, 10**14)) for cell in cells)
    return Stopping(BASELINE_WINDOW, max(_LEAST_MAX_ROUNDS, 10 * round(longest)))


def game_label(stage: StageGame) -> str:
    """The game's kind and players. Unless its options are the defaults, a hash of it follows."""
    label = f"{stage.kind}{stage.players}"
    if stage == _default_game(stage.kind, stage.players):
        return label
    points = States(stage, 0).points.round(6).astype("<f8").tobytes()
    return f"{label}.{hashlib.sha256(repr(stage.actions).encode() + points).hexdigest()[:8]}"


def _default_game(kind: str, players: int) -> StageGame | None:
    with suppress(PdlabError):
        return read_game(f"{kind}?players={players}")
    return None


def _check_size(stage: StageGame, memory: int) -> None:
    if stage.sequential:
        raise PdlabError("Q-learners are trained only in games with simultaneous moves.")
    check_range("The number of Q-learners", stage.players, 2, MOST_LEARNERS)
    if memory not in range(MOST_MEMORY + 1):
        raise PdlabError(f"memory is {memory!r}; it must be a whole number, 0 to {MOST_MEMORY}.")
    states = States(stage, int(memory))
    rows = max(states.count * max(states.sizes), states.profiles)
    if (values := rows * stage.players) > MOST_Q_VALUES:
        raise PdlabError(
            f"With memory {memory:g}, the tables of a run in {stage.title} would hold {values:,} "
            f"values, in {values * 8e-9:,.1f} GB of memory. The limit is {MOST_Q_VALUES:,}. Choose "
            "a shorter memory, fewer actions or fewer players."
        )


def _each(
    name: str, given: ByLearner, stage: StageGame, least: float, most: float
) -> tuple[float, ...]:
    """A checked value for each learner."""
    values: list[Any] = [given] if isinstance(given, numbers.Real | float) else list(given)
    if len(values) not in (1, stage.players):
        raise PdlabError(
            f"{name} has {len(values)} values for {stage.players} learners. Give one for all, or "
            "one for each."
        )
    for value in values:
        check_range(name, value, least, most)
    return tuple(float(value) + 0.0 for value in values) * (stage.players // len(values))


def _beta(states: States, role: int, nu: float) -> float:
    """The β at which the least visited Q-value is expected to get ν random visits."""
    chance = math.prod(1 - 1 / size for size in states.sizes) / states.count / states.sizes[role]
    check_range("nu", nu, rounded(2 * chance), NU[1])
    return -math.log1p(-chance / nu) / (len(states.sizes) + 1)


def _spelled(values: tuple[float, ...], between: str) -> str:
    return between.join(map(exact, values if len(set(values)) > 1 else values[:1]))
