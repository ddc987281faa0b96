"""Bots as partners in a lab session."""

import shutil

import pytest
from scipy import stats

from bots.background import BackgroundBots
from pd_lab.output.overview import bot_failures
from pd_lab.play.bot_requests import BotReply
from tests.lab.room import Room, ScriptedBots, patient
from tests.llm.mock_server import MockServer
from tests.support import SAMPLES


def play(opponent, restarts, **config):
    room = Room(1, players=patient(BackgroundBots()), opponent=opponent, supergames=3, **config)
    for label in "ABBAABABBBAA":
        room.choose(1, label)
        room.press(1, "continue")
        if restarts:
            room.bots = patient(BackgroundBots())
            room.restart()
    assert bot_failures(room.lab) == []
    return [row for row in room.rows() if row["player_type"] != "human"]


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("opponent", ["Grim", "actr:modeler", "actr:self-payoff", "q"])
@pytest.mark.slow
def test_a_restart_does_not_change_a_bots_play(opponent, keep):
    steady, restarted = (
        [(r["action"], r["policy"], r["opening"]) for r in play(opponent, restarts, **config)]
        for restarts in (False, True)
        for config in [{"keep_bots": keep, "lengths": "4,3,5"}]
    )
    assert len(steady) == 12
    assert steady == restarted


@pytest.mark.parametrize(("keep", "policies"), [(False, 3), (True, 1)])
def test_each_new_q_partner_is_a_new_draw(keep, policies):
    rows = play("q", False, keep_bots=keep, lengths="4,3,5")
    assert len({row["policy"] for row in rows}) == policies
    assert all(row["policy"] and row["opening"] for row in rows)


def test_a_restart_resumes_a_conversation_without_asking_again():
    with MockServer() as server:
        rows = play(server.player(control_questions="false"), True, lengths="4,3,5")
    asked = [body for body in server.requests if len(str(body["messages"])) > 500]
    assert "".join(row["action"] for row in rows) == "CCDD" + "CCD" + "CDDDC"
    assert len(asked) == 12


def test_an_edited_strategy_file_does_not_play_on_after_a_restart(tmp_path):
    file = shutil.copy(SAMPLES / "strategies-v1.json", tmp_path / "own.json")
    opponent, original = f"strategy:{file}?name=ShortGrim", file.read_bytes()
    room = Room(
        1,
        players=patient(BackgroundBots()),
        check=BackgroundBots().check,
        opponent=opponent,
        lengths="5",
        supergames=1,
    )
    file.write_bytes(original.replace(b'"C"', b'"D"'))
    room.bots = patient(BackgroundBots())
    room.restart()
    room.choose(1)
    room.choose(1)
    file.write_bytes(original)
    room.play()
    assert "has changed" in bot_failures(room.lab)[0]
    stood_in = [row["partner_decided_by"] == "stand_in" for row in room.rows(1)]
    assert stood_in == [False, True, True, False, False]


def test_a_stand_in_moves_for_a_bot_that_fails_or_is_late():
    answers = iter([BotReply(failure="the server is down")])
    room = Room(
        1,
        players=ScriptedBots(lambda request: next(answers, None)),
        opponent="llm:x",
        bot_deadline_seconds=20,
        lengths="5",
        supergames=1,
    )
    room.choose(1, "B")
    room.choose(1)
    room.wait(19)
    assert room.see(1)["phase"] == "chosen"
    room.wait(1)
    assert [(r["other"], r["other_by"]) for r in room.see(1)["history"]] == [
        ("A", "stand_in"),
        ("B", "stand_in"),
    ]
    assert {row["partner_decided_by"] for row in room.rows(1)} == {"stand_in"}
    late, down = bot_failures(room.lab)
    assert late.endswith("round 2: no answer within 20 s")
    assert down.endswith("round 1: the server is down")


def test_opponents_in_turn_are_named():
    room = Room(2, opponent="TFT; human; q", supergames=4, lengths="1,1,1,1")
    told = []
    for supergame in range(1, 5):
        room.play(supergames=supergame)
        told.append(room.see(1)["partner"]["who"])
    assert [row["partner_type"] for row in room.rows(1)] == ["TFT", "human", "q", "TFT"]
    for text, words in zip(told, ["fixed rule", "participant", "learned", "fixed"], strict=True):
        assert words in text


@pytest.mark.parametrize(
    ("subjects", "config", "chance"),
    [
        (6, {"matching_group_size": 10, "bots": "TFT, Grim", "bot_share": 0.4}, 4 / 9),
        (2, {"opponent": "human; TFT; human; human"}, 1 / 4),
    ],
)
@pytest.mark.slow
def test_the_stated_chance_of_a_computer_is_the_real_one(subjects, config, chance):
    keys, met = config | {"partner_info": "chance", "guess_partner": True}, 0
    for seed in range(400):
        room = Room(subjects, ready=False, seed=seed, **keys)
        for number in room.lab.subjects:  # Consent and the quiz would take most of the time.
            room.open(number)
            room.status(number, stage="play")
        met += room.lab.subjects[1].places[0].opposite.member.is_bot
        assert room.see(1)["partner"] == {"notice": "first_partner", "who": "", "stand_in": False}
    assert room.lab.designs[0].computer_chance == pytest.approx(chance)
    assert stats.binomtest(met, 400, chance).pvalue > 1e-3
    room.play()
    assert {row["guessed_computer"] for row in room.rows(1)} == {True}


@pytest.mark.parametrize(
    "keys",
    [{"opponent": "llm:m", "chat": "menu"}, {"adviser": "llm:m"}, {"delegates": "llm:m"}],
    ids=["message", "advice", "delegate"],
)
def test_a_subject_is_told_of_any_slow_program_that_they_wait_for(keys):
    room = Room(players=ScriptedBots(lambda request: None), **keys)
    assert room.due(1) is None or not room.screen(1).shown["awaits_bot"]
    for number in (1, 2):
        if room.due(number):
            room.fill_in(number, delegate="1")
    assert room.screen(1).shown["awaits_bot"]


def test_a_failure_to_write_is_told_from_silence():
    def answer(request):
        if request.task == "choose":
            return BotReply("C")
        return BotReply(failure="the server is down" if request.position.round == 1 else "")

    keys = {"chat": "menu", "chat_before": "round", "lengths": "2", "supergames": 1}
    room = Room(1, players=ScriptedBots(answer), opponent="llm:x", **keys)
    room.play()
    rows = [(row["partner_message"], row["partner_message_failed"]) for row in room.rows(1)]
    assert rows == [("", True), ("", False)]
    bots = [row["message_failed"] for row in room.rows() if row["player_type"] != "human"]
    assert bots == [True, False]
