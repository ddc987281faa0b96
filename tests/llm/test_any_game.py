"""A language model in other games than the dilemma."""

import json
import math
import os
import re
from collections import Counter
from dataclasses import replace
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.background import BackgroundBots
from bots.llm.labels import Labels
from bots.llm.prompts import Prompts
from bots.llm.template_files import Templates
from bots.source import Seat
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.games.kinds import repeated
from pd_game.games.names import read_game
from pd_game.games.ordinal import ordinal_games
from pd_game.games.tables import Table
from pd_game.player import Chat, PlayerFailure, Rules
from pd_game.rules.rounds import Observation
from pdlab.simulation.play import play, summarise_play
from pdlab.simulation.tournament.study import tournament
from pdlab.simulation.trace import trace
from tests.lab.room import Room, patient
from tests.llm.game_reader import Told, model
from tests.llm.seats import QUICK, last_prompt, seated
from tests.support import need

UNFAIR = "2x2?row=4,1,3,2&column=1,4,2,3"
THREE = "table?actions=up,down;left,middle,right&points=1,2,3,4,5,6,7,8,9,10,11,12"
GAMES = [
    *(UNFAIR, THREE, "logit", "bertrand?players=7", "public-goods?players=3"),
    "dilemma?cooperate=0,3,6&defect=2,5,8",
]


def game(name, sequential=False):
    return repeated(read_game(name, sequential=sequential), 0.9)


def told_by(rules, seat=Seat(1)):  # noqa: B008
    labels = Labels.at(seat, rules, "J,F")
    prompts = Prompts(Templates.load(), rules, labels)
    request = {"messages": [{"role": "user", "content": prompts.instructions()[0]}]}
    return Told(request), labels, prompts


@pytest.fixture
def server(server):
    server.failure = model()
    return server


@pytest.mark.parametrize("sequential", [False, True])
@pytest.mark.parametrize("name", GAMES)
def test_every_role_passes_the_questions_and_is_told_its_true_points(server, name, sequential):
    played = game(name, sequential)
    others = ["llm:mock"] * (played.stage.players - 1)
    table = play("llm:mock", others, played, rounds=2, notes=True, seed=1)
    assert len(table) == 2 * played.stage.players
    asked = trace(table).query("role == 'user' and round == 2")["text"]
    points = [float(re.search(r"Points: you (\S+),", text)[1]) for text in asked]
    assert points == pytest.approx(list(table.query("round == 1")["payoff"]), abs=0.005)
    knows_earlier = ["Chosen before you in round 2" in text for text in asked]
    assert knows_earlier == [False] + [sequential] * len(others)


@settings(max_examples=25)
@given(st.data(), st.lists(st.integers(2, 3), min_size=2, max_size=3), st.booleans())
def test_a_table_is_told_truly_under_any_labels(data, sizes, sequential):
    names = tuple(("punish", "help", "leave")[:size] for size in sizes)
    row = st.tuples(*[st.integers(-99, 99)] * len(sizes))
    rows = data.draw(st.tuples(*[row] * math.prod(sizes)))
    stage = Table(names, rows, sequential=sequential)
    rules = Rules(repeated(stage, 0.5)).for_role(data.draw(st.integers(0, len(sizes) - 1)))
    number = data.draw(st.integers(0, 99))
    told, labels, _ = told_by(rules, Seat(number, number=number))
    assert "punish" not in told.text
    for profile in product(*names):
        shown, points = [labels.of(action) for action in profile], list(stage.points(profile))
        own = shown.pop(rules.role)
        assert told.points(own, shown) == (points.pop(rules.role), sum(points))


def test_the_stated_demand_gives_the_logit_games_profits():
    stage = (played := game("logit?quality=3&outside=0.5&mu=0.4&cost=1.5")).stage
    told = told_by(Rules(played))[0]
    quality, mu = map(float, told.find(r"exp\(\((\S+) - p\) / (\S+)\)"))
    profile = stage.actions[0][3], stage.actions[0][9]
    own, other = (math.exp((quality - float(price)) / mu) for price in profile)
    margin = float(profile[0]) - float(told.find(r"a cost of (\S+)\)"))
    assert margin * own / (1 + own + other) == pytest.approx(stage.points(profile)[0], abs=1e-4)


def test_the_recorded_labels_lead_from_the_reply_to_the_action(server):
    table = play("random", "llm:mock", game(THREE), rounds=1, pairs=8, notes=True, seed=1)
    own = table.query("role == 2")
    assert own["llm_labels"].nunique() == 8
    for action, labels, notes in own[["action", "llm_labels", "notes"]].to_numpy():
        reply = json.loads(json.loads(notes)["lines"][-1]["text"])
        assert f"{action}={reply['choice']}" in labels.split(";")


def test_labels_vary_over_a_set_of_games_and_are_balanced_in_each():
    rules = [Rules(one) for one in ordinal_games()]
    variants = Counter(Labels.at(Seat(1), one, "J,F") for one in rules)
    assert len(variants) == 4 and min(variants.values()) > 20
    assert len({Labels.at(Seat(1, number=n), rules[0], "J,F") for n in range(4)}) == 4


@pytest.mark.parametrize("output", ["schema", "line"])
def test_a_number_off_the_grid_is_asked_for_again(server, output):
    replies = iter(["1.5", "1.46650", *["2"] * 3])
    server.failure = model(lambda told: next(replies))
    player = seated(f"{QUICK}&output={output}", Rules(game("logit")))
    assert player.choose() == "1.4665"
    assert last_prompt(server).startswith("1.5 is not among your options. Choose 1.4277, 1.4665")
    player.observe("1.4665", "1.4665", "1.4665")
    with pytest.raises(PlayerFailure, match="it chose 2, which is not among its options"):
        player.choose()


def test_certain_and_discounted_rounds_are_told_in_the_dilemma_too(server):
    player = seated("llm:mock", Rules(Game(40, 0.5), certain_rounds=2, discounted=True))
    for _ in range(3):
        player.choose()
        player.observe("C", "C", "C")
    player.choose()
    said = json.dumps(server.requests[-1])
    assert re.findall(r"Result of round \d[^.]*\. Points: you (\d+)", said) == ["40", "20", "20"]
    assert "match is 80." in said and "at least 2 rounds" in said and "worth 50%" in said
    assert "After each round, the match goes on" not in said


def test_under_signals_it_is_told_only_its_own_points(server):
    rules = Rules(game("public-goods?players=3"), 0.1, monitoring="public", signal_error=0.2)
    player = seated("llm:mock", rules)
    player.observe_round(Observation(player.choose(), "5", ("0", "10"), 21, own_signal="7"))
    player.choose()
    for part in ("the others got the signal 7", "20 was switched to 5", "0 and 10. You got 21 p"):
        assert part in last_prompt(server)
    assert "you learn the choices" not in json.dumps(server.requests)


def test_a_rematched_model_is_not_told_that_its_partner_stays(server):
    tournament(["llm:mock"], population=4, matching="each_round", repetitions=1, supergames=1,
               rounds=2, seed=1)  # fmt: skip
    said = json.dumps(server.requests)
    assert "again for every round" in said and "same other" not in said and "stay the" not in said


def test_partners_who_chat_share_their_labels(server):
    table = play("llm:mock", "llm:mock", game(THREE), rounds=1, chat="free", seed=1)
    shared = {"up=A", "down=B", "left=C", "middle=D", "right=E"}
    assert [set(labels.split(";")) for labels in table["llm_labels"]] == [shared] * 2
    with pytest.raises(PdlabError, match="can't rename"):
        play("llm:mock", "random", game("bertrand"), chat=Chat(labels=tuple("UVWXYZ")))


def test_a_dry_run_counts_the_calls_of_a_tournament_over_games(server):
    games = [*ordinal_games()[:2], game("bertrand")]
    players = ["llm:mock?input_price=1&output_price=1", "random"]
    dry = tournament(players, games, repetitions=1, known_length=2, dry_run=True).usage
    assert not server.requests and dry[0]["cost"] > 0
    real = tournament(players, games, repetitions=1, known_length=2, seed=1).usage
    assert dry[0]["calls"] == real[0]["calls"] == 1 + 3 * 4 * 3
    assert "is exactly 2" in last_prompt(server) and "chance" not in json.dumps(server.requests)


def test_prompts_are_treatments_that_share_the_budget(server):
    for folder in ("calm", "bold"):
        Path(folder).mkdir()
        Path(folder, "persona.txt").write_text(f"Be {folder}.", encoding="utf-8")
    played, name = game("bertrand"), "llm:mock?input_price=1&output_price=1"
    table = play(name, name, played, rounds=1, prompts=["calm", "bold"], notes=True, seed=1)
    assert table["llm_prompts"].tolist() == ["calm", "calm", "bold", "bold"]
    assert table["treatment"].nunique() == 2 and len(summarise_play(table, played)) == 4
    assert trace(table).query("role == 'system'")["text"].tolist() == [
        f"Be {folder}." for folder in table["llm_prompts"]
    ]
    with pytest.raises(PdlabError, match=r"budget of 0\.0005 "):
        play(f"{name}&budget=0.001", "random", played, prompts=["calm", "bold"], seed=1)


def test_templates_and_labels_that_dont_fit_the_game_are_named(server):
    Path("own").mkdir()
    Path("own/instructions.txt").write_text("Choose $first.", encoding="utf-8")
    rules = Rules(game("bertrand"))
    with pytest.warns(PdlabWarning, match="reads game_instructions.txt in place of your"):
        seated(f"{QUICK}&prompts=own", rules)
    Path("own/instructions.txt").rename("own/persona.txt")
    with pytest.raises(PdlabError, match=r"persona\.txt uses \$first"):
        seated(f"{QUICK}&prompts=own", rules)
    with pytest.raises(PdlabError, match="two named actions"):
        seated(f"{QUICK}&labels=X,Y", rules)


def test_a_new_role_brings_new_instructions(server):
    rules = Rules(game(UNFAIR))
    player = seated("llm:mock", rules)
    player.observe(action := player.choose(), action, "A")
    player.begin(replace(rules, role=1))
    player.choose()
    assert re.findall(r"You are player (\d)", json.dumps(server.requests[-1])) == ["1", "2"]


@pytest.mark.parametrize(
    "keys",
    [
        {"game": "bertrand?players=3", "moves": "sequential", "opponent": "llm:mock"},
        {"game": "bertrand", "matching": "each_round", "bots": "llm:mock", "bot_share": 0.5,
         "matching_group_size": 4},
    ],
)  # fmt: skip
def test_it_plays_in_the_lab(server, keys):
    bots = BackgroundBots()
    room = Room(2, players=patient(bots), check=bots.check, supergames=2, lengths="2,2", **keys)
    room.play(label=lambda number: "3")
    own = [row for row in room.rows() if row["player_type"] == "llm:mock"]
    assert own and {(row["action"], row["decided_by"]) for row in own} == {("5", "player")}
    assert ("again for every round" in json.dumps(server.requests)) == ("matching" in keys)


@pytest.mark.parametrize(
    ("name", "options"), [("bertrand", "&memory=notes&notes_characters=20"), (UNFAIR, "")]
)
def test_a_real_model_plays(name, options):
    need(url := os.environ.get("PDLAB_TEST_LLM_URL"), "PDLAB_TEST_LLM_URL names no llama-server")
    player = f"llm:smol?base_url={url}&control_questions=false&reasoning_characters=20{options}"
    table = play("random", player, game(name), known_length=1, notes=True, seed=1)
    own = table.iloc[1]
    choice = json.loads(trace(table)["text"].iloc[-1])["choice"]
    assert choice == own["action"] if options else f"{own['action']}={choice}" in own["llm_labels"]
    assert not table.attrs["usage"][0]["estimated_calls"]
