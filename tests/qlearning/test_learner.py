"""Q-learners that go on learning, and what the experimenter is told of the bots."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bots.qlearning.learner import LearningPlayer, StartingValues
from bots.qlearning.policy_file import load_policy
from bots.qlearning.runs import train_runs
from bots.qlearning.settings import Cell, Stopping
from bots.qlearning.states import mirror, state_names
from bots.registry import prepare
from bots.source import Learning, Seat
from bots.summary import cooperativeness
from pd_game.dilemma.game import OUTCOMES, Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_game.supergame import play_supergame
from pdlab.simulation.play import play
from tests.support import SAMPLES

GAME = Game(48, 0.9)
RULES = Rules(GAME)
SAMPLE = SAMPLES / "q-policy-v1.json"
NAMES = st.sampled_from(
    [
        "q?learn=true&epsilon=0.3",
        "q?learn=true&start=nothing&memory=2",
        "q?learn=true&start=nothing&across=false&epsilon=0.5&decay=0.1&opening=C",
        f"q:{SAMPLE}?learn=true&alpha=0.9&epsilon=0.2",
    ]
)


def values(player):
    return [[row["C"], row["D"]] for row in player.q_values]


def against(player, supergames):
    """The player's moves and policies against these moves of a partner."""
    moves = []
    for partner_actions in supergames:
        player.begin(RULES)
        for theirs in partner_actions:
            action = player.choose()
            moves.append((action, player.details()["bot_policy"]))
            player.observe(action, action, theirs)
    return moves


def trainer_after(cell, rounds):
    return train_runs(cell, range(1, 2), 1, Stopping(max_rounds=rounds))


@pytest.mark.parametrize("memory", [1, 2, 3])
def test_it_makes_the_trainers_updates_to_the_last_bit(memory):
    cell = Cell.of(GAME, memory, alpha=0.3)
    first = trainer_after(cell, 1)
    states = first.state[0], mirror(memory)[first.state[0]]
    learning, players = Learning(True, cell.alpha, 0, 0, True), []
    for side, state in enumerate(states):
        start = StartingValues("", state_names(memory), first.q[0, side], [state], "trained")
        players.append(LearningPlayer(start, learning, seed=0))
        players[side].begin(RULES)
    for rounds in range(2, 150):
        trained = trainer_after(cell, rounds)
        one, two = OUTCOMES[trained.state[0] % 4]
        players[0].observe(one, one, two)
        players[1].observe(two, two, one)
        assert [values(player) for player in players] == trained.q[0].tolist()


def test_two_learners_from_nothing_end_up_as_the_trainers_pairs_do():
    cell = Cell.of(GAME, nu=1)
    source, rounds = prepare("q?learn=true&start=nothing&nu=1", RULES), 600
    learned = []
    for pair in range(60):
        players = [source.create(Seat(2 * pair + side)) for side in range(2)]
        play_supergame(players, RULES, rounds)
        learned.append(np.mean([values(player) for player in players]))
    trained = train_runs(cell, range(2000), 1, Stopping(max_rounds=rounds)).q.mean(axis=(1, 2, 3))
    assert np.mean(learned) == pytest.approx(trained.mean(), abs=3 * trained.std() / math.sqrt(60))


@given(NAMES, st.integers(0, 2**62), st.lists(st.text("CD", min_size=1, max_size=9), max_size=4))
def test_after_a_restart_it_is_exactly_what_it_was(name, seed, supergames):
    player, rebuilt = (prepare(name, RULES).create(Seat(seed)) for _ in range(2))
    actions = iter(against(player, supergames))
    for partner_actions in supergames:
        rebuilt.begin(RULES)
        for theirs in partner_actions:
            action, _ = next(actions)
            rebuilt.recall(action, "")
            rebuilt.observe(action, action, theirs)
    assert values(rebuilt) == values(player)
    assert against(rebuilt, ["CDDCCDCC"]) == against(player, ["CDDCCDCC"])


@pytest.mark.parametrize("across", [True, False])
def test_it_keeps_what_it_learned_only_across_supergames(across):
    player = prepare(f"q:{SAMPLE}?learn=true&across={across}", RULES).create(Seat(1))
    trained = [list(row) for row in load_policy(SAMPLE).q_values]
    against(player, ["DDDDDD"])
    assert values(player) != trained
    player.begin(RULES)
    assert (values(player) != trained) == across


def test_it_learns_from_the_action_carried_out():
    player = prepare("q?learn=true&start=nothing&opening=C&alpha=1", RULES).create(Seat(1))
    player.begin(RULES)
    before = values(player)
    player.observe(player.choose(), "D", "C")
    assert values(player)[0] == [before[0][0], 50 + 0.9 * max(before[2])]


def test_it_leaves_the_greedy_action_with_half_of_epsilon():
    player = prepare("q?learn=true&start=nothing&epsilon=0.4&opening=CC", RULES).create(Seat(1))
    moves = against(player, ["C"] * 4000)
    assert np.mean([action != policy[0] for action, policy in moves]) == pytest.approx(
        0.2, abs=0.02
    )


def test_play_gives_the_policy_at_each_decision():
    name = "q?learn=true&start=nothing&epsilon=0&opening=CC"
    table = play("TFT", name, GAME, supergames=3, rounds=20, pairs=8, noise=0.2, seed=1, jobs=1)
    assert table.loc[table["player_type"] == "TFT", "bot_policy"].eq("").all()
    learners = table[table["player_type"] == name]
    assert learners.groupby(["subject", "supergame"])["bot_policy"].nunique().max() > 1
    for _, rows in learners.groupby(["subject", "supergame"]):
        state = 0
        for row in rows.itertuples():
            assert row.intended_action == row.bot_policy[state]
            state = OUTCOMES.index(row.action + row.partner_action)


@pytest.mark.parametrize(
    ("options", "learning"),
    [
        ("memory=2", None),
        ("learn=true", Learning(True, 0.15, 0, 0, True)),
        ("Learn=Yes&Start=Nothing", Learning(False, 0.15, 1, Cell.of(GAME).beta, True)),
        ("learn=1&alpha=0.3&epsilon=0.1&across=false", Learning(True, 0.3, 0.1, 0, False)),
    ],
)
def test_the_source_says_how_its_players_learn(options, learning):
    assert prepare(f"q?{options}", RULES).learning == learning


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("q?epsilon=0.1", "add learn=true"),
        ("q?start=nothing", "add learn=true"),
        (f"q:{SAMPLE}?alpha=0.1", "add learn=true"),
        ("q?learn=true&epsilon=10", "epsilon is '10'"),
        ("q?learn=true&decay=nan", "decay is 'nan'"),
        ("q?learn=true&start=nothing&pair=trained", "no trained pair"),
    ],
)
def test_options_that_would_do_nothing_or_nonsense_are_refused(name, message):
    with pytest.raises(PdlabError, match=message):
        prepare(name, RULES)


def test_the_summary_weights_rounds_by_the_chance_of_reaching_them():
    rules = Rules(Game(40, 0.75))
    assert cooperativeness(prepare("TFT", rules).create, rules).endswith(
        "100% of rounds against AllC, 100% against TFT and 25% against AllD."
    )


def test_the_summary_says_when_the_bots_hardly_ever_cooperate():
    assert "nearly always defect" in prepare("q", Rules(Game(40, 0.75))).summary
    summary = prepare("q?learn=true&epsilon=0.1", RULES).summary
    assert "nearly always defect" not in summary
    assert "learn across supergames with α = 0.15" in summary
