"""A lab session without a server, on a clock that the test moves."""

import json

from pd_game.lab.commands import control, receive
from pd_game.lab.earnings import Terms, earnings
from pd_game.lab.flow import Flow
from pd_game.lab.presence import Presence
from pd_game.lab.rounds import BotMove
from pd_game.lab.rows import decision_rows
from pd_game.lab.setup import read_setup
from pd_game.lab.state import Lab, first_event
from pd_game.lab.view import view


class Room:
    def __init__(self, subjects=2, *, ready=True, ask_bot=None, check=None, **config):
        setup = read_setup({"matching_group_size": subjects, "seed": 1} | config, subjects)
        names = [name for design in setup.designs for name in design.bot_names]
        bots = check(setup) if check else {n: {"player_type": n, "file": ""} for n in names}
        self.now = 1000.0
        self.bots = ask_bot or (lambda lab, place: BotMove("C"))
        self.first = first_event(setup, bots, [], self.now)
        self.connected = set()
        self.stored = []
        self.flow = Flow(Lab([self.first]), Presence(self.now), self.bots)
        for number in self.lab.subjects if ready else ():
            self.arrive(number)

    @property
    def lab(self):
        return self.flow.lab

    @property
    def events(self):
        return json.loads(json.dumps([self.first, *self.stored, *self.lab.unsaved]))

    def restart(self, after=0):
        self.stored, self.now = self.events[1:], self.now + after
        self.flow = Flow(Lab([self.first, *self.stored]), Presence(self.now), self.bots)

    def status(self, number, **changes):
        self.lab.record("status", self.now, subject=number, **changes)
        self.flow.advance(self.now)

    def arrive(self, number):
        self.connected.add(number)
        self.flow.presence.hear(number, self.now)
        self.status(number, stage="play")

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            for number in self.connected:
                self.flow.presence.last_message = self.now
                self.flow.presence.hear(number, self.now)
            self.flow.advance(self.now)

    def see(self, number, **options):
        return view(self.flow, self.lab.subjects[number], self.now, **options)

    def send(self, number, message):
        receive(self.flow, self.lab.subjects[number], message, self.now)
        return self.see(number)

    def press(self, number, kind, **more):
        shown = self.see(number)
        step = {"supergame": shown.get("supergame"), "round": shown.get("round")}
        return self.send(number, {"type": kind, **step, **more})

    def choose(self, number, label="A", **more):
        return self.press(number, "choose", choice=label, **more)

    def control(self, action, target=0, minutes=0):
        control(self.flow, action, target, minutes, self.now)

    def play(self, subjects=None, supergames=None, label=lambda number: "A"):
        """Everyone acts until nobody can, or `supergames` have ended on their screens."""
        size = 0
        while size != self.lab.size:
            size = self.lab.size
            for number in subjects or self.lab.subjects:
                shown = self.see(number)
                if shown.get("phase") == "choose":
                    self.choose(number, label(number), belief=80)
                elif shown.get("phase") == "ended" and shown["supergame"] != supergames:
                    self.press(number, "continue", guess=True)

    def rows(self, subject=None):
        rows = decision_rows(self.lab, "test")
        return [row for row in rows if subject is None or row["subject"] == str(subject)]

    def earned(self, number, rate=0.01, fee=4):
        return earnings(self.lab, self.lab.subjects[number], Terms(rate, fee))
