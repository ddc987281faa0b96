"""Five agents on one memory. A chunk is named by its actions, the agent's own first."""

import random
from collections.abc import Mapping, Sequence
from typing import cast

from bots.actr.memory import Memory, Retrieval
from bots.actr.parameters import ModelerParameters, Parameters
from bots.actr.trace import write_notes
from pd_game.game import OUTCOMES, Action, Game
from pd_game.player import Player, Rules
from pd_game.strategies import Strategy

TRANSITIONS = tuple(outcome + move for outcome in OUTCOMES for move in "CD")
"""A round's outcome, and the partner's move in the round after it."""


class Agent(Player):
    """Keeps its memory from one supergame to the next, with no time passing in between."""

    def __init__(self, seed: int, parameters: Parameters, start: Mapping[str, int]) -> None:
        super().__init__(seed)
        self._draw = random.Random(seed).random
        self._memory = Memory(start, parameters, self._draw)
        self._retrievals: list[tuple[str, Retrieval | None]] = []
        self._prediction: str | None = None

    def begin(self, rules: Rules) -> None:
        self._game = rules.game
        self._payoffs = dict(zip(OUTCOMES, rules.game.payoffs, strict=True))

    def choose(self) -> Action:
        self._retrievals = []
        return "C" if self._decide() == "C" else "D"

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._learn(action, partner_action)
        self._memory.next_round()
        self._prediction = None

    def notes(self) -> str:
        return write_notes(self._retrievals, self._prediction)

    def _decide(self) -> str:
        raise NotImplementedError

    def _learn(self, action: Action, partner_action: Action) -> None:
        self._memory.store(action + partner_action)

    def _retrieve(self, cue: str, matching: Sequence[str]) -> str:
        """The chunk, or an empty text if nothing matches."""
        found = self._memory.retrieve(matching)
        self._retrievals.append((cue, found))
        return found[0] if found else ""


class SelfPayoff(Agent):
    def _decide(self) -> str:
        defecting = self._retrieve("D?", ("DC", "DD"))
        cooperating = self._retrieve("C?", ("CC", "CD"))
        best = cooperating if self._payoffs[cooperating] > self._payoffs[defecting] else defecting
        self._prediction = best[1]
        return best[0]


class OpponentPerspective(Agent):
    def _decide(self) -> str:
        defecting = self._payoffs[self._retrieve("?D", ("CD", "DD"))[::-1]]
        cooperating = self._payoffs[self._retrieve("?C", ("CC", "DC"))[::-1]]
        self._prediction = "C" if cooperating > defecting else "D"
        return self._prediction


class Modeler(Agent):
    def __init__(self, seed: int, parameters: ModelerParameters, start: Mapping[str, int]) -> None:
        super().__init__(seed, parameters, start)
        self._store_correct = parameters.store_correct

    def begin(self, rules: Rules) -> None:
        super().begin(rules)
        self._last = ""

    def _decide(self) -> str:
        self._prediction = self._predict(self._last)
        return self._prediction or self._guess()

    def _learn(self, action: Action, partner_action: Action) -> None:
        if self._last and (self._store_correct or self._prediction != partner_action):
            self._memory.store(self._last + partner_action)
        self._last = action + partner_action

    def _predict(self, outcome: str) -> str | None:
        if not outcome:
            return None
        return self._retrieve(outcome + "?", (outcome + "C", outcome + "D"))[2:] or None

    def _guess(self) -> str:
        return "C" if self._draw() < 0.5 else "D"


class LookAhead(Modeler):
    def _decide(self) -> str:
        self._prediction = self._predict(self._last)
        now = self._prediction or self._guess()
        answers = [self._predict(own + now) or self._guess() for own in "CD"]
        return _best_over_two_rounds(self._game, now, answers)


class MultiPerspective(Agent):
    """Has a chunk for each candidate, which is presented whenever that predicted the partner."""

    def __init__(
        self,
        seed: int,
        parameters: Parameters,
        start: Mapping[str, int],
        candidates: Sequence[Strategy],
    ) -> None:
        super().__init__(seed, parameters, start)
        self._candidates = {candidate.name: candidate for candidate in candidates}

    def begin(self, rules: Rules) -> None:
        super().begin(rules)
        self._states = dict.fromkeys(self._candidates, 0)

    def _decide(self) -> str:
        name = self._retrieve("strategy", tuple(self._candidates))
        strategy, state = self._candidates[name], self._states[name]
        self._prediction = now = cast(Action, strategy.states[state].action)
        after = strategy.step(state, now, "C"), strategy.step(state, now, "D")
        answers = [cast(Action, strategy.states[state].action) for state in after]
        return _best_over_two_rounds(self._game, now, answers)

    def _learn(self, action: Action, partner_action: Action) -> None:
        for name, strategy in self._candidates.items():
            state = self._states[name]
            if strategy.states[state].action == partner_action:
                self._memory.store(name)
            self._states[name] = strategy.step(state, partner_action, action)


def _best_over_two_rounds(game: Game, now: str, answers: Sequence[str]) -> str:
    """The move that pays most now plus next, given the partner's move `now` and its `answers` to
    C and to D. The second round is valued at the best reply, which is D. A tie goes to C."""
    now, after_c, after_d = cast(list[Action], [now, *answers])
    cooperating = game.payoff("C", now) + game.payoff("D", after_c)
    defecting = game.payoff("D", now) + game.payoff("D", after_d)
    return "C" if cooperating >= defecting else "D"
