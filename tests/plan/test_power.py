import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.statistics.contrasts import UnitRates
from analysis.statistics.ranks import mann_whitney, signed_rank
from pdlab.planning.estimates.power import group_counts, power_curve, rejects, rejects_paired
from pdlab.planning.play.simulation import simulate
from tests.plan.support import treatment

VALUES = [[9, 1], [1, 8, 1], [6, 3, 1], [1] * 20, [1] * 1000, [70] + [1] * 30]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    size=st.sampled_from([1, 2, 3, 4, 5, 6, 8, 12, 20, 40]),
    more=st.sampled_from([0, 0, 0, 1, 5]),
    weights=st.sampled_from(VALUES),
    seed=st.integers(0, 1000),
)
def test_the_verdict_is_that_of_the_reports_test(size, more, weights, seed):
    random, own = np.random.default_rng(seed), np.array(weights) / sum(weights)
    other = own * np.exp(np.linspace(0, 10 / (size + 3) ** 0.5, len(own)))
    first = random.choice(len(own), (40, size), p=own)
    second = random.choice(len(own), (40, size + more), p=other / other.sum())
    expected = [mann_whitney(a, b).p <= 0.05 for a, b in zip(first, second, strict=True)]
    assert rejects(first, second).tolist() == expected


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    size=st.sampled_from([1, 4, 5, 6, 7, 8, 10, 12, 20, 40]),
    values=st.sampled_from([1, 2, 3, 10, 1000]),
    seed=st.integers(0, 1000),
)
def test_the_paired_verdict_is_that_of_the_reports_test(size, values, seed):
    random, up = np.random.default_rng(seed), 0.5 + 1 / (size + 4) ** 0.5
    signs = np.where(random.random((40, size)) < up, 1, -1)
    differences = signs * random.integers(values + 1, size=(40, size))
    expected = [signed_rank(row).p <= 0.05 for row in differences]
    assert rejects_paired(differences).tolist() == expected


def test_equal_samples_are_never_rejected():
    assert not rejects(np.ones((3, 8)), np.ones((3, 8))).any()


def test_with_no_difference_the_test_keeps_its_level():
    """Here the two treatments are simulated apart, with much variation between groups."""
    played = (simulate(treatment(delta=0.5, correlation=0.3), 4000, seed) for seed in (1, 2))
    first, second = (UnitRates(one.all_rounds, 10) for one in played)
    curve = power_curve("", first, second, [(3, 3), (4, 4), (6, 6), (10, 10)], 1)
    rates = curve[["power", "false_alarms"]].to_numpy()
    assert set(curve["test"]) == {"Mann-Whitney"}
    assert rates.max() < 0.05 + 3 * (0.05 * 0.95 / 2000) ** 0.5
    assert 0.02 < rates.mean() < 0.05


def test_matching_groups_against_single_subjects_keep_the_level():
    """First rounds can't differ, as nobody has seen the partner. A rank test rejected in 75%."""
    shares = {"TFT": 0.6, "Grim": 0.27, "AllD": 0.13}
    groups, singles = (treatment(shares, delta=0.5, **keys) for keys in ({}, {"opponent": "TFT"}))
    first = simulate(groups, 2000, 1).parts[0].first_rounds.units("matching group")
    second = simulate(singles, 8000, 2).parts[0].first_rounds.units("subject")
    curve = power_curve("", first, second, group_counts(12, (10, 1))[1:], 1)
    rates = curve[["power", "false_alarms"]].to_numpy()
    assert set(curve["test"]) == {"Welch's t"}
    assert 0.01 <= rates.mean() <= rates.max() <= 0.065


def test_power_matches_the_chance_of_no_overlap():
    """Four against four reject only without overlap, which has a closed form."""
    own, grid = np.linspace(0, 1, 10_001), np.linspace(0, 1, 100_001)
    above = np.mean(4 * grid**3 * (1 - grid**4) ** 4) + np.mean(16 * grid**15 * (1 - grid) ** 4)
    for other, power in (own + 1, 1), (own**0.25, above):
        curve = power_curve("", UnitRates(own), UnitRates(other), [(3, 3), (4, 4)], 1)
        assert curve["power"].tolist() == pytest.approx([0, power], abs=0.035)


def test_the_curve_gives_both_treatments_as_many_subjects():
    assert group_counts(7, (10, 10)) == [(3, 3), (4, 4), (5, 5), (6, 6), (7, 7)]
    assert group_counts(4, (1, 10)) == [(30, 3), (40, 4)]


def test_the_stated_error_is_how_much_a_power_varies_between_simulations(monkeypatch):
    monkeypatch.setattr("pdlab.planning.estimates.power.EXPERIMENTS", 100)
    random, curves = np.random.default_rng(1), []
    for seed in range(40):
        both = (UnitRates(random.normal(mean, 1, 400), kind=str(mean)) for mean in (0, 0.45))
        curves.append(power_curve("", *both, [(40, 40)], seed).iloc[0])
    stated = np.mean([curve["power_error"] for curve in curves])
    assert np.std([curve["power"] for curve in curves]) == pytest.approx(stated, rel=0.25)
    assert stated > 0.1
