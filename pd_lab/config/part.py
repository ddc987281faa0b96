"""One part of a treatment, ready to be played: its design, its words and its steps."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property

from pd_game.dilemma.game import as_dilemma
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_lab.content.wording import BotFacts, Wording
from pd_lab.design.design import Design
from pd_lab.step import BETWEEN_CHOICES, Step


class Part:
    """One part of one treatment: its design, its words and its steps.

    `steps` are those that the design uses, and `at` lists them by moment.

    `rules` are what a bot that is a partner is told. `click_steps` names every step, used or not,
    that is answered with a choice or a result. `waits_for_partner` says whether a round opens only
    once the partner has finished their steps too. The `controlling` steps may give a controller,
    and the `paying` ones money beside the points.
    """

    def __init__(
        self,
        design: Design,
        texts: Mapping[str, str],
        bots: Mapping[str, BotFacts],
        step_types: Iterable[type[Step]],
    ) -> None:
        self.design = design
        self.say = Wording(design, texts, bots)
        self.steps: list[Step] = []
        self.click_steps: list[str] = []
        for kind in step_types:
            self.say.texts = {**kind.texts_in(design.language), **self.say.texts}
            step = kind(self.say)
            self.say.values |= step.values()
            if step.moment.startswith("with_"):
                self.click_steps.append(step.name)
            if kind.is_used(design):
                self.steps.append(step)
        self.rules = design.rules
        self.at: dict[str, list[Step]] = defaultdict(list)
        for step in self.steps:
            step.others = [other for other in self.steps if other is not step]
            self.say.texts |= {key: self.say.texts[new] for key, new in step.rewordings().items()}
            self.rules = step.rules(self.rules)
            self.at[step.moment].append(step)
        # The lab asks these many times a second, so they are worked out once.
        self.has_steps_in_play = any(self.at[moment] for moment in BETWEEN_CHOICES)
        # Having to wait for a step would show that a hidden partner is a person.
        self.waits_for_partner = not design.hides_partner or any(s.together for s in self.steps)
        self.controlling = [s for s in self.steps if type(s).controller is not Step.controller]
        self.paying = [s for s in self.steps if type(s).money is not Step.money]

    def rules_by_role(self, player: str) -> list[Rules]:
        """The rules that a player name is told, for each role that it can get."""
        rules = self.rules if player in self.design.bot_names else self.design.rules
        stage = self.design.stage
        return [rules.for_role(role) for role in range(stage.players if stage.has_roles else 1)]

    @cached_property
    def seconds_together(self) -> float:
        """The longest time for a step that both partners do together; a minute if none is set."""
        return max((step.seconds() for step in self.steps if step.together), default=0) or 60.0

    @property
    def players(self) -> list[str]:
        """Every player name that can take part: as a partner, or as a subject's controller."""
        controllers = [name for step in self.steps for name in step.players]
        return list(dict.fromkeys([*self.design.bot_names, *controllers]))

    def step(self, name: str) -> Step:
        """The step of this name."""
        return next(step for step in self.steps if step.name == name)

    def check(self) -> None:
        """Raise a `PdlabError` if a step doesn't fit the design."""
        for step in self.steps:
            if step.only_dilemma:
                as_dilemma(self.design.rules.game, f"The step {step.name}")
            if step.needs_partner and not self.design.has_one_partner:
                raise PdlabError(
                    f"The step {step.name} needs a game of two players who stay together for a "
                    "supergame."
                )
            step.check()
