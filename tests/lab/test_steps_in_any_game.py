"""Bots in any seats, and the steps, in other games than the dilemma. tests/drawn combines them."""

from collections import Counter, defaultdict

import pytest

from bots.background import BackgroundBots
from pd_game import PdlabError
from pd_lab.config.setup import read_designs, read_setup
from pd_lab.design.pairing import meet
from pd_lab.output.overview import describe_design, group_status
from pd_lab.output.rows import choice_rows
from pd_lab.play.recount import points_due
from pdlab import report
from tests.lab.room import Room, patient
from tests.lab.words import plain

THREE = "dilemma?cooperate=0,0,800&defect=480,720,1440"
MARKET = "bertrand?players=3"
UNEQUAL = "table?actions=U,V;X,Y,Z&points=1,2,3,4,5,6,7,8,9,10,11,12"
SHORT = {"supergames": 2, "termination": "fixed", "fixed_length": 2}


def room_of(subjects, **keys):
    bots = BackgroundBots()
    return Room(subjects, players=patient(bots), check=bots.check, **SHORT | keys)


def meetings(subjects, supergames, groups=1, **keys):
    (design,) = read_designs({"matching_group_size": subjects, **keys}, subjects)
    numbers = range(1, design.people + 1)
    return design, [
        met
        for group in range(1, groups + 1)
        for supergame in range(1, supergames + 1)
        for met in meet(design, numbers, 1, group, supergame)
    ]


@pytest.mark.parametrize(
    ("game", "role", "own", "others", "points"),
    [
        (THREE, 0, "D", ["C", "D"], 720),
        (MARKET, 1, "3", ["3", "4"], 90),
        (MARKET, 1, "5", ["5", "5"], 0),
        ("public-goods", 0, "5", ["0", "10", "20"], 29),
        ("2x2?row=10,0,0,7&column=7,0,0,10", 1, "B", ["B"], 10),
        (UNEQUAL, 1, "Y", ["V"], 10),
        ("logit", 0, "1.4277", ["1.4277"], pytest.approx(0.2036, abs=1e-4)),
    ],
)
def test_the_points_by_which_the_lab_is_checked(game, role, own, others, points):
    (design,) = read_designs({"game": game}, 12)
    assert float(points_due(design, 1, role, own, others)) == points


@pytest.mark.parametrize(("players", "bots"), [(2, 1), (3, 1), (3, 2), (4, 2)])
def test_each_market_has_the_same_mix_of_people_and_bots(players, bots):
    keys = {"game": f"bertrand?players={players}", "opponent": "Grim", "opponent_seats": bots}
    _, met = meetings(6, 20, **keys)
    assert {(len(one), sum(member.is_bot for member in one)) for one in met} == {(players, bots)}
    with_first = {frozenset(m.id for m in one if not m.is_bot) for one in met}
    assert (len(with_first) > 3) == (players - bots > 1)


@pytest.mark.parametrize(
    "keys",
    [
        {"bots": "TFT", "bot_share": 1 / 3},
        {"opponent": "TFT", "opponent_seats": 1},
        {"opponent": "TFT", "opponent_seats": 1, "bot_chance": 0.5, "passive_subject": True},
        {"opponent": "TFT", "bot_chance": 0.5, "passive_subject": True},
    ],
)
def test_each_column_of_the_history_is_a_bots_with_the_stated_chance(keys):
    design, met = meetings(6, 100, groups=10, game=THREE, partner_info="chance", **keys)
    seen = [[o.is_bot for o in one if o is not own] for one in met for own in one if not own.is_bot]
    for column in zip(*seen, strict=True):
        assert sum(column) / len(column) == pytest.approx(design.computer_chance, abs=0.03)


def test_one_of_three_firms_is_an_algorithm_whose_owner_is_paid():
    keys = {"opponent": "Proportional", "opponent_seats": 1, "passive_subject": True}
    room = room_of(6, game=THREE, bot_info="description", **keys)
    room.play()
    rows = room.rows()
    owners = {row["passive_subject"] for row in rows}
    assert len(owners) == 2
    assert {row["subject"] for row in rows} & set(map(str, owners)) == set()
    assert Counter(row["player_type"] for row in rows) == {"human": 16, "Proportional": 8}
    assert {room.earned(number).points for number in range(1, 7)} == {4 * 800}


def test_the_report_counts_one_bot_among_the_others_as_meeting_an_algorithm(tmp_path):
    room = room_of(4, game=THREE, opponent="TFT", opponent_seats=1)
    room.play()
    page = report(room.export(tmp_path / "rows.csv"), bootstrap=0)
    assert set(page.tables["disclosure"]["partner"]) == {"algorithm"}


def test_a_kept_role_is_kept_with_people_and_with_bots():
    _, met = meetings(4, 12, moves="sequential", roles="kept", opponent="human; TFT")
    roles = defaultdict(set)
    for one in met:
        for role, member in enumerate(one):
            roles[member.id].add(role)
    assert sorted(tuple(roles[str(number)]) for number in range(1, 5)) == [(0,), (0,), (1,), (1,)]


def test_a_hidden_first_mover_takes_as_long_as_a_first_mover_elsewhere():
    keys = {"bots": "TFT", "bot_share": 0.25, "partner_info": "chance", "matching_group_size": 4}
    rooms = (Room(3, moves="sequential", seed=seed, **keys) for seed in range(1, 20))
    room = next(one for one in rooms if any(p.member.is_bot and not p.role for p in one.lab.places))
    (bot,) = (place for place in room.lab.places if place.member.is_bot)
    room.wait(7)
    assert bot.pending is None
    room.choose(bot.pacer.person.number)
    assert (bot.pacer.role, bot.pending.at) == (0, room.now)


def test_a_message_goes_to_all_players_of_the_round_and_to_nobody_else():
    room = room_of(6, game=THREE, chat="menu", chat_before="round", matching="each_round")
    for number in range(1, 7):
        room.fill_in(number, message="2" if number == 1 else "0")
    others = {place.subject.number for place in room.lab.subjects[1].places[0].others}
    for number in range(2, 7):
        assert ("I will choose B." in room.text(number, "aside")) == (number in others)
    assert plain(room.text(min(others), "aside")).strip()[:6] == "Other "


def test_a_belief_is_about_all_others_and_is_not_asked_of_a_second_mover():
    room = room_of(3, game=THREE, belief_prize=5)
    for number, label in enumerate("AAB", 1):
        room.choose(number, label, belief=100)
    assert [room.rows(number)[0]["belief_points"] for number in (1, 2, 3)] == [0, 0, 5]
    room = room_of(2, moves="sequential", belief_prize=5)
    room.play()
    assert {(row["role"], row.get("belief")) for row in room.rows()} == {(1, 0.8), (2, None)}


def test_an_adviser_sees_the_earlier_move():
    room = room_of(2, game="bertrand", moves="sequential", adviser="TFT")
    first, second = (place.subject.number for place in room.lab.places)
    assert "recommends" not in room.text(second, "aside")
    room.choose(first, "3")
    assert "recommends 3" in room.text(second, "aside")


@pytest.mark.parametrize(("players", "size"), [(3, 12), (4, 12), (5, 10), (7, 14)])
def test_the_default_matching_group_fits_the_game(players, size):
    setup = read_setup({"game": f"bertrand?players={players}"}, 2 * size)
    assert [len(group.subjects) for group in setup.groups] == [size, size]


def test_a_size_that_the_players_dont_divide_is_refused():
    with pytest.raises(PdlabError, match="Set matching_group_size to 9 or 12"):
        read_setup({"game": MARKET, "matching_group_size": 10}, 12)


@pytest.mark.parametrize(
    "keys",
    [
        {"factors": {"game": [THREE, "bertrand?players=3"]}},
        {"treatments": f"few: game={THREE}, delta=0.7 | many: delta=0.5, game={MARKET}"},
        {"parts": f"few: game={THREE} | many: game={MARKET}"},
    ],
)
def test_games_can_differ_between_treatments_and_parts(keys):
    room = room_of(6, matching_group_size=3, **keys)
    room.play(
        label=lambda n: "A" if "A" in room.lab.part_of(room.lab.subjects[n]).design.actions else "4"
    )
    paid = {(row["game"], row["payoff"]) for row in room.rows()}
    assert paid == {(THREE, 800), ("bertrand?players=3&highest=5&buyers=60&value=4", 80)}


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"game": MARKET, "reward": 30}, "reward has no effect unless game is left empty"),
        ({"game": MARKET, "gain": 1}, "gain has no effect"),
        ({"game": MARKET, "roles": "kept"}, "roles has no effect"),
        ({"reward": 60}, 'game="2x2.row=60,12,50,25"'),
        ({"reward": 60, "moves": "sequential"}, "no prisoner's dilemma"),
        ({"game": MARKET, "matching_group_size": 4}, "matching_group_size to 3 or 6"),
        ({"game": "bertrand?players=11"}, "from 2 to 10"),
        ({"game": "table?actions=A,B;A,B&points=1,2"}, "needs 4 rows"),
        ({"game": MARKET, "opponent_seats": 1}, "needs a bot as the opponent"),
        ({"game": MARKET, "opponent": "TFT", "opponent_seats": 3}, "no seat for a subject"),
        ({"game": MARKET, "opponent": "human; TFT", "opponent_seats": 1}, "can't list human"),
        (
            {"game": MARKET, "opponent": "TFT", "opponent_seats": 1, "matching_group_size": 3},
            "groups of 2",
        ),
        ({"game": UNEQUAL, "opponent": "always:U"}, "always:U can get any role.* player 2"),
        ({"game": UNEQUAL, "chat": "menu"}, "Give a chat_menu"),
        ({"game": "public-goods?players=3", "belief_prize": 1}, "belief_prize asks"),
        ({"matching": "each_round", "chat": "free"}, "chat_before"),
        (
            {"matching": "each_round", "delegates": "TFT", "delegation_told": True},
            "delegation_told",
        ),
        ({"game": MARKET, "opponent": "TFT", "bot_info": "strategy"}, "no diagram of TFT"),
    ],
)
def test_what_has_no_meaning_is_refused_by_name(keys, cause):
    with pytest.raises(PdlabError, match=cause):
        room_of(6, **keys)


def test_the_monitor_and_the_stored_choices_follow_the_game():
    room = Room(3, game=MARKET, moves="sequential", certain_rounds=3, discounted=True)
    for place, price in zip(room.lab.places[:2], "34", strict=True):
        room.choose(place.subject.number, price)
    assert group_status(room.lab.groups[0], room.now).cooperation == "mean price 3.5"
    design = describe_design(room.lab.parts[0])
    assert design["length"] == "3 certain rounds, discounted, then δ = 0.9"
    assert (design["payoffs"][:18], design["features"]) == (MARKET, "sequential moves")
    stored = [(row["role"], row["choice"]) for row in choice_rows(room.lab, "test")]
    assert stored == [(1, "3"), (2, "4")]
