"""Factors cross into treatments, which can share lengths and have their own exchange rates."""

from decimal import Decimal

import pytest

from pd_game import PdlabError
from pd_lab.config.setup import read_setup
from pd_lab.output.earnings import PaymentTerms
from pd_lab.pages.screen import payment_screen
from tests.lab.room import Room

RIVAL = {
    "people": {},
    "told": {"opponent": "TFT"},
    "hidden": {"opponent": "TFT", "bot_chance": 0.5, "partner_info": "chance"},
}
STUDY = {"factors": {"rival": RIVAL, "delta": [0.5, 0.75]}, "matching_group_size": 2, "seed": 3}
RATE = "real_world_currency_per_point"


def test_each_factor_is_a_column_of_every_row():
    room = Room(12, **STUDY, supergames=2)
    room.flow.hurry = True
    room.play()
    room.restart()
    cells = {(row["treatment"], row["rival"], row["delta"]) for row in room.rows()}
    assert cells == {(f"{r}-delta{d}", r, d) for r in RIVAL for d in (0.5, 0.75)}
    assert {row["rival"] for row in room.rows() if row["partner_info"] == "chance"} == {"hidden"}


@pytest.mark.parametrize(
    ("factor", "levels", "values"),
    [
        ("reward", [32, "48"], [32, 48]),
        ("chat", ["none", "menu"], ["none", "menu"]),
        ("noise", {"no": {}, "some": {"noise": 0.1}}, [0, 0.1]),
        ("supergames", range(1, 3), [1, 2]),
    ],
)
def test_a_key_s_column_holds_its_value(factor, levels, values):
    room = Room(4, factors={factor: levels}, matching_group_size=2, supergames=1, delta=0.5)
    room.play()
    assert list(dict.fromkeys(row[factor] for row in room.rows())) == values


def lengths_by_delta(setup):
    found = {}
    for group in setup.groups:
        found.setdefault(setup.arms[group.treatment][0].delta, []).append(tuple(group.lengths))
    return found


def test_same_lengths_are_shared_within_each_delta_also_by_single_subjects():
    for lists in lengths_by_delta(read_setup(STUDY | {"same_lengths": True}, 24)).values():
        assert len(lists) == 8
        assert len(set(lists[:4])) == len(set(lists[4:])) == 1
        assert lists[0] != lists[4]


def test_given_lengths_go_to_the_sets_of_groups_in_turn():
    keys = STUDY | {"same_lengths": True, "supergames": 2, "lengths": "1,2; 3,4"}
    assert lengths_by_delta(read_setup(keys, 12)) == {0.5: [(1, 2)] * 4, 0.75: [(3, 4)] * 4}
    with pytest.raises(PdlabError, match="4 sets of matching groups"):
        read_setup(keys, 24)


@pytest.mark.parametrize("subjects", [8, 16])
def test_a_list_for_each_group_never_goes_to_another_delta(subjects):
    keys = {"factors": {"delta": [0.5, 0.75], "reward": [40, 48]}, "matching_group_size": 2}
    keys |= {"supergames": 2, "lengths": "1,2; 1,2; 3,9; 3,9; 2,1; 2,1; 4,5; 4,5"}
    assert lengths_by_delta(read_setup(keys, subjects))[0.75][:2] == [(3, 9)] * 2
    with pytest.raises(PdlabError, match="set same_lengths=False"):
        read_setup(keys | {"same_lengths": True}, subjects)


def test_treatments_give_one_cell_of_the_factors_its_own_rate():
    keys = STUDY | {RATE: 0.01, "treatments": f"told-delta0.5: {RATE}=0.05"}
    rates = {design.name: getattr(design, RATE) for design in read_setup(keys, 12).designs}
    assert rates.pop("told-delta0.5") == 0.05 and list(rates.values()) == [0.01] * 5
    with pytest.raises(PdlabError, match="factors already set delta"):
        read_setup(STUDY | {"treatments": "told-delta0.5: delta=0.6"}, 12)


@pytest.mark.parametrize("subjects", [10, 24, 30])
def test_too_few_subjects_for_the_treatments_are_told_how_many_it_takes(subjects):
    with pytest.raises(PdlabError, match="Use 40 subjects"):
        read_setup({"factors": {"delta": [0.5, 0.75], "reward": [40, 48]}}, subjects)


def test_a_treatment_s_own_rate_is_told_and_paid():
    keys = {"treatments": f"usual: | rich: {RATE}=0.05", RATE: 0.01, "termination": "fixed"}
    room = Room(4, **keys, matching_group_size=2, supergames=1, fixed_length=2)
    assert "100 points are worth 5.00" in room.text(3, "page")
    room.play()
    edited = PaymentTerms(0.02, 4)
    usual, rich = (room.earned(number, rate=edited.rate) for number in (1, 3))
    assert (usual.amount, rich.amount) == (Decimal("5.60"), Decimal("8.00"))
    page = payment_screen(room.lab, room.lab.subjects[3], rich, edited, "").pieces["page"].html
    assert "0.05" in page and "Rounding" not in page


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"factors": {"action": RIVAL}}, "name of a column"),
        ({"factors": {"delta": RIVAL}}, "name of a column"),
        ({"factors": {"rival": ["a", "b"]}}, "no config key"),
        ({"factors": {"my rival": RIVAL}}, "becomes a column"),
        ({"factors": {"delta": [0.5]}}, "two or more levels"),
        ({"factors": {"delta": [0.5, 0.5]}}, "same name"),
        ({"factors": {"delta": 0.5}}, "Can't read the factor delta"),
        ({"factors": {"delta": [0.5, 2]}}, "treatment delta2"),
        ({"factors": {"seed": [1, 2]}}, "whole lab session"),
        ({"factors": {"rival": RIVAL, "opponent": ["TFT", "Grim"]}}, "both set opponent"),
        ({"factors": {"kind": {"a": {"delt": 1}, "b": {}}}}, 'Unknown key "delt"'),
        ({"factors": {"reward": range(30, 49), "supergames": range(1, 9)}}, "limit is 100"),
        ({"factors": "delta=0.5"}, "Can't read factors"),
        (
            {"factors": {"delta": [0.5, 0.9]}, "treatments": "a: | b:"},
            "Valid choices: delta0.5, delta0.9",
        ),
        ({"parts": f"a: {RATE}=1 | b:"}, "holds for all parts"),
    ],
)
def test_mistakes_are_named(keys, message):
    with pytest.raises(PdlabError, match=message):
        read_setup(keys, 60)
