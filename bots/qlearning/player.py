"""The players ``q:FILE``, a saved policy, and ``q``, policies trained for the game at hand."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from bots.names import PlayerName
from bots.qlearning.any_game import player as any_game
from bots.qlearning.any_game.options import GameTrainingOptions
from bots.qlearning.any_game.policy import GamePolicy
from bots.qlearning.learner import LearningPlayer, StartingValues
from bots.qlearning.options import GameOptions, PolicyOptions, TrainingOptions
from bots.qlearning.policy import Origin, Policy, policy_from, read_opening
from bots.qlearning.policy_file import load_policy
from bots.qlearning.runs import train_runs
from bots.qlearning.settings import TRAINED, Cell, Stopping, check_quick
from bots.qlearning.stock import ANY_RUN, TRAINING_SEED, Stock
from bots.source import Expect, Learning, PlayerSource, Seat
from bots.summary import SEATS, cooperativeness
from pd_game.dilemma.game import OUTCOMES, Action, Game, as_dilemma
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, warn
from pd_game.player import Player, Rules
from pd_game.seeds import derive_seed, uniform

# A run of up to _QUICK rounds takes a few hundredths of a second, so each seat trains its own,
# one of ANY_RUN. Slower ones are drawn from _POOL runs.
_QUICK, _POOL = 2_000_000, 256
_BATCH = 128  # Runs that are trained together. Fewer leave the trainer's lanes idle at the end.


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


def prepare(name: PlayerName, rules: Rules) -> PlayerSource:
    """Check the name, load or train what it needs, and give the maker of its players."""
    if name.argument:
        policy, spelled = load_policy(name.path, rules.game), name.spelled(name.argument)
        if isinstance(policy, GamePolicy):
            return any_game.saved(spelled, policy, name.read_options(GameOptions), rules)
        return _saved(spelled, policy, name.read_options(PolicyOptions), rules)
    if ":" in name.text.partition("?")[0]:
        raise PdlabError("Name a policy file after the colon, q:FILE, or leave the colon out.")
    if isinstance(rules.game, Game):
        return _for_game(name.spelled(""), name.read_options(TrainingOptions), rules)
    return any_game.for_game(name.spelled(""), name.read_options(GameTrainingOptions), rules)


def policy_source(policy: Policy | GamePolicy, rules: Rules) -> PlayerSource:
    """The maker of players that follow this policy."""
    name = f"q:{policy.name}" + ("" if policy.opening == TRAINED else f"?opening={policy.opening}")
    if isinstance(policy, GamePolicy):
        return any_game.saved(name, policy, GameOptions(), rules)
    return _saved(name, policy, PolicyOptions(), rules)


def _saved(name: str, policy: Policy, options: PolicyOptions, rules: Rules) -> PlayerSource:
    if options.opening is not None:
        policy = policy.with_opening(options.opening)
    game = as_dilemma(rules.game, f"The policy {name}")
    if (trained := policy.origin.cell.game) != game:
        warn(
            f"{name.partition('?')[0]} was trained for another game: {_describe(trained)}. "
            f"It will play {_describe(game)}."
        )
    learning = options.learning(policy.origin.cell)
    source = _source(name, lambda seat: _player(policy, options, learning, seat), learning, rules)
    is_simple = policy.origin.cell.memory == 1 and not learning
    return replace(source, described_by=_as_automaton(policy)) if is_simple else source


def _as_automaton(policy: Policy) -> Strategy:
    """A policy of memory 1, with the chance that its drawn opening is C."""
    count = len(policy.cycle)
    openings = [policy.start((place + 0.5) / count)[1] for place in range(count)]
    later = [float(action == "C") for action in policy.actions]
    chances = list(dict.fromkeys([openings.count("C") / count, *later]))  # A state for each.
    cc, cd, dc, dd = map(chances.index, later)
    return Strategy(policy.name, tuple(State(chance, (cc, cd, dc, dd)) for chance in chances))


def _describe(game: Game) -> str:
    return "delta={:g}, R={:g}, S={:g}, T={:g}, P={:g}".format(game.delta, *game.payoffs)


def _for_game(name: str, options: TrainingOptions, rules: Rules) -> PlayerSource:
    """The maker of ``q`` players, whose policies are trained for the game in `rules`."""
    game = as_dilemma(rules.game, "The player q")
    cell = Cell.of(game, options.memory, options.alpha, options.nu, options.beta)
    opening = read_opening(TRAINED if options.opening is None else options.opening, cell.memory)
    learning = options.learning(cell, trained=options.start == "trained")
    if learning and not learning.trained:

        def create_untrained(seat: Seat) -> Player:
            start = StartingValues.untrained(cell.memory, opening, seat.seed)
            return LearningPlayer(start, learning, seat.seed)

        return _source(name, create_untrained, learning, rules)

    check_quick(cell.label, cell.expected_rounds(Stopping()))
    pool = 0 if cell.expected_rounds(Stopping()) <= _QUICK else _POOL
    train = partial(train_runs, cell, seed=TRAINING_SEED, stopping=Stopping())
    stock = Stock(train, _BATCH, pool)

    def run_of(seat: Seat) -> int:
        return 1 + derive_seed(options.seed(seat), "run") % (pool or ANY_RUN)

    def create(seat: Seat) -> Player:
        # Strangers are all first players, so no two of them were trained together.
        player = 1 + seat.side if options.pair == "trained" else 1
        origin = Origin(cell, TRAINING_SEED, run_of(seat), player)
        policy = policy_from(stock.get(origin.run), origin)
        return _player(policy.with_opening(opening), options, learning, seat)

    def expect(seats: Sequence[Seat], jobs: int | None) -> None:
        stock.order(list(map(run_of, seats)), jobs)

    train_runs(cell, [], TRAINING_SEED, Stopping())  # Compile the trainer while no subject waits.
    return _source(name, create, learning, rules, expect)


def _player(
    policy: Policy, options: PolicyOptions, learning: Learning | None, seat: Seat
) -> Player:
    if learning:
        start = StartingValues.trained(policy)
        return LearningPlayer(start, learning, seat.seed, opening_seed=options.seed(seat))
    return PolicyPlayer(policy, options.seed(seat))


def _source(
    name: str,
    create: Callable[[Seat], Player],
    learning: Learning | None,
    rules: Rules,
    expect: Expect | None = None,
) -> PlayerSource:
    def summarise() -> str:
        if expect:
            expect(SEATS, None)
        sentences = cooperativeness(create, rules)
        return f"{sentences} {_how_it_learns(learning)}" if learning else sentences

    return PlayerSource(name, create, summarise=summarise, learning=learning, expect=expect)


def _how_it_learns(learning: Learning) -> str:
    start = "trained values" if learning.trained else "nothing"
    span = "across supergames" if learning.across else "within each supergame"
    exploration = f"choose at random with the chance {learning.epsilon:g}"
    if not learning.epsilon:
        exploration = "never choose at random"
    elif learning.decay:
        exploration += f", which halves every {math.log(2) / learning.decay:,.1f} rounds"
    return f"They start from {start}, learn {span} with α = {learning.alpha:g}, and {exploration}."
