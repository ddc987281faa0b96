"""The study file's reader, and the answers to its hypotheses."""

import numpy as np
import pytest
from scipy.stats import ttest_rel

from analysis.sample import prepare
from analysis.study import check, read_study
from analysis.study.answers import answers
from pd_game.errors import PdlabError


@pytest.fixture
def changed(sample_file, tmp_path):
    def read(old, new, encoding="utf-8"):
        text = sample_file.read_text("utf-8")
        assert old in text
        (tmp_path / "study.toml").write_bytes(text.replace(old, new, 1).encode(encoding))
        return read_study(tmp_path / "study.toml")

    return read


def test_the_sample_of_version_1_is_read(sample_file):
    study = read_study(sample_file)
    assert (study.config, len(study.hypotheses), study.sfem[0].by) == ("hidden", 3, ("rival",))
    assert study.hypotheses[1].weights == (1, -1, -1, 1)
    assert study.fingerprint == "c3b86f03fa024211"


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("version = 1", "version = 2", 1, "Upgrade pdlab"),
        ("title =", "titel =", 2, "Did you mean title"),
        ('"Hidden algorithms"', "“Hidden”", 2, "straight quotes"),
        ("outcome =", "outcom =", 7, "Did you mean outcome"),
        ('"cooperate"', "\"__import__('os')\"", 7, "isn't allowed"),
        ('"round == 1"', '"round + 1"', 8, "is no condition"),
        ("\"rival == 'told'\", ", "", 9, "two different conditions"),
        ("-0.15", '"-0.15"', 10, "number without quotes"),
        ("-0.15", "0", 10, "can't be 0"),
        ("-0.15", "-15", 10, "write effect = -0.15"),
        ("-0.15", "-0,15", 10, "column 12\\)\\. Write.*decimal point"),
        ("effect = -0.15", 'config = "x"', 10, "at the top"),
        ("More so in long games", "Telling lowers cooperation", 13, "used twice"),
        ("    \"rival == 'hidden'\",", '    "rival ==",', 14, "Can't read"),
        ('compare = ["round > 1", "round == 1"]', "", 20, "needs the key compare"),
        ("last:3", "lately", 22, "The window is"),
        ("[[regression]]", "[regression]", 25, "double brackets"),
        ("cooperate ~ ", "", 27, "needs one outcome"),
        ("wild = 99", 'model = "tobit"', 28, "linear, probit, logit"),
        ("AllD,TFT", "AllD,TfTT", 35, "Did you mean TFT"),
        ("bootstrap = 20", "fixed = { WSLS = 0 }", 37, "WSLS"),
    ],
)
def test_a_mistake_is_named_with_its_line(changed, old, new, line, said):
    with pytest.raises(PdlabError, match=rf"line {line}\b.*{said}") as caught:
        changed(old, new)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("'told'", "'tolld'", 9, "Did you mean told"),
        ('"cooperate"', '"action"', 7, "must be a number"),
        ("delta == 0.9", "detla == 0.9", 18, "Did you mean delta"),
        ("delta == 0.9", "delta == 0.95", 14, "No scored choice"),
        ("rival == 'told'", "delta == 0.9", 9, "meet both delta == 0.9 and rival"),
        ("delta == 0.9", "delta > 0.5", 18, "meet both delta > 0.5 and delta == 0.75"),
        ("~ rival", "~ rivel", 25, "Did you mean rival"),
        ("rival[T.told] +", "rival[T.x] +", 25, "no combination"),
        ("{ AllD", "{ AllC", 38, "Unknown row"),
    ],
)
def test_a_mistake_that_only_data_show_is_named_too(changed, decisions, old, new, line, said):
    with pytest.raises(PdlabError, match=rf"line {line}:.*{said}"):
        check(changed(old, new), prepare(decisions))


def test_only_what_the_file_states_changes_its_fingerprint(changed, sample_file):
    fingerprint = read_study(sample_file).fingerprint
    assert changed("\n", "  # A comment\r\n\r\n", "utf-16").fingerprint == fingerprint
    registered = f'registered = "{fingerprint}"\ntitle = "'
    assert changed('title = "', registered).is_as_registered
    assert changed('title = "', f"{registered}New").is_as_registered is False
    assert changed("-0.15", "-0.2").fingerprint != fingerprint


def test_the_answers_are_differences_between_means_of_units(sample_file, decisions):
    found = answers(read_study(sample_file), prepare(decisions))
    table = decisions.assign(c=decisions["action"] == "C")

    def units(rows):
        return rows.groupby(["rival", "delta", "matching_group"])["c"].mean()

    first = units(table[table["round"] == 1]).groupby("rival").mean()
    assert found[0].estimate == pytest.approx(first["told"] - first["hidden"])
    assert found[0].low < -0.54 < found[0].high < 0
    cells = units(table).groupby(["rival", "delta"]).mean()
    assert found[1].estimate == pytest.approx((cells["told"] - cells["hidden"]).diff()[0.9])
    late = table[table["supergame"] > 2]
    paired = ttest_rel(units(late[late["round"] > 1]), units(late[late["round"] == 1]))
    assert (found[2].p, found[2].df) == pytest.approx((paired.pvalue, 15))
    assert min(a.p_holm for a in found) == pytest.approx(3 * min(a.p for a in found))


def test_one_unit_gives_no_p_but_counts_in_holms_correction(changed, decisions):
    one = "\"rival == 'told' and delta == 0.9 and matching_group == 1\""
    found = answers(changed("\"rival == 'told'\"", one), prepare(decisions))
    assert np.isnan([found[0].p, found[0].p_holm, found[0].low]).all()
    assert "2 independent units" in found[0].remark
    assert found[2].p_holm == pytest.approx(3 * found[2].p)


def test_unknown_units_give_no_p(sample_file, decisions):
    table = decisions.drop(columns=["matching_group", "session", "partner"], errors="ignore")
    found = answers(read_study(sample_file), prepare(table))
    assert all(np.isnan(answer.p) and "who met whom" in answer.remark for answer in found)
