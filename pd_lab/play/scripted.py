"""How scripted subjects answer the steps on their screen, in `otree test` and in a rehearsal."""

import random
from collections.abc import Mapping
from typing import Any

from pd_lab.config.part import Part
from pd_lab.content.questions import Question, field_name, read_answers


def scripted_form(part: Part, shown: Mapping[str, Any], chance: random.Random) -> dict[str, Any]:
    """The message that answers the form on a screen."""
    form = shown["form"]
    questions = [Question(**question) for question in form["questions"]]
    typed = part.step(form["step"]).scripted(questions, form["attempt"], chance)
    return {"type": "answer", "form": form["id"], "id": str(chance.random()), "answers": typed}


def scripted_riders(part: Part, shown: Mapping[str, Any], chance: random.Random) -> dict[str, Any]:
    """The answers that go with a choice, or with leaving a result, by their fields' names."""
    values: dict[str, Any] = {}
    for rider in shown.get("riders", ()):
        questions = [Question(**question) for question in rider["questions"]]
        typed = part.step(rider["step"]).scripted(questions, 0, chance)
        answers, _ = read_answers(questions, typed, part.say)
        values |= {field_name(rider["step"], name): value for name, value in answers.items()}
    return values
