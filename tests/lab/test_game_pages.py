"""What subjects read of any game is what the lab then does, in English and in German."""

import math
import re
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pd_game import PdlabError
from pd_lab.content.blocks import Lines
from pd_lab.content.game_words import game_blocks
from pd_lab.pages.play import play_html
from pd_lab.pages.printable import as_played
from tests.drawn.playing import check_markup
from tests.lab.room import Room
from tests.lab.words import plain

NUMBER = r"-?\d+(?:[.,]\d+)?"


def table(sizes, points):
    actions = ";".join(",".join(f"secret{n}x{i}" for i in range(k)) for n, k in enumerate(sizes))
    return f"table?actions={actions}&points={','.join(map(str, points))}"


GAMES = {
    "battle": ("2x2?row=10,0,1,7&column=7,2,3,10", 2),
    "three actions": (table([3, 2], range(-3, 9)), 2),
    "three roles": (table([2, 3, 2], range(36)), 3),
    "by count": ("dilemma?cooperate=0,5,800&defect=480,720,1440", 3),
    "prices": ("bertrand?players=3&buyers=10", 3),
    "contributions": ("public-goods?mpcr=0.45", 4),
    "logit": ("logit", 2),
}
games = pytest.mark.parametrize(("game", "players"), GAMES.values(), ids=GAMES)
languages = pytest.mark.parametrize("language", ["en", "de"])


def room_of(subjects, **keys):
    return Room(subjects, **{"supergames": 1, "termination": "fixed", "fixed_length": 400} | keys)


def part_of(room):
    return room.parts_of(1)[0]


def told(room):
    return " ".join(plain(room.text(1, "page")).split())


def numbers(text):
    return [float(number.replace(",", ".")) for number in re.findall(NUMBER, text)]


def play_round(room, role, own, others):
    """The line in the history of the subject in a role, after a round with these labels."""
    seated = [subject.number for subject in room.lab.groups[0].meetings[0].subjects]
    for number, label in zip(seated, [*others[:role], own, *others[role:]], strict=True):
        assert room.see(number)["phase"] == "choose"
        room.choose(number, label)
    line = room.see(seated[role])["history"][-1]
    assert line["own"] == own
    return line


def all_points(line):
    others = line["other_points"]
    return [line["points"], *(others if isinstance(others, list) else [others])]


def read_round(text, players):
    """The role, the labels and then the points that a sentence names, as a subject reads them."""
    role = re.match(r"(?:Suppose that you are player|Angenommen, Sie haben Rolle) (\d)\. ", text)
    text = re.sub(r"\((player|Rolle) \d\)", "", text[role.end() :] if role else text)
    found = re.findall(rf"\b[A-I]\b|{NUMBER}", text)
    return int(role[1]) - 1 if role else 0, found[:players], numbers(" ".join(found[players:]))


def check_examples_and_quiz(room, players):
    part = part_of(room)
    close = 10 ** -(part.say.decimals or 8) / 2 + 1e-12
    for order, items in part.step("quiz").items.items():
        (examples,) = (one.lines for one in game_blocks(part.say, order) if isinstance(one, Lines))
        assert len(examples) >= 2
        for example in examples:
            role, (own, *others), points = read_round(example, players)
            line = play_round(room, role, own, others)
            assert points == pytest.approx(all_points(line), abs=close)
        asked = [item for item in items if item.name.startswith("points_")]
        assert len(asked) == 3
        for item in asked:
            role, (own, *others), _ = read_round(item.text, players)
            right = all_points(play_round(room, role, own, others))[item.name == "points_other"]
            assert numbers(item.options[item.right]) == [pytest.approx(right, abs=close)]
            assert len(set(item.options.values())) == len(item.options)


@games
@languages
def test_examples_and_quiz_give_the_points_that_play_gives(game, players, language):
    room = room_of(players, game=game, language=language)
    check_examples_and_quiz(room, players)
    for html in (as_played([part_of(room)]), room.text(1, "page")):
        check_markup(html)
        assert "secret" not in html


@settings(max_examples=8, deadline=None)
@given(st.data(), st.lists(st.integers(2, 3), min_size=2, max_size=3), st.booleans())
def test_so_they_do_in_any_table(data, sizes, is_ordered):
    count = math.prod(sizes) * len(sizes)
    points = data.draw(st.lists(st.integers(-9, 9), min_size=count, max_size=count))
    moves = "sequential" if is_ordered else "simultaneous"
    room = room_of(len(sizes), game=table(sizes, points), moves=moves)
    check_examples_and_quiz(room, len(sizes))
    assert ("less than zero" in told(room)) == (min(points) < 0)


def tables(room):
    """The instructions' tables of points, each a list of rows of texts."""
    page = room.text(1, "page").split("<details")[-1]
    return [
        [[plain(cell) for cell in re.findall(r"<t[dh]\b.*?</t[dh]>", row)] for row in rows]
        for found in re.findall(r'<table class="payoffs.*?</table>', page)
        for rows in [re.findall("<tr>.*?</tr>", found)]
    ]


def label_in(cell):
    return cell.split()[-1]


@pytest.mark.parametrize("order", ["cooperate_first", "defect_first"])
class TestEachCellIsWhatPlayGives:
    @pytest.mark.parametrize("game", ["battle", "three actions"])
    def test_in_each_roles_matrix(self, game, order):
        room = room_of(2, game=GAMES[game][0], label_order=order)
        assert len(tables(room)) == 2
        for role, ((_, *head), *rows) in enumerate(tables(room)):
            for own, *cells in rows:
                for other, cell in zip(head, cells, strict=True):
                    line = play_round(room, role, label_in(own), [label_in(other)])
                    assert numbers(cell) == all_points(line)

    def test_by_the_number_of_others(self, order):
        room = room_of(3, game=GAMES["by count"][0], label_order=order)
        (((counted, *head), *rows),) = tables(room)
        (rest,) = {"A", "B"} - {label_in(counted)}
        assert [int(row[0]) for row in rows] == [0, 1, 2]
        for count, (_, *cells) in enumerate(rows):
            others = [label_in(counted)] * count + [rest] * (2 - count)
            for own, cell in zip(head, cells, strict=True):
                assert numbers(cell) == [play_round(room, 1, label_in(own), others)["points"]]

    def test_in_each_roles_list(self, order):
        room = room_of(3, game=GAMES["three roles"][0], label_order=order)
        assert [len(rows) for rows in tables(room)] == [13] * 3
        for role, (_, *rows) in enumerate(tables(room)):
            for row in rows:
                own, *others = map(str.strip, row[:3])
                line = play_round(room, role, own, others)
                assert numbers(" ".join(row[3:]).replace(",", "")) == all_points(line)


@pytest.mark.parametrize("matching", ["random", "fixed", "perfect_stranger", "each_round"])
@pytest.mark.parametrize("roles", ["drawn", "kept"])
def test_what_is_said_of_roles_holds(matching, roles):
    keys = {"matching": matching, "roles": roles, "supergames": 4, "fixed_length": 2}
    room = room_of(8, moves="sequential", **keys)
    text, quiz = told(room), part_of(room).step("quiz").items["C", "D"]
    room.play()
    had, in_match = defaultdict(set), defaultdict(set)
    for row in room.rows():
        had[row["subject"]].add(row["role"])
        in_match[row["subject"], row["supergame"]].add(row["role"])
    is_kept = max(map(len, had.values())) == 1
    assert max(map(len, in_match.values())) == 1
    assert ("You keep it in all matches" in text) == is_kept
    assert ("It is drawn at random" in text) == (not is_kept and matching != "perfect_stranger")
    assert all((item.right == "yes") == is_kept for item in quiz if item.name == "role_kept")


@pytest.mark.parametrize(("size", "changes"), [(2, False), (4, True)])
def test_partners_are_said_to_change_in_each_round_only_if_they_do(size, changes):
    room = room_of(size, matching="each_round", fixed_length=12)
    text = told(room)
    room.play()
    assert (len({row["partner"] for row in room.rows(1)}) > 1) == changes
    assert ("drawn again for every round" in text) == changes
    assert ("During a match you are paired with one other" in text) != changes


def test_a_subject_is_told_how_many_of_the_others_are_programs():
    mixed = {"matching_group_size": 6, "bots": "TFT", "bot_share": 1 / 3, "supergames": 12}
    room, seen = room_of(4, game=GAMES["by count"][0], fixed_length=1, **mixed), set()
    for supergame in range(1, 13):
        room.play(supergames=supergame)
        for number, subject in room.lab.subjects.items():
            bots = sum(other.member.is_bot for other in subject.places[-1].others)
            who = room.see(number)["partner"]["who"]
            assert who.startswith(["The other players are part", "One of", "2 of"][bots])
            seen.add(bots)
        for number in room.lab.subjects:
            room.press(number, "continue")
    assert len(seen) > 1


def test_the_history_says_for_which_of_the_others_time_was_up():
    room = room_of(3, game="bertrand?players=3", round_seconds=5)
    first, _, third = (place.subject.number for place in room.lab.places)
    room.choose(first, "4")
    room.choose(third, "3")
    room.wait(5)
    assert room.see(first)["history"][0]["other_by"] == ["deadline", None]


def test_those_who_wait_are_told_for_whom():
    room = room_of(4, moves="sequential", matching="each_round")
    first, second = (subject.number for subject in room.lab.groups[0].meetings[0].subjects)
    assert room.see(second)["held_for"] == "earlier"
    room.choose(first, "A")
    assert "held_for" not in room.see(second)
    assert room.choose(second, "B")["held_for"] == "group"


def test_each_round_is_worth_what_the_screen_says():
    room = Room(supergames=1, lengths="5", delta=0.75, certain_rounds=4, discounted=True)
    assert "are worth the same: about 42.19% of the full points" in told(room)
    for _ in range(5):
        (share,) = numbers(room.see(1)["worth"])
        assert play_round(room, 0, "A", ["A"])["points"] == pytest.approx(0.4 * share, abs=0.002)


@pytest.mark.parametrize(
    ("keys", "labels"),
    [
        ({"game": table([3, 2], range(12))}, list("ABCDE")),
        ({"game": table([3, 2], range(12)), "action_labels": "V; W; X; Y; Z"}, list("VWXYZ")),
        ({"game": "2x2?row=1,0,0,2", "cooperate_label": "X", "defect_label": "Y"}, ["X", "Y"]),
        ({"game": "table?actions=D,C;D,C&points=1,1,0,0,0,0,2,2"}, ["B", "A"]),
        (
            {"game": "table?actions=1,2.5;1,2.5&points=1,1,0,0,0,0,2,2", "language": "de"},
            ["1", "2,5"],
        ),
    ],
)
def test_actions_get_neutral_labels_and_numbers_stay(keys, labels):
    design = part_of(room_of(2, **keys)).design
    names = dict.fromkeys(name for own in design.stage.actions for name in own)
    assert [design.label(name) for name in names] == labels


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"action_labels": "X; Y; Z"}, "3 labels for the 2 actions C, D"),
        ({"action_labels": "X; x"}, "must differ"),
        ({"action_labels": "X; Y", "defect_label": "Z"}, "defect_label has no effect"),
        ({"game": "bertrand", "cooperate_label": "X"}, "cooperate_label has no effect"),
        ({"game": "bertrand", "reward": 45}, "reward has no effect unless game is left empty"),
        ({"action_labels": "X; Y", "game": "bertrand?highest=1"}, "shown as they are"),
    ],
)
def test_labels_that_dont_fit_are_refused(keys, cause):
    with pytest.raises(PdlabError, match=cause):
        room_of(2, **keys)


def test_the_largest_games_have_a_small_page():
    for game in ("public-goods?players=10&endowment=100", "logit?players=10&prices=101"):
        part = part_of(room_of(10, game=game))
        assert len(play_html(part, part.design.stage.actions[0])) < 100_000
