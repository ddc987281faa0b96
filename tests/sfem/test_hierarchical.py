import numpy as np
import pytest
from pytest import approx
from scipy import stats
from scipy.special import expit

from analysis.sfem import sfem, simulate_subjects
from pd_game.errors import PdlabError, PdlabWarning
from tests.report.tables import played


def estimates(fit):
    return fit.table().set_index("name")


def test_known_values_are_recovered():
    shares = {"AllD": 0.4, "TFT": 0.35, "AllC": 0.25}
    table = simulate_subjects(
        shares, subjects=400, correlation=0.25, tremble=0.05, tremble_spread=1.0, seed=1
    )
    fit = sfem(table, list(shares)).hierarchical(1000, seed=1)
    trembles = expit(stats.norm.ppf((np.arange(999) + 0.5) / 999) + np.log(1 / 9)) / 2
    truth = shares | {"correlation": 0.25, "tremble": trembles.mean(), "tremble_sd": trembles.std()}
    found = estimates(fit)
    for name, value in truth.items():
        assert abs(found.loc[name, "estimate"] - value) < 3 * found.loc[name, "standard_deviation"]
    assert found["standard_deviation"].max() < 0.06 and fit.converged
    guessed = fit.posteriors()[list(shares)].idxmax(axis=1)
    assert (guessed == table.groupby("subject")["strategy"].first().to_numpy()).mean() > 0.93


def test_the_posterior_is_the_exact_one_where_strategies_are_plain():
    """Two groups of four have 0 and 3 cooperators, which a double integral can weigh."""
    table = played(*["DC DD " * 20] * 5, *["CC CD " * 20] * 3)
    table["matching_group"] = (table["subject"] - 1) // 4
    found = estimates(sfem(table, "AllC,AllD").hierarchical(5000, seed=1))["estimate"]
    points = (np.arange(200) + 0.5) / 200
    share, rho = np.meshgrid(points, stats.beta.ppf(points, 0.7, 2))
    groups = stats.betabinom(4, share * (1 / rho - 1), (1 - share) * (1 / rho - 1))
    weights = groups.pmf(0) * groups.pmf(3)
    assert found["AllC"] == approx(np.average(share, weights=weights), abs=0.01)
    assert found["correlation"] == approx(np.average(rho, weights=weights), abs=0.015)


def test_chances_of_mixed_strategies_are_recovered():
    chances = {"start": 0.8, "CC": 0.95, "CD/DC": 0.35, "DD": 0.1}
    known = {f"SemiGrim.{state}": x for state, x in chances.items()}
    table = simulate_subjects({"SemiGrim": 0.6, "AllD": 0.4}, parameters=known, seed=1)
    found = estimates(sfem(table, "SemiGrim,AllD").hierarchical(2000, seed=1))["estimate"]
    assert found[list(known)].to_dict() == approx(known, abs=0.06)


def test_short_chains_say_that_they_have_not_converged_and_a_seed_repeats_them():
    fit = sfem(simulate_subjects({"Grim": 0.5, "TFT": 0.5}, supergames=3, seed=1))
    with pytest.warns(PdlabWarning, match="haven't converged"):
        first, again = (fit.hierarchical(100, seed=1) for _ in range(2))
    assert "NOT CONVERGED" in str(first) and not first.to_dict()["converged"]
    assert first.samples("all").equals(again.samples("all")) and len(first.samples("all")) == 400


@pytest.mark.parametrize("options", [{"trembles": "state"}, {"fixed": {"AllD": 0.5}}])
def test_models_that_it_cannot_take_are_refused(options):
    with pytest.raises(PdlabError, match="hierarchical model"):
        sfem(played("CC CC", "DD DC"), "AllD,TFT", **options).hierarchical(cluster="subject")
