"""Every command that reads choices takes the options that its messages name."""

import pytest
from typer.testing import CliRunner

from analysis.sfem.simulation import simulate_subjects
from pd_game.errors import PdlabError
from pdlab.cli import _make_app

READERS = {
    "plan": ("pdlab.planning.study.plan", "pilot"),
    "replicate": (
        "pdlab.replication.cooperation.study.replicate_algorithmic_cooperation",
        "humans",
    ),
}


class Reached(Exception):
    """The command has read its files, and would now start its study."""


def run(line):
    CliRunner().invoke(_make_app(), line, catch_exceptions=False)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Two subjects and two more in a demo play rounds 1 to 4, without a column of supergames."""
    monkeypatch.chdir(tmp_path)
    rows = [
        f"{session},{demo},{subject},{number},C,C"
        for session, demo in (("real", 0), ("trial", 1))
        for subject in (1, 2)
        for number in range(1, 5)
    ]
    header = "session,demo,subject,round,action,partner_action"
    (tmp_path / "play.csv").write_text("\n".join([header, *rows]))
    ages = "session,subject,age\nreal,1,20\nreal,2,21\ntrial,1,22\ntrial,2,23\n"
    (tmp_path / "ages.csv").write_text(ages)


@pytest.mark.parametrize(
    "line",
    [
        "plan --pilot play.csv --pilot-subjects ages.csv",
        "replicate algorithmic-cooperation --out study --humans play.csv --subjects ages.csv",
    ],
)
def test_a_study_gets_the_table_that_the_options_describe(files, monkeypatch, line):
    study, argument = READERS[line.split()[0]]

    def stop(*_, **options):
        raise Reached(options[argument].table)

    monkeypatch.setattr(study, stop)
    with pytest.raises(Reached) as reached:
        run(f"{line} --supergame-length 2 --with-demos")
    (table,) = reached.value.args
    assert list(table["supergame"]) == [1, 1, 2, 2] * 4
    assert set(table["age"]) == {20, 21, 22, 23}


@pytest.mark.parametrize("command", ["plan", "replicate algorithmic-cooperation --out study"])
def test_a_reading_option_without_a_file_is_refused(files, command):
    with pytest.raises(PdlabError, match="describe the file of"):
        run(f"{command} --supergame-length 2")


@pytest.mark.parametrize("command", ["sfem --posteriors", "predict --by-subject"])
def test_no_result_overwrites_the_table_of_subjects(tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    simulate_subjects({"TFT": 1}, subjects=10, seed=1).to_csv("play.csv", index=False)
    ages = "subject,age\n" + "".join(f"{subject},20\n" for subject in range(1, 11))
    (tmp_path / "ages.csv").write_text(ages)
    with pytest.raises(PdlabError, match=r"would overwrite ages\.csv"):
        run(f"{command} ages.csv play.csv --subjects ages.csv")
    assert (tmp_path / "ages.csv").read_text() == ages
