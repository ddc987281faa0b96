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

from analysis.package.codebook import label_of
from analysis.package.copies import with_copied_files
from analysis.package.privacy import why_to_remove
from pd_game.errors import PdlabError
from pd_game.table import REQUIRED
from pd_lab.output.columns import ALL
from pdlab import package, read_decisions, report, simulate_subjects
from tests.support import ROOT, SAMPLES, pdlab

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")]

STRATEGIES = f"AllD,TFT,{SAMPLES / 'strategies-v1.json'}"
OPTIONS = {"strategies": STRATEGIES, "bootstrap": 20, "seed": 3, "window": "last:2"}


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
        gender=[f"a secret {n}" for n in range(20)],
        partner_message="a secret",
        config_delta=0.75,
        config_completion_link="https://example.org/?cc=secret",
    ).to_csv(folder / "subjects.csv", index=False)
    (folder / "instructions.html").write_text("<p>Welcome</p>")
    options = [part for name, value in OPTIONS.items() for part in (f"--{name}", value)]
    pdlab("package", folder / "*.*", "--out", folder / "out", *options)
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
        assert ours.read_bytes() == theirs.read_bytes(), name


def test_the_script_rebuilds_the_report_elsewhere_and_notices_a_difference(lab, tmp_path):
    moved = shutil.copytree(lab / "out", tmp_path / "moved")
    published = pd.read_csv(moved / "results/tables/cooperation.csv")
    published.assign(subjects=13).to_csv(moved / "results/tables/cooperation.csv", index=False)
    assert "differ from those in results/tables: cooperation. " in rebuild(moved).stderr
    for name in ("report.html", "tables/strategies.csv", "tables/cooperation.csv"):
        assert (moved / "rebuilt" / name).read_bytes() == (lab / "out/results" / name).read_bytes()


def test_the_script_of_a_version_1_package_still_runs(tmp_path):
    done = rebuild(shutil.copytree(SAMPLES / "package-v1", tmp_path / "old"))
    assert "have the same numbers" in done.stdout, done.stderr


@pytest.mark.parametrize("ending", ["dta", "rds"])
def test_stata_and_r_hold_the_same_data(lab, ending):
    columns = [*REQUIRED, "treatment", "session", "age", "employed"]
    csv, other = (read_decisions(lab / f"out/data/decisions.{one}") for one in ("csv", ending))
    pd.testing.assert_frame_equal(other[columns], csv[columns])


def test_labels_and_records(lab):
    with pd.read_stata(lab / "out/data/decisions.dta", iterator=True) as stata:
        assert stata.variable_labels()["age"] == "Age in years"
        assert stata.value_labels()["action"] == {0: "Defect", 1: "Cooperate"}
    age = rdata.parser.parse_file(lab / "out/data/subjects.rds").object.value[4]
    assert rdata.conversion.convert(age.attributes) == {"label": ["Age in years"]}
    played = json.loads((lab / "out/config.json").read_text("utf-8"))["played"]
    assert [config["delta"] for config in played] == [0.75] * 4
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
        ("q9", ["no", "no", "yes", "yes"], False),
        ("chat", ["hi", "I am Anna", None, None], True),
        ("plan", ["先合作", "先背叛", None, None], True),
        ("plan", ["CCDCD", "TFT", None, None], False),
        ("gender", ["female", "male", "male", "Ask my brother"], True),
        ("gender", ["female", "male", "male", "other"], False),
        ("gender", ["a woman", "a woman", "a man", "a man"], False),
        ("tournament", [1, 2, 3, 4], False),
        ("participant.id_in_session", [1, 2, 3, 4], False),
    ],
)
def test_which_columns_are_removed(name, values, is_removed):
    one = {"subject": [1, 2, 3, 4], "supergame": 1, "round": 1, "action": "C", "ocoop": "C"}
    table = read_decisions(pd.DataFrame(one | {name: values}))
    assert bool(why_to_remove(table, name)) == is_removed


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
