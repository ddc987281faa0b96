"""The app under oTree's own commands."""

import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from pdlab import init
from pdlab.lab.folder import read_settings, session_config
from pdlab.rehearsal.experimenter import Experimenter
from pdlab.rehearsal.pages import http_client
from tests.support import ROOT, free_port, pdlab

BIN = str(Path(sys.executable).parent)
ENV = {key: value for key, value in os.environ.items() if not key.startswith("OTREE_")}
ENV["PATH"] = os.pathsep.join([BIN, ENV["PATH"]])
OTREE = shutil.which("otree", path=BIN)
SHORTENED = """
for config in SESSION_CONFIGS:
    config["supergames"] = 4 if config["name"].startswith("pd_") else 2
    if config.keys() & {"game", "moves", "certain_rounds"} or config["name"] == "pd_strangers":
        certain = min(config.get("certain_rounds", 1), 3)
        config.update(supergames=2, delta=0.6, certain_rounds=certain)
    if config["name"] == "pd_metacognition":
        config.update(supergames=5, fixed_length=4)
    # A paper's treatments differ only in the game, so one of them is played at its full size.
    if config in PRESETS and not config["name"].endswith("d50_r32"):
        config.update(num_demo_participants=2, matching_group_size=2)
"""


def otree(lab, *arguments):
    done = subprocess.run([OTREE, *arguments], cwd=lab, env=ENV, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-3000:]
    return done.stdout + done.stderr


@contextmanager
def running(lab, command, port, **env):
    with subprocess.Popen([OTREE, *command], cwd=lab, env=ENV | env) as process:
        try:
            while process.poll() is None:
                with suppress(OSError):
                    http_client().get(f"http://127.0.0.1:{port}/login", timeout=60)
                    break
                time.sleep(0.1)
            yield psutil.Process(process.pid)
        finally:
            for child in psutil.Process(process.pid).children(recursive=True):
                child.kill()
            process.kill()


@pytest.fixture
def lab(tmp_path):
    return init(tmp_path / "lab")


@pytest.fixture
def checkout(tmp_path):
    """The checkout's own layout, where the app lies beside settings.py."""
    for name in ("pd_indefinite", "_static"):
        shutil.copytree(ROOT / name, tmp_path / name)
    for name in ("settings.py", "seats.txt", "Procfile"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def test_otree_test_plays_every_config(lab):
    with (lab / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(SHORTENED)
    log = otree(lab, "test", "--export", "out")
    assert log.count("Bots completed session") == len(read_settings(lab)[1])
    decisions = pd.read_csv(lab / "out" / "pd_indefinite_custom.csv", low_memory=False)
    assert decisions.session.nunique() == len(read_settings(lab)[1])
    assert set(decisions.decided_by) == {"player", "delegate", "plan"}
    fit = json.loads(
        pdlab("sfem", "out/pd_indefinite_custom.csv", "--format", "json", cwd=lab).stdout
    )
    assert len(fit["groups"]) >= decisions.treatment.nunique()


def test_known_strategies_are_recovered_from_the_export(checkout):
    with (checkout / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write('SESSION_CONFIG_DEFAULTS["seed"] = "1"\n')
    otree(checkout, "test", "pd_indefinite", "30", "--export", "out")
    done = pdlab("sfem", checkout / "out" / "pd_indefinite_custom.csv", "--format", "json")
    (group,) = json.loads(done.stdout)["groups"]
    shares = group["shares"]
    assert (group["subjects"], group["sigma"]) == (30, pytest.approx(1, abs=1e-3))
    # Grim and TFT part ways only where a partner returns to C, which WSLS does after DD.
    assert [shares["AllD"], shares["WSLS"], shares["TFT"] + shares["Grim"]] == pytest.approx(
        [0.2, 0.2, 0.6], abs=0.04
    )
    answers = pd.read_csv(checkout / "out" / "pd_indefinite.csv")
    assert set(answers["player.consent"]) == {1}
    assert set(answers["player.quiz_attempts"]) == {2}
    wrong = pdlab("sfem", checkout / "out" / "pd_indefinite.csv", ok=False)
    assert "custom" in wrong.stderr


def test_the_procfile_is_safe_and_otree_test_leaves_its_data_alone(checkout):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    command = (checkout / "Procfile").read_text().split()[2:]
    with running(checkout, command, port, PORT=str(port), OTREE_REST_KEY="key") as server:
        listening = [c.laddr.ip for c in server.net_connections() if c.status == "LISTEN"]
        assert listening == ["127.0.0.1"]
        kept = (checkout / "lab-data" / "secrets.env").read_text()
        password, secret = re.findall("=(.+)", kept)
        experimenter = Experimenter(url, password, "key")
        code = experimenter.create("pd_short", 2).code
        own = [f"/pdlab/{code}/{end}" for end in ("monitor", "payments")]
        own.append(f"/pdlab/download/{code}/decisions.csv")
        for path in ["/sessions", "/demo", "/ExportIndex", "/ExportWide", *own]:
            assert http_client().get(url + path).url == f"{url}/login"
            assert experimenter.get(path).url == url + path
        assert http_client().get(f"{url}/api/export_wide").status_code == 403
        assert experimenter.client.post(url + own[0], {"action": "last"}).status_code == 403
        wide = experimenter.get("/ExportWide").text
        assert password not in wide
        assert secret not in wide

    def digests():
        files = filter(Path.is_file, (checkout / "lab-data").rglob("*"))
        return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}

    before = digests()
    assert "delete" not in otree(checkout, "test", "pd_short", "--export", "out")
    assert digests() == before
    assert code not in (checkout / "out" / "all_apps_wide.csv").read_text()


def test_devserver_needs_no_login_and_keeps_no_lab_data(checkout):
    port = free_port()
    with running(checkout, ["devserver", str(port)], port):
        experimenter = Experimenter(f"http://127.0.0.1:{port}", "", "")
        (first, _) = experimenter.create("pd_short", 2).participants
        page = http_client().get(f"http://127.0.0.1:{port}/InitializeParticipant/{first}")
        assert "I agree to take part" in page.text
    assert not (checkout / "lab-data").exists()


def test_the_default_design_pays_about_20_euros():
    config = session_config("pd_indefinite", ROOT)
    rounds = config["supergames"] / (1 - config["delta"])
    points = 0.8 * config["reward"] + 0.2 * config["punishment"]
    pay = config["participation_fee"] + rounds * points * config["real_world_currency_per_point"]
    assert pay == pytest.approx(20, abs=2)
