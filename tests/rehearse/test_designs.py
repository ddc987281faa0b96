"""Every shipped design, through the real pages and sockets."""

import runpy

import pytest

from pdlab.rehearsal import script
from pdlab.rehearsal.comparison import compare
from pdlab.rehearsal.crowd import Crowd
from pdlab.rehearsal.experimenter import read_rows
from tests.llm.mock_server import MockServer
from tests.rehearse.playing import passed, prepare
from tests.support import ROOT

SETTINGS = runpy.run_path(str(ROOT / "settings.py"))
CONFIGS, PRESETS = SETTINGS["SESSION_CONFIGS"], SETTINGS["PRESETS"]
NAMES = [config["name"] for config in CONFIGS]
TWO_ARMS = ("pd_treatments", "pd_parts", "pd_delegation", "pd_chat", "pd_monitoring")
SMALL = {
    "pd_mixed": (6, {}),
    "pd_opponents": (4, {}),
    **dict.fromkeys(TWO_ARMS, (4, {"matching_group_size": 2})),
    "pd_disclosure": (8, {"matching_group_size": 2}),
    "pd_block": (4, {"matching_group_size": 4}),
    "pd_metacognition": (2, {"fixed_length": 2}),
    "pd_three": (3, {"matching_group_size": 3, "certain_rounds": 2}),
    "bertrand": (12, {"delta": 0.3}),
    "public_goods": (4, {"matching_group_size": 4, "delta": 0.6}),
    "pd_strangers": (4, {"delta": 0.6}),
    "battle": (2, {"matching_group_size": 2, "fixed_length": 3}),
}


@pytest.mark.parametrize("config", NAMES[: 1 - len(PRESETS)])
def test_a_shipped_config_passes(server, config):
    """Of the presets, which differ only in δ and R, one is enough."""
    subjects, keys = SMALL.get(config, (2, {"matching_group_size": 2}))
    supergames = 3 if NAMES.index(config) < NAMES.index("battle") else 2
    supergames = 5 if config == "pd_metacognition" else supergames  # One for each opponent.
    performance = prepare(server, subjects, config, supergames=supergames, **keys)
    performance.play()
    rows = read_rows(passed(performance).exports["decisions"])
    seated = [row for row in rows if row["player_type"] == "human" or row.get("passive_subject")]
    assert len(seated) == performance.script.decisions


def test_a_bad_network_costs_nothing_where_three_move_in_order_and_are_rematched(server):
    keys = {"game": "logit?players=3", "moves": "sequential", "matching": "each_round"}
    keys |= {"certain_rounds": 3, "discounted": True, "delta": 0.5, "supergames": 2}
    performance = prepare(server, 6, "bertrand", faults=True, treatments="", **keys)
    performance.play()
    tables = {name: read_rows(text) for name, text in passed(performance).exports.items()}
    rows = tables["decisions"]

    def found(changed):
        findings = compare(
            performance.script.lab, performance.records, tables | {"decisions": changed}
        )
        return {finding.kind for finding in findings}

    assert "lost" in found(rows[1:])
    for column, value in (("payoff", "0.25"), ("role", "4"), ("others_actions", "1.4277;1.4277")):
        assert "altered" in found([rows[0] | {column: value}, *rows[1:]])


def test_someone_who_finds_no_group_gets_the_fee(server, monkeypatch):
    monkeypatch.setattr(script, "_LEFT_OVER_SECONDS", 5)
    performance = prepare(server, 3, "pd_online", supergames=1, matching_group_size=2)
    performance.play()
    paid = read_rows(passed(performance).exports["payments"])
    assert [row["amount"] for row in paid if row["status"] == "no_group"] == ["4.00"]


def test_in_a_crowd_that_leaves_nobody_waits_too_long_and_all_are_paid_right(server, monkeypatch):
    monkeypatch.setattr(script, "_LEFT_OVER_SECONDS", 5)
    keys = {"supergames": 2, "lengths": "3,2;" * 6, "delta": 0.6, "round_seconds": 3.0}
    performance = prepare(server, 24, "pd_online", crowd=Crowd(2, 0.1, 0.4), **keys)
    performance.play()
    subjects = read_rows(passed(performance).exports["subjects"])
    assert len({row["left_at"] for row in subjects}) >= 4


def test_subjects_who_miss_deadlines_are_accounted_for(server):
    keys = {"round_seconds": 0.3, "missed_deadlines": 1, "fixed_length": 20, "supergames": 1}
    performance = prepare(server, 2, "pd_short", think=(0, 0.7), termination="fixed", **keys)
    performance.play()
    result = performance.result()
    assert result.problems == []
    assert "deadline" in {row["decided_by"] for row in read_rows(result.exports["decisions"])}


def test_a_language_model_plays_in_the_lab(server):
    with MockServer() as model:
        keys = {"opponent": model.player(), "termination": "fixed", "fixed_length": 3}
        performance = prepare(server, 2, "pd_vs_bot", supergames=1, **keys)
        performance.play()
    rows = read_rows(passed(performance).exports["decisions"])
    assert [row["decided_by"] for row in rows] == ["player"] * 12
