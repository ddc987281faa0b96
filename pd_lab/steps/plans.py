"""Strategy elicitation, as in Dal Bó and Fréchette (2019): a plan before each supergame.

A plan is a memory-one strategy, or one from a menu. It either binds, and then plays for the
subject, or it doesn't, and then they see where their choices left it.
"""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Annotated, Any, Literal

from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import OUTCOMES
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError
from pd_game.table import BY_PLAN, BY_PLAYER, Column
from pd_lab.content.blocks import Block, Folded, Heading, Lines
from pd_lab.content.plain_words import MOST_DESCRIBED_STATES, in_words
from pd_lab.content.questions import Question
from pd_lab.design import keys
from pd_lab.design.design import Design, split_names
from pd_lab.design.keys import Listed, Word
from pd_lab.log.events import Values
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Controller, Outcome, Step, Turn
from pd_lab.steps.quiz import worded_item

_DEFAULT_MENU = "AllD; AllC; Grim; TFT; WSLS"
_CASES = ("first", *(f"after_{outcome.lower()}" for outcome in OUTCOMES))


class Plans(Step):
    """The stored plan is a strategy's name, or five letters: C or D for each of `_CASES`."""

    name = "plans"
    only_dilemma = True
    moment = "before_supergame"
    used_if = 'plans is "memory_one" or "menu"'
    codebook = (
        Column(
            "plan",
            "name",
            "The stated strategy. Five letters are the actions in the first round and after CC, "
            "CD, DC and DD, own action first.",
        ),
        Column("plan_action", "action", "The action that the stated strategy prescribed."),
        Column("plan_binding", "flag", "1 if the stated strategy played for the subject."),
    )

    class Settings(keys.Settings):
        plans: Annotated[Literal["none", "memory_one", "menu"], Word] = "none"
        """Subjects state a strategy before each supergame. `memory_one`: a first action, and one
        after each outcome. `menu`: one of `plan_menu`."""
        plan_menu: Listed = _DEFAULT_MENU
        """Two or more pure strategies of up to 12 states, shown in words."""
        plan_binding: bool = False
        """Whether the plan makes the moves. Otherwise subjects choose, and see where they
        deviate."""

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return bool(cls.settings_of(design).plans != "none")

    @property
    def plan_effect(self) -> PlanEffect:
        assumptions = ["A subject's stated plan is the way in which they play anyway."]
        if self.replaces_choices:
            assumptions.append(
                "A binding plan plays without trembles. Rates and power count its moves, as "
                "--with-delegated does, and SFEM has no choice to estimate from."
            )
        return PlanEffect(("plans", "plan_binding"), tuple(assumptions), moves="plans")

    @property
    def replaces_choices(self) -> bool:
        return bool(self.settings.plan_binding)

    @property
    def tag(self) -> str:
        return f"plans_{self.settings.plans}{'_binding' if self.settings.plan_binding else ''}"

    def check(self) -> None:
        if len(set(self._menu)) < max(len(self._menu), 2):
            raise PdlabError("plan_menu needs at least two strategies, each once.")
        for plan in self._menu:
            if not plan.is_pure or len(plan.states) > MOST_DESCRIBED_STATES:
                raise PdlabError(
                    f"{plan.name} can't be a plan, as it can't be told in plain words."
                )
        if self.settings.plans != "menu" and self.settings.plan_menu != _DEFAULT_MENU:
            raise PdlabError('plan_menu has no effect unless plans is "menu".')

    def instructions(self) -> Iterable[Block]:
        yield Heading(self.say("plans_heading"))
        yield self.say(f"plans_{self.settings.plans}")
        if self.settings.plans == "menu":
            yield Lines(list(self._menu_options().values()))
        effect = self.say("plans_binding" if self.settings.plan_binding else "plans_free")
        yield f"{effect} {self.say('plans_others') if self.design.meets_people else ''}"

    def quiz(self) -> Iterable[Question]:
        right = "plan" if self.settings.plan_binding else "self"
        yield worded_item(self.say, "plans", right, "self", "plan")

    def content(self, turn: Turn) -> Iterable[Block]:
        if self.settings.plans == "memory_one":
            yield Heading(self.say("plans_ask"))

    def questions(self, turn: Turn) -> Iterable[Question]:
        """The subject's last plan is filled in, and the options go by labels or numbers."""
        assert turn.subject is not None
        last = self._last_plan(turn)
        if self.settings.plans == "menu":
            names = [plan.name for plan in self._menu]
            value = str(names.index(last) + 1) if last in names else ""
            text, options = self.say("plans_ask"), self._menu_options()
            yield Question(name="plan", text=text, kind="choice", options=options, value=value)
            return
        order = turn.subject.order(self.design)
        options = {label: label for label in map(self.design.label, order)}
        earlier = dict(zip(_CASES, last, strict=True)) if _is_letters(last) else {}
        for number, case in enumerate(_cases_in(order)):
            value = self.design.label("C" if earlier[case] == "C" else "D") if earlier else ""
            name, text = f"case{number}", self._case(case)
            yield Question(name=name, text=text, kind="choice", options=options, value=value)

    def accept(self, turn: Turn, values: Values) -> Outcome:
        assert turn.subject is not None
        if self.settings.plans == "menu":
            return Outcome({"plan": self._menu[int(values["plan"]) - 1].name})
        cases = _cases_in(turn.subject.order(self.design))
        labels = {case: values[f"case{number}"] for number, case in enumerate(cases)}
        letters = ("C" if labels[case] == self.design.cooperate_label else "D" for case in _CASES)
        return Outcome({"plan": "".join(letters)})

    def controller(self, turn: Turn) -> Controller | None:
        plan = self._plan(turn) if self.settings.plan_binding else None
        return Controller(plan, BY_PLAN, self.design.watch_seconds) if plan else None

    def aside(self, turn: Turn) -> Iterable[Block]:
        if (plan := self._plan(turn)) is None:
            return
        yield Folded(self.say("plans_heading"), [self._in_words(plan)])
        if self.settings.plan_binding:
            return
        state, left, latest = 0, [], ""
        for number, played in enumerate(turn.at.rounds, 1):
            planned, choice = plan.states[state].action or "C", played.choice
            latest = ""
            if choice.by == BY_PLAYER:
                key = "plans_kept" if choice.action == planned else "plans_left"
                latest = self.say(key, number=number, label=self.design.label(planned))
                left += [] if choice.action == planned else [str(number)]
            state = plan.step(state, played.seen.action, *played.seen.others)
        yield f"{latest} {self.say('plans_left_in', rounds=', '.join(left)) if left else ''}"

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        plan = self._plan(turn)
        return {
            "plan": plan.name if plan else None,
            "plan_action": plan.after(turn.at.outcomes(turn.round - 1)).action if plan else None,
            "plan_binding": self.settings.plan_binding,
        }

    @cached_property
    def _menu(self) -> list[Strategy]:
        return [strategy(name) for name in split_names(self.settings.plan_menu)]

    def _menu_options(self) -> dict[str, str]:
        return {
            str(number): f"{self.say('plans_name', number=number)}: {self._in_words(plan)}"
            for number, plan in enumerate(self._menu, 1)
        }

    def _plan(self, turn: Turn) -> Strategy | None:
        stated = self.answer(turn).get("plan")
        if not stated:
            return None
        if not _is_letters(stated):
            return strategy(stated)
        return Strategy(stated, tuple(State(float(c == "C"), (1, 2, 3, 4)) for c in stated))

    def _last_plan(self, turn: Turn) -> str:
        answers = turn.subject.answers if turn.subject else {}
        stated = [entries[-1].values for key, entries in answers.items() if key[0] == self.name]
        return next((values["plan"] for values in reversed(stated) if values), "")

    def _case(self, case: str) -> str:
        if case == "first":
            return self.say("plans_first")
        own, other = (self.design.label("C" if letter == "c" else "D") for letter in case[-2:])
        key = "plans_after" if self.design.monitoring == "perfect" else "plans_after_signal"
        return self.say(key, own=own, other=other)

    def _in_words(self, plan: Strategy) -> Any:
        if not _is_letters(plan.name):
            return in_words(self.say, plan.states)
        labels = [self.design.label(state.action or "C") for state in plan.states]
        return Lines([f"{self._case(c)} {label}" for c, label in zip(_CASES, labels, strict=True)])


def _is_letters(plan: str) -> bool:
    return len(plan) == len(_CASES) and set(plan) <= {"C", "D"}


def _cases_in(order: tuple[Any, ...]) -> list[str]:
    """The cases in the order in which a subject sees the actions."""
    return ["first", *(f"after_{own}{other}".lower() for own in order for other in order)]
