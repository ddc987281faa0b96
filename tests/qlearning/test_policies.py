"""Policies: their files, their names, and how they play."""

import json
import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.background import BackgroundBots
from bots.fixed import StrategyPlayer
from bots.qlearning import player as q_player
from bots.qlearning.nearest import nearest_strategies
from bots.qlearning.player import PolicyPlayer
from bots.qlearning.policy import read_opening
from bots.qlearning.policy_file import load_policy, write_policy
from bots.qlearning.states import state_names
from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.catalogue import strategy
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError, PdlabWarning
from pd_game.player import Rules
from pd_game.supergame import play_supergame
from pd_lab.output.overview import bot_failures
from pdlab.simulation.play import play
from pdlab.training.policies import describe_policy, draw_policy
from pdlab.training.training import train
from tests.lab.room import Room, patient
from tests.support import SAMPLES, pdlab

GAME = Game(48, 0.9)
RULES = Rules(GAME)
SAMPLE = SAMPLES / "q-policy-v1.json"


@pytest.fixture(scope="module")
def sweep():
    return train(GAME, memory=[1, 2, 3], runs=40, seed=1)


def moves(player, partner_actions):
    player.begin(RULES)
    actions = ""
    for theirs in partner_actions:
        actions += (action := player.choose())
        player.observe(action, action, theirs)
    return actions


@pytest.mark.parametrize("memory", [1, 2, 3])
def test_a_saved_pair_replays_its_training_cycle_from_either_seat(sweep, tmp_path, memory):
    for run in sweep.runs(f"k{memory}").itertuples():
        players = []
        for side in (1, 2):
            write_policy(sweep.policy(run.run, side, f"k{memory}"), tmp_path / "p.json")
            source = prepare(f"q:{tmp_path / 'p.json'}?pair=trained", RULES)
            players.append(source.create(Seat(side, pair_seed=run.run, side=side - 1)))
        rounds = play_supergame(players, RULES, 3 * run.cycle_length)
        assert np.mean([np.array(r.actions) == "C" for r in rounds]) == run.cooperation
        assert rounds[: run.cycle_length] * 3 == rounds


def test_the_list_agrees_with_each_policy(sweep):
    for row in sweep.policies("k2").itertuples():
        policy = sweep.policy(row.run, row.player, row.cell)
        about = describe_policy(policy)
        assert "".join(policy.actions) == row.actions
        assert (about["strategy"], about["cooperation"]) == (row.strategy, row.cooperation)
        assert load_policy(policy.name) == policy


@pytest.mark.parametrize("memory", [1, 2, 3])
@pytest.mark.parametrize(
    ("name", "actions"),
    [("AllC", "CCCC"), ("AllD", "DDDD"), ("TFT", "CDCD"), ("WSLS", "CDDC"), ("WShLSh", "DDDC")],
)
def test_a_named_strategy_is_its_own_nearest(name, actions, memory):
    defects = np.array([list(actions * 4 ** (memory - 1))]) == "D"
    names, agreement = nearest_strategies(defects, np.ones_like(defects), memory)
    assert (names[0], agreement[0]) == (name, 1)


@pytest.mark.parametrize(("name", "memory"), [("Grim", 1), ("TF2T", 2), ("2TFT", 2), ("TF3T", 3)])
def test_longer_memories_find_their_strategies(name, memory):
    actions = [strategy(name).after(state.split("-")).action for state in state_names(memory)]
    defects = np.array([actions]) == "D"
    assert nearest_strategies(defects, np.ones_like(defects), memory)[0][0] == name


@given(st.text("CD", max_size=12), st.sampled_from(["C", "D", "CC", "CD-DC", "DD-CD"]))
def test_a_policy_is_frozen_starts_afresh_and_is_an_automaton(partner_actions, opening):
    policy = load_policy(SAMPLE).with_opening(opening)
    player = PolicyPlayer(policy)
    first = moves(player, partner_actions)
    assert first == moves(player, partner_actions)
    assert first == moves(StrategyPlayer(policy.strategy()), partner_actions)


def test_openings():
    policy = load_policy(SAMPLE)
    after = dict(zip(policy.states, policy.actions, strict=True))
    assert moves(PolicyPlayer(policy.with_opening("c")), "DC") == "C" + after["CC-CD"]
    assert moves(PolicyPlayer(policy.with_opening("D")), "CC") == "D" + after["DD-DC"]
    assert moves(PolicyPlayer(policy.with_opening("dc, cd")), "C") == after["DC-CD"]
    player, met = PolicyPlayer(policy, seed=1), set()
    for _ in range(40):
        assert moves(player, "C") == after[player.details()["opening"]]
        met.add(player.details()["opening"])
    assert len(met) > 1
    assert met == {policy.states[state] for state in policy.cycle}


@pytest.mark.parametrize("opening", ["", "X", "CCC", "CC-CC-CC", "first"])
def test_a_wrong_opening_is_refused(opening):
    with pytest.raises(PdlabError, match="expected trained, C, D, or a state of memory 2"):
        read_opening(opening, 2)


@pytest.mark.parametrize("quick", [True, False])
def test_q_draws_seeded_policies_for_the_game(monkeypatch, quick):
    if not quick:
        monkeypatch.setattr(q_player, "_QUICK", 0)
    first, restarted = prepare("q?memory=2", RULES), prepare("q?memory=2", RULES)
    names = set()
    for seed in range(8):
        player, again = first.create(Seat(seed)), restarted.create(Seat(seed))
        played = moves(player, "CDDCCDC")
        assert (played, player.details()) == (moves(again, "CDDCCDC"), again.details())
        names.add(name := player.details()["policy"])
        named = load_policy(name).with_opening(player.details()["opening"])
        assert named.origin.cell.game == GAME
        assert moves(PolicyPlayer(named), "CDDCCDC") == played
    assert len(names) == 8


def test_two_q_players_are_strangers_unless_asked_for_as_a_pair():
    def runs_met(name):
        table = play(name, name, GAME, pairs=6, rounds=2, seed=1, jobs=1)
        return table["policy"].str[:-3] == table["partner_policy"].str[:-3]

    assert not runs_met("q").any()
    assert runs_met("Q?Pair=Trained").all()


def test_settings_too_slow_for_a_lab_are_refused():
    with pytest.raises(PdlabError, match="pdlab train"):
        prepare("q?memory=3&nu=100000", RULES)
    with pytest.raises(PdlabError, match="pdlab train"):
        load_policy("D9R40-k5-a0.15-nu1000000-seed0-run1-p1")


def test_a_policy_plays_alike_from_its_file_by_its_name_and_as_an_object(tmp_path):
    policy, edited = load_policy(SAMPLE), tmp_path / "my policy.json"
    edited.write_text(SAMPLE.read_text().replace('"trained"', '"c"'), encoding="utf-8-sig")
    players = f'q:"{edited}"', f"Q:{policy.name}?Opening=C", policy.with_opening("C")
    sources = [prepare(player, RULES) for player in players]
    assert {source.name for source in sources[1:]} == {f"q:{policy.name}?opening=C"}
    assert {moves(source.create(Seat(1)), "CDDCCD") for source in sources} == {
        moves(PolicyPlayer(policy.with_opening("C")), "CDDCCD")
    }


@pytest.mark.parametrize("keep", [False, True])
@pytest.mark.parametrize("change", ["none", "policy", "opening", "deleted"])
def test_after_a_restart_no_other_policy_plays_under_the_exported_name(tmp_path, change, keep):
    policy, file = load_policy(SAMPLE).with_opening("C"), tmp_path / "p.json"
    write_policy(policy, file)
    config = {"opponent": f"q:{file}", "reward": 48, "delta": 0.9, "keep_bots": keep}
    config["check"] = BackgroundBots().check
    room = Room(1, players=patient(BackgroundBots()), supergames=1, lengths="6", **config)

    def restart_and_play(labels):
        room.bots = patient(BackgroundBots())
        room.restart()
        for label in labels:
            room.choose(1, label)
            room.press(1, "continue")

    restart_and_play("AB")
    if change == "deleted":
        file.unlink()
    elif change != "none":
        other = load_policy(policy.name.replace("run1", "run2")).with_opening("C")
        write_policy(other if change == "policy" else policy.with_opening("D"), file)
    restart_and_play("B")
    write_policy(policy, file)
    restart_and_play("AAB")

    rows = room.rows(1)
    assert {(row["partner_policy"], row["partner_opening"]) for row in rows} == {(policy.name, "C")}
    stood_in = [row["round"] for row in rows if row["partner_decided_by"] == "stand_in"]
    assert len(stood_in) == len(bot_failures(room.lab)) == (change != "none")
    player = PolicyPlayer(policy)
    for row in rows:
        assert row["round"] in stood_in or row["partner_action"] == player.choose()
        player.observe(row["partner_action"], row["partner_action"], row["action"])


@pytest.mark.parametrize("use", [load_policy, draw_policy, lambda file: play(f"q:{file}", "TFT")])
def test_a_missing_file_is_named_with_its_whole_path(tmp_path, monkeypatch, use):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(PdlabError, match=r"There is no policy file at .+lost\.json"):
        use("lost.json")


def test_another_game_gets_a_warning():
    with pytest.warns(PdlabWarning, match="another game: delta=0.9, R=48"):
        prepare(f"q:{SAMPLE}", Rules(Game(40, 0.9)))


def test_a_policy_of_version_1_opens_and_is_written_alike(tmp_path):
    policy = load_policy(SAMPLE)
    assert policy == load_policy(policy.name)
    write_policy(policy, tmp_path / "p.json")
    assert json.loads((tmp_path / "p.json").read_bytes()) == json.loads(SAMPLE.read_bytes())


def make_it_cooperate(file):
    file["policy"]["CC-CC"] = "C"
    file["q_values"]["CC-CC"].reverse()


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda file: file.update(version=3), "Update pdlab"),
        (lambda file: file.pop("format"), "another kind of file"),
        (lambda file: file.pop("q_values"), "q_values is missing"),
        (lambda file: file["policy"].pop("CD-DC"), "lacks the state CD-DC"),
        (lambda file: file["policy"].update(CC="C"), "no state of memory 2"),
        (lambda file: file["policy"].update({"CC-CC": "X"}), "policy.CC-CC"),
        (lambda file: file["q_values"]["DD-DC"].reverse(), "in DD-DC, but its Q-values"),
        (lambda file: file["q_values"].update({"CC-CC": [np.nan, 1]}), "finite"),
        (lambda file: file.update(cycle=[]), "cycle"),
        (lambda file: file.update(cycle=["CC-CD"]), "changed after it was saved"),
        (lambda file: file["training"].update(run=2), "changed after it was saved"),
        (lambda file: file["training"].update(reward=40), "changed after it was saved"),
        (make_it_cooperate, "changed after it was saved"),
        (lambda file: file.update(opening="CCC"), "The opening is"),
        (lambda file: file["training"].update(memory=99), "memory is 99"),
        (lambda file: file["training"].update(reward=99), "no prisoner's dilemma"),
    ],
)
def test_a_damaged_file_is_refused_before_play(tmp_path, damage, message):
    content = json.loads(SAMPLE.read_bytes())
    damage(content)
    (tmp_path / "p.json").write_text(json.dumps(content))
    with pytest.raises(PdlabError, match=rf"p\.json.*{message}"):
        prepare(f"q:{tmp_path / 'p.json'}", RULES)


def test_list_draw_and_save_from_the_command_line(tmp_path):
    folder = shutil.copytree(SAMPLES / "q-sweep-v1", tmp_path / "runs")
    listed = json.loads(pdlab("policies", folder, "--format", "json").stdout)["policies"][-1]
    pdlab(
        *("policy", folder, "--run", listed["run"], "--player", listed["player"], "--opening", "D"),
        *("--out", tmp_path / "p.json", "--diagram", tmp_path / "p.png"),
    )
    saved = load_policy(tmp_path / "p.json")
    assert ("".join(saved.actions), saved.opening) == (listed["actions"], "D")
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")
