"""The questionnaire after play, and the lab's own questions before it.

A `questions_file` gives the questions before play, and can replace those after it.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pd_game.errors import PdlabError
from pd_game.table import Column
from pd_lab.content.blocks import Block
from pd_lab.content.questions import Question
from pd_lab.content.questions_file import own_questions
from pd_lab.design.design import Design
from pd_lab.step import Step, Turn

_GENDERS = ("female", "male", "other", "unstated")


class _Questions(Step):
    pays = False

    def check(self) -> None:
        own_steps = {step.name for step in self.others if not step.built_in}
        for question in self.questions(Turn(None)):
            if question.name in own_steps:
                raise PdlabError(
                    f"A step and a question are both called {question.name}, and would share a "
                    "column. Rename one of them."
                )

    def seconds(self) -> float:
        return 0

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        answer = self.answer(turn)
        return {question.name: answer.get(question.name) for question in self.questions(turn)}


class FirstQuestions(_Questions):
    name = "first_questions"
    moment = "before_play"

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(own_questions(design).before)

    def title(self) -> str:
        return self.say("questions_title")

    def questions(self, turn: Turn) -> Iterable[Question]:
        return own_questions(self.design).before


class Questionnaire(_Questions):
    name = "questionnaire"
    moment = "after_play"
    codebook = (
        Column("age", "whole", "Age in years.", per_subject=True),
        Column("gender", "text", "Gender, as stated.", per_subject=True),
        Column("studies", "text", "Field of study, as stated.", per_subject=True),
        Column("approach", "text", "How the subject says they decided.", per_subject=True),
    )

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return own_questions(design).after != []

    def title(self) -> str:
        is_last = not any(step.moment == "after_play" for step in self.others)
        return self.say("questionnaire_title" if is_last else "questions_title")

    def content(self, turn: Turn) -> Iterable[Block]:
        if all(question.optional for question in self.questions(turn)):
            yield self.say("questionnaire_intro")

    def questions(self, turn: Turn) -> Iterable[Question]:
        own = own_questions(self.design)
        if own.after is not None:
            return own.after
        asked_before = {question.name for question in own.before}
        return [question for question in self._shipped() if question.name not in asked_before]

    def _shipped(self) -> list[Question]:
        def ask(name: str, **details: Any) -> Question:
            return Question(name=name, text=self.say(name), optional=True, **details)

        genders = {gender: self.say(f"gender_{gender}") for gender in _GENDERS}
        return [
            ask("age", kind="number", whole=True, least=10, most=120, error=self.say("age_error")),
            ask("gender", kind="choice", options=genders),
            ask("studies", kind="text"),
            ask("approach", kind="text", most_characters=5000),
        ]
