"""Bots that hang: they cost their own subject little, and nobody else anything."""

import threading
import time

import pytest

from bots import background
from bots.background import BackgroundBots
from pd_game.errors import PdlabError
from pd_lab.output.overview import bot_failures
from tests.lab.room import Room
from tests.llm.mock_server import MockServer

HANGS = """
import threading
from pdlab import Player

class Hangs(Player):
    rounds = 0
    def choose(self):
        while self.rounds >= {after}:
            {how}
        return "C"
    def observe(self, *moves):
        self.rounds += 1
"""
SPINS, BLOCKS = "pass", "threading.Event().wait(600)"


def hanging(folder, after, how):
    (folder / "hangs.py").write_text(HANGS.format(after=after, how=how), encoding="utf-8")
    return f"python:{folder / 'hangs.py'}"


def finish_round(room, subject):
    """Choose, and let real time pass until the round is over. The lab's clock stands still."""
    played = len(room.rows(subject))
    room.choose(subject)
    while len(room.rows(subject)) == played:
        time.sleep(0.005)
        room.tick(0)


def test_hung_requests_for_one_subject_leave_the_model_to_another(monkeypatch):
    monkeypatch.setattr(background, "PROBE_SECONDS", 0.05)
    reply, hang, hung = background._reply, threading.Event(), []

    def hangs_twice(player, request):
        if request.number == 0 and len(hung) < 2:  # The bot of subject 1.
            hung.append(request)
            hang.wait(60)
        return reply(player, request)

    monkeypatch.setattr(background, "_reply", hangs_twice)
    with MockServer() as model:
        bots, name = BackgroundBots(), model.player(control_questions="false")
        room = Room(2, players=bots, check=bots.check, opponent=name, supergames=1, lengths="8")
        for _ in range(2):
            finish_round(room, 2)
        while not room.lab.subjects[2].places[-1].opposite.pending:  # Before the clock jumps.
            time.sleep(0.005)
            room.tick(0)
        room.choose(1)
        room.wait(120)
        finish_round(room, 1)
        monkeypatch.setattr(background, "PROBE_SECONDS", 60)
        for subject in (2, 1):
            for _ in range(6):
                finish_round(room, subject)
        hang.set()
    stood_in = [[row["partner_decided_by"] == "stand_in" for row in room.rows(n)] for n in (1, 2)]
    assert stood_in == [[True] * 2 + [False] * 6, [False] * 8]


@pytest.mark.parametrize("how", [SPINS, BLOCKS])
def test_a_player_that_hangs_takes_up_no_more_threads_with_each_round(tmp_path, how):
    bots, before = BackgroundBots(), set(threading.enumerate())
    keys = {"supergames": 1, "lengths": "20", "bot_deadline_seconds": 0.02}
    room = Room(1, players=bots, check=bots.check, opponent=hanging(tmp_path, 1, how), **keys)
    for _ in range(20):
        finish_round(room, 1)
    assert any("hangs.py, line" in failure for failure in bot_failures(room.lab))
    assert len(set(threading.enumerate()) - before) <= background.MOST_UNANSWERED + 3


@pytest.mark.parametrize("how", [SPINS, BLOCKS])
def test_a_player_that_hangs_at_once_is_refused_with_its_line(tmp_path, monkeypatch, how):
    monkeypatch.setattr("bots.facts._LEAST_TRIAL_SECONDS", 0.5)
    keys = {"opponent": hanging(tmp_path, 0, how), "bot_deadline_seconds": 1}
    with pytest.raises(PdlabError, match=r"hangs in its trial round.*hangs\.py, line"):
        Room(1, check=BackgroundBots().check, **keys)
