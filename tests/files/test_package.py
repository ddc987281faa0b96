"""A replication package hides the subjects, opens in Stata and R, and rebuilds its report."""

import gzip
import json
import os
import shutil
import subprocess
import sys

import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.locations import Placeholders
from analysis.package.codebook import label_of
from analysis.package.copies import with_copied_files
from analysis.package.demographics import coarsen
from analysis.package.privacy import why_to_remove
from pd_game.errors import PdlabError
from pd_game.table import REQUIRED
from pd_lab.output.columns import ALL
from pdlab import package, read_decisions, report, simulate_subjects
from tests.support import ROOT, SAMPLES, pdlab

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")]

STRATEGIES = f"AllD,TFT,{SAMPLES / 'strategies-v1.json'}"
OPTIONS = {"strategies": STRATEGIES, "bootstrap": 20, "seed": 3, "window": "last:2"}
HOME = "/home/secret name/lab"


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A lab's downloads, in which all that must stay private has the word secret in it."""
    folder = tmp_path_factory.mktemp("lab")
    play = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=20, supergames=3, seed=1)
    number = play["subject"].astype(int)
    play = play[list(REQUIRED)].assign(
        subject="secret" + number.astype(str),
        session="secret-" + (number % 4).astype(str),
        treatment="δ high",
        chat="free",
        partner_type=f"python:{HOME}/mine.py",
        contact="0151 secret",
        message=pd.Series("a secret", play.index).where(play["round"] == 1),
    )
    play.to_csv(folder / "decisions.csv", index=False)
    people = play[["session", "subject"]].drop_duplicates()
    people.assign(
        status="done",
        quiz_attempts=1,
        seat_label="secret",
        PROLIFIC_PID="secret",
        remarks=[f"secret {n}" for n in range(20)],
        age=[None, *range(20, 39)],
        employed=["yes", "no"] * 10,
        gender=["secret@example.org", *["female"] * 19],
        partner_message="a secret",
        config_delta=0.75,
        config_steps=r"C:\Users\A secret\steps.py",
        config_opponent="llm:m?base_url=http://secret.example.org:80/v1&labels=J",
        config_treatments="a: completion_code=secret | b: delta=0.5",
        config_completion_link="https://example.org/?cc=secret",
    ).to_csv(folder / "subjects.csv", index=False)
    (folder / "instructions.html").write_text("<p>Welcome</p>")
    options = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
    pdlab("package", folder / "*.*", "--out", folder / "out", "--keep", "employed", *options)
    return folder


def rebuild(folder):
    command = [sys.executable, folder / "rebuild.py"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    return subprocess.run(command, capture_output=True, text=True, env=environment)


def test_nothing_private_is_in_any_file(lab):
    files = [path for path in (lab / "out").rglob("*") if path.is_file()]
    assert len(files) > 15
    for path in files:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".rds" else path.read_bytes()
        for private in ("secret", str(lab), str(SAMPLES)):
            assert private.encode() not in content, path


def test_the_numbers_are_those_of_the_original_files(lab, tmp_path):
    original = report([lab / "decisions.csv", lab / "subjects.csv"], **OPTIONS)
    original.save(tmp_path / "report.html", tmp_path)
    for name in original.tables:
        ours, theirs = (top / "tables" / f"{name}.csv" for top in (lab / "out/results", tmp_path))
        expected = theirs.read_bytes().replace(b"python:", b"python:folder1/")
        assert ours.read_bytes() == expected, name


def test_the_script_rebuilds_the_report_elsewhere_and_notices_a_difference(lab, tmp_path):
    moved = shutil.copytree(lab / "out", tmp_path / "moved")
    published = pd.read_csv(moved / "results/tables/cooperation.csv")
    published.assign(subjects=13).to_csv(moved / "results/tables/cooperation.csv", index=False)
    assert "differ from those in results/tables: cooperation. " in rebuild(moved).stderr
    for name in ("report.html", "tables/strategies.csv", "tables/cooperation.csv"):
        assert (moved / "rebuilt" / name).read_bytes() == (lab / "out/results" / name).read_bytes()


def test_the_script_of_a_version_1_package_still_runs(tmp_path):
    """Its table counted a sixth choice, a C after the supergame's end, which isn't scored now."""
    old = shutil.copytree(SAMPLES / "package-v1", tmp_path / "old")
    assert "differ from those in results/tables: cooperation. " in rebuild(old).stderr
    (row,) = pd.read_csv(old / "rebuilt/tables/cooperation.csv").itertuples()
    assert (row.subjects, row.choices, row.first_round) == (1, 5, 1)
    assert row.cooperation == pytest.approx(3 / 5)


@pytest.mark.parametrize("ending", ["dta", "rds"])
def test_stata_and_r_hold_the_same_data(lab, ending):
    columns = [*REQUIRED, "treatment", "session", "age", "employed"]
    csv, other = (read_decisions(lab / f"out/data/decisions.{one}") for one in ("csv", ending))
    pd.testing.assert_frame_equal(other[columns], csv[columns])


def test_labels_and_records(lab):
    with pd.read_stata(lab / "out/data/decisions.dta", iterator=True) as stata:
        assert stata.variable_labels()["age"] == "Age in years"
        assert stata.value_labels()["action"] == {0: "Defect", 1: "Cooperate"}
    attempts = rdata.parser.parse_file(lab / "out/data/subjects.rds").object.value[3]
    assert rdata.conversion.convert(attempts.attributes) == {"label": ["Attempts at the quiz"]}
    played = json.loads((lab / "out/config.json").read_text("utf-8"))["played"]
    assert [config["delta"] for config in played] == [0.75] * 4
    assert played[0]["opponent"] == "llm:m?base_url=server1&labels=J"
    assert (lab / "out/instructions/instructions.html").read_text() == "<p>Welcome</p>"
    assert f"pandas=={pd.__version__}" in (lab / "out/requirements.txt").read_text()
    codebook = pd.read_csv(lab / "out/codebook.csv").query("table == 'decisions'")
    assert list(codebook["column"]) == list(pd.read_csv(lab / "out/data/decisions.csv"))[:-1]


def test_each_column_has_a_label_that_stata_takes_whole():
    for name, column in ALL.items():
        assert column.meaning.startswith(f"{label_of(name)}.")


@pytest.mark.parametrize(
    ("name", "values", "is_removed"),
    [
        ("StudentID", [1, 2, 3, 4], True),
        ("participant.label", ["a", "a", "b", "b"], True),
        ("q7", [4_915_112_345_678] * 4, True),
        ("player.start", [1_700_000_000.25] * 4, True),
        ("q8", ["no", "no", "no", "Ask my brother"], True),
        ("contact", [1701234, 1701234, 555123, 555123], True),
        ("q9", ["no", "no", "yes", "yes"], True),
        ("chat", ["hi", "hi", None, None], True),
        ("plan", ["先合作", "先背叛", None, None], True),
        ("plan", ["CCDCD", "TFT", None, None], False),
        ("horizon", [4, 4, 8, 8], False),
        ("rival", ["told", "told", "hidden", "hidden"], False),
        ("keep_bots", [1, 1, 0, 0], False),
        ("assistant", ["Anna", "Anna", "Ben", "Ben"], True),
    ],
)
def test_which_columns_are_removed(name, values, is_removed):
    treatments = ["rival=told"] * 2 + ["rival=hidden"] * 2
    one = {"subject": [1, 2, 3, 4], "supergame": 1, "round": 1, "action": "C", "ocoop": "C"}
    table = read_decisions(pd.DataFrame(one | {"treatment": treatments, name: values}))
    assert bool(why_to_remove(table, name)) == is_removed


@settings(max_examples=30, deadline=None)
@given(
    st.lists(
        st.tuples(
            st.none() | st.integers(18, 24) | st.integers(18, 80),
            st.sampled_from(["female", "female", "male", "male", "other", "me@example.org", None]),
        ),
        min_size=1,
        max_size=60,
    )
)
def test_no_age_and_gender_is_rare(people):
    table = pd.DataFrame(people, columns=["age", "gender"]).astype({"age": float})
    table["subject"] = range(len(table))
    coarsen({"decisions": table}, [])
    for columns in (["age"], ["gender"], ["age", "gender"]):
        if set(columns) <= set(table):
            assert (table[columns].dropna().astype(str).value_counts() >= 5).all()


def test_common_ages_stay_and_the_oldest_is_hidden():
    table = pd.DataFrame({"age": [20] * 5 + [21] * 5 + [22] * 5 + [67], "subject": range(16)})
    coarsen({"decisions": table}, [])
    assert list(table["age"]) == ["20"] * 5 + ["21"] * 5 + ["22 or more"] * 6


@pytest.mark.parametrize(
    ("text", "published"),
    [
        (
            "python:/srv/a b/x.py vs python:/srv/c/x.py",
            "python:folder1/x.py vs python:folder2/x.py",
        ),
        (r"q:C:\Users\A B\p.json?opening=CC", "q:folder1/p.json?opening=CC"),
        ("llm:maker/model?prompts=~/me/p.toml", "llm:maker/model?prompts=folder1/p.toml"),
        ("llm:m?base_url=gpu7:8000/v1; TFT", "llm:m?base_url=server1; TFT"),
        ("a: delta=3/4 | b / c: delta=1/2", "a: delta=3/4 | b / c: delta=1/2"),
    ],
)
def test_placeholders(text, published):
    assert Placeholders()(text) == published


def test_the_readme_has_the_data_editors_sections_and_a_copy_of_pdlab(lab, tmp_path):
    text = (lab / "out/README.md").read_text("utf-8")
    for words in ("Data availability", "about rights", "Licence", "Run time", "Martin Schonger"):
        assert words in text
    assert "nobody took has the `status` `absent`" in text
    assert "Martin Schonger" in (lab / "out/results/report.html").read_text("utf-8")
    (wheel,) = (lab / "out/software").iterdir()
    assert f"software/{wheel.name}" in text
    shutil.unpack_archive(wheel, tmp_path, "zip")
    for name in ("analysis/document.css", "pd_lab/steps/quiz.toml", "pdlab/__init__.pyi"):
        assert (tmp_path / name).read_bytes() == (ROOT / name).read_bytes()


def test_a_failure_leaves_nothing_and_a_full_folder_is_refused(lab, tmp_path):
    with pytest.raises(PdlabError, match="window"):
        package(lab / "decisions.csv", tmp_path, window="soon")
    assert not any(tmp_path.iterdir())
    with pytest.raises(PdlabError, match="isn't empty"):
        package(lab / "decisions.csv", lab)


OWN_MODEL = """
from pdlab import Parameter, Person

class Coin(Person):
    parameters = {"p": Parameter.chance(0.5)}

    def chance(self):
        return self.values["p"]
"""


def test_a_package_rebuilds_without_the_original_files_of_its_models(tmp_path):
    private = tmp_path / "private"
    private.mkdir()
    (private / "coin.py").write_text(OWN_MODEL)
    shutil.copy(SAMPLES / "strategies-v1.json", private / "own.json")
    decisions = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=20, supergames=3, seed=1)
    models = f"python:{private / 'coin.py'}?class=Coin,{private / 'coin.py'}?p=0.3"
    pure = json.loads((private / "own.json").read_text("utf-8"))
    pure["strategies"] = dict(list(pure["strategies"].items())[:1])
    (private / "pure.json").write_text(json.dumps(pure))
    models += f",sfem:AllD+{private / 'pure.json'}"
    out = tmp_path / "out"
    package(decisions, out, strategies=f"AllD,{private / 'own.json'}", models=models, bootstrap=0)
    shutil.rmtree(private)
    for name in ("package.json", "results/report.html"):
        assert "private" not in (out / name).read_text("utf-8")
    done = rebuild(out)
    assert done.returncode == 0, done.stderr


def test_the_strategy_files_of_a_mixture_are_copied_too(tmp_path):
    shutil.copy(SAMPLES / "strategies-v1.json", tmp_path / "own.json")
    options, files = with_copied_files({"models": ["best", f"sfem:AllD+{tmp_path / 'own.json'}"]})
    assert options == {"models": "best,sfem:AllD+models/own.json"}
    assert files == {"models/own.json": (SAMPLES / "strategies-v1.json").read_bytes()}
