"""Grim's thresholds under errors, against values that are solved from the Markov chain."""

from dataclasses import replace
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pd_game.dilemma.game import Game
from pd_game.dilemma.theory import GrimTheory
from pd_game.player import Rules
from pd_game.rules.rounds import resolve_round


def round_by_the_rules(rules, intended):
    """The first player's mean points, and the chance that both signals are C."""
    points = passes = 0
    places = list(product(("noise", "signal"), (0, 1)))
    for errs in product((True, False), repeat=4):
        draws, chance = dict(zip(places, errs, strict=True)), 1
        for (purpose, _), wrong in draws.items():
            error = rules.noise if purpose == "noise" else rules.signal_error
            chance *= error if wrong else 1 - error
        played = resolve_round(
            rules.stage, rules.errors, intended, lambda *place, draws=draws: float(not draws[place])
        )
        points += chance * played.points[0]
        passes += chance * (played.signals == ("C", "C"))
    return points, passes


def values(rules, delta):
    """The worth of a supergame by both players' openings: C stands for Grim, D for AllD."""
    punished = round_by_the_rules(rules, ("D", "D"))[0] / (1 - delta)
    worth = {"DD": punished}
    for openings in ("CC", "CD", "DC"):
        points, passes = round_by_the_rules(rules, tuple(openings))
        worth[openings] = (points + delta * (1 - passes) * punished) / (1 - delta * passes)
    return worth


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    reward=st.integers(40, 49),
    noise=st.sampled_from([0, 0.02, 0.05]),
    signal_error=st.sampled_from([0, 0.02, 0.05]),
)
def test_each_threshold_is_where_a_player_is_indifferent(reward, noise, signal_error):
    rules = Rules(Game(reward, 0.95), noise)
    if signal_error:
        rules = replace(rules, monitoring="public", signal_error=signal_error)
    theory = GrimTheory.of(rules)
    worth = values(rules, theory.delta_spne)
    assert worth["CC"] == pytest.approx(worth["DC"])
    for delta, belief in (theory.delta_rd, 0.5), (0.95, theory.size_bad):
        worth = values(rules, delta)
        grim, alld = (belief * worth[own + "C"] + (1 - belief) * worth[own + "D"] for own in "CD")
        assert grim == pytest.approx(alld)


@pytest.mark.parametrize("game", [Game(32, 0.5), Game(40, 0.4), Game(48, 0.75)])
def test_without_errors_it_is_the_games_theory(game):
    for name, value in vars(GrimTheory.of(Rules(game))).items():
        assert value == pytest.approx(getattr(game, name))


def test_signals_that_say_nothing_support_no_cooperation():
    theory = GrimTheory.of(Rules(Game(), monitoring="public", signal_error=0.5))
    assert not theory.grim_is_equilibrium and theory.size_bad == 1
