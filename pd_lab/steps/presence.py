"""Online, a group forms only from those who confirm that they are there.

roll_call.py decides when they are asked. static/study/online.js calls a subject back from another
tab, by the page's title and, if they wish, by a sound.
"""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any

from pydantic import Field

from pd_game.errors import PdlabError
from pd_lab.content.blocks import Block, Heading
from pd_lab.content.questions import Question
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.scope import Scope
from pd_lab.log.events import Values
from pd_lab.log.model import Subject
from pd_lab.step import Outcome, Step, Turn


class RollCall(Step):
    name = "presence"
    moment = "in_lobby"
    pays = False

    class Settings(keys.Settings):
        confirm_seconds: Annotated[float, Scope.ALL_PARTS] = Field(default=0.0, ge=0, le=3600)
        """If above 0, only those who confirm within this time join a matching group. It needs
        `grouping="arrival"`."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).confirm_seconds)

    def check(self) -> None:
        if self.design.grouping != "arrival":
            raise PdlabError('confirm_seconds needs grouping "arrival".')

    def values(self) -> dict[str, object]:
        return {"confirm_seconds": self.say.number(self.settings.confirm_seconds)}

    def instructions(self) -> Iterable[Block]:
        if self.design.context.part_number == 1:
            yield from (Heading(self.say("presence_heading")), self.say("presence_rule"))

    def seconds(self) -> float:
        return float(self.settings.confirm_seconds)

    def questions(self, turn: Turn) -> Iterable[Question]:
        options = {"here": self.say("presence_here")}
        text = self.say("presence_question")
        yield Question(name="presence", text=text, kind="buttons", options=options)

    def accept(self, turn: Turn, values: Values) -> Outcome:
        return Outcome(values, done=False)  # They may be called again.

    def for_script(self, subject: Subject) -> Mapping[str, Any]:
        return {"title": self.say("presence_title"), "sound": self.say("presence_sound")}

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        return {}
