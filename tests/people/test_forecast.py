"""Forecasts."""

import json
from dataclasses import replace

import numpy as np
import pytest

from analysis.people.model_error import distance, model_error
from benchmarks import forecast_errors
from pdlab import Game, PdlabError, Rules, forecast, load_people, predict, simulate_people
from tests.support import pdlab

GAME = Game(40, 0.75)


def test_the_interval_of_coins_is_the_binomial_one():
    result = forecast(Rules(GAME, known_length=5), 4, "constant?p=0.5", subjects=20, seed=1)
    margin = 1.96 * np.sqrt(0.25 / 400)
    expected = 0.5 - margin, 0.5, 0.5 + margin
    assert (result.low, result.cooperation, result.high) == pytest.approx(expected, abs=0.008)


def test_the_interval_covers_fresh_groups_and_widens_with_each_uncertainty():
    people = load_people("irl-sg")
    exact = replace(people, covariance=None, method="given")
    sure = forecast(GAME, 10, exact, draws=600, seed=1)
    table = simulate_people(people, GAME, supergames=10, groups=400, seed=2)
    shares = (table["action"] == "C").groupby(table["matching_group"]).mean()
    assert 0.91 < shares.between(sure.low, sure.high).mean() < 0.98
    estimated, whole = (
        forecast(GAME, 10, one, draws=600, seed=1)
        for one in (replace(people, method="given"), people)
    )
    assert sure.high - sure.low + 0.02 < estimated.high - estimated.low < whole.high - whole.low
    assert "exactly the values given" in sure.notes[0]
    assert whole.notes == ()


def test_more_groups_narrow_the_interval():
    one, four = (forecast(GAME, 6, groups=n, draws=300, seed=1) for n in (1, 4))
    assert four.high - four.low < one.high - one.low - 0.03


@pytest.mark.slow
def test_each_published_rate_of_a_long_game_is_held_when_it_is_left_out():
    games = forecast_errors.simulated_games("best", 40)
    found = forecast_errors.left_out(games, "best")
    long_games = found[found["game"].isin(["D9R40", "D9R48", "D95R40", "D95R48"])]
    assert long_games["held"].sum() == 4 and long_games["width"].mean() < 0.55
    shipped, fresh = model_error(load_people("best")), forecast_errors.estimate(games)
    assert (shipped.near, shipped.far) == pytest.approx((fresh.near, fresh.far), rel=0.25)


def test_the_distance_counts_delta_the_incentive_and_noise():
    games = Rules(GAME), Rules(Game(40, 0.9)), Rules(Game(32, 0.4)), Rules(GAME, noise=0.125)
    found = [distance(load_people("best"), rules) for rules in games]
    assert found == pytest.approx([0, 0.15, 0.1, 0.838 - 0.605], abs=0.001)


def test_a_fit_to_experienced_subjects_does_not_forecast_novices(shared, tmp_path):
    file, fit = shared / "data" / "DF2011.csv", tmp_path / "f.json"
    pdlab("predict", file, "--models", "best", "--hold-out", "none", "--save", fit)
    refused = pdlab("forecast", "--model", fit, "--delta", 0.75, "--reward", 48, ok=False)
    assert "experienced subjects" in refused.stderr and not refused.stdout
    with pytest.raises(PdlabError, match="begin as novices"):
        predict(file, "irl-sg", forecasts=True)


def test_no_list_of_lengths_is_dropped():
    lengths = "--lengths", "3,12,1; 7,2,9", "--draws", 40
    assert "2 lists" in pdlab("forecast", "--groups", 1, *lengths, ok=False).stderr
    assert "2 matching groups of 14, playing 3 supergames" in pdlab("forecast", *lengths).stdout


def test_people_learn_to_cooperate_only_where_it_pays():
    low, high = (forecast(game, 15, draws=100, seed=1) for game in (Game(32, 0.5), Game(48, 0.9)))
    assert low.by_supergame[-1] < low.by_supergame[0] < high.by_supergame[0] < high.by_supergame[-1]
    assert "extrapolation" in high.notes[1] and "pdlab's own model" in high.notes[0]


def test_given_lengths_are_played():
    tires = "memory-one?p_first=1&p_cc=0&p_dd=0"
    result = forecast(GAME, 2, tires, lengths=[[1, 4, 9]], draws=40, seed=1)
    assert result.by_supergame == [1, 0.25]
    assert result.cooperation == pytest.approx(2 / 5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"subjects": 5}, "split into pairs"),
        ({"supergames": 0}, "supergames is 0"),
        ({"game": Game(40, 0.99999)}, "number of rounds"),
        ({"game": Rules(GAME, known_length=5)}, "know the last round"),
        ({"groups": 500}, "fewer draws"),
        ({"lengths": [[2, 3]]}, "one for each of 5"),
    ],
)
def test_wrong_options_are_explained(options, message):
    with pytest.raises(PdlabError, match=message):
        forecast(**{"game": GAME, "supergames": 5} | options)


def test_the_command_gives_the_functions_result():
    options = "--delta 0.75 --reward 40 --supergames 5 --draws 50 --seed 3 --format json"
    printed = json.loads(pdlab("forecast", *options.split()).stdout)
    assert printed == forecast(GAME, 5, draws=50, seed=3).to_dict()
    assert printed["low"] < printed["cooperation"] < printed["high"]
