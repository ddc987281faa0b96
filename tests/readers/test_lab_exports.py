"""Each file that a lab can download is either read, or answered with the one to download."""

import pandas as pd
import pytest

from analysis.columns import find_columns
from analysis.readers import read_decisions
from pd_game.errors import PdlabError
from pdlab.rehearsal.server import Server
from tests.lab_samples import restore_database
from tests.support import SAMPLES

LAB = SAMPLES / "lab-v1"
WRONG = {
    "choices": "raw log of choices",
    "payments": "export of payments",
    "subjects": "export of subjects",
    "transcripts": "export of transcripts",
    "per-app": "per-app export",
    "wide": "wide export",
    "times": "page times",
}


def downloads(folder):
    restore_database(LAB, folder)
    with Server(data=folder) as server:
        admin = server.experimenter
        (session,) = admin.rest("GET", "/api/sessions").json()
        ours = ("decisions", "choices", "payments", "subjects", "transcripts")
        return {name: admin.download(session["code"], name) for name in ours} | {
            "per-app": admin.rest("GET", "/api/export_app", params={"app": "pd_indefinite"}).text,
            "wide": admin.rest("GET", "/api/export_wide").text,
            "times": admin.get("/ExportPageTimes").text,
        }


@pytest.mark.slow
def test_all_that_a_server_offers(tmp_path):
    for name, text in downloads(tmp_path).items():
        (tmp_path / f"{name}.csv").write_bytes(text.encode())
    for path in (tmp_path / "decisions.csv", LAB / "decisions.csv"):
        table = read_decisions(path)
        assert len(table) == 22 and set(table["player_type"]) == {"human", "actr:modeler"}
    for name, kind in WRONG.items():
        with pytest.raises(PdlabError, match=f"{kind}, not the decision table.*custom_export"):
            read_decisions(tmp_path / f"{name}.csv")
    _check_that_otrees_exports_join(tmp_path)


def _check_that_otrees_exports_join(folder):
    decisions, subjects = folder / "decisions.csv", folder / "subjects.csv"
    expected = read_decisions([decisions, subjects])
    assert expected["quiz_attempts"].nunique() and expected["participant_code"].nunique() > 1
    for name, prefix in (("wide", "pd_indefinite.1."), ("per-app", "")):
        for files in ([decisions], [decisions, subjects]):
            table = read_decisions(files, subjects=folder / f"{name}.csv")
            assert table[f"{prefix}player.quiz_attempts"].equals(expected["quiz_attempts"])
            (code,) = find_columns(table, "participant_code")
            assert list(table[code].dropna()) == list(expected["participant_code"].dropna())


@pytest.mark.parametrize("by_code", [False, True])
def test_other_apps_exports_become_covariates(by_code):
    subjects = ["x7", "a3"] if by_code else [1, 2]
    play = pd.DataFrame({"session": "s", "subject": subjects, "supergame": 1, "round": 1})
    play = play.assign(action="C", partner_action="D")
    who = {"participant.id_in_session": [2, 1], "participant.code": ["a3", "x7"]}
    survey = pd.DataFrame(who | {"session.code": "s", "player.age": [30, 20]})
    risk = pd.concat([survey.drop(columns="player.age")] * 2).assign(
        **{"subsession.round_number": [1, 1, 2, 2], "player.boxes": [5, 6, 7, 8]}
    )
    table = read_decisions(play, subjects=[survey, risk]).sort_values("player.age")
    assert list(table.subject) == list(map(str, subjects))
    assert table[["player.boxes_1", "player.boxes_2"]].to_numpy().tolist() == [[6, 8], [5, 7]]
