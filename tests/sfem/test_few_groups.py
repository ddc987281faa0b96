import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import stats

from analysis.readers import Checked
from analysis.sfem import sfem, simulate_subjects
from analysis.sfem.inference.score_test import difference_test
from analysis.sfem.simulation import assign_strategies
from pd_game.errors import PdlabError, PdlabWarning
from tests.report.tables import played

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")

SHARES = {"AllD": 0.5, "TFT": 0.3, "AllC": 0.2}


def plain_types(cooperators, size=10):
    """Matching groups with these numbers of AllC among AllD."""
    subjects = [
        "CC CD CC" if n < count else "DC DD DC" for count in cooperators for n in range(size)
    ]
    table = played(*subjects)
    return table.assign(matching_group=(table["subject"] - 1) // size)


def interval(table, draws=100, **options):
    (group,) = sfem(table, "AllC,AllD").bootstrap(draws, seed=1, **options)
    return group.intervals["AllC"]


def test_three_groups_that_differ_are_covered_where_percentiles_fail():
    covered = {"adjusted": [], "classic": []}
    for seed in range(25):
        table = simulate_subjects(
            SHARES, subjects=48, group_size=16, correlation=0.25, supergames=8, seed=seed
        )
        fit = sfem(Checked(table), list(SHARES))
        for method, found in covered.items():
            intervals = fit.bootstrap(60, seed=seed, method=method)["all"].intervals
            found += [intervals[name][0] <= x <= intervals[name][1] for name, x in SHARES.items()]
    assert np.mean(covered["adjusted"]) >= 0.92 > np.mean(covered["classic"])


def test_independent_subjects_get_the_mid_p_interval():
    assert interval(plain_types([0] * 5), cluster="subject") == approx(
        (0, 1 - 0.05 ** (1 / 50)), abs=1e-4
    )
    _, high = interval(plain_types([1] * 5), cluster="subject")
    assert stats.binom.cdf(4, 50, high) + stats.binom.pmf(5, 50, high) / 2 == approx(0.025, 0.05)


def test_many_groups_get_about_students_interval():
    counts = np.tile([1, 3, 5, 7, 9], 10)
    expected = stats.ttest_1samp(counts / 10, 0).confidence_interval()
    assert interval(plain_types(counts), 1000) == approx(tuple(expected), abs=0.01)


def test_the_more_groups_differ_the_wider_the_interval():
    widths = [np.ptp(interval(plain_types(c))) for c in ([5, 5, 5], [3, 5, 7], [0, 5, 10])]
    assert widths == sorted(widths) and widths[0] < 0.6 < widths[2]


@settings(max_examples=10, deadline=None)
@given(st.lists(st.integers(0, 4), min_size=2, max_size=4))
def test_intervals_hold_the_estimate_and_stay_possible(cooperators):
    (group,) = sfem(plain_types(cooperators, 4), "AllC,AllD,TFT").bootstrap(10, seed=1)
    for name, estimate in (group.shares | group.families | {"sigma": group.sigma}).items():
        low, high = group.intervals[name]
        assert 0 <= low <= estimate + 1e-9 and estimate - 1e-9 <= high <= 1 and low < high


@pytest.mark.parametrize(
    "options", [{"pool": "shares"}, {"pool": "trembles"}, {"covariates": "x"}, {"select": "bic"}]
)
def test_other_models_have_intervals_and_tests(options):
    table = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=60, supergames=5, seed=1)
    table = table.assign(treatment=table["matching_group"] % 2, x=table["subject"] % 3)
    fit = sfem(table, "AllD,TFT", **options)
    for group in fit.bootstrap(8, seed=1):
        low, high = group.intervals["TFT"]
        assert low < group.shares["TFT"] < high
    assert fit.compare()["p"].between(0, 1).all()


def test_intervals_leave_room_for_fixed_shares():
    fit = sfem(plain_types([1, 0, 1]), "AllC,AllD,TFT", fixed={"AllD": 0.9})
    intervals = fit.bootstrap(20, seed=1)["all"].intervals
    assert [intervals[name][1] for name in ("AllC", "TFT")] == approx([0.1, 0.1], abs=1e-6)


def test_the_methods_share_their_standard_errors():
    fit = sfem(plain_types([2, 5, 6]), "AllC,AllD")
    new, old = (fit.bootstrap(50, seed=1, method=m)["all"] for m in ("adjusted", "classic"))
    assert new.standard_errors == old.standard_errors and new.intervals != old.intervals
    with pytest.raises(PdlabError, match="adjusted, classic"):
        fit.bootstrap(method="wild")


def test_with_one_score_the_test_is_welchs_or_the_paired_one():
    first, second = np.random.default_rng(1).normal(size=(2, 30, 1)) * [[[1]], [[3]]]
    apart = difference_test([first, second], [np.arange(30), np.arange(30, 60)])
    assert apart.p == approx(stats.ttest_ind(first, second, equal_var=False).pvalue[0])
    paired = difference_test([first, second], [np.arange(30), np.arange(30)])
    assert paired.p == approx(stats.ttest_rel(first, second).pvalue[0])


@pytest.mark.parametrize("arms", [[(3, 16), (3, 16)], [(6, 10), (6, 10)], [(12, 10), (120, 1)]])
def test_the_test_holds_its_level(arms):
    generator = np.random.default_rng(1)
    units = [np.repeat(np.arange(g), size) + 1000 * n for n, (g, size) in enumerate(arms)]
    shares = np.array(list(SHARES.values()))
    rejected = 0
    for _ in range(600):
        scores = [np.eye(3)[assign_strategies(shares, *arm, 0.2, generator)] for arm in arms]
        rejected += difference_test(scores, units).p <= 0.05
    assert 0.02 <= rejected / 600 <= 0.07


def test_other_trembles_are_no_difference_in_shares():
    arms = [simulate_subjects(SHARES, tremble=t, subjects=100, seed=1) for t in (0.02, 0.15)]
    table = pd.concat(arm.assign(treatment=n) for n, arm in enumerate(arms))
    shares, everything = sfem(table, list(SHARES)).compare()["p"]
    assert shares > 0.5 and everything < 0.001


def test_one_unit_gives_no_test_and_neat_splits_no_p_of_zero():
    table = plain_types([0, 0, 10, 10])
    fit = sfem(table.assign(treatment=table["matching_group"] // 2), "AllC,AllD")
    assert fit.compare()["p"][0] == approx(2 / 6)
    fit = sfem(table.assign(treatment=table["matching_group"] == 0), "AllC,AllD")
    with pytest.warns(PdlabWarning, match="Too few independent units"):
        assert fit.compare()["p"].isna().all()


@pytest.mark.parametrize("method", ["adjusted", "classic"])
def test_one_unit_gives_no_intervals(method):
    table = plain_types([3, 4, 6])
    fit = sfem(table.assign(treatment=np.where(table["matching_group"], "two", "one")))
    with pytest.warns(PdlabWarning, match="1 matching group in one. At least 2"):
        fit = fit.bootstrap(10, seed=1, method=method)
    assert not (fit["one"].intervals or fit["one"].upper_bounds)
    assert fit["two"].intervals and fit["two"].upper_bounds
