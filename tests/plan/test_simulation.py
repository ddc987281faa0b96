"""The simulation against the closed forms, and against the lab's rules one pair at a time."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.fixed import strategy_source
from bots.source import PlayerSource
from pd_game.dilemma.catalogue import STRATEGIES, strategy
from pd_game.player import Player
from pd_lab.design.money import amount
from pdlab.planning.estimates import costs
from pdlab.planning.play.pace import PAUSE_SECONDS
from pdlab.planning.play.simulation import simulate
from tests.plan.support import (
    DESIGNS,
    by_the_labs_rules,
    expected_points,
    supergame_value,
    treatment,
    with_bots,
)

ERRORS = {"noise": 0.1, "monitoring": "public", "signal_error": 0.1}


def within_error(values, expected):
    return abs(values.mean() - expected) <= 4 * values.std() / len(values) ** 0.5 + 1e-9


def test_the_closed_form_gives_the_textbook_values():
    design, grim, alld = treatment().main.design, strategy("Grim"), strategy("AllD")
    assert supergame_value(grim, grim, (0, 0), design) == pytest.approx(400)
    assert supergame_value(alld, grim, (0, 0), design) == pytest.approx(50 + 9 * 25)
    assert supergame_value(grim, alld, (0, 0), design) == pytest.approx(12 + 9 * 25)


@pytest.mark.parametrize("name", DESIGNS)
def test_points_and_rounds_match_the_closed_forms(name):
    planned = treatment(**DESIGNS[name])
    played, exact = simulate(planned, 3000, 1), costs.rounds_without_limit(planned)
    assert within_error(played.points.mean(axis=1), expected_points(planned))
    assert within_error(played.rounds, exact["mean"])
    assert costs.describe(played.rounds) == pytest.approx(exact, rel=0.06)


def test_exact_rounds():
    one = costs.rounds_without_limit(treatment(delta=0.5, supergames=1))
    assert one == {"mean": 2, "p05": 1, "p50": 1, "p95": 5}
    blocks = costs.rounds_without_limit(treatment(delta=0.5, termination="block", block_length=2))
    assert blocks["mean"] == pytest.approx(15 * 2 / 0.75)
    assert set(costs.rounds_without_limit(treatment(delta=0)).values()) == {15}


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    names=st.sets(st.sampled_from(list(STRATEGIES)), min_size=1, max_size=4),
    keys=st.sampled_from([keys for name, keys in DESIGNS.items() if name != "noise"]),
    more=st.sampled_from(
        [{}, {"matching": "perfect_stranger"}, {"payment": "random", "round_up_to": 0.5}]
    ),
    seed=st.integers(0, 1000),
)
def test_each_subject_earns_what_the_lab_would_pay(names, keys, more, seed):
    shares = dict.fromkeys(sorted(names), 1 / len(names))
    planned = treatment(shares, 0, supergames=6, **keys | more)
    played, design, followed = simulate(planned, 3, seed), planned.main.design, sorted(names)
    for group in range(3):
        strategies = [
            strategy(followed[n]) for n in played.parts[0].strategies.reshape(3, -1)[group]
        ]
        points = by_the_labs_rules(planned, strategies, seed, group + 1)
        assert played.points[group].tolist() == points
        money = [float(amount(x, 0.003, 4, design.round_up_to)) for x in points]
        assert played.payment[group].tolist() == money


def test_a_bot_behind_the_player_interface_plays_as_its_automaton():
    planned = treatment(**ERRORS, bots="WSLS; TF2T", bot_share=0.4, delta=0.7)
    slow = with_bots(planned, strategy_source(strategy("WSLS")), strategy("TF2T"))
    assert (simulate(slow, 20, 3).points == simulate(planned, 20, 3).points).all()


@pytest.mark.parametrize(("keep", "points"), [(True, 40 + 12 + 12), (False, 3 * 40)])
def test_kept_bots_remember(keep, points):
    class FriendlyOnce(Player):
        moves = 0

        def choose(self):
            self.moves += 1
            return "C" if self.moves == 1 else "D"

    planned = treatment({"AllC": 1}, 0, opponent="TFT", delta=0, supergames=3, keep_bots=keep)
    source = PlayerSource("once", lambda seat: FriendlyOnce())
    assert (simulate(with_bots(planned, source), 5, 1).points == points).all()


@pytest.mark.parametrize(("limit", "supergames"), [(0.5, 1), (1, 1), (1.01, 2), (2.5, 3), (99, 5)])
def test_a_supergame_begun_before_the_limit_is_played_out_and_is_the_last(limit, supergames):
    assert PAUSE_SECONDS == 10  # With ten rounds that end at the deadline, a minute a supergame.
    keys = {"termination": "fixed", "round_seconds": 5, "supergames": 5}
    played = simulate(treatment(choice_seconds=3600, time_limit_minutes=limit, **keys), 4, 1)
    assert set(played.supergames) == set(played.minutes) == set(played.rounds / 10) == {supergames}


def test_the_paid_supergame_is_one_that_was_played():
    planned = treatment({"AllC": 1}, 0, payment="random", time_limit_minutes=3)
    played = simulate(planned, 200, 1)
    assert played.supergames.max() < 15
    assert played.points.min() >= 40


def test_time_is_that_of_the_slowest():
    def seconds(**keys):
        return 60 * simulate(treatment(delta=0, supergames=1, **keys), 4000, 1).minutes - 10

    assert within_error(seconds(opponent="TFT"), 6)
    assert within_error(seconds(opponent="TFT", belief_prize=1), 12)
    assert within_error(seconds(opponent="TFT", bot_delay_seconds=5000), 5000)
    assert 7 < seconds(matching_group_size=2).mean() < seconds().mean() - 3


def test_beliefs_win_by_the_binarised_scoring_rule():
    keys = {"delta": 0.5, "noise": 0.1, "belief_prize": 20, "termination": "block"}
    for rounds, asked in (("all", 30), ("first", 15)):
        planned = treatment({"AllD": 1}, 0.25, belief_rounds=rounds, **keys)
        prizes = asked * 20 * (1 - 0.3 * 0.7)
        points = simulate(planned, 2000, 1).points.mean(axis=1)
        assert within_error(points, expected_points(planned) + prizes)


def test_correlation_is_the_intraclass_correlation():
    for correlation in (0, 0.3):
        planned = treatment({"AllC": 0.6, "AllD": 0.4}, 0, correlation=correlation, supergames=1)
        rates = simulate(planned, 4000, 1).all_rounds
        assert rates.var() == pytest.approx(0.24 * (1 + 9 * correlation) / 10, rel=0.08)


def test_the_record_is_what_the_rates_summarise():
    played = simulate(treatment(noise=0.1, termination="block", delta=0.6), 5, 1, record=True)
    table = played.parts[0].decisions.assign(c=lambda rows: rows["intended_action"] == "C")
    assert np.allclose(table.groupby("matching_group")["c"].mean(), played.all_rounds)
    first = table[table["round"] == 1].groupby("matching_group")["c"].mean()
    assert np.allclose(first, played.first_rounds)
    key = ["supergame", "round"]
    met = table.merge(table, left_on=["partner", *key], right_on=["subject", *key])
    assert len(met) == len(table) == 10 * played.rounds.sum()
    assert (met["partner_action_x"] == met["action_y"]).all()
