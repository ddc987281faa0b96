import pytest

from bots.registry import players, prepare
from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.errors import PdlabError
from pd_game.player import Player, PlayerFailure
from tests.players.games import RULES, answers, seated

PATIENT = """
from dataclasses import dataclass
from pd_game import Player

@dataclass
class Patient(Player):
    seed: int
    patience: int = 2

    def begin(self, rules):
        self.left = self.patience

    def choose(self):
        return "C" if self.left > 0 else "D"

    def observe(self, intended, action, partner_action):
        self.left -= partner_action == "D"
"""
BASE = "from pd_game import Player\nclass A(Player):\n"


@pytest.fixture
def written(tmp_path):
    def write(code, encoding="utf-8"):
        (tmp_path / "my player.py").write_text(code, encoding=encoding)
        return f"python:{tmp_path / 'my player.py'}"

    return write


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_a_file_gives_a_player(written, encoding):
    name = written(PATIENT, encoding)
    assert answers(seated(name), "DCDCC") == "CCCDD"
    assert answers(seated(f"{name}?class=patient&patience=1"), "DCDCC") == "CDDDD"


def test_an_edited_file_is_read_again(written):
    assert seated(written(BASE + "  def choose(self): return 'C'")).choose() == "C"
    assert seated(written(BASE + "  def choose(self): return 'D'")).choose() == "D"


def test_a_file_can_import_its_neighbour(written, tmp_path):
    (tmp_path / "my_favourite_move.py").write_text("MOVE = 'D'", encoding="utf-8")
    name = written(
        "from my_favourite_move import MOVE\n" + BASE + "  def choose(self): return MOVE"
    )
    assert seated(name).choose() == "D"


@pytest.mark.parametrize(
    ("code", "options", "message"),
    [
        ("x = 1", "", "defines no subclass"),
        ("\nx = = 1", "", "line 2: invalid syntax"),
        ("\nimport no_such_thing", "", r"ModuleNotFoundError.*player.py, line 2"),
        (BASE + "  pass", "", "needs a method choose"),
        (BASE + "  pass\nclass B(A): pass", "", r"\?class=NAME: A, B"),
        (BASE + "  def __init__(self): pass", "", "unexpected keyword argument 'seed'"),
        (BASE + "  def choose(self): 'C'", "", 'chose None; expected "C"'),
        (BASE + "  def choose(self): return self.x", "", r"AttributeError.*line 3"),
        (PATIENT.replace("intended, ", ""), "", "takes 3 positional arguments"),
        (PATIENT, "?class=Patent", "Did you mean Patient"),
        (PATIENT, "?calm=1", "unexpected keyword argument 'calm'"),
    ],
)
def test_a_bad_file_is_refused_before_play(written, code, options, message):
    with pytest.raises(PdlabError, match=message):
        prepare(written(code) + options, RULES)


@pytest.mark.parametrize(
    ("result", "message"),
    [("1 / 0", r"ZeroDivisionError.*player.py, line 3"), ("True", 'chose True; expected "C"')],
)
def test_a_fault_in_play_is_a_failure_that_says_where(written, result, message):
    player = seated(written(BASE + f"  def choose(self): return {result} if self.seed else 'C'"))
    with pytest.raises(PlayerFailure, match=message):
        player.choose()


@pytest.mark.parametrize(
    ("player", "message"),
    [
        ("TFTT", "Did you mean TFT"),
        ("modeler", "Did you mean actr:modeler"),
        ("acrt:modeler", "Did you mean actr:modeler"),
        ("mine.py", "Did you mean python:mine.py"),
        (r"C:\lab\policy.json", r"Did you mean q:C:\\lab\\policy.json"),
        (r"q:C:\lab\absent.json", r"no policy file at .*C:\\lab\\absent.json"),
        ("q:C:\new\tft.json", "in place of each backslash"),
        ("q:", "Name a policy file"),
        ("python:absent.py", "Can't read absent.py"),
        ("python:", "Name a Python file"),
        ("TFT?noise=1", "has no options"),
        (Player(), "give the class itself"),
    ],
)
def test_an_unknown_player_gets_the_nearest_names(player, message):
    with pytest.raises(PdlabError, match=message):
        prepare(player, RULES)


def test_the_list_has_every_strategy_and_agent():
    listed = players()
    assert listed.keys() > STRATEGIES.keys()
    assert len(players("actr")) == 5
    for name in (*STRATEGIES, *players("actr")):
        assert prepare(name.upper(), RULES).name == name
        assert listed[name].endswith(".")
