"""Each file that a lab can download is either read, or answered with the one to download."""

import pytest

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
