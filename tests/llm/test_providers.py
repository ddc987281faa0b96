"""What particular providers are documented to do, and deadlines."""

import json
import threading
import time
from email.utils import formatdate

import pytest

from bots.llm.limits import Limits
from bots.llm.replies import RunStopped
from bots.llm.transcript import rows_from_notes
from bots.registry import prepare
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Chat, PlayerFailure, Rules
from pdlab.simulation.costs import describe_usage
from pdlab.simulation.play import play
from tests.llm.mock_server import USAGE, Response, error, say
from tests.llm.seats import QUICK, RULES, SEAT, prepared, seated

GOOD = '{"reasoning": "", "choice": "F"}'
FLAGGED = {"code": 403, "message": "No.", "metadata": {"reasons": ["x"], "flagged_input": "y"}}
REJECTED = {"message": "Failed.", "code": "json_validate_failed", "failed_generation": "Sure! F"}


def test_an_overload_is_waited_out_for_as_long_as_the_server_asks(server, sleeps):
    player = seated()
    later = formatdate(time.time() + 3000, usegmt=True)
    server.script = [error(503, headers={"Retry-After": wait}) for wait in [*[30] * 6, later]]
    with pytest.warns(PdlabWarning, match="overload"):
        assert player.choose() == "C"
    pauses = [seconds for seconds in sleeps if seconds]
    assert pauses[:6] == [30] * 6 and 2000 < pauses[6] <= 3000


def test_an_overload_past_our_patience_stops_the_run(server):
    server.script = [error(503, headers={"Retry-After": 86400})]
    with pytest.raises(RunStopped, match=r"overload .* longer than patience"):
        seated().choose()


@pytest.mark.parametrize("fault", [error(503), Response({"choices": []})])
def test_a_passing_fault_in_the_check_does_not_change_the_protocol(server, tmp_path, fault):
    server.failure = lambda _: fault if len(server.requests) <= 5 else None
    with pytest.raises(PdlabError, match="Try again later"):
        prepared(f"{QUICK}&store={tmp_path}")
    assert prepared(f"{QUICK}&store={tmp_path}").model.output == "schema"


def test_no_choices_use_up_no_attempt_and_leave_no_trace(server):
    player = seated(QUICK + "&attempts=1")
    server.script = [Response({"choices": [], "usage": USAGE})] * 3
    assert player.choose() == "C"
    assert [row["role"] for row in rows_from_notes(player.notes())] == ["user", "assistant"]


@pytest.mark.parametrize("status", [403, 200])
def test_a_flagged_input_fails_its_own_game_only(server, status):
    server.script = [Response({"error": FLAGGED}, status)]
    with pytest.warns(PdlabWarning, match="flagged this conversation"):
        table = play(QUICK + "&concurrency=1", "TFT", rounds=1, pairs=3)
    assert table["matching_group"].nunique() == 2


def test_any_other_403_stops_the_run(server):
    server.script = [error(403, "Country not supported.")]
    with pytest.raises(RunStopped, match="Country not supported"):
        seated().choose()


def test_a_reply_that_the_server_rejects_is_asked_for_again(server):
    server.failure = Response({"error": REJECTED}, 400)
    player = seated()  # The check has met it too.
    with pytest.raises(PlayerFailure, match=r"3 attempts.*didn't fit the schema") as failed:
        player.choose()
    assert rows_from_notes(failed.value.notes)[1]["text"] == "Sure! F"
    server.script, server.failure = [server.failure], None
    assert player.choose() == "C"
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize(("output", "answer"), [("auto", GOOD), ("line", "CHOICE: F")])
def test_thinking_without_an_opening_tag_stays_out_of_the_history(server, output, answer):
    server.failure = say(f"Hmm, J?\n</think>\n\n{answer}")
    player = seated(f"{QUICK}&output={output}")
    assert player.choose() == "D"
    assert rows_from_notes(player.notes())[1]["thinking"] == "Hmm, J?"
    player.observe("D", "D", "C")
    player.choose()
    assert server.requests[-1]["messages"][1]["content"] == answer


def test_a_closing_tag_inside_json_is_only_text(server):
    server.failure = say('{"reasoning": "They wrote </think>.", "choice": "F"}')
    assert seated().choose() == "D"


def counting(context):
    """A server that, as Ollama does, drops the oldest messages that don't fit."""

    def respond(reading):
        sizes = [len(message["content"]) // 4 for message in reading.request["messages"]]
        while sum(sizes) > context:
            sizes.pop(0)
        return say(GOOD, usage={"prompt_tokens": sum(sizes), "completion_tokens": 9})

    return respond


def test_no_choice_is_taken_from_a_cut_context(server, recwarn):
    server.failure = counting(10_000)
    play(QUICK, "TFT", rounds=8)
    assert not [one for one in recwarn if one.category is PdlabWarning]
    server.failure = counting(700)
    with pytest.raises(PdlabError, match="seems to cut the context") as failed:
        play(QUICK, "TFT", rounds=8)
    kept = failed.value.decisions()
    sizes = [sum(len(m["content"]) // 4 for m in r["messages"]) for r in server.requests[10:]]
    assert 0 < kept["round"].max() == sum(size <= 700 for size in sizes) < 8
    assert not kept["complete"].any()
    assert len(play(QUICK + "&check_context=false", "TFT", rounds=8)) == 16


@pytest.mark.parametrize(
    "written",
    [{"prompt_tokens_details": {"cache_write_tokens": 80}}, {"cache_creation_input_tokens": 80}],
)
@pytest.mark.parametrize(("option", "cost"), [("", 0.12), ("&cache_write_price=2000", 0.18)])
def test_cache_writes_are_priced(server, written, option, cost):
    server.failure = say(GOOD, usage=USAGE | written)
    (usage,) = play(f"{QUICK}&input_price=1000&output_price=0{option}", "TFT", rounds=1).attrs[
        "usage"
    ]
    assert usage["cost"] == pytest.approx(2 * cost)
    assert "160 input tokens were written to the server's cache" in describe_usage(usage)


def test_cache_writes_stay_within_the_budget(server):
    def writes_all(reading):
        tokens = len(json.dumps(reading.request["messages"])) // 4
        billed.append(4 * tokens / 1000)
        return say(GOOD, usage={"prompt_tokens": tokens, "cache_creation_input_tokens": tokens})

    billed, server.failure = [], writes_all
    name = f"{QUICK}&input_price=1000&output_price=0&cache_write_price=4000&budget=12"
    with pytest.raises(PdlabError, match="budget of 12 is used up"):
        play(name, "TFT", rounds=20)
    assert 3 < sum(billed) <= 12


def misses_its_deadline(player, seconds):
    """The roles in the transcript. Whatever the player might wait for lasts 10 minutes."""
    player.deadline = time.monotonic() + seconds
    with pytest.raises(PlayerFailure, match="before the deadline") as failed:
        player.choose()
    return [row["role"] for row in rows_from_notes(failed.value.notes)]


def test_nothing_is_sent_past_the_deadline(server):
    assert misses_its_deadline(seated(), -1) == ["user", "failure"]
    assert len(server.requests) == 1


@pytest.mark.parametrize("status", [429, 503])
def test_no_wait_is_begun_that_would_end_past_the_deadline(server, status):
    server.script = [error(status, headers={"Retry-After": 600})]
    misses_its_deadline(seated(), 300)
    assert len(server.requests) == 2


@pytest.mark.parametrize("keeps_alive", [False, True])
def test_a_hung_request_ends_at_the_deadline_and_frees_its_slot(server, keeps_alive):
    player = seated(QUICK + "&concurrency=1")
    if keeps_alive:
        server.script = [Response(" " * 60_000, pause=0.01)]
    else:
        server.delay = 600
    assert misses_its_deadline(player, 0.3) == ["user", "failure"]
    player.observe("C", "C", "C")
    server.delay, server.script, player.deadline = 0, [], None
    assert player.choose() == "C"


def test_a_request_that_waits_for_a_slot_is_dropped_at_its_deadline(server):
    source = prepare(QUICK + "&concurrency=1", RULES)
    busy, release = threading.Event(), threading.Event()
    holder, late = source.create(SEAT), source.create(SEAT)
    for player in holder, late:
        player.begin(RULES)
    server.strategy = lambda _: (busy.set(), release.wait(), "C")[-1]
    (thread := threading.Thread(target=holder.choose)).start()
    busy.wait()
    misses_its_deadline(late, 0.05)
    release.set()
    thread.join()
    assert len(server.requests) == 2


def test_a_turn_past_the_deadline_is_left_for_others():
    limits = Limits(1, per_minute=30)
    assert [limits.take_turn(100, within) for within in (1, 1, 1, 3)] == [0, None, None, 2]


def test_in_the_lab_what_would_stop_a_run_is_in_the_transcript(server):
    player, server.script = seated(), [error(402)]
    player.deadline = time.monotonic() + 600
    with pytest.raises(PlayerFailure) as failed:
        player.choose()
    assert "is empty" in rows_from_notes(failed.value.notes)[-1]["text"]


def quota(name):
    violation = {"quotaId": f"GenerateRequests{name}PerProjectPerModel-FreeTier"}
    details = [{"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [violation]}]
    return Response([{"error": {"code": 429, "message": "Quota.", "details": details}}], 429)


def test_geminis_daily_quota_stops_the_run_and_that_of_a_minute_is_waited_out(server):
    player, server.script = seated(), [quota("PerMinute")]
    assert player.choose() == "C"
    server.script = [quota("PerDay")]
    with pytest.raises(RunStopped, match="daily quota"):
        player.choose()


def test_lm_studios_structured_reply_is_taken_from_the_reasoning(server):
    server.failure = say("", reasoning_content=GOOD)
    player = seated()
    assert player.choose() == "D"
    server.failure = say("", reasoning_content='I might say {"choice": "F"}')
    with pytest.raises(PlayerFailure, match="empty"):
        player.choose()


def test_running_out_of_tokens_with_status_400_is_a_reply_cut_short(server):
    text = "Could not finish the message because max_tokens or model output limit was reached."
    server.failure = lambda reading: error(400, text) if len(server.requests) <= 2 else None
    with pytest.warns(PdlabWarning, match="Raise max_tokens"):
        source = prepared(QUICK + "&max_tokens=500")
    (player := source.create(SEAT)).begin(RULES)
    assert player.choose() == "C"
    assert ["response_format" in request for request in server.requests] == [True] * 3
    assert source.model.meter.new.output_tokens == 2 * 500 + USAGE["completion_tokens"]


@pytest.mark.parametrize("status", [400, 422])
def test_a_server_that_knows_only_max_tokens_gets_that(server, status):
    detail = [{"type": "extra_forbidden", "loc": ["body", "max_completion_tokens"]}]
    refusal = Response({"object": "error", "message": {"detail": detail}}, status)
    server.failure = lambda reading: refusal if "max_completion_tokens" in reading.request else None
    assert seated(QUICK + "&max_tokens=500").choose() == "C"
    assert [request.get("max_tokens") for request in server.requests] == [None, 500, 500]
    assert "response_format" in server.requests[-1]


@pytest.mark.parametrize("option", ["send_seed=true", "reasoning_effort=low", "temperature=1.5"])
def test_a_setting_that_anthropic_ignores_is_refused(server, monkeypatch, option):
    monkeypatch.setattr("bots.llm.endpoint._ANTHROPIC_HOST", "127.0.0.1")
    with pytest.raises(PdlabError, match="Anthropic"):
        prepared(f"{QUICK}&{option}")
    assert not server.requests and seated().choose() == "C"


def test_a_run_resumes_where_the_list_of_models_is_refused(server, monkeypatch, tmp_path):
    respond, name = server.respond, f"{QUICK}&store={tmp_path}"
    monkeypatch.setattr(server, "respond", lambda r, h: respond(r, h) if r else error(401))
    assert [len(play(name, "TFT", rounds=rounds, seed=1)) for rounds in (1, 2)] == [2, 4]


@pytest.mark.parametrize("message", [{"text": "hi", "reasoning": "x"}, ["hi"], True, 7])
def test_a_message_that_is_not_text_is_asked_for_again(server, message):
    player = seated(rules=Rules(RULES.game, chat=Chat()))
    server.script = [say(json.dumps({"reasoning": "r", "message": message}))]
    assert player.write() == server.message
