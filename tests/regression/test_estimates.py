"""The numbers, against other programs and against plain arithmetic."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.regression.models import regress
from pd_game.errors import PdlabError
from tests.regression.conftest import REFERENCE
from tests.report.tables import played, together

MAIN = "cooperate ~ treatment + supergame + mood"
CROSSED = "cooperate ~ treatment * supergame + mood"
NUMBERS = ["estimate", "standard_error", "df", "p"]


@pytest.fixture(scope="module")
def plain():
    return pd.read_csv(REFERENCE / "choices.csv").eval("cooperate = (action == 'C') * 1.0")


def club_sandwich(case):
    table = pd.read_csv(REFERENCE / "club_sandwich.csv").query("case == @case")
    terms = (
        table["term"].str.strip("()").str.replace(r"treatment(\w)", r"treatment[T.\1]", regex=True)
    )
    return table.set_index(terms)


@pytest.mark.parametrize(
    ("case", "formula", "options"),
    [
        ("linear", CROSSED, {}),
        ("stata", CROSSED, {"errors": "cr1"}),
        ("effects", "cooperate ~ mood + mood:age | subject + supergame", {}),
        ("probit step", MAIN, {"model": "probit"}),
        ("logit step", MAIN, {"model": "logit"}),
    ],
)
def test_errors_agree_with_club_sandwich(choices, case, formula, options):
    ours = regress(choices, formula, **options)[0].terms
    theirs = club_sandwich(case).loc[ours.index]
    assert ours[NUMBERS].to_numpy() == pytest.approx(theirs[NUMBERS].to_numpy(), rel=1e-5)


@pytest.mark.parametrize("model", ["probit", "logit"])
def test_binary_models_are_near_club_sandwichs_own_variant(choices, model):
    ours = regress(choices, MAIN, model=model)[0].terms[NUMBERS[:3]]
    assert ours.to_numpy() == pytest.approx(club_sandwich(model)[NUMBERS[:3]].to_numpy(), rel=0.02)


@pytest.mark.parametrize("groups", [8, 14])
def test_the_wild_bootstrap_agrees_with_wildboottest(choices, groups):
    theirs = pd.read_csv(REFERENCE / "wild_bootstrap.csv").query("groups == @groups")
    result = regress(choices, MAIN, where=f"matching_group <= {groups}", wild=199_999, seed=1)
    ours = result[0].terms.loc[theirs["term"], "p_wild"]
    assert list(ours) == pytest.approx(list(theirs["p"]), abs=0.005)
    assert ("Webb" in repr(result)) == (groups == 8)


def test_the_wild_bootstrap_of_many_clusters_is_near_the_t_test():
    generator = np.random.default_rng(1)
    table = played(*generator.choice(["CC", "DD"], 600), x=generator.normal(size=600))
    terms = regress(table, "cooperate ~ x", cluster="subject", wild=9999, seed=1)[0].terms
    assert terms.loc["x", "p_wild"] == pytest.approx(terms.loc["x", "p"], abs=0.02)


@pytest.mark.parametrize("model", ["probit", "logit"])
def test_statas_errors_and_marginal_effects_agree_with_statsmodels(choices, plain, model):
    ours = regress(choices, "cooperate ~ supergame + mood", model=model, errors="CR1")[0]
    theirs = getattr(smf, model)("cooperate ~ supergame + mood", plain).fit(
        disp=False,
        cov_type="cluster",
        cov_kwds={"groups": plain["matching_group"], "use_correction": False},
    )
    factor = (14 / 13) ** 0.5
    assert list(ours.terms["standard_error"]) == pytest.approx(list(theirs.bse * factor), rel=1e-5)
    assert (ours.log_likelihood, ours.r_squared) == pytest.approx((theirs.llf, theirs.prsquared))
    margins, effects = theirs.get_margeff(), ours.marginal_effects
    assert list(effects["estimate"]) == pytest.approx(list(margins.margeff), rel=1e-5)
    assert list(effects["standard_error"]) == pytest.approx(margins.margeff_se * factor, rel=1e-5)


def test_a_marginal_effect_runs_through_interactions_and_powers(choices, plain):
    formula = "cooperate ~ treatment * mood + I(mood**2) + I(age > 30)"
    effects = regress(choices, formula, model="logit")[0].marginal_effects["estimate"]
    fit = smf.logit(formula, plain).fit(disp=False)

    def change(name, low, high):
        before, after = (fit.predict(plain.assign(**{name: value})) for value in (low, high))
        return (after - before).mean()

    assert effects["treatment[T.C]"] == pytest.approx(change("treatment", "A", "C"))
    assert effects["I(age > 30)"] == pytest.approx(change("age", 20, 40))
    mood = plain["mood"]
    assert effects["mood"] == pytest.approx(change("mood", mood - 1e-4, mood + 1e-4) / 2e-4)


def test_randomisation_inference_tries_every_permutation_of_the_two_treatments(choices, plain):
    formula = "cooperate ~ treatment + mood"
    rows = plain.query("matching_group <= 9")
    result = regress(choices, formula, where="matching_group <= 9", randomise="treatment")

    def t(in_b):
        dealt = rows["treatment"].where(rows["treatment"] == "C", "A")
        dealt[rows["matching_group"].isin(in_b)] = "B"
        fit = smf.ols(formula, rows.assign(treatment=dealt))
        fit = fit.fit(cov_type="cluster", cov_kwds={"groups": rows["matching_group"]})
        return abs(fit.tvalues["treatment[T.B]"])

    ts = np.array([t(some) for some in itertools.combinations([1, 4, 7, 3, 6, 9], 3)])
    found = result[0].terms["p_randomisation"]
    assert found["treatment[T.B]"] == pytest.approx((ts >= ts[0] - 1e-9).mean())
    assert list(found.dropna().index) == ["treatment[T.B]", "treatment[T.C]"]


def test_what_the_treatment_fixes_moves_with_it(choices):
    table = choices.table.query("treatment != 'C'")
    table = table.assign(delta=np.where(table["treatment"] == "A", 0.5, 0.75))
    formulas = ["cooperate ~ treatment", "cooperate ~ delta"]
    first, second = regress(table, formulas, randomise="treatment").models
    assert first.terms["p_randomisation"].iloc[1] == second.terms["p_randomisation"].iloc[1]
    with pytest.raises(PdlabError, match="one value in each matching group"):
        regress(table, "cooperate ~ mood", randomise="mood")


def test_means_by_subject_are_a_regression_on_those_means(choices, plain):
    means = plain.groupby(["treatment", "subject"])[["cooperate", "mood"]].mean().reset_index()
    theirs = smf.ols("cooperate ~ treatment + mood", means).fit()
    ours = regress(choices, "cooperate ~ treatment + mood", means_by="subject")[0]
    assert list(ours.terms["estimate"]) == pytest.approx(list(theirs.params))
    assert (ours.observations, ours.r_squared) == (62, pytest.approx(theirs.rsquared))
    assert regress(choices, "cooperate ~ treatment", means_by="unit")[0].observations == 14


def test_absorbed_fixed_effects_are_the_same_as_indicators(choices):
    formulas = ["cooperate ~ mood + age | subject", "cooperate ~ mood + C(subject)"]
    absorbed, spelled = regress(choices, formulas).models
    assert absorbed.dropped == ("age",) and absorbed.r_squared == pytest.approx(spelled.r_squared)
    pd.testing.assert_series_equal(absorbed.terms.loc["mood"], spelled.terms.loc["mood"])


@settings(max_examples=15)
@given(st.lists(st.tuples(st.booleans(), st.integers(0, 2), st.integers(1, 4)), max_size=25))
@pytest.mark.slow
def test_gathering_cells_changes_nothing(rows):
    fixed = [(True, 0, 1), (False, 1, 1), (False, 0, 2), (True, 2, 2), (True, 1, 3), (True, 0, 3)]
    raw = pd.DataFrame(fixed + rows, columns=["y", "x", "matching_group"]).astype(int)
    table = played(*["CC"] * len(raw), **raw)
    ours = regress(table, "y ~ x", errors="CR1")[0]
    theirs = smf.ols("y ~ x", raw).fit(
        cov_type="cluster", cov_kwds={"groups": raw["matching_group"]}
    )
    assert list(ours.terms["estimate"]) == pytest.approx(list(theirs.params), abs=1e-9)
    assert list(ours.terms["standard_error"]) == pytest.approx(list(theirs.bse), abs=1e-7)
    assert ours.r_squared == pytest.approx(theirs.rsquared, abs=1e-9)


@pytest.mark.parametrize("errors", ["CR2", "CR1"])
def test_a_treatment_with_one_matching_group_gets_no_error(choices, errors):
    where = "treatment != 'B' or matching_group == 4"
    result = regress(choices, MAIN, where=where, errors=errors, wild=99)
    missing = result[0].terms[["standard_error", "p", "p_wild"]].isna()
    assert missing.all(axis=1).to_dict() == {term: "T.B" in term for term in missing.index}
    assert "one cluster alone bears on it: treatment = B" in repr(result)


def test_perfect_prediction_is_named(choices):
    table = choices.table.assign(sign=np.where(choices.table["action"] == "C", 2, -1))
    with pytest.raises(PdlabError, match="sign predicts some outcomes perfectly"):
        regress(table, "cooperate ~ mood + sign", model="probit")
    table["sign"] = 1 * (table["sign"] > 0) * (table["age"] > 35)
    with pytest.raises(PdlabError, match="sign predicts"):
        regress(table, "cooperate ~ mood + sign", model="logit")


def test_a_treatment_without_any_cooperation_leaves_a_probit(choices):
    table = together(choices.table, played("DD", "DD", treatment="D", matching_group=1, mood=0))
    result = regress(table, MAIN, model="probit")
    assert result[0].observations == len(choices.table)
    assert "2 observations of a treatment whose outcome never varies" in repr(result)
