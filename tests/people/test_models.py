"""What each model predicts, and that it predicts from the past alone."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bots.actr.parameters import Parameters
from bots.registry import prepare
from bots.source import Seat
from pd_game.dilemma.game import OUTCOMES, Game
from pd_game.player import Rules
from pd_people.catalogue import MODELS
from pd_people.fits import load_people
from pd_people.model import predict_rounds
from pd_people.models import actr
from pd_people.rounds import first_round

RULES = Rules(Game(40, 0.75))


def history(*supergames, rules=RULES):
    """One subject's rounds, from supergames such as "CC CD"."""
    rounds = []
    for supergame in supergames:
        for number, outcome in enumerate(supergame.split(), 1):
            record = first_round(rules)
            record[["round", "cooperated", "outcome"]] = (
                number,
                outcome[0] == "C",
                OUTCOMES.index(outcome),
            )
            rounds.append(record)
    return np.concatenate(rounds, dtype=rounds[0].dtype)


def chances(name, rounds):
    people = load_people(name)
    return predict_rounds(people.model, people.values, rounds)


def logistic(x):
    return 1 / (1 + math.exp(-x))


SUPERGAMES = st.lists(
    st.lists(st.sampled_from(OUTCOMES), min_size=1, max_size=5).map(" ".join),
    min_size=1,
    max_size=5,
)


@pytest.mark.parametrize("model", MODELS)
@settings(max_examples=12)
@given(past=SUPERGAMES, future=SUPERGAMES, cut=st.integers(0, 24), outcome=st.integers(0, 3))
def test_no_prediction_uses_the_choice_itself_or_a_later_one(model, past, future, cut, outcome):
    rounds = history(*past)
    cut %= len(rounds)
    altered = np.concatenate([rounds[: cut + 1], history(*future)], dtype=rounds.dtype)
    altered["cooperated"][cut] = not rounds["cooperated"][cut]
    altered["outcome"][cut] = outcome
    before = chances(model, rounds)[: cut + 1]
    assert (chances(model, altered)[: cut + 1] == before).all()
    assert ((before >= 0) & (before <= 1)).all()


@pytest.mark.parametrize("model", MODELS)
def test_a_model_plays_with_the_chances_by_which_it_is_scored(model):
    rounds = history("CC CD DD", "DC", "DD DC CC CC")
    crowd, alone, played = load_people(model).crowd(3), np.array([1]), []
    for now in rounds:
        if now["round"] == 1:
            crowd.begin(alone, RULES)
        played.append(crowd.chances(alone)[0])
        crowd.observe(alone, now["cooperated"], now["outcome"])
    assert played == chances(model, rounds).tolist()


def test_irl_sg_by_hand():
    leaning = -0.268 + 1.291 * (0.75 - RULES.game.delta_rd)
    first, second = 1 - 13 / 15, 25 / 15
    expected = [
        *(logistic(leaning), 0.995, 0.355),
        logistic(leaning + 0.182 * first),
        logistic(leaning + 0.182 * (first - second)),
    ]
    assert chances("irl-sg:published", history("CC CD DD", "DC", "DD")) == pytest.approx(expected)


def test_belief_learning_by_hand():
    values = "prior_grim=1&prior_alld=3&theta=0.5&lambda_fixed=1&lambda_fading=4&phi=0.5"

    def opening(belief, noise):
        return logistic((4 * belief - (1 - belief) * 13 / 15 - belief * 25 / 15) / noise)

    expected = [opening(1 / 4, 3), 0.9, 0.1, 0.1, opening(1.5 / 3, 2), 0.1]
    rounds = history("CC CD CC DD", "DC CC")
    assert chances(f"belief-learning?{values}&tremble=0.1", rounds) == pytest.approx(expected)


def test_sfem_updates_its_posterior_from_the_subjects_own_choices():
    name = "sfem?AllD=0.5&AllC=0.5&Grim=0&TFT=0&WSLS=0&T2=0&tremble=0.1"
    rounds = history("CD", "CD")
    assert chances(name, rounds) == pytest.approx([0.5, 0.9 * 0.9 + 0.1 * 0.1], abs=1e-4)
    rounds["own"][0] = False
    assert chances(name, rounds) == pytest.approx([0.5, 0.5], abs=1e-4)


def test_best_by_hand():
    values = dict.fromkeys(load_people("best").parameters, 0) | {"memory": 0.5}
    values |= {"first": 0.1, "opening_habit": 1, "trust": 1, "success": 2, "length": 3}
    values |= {"reinforcement": 0.5, "after_cc": 0.3, "habit": 1, "mood": 1, "goodwill": 1}
    name = "best?" + "&".join(f"{key}={x}" for key, x in (values | {"tempted": -1}).items())
    log_odds = [
        0.1,
        0.3 + 0.5,
        0.3 + math.log(3) + 0.75 + 0.5 - math.log(2),
        0.1 + math.log(3) + 0.2 + 2 + 3 * math.log(0.75) + 0.5 * math.asinh(3),
    ]
    expected = list(map(logistic, log_odds))
    assert chances(name, history("CC CC CC", "DD")) == pytest.approx(expected)


@pytest.mark.parametrize("model", MODELS)
def test_extreme_games_and_long_play_give_chances(model):
    rules = Rules(Game(10_000, 0.9999, -1e6, 10_001, 9_999))
    rounds = history(*["CD " * 300 + "CC " * 300, "DC " * 300] * 2, rules=rules)
    found = chances(model, rounds)
    assert ((found >= 0) & (found <= 1)).all()


@pytest.mark.parametrize("decay", [0.001, 0.1, 0.5, 1, 3])
def test_the_sum_of_exponentials_is_the_power_law(decay):
    weights = np.empty(len(actr.RATES))
    actr.set_weights(weights, decay)
    ages = np.geomspace(1 - actr.FEEDBACK, 5000, 200)
    assert np.exp(-np.outer(ages, actr.RATES)) @ weights == pytest.approx(ages**-decay, rel=1e-3)


def test_the_chance_of_a_retrieval_is_that_of_two_logistic_draws():
    first, second = np.random.default_rng(1).logistic(0, 0.25, (2, 200_000))
    for ratio in (0.3, 0.9, 1, 1.0001, 2):
        drawn = (math.log(ratio) + first > second).mean()
        assert actr.retrieval_chance(ratio, 1.0, 0.25) == pytest.approx(drawn, abs=0.004)


@pytest.mark.parametrize("agent", actr.AGENTS)
def test_the_fitted_agents_predict_the_real_agents(agent):
    """Among moves given a like chance, the real agent cooperates about that often."""
    assert (Parameters().age, Parameters().feedback) == (actr.AGE, actr.FEEDBACK)
    source = prepare(f"actr:{agent}?presentations=3&noise=0.5", RULES)
    model = actr.AGENTS[agent]
    values = np.array([3.0] * model.vector + [0.5, 0.5, 1e-6])
    partner, predicted, made = np.random.default_rng(1), [], []
    for seed in range(300):
        player, outcomes = source.create(Seat(seed)), []
        player.begin(RULES)
        for other in partner.choice(["C", "D"], 12, p=[0.7, 0.3]).tolist():
            action = player.choose()
            player.observe(action, action, other)
            outcomes.append(action + other)
        rounds = history(" ".join(outcomes))
        predicted += predict_rounds(model, values, rounds).tolist()
        made += rounds["cooperated"].tolist()
    for third in np.array_split(np.argsort(predicted), 3):
        assert np.take(made, third).mean() == pytest.approx(
            np.take(predicted, third).mean(), abs=0.04
        )
