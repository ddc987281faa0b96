"""Fitting and scoring."""

import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

from analysis.people.errors import clustered_mean
from pd_people.catalogue import MODELS
from pdlab import (
    Game,
    Parameter,
    PdlabError,
    PdlabWarning,
    Person,
    Rules,
    fit_people,
    load_people,
    play,
    predict,
    read_decisions,
    report,
    sfem,
    simulate_people,
)
from tests.support import pdlab

GAMES = Game(32, 0.5), Game(48, 0.75)
DBF_COLUMNS = "subject=id,supergame=match,action=coop,session=date"


def experiment(people, groups=3, supergames=12, subjects=10):
    tables = [
        simulate_people(
            people, game, supergames=supergames, subjects=subjects, groups=groups, seed=seed
        )
        for seed, game in enumerate(GAMES)
    ]
    return pd.concat(tables, ignore_index=True)


@pytest.fixture(scope="module")
def table():
    return read_decisions(experiment("irl-sg"))


@pytest.fixture(scope="module")
def dbf(shared):
    return read_decisions(shared / "data" / "DBF2011.txt", columns=DBF_COLUMNS)


def test_irl_sg_gives_the_known_estimate(dbf):
    score = predict(dbf, "irl-sg", hold_out="none")["irl-sg"]
    expected = [-0.3147, 2.8990, 0.0604, 0.9688, 0.3486, 0.0517]
    assert list(score.parameters.values()) == pytest.approx(expected, abs=1e-4)
    assert score.log_likelihood == pytest.approx(-12_623.164, abs=1e-3)
    assert score.parameters == pytest.approx(load_people("irl-sg").parameters, abs=1e-4)


def test_best_beats_irl_sg_on_treatments_that_it_never_saw(dbf):
    result = predict(dbf, "irl-sg,best", hold_out="delta")
    assert len(result["best"].parameters) <= 20
    assert result["best"].held_out_log_loss < 0.72 * result["irl-sg"].held_out_log_loss
    assert result["best"].parameters == pytest.approx(load_people("best").parameters, abs=0.01)


def test_models_that_need_the_game_are_not_fitted_without_it(shared):
    file = shared / "data" / "FRD2012.csv"
    with pytest.warns(PdlabWarning, match="irl-sg, best can't be fitted.*--delta and --payoffs"):
        result = predict(file, "sfem:frd2012,irl-sg,best", hold_out="none")
    assert [score.model for score in result] == ["sfem:frd2012"]
    assert len(result.rows) == 13_126
    with pytest.raises(PdlabError, match="don't state the game's R, S, T, P"):
        fit_people(file, "best", delta=7 / 8)


@pytest.mark.parametrize("model", MODELS)
def test_each_model_recovers_its_own_parameters(model):
    name = model
    if model.startswith("actr"):  # The shipped fits lie on bounds, where there is no error.
        starts = [key for key in load_people(model).parameters if key.startswith("start")]
        values = [f"{key}={2 + number % 3}" for number, key in enumerate(starts)]
        name = f"{model}?decay=0.5&noise=0.4&lapse=0.05&{'&'.join(values)}"
    truth = load_people(name)
    data = experiment(truth, groups=8, supergames=12, subjects=14)
    score = predict(data, model, hold_out="none")[model]
    assert score.converged
    for key, error in score.standard_errors.items():
        allowed = 0.02 if np.isnan(error) else 4 * error
        if not np.isnan(error) or key in truth.model.shares:
            assert score.parameters[key] == pytest.approx(truth.parameters[key], abs=allowed), key
    assert np.abs(score.chances - data["chance"]).mean() < 0.02


@pytest.mark.parametrize("window", [None, "last:3"])
def test_sfem_has_the_likelihood_of_the_strategy_estimate(table, window):
    (estimate,) = sfem(table, by="", window=window)
    score = predict(table, "sfem", hold_out="none", window=window)["sfem"]
    assert score.log_likelihood == pytest.approx(estimate.log_likelihood, abs=0.01)
    assert score.parameters["AllD"] == pytest.approx(estimate.shares["AllD"], abs=1e-3)


def test_a_held_out_chance_is_that_of_a_fit_without_its_fold(table):
    score = predict(table, "constant", hold_out="treatment")["constant"]
    first = (table["treatment"] == GAMES[0].label).to_numpy()
    other = (table["action"][~first] == "C").mean()
    assert score.held_out_chances[first] == pytest.approx(other, abs=1e-3)
    made = np.where(table["action"] == "C", score.held_out_chances, 1 - score.held_out_chances)
    assert score.held_out_log_loss == pytest.approx(-np.log(made).mean())
    assert score.held_out_accuracy == (made > 0.5).mean()


def test_altering_a_held_out_choice_leaves_its_prediction(table):
    """Only the searches' tolerance lets anything through, as they start at the fit to all."""
    group = (table["treatment"] == GAMES[1].label) & (table["matching_group"] == 1)
    late = group & (table["supergame"] >= 6)
    altered = table.copy()
    altered.loc[late, ["action", "partner_action"]] = "D"
    known = group & ~late | late & (table["supergame"] == 6) & (table["round"] == 1)
    before, after = (
        predict(data, "irl-sg")["irl-sg"].held_out_chances for data in (table, altered)
    )
    assert after[known] == pytest.approx(before[known], abs=1e-3)


def test_standard_errors_are_the_jackknifes(table):
    score = predict(table, "constant", hold_out="none")["constant"]
    cooperated = (table["action"] == "C").to_numpy(float)
    units = table.groupby(["treatment", "matching_group"]).ngroup().to_numpy()
    assert score.standard_errors["p"] == pytest.approx(
        clustered_mean(cooperated, units).standard_error, rel=1e-3
    )
    even = np.repeat(np.arange(6), 50)
    sandwich = sm.OLS(cooperated[:300], np.ones(300)).fit("pinv", "cluster", {"groups": even})
    assert clustered_mean(cooperated[:300], even).standard_error == pytest.approx(sandwich.bse[0])


@pytest.mark.parametrize("sizes", [[100] * 3, [50, 60, 100, 120, 200, 300], [80, 200] * 9])
def test_the_test_between_models_holds_its_level(sizes):
    generator = np.random.default_rng(1)
    units = np.repeat(np.arange(len(sizes)), sizes)
    gains = generator.normal(size=(1500, len(sizes)))[:, units]
    gains += generator.normal(size=gains.shape)
    assert 0.03 < np.mean([clustered_mean(one, units).p < 0.05 for one in gains]) < 0.07


def test_the_true_model_wins_beyond_chance(table):
    result = predict(table, "constant,irl-sg,irl-sg?p_cc=0.6")
    pairs = result.comparisons().set_index(["better", "worse"])
    assert pairs.loc[("irl-sg", "constant"), "p"] < 0.05
    assert (pairs["p_holm"] >= pairs["p"]).all()
    assert "p_cc" not in result["irl-sg?p_cc=0.6"].parameters


def test_one_game_leaves_the_effect_of_the_game_open(table):
    score = predict(table[table["treatment"] == GAMES[1].label], "irl-sg")["irl-sg"]
    assert "beta" in score.undetermined
    assert np.isnan(score.standard_errors["beta"])
    assert score.standard_errors["p_cc"] < 0.05


def test_a_window_scores_late_choices_from_their_whole_history(table):
    fixed = "irl-sg?alpha=0&beta=1&lambda=0.1&p_cc=0.9&p_mixed=0.3&p_dd=0.1"
    whole, late = (predict(table, fixed, window=one).models[0] for one in (None, "last:2"))
    assert late.chances.tolist() == whole.chances[table["supergame"] > 10].tolist()


def test_under_monitoring_the_history_is_the_signal():
    rules = Rules(GAMES[1], monitoring="private", signal_error=0.3)
    data = simulate_people("memory-one?p_cc=1&p_cd=0", rules, supergames=30, groups=2, seed=1)
    assert fit_people(data, "memory-one").parameters["p_cd"] < 0.001


def test_fitting_to_paths_forecasts_them_better():
    data = experiment("best", groups=3, supergames=8)
    fixed = "irl-sg?p_cc=0.97&p_mixed=0.35&p_dd=0.05&lambda=0.1"
    to_paths = fit_people(data, fixed, fit="paths", seed=1)
    assert to_paths.method == "paths"
    for game in GAMES:
        own = data[data["treatment"] == game.label]
        again = simulate_people(to_paths, game, supergames=8, groups=100, seed=1)
        assert (again["action"] == "C").mean() == pytest.approx(
            (own["action"] == "C").mean(), abs=0.1
        )


def test_paths_are_refused_where_they_would_simulate_another_game():
    noisy = simulate_people("irl-sg", Rules(GAMES[0], noise=0.2), supergames=3, groups=2, seed=1)
    with pytest.raises(PdlabError, match="a column called noise"):
        fit_people(noisy.drop(columns="noise"), "irl-sg", fit="paths")
    with pytest.raises(PdlabError, match="have signals"):
        fit_people(noisy.assign(signal="C"), "irl-sg", fit="paths")


def test_a_pilot_of_one_group_is_scored_by_subject_and_not_tested():
    pilot = simulate_people("irl-sg", GAMES[1], supergames=6, subjects=6, seed=1)
    result = predict(pilot, "constant,irl-sg")
    assert result.folds.count == 6
    assert result.comparisons()["p"].isna().all()
    assert "Standard errors need two or more clusters" in str(result).replace("\n", " ")


def test_fits_by_subject_find_subjects_who_differ():
    kinds = [experiment(f"constant?p={p}", 1, 20).assign(session=p) for p in (0.2, 0.8)]
    result = predict(pd.concat(kinds), "constant", by_subject=True, hold_out="none")
    own = result["constant"].by_subject
    assert own.own_log_loss < own.pooled_log_loss - 0.1
    subjects = result.subject_table()
    assert ((subjects["p"] > 0.5) == (subjects["session"].astype(float) > 0.5)).all()


class MemoryOne(Person):
    parameters = dict.fromkeys(("first", "CC", "CD", "DC", "DD"), Parameter.chance(0.5))

    def begin(self, rules):
        self.last = "first"

    def chance(self):
        return self.values[self.last]

    def observe(self, intended, action, partner_action):
        self.last = action + partner_action


def test_a_users_model_is_scored_as_a_built_in_one(table):
    own, built_in = predict(table, [MemoryOne, "memory-one"], hold_out="treatment")
    assert own.held_out_log_loss == pytest.approx(built_in.held_out_log_loss)


def test_players_who_never_vary_can_be_fitted():
    data = play("AllD", "AllD", GAMES[0], pairs=3, supergames=5, seed=1)
    for score in predict(data):
        assert score.held_out_accuracy == 1 or score.model == "belief-learning"
        assert np.isfinite(list(score.parameters.values())).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": "irl"}, "Unknown model of people"),
        ({"models": ""}, "Unknown model of people"),
        ({"models": "sfem?TFT=0.5"}, "can't be fixed"),
        ({"models": "sfem:SemiGrim+AllD"}, "pure strategies"),
        ({"hold_out": "sesion"}, "Unknown column"),
        ({"hold_out": "S"}, "just one S"),
        ({"fit": "bayes"}, "Unknown way to fit"),
        ({"payoffs": (1, 2, 3, 4)}, "no prisoner's dilemma"),
    ],
)
def test_wrong_options_are_explained(table, options, message):
    with pytest.raises(PdlabError, match=message):
        predict(table, **options)


def test_the_command_prints_saves_and_draws(table, tmp_path):
    table.to_csv(tmp_path / "d.csv", index=False)
    done = pdlab(
        *("predict", "d.csv", "--models", "constant,irl-sg", "--format", "json"),
        *("--save", "fits", "--out", "page.html", "--by-subject", "own.csv"),
        cwd=tmp_path,
    )
    constant, irl_sg = json.loads(done.stdout)["models"]
    assert irl_sg["held_out_log_loss"] < constant["held_out_log_loss"]
    assert load_people(tmp_path / "fits" / "irl-sg.json").parameters == irl_sg["parameters"]
    assert len(pd.read_csv(tmp_path / "own.csv")) == 2 * 60
    assert (tmp_path / "page.html").read_text("utf-8").count("<img") == 2


def test_the_report_has_the_section_on_request(table):
    page = report(table[table["supergame"] < 4], models="constant,memory-one", bootstrap=0)
    assert page.tables["models-scores"]["model"].tolist() == ["memory-one", "constant"]
    assert "models-calibration" in page.figures


def test_payoffs_that_the_data_lack_can_be_given_as_gain_and_loss(table):
    one_game = table[table["treatment"] == table["treatment"].iloc[0]]
    bare = one_game.drop(columns=["R", "S", "T", "P"]).assign(treatment="only")
    by_name, by_number, another_game = (
        predict(bare, "irl-sg", payoffs=payoffs)["irl-sg"].parameters
        for payoffs in ("g=0.5,l=1", (1, -1, 1.5, 0), "g=1,l=0.5")
    )
    assert by_name == by_number != another_game
