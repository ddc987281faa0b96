"""Subjects for whom a covariate is blank are left out, and the result says so."""

import json

import numpy as np
import pytest

from pd_game.errors import PdlabError
from pd_game.table import REQUIRED
from pdlab import regress, sfem, simulate_subjects
from tests.support import pdlab


@pytest.fixture(scope="module")
def table():
    """Subject 13 and all of the first matching group have no age."""
    play = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=60, supergames=3, seed=1)
    play = play[[*REQUIRED, "matching_group"]]
    number = play["subject"].astype(int)
    age = (20 + number % 7).mask((number <= 10) | (number == 13))
    return play.assign(age=age, major=np.where(number % 3, "law", "art"))


@pytest.mark.filterwarnings("ignore:Few independent units")
def test_the_fit_is_that_of_a_table_without_those_subjects(table):
    table = table.assign(major=table["major"].mask(table["subject"].isin([13, 14])))
    ours, theirs = (
        sfem(rows, "AllD,TFT", covariates="age,major").bootstrap(20, seed=1)
        for rows in (table, table.dropna())
    )
    assert ours.table().equals(theirs.table())
    assert ours.posteriors().astype(str).equals(theirs.posteriors().astype(str))
    group = ours["all"]
    assert group.coefficients and group.coefficients == theirs["all"].coefficients
    assert (group.subjects, group.units) == (48, "5 matching groups")
    assert group.choices == len(table.dropna())
    assert ours.to_dict()["left_out"]["covariates"] == {"age": 11, "major": 2}
    assert ours.to_dict()["left_out"]["count"] == 12


@pytest.mark.slow
def test_the_command_names_them(table, tmp_path):
    table.drop(columns=["age", "major"]).to_csv(tmp_path / "decisions.csv", index=False)
    people = table[["subject", "age"]].drop_duplicates().assign(quiz_attempts=1)
    people.to_csv(tmp_path / "subjects.csv", index=False)
    command = ("sfem", tmp_path / "*.csv", "--strategies", "AllD,TFT", "--covariates", "age")
    choices = int(table["age"].isna().sum())
    note = f"Left out: 11 subjects with {choices} choices, as the covariate age is blank for 11: "
    assert note + "subject 1; subject 2;" in " ".join(pdlab(*command).stdout.split())
    data = json.loads(pdlab(*command, "--format", "json").stdout)
    assert data["groups"][0]["subjects"] == 49
    assert data["left_out"]["subjects"] == [f"subject {n}" for n in (*range(1, 11), 13)]
    assert any(sentence.startswith(note) for sentence in data["notes"])


def test_a_group_with_nobody_left_is_named(table):
    arms = table.assign(treatment=np.where(table["subject"].astype(int) <= 10, "A", "B"))
    fit = sfem(arms, "AllD,TFT", covariates="age", names={"A": "first", "B": "second"})
    assert [group.group for group in fit] == ["second"]
    sentence = "That leaves nobody, and so no estimate, in first."
    assert sentence in fit.remarks() and sentence not in fit.notes
    assert str(fit).count(sentence) == fit._repr_html_().count(sentence) == 1
    assert "subject 13 (treatment B)" in fit.to_dict()["left_out"]["subjects"]


def test_blanks_that_leave_no_model_are_an_error(table):
    with pytest.raises(PdlabError, match=r"age.*blank for all"):
        sfem(table.assign(age=np.nan), covariates="age")
    with pytest.raises(PdlabError, match="No subject has all of the covariates age, major"):
        sfem(table.assign(major=table["major"].where(table["age"].isna())), covariates="age,major")
    with pytest.raises(PdlabError, match="age changes within a subject"):
        sfem(table.assign(age=table["age"].mask(table["supergame"] == 1)), covariates="age")


def test_a_regression_leaves_out_the_same_choices(table):
    ours, theirs = (regress(rows, "cooperate ~ age") for rows in (table, table.dropna()))
    assert ours.models[0].terms.equals(theirs.models[0].terms)
    assert f"Left out: {table['age'].isna().sum()} choices without age." in str(ours)
    with pytest.raises(PdlabError, match=r"age.*blank for all"):
        regress(table.assign(age=np.nan), "cooperate ~ age")
