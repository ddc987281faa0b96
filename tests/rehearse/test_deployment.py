import subprocess
import sys
import tarfile

from pdlab.lab.backup import backup
from pdlab.lab.data import data_folder
from pdlab.lab.folder import init
from pdlab.rehearsal import server as module
from pdlab.rehearsal.pages import http_client
from pdlab.rehearsal.server import Server
from tests.rehearse.playing import passed, prepare

OTREE = [sys.executable, "-c", "from otree.main import execute_from_command_line as run; run()"]
WHOSE_CODE = "import pd_game; print(pd_game.__file__)"


def test_a_zipped_lab_has_no_data_and_serves_by_its_procfile(tmp_path, postgres, monkeypatch):
    lab = init(tmp_path / "study", with_code=True)
    with Server(lab, data=data_folder(lab)) as server:
        server.experimenter.create("pd_short", 2)
        backup(lab)
        subprocess.run([*OTREE, "zip"], cwd=lab, check=True)
    with tarfile.open(lab / "study.otreezip") as archive:
        files = [member.name for member in archive if member.isfile()]
    assert [name for name in files if name.startswith(data_folder(lab).name)] == []

    (tmp_path / "host").mkdir()
    subprocess.run([*OTREE, "unzip", lab / "study.otreezip"], cwd=tmp_path / "host", check=True)
    hosted = tmp_path / "host" / "study"
    found = subprocess.check_output([sys.executable, "-c", WHOSE_CODE], cwd=hosted, text=True)
    assert found.startswith(str(hosted.resolve()))

    kind, program, command = (hosted / "Procfile").read_text("utf-8").split()
    assert (kind, program) == ("web:", "otree")
    server = Server(hosted, database=postgres.database())
    monkeypatch.setattr(module, "server_command", lambda *_: [*OTREE, command])
    monkeypatch.setenv("PORT", str(server.port))
    monkeypatch.setenv("PDLAB_HOST", "127.0.0.1")
    with server:
        performance = prepare(server, 2, "pd_short")
        performance.play()
        passed(performance)
        assert http_client().get(f"{server.url}/static/study/play.js").ok
        assert http_client().get(f"{server.url}/sessions").url.endswith("/login")
