"""A lab's steps that were written for a release run unchanged.

The release itself played `played` below and wrote expected.json.
"""

import json

from pd_lab.output.rows import subject_answers
from pd_lab.play.bot_requests import BotReply
from pd_lab.play.scripted import scripted_click_answers
from tests.lab.room import Room, ScriptedBots
from tests.support import SAMPLES

SAMPLE = SAMPLES / "step-v1"
CONFIG = {"steps": "everything.py", "forecast_prize": 10, "supergames": 2, "lengths": "2,3"}
SHOWN = (
    *("We store your forecasts.", "A right forecast wins 10 points.", "On with it"),
    *("The game is (0.5, 40.0, 12.0, 50.0, 25.0), 2 times, as A.", "random 0.0 0.0"),
    *("<li>CC</li><li>Other: 2</li>", "<li>DC</li>", "Your stake?", "A last word"),
    *("'forecast': {'number': 1}", "'seconds': 45", "forecast_won"),
)


def played():
    """Two subjects go through the lab session. Gives what is exported, and all that they saw."""
    bots = ScriptedBots(lambda request: BotReply("D"))
    room, seen = Room(folder=SAMPLE, ready=False, players=bots, delta=0.5, **CONFIG), ""
    for number in (1, 2):
        room.open(number)
    room.send(1, {"type": "report", "step": "autopilot", "seen": "it"})
    for number in (1, 2) * 25:
        screen, part = room.screen(number), room.lab.parts[0]
        seen += str(screen)
        if "form" in screen.shown:
            room.fill_in(number)
        elif kind := {"choose": "choose", "ended": "continue"}.get(screen.shown.get("phase")):
            room.press(
                number, kind, choice="A", **scripted_click_answers(part, screen.shown, room.chance)
            )
        assert room.lab.faults == []
        room.restart()
    subjects = room.lab.subjects
    results = {
        "decisions": room.rows(),
        "subjects": [
            {"amount": str(room.earned(number).amount), "points": room.earned(number).step_points}
            | {k: v for k, v in subject_answers(room.lab, subject).items() if k[:4] in "fore comm"}
            for number, subject in subjects.items()
        ],
    }
    assert subjects[1].answers["autopilot", 0, 0, 0][0].values == {"seen": "it"}
    assert room.lab.parts[0].step("forecast").farewell(subjects[1]).link.endswith("/done")
    return results, seen


def test_steps_of_a_release_give_the_same_rows_payments_and_screens():
    results, seen = played()
    for table, expected in json.loads((SAMPLE / "expected.json").read_text("utf-8")).items():
        rows = zip(results[table], expected, strict=True)
        assert [{column: row[column] for column in old} for row, old in rows] == expected
    assert [text for text in SHOWN if text not in seen] == []
