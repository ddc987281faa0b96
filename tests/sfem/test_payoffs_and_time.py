import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from analysis.sfem import sfem, simulate_subjects
from analysis.sfem.models.model import make_model
from analysis.sfem.payoffs import Conditions, points_against
from analysis.tables import write_decisions
from pd_game.dilemma.catalogue import STRATEGIES
from pd_game.dilemma.game import Game
from pd_game.errors import PdlabError
from pd_game.player import Rules
from pd_game.rules.rounds import resolve_round
from tests.report.tables import played, together
from tests.support import pdlab

GAME = Game(reward=40, delta=0.75)
HALF_AND_HALF = played("CD DD DC DC", "DC DD DD DD")
"""One subject follows Grim, and one AllD."""


def test_payoffs_against_grim_and_alld_are_the_textbooks():
    table = sfem(HALF_AND_HALF, "Grim,AllD,AllC").payoffs(GAME).set_index("strategy")
    expected = {
        "Grim": (40 + 0.25 * 12 + 0.75 * 25) / 2,
        "AllD": (0.25 * 50 + 0.75 * 25 + 25) / 2,
        "AllC": (40 + 12) / 2,
    }
    assert table["payoff"].to_dict() == approx(expected)
    assert list(table.index[table["best_response"]]) == ["Grim"]


def test_the_game_and_a_known_length_come_from_the_data():
    table = HALF_AND_HALF.assign(R=40, S=12, T=50, P=25, termination="fixed")
    payoffs = sfem(table, "Grim,AllD,Threshold4").payoffs().set_index("strategy")["payoff"]
    assert payoffs["AllD"] == approx(((50 + 75) / 4 + 25) / 2, abs=1e-6)
    with pytest.raises(PdlabError, match="give the game"):
        sfem(HALF_AND_HALF).payoffs()


def test_trembles_and_noise_are_allowed_for():
    table = played("CC CC CC DC").assign(intended_action=list("CCCD"), noise=0.1)
    (row,) = sfem(table, "AllC").payoffs(GAME).to_dict("records")
    for column, c in {"payoff": 0.75 * 0.9 + 0.25 * 0.1, "payoff_without_trembles": 0.9}.items():
        assert row[column] == approx(40 * c**2 + 62 * c * (1 - c) + 25 * (1 - c) ** 2)


def by_every_path(pair, states, rules, rounds):
    """The first player's expected points, by the lab's rules for every set of draws."""
    if not rounds:
        return 0
    intended = tuple(one.states[state].action for one, state in zip(pair, states, strict=True))
    chances = {"noise": rules.noise, "signal": rules.signal_error}
    total = 0
    for flips in product((True, False), repeat=4):
        flipped = dict(zip(product(chances, (0, 1)), flips, strict=True))
        chance = np.prod([chances[k] if x else 1 - chances[k] for (k, _), x in flipped.items()])
        outcome = resolve_round(
            rules.stage, rules.errors, intended, lambda *key, x=flipped: float(not x[key])
        )
        after = [
            pair[n].step(states[n], outcome.actions[n], outcome.signals[1 - n]) for n in (0, 1)
        ]
        total += chance * (outcome.points[0] + by_every_path(pair, after, rules, rounds - 1))
    return total


@settings(max_examples=6, deadline=None)
@given(st.lists(st.sampled_from(list(STRATEGIES.values())), min_size=2, max_size=2, unique=True))
def test_exact_payoffs_follow_the_labs_rules(pair):
    rules = Rules(GAME, noise=0.1, monitoring="private", signal_error=0.2)
    automata = make_model(tuple(pair)).automata
    points = points_against(
        automata, automata.cooperate, 1, Conditions(GAME.payoffs, 0, 3, 0.1, 0.2)
    )
    assert 3 * points[0] == approx(by_every_path(pair, (0, 0), rules, 3))


def test_moving_windows_show_a_switch():
    fit = sfem(played(*["DC | DC | DC | CD | CD | CD CD"] * 4), "AllD,AllC")
    table = fit.over_time(2).query("strategy == 'AllC' and first != 3")
    assert dict(zip(table["first"], table["share"], strict=True)) == {1: 0, 2: 0, 4: 1, 5: 1}
    assert len(fit.plot_over_time(2).axes) == 1
    with pytest.raises(PdlabError, match="No group played 7 supergames"):
        fit.over_time(7)


def test_a_window_with_few_of_the_subjects_has_no_estimate():
    early = played("DC | DC", session="a")
    late = played(*["CD | CD"] * 3, session="b").eval("supergame = supergame + 3")
    table = sfem(together(early, late), "AllD,AllC").over_time(1).query("strategy == 'AllC'")
    assert table["share"].tolist() == approx([np.nan] * 3 + [1, 1], nan_ok=True)


def test_the_command_gives_them_all(tmp_path):
    table = simulate_subjects({"AllD": 0.5, "TFT": 0.5}, subjects=60, supergames=6, seed=1)
    arms = table["matching_group"].mod(2).map({0: "D75R32", 1: "D75R48"})
    write_decisions(table.assign(treatment=arms), path := tmp_path / "choices.csv")
    done = pdlab(
        *("sfem", path, "--strategies", "AllD,TFT", "--name", "D75R48=High", "--bayes", 1000),
        *("--best-response", "--over-time", tmp_path / "time.csv", "--width", 5, "--compare", 2),
        *("--bootstrap", 20, "--seed", 1, "--format", "json"),
    )
    data = json.loads(done.stdout)
    assert [group["group"] for group in data["groups"]] == ["High", "D75R32"]
    best = [row["strategy"] for row in data["payoffs"] if row["best_response"]]
    assert best == ["TFT", "AllD"] and data["method"] == "adjusted"
    assert data["hierarchical"]["draws"] == 1000 and len(data["comparisons"]) == 2
    assert set(pd.read_csv(tmp_path / "time.csv")["last"]) == {5, 6}
