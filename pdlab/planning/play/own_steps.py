"""How often a lab's own steps ask, found by playing a trial lab session.

A step's `asks` may look at anything in a subject's history, so only the lab itself can say. The
trial's subjects choose as the plan's do after the same outcome, and give scripted answers.
"""

import random
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from pd_game.player import Rules
from pd_game.table import SEPARATOR
from pd_lab.log.model import Subject
from pd_lab.pages.screen import screen
from pd_lab.play import agenda
from pd_lab.play.bot_requests import BotReply, Request
from pd_lab.play.commands import arrive, receive
from pd_lab.play.flow import Flow
from pd_lab.play.presence import Presence
from pd_lab.play.scripted import scripted_click_answers, scripted_form
from pd_lab.play.state import Lab
from pd_lab.step import IN_ROUND, Step, Turn
from pdlab.planning.design.settings import PlannedSession
from pdlab.planning.design.treatments import PlannedPart, PlannedTreatment
from pdlab.planning.play.pace import AROUND_A_SUPERGAME
from pdlab.planning.play.simulation import simulate

_FEWEST_SUBJECTS = 4
_MOST_MESSAGES = 10_000
_PATIENCE_SECONDS = 600


def with_own_steps_tried(
    session: PlannedSession, treatments: Sequence[PlannedTreatment], seed: int
) -> list[PlannedTreatment]:
    """The treatments, whose parts now say how often each of the lab's own steps asks."""
    tried = []
    for treatment in treatments:
        if any(map(_own_steps, treatment.parts)):
            subjects = _Trial(session, treatment, seed).play()
            parts = (replace(part, asked=_asked(part, subjects)) for part in treatment.parts)
            treatment = replace(treatment, parts=tuple(parts))
        tried.append(treatment)
    return tried


def _own_steps(part: PlannedPart) -> list[Step]:
    """Those that take time during play."""
    moments = (*IN_ROUND, *AROUND_A_SUPERGAME)
    return [step for step in part.lab.steps if step.moment in moments and not step.built_in]


def _asked(part: PlannedPart, subjects: list[Subject]) -> dict[str, tuple[float, float]]:
    """For each step, the share of its turns with an answer: in first rounds, and in later ones."""
    places = [
        (subject, place)
        for subject in subjects
        for place in subject.places
        if place.person and place.meeting.done and place.meeting.design.context.part == part.name
    ]
    shares = {}
    for step in _own_steps(part) if places else ():
        first, later = [], []
        for subject, place in places:
            rounds = len(place.rounds) if step.moment in IN_ROUND else 1
            answered = [bool(step.entries(Turn(subject, place, n + 1))) for n in range(rounds)]
            first += answered[:1]
            later += answered[1:]
        shares[step.name] = sum(first) / len(first), sum(later or first) / len(later or first)
    return shares


class _Trial:
    """A treatment's first matching groups play in a lab session without a server."""

    def __init__(self, session: PlannedSession, treatment: PlannedTreatment, seed: int) -> None:
        setup = session.setup
        self._random = random.Random(seed)
        self._choices = _choices_by_last_outcome(treatment, seed)
        self._now = 0.0
        created = setup.created(session.bots, [], self._now)
        self._lab = Lab([created.stored()], setup.folder)
        self._flow = Flow(self._lab, Presence(self._now), self)
        self._subjects: list[Subject] = []
        for group in session.full_groups:
            is_of_treatment = setup.arms[group.treatment][0].name == treatment.name
            if is_of_treatment and len(self._subjects) < _FEWEST_SUBJECTS:
                self._subjects += [self._lab.subjects[number] for number in group.subjects]

    def play(self) -> list[Subject]:
        """Play until nothing happens any more. The clock moves only while nobody can act."""
        for subject in self._subjects:
            arrive(self._flow, subject, self._now)
        sent, last_event = 0, self._now
        while sent < _MOST_MESSAGES and self._now < last_event + _PATIENCE_SECONDS:
            size = self._lab.size
            for subject in self._subjects:
                self._flow.presence.hear(subject.number, self._now)
                if message := self._message(subject):
                    receive(self._flow, subject, message, self._now)
                    sent += 1
            self._flow.advance(self._now)
            if self._lab.size > size:
                last_event = self._now
            elif all(subject.is_through for subject in self._subjects):
                break
            else:
                self._now += 2
        return self._subjects

    def _message(self, subject: Subject) -> dict[str, Any] | None:
        shown, part = screen(self._flow, subject, self._now).shown, self._lab.part_of(subject)
        if agenda.step_due(self._lab, subject):
            return scripted_form(part, shown, self._random)
        where = {key: shown.get(key) for key in ("supergame", "round")}
        answers = scripted_click_answers(part, shown, self._random)
        if shown.get("phase") == "choose":
            place = subject.places[-1]
            last = [SEPARATOR.join((r.seen.action, *r.seen.others)) for r in place.rounds[-1:]]
            action = self._action(part.design.rules.for_role(place.role), "".join(last))
            return {"type": "choose", "choice": part.design.label(action), **where, **answers}
        return {"type": "continue", **where, **answers} if shown.get("phase") == "ended" else None

    def _action(self, rules: Rules, last_outcome: str) -> Any:
        """A choice that simulated subjects made after this outcome, and that the role has."""
        made = self._choices.get(last_outcome, self._choices[""])
        action = self._random.choice(made)
        return action if action in rules.actions else self._random.choice(rules.actions)

    # The trial also plays the bots, each of whose moves is drawn like a subject's first.

    def answer(self, request: Request) -> BotReply:
        return BotReply(self._action(request.rules, ""))

    def give_up(self, request: Request) -> None:
        pass

    def late(self) -> list[tuple[Request, BotReply]]:
        return []


def _choices_by_last_outcome(treatment: PlannedTreatment, seed: int) -> Mapping[Any, list[str]]:
    """Simulated subjects' choices after each outcome, and under "" those of first rounds."""
    table = simulate(treatment, 10, seed, record=True).parts[treatment.paid[0]].decisions
    assert table is not None
    others = table["partner_action" if "partner_action" in table else "others_actions"]
    outcomes = table["action"].astype(str) + SEPARATOR + others.astype(str)
    last: pd.Series = outcomes.shift().where(table["round"] > 1, "")
    return table["intended_action"].astype(str).groupby(last).agg(list).to_dict()
