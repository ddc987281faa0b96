import itertools

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest, hypergeom, mannwhitneyu, rankdata, wilcoxon
from statsmodels.regression.linear_model import OLS

from analysis.regression.theory import (
    coefficients,
    least_squares,
    side_by_side,
    theory_regressions,
)
from analysis.sample.games import with_theory
from analysis.statistics.means import means
from analysis.statistics.ranks import mann_whitney, signed_rank
from pd_game.errors import PdlabError

tied = st.lists(st.integers(0, 3), min_size=1, max_size=5)


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 9)), max_size=30))
def test_a_clustered_mean_is_a_regression_on_a_constant(rows):
    table = pd.DataFrame([(0, 1), (1, 0), *rows], columns=["unit", "y"])
    found = means(table, "y", cluster="unit").iloc[0]
    fit = OLS(table["y"], np.ones(len(table))).fit(
        cov_type="cluster", cov_kwds={"groups": table["unit"]}, use_t=True
    )
    assert found["mean"] == pytest.approx(fit.params.iloc[0])
    assert found["se"] == pytest.approx(fit.bse.iloc[0], abs=1e-7)
    assert [found["low"], found["high"]] == pytest.approx(list(fit.conf_int().iloc[0]), abs=1e-6)


def test_each_group_gets_its_own_error_and_one_unit_gives_none():
    table = pd.DataFrame({"g": ["b", "a", "b", None, "b"], "y": [1, 5, 3, 7, np.nan]})
    found = means(table, "y", ["g"])
    assert list(found["mean"]) == [5, 2, 7]
    assert list(found["se"].fillna(-1)) == [-1, 1, -1]
    assert list(found["n"]) == [1, 2, 1]


@given(tied, tied)
def test_the_exact_p_counts_every_permutation(first, second):
    ranks = rankdata(first + second)
    sums = np.array([sum(some) for some in itertools.combinations(ranks, len(first))])
    seen = ranks[: len(first)].sum()
    expected = min(1, 2 * min((sums <= seen).mean(), (sums >= seen).mean()))
    test = mann_whitney(first, second)
    assert test.p == pytest.approx(expected)
    assert test.p == pytest.approx(mann_whitney(second, first).p)


@pytest.mark.parametrize(("size", "method"), [(12, "exact"), (200, "asymptotic")])
def test_mann_whitney_agrees_with_scipy(size, method):
    first, second = np.random.default_rng(1).normal([[0], [0.3]], size=(2, size))
    test, theirs = mann_whitney(first, second), mannwhitneyu(first, second, method=method)
    assert (test.u, test.p) == pytest.approx((theirs.statistic, theirs.pvalue))


@pytest.mark.parametrize(
    ("n", "m", "too_few"), [(3, 3, True), (3, 4, True), (4, 4, False), (3, 5, False), (1, 30, True)]
)
def test_too_few_units_are_recognised(n, m, too_few):
    test = mann_whitney(range(n), range(100, 100 + m))
    assert test.too_few == too_few
    assert test.p == pytest.approx(test.least_p)


def test_the_published_regressions_follow_from_the_published_rates(shared):
    rates = pd.read_csv(shared / "published/q_cooperation.csv").rename(columns={"reward": "R"})
    models = theory_regressions(rates, "cooperation_percent", dummies=["memory"])
    published = pd.read_csv(shared / "published/q_regressions.csv").groupby("model")
    for model in (1, 3, 4):
        expected = list(published.get_group(model)["coefficient"])
        assert list(coefficients(models[str(model)])["coefficient"]) == pytest.approx(
            expected, abs=0.011
        )
    assert list(coefficients(models["2"])["coefficient"][:2].round(2)) == [0, 29.06]


def test_terms_that_the_data_cannot_identify_are_dropped_and_named():
    table = pd.DataFrame({"y": [1, 3, 5, 8], "x": [0, 1, 2, 3], "twice": [0, 2, 4, 6], "flat": 0.1})
    fit = least_squares(table, "y", ["flat", "x", "twice"])
    assert fit.dropped == ("flat", "twice")
    assert list(coefficients(fit)["coefficient"]) == pytest.approx([2.3, 0.8])
    assert side_by_side({"1": fit}).iloc[0].tolist() == ["x", "2.30 (0.17)"]


def test_no_more_clusters_than_terms_give_no_standard_error():
    table = pd.DataFrame({"y": [1, 3, 5, 8], "x": [0, 0, 1, 1]})
    assert least_squares(table, "y", ["x"], cluster="x").terms["standard_error"].isna().all()


def test_the_theory_uses_each_rows_own_payoffs():
    games = pd.DataFrame({"delta": 0.75, "R": [40, 3], "S": [12, 0], "T": [50, 5], "P": [25, 1]})
    assert list(with_theory(games)["delta_spne"]) == pytest.approx([0.4, 0.5])


def test_bad_input_is_named():
    with pytest.raises(PdlabError, match="Did you mean delta"):
        least_squares(pd.DataFrame({"y": [1], "delta": [1]}), "y", ["delt"])
    with pytest.raises(PdlabError, match="both samples"):
        mann_whitney([], [1])


@given(st.lists(st.integers(-3, 3), min_size=1, max_size=7))
def test_the_paired_p_counts_all_ways_to_sign_the_differences(differences):
    values = np.array([value for value in differences if value])
    ranks, test = rankdata(np.abs(values)), signed_rank(differences)
    sums = np.array([ranks @ signs for signs in itertools.product([0, 1], repeat=len(ranks))])
    assert test.u == ranks[values > 0].sum()
    assert test.p == pytest.approx(min(1, 2 * (sums <= test.u).mean(), 2 * (sums >= test.u).mean()))
    assert test.too_few == (len(values) < 6)


@pytest.mark.parametrize(("size", "method"), [(80, "exact"), (2000, "approx")])
def test_the_paired_p_of_many_units_agrees_with_scipy(size, method):
    differences = np.random.default_rng(1).normal(1.5 / size**0.5, size=size)
    theirs = wilcoxon(differences, method=method, correction=True).pvalue
    assert signed_rank(differences).p == pytest.approx(theirs)


@pytest.mark.parametrize("zeros", [56, 57, 5000])
def test_one_odd_unit_among_many_ties_is_no_more_than_its_chance(zeros):
    test = mann_whitney([0, 0, 0, 1], [0] * zeros)
    assert test.exact and test.p == pytest.approx(2 * 4 / (zeros + 4))


def test_large_samples_of_two_values_get_the_hypergeometric_p():
    test = mann_whitney([1] * 530 + [0] * 470, [1] * 720 + [0] * 780)
    assert test.exact and test.p == pytest.approx(2 * hypergeom.sf(529, 2500, 1250, 1000))


def test_many_tied_differences_get_the_sign_tests_p():
    test = signed_rank([1] * 530 + [-1] * 470 + [0] * 50)
    assert test.exact and test.p == pytest.approx(binomtest(530, 1000).pvalue)


def test_random_permutations_come_near_the_count_of_all(monkeypatch):
    first, second = [0] * 5 + [1, 2, 3], [0] * 70 + [1, 1, 2, 4, 5, 6, 7]
    counted = mann_whitney(first, second)
    monkeypatch.setattr("analysis.statistics.ranks._MOST_STEPS", 0)
    sampled = mann_whitney(first, second)
    assert counted.exact and not sampled.exact
    assert sampled.p == pytest.approx(counted.p, abs=0.01)
