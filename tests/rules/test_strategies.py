import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots import Seat, prepare
from pd_game import STRATEGIES, Game, PdlabError, Rules, read_strategies, strategy, strategy_set
from tests.support import SAMPLES

FILE = SAMPLES / "strategies-v1.json"


def moves(name, partner):
    player = prepare(name, Rules(Game())).create(Seat(1))
    player.begin(Rules(Game()))
    own = ""
    for other in partner:
        own += player.choose()
        player.observe(own[-1], own[-1], other)
    return own


@pytest.mark.parametrize(
    ("name", "partner", "own"),
    [
        ("tft", "CDDCC", "CCDDC"),
        ("STFT", "CDCC", "DCDC"),
        ("TF2T", "DCDDCC", "CCCCDC"),
        ("2TFT", "DCCCC", "CDDCC"),
        ("Grim", "CDCCC", "CCDDD"),
        ("Grim2", "DCDDCC", "CCCCDD"),
        ("WSLS", "DDCDC", "CDCCD"),
        ("T2", "DDDCC", "CDDCC"),
        ("DCAlt", "CCDD", "DCDC"),
        ("WShLSh", "DDDDD", "CDCDC"),
        (f"strategy:{FILE}?name=shortgrim", "CDCC", "CCDD"),
    ],
)
def test_these_moves_against_those(name, partner, own):
    assert moves(name, partner) == own


def test_the_25_are_the_published_automata(shared):
    published = read_strategies(shared / "strategies.json")
    assert {s.name: s.states for s in published} == {n: s.states for n, s in STRATEGIES.items()}


def test_no_two_of_the_25_behave_alike():
    outcomes = ["CC", "CD", "DC", "DD"]
    histories = [h for n in range(5) for h in product(outcomes, repeat=n)]
    assert len({tuple(s.after(h).action for h in histories) for s in STRATEGIES.values()}) == 25


@given(st.text("CD", min_size=1, max_size=30))
def test_tit_for_tat_copies(partner):
    assert moves("TFT", partner) == "C" + partner[:-1]


def test_sets_names_and_files_combine():
    names = [s.name for s in strategy_set(f"df2011, tft, Semi-Grim,{FILE}")]
    assert names[5:] == ["T2", "SemiGrim", "ShortGrim", "GenerousTFT", "Coin"]
    with pytest.raises(PdlabError, match="Did you mean Grim"):
        strategy("Grimm")


def test_version_1_sample():
    short, generous, coin = read_strategies(FILE)
    assert short.after(["CD", "CC"]).action == "C"
    assert generous.after(["CD"]).cooperate == 0.3
    assert coin.parameters == ("p",)
    assert 200 < moves(f"strategy:{FILE}?name=GenerousTFT", "D" * 1000).count("C") < 400
    with pytest.raises(PdlabError, match="left to be estimated"):
        moves(f"strategy:{FILE}?name=Coin", "C")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_notepad_saves_it(tmp_path, encoding):
    text = FILE.read_text("utf-8").replace('"C"', '"c"').replace('"CD"', '"cd"')
    (tmp_path / "own.json").write_text(text, encoding, newline="\r\n")
    assert read_strategies(tmp_path / "own.json") == read_strategies(FILE)


NEXT = {"CC": 0, "CD": 0, "DC": 0, "DD": 0}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("{\n  oops", "line 2"),
        ('{"X": {"states": []}, "X": {"states": []}}', "given twice"),
        ({"X": {"states": []}}, "no states"),
        ({"X": {"states": [{"action": "A", "next": NEXT}]}}, "'C' or 'D'"),
        ({"X": {"states": [{"action": "C", "next": NEXT | {"DD": 1}}]}}, "DD leads to state 1"),
        ({"X": {"states": [{"action": "C", "next": {"CC": 0}}]}}, "CD is missing"),
        ({"X": {"states": [{"cooperate": "0,3", "next": NEXT}]}}, "neither a chance"),
        ({"X": {"states": [{"cooperate": 30, "next": NEXT}]}}, "0 to 1"),
        ({"X": {"states": [{"cooperate": "n/a", "next": NEXT}]}}, "neither a chance"),
        ({"X": {"states": [{"cooperate": "C", "next": NEXT}]}}, "belongs under"),
        ({"X": {"states": []}, "x ": {"states": []}}, "only in letter case"),
        ({"format": "pdlab-strategies", "strategies": {}}, "version is missing"),
        ({"version": 3, "strategies": {}}, "version is 3"),
    ],
)
def test_a_wrong_file_names_the_cause(tmp_path, text, cause):
    (tmp_path / "own.json").write_text(text if isinstance(text, str) else json.dumps(text))
    with pytest.raises(PdlabError, match=cause):
        read_strategies(tmp_path / "own.json")
