"""After each supergame, an unpaid guess of whether the hidden partner was a bot."""

from collections.abc import Iterable, Mapping
from typing import Any

from pd_game.errors import PdlabError
from pd_lab.content.blocks import Block, Heading
from pd_lab.content.questions import Question
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Step, Turn


class Guess(Step):
    name = "guess"
    moment = "with_result"

    class Settings(keys.Settings):
        guess_partner: bool = False
        """After each supergame, subjects guess whether any partner was a bot. It is unpaid, and
        needs `partner_info="chance"`."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).guess_partner)

    @property
    def plan_effect(self) -> PlanEffect:
        return PlanEffect(("guess_partner",))

    def check(self) -> None:
        design = self.design
        if not design.hides_partner:
            raise PdlabError('guess_partner needs partner_info "chance", or the answer is known.')
        if design.rematches_each_round:
            raise PdlabError("guess_partner needs players who stay together for a supergame.")
        is_outnumbered = design.group_bots and design.people < design.stage.players
        if design.stage.players > 2 and (
            is_outnumbered or (design.shares_opponent and design.bot_chance == 1)
        ):
            raise PdlabError("Every match has a bot, so the answer to guess_partner is known.")

    def instructions(self) -> Iterable[Block]:
        return Heading(self.say("guess_heading")), self.say("partner_guess")

    def questions(self, turn: Turn) -> Iterable[Question]:
        options = {"false": self.say("guess_person"), "true": self.say("guess_program")}
        yield Question(
            name="guess", text=self.say("guess_question"), kind="yes_no", options=options
        )

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        return {"guessed_computer": self.answer(turn).get("guess")}
