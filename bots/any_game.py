"""Simple players for any stage game: its built-in automata, and the myopic best reply."""

import random
from collections.abc import Callable
from functools import partial
from itertools import compress

from bots.names import PlayerName
from bots.source import PlayerSource
from pd_game.automata.automaton import Automaton
from pd_game.automata.named import automaton_named
from pd_game.errors import PdlabError
from pd_game.games.theory import are_best_replies
from pd_game.player import Player, Rules
from pd_game.rules.rounds import Observation
from pd_game.rules.stage import Profile, StageGame


class AutomatonPlayer(Player):
    """Follows the automaton that `for_rules` gives for its role."""

    def __init__(self, for_rules: Callable[[Rules], Automaton], seed: int = 0) -> None:
        super().__init__(seed)
        self._for_rules = for_rules
        self._random = random.Random(seed)
        self._state = 0
        self._earlier: Profile = ()

    def begin(self, rules: Rules) -> None:
        self._automaton, self._state, self._earlier = self._for_rules(rules), 0, ()

    def observe_earlier(self, moves: Profile) -> None:
        self._earlier = moves

    def choose(self) -> str:
        return self._automaton.choose(self._state, self._earlier, self._random.random())

    def observe_round(self, seen: Observation) -> None:
        self._state = self._automaton.step(self._state, seen)


class BestReply(Player):
    """Plays a best reply to the latest action of each other player.

    It draws among equally good replies, and among all actions until it has seen everyone move.
    """

    def __init__(self, seed: int = 0) -> None:
        super().__init__(seed)
        self._random = random.Random(seed)

    def begin(self, rules: Rules) -> None:
        self._rules = rules
        self._others: Profile = ()

    def observe_earlier(self, moves: Profile) -> None:
        self._others = moves + self._others[len(moves) :]

    def choose(self) -> str:
        stage, role, best = self._rules.stage, self._rules.role, list(self._rules.actions)
        if len(self._others) == stage.players - 1:
            profile = (*self._others[:role], best[0], *self._others[role:])
            ids = [known[name] for known, name in zip(stage.ids, profile, strict=True)]
            best = list(compress(best, are_best_replies(stage, role, ids)))
        return best[int(self._random.random() * len(best))]

    def observe_round(self, seen: Observation) -> None:
        self._others = seen.others


def automaton_source(name: PlayerName, rules: Rules) -> PlayerSource:
    """The maker of players that follow a built-in automaton, such as Grim or ``always:4``."""
    _refuse_options(name)
    return source_of(partial(automaton_named, name.head), rules)


def source_of(make: Callable[[StageGame, int], Automaton], rules: Rules) -> PlayerSource:
    """The maker of players that follow the automaton which `make` gives for their game and role."""
    made: dict[tuple[StageGame, int], Automaton] = {}  # A `cache` can't be sent to a worker.

    def for_rules(own: Rules) -> Automaton:
        if (key := (own.stage, own.role)) not in made:
            made[key] = make(*key)
        return made[key]

    return PlayerSource(for_rules(rules).name, lambda seat: AutomatonPlayer(for_rules, seat.seed))


def best_reply_source(name: PlayerName, rules: Rules) -> PlayerSource:
    _refuse_options(name)
    return PlayerSource("best-reply", lambda seat: BestReply(seat.seed))


def _refuse_options(name: PlayerName) -> None:
    if name.options:
        raise PdlabError(f"The player {name.head} has no options.")
