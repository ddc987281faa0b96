import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ttest_ind, ttest_rel
from statsmodels.stats.multitest import multipletests

from analysis.statistics.between import UnitRates, alike, compare, welch
from analysis.statistics.comparisons import holm
from analysis.statistics.cooperation import cooperation
from tests.report.tables import played, together

rates = st.lists(st.integers(0, 10).map(lambda n: n / 10), min_size=2, max_size=8)


def units(generator, count, subjects, choices=12, experiments=4000):
    """Three subjects in four cooperate at 0.95, and the others at 0.05."""
    high = generator.random((experiments, count, subjects)) < 0.75
    own = generator.binomial(choices, np.where(high, 0.95, 0.05)) / choices
    return UnitRates(own.mean(axis=2), subjects, subjects * choices, spread=own.var())


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((12, 10), (120, 1)),
        ((4, 10), (40, 1)),
        ((3, 10), (30, 1)),
        ((4, 10), (20, 2)),
        ((6, 14), (100, 2)),
        ((10, 10), (10, 1)),
        ((40, 1, 1), (40, 1, 20)),
    ],
)
def test_unlike_units_of_like_people_are_rejected_one_time_in_twenty(first, second):
    generator = np.random.default_rng(1)
    first, second = units(generator, *first), units(generator, *second)
    assert not alike(first, second)
    assert 0.03 <= (welch(first, second).p <= 0.05).mean() <= 0.07


def test_six_single_subjects_who_agree_by_chance_are_no_evidence():
    generator = np.random.default_rng(1)
    assert (welch(units(generator, 6, 10), units(generator, 6, 1)).p <= 0.05).mean() <= 0.05


@given(rates, rates)
def test_the_order_of_the_groups_does_not_matter(first, second):
    first, second = UnitRates(first, 10), UnitRates(second, 1)
    p = compare(first, second).p
    assert 0 < p <= 1 and p == pytest.approx(compare(second, first).p)


def test_the_t_tests_agree_with_scipy():
    a, b = np.random.default_rng(1).random((2, 9))
    first, second = UnitRates(a, 10), UnitRates(b, 2)
    assert compare(first, second).p == pytest.approx(ttest_ind(a, b, equal_var=False).pvalue)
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
    assert test.t == pytest.approx(expected.statistic)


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
    adjusted = holm(p)
    assert adjusted.isna().equals(p.isna())
    if p.notna().any():
        assert list(adjusted.dropna()) == list(multipletests(p.dropna(), method="holm")[1])
