"""Q-learners in any game: the kernel against a plain loop, the measures, files and players."""

import json
import shutil
from functools import partial

import numpy as np
import pandas as pd
import pytest

from bots import PlayerSource, Seat, prepare
from bots.qlearning import player as q_player
from bots.qlearning.any_game import player as game_player
from bots.qlearning.any_game.measures import measures
from bots.qlearning.any_game.runs import GameRuns, Trainer, run_key, train_game_runs
from bots.qlearning.any_game.settings import GameCell
from bots.qlearning.settings import Cell, Stopping
from pd_game.games.names import read_game
from pdlab import (
    Game,
    PdlabError,
    PdlabWarning,
    Rules,
    draw_policy,
    game,
    load_policy,
    play,
    probe,
    read_sweep,
    replicate_algorithmic_collusion,
    train,
    write_policy,
)
from pdlab.planning.play.machines import Machines
from pdlab.planning.trained import TrainedPool
from pdlab.training.sweep import with_profit_gain
from tests.qlearning.any_game_oracle import plain_run
from tests.support import ROOT

SAMPLES = ROOT / "tests" / "samples"
BERTRAND = game("bertrand", 0.95)
UNEQUAL = "table?actions=a,b;v,w,x,y,z&points=" + ",".join(str(7 * n % 11 - 3) for n in range(20))
QUICK = {"beta": 1e-4, "window": 20_000, "seed": 1}


@pytest.fixture(scope="module")
def sweep():
    return train(BERTRAND, runs=12, **QUICK)


@pytest.mark.parametrize(
    ("name", "learners"),
    [
        ("logit", {"beta": 2e-4}),
        ("bertrand", {"beta": 3e-4, "alpha": (0.6, 0.05), "delta": (0.5, 0.9)}),
        ("bertrand", {"beta": (1e-3, 0.9), "alpha": 1, "delta": 0, "memory": 2}),  # Many ties.
        ("bertrand", {"beta": 1e-3, "memory": 0}),
        ("logit?players=3&prices=15", {"beta": (5e-4, 1e-3, 2e-3), "memory": 0}),
        ("public-goods?endowment=2", {"beta": (5e-4, 1e-3, 2e-3, 3e-3)}),
        (UNEQUAL, {"beta": 1e-3, "memory": 2}),
        (UNEQUAL, {"beta": 1e-3, "synchronous": True, "alpha": (0.1, 0.3)}),
        ("bertrand", {"beta": 1e-3, "synchronous": True, "memory": 0}),
    ],
)
def test_the_kernel_gives_the_bits_of_a_plain_loop(name, learners):
    cell = GameCell.of(read_game(name), **learners)
    for number, stopping in enumerate([Stopping(3001, 30_000), Stopping(37, 5000)]):
        trainer, key = Trainer(cell, stopping), run_key(cell, 1, number)
        trainer.run(key + 1, np.zeros(1, bool))  # A run leaves nothing behind for the next.
        ended = trainer.run(key, np.zeros(1, bool))
        q, *expected = plain_run(cell, key, stopping)
        assert list(ended) == expected
        for role, size in enumerate(cell.states.sizes):
            rows = np.array([by_role[role] for by_role in q])
            assert trainer.q[:, role, :size].tobytes() == rows.tobytes()
            assert (trainer.greedy[:, role] == rows.argmax(axis=1)).all()


def measured(cell, rule, start):
    """The measures of learners who all follow `rule`, from the last actions to the next."""
    greedy = np.array([[[rule(*last)] * 2 for last in cell.states.actions]], np.uint8)
    runs = GameRuns([1], greedy, np.array([start]), np.zeros(1), np.ones(1, bool))
    return {name: values[0] for name, values in measures(cell, runs).items()}


def test_a_punishment_of_one_round_sustains_the_monopoly_price_only_among_the_patient():
    def rule(first, second):
        return 4 if first == second and first in (1, 4) else 1

    patient, impatient = (measured(GameCell.of(BERTRAND.stage, d), rule, 28) for d in (0.95, 0.5))
    assert (patient["cycle"], patient["profit_gain"], patient["mean_action"]) == ("4;4", 1, 4)
    assert list(patient["deviator"][:5]) == [4, 3, 1, 4, 4]
    assert list(patient["rival"][:5]) == [4, 4, 1, 4, 4]
    assert list(patient["deviator_points"][:4]) == [120, 180, 30, 120]
    assert patient["no_one_round_deviation"] and patient["best_reply"]
    assert (patient["deviation_loses"], impatient["deviation_loses"]) == (1, 0)
    assert not (impatient["no_one_round_deviation"] or impatient["best_reply"])
    # Undercutting in every other round pays 180 and 30 in turn, against 120 in each.
    assert impatient["best_reply_gain_1"] == pytest.approx((180 + 0.5 * 30) / 1.5 - 120)


@pytest.mark.parametrize(("name", "memory"), [("bertrand", 1), (UNEQUAL, 2), ("bertrand", 0)])
def test_the_best_reply_is_that_of_value_iteration(name, memory):
    cell = GameCell.of(read_game(name), (0.9, 0.8), memory, beta=1e-3)
    runs, states = train_game_runs(cell, range(6), 1, Stopping(2000, 10**6)), cell.states
    found, each = measures(cell, runs), np.arange(states.count)
    for run, greedy in enumerate(runs.greedy.astype(int)):
        cycle, _ = states.cycle(greedy, int(runs.state[run]))
        for role, delta in enumerate(cell.delta):
            options = np.repeat(greedy[:, None], states.sizes[role], axis=1)
            options[:, :, role] = range(states.sizes[role])
            profiles = np.ravel_multi_index(options.T, states.sizes).T
            points, reached = states.points[profiles, role], states.after(each[:, None], profiles)
            own = best = np.zeros(states.count)
            for _ in range(400):
                own = (points + delta * own[reached])[each, greedy[:, role]]
                best = (points + delta * best[reached]).max(axis=1)
            gain = (1 - delta) * (best - own)[cycle].mean()
            pays = ((points + delta * own[reached]).max(axis=1) > own + 1e-6)[cycle].any()
            assert found[f"best_reply_gain_{role + 1}"][run] == pytest.approx(gain, abs=1e-6)
            assert found[f"one_round_deviation_pays_{role + 1}"][run] == pays


def test_synchronous_learners_without_memory_come_down_to_the_equilibrium():
    def gain(synchronous):
        cells = train(game("logit", 0), memory=0, synchronous=synchronous, runs=8, **QUICK).cells()
        return cells["profit_gain"][0]

    assert gain(True) < 0.1 < gain(False)


def test_nu_is_the_dilemmas_formula_and_the_papers():
    two = read_game("2x2?row=40,12,50,25")
    assert GameCell.of(two, memory=2, nu=20).beta[0] == Cell.of(Game(), 2, nu=20).beta
    assert GameCell.of(read_game("logit"), nu=21.5).beta[0] == pytest.approx(4e-6, rel=1e-3)


def test_a_sweep_resumes_and_does_not_depend_on_threads(tmp_path, sweep):
    grid = {"alpha": [0.15, (0.1, 0.2)], "runs": 12, "out": tmp_path, **QUICK}
    first = train(BERTRAND, jobs=1, **grid).runs()
    next((tmp_path / "cells").glob("*0.1_0.2*")).unlink()
    pd.testing.assert_frame_equal(train(BERTRAND, jobs=3, **grid).runs(), first)
    pd.testing.assert_frame_equal(read_sweep(tmp_path).runs("a0.15"), sweep.runs())
    assert len(pd.read_parquet(tmp_path / "cells")) == 24
    with pytest.raises(PdlabError, match=r"game was bertrand.*not the prisoner's dilemma"):
        train(Game(), out=tmp_path)
    with pytest.raises(PdlabError, match="only the prisoner's dilemma"):
        probe(tmp_path)


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        (game("logit?players=4"), {"memory": 2}, "GB of memory"),
        (game("bertrand?players=5"), {}, "number of Q-learners"),
        (game("bertrand", moves="sequential"), {}, "simultaneous"),
        (BERTRAND, {"alpha": [(0.1, 0.2, 0.3)]}, "3 values for 2 learners"),
        (BERTRAND, {"delta": [(0.9, 1)]}, "delta is 1"),
        ([BERTRAND, Game()], {}, "each by itself"),
        (Game(), {"synchronous": True}, r"2x2\?row=40,12,50,25"),
    ],
)
def test_what_cannot_be_trained_is_refused(tmp_path, given, options, message):
    with pytest.raises(PdlabError, match=message):
        train(given, out=tmp_path / "runs", **options)
    assert not (tmp_path / "runs").exists()


def test_runs_that_never_settle_are_counted():
    with pytest.warns(PdlabWarning, match="4 of 4 runs had not converged"):
        unsettled = train(BERTRAND, runs=4, max_rounds=5000, seed=1)
    assert unsettled.cells()["profit_gain"].isna().all()
    for ask in (unsettled.responses, partial(unsettled.policy, 1)):
        with pytest.raises(PdlabError, match="didn't converge"):
            ask()


def test_the_dilemmas_profit_gain_is_that_of_its_points():
    cells = pd.DataFrame({"cooperation": [1, 0, 0.5], "same_action": [1, 1, 0]})
    cells = cells.assign(reward=40, sucker=12, temptation=50, punishment=25)
    assert list(with_profit_gain(cells)["profit_gain"]) == [1, 0, (31 - 25) / 15]


@pytest.mark.parametrize("name", ["bertrand", "logit?players=3", UNEQUAL])
def test_a_trained_group_plays_its_cycle(name, tmp_path):
    played = game(name, 0.95)
    trained = train(played, runs=3, beta=1e-3, window=2000, seed=1)
    for run in trained.runs().itertuples():
        files = [tmp_path / f"{n}.json" for n in range(1, played.stage.players + 1)]
        for player, file in enumerate(files, 1):
            write_policy(policy := trained.policy(run.run, player), file)
            assert load_policy(file) == load_policy(policy.name, played) == policy
        names = [f"q:{file}?pair=trained" for file in files]
        table = play(names[0], names[1:], game=played, rounds=2 * run.cycle_length, seed=run.run)
        rounds = table.sort_values("role").groupby("round")["action"].apply(";".join)
        assert run.cycle in " > ".join(rounds)
        assert table.query("role == 1")["payoff"].mean() == pytest.approx(run.points_1)


def test_the_gain_with_strangers_is_that_of_their_play(sweep):
    runs = sweep.runs()
    for run in range(1, 12):
        first, second = sweep.policy(run, 1), sweep.policy(run + 1, 2)
        state, points = first.cycle[0], []
        for _ in range(36 + 840):
            profile = first.action(state), second.action(state)
            state = first.step(state, profile[0], profile[1:])
            points.append(sum(BERTRAND.stage.points(profile)) / 2)
        if runs["cycle_length"][run - 1] == 1:
            assert runs["profit_gain_strangers"][run - 1] == pytest.approx(
                np.mean(points[36:]) / 120
            )
    assert (runs["cycle_length"] == 1).any()


def test_a_policy_of_a_symmetric_game_plays_alike_in_either_seat(sweep):
    policy = sweep.policy(1, 2).with_opening("4")
    for players, role in (((policy, "always:2"), 1), (("always:2", policy), 2)):
        table = play(*players, game=BERTRAND, rounds=2, seed=1).query(f"role == {role}")
        assert list(table["action"]) == ["4", policy.actions[policy.states.index("2;4")]]


def test_a_policy_is_refused_where_it_has_no_meaning(sweep):
    with pytest.raises(PdlabError, match="can't play bertrand"):
        prepare(sweep.policy(1), Rules(game("bertrand?players=3", 0.95)))
    with pytest.raises(PdlabError, match=r"can't play.*with --game"):
        prepare(sweep.policy(1), Rules(Game()))
    with pytest.raises(PdlabError, match="prisoner's dilemma"):
        prepare("q:D9R48-k1-a0.15-nu20-seed1-run1-p1", Rules(BERTRAND))
    with pytest.warns(PdlabWarning, match="trained for another game"):
        prepare(sweep.policy(1), Rules(game("bertrand?buyers=30", 0.95)))
    unequal = game(UNEQUAL, 0.95)
    with pytest.raises(PdlabError, match="trained as player 2"):
        prepare(train(unequal, runs=1, **QUICK).policy(1, 2), Rules(unequal))


@pytest.mark.parametrize("keep_players", [True, False])
@pytest.mark.parametrize(
    ("played", "name", "module", "trainer"),
    [
        (Game(), "q", q_player, "train_runs"),
        (game(UNEQUAL), "q?beta=0.001", game_player, "train_game_runs"),
    ],
)
def test_a_simulation_trains_each_policy_once(
    monkeypatch, played, name, module, trainer, keep_players
):
    asked, real = [], getattr(module, trainer)

    def counted(cell, numbers, *others, **options):
        asked.append(list(numbers))
        return real(cell, numbers, *others, **options)

    monkeypatch.setattr(module, trainer, counted)
    options = {"pairs": 5, "supergames": 2, "rounds": 2, "keep_players": keep_players}
    table = play(name, name, game=played, seed=1, jobs=1, **options)
    used = {load_policy(policy, played).origin.run for policy in set(table["policy"])}
    trained = [run for numbers in asked for run in numbers if run in used]
    assert len(used) == len(trained) == (10 if keep_players else 20)
    assert (
        module is game_player or len([numbers for numbers in asked if numbers]) == 2
    )  # One a side.


def test_a_seats_policy_is_the_same_whether_it_was_expected_or_not():
    rules, seats = Rules(BERTRAND), [Seat(seed) for seed in range(3)]
    alone, together = (prepare("q?beta=0.001", rules) for _ in range(2))
    together.expect(seats, 2)
    for seat in seats:
        players = alone.create(seat), together.create(seat)
        for player in players:
            player.begin(rules)
        assert players[0]._policy == players[1]._policy


def test_the_stored_samples_open_and_are_what_is_trained_today(tmp_path):
    stored = read_sweep(shutil.copytree(SAMPLES / "q-sweep-v2", tmp_path / "runs"))
    again = train(BERTRAND, alpha=[(0.1, 0.2)], runs=3, **QUICK)
    pd.testing.assert_frame_equal(stored.runs(), again.runs())
    assert load_policy(SAMPLES / "q-policy-v2.json") == stored.policy(2, 2) == again.policy(2, 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"policy": ["4"] * 36}, "changed after it was saved"),
        ({"policy": ["4"] * 35}, "each of 36 states"),
        ({"cycle": [99]}, "changed after it was saved"),
        ({"game": {"kind": "bertrand", "buyers": 30}}, "changed after it was saved"),
        ({"game": {"kind": "auction"}}, "unknown to this release"),
        ({"opening": "9"}, "opening"),
        ({"version": 3}, "newer pdlab"),
    ],
)
def test_a_changed_policy_file_is_refused(tmp_path, change, message):
    content = json.loads((SAMPLES / "q-policy-v2.json").read_text())
    (tmp_path / "p.json").write_text(json.dumps(content | change))
    with pytest.raises(PdlabError, match=message):
        load_policy(tmp_path / "p.json")


def test_the_diagram_has_the_own_last_action_in_its_rows(sweep):
    policy = sweep.policy(1, 2)
    drawn = draw_policy(policy).axes[0].images[0].get_array()
    for state, action in zip(policy.states, policy.actions, strict=True):
        other, own = map(int, state.split(";"))
        assert drawn[own, other] == int(action)


def test_the_replication_colludes_and_punishes(tmp_path):
    result = replicate_algorithmic_collusion(tmp_path, runs=6, seed=1).to_dict()
    assert result["profit_gain"] == pytest.approx(0.849, abs=3 * 0.112 / 6**0.5)
    assert 0.4 < result["three_firms"]["profit_gain"] < result["profit_gain"]
    deviator, rival = result["impulse"]["deviator"], result["impulse"]["rival"]
    assert deviator[1] < deviator[0] == pytest.approx(rival[1])
    assert rival[2] < rival[1] - 0.05
    assert "impulse-response" in (tmp_path / "report.html").read_text("utf-8")
    prices = pd.read_csv(tmp_path / "tables" / "prices.csv").query("market == 'Two firms'")
    assert prices["price"] @ prices["share"] == pytest.approx(result["mean_action"])


def test_a_plan_trains_its_pool_of_policies_together(monkeypatch):
    asked, real = [], q_player.train_runs

    def counted(cell, numbers, *others, **options):
        asked.append(len(numbers))
        return real(cell, numbers, *others, **options)

    monkeypatch.setattr(q_player, "train_runs", counted)
    pool = TrainedPool([prepare("q", Rules(Game()))])
    source = PlayerSource("q", pool.create, expect=pool.expect)
    machines = Machines([source], Rules(Game()), seed=1)
    for _ in range(2):
        machines.begin(np.zeros((150, 2), int))
    assert [count for count in asked if count] == [100]
