"""The consent form. Whoever declines goes to their payment, with the show-up fee."""

import random
from collections.abc import Iterable, Mapping, Sequence
from string import Template
from typing import Any

from pd_game.errors import PdlabError, unknown
from pd_game.table import Column
from pd_lab.content.blocks import Block
from pd_lab.content.questions import Question
from pd_lab.content.questions_file import own_questions
from pd_lab.log.events import Values
from pd_lab.step import Outcome, Step, Turn


class Consent(Step):
    name = "consent"
    moment = "before_play"
    skippable = False
    codebook = (Column("consent", "flag", "1 if the subject consented.", per_subject=True),)

    def check(self) -> None:
        for name in Template(own_questions(self.design).consent).get_identifiers():
            if name not in self.say.values:
                wrong = unknown("value", name, self.say.values)
                raise PdlabError(f"The consent text has ${name}. Write $$ for a dollar. {wrong}")

    @property
    def page(self) -> str:
        return "consent"

    def title(self) -> str:
        return self.say("consent_title")

    def seconds(self) -> float:
        return 0

    def content(self, turn: Turn) -> Iterable[Block]:
        own = Template(own_questions(self.design).consent).safe_substitute(self.say.values)
        yield own or self.say("consent")
        for step in self.others:
            yield from step.consent()

    def questions(self, turn: Turn) -> Iterable[Question]:
        options = {"yes": self.say("consent_yes"), "no": self.say("consent_no")}
        yield Question(name="consent", text="", kind="buttons", options=options)

    def accept(self, turn: Turn, values: Values) -> Outcome:
        if values["consent"] == "yes":
            return Outcome(values)
        return Outcome(values, done=False, out="declined")

    def scripted(
        self, questions: Sequence[Question], attempt: int, chance: random.Random
    ) -> dict[str, str]:
        return {"consent": "yes"}

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        answer = self.answer(turn)
        return {"consent": answer["consent"] == "yes" if answer else None}
