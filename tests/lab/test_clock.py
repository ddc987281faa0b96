"""Limits, deadlines and pauses count only time in which the server could take a choice."""

from datetime import datetime

import pytest

from pd_game import PdlabError
from pd_lab.output.overview import group_status
from pd_lab.output.rows import answer_rows, choice_rows
from pd_lab.play.clock import Clock
from tests.lab.room import Room


class ServedRoom(Room):
    """A room whose time comes from the lab session's clock, on a computer that the test runs."""

    def __init__(self, *subjects, **config):
        super().__init__(*subjects, **config)
        self.steady, self.date = 0.0, self.now
        self.start_clock()

    def start_clock(self):
        self.clock = Clock(self.lab, self.flow.presence, lambda: self.steady, lambda: self.date)
        self.now = self.clock.read()
        self.clock.is_ticking = True

    def stall(self, seconds):
        self.steady, self.date = self.steady + seconds, self.date + seconds

    def run(self, seconds, heard=True):
        for _ in range(2 * seconds):
            self.stall(0.5)
            self.now = self.clock.read()
            for number in self.connected if heard else ():
                self.send(number, {"type": "state"})
            if not self.flow.presence.in_outage(self.now):
                self.flow.advance(self.now)

    def crash(self, seconds):
        self.stall(seconds)
        self.now = self.lab.latest
        self.restart()
        self.start_clock()

    @property
    def seconds_left(self):
        return group_status(self.lab.groups[0], self.now).seconds_left


def set_clock(room, seconds):
    room.date += seconds


MISHAPS = {
    "crash": lambda room: room.crash(21 * 60),
    "stall": lambda room: room.stall(21 * 60),
    "network": lambda room: room.run(21 * 60, heard=False),
    "clock forward": lambda room: set_clock(room, 3600),
    "clock back": lambda room: set_clock(room, -3600),
}


@pytest.mark.parametrize("mishap", MISHAPS)
def test_no_mishap_uses_up_the_time_limit(mishap):
    room = ServedRoom(time_limit_minutes=20, supergames=8, lengths="1,1,1,1,1,1,1,1")
    room.run(60)
    room.choose(1)
    MISHAPS[mishap](room)
    room.run(10)
    unnoticed = 8 if mishap == "network" else 0
    assert room.seconds_left == pytest.approx(1200 - 70 - unnoticed, abs=0.5)
    room.choose(2)
    room.crash(5)  # The log alone tells the time.
    assert room.seconds_left == pytest.approx(1200 - 70 - unnoticed, abs=0.5)
    room.play()
    assert len(room.rows(1)) == 8


def test_the_time_limit_still_ends_play():
    room = ServedRoom(time_limit_minutes=1, supergames=3, lengths="1,1,1")
    room.run(61)
    room.play()
    assert len(room.rows(1)) == 1


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_bots_pause_keeps_its_length(mishap):
    room = ServedRoom(1, opponent="AllC", bot_delay_seconds=2, lengths="9", supergames=1)
    room.choose(1)
    MISHAPS[mishap](room)
    room.run(4)
    assert room.see(1)["round"] == 2


def test_a_stall_does_not_run_down_a_deadline():
    room = ServedRoom(round_seconds=30, lengths="9", supergames=1)
    room.run(26)
    room.stall(5.5)
    room.run(1)
    assert room.see(1)["seconds"] == pytest.approx(3, abs=0.5)
    room.run(4)
    assert [row["decided_by"] for row in room.rows()] == ["deadline"] * 2


def test_exports_have_the_computers_time():
    room = ServedRoom(belief_prize=10, lengths="9", supergames=1)
    room.crash(3600)
    room.choose(1, belief=50)
    room.crash(3600)
    (choice,) = choice_rows(room.lab, "s")
    (belief,) = (row for row in answer_rows(room.lab, "s") if row["step"] == "belief")
    for row in (choice, belief):
        assert datetime.fromisoformat(row["stored_at"]).timestamp() == 1000 + 3600


def test_a_stale_end_part_does_not_end_the_next_part():
    room = Room(parts="a: | b: | c:", supergames=2, lengths="1,1,1,1,1,1")
    room.play(supergames=3)
    with pytest.raises(PdlabError, match="has begun a new part"):
        room.control("end_part", 1, part=1)
    room.play()
    assert len(room.rows(1)) == 6


def test_a_removed_no_show_who_comes_after_all_gets_the_fee():
    room = Room(ready=False)
    room.control("remove", 2)
    assert room.earned(2).amount == 0
    room.open(2)
    assert (room.see(2), room.earned(2).amount) == ({"page": "payment"}, 4)
