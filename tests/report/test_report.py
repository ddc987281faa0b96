import json
import re
from html import unescape

import pandas as pd
import pytest

from analysis.document import Document
from analysis.report import report
from analysis.tables import to_latex
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.files.output_files import check_page
from pdlab import Game, read_decisions, simulate_subjects
from tests.report.tables import played, together
from tests.support import pdlab

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")


def words(page):
    return unescape(re.sub(r"<[^>]*>", " ", page.html()))


def test_the_command_on_df2011(shared, tmp_path):
    out, files = tmp_path / "new" / "report.html", tmp_path / "paper"
    options = ["--out", out, "--export", files, "--bootstrap", 50, "--format", "json"]
    done = pdlab("report", shared / "data/DF2011.csv", *options)
    first = json.loads(done.stdout)["groups"][0]
    assert (first["group"], first["subjects"], first["cooperation"]) == ("D5R32", 44, 67 / 832)
    html = out.read_text(encoding="utf-8")
    for said in ("D5R32 is taken as δ = 0.5 and R = 32", "too few units", "by lab session"):
        assert said in html
    assert all(
        link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="(.*?)"', html)
    )
    estimates = pd.read_csv(files / "tables/strategies.csv").set_index(["group", "name"])
    assert estimates.loc[("D5R32", "AllD"), "estimate"] == pytest.approx(0.91962, abs=1e-4)
    assert r"\toprule" in (files / "tables/regressions.tex").read_text(encoding="utf-8")
    assert {file.stem for file in (files / "figures").glob("*.pdf")} == {
        *(f"cooperation-by-{what}" for what in ("game", "supergame", "round", "outcome")),
        *("strategy-shares", "strategies-over-time", "strategy-diagrams"),
    }


def test_one_choice_is_enough_and_a_seed_repeats_the_page():
    options = {"bootstrap": 5, "seed": 1, "cluster": "subject"}
    with pytest.warns(PdlabWarning, match="units"):
        first, second = (report(played("CD"), "TFT,AllD", **options) for _ in range(2))
    assert "only one independent unit" in words(first)
    assert "At least 2 are needed" in words(first) and "strategy-intervals" not in first.tables
    assert "Estimated shares, with 95%" not in words(first)
    assert first.html() == second.html()


def test_people_learners_and_models_stand_side_by_side():
    def kind(name, *subjects, **columns):
        labels = {"player_type": name, "partner_type": name, "session": name, **columns}
        return [played(*subjects, treatment=game, **labels) for game in ("D5R32", "D9R32")]

    table = together(
        *kind("q", "DD DD", "DD DC", partner_flipped=0, matching_group=[1, 1, 2, 2]),
        *kind("llm:m", "CC CC", "CC CD", matching_group=[1, 1, 2, 2]),
        *kind("human", "CC DD", "CD DD"),
    )
    page = report(table, "TFT,AllD", bootstrap=0)
    rates = page.tables["side-by-side"].query("delta == 0.9")
    assert list(zip(rates["players"], rates["cooperation"], strict=True)) == [
        ("people", 0.5),
        ("llm:m", 1),
        ("q", 0),
    ]
    assert len(page.tables["tests-of-players"]) == 6
    assert list(page.tables["strategies"]["group"].unique()) == list(
        page.tables["cooperation"]["group"]
    )


def test_no_first_round_is_scored():
    table = together(*(played("CC CC", "DD DD", treatment=name) for name in ("D5R32", "D9R32")))
    table["decided_by"] = table["round"].map({1: "deadline", 2: "player"})
    page = report(table, "TFT,AllD", bootstrap=0)
    assert page.tables["cooperation"]["first_round"].isna().all()
    assert list(page.tables["cooperation"]["cooperation"]) == [0.5, 0.5]


def test_many_treatments_are_each_tested_against_the_first():
    table = together(*(played("CC", "DD", treatment=f"t{n}") for n in range(26)))
    tests = report(table, "AllC,AllD", bootstrap=0, cluster="subject").tables["tests"]
    assert list(tests["second"]) == [f"t{n}" for n in range(1, 26)]


def test_users_text_stays_text(tmp_path):
    name = "=1<script>$\\x_&"
    table = together(played("CC", treatment=name), played("DD", treatment="007"))
    page = report(table, "AllC,AllD", bootstrap=0, title=name, subtitle=name)
    page.save(tmp_path / "r.html", tmp_path)
    assert "<script" not in page.html() + page._repr_html_()
    assert name in words(page)
    assert f"'{name}" in (tmp_path / "tables/cooperation.csv").read_text(encoding="utf-8")
    assert r"\_\&" in (tmp_path / "tables/cooperation.tex").read_text(encoding="utf-8")


def test_destinations_are_checked_before_the_work(tmp_path):
    data = tmp_path / "tables" / "cooperation.csv"
    data.parent.mkdir()
    data.write_text("kept")
    with pytest.raises(PdlabError, match=r"ends in \.html"):
        check_page(data)
    with pytest.raises(PdlabError, match="not a folder"):
        check_page(data / "r.html")
    assert "could overwrite" in pdlab("report", data, "--export", tmp_path, ok=False).stderr
    assert data.read_text() == "kept"


def test_a_name_cannot_leave_the_folder_or_be_used_twice():
    page, table = Document("t"), pd.DataFrame({"x": [1]})
    page.table("once", table, "")
    for name in ("../up", "once"):
        with pytest.raises(PdlabError, match="new name"):
            page.table(name, table, "")


def test_the_same_people_in_two_treatments_bring_a_caution_or_a_paired_test():
    phases = together(
        played("CC", "CD", session="a", treatment="A"),
        played("DD", "DD", session="a", treatment="B", supergame=2),
    )
    assert "taken for different people" in words(report(phases, "AllC,AllD", bootstrap=0))
    page = report(phases.rename(columns={"treatment": "phase"}), "AllD", by="phase", bootstrap=0)
    assert page.tables["tests"]["paired"].all() and "Wilcoxon signed-rank tests" in words(page)


def test_latex_has_minus_signs_and_keeps_hyphens():
    latex = to_latex(pd.DataFrame({"log-likelihood": [-1.5], "gap": ["2e-07"], "group": ["q-1"]}))
    assert all(text in latex for text in ("$-$1.500", "log-likelihood", "2e-07", "q-1"))


def test_exported_tables_name_no_folder_or_server(tmp_path):
    players = ["python:/home/ann/a/mine.py", "python:C:\\Users\\ann\\mine.py", "TFT"]
    page = Document("Players")
    table = pd.DataFrame({"player_type": [*players, "llm:m?base_url=http://ann.lan/v1"], "n": 1})
    page.table("players", table.astype({"player_type": "category"}), "The players.")
    page.save(tmp_path / "page.html", tmp_path / "files")
    saved = pd.read_csv(tmp_path / "files/tables/players.csv")
    assert list(saved["player_type"]) == [
        *("python:mine.py", "python:mine.py (2)", "TFT", "llm:m?base_url=…")
    ]
    for file in (tmp_path / "page.html", *(tmp_path / "files/tables").iterdir()):
        assert "ann" not in file.read_text(encoding="utf-8")


def test_the_json_names_no_folder(tmp_path):
    players = [f"python:/home/ann/{folder}/mine.py" for folder in "ab"]
    tables = [
        played(
            "CC DD", "CD DD", player_type=one, partner_type=one, treatment=f"D5R32 {one} vs {one}"
        )
        for one in players
    ]
    together(*tables).to_csv(tmp_path / "mine.csv", index=False)
    options = "--out", tmp_path / "page.html", "--bootstrap", 0, "--format", "json"
    printed = pdlab("report", tmp_path / "mine.csv", *options).stdout
    assert "/ann/" not in printed and "python:mine.py (2)" in printed
    assert [one["subjects"] for one in json.loads(printed)["groups"]] == [2, 2]


def test_a_game_without_a_threshold_leaves_the_regression_on_delta_and_r():
    def treatment(reward, seed):
        payoffs = dict(zip("RSTP", Game(reward).payoffs, strict=True))
        table = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=10, seed=seed)
        signals = {"signal": table["partner_action"], "monitoring": "public", "signal_error": 0.2}
        return table.assign(treatment=f"R{reward}", delta=0.75, **signals, **payoffs)

    page = report(pd.concat([treatment(32, 1), treatment(48, 2)]), bootstrap=0)
    assert "Regressions" in words(page)


def notes(page):
    return re.findall(r'<(?:p class="note"|li)>(.*?)</', page.html())


@pytest.mark.parametrize("name", ["DBF2011.txt", "DF2011.csv", "akata_llm_pd_basic_gpt4_tfts.csv"])
def test_no_note_stands_twice(shared, name):
    reading = {"D": {"columns": "session=date" * name.endswith("txt")}, "a": {"cooperate": "J"}}
    page = report(read_decisions(shared / "data" / name, **reading[name[0]]), bootstrap=0)
    assert notes(page) and all(page.html().count(note) == 1 for note in notes(page))
    assert words(page).count("No p is given, as") <= 1


def test_players_who_never_meet_an_outcome_are_in_their_treatments_game(shared):
    table = read_decisions(shared / "data/akata_llm_pd_basic_gpt4_tfts.csv", cooperate="J")
    kinds = report(table, bootstrap=0).tables["kinds-of-player"]
    assert set(kinds["group"]) == set(table["player_type"]) and kinds["game"].nunique() == 1


def test_without_independent_units_no_errors_or_tests_are_claimed(shared, tmp_path):
    done = pdlab("report", shared / "data/FRD2012.csv", "--bootstrap", 0, cwd=tmp_path)
    html = (tmp_path / "report.html").read_text("utf-8")
    assert "clustered by subject" not in html and "Welch" not in html
    assert "Name the independent unit" in done.stderr


def test_a_window_without_first_rounds_gets_no_empty_table_of_their_tests():
    table = together(*(played("CC CC", "DD DD", treatment=name) for name in "ab"))
    page = report(table, "AllC,AllD", bootstrap=0, cluster="subject", window="rounds:2-")
    assert "tests" in page.tables and "tests-first-rounds" not in page.tables
