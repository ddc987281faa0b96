"""Each behaviour of servers, through the real openai package."""

import json
import threading
import traceback

import pytest

from bots.llm.limits import Limits
from bots.llm.replies import RunStopped
from bots.llm.transcript import rows_from_notes
from bots.registry import prepare
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import PlayerFailure
from pdlab.simulation.play import play
from tests.llm.mock_server import MockServer, Response, error, say
from tests.llm.seats import QUICK, RULES, SEAT, seated
from tests.support import free_port

KEY = "made-up-key-0123456789"
GOOD = '{"reasoning": "", "choice": "F"}'


def test_requests_hold_only_what_newer_models_accept(server):
    seated().choose()
    assert set(server.requests[-1]) == {"model", "temperature", "messages", "response_format"}
    assert server.requests[-1]["temperature"] == 1
    options = 'temperature=&max_tokens=99&reasoning_effort=low&send_seed=true&extra={"top_p":0.5}'
    seated(f"llm:llama3:8b?control_questions=false&output=line&{options}").choose()
    sent = server.requests[-1]
    assert isinstance(sent.pop("seed"), int) and sent.pop("messages")
    assert sent == {
        "model": "llama3:8b",
        "max_completion_tokens": 99,
        "reasoning_effort": "low",
        "top_p": 0.5,
    }


PASSING = [
    *(error(status) for status in (408, 409, 500, 503)),
    Response("<html>Sign in to the network</html>", headers={"Content-Type": "text/html"}),
    Response('{"choices": [{"mess'),
    Response([]),
    Response({"choices": None, "usage": None}),
    Response({"choices": []}),
    Response({"error": {"message": "The provider is overloaded."}}),
    Response({"error": {"code": 502, "message": "The provider hung up."}}),
    say('{"reasoning": "So', "error"),
    say(GOOD, "abort"),
]


@pytest.mark.parametrize("fault", PASSING)
def test_a_passing_fault_is_tried_again_but_not_for_ever(server, fault):
    player = seated()
    server.script = [fault] * 4
    player.observe(player.choose(), "C", "C")
    assert server.requests[-1] == server.requests[-5]
    server.failure = fault
    with pytest.raises(PlayerFailure, match="tried 5 times"):
        player.choose()
    assert len(server.requests) == 1 + 5 + 5


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (Response({"choices": [{"message": None}]}), "empty"),
        (say(None, refusal="I can't help with that."), "refused"),
        (say("", "content_filter"), "content filter"),
        (say("", "length"), "cut short"),
        (say(GOOD, "length"), "cut short"),
    ],
)
def test_status_200_may_hold_no_answer(server, reply, reason):
    player = seated()
    server.script = [reply]
    player.observe(player.choose(), "C", "C")
    assert all(message["content"] for message in server.requests[-1]["messages"])
    server.failure = reply
    with pytest.raises(PlayerFailure, match=reason):
        player.choose()


@pytest.mark.parametrize(
    "reply",
    [
        say(GOOD, reasoning_content="CHOICE: J"),
        say(GOOD, reasoning_content=None, reasoning="CHOICE: J"),
        say(f"<think>\nCHOICE: J\n</think>\n\n{GOOD}"),
    ],
)
def test_thinking_is_recorded_but_not_read_or_sent_back(server, reply):
    server.failure = reply
    player = seated()
    assert player.choose() == "D"
    assert rows_from_notes(player.notes())[1]["thinking"] == "CHOICE: J"
    player.observe("D", "D", "C")
    player.choose()
    assert server.requests[-1]["messages"][1]["content"] == GOOD


def test_a_last_line_of_unfinished_thinking_is_no_choice(server):
    player = seated(QUICK + "&output=line")
    server.failure = say("<think>I might end with\nCHOICE: J")
    with pytest.raises(PlayerFailure, match="empty"):
        player.choose()


def test_too_few_tokens_to_think_are_noticed_at_the_start(server):
    server.failure = say("", "length")
    with pytest.warns(PdlabWarning, match="Raise max_tokens"):
        prepare(QUICK + "&max_tokens=30", RULES)


def test_a_slow_reply_times_out(server):
    player = prepare(QUICK, RULES).create(SEAT)
    player.begin(RULES)
    sender = player._model.sender
    sender._options = sender._options.model_copy(update={"timeout": 0.05})
    server.delay = 600
    with pytest.raises(PlayerFailure, match=r"no reply within 0\.05 seconds"):
        player.choose()


@pytest.mark.parametrize(
    ("status", "message"),
    [(400, "the request exceeds the context size"), (429, "Request too large for this model")],
)
def test_a_prompt_that_can_never_fit_fails_the_game_at_once(server, status, message):
    server.script = [error(status, message)]
    with pytest.raises(PlayerFailure, match=message):
        seated().choose()
    assert len(server.requests) == 2


def test_rate_limits_are_waited_out_beyond_the_packages_two_tries_and_120_seconds(server, sleeps):
    hints = [{"Retry-After": 300}, {"retry-after-ms": 1500}, *[{}] * 8]
    server.script = [error(429, code="rate_limit_exceeded", headers=hint) for hint in hints]
    with pytest.warns(PdlabWarning, match="Waiting out"):
        assert seated().choose() == "C"
    pauses = [seconds for seconds in sleeps if seconds]
    assert pauses[:2] == [300, 1.5]
    assert len(pauses) == 10 and pauses[2:] == sorted(pauses[2:])


def test_a_rate_limit_past_our_patience_stops_the_run(server):
    server.script = [error(429, headers={"Retry-After": 86400})]
    with pytest.raises(RunStopped, match="longer than patience=3600"):
        seated().choose()


def test_a_rate_limit_in_another_providers_form_is_waited_out(server):
    quota = {"code": 429, "message": "You exceeded your quota. Check your billing details."}
    server.script = [Response([{"error": quota}], 429), *[Response({"error": quota})] * 6]
    assert seated().choose() == "C"


def test_the_check_does_not_hold_up_a_lab_for_a_long_rate_limit(server):
    server.failure = error(429, headers={"Retry-After": 600})
    with pytest.raises(RunStopped, match="longer than patience=120"):
        prepare(QUICK, RULES)


FATAL = [
    (error(429, code="insufficient_quota"), "account .* is empty"),
    (Response({"error": {"type": "insufficient_quota", "code": None}}, 429), "is empty"),
    (error(429, code="credit_balance_exhausted"), "is empty"),
    (error(429, code="project_spend_limit_exceeded"), "at its limit"),
    (error(400, code="billing_hard_limit_reached"), "at its limit"),
    (error(402), "is empty"),
    (error(400, "Your credit balance is too low.", "invalid_request_error"), "is empty"),
    (Response({"error": {"code": 402, "message": "No credits."}}), "is empty"),
    (Response([{"error": {"message": "API key expired."}}], 400), 'refused.*"API key expired."'),
    (Response({"object": "error", "message": "No mock.", "code": 404}, 404), "this model.*No mock"),
    (error(401), "refused the key in OPENAI_API_KEY"),
    (error(404, "No model `mock`.", "model_not_found"), "doesn't know this model.*No model `mock`"),
]


@pytest.mark.parametrize(("fault", "cause"), FATAL)
def test_what_cannot_pass_stops_the_run_at_once(server, fault, cause):
    server.failure = fault
    with pytest.raises(PdlabError, match=cause):
        prepare(QUICK, RULES)
    assert len(server.requests) == 1
    server.failure = lambda reading: None if reading.is_check else fault
    with pytest.raises(PdlabError, match=cause):
        play(QUICK + "&concurrency=1", "TFT", rounds=5, pairs=50)
    assert len(server.requests) == 3


def test_a_stop_ends_requests_that_wait_but_not_later_ones(server):
    source, outcomes = prepare(QUICK, RULES), []
    sleeper, other = source.create(SEAT), source.create(SEAT)
    limited = threading.Event()

    def sleep_on_a_rate_limit():
        sleeper.begin(RULES)
        with pytest.raises(RunStopped) as stopped:
            sleeper.choose()
        outcomes.append(str(stopped.value))

    server.failure = lambda _: limited.set() or error(429, headers={"Retry-After": 9})
    (thread := threading.Thread(target=sleep_on_a_rate_limit, daemon=True)).start()
    limited.wait()
    server.failure, server.script = None, [error(402)]
    other.begin(RULES)
    with pytest.raises(RunStopped):
        other.choose()
    thread.join()
    assert "is empty" in outcomes[0]
    assert other.choose() == "C"


def test_a_setting_that_the_model_rejects_is_found_at_the_start(server):
    server.failure = error(400, "Unsupported value: 'temperature' does not support 0.2.")
    with pytest.raises(PdlabError, match=r"can't play.*does not support 0\.2"):
        prepare("llm:mock?temperature=0.2", RULES)


def test_a_server_that_is_not_there_is_named(server):
    with pytest.raises(PdlabError, match=r"Can't reach http://127\.0\.0\.1"):
        prepare(f"llm:mock?base_url=http://127.0.0.1:{free_port()}/v1", RULES)
    with MockServer() as passing:
        player = seated(passing.player())
    with pytest.raises(RunStopped, match="Can't reach"):
        player.choose()


def test_no_more_requests_than_allowed_are_under_way(server):
    three = threading.Barrier(3, timeout=60)
    server.delay, server.strategy = 0.02, lambda reading: "CCC"[three.wait()]
    source = prepare(QUICK + "&concurrency=3", RULES)
    players = [source.create(SEAT) for _ in range(12)]
    threads = [threading.Thread(target=lambda p=p: (p.begin(RULES), p.choose())) for p in players]
    for step in (threading.Thread.start, threading.Thread.join):
        list(map(step, threads))
    assert len(server.requests) == 13
    assert server.most_at_once <= 3 and not three.broken


def test_requests_are_spaced_and_idle_time_is_not_saved_up():
    limits = Limits(1, per_minute=30)
    assert [limits.take_turn(now) for now in (100, 100, 101, 500, 500)] == [0, 2, 3, 0, 2]


def test_players_on_one_server_share_the_limit_and_retries_count(server, sleeps):
    server.script = [error(500)]
    play(QUICK + "&per_minute=0.1", "llm:other?per_minute=0.1", rounds=1)
    turns = [round(seconds / 600) for seconds in sleeps if seconds > 1]
    assert turns == list(range(1, len(server.requests)))


def test_two_providers_meet_and_each_gets_only_its_own_key(server, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", KEY)
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"api-key: {KEY}\nauthorization: Bearer {KEY}")
    monkeypatch.setenv("OTHER_KEY", "the-other-key")
    server.key = KEY
    with MockServer(key="the-other-key") as other, MockServer() as local:
        table = play("llm:a", other.player("b", key_env="OTHER_KEY"), rounds=2)
        seated(local.player()).choose()
    assert set(table["player_type"]) == {"llm:a", other.player("b")}
    assert KEY not in json.dumps(other.headers + local.headers)
    assert "the-other-key" not in json.dumps(server.headers)


def test_a_missing_or_mangled_key_is_explained(server, monkeypatch):
    with pytest.raises(PdlabError, match="set the environment variable NO_SUCH_KEY"):
        prepare("llm:mock?key_env=NO_SUCH_KEY", RULES)
    with MockServer(key=KEY) as other, pytest.raises(PdlabError, match=r"wants a key.*key_env"):
        prepare(other.player(), RULES)
    monkeypatch.setenv("OPENAI_API_KEY", f"“{KEY}”")
    with pytest.raises(PdlabError, match="special character"):
        prepare("llm:mock", RULES)
    monkeypatch.delenv("OPENAI_API_KEY")
    assert seated().choose() == "C"


def test_an_echoed_key_reaches_no_message_note_or_file(server, monkeypatch, tmp_path):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    player = seated(f"{QUICK}&store={tmp_path}")
    echo = f"Bad key {KEY}, that is {KEY[:7]}*******{KEY[-4:]}."
    server.script = [say(KEY, reasoning_content=KEY), error(400, echo)]
    with pytest.raises(PlayerFailure, match="Bad key") as failed:
        player.choose()
    server.key = "another"
    with pytest.raises(RunStopped, match="Incorrect API key") as stopped:
        player.choose()
    texts = [path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.json*")]
    texts += [failed.value.notes, *traceback.format_exception(failed.value)]
    texts += traceback.format_exception(stopped.value)
    assert KEY[:7] not in "".join(texts)


@pytest.mark.parametrize(
    "option",
    [
        "api_key=hunter2",
        "key_env=hunter2",
        "base_url=http://me:hunter2@127.0.0.1:9/v1",
        "base_url=http://127.0.0.1:9/v1?api-key=hunter2",
        "base_url=http://127.0.0.1:9/hunter2-0123456789/v1",
        'extra={"api_key": "hunter2"}',
        "persona=sk-hunter2" + "a" * 30,
    ],
)
def test_a_name_with_a_key_is_refused_without_repeating_it(server, monkeypatch, option):
    monkeypatch.setenv("OPENAI_API_KEY", "hunter2-0123456789")
    with pytest.raises(PdlabError, match="key") as refused:
        prepare(f"llm:mock?{option}", RULES)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize("address", [f"127.0.0.1:9/{KEY}/v1", f"me:{KEY}@127.0.0.1:9/v1"])
def test_an_address_with_a_key_is_refused_without_repeating_it(monkeypatch, address):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://{address}")
    with pytest.raises(PdlabError, match="must hold no key") as refused:
        prepare("llm:mock", RULES)
    assert KEY not in str(refused.value)
