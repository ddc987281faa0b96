"""The sections that set kinds of player, bots and predictions side by side."""

import json
import random

import pandas as pd
import pytest
from pytest import approx
from scipy.stats import mannwhitneyu

from analysis.report import bots, build, kinds, outcomes, predictions, report, sweeps
from bots.background import BackgroundBots
from pdlab import Game, play, probe, regress, sfem, simulate_subjects, train
from tests.lab.room import Room, patient
from tests.support import pdlab

pytestmark = pytest.mark.filterwarnings("ignore::pd_game.errors.PdlabWarning")


@pytest.fixture(autouse=True)
def only_these_sections(monkeypatch):
    sections = [kinds.add, bots.add, predictions.add, sweeps.add, outcomes.add]
    monkeypatch.setattr(build, "SECTIONS", sections)
    monkeypatch.setattr(build, "DETAILS", [])


@pytest.fixture(scope="module")
def against_bots(tmp_path_factory):
    """The export of six subjects who each meet three bots, and choose at random."""
    keys = {"opponent": "actr:modeler; AllD; TFT", "termination": "fixed", "fixed_length": 6}
    room = Room(6, players=patient(BackgroundBots()), supergames=3, **keys)
    generator = random.Random(1)
    for _ in range(40):
        room.play(label=lambda _: generator.choice("AAB"))
        room.wait(3)
    path = tmp_path_factory.mktemp("lab") / "decisions.csv"
    pd.DataFrame(room.rows()).to_csv(path, index=False)
    return path


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    games = [Game(reward, delta) for reward in (32, 48) for delta in (0.5, 0.75)]
    return train(games, memory=[1, 2], runs=6, seed=1, out=tmp_path_factory.mktemp("q") / "sweep")


def test_each_bot_is_measured_on_its_own_rows(against_bots):
    raw = pd.read_csv(against_bots)
    page = report(against_bots, "AllD,AllC,TFT", bootstrap=0)
    players = page.tables["players"].set_index(["group", "player_type"])
    means = page.tables["bots"].set_index(["bot", "measure"])["mean"]
    for name, rows in raw[raw["player_type"] != "human"].groupby("player_type"):
        found = players.loc[f"vs {name}", name]
        played = (rows["action"] + rows["partner_action"]).value_counts(normalize=True)
        assert found[played.index].to_dict() == approx(played.to_dict())
        assert found["points"] == means[name, "points"] == approx(rows["payoff"].mean())
        assert means[name, "partner_cooperates"] == approx((rows["partner_action"] == "C").mean())
        assert found["CD"] == players.loc[f"vs {name}", "human"]["DC"]
    tests = page.tables["bots-tests"].set_index(["measure", "first", "second"])
    assert tests["paired"].all() and (tests["first_units"] == 6).all()


def test_predictions_stand_beside_the_last_move(against_bots):
    raw = pd.read_csv(against_bots).query("player_type == 'actr:modeler'")
    raw["last"] = raw.groupby("subject")["partner_action"].shift()
    raw = raw.dropna(subset="prediction")
    page = report(against_bots, "AllD,AllC,TFT", bootstrap=0)
    (found,) = page.tables["predictions"].itertuples()
    assert found.accuracy == approx((raw["prediction"] == raw["partner_action"]).mean())
    later = raw.dropna(subset="last")
    assert found.last_move == approx((later["last"] == later["partner_action"]).mean())
    assert page.tables["predictions-by-strategy"]["predictions"].sum() == len(raw)
    assert page.tables["players"]["accuracy"].dropna().tolist() == [found.accuracy]


def test_a_simulated_partner_gets_its_strategy():
    page = report(play("actr:modeler", "AllD", rounds=8, pairs=3, seed=1), "AllD,TFT", bootstrap=0)
    (found,) = page.tables["predictions-by-strategy"].itertuples()
    assert (found.agent, found.strategy, found.last_move) == ("actr:modeler", "AllD", 1)


def test_best_responses_are_to_the_bot_that_people_met(against_bots):
    payoffs = sfem(against_bots, "AllD,AllC,TFT").payoffs().set_index(["group", "strategy"])
    exact = payoffs["payoff_without_trembles"]
    assert exact["vs AllD"].to_dict() == approx({"AllD": 25, "AllC": 12, "TFT": (12 + 125) / 6})
    assert exact["vs TFT", "TFT"] == approx(40)
    assert "vs actr:modeler" not in exact


def test_kinds_are_compared_within_each_game(sweep):
    people = simulate_subjects({"AllC": 1}, subjects=40, seed=1)
    people = people.assign(treatment="lab", delta=0.5, R=32, S=12, T=50, P=25)
    page = report([people, probe(sweep)], "AllD,AllC", bootstrap=0)
    assert next(iter(page.tables)) == next(iter(page.figures)) == "kinds-of-player"
    game = page.tables["kinds-of-player"].query("game == 'δ = 0.5, R = 32'")
    assert list(game["players"]) == ["people", "q?memory=1", "q?memory=2"]
    assert list(game["AllD"]) == approx([0, 1, 1])
    assert (game["p"].iloc[1:] < 0.05).all() and game["p"].isna().iloc[0]


def test_a_sweeps_regressions_are_of_its_runs(sweep):
    page = report(probe(sweep), "AllD,TFT,WSLS", bootstrap=0)
    runs = sweep.runs()
    by_reward = runs.groupby("reward")["cooperation"].mean()
    terms = page.tables["sweep-regressions"].set_index(["model", "term"])["coefficient"]
    assert terms["1", "R"] == approx(100 * (by_reward[48] - by_reward[32]) / 16)
    assert page.tables["cycles"]["cycle_length"].mean() == approx(runs["cycle_length"].mean())
    pooled = page.tables["shares-over-memories"].groupby(["delta", "R"])["estimate"].sum()
    assert list(pooled) == approx([1] * 4)


@pytest.mark.slow
def test_the_command_probes_a_folder_and_lists_the_players(sweep, against_bots, tmp_path):
    options = "--strategies", "AllD,TFT", "--bootstrap", 0, "--format", "json"
    done = pdlab("report", against_bots, sweep.folder, "--out", tmp_path / "r.html", *options)
    players = {(p["group"], p["player_type"]): p for p in json.loads(done.stdout)["players"]}
    learners = players["D5R32-k1-a0.15-nu20", "q?memory=1"]
    assert (learners["points"], learners["accuracy"]) == (25, None)
    assert learners["outcomes"] == {"CC": 0, "CD": 0, "DC": 0, "DD": 1}
    assert str(against_bots.parent) not in (tmp_path / "r.html").read_text("utf-8")


def test_regress_counts_each_run_of_a_sweep_once(sweep):
    (fit,) = regress(probe(sweep), "cycle_cooperation ~ R").models
    by_reward = sweep.runs().groupby("reward")["cooperation"].mean()
    assert fit.terms.iloc[1, 0] == approx((by_reward[48] - by_reward[32]) / 16)


def test_a_sweeps_cells_are_ranked_against_the_next_value_of_one_setting():
    games = [Game(reward, 0.95) for reward in (40, 48)]
    trained = train(games, memory=[1, 2], nu=[10, 20], runs=8, seed=1)
    page = report(probe(trained), "AllD,TFT,WSLS", bootstrap=0)
    tests, runs = page.tables["rank-tests"], trained.runs().rename(columns={"reward": "R"})
    assert tests["setting"].value_counts().to_dict() == {"memory": 4, "nu": 4}
    cells = runs.groupby(["R", "memory", "nu"])["cooperation"]
    for row in tests.to_dict("records"):
        own = {name: row[name] for name in ("R", "memory", "nu")}
        other = own | {row["setting"]: row["second_value"]}
        rates = (cells.get_group(tuple(cell.values())) for cell in (own, other))
        assert row["u"] == mannwhitneyu(*rates).statistic
    assert set(page.tables["sweep-regressions"]["model"]) == {"1", "3", "4"}


def test_a_share_that_never_varies_still_has_an_interval():
    games = play("actr:modeler", "AllD", rounds=8, pairs=3, seed=1)
    table = report(games, bootstrap=0).tables["predictions-by-round"].dropna(subset="low")
    assert (table["accuracy"] == 1).any() and (table["high"] - table["low"] > 0.2).all()
