"""The same play, saved in each format and layout, gives the same table."""

import random

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.columns import find_columns
from analysis.readers import read_decisions
from analysis.sample.selection import Scoring, scored_rows
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.files.sheets.cells import labels, stacked
from pd_game.table import REQUIRED
from tests.support import SAMPLES

OURS = SAMPLES / "readers" / "decisions_v1.csv"
TEXT = OURS.read_text(encoding="utf-8")
LINES = TEXT.splitlines()


def rows(table, columns=REQUIRED):
    return sorted(table[list(columns)].astype(str).to_numpy().tolist())


def test_our_table_keeps_codes_as_text():
    table = read_decisions(OURS)
    assert set(table.session) == {"00123456", "1e345678"}
    assert set(table.treatment) == {"=high"}
    assert list(table.payoff[:4]) == [40, 50, 40, 12]
    assert "intended_action" not in table and "table_version" not in table
    pd.testing.assert_frame_equal(read_decisions(table), table)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (TEXT, "utf-8-sig"),
        (TEXT.replace(",", ";").replace(".", ","), "cp1252"),
        (TEXT.replace(",", "\t").replace("\n", "\r\n"), "utf-16"),
        (TEXT.replace(",", " , "), "utf-8"),
        ('My "study, 2024\n\n' + TEXT.replace("\n", "\n\n,,,\n"), "utf-8"),
        ("\n".join([LINES[0].upper(), *LINES[:0:-1]]).replace(",C,", ",cooperate,"), "utf-8"),
        ("\n".join([*LINES[:5], LINES[0], *LINES[5:]]), "utf-8"),
    ],
    ids=["bom", "german", "utf-16", "spaces", "titles", "case", "two headers"],
)
def test_ways_of_saving_change_nothing(tmp_path, text, encoding):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    table = read_decisions(tmp_path / "a.csv").rename(columns={"NOTE": "note"})
    pd.testing.assert_frame_equal(table, read_decisions(OURS))


@pytest.mark.parametrize("suffix", ["xlsx", "dta", "parquet"])
def test_binary_formats(tmp_path, suffix):
    table, path = read_decisions(OURS).assign(treatment="high"), tmp_path / f"a.{suffix}"
    {"xlsx": table.to_excel, "dta": table.to_stata, "parquet": table.to_parquet}[suffix](path)
    assert rows(read_decisions(path), table.columns) == rows(table, table.columns)
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(PdlabError, match="can't be read as"):
        read_decisions(path)


def test_a_binary_xls():
    assert rows(read_decisions(SAMPLES / "readers" / "excel97.xls")) == [
        list(row) for row in ("111CD", "112DD", "211DC", "212DD")
    ]


@pytest.mark.parametrize(
    ("partner", "codes"), [("partner_action", [1, 0, 1]), ("other_coop", [0, 1, 0])]
)
def test_statas_value_labels(tmp_path, partner, codes):
    frame = pd.DataFrame({"id": 1, "match": 1, "round": [1, 2, 3], "choice": [0, 1, 1], "R": 48})
    meanings = {
        "choice": {0: "Cooperate", 1: "Defect"},
        "round": {1: "first"},
        "R": {48: "high"},
        "mood": {1: "fine", 2: "fine"},
    }
    frame = frame.assign(mood=[1, 2, None], **{partner: codes})
    frame.to_stata(tmp_path / "a.dta", value_labels=meanings, write_index=False)
    table = read_decisions(tmp_path / "a.dta")
    assert rows(table) == [list(row) for row in ("111CD", "112DC", "113DD")]
    assert list(table.R) == [48] * 3 and list(table.mood.dropna()) == ["fine (1)", "fine (2)"]


def test_parquets_categoricals_may_have_any_order_and_unused_values(tmp_path):
    table = read_decisions(OURS)
    odd = table.astype("category").assign(action=table.action.cat.set_categories(list("XDC")))
    odd.to_parquet(tmp_path / "a.parquet")
    assert rows(read_decisions(tmp_path / "a.parquet")) == rows(table)


def test_blank_columns_of_a_long_file_take_a_byte_a_row():
    blank = labels(pd.Series([None] * 100))
    assert stacked([blank, blank]).nbytes < 300


@pytest.mark.parametrize("name", ["otree_per_app.csv", "otree_wide.csv", "ztree.xls"])
def test_exports_of_a_round_by_round_program(name):
    table = read_decisions(SAMPLES / "readers" / name)
    assert list(table["round"]) == [1, 2, 3, 1, 1, 2] * 4
    assert list(table.supergame) == [1, 1, 1, 2, 3, 3] * 4
    play = table.astype(str).groupby("subject")[["action", "partner_action"]].sum()
    assert sorted(play.to_numpy().tolist()) == [
        ["CCCCCC", "CDCCDD"],
        ["CCCCCC", "DDDCCD"],
        ["CDCDCD", "CCCDCC"],
        ["DDDDDD", "CCCDCC"],
    ]


def test_otree_export_made_in_the_middle_of_a_round():
    frame = pd.read_csv(SAMPLES / "readers" / "otree_per_app.csv")
    waiting = (frame["subsession.round_number"] == 6) & (frame["participant.id_in_session"] == 1)
    frame.loc[waiting, "player.cooperate"] = None
    table = read_decisions(frame)
    assert len(table) == 22 and table.partner_action.notna().all()


def test_files_that_number_subjects_alike_are_sessions(tmp_path):
    for name, action in ("aC", "bD"):
        (tmp_path / f"{name}.csv").write_text(f"{','.join(REQUIRED)}\n1,1,1,{action},C\n")
    assert read_decisions(tmp_path / "*.csv").session.nunique() == 2
    with pytest.raises(PdlabError, match="same rows"):
        read_decisions([tmp_path / "a.csv"] * 2)


@pytest.mark.slow
def test_a_long_file_in_chunks(tmp_path, monkeypatch):
    monkeypatch.setattr("pd_game.files.sheets.text._CHUNK_CELLS", 77_000)
    lines = [f"{n:06},1,1,C,D,{n / 8}" for n in range(12_000)]
    (tmp_path / "a.csv").write_text("\n".join([",".join(REQUIRED) + ",seconds", *lines]))
    table = read_decisions(tmp_path / "a.csv")
    assert table.subject.iloc[-1] == "011999"
    assert list(table.seconds) == [n / 8 for n in range(12_000)]
    monkeypatch.setattr("pd_game.files.sheets.text._CHUNK_CELLS", 3_500)
    pd.testing.assert_frame_equal(read_decisions(tmp_path / "a.csv"), table)
    lines[7_000] = "x,1,1,X,D,1"
    (tmp_path / "a.csv").write_text("\n".join([",".join(REQUIRED) + ",seconds", *lines]))
    with pytest.raises(PdlabError, match="line 7002"):
        read_decisions(tmp_path / "a.csv")


@settings(max_examples=10)
@given(st.lists(st.lists(st.sampled_from(["CC", "CD", "DC", "DD"]), min_size=1), min_size=1))
@pytest.mark.slow
def test_pairs_groups_and_partners_agree(games):
    pairs = pd.DataFrame(
        [
            (g, r, 1, 2 + g % 2, *both)
            for g, game in enumerate(games, 1)
            for r, both in enumerate(game, 1)
        ],
        columns=["match", "round", "id1", "id2", "choice1", "choice2"],
    )
    expected = sorted(
        [str(who), str(g), str(r), own, other]
        for g, r, one, two, a, b in pairs.to_numpy()
        for who, own, other in ((one, a, b), (two, b, a))
    )
    table = read_decisions(pairs)
    assert rows(table) == expected
    single = table.drop(columns="partner_action").iloc[
        random.Random(1).sample(range(len(table)), len(table))
    ]
    assert rows(read_decisions(single)) == expected
    assert rows(read_decisions(single.drop(columns="partner").assign(group=1))) == expected


def test_published_file_with_the_papers_window_is_the_estimation_sample(shared):
    columns = "subject=id,supergame=match,action=coop,session=date"
    whole = read_decisions(shared / "data" / "DBF2011.txt", columns=columns)
    assert len(whole) == 37_042
    assert find_columns(whole, "r, Delta,date") == ["R", "delta", "session"]
    late = whole[scored_rows(whole, Scoring("after-round:110")).mask]
    assert rows(late) == rows(read_decisions(shared / "data" / "DF2011.csv"))


def test_other_published_files(shared):
    noisy = read_decisions(shared / "data" / "FRD2012.csv")
    assert (len(noisy), noisy.action.isna().sum()) == (13_126, 1536)
    models = read_decisions(shared / "data" / "akata_llm_pd_basic_gpt4_tfts.csv", cooperate="j")
    assert (models.subject.nunique(), (models.action == "C").sum()) == (20, 129 + 143)


def from_stata(folder, labels, options=None, **columns):
    frame = pd.DataFrame({"match": 1, "round": [1, 2], **columns})
    frame.to_stata(folder / "a.dta", value_labels=labels, write_index=False)
    return read_decisions(folder / "a.dta", columns=options)


@pytest.mark.parametrize("labels", [{0: "Cooperate", 1: "Defect"}, {1: "Defect"}, {0: "C"}])
@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize(
    ("ids", "names", "options"),
    [
        ({"id": 1}, ["choice", "other_choice"], None),
        ({"player1": 1, "player2": 2}, ["choice1", "choice2"], None),
        ({"player1": 1, "player2": 2}, ["x", "y"], "action1=x,action2=y"),
    ],
)
def test_a_stata_label_on_either_action_holds_for_both(tmp_path, labels, side, ids, names, options):
    codes = dict(zip(names, ([0, 1], [1, 1]), strict=True))
    table = from_stata(tmp_path, {names[side]: labels}, options, **ids, **codes)
    assert rows(table)[:2] == [list("111CD"), list("112DD")]


def test_statas_codes_are_not_taken_for_the_game(tmp_path):
    choices = {"id": 1, "choice": "C", "other_choice": "C"}
    labels = {"delta": {1: "1/2", 2: "0.75"}, "R": {1: "32"}, "belief": {100: "100%"}}
    table = from_stata(tmp_path, labels, delta=2, R=1, belief=[50, 100], **choices)
    assert table[["delta", "R", "belief"]].to_numpy().tolist() == [[0.75, 32, 50], [0.75, 32, 100]]
    with pytest.warns(PdlabWarning, match='the delta is "high"'):
        table = from_stata(tmp_path, {"delta": {1: "low", 2: "high"}}, delta=2, **choices)
    assert "delta" not in table


def test_a_point_beside_decimal_commas_marks_thousands(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text("id;match;round;choice;ocoop;payoff\n1;1;1;C;1;800,5\n1;1;2;D;1;1.050\n")
    assert list(read_decisions(path).payoff) == [800.5, 1050]


def test_statas_yes_and_no_stay_with_their_column(tmp_path):
    table = from_stata(tmp_path, {"coop": {0: "No", 1: "Yes"}}, id=1, coop=[1, 0], other_choice=0)
    assert rows(table) == [list("111CD"), list("112DD")]
