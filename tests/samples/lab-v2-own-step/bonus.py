# ruff: noqa: RUF012
from decimal import Decimal

from pdlab import Question, Step


class Bonus(Step):
    name, moment = "bonus", "after_supergame"
    texts = {"en": {"pay_bonus": "Bonus"}}

    def questions(self, turn):
        yield Question(name="x", text="x?", kind="scale")

    def money(self, subject):
        return Decimal("1.00")
