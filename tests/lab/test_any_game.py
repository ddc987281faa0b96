"""A game of three players and three actions takes the dilemma's path, in the lab and simulated."""

from collections import defaultdict

import pandas as pd
import pytest

from bots import prepare
from bots.background import BackgroundBots
from pd_game import PdlabError, Rules
from pd_game.games.kinds import repeated
from pd_game.games.names import read_game
from pd_lab.design.design import Design
from pd_lab.log.events import LOG_VERSION
from pdlab.simulation.design import Treatment
from pdlab.simulation.engine import simulate
from tests.lab.room import Room, patient

GAME = "public-goods?players=3&endowment=2&mpcr=0.5"
WAYS = {
    "simultaneous": {},
    "ordered": {"moves": "sequential"},
    "rematched": {"matching": "each_round"},
    "ordered and rematched": {"moves": "sequential", "matching": "each_round"},
}
ways = pytest.mark.parametrize("keys", WAYS.values(), ids=WAYS)


def room_of(subjects=6, **keys):
    config = {"game": GAME, "supergames": 2, "termination": "fixed", "fixed_length": 4}
    return Room(subjects, **config | keys)


def check_rows(rows, keys, players=6):
    """Each group of a round has the three roles, and each player is paid by the game's formula."""
    groups, partners = defaultdict(list), defaultdict(set)
    for row in rows:
        groups[row["supergame"], row["round"], row["group"]].append(row)
    assert len(rows) == players * 2 * 4
    for (supergame, _, _), group in groups.items():
        group.sort(key=lambda row: row["role"])
        actions = [row["action"] for row in group]
        assert [row["role"] for row in group] == [1, 2, 3]
        for role, row in enumerate(group):
            assert row["others_actions"] == ";".join(actions[:role] + actions[role + 1 :])
            assert row["payoff"] == 2 - int(row["action"]) + 0.5 * sum(map(int, actions))
            partners[supergame, row["subject"]].add(frozenset(one["subject"] for one in group))
    assert (max(map(len, partners.values())) > 1) == ("matching" in keys)
    if "moves" in keys:
        assert pd.DataFrame(rows).groupby(["subject", "supergame"])["role"].nunique().max() == 1


@ways
def test_people_play_it(keys):
    room = room_of(**keys)
    room.play(label=lambda number: str((number + room.see(number)["round"]) % 3))
    rows = room.rows()
    check_rows(rows, keys)
    assert all(row["action"] == str((int(row["subject"]) + row["round"]) % 3) for row in rows)
    assert room.earned(1).points == sum(row["payoff"] for row in room.rows(1))
    room.restart()
    assert room.rows() == rows


@ways
def test_a_simulation_plays_it(keys):
    rules = Rules(repeated(read_game(GAME, sequential="moves" in keys), 0.9))
    names = ["random", "TFT", "Grim", "always:1", "best-reply", "Repeat"]
    members = tuple(prepare(name, rules) for name in names)
    matching = keys.get("matching", "random")
    treatment = Treatment("test", members, rules, supergames=2, rounds=4, matching=matching)
    table = simulate([treatment], seed=1).decisions()
    check_rows(table.to_dict("records"), keys)
    assert set(table.query("player_type == 'always:1'")["action"]) == {"1"}
    assert set(table.query("player_type == 'best-reply' and round > 1")["action"]) == {"0"}


@ways
def test_bots_and_stand_ins_play_it_through_a_restart(keys):
    bots = BackgroundBots()
    mixed = {"matching_group_size": 6, "bots": "TFT; random", "bot_share": 1 / 3}
    room = room_of(4, players=patient(bots), check=bots.check, **mixed, **keys)
    room.status(4, out="left")
    room.play([1, 2, 3], supergames=1, label=lambda number: "2")
    room.bots = patient(BackgroundBots())
    room.restart()
    room.play([1, 2, 3], label=lambda number: "2")
    rows = room.rows()
    assert len(room.rows(1)) == 8
    assert {row["decided_by"] for row in rows if row["subject"] == "4"} == {"stand_in"}
    assert {row["decided_by"] for row in rows if row["subject"] != "4"} == {"player"}
    assert room.earned(4).points == 0


@ways
def test_a_deadline_moves_for_each_in_turn(keys):
    room = room_of(round_seconds=10, missed_deadlines=99, **keys)
    room.wait(30 if "moves" in keys else 10)
    assert [(row["action"], row["decided_by"]) for row in room.rows()] == [("2", "deadline")] * 6


def test_a_later_mover_sees_the_earlier_moves_and_no_others():
    room = room_of(3, moves="sequential")
    first, second, third = (place.subject.number for place in room.lab.places)
    assert room.choose(second, "0")["phase"] == "held"
    room.choose(first, "1")
    assert (room.see(second)["phase"], room.see(second)["moves"]) == ("choose", ["1"])
    room.choose(second, "2")
    assert room.see(first)["moves"] == []
    assert room.choose(third, "0")["history"] == [
        {"own": "0", "other": ["1", "2"], "points": 3.5, "other_points": [2.5, 1.5]}
    ]


def test_a_simultaneous_choice_is_in_no_other_view():
    room = room_of(3)
    before = room.see(2)
    room.choose(1, "1")
    assert room.see(2) == before


def test_those_who_are_rematched_wait_for_the_whole_matching_group():
    room = room_of(matching="each_round")
    quick, slow = ([s.number for s in one.subjects] for one in room.lab.groups[0].meetings)
    for number in quick + slow[1:]:
        room.choose(number, "1")
    assert room.choose(quick[0], "1")["phase"] == "held"
    assert len(room.rows()) == 3
    room.choose(slow[0], "1")
    assert {room.see(number)["phase"] for number in quick + slow} == {"choose"}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"plans": "menu"}, "plans is only for the prisoner's dilemma"),
        ({"opponent": "actr:modeler"}, "actr:modeler is only for the prisoner's dilemma"),
        ({"opponent": "WSLS"}, "WSLS is only for the prisoner's dilemma"),
        ({"matching_group_size": 2}, "can't be split into groups of 3"),
        ({"noise": 0.1, "moves": "sequential"}, "sequential moves"),
    ],
)
def test_what_doesnt_fit_the_game_is_refused_by_name(keys, cause):
    with pytest.raises(PdlabError, match=cause):
        room_of(**keys)


def test_the_log_says_what_was_played():
    created = room_of().events[0]
    (design,) = created["designs"]
    assert created["version"] == LOG_VERSION == 3
    assert design["context"]["stage"]["kind"] == "public-goods"
    renamed = design | {"delta": 0.5, "game": "", "context": design["context"] | {"name": "mine"}}
    stored = Design.stored(renamed)
    assert (stored.name, stored.seed_key) == ("mine", design["context"]["seed_key"])
    assert stored.stage == read_game(GAME)


@pytest.mark.parametrize("keys", [{"stage": "bertrand"}, {"context": {"stage": {"kind": "new"}}}])
def test_a_stored_design_is_never_taken_for_the_dilemma(keys):
    with pytest.raises(PdlabError, match="game"):
        Design.stored(keys)
