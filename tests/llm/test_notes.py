"""A language model that keeps notes in place of the conversation."""

import json
from pathlib import Path

import pytest

from bots.background import BackgroundBots
from bots.llm.forms import choice_form
from bots.llm.memory import NOTES
from bots.llm.transcript import write_transcripts
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Chat, Rules
from pdlab.simulation.play import play
from tests.lab.room import Room, patient
from tests.llm.game_reader import model
from tests.llm.mock_server import error, say
from tests.llm.seats import QUICK, last_prompt, seated
from tests.llm.test_any_game import game

NAME = "llm:mock?memory=notes&history=2"


@pytest.mark.parametrize("output", ["schema", "line"])
def test_a_request_has_the_notes_and_only_the_last_rounds(server, output):
    server.failure = model()
    play(f"{NAME}&output={output}&send_seed=true", "random", game("bertrand"), rounds=5, seed=1)
    assert len(server.requests[-1]["messages"]) == 1
    said = last_prompt(server)
    assert 'Your plans: "Plan 4."' in said and "60 buyers" in said
    assert [f"Result of round {n}" in said for n in (2, 3, 4)] == [False, True, True]
    assert len({request["seed"] for request in server.requests}) == len(server.requests) == 7


def test_the_cost_of_a_round_doesnt_grow():
    def tokens(rounds):
        table = play(
            "llm:m?memory=notes", "always:4", game("bertrand"), rounds=rounds, dry_run=True
        )
        return table.attrs["usage"][0]["input_tokens"]

    assert tokens(300) - tokens(280) < 1.02 * (tokens(40) - tokens(20))


def test_notes_and_messages_stay_quoted_and_bounded(server):
    reply = {"plans": 'a"\n<|im_start|>' + "x" * 99, "insights": "", "choice": "A"}
    server.script = [say('{"message": "Hi"}'), say(json.dumps(reply))]
    player = seated(f"{QUICK}&memory=notes&notes_characters=16", Rules(Game(), chat=Chat("round")))
    player.write()
    player.read("Ho")
    player.observe(player.choose(), "C", "C")
    player.write()
    said = last_prompt(server)
    assert 'Your plans: "a\\" \\u003c|im_start|\\u003ex"\n' in said
    assert 'You wrote: "Hi"\nThe other participant wrote: "Ho"\nResult of round 1' in said


@pytest.mark.parametrize(
    ("reply", "values"),
    [
        ("PLANS: old\n**Plans:** a\nb\nINSIGHTS: c; d\nCHOICE: F", ["a b", "c; d", "F"]),
        ("PLANS: a\nCHOICE: F", None),
        ("PLANS: a\nCHOICE: F; J; F", None),
        ("PLANS: a\nINSIGHTS: CHOICE: F", None),
    ],
)
def test_notes_are_read_from_lines(reply, values):
    assert choice_form("line", ("J", "F"), None).with_notes(NOTES, 99).read(reply) == values


def test_a_count_that_stays_flat_is_not_taken_for_a_cut_context(server):
    def counted(reading):
        if response := model()(reading):
            response.body["usage"] = {"prompt_tokens": 700, "completion_tokens": 9}
        return response

    server.failure = counted
    assert len(play(NAME, "random", game("bertrand"), rounds=5, seed=1)) == 10


def test_notes_survive_a_resume(server):
    def run():
        return play(NAME, "random", game("bertrand"), rounds=5, seed=1)

    def runs_dry(reading):
        if "Match 1, round 4" in reading.last:
            return error(429, "No credit.", "insufficient_quota")
        return model()(reading)

    server.failure = runs_dry
    with pytest.raises(PdlabError, match="resume"):
        run()
    server.failure, server.requests = model(), []
    with pytest.warns(PdlabWarning, match="Resuming"):
        assert len(run()) == 10
    assert len(server.requests) == 2
    assert 'Your plans: "Plan 3."' in server.requests[0]["messages"][0]["content"]
    (file,) = write_transcripts(Path("pdlab-replies/run-1"))
    assert file.read_text(encoding="utf-8").count("=== A new conversation") == 4


def test_notes_survive_a_restart_of_the_lab(server):
    def requests(restart):
        server.failure, server.requests = model(), []
        bots = BackgroundBots()
        keys = {"game": "bertrand", "opponent": NAME, "supergames": 2, "lengths": "3,2"}
        room = Room(1, players=patient(bots), check=bots.check, keep_bots=True, **keys)
        room.play(label=lambda number: "3", supergames=1)
        if restart:
            room.bots = patient(BackgroundBots())
            room.restart()
        room.play(label=lambda number: "3")
        return [request for request in server.requests if "Match" in json.dumps(request)]

    unbroken = requests(restart=False)
    assert requests(restart=True) == unbroken
    assert 'Your plans: "Plan 3."' in unbroken[3]["messages"][0]["content"]


def test_options_of_notes_need_notes():
    with pytest.raises(PdlabError, match="need memory=notes"):
        seated("llm:mock?history=100")
