"""Imperfect monitoring, as in Aoyagi, Bhaskar and Fréchette (2019): its words and its columns.

The signals themselves are part of the rules of a round, in pd_game/supergame.py.
"""

from collections.abc import Iterable, Mapping
from typing import Any

from pd_game.table import SEPARATOR, Column
from pd_lab.content.blocks import Block, Heading
from pd_lab.content.questions import Question
from pd_lab.design.design import Design
from pd_lab.plan_effect import PlanEffect
from pd_lab.step import Step, Turn
from pd_lab.steps.quiz import chance_item, yes_no_item

_REWORDED = (
    *("choice", "feedback", "noise", "table_other", "outcome", "result", "history_other"),
    *("quiz_own", "quiz_other", "quiz_noise", "game_table"),
)


class Signals(Step):
    name = "monitoring"
    only_dilemma = True
    moment = "never"
    codebook = (
        Column("monitoring", "choice", "Who saw the signals.", ("public", "private")),
        Column("signal_error", "chance", "Chance that a signal was wrong."),
        Column("signal", "action", "What this player saw of the partner's action."),
        Column("partner_signal", "action", "What the partner saw of this player's action."),
    )

    @classmethod
    def is_used(cls, design: Design) -> bool:
        return design.monitoring != "perfect"

    @property
    def plan_effect(self) -> PlanEffect:
        assumption = "Subjects and bots react to signals as they would to the partner's actions."
        return PlanEffect(assumptions=(assumption,))

    def values(self) -> dict[str, object]:
        wrong = self.design.signal_error
        return {
            "signal_wrong": self.say.percent(wrong),
            "signal_right": self.say.percent(1 - wrong),
        }

    def rewordings(self) -> dict[str, str]:
        return {key: f"monitoring_{key}" for key in _REWORDED} | {
            "game_feedback": "monitoring_feedback"
        }

    def instructions(self) -> Iterable[Block]:
        yield Heading(self.say("monitoring_heading"))
        yield self.say("monitoring_signal")
        yield f"{self.say(f'monitoring_{self.design.monitoring}')} {self.say('monitoring_rules')}"

    def quiz(self) -> Iterable[Question]:
        yield chance_item(self.say, "signal", 1 - self.design.signal_error)
        yield yes_no_item(self.say, "signal_seen", self.design.monitoring == "public")

    def columns(self, turn: Turn) -> Mapping[str, Any]:
        played = turn.at.rounds[turn.round - 1]
        return {
            "monitoring": self.design.monitoring,
            "signal_error": self.design.signal_error,
            "signal": SEPARATOR.join(played.seen.others),
            "partner_signal": played.seen_as,
        }
