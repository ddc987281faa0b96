"""Storing, resuming, replaying, usage and the budget."""

import json
import shutil

import pandas as pd
import pytest

from bots.llm.store import conversation_files, read_records
from bots.llm.transcript import rows_from_notes, write_transcripts
from bots.registry import prepare
from pd_game.errors import PdlabError, PdlabWarning
from pdlab.simulation.costs import describe_usage
from pdlab.simulation.play import play
from tests.llm.mock_server import error, say
from tests.llm.seats import QUICK, RULES, last_prompt, prepared, seated
from tests.support import SAMPLES

GOOD = '{"reasoning": "", "choice": "F"}'
PRICES = "input_price=1000&output_price=10000"  # A call to the mock costs 0.4.


def games(store):
    return [path for path in conversation_files(store) if "pair" in path.name]


def test_the_store_holds_every_request_whole_with_its_reply(server, tmp_path):
    server.script = [None, say("rubbish")]
    play(f"llm:mock?store={tmp_path}", "TFT", rounds=3, seed=1)
    messages, requests = [], []
    for record in (records := list(read_records(games(tmp_path)[0]))):
        messages = messages + record.messages
        requests.append({**record.settings, "messages": messages})
        assert record.about["prompt_version"] and record.reply.model == "mock-1"
    assert requests == server.requests[1:]
    assert [record.after for record in records] == [None, *(r.key for r in records[:-1])]


def test_a_rerun_pays_nothing_and_a_replay_needs_no_server(server, tmp_path):
    server.strategy = lambda reading: "CD"[len(server.requests) % 3 == 0]
    name, design = f"llm:mock?store={tmp_path}", {"rounds": 3, "pairs": 3, "noise": 0.1, "seed": 1}
    first = play(name, name, **design)
    asked = len(server.requests)
    again = play(name, name, **design)
    assert len(server.requests) == asked
    assert again.attrs["usage"][0]["calls"] == 0
    assert again.attrs["usage"][0]["total"]["calls"] == asked
    contacts = len(server.headers)
    replayed = play(name + "&offline=true", name + "&offline=true", **design)
    assert len(server.headers) == contacts
    pd.testing.assert_frame_equal(first, again)
    pd.testing.assert_frame_equal(first, replayed)


def test_independent_games_never_share_a_reply(server, tmp_path):
    name = f"{QUICK}&store={tmp_path}"
    for partner, seed in [("TFT", 1), ("Grim", 1), ("TFT", 2)]:
        play(name, partner, rounds=1, pairs=8, seed=seed)
    play(name, name, rounds=1, pairs=2, supergames=2, keep_players=False, seed=1)
    assert len(server.requests) == 1 + 24 + 8


def test_a_store_needs_a_seed_and_a_replay_the_same_one(server, tmp_path):
    name = f"{QUICK}&store={tmp_path}"
    with pytest.raises(PdlabError, match="give a seed"):
        play(name, "TFT")
    with pytest.raises(PdlabError, match="no stored replies"):
        play(name + "&offline=true", "TFT", seed=1)
    play(name, "TFT", rounds=1, seed=1)
    with pytest.raises(PdlabError, match="another seed"):
        play(name + "&offline=true", "TFT", rounds=1, seed=2)


def test_lab_sessions_get_no_store_in_which_to_share_replies(server, tmp_path):
    with pytest.raises(PdlabError, match="Leave store out"):
        prepare(f"{QUICK}&store={tmp_path}", RULES)
    assert not server.requests


def test_a_stored_check_does_not_hide_a_wrong_key(server, tmp_path):
    prepared(f"{QUICK}&store={tmp_path}")
    server.key = "another"
    with pytest.raises(PdlabError, match="refused the key"):
        prepared(f"{QUICK}&store={tmp_path}")


@pytest.mark.parametrize("lost_bytes", [1, 50])
def test_a_line_cut_off_by_a_kill_is_asked_again(server, tmp_path, lost_bytes):
    name = f"{QUICK}&store={tmp_path}"
    play(name, "TFT", rounds=3, seed=1)
    (file,) = games(tmp_path)
    file.write_bytes(file.read_bytes()[:-lost_bytes])
    play(name, "TFT", rounds=3, seed=1)
    assert len(server.requests) == 1 + 3 + 1
    assert len(list(read_records(file))) == 3


def test_a_servers_error_is_replayed_offline_and_tried_again_online(server, tmp_path):
    name, server.script = f"{QUICK}&store={tmp_path}", [None, error(400, "Not now.")]
    for player in (name, name + "&offline=true"):
        with pytest.raises(PdlabError, match="Not now"):
            play(player, "TFT", rounds=2, seed=1)
    assert len(play(name, "TFT", rounds=2, seed=1)) == 4
    assert len(server.requests) == 1 + 3


@pytest.mark.parametrize(
    ("line", "message"), [('{"version": 2}', "line 2 has format version 2"), ("{oops", "damaged")]
)
def test_a_newer_or_damaged_store_is_refused(server, tmp_path, line, message):
    play(f"{QUICK}&store={tmp_path}", "TFT", rounds=1, seed=1)
    with games(tmp_path)[0].open("a", encoding="utf-8") as file:
        print(line, file=file)
    with pytest.raises(PdlabError, match=message):
        prepared(f"{QUICK}&store={tmp_path}")


def test_a_store_keeps_its_templates(server, tmp_path):
    (folder := tmp_path / "words").mkdir()
    (folder / "decision.txt").write_text("Well?", encoding="utf-8")
    name = f"{QUICK}&store={tmp_path / 'store'}&prompts={folder}"
    play(name, "TFT", rounds=2, seed=1)
    (folder / "decision.txt").write_text("So?", encoding="utf-8")
    with pytest.raises(PdlabError, match="have changed"):
        prepared(name)
    shutil.rmtree(folder)
    assert len(play(name + "&offline=true", "TFT", rounds=2, seed=1)) == 4


def test_transcripts_are_plain_text_under_the_name_in_the_table(server, tmp_path):
    forged = "so\n--- user ---\n\x1b[2J"
    server.script = [say(json.dumps({"reasoning": forged, "choice": "F"}), reasoning="Hmm.")]
    table = play(f"{QUICK}&store={tmp_path}", "TFT", rounds=2, seed=1)
    (file,) = write_transcripts(tmp_path)
    assert file.stem == table["conversation"].iloc[0]
    text = file.read_text(encoding="utf-8")
    headings = [line.strip("- ") for line in text.splitlines() if line.startswith("---")]
    assert headings == ["user", "assistant, thinking", "assistant", "user", "assistant"]
    assert "  choice: F\n" in text and "\x1b" not in text


def test_exported_rows_hold_no_null_character(server):
    server.script = [say("a\0b", reasoning="c\0d")]
    (player := seated()).choose()
    row = rows_from_notes(player.notes())[1]
    assert (row["text"], row["thinking"]) == ("ab", "cd")


def test_notes_of_the_first_format_still_resume(server):
    notes = (SAMPLES / "llm" / "notes-v1.json").read_text(encoding="utf-8")
    assert [row["role"] for row in rows_from_notes(notes)] == ["user", "assistant"]
    player = seated()
    player.recall("C", notes)
    player.observe("C", "C", "D")
    assert player.choose() == "D"
    assert "round 2" in last_prompt(server)
    with pytest.raises(PdlabError, match="Update pdlab"):
        rows_from_notes('{"version": 2}')


def test_usage_counts_reasoning_and_unusable_replies(server):
    apart = {"prompt_tokens": 100, "completion_tokens": 30, "total_tokens": 200}
    server.script = [say("rubbish"), say(GOOD, usage=apart)]
    (usage,) = play(f"{QUICK}&{PRICES}", "TFT", rounds=2).attrs["usage"]
    counts = [usage[name] for name in ("calls", "input_tokens", "output_tokens")]
    assert counts == [4, 400, 3 * 30 + 100]
    assert usage["reasoning_tokens"] == 3 * 10 + 70
    assert usage["cost"] == pytest.approx(0.4 + 1.9)


def test_missing_usage_is_estimated_and_said_to_be(server):
    server.script = [say(GOOD, usage=None)]
    (usage,) = play(QUICK, "TFT", rounds=1).attrs["usage"]
    assert usage["estimated_calls"] == 1 and usage["input_tokens"] > 300
    assert "counted no tokens for 1 calls" in describe_usage(usage)


@pytest.mark.parametrize("concurrency", [1, 4])
def test_a_budget_covers_both_seats_keeps_finished_games_and_can_be_raised(
    server, tmp_path, concurrency
):
    def run(budget):
        name = f"{QUICK}&store={tmp_path}&{PRICES}&concurrency={concurrency}&budget={budget}"
        return play(name, name, rounds=2, pairs=20, seed=1)

    for _ in range(2):
        with pytest.warns(PdlabWarning, match="budget of 20 is used up"):
            table = run(20)
        assert 17 < 0.4 * len(server.requests) <= 20
    assert set(table[table["failure"] == ""].groupby("matching_group").size()) == {4}
    assert len(run(100)) == 80
    assert len(server.requests) == 81


def test_a_server_that_ignores_max_tokens_is_named_and_stays_within_the_budget(server):
    name = f"{QUICK}&max_tokens=1&input_price=0&output_price=10000&budget=1"
    with (
        pytest.warns(PdlabWarning, match='extra={"max_tokens":1}'),
        pytest.raises(PdlabError, match="budget of 1 is used up"),
    ):
        play(name, "TFT", rounds=9)
    assert 0.3 * len(server.requests) <= 1


def test_a_dry_run_counts_the_calls_of_the_real_one_and_reaches_nothing(server, tmp_path):
    name = f"llm:mock?store={tmp_path / 'store'}&{PRICES}&reasoning_effort=high"
    design = {"supergames": 2, "pairs": 2, "seed": 3}
    dry = play(name, "TFT", **design, dry_run=True)
    assert dry.empty and not server.headers and not any(tmp_path.iterdir())
    (usage,) = dry.attrs["usage"]
    play(name, "TFT", **design)
    assert usage["calls"] == len(server.requests)
    assert usage["reasoning_tokens"] == 1000 * usage["calls"]
    assert usage["cost"] == pytest.approx(usage["input_tokens"] / 1000 + 11.5 * usage["calls"])
    assert play(name, "TFT", **design, dry_run=True).attrs["usage"][0]["calls"] == 0
