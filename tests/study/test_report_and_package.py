import json
import re
import runpy

import pytest

from analysis.package import package
from analysis.report import report
from analysis.tables import write_decisions
from pd_game.errors import PdlabError
from tests.support import pdlab

pytestmark = [pytest.mark.slow, pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")]


def test_the_report_opens_with_the_answers(sample_file, decisions, tmp_path):
    write_decisions(decisions, tmp_path / "choices.csv")
    options = ["--study", str(sample_file), "--bootstrap", "0", "--format", "json"]
    content = json.loads(pdlab("report", "choices.csv", *options, cwd=tmp_path).stdout)
    first = content["hypotheses"][0]
    assert first["name"] == "Telling lowers cooperation" and content["study"]["registered"] is None
    assert first["low"] < first["estimate"] < first["high"] < 0 < first["p"] < first["p_holm"]
    page = (tmp_path / "report.html").read_text("utf-8")
    headings = re.findall(r"<h2[^>]*>(.*?)</h2>", page)
    assert headings[:4] == ["Hypotheses", "Table 2", "Table 3", "Exploratory analyses"]
    assert all(heading.endswith("(exploratory)") for heading in headings[4:-1])
    for text in (
        "in the expected direction",
        "Told × (δ = 0.9)",
        "Always defect",
        "no preregistration",
    ):
        assert text in page
    assert page.count('id="figure-hypothesis-') == 3 and str(sample_file.parent) not in page


def test_a_changed_file_is_flagged(decisions, tmp_path):
    text = 'registered = "0123"\n[[regression]]\nname = "<T>"\nformulas = "cooperate ~ rival"'
    (tmp_path / "s.toml").write_text(text)
    page = report(decisions.query("delta == 0.75"), study=tmp_path / "s.toml", bootstrap=0)
    assert "has changed since it was registered" in page.html() and "<T>" not in page.html()


def test_the_package_rebuilds_the_studys_tables(sample_file, decisions, tmp_path, monkeypatch):
    study = tmp_path / "study.toml"
    study.write_text(sample_file.read_text("utf-8").replace("~ rival", "~ risk + rival"), "utf-8")
    decisions = decisions.assign(
        risk=decisions["subject"].astype(int) % 7, mood=1.5 * decisions["round"]
    )
    written = package(decisions, tmp_path / "out", study=study, bootstrap=0)
    assert "Shared as they are, as the study uses them: risk." in written.changes
    assert "mood" in written.removed
    monkeypatch.chdir(tmp_path)
    runpy.run_path(str(tmp_path / "out/rebuild.py"))
    for name in ("hypotheses.csv", "study-table-2.tex", "study-table-3.tex"):
        published, rebuilt = (
            tmp_path / f"out/{top}/tables/{name}" for top in ("results", "rebuilt")
        )
        assert published.read_bytes() == rebuilt.read_bytes()
    assert (tmp_path / "out/rebuilt/figures/hypothesis-3.pdf").is_file()


def test_a_study_that_names_an_id_is_not_changed_by_new_numbers(decisions, tmp_path):
    table = decisions.assign(session="lab-" + decisions["matching_group"].astype(str))
    text = (
        "[[regression]]\nname = 'T'\nformulas = 'cooperate ~ rival'\nwhere = \"session != 'lab-2'\""
    )
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(PdlabError, match="--keep"):
        package(table, tmp_path / "out", study=tmp_path / "s.toml", bootstrap=0)
    assert not list(tmp_path.glob("out/*"))
