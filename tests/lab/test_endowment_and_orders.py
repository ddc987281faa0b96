"""Points to start with, and the orders of a Williams square."""

from collections import Counter
from decimal import Decimal
from itertools import pairwise, permutations

import pytest

from pd_lab.config.setup import read_setup
from pd_lab.design.orders import orders
from pd_lab.play.bot_requests import BotReply
from tests.lab.room import Room, ScriptedBots

LOSSES = {"reward": 1, "sucker": -10, "temptation": 10, "punishment": -1, "delta": 0.5}


def assert_balanced(rows, items):
    assert len({frozenset(Counter(column).items()) for column in zip(*rows, strict=True)}) == 1
    follows = Counter(pair for row in rows for pair in pairwise(row))
    assert follows.keys() == set(permutations(items, 2))
    assert len(set(follows.values())) == 1


@pytest.mark.parametrize("count", range(2, 12))
def test_each_item_is_equally_often_in_each_place_and_after_each_other(count):
    rows = orders(count, "balanced")
    assert_balanced(rows, range(count))
    assert (len(rows), rows[0]) == (count * (1 + count % 2), list(range(count)))


def test_subjects_meet_their_opponents_in_balanced_orders():
    names = ["TFT", "Grim", "AllD"]
    room = Room(6, opponent=names, opponent_order="balanced", supergames=3, delta=0)
    room.play()
    assert_balanced([[row["partner_type"] for row in room.rows(n)] for n in range(1, 7)], names)


def test_paid_parts_are_balanced_and_practice_keeps_its_place():
    parts = "try: practice=true | a: delta=0.5 | b: delta=0.6 | c: delta=0.7 | d: delta=0.8"
    setup = read_setup({"parts": parts, "part_order": "balanced"}, 40)
    rows = [[part.context.part for part in setup.arms[group.treatment]] for group in setup.groups]
    assert {row[0] for row in rows} == {"try"}
    assert_balanced([row[1:] for row in rows], "abcd")


@pytest.mark.parametrize(("endowment", "paid"), [(100, "4.70"), (20, "4.00")])
def test_losses_come_out_of_the_endowment_and_only_players_get_it(endowment, paid):
    keys = {"opponent": "AllD", "supergames": 2, "lengths": "2,1", "endowment": endowment}
    room = Room(ready=False, players=ScriptedBots(lambda _: BotReply("D")), **keys, **LOSSES)
    room.arrive(1)
    room.play([1])
    room.open(2)
    room.fill_in(2, consent="no")
    assert room.earned(1).step_points == {"endowment": endowment}
    assert [room.earned(number).amount for number in (1, 2)] == [Decimal(paid), 4]
