"""The comprehension quiz, made from the design. A later part asks only what has changed."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from pydantic import Field

from pd_game.dilemma.game import Dilemma
from pd_game.errors import PdlabError
from pd_game.table import Column
from pd_lab.content.blocks import Block, Folded, Notice
from pd_lab.content.examples import Order, in_words, order_of, quiz_examples
from pd_lab.content.game_words import role_rule
from pd_lab.content.questions import Question
from pd_lab.content.questions_file import own_questions
from pd_lab.content.wording import Wording
from pd_lab.design import keys
from pd_lab.log.events import Answered, Values
from pd_lab.step import Outcome, Step, Turn
from pd_lab.steps.instructions import instructions, meets_group

_MOST_OPTIONS = 5


def worded_item(say: Wording, name: str, right: str, *options: str) -> Question:
    """The item whose question is the text `quiz_NAME`, with the options `quiz_NAME_OPTION`."""
    shown = {option: say(f"quiz_{name}_{option}") for option in options}
    return _item(name, say(f"quiz_{name}"), shown, right)


def yes_no_item(say: Wording, name: str, right: bool, **values: object) -> Question:
    """The item whose question is the text `quiz_NAME`, to be answered by yes or no."""
    options = {"yes": say("yes"), "no": say("no")}
    return _item(name, say(f"quiz_{name}", **values), options, "yes" if right else "no")


def chance_item(say: Wording, name: str, right: float) -> Question:
    """The item whose question is the text `quiz_NAME`, to be answered by a chance."""
    chances = sorted({round(chance, 8) for chance in (0, 1 - right, 0.5, right, 1)})
    options = {f"{chance:.8g}": say.percent(chance) for chance in chances}
    return _item(name, say(f"quiz_{name}"), options, f"{round(right, 8):.8g}")


def _item(name: str, text: str, options: dict[str, str], right: str) -> Question:
    return Question(name=name, text=text, kind="choice", options=options, right=right)


class Quiz(Step):
    name = "quiz"
    moment = "before_part"
    skippable = False
    codebook = (
        Column("quiz_attempts", "whole", "Attempts at the quiz.", per_subject=True),
        Column("quiz_passed", "flag", "1 if the subject passed the quiz.", per_subject=True),
        Column("quiz_mistakes", "name", "The quiz items answered wrongly.", per_subject=True),
        Column("quiz_answers", "text", "Each attempt at the quiz, as JSON.", per_subject=True),
    )

    class Settings(keys.Settings):
        quiz_attempts: int = Field(default=50, ge=1, le=100)
        """After this many failures, the subject leaves with the fee."""

    def check(self) -> None:
        items = self.items[self.design.stage.actions[0]]
        for name, count in Counter(item.name for item in items).items():
            if count > 1:
                raise PdlabError(f"The quiz has an item {name} already. Give yours another name.")

    @property
    def page(self) -> str:
        return "quiz"

    def title(self) -> str:
        return self.say("quiz_title")

    def seconds(self) -> float:
        return 0

    def asks(self, turn: Turn) -> bool:
        return bool(self._new_items(turn))

    def content(self, turn: Turn) -> Iterable[Block]:
        assert turn.subject is not None
        failed = len(self.entries(turn))
        left = max(self.settings.quiz_attempts - failed, 1)
        if failed:
            yield Notice(self.say("quiz_again"), warning=True)
        attempts = self.say("quiz_attempts_left", number=left) if left <= 10 else ""
        yield f"{self.say('quiz_intro')} {attempts}"
        order = turn.subject.order(self.design)
        blocks = instructions(self.say, self.others, order, with_calculator=True)
        yield Folded(self.say("instructions_title"), blocks)

    def questions(self, turn: Turn) -> Iterable[Question]:
        last = self.answer(turn)
        for item in self._new_items(turn):
            if last:
                mark = self.say("quiz_wrong") if item.name in last["wrong"] else ""
                value = str(last["answers"].get(item.name, ""))
                item = item.model_copy(update={"value": value, "mark": mark})
            yield item

    def accept(self, turn: Turn, values: Values) -> Outcome:
        wrong = [item.name for item in self._new_items(turn) if values[item.name] != _right(item)]
        used_up = len(self.entries(turn)) + 1 >= self.settings.quiz_attempts
        out = "failed_quiz" if wrong and used_up else ""
        return Outcome({"answers": values, "wrong": wrong}, done=not wrong, out=out)

    def scripted(
        self, questions: Sequence[Question], attempt: int, chance: random.Random
    ) -> dict[str, str]:
        """The right answers. A page isn't told them, so they are found by the items' texts."""
        items = [item for items in self.items.values() for item in items]
        right = {(item.name, item.text): item.right for item in items}
        return {asked.name: right[asked.name, asked.text] for asked in questions}

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        attempts = self._attempts(turn)
        return {
            "quiz_attempts": len(attempts),
            "quiz_passed": attempts[-1].done if attempts else None,
            "quiz_mistakes": " ".join(name for each in attempts for name in each.values["wrong"]),
            "quiz_answers": json.dumps([each.values for each in attempts]),
        }

    @cached_property
    def items(self) -> dict[Order, list[Question]]:
        """All items, for each order in which the actions can be shown.

        An item of a shipped step takes the place of the design's item of the same name.
        """
        own = own_questions(self.design)
        from_steps = [item for step in self.others if step.built_in for item in step.quiz()]
        added = [item for step in self.others if not step.built_in for item in step.quiz()]
        actions = self.design.stage.actions[0]
        items = {}
        for order in (actions, actions[::-1]):
            shipped = [*_design_items(self.say, order), *from_steps] if own.shipped_quiz else []
            items[order] = [*{item.name: item for item in shipped}.values(), *added, *own.quiz]
        return items

    def _attempts(self, turn: Turn) -> list[Answered]:
        """A subject's attempts at the quizzes of all parts."""
        answers = turn.subject.answers if turn.subject else {}
        return [each for key, entries in answers.items() if key[0] == self.name for each in entries]

    def _new_items(self, turn: Turn) -> list[Question]:
        """The items whose right answer the subject hasn't given in the last part that asked it."""
        assert turn.subject is not None
        known: Values = {}
        for attempt in self._attempts(turn):
            if attempt.done and attempt.part < self.design.context.part_number:
                known |= attempt.values["answers"]
        items = self.items[turn.subject.order(self.design)]
        return [item for item in items if known.get(item.name) != _right(item)]


def _right(item: Question) -> Any:
    return item.right if item.kind == "choice" else float(item.right.replace(",", "."))


def _points_items(say: Wording, order: Order) -> Iterator[Question]:
    """Three items on a round's points. Their options are points that the game can bring."""
    stage = say.design.stage
    alike, unlike, third = examples = quiz_examples(stage, order)
    asked = [("points_alike", "quiz_own", alike, alike.role)]
    asked.append(("points_own", "quiz_own", unlike, unlike.role))
    if stage.players == 2:
        (partner,) = {0, 1} - {unlike.role}
        asked.append(("points_other", "quiz_other", unlike, partner))
    else:
        asked.append(("points_again", "quiz_own", third, third.role))
    possible = {points for example in examples for points in stage.points(example.profile)}
    for role, profile in examples:
        for own in (stage.actions[role][0], stage.actions[role][-1]):
            possible.add(stage.points((*profile[:role], own, *profile[role + 1 :]))[role])
    for name, key, example, paid in asked:
        right = stage.points(example.profile)[paid]
        # Points that look alike on screen are one option, and that is the right one if either is.
        by_text = {say.points(points): points for points in (*sorted(possible), right)}
        nearest = sorted(by_text.values(), key=lambda points: abs(points - right))[:_MOST_OPTIONS]
        options = {f"{points:.10g}": say.points(points) for points in sorted(nearest)}
        text = in_words(say, key, example)
        if say.design.noise and not isinstance(stage, Dilemma):
            text = f"{say('examples_unchanged')} {text}"
        text = f"{say('quiz_first_round')} {text}" if say.design.discounted else text
        yield _item(name, text, options, f"{right:.10g}")


def _design_items(say: Wording, order: Order) -> Iterator[Question]:
    design = say.design
    yield from _points_items(say, order)
    if design.stage.sequential:
        yield worded_item(say, "order", "second", "first", "second", "neither")
    if design.stage.has_roles and design.supergames > 1 and role_rule(design) != "changing":
        yield yes_no_item(say, "role_kept", role_rule(design) == "kept")
    if design.termination == "fixed":
        length = design.fixed_length
        lengths = map(str, sorted({max(length // 2, 1), length, length + 5, 2 * length}))
        yield _item("length", say("quiz_length"), {n: n for n in lengths}, str(length))
    elif design.certain_rounds > 1:
        yield chance_item(say, "certain", 1)
        yield chance_item(say, "continue_later", design.delta)
    else:
        yield chance_item(say, "continue", design.delta)
    if design.discounted:
        yield chance_item(say, "discount", design.delta)
    if design.termination == "block" and design.block_length > 1:
        yield worded_item(say, "block", "first", "none", "first", "all")
    mixed = "hidden" if design.hides_partner else "told"
    who = {0.0: "people", 1.0: "bots"}.get(design.computer_chance, mixed)
    yield worded_item(say, "who", who, "bots", "people", "told", "hidden")
    if design.rematches_each_round:
        yield yes_no_item(say, "rematched", False)
    elif meets_group(design):
        item = worded_item(say, "matching", design.pairing, "fixed", "random", "perfect_stranger")
        text = say("quiz_matching_people" if design.opponents else "quiz_matching")
        yield item.model_copy(update={"text": text})
    if design.noise:
        yield yes_no_item(
            say, "noise", False, other=design.label(order_of(design.stage, order, -1)[1])
        )
    if design.practice:
        yield worded_item(say, "payment", "none", "all", "random", "none")
    elif design.supergames > 1:
        yield worded_item(say, "payment", design.payment, "all", "random")
