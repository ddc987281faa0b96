"""The figures that a plan gives with no options: who plays, time, and money."""

import numpy as np
import pytest

from pd_game.errors import PdlabError
from pdlab import Game, fit_people, simulate_people
from pdlab.planning.design.invitations import invitations
from pdlab.planning.study import plan
from tests.plan.support import treatment
from tests.support import ROOT

SMALL = {"delta": 0.5, "supergames": 4, "most_groups": 4, "seed": 1}
FIXED = {"termination": "fixed", "fixed_length": 5, "supergames": 2, "most_groups": 4, "seed": 1}
STEP = """
from pdlab import Question, Step

class Mood(Step):
    name, moment = "mood", "{moment}"

    def asks(self, turn):
        return {asks}

    def questions(self, turn):
        return [Question(name="mood", text="How do you feel?", kind="scale")]
"""


def words(result):
    return " ".join(str(result).split())


def test_subjects_learn_by_default_and_strategies_are_still_estimated(quick):
    default, learning = plan(**SMALL), plan(population="person:best", **SMALL)
    assert default.power.equals(learning.power) and not default.caveat
    assert set(default.recovery.query("share > 0.5")["strategy"]) == {"AllD"}
    assert str(default).startswith("Answer") and "pdlab's own model" in words(default)
    assert words(default).count("The seed is") == 1 and "type_spread" not in str(default)


def test_a_mix_that_the_user_did_not_choose_has_groups_that_differ(quick):
    assert "correlation of 0.16" in words(plan(tremble=0.1, **SMALL))
    assert "drift apart" in plan(population="TFT=1", **SMALL).caveat


def test_a_fit_to_experienced_subjects_is_refused():
    table = simulate_people("irl-sg", Game(), supergames=8, groups=2, seed=1)
    with pytest.raises(PdlabError, match="begin at supergame 6"):
        plan(population=fit_people(table, "irl-sg", window="last:3"), **SMALL)


@pytest.mark.parametrize(
    ("moment", "asks", "answers"),
    [
        ("after_round", "False", 0),
        ("after_round", "turn.round == 1", 2),
        ("after_round", "True", 10),
        ("after_supergame", "'CD' in turn.place.outcomes()", 0),
        ("after_supergame", "'DD' in turn.place.outcomes()", 2),
    ],
)
def test_a_labs_step_takes_time_only_where_it_asks(quick, tmp_path, moment, asks, answers):
    (file := tmp_path / "mood.py").write_text(STEP.format(moment=moment, asks=asks))
    keys = {"population": "AllD=1", "tremble": 0, "subjects": 4, "round_seconds": 6, **FIXED}
    keys |= {"choice_seconds": 3600, "assume": {"answer_seconds": 3600}}
    (found,) = plan(steps=str(file), **keys).treatments
    assert 60 * found["minutes"]["mean"] == pytest.approx(2 * (5 * 6 + 10) + 6 * answers)


@pytest.mark.parametrize("population", [None, "df2011_d75_r40"])
def test_under_advice_the_curve_is_for_the_effect_in_its_label(quick, monkeypatch, population):
    monkeypatch.setattr("pdlab.planning.study._GROUPS", (500, 500))
    monkeypatch.setattr("pdlab.planning.estimates.imagined._TRIAL_WORK", 1_000_000)
    monkeypatch.setattr("pdlab.planning.estimates.imagined._TOLERANCE", 0.004)
    monkeypatch.setattr("pdlab.planning.estimates.recovery._EXPERIMENTS", (8, 8))
    result = plan("pd_advice", folder=ROOT, population=population, most_groups=4, seed=1)
    first = result.power.iloc[0]
    assert first["versus"].endswith("-0.20")
    assert first["difference"] == pytest.approx(-0.2, abs=0.025)
    assert "TFT's 0.33 comes out as" in words(result) and "can tell each" not in words(result)


def test_prolifics_budget_has_its_fee_its_least_pay_and_the_spares(quick):
    keys = {"population": "AllC=1", "tremble": 0, "choice_seconds": 3600, **FIXED}
    keys |= {"assume": {"other_minutes": 60}, "round_seconds": 28}
    result = plan("pd_prolific", folder=ROOT, subjects=40, **keys)
    (found,) = result.lab_sessions
    assert found["least_participation_fee"] == 6 * (60 + 2 + 5) / 60
    fixed, for_points = 6.7 + 2 * 0.15, 400 * 0.002
    assert found["cost"]["mean"] == pytest.approx(40 * (fixed + for_points) * 4 / 3)
    assert found["spares"] == pytest.approx(found["invite"] - 40)
    paid = found["invite"] * fixed + (40 + found["spare_players"]) * for_points
    assert found["budget"] == pytest.approx(paid * 4 / 3, abs=0.01)
    assert "participation_fee of 6.70 GBP" in words(result)


def test_spares_who_fill_a_group_on_arrival_play_and_are_paid():
    planned = treatment(grouping="arrival", matching_group_size=4)
    found, random = invitations([planned], [14]), np.random.default_rng(1)
    come = random.binomial(found.invite, 0.85, 200_000)
    further = np.maximum(random.binomial(come, 0.9) // 4 * 4 - 40, 0).mean()
    assert further > 2 and found.spare_players == pytest.approx(further, abs=0.05)
    assert found.spares_fees == pytest.approx(4 * found.spares + 10 * further, abs=0.5)


def test_the_suggested_rates_equalise_pay(quick):
    keys = {"population": "AllC=1", "tremble": 0, **FIXED | {"fixed_length": 50}}
    result = plan(reward=32, versus={"reward": 48}, **keys)
    assert [one["equal_pay_rate"] for one in result.treatments] == [0.00375, 0.0025]
    assert "pay unequally" in words(result)


def test_the_plan_says_how_many_end_below_zero(quick):
    keys = {"reward": 1, "sucker": -10, "temptation": 10, "punishment": -1, "opponent": "AllD"}
    result = plan(population="AllC=1", tremble=0, subjects=15, **keys, **FIXED)
    assert result.treatments[0]["below_zero"] == 1
    assert "15.0 of a lab session's 15 subjects (100%) end below zero" in words(result)
    endowed = plan(population="AllC=1", tremble=0, endowment=1100, **keys, **FIXED)
    assert endowed.treatments[0]["payment"]["mean"] == pytest.approx(4 + 1000 * 0.003)
    assert "below zero" not in words(endowed) and "accounts for" not in words(endowed)


def test_a_curve_is_labelled_with_the_change_that_was_simulated(quick, monkeypatch):
    monkeypatch.setattr(
        "pdlab.planning.estimates.imagined._TOLERANCE", 0.5
    )  # The trials end at once.
    first = plan(**SMALL).power.iloc[0]
    assert first["versus"] == f"D5R40 {first['difference']:+z.2f}" != "D5R40 +0.20"


def test_the_trial_of_a_step_ends_beside_a_hidden_bot_in_a_menu_chat(quick, tmp_path):
    (file := tmp_path / "mood.py").write_text(STEP.format(moment="after_supergame", asks="True"))
    keys = {"opponent": "human; llm:any", "partner_info": "chance", "chat": "menu"}
    keys |= {"supergames": 2, "delta": 0.5, "population": "TFT=1", "most_groups": 4, "seed": 1}
    notes = plan(steps=str(file), **keys).notes
    assert any("your step mood asked 100%" in note for note in notes)
