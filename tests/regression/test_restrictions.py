"""Linear combinations, joint tests and labels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from analysis.cooperation import cooperation
from analysis.regression.models import regress
from benchmarks import regression_levels
from benchmarks.levels import DESIGNS
from pd_game.errors import PdlabError
from pdlab import play
from tests.regression.conftest import REFERENCE
from tests.report.tables import played, together

CROSSED = "cooperate ~ treatment * supergame"
NUMBERS = ["estimate", "standard_error", "df", "p", "low", "high"]


@pytest.fixture(scope="module")
def plain():
    return pd.read_csv(REFERENCE / "choices.csv").eval("cooperate = (action == 'C') * 1.0")


@pytest.mark.parametrize(
    "text", ["supergame + treatment[T.B]:supergame", "(treatment = B) × supergame + 1*supergame"]
)
def test_a_combination_is_the_term_of_another_base(choices, text):
    result = regress(choices, [CROSSED, "cooperate ~ mood"], combine=text)
    based = regress(choices, 'cooperate ~ C(treatment, "B") * supergame')[0].terms
    ours = result[0].combinations.loc[text, NUMBERS]
    assert list(ours) == pytest.approx(list(based.loc["supergame", NUMBERS]))
    assert result[1].combinations is None and "Linear combinations" in repr(result)


def test_a_joint_test_of_one_term_is_its_t_test(choices):
    fit = regress(choices, CROSSED, joint="supergame = 0")[0]
    assert list(fit.joint_tests.iloc[0][["df", "p"]]) == pytest.approx(
        list(fit.terms.loc["supergame", ["df", "p"]])
    )


def test_a_joint_test_does_not_depend_on_how_it_is_written(choices):
    a, b = "treatment[T.B]", "treatment[T.C]"
    texts = ["treatment", f"{a}, {b}", f"{a} = {b}, {b} = 0", f"{a} = {b}, {b} = 0, {a} = 0"]
    tests = regress(choices, CROSSED, joint=texts)[0].joint_tests
    assert list(tests["restrictions"]) == [2] * 4
    assert list(tests["p"]) == pytest.approx([tests["p"].iloc[0]] * 4)


def test_statas_joint_test_agrees_with_statsmodels(choices, plain):
    ours = regress(choices, CROSSED, joint="treatment:supergame", errors="CR1")[0].joint_tests
    fit = smf.ols(CROSSED, plain).fit(
        cov_type="cluster", cov_kwds={"groups": plain["matching_group"]}, use_t=True
    )
    theirs = fit.f_test(np.eye(6)[4:])
    assert list(ours.iloc[0][["f", "p"]]) == pytest.approx([theirs.fvalue, theirs.pvalue])


@pytest.mark.parametrize(
    "text", ["treatment[T.X]", "supergame * supergame", "3", "", "a; b", "mood/0"]
)
def test_a_wrong_combination_is_refused_with_the_terms(choices, text):
    with pytest.raises(PdlabError, match=r"terms: Intercept, treatment\[T.B\]"):
        regress(choices, f"{CROSSED} + mood", combine=text)


def test_rows_have_readable_labels_which_the_user_can_change(choices):
    table = choices.table.assign(delta=0.9, rival=choices.table["treatment"].astype(str) + ":[x]")
    table.loc[table["subject"].astype(int) % 2 == 0, "delta"] = 0.5
    formula = "cooperate ~ C(delta) * rival + I(mood**2)"
    assert "(delta = 0.9) × (rival = B:[x])" in repr(regress(table, formula))
    labels = ["delta=δ", "rival = B:[x]=Bot", "I(mood**2)=Mood = x²"]
    result = regress(table, formula, labels=labels, joint="C(delta):rival")
    assert {"δ = 0.9", "(δ = 0.9) × Bot", "Mood = x²", "δ × rival"} <= set(result.summary()[""])
    assert "C(delta)[T.0.9]" in result[0].terms.index
    with pytest.raises(PdlabError, match='Unknown row to label "delt"'):
        regress(table, formula, labels={"delt": "δ"})


@pytest.mark.parametrize("formula", ["cooperate ~ 0 + supergame", "cooperate ~ 0 + treatment"])
def test_r_squared_without_an_intercept_is_that_of_statsmodels(choices, plain, formula):
    assert regress(choices, formula)[0].r_squared == pytest.approx(
        smf.ols(formula, plain).fit().rsquared
    )


def test_few_clusters_get_no_wild_p(choices):
    result = regress(choices, CROSSED, where="matching_group <= 7", wild=99)
    assert result[0].terms["p_wild"].isna().all() and "it needs 8 clusters" in repr(result)


def test_an_intercept_that_is_a_rate_has_at_least_that_rates_interval():
    table = together(
        *(
            played(*["CC"] * 29, "DD", treatment=name, matching_group=[1, 2, 3] * 10)
            for name in "AB"
        )
    )
    low = regress(table, "cooperate ~ treatment")[0].terms.loc["Intercept", "low"]
    assert low == pytest.approx(cooperation(table).table()["low"].iloc[0])


@pytest.mark.slow
def test_matching_groups_against_single_subjects_hold_the_level():
    """Plain CR2 rejects 12% here."""
    arms = list(DESIGNS["4 × 10 against 120 × 1"])
    drawn = regression_levels.experiments(np.random.default_rng(1), arms, [0.75] * 2, 600)
    assert np.mean([regression_levels.linear(terms)["p"].iloc[1] <= 0.05 for terms in drawn]) < 0.07


def test_rows_left_out_of_several_models_get_one_note():
    table = pd.concat(
        play("TFT", "TFT", noise=0.2, pairs=pairs, rounds=4, seed=1).assign(treatment=pairs)
        for pairs in (5, 8)
    )
    notes = regress(table, "cooperate ~ own_previous", by="treatment").notes
    assert [note for note in notes if "Left out" in note] == [
        "Left out are observations without own_previous: 10 in (1), 16 in (2)."
    ]
