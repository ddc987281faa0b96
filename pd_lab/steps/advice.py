"""Advice: a player recommends each move, from the true history, and the subject decides."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pd_game.errors import PdlabError
from pd_game.table import Column
from pd_lab.content.blocks import Block, Heading, Notice
from pd_lab.content.questions import Question
from pd_lab.design import keys
from pd_lab.design.design import Design, split_names
from pd_lab.design.keys import Listed
from pd_lab.log.events import Proposed
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Controller, Step, Turn
from pd_lab.steps.disclosure import how_it_works
from pd_lab.steps.quiz import worded_item


class Advice(Step):
    name = "advice"
    moment = "never"
    codebook = (
        Column("adviser", "name", "The computer player that gave advice."),
        Column("advice", "action", "The action that was advised."),
    )

    class Settings(keys.Settings):
        adviser: Listed = ""
        """A player that recommends each move, from the true history."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).adviser)

    @property
    def plan_effect(self) -> PlanEffect:
        assumption = (
            "A subject takes the advice with the probability {follow:g} (--assume follow), and "
            "otherwise chooses as they would without it."
        )
        return PlanEffect(("adviser",), (assumption,), moves="advice")

    @property
    def players(self) -> Sequence[str]:
        return split_names(self.settings.adviser)

    @property
    def tag(self) -> str:
        return f"advice-{self.players[0]}"

    def check(self) -> None:
        if len(self.players) != 1:
            raise PdlabError("adviser is one player. For several, use treatments or parts.")
        if any(step.name == "plans" and step.replaces_choices for step in self.others):
            raise PdlabError("With plan_binding, an adviser has no choice to advise on.")

    def instructions(self) -> Iterable[Block]:
        yield Heading(self.say("advice_heading"))
        yield self.say("advice_intro", program=self.say.program(self.players[0]))
        yield from how_it_works(self.say, self.players[0])
        if self.design.meets_people:
            yield self.say("advice_others")
        if any(step.players for step in self.others):
            yield self.say("advice_delegated")

    def quiz(self) -> Iterable[Question]:
        yield worded_item(self.say, "advice", "own", "advised", "own")

    def controller(self, turn: Turn) -> Controller | None:
        return Controller(self.players[0])

    def aside(self, turn: Turn) -> Iterable[Block]:
        advice = None if turn.at.meeting.done else self._advice(turn)
        if advice and advice.action:
            yield Notice(self.say("advice_given", label=self.design.label(advice.action)))
        elif advice:
            yield Notice(self.say("advice_failed"), warning=True)

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        advice = self._advice(turn)
        adviser = self.say.bot(self.players[0]).player_type if turn.subject else None
        return {"adviser": adviser, "advice": advice.action if advice else None}

    def _advice(self, turn: Turn) -> Proposed | None:
        """The round's proposal, unless another step's controller made it."""
        if any(step.controller(turn) for step in self.others):
            return None
        return turn.at.proposals.get(turn.round)
