"""Layouts and faults of real files, each with the right result."""

import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.readers import read_decisions
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.table import REQUIRED
from tests.support import SAMPLES

FILES = SAMPLES / "readers"
HEAD = ",".join(REQUIRED)
LISTS = {"columns": "supergame=inter,action=c,partner_action=opp_c", "cooperate": "1"}


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "a.csv").write_text("\n".join(lines) + "\n", encoding="utf-8")
        return read_decisions(tmp_path / "a.csv", **options)

    return read


def notes(table):
    return " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    ("name", "options", "choices", "subjects", "supergames", "cooperated"),
    [
        ("ztree_treatmentid.xls", {}, 16, 4, 2, 7),
        ("ztree_stray_quote.xls", {}, 16, 4, 1, 8),
        ("stata_labelled_missing.dta", {}, 24, 4, 2, 18),
        ("rounds_run_on_new_partner.csv", {}, 24, 4, 2, 11),
        ("rounds_run_on_new_partner.csv", {"supergame_length": 3}, 24, 4, 2, 11),
        ("lists_per_supergame.csv", LISTS, 32, 4, 3, 14),
    ],
)
def test_samples(name, options, choices, subjects, supergames, cooperated):
    table = read_decisions(FILES / name, **options)
    assert (len(table), (table.action == "C").sum()) == (choices, cooperated)
    assert (table.subject.nunique(), table.supergame.nunique()) == (subjects, supergames)
    pd.testing.assert_frame_equal(read_decisions(table), table)


def test_delta_in_round_one_alone_makes_one_group():
    table = read_decisions(FILES / "otree_wide_delta_round1_only.csv")
    assert "group.delta_value has a value only in each subject's first round" in notes(table)
    assert (len(table), table.subject.nunique(), (table.action == "C").sum()) == (16, 6, 11)
    assert list(table["group.delta_value"]) == [0.8] * 16


@pytest.mark.parametrize("blank", ["", "NA"])
def test_settings_are_carried_on_and_measurements_are_not(read, blank):
    rows = ["1,1,1,C,C,high,0.5,0.9,", "1,1,2,C,C,_,_,_,", "1,2,1,C,C,_,0.75,0.8,odd"]
    rows = [row.replace("_", blank) for row in [*rows, "1,2,2,C,C,_,_,_,"]]
    table = read(f"{HEAD},treatment,delta,belief,remark", *rows)
    assert list(table.treatment) == ["high"] * 4 and list(table.delta) == [0.5, 0.5, 0.75, 0.75]
    assert (table.belief.count(), table.remark.count()) == (2, 1)


def test_a_treatment_joined_from_a_column_of_round_one(read):
    lines = [f"{HEAD},r,d", "1,1,1,C,C,32,0.5", "1,1,2,C,C,32,"]
    assert list(read(*lines, columns="treatment=r+d").treatment) == ["32 0.5"] * 2


@pytest.mark.parametrize(
    ("mark", "delta", "points", "expected"),
    [
        (";", "0,75", "1.050", 1050),
        (";", "0.75", "1.050", 1.05),
        (";", "0,75", "1,050", 1.05),
        (";", "0,75", "1.050,5", 1050.5),
        (";", "0", "1.000.050", 1_000_050),
        ("\t", "0,75", "1.050", 1050),
        (",", '"0,75"', "1.050", 1050),
        (",", "0.75", '"1,050"', 1050),
        (",", "0", "1.050", 1.05),
        (";", "0,75", "1\xa0050,5", 1050.5),
        (";", "0.75", "1'050", 1050),
    ],
)
def test_other_columns_tell_what_a_point_means(read, mark, delta, points, expected):
    lines = [[*REQUIRED, "delta", "payoff"], [*"111CC", delta, points], [*"112CC", delta, "7"]]
    assert list(read(*map(mark.join, lines)).payoff) == [expected, 7]


def test_numbers_pasted_into_excel_as_text(tmp_path):
    row = [*"111CC", "0,75", "1.050", 1.125]
    pd.DataFrame([row], columns=[*REQUIRED, "delta", "payoff", "x"]).to_excel(tmp_path / "a.xlsx")
    table = read_decisions(tmp_path / "a.xlsx")
    assert table[["delta", "payoff", "x"]].to_numpy().tolist() == [[0.75, 1050, 1.125]]


def test_a_word_among_numbers_is_pointed_out(read):
    rows = [f"{n},1,1,C,C,{age}" for n, age in enumerate([20, 21, "#DIV/0!", 23])]
    assert 'age is kept as text, since line 4 has "#DIV/0!"' in notes(read(f"{HEAD},age", *rows))


def test_a_point_that_nothing_explains_is_refused_among_the_points(read):
    with pytest.warns(PdlabWarning, match=r"took the point in 1\.050"):
        read(HEAD.replace(",", ";") + ";income", "1;1;1;C;C;1.050")
    with pytest.raises(PdlabError, match="may mark decimals or thousands"):
        read(HEAD.replace(",", ";") + ";payoff", "1;1;1;C;C;1.050")


@pytest.mark.parametrize("name", ["delta", "practice"])
def test_words_that_would_pool_what_differs_are_refused(read, name):
    lines = f"{HEAD},{name}", "1,1,1,C,C,first", "1,2,1,C,C,second"
    with pytest.raises(PdlabError, match=f"line 2: .*--columns {name}="):
        read(*lines)
    assert len(read(*lines, columns=f"{name}=")) == 2


def test_a_flagged_timeout_is_no_choice_of_the_player(read):
    table = read(f"{HEAD},player.timed_out", "1,1,1,C,C,0", "1,1,2,D,C,1", "1,1,3,D,C,")
    assert list(table.decided_by) == ["player", "deadline", "player"]


def test_practice_is_found_however_its_round_is_written(read):
    rows = "1,1,1.0,D,C,1", "1,1,1,C,C,0", "1,1,2,C,C,0"
    assert list(read(f"{HEAD},practice", *rows).action) == ["C", "C"]


@pytest.mark.parametrize("wrong", [0, 1, 2])
def test_a_mistyped_id_is_named_on_its_own_line(read, wrong):
    rows = [f"{subject},1,{n},C,C" for subject in (10, 11) for n in (1, 2, 3)]
    rows[wrong] = rows[wrong].replace("10", "1O")
    with pytest.raises(PdlabError, match=f'line {wrong + 2}: the subject is "1O".*slip for "10"'):
        read(HEAD, *rows)


def test_a_refused_file_is_described_with_its_own_columns(read):
    with pytest.raises(PdlabError, match=r"Its columns: who, round, action\.$"):
        read("who,round,action", "1,1,C")


def test_two_stray_quotation_marks_are_noticed(read):
    with pytest.raises(PdlabError, match="line 2: a quotation mark opens"):
        read(f"{HEAD},note", '1,1,1,C,C,"ok', "2,1,1,C,C,", '3,1,1,C,C,fine"')


def test_a_row_of_totals_is_left_out(read):
    with pytest.warns(PdlabWarning, match='line 3: took "Total" for a footnote'):
        assert len(read(f"{HEAD},payoff", "1,1,1,C,C,40", "Total,1,1,,,40")) == 1


def test_supergames_that_start_again_in_each_part(read):
    rows = ["1,1,1,C,C,warm-up", "1,2,1,C,C,warm-up", "1,1,1,D,D,main", "1,2,1,D,C,main"]
    table = read(f"{HEAD},part", *rows)
    assert list(table.supergame) == [1, 2, 3, 4] and "".join(table.action) == "CCDD"


def test_a_hidden_sheet_is_left_out(tmp_path):
    table = pd.DataFrame([[1, 1, 1, "C", "D"]], columns=REQUIRED)
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        table.to_excel(book, sheet_name="data")
        table.assign(action="D").to_excel(book, sheet_name="old")
        book.sheets["old"].sheet_state = "hidden"
    read = read_decisions(tmp_path / "a.xlsx")
    assert list(read.action) == ["C"] and "hidden in the workbook: sheet old" in notes(read)


def test_columns_aligned_with_spaces(read):
    lines = ["Our study, 1998", "", "  id  match  round  coop  ocoop", "  10      1      1  1   0"]
    table = read(*lines, "", "  10      1      2  0   0  ")
    assert table[list(REQUIRED)].astype(str).sum(axis=1).tolist() == ["1011CD", "1012DD"]
    with pytest.raises(PdlabError, match="line 5: there are fewer cells"):
        read(*lines, "  10      1      2      0")


def test_a_pair_that_meets_again_while_others_are_rematched(read):
    partners = [(2, 1, 4, 3, 6, 5)] * 2 + [(2, 1, 5, 6, 3, 4)] * 3
    rows = [f"{n},{s},{p},C" for n, all_ in enumerate(partners, 1) for s, p in enumerate(all_, 1)]
    table = read("round,subject,partner,choice", *rows)
    assert list(table.supergame) == [1, 1, 2, 2, 2] * 6
    assert list(table["round"]) == [1, 2, 1, 2, 3] * 6


def test_a_file_that_hides_its_supergames_names_the_option(read):
    rows = [f"{n},{s},{(s if n < 3 else s // 2) % 2},C" for n in range(1, 5) for s in range(4)]
    with pytest.raises(PdlabError, match="--supergame-length"):
        read("round,subject,group,choice", *rows)
    assert read("round,subject,group,choice", *rows, supergame_length=2).supergame.max() == 2


@settings(max_examples=10)
@given(
    st.lists(st.text("CD", min_size=2, max_size=5), min_size=1, max_size=4),
    st.sampled_from([str, list, " ".join, lambda moves: f"c({', '.join(map(repr, moves))})"]),
)
def test_lists_of_moves_in_any_spelling(games, spell):
    own, other = [spell(game) for game in games], [spell(game[::-1]) for game in games]
    table = read_decisions(pd.DataFrame({"id": 1, "action": own, "partner_action": other}))
    played = table.astype({"action": str, "partner_action": str}).groupby("supergame")
    assert list(played.action.sum()) == games
    assert list(played.partner_action.sum()) == [game[::-1] for game in games]


def test_lists_of_unequal_length(read):
    with pytest.raises(PdlabError, match="line 2: choice lists 3 moves, but ocoop lists 2"):
        read("id,choice,ocoop", "1,CCD,CC")


def test_the_game_from_g_and_l():
    table = read_decisions(FILES / "lists_per_supergame.csv", **LISTS)
    assert table[list("RSTP")].drop_duplicates().to_numpy().tolist() == [[1, -1, 1.5, 0]]


def test_a_treatments_name_gives_delta_and_r_to_every_command(read):
    table = read(f"{HEAD},treatment", "1,1,1,C,C,D75R40", "1,1,1,C,C,d5r32_b", "1,1,1,C,C,base")
    assert table[["delta", "R"]].fillna(0).to_numpy().tolist() == [[0, 0], [0.5, 32], [0.75, 40]]
    assert "R" not in read(f"{HEAD},treatment,payoff", "1,1,1,C,C,D75R2,48")


@pytest.mark.parametrize("name", ["choices.rds", "choices.rda", "labelled.rds", "workspace.RData"])
def test_files_saved_by_r(name):
    """They have stratEst's layout. In labelled.rds, 0 has the label Cooperate."""
    table = read_decisions(FILES / name)
    assert "".join(table.action) + "".join(table.partner_action) == "CDDD" + "DDCD"
    assert set(table.treatment) == {"été"} and set(table.day) == {"2020-01-01"}
    assert table[["age", "female"]].fillna(-1).to_numpy().tolist() == [[20, 1]] * 2 + [[-1, -1]] * 2


def test_a_repeated_name_in_an_r_file_hides_no_column(tmp_path):
    one = {"subject": 1.0, "supergame": 1.0, "round": 1.0, "ocoop": 1.0, "coop": 1.0, "COOP": 0.0}
    path = tmp_path / "a.rds"
    rdata.write_rds(path, pd.DataFrame([one]), compression=None)
    path.write_bytes(path.read_bytes().replace(b"COOP", b"coop"))
    with pytest.raises(PdlabError, match="more than one column could be the action"):
        read_decisions(path)


@pytest.mark.parametrize("space", ["\xa0", "\u202f"])
def test_a_no_break_space_makes_no_new_treatment_or_subject(read, space):
    rows = ["long game,no 1,1,1,C,C", "long game,no 1,1,2,D,C", "long game,no 2,1,1,C,C"]
    clean = read(f"treatment,{HEAD}", *rows)
    for count in (1, 2):
        pasted = read(f"treatment,{HEAD}", rows[0].replace(" ", space, count), *rows[1:])
        pd.testing.assert_frame_equal(pasted, clean)
