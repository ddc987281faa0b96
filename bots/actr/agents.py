"""The five ACT-R agents. They share one kind of memory, and differ in what they store and ask.

A chunk is named by its actions, the agent's own first: ``CD`` is "I cooperated and my partner
defected". In a cue, ``?`` stands for the action that the agent wants to recall.
"""

import random
from collections.abc import Mapping, Sequence
from typing import cast

from bots.actr.memory import Memory, Retrieval
from bots.actr.parameters import ModelerParameters, OutcomeParameters, Parameters
from bots.actr.trace import write_notes
from pd_game.dilemma.game import OUTCOMES, Action, Game, as_dilemma
from pd_game.dilemma.strategies import Strategy
from pd_game.player import Player, Rules

TRANSITIONS = tuple(outcome + move for outcome in OUTCOMES for move in "CD")
"""A round's outcome, and the partner's move in the round after it."""


class Agent(Player):
    """What all agents share. A subclass writes `_decide` and `_learn`.

    `start` has each chunk's starting presentations. The memory lasts from one supergame to the
    next, with no time passing in between.
    """

    def __init__(self, seed: int, parameters: Parameters, start: Mapping[str, int]) -> None:
        super().__init__(seed)
        self._draw = random.Random(seed).random
        self._memory = Memory(start, parameters, self._draw)
        self._retrievals: list[tuple[str, Retrieval | None]] = []
        self._prediction: str | None = None

    def begin(self, rules: Rules) -> None:
        self._game = as_dilemma(rules.game, "ACT-R")
        self._payoffs = dict(zip(OUTCOMES, self._game.payoffs, strict=True))

    def choose(self) -> Action:
        self._retrievals = []
        return "C" if self._decide() == "C" else "D"

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        self._learn(action, partner_action)
        self._memory.next_round()
        self._prediction = None

    def notes(self) -> str:
        return write_notes(self._retrievals, self._prediction)

    def details(self) -> Mapping[str, str]:
        return {"prediction": self._prediction} if self._prediction else {}

    def _decide(self) -> str:
        """This round's move. It also sets `_prediction`, the move expected of the partner."""
        raise NotImplementedError

    def _learn(self, action: Action, partner_action: Action) -> None:
        """Store what the round has shown."""
        raise NotImplementedError

    def _retrieve(self, cue: str, matching: Sequence[str]) -> str:
        """Retrieve one of the `matching` chunks for the trace's `cue`; "" if none is in memory."""
        found = self._memory.retrieve(matching)
        self._retrievals.append((cue, found))
        return found[0] if found else ""


class _OutcomeAgent(Agent):
    """An agent whose chunks are the four outcomes."""

    def __init__(self, seed: int, parameters: OutcomeParameters, start: Mapping[str, int]) -> None:
        super().__init__(seed, parameters, start)
        self._stores = parameters.stores

    def _learn(self, action: Action, partner_action: Action) -> None:
        for _ in range(self._stores):
            self._memory.store(action + partner_action)


class SelfPayoff(_OutcomeAgent):
    """Recalls an outcome of each own move, and plays the move whose outcome pays more."""

    def _decide(self) -> str:
        defecting = self._retrieve("D?", ("DC", "DD"))
        cooperating = self._retrieve("C?", ("CC", "CD"))
        best = cooperating if self._payoffs[cooperating] > self._payoffs[defecting] else defecting
        own_move, self._prediction = best[0], best[1]
        return own_move


class OpponentPerspective(_OutcomeAgent):
    """Recalls an outcome of each move of the partner, and plays the one that pays them more."""

    def _decide(self) -> str:
        defecting = self._partners_payoff(self._retrieve("?D", ("CD", "DD")))
        cooperating = self._partners_payoff(self._retrieve("?C", ("CC", "DC")))
        self._prediction = "C" if cooperating > defecting else "D"
        return self._prediction

    def _partners_payoff(self, outcome: str) -> float:
        own_move, partner_move = outcome[0], outcome[1]
        return self._payoffs[partner_move + own_move]


class Modeler(Agent):
    """Recalls what the partner did after the last outcome, and plays the same. Else it guesses."""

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
        """The partner's move after `outcome`, if the agent can recall one."""
        if not outcome:
            return None
        chunk = self._retrieve(outcome + "?", (outcome + "C", outcome + "D"))
        return chunk[-1] if chunk else None

    def _guess(self) -> str:
        return "C" if self._draw() < 0.5 else "D"


class LookAhead(Modeler):
    """A modeler that also predicts the partner's answer to C and to D, and plans two rounds."""

    def _decide(self) -> str:
        self._prediction = self._predict(self._last)
        now = self._prediction or self._guess()
        answers = [self._predict(own + now) or self._guess() for own in "CD"]
        return _best_over_two_rounds(self._game, now, answers)


class MultiPerspective(Agent):
    """Recalls a strategy that the partner may follow, and plans two rounds against it.

    Each candidate strategy is a chunk, which is presented whenever it predicted the partner's move.
    """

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
    """The move that pays most in this round and the next together.

    `now` is the partner's move in this round, and `answers` are their next moves after C and after
    D. The next round is valued at the best reply, which is D. A tie goes to C.
    """
    now, after_c, after_d = cast(list[Action], [now, *answers])
    cooperating = game.payoff("C", now) + game.payoff("D", after_c)
    defecting = game.payoff("D", now) + game.payoff("D", after_d)
    return "C" if cooperating >= defecting else "D"
