"""A lab's own apps around ours, with the manual's risk task, and its own step."""

import html
import tomllib

import pandas as pd
import pytest

from pdlab import init, rehearse
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.server import Server
from tests.app.released_client import play, post
from tests.app.test_otree import otree
from tests.lab.words import quiz_of
from tests.support import example_of

DESIGN = {"opponent": "AllC", "supergames": 1, "lengths": "2", "delta": 0.5}
QUIZ = {item.name: item.right for item in quiz_of(**DESIGN)}
CONFIGS = {
    "risk_first": {"app_sequence": ["risk", "pd_indefinite"]},
    "risk_last": {"app_sequence": ["pd_indefinite", "risk"]},
    "pick_last": {"app_sequence": ["pd_indefinite", "pick"], "round_up_to": 1}
    | {"real_world_currency_per_point": 0.01},
    "pick_first": {"app_sequence": ["pick", "pd_indefinite", "risk"]},
    "rated": {"app_sequence": ["pd_indefinite"], "steps": "rating.py", "rating_steps": 5}
    | {"questions_file": "questions.toml"},
}
RISK_BOT = """
from otree.api import Bot
from . import Invest
class PlayerBot(Bot):
    def play_round(self):
        yield Invest, {"invested": 0}
"""
PICK = """
from otree.api import *
class C(BaseConstants):
    NAME_IN_URL, PLAYERS_PER_GROUP, NUM_ROUNDS = "pick", None, 1
class Subsession(BaseSubsession): pass
class Group(BaseGroup): pass
class Player(BasePlayer):
    invested = models.IntegerField()
class Invest(Page):
    form_model, form_fields = "player", ["invested"]
    @staticmethod
    def before_next_page(player, timeout_happened):
        player.participant.payoff = 310
    @staticmethod
    def app_after_this_page(player, upcoming_apps):
        return "risk" if player.invested else None
page_sequence = [Invest]
"""


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = init(tmp_path_factory.mktemp("apps") / "lab")
    (lab / "risk").mkdir()
    (lab / "pick").mkdir()
    files = {
        "risk/__init__.py": example_of("own-questions.md", "python"),
        "risk/Invest.html": example_of("own-questions.md", "html"),
        "risk/tests.py": RISK_BOT,
        "pick/__init__.py": PICK,
        "pick/Invest.html": example_of("own-questions.md", "html"),
        "pick/tests.py": RISK_BOT,
        "questions.toml": example_of("own-questions.md", "toml"),
        "rating.py": example_of("add-a-step.md", "python"),
    }
    for name, text in files.items():
        (lab / name).write_text(text, "utf-8")
    configs = [{"name": n, "num_demo_participants": 2, **DESIGN, **k} for n, k in CONFIGS.items()]
    with (lab / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(f"SESSION_CONFIGS = {configs}\n")
    return lab


@pytest.fixture(scope="module")
def server(lab):
    with Server(lab) as started:
        yield started
        assert "Traceback" not in started.log


@pytest.mark.parametrize("config", ["risk_first", "risk_last"])
def test_consent_comes_first_and_one_payment_last(server, config):
    session, (agrees, declines) = server.experimenter.create(config, 2)
    assert "I agree to take part" in post(server, agrees).text
    assert "chosen not to take part" in post(server, declines, {"consent": "no"}).text
    risk = [{"invested": 0}]
    before, after = (risk, []) if config == "risk_first" else ([], risk)
    post(server, agrees, {"consent": "yes"}, *before, {}, QUIZ)
    play(server, {3: agrees})
    page = post(server, agrees, {}, *after).text
    # 80 points from play and 200 from the risk task, at 0.003, and the fee.
    assert "Points from the other tasks</th><td>200<" in page
    assert "4.84" in page
    paid = read_rows(server.experimenter.download(session, "payments"))
    assert [(row["amount"], row["final"]) for row in paid] == [("4.84", "1"), ("4.00", "1")]
    assert "4.84" in server.experimenter.get(f"/SessionPayments/{session}").text


def test_a_later_app_can_set_the_whole_payoff(server):
    """Neither the rounding after play nor that of a removal may count against those 310 points."""
    session, codes = server.experimenter.create("pick_last", 2)
    for code in codes:
        post(server, code, {"consent": "yes"}, {}, QUIZ)
        play(server, {3: code})
        post(server, code, {})
    server.experimenter.control(session, "remove", 2)
    server.experimenter.control(session, "restore", 2)
    for code in codes:
        assert "8.00" in post(server, code, {"invested": 0}).text
    paid = read_rows(server.experimenter.download(session, "payments"))
    assert [(float(row["all_points"]), row["amount"]) for row in paid] == [(310, "8.00")] * 2


def test_someone_whom_an_earlier_app_leads_past_ours_gets_their_payment(server):
    session, (code,) = server.experimenter.create("pick_first", 1)
    page = post(server, code, {"consent": "yes"}, {"invested": 1}, {"invested": 0}).text
    assert "Points from the other tasks</th><td>510<" in page
    (paid,) = read_rows(server.experimenter.download(session, "payments"))
    assert (paid["status"], paid["amount"], paid["final"]) == ("skipped", "5.53", "1")


def test_the_instructions_as_played_have_the_labs_own_words(server):
    session = server.experimenter.create("rated", 2).code
    page = server.experimenter.get(f"/pdlab/download/{session}/instructions.html").text
    own = tomllib.loads(example_of("own-questions.md", "toml"))
    texts = [item["text"] for items in own.values() if isinstance(items, list) for item in items]
    assert len(texts) > 2
    for text in [*texts, own["consent"].strip()[:20]]:
        assert html.escape(text) in page


def test_a_rehearsal_fails_with_a_step_that_fails_in_play(tmp_path):
    lab = init(tmp_path / "lab")
    broken = "    def content(self, turn):\n        return [turn.tpyo]\n"
    (lab / "rating.py").write_text(f"{example_of('add-a-step.md', 'python')}\n{broken}", "utf-8")
    config = {"name": "rated", "num_demo_participants": 1, "steps": "rating.py", **DESIGN}
    with (lab / "settings.py").open("a", encoding="utf-8") as settings:
        settings.write(f"SESSION_CONFIGS = [{config | {'app_sequence': ['pd_indefinite']}}]\n")
    result = rehearse(config="rated", folder=lab, seed=1)
    assert not result.passed
    assert "tpyo" in str(result)
    assert "rating.py, line" in str(result)


def test_otree_test_and_a_rehearsal_play_own_apps_steps_and_questions(lab):
    assert otree(lab, "test", "--export", "out").count("Bots completed session") == len(CONFIGS)
    decisions = pd.read_csv(lab / "out" / "pd_indefinite_custom.csv")
    assert decisions.rating.between(1, 5).sum() == 4
    result = rehearse(config="rated", folder=lab, seed=1)
    assert result.passed
    assert all(row["trust"] for row in read_rows(result.exports["subjects"]))
