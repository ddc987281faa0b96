"""Session configs, and what subjects are told about them."""

import re
from string import Template

import pytest

from docs import config_tables
from pd_game import PdlabError, PdlabWarning
from pd_lab.config.keys import DEFAULTS
from pd_lab.config.presets import presets
from pd_lab.config.setup import read_setup
from pd_lab.config.texts import read_texts, shipped
from pd_lab.output import column_index
from pd_lab.output.columns import OF_STEPS
from pd_lab.pages.printable import printable
from tests.lab.words import part_of, quiz_of, told
from tests.support import SAMPLES, pdlab


@pytest.mark.parametrize(
    ("config", "subjects", "cause"),
    [
        ({"delta": 1}, 10, "below 1"),
        ({"delta": "0,9"}, 10, "delta is '0,9'"),
        ({"reward": 60}, 10, "T > R > P > S"),
        ({}, 25, "Use 20 or 30 subjects"),
        ({}, 4, "Use 10 subjects"),
        ({}, 5000, "from 1 to 1,000"),
        ({"matching_group_size": 5}, 10, "can't be split into pairs"),
        ({"detla": 0.5}, 10, 'Unknown key "detla". Did you mean delta'),
        ({"matching": "strangers"}, 10, "'random', 'perfect_stranger', 'fixed' or"),
        ({"matching": "Perfect stranger"}, 10, "at most 9 supergames"),
        ({"seed": "1.5"}, 10, "whole number"),
        ({"lengths": "3,4"}, 10, "set supergames to 2"),
        ({"lengths": "3,4", "supergames": 2}, 20, "2 matching groups"),
        ({"bots": "TFT", "bot_share": 0.25}, 10, "2.5 bots"),
        ({"bots": "TFT"}, 10, "go together"),
        ({"opponent": "TFT", "partner_info": "chance"}, 10, "both people and bots"),
        ({"guess_partner": True}, 10, "answer is known"),
        ({"block_length": 5}, 10, "no effect"),
        ({"termination": "block", "fixed_length": 5}, 10, "fixed_length has no effect"),
        ({"belief_rounds": "first"}, 10, "unless there is a belief_prize"),
        ({"bots": "TFT; Human", "bot_share": 0.4}, 6, "can't include human"),
        ({"treatment": "a", "treatments": "b:"}, 10, "either treatment or treatments"),
        ({"treatments": "low, high"}, 20, "Write treatments as"),
        ({"treatments": "a: cooperate_label=X; b: delta=0.5"}, 20, "Write treatments as"),
        ({"treatments": "a: cooperate_label=X, b: delta=0.5"}, 20, "Write treatments as"),
        ({"stand_in": "q"}, 10, "Unknown strategy"),
        ({"defect_label": "a"}, 10, "must differ"),
        ({"completion_link": "javascript:alert(1)"}, 10, "https://"),
        ({"treatments": "a: delta=0.5 | b: detla=0.9"}, 20, "treatment b: Unknown key"),
        ({"treatments": "delta=0.5 | delta=0.9"}, 20, "Write treatments as"),
        ({"treatments": "a: delta=0.5 | b: seed=1"}, 20, "whole lab session"),
        ({"treatments": "a: delta=0.5 | b: delta=0.9"}, 10, "too few"),
        ({"texts_file": "nowhere.toml"}, 10, "Can't read"),
    ],
)
def test_a_wrong_config_is_refused_with_the_cause(config, subjects, cause):
    with pytest.raises(PdlabError, match=cause):
        read_setup(config, subjects)


def test_seeds_are_fresh_unless_given_and_lists_are_doubted():
    assert read_setup({}, 10).seed != read_setup({}, 10).seed
    low, high = (read_setup({"seed": 5, "reward": r}, 20).groups for r in (32, 48))
    assert low == high
    with pytest.warns(PdlabWarning, match="List 2 of lengths is implausible"):
        groups = read_setup({"lengths": [[9, 4, 20], [1, 1, 1]], "supergames": 3}, 20).groups
    assert [group.lengths for group in groups] == [[9, 4, 20], [1, 1, 1]]


@pytest.mark.parametrize(
    ("natural", "plain"),
    [
        ({"lengths": [3, 12, 9], "supergames": 3}, {"lengths": "3,12,9", "supergames": 3}),
        ({"opponent": None, "time_limit_minutes": None}, {"time_limit_minutes": 0}),
        ({"treatments": ["a: delta=0.5"]}, {"treatments": "a: delta=0.5"}),
    ],
)
def test_python_spellings_give_the_same_lab_session(natural, plain):
    first, second = (read_setup({"seed": 1} | keys, 10) for keys in (natural, plain))
    assert first.groups == second.groups
    assert first.designs[0].time_limit_minutes == second.designs[0].time_limit_minutes


def test_how_seats_are_dealt():
    def treatments(config, subjects):
        return [(g.treatment, len(g.subjects)) for g in read_setup(config, subjects).groups]

    bots = {"treatments": "a: opponent=TFT | b: opponent=llm:x?temperature=0; Grim"}
    assert treatments(bots, 4) == [(0, 1), (1, 1)] * 2
    assert treatments({"matching_group_size": 0, "bots": "TFT", "bot_share": 0.5}, 12) == [(0, 12)]
    blocks = {"block_length": 3, "treatments": "a: termination=block | b:"}
    assert treatments(blocks, 20) == [(0, 10), (1, 10)]
    strangers = {"matching": "perfect_stranger", "matching_group_size": 4, "supergames": 7}
    assert treatments(strangers | {"opponent": "TFT; human"}, 4) == [(0, 4)]


def test_the_presets():
    designs = {p["name"]: read_setup(p, 20) for p in presets()}
    assert len(designs) == 18
    assert len(designs["kasberger_d95_r32"].groups) == 2
    (group,) = designs["df2011_d75_r48"].groups
    assert (len(group.subjects), len(group.lengths)) == (20, 80)


@pytest.mark.parametrize(
    ("keys", "said", "unsaid"),
    [
        ({}, ["90%", "10%", "at most 15", "120 minutes", "another participant", "0.30"], ["block"]),
        ({"delta": 0.875, "reward": 32.5}, ["87.5%", "12.5%", "You: 32.5"], ["90%"]),
        ({"opponent": "tft"}, ["not a person", "fixed rule"], ["another participant", "pairs"]),
        ({"opponent": "llm:a:b?temperature=1"}, ["language model", "no answer in time"], []),
        ({"opponent": "axelrod:Random"}, ["It is a computer program."], []),
        ({"termination": "fixed"}, ["exactly 10 rounds"], ["chance"]),
        ({"termination": "block"}, ["blocks of 4", "90%"], []),
        ({"noise": 0.125}, ["12.5%", "opposite option"], []),
        ({"time_limit_minutes": 0}, ["You play 15 matches"], ["minutes"]),
        ({"payment": "random", "round_up_to": 0.5}, ["that match only", "0.50"], ["all matches"]),
        ({"round_seconds": 30, "belief_prize": 8}, ["30 seconds", "8 points"], []),
        (
            {"bots": "TFT", "bot_share": 0.4, "partner_info": "chance"},
            ["including you: 6", "Computer programs: 4", "about 44%"],
            ["you are told which"],
        ),
        ({"language": "de", "delta": 0.875}, ["87,5", "0,30"], [" the "]),
    ],
)
def test_instructions_follow_the_design(keys, said, unsaid):
    text = told(**keys)
    assert [words for words in said if words not in text] == []
    assert [words for words in [*unsaid, "$"] if words in text] == []


def test_the_quiz_asks_nothing_that_has_two_right_answers():
    assert "block" not in [item.name for item in quiz_of(termination="block", block_length=1)]


def test_the_quiz_follows_the_design():
    asked = quiz_of(delta=0.75, reward=48, noise=0.1, matching="fixed", payment="random")
    assert {q.name: q.right for q in asked} == {
        **{"points_alike": "48", "points_own": "12", "points_other": "50", "continue": "0.75"},
        **{"who": "people", "matching": "fixed", "noise": "no", "payment": "random"},
    }
    assert all(q.right in q.options for q in asked)


def test_both_languages_say_the_same_in_neutral_words():
    english, german = shipped("en"), shipped("de")
    assert list(english) == list(german)
    loaded = r"[ck]ooper|defe[ck]t|prisoner|\bgefangen"
    for key, text in english.items():
        assert set(Template(text).get_identifiers()) == set(Template(german[key]).get_identifiers())
        assert not re.search(loaded, f"{text} {german[key]}", re.I)


def test_own_texts_version_1_stay_text():
    part = part_of(cooperate_label="<b>", texts_file=str(SAMPLES / "texts-v1.toml"))
    assert part.say("consent") == "Study 17 pays 4.00\N{NO-BREAK SPACE}EUR, or $5."
    page = printable([part])
    assert "&lt;i&gt;Choices" in page
    assert "<b>" not in page


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('consnet = "x"', "Did you mean consent"),
        ('consent = "$fees"', "Did you mean fee"),
        ('consent = "5 $"', "dollar sign"),
        ("consent = Hello", "line 1"),
        ("version = 2", "has version 2"),
        ('decimal_mark = ""', "can't be empty"),
    ],
)
def test_wrong_texts_name_the_cause(tmp_path, text, cause):
    (tmp_path / "texts.toml").write_text(text)
    with pytest.raises(PdlabError, match=cause):
        read_texts(tmp_path / "texts.toml")


def test_texts_and_instructions_from_the_command_line(tmp_path):
    pdlab("texts", "--language", "DE", cwd=tmp_path)
    assert read_texts(tmp_path / "texts.toml") == shipped("de")
    assert "exists already" in pdlab("texts", cwd=tmp_path, ok=False).stderr
    pdlab("instructions", "--config", "pd_treatments", cwd=tmp_path)
    page = (tmp_path / "instructions.html").read_text("utf-8")
    assert re.findall(r"chance of (\d+)% there is", page) == ["50", "90"]


def test_the_reference_is_current_and_has_each_key_once():
    index = column_index.FILE.read_text("utf-8")
    assert index == column_index.index_text(OF_STEPS), "Run: python docs/config_tables.py"
    for file in config_tables.PAGES:
        page = file.read_text("utf-8")
        assert page == config_tables.with_tables(page), "Run: python docs/config_tables.py"
    rows = re.findall(r"^\| `(\w+)` \|", config_tables.PAGES[0].read_text("utf-8"), re.M)
    assert [key for key in DEFAULTS if rows.count(key) != 1] == []
