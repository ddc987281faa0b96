"""Pay for the wait until a subject's matching group first starts, by the minute and pro rata."""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from typing import Annotated, Any

from pydantic import Field

from pd_game.table import Column
from pd_lab.content.blocks import Block, Heading
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.money import rounded
from pd_lab.design.scope import Scope
from pd_lab.log.model import Subject
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Step


class WaitingPay(Step):
    name = "waiting"
    moment = "never"
    codebook = (
        Column(
            "waiting_seconds", "whole", "Paid seconds of waiting for a group.", per_subject=True
        ),
    )

    class Settings(keys.Settings):
        waiting_pay: Annotated[float, Scope.ALL_PARTS] = Field(default=0.0, ge=0, le=1e6)
        """Money per minute of waiting, while connected, before the first supergame. It is pro rata,
        for at most `longest_wait_minutes`."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).waiting_pay)

    @property
    def plan_effect(self) -> PlanEffect:
        assumption = "Subjects are paid for {wait_minutes:g} minutes' wait (--assume wait_minutes)."
        pay = self.settings.waiting_pay
        return PlanEffect(("waiting_pay",), (assumption,), pay_per_minute_waited=pay)

    def values(self) -> dict[str, object]:
        return {"waiting_pay": self.say.money(self.settings.waiting_pay)}

    def rewordings(self) -> dict[str, str]:
        return {"lobby_arrival": "lobby_arrival_paid"}

    def instructions(self) -> Iterable[Block]:
        if self.design.context.part_number == 1:
            yield from (Heading(self.say("waiting_heading")), self.say("waiting_rule"))

    def money(self, subject: Subject) -> Decimal:
        exact = Decimal(str(self.settings.waiting_pay)) * self._paid_seconds(subject) / 60
        return rounded(exact, self.design.context.money_decimals)

    def subject_columns(self, subject: Subject) -> Mapping[str, Any]:
        if self.design.context.part_number > 1:
            return {}
        return {"waiting_seconds": self._paid_seconds(subject)}

    def _paid_seconds(self, subject: Subject) -> int:
        return round(min(subject.waited, 60 * self.design.longest_wait_minutes))
