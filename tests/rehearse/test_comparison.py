"""A rehearsal that passes must mean something: each kind of damage is found."""

import copy
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pd_lab.design.design import Design
from pd_lab.design.money import amount
from pdlab.rehearsal.comparison import compare
from pdlab.rehearsal.experimenter import read_rows
from pdlab.rehearsal.payments import amount_due
from pdlab.rehearsal.record import Diary
from pdlab.rehearsal.result import percentiles
from tests.rehearse.playing import passed, prepare


@pytest.fixture(scope="module")
def played(server):
    performance = prepare(
        server,
        4,
        "pd_mixed",
        matching_group_size=6,
        bot_share=1 / 3,
        supergames=3,
        termination="block",
        lengths="3,6,1",
        delta=0.7,
        noise=0.1,
        belief_prize=5.0,
        payment="random",
        real_world_currency_per_point=0.04,
        round_up_to=0.1,
    )
    performance.play()
    tables = {name: read_rows(text) for name, text in passed(performance).exports.items()}
    return performance.script.lab, performance.records, tables


@pytest.fixture
def case(played):
    lab, *rest = played
    records, tables = copy.deepcopy(rest)
    return records, tables, lambda: {finding.kind for finding in compare(lab, records, tables)}


@pytest.mark.parametrize("table", ["decisions", "choices"])
def test_any_lost_or_doubled_row_of_a_subject_is_found(case, table):
    _, tables, found = case
    rows = tables[table]
    for index, row in enumerate(rows):
        if row["player_type"] == "human" or table == "decisions":
            tables[table] = rows[:index] + rows[index + 1 :]
            assert "lost" in found()
        tables[table] = [*rows, row]
        assert found() == {"doubled"}
    assert {row["player_type"] for row in rows} > {"human"}


def test_a_round_that_is_lost_for_both_or_made_up_for_both_is_found(case):
    _, tables, found = case
    rows = tables["decisions"]
    last = [row for row in rows if (row["supergame"], row["round"]) == ("2", "8")]
    tables["decisions"] = [row for row in rows if row not in last]
    assert found() == {"lost"}
    tables["decisions"] = rows + [row | {"round": "9"} for row in last]
    assert found() == {"doubled"}


@pytest.mark.parametrize(
    ("table", "column", "values"),
    [
        ("decisions", "action", "CD"),
        ("decisions", "partner_action", "CD"),
        ("decisions", "intended_action", "CD"),
        ("decisions", "payoff", ["41"]),
        ("decisions", "belief", ["0.55"]),
        ("decisions", "belief_points", ["4"]),
        ("decisions", "paid", "01"),
        ("decisions", "after_end", "01"),
        ("decisions", "guessed_computer", "01"),
        ("decisions", "decided_by", ["deadline"]),
        ("decisions", "matching_group", "2"),
        ("decisions", "partner", "1234"),
        ("choices", "choice", "CD"),
        ("subjects", "approach", ["Something else"]),
    ],
)
def test_any_altered_cell_is_found(case, table, column, values):
    _, tables, found = case
    for row in tables[table]:
        if row.get("player_type", "human") == "human":
            right = row[column]
            row[column] = next(value for value in values if value != right)
            assert "altered" in found()
            row[column] = right
    assert found() == set()


@pytest.mark.parametrize(
    ("column", "value"),
    [("amount", "4.01"), ("final", "0"), ("seat_label", "seat0002"), ("subject", "2")],
)
def test_a_wrong_list_of_payments_is_found(case, column, value):
    _, tables, found = case
    tables["payments"][0][column] = value
    assert found() == {"wrong_payments"}


def test_a_wrong_amount_is_found_though_the_page_and_the_list_agree(case):
    records, tables, found = case
    row = tables["payments"][0]
    wrong = f"{float(row['amount']) + 0.1:.2f}"
    records[0].payment = records[0].payment.replace(row["amount"], wrong)
    assert found() == {"wrong_payments"}
    row["amount"] = wrong
    assert found() == {"wrong_payments"}


def test_a_choice_that_is_asked_for_again_after_its_confirmation_counts_as_lost():
    record = Diary(1)
    view = {"supergame": 1, "round": 1, "history": [], "phase": "choose", "choice_by": None}
    record.see(view)
    record.see(view | {"phase": "chosen", "choice_by": "player"})
    assert (record.confirmed, record.taken_back) == ({(1, 1)}, set())
    record.see(view)
    assert record.taken_back == {(1, 1)}


def test_a_result_that_changes_after_it_was_shown_counts_as_lost():
    record, row = Diary(1), {"own": "A", "other": "A", "points": 40, "other_points": 40}
    view = {"supergame": 1, "round": 2, "history": [row], "phase": "choose"}
    record.see(view)
    record.see(view | {"history": [row | {"unpaid": True}]})
    assert not record.taken_back
    record.see(view | {"history": [row | {"other": "B"}]})
    assert record.taken_back == {(1, 1)}


@given(
    points=st.integers(-1000, 10**6),
    rate=st.sampled_from([0, 0.003, 0.005, 0.013, 1.5]),
    fee=st.sampled_from([0, 4, 2.55]),
    step=st.sampled_from([0, 0.05, 0.1, 0.5, 100]),
)
def test_the_two_ways_to_work_out_a_payment_agree(points, rate, fee, step):
    design = Design(real_world_currency_per_point=rate, participation_fee=fee, round_up_to=step)
    assert amount_due(design, Fraction(points, 10)) == amount(points / 10, rate, fee, step)


def test_percentiles_are_times_that_were_measured():
    assert percentiles(range(100, 0, -1)) == {"p50": 50, "p95": 95, "max": 100}
    assert percentiles([]) == {"p50": None, "p95": None, "max": None}
