"""A lab session without a server, on a clock that the test moves."""

import csv
import json
import random
import time
from pathlib import Path

from bots.facts import quick_facts
from pd_game.table import TABLE_VERSION, spreadsheet_text
from pd_lab.config.setup import read_setup
from pd_lab.log.events import Status
from pd_lab.output.columns import DECISION_COLUMNS
from pd_lab.output.earnings import PaymentTerms, earnings
from pd_lab.output.rows import decision_rows
from pd_lab.output.view import view
from pd_lab.pages.screen import payment_screen, screen
from pd_lab.play import agenda
from pd_lab.play.bot_requests import BotReply
from pd_lab.play.commands import arrive, receive
from pd_lab.play.controls import control
from pd_lab.play.flow import Flow
from pd_lab.play.presence import Presence
from pd_lab.play.scripted import scripted_click_answers, scripted_form
from pd_lab.play.state import Lab


class ScriptedBots:
    """Bots whose replies come from a function of the request."""

    def __init__(self, answer):
        self.answer = answer

    def give_up(self, request):
        pass

    def late(self):
        return []


def patient(bots):
    """Real bots, each of whose replies is waited for."""

    def answer(request):
        while (reply := bots.answer(request)) is None:
            time.sleep(0.001)
        return reply

    return ScriptedBots(answer)


def _cell(value):
    if isinstance(value, str):
        return spreadsheet_text(value)
    return int(value) if isinstance(value, bool) else value


class Room:
    def __init__(self, subjects=2, *, ready=True, players=None, check=None, folder=".", **config):
        keys = {"matching_group_size": subjects, "seed": 1} | config
        setup = read_setup(keys, subjects, folder)
        facts = check(setup) if check else quick_facts(setup)
        self.now, self.folder = 1000.0, Path(folder)
        self.bots = players or ScriptedBots(lambda request: BotReply("C"))
        self.stored = [setup.created(facts, [], self.now).stored()]
        self.connected = set()
        self.chance = random.Random(1)
        self.flow = Flow(Lab(self.stored, self.folder), Presence(self.now), self.bots)
        for number in self.lab.subjects if ready else ():
            self.arrive(number)

    @property
    def lab(self):
        return self.flow.lab

    @property
    def events(self):
        return json.loads(json.dumps([*self.stored, *(e.stored() for e in self.lab.unsaved)]))

    def restart(self, after=0):
        self.stored, self.now = self.events, self.now + after
        self.flow = Flow(Lab(self.stored, self.folder), Presence(self.now), self.bots)

    def status(self, number, **changes):
        self.lab.record(Status(self.now, number, **changes))
        self.flow.advance(self.now)

    def open(self, number):
        """A subject opens their first page."""
        self.connected.add(number)
        self.flow.presence.hear(number, self.now)
        arrive(self.flow, self.lab.subjects[number], self.now)

    def arrive(self, number):
        """A subject gets through all steps before play."""
        self.open(number)
        while self.lab.subjects[number].stage == "before" and self.due(number):
            self.fill_in(number)

    def parts_of(self, number):
        return self.lab.arms[self.lab.subjects[number].treatment]

    def due(self, number):
        """The name of the step on a subject's screen."""
        due = agenda.step_due(self.lab, self.lab.subjects[number])
        return due and due.step.name

    def screen(self, number):
        return screen(self.flow, self.lab.subjects[number], self.now)

    def text(self, number, slot):
        return self.screen(number).pieces[slot].html

    def fill_in(self, number, **answers):
        """Send the form that is due, with scripted answers where none are given."""
        part = self.lab.part_of(self.lab.subjects[number])
        message = scripted_form(part, self.screen(number).shown, self.chance)
        message["answers"] |= answers
        self.send(number, message)
        return self.screen(number).shown

    def scripted(self, number, shown):
        """The message that answers the form on a screen, or else the answers for its click."""
        part = self.lab.part_of(self.lab.subjects[number])
        return (scripted_form if "form" in shown else scripted_click_answers)(
            part, shown, self.chance
        )

    def wait(self, seconds):
        for _ in range(seconds):
            self.tick(1)

    def tick(self, seconds):
        self.now += seconds
        for number in self.connected:
            self.flow.presence.last_message = self.now
            self.flow.presence.hear(number, self.now)
        self.flow.advance(self.now)

    def see(self, number, **options):
        return view(self.flow, self.lab.subjects[number], self.now, **options)

    def tell(self, number, message):
        receive(self.flow, self.lab.subjects[number], message, self.now)

    def send(self, number, message):
        self.tell(number, message)
        return self.see(number)

    def press(self, number, kind, **more):
        shown = self.see(number)
        step = {"supergame": shown.get("supergame"), "round": shown.get("round")}
        return self.send(number, {"type": kind, **step, **more})

    def choose(self, number, label="A", **more):
        return self.press(number, "choose", choice=label, **more)

    def control(self, action, target=0, minutes=0, part=None):
        control(self.flow, action, target, minutes, self.now, part)

    def play(self, subjects=None, supergames=None, label=lambda number: "A"):
        """Everyone acts until nobody can, or `supergames` have ended on their screens."""
        size = 0
        while size != self.lab.size:
            size = self.lab.size
            for number in subjects or self.lab.subjects:
                shown = self.see(number)
                if self.due(number) not in (None, "questionnaire"):
                    self.fill_in(number)
                elif shown.get("phase") == "choose":
                    self.choose(number, label(number), belief=80)
                elif shown.get("phase") == "ended" and shown["supergame"] != supergames:
                    self.press(number, "continue", guess=True)

    def rows(self, subject=None):
        rows = decision_rows(self.lab, "test")
        return [row for row in rows if subject is None or row["subject"] == str(subject)]

    def export(self, path):
        """Save the decision table as the lab's download has it."""
        rows = [row | {"table_version": TABLE_VERSION, "demo": False} for row in self.rows()]
        header = dict.fromkeys([*DECISION_COLUMNS, *(name for row in rows for name in row)])
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(header)
            writer.writerows([_cell(row.get(name)) for name in header] for row in rows)
        return path

    def payment_page(self, number, rate=0.01, fee=4):
        subject, earned = self.lab.subjects[number], self.earned(number, rate, fee)
        shown = payment_screen(self.lab, subject, earned, PaymentTerms(rate, fee), "")
        return shown.pieces["page"].html

    def earned(self, number, rate=0.01, fee=4):
        return earnings(self.lab, self.lab.subjects[number], PaymentTerms(rate, fee))
