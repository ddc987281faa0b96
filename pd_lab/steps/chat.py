"""Communication: timed free chat, or one message from a menu, before a supergame or each round."""

import random
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Annotated, Any, Literal

from pydantic import Field

from pd_game.errors import PdlabError
from pd_game.player import Chat, Rules
from pd_game.table import Column
from pd_lab.content.blocks import Block, Folded, Heading, Lines
from pd_lab.content.questions import Question
from pd_lab.content.wording import Wording
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.design.keys import Listed, Word
from pd_lab.design.labels import is_numeric
from pd_lab.log.events import Said, Values
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Outcome, Step, Turn
from pd_lab.steps.quiz import yes_no_item

MOST_CHARACTERS = 200
MOST_MESSAGES = 20
MOST_IN_MENU = 12
SECONDS_BETWEEN = 1.0
_SILENCE = "0"


class Talk(Step):
    name = "chat"
    together = True
    used_if = 'chat is "free" or "menu"'
    codebook = (
        Column(
            "chat", "choice", "Whether messages were free text or from a menu.", ("free", "menu")
        ),
        Column("message", "text", "The message sent before this round."),
        Column("partner_message", "text", "The message received before this round."),
        Column("message_failed", "flag", "1 if a bot failed to write before this round."),
        Column("partner_message_failed", "flag", "1 if the partner failed to write."),
    )

    class Settings(keys.Settings):
        chat: Annotated[Literal["none", "free", "menu"], Word] = "none"
        """`free`: up to 20 messages of 200 characters each time. `menu`: each picks at most one
        from `chat_menu`, before seeing the other's. Messages go to all players of the round."""
        chat_before: Annotated[Literal["supergame", "round"], Word] = "supergame"
        """When partners talk."""
        chat_seconds: float = Field(default=60.0, ge=1, le=3600)
        """How long each chat is open."""
        chat_menu: Listed = ""
        """Up to 12 messages, separated by semicolons. The default is a promise of each action."""

    def __init__(self, say: Wording) -> None:
        super().__init__(say)
        each_round = self.settings.chat_before == "round"
        self.moment = "before_round" if each_round else "before_supergame"
        self._is_free = self.settings.chat == "free"

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).chat != "none")

    @property
    def plan_effect(self) -> PlanEffect:
        assumption = "Messages take time and don't change cooperation."
        keys = "chat", "chat_before", "chat_seconds", "chat_menu"
        return PlanEffect(keys, (assumption,), takes_all_its_time=self.settings.chat == "free")

    @property
    def tag(self) -> str:
        return f"chat_{self.settings.chat}_{self.settings.chat_before}"

    def check(self) -> None:
        if self._is_free and self.settings.chat_menu:
            raise PdlabError('chat_menu has no effect unless chat is "menu".')
        if self.design.rematches_each_round and self.moment != "before_round":
            raise PdlabError(
                "A chat before the supergame needs players who stay together. With matching "
                '"each_round", set chat_before to "round".'
            )
        can_promise = len(set(self.design.stage.actions)) == 1 and len(self._labels) <= MOST_IN_MENU
        if not (self._is_free or self.settings.chat_menu or can_promise):
            raise PdlabError(
                f"Give a chat_menu. A promise of each action needs up to {MOST_IN_MENU} actions, "
                "the same for all players."
            )
        menu = self._menu()
        if len(menu) > MOST_IN_MENU or any(len(text) > MOST_CHARACTERS for text in menu):
            raise PdlabError(
                f"chat_menu has up to {MOST_IN_MENU} messages of up to {MOST_CHARACTERS} "
                "characters, with semicolons between them."
            )
        talking = [self.say.bot(name).talks for name in self.design.bot_names]
        if any(talking) and self.design.stage.players > 2:
            raise PdlabError(
                "A bot can chat only in a game of two players. Use one that doesn't talk, or chat "
                '"none".'
            )
        if self.say.knows_bots and not self.design.meets_people and not any(talking):
            raise PdlabError(
                "Nobody could read a subject's messages: every opponent is a bot that doesn't "
                'talk. Use a language model, or chat "none".'
            )
        if self.say.knows_bots and self.design.hides_partner and not all(talking):
            raise PdlabError(
                "In a chat, a bot that doesn't talk gives itself away. Use a language model, "
                'partner_info "identity" or chat "none".'
            )

    def rules(self, rules: Rules) -> Rules:
        if rules.stage.players > 2:
            return rules
        chat = Chat(self.settings.chat_before, self._menu(), MOST_CHARACTERS, self._labels)
        return replace(rules, chat=chat)

    def instructions(self) -> Iterable[Block]:
        say, settings = self.say, self.settings
        yield Heading(say("chat_heading"))
        rules = say("chat_rules", seconds=say.number(settings.chat_seconds))
        yield f"{say(f'chat_{settings.chat}_{settings.chat_before}')} {rules}"
        if self._is_free:
            yield say("chat_limits", messages=MOST_MESSAGES, characters=MOST_CHARACTERS)
        else:
            yield from (Lines(self._menu()), say("chat_menu_blind"))
        bots = [say.bot(name) for name in self.design.bot_names]
        talking = [bot for bot in bots if bot.talks]
        if talking:
            who = say("chat_talking_bots" if talking == bots else "chat_some_bots")
            yield f"{who} {say('chat_service') if any(bot.waits for bot in talking) else ''}"
        elif bots:
            yield say("chat_silent_bots")
        yield say("chat_unread")

    def quiz(self) -> Iterable[Question]:
        yield yes_no_item(self.say, "chat", False, label=min(self._labels))

    def seconds(self) -> float:
        return float(self.settings.chat_seconds)

    def content(self, turn: Turn) -> Iterable[Block]:
        yield Heading(self.say("chat_heading"))
        if self._is_free:
            yield Lines(self._lines(turn) or [self.say("chat_empty")])
        else:
            yield self.say("chat_menu_blind")

    def questions(self, turn: Turn) -> Iterable[Question]:
        say = self.say
        if self._is_free:
            text = say("chat_question")
            yield Question(name="message", text=text, kind="text", optional=True)
            buttons = {"send": say("chat_send"), "done": say("chat_done")}
            yield Question(name="action", text="", kind="buttons", options=buttons)
        else:
            options = {str(number): text for number, text in enumerate(self._menu(), 1)}
            options[_SILENCE] = say("chat_none")
            yield Question(
                name="message", text=say("chat_question"), kind="choice", options=options
            )

    def accept(self, turn: Turn, values: Values) -> Outcome:
        if not self._is_free:
            picked = values["message"]
            text = "" if picked == _SILENCE else self._menu()[int(picked) - 1]
            return Outcome({"message": text}, said=text)
        text, earlier = " ".join(values["message"].split()), self.entries(turn)
        done = values["action"] == "done" or len(earlier) + 1 >= MOST_MESSAGES
        if values["action"] == "send" and not text:
            return Outcome(errors={"message": self.say("answer_missing")})
        if text and earlier and turn.now - earlier[-1].at < SECONDS_BETWEEN:
            return Outcome(errors={"message": self.say("chat_too_fast")})
        return Outcome({"message": text}, done=done, said=text)

    def scripted(
        self, questions: Sequence[Question], attempt: int, chance: random.Random
    ) -> dict[str, str]:
        typed = super().scripted(questions, attempt, chance)
        if not self._is_free:
            return typed
        return {"message": "", "action": "done"} if attempt else typed | {"action": "send"}

    def wants_message(self, turn: Turn) -> bool:
        """A bot that talks writes when the chat opens, and in free chat answers what is new."""
        meeting = turn.at.meeting
        if not self._is_before(meeting.round) or not self.say.bot(turn.at.member.player).talks:
            return False
        messages = turn.at.messages.get(meeting.round, [])
        own = [said for said in messages if said.place == turn.at.index]
        if not own:
            return True
        unanswered = own[-1].heard < len(messages) - len(own)
        return self._is_free and unanswered and len(own) < MOST_MESSAGES

    def aside(self, turn: Turn) -> Iterable[Block]:
        """The messages stay in view, also those that came after the subject had finished."""
        entries = self.entries(turn)
        if entries and entries[-1].done and (lines := self._lines(turn)):
            is_fresh = self._is_before(turn.round)
            yield Lines(lines) if is_fresh else Folded(self.say("chat_heading"), [Lines(lines)])

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        """Messages stand in the row of the round before which they were written."""
        written = turn.at.messages.get(turn.round, [])
        messages = [said for said in written if said.text]
        failed = {said.place for said in written if said.failure}
        own = [said.text for said in messages if said.place == turn.at.index]
        other = [said.text for said in messages if said.place != turn.at.index]
        return {
            "chat": self.settings.chat,
            "message": " / ".join(own),
            "partner_message": " / ".join(other),
            "message_failed": turn.at.index in failed,
            "partner_message_failed": bool(failed - {turn.at.index}),
        }

    @property
    def _labels(self) -> tuple[str, ...]:
        """The label of each action, in the game's order."""
        actions = dict.fromkeys(action for own in self.design.stage.actions for action in own)
        return tuple(map(self.design.label, actions))

    def _is_before(self, number: int) -> bool:
        return self.moment == "before_round" or number == 1

    def _menu(self) -> tuple[str, ...]:
        if self._is_free:
            return ()
        given = [text.strip() for text in re.split(r"[;\n]", self.settings.chat_menu)]
        labels = self._labels if is_numeric(self.design.stage) else sorted(self._labels)
        promises = [self.say("chat_promise", label=label) for label in labels]
        return tuple(dict.fromkeys(filter(None, given))) or tuple(promises)

    def _lines(self, turn: Turn) -> list[str]:
        """The messages. Several others go by their roles, or else by their order in the history."""
        number = turn.round if self.moment == "before_round" else 1
        has_roles = self.design.stage.has_roles
        writers = turn.at.meeting_in(number).places if has_roles else turn.at.others_in(number)
        numbers = {place.index: count for count, place in enumerate(writers, 1)}

        def line(said: Said) -> str:
            if said.place == turn.at.index:
                return self.say("chat_own", message=said.text)
            key = "chat_player" if has_roles and len(writers) > 2 else "chat_other"
            return self.say(key, message=said.text, number=numbers[said.place])

        return [line(said) for said in turn.at.messages.get(number, []) if said.text]
