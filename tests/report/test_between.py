import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind, ttest_rel
from statsmodels.stats.multitest import multipletests

from analysis.cooperation import cooperation
from analysis.statistics.between import alike, compare, welch
from analysis.statistics.comparisons import holm
from analysis.statistics.contrasts import UnitRates, contrast
from benchmarks.levels import DESIGNS, between, rate_coverage, simulate
from tests.report.tables import played, together

rates = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=2, max_size=8)


@pytest.mark.parametrize("correlation", [0, 0.3])
@pytest.mark.parametrize("design", DESIGNS)
def test_a_true_null_is_rejected_at_most_one_time_in_twenty(design, correlation):
    generator = np.random.default_rng(1)
    first, second = (simulate(generator, arm, correlation, 0.75, 4000) for arm in DESIGNS[design])
    assert (welch(first, second).p <= 0.05).mean() <= 0.065


def test_four_groups_against_single_subjects_find_a_large_difference():
    generator = np.random.default_rng(1)
    first = simulate(generator, [10] * 4, 0.1, 0.75, 1000)
    second = simulate(generator, [1] * 40, 0.1, 0.25, 1000)
    assert not alike(first, second)
    assert (welch(first, second).p <= 0.05).mean() > 0.8


@pytest.mark.parametrize("sizes", [[10] * 3, [10] * 12, [6, 10, 24], [1] * 12])
def test_the_interval_of_a_rate_covers(sizes):
    assert rate_coverage(np.random.default_rng(1), sizes, 0.3, 0.75, 2000) >= 0.92


def test_a_difference_of_paired_differences_is_a_test_of_the_units_differences():
    a, b, c, d = np.random.default_rng(1).random((4, 30))
    cells = [
        UnitRates(rates, ids=np.arange(30) + 30 * (n > 1)) for n, rates in enumerate((a, b, c, d))
    ]
    test, expected = contrast(cells, (1, -1, -1, 1)), ttest_ind(a - b, c - d)
    assert (test.p, test.low) == pytest.approx((expected.pvalue, expected.confidence_interval()[0]))


def test_one_kind_of_unit_gets_one_test_in_a_table():
    def treatment(name, size):
        return played(*["CC", "DD"] * 2 * size, treatment=name, matching_group=[1, 2, 3, 4] * size)

    tests = cooperation(together(treatment("A", 8), treatment("B", 8), treatment("C", 16))).tests()
    assert set(tests["test"]) == {"Welch's t"}


@pytest.mark.parametrize(
    "design", ["4 × 10 each", "4 × 10 against 120 × 1", "6 × 10 against 6 × 1"]
)
def test_differences_of_differences_and_within_subjects_hold_their_level(design):
    found = between(np.random.default_rng(1), DESIGNS[design], 0.3, 0.75, 3000)
    assert max(found["of differences"], found["within"], found["of differences within"]) <= 0.065
    assert max(found["misses a difference"], found["misses one within"]) <= 0.08


@given(rates, rates)
def test_the_order_of_the_groups_does_not_matter(first, second):
    first, second = UnitRates(first, 10), UnitRates(second, 1)
    p = compare(first, second).p
    assert 0 < p <= 1 and p == pytest.approx(compare(second, first).p)


def test_the_t_tests_agree_with_scipy():
    a, b = np.random.default_rng(1).random((2, 9))
    first, second = UnitRates(a, 10), UnitRates(b, 2)
    many = np.random.default_rng(1).random((2, 30))
    assert welch(*map(UnitRates, many)).p == pytest.approx(ttest_ind(*many).pvalue)
    assert compare(first, second, paired=True).p == pytest.approx(ttest_rel(a, b).pvalue)


def test_units_without_spread_get_the_chance_of_their_split():
    assert compare(UnitRates([1, 1], 10), UnitRates([0] * 4)).p == pytest.approx(2 / 15)
    assert compare(UnitRates([1, 1], 10), UnitRates([1] * 4)).p == 1


def test_matching_groups_against_subjects_who_met_bots_get_welchs_test():
    people = played(*["CC", "CC", "DD"] * 4, treatment="A", partner_type="human")
    people["matching_group"] = (people["subject"] + 3) // 4
    alone = played(*["CC", "DD"] * 6, treatment="B", partner_type="TFT")
    (test,) = cooperation(together(people, alone)).tests().itertuples()
    assert (test.test, test.first_units, test.second_units) == ("Welch's t", 3, 12)
    expected = ttest_ind([0.75, 0.75, 0.5], [1, 0] * 6, equal_var=False)
    assert test.t == pytest.approx(expected.statistic, abs=0.01)


def test_a_single_unit_gets_no_p_from_a_t_test():
    group = played("CC", "CD", treatment="A", session="a")
    (test,) = (
        cooperation([group, played("CC", "DD", "DD", treatment="B", partner_type="TFT")])
        .tests()
        .itertuples()
    )
    assert pd.isna(test.p) and pd.isna(test.p_holm) and test.remark == "too few units"


@given(st.lists(st.sampled_from([0.0, 0.01, 1.0, np.nan]) | st.floats(0, 1), max_size=8))
def test_holms_p_values_are_those_of_statsmodels(values):
    p = pd.Series(values, dtype=float)
    adjusted = pd.Series(holm(p))
    assert adjusted.isna().equals(p.isna())
    if p.notna().any():
        assert list(adjusted.dropna()) == list(multipletests(p.dropna(), method="holm")[1])
