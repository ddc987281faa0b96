"""Models of people as players, and their saved fits."""

import json
import pickle
import random
import subprocess
import sys

import pytest

from analysis.people.simulation import simulate_people
from bots.facts import digest
from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_game.supergame import play_supergame
from pd_people.catalogue import MODELS
from pd_people.fits import load_people
from tests.support import SAMPLES

RULES = Rules(Game(40, 0.75))
SAMPLE = SAMPLES / "people-v1.json"

COPYCAT = """
from pd_people.model import Parameter
from pd_people.person import Person

class Copycat(Person):
    parameters = {"copies": Parameter.chance(0.8)}

    def begin(self, rules):
        self.seen = "C"

    def chance(self):
        return self.values["copies"] if self.seen == "C" else 1 - self.values["copies"]

    def observe(self, intended, action, partner_action):
        self.seen = partner_action
"""


def player(name, seed=0):
    return prepare(name, RULES).create(Seat(seed))


def moves(name, against, rounds):
    played = play_supergame([player(name), player(against)], RULES, rounds)
    return "".join(one.actions[0] for one in played)


def test_options_set_the_parameters():
    tit_for_tat = "person:memory-one?p_first=1&p_cc=1&p_cd=0&p_dc=1&p_dd=0"
    assert moves(tit_for_tat, "DCAlt", 6) == "CDCDCD"


@pytest.mark.parametrize("model", MODELS)
def test_a_player_is_rebuilt_from_its_seed_and_history(model):
    original, rebuilt = player(f"person:{model}", 7), player(f"person:{model}", 7)
    draws = random.Random(1)
    for supergame in range(12):
        original.begin(RULES)
        rebuilt.begin(RULES)
        for number in range(4):
            action = "D"  # In the third round a stand-in moves.
            if number != 2:
                action = original.choose()
                if supergame < 6:
                    rebuilt.recall(action, original.notes())
                else:
                    assert rebuilt.choose() == action
            partner = draws.choice("CD")
            original.observe(action, action, partner)
            rebuilt.observe(action, action, partner)


def test_a_model_reaches_a_worker_process_without_being_compiled_again():
    people = load_people("sfem")
    assert pickle.loads(pickle.dumps(people)).model.follow is people.model.follow


def test_the_saved_sample_opens_plays_and_saves_the_same(tmp_path):
    people = load_people(SAMPLE)
    assert (people.name, people.method, people.units) == ("irl-sg", "choices", 18)
    assert people.parameters["beta"] == pytest.approx(2.899, abs=1e-3)
    assert len(moves(f"person:{SAMPLE}", "TFT", 5)) == 5
    people.save(tmp_path / "again.json")
    again = json.loads((tmp_path / "again.json").read_bytes())
    assert again.pop("scope")["deltas"] is None
    assert again == json.loads(SAMPLE.read_bytes()) | {"version": 2}


def test_a_saved_fit_keeps_its_scope(tmp_path):
    sample = SAMPLES / "people-v2.json"
    assert load_people(sample).scope.deltas == (0.5, 0.75)
    load_people(sample).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(sample.read_bytes())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "newer pdlab"),
        ({"format": "pdlab-policy"}, "no saved fit"),
        ({"model": "irl"}, "Unknown model"),
        ({"parameters": {"alpha": 1}}, "no value for beta"),
        ({"covariance": [[1]]}, "a row and a column"),
        ({"model": " anything.py ?class=X"}, r"\?code=FILE.py"),
        ({"model": "python:anything.py?class=X"}, r"\?code=FILE.py"),
    ],
)
def test_a_wrong_file_is_explained(tmp_path, change, message):
    (tmp_path / "fit.json").write_text(json.dumps(json.loads(SAMPLE.read_bytes()) | change))
    with pytest.raises(PdlabError, match=message):
        prepare(f"person:{tmp_path / 'fit.json'}", RULES)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("person", "Name a saved fit"),
        ("person:bets", "Did you mean best"),
        ("person:irl-sg?lamda=1", "Did you mean lambda"),
        ("person:irl-sg?p_cc=2", "from 0.0 to 1"),
        ("person:irl-sg?alpha=nan", "alpha is nan"),
        ("person:sfem:frd2012", "no fitted values"),
    ],
)
def test_a_wrong_name_is_explained(name, message):
    with pytest.raises(PdlabError, match=message):
        prepare(name, RULES)


def test_a_model_in_a_file_plays_with_options_or_a_saved_fit(tmp_path):
    code, fit = tmp_path / "copycat.py", tmp_path / "fit.json"
    code.write_text(COPYCAT)
    assert moves(f"person:{code}?copies=1", "DCAlt", 5) == "CDCDC"
    load_people(f"{code}?copies=0").save(fit)
    assert moves(f"person:{fit}?code={code}", "DCAlt", 5) == "DCDCD"


@pytest.mark.parametrize("name", ["{fit}?code={code}", "{code}", "python:{code}?class=Copycat"])
def test_a_lab_session_would_notice_that_a_models_code_has_changed(tmp_path, name):
    code, fit = tmp_path / "copycat.py", tmp_path / "fit.json"
    code.write_text(COPYCAT)
    load_people(code).save(fit)
    player = "person:" + name.format(fit=fit, code=code)
    prepare(player, RULES)
    before = digest(player)
    assert digest(player) == before
    code.write_text(COPYCAT.replace('self.seen = "C"', 'self.seen = "D"'))
    assert digest(player) != before


def test_a_model_in_a_file_reaches_a_worker_process(tmp_path):
    (tmp_path / "copycat.py").write_text(COPYCAT)
    sent = pickle.dumps(load_people(tmp_path / "copycat.py"))
    (tmp_path / "copycat.py").unlink()
    receive = "import pickle, sys; print(pickle.load(sys.stdin.buffer).model.kind.__name__)"
    worker = subprocess.run([sys.executable, "-c", receive], input=sent, capture_output=True)
    assert worker.stdout.strip() == b"Copycat", worker.stderr


def test_a_fault_in_a_users_model_is_placed(tmp_path):
    code = tmp_path / "faulty.py"
    code.write_text(COPYCAT.replace('self.seen = "C"', "pass"))
    with pytest.raises(PdlabError, match=r"AttributeError.*faulty.py, line 12"):
        prepare(f"person:{code}", RULES)
    code.write_text(COPYCAT.replace("return self", "return 1 + self"))
    with pytest.raises(PdlabError, match="expected a number from 0 to 1"):
        prepare(f"person:{code}", RULES)


def test_simulated_groups_are_paired_within_and_anew():
    table = simulate_people("best", RULES, supergames=30, subjects=6, groups=3, seed=1)
    keys = ["matching_group", "supergame", "round"]
    both = table.merge(table, left_on=[*keys, "partner"], right_on=[*keys, "subject"])
    assert len(both) == len(table)
    assert (both["partner_action_x"] == both["action_y"]).all()
    assert (both["partner_y"] == both["subject_x"]).all()
    assert (table.groupby("subject")["partner"].nunique() >= 4).all()
    assert table.equals(simulate_people("best", RULES, supergames=30, subjects=6, groups=3, seed=1))


def test_sorting_a_saved_fits_keys_leaves_its_covariance_alone(tmp_path):
    people, path = load_people("irl-sg"), tmp_path / "fit.json"
    people.save(path)
    path.write_text(json.dumps(json.loads(path.read_text("utf-8")), sort_keys=True), "utf-8")
    assert (load_people(path).covariance == people.covariance).all()


def test_a_model_without_shipped_values_is_explained(monkeypatch, tmp_path):
    monkeypatch.setattr("pd_people.fits.SHIPPED", tmp_path)
    with pytest.raises(PdlabError, match="no fitted values for constant"):
        load_people("constant")
