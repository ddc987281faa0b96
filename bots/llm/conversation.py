"""A language model's side of the game, as one conversation."""

import math
from collections.abc import Mapping
from typing import Any

from bots.llm.dry_run import DRY
from bots.llm.forms import Form, answers_form, choice_form
from bots.llm.model import Model
from bots.llm.prompts import Labels, Prompts, Templates
from bots.llm.replies import Message, Reply
from bots.llm.transcript import Line, Notes, read_notes
from bots.source import Seat
from pd_game.game import Action
from pd_game.player import Player, PlayerFailure, Rules

_NO_TEXT = "(no reply)"  # Some servers refuse a conversation with an empty message.


class ModelPlayer(Player):
    """Only `choose` talks to the server.

    What the model has yet to be told waits in `_news` and opens the next message, so that user
    and assistant always take turns. A move that fails leaves the conversation as it was, just as
    in a player that is rebuilt after a stand-in moved.
    """

    def __init__(self, model: Model, templates: Templates, rules: Rules, seat: Seat) -> None:
        super().__init__(seat.seed)
        self._model, self._templates = model, templates
        self._labels = Labels.at(seat, model.options.labels)
        self._prompts = Prompts(templates, rules, self._labels)
        title = f"{rules.game.label}-pair{seat.number + 1}-side{seat.side + 1}"
        self._name = model.conversation_name(title, seat.seed, seat.pair_seed)
        self._about = {**self.details(), "prompt_version": templates.version}
        self._log = model.log(self._name, self._about)
        self._history: list[Message] = []
        self._move: list[Line] = []
        self._news: list[str] = []
        self._must_answer = self._has_chosen = False
        self._supergame = self._round = 0
        self._total = 0.0

    def begin(self, rules: Rules) -> None:
        if self._supergame:
            self._news.append(self._prompts.fill("new_match"))
        if not self._supergame or rules != self._prompts.rules:
            self._prompts = Prompts(self._templates, rules, self._labels)
            self._news.append(self._prompts.fill("instructions"))
            self._must_answer = self._model.options.control_questions
        self._supergame += 1
        self._round, self._total, self._has_chosen = 1, 0.0, False

    def choose(self) -> Action:
        self._move = []
        if not self._history and (persona := self._prompts.fill("persona")):
            self._move.append(Line(role="system", text=persona))
        try:
            news = self._pass_control_questions() if self._must_answer else self._news
            action = self._decide(news)
        except PlayerFailure as failure:
            raise type(failure)(str(failure), self._notes(str(failure))) from None
        self._settle()
        return action

    def observe(self, intended: Action, action: Action, partner_action: Action) -> None:
        game = self._prompts.rules.game
        self._total += game.payoff(action, partner_action)
        values = {
            **self._position(),
            "intended": self._labels.of(intended),
            "own": self._labels.of(action),
            "other": self._labels.of(partner_action),
            "points": game.payoff(action, partner_action),
            "other_points": game.payoff(partner_action, action),
        }
        told = {"stand_in": not self._has_chosen, "switched": intended != action, "result": True}
        self._news += [self._prompts.fill(name, **values) for name in told if told[name]]
        self._round += 1
        self._has_chosen = False

    def notes(self) -> str:
        return self._notes()

    def recall(self, action: Action, notes: str) -> None:
        self._move = read_notes(notes).lines
        self._settle()

    def details(self) -> Mapping[str, str]:
        return {
            "cooperate_label": self._labels.cooperate,
            "first_label": self._labels.in_order[0],
            "conversation": self._name,
        }

    def _settle(self) -> None:
        self._history += _messages(self._move)
        self._news, self._must_answer, self._has_chosen = [], False, True

    def _pass_control_questions(self) -> list[str]:
        """Ask until all answers are right, never giving one away. Returns what to say next."""
        options, fill = self._model.options, self._prompts.fill
        questions = self._prompts.questions()
        form = answers_form(self._model.output, len(questions), options.reasoning_characters)
        how = fill(f"answers_{form.output}")
        listed = "\n".join(f"{number}. {text}" for number, (text, _) in enumerate(questions, 1))
        right = [answer for _, answer in questions]
        parts = [*self._news, fill("control", questions=listed, format=how)]
        for _ in range(options.attempts):
            answers, fault = self._ask(parts, form, right)
            if answers is None:
                parts = [fill("unusable", format=how)]
            elif wrong := _wrong(answers, right):
                parts, fault = [fill("wrong", wrong=wrong, format=how)], f"it got {wrong} wrong"
            else:
                return [fill("right")]
        raise PlayerFailure(
            f"{self._model.title} failed the control questions in {options.attempts} attempts; in "
            f"the last, {fault}. control_questions=false switches them off."
        )

    def _decide(self, news: list[str]) -> Action:
        options, fill = self._model.options, self._prompts.fill
        form = choice_form(self._model.output, self._labels.in_order, options.reasoning_characters)
        how = fill(f"choice_{form.output}")
        parts = [*news, fill("decision", **self._position(), format=how)]
        for _ in range(options.attempts):
            choice, fault = self._ask(parts, form, [self._labels.cooperate])
            if choice:
                return "C" if choice == [self._labels.cooperate] else "D"
            parts = [fill("unusable", format=how)]
        raise PlayerFailure(
            f"{self._model.title} gave no usable reply in {options.attempts} attempts; in the "
            f"last, {fault}."
        )

    def _ask(self, parts: list[str], form: Form, if_dry: list[Any]) -> tuple[list[Any] | None, str]:
        """The values in the model's reply, or None and what is wrong with it."""
        self._move.append(Line(role="user", text="\n\n".join(filter(None, parts))))
        request = self._model.request(self._history + _messages(self._move), form, self.seed)
        reply = self._model.reply(request, self._log)
        self._move.append(_line(reply))
        if reply.finish_reason == DRY:
            return if_dry, ""
        if reply.fault:
            return None, reply.fault
        return form.read(reply.text), "the reply wasn't in the required form"

    def _position(self) -> dict[str, object]:
        return {"match": self._supergame, "round": self._round, "total": self._total}

    def _notes(self, failure: str = "") -> str:
        return Notes(
            settings=self._model.settings,
            about=self._about,
            lines=self._move,
            failure=failure,
        ).model_dump_json(exclude_none=True)


def _line(reply: Reply) -> Line:
    text = reply.text if reply.text.strip() else reply.refusal or _NO_TEXT
    return Line(role="assistant", text=text, thinking=reply.thinking, tokens=reply.tokens)


def _messages(lines: list[Line]) -> list[Message]:
    return [{"role": line.role, "content": line.text} for line in lines]


def _wrong(answers: list[float], right: list[float]) -> str:
    pairs = enumerate(zip(answers, right, strict=True), 1)
    return ", ".join(str(number) for number, pair in pairs if not math.isclose(*pair, rel_tol=1e-4))
