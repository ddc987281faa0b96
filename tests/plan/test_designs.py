"""Parts, people with algorithms, invitations and learning subjects in a plan."""

import json

import numpy as np
import pytest

from analysis.people.simulation import simulate_people
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_lab.config.keys import DEFAULTS
from pdlab.planning.design import keys
from pdlab.planning.design.invitations import invitations
from pdlab.planning.estimates import costs
from pdlab.planning.estimates.comparisons import planned_comparisons, power_of
from pdlab.planning.play.simulation import simulate
from pdlab.planning.study import plan
from tests.plan.support import treatment

SMALL = {"delta": 0.5, "supergames": 4, "most_groups": 6, "seed": 1}
FIXED = {"termination": "fixed", "fixed_length": 5, "supergames": 2}
TWO_PARTS = "low: reward=32 | high: reward=48"
HALVES = {"AllD": 0.5, "AllC": 0.5}


def test_the_keys_that_the_plan_claims_to_follow_exist():
    assert DEFAULTS.keys() >= keys.FOLLOWED | keys.WORDING


def test_practice_takes_time_and_counts_for_nothing_else():
    parts = "warm: practice=true, opponent=AllD | low: reward=32 | high: reward=48, payment=random"
    played = simulate(treatment({"TFT": 1}, 0, parts=parts, **FIXED), 4, 1)
    assert set(played.points.ravel()) == {10 * 32 + 5 * 48}
    assert set(played.rounds) == {30} and set(played.all_rounds) == {1}
    assert set(played.parts[0].all_rounds.rates) == {0.2}


def test_the_rounds_of_parts_add_up():
    planned = treatment(parts="a: delta=0.5 | b: delta=0.75, termination=block", supergames=5)
    exact = costs.rounds_without_limit(planned)
    assert exact["mean"] == pytest.approx(10 + 5 * 4 / (1 - 0.75**4))
    assert costs.describe(simulate(planned, 3000, 1).rounds) == pytest.approx(exact, abs=1)


def test_set_lengths_follow_the_parts_in_either_order():
    lists = "1,2; 3,1; 2,2; 1,4"
    config = {"part_order": "counterbalanced", "supergames": 1, "delta": 0.5, "lengths": lists}
    played = simulate(treatment(parts=TWO_PARTS, **config), 4, 1)
    assert [part.rounds.tolist() for part in played.parts] == [[1, 3, 2, 1], [2, 1, 2, 4]]


@pytest.mark.parametrize("carry_over", [0, 0.5, 1])
def test_carry_over_is_the_correlation_between_parts(carry_over):
    planned = treatment(HALVES, parts=TWO_PARTS, assume={"carry_over": carry_over}, **FIXED)
    low, high = (part.strategies for part in simulate(planned, 600, 1).parts)
    assert np.corrcoef(low, high)[0, 1] == pytest.approx(carry_over, abs=0.04)


def test_each_part_has_its_own_shares_and_the_groups_correlation():
    shares = [{"AllC": 0.2, "AllD": 0.8}, {"AllD": 0.3, "AllC": 0.7}]
    planned = treatment(shares, 0, parts=TWO_PARTS, correlation=0.3, **FIXED)
    low, high = (part.all_rounds.rates for part in simulate(planned, 2000, 1).parts)
    assert (low.mean(), high.mean()) == pytest.approx((0.2, 0.7), abs=0.02)
    assert low.var() == pytest.approx(0.16 * (1 + 9 * 0.3) / 10, rel=0.12)


@pytest.mark.parametrize(("size", "test"), [(10, "Wilcoxon signed-rank"), (4, "paired t")])
def test_parts_are_tested_in_pairs_and_the_test_keeps_its_level(size, test):
    config = {"parts": "short: delta=0.5 | long: delta=0.75", "matching_group_size": size}
    planned = treatment(HALVES, correlation=0.2, supergames=4, **config)
    (comparison,) = planned_comparisons([planned])
    curve = power_of(comparison, {planned.name: simulate(planned, 4000, 1)}, 1, 12, 1)
    curve = curve.query("measure == 'all rounds' and groups >= 8")
    rates = curve[["power", "false_alarms"]].to_numpy()
    assert set(curve["test"]) == {test}
    assert 0.025 < rates.min() <= rates.max() < 0.07


def test_a_plan_of_parts(quick):
    parts = f"warm: practice=true, opponent=TFT | {TWO_PARTS}"
    config = {"parts": parts, "part_order": "counterbalanced"}
    result = plan(config, population=["AllD=1", "AllC=1"], effect=0.3, groups=6, **SMALL)
    planned = result.power.query("planned and measure == 'first rounds'")
    assert planned["versus"].tolist() == ["part high", "part low +0.30"]
    assert planned["paired"].all() and planned["power"].iloc[0] == 1
    assert result.recovery["treatment"].unique().tolist() == ["part low", "part high"]
    assert result.lab_sessions[0]["subjects"] == 60
    assert "groups that play both" in str(result)
    json.dumps(result.to_dict())


def test_arms_with_different_lengths_are_remarked_on(quick):
    def remarks(**config):
        result = plan(treatments="a: reward=32 | b: reward=48", **config, **SMALL)
        return "play different lengths" in " ".join(result.notes)

    assert remarks() and not remarks(same_lengths=True)


@pytest.mark.parametrize(
    ("config", "cooperation"),
    [
        ({"delegates": "AllC; AllD"}, 0.6 / 2),
        ({"delegates": "AllC", "delegation": "override"}, 0.6 * 0.25),
        ({"adviser": "AllC"}, 0.25),
        ({"adviser": "AllC", "delegates": "AllC"}, 0.6 + 0.4 * 0.25),
    ],
)
def test_proposals_are_taken_as_often_as_assumed(config, cooperation):
    planned = treatment({"AllD": 1}, 0, assume={"delegate": 0.6, "follow": 0.25}, **config, **FIXED)
    played = simulate(planned, 300, 1, record=True)
    assert played.all_rounds.mean() == pytest.approx(cooperation, abs=0.025)
    delegated = (played.parts[0].decisions["decided_by"] == "delegate").mean()
    binds = "delegates" in config and "delegation" not in config
    assert delegated == pytest.approx(0.6 * binds, abs=0.025)


def test_an_adviser_sees_the_true_history(tmp_path):
    (file := tmp_path / "copy.py").write_text(
        "from pdlab import Player\n"
        "class Copy(Player):\n"
        "    last = 'C'\n"
        "    def choose(self): return self.last\n"
        "    def observe(self, intended, action, partner_action): self.last = partner_action\n"
    )
    config = {"assume": {"follow": 0.7}, "noise": 0.1, **FIXED}
    own, built_in = (treatment(adviser=name, **config) for name in (f"python:{file}", "TFT"))
    assert (simulate(own, 5, 1).points == simulate(built_in, 5, 1).points).all()


def test_a_binding_plan_never_trembles_and_is_only_watched():
    config = {"plans": "menu", "plan_binding": True, "watch_seconds": 2, "step_seconds": 20}
    played = simulate(
        treatment({"TFT": 1}, 0.3, assume={"answer_seconds": 3600}, **config, **FIXED), 5, 1
    )
    assert set(played.all_rounds) == {1}
    assert 60 * played.minutes == pytest.approx(2 * (20 + 5 * 2 + 10))


@pytest.mark.parametrize(("before", "chats"), [("supergame", 2), ("round", 10)])
def test_a_free_chat_takes_its_time(before, chats):
    silent = simulate(treatment(**FIXED), 5, 1)
    talking = simulate(treatment(chat="free", chat_before=before, chat_seconds=30, **FIXED), 5, 1)
    assert talking.minutes - silent.minutes == pytest.approx(chats / 2)


def test_a_passive_subject_earns_the_bots_points():
    played = simulate(
        treatment({"AllD": 1}, 0, opponent="AllC", passive_subject=True, **FIXED), 3, 1
    )
    assert np.sort(played.points).tolist() == [[120] * 5 + [500] * 5] * 3
    assert set(played.parts[0].all_rounds.choices.sum(axis=1)) == {5 * 10}


def test_the_stated_share_of_groups_meets_bots():
    config = {"opponent": "AllD", "bot_chance": 0.25, "partner_info": "chance"}
    played = simulate(treatment({"TFT": 1}, 0, **config, **FIXED), 200, 1)
    assert (played.all_rounds < 1).mean() == 0.25


def test_strategies_are_recovered_from_signals_and_own_choices(quick):
    config = {"monitoring": "private", "signal_error": 0.25, "delegates": "AllD"}
    result = plan(population="TFT=1", tremble=0.01, **config, **SMALL | {"delta": 0.75})
    assert result.recovery.set_index("strategy").loc["TFT", "mean"] > 0.95
    assert result.treatments[0]["theory"]["delta_rd"] is None
    assert "gives no verdict" in " ".join(str(result).split())


@pytest.mark.parametrize(
    ("config", "assume"),
    [
        ({}, {"show_up": 0.8}),
        ({"grouping": "arrival"}, {"show_up": 0.8, "qualify": 0.7}),
        ({"grouping": "arrival", "matching_group_size": 4}, {"show_up": 1, "finish": 0.9}),
    ],
)
def test_the_invitations_are_the_fewest_that_fill_the_groups(config, assume):
    planned, random = treatment(assume=assume, **config), np.random.default_rng(1)
    guesses, invite = planned.guesses, invitations([planned], [10]).invite

    def filled(invited):
        available = guesses.show_up * (guesses.qualify if config else 1)
        groups = random.binomial(invited, available, 200_000) // planned.people
        return (random.binomial(groups, guesses.finish**planned.people) >= planned.groups).mean()

    assert filled(invite - 1) < 0.95 <= filled(invite)


def test_nobody_spare_is_invited_where_all_come():
    found = invitations([treatment(assume={"show_up": 1})], [10])
    assert (found.invite, found.spares, found.chance_without_spares) == (40, 0, 1)


def test_learners_play_as_the_model_does_elsewhere():
    played = simulate(treatment("irl-sg", delta=0.75, supergames=8), 600, 1)
    table = simulate_people(
        "irl-sg", Game(delta=0.75), supergames=8, subjects=10, groups=600, seed=2
    )
    rates = (table["action"] == "C").groupby(table["matching_group"]).mean()
    assert played.all_rounds.mean() == pytest.approx(rates.mean(), abs=0.02)
    assert played.all_rounds.std() == pytest.approx(rates.std(), rel=0.15)


def test_learners_learn_from_a_bot_and_remember_it_in_the_next_part():
    def opening(bot):
        planned = treatment("irl-sg", parts=f"bot: opponent={bot} | people: ", delta=0.75)
        return simulate(planned, 100, 1).parts[1].first_rounds_by_supergame[0]

    assert opening("TFT") > opening("AllD") + 0.1


def test_a_plan_for_people_who_learn_from_a_pilot(quick, monkeypatch, tmp_path):
    monkeypatch.setattr("pdlab.planning.study._GROUPS", (400, 400))
    monkeypatch.setattr("pdlab.planning.estimates.imagined._TRIAL_WORK", 500_000)
    monkeypatch.setattr("pdlab.planning.estimates.imagined._TOLERANCE", 0.004)
    truth = "irl-sg?p_cc=0.8"
    pilot = simulate_people(truth, Game(delta=0.75), supergames=10, groups=6, seed=1)
    result = plan(population="person:irl-sg", pilot=pilot, effect=0.15, **SMALL)
    population = result.treatments[0]["population"]
    assert population["parameters"]["p_cc"] == pytest.approx(0.8, abs=0.04)
    assert abs(result.power["difference"].iloc[0]) == pytest.approx(0.15, abs=0.025)
    assert result.recovery.empty and "keep one strategy" not in str(result)
    result.save(tmp_path / "plan.html")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"assume": {"showup": 0.5}}, "Did you mean show_up"),
        ({"assume": {"follow": 2}}, "follow"),
        ({"groups": 2, "subjects": 20}, "either the subjects or"),
        ({"population": "person:bset"}, "Did you mean best"),
        ({"population": "person:best", "tremble": 0.1}, "errs by itself"),
        ({"population": "person:best", "correlation": 0.1}, "bring their own"),
        ({"population": "person:fit.json", "pilot": "pilot.csv"}, "has its values already"),
        ({"population": ["person:best", "TFT=1"], "parts": TWO_PARTS}, "one model"),
        ({"population": ["TFT=1"] * 3, "parts": TWO_PARTS}, "one for each part"),
    ],
)
def test_bad_input_is_named(arguments, message):
    with pytest.raises(PdlabError, match=message):
        plan(**arguments)
