"""The designs' sections on what the lab really exports."""

import random

import pytest

from analysis.report import best_responses, build, designs, report
from bots.background import BackgroundBots
from tests.drawn.recount import check_design_sections
from tests.lab.room import Room, patient

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")

DESIGNS = {
    "disclosure": {"opponent": "TFT", "bot_chance": 0.5, "partner_info": "chance"},
    "delegation": {"delegation": "binding", "delegates": "TFT; AllD"},
    "delegated-play": {"delegation": "override", "delegates": "TFT; AllD"},
    "advice": {"adviser": "TFT"},
    "stated-strategies": {
        "plans": "memory_one",
        "parts": "stated: plan_binding=false | binding: plan_binding=true",
    },
    "messages": {"chat": "menu"},
    "learners": {"opponent": "q?learn=true&start=nothing", "keep_bots": True},
    "own-signals": {"monitoring": "public", "signal_error": 0.2},
}


def played(config, subjects=8):
    """A lab session whose subjects choose at random."""
    keys = {"supergames": 3, "delta": 0.75, "matching_group_size": 4, "bot_delay_seconds": 0}
    room = Room(subjects, players=patient(BackgroundBots()), **keys | config)
    generator = random.Random(1)
    for _ in range(60):
        room.play(label=lambda _: generator.choice("AAB"))
        room.wait(3)
    return room


@pytest.mark.parametrize("table", DESIGNS)
def test_each_design_gets_its_table(table, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "SECTIONS", designs.SECTIONS)
    monkeypatch.setattr(build, "DETAILS", [best_responses.add])
    room = played(DESIGNS[table])
    page = report(room.export(tmp_path / "decisions.csv"), bootstrap=0)
    check_design_sections(page, room.rows())
    assert page.tables[table]["share"].between(0, 1).all()
    if table != "learners":  # Nobody knows the best response to a bot that learns.
        assert page.tables["strategy-payoffs"]["payoff"].between(12, 50).all()
        assert page.html().count("<h2") == 2


def test_a_disclosed_bot_is_tested_against_a_hidden_one_and_against_people(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "SECTIONS", designs.SECTIONS)
    monkeypatch.setattr(build, "DETAILS", [])
    hidden = {"opponent": "TFT", "bot_chance": 0.5, "partner_info": "chance"}
    config = {"factors": {"rival": {"people": {}, "told": {"opponent": "TFT"}, "hidden": hidden}}}
    page = report(played(config, subjects=24).export(tmp_path / "decisions.csv"), bootstrap=0)
    tests = page.tables["disclosure-tests"]
    pairs = {frozenset(pair) for pair in zip(tests["first"], tests["second"], strict=True)}
    told = "algorithm, told who it is, explained: its kind"
    assert {told, "algorithm, told an algorithm with 50% chance, explained: its kind"} in pairs
    assert {told, "person, told who it is"} in pairs
    assert len(pairs) == 4


def test_the_disclosure_table_tells_whether_a_subject_watched(tmp_path, monkeypatch):
    monkeypatch.setattr(build, "SECTIONS", designs.SECTIONS)
    monkeypatch.setattr(build, "DETAILS", [])
    config = DESIGNS["disclosure"] | {"passive_subject": True}
    page = report(played(config, subjects=16).export(tmp_path / "decisions.csv"), bootstrap=0)
    cells = page.tables["disclosure"][["partner", "passive"]].drop_duplicates()
    assert sorted(cells.to_numpy().tolist()) == [["algorithm", "yes"], ["person", "no"]]
    _, all_rounds = page.tables["disclosure-tests"].itertuples()
    assert (all_rounds.first_units, all_rounds.second_units) == (2, 4)
