"""Beliefs: with each choice, the chance that the partner cooperates, paid by a lottery.

By the binarised scoring rule (Hossain and Okui 2013), the chance of the prize is 1 minus the
squared error, so the true belief is best whatever a subject's attitude to risk.
"""

import random
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Literal

from pydantic import Field

from pd_game.errors import PdlabError
from pd_game.table import SEPARATOR
from pd_lab.content.blocks import Block, Heading
from pd_lab.content.questions import Question
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.keys import Word
from pd_lab.log.events import Values
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Step, Turn
from pd_lab.steps.quiz import worded_item

MOST_ACTIONS = 6


def belief_wins(belief: Any, partner_cooperates: Any, draw: Any) -> Any:
    """Whether a belief from 0 to 1 wins the prize, given a uniform draw. Arrays work too."""
    return draw >= (belief - partner_cooperates) ** 2


class Belief(Step):
    name = "belief"
    moment = "with_choice"
    used_if = "there is a belief_prize"

    class Settings(keys.Settings):
        belief_prize: float = Field(default=0.0, ge=0, le=1e6)
        """If above 0, subjects state with their choice the chance b that the partner's carried-out
        action is C. A paid round wins this many points with chance 1 − (b − outcome)², the
        binarised scoring rule. Winnings are shown at the end. In other games, b is the chance that
        all others play the best profile's action, or else the first action. With ordered moves,
        only the first of two players is asked."""
        belief_rounds: Annotated[Literal["all", "first"], Word] = "all"
        """The rounds of a supergame in which beliefs are stated."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).belief_prize)

    @property
    def plan_effect(self) -> PlanEffect:
        assumption = (
            "Subjects report the true probability that their partner cooperates, which earns the "
            "most. A belief takes as long as a choice."
        )
        first_only = self.settings.belief_rounds == "first"
        keys = "belief_prize", "belief_rounds"
        return PlanEffect(keys, (assumption,), first_round_only=first_only)

    @property
    def tag(self) -> str:
        return "beliefs"

    def check(self) -> None:
        stage = self.design.stage
        if len(set(stage.actions)) > 1 or len(stage.actions[0]) > MOST_ACTIONS:
            raise PdlabError(
                "belief_prize asks for the chance of one action, so all players need the same "
                f"actions, and at most {MOST_ACTIONS}. Ask for other beliefs in a step of your own."
            )
        if stage.sequential and stage.players > 2:
            raise PdlabError("With sequential moves, belief_prize needs a game of two players.")
        if any(step.name == "plans" and step.replaces_choices for step in self.others):
            raise PdlabError(
                "belief_prize asks for beliefs with each choice, and with plan_binding a binding "
                "plan leaves none."
            )

    def values(self) -> dict[str, object]:
        prize = self.say.number(self.settings.belief_prize)
        return {"prize": prize, "asked_label": self.design.label(self._asked)}

    def instructions(self) -> Iterable[Block]:
        yield Heading(self.say("belief_heading"))
        yield self.say(f"belief_{self.settings.belief_rounds}")
        if self.design.stage.sequential:
            yield self.say("belief_first_mover")
        yield self.say("belief_rule")

    def quiz(self) -> Iterable[Question]:
        yield worded_item(self.say, "belief", "true", "half", "true", "extreme")

    def asks(self, turn: Turn) -> bool:
        return self.asks_in(turn.round) and not turn.at.earlier

    def asks_in(self, number: int) -> bool:
        return self.settings.belief_rounds == "all" or number == 1

    def questions(self, turn: Turn) -> Iterable[Question]:
        yield Question(
            name="belief",
            text=self.say("belief_question"),
            kind="number",
            whole=True,
            least=0,
            most=100,
            error=self.say("belief_missing"),
        )

    def scripted(
        self, questions: Sequence[Question], attempt: int, chance: random.Random
    ) -> dict[str, str]:
        return {"belief": str(10 * chance.randrange(11))}

    def aside(self, turn: Turn) -> Iterable[Block]:
        """The latest estimate is shown back, so that a slip is noticed."""
        for number in (turn.round, turn.round - 1):
            if stated := self.answer(Turn(turn.subject, turn.place, number)):
                chance = self.say.percent(stated["belief"] / 100)
                yield self.say("belief_stated", number=number, chance=chance)
                return

    def round_points(self, values: Values, partner_action: str, draw: float) -> float:
        came_true = set(partner_action.split(SEPARATOR)) == {self._asked}
        won = belief_wins(values["belief"] / 100, came_true, draw)
        return float(self.settings.belief_prize) if won else 0.0

    def planned_points(self, number: int, chance_of_c: Any, partner_defects: Any, draw: Any) -> Any:
        if not self.asks_in(number):
            return 0.0
        return self.settings.belief_prize * belief_wins(chance_of_c, ~partner_defects, draw)

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        stated = self.answer(turn)
        return {"belief": stated["belief"] / 100} if stated else {}

    @property
    def _asked(self) -> str:
        """The action whose chance is stated."""
        return self.design.cooperative_action or self.design.stage.actions[0][0]
