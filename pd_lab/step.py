"""A step: anything that a subject is asked or shown, apart from the choice itself.

The lab knows the moments at which steps run, and no step by name. steps/ has pdlab's own, and a
lab adds others from its folder: docs/how-to/add-a-step.md.
"""

import inspect
import random
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Literal, NamedTuple

from pd_game.dilemma.strategies import Strategy
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_game.table import Column
from pd_lab.content.blocks import Block
from pd_lab.content.questions import Question
from pd_lab.content.wording import Wording
from pd_lab.design import keys
from pd_lab.design.design import Design
from pd_lab.log.events import Answered, Values
from pd_lab.log.model import AnswerKey, Place, Subject
from pd_lab.plan_effect import PlanEffect

Moment = Literal[
    "before_play",
    "before_part",
    "in_lobby",
    "before_supergame",
    "before_round",
    "with_choice",
    "after_round",
    "after_supergame",
    "with_result",
    "after_part",
    "after_play",
    "never",
]
"""When a step runs. One `with_choice` or `with_result` is answered by the same click as the choice
or as leaving a supergame's result. `in_lobby` is kept for pdlab's call to a group that is forming.
One that `never` runs only adds words, rules or columns."""

ON_OWN_PAGE = ("before_play", "before_part", "after_part", "after_play")
BETWEEN_CHOICES = ("before_supergame", "before_round", "after_round", "after_supergame")
IN_ROUND = ("before_round", "with_choice", "after_round")


@dataclass(frozen=True)
class Turn:
    """Where a step meets a subject.

    Args:
        subject: The subject. In a bot's row of the export there is none.
        place: Their history of the supergame, during play. `place.outcomes()` lists its rounds.
        round: The number of the round, during play.
        now: The time, when an answer is being accepted.

    Example:
        >>> class Regret(Step):
        ...     name, moment = "regret", "after_supergame"
        ...
        ...     def asks(self, turn):
        ...         return "CD" in turn.place.outcomes()
    """

    subject: Subject | None
    place: Place | None = None
    round: int = 0
    now: float = 0.0

    @property
    def at(self) -> Place:
        """The place, for a step that runs only during play."""
        assert self.place is not None
        return self.place

    @property
    def others(self) -> "list[Turn]":
        """The same moment for each other player of this round, in the order of their roles."""
        others = self.at.others_in(self.round)
        return [Turn(other.person, other, self.round, self.now) for other in others]

    @property
    def partner(self) -> "Turn":
        """The same moment for this round's partner, in a game of two."""
        if len(others := self.others) > 1:
            raise PdlabError("turn.partner needs a game of two players. Use turn.others.")
        return others[0]


@dataclass(frozen=True)
class Outcome:
    """What comes of a subject's answers.

    Args:
        values: What is stored.
        done: False asks the step again.
        out: A reason for which the subject goes to their payment. It needs a text `out_REASON`.
        points: Points that the subject is paid for this, unless the part is practice. They count
            in every supergame, also where only one is drawn for payment.
        said: A message to the partner.
        errors: What is wrong, by question. Then nothing is stored.

    Example:
        >>> def accept(self, turn, values):
        ...     return Outcome(values, points=5 if values["sum"] == 12 else 0)
        >>> accept(None, None, {"sum": 12}).points
        5
    """

    values: Values = field(default_factory=dict)
    done: bool = True
    out: str = ""
    points: float = 0.0
    said: str = ""
    errors: dict[str, str] = field(default_factory=dict)


class Controller(NamedTuple):
    """A player that proposes a subject's moves. A step gives one from its `controller`.

    Args:
        player: A player name, or a strategy.
        decided_by: If this is given, the moves are made in the subject's place, and marked with it
            in the decision table.
        pause: The seconds before each such move, so that the subject can follow the game.

    Example:
        >>> class Autopilot(Step):
        ...     name, moment, players = "autopilot", "never", ["TFT"]
        ...
        ...     def controller(self, turn):
        ...         return Controller("TFT", decided_by="delegate", pause=1.5)
    """

    player: str | Strategy
    decided_by: str = ""
    pause: float = 0.0


class Farewell(NamedTuple):
    """What a step adds to the payment page: sentences, and the address of its button."""

    remarks: Sequence[str] = ()
    link: str = ""


class Step:
    """The base of every step. Set `name` and `moment`, and override what you need.

    Most steps need only `questions`. Their answers are then checked, stored, shown in the monitor,
    exported, given a deadline and played by scripted subjects.

    Args:
        say: The texts of the part in which the step runs: ``say("key", number=3)``.

    Example:
        >>> class Mood(Step):
        ...     name, moment = "mood", "after_supergame"
        ...
        ...     def questions(self, turn):
        ...         return [Question(name="mood", text="How do you feel?", kind="scale")]
    """

    name: ClassVar[str]
    moment: Moment

    Settings: ClassVar[type[keys.Settings]] = keys.Settings
    """The step's keys in the session config. Their values are in `settings`."""
    used_if: ClassVar[str] = ""
    """When `is_used` holds, in words, for the error about a key that has no effect."""
    texts: ClassVar[Mapping[str, Mapping[str, str]]] = {}
    """Texts by language and key. They can also stand in a TOML file named like the module."""
    codebook: ClassVar[Sequence[Column]] = ()
    """The type and meaning of each column that one of pdlab's own steps adds to the exports."""
    together: ClassVar[bool] = False
    """Whether both partners are in the step at the same time."""
    only_dilemma: ClassVar[bool] = False
    """Whether the step is refused in any game but the prisoner's dilemma of two players."""
    needs_partner: ClassVar[bool] = False
    """Whether the step is refused unless a subject has one partner throughout a supergame."""
    skippable: ClassVar[bool] = True
    """Whether oTree's "advance slowest" may pass the step over."""
    pays: ClassVar[bool] = True
    """False promises that an answer never brings points, so a payment can be final before it."""

    built_in: ClassVar[bool] = False
    """Whether the step is listed in steps/__init__.py. A lab's subclass of such a step isn't."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.built_in = False

    def __init__(self, say: Wording) -> None:
        self.say = say
        self.design = say.design
        self.settings: Any = self.settings_of(self.design)
        self.others: Sequence[Step] = ()

    # What the step is, and what it changes in the design.

    @classmethod
    def settings_of(cls, design: Design) -> Any:
        """The values of the step's keys in a design."""
        given = design.model_extra or {}
        known = {key: given[key] for key in cls.Settings.model_fields if key in given}
        return cls.Settings.model_construct(**known)

    @classmethod
    def texts_in(cls, language: str) -> Mapping[str, str]:
        """The step's texts in a language, or in English where it has none in that one."""
        texts = cls.texts or _texts_beside(inspect.getfile(cls))
        return {**texts.get("en", {}), **texts.get(language, {})}

    @classmethod
    def is_used(cls, design: Design) -> bool:
        """Whether a design has this step at all."""
        return True

    def check(self) -> None:
        """Raise a `PdlabError` if the step's keys don't fit the design or the `others`."""

    @property
    def tag(self) -> str:
        """What the step adds to the treatment's default name."""
        return ""

    @property
    def players(self) -> Sequence[str]:
        """The player names that the step may give as a controller."""
        return ()

    @property
    def replaces_choices(self) -> bool:
        """Whether the step can make moves in a subject's place."""
        return False

    def rules(self, rules: Rules) -> Rules:
        """The rules as a bot that is a partner is told them."""
        return rules

    # What subjects are told of it.

    def values(self) -> dict[str, object]:
        """Values that any text can use as $name."""
        return {}

    def rewordings(self) -> dict[str, str]:
        """The key of each text that would be false with this step, and of the one to use."""
        return {}

    def consent(self) -> Iterable[Block]:
        """What the step adds to the consent form, also to a lab's own."""
        return ()

    def farewell(self, subject: Subject) -> Farewell:
        """What the step adds to a subject's payment page."""
        return Farewell()

    def instructions(self) -> Iterable[Block]:
        """The step's section of the instructions."""
        return ()

    def quiz(self) -> Iterable[Question]:
        """The step's items in the quiz, each with its `right` answer."""
        return ()

    # What it shows and accepts.

    @property
    def page(self) -> str:
        """The oTree page that shows a step before or after play."""
        return "instructions" if self.moment.startswith("before") else "questionnaire"

    def title(self) -> str:
        """The heading of a step that has a page of its own."""
        return self.say("step_title")

    def asks(self, turn: Turn) -> bool:
        """Whether the step runs at this turn."""
        return True

    def content(self, turn: Turn) -> Iterable[Block]:
        """What is shown above the questions."""
        return ()

    def questions(self, turn: Turn) -> Iterable[Question]:
        """What is asked. With no question, the subject only reads and clicks on."""
        return ()

    def accept(self, turn: Turn, values: Values) -> Outcome:
        """What comes of answers that each fit their question. A `with_` moment doesn't call it."""
        return Outcome(values)

    def for_script(self, subject: Subject) -> Mapping[str, Any]:
        """What the page's scripts are sent with every screen, under `steps` and the step's name."""
        return {}

    def observe(self, subject: Subject, report: Mapping[str, Any]) -> Values:
        """What is stored of a report that the page sends unasked. It may be malformed."""
        return {}

    def seconds(self) -> float:
        """The time for the step, after which it is stored without answers. 0 is no limit."""
        in_play = self.moment not in ON_OWN_PAGE
        return self.design.step_seconds or (self.design.round_seconds if in_play else 0)

    def scripted(
        self, questions: Sequence[Question], attempt: int, chance: random.Random
    ) -> dict[str, str]:
        """What a scripted subject types, in `otree test` and in a rehearsal."""
        return {question.name: question.scripted(chance) for question in questions}

    # What it does to play.

    def aside(self, turn: Turn) -> Iterable[Block]:
        """What is shown beside the choice throughout a supergame."""
        return ()

    def controller(self, turn: Turn) -> Controller | None:
        """The player that proposes or makes the subject's moves in this supergame."""
        return None

    def wants_message(self, turn: Turn) -> bool:
        """Whether the bot in this place should write to its partner now."""
        return False

    def round_points(self, values: Values, partner_action: str, draw: float) -> float:
        """The points that answers given with a choice win, given a uniform `draw`.

        With more than two players, `partner_action` has the others' with semicolons between them.
        """
        return 0.0

    def starting_points(self, subject: Subject) -> float:
        """Points that a subject gets once, whatever they choose and whichever supergame is paid."""
        return 0.0

    def money(self, subject: Subject) -> Decimal:
        """What a subject is paid beside their points. It needs a text `pay_NAME`.

        It is stored once they have finished play, and again whenever it changes after that.
        """
        return Decimal(0)

    @property
    def plan_effect(self) -> PlanEffect:
        """For `pdlab plan`: what the step does to time, cost and choices."""
        return PlanEffect()

    def out_reason(self, subject: Subject) -> str:
        """Why a subject for whom play is over goes straight to their payment, if they do."""
        return ""

    def planned_points(self, number: int, chance_of_c: Any, partner_defects: Any, draw: Any) -> Any:
        """For `pdlab plan`: the points won in a round of this number, for arrays of subjects."""
        return 0.0

    # What is stored of it.

    def key(self, turn: Turn) -> AnswerKey:
        """The step's name with the part, supergame and round that its moment has."""
        part = 0 if self.moment.endswith("_play") else self.design.context.part_number
        outside_play = self.moment in (*ON_OWN_PAGE, "in_lobby", "never")
        supergame = 0 if outside_play else turn.at.meeting.supergame
        return self.name, part, supergame, turn.round if self.moment in IN_ROUND else 0

    def entries(self, turn: Turn) -> Sequence[Answered]:
        """Each answer that the subject has given to the step at this turn."""
        return turn.subject.answers.get(self.key(turn), ()) if turn.subject else ()

    def answer(self, turn: Turn) -> Values:
        """The subject's latest answers at this turn, which are none if they haven't given any."""
        entries = self.entries(turn)
        return entries[-1].values if entries else {}

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        """The step's cells in a row of the decision table or, outside play, of the subjects."""
        in_part = self.moment.endswith("_part") and self.design.parts
        suffix = f"_{self.design.context.part}" if in_part else ""
        return {
            (name if name == self.name else f"{self.name}_{name}") + suffix: value
            for name, value in self.answer(turn).items()
        }

    def subject_columns(self, subject: Subject) -> Mapping[str, Any]:
        """The step's cells in a subject's row. By default, steps outside play give `columns`."""
        return self.columns(Turn(subject)) if self.moment in ON_OWN_PAGE else {}


@cache
def _texts_beside(module: str) -> dict[str, Any]:
    file = Path(module).with_suffix(".toml")
    return tomllib.loads(file.read_text("utf-8")) if file.is_file() else {}
