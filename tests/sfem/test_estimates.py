from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from analysis.sfem import sfem, simulate_subjects
from analysis.sfem.fitting import newton
from analysis.sfem.fitting.likelihood import make_problem
from analysis.sfem.fitting.maximum import maximise
from analysis.sfem.models.counts import Counts
from analysis.sfem.models.model import make_model
from analysis.sfem.results import JointFit, describe
from pd_game.dilemma.catalogue import strategy_set
from pd_game.dilemma.strategies import State, Strategy
from pd_game.errors import PdlabError, PdlabWarning
from pdlab.simulation.play import play
from tests.report.tables import played, together

SHARES = {"AllD": 0.5, "TFT": 0.3, "AllC": 0.2}


def truth(table):
    return table.groupby("subject")["strategy"].first().value_counts(normalize=True).to_dict()


def fit_errors(errors, choices, strategies):
    """The fit to each subject's numbers of errors under each strategy."""
    model, wrong = make_model(strategy_set(strategies)), np.array(errors, np.int32)
    counts = Counts(np.stack([wrong, choices - wrong], axis=2)[:, :, None, :])
    joint = JointFit(model, maximise(make_problem(model, [counts])))
    return describe(joint, [("all", {}, choices * len(wrong))])[0]


def test_df2011_gives_the_published_maximum(shared):
    published = pd.read_csv(shared / "published/df2011_sfem.csv", index_col="treatment")
    six, full = (sfem(shared / "data/DF2011.csv", name) for name in ("df2011", "all"))
    for treatment, row in published.iterrows():
        group = six[treatment]
        assert group.shares == approx(row[list(group.shares)].to_dict(), abs=1e-3)
        assert group.log_likelihood == approx(row["loglik"], abs=1e-4)
        assert full[treatment].log_likelihood == approx(row["loglik_25_strategies"], abs=1e-4)
        assert group.certified and group.gap < 1e-5 and not group.unidentified
    assert full["D5R48"].unidentified == ("TF2T", "2TF2T")
    assert full["D5R48"].ranges["TF2T"] == approx((0, 0.075), abs=1e-3)


def test_intended_actions_are_scored(shared):
    fit = sfem(shared / "data/FRD2012.csv")
    assert "frd2012" in fit.notes[0] and fit["bc4_e1of16"].shares["AllC"] == 0
    found = [fit[f"bc{ratio}_e1of8"].log_likelihood for ratio in (1.5, 2, 2.5)]
    assert found == approx([-972.7604, -738.3520, -897.4854], abs=1e-3)


@pytest.mark.parametrize(("name", "is_named"), [("WSLS", False), ("T2", True), ("DTF2T", True)])
def test_the_default_strategies_find_what_was_played_under_noise(name, is_named):
    decisions = play(name, name, noise=0.125, rounds=20, pairs=10, seed=1)
    if not is_named:
        decisions = decisions.drop(columns=["player_type", "partner_type"])
    (group,) = sfem(decisions)
    assert group.shares[name] == approx(1)


def test_a_known_length_adds_its_own_threshold_strategies():
    short = played(*["CC DD"] * 4, treatment="A", termination="fixed")
    long = played(*["CC CC DD DD", "CC CC CC DD"] * 2, treatment="B", termination="fixed")
    fit = sfem(together(short, long, played("CC CC CC", "DD", treatment="C")))
    assert "threshold strategies" in fit.notes[0]
    assert (fit["A"].shares["Threshold2"], fit["A"].dropped) == (1, ("Threshold3", "Threshold4"))
    assert [fit["B"].shares[f"Threshold{n}"] for n in (3, 4)] == approx([0.5, 0.5])
    assert len(fit["C"].dropped) == 3


def test_a_family_at_zero_is_bounded_by_its_own_likelihood():
    decisions = simulate_subjects({"TFT": 0.5, "AllD": 0.5}, subjects=40, group_size=2, seed=1)
    fit = sfem(decisions, "AllD,TFT,WShLSh,DWShLSh,2WShLSh")
    (group,) = fit.bootstrap(50, seed=1, method="classic")
    members = [group.upper_bounds[name] for name in group.members["WShLSh*"]]
    assert max(members) <= group.upper_bounds["WShLSh*"] < 1.2 * max(members)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, max_size=8))
def test_no_point_of_a_grid_beats_the_maximum(errors):
    fit = fit_errors(errors, 6, "AllC,TFT")
    wrong = np.array(errors)[:, :, None, None]
    share, tremble = np.meshgrid(np.linspace(0, 1, 51), np.linspace(1e-6, 0.5, 101))
    each = tremble**wrong * (1 - tremble) ** (6 - wrong)
    best = np.log(share * each[:, 0] + (1 - share) * each[:, 1]).sum(axis=0).max()
    assert best - 1e-5 <= fit.log_likelihood <= best + 0.1
    assert fit.converged and sum(fit.shares.values()) == approx(1)


def test_ten_thousand_choices_a_subject():
    fit = fit_errors([[1000, 5000], [5000, 1000], [1000, 9000]], 10_000, "AllC,TFT")
    assert (fit.shares["AllC"], fit.sigma) == approx((2 / 3, 0.9))


def test_one_subject_without_errors():
    fit = fit_errors([[0, 7]], 20, "AllC,AllD")
    assert (fit.shares, fit.sigma, fit.gamma) == ({"AllC": 1, "AllD": 0}, 1, 0)


def test_a_fit_that_stops_early_says_so(monkeypatch):
    monkeypatch.setattr(newton, "MOST_ROUNDS", 1)
    with pytest.warns(PdlabWarning, match="didn't converge"):
        fit = sfem(simulate_subjects(SHARES, seed=1), trembles="strategy")
    assert "NOT CONVERGED" in str(fit)


@pytest.mark.parametrize("history", ["played", "prescribed"])
def test_known_shares_are_recovered_under_noise(history):
    shares = {"AllD": 0.4, "Grim": 0.3, "WSLS": 0.3}
    table = simulate_subjects(shares, subjects=100, noise=0.1, history=history, seed=1)
    (group,) = sfem(table, list(shares), history=history)
    assert group.shares == approx(truth(table), abs=0.03)
    assert group.sigma == approx(0.95, abs=0.01)


def test_chances_and_own_trembles_are_recovered():
    chances = {"start": 0.8, "CC": 0.95, "CD/DC": 0.35, "DD": 0.1}
    known = {f"SemiGrim.{state}": x for state, x in chances.items()} | {"AllD.tremble": 0.02}
    table = simulate_subjects(
        {"SemiGrim": 0.6, "AllD": 0.4}, parameters=known, subjects=200, seed=1
    )
    (group,) = sfem(table, "SemiGrim,AllD", trembles="strategy")
    assert group.parameters == approx(known, abs=0.04)


def test_a_given_chance_has_no_tremble():
    table = simulate_subjects(SHARES, seed=1)
    (group,) = sfem(table, [Strategy("Coin", (State(0.25, (0, 0, 0, 0)),))])
    assert group.log_likelihood == approx(
        np.log(np.where(table["action"] == "C", 0.25, 0.75)).sum()
    )


def test_fixed_values_stay():
    (group,) = sfem(simulate_subjects(SHARES, seed=1), fixed={"alld": 0.25, "sigma": 0.9})
    assert (group.shares["AllD"], group.tremble, sum(group.shares.values())) == approx(
        (0.25, 0.1, 1)
    )


@pytest.fixture(scope="module")
def arms():
    first = simulate_subjects({"AllD": 0.8, "TFT": 0.2}, tremble=0.02, seed=1)
    second = simulate_subjects({"AllD": 0.2, "TFT": 0.8}, tremble=0.1, seed=2)
    return pd.concat([first.assign(treatment="A", x=0), second.assign(treatment="B", x=1)])


def test_pooling_everything_is_one_group(arms):
    pooled = sfem(arms, pool="shares,trembles")
    assert pooled["A"].shares == approx(sfem(arms, by=[])["all"].shares, abs=1e-4)
    trembles = sfem(arms, pool="trembles")
    assert trembles["A"].sigma == trembles["B"].sigma
    assert trembles["A"].shares["AllD"] > 0.5 > trembles["B"].shares["AllD"]


def test_a_dummy_covariate_gives_the_groups_log_odds(arms):
    (group,) = sfem(arms, "AllD,TFT", by=[], covariates="x")
    a, b = (
        np.log(g.shares["TFT"] / g.shares["AllD"]) for g in sfem(arms, "AllD,TFT", pool="sigma")
    )
    slope = group.coefficients.get("TFT:x") or -group.coefficients["AllD:x"]
    assert slope == approx(b - a, abs=1e-3) and group.converged


@pytest.mark.parametrize("criterion", ["aic", "bic", "icl"])
def test_selection_keeps_the_true_strategies(criterion):
    (group,) = sfem(simulate_subjects(SHARES, supergames=30, seed=1), select=criterion)
    assert set(group.dropped) == {"Grim", "WSLS", "T2"} and group.free_parameters == 3


def test_people_are_split_by_kind_of_partner_and_bots_left_out():
    table = simulate_subjects(SHARES, subjects=20, seed=1)
    table["player_type"] = np.where(table["subject"] == 1, "TFT", "human")
    table["partner_type"] = np.where(table["partner"] == 1, "TFT", "human")
    fit = sfem(table)
    assert {group.group for group in fit} == {"vs people", "vs TFT"} and fit[
        "vs people"
    ].subjects == 19
    assert "only the people" in str(fit)


def test_a_deadlines_choice_is_history_but_not_scored():
    table = pd.DataFrame(
        {"subject": 1, "supergame": 1, "round": [1, 2, 3], "partner_action": "C"}
    ).assign(action=list("DDD"), decided_by=["deadline", "player", "player"])
    (group,) = sfem(table, "Grim")
    assert (group.choices, group.sigma) == (2, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fixed": {"AllD": 0.7, "TFT": 0.7}}, "sum to 1.4"),
        ({"trembles": "each"}, "global"),
        ({"pool": "probabilities"}, "Valid choices"),
        ({"covariates": "round"}, "changes within a subject"),
    ],
)
def test_wrong_settings_are_named(arms, options, message):
    with pytest.raises(PdlabError, match=message):
        sfem(arms, **options)


@pytest.mark.slow
def test_coin_flips_are_certified_and_refitted_without_crawling(monkeypatch):
    table = simulate_subjects({"AllD": 1}, tremble=0.5, subjects=500, supergames=25, seed=3)
    monkeypatch.setattr(newton, "slopes_at", rounds := Mock(wraps=newton.slopes_at))
    fit = sfem(table)
    assert fit["all"].certified and fit["all"].gap < 1e-5 and rounds.call_count < 250
    assert 0 <= fit["all"].log_likelihood - len(table) * np.log(0.5) < 8
    fit.bootstrap(20, seed=1, method="classic")
    assert rounds.call_count < 2000


def test_trembles_by_state_are_the_rates_of_error():
    table = played("CC CC DD CD DD DD DC", "CD DD DC CC")
    (group,) = sfem(table, "TFT", trembles="state")
    assert group.parameters == approx({"TFT.tremble0": 1 / 5, "TFT.tremble1": 1 / 6})
    assert group.tremble == approx(2 / 11)


def test_a_fixed_chance_is_used_and_stated():
    fit = sfem(played("CC CC CC DD DD"), "SemiGrim", fixed={"SemiGrim.CC": 0.9})
    assert fit["all"].log_likelihood == approx(np.log(0.9 * 0.9 * 0.1))
    assert "Fixed: SemiGrim.CC = 0.9." in fit.notes


def test_people_and_algorithms_in_one_treatment_are_not_pooled():
    people = played("CC CC", "CC CC", session="a", player_type="human", partner_type="human")
    learners = played("DD DD", "DD DD", session="b", player_type="q", partner_type="q")
    table = together(people, learners).assign(treatment="A")
    shares = {group.group: group.shares["AllD"] for group in sfem(table, "AllC,AllD")}
    assert shares == {"A, people": 0, "A, q": 1}
    assert "values of player_type" in " ".join(sfem(table, "AllC,AllD", by="treatment").notes)


def test_pooled_algorithms_are_stated():
    learners = played("DD", session="a", player_type="q")
    models = played("CC", session="b", player_type="llm")
    table = together(learners, models).assign(treatment="A", R=40)
    (note,) = sfem(table, "AllC,AllD").notes
    assert note == "An estimate pools several values of player_type; group by it to split."
    assert not sfem(table.assign(treatment=["A", "B"]), "AllC,AllD").notes
