"""Points to start with, so that a loss in play costs a subject money."""

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from pd_lab.content.blocks import Block, Heading
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.scope import Scope
from pd_lab.log.model import Subject
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Step


class Endowment(Step):
    name = "endowment"
    moment = "never"

    class Settings(keys.Settings):
        endowment: Annotated[float, Scope.ALL_PARTS] = Field(default=0.0, ge=0, le=1e9)
        """Starting points, given once to everyone who plays a round. Losses are taken from them."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).endowment)

    @property
    def plan_effect(self) -> PlanEffect:
        return PlanEffect(("endowment",), endowment=self.settings.endowment)

    def values(self) -> dict[str, object]:
        return {"endowment": self.say.number(self.settings.endowment)}

    def instructions(self) -> Iterable[Block]:
        return Heading(self.say("endowment_heading")), self.say("endowment_rule")

    def starting_points(self, subject: Subject) -> float:
        return float(self.settings.endowment) if subject.took_part else 0.0
