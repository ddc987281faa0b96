# ruff: noqa: RUF012
"""Steps as a lab wrote them for a released pdlab. Together they use every public member of Step."""

from dataclasses import replace
from decimal import Decimal

from pdlab import (
    Controller,
    Folded,
    Heading,
    Lines,
    Notice,
    Outcome,
    PdlabError,
    Question,
    Step,
    StepSettings,
    Turn,
)


class Forecast(Step):
    name, moment = "forecast", "before_supergame"
    used_if = "there is a forecast_prize"
    together = True

    class Settings(StepSettings):
        forecast_prize: float = 0.0

    texts = {
        "en": {
            "forecast_rule": "A right forecast wins $forecast_prize points.",
            "forecast_continue": "On with it",
            "pay_forecast": "For forecasting",
            "pay_forecast_points": "Points from forecasts",
        }
    }

    @classmethod
    def is_used(cls, design):
        return bool(cls.settings_of(design).forecast_prize)

    def check(self):
        if self.design.termination != "random" or "quiz" not in [s.name for s in self.others]:
            raise PdlabError("A forecast needs a random end.")
        assert "forecast_rule" in self.texts_in("de")

    @property
    def tag(self):
        return "forecasts"

    def rules(self, rules):
        return replace(rules, noise=rules.noise)

    def values(self):
        return {"forecast_prize": self.say.number(self.settings.forecast_prize)}

    def rewordings(self):
        return {"continue": "forecast_continue"}

    def consent(self):
        yield "We store your forecasts."

    def instructions(self):
        yield Heading("Forecasts")
        yield self.say("forecast_rule")

    def quiz(self):
        yield Question(name="forecast_won", text="Points?", kind="number", right="10")

    def content(self, turn):
        design = self.design
        keys = design.delta, design.reward, design.sucker, design.temptation, design.punishment
        yield Notice(f"The game is {keys}, {design.supergames} times, as {design.cooperate_label}.")
        yield Folded("More", [f"{design.matching} {design.round_seconds} {design.belief_prize}"])

    def questions(self, turn):
        yield Question(name="rounds", text="How many rounds?", kind="number", whole=True, least=1)

    def scripted(self, questions, attempt, chance):
        return {questions[0].name: "2"}

    def accept(self, turn, values):
        if values["rounds"] > 99:
            return Outcome(errors={"rounds": "Too many."})
        is_right = values["rounds"] == turn.place.pair.length
        points = self.settings.forecast_prize if is_right else 0
        return Outcome(values | {"on_time": turn.now > 0}, points=points, said="Done.")

    def seconds(self):
        return 45

    def aside(self, turn):
        yield Lines([*turn.place.outcomes(), f"Other: {self.answer(turn.partner).get('rounds')}"])

    def for_script(self, subject):
        return {"number": subject.number}

    def money(self, subject):
        return Decimal("0.25") * len(subject.places)

    def farewell(self, subject):
        return super().farewell(subject)._replace(link="https://example.org/done")

    def columns(self, turn):
        return {
            **super().columns(turn),
            "forecast_length": turn.at.pair.length,
            "forecast_history": " ".join(turn.place.outcomes(turn.round)),
            "forecast_key": "/".join(map(str, self.key(turn))),
            "forecast_attempts": len(self.entries(turn)),
        }

    def subject_columns(self, subject):
        return {"forecast_count": len(subject.places)}


class Bet(Step):
    name, moment = "bet", "with_choice"

    def asks(self, turn):
        return turn.round == 1 or "CD" in turn.place.outcomes()

    def questions(self, turn):
        yield Question(name="stake", text="Your stake?", kind="number", least=3, most=3)

    def round_points(self, values, partner_action, draw):
        return values["stake"] * (partner_action == "C") + (draw < 0.5)

    def planned_points(self, number, chance_of_c, partner_defects, draw):
        return 3 * ~partner_defects


class Autopilot(Step):
    name, moment, players, replaces_choices = "autopilot", "never", ["AllD"], True

    def controller(self, turn):
        if turn.subject.number == 1 and turn.place.pair.supergame == 2:
            return Controller("AllD", decided_by="delegate", pause=0)
        return None

    def wants_message(self, turn):
        return False

    def observe(self, subject, report):
        return {"seen": report["seen"]} if "seen" in report else {}


class Comment(Step):
    name, moment, skippable, pays = "comment", "after_play", False, False

    @property
    def page(self):
        return "questionnaire"

    def title(self):
        return "A last word"

    def questions(self, turn):
        yield Question(name="comment", text="Anything else?", kind="choice", options=["No"])

    def subject_columns(self, subject):
        return self.columns(Turn(subject))
