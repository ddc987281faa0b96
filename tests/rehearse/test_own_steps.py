"""A lab's own steps at a running server."""

from pdlab.rehearsal.server import Server
from tests.rehearse.playing import prepare

STEP = """\
import sys, time
from pdlab import Question, Step
class Odd(Step):
    name, moment, texts = "odd", "after_supergame", {"en": {"pay_odd": "For being odd"}}
    def questions(self, turn):
        yield Question(name="x", text="?", kind="yes_no")
    def accept(self, turn, values):
        time.sleep(600)
    def aside(self, turn):
        sys.exit("bad")
    def money(self, subject):
        return 0.5
"""


def test_a_rehearsal_plays_past_a_step_that_hangs_or_exits_and_names_the_lines():
    with Server() as server:
        (server.lab / "odd.py").write_text(STEP)
        performance = prepare(server, 2, "pd_short", steps="odd.py", supergames=2, lengths="2,2")
        performance.play()
        exits, hangs = map(str, performance.result().problems)
    assert "SystemExit: bad (odd.py, line 10)" in exits
    assert "didn't finish within 5 s (odd.py, line 8)" in hangs
