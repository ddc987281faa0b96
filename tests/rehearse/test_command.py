import json
import os

import pandas as pd
import pytest

from pd_game.errors import PdlabError, PdlabWarning
from pdlab.lab.folder import init
from pdlab.rehearsal.rehearse import rehearse
from pdlab.simulation.trace import trace
from tests.llm.mock_server import MockServer
from tests.postgres import execute
from tests.support import pdlab

OWN_SETTINGS = """
SESSION_CONFIGS.append(dict(
    name="own", app_sequence=["welcome", "pd_indefinite"], num_demo_participants=2,
    matching_group_size=2, delta=0.5, texts_file="own.toml", language="de", currency="$",
    cooperate_label="<b>Größe</b>", defect_label='="1" & 2', label_order="random",
    treatments="only: supergames=900, reward=40.5",
))
PDLAB_DATABASE = "sqlite:///lab-data/precious.sqlite3"
"""
WELCOME_APP = """
from otree.api import *
class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "welcome", None, 1
class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass
class Player(BasePlayer):
    name = models.StringField()
class Hello(Page):
    form_model, form_fields = "player", ["name"]
page_sequence = [Hello]
"""


def test_from_any_folder_the_strategies_come_back_out_of_the_export(tmp_path):
    inherited = os.environ | {"DATABASE_URL": f"sqlite:///{tmp_path / 'real.sqlite3'}"}
    options = "--subjects", 10, "--supergames", 10, "--seed", 1, "--out", "kept", "--format", "json"
    result = json.loads(pdlab("rehearse", *options, cwd=tmp_path, env=inherited).stdout)
    export = tmp_path / "kept" / "rehearsal-decisions.csv"
    assert set(pd.read_csv(export)["demo"]) == {1}
    assert (result["lost"], result["errors"], result["passed"]) == (0, 0, True)
    assert result["decisions"] == len(pd.read_csv(export)) > 500
    assert 0 < result["reply_ms"]["p50"] <= result["reply_ms"]["p95"]
    assert [path.name for path in tmp_path.iterdir()] == ["kept"]

    known = pd.read_csv(export.with_name("rehearsal-strategies.csv"))["strategy"]
    (fit,) = json.loads(pdlab("sfem", export, "--format", "json").stdout)["groups"]
    true = dict.fromkeys(fit["shares"], 0) | known.value_counts(normalize=True).to_dict()
    assert fit["shares"] == pytest.approx(true, abs=0.05)


def test_a_labs_own_config_is_rehearsed_and_its_data_are_left_alone(tmp_path):
    lab = init(tmp_path / "my lab")
    with (lab / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(OWN_SETTINGS)
    (lab / "own.toml").write_text('choose_button = "Los!"\npay_total = "<td>Summe"', "utf-8")
    (lab / "welcome").mkdir()
    (lab / "welcome" / "__init__.py").write_text(WELCOME_APP, "utf-8")
    (lab / "welcome" / "Hello.html").write_text("{{ block content }}Hi{{ endblock }}", "utf-8")
    done = pdlab("rehearse", "--config", "own", "--supergames", 2, "--dir", lab, cwd=tmp_path)
    assert "Passed" in done.stdout
    assert "Try welcome in a browser" in done.stderr
    assert not (lab / "lab-data").exists()


def test_a_bot_that_crashes_late_fails_the_rehearsal(tmp_path):
    lab = init(tmp_path)
    (lab / "late.py").write_text(
        "from pdlab import Player\n"
        "class Late(Player):\n"
        "    left = 3\n"
        "    def choose(self):\n"
        "        self.left -= 1\n"
        "        return 'C' if 1 / self.left else 'D'\n"
    )
    keys = "opponent='python:late.py', termination='fixed', fixed_length=4, supergames=1"
    with (lab / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(f"SESSION_CONFIGS[1].update({keys})\n")
    done = pdlab("rehearse", "--config", "pd_vs_bot", cwd=lab, ok=False)
    assert done.stdout.count("python:late.py gave no answer") == 1
    assert "ZeroDivisionError" in done.stdout


def test_a_server_that_goes_wrong_fails_the_rehearsal(tmp_path):
    lab = init(tmp_path)
    with (lab / "pd_indefinite" / "__init__.py").open("a", encoding="utf-8") as app:
        app.write(
            "import pd_lab.output.earnings as e\n"
            "right = e.amount\n"
            "e.amount = lambda points, *terms: right(points + 10, *terms)\n"
        )
    done = pdlab("rehearse", "--config", "pd_short", cwd=lab, ok=False)
    assert "Wrong payments        2" in done.stdout
    assert "is due, but the list of payments has" in done.stdout


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subjects": 7}, "7 subjects don't fill matching groups of 10"),
        ({"subjects": 1010}, "from 1 to 1,000"),
        ({"config": "pd_indefinit"}, "Did you mean pd_indefinite"),
        ({"supergames": 0}, "supergames"),
        ({"think": (3, 1)}, "shortest time to think"),
        ({"kills": -1}, "number of kills"),
        ({"folder": "nowhere"}, "no lab folder"),
        ({"database": "sqlite:///lab.sqlite3"}, "must look like postgresql://"),
        ({"database": ""}, "must look like postgresql://"),
    ],
)
def test_bad_input_gets_its_cause(options, message):
    with pytest.raises(PdlabError, match=message):
        rehearse(**options)


def test_the_time_to_think_is_read_strictly():
    assert "give seconds" in pdlab("rehearse", "--think", "1,5", ok=False).stderr


def test_an_earlier_export_is_not_replaced(tmp_path):
    (tmp_path / "rehearsal-payments.csv").touch()
    with pytest.raises(PdlabError, match="exists already"):
        rehearse(out=tmp_path)


def test_a_scratch_database_is_left_empty(postgres):
    url = postgres.database()
    assert rehearse(config="pd_short", database=url).passed
    assert execute(url, "SELECT * FROM pg_tables WHERE schemaname = 'public'") == []


def test_a_database_with_data_is_refused_and_kept(postgres, monkeypatch):
    url = postgres.database()
    with monkeypatch.context() as patch, pytest.raises(PdlabError, match="lab's own database"):
        patch.setenv("DATABASE_URL", url.replace("postgresql:", "postgres:"))
        rehearse(database=url)
    execute(url, "CREATE TABLE otree_session AS SELECT 7")
    with pytest.raises(PdlabError, match="may hold data"):
        rehearse(database=url)
    assert execute(url, "SELECT * FROM otree_session") == [(7,)]


@pytest.mark.parametrize("password", ["secret", "sec%ret", "sec@ret", "sec/ret", "sec ret"])
def test_no_message_has_the_password(postgres, password):
    with pytest.raises(PdlabError) as error:
        rehearse(database=postgres.url("postgres").replace(postgres.password, password))
    assert not {"sec", "ret"} & set(str(error.value).replace('"', " ").replace("@", " ").split())
    assert password not in str(error.value)


def test_a_models_transcripts_are_kept(tmp_path):
    folder = init(tmp_path / "lab")
    with MockServer() as model, (folder / "settings.py").open("a", encoding="utf-8") as settings:
        config = {"name": "m", "opponent": model.player(), "supergames": 1, "lengths": "2"}
        print(f"SESSION_CONFIGS.append(SESSION_CONFIGS[0] | {config})", file=settings, flush=True)
        with pytest.warns(PdlabWarning, match="really asked"):
            rehearse(folder=folder, config="m", subjects=1, out=tmp_path / "kept")
    lines = trace(tmp_path / "kept" / "rehearsal-transcripts.csv")
    assert lines.loc[lines["role"] == "assistant", "round"].tolist() == [1, 1, 2]
