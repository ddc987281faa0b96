"""The players ``q:FILE`` and ``q`` in other games than the prisoner's dilemma."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from bots.qlearning.any_game.options import GameTrainingOptions
from bots.qlearning.any_game.policy import GameOrigin, GamePolicy, game_policy_from
from bots.qlearning.any_game.runs import GameRuns, train_game_runs
from bots.qlearning.any_game.settings import default_stopping
from bots.qlearning.options import GameOptions
from bots.qlearning.settings import TRAINED, check_quick
from bots.qlearning.stock import ANY_RUN, TRAINING_SEED, Stock
from bots.source import PlayerSource, Seat
from pd_game.errors import PdlabError, warn
from pd_game.player import Player, Rules
from pd_game.rules.rounds import Observation
from pd_game.seeds import derive_seed, uniform

_TRIES = 3  # A seat whose run doesn't converge takes the next one.


class GamePolicyPlayer(Player):
    """Plays the frozen policy that `for_role` gives, afresh in each supergame."""

    def __init__(self, for_role: Callable[[int], GamePolicy], seed: int) -> None:
        super().__init__(seed)
        self._for_role = for_role
        self._supergames = 0
        self._details: dict[str, str] = {}

    def begin(self, rules: Rules) -> None:
        self._supergames += 1
        policy = self._policy = self._for_role(rules.role)
        self._state, self._action = policy.start(uniform(self.seed, "opening", self._supergames))
        states = policy.origin.cell.states
        drawn = states.spelled(states.history(self._state))
        opening = drawn if policy.opening == TRAINED else policy.opening
        self._details = {"policy": policy.name, "opening": opening}

    def choose(self) -> str:
        return self._action

    def observe_round(self, seen: Observation) -> None:
        self._state = self._policy.step(self._state, seen.action, seen.others)
        self._action = self._policy.action(self._state)

    def details(self) -> Mapping[str, str]:
        return self._details


def saved(name: str, policy: GamePolicy, options: GameOptions, rules: Rules) -> PlayerSource:
    """The maker of players that follow a policy."""
    if options.opening is not None:
        policy = policy.with_opening(options.opening)
    cell, own_role = policy.origin.cell, policy.origin.player - 1
    if cell.stage.actions != rules.stage.actions or rules.stage.sequential:
        raise PdlabError(
            f"{name} was trained for {cell.stage.name[:80]}, and can't play "
            f"{rules.stage.name[:80]}: the players, actions or order of moves differ. Name its "
            "game with --game or the config key game, or train a policy for this one."
        )
    if (cell.stage, cell.delta[own_role]) != (rules.stage, rules.game.delta):
        warn(
            f"{name.partition('?')[0]} was trained for another game: {cell.stage.name[:80]} with "
            f"delta={cell.delta[own_role]:g}. It will play {rules.stage.name[:80]} with "
            f"delta={rules.game.delta:g}."
        )

    def for_role(role: int) -> GamePolicy:
        if rules.stage.has_roles and role != own_role:
            raise PdlabError(
                f"{name} was trained as player {own_role + 1}, and can't take role {role + 1} in "
                f"{rules.stage.title}. The player q takes any role."
            )
        return policy

    for_role(rules.role)
    return PlayerSource(name, lambda seat: GamePolicyPlayer(for_role, options.seed(seat)))


def for_game(name: str, options: GameTrainingOptions, rules: Rules) -> PlayerSource:
    """The maker of ``q`` players, whose policies are trained for the game in `rules`."""
    cell = options.cell(rules)
    stopping = default_stopping([cell])
    check_quick(cell.label, cell.expected_rounds(stopping))
    stock = Stock(partial(train_game_runs, cell, seed=TRAINING_SEED, stopping=stopping), batch=1)

    def run_of(seat: Seat) -> int:
        return 1 + derive_seed(options.seed(seat), "run") % ANY_RUN

    def converged(first: int) -> tuple[GameRuns, int]:
        for run in range(first, first + _TRIES):
            if (runs := stock.get(run)).converged.all():
                return runs, run
        raise PdlabError(
            f"Q-learners don't settle in {rules.stage.title}: {_TRIES} runs in a row had not "
            f"converged by round {stopping.max_rounds:,}. Choose other settings, or another player."
        )

    def create(seat: Seat) -> Player:
        runs, run = converged(run_of(seat))
        # Where roles are alike, strangers are all first players, so no two were trained together.
        side = seat.side if options.pair == "trained" else 0

        @cache
        def for_role(role: int) -> GamePolicy:
            player = 1 + (role if rules.stage.has_roles else side)
            policy = game_policy_from(runs, GameOrigin(cell, TRAINING_SEED, run, player))
            return policy.with_opening(options.opening or TRAINED)

        return GamePolicyPlayer(for_role, options.seed(seat))

    def expect(seats: Sequence[Seat], jobs: int | None) -> None:
        stock.order(list(map(run_of, seats)), jobs)

    create(Seat(0)).begin(rules)  # Compile the trainer now, while no subject waits.
    return PlayerSource(name, create, expect=expect)
