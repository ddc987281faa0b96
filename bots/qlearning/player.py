"""The players ``q:FILE``, a saved policy, and ``q``, policies trained for the game at hand."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from bots.names import PlayerName
from bots.qlearning.policy import TRAINED, Origin, Policy, check_quick, policy_from, read_opening
from bots.qlearning.policy_file import load_policy
from bots.qlearning.runs import Runs, expected_rounds, train_runs
from bots.qlearning.settings import BASELINE_ALPHA, Cell, Stopping
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError, warn
from pd_game.game import OUTCOMES, Action, Game
from pd_game.player import Player, Rules
from pd_game.seeds import derive_seed, uniform

# A run of up to _QUICK rounds takes a few hundredths of a second, so each seat trains its own,
# one of _ANY_RUN. Slower ones are drawn from _POOL runs that are trained before play begins.
_QUICK = 2_000_000
_ANY_RUN, _POOL = 10**9, 256
_TRAINING_SEED = 0  # The seat's seed chooses the run.


class PolicyPlayer(Player):
    """Plays a frozen policy on the actions that were carried out, afresh in each supergame."""

    def __init__(self, policy: Policy, seed: int = 0) -> None:
        super().__init__(seed)
        self._policy, self._name = policy, policy.name
        self._supergames = 0
        self._start()

    def begin(self, rules: Rules) -> None:
        self._supergames += 1
        self._start()

    def _start(self) -> None:
        policy = self._policy
        self._state, self._action = policy.start(uniform(self.seed, "opening", self._supergames))
        self._opening = policy.states[self._state] if policy.opening == TRAINED else policy.opening

    def choose(self) -> Action:
        return self._action

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._state = self._policy.step(self._state, OUTCOMES.index(action + partner_action))
        self._action = self._policy.actions[self._state]

    def details(self) -> Mapping[str, str]:
        return {"policy": self._name, "opening": self._opening}


class _Options(BaseModel, extra="forbid"):
    opening: str | None = None
    pair: Annotated[Literal["strangers", "trained"], BeforeValidator(str.lower)] = "strangers"

    def seed(self, seat: Seat) -> int:
        """A trained pair makes the same draws on both sides, and so opens in step."""
        return seat.pair_seed if self.pair == "trained" else seat.seed


class _TrainingOptions(_Options):
    memory: int = 1
    alpha: float = BASELINE_ALPHA
    nu: float | None = Field(None, allow_inf_nan=False)
    beta: float | None = Field(None, allow_inf_nan=False)


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    if name.argument:
        options, policy = name.read_options(_Options), load_policy(name.path)
        return _source(name.spelled(name.argument), policy, options, rules.game)
    if ":" in name.text.partition("?")[0]:
        raise PdlabError("Name a policy file after the colon, q:FILE, or leave the colon out.")
    return PlayerSource(name.spelled(""), _for_game(name, rules.game))


def policy_source(policy: Policy, rules: Rules) -> PlayerSource:
    opening = "" if policy.opening == TRAINED else f"?opening={policy.opening}"
    return _source(f"q:{policy.name}{opening}", policy, _Options(), rules.game)


def _source(name: str, policy: Policy, options: _Options, game: Game) -> PlayerSource:
    if options.opening is not None:
        policy = policy.with_opening(options.opening)
    if (trained := policy.origin.cell.game) != game:
        warn(
            f"{name} was trained for another game: {_describe(trained)}. "
            f"It will play {_describe(game)}."
        )
    return PlayerSource(name, lambda seat: PolicyPlayer(policy, options.seed(seat)))


def _describe(game: Game) -> str:
    return "delta={:g}, R={:g}, S={:g}, T={:g}, P={:g}".format(game.delta, *game.payoffs)


def _for_game(name: PlayerName, game: Game) -> Callable[[Seat], Player]:
    options = name.read_options(_TrainingOptions)
    cell = Cell.of(game, options.memory, options.alpha, options.nu, options.beta)
    opening = read_opening(TRAINED if options.opening is None else options.opening, cell.memory)
    check_quick(cell, Stopping())
    pool = None if expected_rounds(cell, Stopping()) <= _QUICK else _pool(cell)

    def create(seat: Seat) -> Player:
        run = 1 + derive_seed(options.seed(seat), "run") % (_POOL if pool else _ANY_RUN)
        # Strangers are all first players, so no two of them were trained together.
        player = 1 + seat.side if options.pair == "trained" else 1
        origin = Origin(cell, _TRAINING_SEED, run, player)
        policy = policy_from(pool, origin) if pool else origin.train()
        return PolicyPlayer(policy.with_opening(opening), options.seed(seat))

    create(Seat(0))  # Compile the trainer now, while no subject waits.
    return create


@lru_cache(maxsize=8)
def _pool(cell: Cell) -> Runs:
    runs = train_runs(cell, range(1, _POOL + 1), _TRAINING_SEED, Stopping())
    if not runs.converged.all():
        raise PdlabError(f"Some runs of {cell.label} didn't converge. Choose other settings.")
    return runs
