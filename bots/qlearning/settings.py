"""What is trained, and when it stops.

Two tabular learners play each other without end. Their state is the last `memory` outcomes. In
round t each chooses at random with probability exp(−βt), and otherwise greedily (C on a tie),
and then updates Q(s, a) ← (1 − α) Q(s, a) + α (payoff + δ max Q(s′, ·)).
"""

import math
import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, check_range

BASELINE_ALPHA, BASELINE_NU, BASELINE_RUNS = 0.15, 20.0, 1000
PAPER_WINDOW, MAX_ROUNDS = 10**9, 10**10
MOST_MEMORY = 5

TRAINED = "trained"
"""The opening that is drawn from the limit cycle."""

_MOST_ROUNDS_ON_THE_SPOT = 100_000_000  # Outside a sweep, Ctrl-C waits for the run's end.
NU = 0.1, 1_000_000  # The least and the greatest ν.
# What `Cell.label` gives, with # for a number.
_LABEL = r"D(\d+)R#(?:S#T#P#)?-k(\d)-a#-(?:nu#|beta#)".replace("#", r"(-?\d+(?:\.\d+)?)")


def _beta(nu: float, memory: int) -> float:
    return rounded(-math.log1p(-1 / (nu * 2 ** (2 * memory + 3))) / 3)


def rounded(value: float) -> float:
    """The value to twelve digits, on which every platform's logarithm agrees."""
    return float(f"{value:.12g}")


def exact(value: float) -> str:
    """The shortest digits that give this number back, without an exponent or a sign on zero."""
    return np.format_float_positional(value + 0.0, trim="-")


@dataclass(frozen=True)
class Cell:
    """A game and its learners. `nu` is the expected number of random visits to a Q-value."""

    game: Game
    memory: int
    alpha: float
    nu: float
    beta: float

    @classmethod
    def of(
        cls,
        game: Game,
        memory: int = 1,
        alpha: float = BASELINE_ALPHA,
        nu: float | None = None,
        beta: float | None = None,
    ) -> Self:
        """Check the settings, and work out β from ν, or ν from β (Calvano et al. 2020)."""
        if memory not in range(1, MOST_MEMORY + 1):
            raise PdlabError(
                f"memory is {memory!r}; it must be a whole number, 1 to {MOST_MEMORY}."
            )
        check_range("alpha", alpha, 0.0001, 1)
        check_range("The largest payoff", max(map(abs, game.payoffs)), 0, 10**12)
        if beta is None:
            nu = BASELINE_NU if nu is None else nu
            check_range("nu", nu, *NU)
            beta = _beta(nu, memory)
        elif nu is None:
            check_range("beta", beta, 1e-12, 10)
            nu = -1 / (math.expm1(-3 * beta) * 2 ** (2 * memory + 3))
        else:
            raise PdlabError("Give either nu or beta, not both: each follows from the other.")
        return cls(game, int(memory), float(alpha), rounded(nu), rounded(beta))

    @property
    def states(self) -> int:
        return 4**self.memory

    @cached_property
    def label(self) -> str:
        """A name for files and treatments that holds every setting: ``D9R40-k1-a0.15-nu20``."""
        text = {name: exact(value) for name, value in self.values().items()}
        game = f"D{text['delta'][2:] or 0}R{text['reward']}"
        if self.game.payoffs[1:] != Game().payoffs[1:]:
            game += "S{sucker}T{temptation}P{punishment}".format_map(text)
        by_nu = NU[0] <= self.nu <= NU[1] and _beta(self.nu, self.memory) == self.beta
        exploration = "nu" if by_nu else "beta"
        return f"{game}-k{self.memory}-a{text['alpha']}-{exploration}{text[exploration]}"

    @classmethod
    def from_label(cls, label: str) -> Self:
        match = re.fullmatch(_LABEL, label)
        if not match:
            raise PdlabError(f'"{label}" names no cell; expected one like D9R40-k1-a0.15-nu20.')
        digits, *texts = match.groups()
        numbers: list[Any] = [None if text is None else float(text) for text in texts]
        reward, *others, memory, alpha, nu, beta = numbers
        game = Game(reward, float(f"0.{digits}"), *(n for n in others if n is not None))
        return cls.of(game, int(memory), alpha, nu, beta)

    def values(self) -> dict[str, float]:
        """The settings under the names that tables and files give them."""
        names = ("reward", "sucker", "temptation", "punishment")
        payoffs = dict(zip(names, map(float, self.game.payoffs), strict=True))
        learner = {"memory": self.memory, "alpha": self.alpha, "nu": self.nu, "beta": self.beta}
        return {"delta": float(self.game.delta), **payoffs, **learner}

    def expected_rounds(self, stopping: "Stopping") -> float:
        """Roughly how many rounds of a run are really played."""
        if stopping.literal:
            return min(stopping.max_rounds, 6 / self.beta + stopping.window)
        coming_to_rest = min(stopping.window, 50 / (self.alpha * (1 - self.game.delta)))
        return min(stopping.max_rounds, 9 / self.beta + coming_to_rest)


@dataclass(frozen=True)
class Stopping:
    """A run has converged once no greedy action has changed for `window` rounds.

    Unless `literal`, rounds whose outcome is certain are skipped. A run whose end is still open
    in round `max_rounds` is given up as not converged.
    """

    window: int = PAPER_WINDOW
    max_rounds: int = MAX_ROUNDS
    literal: bool = False

    def __post_init__(self) -> None:
        check_range("window", self.window, 1, 10**15)
        check_range("max_rounds", self.max_rounds, 1, 10**15)
        if self.literal and self.max_rounds < self.window:
            raise PdlabError(
                f"No run can play out a window of {self.window:,} rounds within max_rounds = "
                f"{self.max_rounds:,}. Shorten the window or raise max_rounds."
            )


def check_quick(label: str, rounds: float) -> None:
    """Refuse settings whose training would keep a command or a lab session waiting."""
    if rounds > _MOST_ROUNDS_ON_THE_SPOT:
        raise PdlabError(
            f"{label} is too slow to train on the spot: about {rounds:,.0f} rounds a run. "
            "Train it with `pdlab train`, and save a policy to a file with `pdlab policy`."
        )
