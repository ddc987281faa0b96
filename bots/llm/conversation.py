"""A language model's side of a game."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from bots.llm.context import ContextWatch
from bots.llm.dry_run import DRY
from bots.llm.forms import Form, answers_form, choice_form, message_form
from bots.llm.game_words import profile_of
from bots.llm.labels import Labels
from bots.llm.limits import Deadline
from bots.llm.memory import NOTES, Conversation, Notebook, as_messages
from bots.llm.model import LanguageModel
from bots.llm.prompts import Prompts, quoted
from bots.llm.replies import ModelReply, ModelRequest, RunStopped
from bots.llm.template_files import Templates
from bots.llm.transcript import Line, Notes, read_notes
from bots.source import Seat
from pd_game.player import Chat, Player, PlayerFailure, Rules
from pd_game.rules.rounds import Observation
from pd_game.rules.stage import Profile
from pd_game.seeds import derive_seed
from pd_lab.design.labels import is_numeric

_NO_TEXT = "(no reply)"  # Some servers refuse a conversation with an empty message.


class ModelPlayer(Player):
    """A language model as a player. A turn is a `choose` or a `write`: only those ask the server.

    A turn that fails leaves the memory as it was, just as in a player that is rebuilt after a
    stand-in moved.
    """

    def __init__(
        self, model: LanguageModel, templates: Templates, rules: Rules, seat: Seat
    ) -> None:
        super().__init__(seat.seed)
        self._model = model
        self._templates = templates
        self._seat = seat
        title = f"{rules.game.label}-pair{seat.number + 1}-side{seat.side + 1}"
        self._name = model.conversation_name(title, seat.seed, seat.pair_seed)
        self._follow(rules)
        self._log = model.log(self._name, self._about)
        self._context = ContextWatch(model.tokens_of_check)
        self._memory = Conversation()
        if model.options.keeps_notes:
            self._memory = Notebook(self._prompts, model.options.history)
        self._received: list[str] = []  # The partner's messages since the last turn.
        self._turn = self._new_turn()
        self._must_answer = False
        self._has_chosen = False
        self._supergame = 0
        self._round = 0
        self._total = 0.0

    def begin(self, rules: Rules) -> None:
        if self._supergame:
            self._memory.tell(self._prompts.fill("new_match"))
        if not self._supergame or rules != self._prompts.rules:
            self._follow(rules)
            self._memory.follow(self._prompts)
            self._must_answer = self._model.options.control_questions
        self._supergame += 1
        self._round = 1
        self._total = 0.0
        self._has_chosen = False

    def observe_earlier(self, moves: Profile) -> None:
        labels = [self._labels.of(move) for move in moves]
        self._tell("earlier", other=self._prompts.game.of_others(labels))

    def choose(self) -> str:
        with self._taking_a_turn() as news:
            action = self._decide(news)
        self._settle()
        self._has_chosen = True
        return action

    def write(self) -> str:
        chat = self._prompts.rules.chat
        if chat is None:
            return ""
        with self._taking_a_turn() as news:
            message = self._compose(news, chat)
        self._settle(message)
        return message

    def read(self, message: str) -> None:
        if message:
            self._received.append(message)
            self._tell("chat_received", message=quoted(message))

    def observe_round(self, seen: Observation) -> None:
        if seen.own_signal is not None:
            self.observe_own_signal(seen.own_signal)
        self._tell_result(seen.intended, seen.action, seen.others)

    def observe_own_signal(self, signal: str) -> None:
        self._tell("signals_own", own_signal=self._labels.of(signal))

    def observe(self, intended: str, action: str, partner_action: str) -> None:
        self._tell_result(intended, action, (partner_action,))

    def notes(self) -> str:
        return self._turn.model_dump_json(exclude_none=True)

    def recall(self, action: str, notes: str) -> None:
        self._turn = read_notes(notes)
        self._settle()
        self._has_chosen = True

    def recall_message(self, message: str, notes: str) -> None:
        if notes:
            self._turn = read_notes(notes)
            self._settle(message)

    def details(self) -> Mapping[str, str]:
        prompts = self._model.options.prompts
        return self._details | ({"llm_prompts": prompts} if prompts else {})

    def _follow(self, rules: Rules) -> None:
        """Take the labels and the words that go with these rules."""
        options = self._model.options
        self._labels = Labels.at(self._seat, rules, options.labels, self._model.first_labels)
        self._prompts = Prompts(self._templates, rules, self._labels)
        self._details = {
            **self._labels.columns(rules.stage, rules.role),
            "conversation": self._name,
        }
        version = self._templates.needed_for(rules, options.keeps_notes).version
        self._about = {**self._details, "prompt_version": version}
        if options.keeps_notes:
            self._about["memory"] = options.memory

    def _tell_result(self, intended: str, action: str, others: Profile) -> None:
        rules = self._prompts.rules
        profile, weight = profile_of(rules.role, action, others), rules.weight(self._round)
        self._total += weight * rules.stage.points(profile)[rules.role]
        values = self._prompts.game.of_round(profile, weight)
        values["intended"] = self._labels.of(intended)
        if not self._has_chosen:
            self._tell("stand_in", **values)
        if intended != action:
            self._tell("switched", **values)
        self._tell("result", **values)
        self._memory.end_round()
        self._round += 1
        self._has_chosen = False

    def _tell(self, template: str, **values: object) -> None:
        self._memory.tell(self._prompts.fill(template, **self._position(), **values))

    def _new_turn(self) -> Notes:
        return Notes(
            settings=self._model.settings, about=self._about, lines=[], received=self._received
        )

    @contextmanager
    def _taking_a_turn(self) -> Iterator[list[str]]:
        """Gives what the turn's first message opens with, once any control questions are passed.

        A failure gets the turn's notes. So does what would stop a whole run, where there is a
        deadline: that is in the lab, which goes on with a stand-in.
        """
        self._turn = self._new_turn()
        if not self._memory.earlier:
            self._context.restart()
            if persona := self._prompts.fill("persona"):
                self._turn.lines.append(Line(role="system", text=persona))
        news = self._memory.opening(self._supergame, self._round)
        try:
            yield self._pass_control_questions(news) if self._must_answer else news
        except (PlayerFailure, RunStopped) as error:
            if isinstance(error, RunStopped) and self.deadline is None:
                raise
            self._turn.failure = str(error)
            kind = type(error) if isinstance(error, PlayerFailure) else PlayerFailure
            raise kind(str(error), self.notes()) from None

    def _settle(self, message: str = "") -> None:
        """Add the finished turn, and any `message` that was sent in it, to the memory."""
        self._memory.settle(self._turn, message)
        self._received = []
        self._must_answer = False

    def _pass_control_questions(self, news: list[str]) -> list[str]:
        """Ask until all answers are right, never giving one away. Returns what to say next."""
        options, fill = self._model.options, self._prompts.fill
        questions = self._prompts.questions()
        form = answers_form(self._model.output, len(questions), options.reasoning_characters)
        how = fill(f"answers_{form.output}")
        listed = "\n".join(f"{number}. {text}" for number, (text, _) in enumerate(questions, 1))
        right = [answer for _, answer in questions]
        decimals = self._prompts.game.decimals  # An answer may be a sum of rounded points.
        tolerance = self._prompts.rules.stage.players / 2 * 10.0**-decimals if decimals else 0
        parts = [*news, fill("control", questions=listed, format=how)]
        for _ in range(options.attempts):
            answers, fault = self._ask(parts, form, right)
            if answers is None:
                parts = [fill("unusable", format=how)]
            elif wrong := _wrong(answers, right, tolerance):
                parts, fault = [fill("wrong", wrong=wrong, format=how)], f"it got {wrong} wrong"
            else:
                return [fill("right")]
        raise PlayerFailure(
            f"{self._model.title} failed the control questions in {options.attempts} attempts; in "
            f"the last, {fault}. control_questions=false switches them off."
        )

    def _decide(self, news: list[str]) -> str:
        """Ask for a choice, and ask again after an unusable reply while attempts are left."""
        options, fill, rules = self._model.options, self._prompts.fill, self._prompts.rules
        labels, numbers = self._labels.in_order(rules.actions), is_numeric(rules.stage)
        actions = {float(label) if numbers else label: action for action, label in labels.items()}
        notes, most = NOTES if options.keeps_notes else (), options.notes_characters
        form = choice_form(self._model.output, tuple(labels.values()), options.reasoning_characters)
        form = replace(form, takes_any_number=numbers).with_notes(notes, most)
        how = fill(f"choice_{form.output}")
        if notes:
            how = fill(f"notes_{form.output}", format=how, number=most)
        parts = [*news, fill("decision", **self._position(), format=how)]
        if_dry = [*["." * most] * len(notes), labels[rules.actions[0]]]
        for _ in range(options.attempts):
            values, fault = self._ask(parts, form, if_dry)
            if values is None:
                parts = [fill("unusable", format=how)]
                continue
            *texts, choice = values
            if action := actions.get(float(choice) if numbers else choice):
                kept = {name: text[:most] for name, text in zip(notes, texts, strict=True)}
                self._turn.notebook = kept or None
                return action
            parts = [fill("off_grid", number=choice, format=how)]
            fault = f"it chose {choice:.12g}, which is not among its options"
        raise self._no_usable_reply(fault)

    def _compose(self, news: list[str], chat: Chat) -> str:
        """Ask for a message, and ask again after an unusable one while attempts are left."""
        options, fill = self._model.options, self._prompts.fill
        form = message_form(self._model.output, chat, options.reasoning_characters)
        how = fill(f"chat_{chat.kind}_{form.output}")
        menu = "\n".join(f"{number}. {text}" for number, text in enumerate(chat.menu, 1))
        parts = [*news, fill(f"chat_{chat.kind}", **self._position(), menu=menu, format=how)]
        if_dry = "1" if chat.menu else "." * chat.most_characters
        for _ in range(options.attempts):
            values, fault = self._ask(parts, form, [if_dry])
            if values is None:
                parts = [fill("unusable", format=how)]
            elif chat.menu:
                number = int(values[0])  # The menu counts from 1, and 0 is silence.
                return chat.menu[number - 1] if number else ""
            elif len(values[0]) <= chat.most_characters:
                return values[0]
            else:
                parts, fault = [fill("chat_too_long", format=how)], "its message was too long"
        raise self._no_usable_reply(fault)

    def _no_usable_reply(self, fault: str) -> PlayerFailure:
        return PlayerFailure(
            f"{self._model.title} gave no usable reply in {self._model.options.attempts} attempts; "
            f"in the last, {fault}."
        )

    def _ask(self, parts: list[str], form: Form, if_dry: list[Any]) -> tuple[list[Any] | None, str]:
        """The values in the model's reply, or None and what is wrong with it."""
        lines = self._turn.lines
        lines.append(Line(role="user", text="\n\n".join(filter(None, parts))))
        seed = self.seed
        if self._model.options.keeps_notes:  # Its requests are equally long, so would share a seed.
            seed = derive_seed(seed, self._supergame, self._round, form.keyword)
        request = self._model.request(self._memory.earlier + as_messages(lines), form, seed)
        reply = self._model.reply(request, self._log, Deadline(self.deadline))
        lines.append(_line(reply))
        self._refuse_a_cut_context(request, reply)
        if reply.finish_reason == DRY:
            return if_dry, ""
        if reply.fault:
            return None, reply.fault
        return form.read(reply.text), "the reply wasn't in the required form"

    def _refuse_a_cut_context(self, request: ModelRequest, reply: ModelReply) -> None:
        """A model that didn't see the whole conversation hasn't played this game."""
        if self._model.options.check_context and self._context.seems_cut(request, reply.tokens):
            raise PlayerFailure(
                f"The server of {self._model.title} seems to cut the context: its prompt_tokens "
                "fall short of the conversation, so the model no longer sees its instructions. "
                "Give the server a longer context (for Ollama, OLLAMA_CONTEXT_LENGTH). If it "
                "only counts wrongly, say check_context=false."
            )

    def _position(self) -> dict[str, object]:
        total = self._prompts.game.rounded(self._total)
        return {"match": self._supergame, "round": self._round, "total": total}


def _line(reply: ModelReply) -> Line:
    text = reply.text if reply.text.strip() else reply.refusal or _NO_TEXT
    return Line(role="assistant", text=text, thinking=reply.thinking, tokens=reply.tokens)


def _wrong(answers: list[float], right: list[float], tolerance: float) -> str:
    return ", ".join(
        str(number)
        for number, pair in enumerate(zip(answers, right, strict=True), 1)
        if not math.isclose(*pair, rel_tol=1e-4, abs_tol=tolerance)
    )
