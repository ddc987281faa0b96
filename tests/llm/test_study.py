"""The study, and the commands as users run them."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pandas as pd
import pytest
from filelock import FileLock

from bots.llm.store import conversation_files, read_records
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Chat
from pdlab.replication.language_models.results import _published
from pdlab.replication.language_models.study import replicate_language_models
from pdlab.simulation.play import play
from pdlab.simulation.trace import trace
from tests.llm.mock_server import error, say
from tests.llm.seats import QUICK
from tests.support import SAMPLES, need, pdlab

STUDY = ("replicate", "language-models")
SMALL = {"deltas": [0.9], "rewards": [40], "games": 4, "rounds": 2, "seed": 1}


@pytest.fixture
def no_page(monkeypatch):
    """Drawing the figures takes most of a small study's time."""
    monkeypatch.setattr("analysis.document.Document.figure", lambda *_: None)


def test_a_killed_study_resumes_and_replays_to_the_same_table(server, tmp_path):
    command = [*STUDY, "llm:mock", "--out", tmp_path, "--concurrency", "2"]
    design = ["--delta", "0.5,0.9", "--reward", "40", "--games", "4", "--rounds", "3"]
    under_way, killed = threading.Event(), threading.Event()

    def hold(reading):
        if len(server.requests) >= 25:
            under_way.set()
            killed.wait()

    server.failure = hold
    server.strategy = lambda reading: "C" if "chance of 90%" in reading.last else "D"
    with subprocess.Popen([sys.executable, "-m", "pdlab", *command, *design]) as process:
        under_way.wait(120)
        process.kill()
    killed.set()
    stored = sum(len(list(read_records(path))) for path in conversation_files(tmp_path))
    assert 23 <= stored <= 24

    result = json.loads(pdlab(*command, "--format", "json").stdout)
    assert result["usage"]["calls"] == 1 + 16 * 4 - stored
    assert result["usage"]["total"]["reasoning_tokens"] == 650
    assert result["complete"]
    cells = [(c["delta"], c["games"], c["cooperation"], c["published"]) for c in result["cells"]]
    assert cells == [(0.5, 4, 0, 0.8134), (0.9, 4, 1, 0.8138)]
    shares = {(row["group"], row["strategy"]): row for row in result["strategies"]}
    assert shares["D9R40", "Grim"]["published"] == 0.264
    assert shares["D9R40", "Grim"]["most"] == pytest.approx(1, abs=0.01)
    assert shares["D9R40", "AllD"]["share"] == pytest.approx(0, abs=0.01)
    assert len(list((tmp_path / "transcripts").iterdir())) == 16
    figures = pd.read_csv(tmp_path / "tables" / "published-figures.csv")
    assert figures["group"][0] == "Cooperation rates (%)"
    assert "gpt-3.5-turbo-0301" in (tmp_path / "report.html").read_text(encoding="utf-8")

    table, contacts = (tmp_path / "decisions.csv").read_bytes(), len(server.headers)
    (tmp_path / "decisions.csv").unlink()
    assert "[26]" in pdlab(*STUDY, "--out", tmp_path, "--offline").stdout
    assert (tmp_path / "decisions.csv").read_bytes() == table
    assert len(server.headers) == contacts


def test_a_study_of_the_first_format_still_replays(tmp_path, no_page):
    sample = SAMPLES / "llm" / "study-v1"
    study = replicate_language_models(None, shutil.copytree(sample, tmp_path / "s"), offline=True)
    columns = ["subject", "round", "action", "cooperate_label", "conversation"]
    expected = pd.read_csv(sample / "decisions.csv")[columns]
    assert study.decisions[columns].to_numpy().tolist() == expected.to_numpy().tolist()


def test_failed_and_unfinished_games_are_told_apart_and_a_study_can_grow(server, tmp_path, no_page):
    server.script = [say("rubbish")] * 3
    money = {"input_price": 0, "output_price": 1e6 / 30, "budget": 10.5, "concurrency": 1}
    with pytest.warns(PdlabWarning, match="3 of 4 games"):
        study = replicate_language_models(QUICK, tmp_path, options=money, **SMALL)
    assert study.cells.loc[0, ["games", "failed", "unfinished"]].tolist() == [1, 1, 2]
    assert not study.to_dict()["complete"]
    assert len(pd.read_csv(tmp_path / "tables" / "failures.csv")) == 3
    with pytest.warns(PdlabWarning, match="1 of 6 games"):
        study = replicate_language_models(QUICK, tmp_path, games=6)
    assert study.cells.loc[0, ["games", "failed", "unfinished"]].tolist() == [5, 1, 0]
    assert len(server.requests) == 1 + 3 + 5 * 4


def test_an_empty_account_says_what_was_used_and_how_to_go_on(server, tmp_path):
    server.script = [None, error(429, code="insufficient_quota")]
    with pytest.raises(PdlabError, match=r"(?s)is empty.*used 2 calls.*resume"):
        replicate_language_models(QUICK + "&concurrency=1", tmp_path, **SMALL)


def test_a_folder_is_not_mixed_up_or_run_twice(server, tmp_path, no_page):
    replicate_language_models(QUICK, tmp_path, **SMALL)
    for player, seed, message in [("llm:other", 1, "player llm:mock"), (QUICK, 2, "seed 1")]:
        with pytest.raises(PdlabError, match=message):
            replicate_language_models(player, tmp_path, seed=seed)
    with FileLock(tmp_path / "study.lock"), pytest.raises(PdlabError, match="running already"):
        replicate_language_models(QUICK, tmp_path)
    (tmp_path / "study.json").unlink()
    with pytest.raises(PdlabError, match="holds other results"):
        replicate_language_models(QUICK, tmp_path)


@pytest.mark.parametrize(
    ("player", "design", "message"),
    [
        ("TFT", {}, "for language models"),
        (None, {}, "Name the player"),
        (None, {"offline": True}, "no study to replay"),
        ("llm:m?store=x", {}, "Leave store out"),
        ("llm:m", {"deltas": [0.5, 0.5]}, "twice"),
        ("llm:m", {"deltas": [1]}, "never end"),
        ("llm:m", {"rewards": [60]}, "no prisoner's dilemma"),
        ("llm:m", {"games": 0}, "games is 0"),
        ("llm:m", {"games": 99_999}, "over the limit"),
    ],
)
def test_a_bad_design_is_refused_before_any_request(server, tmp_path, player, design, message):
    with pytest.raises(PdlabError, match=message):
        replicate_language_models(player, tmp_path / "study", **design)
    assert not server.headers and not any(tmp_path.iterdir())


def test_a_dry_run_needs_no_server_and_writes_nothing(server, tmp_path):
    prices = ["--input-price", 2, "--output-price", 8]
    options = ["--out", tmp_path / "study", "--games", 2, "--dry-run", "--format", "json"]
    (usage,) = json.loads(pdlab(*STUDY, "llm:mock", *prices, *options).stdout)["usage"]
    assert usage["calls"] == 1 + 12 * 2 * 2 * 11
    assert usage["cost"] == (2 * usage["input_tokens"] + 8 * usage["output_tokens"]) / 1e6
    assert not server.headers and not any(tmp_path.iterdir())


def test_a_tournament_with_own_prompts_a_store_and_transcripts(server, tmp_path):
    pdlab("prompts", "words", cwd=tmp_path)
    name = "llm:mock?prompts=words&store=store"
    done = pdlab("tournament", name, "TFT", "AllD", "--rounds", 2, "--seed", 1, cwd=tmp_path)
    assert f"used {len(server.requests):,} calls" in done.stderr
    pdlab("transcripts", "store", cwd=tmp_path)
    written = list((tmp_path / "store" / "transcripts").iterdir())
    assert len(written) == len(conversation_files(tmp_path / "store")) - 1


def test_the_published_values_are_the_papers(shared):
    rates = pd.read_csv(shared / "published" / "llm_cooperation.csv")
    shares = pd.read_csv(shared / "published" / "llm_strategies.csv", index_col=[0, 1])
    ours = _published()
    assert list(100 * ours["cooperation"]) == pytest.approx(list(rates["cooperation_percent"]))
    assert list(ours.index) == list(shares.index)
    for name, column in shares.items():
        assert list(ours[name]) == pytest.approx(list(column / (1 if name == "sigma" else 100)))


def test_a_real_model_plays_a_short_game(tmp_path):
    need(url := os.environ.get("PDLAB_TEST_LLM_URL"), "PDLAB_TEST_LLM_URL names no llama-server")
    # The schema bounds the reasoning, so even this small model's reply can't be cut short.
    name = f"llm:smol?base_url={url}&control_questions=false&reasoning_characters=80&store=store"
    options = ["TFT", "--rounds", 3, "--seed", 1, "--format", "json", "--out"]
    result = json.loads(pdlab("play", name, *options, "live.csv", cwd=tmp_path).stdout)
    assert result["usage"][0]["input_tokens"] > 1000 and not result["usage"][0]["estimated_calls"]
    own = pd.read_csv(tmp_path / "live.csv").query("player_type != 'TFT'")
    records = read_records(tmp_path / "store" / "requests" / f"{own['conversation'][0]}.jsonl")
    chosen = [json.loads(record.reply.text)["choice"] for record in records]
    assert list(own["action"] == "C") == list(own["cooperate_label"] == chosen)
    assert len(own) == 3
    pdlab("play", name + "&offline=true", *options, "replay.csv", cwd=tmp_path)
    assert (tmp_path / "replay.csv").read_bytes() == (tmp_path / "live.csv").read_bytes()


def test_a_real_model_writes_messages_within_the_limit():
    need(url := os.environ.get("PDLAB_TEST_LLM_URL"), "PDLAB_TEST_LLM_URL names no llama-server")
    name = f"llm:smol?base_url={url}&control_questions=false&reasoning_characters=40"
    table = play(name, "TFT", rounds=1, chat=Chat(most_characters=30), notes=True, seed=1)
    assert trace(table)["role"].tolist()[:2] == ["user", "assistant"]
    assert '"message"' in trace(table)["text"][1]
    assert len(table["message"][0]) <= 30
