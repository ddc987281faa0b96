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
    needs_partner = True
    moment = "with_result"

    class Settings(keys.Settings):
        guess_partner: bool = False
        """Subjects guess after each supergame whether their partner was a bot. This is unpaid, and
        needs `partner_info` to be `chance`."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).guess_partner)

    @property
    def plan_effect(self) -> PlanEffect:
        return PlanEffect(("guess_partner",))

    def check(self) -> None:
        if not self.design.hides_partner:
            raise PdlabError('guess_partner needs partner_info "chance", or the answer is known.')

    def instructions(self) -> Iterable[Block]:
        return Heading(self.say("guess_heading")), self.say("partner_guess")

    def questions(self, turn: Turn) -> Iterable[Question]:
        options = {"false": self.say("guess_person"), "true": self.say("guess_program")}
        yield Question(
            name="guess", text=self.say("guess_question"), kind="yes_no", options=options
        )

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        return {"guessed_computer": self.answer(turn).get("guess")}
