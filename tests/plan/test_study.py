"""A plan for a study file: its power, sample size, simulated table and preregistration."""

import json
import warnings

import pytest
from statsmodels.stats.power import TTestIndPower, TTestPower

from analysis.sample import prepare
from analysis.study.answers import answers
from pd_game.errors import PdlabError
from pdlab import read_decisions, read_study, report, write_decisions
from pdlab.planning.study import plan
from tests.lab.room import Room
from tests.support import pdlab

HALVES = {"population": "AllC=0.5,AllD=0.5", "tremble": 0, "seed": 1}
SHORT = {"delta": 0.5, "supergames": 2, "most_groups": 4}
A_AGAINST_B = """
[[hypothesis]]
name = "A is higher"
compare = ["treatment == 'a'", "treatment == 'b'"]
effect = 0.3
"""
NOT_SIMULATED = """
[[hypothesis]]
name = "A is slower"
outcome = "response_ms"
compare = ["treatment == 'a'", "treatment == 'b'"]
"""
HIDDEN = {
    "same_lengths": True,
    "matching_group_size": 4,
    "supergames": 3,
    "factors": {
        "rival": {
            "people": {},
            "told": {"opponent": "AllD"},
            "hidden": {"opponent": "AllD", "bot_chance": 0.5, "partner_info": "chance"},
        },
        "delta": [0.5, 0.75],
    },
}
TELLING = """
title = "Hidden <b>algorithms</b>"

[[hypothesis]]
name = "Telling lowers cooperation"
where = "round == 1"
compare = ["rival == 'told'", "rival == 'hidden' and partner_type != 'human'"]
effect = -0.3

[[regression]]
name = "Table 2"
formulas = ["cooperate ~ rival * C(delta)"]
with_practice = true
"""


@pytest.fixture
def study(tmp_path):
    def written(text):
        (tmp_path / "study.toml").write_text(text, encoding="utf-8")
        return tmp_path / "study.toml"

    return written


def at_planned_size(result, number=0):
    curve = result.hypotheses[number]["power"]
    return next(point for point in curve if point["groups"] == result.sample_size.planned)


@pytest.mark.parametrize(("more", "level"), [("", 0.05), (NOT_SIMULATED, 0.025)])
def test_the_power_is_the_t_tests_after_holms_correction(study, more, level):
    keys = {"treatments": "a: | b:", "opponent": "TFT", "subjects": 20, **SHORT, **HALVES}
    result = plan(study=study(A_AGAINST_B + more), **keys)
    size, point = result.sample_size, at_planned_size(result)
    assert size.needed == pytest.approx(TTestIndPower().solve_power(0.6, None, level, 0.8), abs=4)
    assert size.lab_sessions == -(-size.needed // 10) and size.subjects == 20 * size.lab_sessions
    exact = TTestIndPower().power(0.6, size.planned, level)
    assert point["power"] == pytest.approx(exact, abs=0.035)
    assert point["false_alarms"] == pytest.approx(level, abs=0.015)
    assert result.power.empty and len(result.sequences) == size.lab_sessions
    assert ("can't simulate response_ms" in " ".join(str(result).split())) == bool(more)


def test_a_hypothesis_within_subjects_is_paired(study):
    """A change has the variance 2 × 0.25 × (1 − carry_over)."""
    text = A_AGAINST_B.replace("treatment", "part").replace("0.3", "0.2")
    keys = {"parts": "a: | b:", "opponent": "TFT", "subjects": 40, **SHORT, **HALVES}
    result = plan(study=study(text), lab_sessions=1, **keys)
    exact = TTestPower().power(0.2 / 0.5, 40, 0.05)
    assert at_planned_size(result)["power"] == pytest.approx(exact, abs=0.05)


def test_those_who_meet_the_hidden_bot_are_a_cell_of_their_own(study, monkeypatch):
    """Of 20 groups of four in each hidden treatment, half meet the bot: 80 subjects against 160."""
    monkeypatch.setattr("pdlab.planning.study._GROUPS", (300, 300))
    text = TELLING.replace("-0.3", "-0.15")
    result = plan(HIDDEN, study=study(text), groups=2, lab_sessions=10, most_groups=4, **HALVES)
    exact = TTestIndPower().power(0.3, 80, 0.05, ratio=2)
    assert at_planned_size(result)["power"] == pytest.approx(exact, abs=0.05)
    assert result.sample_size.groups["told-delta0.5"] == 80


def test_the_simulated_table_is_like_the_labs_and_answers_the_study(study, quick, tmp_path):
    path = study(TELLING)
    result = plan(HIDDEN, study=path, groups=2, lab_sessions=3, most_groups=4, seed=1)
    write_decisions(result.simulated_decisions(), tmp_path / "draft.csv")
    with warnings.catch_warnings(action="error"):
        table = read_decisions(tmp_path / "draft.csv")
    people = table[table["player_type"] == "human"]
    assert people.groupby(["session", "treatment", "subject"], observed=True).ngroups == 3 * 48
    assert set(table[table["player_type"] == "AllD"]["action"]) == {"D"}
    assert set(people.query("action == 'C' and partner_action == 'D'")["payoff"]) == {12}
    (answer,) = answers(read_study(path), prepare(table))
    assert [cell.count for cell in answer.cells] == [48, 24]

    room = Room(48, **HIDDEN)
    for _ in range(40):
        room.play()
        room.tick(31)
    real = room.rows()
    assert set(result.simulated_decisions()) <= {*real[0], "demo"}
    for column in ("treatment", "rival", "delta", "partner_type", "partner_info", "supergame"):
        assert set(table[column]) == {row[column] for row in real}


def test_supergames_run_on_through_parts_in_each_order(quick):
    parts = "a: supergames=1 | b: supergames=2"
    result = plan(parts=parts, part_order="counterbalanced", **SHORT, **HALVES)
    played = result.simulated_decisions()[["part", "part_number", "supergame"]].drop_duplicates()
    expected = {("a", 1, 1), ("b", 2, 2), ("b", 2, 3), ("b", 1, 1), ("b", 1, 2), ("a", 2, 3)}
    assert set(played.itertuples(index=False)) == expected


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("round == 1", "rund == 1", "line 6.*Did you mean round"),
        ("'told'", "'tolt'", "line 7.*tolt"),
        ("C(delta)", "C(delt)", "line 10.*Did you mean delta"),
        ('title = "Hidden <b>algorithms</b>"', 'config = "hiden"', "line 2.*session config"),
    ],
)
def test_a_mistake_is_named_with_its_line_before_any_data_exist(study, quick, old, new, message):
    path = study(TELLING.replace(old, new))
    with pytest.raises(PdlabError, match=message) as caught:
        plan(None if "config" in new else HIDDEN, study=path, most_groups=4, **HALVES)
    assert "--subjects" not in str(caught.value)


def test_a_hypothesis_without_an_effect_gets_no_power(study, quick, tmp_path):
    text = A_AGAINST_B.replace("effect = 0.3", "")
    keys = {"treatments": "a: | b:", **SHORT, **HALVES}
    result = plan(study=study(text), **keys)
    assert (result.hypotheses[0]["effect"], result.hypotheses[0]["power"]) == (None, [])
    result.save_preregistration(tmp_path / "text.txt")
    registered = (tmp_path / "text.txt").read_text("utf-8")
    assert "no power is given, as it needs an effect" in registered
    assert "he power is" not in registered
    with pytest.raises(PdlabError, match="line 4"):
        plan(study=study(text.replace("'b'", "'c'")), **keys)


def test_a_study_without_its_config_is_told_to_name_one(study, quick):
    with pytest.raises(PdlabError, match=r'(?s)line 7.*"rival".*add config = "NAME"'):
        plan(study=study(TELLING), **SHORT, **HALVES)


def test_the_command_writes_the_preregistration_and_a_table(study, tmp_path):
    config = HIDDEN | {"name": "hidden", "completion_link": "https://example.org/secret"}
    (tmp_path / "settings.py").write_text(
        f"SESSION_CONFIG_DEFAULTS = {{}}\nSESSION_CONFIGS = [{config!r}]\n"
    )
    path, page, draft = (
        study('config = "hidden"' + TELLING),
        tmp_path / "pre.html",
        tmp_path / "d.csv",
    )
    draft.write_text("session,subject,player_type,round,\nsimulated-1,1,human,1,\n")
    options = "--population", "AllC=0.5,AllD=0.5", "--most-groups", 4, "--seed", 1
    files = "--preregistration", page, "--simulated", draft, "--out", tmp_path / "plan.html"
    done = pdlab("plan", "--study", path, *options, *files, "--format", "json")
    found, fingerprint = json.loads(done.stdout), read_study(path).fingerprint
    (hypothesis,) = found["hypotheses"]
    assert (hypothesis["name"], hypothesis["effect"]) == ("Telling lowers cooperation", -0.3)
    assert hypothesis["power"][0].keys() == {"groups", "power", "false_alarms"}
    assert f'registered = "{fingerprint}"' in " ".join(done.stderr.split())
    text = page.read_text(encoding="utf-8")
    size = found["sample_size"]
    for part in (
        fingerprint,
        "except in Table 2",
        "50% of matching",
        f"{size['subjects']} subjects",
    ):
        assert part in text
    singles = f"or {size['groups']['told-delta0.5']} single subjects where they meet only bots"
    assert singles in (tmp_path / "plan.html").read_text(encoding="utf-8")
    assert "bot_chance" not in text and "secret" not in text and "<b>algorithms" not in text
    assert read_decisions(draft)["session"].nunique() == size["lab_sessions"]
    assert "Give --study too" in pdlab("plan", "--preregistration", page, ok=False).stderr


def test_a_simulated_table_says_so_and_never_joins_real_data(study, quick, tmp_path):
    keys = {"treatments": "a: | b:", "subjects": 20, **SHORT, **HALVES}
    draft = plan(study=study(A_AGAINST_B), lab_sessions=2, **keys).simulated_decisions()
    write_decisions(draft, tmp_path / "draft.csv")
    notes = report(tmp_path / "draft.csv", bootstrap=0).notes
    assert any("not from an experiment" in note for note in notes)
    assert not any("The same ids" in note for note in notes)
    room = Room(2, matching_group_size=2, supergames=1)
    room.play()
    both = read_decisions([room.export(tmp_path / "real.csv"), tmp_path / "draft.csv"])
    assert len(both) == len(room.rows())


def test_a_submitted_preregistration_is_not_replaced(study, tmp_path):
    path, page = study(f'registered = "0123456789abcdef"\n{A_AGAINST_B}'), tmp_path / "pre.html"
    page.write_text("submitted")
    done = pdlab("plan", "--study", path, "--preregistration", page, ok=False)
    assert "isn't replaced" in done.stderr and page.read_text() == "submitted"
